"""The head turns to look at a point. Where the neck cannot go far enough, the trunk turns too."""

import math
from dataclasses import replace

import numpy as np

from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Array, length
from ..maths.plane import flattened
from ..maths.signals import ease, soft_positive
from ..motion import Motion
from .aims import Aim

TURN, DOWN, UPWARD = math.radians(75), math.radians(55), math.radians(50)  # the most, from the chest
_TRUNK_TURN = math.radians(45)  # the most that the chest adds
_NECK_ALONE = math.radians(55)  # the trunk stays still up to this bearing
# A point behind is watched over one shoulder. Between these bearings, the head comes round to the other.
_LOSING, _LOST = math.radians(190), math.radians(275)
_EYES = 0.08  # legs above the head's joint
_NECK = 0.55  # its share of the turn


def look(motion: Motion, aim: Aim, shoulder: float, free: Array) -> Motion:
    """`shoulder` is 1 to look back over the left, and -1 the right. `free` is how far the trunk may turn, 0 to 1."""
    body, turned = motion.body, motion.rotations
    spine, neck, head = body.chain("spine"), body.chain("neck"), body.index("head")
    front = quaternion.rotate(turned[:, spine[-1]], FORWARD)
    facing, stoop = np.arctan2(front[:, 1], front[:, 0]), -np.arcsin(np.clip(front[:, 2], -1, 1))
    sight = (aim.points - motion.positions[:, head]) / body.leg - _EYES * UP
    flat = flattened(sight) * np.exp(-1j * facing)

    # Overhead and inside the head the direction to look in jumps, so there the pull fades to nothing.
    plain = ease(np.abs(flat) / np.maximum(0.5 * np.abs(sight[:, 2]), 1e-9))
    weight = aim.weight * ease(length(sight) / 0.2)
    twist, yaw = (plain * shoulder * angle for angle in _shared(shoulder * np.angle(flat), free))
    pitch = stoop + _within(np.arctan2(-sight[:, 2], np.abs(flat)) - stoop, -UPWARD, DOWN)
    trunk = quaternion.about(UP, weight * twist)
    wanted = quaternion.from_angles(0.0, pitch, facing + twist + yaw)
    carried = quaternion.multiply(quaternion.about(UP, twist), turned[:, head])
    turn = weight[:, None] * quaternion.to_vector(quaternion.multiply(wanted, quaternion.inverse(carried)))

    turns = [quaternion.about(UP, share * weight * twist) for share in np.linspace(0, 1, len(spine) + 1)[1:]]
    for share in (*np.linspace(0, _NECK, len(neck) + 1)[1:], 1.0):
        turns.append(quaternion.multiply(quaternion.from_vector(share * turn), trunk))
    local, below = motion.local.copy(order="K"), turned[:, 0]
    for joint, own in zip((*spine, *neck, head), turns, strict=True):
        acting = (weight * twist != 0) if joint in spine else weight > 0
        rotation = quaternion.multiply(own, turned[:, joint])
        local[acting, joint] = quaternion.relative(below, rotation)[acting]
        below = rotation
    return replace(motion, local=local)


def _shared(bearing: Array, free: Array) -> tuple[Array, Array]:
    """The trunk's turn and the neck's, for a bearing that is positive toward the preferred shoulder."""

    def turns(angle: Array) -> Array:
        twist = np.sign(angle) * free * _TRUNK_TURN * ease((np.abs(angle) - _NECK_ALONE) / (2 * _TRUNK_TURN))
        return np.array([twist, _within(angle - twist, -TURN, TURN)])

    onward = (bearing - _LOST) % math.tau + _LOST - math.tau
    other = ease((onward - _LOSING) / (_LOST - _LOSING))
    twist, yaw = (1 - other) * turns(onward) + other * turns(onward - math.tau)
    return twist, yaw


def _within(angle: Array, low: float, high: float) -> Array:
    return angle - soft_positive(angle - high, 0.35) + soft_positive(low - angle, 0.35)
