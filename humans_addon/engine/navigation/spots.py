"""Every floor between the start and the goal, as a grid of spots with any number of storeys."""

import math

import numpy as np

from ..maths.arrays import Array, vectors
from ..maths.plane import flattened
from ..scene.ground import STEEPEST
from ..scene.raster import expand
from ..scene.solids import Solids

CELL = 0.1
AROUND = np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])
ROOMY = 4  # cells from anything that bars the way; more room is no better
_MARGIN = 8.0  # how far a way may lead outside the box round its ends
_MOST_CELLS = 400_000
_HALF_WIDTH = 0.23  # of the body
_STOREY = 1e4  # more than any height, so that one number sorts by column and then by height


class Floors:
    """Spots are numbered. The number -1 is a last spot that stands for no floor."""

    def __init__(self, solids: Solids, ends: Array, step: float, lowest: float) -> None:
        """`step` is the highest riser, and `lowest` the lowest ceiling that the body gets under."""
        self._step = step
        low, shape = _grid(solids, ends)
        self._corner, self._shape = complex(*low[:2]), shape
        columns = np.arange(shape[0] * shape[1])
        column, heights, slopes, _ = solids.index.hits(self._place(columns))
        points, _ = solids.samples(low, shape, CELL)
        self._solid = np.append(np.sort(self._key(flattened(points), points[:, 2])), np.inf)
        keys = np.unique((column * _STOREY + heights)[slopes <= STEEPEST].round(4))
        keys = keys[np.diff(keys, append=np.inf) > step]
        self._keys = np.append(keys, np.inf)
        column = np.rint(keys / _STOREY).astype(np.intp)
        self.places, self.heights = np.append(self._place(column), 0), np.append(keys - column * _STOREY, -_STOREY / 4)

        self.neighbours = self.find(self.places[:, None] + CELL * AROUND, self.heights[:, None])
        self.neighbours[-1] = -1
        self.headroom = self._headroom()
        firm = self._shrunk(np.arange(len(self.places)) < len(keys))
        self.open = self._shrunk(firm, slice(0, 8, 2)) & (self.headroom >= lowest)  # the body can be here
        self.room, inner = np.zeros(len(self.places), int), self.open
        for _ in range(ROOMY):
            self.room += inner
            inner = self._shrunk(inner)

    def find(self, places: Array | complex, heights: Array | float, within: float | None = None) -> Array:
        """The spot at each place that is no more than a step, or `within`, above or below that height."""
        keys, within = self._key(np.asarray(places, complex), heights), self._step if within is None else within
        spots = np.searchsorted(self._keys, keys + within) - 1
        return np.where((spots >= 0) & (self._keys[spots] >= keys - within), spots, -1)

    def near(self, point: Array, radius: float) -> Array:
        """The spots in a cube round a point."""
        span = np.arange(-round(radius / CELL), round(radius / CELL) + 1) * CELL
        keys = self._key((complex(*point[:2]) + span[:, None] + 1j * span).ravel(), point[2])
        first, last = np.searchsorted(self._keys, [keys - radius, keys + radius])
        column, rank = expand(last - first)
        return first[column] + rank

    def line(self, start: Array, end: Array) -> Array:
        """The spots under a straight line between two points on the floor."""
        count = math.ceil(math.dist(start, end) / (CELL / 2)) + 2
        x, y, z = np.linspace(start, end, count).T
        return self.find(x + 1j * y, z)

    def clear_over(self, places: Array, heights: Array) -> Array:
        """How far it is from each point up to anything in its cell."""
        keys = self._key(places, heights)
        return self._solid[np.searchsorted(self._solid, keys)] - keys

    def points(self, spots: Array | int) -> Array:
        return vectors(self.places[spots].real, self.places[spots].imag, self.heights[spots])

    def _place(self, columns: Array) -> Array:
        return self._corner + CELL * (columns // self._shape[1] + 1j * (columns % self._shape[1]))

    def _key(self, places: Array, heights: Array | float) -> Array:
        cells = (places - self._corner) / CELL
        x, y = np.rint(cells.real), np.rint(cells.imag)
        inside = (x >= 0) & (x < self._shape[0]) & (y >= 0) & (y < self._shape[1])
        return np.where(inside, x * self._shape[1] + y, -1) * _STOREY + heights

    def _shrunk(self, marked: Array, ways: slice = slice(None)) -> Array:
        return marked & marked[self.neighbours[:, ways]].all(1)

    def _headroom(self) -> Array:
        """Up to the lowest thing within the body's width that is more than stairs."""
        room, span = np.full(len(self.places), _STOREY / 4), range(-2, 3)
        for offset in (CELL * complex(x, y) for x in span for y in span):
            if abs(offset) <= _HALF_WIDTH:
                stairs = self._step + 0.6 * abs(offset)
                room = np.minimum(room, stairs + self.clear_over(self.places + offset, self.heights + stairs))
        return room


def _grid(solids: Solids, ends: Array) -> tuple[Array, tuple[int, ...]]:
    """Cells are centred on the body's start, so that a way straight ahead is straight."""
    margin = _MARGIN
    while True:
        low = np.maximum(ends.min(0) - margin, np.minimum(solids.triangles.min((0, 1)), ends.min(0)) - CELL)
        high = np.minimum(ends.max(0) + margin, np.maximum(solids.triangles.max((0, 1)), ends.max(0)) + CELL)
        low = ends[0] + np.floor((low - ends[0]) / CELL) * CELL + 1e-4
        shape = tuple(int(count) + 2 for count in (high - low) / CELL)
        if shape[0] * shape[1] <= _MOST_CELLS or margin < 2:
            return low, shape
        margin /= 2
