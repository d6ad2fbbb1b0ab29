"""Array types and the vector helpers that numpy lacks. Vectors lie along the last axis."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.floating[Any]]
Complexes: TypeAlias = NDArray[np.complexfloating[Any, Any]]  # mostly places and directions on the ground
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.integer[Any]]
Array: TypeAlias = NDArray[Any]  # where more than one of those will do
Point: TypeAlias = tuple[float, float, float]

# The canonical frame: the character stands at the origin, and a positive turn about UP is to its left.
FORWARD, LEFT, UP = np.eye(3)
FEW = 800  # numbers: on fewer, a numpy call costs more than its arithmetic, so the fewest calls are quickest


def vectors(*components: Array | float) -> Reals:
    """Stack components along a new last axis. Each stays contiguous, which is what makes the maths on them fast."""
    stacked = np.empty((len(components), *np.broadcast(*components).shape))
    for axis, component in enumerate(components):
        stacked[axis] = component
    return stacked.transpose(*range(1, stacked.ndim), 0)


def cos_sin(angle: Reals | float) -> tuple[Reals, Reals]:
    """Of many, by the tangent of half the angle, which numpy vectorises on more processors."""
    if np.size(angle) < FEW:
        return np.cos(angle), np.sin(angle)
    tangent = np.tan(0.5 * angle)
    scale = 2 / (1 + tangent * tangent)
    return scale - 1, scale * tangent


def dot(a: Reals, b: Reals) -> Array:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def cross(a: Reals, b: Reals) -> Reals:
    ax = a[..., 0]
    ay = a[..., 1]
    az = a[..., 2]
    bx = b[..., 0]
    by = b[..., 1]
    bz = b[..., 2]
    return vectors(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def length(v: Reals) -> Reals:
    return np.sqrt(dot(v, v))


def unit(v: Reals) -> Reals:
    """`v` at length 1; a zero vector stays zero."""
    return v / np.maximum(length(v), 1e-12)[..., None]


def angle_between(a: Reals, b: Reals) -> Reals:
    """Radians, from 0 to half a turn."""
    return np.arctan2(length(cross(a, b)), dot(a, b))


def box_middle(points: Reals) -> Reals:
    """Of the box round `[points, 3]`."""
    return (points.min(0) + points.max(0)) / 2


def running_total(steps: Reals) -> Reals:
    """From 0, along the first axis, and so one longer than the steps."""
    return np.concatenate([np.zeros((1, *steps.shape[1:])), steps.cumsum(0)])


def transformed(matrix: Reals, points: Reals) -> Reals:
    """By a `[4, 4]` matrix, or by `[frames, 4, 4]` where the points have those frames first."""
    if matrix.ndim == 2:
        return points @ matrix[:3, :3].T + matrix[:3, 3]
    rows = points.reshape(len(points), -1, 3) @ matrix[:, :3, :3].swapaxes(1, 2) + matrix[:, None, :3, 3]
    return rows.reshape(len(matrix), *points.shape[1:])


def point_of(vector: Reals) -> Point:
    x, y, z = vector.tolist()
    return x, y, z
