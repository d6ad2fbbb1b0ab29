"""Forward and inverse kinematics of a `Body`, and the roll of its feet. Rotations are from the neutral pose."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from ..maths import limb, quaternion
from ..maths.arrays import Complexes, Indices, Reals, length
from ..maths.plane import turn
from .body import FEET, Body

_BATCH = 4000  # rotations that are worked on at once: with more they leave the cache, and with fewer numpy idles


def absolute_rotations(body: Body, local: Reals, joints: Iterable[int] | None = None) -> Reals:
    """`[..., joints, 4]` from the rotations relative to each joint's parent.

    Given `joints`, parents first and without the pelvis, only those are worked out.
    """
    rotations = local.copy(order="K")
    for own, parents in _batches(body, joints, local[..., 0, 0].size):
        rotations[..., own, :] = quaternion.multiply(rotations[..., parents, :], local[..., own, :])
    return rotations


def joint_positions(
    body: Body, pelvis: Reals, rotations: Reals, stretch: Reals | None = None, joints: Iterable[int] | None = None
) -> Reals:
    """`[..., joints, 3]` from absolute rotations. `stretch` is a factor on each joint's offset from its parent."""
    positions = by_joint(pelvis.shape[:-1], len(body.joints), 3)
    positions[..., 0, :] = pelvis
    move_joints(body, positions, rotations, stretch, joints)
    return positions


def move_joints(
    body: Body, positions: Reals, rotations: Reals, stretch: Reals | None = None, joints: Iterable[int] | None = None
) -> None:
    """Puts those `joints` where their parents carry them, in `positions`."""
    for own, parents in _batches(body, joints, positions[..., 0, 0].size):
        offsets = quaternion.rotate(rotations[..., parents, :], body.offsets[own])
        if stretch is not None:
            offsets *= stretch[..., own, None]
        positions[..., own, :] = positions[..., parents, :] + offsets


def _batches(body: Body, joints: Iterable[int] | None, poses: int) -> Iterator[tuple[Indices | int, Indices | int]]:
    """Joints that do not depend on each other, with their parents. Those have come in an earlier batch."""
    joints = range(1, len(body.joints)) if joints is None else joints
    size = _BATCH // max(poses, 1)
    for generation in _generations(tuple((joint, body.joints[joint].parent) for joint in joints)):
        if size < 3 or len(generation) == 1:  # one joint is a view, where several are a copy
            yield from generation.tolist()
        else:
            yield from (tuple(generation[first : first + size].T) for first in range(0, len(generation), size))


@lru_cache(32)
def _generations(links: tuple[tuple[int, int], ...]) -> list[Indices]:
    """The `[links, joint or parent]` at each depth of the tree."""
    depths: dict[int, int] = {}
    generations: dict[int, list[tuple[int, int]]] = {}
    for joint, parent in links:
        depths[joint] = depths.get(parent, 0) + 1
        generations.setdefault(depths[joint], []).append((joint, parent))
    return [np.array(generation) for generation in generations.values()]


def by_joint(poses: tuple[int, ...], joints: int, components: int) -> Reals:
    """Zeros of the shape `[*poses, joints, components]`, laid out so that the maths on one joint is fast."""
    return np.moveaxis(np.zeros((joints, components, *poses)), (0, 1), (-2, -1))


def neutral_rotations(body: Body, poses: tuple[int, ...]) -> Reals:
    """`[*poses, joints, 4]`"""
    local = by_joint(poses, len(body.joints), 4)
    local[..., 0] = 1
    return local


def rolled_ankle(ankle: Complexes, ball: Complexes, tip: Complexes, pitch: Reals, toe_bend: Reals) -> Complexes:
    """Where a foot carries its ankle as the heel rises: about the ball while the toes bend, and then about their tip.

    Points are those of the flat foot seen from its side, as ahead + 1j * up. Angles are radians.
    """
    return tip + (ball - tip) * turn(toe_bend - pitch) + (ankle - ball) * turn(-pitch)


def leg_joints(body: Body) -> Indices:
    """`[thigh, shin or foot; side]`"""
    return body.limb_joints[FEET, :].T


def bent_legs(body: Body, pelvis: Reals, legs: Reals, ankles: Reals, feet: Reals) -> Reals:
    """Two-bone IK: the legs' local rotations, `[frames, thigh or shin or foot, side, 4]`, that put the feet in place.

    `pelvis` is its rotation, `[frames, 4]`. `legs` are the local rotations so far, whose knees keep their direction.
    `ankles` are measured from the hip joints, and `feet` are absolute rotations; both are `[frames, side, ...]`.
    A leg that cannot reach points at its target.
    """
    upper, lower = body.limb_bones[:, FEET]
    reach = length(leg_offsets(body, pelvis, legs)[1])
    frame = limb.frame_of(quaternion.multiply(pelvis[:, None], legs[:, 0]), reach, upper, lower, limb.KNEE)
    thigh, knee = limb.solve(quaternion.rotate(quaternion.inverse(frame), ankles), upper, lower, limb.KNEE)
    thigh = quaternion.multiply(frame, thigh)
    ankle = quaternion.relative(quaternion.multiply(thigh, knee), feet)
    return np.stack([quaternion.relative(pelvis[:, None], thigh), knee, ankle], axis=1)


def leg_offsets(body: Body, pelvis: Reals, legs: Reals) -> tuple[Reals, Reals]:
    """The knees and the ankles from the hip joints, each `[frames, side, 3]`, of legs as `bent_legs` takes them."""
    _, shins, feet = leg_joints(body)
    thigh = quaternion.multiply(pelvis[:, None], legs[:, 0])
    knees = quaternion.rotate(thigh, body.offsets[shins])
    return knees, knees + quaternion.rotate(quaternion.multiply(thigh, legs[:, 1]), body.offsets[feet])
