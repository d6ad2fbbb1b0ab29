"""The ground as one body meets it, in that body's frame. Points on it are complex: x + 1j * y."""

import copy
import math
import weakref
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..body.body import Body
from ..errors import GroundError
from ..maths.arrays import Array
from ..maths.lines import arc_lengths
from ..maths.plane import raised
from .index import Index
from .raster import Posts, walls_among
from .solids import Solids
from .world import World

STEEPEST = math.tan(math.radians(34))  # a slope of 30 degrees, with room for its bumps
STEEPEST_STAIRS = 1.35  # rise per metre over a few treads
STEP = 0.35  # legs: the highest riser
REACH = 0.4  # legs: a surface any higher above the feet is not their ground
_CRACK = 0.15  # legs: a foot spans a gap this wide
_BRUSH = 0.05  # legs: a line that comes this close to a wall runs into it
_TILE = 4.0  # legs
_REMEMBERED = 20_000

Answer = TypeVar("Answer")

_built: dict[int, "Ground"] = {}  # for each array of triangles that is still in use


class Ground:
    """Faces count from both sides, so it does not matter where their normals point or whether a mesh is closed."""

    def __init__(self, triangles: Array | None, body: Body) -> None:
        self.body, self.level = body, triangles is None
        self.step, self.headroom = STEP * body.leg, body.height
        self.triangles = _plane() if triangles is None else triangles
        self._answers: dict[Hashable, Any] = {}
        self.index = Index(self.triangles, _TILE * body.leg)

    @classmethod
    def of(cls, world: World | None, body: Body) -> "Ground":
        if world is None or world.triangles is None:
            return cls(None, body)
        if (key := id(world.triangles)) not in _built:
            weakref.finalize(world.triangles, _built.pop, key, None)
        if key not in _built or _built[key].body is not body:
            placement = body.placement
            axes = placement.from_world(placement.origin + np.eye(3))
            corners = (world.triangles.reshape(-1, 3) - placement.origin) @ axes
            _built[key] = cls(_finite(corners.reshape(-1, 3, 3)), body)
        return _built[key]

    @cached_property
    def solids(self) -> Solids:
        return Solids(self.triangles)

    def name_of(self, face: int) -> str | None:
        return None

    def heights(self, points: Array, near: Array | float, up: float | None = None) -> Array:
        """The highest surface at each point that is no more than `up` above `near`; NaN where there is none."""
        points = np.asarray(points, complex)
        if self.level:
            return np.zeros(points.shape)
        limit = np.broadcast_to(near + (REACH * self.body.leg if up is None else up), points.shape).ravel()
        owner, surfaces, _ = self.index.hits(points.ravel())
        low = surfaces <= limit[owner]
        found = np.full(points.size, np.nan)
        np.fmax.at(found, owner[low], surfaces[low])
        return found.reshape(points.shape)

    def along(self, points: Array, start: float) -> Array:
        """The ground under a line of close points, followed from the height `start`. Narrow cracks are bridged."""
        if self.level:
            return np.zeros(len(points))
        columns: list[list[float]] = [[] for _ in points]
        owner, surfaces, _ = self.index.hits(np.asarray(points, complex))
        for index, surface in zip(owner.tolist(), surfaces.tolist(), strict=True):
            columns[index].append(surface)
        distances, reach, crack = arc_lengths(points).tolist(), REACH * self.body.leg, _CRACK * self.body.leg

        def under(index: int, height: float) -> float:
            return max((surface for surface in columns[index] if surface <= height + reach), default=math.nan)

        def resumes(index: int, height: float) -> bool:
            while (index := index + 1) < len(points) and distances[index] - distances[firm] <= crack:
                if under(index, height) >= height - self.step:
                    return True
            return False

        found, height, firm = np.empty(len(points)), start, 0
        for index in range(len(points)):
            surface = under(index, height)
            if not surface >= height - self.step and resumes(index, height):
                found[index] = height
                continue
            found[index] = surface
            if not math.isnan(surface):
                height, firm = surface, index
        return found

    def remembered(self, question: Hashable, answer: Callable[[], Answer]) -> Answer:
        """A stop is chosen from several plans, and each asks the same."""
        if (found := self._answers.get(question)) is None:
            if len(self._answers) > _REMEMBERED:
                self._answers.clear()
            found = self._answers[question] = answer()
        return found

    def afresh(self) -> "Ground":
        """The same ground, which remembers its answers apart."""
        ground = copy.copy(self)
        ground._answers = {}
        return ground

    def with_headroom(self, headroom: float) -> "Ground":
        """The same ground, for a body that ducks."""
        ground = copy.copy(self)
        ground.headroom = headroom
        return ground

    def check(self, points: Array, heights: Array) -> None:
        if barrier := self.barrier(points, heights):
            raise barrier[1]

    def barrier(self, points: Array, heights: Array) -> tuple[int, GroundError] | None:
        """The first place that bars a line of close points, with the heights that `along` gave."""
        if self.level or not len(points):
            return None
        points = np.asarray(points, complex)
        known = int(np.append(np.isnan(heights), True).argmax())
        faults = [(known, "there is no ground", "add a floor to the world collection")] if known < len(points) else []
        if known:
            line = points[:known], heights[:known]
            faults += [*self._walls(*line), *self._steps(heights[:known]), *self._surfaces(*line)]
        if faults:
            index, cause, remedy = min(faults, key=lambda fault: fault[0])
            place = self.place(points[index], heights[min(index, known - 1)] if known else 0.0)
            return index, GroundError(f"At {place} {cause}; {remedy}, or lead the character another way")
        return None

    def place(self, point: complex, height: float) -> str:
        """For a message."""
        return self.body.placement.point_text(raised(point, height))

    def size(self, metres: float) -> str:
        return self.body.placement.length_text(metres)

    def _steps(self, heights: Array) -> Iterator[tuple[int, str, str]]:
        rises = np.diff(heights)
        for index in np.flatnonzero(np.abs(rises) > self.step)[:1]:
            yield self._step_fault(int(index), rises[index])

    def _step_fault(self, index: int, rise: float) -> tuple[int, str, str]:
        cause = f"a step of {self.size(abs(rise))} is too {'high' if rise > 0 else 'deep'}"
        return index, cause, f"keep steps under {self.size(self.step)}"

    def _surfaces(self, points: Array, heights: Array) -> Iterator[tuple[int, str, str]]:
        owner, surfaces, slopes = self.index.hits(points)
        above = surfaces - heights[owner]
        overhead = np.flatnonzero((above > REACH * self.body.leg) & (above < self.headroom))
        if len(overhead):
            first = overhead[np.lexsort((above[overhead], owner[overhead]))[0]]
            yield self._headroom_fault(int(owner[first]), above[first])

        # Stairs rise faster than any slope, but on level faces; gravel has steep faces, but does not rise.
        facets = np.zeros(len(points))
        facets[owner[np.abs(above) < 1e-6]] = slopes[np.abs(above) < 1e-6]
        distances, span = arc_lengths(points), 0.7 * self.body.leg
        ahead = np.minimum(np.searchsorted(distances, distances + span), len(points) - 1)
        grades = np.abs(heights[ahead] - heights) / np.maximum(distances[ahead] - distances, span)
        steep = np.append(0, np.cumsum(facets > STEEPEST))
        mostly = steep[ahead + 1] - steep[:-1] > 0.75 * np.maximum(ahead + 1 - np.arange(len(points)), 4)
        for index in np.flatnonzero(mostly & (facets > STEEPEST)):
            if (slope := self._slope_round(points[index], heights[index], points[ahead[index]])) > STEEPEST:
                cause = f"the ground is too steep ({math.degrees(math.atan(slope)):.0f} degrees)"
                yield int(index), cause, "keep slopes to 30 degrees"
                break
        for index in np.flatnonzero(grades > STEEPEST_STAIRS)[:1]:
            if np.abs(np.diff(heights[index : ahead[index] + 1])).max() <= self.step:
                yield int(ahead[index]), "the steps are too steep", "make their treads deeper"

    def _slope_round(self, start: complex, height: float, end: complex) -> float:
        """Over a stretch, along it and across it together."""
        half = (end - start) / 2
        lines = (start + np.linspace(0, 2, 17) * half, *(start + np.linspace(0, way, 9) * half for way in (1j, -1j)))
        onward, left, right = (np.nan_to_num(self.along(line, height)[-1] - height) for line in lines)
        return math.hypot(onward / 2, min(abs(left), abs(right))) / max(abs(half), 1e-9)

    def _headroom_fault(self, index: int, room: float) -> tuple[int, str, str]:
        return index, f"there is no headroom ({self.size(room)})", f"leave {self.size(self.headroom)} above the ground"

    def _walls(self, points: Array, heights: Array) -> Iterator[tuple[int, str, str]]:
        distances, brush = arc_lengths(points), _BRUSH * self.body.leg
        fine = np.append(np.arange(0, distances[-1], brush), distances[-1])
        nearest = np.minimum(np.searchsorted(distances, fine), len(points) - 1)
        line = np.interp(fine, distances, points)
        floors = np.maximum(heights[nearest], heights[np.maximum(nearest - 1, 0)])
        for first in range(0, len(line), 48):
            part, floor = line[first : first + 48], floors[first : first + 48]
            if not len(faces := walls_among(self.index.within(part, brush))):
                continue
            posts = Posts.of(faces, brush, part.mean(), 50 * brush)
            bottom, top = posts.bottom - floor[:, None], posts.top - floor[:, None]
            close = (np.abs(posts.points - part[:, None]) < brush) & (bottom < self.headroom)
            barring = close & (top > REACH * self.body.leg)
            for row in np.flatnonzero(barring.any(axis=1))[:1]:
                index = max(int(nearest[first + row]) - 1, 0)
                around = (np.abs(posts.points - part[row]) < 3 * brush) & (bottom[row] < self.headroom)
                if (room := bottom[row, around & (top[row] > self.step)].min()) > 1.2 * self.body.leg:
                    yield self._headroom_fault(index, room)
                elif (rise := top[row, around].max()) < 0.8 * self.body.leg:
                    yield self._step_fault(index, rise)
                else:
                    yield index, "a wall is in the way", "open it"
                return


def _plane() -> Array:
    return 1e5 * np.array([[[-1, -1, 0], [1, -1, 0], [1, 1, 0]], [[-1, -1, 0], [1, 1, 0], [-1, 1, 0]]])


def _finite(triangles: Array) -> Array:
    return triangles if np.isfinite(triangles.sum()) else triangles[np.isfinite(triangles).all(axis=(1, 2))]
