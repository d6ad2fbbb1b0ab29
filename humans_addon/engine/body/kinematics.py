"""Forward and inverse kinematics of a `Body`. Arrays have frames first, and rotations are from the neutral pose."""

import numpy as np

from ..maths import limb, quaternion
from ..maths.arrays import Array, length
from .body import LEG, SIDES, Body


def absolute_rotations(body: Body, local: Array) -> Array:
    """`[frames, joints, 4]` from the rotations relative to each joint's parent."""
    rotations = local.copy(order="K")
    for index, joint in enumerate(body.joints[1:], 1):
        rotations[:, index] = quaternion.multiply(rotations[:, joint.parent], local[:, index])
    return rotations


def joint_positions(body: Body, pelvis: Array, rotations: Array, stretch: Array | None = None) -> Array:
    """`[frames, joints, 3]` from absolute rotations. `stretch` is a factor on each joint's offset from its parent."""
    positions = np.empty((len(body.joints), 3, len(pelvis))).transpose(2, 0, 1)
    positions[:, 0] = pelvis
    for index, joint in enumerate(body.joints[1:], 1):
        offset = quaternion.rotate(rotations[:, joint.parent], body.offsets[index])
        if stretch is not None:
            offset *= stretch[:, index, None]
        positions[:, index] = positions[:, joint.parent] + offset
    return positions


def leg_joints(body: Body) -> Array:
    """`[thigh, shin or foot; side]`"""
    return np.array([[body.index(segment, side) for side in SIDES] for segment in LEG])


def bent_legs(body: Body, pelvis: Array, legs: Array, ankles: Array, feet: Array) -> Array:
    """Two-bone IK: the legs' local rotations, `[frames, thigh or shin or foot, side, 4]`, that put the feet in place.

    `pelvis` is its rotation, `[frames, 4]`. `legs` are the local rotations so far, whose knees keep their direction.
    `ankles` are measured from the hip joints, and `feet` are absolute rotations; both are `[frames, side, ...]`.
    A leg that cannot reach points at its target.
    """
    upper, lower = length(body.offsets[leg_joints(body)[1:]])
    reach = length(leg_offsets(body, pelvis, legs)[1])
    frame = limb.frame_of(quaternion.multiply(pelvis[:, None], legs[:, 0]), reach, upper, lower, limb.KNEE)
    thigh, knee = limb.solve(quaternion.rotate(quaternion.inverse(frame), ankles), upper, lower, limb.KNEE)
    thigh = quaternion.multiply(frame, thigh)
    ankle = quaternion.relative(quaternion.multiply(thigh, knee), feet)
    return np.stack([quaternion.relative(pelvis[:, None], thigh), knee, ankle], axis=1)


def leg_offsets(body: Body, pelvis: Array, legs: Array) -> tuple[Array, Array]:
    """The knees and the ankles from the hip joints, each `[frames, side, 3]`, of legs as `bent_legs` takes them."""
    _, shins, feet = leg_joints(body)
    thigh = quaternion.multiply(pelvis[:, None], legs[:, 0])
    knees = quaternion.rotate(thigh, body.offsets[shins])
    return knees, knees + quaternion.rotate(quaternion.multiply(thigh, legs[:, 1]), body.offsets[feet])
