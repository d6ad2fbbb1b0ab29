"""The neck and the head turn to look at a point, as far as a neck can."""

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
_LOSING, _LOST = math.radians(95), math.radians(175)  # a point that passes behind is given up between these
_EYES = 0.08  # legs above the head's joint
_NECK = 0.55  # its share of the turn


def look(motion: Motion, aim: Aim) -> Motion:
    body, turned = motion.body, motion.rotations
    chest, neck, head = body.chain("spine")[-1], body.chain("neck"), body.index("head")
    front = quaternion.rotate(turned[:, chest], FORWARD)
    facing, stoop = np.arctan2(front[:, 1], front[:, 0]), -np.arcsin(np.clip(front[:, 2], -1, 1))
    sight = (aim.points - motion.positions[:, head]) / body.leg - _EYES * UP
    flat = flattened(sight) * np.exp(-1j * facing)

    # Behind, overhead and inside the head the direction to look in jumps, so there the pull fades to nothing.
    plain = ease(np.abs(flat) / np.maximum(0.5 * np.abs(sight[:, 2]), 1e-9))
    bearing = np.angle(flat)
    weight = (
        aim.weight * ease(length(sight) / 0.2) * (1 - plain * ease((np.abs(bearing) - _LOSING) / (_LOST - _LOSING)))
    )
    yaw = plain * _within(bearing, -TURN, TURN) * ease((math.pi - np.abs(bearing)) / (math.pi - _LOST + 0.6))
    pitch = stoop + _within(np.arctan2(-sight[:, 2], np.abs(flat)) - stoop, -UPWARD, DOWN)
    wanted = quaternion.from_angles(0.0, pitch, facing + yaw)
    turn = weight[:, None] * quaternion.to_vector(quaternion.multiply(wanted, quaternion.inverse(turned[:, head])))

    local, below, acting = motion.local.copy(order="K"), turned[:, chest], weight > 0
    for joint, share in zip((*neck, head), (*np.linspace(0, _NECK, len(neck) + 1)[1:], 1.0), strict=True):
        rotation = quaternion.multiply(quaternion.from_vector(share * turn), turned[:, joint])
        local[acting, joint], below = quaternion.relative(below, rotation)[acting], rotation
    return replace(motion, local=local)


def _within(angle: Array, low: float, high: float) -> Array:
    return angle - soft_positive(angle - high, 0.35) + soft_positive(low - angle, 0.35)
