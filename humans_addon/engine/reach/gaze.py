"""The eyes turn to a point, then the head and the neck. Where those cannot go far enough, the trunk turns too."""

import math
from dataclasses import replace

import numpy as np

from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Reals, length, unit, vectors
from ..maths.plane import flattened
from ..maths.signals import ease, mix, soft_positive
from ..motion import Motion
from .aims import Aim

_TURN = math.radians(75)  # the most, from the chest
_DOWN = math.radians(55)
_UPWARD = math.radians(50)
_EASING = 0.35  # radians, over which the head comes to those
_TRUNK_TURN = math.radians(45)  # the most that the chest adds
_NECK_ALONE = math.radians(55)  # the trunk stays still up to this bearing
# A point behind is watched over one shoulder. Between these bearings, the head comes round to the other.
_LOSING, _LOST = math.radians(190), math.radians(275)
_EYES = 0.08  # legs above the head's joint
_EYE_RANGE = np.tan(np.radians([38, 25]))  # aside, and up or down
_EYES_LEAD = 12  # the greater, the sooner they are on a new target
_BOWED = 0.6  # the sine of a chest's lean
_NECK = 0.55  # its share of the turn
_OVERHEAD = 0.5  # the tangent from the vertical, within which the turn fades
_IN_THE_HEAD = 0.2  # legs, within which the whole look does
_LEAST_AHEAD = 0.3  # of its distance, that the eyes take a point to be


def look(motion: Motion, aim: Aim, shoulder: float, free: Reals) -> Motion:
    """`shoulder` is 1 to look back over the left, and -1 the right. `free` is how far the trunk may turn, 0 to 1."""
    body = motion.body
    turned = motion.rotations
    spine = body.chain("spine")
    neck = body.chain("neck")
    head = body.index("head")
    front = quaternion.rotate(turned[:, spine[-1]], FORWARD)
    # A chest that faces the floor has its heading where its top points.
    bowed = ease((-front[:, 2] - _BOWED) / (1 - _BOWED))
    facing = np.angle(flattened(front) + bowed * flattened(quaternion.rotate(turned[:, spine[-1]], UP)))
    stoop = np.arctan2(-front[:, 2], (flattened(front) * np.exp(-1j * facing)).real)
    sight = (aim.points - motion.positions[:, head]) / body.leg - _EYES * UP
    flat = flattened(sight) * np.exp(-1j * facing)

    # Overhead and inside the head the direction to look in jumps, so there the pull fades to nothing.
    plain = ease(np.abs(flat) / np.maximum(_OVERHEAD * np.abs(sight[:, 2]), 1e-9))
    weight: Reals = aim.weight * ease(length(sight) / _IN_THE_HEAD)
    twist, yaw = (plain * shoulder * angle for angle in _shared(shoulder * np.angle(flat), free))
    pitch = stoop + _within(np.arctan2(-sight[:, 2], np.abs(flat)) - stoop, -_UPWARD, _DOWN)
    late = ease(weight / max(aim.most, 1e-9))  # the trunk follows the head
    wrung: Reals = weight * late * twist
    trunk = quaternion.about(UP, wrung)
    wanted = quaternion.from_angles(0.0, pitch, facing + twist + yaw)
    carried = quaternion.multiply(quaternion.about(UP, twist), turned[:, head])
    turn = weight[:, None] * quaternion.to_vector(quaternion.multiply(wanted, quaternion.inverse(carried)))

    turns = [quaternion.about(UP, share * wrung) for share in np.linspace(0, 1, len(spine) + 1)[1:]]
    for share in (*np.linspace(0, _NECK, len(neck) + 1)[1:], 1.0):
        turns.append(quaternion.multiply(quaternion.from_vector(share * turn), trunk))
    local = motion.local.copy(order="K")
    below = turned[:, 0]
    for joint, own in zip((*spine, *neck, head), turns, strict=True):
        acting = (weight * twist != 0) if joint in spine else weight > 0
        rotation = quaternion.multiply(own, turned[:, joint])
        local[acting, joint] = quaternion.relative(below, rotation)[acting]
        below = rotation
    early = 1 - (1 - weight / max(aim.most, 1e-9)) ** _EYES_LEAD
    before = FORWARD if motion.gaze is None else motion.gaze
    gaze = mix(before, _in_their_sockets(quaternion.rotate(quaternion.inverse(below), sight)), early[:, None])
    return replace(motion, local=local, gaze=unit(gaze))


def _in_their_sockets(sight: Reals) -> Reals:
    """As far toward it as eyes turn. What lies right behind does not pull them to either side."""
    across = sight[:, 1:] / np.maximum(np.abs(sight[:, :1]), _LEAST_AHEAD * length(sight)[:, None] + 1e-9)
    return vectors(1.0, *(across / np.hypot(1, np.linalg.norm(across / _EYE_RANGE, axis=1, keepdims=True))).T)


def _shared(bearing: Reals, free: Reals) -> tuple[Reals, Reals]:
    """The trunk's turn and the neck's, for a bearing that is positive toward the preferred shoulder."""

    def turns(angle: Reals) -> Reals:
        twist = np.sign(angle) * free * _TRUNK_TURN * ease((np.abs(angle) - _NECK_ALONE) / (2 * _TRUNK_TURN))
        return np.array([twist, _within(angle - twist, -_TURN, _TURN)])

    onward = (bearing - _LOST) % math.tau + _LOST - math.tau
    other = ease((onward - _LOSING) / (_LOST - _LOSING))
    twist, yaw = (1 - other) * turns(onward) + other * turns(onward - math.tau)
    return twist, yaw


def _within(angle: Reals, low: float, high: float) -> Reals:
    return angle - soft_positive(angle - high, _EASING) + soft_positive(low - angle, _EASING)
