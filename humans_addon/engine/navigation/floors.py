"""A grid over part of the ground, with a *spot* wherever a cell has a floor with headroom, on however many storeys."""

from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Array
from ..maths.plane import flattened
from ..scene.ground import Ground
from ..scene.raster import Posts, cover, extent, gradients
from ..scene.world import Role

WAYS = np.array([1, 1j, -1, -1j, 1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])  # to a cell's neighbours, the square ones first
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

    def local(self, points: Array) -> Array:
        return (flattened(points) - self.origin) / self.axis

    def flat(self, points: Array) -> Array:
        return self.origin + points * self.axis

    def inside(self, points: Array, rim: float = 0.0) -> Array:
        columns, rows = ((count - 1) / 2 for count in self.shape)
        return (np.abs(points.real - columns) < columns + 0.5 - rim) & (np.abs(points.imag - rows) < rows + 0.5 - rim)

    def number(self, points: Array) -> Array:
        """Of each point's cell; -1 outside the grid."""
        return np.where(self.inside(points), np.rint(points.real) * self.shape[1] + np.rint(points.imag), -1.0)


class Floors:
    """The last spot stands for nowhere, so that the index -1 needs no special care."""

    def __init__(self, ground: Ground, grid: Grid, headroom: float) -> None:
        self.grid, self.step, self.headroom = grid, ground.step, headroom
        columns, rows = grid.shape
        box = grid.flat(np.array([0, columns, 1j * rows, columns + 1j * rows]))
        numbers = ground.solids.index.within(box, grid.cell)
        faces = ground.solids.triangles[numbers]
        local = grid.local(faces)
        faces = np.stack([local.real * grid.cell, local.imag * grid.cell, faces[..., 2]], axis=-1)
        slopes = gradients(faces)
        points, heights, facets, face = _surfaces(grid, faces, slopes)
        forbidden = ground.solids.have_role(numbers, Role.OBSTACLE)
        # What may not be stood on is fenced in: it counts as a wall that rises from it.
        fence = ground.body.leg * forbidden
        upright = ~(np.abs(slopes) <= 1)
        self._spans = _Spans(grid, points, heights, heights + fence[face], _posts(grid, faces[upright]))

        keys = grid.number(points) * _TALL + heights
        order = np.argsort(keys, kind="stable")
        roomy = order[(np.diff(keys[order], append=np.inf) >= headroom) & ~forbidden[face[order]]]
        self._keep(points[roomy], heights[roomy], facets[roomy])
        self._bridge_cracks()
        self.links = np.stack([self.at(self.points + way, self.heights) for way in WAYS])  # [ways, spots]

    def _keep(self, points: Array, heights: Array, facets: Array) -> None:
        self.points, self.heights = np.append(points, -9 - 9j), np.append(heights, 0.0)
        self.facets = np.append(facets, 0.0)  # the rise per metre of the very face
        self._keys = np.append(self.grid.number(points) * _TALL + heights, np.inf)

    def at(self, points: Array, heights: Array, within: float | None = None) -> Array:
        """The spot in each point's cell that is a step or less from that height; -1 where there is none."""
        within = self.step if within is None else within
        keys = self.grid.number(points) * _TALL + heights
        found = np.searchsorted(self._keys, keys - within)
        return np.where(self._keys[found] <= keys + within, found, -1)

    def _bridge_cracks(self) -> None:
        parts = [(self.points[:-1], self.heights[:-1], self.facets[:-1])]
        for way in WAYS[:2]:
            brink = np.flatnonzero(self.at(self.points + way, self.heights) < 0)
            brink = brink[self.at(self.points[brink] + 2 * way, self.heights[brink]) >= 0]
            parts.append((self.points[brink] + way, self.heights[brink], self.facets[brink]))
        points, heights, facets = map(np.concatenate, zip(*parts, strict=True))
        keys = self.grid.number(points) * _TALL + heights
        order = np.argsort(keys, kind="stable")
        order = order[np.diff(keys[order], prepend=-np.inf) > self.step]
        self._keep(points[order], heights[order], facets[order])

    def walls(self, low: Array) -> Array:
        """For each spot, the nearest point of anything higher than `low` in its cell or the next; else infinity."""
        nearest = np.full(len(self.points), np.inf, complex)
        for way in (0, *WAYS):
            spots, points = self._spans.between(self.points + way, self.heights, low, self.headroom)
            closer = np.abs(points - self.points[spots]) < np.abs(nearest[spots] - self.points[spots])
            nearest[spots[closer]] = points[closer]
        return nearest


class _Spans:
    """Everything solid, as upright lines."""

    def __init__(self, grid: Grid, points: Array, heights: Array, tops: Array, posts: Posts) -> None:
        points = np.concatenate([points, posts.points / grid.cell])
        cells = grid.number(points)
        bottom, top = np.concatenate([heights, posts.bottom]), np.concatenate([tops, posts.top])
        order = np.argsort(cells * _TALL + bottom, kind="stable")
        self._grid, self._bottoms = grid, (cells * _TALL + bottom)[order]
        tops = (cells * _TALL + top)[order]
        self._tops = np.maximum.accumulate(tops)
        self._points = points[order][np.maximum.accumulate(np.where(tops == self._tops, np.arange(len(tops)), 0))]

    def between(self, points: Array, floors: Array, low: Array, high: float) -> tuple[Array, Array]:
        """Which of these points' cells hold something from `low` to `high` above the floor, and where it is."""
        if not len(self._tops):
            return np.empty(0, np.intp), np.empty(0, complex)
        cells = self._grid.number(points)
        keys = cells * _TALL + floors
        last = np.searchsorted(self._bottoms, keys + high) - 1
        found = np.flatnonzero((self._tops[last] > keys + low) & (last >= 0) & (cells >= 0))
        return found, self._points[last[found]]


def _surfaces(grid: Grid, faces: Array, slopes: Array) -> tuple[Array, Array, Array, Array]:
    """The point, the height, the rise per metre and the face, wherever a face lies over a cell's centre."""
    lying = np.flatnonzero(np.isfinite(slopes))
    face, column, row = cover(faces[lying, :, 0] / grid.cell, faces[lying, :, 1] / grid.cell, grid.shape, 0.0)
    points, corner, slope = column + 1j * row, faces[lying[face], 0], slopes[lying[face]]
    offset = points * grid.cell - flattened(corner)
    return points, corner[:, 2] + (offset * slope.conj()).real, np.abs(slope), lying[face]


def _posts(grid: Grid, faces: Array) -> Posts:
    (west, east), (south, north), (bottom, top) = (extent(faces[..., axis]) for axis in range(3))
    small = np.maximum(east - west, north - south) < 0.5 * grid.cell  # a sculpture has a million of these
    size = complex(*grid.shape) * grid.cell
    posts = Posts.of(faces[~small], 0.5 * grid.cell, size / 2, abs(size) / 2)
    points = np.concatenate([posts.points, ((west + east) / 2 + 0.5j * (south + north))[small]])
    inside = grid.inside(points / grid.cell)
    return Posts(
        points[inside], np.append(posts.bottom, bottom[small])[inside], np.append(posts.top, top[small])[inside]
    )
