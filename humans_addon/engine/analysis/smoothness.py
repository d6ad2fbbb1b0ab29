"""Readings of how smoothly the body moves: accelerations, kinks, and jumps from one frame to the next."""

from collections.abc import Iterator

import numpy as np

from ..body.body import ARM, LEG, SIDES
from ..maths import quaternion
from ..maths.arrays import Reals, dot, length
from ..maths.signals import dilate, spans
from .clip import Clip
from .readings import Reading, peak
from .signals import padded

RATE = 60  # Hz at which speeds and accelerations are taken
KINK_STEPS = 4  # a kink shows only in a clip with this many frames to each of those samples
WATCHED = {"pelvis": "pelvis", "head": "head", "hand": "hand", "shin": "knee", "foot": "ankle"}
EXTREMITIES = ("head", "hand", "foot", "toe")
_WHOLE_LEG = (*LEG, "toe")
_TRUNK = ("pelvis", "spine", "neck", "head")

# A jump is a step that departs from the steps on both sides of it: by a least size, by more speed than people gain
# and lose again within a frame, and by several times what is usual around it.
JUMP_DEGREES = 4.0
JUMP_METRES = 0.01
JUMP_DPS = {**dict.fromkeys(_TRUNK, 120.0), **dict.fromkeys(_WHOLE_LEG, 400.0)}  # arms and the rest: `JUMP_OTHER_DPS`
JUMP_OTHER_DPS = 200.0
JUMP_MPS = 0.6
JUMP_RATIO = 4.0
_JUMP_AROUND = 6  # steps on either side that show what is usual
_KINK_LEVER = 0.1  # metres on the standard leg, from an extremity to the points that are followed
_KINK_AROUND = 0.125  # seconds on either side that show the usual acceleration
_KINK_FLOOR = 10  # m/s² that are added to it, so that a still joint has no kinks


def smoothness_readings(clip: Clip) -> Iterator[Reading]:
    every = max(1, round(clip.fps / RATE))
    for side in SIDES:
        yield from _stretch(clip, side)
    if len(clip) <= 2 * every:
        return
    for index, joint in enumerate(clip.body.joints):
        if joint.segment in WATCHED:
            acceleration = _acceleration(clip, clip.positions[:, index], every)
            yield peak(f"accel.{WATCHED[joint.segment]}", joint.part, acceleration)
    for side in SIDES:
        knee = clip.bend("thigh", "shin", "foot", side)
        yield peak("knee_dps", f"knee.{side}", np.abs(knee[every:] - knee[:-every]) * clip.fps / every, every)
    if every >= KINK_STEPS:
        yield max(_kinks(clip, every), key=lambda reading: reading.value)
    yield from _jumps(clip)


def _stretch(clip: Clip, side: str) -> Iterator[Reading]:
    for upper, lower in (("thigh", "shin"), ("shin", "foot")):
        rest = length(clip.body.offsets[clip.body.index(lower, side)])
        change = length(clip.at(lower, side) - clip.at(upper, side)) / rest - 1
        yield peak("stretch_pct", f"{upper}.{side}", np.abs(change) * 100)


def _acceleration(clip: Clip, track: Reals, every: int) -> Reals:
    change = track[2 * every :] + track[: -2 * every] - 2 * track[every:-every]
    return padded(length(change), every) * ((clip.fps / every) ** 2 * clip.scale)


def _kinks(clip: Clip, every: int) -> Iterator[Reading]:
    """Smooth motion accelerates alike at any rate; a corner in it accelerates the more, the closer one looks."""
    for index, joint in enumerate(clip.body.joints):
        if joint.segment not in ("pelvis", "head", *_WHOLE_LEG, *ARM):
            continue
        tracks = [clip.positions[:, index]]
        if joint.segment in EXTREMITIES:  # their turns move no further joint, so follow points around them
            levers = np.eye(3) * _KINK_LEVER / clip.scale
            tracks += [tracks[0] + quaternion.rotate(clip.rotations[:, index], lever) for lever in levers]
        for track in tracks:
            usual = dilate(_acceleration(clip, track, every), round(_KINK_AROUND * clip.fps) + 1) + _KINK_FLOOR
            yield peak("kink", joint.part, _acceleration(clip, track, 1) / usual)


def _jumps(clip: Clip) -> Iterator[Reading]:
    travel = np.diff(clip.positions[:, 0], axis=0) * clip.scale
    for index, size in _outliers(travel, max(JUMP_METRES, JUMP_MPS / clip.fps)):
        yield Reading("jump_mm", "pelvis", index, size * 1000)
    worst: dict[tuple[int, str, bool], Reading] = {}  # one jump of a limb is one reading, however many joints it turns
    for number, joint in enumerate(clip.body.joints):
        local = clip.local(number)
        least = max(JUMP_DEGREES, JUMP_DPS.get(joint.segment, JUMP_OTHER_DPS) / clip.fps)
        if np.abs((local[:-1] * local[1:]).sum(1)).min() > np.cos(np.radians(least) / 4):
            continue  # no step is even half as large
        turns = np.degrees(quaternion.to_vector(quaternion.relative(local[:-1], local[1:])))
        for index, size in _outliers(turns, least):
            key = index, joint.side, joint.segment.removesuffix("_twist") in _WHOLE_LEG
            if key not in worst or size > worst[key].value:
                worst[key] = Reading("jump_deg", joint.part, index, size)
    yield from worst.values()


def _outliers(steps: Reals, least: float) -> Iterator[tuple[int, float]]:
    """The frame that each jump among `steps` leads to, and its size."""
    around = np.concatenate([steps[1:2], steps, steps[-2:-1]])  # an end has one neighbour, which counts twice
    from_before = steps - around[:-2]
    from_after = steps - around[2:]
    change = length(from_before)
    sizes = np.minimum(change, length(from_after)) * (dot(from_before, from_after) > 0)
    for end, inner in ((0, 1), (-1, -2)):  # there, only a step that is much the faster of the two is a jump
        sizes[end] *= length(steps[end]) > JUMP_RATIO * length(steps[inner])
    for first, stop in spans(sizes > least):
        size = float(sizes[first:stop].max())
        if size > JUMP_RATIO * np.median(change[max(first - _JUMP_AROUND, 0) : stop + _JUMP_AROUND + 1]):
            yield first + 1, size
