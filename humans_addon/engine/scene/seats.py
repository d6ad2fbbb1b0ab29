"""Finds where one can sit on an object, from its shape alone: a level top whose edge drops to a floor with room.

The top is read as a height field along each of a few directions. A backrest, where there is one, says which is the
front. Lengths are metres for an adult, and scale with the body.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..maths.arrays import UP, Complexes, Indices, Mask, Reals, vectors
from ..maths.plane import ahead, flat, flattened, narrowest, raised
from .ground import Ground
from .solids import Solids

LOWEST = 0.14  # of a seat over its floor
HIGHEST = 1.05  # a top any higher is not looked at
_CELL = 0.025
_AROUND = 2.2  # how far from its nearest point a long bench is searched
_DEPTH = 3, 7  # cells behind the edge, between which a seat is level; nearer, it may be rounded
_WIDTH = 3  # and to either side
_UNEVEN = 0.06  # within that patch
_SLATS = 0.04  # a gap this wide is bridged
_SQUARE = 0.025  # by which the edge may run askew over that width
_BACKREST = 0.16, 0.3  # heights over the seat at which one is looked for
_FURTHEST_BACKREST = 0.95
_HALF_HIPS = 0.15
_LAP = 0.12, 0.2, 0.35, 0.6  # heights over the seat at which the way in must be free
_LONG = 0.9  # an edge this long has more than one place
_ELBOW_ROOM = 0.3  # from its ends
_BETWEEN = 0.5  # and between two of them
_OFF_AXIS = 0.3  # metres of walking that a seat counts for, if its direction is none of the object's own
_OFF_EDGE = 0.013  # cells by which the field is shifted, so that it lies on no edge
_WAY_IN = np.array([-0.8, 0, 0.8])  # half hips aside, of the rays that try it
_BEFORE = 0.05  # the edge, where those start
_BACK_RAYS = np.array([-0.5, 0, 0.5])  # half hips aside, of the rays that look for a backrest
_BACK_LEVELS = 5  # and at how many heights
_NEIGHBOURS = np.array([0, -1, 1, -2, 2])  # places along a bench, from the nearest
_ABYSS = 10 * HIGHEST  # under the highest top, where there is none


@dataclass(frozen=True)
class Seat:
    """In the body's frame and metres."""

    edge: complex  # the middle of its front
    heading: float  # of someone who sits there
    height: float  # of its top
    floor: float  # the height of the ground before it
    depth: float  # from the edge to a backrest, or to where it ends
    has_back: bool

    def point(self, forward: float, height: float) -> Reals:
        return raised(self.edge + forward * ahead(self.heading), height)


def find_seats(ground: Ground, own: Solids, near: Reals) -> list[Seat]:
    """On the object that has these triangles; the nearest to a point come first."""
    size = ground.body.size
    corners = own.triangles.reshape(-1, 3)
    axis = narrowest(flattened(corners))
    found: list[tuple[float, Seat]] = []
    for eighth in range(8):
        way = axis * ahead(eighth * math.pi / 4)
        for seat in _Field(ground, own, way, near).seats():
            distance = abs(seat.edge - flat(near)) + abs(seat.floor - near[2])
            found.append((distance + eighth % 2 * _OFF_AXIS * size, seat))
    seats = [seat for _, seat in sorted(found, key=lambda entry: entry[0])]
    backed = [seat for seat in seats if seat.has_back and _is_square(seat, axis)]
    return backed or seats


def _is_square(seat: Seat, axis: complex) -> bool:
    return abs(((ahead(seat.heading) / axis) ** 2).imag) < 0.5


class _Field:
    """Rows run forward, and columns to the left."""

    def __init__(self, ground: Ground, own: Solids, way: complex, near: Reals) -> None:
        self._ground = ground
        self._own = own
        self._way = way
        self._near = flat(near) / way
        size = self._size = ground.body.size
        cell = self._cell = _CELL * size
        seen = flattened(own.triangles) / way
        axes = []
        for values, wanted in ((seen.real, self._near.real), (seen.imag, self._near.imag)):
            middle = np.clip(wanted, values.min(), values.max())
            low = max(values.min(), middle - _AROUND * size)
            high = min(values.max(), middle + _AROUND * size)
            count = math.ceil((high - low) / cell / 2) + 2
            axes.append((low + high) / 2 + cell * (np.arange(-count, count + 1) + _OFF_EDGE))
        self._places = (axes[0][:, None] + 1j * axes[1]) * way
        self._ceiling = float(own.triangles[..., 2].min()) + HIGHEST * size
        self._tops = self._bridged(own.floor(self._places, self._ceiling))

    def _bridged(self, tops: Reals) -> Reals:
        """A morphological closing, which fills the gaps between slats."""
        reach = round(_SLATS / _CELL / 2)
        for pick in (np.max, np.min):
            for axis in (0, 1):
                tops = pick([np.roll(tops, shift, axis) for shift in range(-reach, reach + 1)], axis=0)
        return tops

    def seats(self) -> Iterator[Seat]:
        size = self._size
        rows, columns, heights = self._edges()
        if not len(rows):
            return
        edges = self._places[rows, columns] + self._way * self._cell / 2
        floors = self._ground.solids.floor(edges + self._way * _HALF_HIPS * size, heights - LOWEST * size)
        is_free = np.isfinite(floors) & self._is_open(edges, heights)
        for run in _runs(rows[is_free], columns[is_free]):
            chosen = np.flatnonzero(is_free)[run]
            for index in chosen[self._places_along(edges[chosen])]:
                cell = rows[index], columns[index]
                yield self._seat(complex(edges[index]), float(heights[index]), float(floors[index]), *cell)

    def _edges(self) -> tuple[Indices, Indices, Reals]:
        """The last cells of level patches before a drop, with each patch's height."""
        size = self._size
        tops = np.pad(self._tops, _DEPTH[1], constant_values=-np.inf)
        tops = np.maximum(tops, self._ceiling - _ABYSS * size)
        rows, columns = np.nonzero(tops[:-2] - tops[2:] > LOWEST * size)
        behind = np.arange(_DEPTH[0], _DEPTH[1] + 1)[:, None, None]
        aside = np.arange(-_WIDTH, _WIDTH + 1)[:, None]
        patches = tops[rows - behind, columns + aside].reshape(behind.size * aside.size, -1)
        heights = np.median(patches, axis=0)
        brim = heights - _UNEVEN * size
        is_edge = (np.ptp(patches, axis=0) < _UNEVEN * size) & (np.abs(tops[rows, columns] - heights) < _UNEVEN * size)
        is_edge &= tops[rows + 1, columns] < brim
        is_edge &= rows < len(self._tops) + _DEPTH[1] - 1  # where the field ends, the object may go on
        askew = round(_SQUARE / _CELL)
        for side in (-_WIDTH, _WIDTH):
            is_edge &= (tops[rows - askew, columns + side] > brim) & (tops[rows + askew, columns + side] < brim)
        return rows[is_edge] - _DEPTH[1], columns[is_edge] - _DEPTH[1], heights[is_edge]

    def _is_open(self, edges: Complexes, heights: Reals) -> Mask:
        """Whether no armrest or backrest of its own crosses the way in, or stands where the hips would be."""
        size = self._size
        aside = 1j * self._way * _HALF_HIPS * size * _WAY_IN
        places = edges[:, None, None] + aside[:, None]
        levels = heights[:, None, None] + size * np.array(_LAP)
        outside, inside = (places + self._way * size * forward for forward in (_BEFORE, -_DEPTH[1] * _CELL))
        hits = self._own.cast(vectors(outside.real, outside.imag, levels), vectors(inside.real, inside.imag, levels))
        return np.isinf(hits).all((1, 2))

    def _places_along(self, edges: Complexes) -> Indices:
        """The middle of a short edge. Along a bench, the place that is nearest, and others beyond it."""
        size = self._size
        across = (edges / self._way).imag
        if np.ptp(across) < _LONG * size:
            return np.abs(across - (across[0] + across[-1]) / 2).argmin(keepdims=True)
        wanted = self._near.imag + _BETWEEN * size * _NEIGHBOURS
        wanted = wanted.clip(across[0] + _ELBOW_ROOM * size, across[-1] - _ELBOW_ROOM * size)
        return np.unique(np.abs(across - wanted[:, None]).argmin(1))

    def _seat(self, edge: complex, height: float, floor: float, row: int, column: int) -> Seat:
        size = self._size
        aside = 1j * self._way * _HALF_HIPS * size * _BACK_RAYS[:, None]
        levels = height + size * np.linspace(*_BACKREST, _BACK_LEVELS)
        starts = vectors((edge + aside).real, (edge + aside).imag, levels)
        ends = starts - raised(self._way, 0.0) * _FURTHEST_BACKREST * size
        backrest = float(self._own.cast(starts, ends).min()) * _FURTHEST_BACKREST * size
        wall = float(self._ground.solids.cast(starts + _CELL * size * UP, ends).min()) * _FURTHEST_BACKREST * size
        is_top = np.abs(self._tops[row::-1, column] - height) < 2 * _UNEVEN * size
        extent = float(is_top.argmin() * self._cell)
        has_back = backrest < extent + _HALF_HIPS * size
        depth = min(backrest, wall, math.inf if has_back else extent)
        return Seat(edge, float(np.angle(self._way)), height, floor, depth, has_back)


def _runs(rows: Indices, columns: Indices) -> list[list[int]]:
    """The cells, by index, in groups that each run along one edge from right to left."""
    runs: list[list[int]] = []
    for index in np.argsort(columns, kind="stable").tolist():
        for run in runs:
            if columns[index] - columns[run[-1]] == 1 and abs(rows[index] - rows[run[-1]]) <= 1:
                run.append(index)
                break
        else:
            runs.append([index])
    return runs
