"""Plain solids as `[triangles, 3, 3]`, for sets that are generated."""

import math
from typing import TypeAlias

import numpy as np

from ..maths.arrays import LEFT, Reals, vectors

Span: TypeAlias = tuple[float, float]

BOX = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]  # a box's faces, by corner
_BAR_SIDES = 12


def box(x: Span, y: Span, z: Span) -> Reals:
    corners = np.array([(a, b, c) for a in x for b in y for c in z], float)
    return corners[[face for a, b, c, d in BOX for face in ((a, b, c), (a, c, d))]]


def bar(middle: tuple[float, float, float], width: float, radius: float) -> Reals:
    """A round one along Y, with open ends."""
    angles = np.linspace(0, math.tau, _BAR_SIDES + 1)
    ring = middle + radius * vectors(np.sin(angles), 0.0, np.cos(angles))
    left = ring + width / 2 * LEFT
    right = ring - width / 2 * LEFT
    halves = (left[:-1], right[:-1], right[1:]), (left[:-1], right[1:], left[1:])
    return np.concatenate([np.stack(half, axis=1) for half in halves])
