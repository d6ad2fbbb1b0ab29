"""A body made from a few proportions, for using the engine without any character."""

import numpy as np

from ..maths import quaternion
from .body import FINGERS, SIDES, STANDARD_LEG, Body, Joint, Placement, Sole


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

    def up(height: float) -> float:
        return hip + trunk * height

    def down_the_arm(height: float) -> float:
        return hip + height + (trunk - 1) * 0.55 + (arms - 1) * (height - 0.55)

    pelvis = chain("pelvis", "", -1, (0, 0, up(0.06)))
    chest = chain("spine", "", pelvis, *((0, 0, up(0.17) + trunk * 0.38 * i / spine) for i in range(spine)))
    nape = chain("neck", "", chest, *((0, 0, up(0.62) + trunk * 0.11 * i / neck) for i in range(neck)))
    chain("head", "", nape, (0.01, 0, up(0.73)))
    for side in SIDES:
        parent = pelvis
        for segment, height in (("thigh", hip), ("shin", hip - thigh), ("foot", ankle)):
            parent = chain(segment, side, parent, (0, hips / 2, height))
        if toes:
            chain("toe", side, parent, (0.66 * foot, hips / 2, 0.015))
        parent = chain("clavicle", side, chest, (0, 0.04, up(0.56)))
        for segment, height in (("upper_arm", 0.55), ("forearm", 0.22), ("hand", -0.08)):
            parent = chain(segment, side, parent, (0, 0.2 * shoulders, down_the_arm(height)))
        for count, finger in enumerate(FINGERS):
            knuckle = down_the_arm(-0.19 if count else -0.12)
            chain(
                finger, side, parent, *((0.055 - 0.023 * count, 0.2 * shoulders, knuckle - 0.035 * i) for i in range(3))
            )

    sole = Sole(0.22 * foot * leg, foot * leg, 0.05 * leg, 0.06 * leg)
    return Body(
        joints=tuple(joints),
        neutral=np.array(points) * leg,
        straighten=np.tile(quaternion.IDENTITY, (len(joints), 1)),
        soles=(sole, sole),
        leg_gap=0.14 * leg,
        arm_spread=0.12,
        height=up(0.93) * leg,
        placement=Placement(np.zeros(3), 0.0, 1.0),
    )
