"""Where a crowd may walk: a grid of the floor's height, and of the room to the nearest wall, drop or edge."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.arrays import Array, Reals
from ..maths.plane import flattened
from ..navigation.floors import WAYS, Floors, Grid
from ..scene.ground import STEEPEST, Ground
from ..scene.solids import Solids

_CELL = 0.15
_MOST_CELLS = 500_000
_FAR = 1.0  # metres; more room than this is not measured
_CORRIDOR = 3.0  # metres to either side of a way, within which its walker may dodge
_ISLAND = 0.25  # a patch of floor that is smaller than this share of the largest is a table top or the like


@dataclass(frozen=True, eq=False)
class Field:
    grid: Grid
    heights: Reals  # [columns, rows]; NaN where nobody can stand

    @classmethod
    def over(cls, area: Solids, ground: Ground) -> "Field":
        """The floor that an area covers, seen from above."""
        grid = _grid(flattened(area.triangles).ravel(), 0.5)
        columns, rows = np.indices(grid.shape)
        tops = area.floor(grid.flat(columns + 1j * rows), math.inf)
        heights = _floor(ground, grid, np.where(np.isfinite(tops), tops, np.nan))
        return cls(grid, _mainland(heights))

    @classmethod
    def about(cls, points: Array, ground: Ground) -> "Field":
        """The floor near these `[points, 3]`, on their storey."""
        grid = _grid(flattened(points), _CORRIDOR)
        heights = np.full(grid.shape, np.nan)
        cells = np.rint(grid.local(points))
        heights[cells.real.astype(int), cells.imag.astype(int)] = points[:, 2]
        for _ in range(round(_CORRIDOR / grid.cell) - 2):
            for way in WAYS[:4]:
                heights = np.where(np.isnan(heights), _shifted(heights, way, np.nan), heights)
        return cls(grid, _floor(ground, grid, heights))

    def room(self, points: Array) -> Array:
        return self._rooms[self._cells(points)]

    def height(self, points: Array) -> Array:
        return self.heights[self._cells(points)]

    def places(self, room: float) -> Array:
        """The centres of the cells with this much."""
        columns, rows = np.nonzero(self._rooms >= room)
        return self.grid.flat(columns + 1j * rows)

    @cached_property
    def _rooms(self) -> Array:
        rooms = np.where(np.isnan(self.heights), 0.0, _FAR)
        for _ in range(math.ceil(_FAR / self.grid.cell)):
            for way in WAYS:
                np.minimum(rooms, _shifted(rooms, way, 0.0) + abs(way) * self.grid.cell, out=rooms)
        return rooms

    def _cells(self, points: Array) -> tuple[Array, Array]:
        """Outside the grid, those of its rim, where nobody can stand."""
        cells, (columns, rows) = np.rint((points - self.grid.origin) / self.grid.axis), self.grid.shape
        return cells.real.clip(0, columns - 1).astype(np.intp), cells.imag.clip(0, rows - 1).astype(np.intp)


def _grid(points: Array, margin: float) -> Grid:
    low = complex(points.real.min(), points.imag.min())
    size = complex(np.ptp(points.real), np.ptp(points.imag))
    cell = max(_CELL, math.sqrt((size.real + 2 * margin) * (size.imag + 2 * margin) / _MOST_CELLS))
    rim = (1 + 1j) * (margin + cell)
    cells = (size + 2 * rim) / cell
    return Grid(low - rim, cell + 0j, (math.ceil(cells.real) + 1, math.ceil(cells.imag) + 1))


def _shifted(cells: Array, way: complex, beyond: float) -> Array:
    """Each cell's neighbour."""
    column, row = 1 + int(way.real), 1 + int(way.imag)
    return np.pad(cells, 1, constant_values=beyond)[column : column + len(cells), row : row + cells.shape[1]]


def _floor(ground: Ground, grid: Grid, near: Reals) -> Array:
    """In each cell the floor nearest to this height, unless it is steep, by a wall or at a brink."""
    if ground.level:
        return 0 * near
    floors = Floors(ground, grid, ground.body.height)
    cells = floors.points[:-1].real.astype(int), floors.points[:-1].imag.astype(int)
    good = (
        (floors.links[:4] >= 0).all(0)
        & np.isinf(floors.walls(ground.step, ground.body.height))
        & (floors.facets <= STEEPEST)
    )[:-1]
    order = np.argsort(-np.nan_to_num(np.abs(floors.heights[:-1] - near[cells])))  # the nearest is written last
    heights = np.full(grid.shape, np.nan)
    heights[cells[0][order], cells[1][order]] = np.where(good, floors.heights[:-1], np.nan)[order]
    return heights + 0 * near


def _mainland(heights: Reals) -> Array:
    """Without small patches that are cut off from the rest."""
    free = np.isfinite(heights)
    numbers = np.arange(free.size).reshape(free.shape)
    across = free[1:] & free[:-1]
    along = free[:, 1:] & free[:, :-1]
    ours, theirs = (np.append(numbers[a][across], numbers[:, a][along]) for a in (slice(1, None), slice(-1)))
    patch = numbers.ravel().copy()
    while (apart := patch[ours] != patch[theirs]).any():
        pairs = np.stack([patch[ours[apart]], patch[theirs[apart]]])
        patch[pairs.max(0)] = pairs.min(0)
        while ((leader := patch[patch]) != patch).any():
            patch = leader
    sizes = np.bincount(patch, free.ravel())
    return np.where((sizes >= _ISLAND * sizes.max())[patch].reshape(free.shape), heights, np.nan)
