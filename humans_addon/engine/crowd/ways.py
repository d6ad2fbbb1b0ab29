"""Where each member would walk if it were alone: over an area, or along a path."""

import cmath
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..errors import JobError
from ..maths.arrays import Array, Reals
from ..maths.lines import arc_lengths, divided
from ..maths.signals import blur
from .field import Field
from .steering import STEP

_SPACING = 1.0  # metres between two members at the start
_ROOM = 0.55  # and from a way to any wall or edge
_TRIES = 400
_GRAIN = 0.1  # metres between a line's points
_SLOWEST = 0.3  # metres a second


def wander(field: Field, start: complex, heading: float | None, length: float, dice: random.Random) -> Reals:
    """A line of long, straight legs with gentle turns. It turns back only where nothing else is free."""
    points, gone = [start], 0.0
    ahead = dice.uniform(0, math.tau) if heading is None else heading
    steps = np.arange(1, 151) * 0.2
    while gone < length:
        turns = np.linspace(-math.pi, math.pi, 24, endpoint=False) + dice.uniform(0, math.tau / 24)
        rays = points[-1] + np.exp(1j * (ahead + turns))[:, None] * steps
        wanted = np.minimum(field.room(np.array(points[-1])) + 0.3 * steps, _ROOM)
        clear = np.logical_and.accumulate(field.room(rays) >= wanted, axis=1).sum(1) * steps[0]
        if not clear.max():
            break
        weights = clear**2 * np.exp(-0.45 * turns**2)  # by the floor that lies that way, or all would hug the edge
        (best,) = dice.choices(range(len(turns)), weights.tolist())
        leg = max(clear[best] * dice.uniform(0.5, 0.92), steps[0])
        ahead, gone = ahead + turns[best], gone + leg
        points.append(points[-1] + cmath.rect(leg, ahead))
    return np.array(points)


def scatter_over(field: Field, count: int, taken: Sequence[complex], dice: random.Random) -> list[complex]:
    places = field.places(_ROOM)
    spread = _Spread(taken, count, field)
    if not len(places):
        raise JobError("the area has no floor with room to walk; make it larger, or lay it over the world's ground")
    return [complex(spread.take(lambda: places[[dice.randrange(len(places))]])[0]) for _ in range(count)]


@dataclass(frozen=True, eq=False)
class RoundTrip:
    """A round trip: once about a closed path, or to the end of an open one and back, keeping to the right."""

    points: Array

    @classmethod
    def of(cls, line: Array, closed: bool, aside: float) -> "RoundTrip":
        line = divided(np.append(line, line[: int(closed)]), _GRAIN)
        rim = 20 * closed
        padded = np.take(line, np.arange(-rim, len(line) + rim), mode="wrap")
        tangents = blur(np.gradient(padded), 12)[rim : rim + len(line)]
        right = -1j * tangents / np.maximum(np.abs(tangents), 1e-9)
        if closed:
            return cls(divided(line + aside * right, _GRAIN))
        back = math.copysign(max(abs(aside), 0.4), aside)
        out = line + aside * right
        return cls(divided(np.concatenate([out, (line - back * right)[::-1], out[:1]]), _GRAIN))

    def onward(self, index: int, length: float) -> Array:
        return np.take(self.points, index + np.arange(math.ceil(length / _GRAIN) + 2), mode="wrap")


@dataclass(frozen=True, eq=False)
class Paths:
    lines: Sequence[tuple[Array, bool]]  # each with whether it is closed
    width: float
    one_way: bool
    field: Field | None

    def scatter(self, lengths: Sequence[float], taken: Sequence[complex], dice: random.Random) -> list[Array]:
        """A line of each length, from places that are spread evenly over all the paths."""
        sizes = [arc_lengths(line)[-1] for line, _ in self.lines]
        spread = _Spread(taken, len(lengths), self.field)

        def draw(length: float) -> Array:
            ((line, closed),) = dice.choices(self.lines, sizes)
            lane = self._lane(line[:: 1 if self.one_way or dice.random() < 0.5 else -1], closed, dice)
            return lane.onward(dice.randrange(len(lane.points) // (1 if closed else 2)), length)

        return [spread.take(partial(draw, length)) for length in lengths]

    def join(self, place: complex, heading: float, length: float, dice: random.Random) -> Array:
        """From a place to the nearest path, and along it the way that the member faces."""
        line, closed = min(self.lines, key=lambda each: np.abs(divided(each[0], _GRAIN) - place).min())
        even = divided(line, _GRAIN)
        forward = (np.gradient(even)[np.abs(even - place).argmin()] / cmath.rect(1, heading)).real >= 0
        lane = self._lane(line[:: 1 if self.one_way or forward else -1], closed, dice)
        nearest = int(np.abs(lane.points[: len(lane.points) // (1 if closed else 2)] - place).argmin())
        return np.append(place, lane.onward(nearest + round(2.0 / _GRAIN), length))

    def _lane(self, line: Array, closed: bool, dice: random.Random) -> RoundTrip:
        """Its side narrows until it is clear of the walls."""
        aside = self.width / 2 * dice.uniform(-1.0 if self.one_way else 0.1, 1.0)
        for share in (1.0, 0.7, 0.45, 0.2):
            lane = RoundTrip.of(line, closed, share * aside)
            if not self.field or self.field.room(lane.points).min() >= 0.8 * _ROOM:
                break
        return lane


def timed(line: Array, speed: float, steps: int, field: Field | None) -> Array:
    """Where a walker is at each step. It rounds the corners, and slows on slopes and stairs."""
    line = divided(line, _GRAIN)
    speeds = np.full(len(line), speed)
    if field and len(line) > 2:
        rises = np.nan_to_num(np.diff(field.height(line), prepend=np.nan))
        speeds = np.maximum(speed / (1 + 2.2 * np.abs(blur(rises, 8)) / _GRAIN), min(_SLOWEST, speed))
    times = np.append(0.0, np.cumsum(np.abs(np.diff(line)) / speeds[1:]))
    places = np.interp(np.arange(steps) * STEP, times, line)
    rim = 10  # the start is continued backward, so that rounding does not shift it
    return blur(np.append(places[0] - np.arange(rim, 0, -1) * (places[1] - places[0]), places), rim)[rim:]


class _Spread:
    """Accepts lines whose starts keep their distance from each other and from the walls."""

    def __init__(self, taken: Sequence[complex], count: int, field: Field | None) -> None:
        self._taken = np.array(taken, complex)
        self._count = count
        self._field = field
        self._given = 0

    def take(self, draw: Callable[[], Array]) -> Array:
        for _ in range(_TRIES):
            line = draw()
            free = not self._field or self._field.room(line[0]) >= _ROOM
            if free and (np.abs(self._taken - line[0]) >= _SPACING).all():
                self._taken, self._given = np.append(self._taken, line[0]), self._given + 1
                return line
        raise JobError(f"there is room for only {self._given} of {self._count} characters; ask for fewer, or give more")
