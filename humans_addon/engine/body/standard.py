"""A body made from a few proportions, for using the engine without any character."""

import numpy as np

from ..maths import quaternion
from .body import ARM, FINGERS, SIDES, STANDARD_LEG, Body, Joint, Placement, Sole

# An average adult, in legs. Heights are over the hip joints.
_PELVIS = 0.06
_SPINE = 0.17, 0.38  # where it begins, and its length
_NECK = 0.62, 0.11
_HEAD = 0.73
_HEAD_AHEAD = 0.01
_CROWN = 0.93
_CLAVICLE = 0.56
_CLAVICLE_ASIDE = 0.04
_SHOULDER = 0.55
_SHOULDER_ASIDE = 0.2
_ELBOW = 0.22
_WRIST = -0.08
_THUMB = -0.12
_KNUCKLES = -0.19
_THUMB_AHEAD = 0.055
_FINGER_GAP = 0.023
_PHALANX = 0.035
_TOE = 0.015  # over the ground
_SOLE_WIDTHS = 0.05, 0.06  # inner and outer
_LEG_GAP = 0.14
_BALL = 0.66  # of the foot, ahead of the ankle
_HEEL = 0.22  # and behind it
_ARM_SPREAD = 0.12  # radians


def standard_body(
    leg: float = STANDARD_LEG,
    *,
    thigh: float = 0.5,
    hips: float = 0.2,
    ankle: float = 0.09,
    foot: float = 0.23,
    spine: int = 3,
    neck: int = 1,
    toes: bool = True,
    trunk: float = 1.0,
    arms: float = 1.0,
    shoulders: float = 1.0,
) -> Body:
    """An average adult by default. Bones are named after their segments, as in `thigh.L` and `spine.1`.

    `leg` is thigh plus shin in metres. The other lengths are shares of it: the thigh, the distance between the hip
    joints, the ankle's height, and the foot from under the ankle to its tip. `spine` and `neck` count bones. The
    `trunk` with the head, the `arms` and the width of the `shoulders` are factors on an average adult's.
    """
    joints: list[Joint] = []
    points: list[tuple[float, float, float]] = []

    def chain(segment: str, side: str, parent: int, *places: tuple[float, float, float]) -> int:
        for count, (x, y, z) in enumerate(places):
            name = ".".join(filter(None, (segment, str(count) * (len(places) > 1), side)))
            joints.append(Joint(segment, side, name, parent))
            points.append((x, -y if side == "R" else y, z))
            parent = len(joints) - 1
        return parent

    hip = 1 + ankle
    aside = _SHOULDER_ASIDE * shoulders

    def up(height: float) -> float:
        return hip + trunk * height

    def down_the_arm(height: float) -> float:
        return hip + height + (trunk - 1) * _SHOULDER + (arms - 1) * (height - _SHOULDER)

    pelvis = chain("pelvis", "", -1, (0, 0, up(_PELVIS)))
    chest = chain("spine", "", pelvis, *((0, 0, up(_SPINE[0]) + trunk * _SPINE[1] * i / spine) for i in range(spine)))
    nape = chain("neck", "", chest, *((0, 0, up(_NECK[0]) + trunk * _NECK[1] * i / neck) for i in range(neck)))
    chain("head", "", nape, (_HEAD_AHEAD, 0, up(_HEAD)))
    for side in SIDES:
        parent = pelvis
        for segment, height in (("thigh", hip), ("shin", hip - thigh), ("foot", ankle)):
            parent = chain(segment, side, parent, (0, hips / 2, height))
        if toes:
            chain("toe", side, parent, (_BALL * foot, hips / 2, _TOE))
        parent = chain("clavicle", side, chest, (0, _CLAVICLE_ASIDE, up(_CLAVICLE)))
        for segment, height in zip(ARM, (_SHOULDER, _ELBOW, _WRIST), strict=True):
            parent = chain(segment, side, parent, (0, aside, down_the_arm(height)))
        for count, finger in enumerate(FINGERS):
            knuckle = down_the_arm(_KNUCKLES if count else _THUMB)
            phalanges = ((_THUMB_AHEAD - _FINGER_GAP * count, aside, knuckle - _PHALANX * i) for i in range(3))
            chain(finger, side, parent, *phalanges)

    sole = Sole(_HEEL * foot * leg, foot * leg, _SOLE_WIDTHS[0] * leg, _SOLE_WIDTHS[1] * leg)
    return Body(
        joints=tuple(joints),
        neutral=np.array(points) * leg,
        straighten=np.tile(quaternion.IDENTITY, (len(joints), 1)),
        soles=(sole, sole),
        leg_gap=_LEG_GAP * leg,
        arm_spread=_ARM_SPREAD,
        height=up(_CROWN) * leg,
        placement=Placement(np.zeros(3), 0.0, 1.0),
    )
