"""From a schedule to a performance: each move gets an arc, and the poses are optimised until even the skin is clear."""

import math

import numpy as np

from ....body.body import FEET, HANDS
from ....maths.arrays import Reals
from ....maths.signals import blur, ease, mix, ramp
from ....navigation.ways import CLIMB, CRAWL, SWING, WALK
from ....solve.limits import OWNERS, SINKING, clearances, within_the_body
from ....solve.posed import Posed
from ....solve.slopes import swept
from ....solve.stance import FREE, NUDGE, SIZE, Z, by_part
from ..site import Site
from .bearings import bearings
from .check import Flaw
from .joins import JOIN
from .mending import Mending
from .moves import Arc
from .performance import SHAPING, Performance
from .schedule import Schedule
from .spacetime import Spacetime

# Poses a second, at ordinary effort and with more: rungs are thin, and knees and hops are quick.
_RATES = {WALK: (14, 14), CRAWL: (18, 18), CLIMB: (14, 17), SWING: (20, 20)}
# Seconds in which the poses depart from a walk's, and for which each part of them keeps its speed.
_LEAVING_THE_WALK = 0.42
_COASTING = by_part(hips=10.0, angles=0.3, swivels=0.1, tilts=0.04, nudges=0.1)
_ROUNDS = 8
_RANK = 1.0  # the cost of each step down the list of arcs
_OUT_OF_REACH, _BRIEFEST_HOLD = 1.08, 0.15  # arms, and seconds
_LOOKS = np.linspace(0.12, 0.88, 8)  # shares of a move, at which its arcs are compared


def refine(site: Site, schedule: Schedule, velocities: Reals, urgent: bool) -> tuple[Performance, Flaw]:
    """`velocities` are those of the first pose and of the last. It is `urgent` at more than ordinary effort."""
    rate = max(_RATES[stance.gait][urgent] for stance in schedule.stances)
    times = np.linspace(0, schedule.seconds, math.ceil(schedule.seconds * rate) + 1)
    wanted = _sketch(schedule, times, velocities)
    _let_go_in_time(site, schedule, times, wanted)
    untried = _ranked_arcs(site, schedule)
    for move, arcs in zip(schedule.moves, untried, strict=True):
        move.arc = arcs.pop(0)
    strictness = ramp(np.minimum(times, times[::-1]) / JOIN)  # the gait has limits of its own
    cones = bearings(site, schedule, times)
    spacetime = Spacetime(site, times[1], schedule.aims(times), wanted, cones, strictness, _least(schedule, times))
    poses = wanted.copy()
    poses[2:-2] = blur(wanted.T, 3).T[2:-2]
    poses = spacetime.descend(poses, np.ones(len(times), bool), _ROUNDS)
    return Mending(spacetime, schedule, poses, untried).finished(urgent)


def _sketch(schedule: Schedule, times: Reals, velocities: Reals) -> Reals:
    """The poses from key to key, which go on from the walk at either end."""
    poses = schedule.poses(times)
    for end, velocity in zip((0, -1), velocities, strict=True):
        away = (times - times[end])[:, None]
        coasting = poses[end] + _COASTING * np.tanh(away / _COASTING) * velocity
        poses = mix(coasting, poses, ease((np.abs(away) - times[1]) / _LEAVING_THE_WALK))
    return poses


def _let_go_in_time(site: Site, schedule: Schedule, times: Reals, poses: Reals) -> None:
    """A hand that is to be free leaves its hold before the body is out of reach, which is early if its arm is short."""
    extensions = Posed(site.physique, poses, schedule.aims(times)).extension
    for move in (move for move in schedule.moves if move.limb in HANDS and move.new.kind == FREE != move.old.kind):
        since = next(span.start for span in schedule.holding(move.limb) if span.end == move.start)
        in_reach = times[(times < move.start) & (extensions[:, move.limb] < _OUT_OF_REACH)]
        move.start = min(move.start, max(in_reach.max(initial=0) + times[1], since + _BRIEFEST_HOLD))


def _least(schedule: Schedule, times: Reals) -> Reals:
    """No foot is nudged below its arc as it lands, or it would come up onto its hold; nor at all as it skims a floor.

    Distances have no sign, so they would not bring back toes that have been pushed under.
    """
    least = np.full((len(times), SIZE), -np.inf)
    for move in (move for move in schedule.moves if move.limb in FEET and FREE not in (move.old.kind, move.new.kind)):
        since = (move.start if move.skims else move.end) - SHAPING * times[1]
        least[(times > since) & (times < move.end + SHAPING * times[1]), NUDGE.start + 3 * move.limb + Z] = 0
    return least


def _ranked_arcs(site: Site, schedule: Schedule) -> list[list[Arc]]:
    """Each move's, by the faults of its own limb. All are tried at once."""
    site.tick()
    arcs = [move.arcs() for move in schedule.moves]
    chosen = [index for index, options in enumerate(arcs) if len(options) > 1]
    moves = [schedule.moves[index] for index in chosen]
    times = np.array([mix(move.start, move.end, _LOOKS) for move in moves])
    order = times.ravel().argsort()
    usual = schedule.aims(times.ravel()[order])[order.argsort()].reshape(*times.shape, 4, -1)
    counts = [len(arcs[index]) for index in chosen]
    aims = usual.repeat(counts, axis=0)
    limbs = np.repeat([move.limb for move in moves], counts)
    trials = [move.aims(own, arcs[index]) for index, move, own in zip(chosen, moves, times, strict=True)]
    aims[np.arange(len(aims)), :, limbs] = np.concatenate(trials)
    posed = Posed(site.physique, schedule.poses(times.ravel()).reshape(*times.shape, -1).repeat(counts, axis=0), aims)
    trial, sphere = np.nonzero(limbs[:, None] == site.physique.colliders.limbs)
    gaps = swept(site.distances, posed.spheres[trial, :, sphere].swapaxes(0, 1))[0].T
    depths = np.maximum(clearances(posed)[trial, :, sphere] - gaps, 0) / SINKING
    strains = np.bincount(trial, (depths**2).sum(1))
    strains += ((within_the_body(posed) ** 2).sum(1) * (limbs[:, None] == OWNERS)).sum(1)
    for index, own in zip(chosen, np.split(strains, np.cumsum(counts)), strict=False):
        arcs[index] = [arcs[index][rank] for rank in (own + _RANK * np.arange(len(own))).argsort(kind="stable")]
    return arcs
