"""Where a crowd may walk: part of the navigation graph, with the room from each spot to any wall, drop or edge."""

import math
from functools import cached_property

import numpy as np

from ..maths.arrays import Complexes, Indices, Mask, Reals
from ..maths.lines import divided
from ..maths.plane import flat, flattened, raised
from ..navigation.effort import girth
from ..navigation.floors import WAYS, Grid
from ..navigation.graph import Graph
from ..navigation.smoothing import relax
from ..scene.ground import STEEPEST, Ground
from ..scene.solids import Solids

# Metres.
FAR = 1.8  # more room than this is not measured
STOREY = 1.0  # a floor any further above or below is another one
GRAIN = 0.1  # between a line's points
ROOM = 0.55  # from a way to any wall or edge, where there is a choice
_CELL = 0.15
_RIM = 0.5  # of the grid, round an area
_CORRIDOR = 3.0  # to either side of a way, within which its walker may dodge

_MOST_CELLS = 500_000
_ISLAND = 0.25  # a patch of floor that is smaller than this share of the largest is a table top or the like
_OPENING = 0.3  # metres of room that a straight way gains in each metre from its ends


class Field:
    """Arrays are by spot, and the last spot stands for nowhere."""

    def __init__(self, graph: Graph, free: Mask) -> None:
        self.graph = graph
        self.floors = graph.floors
        self.free = free
        self.positions = graph.floors.positions
        graph.walking.open &= free

    @classmethod
    def over(cls, area: Solids, ground: Ground, headroom: float, one_storey: bool = False) -> "Field":
        """The floor nearest to an area, and whatever can be walked to from there without leaving its outline."""
        graph = _graph(ground, _grid(flattened(area.triangles).ravel(), _RIM), headroom)
        floors = graph.floors
        tops = area.floor(flattened(floors.positions), math.inf)
        covered = np.isfinite(tops)
        nearest = covered & _nearest_in_cell(floors.grid.number(floors.points), np.abs(floors.heights - tops))
        free = _walkable(graph) & (nearest if one_storey else covered)
        patches = _patches(floors.links, free)
        sizes = np.bincount(patches, free & nearest)
        return cls(graph, free & (sizes >= max(_ISLAND * sizes.max(), 1))[patches])

    @classmethod
    def about(cls, points: Reals, ground: Ground, headroom: float) -> "Field":
        """The floor near these `[points, 3]`, on the storey nearest to each."""
        graph = _graph(ground, _grid(flattened(points), _CORRIDOR), headroom)
        floors = graph.floors
        everywhere = cls(graph, np.append(np.ones(graph.spots - 1, bool), False))
        near = np.zeros(graph.spots, bool)
        near[everywhere.spots(flattened(points), points[:, 2], math.inf)] = True
        for _ in range(round(_CORRIDOR / floors.grid.cell) - 2):
            near[-1] = False
            near |= near[floors.links].any(0)
        return cls(graph, near & _walkable(graph))

    def spots(self, places: Complexes | complex, heights: Reals | float, within: float = STOREY) -> Indices:
        """The free spot at each place that is nearest to its height; -1 where there is none."""
        cells = self._cells(places)
        found = np.full(cells.shape, -1)
        least = np.full(cells.shape, within)
        for layer in self.layers:
            spots = layer[cells]
            gaps = np.abs(self.floors.heights[spots] - heights)
            is_nearer = (gaps <= least) & (spots >= 0)
            found = np.where(is_nearer, spots, found)
            least = np.where(is_nearer, gaps, least)
        return found

    def spots_on(self, places: Complexes, storeys: Indices) -> Indices:
        """The same, on storeys that count from the lowest free floor at each place."""
        return self.layers[storeys, self._cells(places)]

    def room(self, places: Complexes | complex, heights: Reals | float) -> Reals:
        return self.rooms[self.spots(places, heights)]

    def height(self, places: Complexes | complex, heights: Reals | float, within: float = STOREY) -> Reals:
        """Of the floor. Where there is none, these heights stay."""
        spots = self.spots(places, heights, within)
        return np.where(spots < 0, heights, self.floors.heights[spots])

    def patch(self, point: Reals) -> int:
        return int(self.patches[self.spots(flat(point), point[2])])

    def way(self, start: Reals, goal: Reals) -> Reals | None:
        """`[points, 3]` on foot between two positions; None if there is no way."""
        line = divided(np.array([start, goal]), GRAIN)
        spots = self.spots(flattened(line), line[:, 2])
        gone = np.arange(len(line)) * GRAIN
        wanted = np.minimum(self.rooms[spots[0]] + _OPENING * gone, self.rooms[spots[-1]] + _OPENING * gone[::-1])
        if spots.min() >= 0 and (self.level_rooms[spots] >= np.minimum(wanted, ROOM)).all():
            return np.column_stack([line[:, :2], self.floors.heights[spots]])
        if min(spots[0], spots[-1]) < 0:
            return None
        flood = self.graph.flood(int(spots[0]), spots[-1:])
        if np.isinf(flood.costs[spots[-1]]):
            return None
        line = np.vstack([start, self.positions[flood.trail(spots[-1])[1:-1]], goal])
        return divided(relax(self.graph.walking, line), GRAIN)

    def grounded(self, point: Reals) -> Reals:
        """On the free floor that is nearest above or below it, if there is any."""
        return raised(flat(point), float(self.height(flat(point), point[2], math.inf)))

    def headroom(self, places: Complexes, heights: Reals) -> float:
        """The least, over these places on the floor."""
        waist = self.graph.walking.headroom / 2
        return waist + float(self.floors.ceilings(places, heights + waist).min())

    @cached_property
    def rooms(self) -> Reals:
        """Metres to the edge of the free floor, which itself keeps clear of walls."""
        return self._distances(self.free)

    @cached_property
    def roomy(self) -> Indices:
        """The spots with room to walk."""
        return np.flatnonzero(self.rooms >= ROOM)

    @cached_property
    def level_rooms(self) -> Reals:
        """Metres to the edge of the free floor, or to any step."""
        floors = self.floors
        rises = np.abs(floors.heights[floors.links[:4]] - floors.heights)
        is_level = (rises <= STEEPEST * floors.grid.cell).all(0)
        return self.rooms if is_level[self.free].all() else self._distances(self.free & is_level)

    @cached_property
    def patches(self) -> Indices:
        """The same number on all spots that can be walked between."""
        return _patches(self.floors.links, self.free)

    @cached_property
    def layers(self) -> Indices:
        """`[storeys, cells]` each cell's free spots from the bottom up, and then -1."""
        spots = np.flatnonzero(self.free)
        cells = self.floors.grid.number(self.floors.points[spots]).astype(np.intp)
        ranks = np.arange(len(cells)) - np.searchsorted(cells, cells)
        layers = np.full((ranks.max(initial=0) + 1, math.prod(self.floors.grid.shape)), -1)
        layers[ranks, cells] = spots
        return layers

    def _cells(self, places: Complexes | complex) -> Indices:
        """Outside the grid, those of its rim, where nobody can stand."""
        grid = self.floors.grid
        points = (np.asarray(places) - grid.origin) / grid.axis + (0.5 + 0.5j)
        columns = np.minimum(np.maximum(points.real, 0), grid.shape[0] - 1).astype(np.intp)
        rows = np.minimum(np.maximum(points.imag, 0), grid.shape[1] - 1).astype(np.intp)
        return columns * grid.shape[1] + rows

    def _distances(self, inside: Mask) -> Reals:
        cell = self.floors.grid.cell
        distances = FAR * inside
        for _ in range(math.ceil(FAR / cell)):
            for way, links in zip(WAYS, self.floors.links, strict=True):
                np.minimum(distances, distances[links] + abs(way) * cell, out=distances)
        return distances


def _grid(places: Complexes, margin: float) -> Grid:
    low = complex(places.real.min(), places.imag.min())
    size = complex(np.ptp(places.real), np.ptp(places.imag))
    cell = max(_CELL, math.sqrt((size.real + 2 * margin) * (size.imag + 2 * margin) / _MOST_CELLS))
    rim = (1 + 1j) * (margin + cell)
    cells = (size + 2 * rim) / cell
    return Grid(low - rim, cell + 0j, (math.ceil(cells.real) + 1, math.ceil(cells.imag) + 1))


def _graph(ground: Ground, grid: Grid, headroom: float) -> Graph:
    """Its start lies off the grid, so that no tight corner is open for leaving."""
    return Graph(ground, grid, raised(grid.origin - 10 * grid.axis, 0.0), headroom)


def _walkable(graph: Graph) -> Mask:
    """On a coarse grid, open spots may lie next to each other with a thin wall between."""
    is_clear = graph.walking.room * girth(graph.ground.body) >= graph.floors.grid.cell
    return graph.open & is_clear & (graph.floors.links[:4] >= 0).all(0)


def _nearest_in_cell(cells: Reals, gaps: Reals) -> Mask:
    order = np.lexsort((gaps, cells))
    nearest = np.zeros(len(cells), bool)
    nearest[order] = np.diff(cells[order], prepend=-np.inf) > 0
    return nearest


def _patches(links: Indices, free: Mask) -> Indices:
    """Connected components, by union-find."""
    ways, ours = np.nonzero(free & free[links[:2]])
    theirs = links[ways, ours]
    patches = np.arange(len(free))
    while (apart := patches[ours] != patches[theirs]).any():
        pairs = np.stack([patches[ours[apart]], patches[theirs[apart]]])
        patches[pairs.max(0)] = pairs.min(0)
        while ((leaders := patches[patches]) != patches).any():
            patches = leaders
    return patches
