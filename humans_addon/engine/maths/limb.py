"""The two-bone solver for all four limbs, and the soft reach that keeps a limb from snapping straight.

A straight limb hangs along -Z of its frame and hinges about Y.
"""

import numpy as np

from . import quaternion
from .arrays import LEFT, UP, Reals, cos_sin, length, vectors
from .signals import ramp, smoothstep

KNEE, ELBOW = 1.0, -1.0  # which way the hinge folds


def span(upper: Reals | float, lower: Reals | float, angle: Reals | float) -> Reals:
    """The distance from a limb's root to its end when it is bent by `angle`."""
    return np.sqrt(upper * upper + lower * lower + 2 * upper * lower * cos_sin(angle)[0])


def bend(upper: Reals | float, lower: Reals | float, distance: Reals) -> Reals:
    """The bend that puts a limb's end at `distance` from its root; none if that is out of reach."""
    return np.arccos(np.clip((distance * distance - upper * upper - lower * lower) / (2 * upper * lower), -1, 1))


def solve(target: Reals, upper: Reals | float, lower: Reals | float, fold: Reals | float) -> tuple[Reals, Reals]:
    """The upper bone's rotation in the frame, and the lower bone's on it, that put the limb's end on `target`.

    `target` is measured from the limb's root, in the frame. The limb turns toward it by the shortest arc, so the frame
    decides where the joint points, however straight the limb is. Out of reach, the limb points at the target; only a
    target straight above the root has no shortest arc.
    """
    distance = np.maximum(length(target), 1e-9)
    angle = bend(upper, lower, distance)
    cosine, sine = cos_sin(angle)
    lead = np.arctan2(lower * sine, upper + lower * cosine)
    w = np.maximum(distance - target[..., 2], 1e-12)
    norm = np.sqrt(w * w + target[..., 0] ** 2 + target[..., 1] ** 2)
    aim = vectors(w / norm, target[..., 1] / norm, -target[..., 0] / norm, 0.0)
    return quaternion.multiply(aim, quaternion.about(LEFT, -fold * lead)), quaternion.about(LEFT, fold * angle)


def frame_of(turn: Reals, distance: Reals, upper: Reals | float, lower: Reals | float, fold: float) -> Reals:
    """The frame in which `solve` gives a limb the pose that it has: its upper bone's `turn`, and its end's distance."""
    hanging, _ = solve(-UP * distance[..., None], upper, lower, fold)
    return quaternion.multiply(turn, quaternion.inverse(hanging))


def soften(reach: Reals, start: float) -> Reals:
    """How far a limb extends when asked for `reach`; both are shares of its length. It never quite gets to 1."""
    beyond = np.maximum(reach - start, 0.0)
    return np.minimum(reach, start) + (1 - start) * beyond / (1 - start + beyond)


def stretch_limit(start: float) -> float:
    """With more stretch than this, a limb would bend again as it reaches further."""
    return 4 * (1 - start) / (1 + 5 * start)


def stretch(reach: Reals, start: float, most: float) -> Reals:
    """The factor on both bones: 1 up to `start`, growing by `most` at full reach."""
    return 1 + min(most, stretch_limit(start)) * smoothstep(ramp((reach - start) / (1 - start)))
