"""A grid over part of the ground, with a *spot* wherever a cell has a floor with headroom, on however many storeys."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.arrays import Array, Complexes, Indices, Mask, Reals, vectors
from ..maths.plane import flattened
from ..scene.ground import Ground
from ..scene.raster import Posts, cover, expand, extent, gradients
from ..scene.world import Role

WAYS = np.array([1, 1j, -1, -1j, 1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])  # to a cell's neighbours, the square ones first
_BRIDGED = 0.2  # legs: a gap this wide is as good as floor
_TALL = 1e5  # metres. A cell's number times this, plus a height, sorts by cell and then from the bottom up.


@dataclass(frozen=True)
class Grid:
    """Its own points are complex, in cells, whose centres lie on whole numbers."""

    origin: complex
    axis: complex  # from one column to the next
    shape: tuple[int, int]

    @property
    def cell(self) -> float:
        return abs(self.axis)

    @property
    def corners(self) -> Complexes:
        columns, rows = self.shape
        return self.flat(np.array([0, columns, 1j * rows, columns + 1j * rows]))

    def local(self, points: Reals) -> Array:
        return (flattened(points) - self.origin) / self.axis

    def flat(self, points: Complexes) -> Array:
        return self.origin + points * self.axis

    def inside(self, points: Complexes, rim: float = 0.0) -> Mask:
        columns, rows = ((count - 1) / 2 for count in self.shape)
        return (np.abs(points.real - columns) < columns + 0.5 - rim) & (np.abs(points.imag - rows) < rows + 0.5 - rim)

    def number(self, points: Complexes) -> Reals:
        """Of each point's cell; -1 outside the grid."""
        return np.where(self.inside(points), np.rint(points.real) * self.shape[1] + np.rint(points.imag), -1.0)


class Floors:
    """The last spot stands for nowhere, so that the index -1 needs no special care.

    *Points* are the grid's own. *Places* are complex too, but in the body's frame and metres.
    """

    def __init__(self, ground: Ground, grid: Grid, headroom: float) -> None:
        self.grid = grid
        self.step = ground.step
        numbers = ground.solids.index.within(grid.corners, grid.cell)
        faces = ground.solids.triangles[numbers]
        local = grid.local(faces)
        faces = np.stack([local.real * grid.cell, local.imag * grid.cell, faces[..., 2]], axis=-1)
        slopes = gradients(faces)
        points, heights, facets, face = _surfaces(grid, faces, slopes)
        forbidden = ground.solids.have_role(numbers, Role.OBSTACLE)
        # What may not be stood on is fenced in: it counts as a wall that rises from it.
        fence = ground.body.leg * forbidden
        self._fenced = np.unique(grid.number(points[forbidden[face]]))
        upright = ~(np.abs(slopes) <= 1)
        self._spans = _Spans(grid, points, heights, heights + fence[face], _posts(grid, faces[upright]))

        keys = grid.number(points) * _TALL + heights
        order = np.argsort(keys, kind="stable")
        roomy = order[(np.diff(keys[order], append=np.inf) >= headroom) & ~forbidden[face[order]]]
        self._keep(points[roomy], heights[roomy], facets[roomy])
        self._bridge_cracks(max(int(_BRIDGED * ground.body.leg / grid.cell + 1e-6), 1))
        self.links = np.stack([self.at(self.points + way, self.heights) for way in WAYS])  # [ways, spots]

    def _keep(self, points: Complexes, heights: Reals, facets: Reals) -> None:
        self.points = np.append(points, -9 - 9j)
        self.heights = np.append(heights, 0.0)
        self.facets = np.append(facets, 0.0)  # the rise per metre of the very face
        self._keys = np.append(self.grid.number(points) * _TALL + heights, np.inf)

    def at(self, points: Complexes, heights: Reals, within: float | None = None) -> Array:
        """The spot in each point's cell that is a step or less from that height; -1 where there is none."""
        within = self.step if within is None else within
        keys = self.grid.number(points) * _TALL + heights
        found = np.searchsorted(self._keys, keys - within)
        return np.where(self._keys[found] <= keys + within, found, -1)

    def find(self, places: Complexes | complex, heights: Reals | float, within: float | None = None) -> Indices:
        """`at`, for places."""
        return self.at((np.asarray(places) - self.grid.origin) / self.grid.axis, np.asarray(heights), within)

    @cached_property
    def positions(self) -> Reals:
        """`[spots, 3]` in the body's frame."""
        places = self.grid.flat(self.points)
        return vectors(places.real, places.imag, self.heights)

    def near(self, position: Reals, radius: float) -> Indices:
        """The spots in a cube round a position."""
        cells = round(radius / self.grid.cell)
        span = np.arange(-cells, cells + 1)
        keys = self.grid.number((self.grid.local(position) + span[:, None] + 1j * span).ravel()) * _TALL + position[2]
        first, last = np.searchsorted(self._keys, [keys - radius, keys + radius])
        cell, rank = expand(last - first)
        return first[cell] + rank

    def line(self, start: Reals, end: Reals) -> Indices:
        """The spots under a straight line between two positions on the floor."""
        positions = np.linspace(start, end, math.ceil(2 * math.dist(start, end) / self.grid.cell) + 2)
        return self.find(flattened(positions), positions[:, 2])

    def ceilings(self, places: Complexes, heights: Reals) -> Reals:
        """How far it is from these heights up to anything in each place's cell: 0 inside it, and else infinity."""
        return self._spans.above((places - self.grid.origin) / self.grid.axis, heights)

    def tops(self, points: Complexes, below: Reals) -> Reals:
        """The top of all that begins `below` a height in each point's cell; minus infinity where nothing does."""
        return self._spans.top(points, below)

    def is_fenced(self, points: Complexes) -> Mask:
        """Whether each point's cell holds something that may not be stood on."""
        return np.isin(self.grid.number(points), self._fenced)

    def _bridge_cracks(self, cells: int) -> None:
        parts = [(self.points[:-1], self.heights[:-1], self.facets[:-1])]
        for way in WAYS[:2]:
            brink = np.flatnonzero(self.at(self.points + way, self.heights) < 0)
            for width in range(1, cells + 1):
                resumes = self.at(self.points[brink] + (width + 1) * way, self.heights[brink]) >= 0
                near, brink = brink[resumes], brink[~resumes]
                parts += [
                    (self.points[near] + (n + 1) * way, self.heights[near], self.facets[near]) for n in range(width)
                ]
        points, heights, facets = map(np.concatenate, zip(*parts, strict=True))
        keys = self.grid.number(points) * _TALL + heights
        order = np.argsort(keys, kind="stable")
        order = order[np.diff(keys[order], prepend=-np.inf) > self.step]
        self._keep(points[order], heights[order], facets[order])

    def walls(self, low: Reals | float, high: float) -> Complexes:
        """For each spot, the nearest point of anything from `low` to `high` above it, in its cell or the next."""
        nearest = np.full(len(self.points), np.inf, complex)
        for way in (0, *WAYS):
            spots, points = self._spans.between(self.points + way, self.heights, low, high)
            closer = np.abs(points - self.points[spots]) < np.abs(nearest[spots] - self.points[spots])
            nearest[spots[closer]] = points[closer]
        return nearest


class _Spans:
    """Everything solid, as upright lines."""

    def __init__(self, grid: Grid, points: Complexes, heights: Reals, tops: Reals, posts: Posts) -> None:
        points = np.concatenate([points, posts.points / grid.cell])
        cells = grid.number(points)
        bottom = np.concatenate([heights, posts.bottom])
        top = np.concatenate([tops, posts.top])
        order = np.argsort(cells * _TALL + bottom, kind="stable")
        self._grid = grid
        self._bottoms = (cells * _TALL + bottom)[order]
        tops = (cells * _TALL + top)[order]
        self._tops = np.maximum.accumulate(tops)
        self._points = points[order][np.maximum.accumulate(np.where(tops == self._tops, np.arange(len(tops)), 0))]

    def between(self, points: Complexes, floors: Reals, low: Reals | float, high: float) -> tuple[Indices, Complexes]:
        """Which of these points' cells hold something from `low` to `high` above the floor, and where it is."""
        if not len(self._tops):
            return np.empty(0, np.intp), np.empty(0, complex)
        cells = self._grid.number(points)
        keys = cells * _TALL + floors
        last = np.searchsorted(self._bottoms, keys + high) - 1
        found = np.flatnonzero((self._tops[last] > keys + low) & (last >= 0) & (cells >= 0))
        return found, self._points[last[found]]

    def top(self, points: Complexes, below: Reals) -> Reals:
        keys = self._grid.number(points) * _TALL
        tops = np.append(self._tops, -np.inf)[np.searchsorted(self._bottoms, keys + below) - 1] - keys
        return np.where(tops > -_TALL / 2, tops, -np.inf)

    def above(self, points: Complexes, heights: Reals) -> Reals:
        keys = self._grid.number(points) * _TALL + heights
        first = np.searchsorted(self._bottoms, keys)
        gaps = np.append(self._bottoms, np.inf)[first] - keys
        inside = np.append(self._tops, -np.inf)[first - 1] >= keys
        return np.where(inside, 0.0, np.where(gaps < _TALL / 2, gaps, np.inf))


def _surfaces(grid: Grid, faces: Reals, slopes: Complexes) -> tuple[Complexes, Reals, Reals, Indices]:
    """The point, the height, the rise per metre and the face, wherever a face lies over a cell's centre."""
    lying = np.flatnonzero(np.isfinite(slopes))
    face, column, row = cover(faces[lying, :, 0] / grid.cell, faces[lying, :, 1] / grid.cell, grid.shape, 0.0)
    points = column + 1j * row
    corner = faces[lying[face], 0]
    slope = slopes[lying[face]]
    offset = points * grid.cell - flattened(corner)
    return points, corner[:, 2] + (offset * slope.conj()).real, np.abs(slope), lying[face]


def _posts(grid: Grid, faces: Reals) -> Posts:
    (west, east), (south, north), (bottom, top) = (extent(faces[..., axis]) for axis in range(3))
    small = np.maximum(east - west, north - south) < 0.5 * grid.cell  # a sculpture has a million of these
    size = complex(*grid.shape) * grid.cell
    posts = Posts.of(faces[~small], 0.5 * grid.cell, size / 2, abs(size) / 2)
    points = np.concatenate([posts.points, ((west + east) / 2 + 0.5j * (south + north))[small]])
    inside = grid.inside(points / grid.cell)
    return Posts(
        points[inside], np.append(posts.bottom, bottom[small])[inside], np.append(posts.top, top[small])[inside]
    )
