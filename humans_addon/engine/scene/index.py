"""Finds the triangles at a place. Only the tiles that are asked about get sorted, so a vast set costs little."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Complexes, Indices, Reals
from ..maths.plane import flattened
from .raster import cover, expand, extent, gradients

_FAN = 4  # a tile is picked from a block of 4 by 4 tiles, that from a block of blocks, and so on
_LEVELS = 3  # of such blocks
_MOST_TILES = 9  # for more, it is quicker to try every triangle
_FEWEST_CELLS, _MOST_CELLS = 40, 512  # along a tile's side
_SEAM = 1e-6  # of a triangle's size


class Hits(NamedTuple):
    """One entry for each surface over or under each of some points."""

    points: Indices  # the index of the point
    heights: Reals
    slopes: Reals  # the face's rise per metre
    faces: Indices  # the index of the triangle


_NO_HITS = Hits(np.empty(0, np.intp), np.empty(0), np.empty(0), np.empty(0, np.intp))


class Index:
    """A uniform grid, seen from above. Points are complex."""

    def __init__(self, triangles: Reals, tile: float) -> None:
        self.triangles = triangles
        self._tile = tile
        self._bounds = (*extent(triangles[..., 0]), *extent(triangles[..., 1]))
        self._blocks: dict[tuple[int, int, int], Indices] = {}
        self._tiles: dict[tuple[int, int], _Tile] = {}

    @property
    def corners(self) -> tuple[complex, complex]:
        """Of the box round everything."""
        west, east, south, north = self._bounds
        return complex(west.min(), south.min()), complex(east.max(), north.max())

    def within(self, points: Complexes, margin: float) -> Indices:
        """The indices of the triangles that may touch the box round these points."""
        low = complex(points.real.min() - margin, points.imag.min() - margin)
        high = complex(points.real.max() + margin, points.imag.max() + margin)
        columns, rows = (range(int(first), int(last) + 1) for first, last in self._tile_of(np.array([low, high])))
        if len(columns) * len(rows) > _MOST_TILES:
            return self._touching(np.arange(len(self.triangles)), low, high)
        found = [self._touching(self._block(0, i, j), low, high) for i in columns for j in rows]
        return np.unique(np.concatenate(found))

    def hits(self, points: Complexes) -> Hits:
        columns, rows = self._tile_of(points)
        keys = columns + 1j * rows
        found = [_NO_HITS]
        for key in np.unique(keys[np.isfinite(keys)]).tolist():
            asked = np.flatnonzero(keys == key)
            own = self._sorted(int(key.real), int(key.imag)).hits(points[asked])
            found.append(Hits(asked[own.points], own.heights, own.slopes, own.faces))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def _tile_of(self, points: Complexes) -> tuple[Reals, Reals]:
        return np.rint(points.real / self._tile), np.rint(points.imag / self._tile)

    def _sorted(self, i: int, j: int) -> "_Tile":
        if (i, j) not in self._tiles:
            corner = complex(i - 0.5, j - 0.5) * self._tile
            self._tiles[i, j] = _Tile(self.triangles, self._block(0, i, j), corner, self._tile)
        return self._tiles[i, j]

    def _block(self, level: int, i: int, j: int) -> Indices:
        if level > _LEVELS:
            return np.arange(len(self.triangles))
        if (level, i, j) not in self._blocks:
            low, high = ((complex(i + end, j + end) * _FAN**level - 0.5 - 0.5j) * self._tile for end in (0, 1))
            self._blocks[level, i, j] = self._touching(self._block(level + 1, i // _FAN, j // _FAN), low, high)
        return self._blocks[level, i, j]

    def _touching(self, among: Indices, low: complex, high: complex) -> Indices:
        everything = len(among) == len(self.triangles)
        west, east, south, north = (bound if everything else bound[among] for bound in self._bounds)
        return among[(west <= high.real) & (east >= low.real) & (south <= high.imag) & (north >= low.imag)]


class _Tile:
    """A square whose faces are listed by cell. The more faces, the finer the cells."""

    def __init__(self, triangles: Reals, faces: Indices, corner: complex, size: float) -> None:
        slopes = np.abs(gradients(triangles[faces]))
        lying = np.isfinite(slopes)
        self._numbers = faces[lying]
        triangles = triangles[self._numbers]
        slopes = slopes[lying]
        self._count = min(max(math.isqrt(2 * len(triangles)), _FEWEST_CELLS), _MOST_CELLS)
        self._corner = corner
        self._cell = size / self._count
        flat = (flattened(triangles) - corner) / self._cell
        face, column, row = cover(flat.real - 0.5, flat.imag - 0.5, (self._count, self._count), 0.5)
        cells = column * self._count + row
        self._faces = face[np.argsort(cells, kind="stable")]
        self._counts = np.bincount(cells, minlength=self._count**2)
        self._starts = np.cumsum(self._counts) - self._counts

        # Multiplied by these, an offset from the first corner has the weights of the other two as imaginary parts.
        first = flat[:, 1] - flat[:, 0]
        second = flat[:, 2] - flat[:, 0]
        area = (first.conj() * second).imag
        area[area == 0] = 1e-30
        self._frames = np.stack([flat[:, 0], -second.conj() / area, first.conj() / area], axis=1)
        z = triangles[..., 2]
        self._heights = np.stack([z[:, 0], z[:, 1] - z[:, 0], z[:, 2] - z[:, 0], slopes], axis=1)

    def hits(self, points: Complexes) -> Hits:
        points = (points - self._corner) / self._cell
        column, row = (np.minimum(part.astype(np.intp), self._count - 1) for part in (points.real, points.imag))
        cells = column * self._count + row
        owner, rank = expand(self._counts[cells])
        face = self._faces[self._starts[cells][owner] + rank]
        origin, to_u, to_v = self._frames[face].T
        offset = points[owner] - origin
        u, v = (offset * to_u).imag, (offset * to_v).imag
        inside = np.flatnonzero((np.minimum(u, v) >= -_SEAM) & (u + v <= 1 + _SEAM))
        z, by_u, by_v, slopes = self._heights[face[inside]].T
        return Hits(owner[inside], z + u[inside] * by_u + v[inside] * by_v, slopes, self._numbers[face[inside]])
