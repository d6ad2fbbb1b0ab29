"""Exact questions to the world's triangles: heights, rays, distances, and whose a surface is.

Faces count from both sides, so it does not matter where their normals point or whether a mesh is closed.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ..body.body import Placement
from ..maths.arrays import Complexes, Indices, Mask, Reals, cross, dot, length, unit, vectors
from ..maths.plane import flattened
from .index import Index
from .raster import cover, extent, face_normals
from .world import SQUARE, Role, SceneObject, World

_PAIRS = 200_000  # of a ray or a point and a triangle, at a time
_TILE = 3.5  # metres, for an adult
_ROUNDING = 1e-5  # metres
_LAST = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])  # orders of the axes, with each in turn last
_SLIVER = 1e-12  # square metres: a smaller face has no normal
_PLANE = 1e5 * SQUARE  # metres
_IN_A_CELL = 0.499  # cells from its centre


class Solids:
    def __init__(
        self, triangles: Reals, objects: Sequence[SceneObject] = (), owners: Indices | None = None, size: float = 1.0
    ) -> None:
        """`objects` and `owners` are as a `World`'s. `size` is that of whoever asks, against an adult."""
        self.triangles = triangles
        self.objects = objects
        self.index = Index(triangles, _TILE * size)
        self._owners = np.zeros(len(triangles), np.int32) if owners is None else owners

    @classmethod
    def of(cls, world: World, placement: Placement, size: float = 1.0) -> "Solids":
        """In a body's frame. A world without triangles is a plane under its soles."""
        if world.triangles is None:
            return cls(_PLANE, size=size)
        if not np.isfinite(world.triangles.sum()):
            return cls.of(world.keeping(np.isfinite(world.triangles).all(axis=(1, 2))), placement, size)
        axes = placement.from_world(placement.origin + np.eye(3))
        corners = (world.triangles.reshape(-1, 3) - placement.origin) @ axes
        return cls(corners.reshape(-1, 3, 3), world.objects, world.owners, size)

    def have_role(self, faces: Indices, role: Role) -> Mask:
        """For each of these triangles, whether its object has that role."""
        return self._roles[role][self._owners[faces]]

    def name_of(self, face: int | np.integer) -> str | None:
        """Of a triangle's object."""
        return self.objects[self._owners[face]].name if self.objects and face >= 0 else None

    def near(self, places: Complexes, margin: float) -> Reals:
        """The triangles that may touch the box round these places (complex), at any height."""
        return self.triangles[self.index.within(places, margin)]

    def object_at(self, point: Reals, within: float) -> SceneObject | None:
        """The one whose surface is nearest, if that is within a distance."""
        if not self.objects:
            return None
        faces = self.index.within(flattened(point[None]), within)
        faces = faces[length(face_normals(self.triangles[faces])) > _SLIVER]
        gaps = length(closest(point, self.triangles[faces]) - point)
        return self.objects[self._owners[faces[gaps.argmin()]]] if gaps.min(initial=np.inf) <= within else None

    def nearest_on(self, name: str | None, point: Reals) -> Reals | None:
        """The point of an object's surface that is nearest; None if no object has that name."""
        named = [index for index, each in enumerate(self.objects) if each.name == name]
        faces = self.triangles[np.isin(self._owners, named)]
        points = closest(point, faces[length(face_normals(faces)) > _SLIVER])
        return points[length(points - point).argmin()] if len(points) else None

    def objects_at(self, points: Reals, within: float) -> list[SceneObject | None]:
        """`object_at` for `[points, 3]`. It is quick for those that lie on top of something."""
        if not self.objects:
            return [None] * len(points)
        hits = self.index.hits(flattened(points))
        gaps = np.abs(hits.heights - points[hits.points, 2])
        order = np.argsort(-gaps, kind="stable")  # the nearest comes last, and so is kept
        order = order[gaps[order] <= within]
        under = dict(zip(hits.points[order].tolist(), self._owners[hits.faces[order]].tolist(), strict=True))
        return [
            self.objects[under[index]] if index in under else self.object_at(point, within)
            for index, point in enumerate(points)
        ]

    def surfaces(self, places: Complexes) -> tuple[Indices, Reals]:
        """Every surface over or under each place: the index of its place, and its height."""
        hits = self.index.hits(places)
        return hits.points, hits.heights

    def floor(self, places: Complexes | complex, below: Reals | float) -> Reals:
        """The highest surface under `below` at each place (complex); minus infinity where there is none."""
        places = np.asarray(places, complex)
        hits = self.index.hits(places.ravel())
        under = hits.heights <= np.broadcast_to(below, places.shape).ravel()[hits.points]
        found = np.full(places.size, -np.inf)
        np.maximum.at(found, hits.points[under], hits.heights[under])
        return found.reshape(places.shape)

    @cached_property
    def _roles(self) -> dict[Role, Mask]:
        roles = [each.role for each in self.objects] or [Role.DEFAULT]
        return {role: np.array([own is role for own in roles]) for role in Role}

    @cached_property
    def _normals(self) -> Reals:
        return unit(face_normals(self.triangles))

    @cached_property
    def _boxes(self) -> tuple[Reals, Reals]:
        """The lowest and the highest corner round each triangle. A sliver's box is empty."""
        low, high = extent(self.triangles)
        low[length(face_normals(self.triangles)) <= _SLIVER] = np.inf
        return np.asfortranarray(low), np.asfortranarray(high)  # they are searched axis by axis

    def _touching(self, low: Reals, high: Reals) -> Indices:
        lows, highs = self._boxes
        near = np.flatnonzero((lows[:, 0] <= high[0]) & (highs[:, 0] >= low[0]))
        for axis in (1, 2):
            near = near[(lows[:, axis].take(near) <= high[axis]) & (highs[:, axis].take(near) >= low[axis])]
        return near

    def may_touch(self, points: Reals, radii: Reals) -> Mask:
        """Whether the cube round each of some neighbouring points meets the box round a triangle."""
        found = np.zeros(radii.size, bool)
        for rows, _ in self._pairs(points.reshape(-1, 3), radii.reshape(-1, 1)):
            found[rows] = True
        return found.reshape(radii.shape)

    def _pairs(self, points: Reals, radii: Reals | float) -> Iterator[tuple[Indices, Indices]]:
        """In batches: the points, and the triangles whose boxes their cubes meet."""
        low = points - radii
        high = points + radii
        lows, highs = self._boxes
        for near in self._batches(points, float(np.max(radii))):
            meets = np.ones((len(points), len(near)), bool)
            for axis in range(3):
                meets &= (low[:, axis, None] <= highs[near, axis]) & (high[:, axis, None] >= lows[near, axis])
            rows, columns = np.nonzero(meets)
            yield rows, near[columns]

    def cast(self, starts: Reals, ends: Reals) -> Reals:
        """How far along each segment its first hit lies, from 0 to 1; infinity where it is clear."""
        return self._first_hits(starts, ends)[0]

    def penetration(self, starts: Reals, ends: Reals) -> tuple[Reals, Indices]:
        """How far each segment ends behind the first face that it passes through, and that face; else 0 and -1."""
        shares, faces = self._first_hits(starts, ends)
        if not len(self.triangles):
            return np.zeros(shares.shape), faces
        return np.maximum(1 - shares, 0) * np.abs(dot(ends - starts, self._normals[faces])), faces

    def crossings(self, starts: Reals, ends: Reals) -> Indices:
        """How many faces each segment passes through. Both are `[segments, 3]`."""
        counts = np.zeros(len(starts), int)
        for segment, _, _ in self._hits(starts, ends):
            counts += np.bincount(segment, minlength=len(starts))
        return counts

    def _first_hits(self, starts: Reals, ends: Reals) -> tuple[Reals, Indices]:
        starts, ends = np.broadcast_arrays(starts, ends)
        found = np.full(starts.size // 3, np.inf)
        faces = np.full(len(found), -1)
        for segment, share, face in self._hits(starts.reshape(-1, 3), ends.reshape(-1, 3)):
            hit = np.flatnonzero(share < found[segment])
            hit = hit[np.argsort(-share[hit], kind="stable")]  # the nearest is written last
            found[segment[hit]] = share[hit]
            faces[segment[hit]] = face[hit]
        return found.reshape(starts.shape[:-1]), faces.reshape(starts.shape[:-1])

    def _hits(self, starts: Reals, ends: Reals) -> Iterator[tuple[Indices, Reals, Indices]]:
        """In batches: the segment, how far along it, and the face.

        One product of matrices finds the few pairs in which the segment passes through the triangle's plane.
        """
        lows, highs = self._boxes
        for near in self._batches(np.concatenate([starts, ends]), 0.0):
            normals = self._normals[near]
            levels = dot(normals, self.triangles[near, 0])
            before = starts @ normals.T
            before -= levels
            after = ends @ normals.T
            after -= levels
            crossing = np.flatnonzero(before * after <= 0)
            before, after = before.ravel()[crossing], after.ravel()[crossing]
            segment, column = np.divmod(crossing[before != after], len(near))
            share = before[before != after] / (before - after)[before != after]
            faces = near[column]
            for axis in (2, 0, 1):  # most of those pass far from the triangle's box
                along = starts[segment, axis] + share * (ends[segment, axis] - starts[segment, axis])
                boxed = (along > lows[faces, axis] - _ROUNDING) & (along < highs[faces, axis] + _ROUNDING)
                segment, share, faces = segment[boxed], share[boxed], faces[boxed]
            hit = _contains(self.triangles[faces], starts[segment] + share[:, None] * (ends[segment] - starts[segment]))
            yield segment[hit], share[hit], faces[hit]

    def section(self, start: complex, end: complex) -> Complexes:
        """`[lines, 2]` where the upright plane through two places cuts the faces near them, as ahead + 1j * height."""
        faces = self.near(np.array([start, end]), 0.0)
        seen = (flattened(faces) - start) * abs(end - start) / (end - start)
        corners = seen.real + 1j * faces[..., 2]
        face, first = np.nonzero((seen.imag > 0) != np.roll(seen.imag > 0, -1, axis=1))  # two edges of each, or none
        second = (first + 1) % 3
        share = seen.imag[face, first] / (seen.imag[face, first] - seen.imag[face, second])
        return (corners[face, first] + share * (corners[face, second] - corners[face, first])).reshape(-1, 2)

    def gap(self, points: Reals, most: float) -> Reals:
        """The distance from each of some neighbouring points to the nearest surface, up to `most`."""
        flat = points.reshape(-1, 3)
        found = np.full(len(flat), float(most))
        for rows, faces in self._pairs(flat, most):
            np.minimum.at(found, rows, length(closest(flat[rows], self.triangles[faces]) - flat[rows]))
        return found.reshape(points.shape[:-1])

    def _batches(self, points: Reals, margin: float) -> list[Indices]:
        axes = np.ascontiguousarray(points.T)  # numpy reduces along rows much faster
        near = self._touching(axes.min(1) - margin, axes.max(1) + margin)
        size = max(_PAIRS // len(points), 1)
        return [near[first : first + size] for first in range(0, len(near), size)]

    def samples(self, low: Reals, shape: tuple[int, ...], cell: float) -> tuple[Reals, Reals]:
        """Points on the surfaces, at least one to each cell that they cross, and the normals there.

        The grid has that shape, and its first cell's centre is `low`.
        """
        last = np.array(shape) - 1
        near = self.triangles[self._touching(low - cell / 2, low + (last + 0.5) * cell)]
        normals = unit(face_normals(near))
        # Each face is seen along the axis that it faces most, which its turned corners have last.
        axes = _LAST[np.abs(normals).argmax(1)]
        faces = np.take_along_axis((near - low) / cell, axes[:, None], 2)
        facings = np.take_along_axis(normals, axes, 1)
        face, column, row = cover(faces[..., 0], faces[..., 1], (max(shape), max(shape)), 0.5)
        first, second, third = flattened(faces).T
        offsets = column + 1j * row - first[face]
        # Multiplied by these, an offset has the weights of the other two corners as imaginary parts.
        sides = np.array([first - third, second - first]).conj()
        u, v = (offsets * (sides / (sides[0] * sides[1].conj()).imag)[:, face]).imag
        heights = faces[face, 0, 2] - (offsets * (flattened(facings).conj() / facings[:, 2])[face]).real
        points = vectors(column, row, heights)
        rim = np.flatnonzero((np.minimum(u, v) < 0) | (u + v > 1))
        points[rim] = closest(points[rim], faces[face[rim]])
        turned = points.T[axes.argsort(1).T[:, face], np.arange(len(face))]
        inside = ((turned > -_IN_A_CELL) & (turned < last[:, None] + _IN_A_CELL)).all(0)
        return low + turned[:, inside].T * cell, normals[face[inside]]


def _contains(faces: Reals, points: Reals) -> Mask:
    """Whether each point, which lies in the plane of its triangle, is within it."""
    first = faces[:, 1] - faces[:, 0]
    second = faces[:, 2] - faces[:, 0]
    offset = points - faces[:, 0]
    normal = cross(first, second)
    normal /= dot(normal, normal)[:, None]
    u = dot(cross(offset, second), normal)
    v = dot(cross(first, offset), normal)
    return (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)


def closest(points: Reals, faces: Reals) -> Reals:
    """The point of each triangle that is nearest to each point; the two broadcast."""
    corners = faces[..., 0, :], faces[..., 1, :], faces[..., 2, :]
    normal = unit(face_normals(faces))
    best = points - dot(points - corners[0], normal)[..., None] * normal
    least = np.full(best.shape[:-1], np.inf)
    for start, end in zip(corners, (*corners[1:], corners[0]), strict=True):
        edge = end - start
        offset = points - start
        on_edge = start + np.clip(dot(offset, edge) / dot(edge, edge), 0, 1)[..., None] * edge
        distance = np.where(dot(offset, cross(normal, edge)) < 0, length(on_edge - points), np.inf)
        best = np.where((distance < least)[..., None], on_edge, best)
        least = np.minimum(least, distance)
    return best
