"""Exact questions to the world's triangles. Faces count from both sides."""

import numpy as np

from ..maths.arrays import Array, cross, dot, length, unit
from .index import Index
from .raster import cover

_PAIRS = 200_000  # of a ray or a point and a triangle, at a time


class Solids:
    def __init__(self, triangles: Array) -> None:
        normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        self.triangles, self._normals = triangles[length(normals) > 1e-12], unit(normals[length(normals) > 1e-12])
        self.low, self.high = self.triangles.min(1), self.triangles.max(1)
        self.index = Index(self.triangles, 3.5)

    def _touching(self, low: Array, high: Array) -> Array:
        near = np.flatnonzero((self.low[:, 0] <= high[0]) & (self.high[:, 0] >= low[0]))
        return near[((self.low[near] <= high) & (self.high[near] >= low)).all(1)]

    def floor(self, places: Array | complex, below: Array | float) -> Array:
        """The highest surface under `below` at each place (complex); minus infinity where there is none."""
        places = np.asarray(places, complex)
        owner, heights, _ = self.index.hits(places.ravel())
        under = heights <= np.broadcast_to(below, places.shape).ravel()[owner]
        found = np.full(places.size, -np.inf)
        np.maximum.at(found, owner[under], heights[under])
        return found.reshape(places.shape)

    def cast(self, starts: Array, ends: Array) -> Array:
        """How far along each segment its first hit lies, from 0 to 1; infinity where it is clear."""
        return self._first_hits(starts, ends)[0]

    def overshoot(self, starts: Array, ends: Array) -> Array:
        return self.penetration(starts, ends)[0]

    def penetration(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """How far each segment ends behind the first face that it passes through, and that face; else 0 and -1."""
        shares, faces = self._first_hits(starts, ends)
        return np.maximum(1 - shares, 0) * np.abs(dot(ends - starts, self._normals[faces])), faces

    def _first_hits(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """One product of matrices finds the few pairs in which the segment passes through the triangle's plane."""
        starts, ends = np.broadcast_arrays(starts, ends)
        origins, tips = starts.reshape(-1, 3), ends.reshape(-1, 3)
        found, faces = np.full(len(origins), np.inf), np.full(len(origins), -1)
        for near in self._batches(np.concatenate([origins, tips]), 0.0):
            normals = self._normals[near]
            levels = dot(normals, self.triangles[near, 0])
            before, after = origins @ normals.T - levels, tips @ normals.T - levels
            ray, column = np.nonzero((before * after <= 0) & (before != after))
            share, face = before[ray, column] / (before - after)[ray, column], near[column]
            point = origins[ray] + share[:, None] * (tips - origins)[ray]
            hit = np.flatnonzero(_contains(self.triangles[face], point) & (share < found[ray]))
            hit = hit[np.argsort(-share[hit], kind="stable")]  # the nearest is written last
            found[ray[hit]], faces[ray[hit]] = share[hit], face[hit]
        return found.reshape(starts.shape[:-1]), faces.reshape(starts.shape[:-1])

    def gap(self, points: Array, most: float) -> Array:
        """The distance from each of some neighbouring points to the nearest surface, up to `most`."""
        flat = points.reshape(-1, 1, 3)
        found = np.full(len(flat), most)
        for near in self._batches(flat[:, 0], most):
            found = np.minimum(found, length(closest(flat, self.triangles[near]) - flat).min(1))
        return found.reshape(points.shape[:-1])

    def _batches(self, points: Array, margin: float) -> list[Array]:
        near = self._touching(points.min(0) - margin, points.max(0) + margin)
        size = max(_PAIRS // len(points), 1)
        return [near[first : first + size] for first in range(0, len(near), size)]

    def samples(self, low: Array, shape: tuple[int, ...], cell: float) -> tuple[Array, Array]:
        """Points on the surfaces, at least one to each cell that they cross, and the normals there.

        The grid has that shape, and its first cell's centre is `low`.
        """
        last = np.array(shape) - 1
        near = self._touching(low - cell / 2, low + (last + 0.5) * cell)
        main = np.abs(self._normals[near]).argmax(1)
        points, normals = [], []
        for axis, u, v in ((0, 1, 2), (1, 0, 2), (2, 0, 1)):
            faces, normal = (self.triangles[near[main == axis]] - low) / cell, self._normals[near[main == axis]]
            face, column, row = cover(faces[..., u], faces[..., v], (shape[u], shape[v]), 0.5)
            centres = np.zeros((len(face), 3))
            centres[:, u], centres[:, v] = column, row
            centres[:, axis] = dot(faces[face, 0] - centres, normal[face]) / normal[face, axis]
            points.append(closest(centres, faces[face]))
            normals.append(normal[face])
        found = np.concatenate(points)
        inside = ((found > -0.499) & (found < last + 0.499)).all(1)
        return low + found[inside] * cell, np.concatenate(normals)[inside]


def _contains(faces: Array, points: Array) -> Array:
    """Whether each point, which lies in the plane of its triangle, is within it."""
    first, second, offset = faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0], points - faces[:, 0]
    normal = cross(first, second)
    normal /= dot(normal, normal)[:, None]
    u, v = dot(cross(offset, second), normal), dot(cross(first, offset), normal)
    return (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)


def closest(points: Array, faces: Array) -> Array:
    """The point of each triangle that is nearest to each point; the two broadcast."""
    corners = faces[..., 0, :], faces[..., 1, :], faces[..., 2, :]
    normal = unit(cross(corners[1] - corners[0], corners[2] - corners[0]))
    best = points - dot(points - corners[0], normal)[..., None] * normal
    least = np.full(best.shape[:-1], np.inf)
    for start, end in zip(corners, (*corners[1:], corners[0]), strict=True):
        edge, offset = end - start, points - start
        on_edge = start + np.clip(dot(offset, edge) / dot(edge, edge), 0, 1)[..., None] * edge
        distance = np.where(dot(offset, cross(normal, edge)) < 0, length(on_edge - points), np.inf)
        best, least = np.where((distance < least)[..., None], on_edge, best), np.minimum(least, distance)
    return best
