"""The ground as one body meets it, in that body's frame. Points on it are complex: x + 1j * y."""

import copy
import math
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ..body.body import Body
from ..errors import GroundError
from ..maths.arrays import Complexes, Reals, point_of
from ..maths.lines import arc_lengths
from .solids import Solids
from .world import World

STEEPEST = math.tan(math.radians(34))  # a slope of 30 degrees, with room for its bumps
STEEPEST_STAIRS = 1.35  # rise per metre over a few treads
STEP = 0.35  # legs: the highest riser
REACH = 0.4  # legs: a surface any higher above the feet is not their ground
TOUCHING = 0.1  # legs: a point this near a surface belongs to its object
_CRACK = 0.36  # legs: an ordinary step spans a gap this wide
_REMEMBERED = 20_000

Answer = TypeVar("Answer")


class Ground:
    """The world as it is when this is made. Whoever plans with it keeps it, and with it what it has worked out."""

    def __init__(self, world: World | None, body: Body) -> None:
        self.body = body
        self.level = world is None or world.triangles is None
        self.step = STEP * body.leg
        self.solids = Solids.of(world or World(), body.placement, body.size)
        self._answers: dict[Hashable, Any] = {}

    def heights(self, points: Complexes, near: Reals | float, up: float | None = None) -> Reals:
        """The highest surface at each point that is no more than `up` above `near`; NaN where there is none."""
        if self.level:
            return np.zeros(np.shape(points))
        found = self.solids.floor(points, near + (REACH * self.body.leg if up is None else up))
        return np.where(found > -np.inf, found, np.nan)

    def along(self, points: Complexes, start: float) -> Reals:
        """The ground under a line of close points, followed from the height `start`. Narrow cracks are bridged."""
        if self.level:
            return np.zeros(len(points))
        columns: list[list[float]] = [[] for _ in points]
        hits = self.solids.index.hits(np.asarray(points, complex))
        for index, surface in zip(hits.points.tolist(), hits.heights.tolist(), strict=True):
            columns[index].append(surface)
        distances = arc_lengths(points).tolist()
        reach = REACH * self.body.leg
        crack = _CRACK * self.body.leg

        def under(index: int, height: float) -> float:
            return max((surface for surface in columns[index] if surface <= height + reach), default=math.nan)

        def resumes(index: int, height: float) -> bool:
            while (index := index + 1) < len(points) and distances[index] - distances[firm] <= crack:
                if under(index, height) >= height - self.step:
                    return True
            return False

        found = np.empty(len(points))
        height = start
        firm = 0
        for index in range(len(points)):
            surface = under(index, height)
            if not surface >= height - self.step and resumes(index, height):
                found[index] = height
                continue
            found[index] = surface
            if not math.isnan(surface):
                height = surface
                firm = index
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

    def name_at(self, point: Reals) -> str | None:
        """Of the object that a point touches."""
        found = self.solids.object_at(point, TOUCHING * self.body.leg)
        return found.name if found else None

    def error(self, message: str, point: Reals, name: str | None = None) -> GroundError:
        """One that carries its place, and the name of the object in the way."""
        return GroundError(message, point_of(self.body.placement.to_world(point)), name)

    def place_text(self, point: Reals, name: str | None = None) -> str:
        """For a message."""
        text = self.body.placement.point_text(point)
        return f'{text} on "{name}"' if name else text

    def length_text(self, metres: float) -> str:
        """For a message."""
        return self.body.placement.length_text(metres)
