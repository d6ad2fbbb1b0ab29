"""Picking frames of a motion, moving it, and mixing two with the feet kept where they belong."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..body.body import LEG, SIDES
from ..maths import limb, quaternion
from ..maths.arrays import UP, Array, Point, length, point_of
from ..maths.signals import mix
from . import Motion

_BY_FRAME = ("times", "pelvis", "local", "travel", "heading", "bone_stretch", "phase", "running")


class Feet(NamedTuple):
    ankles: Array  # [frames, side, 3]
    rotations: Array  # [frames, side, 4]

    @classmethod
    def of(cls, motion: Motion) -> "Feet":
        joints = [motion.body.index("foot", side) for side in SIDES]
        return cls(motion.positions[:, joints], motion.rotations[:, joints])


def sampled(motion: Motion, frames: Array) -> Motion:
    """These frames, by index or by mask. All its contacts and events stay."""
    signals = {name: getattr(motion, name) for name in _BY_FRAME}
    return replace(motion, **{name: signal[frames] for name, signal in signals.items() if signal is not None})


def delayed(motion: Motion, seconds: float) -> Motion:
    return replace(
        motion,
        times=motion.times + seconds,
        contacts=tuple(replace(each, start=each.start + seconds, end=each.end + seconds) for each in motion.contacts),
        events=tuple(replace(each, time=each.time + seconds) for each in motion.events),
        landings=tuple(replace(each, time=each.time + seconds) for each in motion.landings),
    )


def moved(motion: Motion, angle: float, shift: Array) -> Motion:
    """Turned about the vertical through the origin, and then shifted."""
    turn, local = quaternion.about(UP, angle), motion.local.copy(order="K")
    local[:, 0] = quaternion.multiply(turn, local[:, 0])

    def turned(point: Point) -> Array:
        return quaternion.rotate(turn, np.array(point))

    return replace(
        motion,
        pelvis=shift + quaternion.rotate(turn, motion.pelvis),
        local=local,
        travel=shift + quaternion.rotate(turn, motion.travel),
        heading=motion.heading + angle,
        contacts=tuple(replace(each, position=point_of(shift + turned(each.position))) for each in motion.contacts),
        landings=tuple(
            replace(
                each,
                position=point_of(shift + turned(each.position)),
                yaw=each.yaw + angle,
                normal=point_of(turned(each.normal)),
            )
            for each in motion.landings
        ),
    )


def mixed(own: Motion, other: Motion, share: Array) -> Motion:
    """From `own` to `other` by each frame's share, joint by joint. The feet then need to be `planted`."""
    return replace(
        own,
        pelvis=mix(own.pelvis, other.pelvis, share[:, None]),
        local=quaternion.slerp(own.local, other.local, share[:, None]),
        travel=mix(own.travel, other.travel, share[:, None]),
        heading=own.heading + share * np.angle(np.exp(1j * (other.heading - own.heading))),
    )


def planted(motion: Motion, feet: Feet) -> Motion:
    """With the legs bent to put the feet there. Each knee keeps its direction."""
    body, local = motion.body, motion.local.copy(order="K")
    thighs, shins, ankles = ([body.index(segment, side) for side in SIDES] for segment in LEG)
    upper, lower, hips = length(body.offsets[shins]), length(body.offsets[ankles]), motion.positions[:, thighs]
    reach = length(motion.positions[:, ankles] - hips)
    frame = limb.frame_of(motion.rotations[:, thighs], reach, upper, lower, limb.KNEE)
    thigh, knee = limb.solve(quaternion.rotate(quaternion.inverse(frame), feet.ankles - hips), upper, lower, limb.KNEE)
    thigh = quaternion.multiply(frame, thigh)
    local[:, thighs], local[:, shins] = quaternion.relative(motion.rotations[:, :1], thigh), knee
    local[:, ankles] = quaternion.relative(quaternion.multiply(thigh, knee), feet.rotations)
    return replace(motion, local=local)
