"""Quaternions as the channels of each of Blender's rotation modes, with no jump from one frame to the next."""

import numpy as np

from ...engine.maths import quaternion
from ...engine.maths.arrays import Mask, Reals, dot, length, unit, vectors

_UNDEFINED = 1e-7  # a vector shorter than this has no direction worth following


def rotation_property(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")


def in_mode(rotations: Reals, mode: str) -> Reals:
    """[frames, channels] for [frames, 4] quaternions."""
    if len(rotations) > 1 and (np.einsum("ij,ij->i", rotations[1:], rotations[:-1]) < 0).any():
        rotations = quaternion.continuous(rotations)
    if rotations[0, 0] < 0:
        rotations = -rotations
    if mode == "QUATERNION":
        return rotations
    return _axis_angle(rotations) if mode == "AXIS_ANGLE" else _euler(rotations, mode)


def from_mode(values: Reals, mode: str) -> Reals:
    """The reverse of `in_mode`."""
    if mode == "QUATERNION":
        return quaternion.normalised(np.where(values.any(axis=1, keepdims=True), values, quaternion.IDENTITY))
    if mode == "AXIS_ANGLE":
        return quaternion.from_vector(unit(values[:, 1:]) * values[:, :1])
    return from_euler(values, mode)


def from_euler(angles: Reals, order: str) -> Reals:
    first, middle, last = (quaternion.about(np.eye(3)[axis], angles[:, axis]) for axis in map("XYZ".index, order))
    return quaternion.multiply(last, quaternion.multiply(middle, first))


def _euler(q: Reals, order: str) -> Reals:
    """The outer angles' half sum and half difference are the directions of two plane vectors, and the middle angle
    follows from their lengths. Letting those go negative carries the middle angle on through gimbal lock."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    parity = 1 if (j - i) % 3 == 1 else -1
    w = q[:, 0]
    first = q[:, 1 + i]
    middle = q[:, 1 + j]
    last = parity * q[:, 1 + k]
    half_sum, cosine = _signed_polar(w - middle, last + first)
    half_difference, sine = _signed_polar(w + middle, last - first)
    angles = np.empty((len(q), 3))
    angles[:, i] = half_sum - half_difference
    angles[:, k] = parity * (half_sum + half_difference)
    angles[:, j] = 2 * _unwrapped(np.arctan2(sine, cosine)) - np.pi / 2
    return angles - 2 * np.pi * np.round(angles[0] / (2 * np.pi))


def _signed_polar(x: Reals, y: Reals) -> tuple[Reals, Reals]:
    angle = _unwrapped(_bridged(np.arctan2(y, x), x * x + y * y > _UNDEFINED**2), np.pi)
    return angle, x * np.cos(angle) + y * np.sin(angle)


def _axis_angle(q: Reals) -> Reals:
    turning = length(q[:, 1:]) > _UNDEFINED
    axis = quaternion.continuous(_bridged(unit(q[:, 1:]), turning)) if turning.any() else np.array([[0.0, 1.0, 0.0]])
    return vectors(2 * _unwrapped(np.arctan2(dot(q[:, 1:], axis), q[:, 0])), *axis.T)


def _unwrapped(angles: Reals, period: float = 2 * np.pi) -> Reals:
    """Few curves ever wrap, and looking is far quicker than `np.unwrap`."""
    return angles if angles.max() - angles.min() < period / 2 else np.unwrap(angles, period=period)


def _bridged(values: Reals, defined: Mask) -> Reals:
    """`values`, with the last defined one wherever they are not; before the first, that one."""
    if defined.all():
        return values
    return values[np.maximum.accumulate(np.where(defined, np.arange(len(values)), defined.argmax()))]
