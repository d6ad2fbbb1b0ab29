"""Poses the arms, from the clavicles to relaxed hands: the wrist trails the arm, and each phalanx the one before it.

Angles are radians.
"""

from functools import lru_cache

import numpy as np

from ....body.body import FINGERS, SIDES, Body
from ....maths import limb, quaternion
from ....maths.arrays import FORWARD, LEFT, UP, Reals, cos_sin, cross, unit, vectors
from ..units import SIGN
from .posture import Posture

CURL = np.radians([[12, 22, 12], [16, 28, 14], [20, 32, 15], [24, 34, 16]])  # index to little finger, by phalanx
THUMB_CURL = np.radians([0, 10, 14])
FOLLOW = 0.22  # of curl for each radian that the arm swings
THUMB_FOLLOW, PALM_FOLLOW = 0.6, 0.4  # shares of that
CUP, INDEX_CUP = np.radians(9), 0.15  # of the little finger's palm bone, and the index finger's share of it
CUP_AXIS = unit(0.6 * FORWARD - UP)
THUMB = unit(np.array([0.45, -0.27, -0.85]))  # where the left one hangs, beside the index finger
THUMB_BENDS_TO = np.array([-1, -0.45, 0])
WRIST_FLEXION, WRIST_TWIST = 0.06, -0.12  # of a hanging hand
FLEXION_FOLLOW, DEVIATION_FOLLOW = 0.12, 0.42  # for each radian that the arm swings
SHOULDER_RISE, SHOULDER_REACH = 0.04, 0.16  # of the clavicle, for each radian that it does
BREATH_RISE = 0.012


def pose_hands(body: Body, posture: Posture, local: Reals) -> None:
    pose_arms(body, posture.arms, posture.breath, local)
    wrist = posture.trailing[0]
    flexion = WRIST_FLEXION + FLEXION_FOLLOW * wrist
    hands = quaternion.from_angles(-SIGN * flexion, -DEVIATION_FOLLOW * wrist, SIGN * (posture.arms[4] + WRIST_TWIST))
    for row, (side, sign) in enumerate(zip(SIDES, SIGN[:, 0], strict=True)):
        local[:, body.index("hand", side)] = hands[row]
        follow = FOLLOW * posture.trailing[1:, row]
        for finger, curls in zip(FINGERS[1:], CURL, strict=True):
            if chain := body.chain(finger, side)[: len(curls)]:
                curl = (curls[:, None] * posture.grip + follow)[: len(chain)].T
                quarter = curl * (-0.25 * sign)  # taken for its own tangent, to spare a sine
                scale = 2 / (1 + quarter * quarter)
                local[:, chain, 0] = scale - 1
                local[:, chain, 1] = scale * quarter
        if palms := body.chain("palm", side):
            cup = CUP * np.sqrt(np.abs(posture.grip)) + PALM_FOLLOW * follow[0]
            local[:, palms] = quaternion.about(CUP_AXIS, -sign * np.linspace(INDEX_CUP, 1, len(palms)) * cup[:, None])
        if thumb := body.chain("thumb", side):
            _pose_thumb(body, thumb, sign, THUMB_CURL[:, None] * posture.grip + THUMB_FOLLOW * follow, local)


def pose_arms(body: Body, angles: Reals, breath: Reals, local: Reals) -> None:
    """The clavicles, upper arms and forearms, from angles as `move_arms` gives them."""
    swing, spread, twist, elbow, _, shrug, rounding = angles
    arm = _about_y_x_z(-swing, SIGN * spread, SIGN * twist)
    rise = shrug + SHOULDER_RISE * swing + BREATH_RISE * breath
    forward = rounding + SHOULDER_REACH * swing
    clavicle = quaternion.from_angles(SIGN * rise, 0.0, -SIGN * forward)
    on_clavicle = quaternion.relative(clavicle, arm)
    forearm = quaternion.about(LEFT, limb.ELBOW * elbow)
    for row, side in enumerate(SIDES):
        for joint in body.chain("clavicle", side)[:1]:
            local[:, joint] = clavicle[row]
            arm[row] = on_clavicle[row]
        local[:, body.index("upper_arm", side)] = arm[row]
        local[:, body.index("forearm", side)] = forearm[row]


def _about_y_x_z(y: Reals, x: Reals, z: Reals) -> Reals:
    """The rotation about Z, then X, then Y."""
    (cx, sx), (cy, sy), (cz, sz) = (cos_sin(0.5 * angle) for angle in (x, y, z))
    w, i, j, k = cy * cx, cy * sx, sy * cx, -sy * sx
    return vectors(w * cz - k * sz, i * cz + j * sz, j * cz - i * sz, k * cz + w * sz)


def _pose_thumb(body: Body, chain: tuple[int, ...], sign: float, curls: Reals, local: Reals) -> None:
    hang, axis = _thumb(body, chain, sign)
    for joint, bend in zip(chain, quaternion.about(axis, curls), strict=False):
        local[:, joint] = quaternion.multiply(hang, bend) if joint == chain[0] else bend


@lru_cache(4)
def _thumb(body: Body, chain: tuple[int, ...], sign: float) -> tuple[Reals, Reals]:
    """Models spread it in many ways. The turn that hangs it beside the index finger, and its axis across the palm."""
    mirror = np.array([1, sign, 1])
    hanging = THUMB * mirror
    modelled = unit(body.neutral[chain[-1]] - body.neutral[chain[0]]) if len(chain) > 1 else hanging
    hang = quaternion.between(modelled, hanging)
    return hang, quaternion.rotate(quaternion.inverse(hang), unit(cross(hanging, THUMB_BENDS_TO * mirror)))
