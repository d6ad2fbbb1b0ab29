"""Spacetime optimisation of the motion between stances: smooth, within the limits, and clear of the world.

It takes damped Gauss-Newton steps on all poses at once. The cost of acceleration ties each pose to its neighbours, so
the normal equations are block-tridiagonal.
"""

import math
from dataclasses import dataclass

import numpy as np

from ....maths.arrays import Array
from ....maths.signals import Resampler, blur
from ....navigation.ways import CLIMB, SWING
from ....solve.limits import faults
from ....solve.posed import KNEE_POINT, KNEELING, Posed
from ....solve.settle import BOLDEST, TINY, bounded, jacobian, variations
from ....solve.stance import ROLL, SIZE, SWIVEL, TILT, X, Y, Z, by_part
from ..site import Site
from .schedule import Arc, Schedule

_USUAL_RATE, _RATES = 15, {CLIMB: 24}  # poses a second; a climber's limbs pass close to thin things
_BRISK = {SWING: 1.6}  # a jump and a swing follow gravity, and must not be smoothed into floating
_OTHER_ARCS = 3
_ACCEPTED = 1.8  # the strain at which a move looks for another arc
_RANK = 1.0  # the cost of each step down the list of arcs
_ROUNDS = 12
_SETTLED = 0.03  # of a step: a pose that moves less is not looked at again
_FOLLOW = by_part(hips=14.0, angles=5, swivels=2, tilts=3, nudges=9)  # how closely it keeps to the keys
_QUICKEST = by_part(7.0, 7.0, 7.0, 7.0, nudges=12.0)  # radians a second: any quicker change is smoothed away
_STEP = by_part(hips=0.04, angles=0.12, swivels=0.25, tilts=0.25, nudges=0.05)  # a bold one
_KNEE_PARTS = [X, Y, Z, ROLL, SWIVEL.start + 2, SWIVEL.start + 3, TILT.start + 2, TILT.start + 3]
_CHUNK = 48  # poses at a time
_FIXED = 1e6  # the factor on the weights of a pose that must stay
_NEIGHBOURS = 6  # poses on either side of those that are chosen, which may move too
_DAMPING = 0.15  # for a bold step
_MEMORY = 0.6  # the share of a limit's stiffness that is kept for the next round


@dataclass(frozen=True, eq=False)
class Performance:
    """A crossing as a function of time."""

    site: Site
    schedule: Schedule
    poses: Array  # evenly spaced over the schedule

    def at(self, times: Array) -> Posed:
        ticks = np.clip(times / self.schedule.times[-1], 0, 1) * (len(self.poses) - 1)
        poses = Resampler(ticks, len(self.poses))(self.poses.T).T.copy()
        aims = self.schedule.aims(times)
        kneeling = aims[..., KNEELING].any(1)
        if kneeling.any():
            poses[kneeling] = _pin_knees(self.site, poses[kneeling], aims[kneeling])
        return Posed(self.site.physique, poses, aims)


def refine(site: Site, schedule: Schedule) -> Performance:
    """Each move takes the arc that looks best. Where that cannot be made to clear the world, it tries the next."""
    rate = _RATES.get(schedule.stances[1].gait, _USUAL_RATE)
    times = np.linspace(0, schedule.times[-1], 2 * math.ceil(schedule.times[-1] * rate / 2))
    during = np.array([(times > move.start) & (times < move.end) for move in schedule.moves])
    untried = _ranked_arcs(site, schedule, times, during)
    for move, arcs in zip(schedule.moves, untried, strict=True):
        move.arc = arcs.pop(0)
    poses = _descend(site, schedule, times, schedule.poses(times), np.ones(len(times), bool))
    worst = (during * _strain(site, poses, schedule.aims(times))).max(1)
    for _ in range(_OTHER_ARCS):
        again = [index for index in np.flatnonzero(worst > _ACCEPTED) if untried[index]]
        if not again:
            break
        before = {index: schedule.moves[index].arc for index in again}
        for index in again:
            schedule.moves[index].arc = untried[index].pop(0)
        anew = during[again].any(0)
        trial = _descend(site, schedule, times, np.where(anew[:, None], schedule.poses(times), poses), anew)
        found = (during * _strain(site, trial, schedule.aims(times))).max(1)
        for index in (index for index in again if found[index] >= worst[index]):
            schedule.moves[index].arc = before[index]
            trial[during[index]] = poses[during[index]]
        poses, worst = trial, np.minimum(worst, found)
    else:
        poses = _descend(site, schedule, times, poses, anew)
    return Performance(site, schedule, poses)


def _strain(site: Site, poses: Array, aims: Array) -> Array:
    return np.sqrt((faults(Posed(site.physique, poses, aims), site.distances) ** 2).sum(-1))


def _ranked_arcs(site: Site, schedule: Schedule, times: Array, during: Array) -> list[list[Arc]]:
    """All moves try their first arcs together, then their second, and so on, until each has one that is clear."""
    arcs = [move.arcs() for move in schedule.moves]
    counts = np.array([len(options) for options in arcs])
    costs = np.full((counts.max(), len(arcs)), np.inf)
    for rank, row in enumerate(costs):
        site.tick()
        trying = (rank < counts) & (costs.min(0) > _RANK * rank)
        for move, options in zip(schedule.moves, arcs, strict=True):
            move.arc = options[rank % len(options)]
        if (frames := during[trying].any(0)).any():
            strain = _strain(site, schedule.poses(times[frames]), schedule.aims(times[frames]))
            row[trying] = during[trying][:, frames] @ strain**2 + _RANK * rank
    orders = costs.argsort(0, kind="stable").T
    return [
        [options[rank] for rank in order if rank < len(options)] for options, order in zip(arcs, orders, strict=True)
    ]


def _descend(site: Site, schedule: Schedule, times: Array, poses: Array, chosen: Array) -> Array:
    """Gauss-Newton steps on the chosen poses and their neighbours, all at once."""
    wanted = schedule.poses(times)
    aims = schedule.aims(times)
    follow = np.tile(_FOLLOW**2, (len(times), 1))
    follow[[0, -1]] *= _FIXED
    follow[~blur(1.0 * chosen, _NEIGHBOURS).astype(bool)] *= _FIXED
    moving = follow[:, 0] < _FIXED
    wanted[~moving] = poses[~moving]
    smooth = (_FOLLOW / (_QUICKEST * _BRISK.get(schedule.stances[1].gait, 1) * times[1]) ** 2) ** 2
    normal = np.zeros((len(times), SIZE, SIZE))
    slope = np.zeros(poses.shape)
    steps = np.zeros(poses.shape)
    diagonal = np.eye(SIZE) * (follow + _DAMPING / _STEP**2)[:, None]
    for count in range(_ROUNDS):
        # A limit that a pose has just left is remembered as a stiffness, or the next step would run into it again.
        stiffness, slope[moving] = _linearised(site, poses[moving], aims[moving])
        normal[moving] = _MEMORY * normal[moving] + stiffness
        bends = np.diff(poses, 2, axis=0, prepend=poses[:1], append=poses[-1:])
        pull = np.diff(bends, 2, axis=0, prepend=0, append=0) * smooth + follow * (poses - wanted)
        step = bounded(_solve_smooth(normal + diagonal, slope + pull, np.diag(smooth)), BOLDEST * _STEP)
        poses = poses - step
        steps = steps * ~moving[:, None] + step
        slope = slope - (normal @ step[..., None])[..., 0]
        if not (moving := np.abs(steps / _STEP).max(1) > _SETTLED * min(count, 4)).any():
            break
    return poses


def _linearised(site: Site, poses: Array, aims: Array) -> tuple[Array, Array]:
    """For each pose, the Gauss-Newton matrix of its faults, and their gradient."""
    normal = np.zeros((len(poses), SIZE, SIZE))
    slope = np.zeros(poses.shape)
    for first in range(0, len(poses), _CHUNK):
        site.tick()
        part = slice(first, first + _CHUNK)
        found = faults(Posed(site.physique, variations(poses[part]), aims[part]), site.distances, varied=True)
        found = found[..., found[0].any(0)]
        slopes = jacobian(found)
        normal[part] = slopes @ slopes.swapaxes(1, 2)
        slope[part] = (slopes @ found[0][..., None])[..., 0]
    return normal, slope


def _solve_smooth(normal: Array, right: Array, smooth: Array) -> Array:
    """Block-tridiagonal solve (Thomas's algorithm). A pose is tied to two on either side, so a block is a pair."""
    count = len(right) // 2
    within = np.kron([[6, -4], [-4, 6]], smooth)
    onward = np.kron([[1, 0], [-4, 1]], smooth)
    solved = np.zeros((count + 1, 2 * SIZE, 2 * SIZE + 1))
    for pair in range(count):
        carried = onward.T @ solved[pair - 1]
        block = within - carried[:, 1:]
        block[:SIZE, :SIZE] += normal[2 * pair]
        block[SIZE:, SIZE:] += normal[2 * pair + 1]
        solved[pair] = np.linalg.solve(block, np.c_[right[2 * pair : 2 * pair + 2].ravel() - carried[:, 0], onward])
    for pair in range(count - 2, -1, -1):
        solved[pair, :, 0] -= solved[pair, :, 1:] @ solved[pair + 1, :, 0]
    return solved[:count, :, 0].reshape(-1, SIZE)


def _pin_knees(site: Site, poses: Array, aims: Array) -> Array:
    """The least change that puts each knee that bears exactly on its place."""
    caps = Posed(site.physique, poses, aims).kneecaps
    targets = caps + aims[:, 2:, KNEELING, None] ** 2 * (aims[:, 2:, KNEE_POINT] - caps)
    changes = np.eye(SIZE)[_KNEE_PARTS] * _STEP
    for _ in range(3):
        trials = poses + TINY * np.concatenate([np.zeros((1, SIZE)), changes])[:, None]
        misses = (Posed(site.physique, trials, aims).kneecaps - targets).reshape(*trials.shape[:2], 6)
        slopes = jacobian(misses)
        pulls = np.linalg.solve(slopes.swapaxes(1, 2) @ slopes + 1e-6 * np.eye(6), misses[0][..., None])
        poses = poses - (slopes @ pulls)[..., 0] @ changes
    return poses
