"""Poses the arms, from the clavicles to relaxed hands: the wrist trails the arm, and each phalanx the one before it."""

import numpy as np

from ....body.body import FINGERS, SIDES, Body
from ....maths import limb, quaternion
from ....maths.arrays import FORWARD, LEFT, UP, Array, cross, unit
from ..units import SIGN
from .posture import Posture

CURL = np.radians([[12, 22, 12], [16, 28, 14], [20, 32, 15], [24, 34, 16]])  # index to little finger, by phalanx
THUMB_CURL = np.radians([10, 14])
FOLLOW = 0.22  # radians of curl for each radian that the arm swings
CUP = np.radians(9)  # of the little finger's palm bone


def pose_hands(body: Body, posture: Posture, local: Array) -> None:
    pose_arms(body, posture.arms, posture.breath, local)
    wrist, *phalanges = posture.trailing
    hands = quaternion.from_angles(-SIGN * (0.06 + 0.12 * wrist), -0.42 * wrist, SIGN * (posture.arms[4] - 0.12))
    for row, (side, sign) in enumerate(zip(SIDES, SIGN[:, 0], strict=True)):
        local[:, body.index("hand", side)] = hands[row]
        follow = [FOLLOW * signal[row] for signal in phalanges]
        for finger, curls in zip(FINGERS[1:], CURL, strict=True):
            for joint, curl, swing in zip(body.chain(finger, side), curls, follow, strict=False):
                quarter = (curl * posture.grip + swing) * (-0.25 * sign)  # taken for its own tangent, to spare a sine
                scale = 2 / (1 + quarter * quarter)
                local[:, joint, 0], local[:, joint, 1] = scale - 1, scale * quarter
        palms = body.chain("palm", side)
        for joint, share in zip(palms, np.linspace(0.15, 1, len(palms)), strict=True):
            axis = unit(FORWARD * 0.6 - UP)
            local[:, joint] = quaternion.about(
                axis, -sign * share * (CUP * np.sqrt(np.abs(posture.grip)) + 0.4 * follow[0])
            )
        _pose_thumb(body, body.chain("thumb", side), sign, posture.grip, follow, local)


def pose_arms(body: Body, angles: Array, breath: Array, local: Array) -> None:
    """The clavicles, upper arms and forearms, from angles as `move_arms` gives them."""
    swing, spread, twist, elbow, _, shrug, rounding = angles
    arm = quaternion.multiply(quaternion.about(LEFT, -swing), quaternion.about(FORWARD, SIGN * spread))
    arm = quaternion.multiply(arm, quaternion.about(UP, SIGN * twist))
    # The shoulder goes forward and rises a little with the arm, and with each breath.
    rise, forward = shrug + 0.04 * swing + 0.012 * breath, rounding + 0.16 * swing
    clavicle = quaternion.from_angles(SIGN * rise, 0.0, -SIGN * forward)
    on_clavicle, forearm = quaternion.relative(clavicle, arm), quaternion.about(LEFT, limb.ELBOW * elbow)
    for row, side in enumerate(SIDES):
        for joint in body.chain("clavicle", side)[:1]:
            local[:, joint], arm[row] = clavicle[row], on_clavicle[row]
        local[:, body.index("upper_arm", side)], local[:, body.index("forearm", side)] = arm[row], forearm[row]


def _pose_thumb(
    body: Body, chain: tuple[int, ...], sign: float, grip: Array, follow: list[Array], local: Array
) -> None:
    """Models spread the thumb in many ways. It is made to hang beside the index finger, and curls across the palm."""
    hanging = unit(np.array([0.45, -0.27 * sign, -0.85]))
    modelled = unit(body.neutral[chain[-1]] - body.neutral[chain[0]]) if len(chain) > 1 else hanging
    hang = quaternion.between(modelled, hanging)
    axis = quaternion.rotate(quaternion.inverse(hang), unit(cross(hanging, np.array([-1, -0.45 * sign, 0]))))
    for joint, curl, swing in zip(chain, (0.0, *THUMB_CURL), follow, strict=False):
        bend = quaternion.about(axis, curl * grip + 0.6 * swing)
        local[:, joint] = quaternion.multiply(hang, bend) if joint == chain[0] else bend
