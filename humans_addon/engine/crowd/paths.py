"""The lanes in which a crowd walks along curves. Lines are `[points, 3]`."""

import cmath
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Reals, length, vectors
from ..maths.lines import arc_lengths, divided
from ..maths.plane import flattened
from ..maths.signals import blur
from .field import GRAIN, ROOM, Field

_BACK = 0.4  # metres to the right, at least, on the way back along an open path
_JOINING = 2.0  # metres along a path, at which someone beside it joins it
_NARROWING = 1.0, 0.7, 0.45, 0.2  # shares of a lane's distance from its path, which are tried between walls


@dataclass(frozen=True, eq=False)
class RoundTrip:
    """Once about a closed path, or to the end of an open one and back, keeping to the right."""

    points: Reals
    outward: int  # how many of them lie on the way out

    @classmethod
    def of(cls, line: Reals, closed: bool, aside: float) -> "RoundTrip":
        line = divided(np.concatenate([line, line[: int(closed)]]), GRAIN)
        rim = 20 * closed
        padded = np.take(flattened(line), np.arange(-rim, len(line) + rim), mode="wrap")
        tangents = blur(np.gradient(padded), 12)[rim : rim + len(line)]
        tangents /= np.maximum(np.abs(tangents), 1e-9)
        right = vectors(tangents.imag, -tangents.real, 0.0)
        out = line + aside * right
        back = line - math.copysign(max(abs(aside), _BACK), aside) * right
        points = divided(out if closed else np.concatenate([out, back[::-1], out[:1]]), GRAIN)
        return cls(points, len(points) // (1 if closed else 2))

    def onward(self, index: int, metres: float) -> Reals:
        return np.take(self.points, index + np.arange(math.ceil(metres / GRAIN) + 2), axis=0, mode="wrap")


@dataclass(frozen=True, eq=False)
class Paths:
    lines: Sequence[tuple[Reals, bool]]  # each with whether it is closed
    width: float
    one_way: bool
    field: Field | None

    def anywhere(self, metres: float, radius: float, dice: random.Random) -> Reals:
        """A line for a party of that radius, from any place on any of the paths."""
        ((line, closed),) = dice.choices(self.lines, [arc_lengths(line)[-1] for line, _ in self.lines])
        lane = self._lane(line[:: 1 if self.one_way or dice.random() < 0.5 else -1], closed, radius, dice)
        return lane.onward(dice.randrange(lane.outward), metres)

    def join(self, start: Reals, heading: float, metres: float, radius: float, dice: random.Random) -> Reals:
        """From a position to the nearest path, and along it the way that the party faces."""
        line, closed = min(self.lines, key=lambda each: length(divided(each[0], GRAIN) - start).min())
        even = divided(line, GRAIN)
        forward = (np.gradient(flattened(even))[length(even - start).argmin()] / cmath.rect(1, heading)).real >= 0
        lane = self._lane(line[:: 1 if self.one_way or forward else -1], closed, radius, dice)
        nearest = int(length(lane.points[: lane.outward] - start).argmin())
        return np.vstack([start, lane.onward(nearest + round(_JOINING / GRAIN), metres)])

    def _lane(self, line: Reals, closed: bool, radius: float, dice: random.Random) -> RoundTrip:
        """Its side narrows until it is clear of the walls."""
        aside = max(self.width / 2 - radius, 0.0) * dice.uniform(-1.0 if self.one_way else 0.1, 1.0)
        for share in _NARROWING:
            lane = RoundTrip.of(line, closed, share * aside)
            if not self.field or self.field.room(flattened(lane.points), lane.points[:, 2]).min() >= 0.8 * ROOM:
                break
        return lane
