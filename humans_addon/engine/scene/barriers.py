"""What bars a body that walks along a line over the ground, and how to say so."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ..errors import GroundError
from ..maths.arrays import UP, Complexes, Mask, Reals
from ..maths.lines import arc_lengths
from ..maths.plane import raised
from .ground import REACH, STEEPEST, STEEPEST_STAIRS, Ground
from .raster import Posts, walls_among
from .world import Role

# In legs.
_BRUSH = 0.05  # a line that comes this close to a wall runs into it
_GRADE_SPAN = 0.7  # over which the ground's rise is taken
_LOWEST_CEILING = 1.2  # anything that hangs lower is a wall
_LOWEST_WALL = 0.8  # anything that stands lower is a step

_MOSTLY = 0.75  # the share of a span's faces that make it steep
_SAME_HEIGHT = 1e-6  # metres
_CHUNK = 48  # points that are held against the walls at once
_FEWEST_FACETS = 4  # that a span counts as having
_AROUND = 3  # times `_BRUSH`, within which posts belong to the one that is met
_SLOPE_POINTS = 8  # to half a span, on the lines along which a slope is measured


class Obstruction(Enum):
    WALL = auto()
    BRINK = auto()  # of a gap or a drop
    OTHER = auto()


class Barrier(NamedTuple):
    point: int  # the index of the first that cannot be walked
    kind: Obstruction
    cause: str
    remedy: str
    error: GroundError


class _Fault(NamedTuple):
    point: int
    surface: Reals | None  # a point of what is in the way
    cause: str
    remedy: str
    named: str = ""  # the cause where the object has a name, which stands for {}
    kind: Obstruction = Obstruction.OTHER


def find_barrier(ground: Ground, points: Complexes, heights: Reals, headroom: Reals | float) -> Barrier | None:
    """The first on a line of close points, with the heights that `Ground.along` gave and the room needed over each."""
    if ground.level or not len(points):
        return None
    points = np.asarray(points, complex)
    known = int(np.append(np.isnan(heights), True).argmax())
    faults = []
    if known < len(points):
        remedy = "add a floor to the world collection"
        faults.append(_Fault(known, None, "there is no ground", remedy, kind=Obstruction.BRINK))
    if known:
        line = _Line(ground, points[:known], heights[:known], np.broadcast_to(headroom, points.shape)[:known])
        faults += [*line.walls(), *line.steps(), *line.surfaces()]
    if not faults:
        return None
    fault = min(faults, key=lambda fault: fault.point)
    place = raised(points[fault.point], heights[min(fault.point, known - 1)] if known else 0.0)
    name = None if fault.surface is None else ground.name_at(fault.surface)
    cause = fault.named.replace("{}", f'"{name}"') if name else fault.cause
    message = f"At {ground.place_text(place)} {cause}; {fault.remedy}, or lead the character another way"
    return Barrier(fault.point, fault.kind, cause, fault.remedy, ground.error(message, place, name))


def check_line(ground: Ground, points: Complexes, start: float, headroom: float | None = None) -> Reals:
    """The ground's heights along a line that can be walked from the height `start`."""
    heights = ground.along(points, start)
    if barrier := find_barrier(ground, points, heights, headroom or ground.body.height):
        raise barrier.error
    return heights


@dataclass(frozen=True, eq=False)
class _Line:
    """Each kind of fault yields only its first."""

    ground: Ground
    points: Complexes
    heights: Reals
    headroom: Reals

    def steps(self) -> Iterator[_Fault]:
        rises = np.diff(self.heights)
        for index in np.flatnonzero(np.abs(rises) > self.ground.step)[:1].tolist():
            yield self._step(index, rises[index], self._at(index + int(rises[index] > 0)))

    def surfaces(self) -> Iterator[_Fault]:
        hits = self.ground.solids.index.hits(self.points)
        above = hits.heights - self.heights[hits.points]
        overhead = np.flatnonzero((above > REACH * self.ground.body.leg) & (above < self.headroom[hits.points]))
        for hit in overhead[np.lexsort((above[overhead], hits.points[overhead]))][:1]:
            index = int(hits.points[hit])
            yield self._ceiling(index, above[hit], self._at(index) + above[hit] * UP)

        underfoot = np.abs(above) < _SAME_HEIGHT
        forbidden = hits.points[underfoot & self.ground.solids.have_role(hits.faces, Role.OBSTACLE)]
        for index in np.sort(forbidden)[:1].tolist():
            yield _Fault(index, self._at(index), "an obstacle is in the way", "move it", "{} is marked as an obstacle")

        facets = np.zeros(len(self.points))
        facets[hits.points[underfoot]] = hits.slopes[underfoot]
        yield from self._slopes(facets > STEEPEST)

    def walls(self) -> Iterator[_Fault]:
        leg = self.ground.body.leg
        brush = _BRUSH * leg
        distances = arc_lengths(self.points)
        fine = np.append(np.arange(0, distances[-1], brush), distances[-1])
        nearest = np.minimum(np.searchsorted(distances, fine), len(self.points) - 1)
        line = np.interp(fine, distances, self.points)
        floors = np.maximum(self.heights[nearest], self.heights[np.maximum(nearest - 1, 0)])
        for first in range(0, len(line), _CHUNK):
            part = slice(first, first + _CHUNK)
            if not len(faces := walls_among(self.ground.solids.near(line[part], brush))):
                continue
            posts = Posts.of(faces, brush, line[part].mean(), (_CHUNK + 2) * brush)
            gaps = np.abs(posts.points - line[part, None])
            gaps[posts.bottom >= (floors[part] + self.headroom[nearest[part]])[:, None]] = np.inf
            barring = (gaps < brush) & (posts.top > floors[part, None] + REACH * leg)
            for row in np.flatnonzero(barring.any(axis=1))[:1]:
                index = max(int(nearest[first + row]) - 1, 0)
                around = gaps[row] < _AROUND * brush
                yield self._wall(index, floors[first + row], posts, int(barring[row].argmax()), around)
                return

    def _wall(self, index: int, floor: float, posts: Posts, met: int, around: Mask) -> _Fault:
        """The posts `around` the one that is `met` tell a wall from a lintel and from a high step."""
        ground = self.ground
        surface = raised(posts.points[met], (max(posts.bottom[met], floor) + posts.top[met]) / 2)
        room = posts.bottom[around & (posts.top > floor + ground.step)].min() - floor
        if room > _LOWEST_CEILING * ground.body.leg:
            return self._ceiling(index, room, surface)
        if (rise := posts.top[around].max() - floor) < _LOWEST_WALL * ground.body.leg:
            return self._step(index, rise, surface)
        return _Fault(index, surface, "a wall is in the way", "move or open it", "{} is in the way", Obstruction.WALL)

    def _slopes(self, steep: Mask) -> Iterator[_Fault]:
        """Stairs rise faster than any slope, but on level faces; gravel has `steep` faces, but does not rise."""
        heights = self.heights
        distances = arc_lengths(self.points)
        span = _GRADE_SPAN * self.ground.body.leg
        ahead = np.minimum(np.searchsorted(distances, distances + span), len(heights) - 1)
        counts = np.append(0, np.cumsum(steep))
        mostly = counts[ahead + 1] - counts[:-1] > _MOSTLY * np.maximum(
            ahead + 1 - np.arange(len(heights)), _FEWEST_FACETS
        )
        for index in np.flatnonzero(mostly & steep).tolist():
            if (slope := self._slope_round(index, ahead[index])) > STEEPEST:
                fault = f"is too steep ({math.degrees(math.atan(slope)):.0f} degrees)"
                surface = self._at((index + ahead[index]) // 2)
                yield _Fault(index, surface, f"the ground {fault}", "keep slopes to 30 degrees", f"{{}} {fault}")
                break
        grades = np.abs(heights[ahead] - heights) / np.maximum(distances[ahead] - distances, span)
        for index in np.flatnonzero(grades > STEEPEST_STAIRS)[:1]:
            if np.abs(np.diff(heights[index : ahead[index] + 1])).max() <= self.ground.step:
                last = int(ahead[index])
                named = "the steps of {} are too steep"
                yield _Fault(last, self._at(last), "the steps are too steep", "make their treads deeper", named)

    def _slope_round(self, first: int, last: int) -> float:
        """Over a stretch, along it and across it together."""
        start = self.points[first]
        height = self.heights[first]
        half = (self.points[last] - start) / 2
        shares = np.arange(2 * _SLOPE_POINTS + 1) / _SLOPE_POINTS
        aside = 1j * shares[: _SLOPE_POINTS + 1]
        lines = (start + line * half for line in (shares, aside, -aside))
        onward, left, right = (np.nan_to_num(self.ground.along(line, height)[-1] - height) for line in lines)
        return math.hypot(onward / 2, min(abs(left), abs(right))) / max(abs(half), 1e-9)

    def _step(self, index: int, rise: float, surface: Reals) -> _Fault:
        step = f"a step of {self.ground.length_text(abs(rise))}"
        fault, way = ("is too high", "onto") if rise > 0 else ("is too deep", "off")
        remedy = f"keep steps under {self.ground.length_text(self.ground.step)}"
        kind = Obstruction.OTHER if rise > 0 else Obstruction.BRINK
        return _Fault(index, surface, f"{step} {fault}", remedy, f"{step} {way} {{}} {fault}", kind)

    def _ceiling(self, index: int, room: float, surface: Reals) -> _Fault:
        cause = f"there is no headroom ({self.ground.length_text(room)})"
        remedy = f"leave {self.ground.length_text(self.headroom[index])} above the ground"
        return _Fault(index, surface, cause, remedy, f"{cause} under {{}}")

    def _at(self, index: int) -> Reals:
        return raised(self.points[index], self.heights[index])
