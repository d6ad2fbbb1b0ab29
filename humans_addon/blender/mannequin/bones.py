"""The mannequin's skeleton, in metres: a T pose with Mixamo's names, facing -Y with its left side on +X."""

from typing import NamedTuple

import numpy as np

from ...engine.maths.arrays import Reals

PREFIX = "mixamorig:"
HEIGHT = 1.75
MIRROR = np.array([-1.0, 1.0, 1.0])
_LAST_BONE = 0.3  # the length of a chain's last bone, against the one before

_TRUNK = {
    "Hips": (0, 0, 1.0),
    "Spine": (0, 0, 1.08),
    "Spine1": (0, 0.002, 1.17),
    "Spine2": (0, 0.006, 1.27),
    "Neck": (0, 0.018, 1.475),
    "Head": (0, 0.004, 1.575),
    "HeadTop_End": (0, 0.004, HEIGHT),
}
_LEG = {
    "LeftUpLeg": (0.088, 0, 0.945),
    "LeftLeg": (0.088, -0.008, 0.51),
    "LeftFoot": (0.088, 0.008, 0.0754),
    "LeftToeBase": (0.088, -0.125, 0.02),
    "LeftToe_End": (0.088, -0.192, 0.02),
}
_ARM = {
    "LeftShoulder": (0.035, 0.005, 1.435),
    "LeftArm": (0.188, 0.012, 1.415),
    "LeftForeArm": (0.478, 0.018, 1.415),
    "LeftHand": (0.728, 0.012, 1.415),
}
# Each finger: its first joint from the wrist, its direction, and the lengths of its three bones.
FINGERS = {
    "Thumb": ((0.024, -0.02, -0.008), (0.83, -0.52, -0.2), (0.04, 0.031, 0.027)),
    "Index": ((0.094, -0.03, 0), (0.998, -0.06, 0), (0.038, 0.025, 0.022)),
    "Middle": ((0.097, -0.0095, 0), (1, 0, 0), (0.042, 0.027, 0.023)),
    "Ring": ((0.094, 0.0105, 0), (0.999, 0.045, 0), (0.039, 0.025, 0.022)),
    "Pinky": ((0.088, 0.029, 0), (0.994, 0.11, 0), (0.03, 0.02, 0.019)),
}


class Bone(NamedTuple):
    parent: str | None
    head: Reals
    tail: Reals


def mirrored(name: str) -> str:
    return name.replace("Left", "Right")


def _chain(parent: str | None, heads: dict[str, Reals]) -> dict[str, Bone]:
    """Each bone points at the next, and the last goes on a little in the same direction."""
    names = list(heads)
    points = list(heads.values())
    tails = [*points[1:], points[-1] + _LAST_BONE * (points[-1] - points[-2])]
    return dict(zip(names, map(Bone, [parent, *names], points, tails), strict=True))


def _finger(name: str) -> dict[str, Reals]:
    start, direction, lengths = FINGERS[name]
    heads = np.add(_ARM["LeftHand"], start) + np.outer(np.cumsum([0, *lengths]), direction)
    return {f"LeftHand{name}{number}": head for number, head in enumerate(heads, 1)}


def _skeleton() -> dict[str, Bone]:
    trunk, leg, arm = ({name: np.array(head, float) for name, head in part.items()} for part in (_TRUNK, _LEG, _ARM))
    left = _chain("Hips", leg) | _chain("Spine2", arm)
    for finger in FINGERS:
        left |= _chain("LeftHand", _finger(finger))
    right = {
        mirrored(name): Bone(mirrored(bone.parent or ""), bone.head * MIRROR, bone.tail * MIRROR)
        for name, bone in left.items()
    }
    return _chain(None, trunk) | left | right


BONES = _skeleton()
