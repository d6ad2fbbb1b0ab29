"""From a schedule to a performance: each move gets an arc, and the poses are optimised until even the skin is clear."""

import math

import numpy as np

from ....body.body import HANDS
from ....maths.arrays import Mask, Reals, length
from ....maths.signals import blur, dilate, ease, mix, ramp
from ....navigation.ways import CRAWL, WALK
from ....solve.limits import OWNERS, SINKING, clearances, within_the_body
from ....solve.posed import Posed
from ....solve.slopes import swept
from ....solve.stance import FREE
from ..site import Site
from .bearings import bearings
from .check import Flaw, SkinHits, skin_hits, worst_flaw
from .joins import JOIN
from .moves import Arc
from .performance import Performance
from .schedule import Schedule
from .spacetime import Spacetime

_RATE, _CRAWLING_RATE = 20, 14  # poses a second; a crawler passes nothing thin, and never flies
_LEAVING_THE_WALK = 0.42  # seconds in which the poses depart from its own
_ROUNDS, _MENDING_ROUNDS = 8, 6
_OTHER_ARCS = 2
_ACCEPTED = 3.0  # the strain at which a move looks for another arc
_RANK = 1.0  # the cost of each step down the list of arcs
_OUT_OF_REACH, _BRIEFEST_HOLD = 1.08, 0.15  # arms, and seconds
_LOOKS = np.linspace(0.12, 0.88, 8)  # shares of a move, at which its arcs are compared
_NEIGHBOURS = 6  # poses on either side of those that are mended, which may move too
_SKIN_PASSES = 2
_MENDED, _MOST_PUSH = 0.017, 0.03  # metres of skin in a mesh: what is mended, and the most that one pass moves it


def refine(site: Site, schedule: Schedule, velocities: Reals) -> tuple[Performance, Flaw]:
    """`velocities` are those of the first pose and of the last."""
    crawls = {stance.gait for stance in schedule.stances} <= {WALK, CRAWL}
    times = np.linspace(0, schedule.seconds, math.ceil(schedule.seconds * (_CRAWLING_RATE if crawls else _RATE)) + 1)
    wanted = schedule.poses(times)
    for end, velocity in zip((0, -1), velocities, strict=True):
        away = (times - times[end])[:, None]
        wanted = mix(wanted[end] + away * velocity, wanted, ease((np.abs(away) - times[1]) / _LEAVING_THE_WALK))
    _let_go_in_time(site, schedule, times, wanted)
    during = np.array([(times > move.start) & (times < move.end) for move in schedule.moves])
    untried = _ranked_arcs(site, schedule)
    for move, arcs in zip(schedule.moves, untried, strict=True):
        move.arc = arcs.pop(0)
    strictness = ramp(np.minimum(times, times[::-1]) / JOIN)  # the gait has limits of its own
    aims = schedule.aims(times)
    spacetime = Spacetime(site, times[1], aims, wanted, bearings(site, schedule, times), strictness)
    poses = wanted.copy()
    poses[2:-2] = blur(wanted.T, 3).T[2:-2]
    poses = spacetime.descend(poses, np.ones(len(times), bool), _ROUNDS)
    poses = _with_other_arcs(spacetime, schedule, times, poses, during, untried)
    for count in range(_SKIN_PASSES + 1):
        performance = Performance(site, schedule, poses, spacetime.unsupported)
        hits = skin_hits(performance)
        if count == _SKIN_PASSES or not (chosen := _padded(spacetime, performance, hits)).any():
            break
        poses = spacetime.descend(poses, dilate(chosen, _NEIGHBOURS), _MENDING_ROUNDS)
    return performance, worst_flaw(performance, hits)


def _let_go_in_time(site: Site, schedule: Schedule, times: Reals, poses: Reals) -> None:
    """A hand that is to be free leaves its hold before the body is out of reach, which is early if its arm is short."""
    extensions = Posed(site.physique, poses, schedule.aims(times)).extension
    for move in (move for move in schedule.moves if move.limb in HANDS and move.new.kind == FREE != move.old.kind):
        since = next(span.start for span in schedule.holding(move.limb) if span.end == move.start)
        in_reach = times[(times < move.start) & (extensions[:, move.limb] < _OUT_OF_REACH)]
        move.start = min(move.start, max(in_reach.max(initial=0) + times[1], since + _BRIEFEST_HOLD))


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
    spacetime: Spacetime, schedule: Schedule, times: Reals, poses: Reals, during: Mask, untried: list[list[Arc]]
) -> Reals:
    """Of the moves that cannot be made to clear the world, the worst tries its next arc."""
    for _ in range(_OTHER_ARCS):
        worst = (during * spacetime.strains).max(1)
        again = [index for index in np.flatnonzero(worst > _ACCEPTED) if untried[index]]
        if not again:
            break
        before = {index: schedule.moves[index].arc for index in again}
        known = spacetime.aims, spacetime.strains.copy(), spacetime.unsupported.copy()
        for index in again:
            schedule.moves[index].arc = untried[index].pop(0)
        spacetime.aims = schedule.aims(times)
        anew = during[again].any(0)
        near = dilate(anew, _NEIGHBOURS)
        trial = spacetime.descend(np.where(anew[:, None], spacetime.wanted, poses), near, _MENDING_ROUNDS)
        # Moves that are near each other stand or fall together.
        for first, stop in np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2):
            part = slice(first, stop)
            if spacetime.strains[part].max() < known[1][part].max():
                poses[part] = trial[part]
                continue
            spacetime.aims[part], spacetime.strains[part], spacetime.unsupported[part] = (each[part] for each in known)
            for index in (index for index in again if during[index, part].any()):
                schedule.moves[index].arc = before[index]
    return poses


def _padded(spacetime: Spacetime, performance: Performance, hits: SkinHits) -> Mask:
    """Enlarges the collider nearest to each place where skin enters a mesh, and returns the poses where it does."""
    deep = hits.depths > _MENDED
    chosen = np.zeros(len(performance.poses), bool)
    if not deep.any():
        return chosen
    times, which = np.unique(hits.times[deep], return_inverse=True)
    posed = performance.at(times, exact=False)
    centres = posed.spheres[which]
    spheres = (length(centres - hits.points[deep, None]) - posed.physique.colliders.radii).argmin(1)
    gaps = performance.site.distances.at(centres[np.arange(len(spheres)), spheres])[0]
    margins = gaps - clearances(posed)[which, spheres] + np.minimum(hits.depths[deep], _MOST_PUSH)
    ticks = hits.times[deep] / spacetime.step
    for poses in (np.floor(ticks).astype(int), np.minimum(np.ceil(ticks).astype(int), len(chosen) - 1)):
        np.maximum.at(spacetime.margins, (poses, spheres), margins)
        chosen[poses] = True
    return chosen
