"""Foot locking: plants every stance of a motion on the floor that it was made for, and carries the rest along."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.footing import OTHER_FLOOR
from ..body.body import SIDES
from ..maths import quaternion
from ..maths.arrays import UP, Indices, Mask, Reals, point_of
from ..maths.signals import blur, spans
from ..motion import Contact, Motion
from ..motion.editing import bridged
from .least_change import Give, least_change
from .legs import FADING, SLOWING, settled, with_own_knee
from .roll import FootPath, RollingFoot, angles_of

_PASSES = (True, True, False, False)  # of least squares: whether each may pitch the feet, which must then roll anew
_NO_FLOOR = 1e6  # metres down
_STOREY = 0.06  # metres on the standard leg, between the levels of two stances that are on different surfaces
_SLOPE = 0.13  # metres: levels that spread further, with no such gap among them, are on a slope
_CARRYING = 0.3  # seconds of radius within which the pelvis takes up a change of level


@dataclass(frozen=True)
class PlantedStance:
    side: int
    frames: slice
    level: float  # at which the foot stands in the source
    ground: float  # and should


def feet_of(motion: Motion, down: Mask) -> list[RollingFoot]:
    return [RollingFoot.of(motion, side, own) for side, own in enumerate(down)]


def stances_of(motion: Motion, feet: Sequence[RollingFoot], down: Mask) -> list[PlantedStance]:
    """In the order of time. Those at about one level share their ground."""
    found = sorted((first, stop, side) for side in (0, 1) for first, stop in spans(down[side]))
    paths = FootPath.both(motion)
    levels = np.array([feet[side].level(paths[side].at(slice(first, stop))) for first, stop, side in found])
    grounds = levels.copy()
    size = motion.body.size
    order = np.argsort(levels)
    for surface in np.split(order, np.flatnonzero(np.diff(levels[order]) > _STOREY * size) + 1) if found else ():
        if np.ptp(levels[surface]) < _SLOPE * size:
            middle = (levels[surface].min() + levels[surface].max()) / 2
            grounds[surface] = middle * (abs(middle) > OTHER_FLOOR[bool(len(motion.body.skin))] * size)
    return [
        PlantedStance(side, slice(first, stop), level, ground)
        for (first, stop, side), level, ground in zip(found, levels.tolist(), grounds.tolist(), strict=True)
    ]


def plant(motion: Motion, feet: Sequence[RollingFoot], down: Mask, fps: float, most: float, period: int = 0) -> Motion:
    """`down`, `[side, frames]`, says when the feet are planted. The result has those contacts.

    A clip that floats or wades as a whole is moved as a whole. Beyond that, the pelvis shifts by about `most`.
    The laps of a loop with that `period` all come out as the middle one does.
    """
    stances = stances_of(motion, feet, down)
    count = len(motion.times)
    size = motion.body.size
    rise = float(np.median([stance.ground - stance.level for stance in stances] or [0.0]))
    rise -= np.clip(rise, -most * size / 2, most * size / 2)
    motion = replace(motion, pelvis=motion.pelvis + rise * UP)
    stances = [replace(stance, level=stance.level + rise) for stance in stances]
    numbers = np.full(down.shape, -1)
    for number, stance in enumerate(stances):
        numbers[stance.side, stance.frames] = number

    own = FootPath.both(motion)
    give = Give(np.zeros((count, 3)), np.zeros((2, count)), np.zeros((len(stances), 2)))
    rolled = _rolled(feet, own, stances, give.pitches, fps)
    for with_pitch in _PASSES if stances else ():
        give = least_change(motion, feet, _placed(rolled, numbers, give), numbers, give, most * size, fps, with_pitch)
        give = _as_the_middle_lap(give, stances, numbers, period) if period else give
        rolled = _rolled(feet, own, stances, give.pitches, fps) if with_pitch else rolled
    locked = _placed(rolled, numbers, give)

    contacts = _contacts(motion, feet, locked, stances)
    moved = replace(motion, pelvis=motion.pelvis + give.pelvis, contacts=contacts)
    paths = [between_stances(*each, give.pelvis, fps, FADING) for each in zip(own, locked, down, strict=True)]
    paths = [with_own_knee(moved, side, paths[side], down[side], fps) for side in (0, 1)]
    floors = [_floor(stances, side, count) for side in (0, 1)]
    return settled(moved, feet, paths, down, lambda side, _: floors[side][:, None], fps)


def contacts_of(motion: Motion, down: Mask) -> tuple[Contact, ...]:
    """Of its stances as they are."""
    feet = feet_of(motion, down)
    paths = FootPath.both(motion)
    return _contacts(motion, feet, paths, stances_of(motion, feet, down))


def _contacts(
    motion: Motion, feet: Sequence[RollingFoot], paths: Sequence[FootPath], stances: Sequence[PlantedStance]
) -> tuple[Contact, ...]:
    return tuple(
        _contact(feet[each.side], paths[each.side].at(each.frames), motion.times[each.frames], each.ground)
        for each in stances
    )


def _rolled(
    feet: Sequence[RollingFoot], own: Sequence[FootPath], stances: Sequence[PlantedStance], pitches: Reals, fps: float
) -> list[FootPath]:
    rolled = [path.copy() for path in own]
    for stance in stances:
        side = stance.side
        frames = stance.frames
        level = min(stance.level, stance.ground) if len(feet[side].body.skin) else stance.level
        path = feet[side].planted(own[side].at(frames), pitches[side, frames], level, stance.ground, fps)
        for signal, values in zip(rolled[side], path, strict=True):
            signal[frames] = values
    return rolled


def _as_the_middle_lap(give: Give, stances: Sequence[PlantedStance], numbers: Indices, period: int) -> Give:
    first = (len(give.pelvis) // period // 2) * period
    frames = first + np.arange(len(give.pelvis)) % period
    twins = [numbers[each.side, frames[(each.frames.start + each.frames.stop) // 2]] for each in stances]
    return Give(give.pelvis[frames], give.pitches[:, frames], give.places[twins])


def _placed(paths: Sequence[FootPath], numbers: Indices, give: Give) -> list[FootPath]:
    shifts = np.pad(give.places, ((0, 1), (0, 1)))[numbers]
    return [path._replace(ankle=path.ankle + shift) for path, shift in zip(paths, shifts, strict=True)]


def between_stances(
    own: FootPath, locked: FootPath, down: Mask, shift: Reals, fps: float, fading: float = np.inf
) -> FootPath:
    """The path that is `locked` while the foot is down. Otherwise it is its `own`, shifted with the pelvis."""
    turns = [
        quaternion.multiply(after, quaternion.inverse(before))
        for before, after in zip(own[1:], locked[1:], strict=True)
    ]
    offsets = np.hstack([locked.ankle - own.ankle - shift, *map(quaternion.to_vector, turns)])
    move, turn, bend = np.hsplit(bridged(offsets, down, SLOWING * fps, fading * fps), 3)
    rotation = quaternion.multiply(quaternion.from_vector(turn), own.rotation)
    return FootPath(own.ankle + shift + move, rotation, quaternion.multiply(quaternion.from_vector(bend), own.toes))


def pelvis_rise(stances: Sequence[PlantedStance], count: int, fps: float) -> Reals:
    """[frames] as each stance goes from its level to its ground."""
    total, weight = np.zeros((2, count))
    for stance in stances:
        total[stance.frames] += stance.ground - stance.level
        weight[stance.frames] += 1
    mean = bridged((total / np.maximum(weight, 1))[:, None], weight > 0, 1.0)[:, 0]
    return blur(mean, round(_CARRYING * fps) + 1)


def _floor(stances: Sequence[PlantedStance], side: int, count: int) -> Reals:
    """[frames] under a foot: the lower of the grounds that it leaves and comes to."""
    own = [stance for stance in stances if stance.side == side] or stances
    if not own:
        return np.full(count, -_NO_FLOOR)
    following = np.searchsorted([stance.frames.start for stance in own], np.arange(count), "right")
    grounds = np.array([stance.ground for stance in own])
    beyond = (following == 0) | (following == len(own))
    between = np.minimum(grounds.take(following, mode="clip"), grounds[following - 1])
    return np.where(beyond, min(each.ground for each in stances), between)


def _contact(foot: RollingFoot, path: FootPath, times: Reals, ground: float) -> Contact:
    yaw, roll, pitch = angles_of(foot.levelled(path).rotation)
    flattest = int(np.hypot(roll, pitch).argmin())
    ball = path.ankle[flattest] + quaternion.rotate(path.rotation[flattest], foot.body.balls[foot.side])
    position = point_of(ball * [1, 1, 0] + ground * UP)
    return Contact(f"foot.{SIDES[foot.side]}", float(times[0]), float(times[-1]), position, yaw=float(yaw[flattest]))
