"""The distance to the nearest surface, by look-up in a grid. A tile of it is worked out when it is first asked for."""

import math
from typing import Protocol

import numpy as np

from ..maths.arrays import Indices, Reals, vectors
from .solids import Solids

CELL = 0.035
_TILE = 24  # cells
_SIDE = _TILE + 1
_CORNERS = np.array([(x * _SIDE + y) * _SIDE + z for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_ORIGIN = np.array([0, _TILE // 2, 4])  # its cell in a tile: a body mostly keeps above its floor and near its own line
_FINE, _SHIFTS = 256, 128  # parts of a square cell that are told apart; and more than any two margins
_NOWHERE = 60  # cells
_KEY = np.array([1 << 40, 1 << 20, 1])


class DistanceField(Protocol):
    def at(self, points: Reals) -> tuple[Reals, Reals]:
        """The distance from each point to the nearest surface, and its gradient."""


class Distances:
    def __init__(self, solids: Solids, most: float) -> None:
        """Distances beyond `most` all read as that."""
        self._solids = solids
        self._margin = math.ceil(most / CELL)
        self._slots: dict[int, int] = {}
        self._values = np.empty((16, _SIDE**3), np.float32)

    def at(self, points: Reals) -> tuple[Reals, Reals]:
        scaled = points.reshape(-1, 3) / CELL + _ORIGIN
        cells = np.floor(scaled).astype(np.int64)
        tiles, inner = np.divmod(cells, _TILE)
        keys, first, which = np.unique(tiles @ _KEY, return_index=True, return_inverse=True)
        slots = np.array([self._slot(key, tiles[index]) for key, index in zip(keys.tolist(), first, strict=True)])
        start = slots[which] * _SIDE**3 + (inner[:, 0] * _SIDE + inner[:, 1]) * _SIDE + inner[:, 2]
        cube = self._values.ravel()[start + _CORNERS[:, None]]
        x, y, z = (scaled - cells).T
        by_x = cube[4:] - cube[:4]
        square = cube[:4] + x * by_x
        by_y = square[2:] - square[:2]
        line = square[:2] + y * by_y
        by_x = by_x[:2] + y * (by_x[2:] - by_x[:2])
        slope = vectors(by_x[0] + z * (by_x[1] - by_x[0]), by_y[0] + z * (by_y[1] - by_y[0]), line[1] - line[0])
        return (line[0] + z * (line[1] - line[0])).reshape(points.shape[:-1]), (slope / CELL).reshape(points.shape)

    def _slot(self, key: int, tile: Indices) -> int:
        if key not in self._slots:
            if len(self._slots) == len(self._values):
                self._values = np.concatenate([self._values, np.empty_like(self._values)])
            self._values[len(self._slots)] = self._measure(tile).ravel()
            self._slots[key] = len(self._slots)
        return self._slots[key]

    def _measure(self, tile: Indices) -> Reals:
        """Each cell on a surface learns its offset to it, and hands that on along one axis after the other."""
        margin = self._margin
        size = _SIDE + 2 * self._margin
        low = (tile * _TILE - _ORIGIN - margin) * CELL
        points = (self._solids.samples(low, (size,) * 3, CELL)[0] - low) / CELL
        if not len(points):
            return np.full(_SIDE**3, margin * CELL)
        cells = np.rint(points).astype(np.intp)
        nearest_last = np.argsort(-((points - cells) ** 2).sum(1), kind="stable")
        offsets = np.full((3, size, size, size), _NOWHERE, np.float32)
        offsets[(slice(None), *cells[nearest_last].T)] = (points - cells)[nearest_last].T
        for axis in range(3):
            offsets = np.ascontiguousarray(np.moveaxis(_hand_on(offsets, axis, margin), 1, 3))
        return np.minimum(np.sqrt((offsets**2).sum(0)), margin) * CELL


def _hand_on(offsets: Reals, axis: int, margin: int) -> Reals:
    """Along the grid's first dimension, which is that axis, and which loses its margins.

    Each candidate's shift rides in the low bits of its squared distance, so that the least also says which it is.
    """
    squares = (np.einsum("a...,a...", offsets, offsets) * _FINE).astype(np.int32) * _SHIFTS
    by_shift = (offsets[axis] * (2 * _FINE)).astype(np.int32) * _SHIFTS + 1
    squares -= margin * by_shift
    least = squares[:_SIDE] + margin**2 * _FINE * _SHIFTS
    for shift in range(1 - margin, margin + 1):
        squares += by_shift
        np.minimum(least, squares[margin + shift : margin + shift + _SIDE] + shift**2 * _FINE * _SHIFTS, out=least)
    rows = (least + margin) & (_SHIFTS - 1)
    found = offsets.reshape(3, -1).take(np.arange(rows.size) + rows.ravel() * rows[0].size, axis=1)
    found[axis] += rows.ravel() - margin
    return found.reshape(3, *rows.shape)
