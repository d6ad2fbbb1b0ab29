"""The mannequin's body: pale carved parts on dark joints, like an artist's wooden figure."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...engine.maths.arrays import Reals
from .bones import BONES, FINGERS, HEIGHT, MIRROR, mirrored
from .shapes import Section, ball, loft, rod

WOOD, JOINT = range(2)
_FLOOR = (0, 0, 0)
_UP = (0, 0, 1)
_AHEAD = (0, -1, 0)

# Cross-sections by height; their depth and shift point forward.
_PELVIS = [
    (0.865, 0.045, 0.07, -0.008),
    (0.915, 0.085, 0.094, -0.012),
    (0.97, 0.136, 0.104, -0.01),
    (1.02, 0.149, 0.098, -0.003),
    (1.095, 0.126, 0.088, 0.002),
]
_WAIST = [(1.02, 0.115, 0.078, 0.0), (1.12, 0.108, 0.078, 0.004), (1.27, 0.118, 0.082, 0.002)]
_CHEST = [
    (1.135, 0.122, 0.092, 0.004),
    (1.22, 0.136, 0.103, 0.004),
    (1.32, 0.158, 0.116, 0.005),
    (1.40, 0.171, 0.104, -0.005),
    (1.445, 0.163, 0.085, -0.013),
    (1.475, 0.122, 0.07, -0.018),
    (1.505, 0.07, 0.06, -0.02),
]
_NECK = [(1.44, 0.052, 0.052, -0.022), (1.52, 0.041, 0.044, -0.012), (1.62, 0.043, 0.046, -0.002)]
_HEAD = [
    (1.522, 0.04, 0.036, 0.056),
    (1.56, 0.058, 0.066, 0.032),
    (1.61, 0.072, 0.091, 0.011),
    (1.665, 0.078, 0.1, 0.003),
    (HEIGHT, 0.078, 0.098, -0.002),
]
_NOSE = [(1.598, 0.016, 0.024, 0.097), (1.625, 0.011, 0.021, 0.092), (1.675, 0.007, 0.014, 0.086)]

# Cross-sections by distance from the limb's upper joint.
_THIGH = [
    (0.005, 0.07, 0.078, 0.0),
    (0.11, 0.077, 0.086, 0.004),
    (0.24, 0.067, 0.075, 0.006),
    (0.35, 0.053, 0.057, 0.002),
    (0.42, 0.049, 0.052, 0.0),
]
_SHIN = [
    (0.016, 0.046, 0.048, 0.0),
    (0.13, 0.053, 0.059, -0.011),
    (0.22, 0.045, 0.049, -0.007),
    (0.33, 0.031, 0.035, 0.0),
    (0.42, 0.03, 0.033, 0.0),
]
_UPPER_ARM = [(0.012, 0.049, 0.051, 0.0), (0.07, 0.047, 0.05, 0), (0.16, 0.04, 0.046, 0), (0.278, 0.033, 0.035, 0)]
_FOREARM = [(0.012, 0.033, 0.035, 0.0), (0.07, 0.037, 0.041, 0), (0.17, 0.025, 0.029, 0), (0.241, 0.02, 0.026, 0)]
_PALM = [(0.008, 0.026, 0.017, 0.0), (0.045, 0.04, 0.018, -0.002), (0.098, 0.043, 0.011, 0.0)]
_FINGER_RADII = np.array([0.01, 0.0092, 0.0085, 0.0075])
_FINGER_GIRTH = {"Thumb": 1.3, "Pinky": 0.9}

# Cross-sections by distance ahead of the ankle. They reach below the floor, which then cuts the flat sole.
_FOOT = [
    (-0.062, 0.031, 0.05, 0.018),
    (0.0, 0.035, 0.052, 0.018),
    (0.04, 0.038, 0.052, 0.016),
    (0.09, 0.044, 0.038, 0.012),
    (0.131, 0.047, 0.03, 0.01),
]
_TOES = [(0.135, 0.047, 0.029, 0.01), (0.165, 0.046, 0.026, 0.008), (0.2, 0.041, 0.024, 0.005)]


class BodyPart(NamedTuple):
    shape: Reals
    material: int
    bones: tuple[str, ...]  # several: the part bends, and each point follows the bones nearest in height


def parts() -> list[BodyPart]:
    left = [*_leg(), *_arm(), *_fingers(), _eye()]
    right = [BodyPart(part.shape[:, ::-1] * MIRROR, part.material, tuple(map(mirrored, part.bones))) for part in left]
    return [*_trunk(), *left, *right]


def _trunk() -> Iterator[BodyPart]:
    yield BodyPart(loft(_FLOOR, _UP, _AHEAD, _PELVIS, (0.05, 0.04), 2.3, (24, 32)), WOOD, ("Hips",))
    yield BodyPart(loft(_FLOOR, _UP, _AHEAD, _WAIST, (0.03, 0.03), 2.2, (20, 28)), JOINT, ("Hips", "Spine", "Spine1"))
    yield BodyPart(loft(_FLOOR, _UP, _AHEAD, _CHEST, (0.05, 0.02), 2.3, (30, 36)), WOOD, ("Spine2",))
    yield BodyPart(loft(_FLOOR, _UP, _AHEAD, _NECK, (0.03, 0.03), grid=(12, 20)), JOINT, ("Neck",))
    yield BodyPart(loft(_FLOOR, _UP, _AHEAD, _HEAD, (0.03, 0.085), 2.15, (26, 28)), WOOD, ("Head",))
    yield BodyPart(loft(_FLOOR, _UP, _AHEAD, _NOSE, (0.012, 0.02), grid=(12, 12)), WOOD, ("Head",))


def _eye() -> BodyPart:
    sections = [(-0.013, 0.006, 0.005, 0.0), (0.013, 0.006, 0.005, 0.0)]
    shape = loft((0.032, -0.0915, 1.652), (0.89, 0.46, 0.03), _AHEAD, sections, (0.012, 0.012), grid=(9, 10))
    return BodyPart(shape, JOINT, ("Head",))


def _leg() -> Iterator[BodyPart]:
    yield from _limb("LeftUpLeg", 0.069, _THIGH, (0.05, 0.02))
    yield from _limb("LeftLeg", 0.045, _SHIN, (0.02, 0.014))
    ankle = BONES["LeftFoot"].head
    toe = BONES["LeftToeBase"].head
    yield BodyPart(ball(ankle, 0.029), JOINT, ("LeftFoot",))
    for bone, sections, caps in (("LeftFoot", _FOOT, (0.035, 0.006)), ("LeftToeBase", _TOES, (0.006, 0.04))):
        shape = loft(ankle * (1, 1, 0), _AHEAD, _UP, sections, caps, 2.5, (20, 28))
        yield BodyPart(np.maximum(shape, (-np.inf, -np.inf, 0)), WOOD, (bone,))
    hinge = np.array([0.043, 0, 0])
    yield BodyPart(rod(toe - hinge, toe + hinge, (0.018, 0.018), (13, 14)), JOINT, ("LeftToeBase",))


def _arm() -> Iterator[BodyPart]:
    yield from _limb("LeftArm", 0.05, _UPPER_ARM, (0.03, 0.016))
    yield from _limb("LeftForeArm", 0.031, _FOREARM, (0.016, 0.01))
    wrist = BONES["LeftHand"].head
    yield BodyPart(ball(wrist, 0.019), JOINT, ("LeftHand",))
    yield BodyPart(loft(wrist, (1, 0, 0), _UP, _PALM, (0.014, 0.012), 2.8, (14, 20)), WOOD, ("LeftHand",))


def _limb(name: str, joint: float, sections: list[Section], caps: tuple[float, float]) -> Iterator[BodyPart]:
    bone = BONES[name]
    yield BodyPart(ball(bone.head, joint), JOINT, (name,))
    yield BodyPart(loft(bone.head, bone.tail - bone.head, _AHEAD, sections, caps, grid=(22, 24)), WOOD, (name,))


def _fingers() -> Iterator[BodyPart]:
    for finger in FINGERS:
        radii = _FINGER_GIRTH.get(finger, 1.0) * _FINGER_RADII
        for number in range(3):
            name = f"LeftHand{finger}{number + 1}"
            bone = BONES[name]
            yield BodyPart(ball(bone.head, 0.88 * radii[number], (7, 10)), JOINT, (name,))
            yield BodyPart(rod(bone.head, bone.tail, (radii[number], radii[number + 1])), WOOD, (name,))
