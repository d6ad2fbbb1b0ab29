"""Lays triangles of any size over a grid, seen from above."""

from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Complexes, Indices, Reals, cross
from ..maths.plane import flattened

_SEAM = 1e-7  # cells: a point on an edge belongs to both of its triangles
_PIECES = 8  # a face that leans over more cells than this is seen from above well enough
_UPRIGHT = 1e-4  # the tangent of a face's lean, within which it has no gradient


def expand(counts: Indices) -> tuple[Indices, Indices]:
    """For runs of these lengths laid end to end: each item's run, and its rank in that."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def extent(values: Reals) -> tuple[Reals, Reals]:
    """The least and the greatest over each triangle's corners; much quicker than `min(axis=1)`."""
    a = values[:, 0]
    b = values[:, 1]
    c = values[:, 2]
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def face_normals(faces: Reals) -> Reals:
    """As long as twice each face's area."""
    return cross(faces[..., 1, :] - faces[..., 0, :], faces[..., 2, :] - faces[..., 0, :])


def gradients(triangles: Reals) -> Complexes:
    """Each face's rise per metre, as a complex number that points uphill. It is NaN on an upright face."""
    normal = face_normals(triangles)
    across = flattened(normal)
    lying = np.abs(normal[:, 2]) > _UPRIGHT * np.abs(across)
    return np.where(lying, across * (-1 / np.where(lying, normal[:, 2], 1.0)), np.nan)


def walls_among(triangles: Reals) -> Reals:
    """Those that are upright, or steeper than 45 degrees."""
    return triangles[~(np.abs(gradients(triangles)) <= 1)]


def cover(x: Reals, y: Reals, shape: tuple[int, int], pad: float) -> tuple[Indices, Indices, Indices]:
    """The triangle, column and row wherever a triangle comes within `pad` of a cell's centre along both axes.

    The corners are `[triangles, 3]` in cells, whose centres lie on whole numbers. The work goes row by row, so a long
    sliver costs only the cells that it touches.
    """
    pad += _SEAM
    triangle, row = _whole_numbers(*extent(y), pad, shape[1])
    x, y = x[triangle], y[triangle] - row[:, None]
    left = np.full(len(row), np.inf)
    right = np.full(len(row), -np.inf)
    for a, b in ((0, 1), (1, 2), (2, 0)):
        rise = y[:, b] - y[:, a]
        rise[rise == 0] = 1e-30
        below = (-pad - y[:, a]) / rise
        above = (pad - y[:, a]) / rise
        enter = np.maximum(np.minimum(below, above), 0)
        leave = np.minimum(np.maximum(below, above), 1)
        for share in (enter, leave):
            crossing = np.where(enter <= leave, x[:, a] + share * (x[:, b] - x[:, a]), np.nan)
            left = np.fmin(left, crossing)
            right = np.fmax(right, crossing)
    line, column = _whole_numbers(left, right, pad, shape[0])
    return triangle[line], column, row[line]


def _whole_numbers(low: Reals, high: Reals, pad: float, count: int) -> tuple[Indices, Indices]:
    first = np.ceil(np.clip(low - pad, 0, count)).astype(np.intp)
    last = np.floor(np.clip(high + pad, -1, count - 1)).astype(np.intp)
    owner, rank = expand(np.maximum(last + 1 - first, 0))
    return owner, first[owner] + rank


@dataclass(frozen=True, eq=False)
class Posts:
    """Steep faces as rows of upright lines, since from above a wall has no area to hit."""

    points: Complexes
    bottom: Reals
    top: Reals

    @classmethod
    def of(cls, triangles: Reals, spacing: float, middle: complex, radius: float) -> "Posts":
        """At least those within `radius` of `middle`, no further apart than `spacing`."""
        normal = face_normals(triangles)
        strike = np.exp(1j * np.arctan2(normal[:, 0], -normal[:, 1]))
        seen = (flattened(triangles) - middle) / strike[:, None]
        corners = np.stack([seen.real, seen.imag, triangles[..., 2]], axis=-1)
        corners = np.take_along_axis(corners, np.argsort(seen.real, axis=1)[..., None], axis=1)
        first = np.maximum(corners[:, 0, 0], -radius)
        last = np.minimum(corners[:, 2, 0], radius)
        counts = np.maximum(np.ceil((last - first) / spacing), 0).astype(np.intp)
        face, rank = expand(counts)
        along = first[face] + (rank + 0.5) / counts[face] * (last - first)[face]

        a, b, c = corners[face].swapaxes(0, 1)
        start = _on_edge(a, c, along)
        cut = np.where((along < b[:, 0])[:, None], _on_edge(a, b, along), _on_edge(b, c, along)) - start
        spans = np.maximum(np.ceil(np.abs(cut[:, 1]) / spacing), 1)
        pieces = np.minimum(spans, _PIECES).astype(np.intp)
        line, rank = expand(pieces)
        u, v, z = (start[line] + ((rank + 0.5) / pieces[line])[:, None] * cut[line]).T
        half = (np.abs(cut[:, 2]) / (2 * spans))[line]
        return cls(middle + (u + 1j * v) * strike[face[line]], z - half, z + half)


def _on_edge(a: Reals, b: Reals, along: Reals) -> Reals:
    return a + ((along - a[:, 0]) / np.maximum(b[:, 0] - a[:, 0], 1e-12))[:, None] * (b - a)
