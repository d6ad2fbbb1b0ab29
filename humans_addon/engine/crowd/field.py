"""Where a crowd may walk: part of the navigation graph, with the room from each spot to any wall, drop or edge."""

import math
from functools import cached_property

import numpy as np

from ..maths.arrays import Complexes, Indices, Mask, Reals, length, vectors
from ..maths.lines import divided, smoothed
from ..maths.plane import flat, flattened, raised
from ..maths.signals import blur, dilate, ease, erode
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
_SIDES = 0.5, 1.4  # that a way keeps from things to its right and its left, or in that proportion
_SHOULDERS = 0.32  # from a walker's middle to a wall, on the standard leg
_RIM = 0.5  # of the grid, round an area
_CORRIDOR = 3.0  # to either side of a way, within which its walker may dodge

_SWERVE = 14  # points of a line, over which it moves aside
_STEADY = 30  # and for which it stays there, so that it does not weave along a row of things
_MOST_CELLS = 500_000
_TILES = 4.0  # times the usual size, for the index of an area, which is asked about every cell
_ISLAND = 0.25  # a patch of floor that is smaller than this share of the largest is a table top or the like
_OPENING = 0.3  # metres of room that a straight way gains in each metre from its ends


class Field:
    """Arrays are by spot, and the last spot stands for nowhere."""

    def __init__(self, graph: Graph, free: Mask) -> None:
        self.graph = graph
        self.floors = graph.floors
        self.free = free
        self.size = graph.ground.body.size
        self.positions = graph.floors.positions
        graph.walking.open &= free

    @classmethod
    def over(cls, area: Reals, ground: Ground, headroom: float, one_storey: bool = False) -> "Field":
        """The floor nearest to an area's triangles, and all that can be walked to from there within its outline."""
        graph = _graph(ground, _grid(flattened(area).ravel(), _RIM), headroom)
        floors = graph.floors
        tops = Solids(area, size=floors.grid.cell / _CELL * _TILES).floor(flattened(floors.positions), math.inf)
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
        return int(self.patches[self.spot_beside(point)])

    def straight(self, start: Reals, goal: Reals) -> Reals | None:
        """`[points, 3]` between two positions; None if that line passes near a wall or over a step."""
        line = divided(np.array([start, goal]), GRAIN)
        spots = self.spots(flattened(line), line[:, 2])
        gone = np.arange(len(line)) * GRAIN
        wanted = np.minimum(self.rooms[spots[0]] + _OPENING * gone, self.rooms[spots[-1]] + _OPENING * gone[::-1])
        if spots.min() < 0 or (self.level_rooms[spots] < np.minimum(wanted, ROOM)).any():
            return None
        return np.column_stack([line[:, :2], self.floors.heights[spots]])

    def way(self, start: Reals, goal: Reals) -> Reals | None:
        """The same, round whatever lies between; None if there is no way."""
        if (line := self.straight(start, goal)) is not None:
            return line
        first, last = (self.spot_beside(point) for point in (start, goal))
        if min(first, last) < 0 or self.patches[first] != self.patches[last]:
            return None
        trail = self.graph.flood(first, np.array([last])).trail(last)
        line = relax(self.graph.walking, np.vstack([start, self.positions[trail[1:-1]], goal]))
        return self._keeping_right(divided(line, GRAIN))

    def widths(self, line: Reals) -> tuple[Complexes, Reals]:
        """At each point: the direction to the right, and `[right or left]` how far the free floor reaches."""
        places = flattened(line)
        right = -1j * np.exp(1j * np.angle(blur(np.gradient(places), _SWERVE)))
        aside = right * np.arange(1, round(sum(_SIDES) / GRAIN))[:, None] * GRAIN
        is_free = self.spots(places + np.array([aside, -aside]), line[:, 2], 2 * self.floors.step) >= 0
        return right, GRAIN * np.logical_and.accumulate(is_free, axis=1).sum(1)

    def clearing(self, places: Complexes, heights: Reals) -> Complexes:
        """The moves that would take shoulders clear of the walls, which are known more finely than by the cell."""
        if self.graph.ground.level:
            return np.zeros_like(places)
        grid = self.floors.grid
        points = (places - grid.origin) / grid.axis
        near = points[..., None] + WAYS[4:] / 2
        walls = self.graph.walking.nearest_walls(self.floors.at(near, heights[..., None]))
        aways = np.where(np.isfinite(walls), points[..., None] - walls, FAR / grid.cell) * grid.axis
        away = np.take_along_axis(aways, np.abs(aways).argmin(-1)[..., None], -1)[..., 0]
        return away * np.maximum(_SHOULDERS * self.size / np.maximum(np.abs(away), 1e-6) - 1, 0.0)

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

    def spot_beside(self, point: Reals) -> int:
        """Its own, or else the nearest free one: someone may have stepped a little off the free floor."""
        spots = self.floors.near(point, ROOM)
        spots = spots[self.free[spots]]
        return int(spots[length(self.positions[spots] - point).argmin()]) if len(spots) else -1

    def _keeping_right(self, line: Reals) -> Reals:
        """The shortest ways there and back are one line, and people who met on it would block each other."""
        places, heights = flattened(line), line[:, 2]
        if len(line) < _SWERVE:
            return line
        right, (to_right, to_left) = self.widths(line)
        share = np.minimum((to_right + to_left) / sum(_SIDES), 1.0)
        wanted = dilate(np.maximum(share * _SIDES[1] - to_left, 0.0), _STEADY)
        shift = np.minimum(wanted, erode(to_right - share * _SIDES[0], _SWERVE))
        gone = np.arange(len(line)) * GRAIN
        shift = blur(shift, _SWERVE) * ease(gone / sum(_SIDES)) * ease(gone[::-1] / sum(_SIDES))
        for part in (1.0, 0.5):
            moved = smoothed(places + part * shift * right, _SWERVE // 2)
            if (spots := self.spots(moved, heights)).min() >= 0:
                return divided(vectors(moved.real, moved.imag, self.floors.heights[spots]), GRAIN)
        return line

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
