"""From a schedule to a performance: each move gets an arc, and the poses are optimised until even the skin is clear."""

import math
from dataclasses import replace

import numpy as np

from ....body.body import FEET, HANDS
from ....body.skin import limb_of
from ....maths.arrays import Indices, Mask, Reals, length
from ....maths.signals import blur, dilate, ease, mix, ramp
from ....navigation.ways import CLIMB, CRAWL, SWING, WALK
from ....solve.limits import OWNERS, SINKING, clearances, within_the_body
from ....solve.posed import Posed
from ....solve.slopes import swept
from ....solve.stance import FREE, NUDGE, SIZE, Z, by_part
from ..site import Site
from .bearings import bearings
from .check import SOUND, Flaw, Trouble, worst_flaw
from .hits import MESH, Hits, Probes
from .joins import JOIN
from .moves import Arc
from .performance import Performance
from .schedule import Schedule
from .spacetime import Spacetime

_RATES = {WALK: 14, CRAWL: 18, CLIMB: 17, SWING: 20}  # poses a second: rungs are thin, and knees and hops are quick
_LEAVING_THE_WALK = 0.42  # seconds in which the poses depart from its own
_COASTING = by_part(
    hips=10.0, angles=0.3, swivels=0.1, tilts=0.04, nudges=0.1
)  # and for which each part keeps its speed
_ROUNDS, _MENDING_ROUNDS = 8, 4
_ACCEPTED = 5.0  # the strain at which a move looks for another arc
_RANK = 1.0  # the cost of each step down the list of arcs
_OUT_OF_REACH, _BRIEFEST_HOLD = 1.08, 0.15  # arms, and seconds
_LOOKS = np.linspace(0.12, 0.88, 8)  # shares of a move, at which its arcs are compared
_NEIGHBOURS = 6  # poses on either side of those that are mended, which may move too
_LANDING = 2.2  # poses on either side of a landing, that shape it
_MENDINGS, _SLACKENINGS = 3, 2
_SLACK = 0.025  # more of each limb's length, each time
_MENDED = 0.014, 0.017  # metres of skin in a mesh; a crawler's knees and wrists press on the floor
_BRUSHING, _PRESSING = 0.85, 0.3  # shares of the depth to which flesh gives: that is mended, and that is then left
_FLOATING, _THINNER = 0.085, 0.6  # body weights that nothing bears, and the factor on what is then put up with
_MOST_PUSH = 0.03  # metres, in one pass


def refine(site: Site, schedule: Schedule, velocities: Reals, urgent: bool) -> tuple[Performance, Flaw]:
    """`velocities` are those of the first pose and of the last."""
    gaits = {stance.gait for stance in schedule.stances}
    crawls = gaits <= {WALK, CRAWL}
    times = np.linspace(0, schedule.seconds, math.ceil(schedule.seconds * max(_RATES[gait] for gait in gaits)) + 1)
    wanted = schedule.poses(times)
    for end, velocity in zip((0, -1), velocities, strict=True):
        away = (times - times[end])[:, None]
        coasting = wanted[end] + _COASTING * np.tanh(away / _COASTING) * velocity
        wanted = mix(coasting, wanted, ease((np.abs(away) - times[1]) / _LEAVING_THE_WALK))
    _let_go_in_time(site, schedule, times, wanted)
    during = np.array([(times > move.start) & (times < move.end) for move in schedule.moves])
    untried = _ranked_arcs(site, schedule)
    for move, arcs in zip(schedule.moves, untried, strict=True):
        move.arc = arcs.pop(0)
    strictness = ramp(np.minimum(times, times[::-1]) / JOIN)  # the gait has limits of its own
    aims = schedule.aims(times)
    spacetime = Spacetime(
        site, times[1], aims, wanted, bearings(site, schedule, times), strictness, _least(schedule, times)
    )
    poses = wanted.copy()
    poses[2:-2] = blur(wanted.T, 3).T[2:-2]
    poses = spacetime.descend(poses, np.ones(len(times), bool), _ROUNDS)
    performance = Performance(site, schedule, poses, spacetime.unsupported.copy())
    probes = Probes(site)
    hits = probes.hits(performance)
    for count in range(_MENDINGS):
        deep = hits.only((hits.others == MESH) & (hits.depths > _MENDED[crawls]))
        brushing = hits.only((hits.others != MESH) & (hits.depths > _BRUSHING * probes.flesh))
        stuck = spacetime.strains > _ACCEPTED
        stuck[np.rint(deep.times / times[1]).astype(int)] |= count == 1  # more room has not helped
        chosen = dilate(performance.wire > _FLOATING, _NEIGHBOURS) & (count == 0)
        spacetime.wires[chosen] *= _THINNER
        chosen |= _padded(spacetime, performance, deep)
        chosen |= _parted(spacetime, performance, brushing._replace(depths=brushing.depths - _PRESSING * probes.flesh))
        chosen |= _with_other_arcs(spacetime, schedule, poses, during, stuck & (count < _MENDINGS - 1), untried)
        if not chosen.any():
            break
        near = dilate(chosen, _NEIGHBOURS)
        poses = spacetime.descend(poses, near, _MENDING_ROUNDS)
        performance = replace(performance, poses=poses, unsupported=spacetime.unsupported.copy())
        hits = probes.hits(performance, hits, dilate(near, 3))
    best = performance, worst_flaw(performance, hits, probes.flesh, urgent)
    for _ in range(_SLACKENINGS):
        performance, flaw = best
        if flaw.size <= SOUND or flaw.trouble not in (Trouble.HASTE, Trouble.REACH):
            break
        # Between two poses a limb may be straighter than in either, and then it snaps.
        chosen = np.abs(times - flaw.time) < _LANDING * times[1]
        spacetime.slack[chosen] += _SLACK
        near = dilate(chosen, _NEIGHBOURS)
        poses = spacetime.descend(performance.poses, near, _MENDING_ROUNDS)
        performance = replace(performance, poses=poses, unsupported=spacetime.unsupported.copy())
        hits = probes.hits(performance, hits, dilate(near, 3))
        if (found := worst_flaw(performance, hits, probes.flesh, urgent)).size >= flaw.size:
            break
        best = performance, found
    return best


def _let_go_in_time(site: Site, schedule: Schedule, times: Reals, poses: Reals) -> None:
    """A hand that is to be free leaves its hold before the body is out of reach, which is early if its arm is short."""
    extensions = Posed(site.physique, poses, schedule.aims(times)).extension
    for move in (move for move in schedule.moves if move.limb in HANDS and move.new.kind == FREE != move.old.kind):
        since = next(span.start for span in schedule.holding(move.limb) if span.end == move.start)
        in_reach = times[(times < move.start) & (extensions[:, move.limb] < _OUT_OF_REACH)]
        move.start = min(move.start, max(in_reach.max(initial=0) + times[1], since + _BRIEFEST_HOLD))


def _least(schedule: Schedule, times: Reals) -> Reals:
    """No foot is nudged below its arc as it lands, or it would come up onto its hold."""
    least = np.full((len(times), SIZE), -np.inf)
    for move in (move for move in schedule.moves if move.limb in FEET and FREE not in (move.old.kind, move.new.kind)):
        least[np.abs(times - move.end) < _LANDING * times[1], NUDGE.start + 3 * move.limb + Z] = 0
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


def _with_other_arcs(
    spacetime: Spacetime, schedule: Schedule, poses: Reals, during: Mask, stuck: Mask, untried: list[list[Arc]]
) -> Mask:
    """Each limb that is `stuck` in a mesh on its way starts again on its next arc. Returns the poses that do."""
    chosen = np.zeros(len(poses), bool)
    if not stuck.any():
        return chosen
    site = spacetime.site
    posed = Posed(site.physique, poses, spacetime.aims)
    touching = clearances(posed) + spacetime.margins - swept(site.distances, posed.spheres)[0] > SINKING / 2
    for move, own, arcs in zip(schedule.moves, during, untried, strict=True):
        if arcs and touching[own & dilate(stuck, 2)][:, site.physique.colliders.limbs == move.limb].any():
            move.arc = arcs.pop(0)
            nudge = NUDGE.start + 3 * move.limb
            poses[own, nudge : nudge + 3] = 0
            chosen |= own
    spacetime.aims = schedule.aims(np.linspace(0, schedule.seconds, len(poses)))
    return chosen


def _padded(spacetime: Spacetime, performance: Performance, hits: Hits) -> Mask:
    """Enlarges the collider nearest to each place where skin enters a mesh, and returns the poses where it does."""
    chosen = np.zeros(len(performance.poses), bool)
    if not len(hits.times):
        return chosen
    times, which = np.unique(hits.times, return_inverse=True)
    posed = performance.at(times, exact=False)
    centres = posed.spheres[which]
    spheres = (length(centres - hits.points[:, None]) - posed.physique.colliders.radii).argmin(1)
    gaps = performance.site.distances.at(centres[np.arange(len(spheres)), spheres])[0]
    margins = gaps - clearances(posed)[which, spheres] + np.minimum(hits.depths, _MOST_PUSH)
    for poses in _either_side(spacetime, hits.times):
        np.maximum.at(spacetime.margins, (poses, spheres), margins)
        chosen[poses] = True
    return chosen


def _parted(spacetime: Spacetime, performance: Performance, hits: Hits) -> Mask:
    """Where a limb is in the body, the nearest collider of each keeps further off. Returns the poses where it does."""
    chosen = np.zeros(len(performance.poses), bool)
    if not len(hits.times):
        return chosen
    times, which = np.unique(hits.times, return_inverse=True)
    physique = performance.site.physique
    centres = performance.at(times, exact=False).spheres[which]
    outside = length(centres - hits.points[:, None]) - physique.colliders.radii
    parts = np.array([limb_of(joint) for joint in physique.body.joints])
    is_own = parts[physique.colliders.joints] == parts[np.array([hits.joints, hits.others]), None]
    pairs = np.where(is_own, outside, np.inf).argmin(-1)
    first, second = centres[np.arange(len(centres)), pairs]
    for poses in _either_side(spacetime, hits.times):
        spacetime.keep_apart(poses, pairs, length(first - second) + hits.depths)
        chosen[poses] = True
    return chosen


def _either_side(spacetime: Spacetime, times: Reals) -> Indices:
    """`[2, times]` the pose before each, and the one after."""
    ticks = times / spacetime.step
    return np.array([np.floor(ticks), np.ceil(ticks)], int).clip(max=len(spacetime.wanted) - 1)
