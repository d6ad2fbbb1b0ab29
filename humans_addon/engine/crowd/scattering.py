"""Starting places that are spread evenly, and keep their distance from each other and from the walls."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from ..errors import JobError
from ..maths.arrays import Reals
from ..maths.plane import flat, flattened
from .field import ROOM, Field
from .steering import HEADROOM

_SPACING = 1.0  # metres between two strangers
_SEATED = 0.7  # and between two who sit
_TRIES = 400
_CHOICES = 3  # of which the loneliest is taken


class CrowdedError(JobError):
    """There is no room for the next party."""


class Spread:
    def __init__(self, taken: Sequence[complex], count: int, field: Field | None) -> None:
        """For `count` members, beside those who stand on the `taken` places."""
        self._discs = np.array([(place.real, place.imag, 0.0, 0.0) for place in taken]).reshape(-1, 4)  # with radii
        self._count = count
        self._field = field
        self._given = 0

    def take(self, draw: Callable[[], Reals], count: int, radius: float) -> Reals:
        """One of the `[points, 3]` that are drawn, at whose first a party of that many and that radius may start."""
        found: list[tuple[float, Reals]] = []
        for _ in range(_TRIES):
            line = draw()
            is_free = not self._field or self._field.room(flat(line[0]), line[0, 2]) >= ROOM + radius
            if is_free and (gap := self._gap(line[0]) - radius) >= _SPACING:
                found.append((gap, line))
            if len(found) == _CHOICES:
                break
        if not found:
            room = f"room for only {self._given} of {self._count} characters"
            raise CrowdedError(f"there is {room}; ask for fewer, or give more")
        _, line = max(found, key=lambda entry: entry[0])
        self._add(line[:1], count, radius)
        return line

    def admit(self, points: Sequence[Reals] | Reals, count: int | None = None, radius: float = 0.0) -> bool:
        """Takes these very positions, if they are free."""
        is_free = all(self._gap(point) - radius >= _SEATED for point in points)
        if is_free:
            self._add(np.array(points), count or len(points), radius)
        return is_free

    def _gap(self, point: Reals) -> float:
        discs = self._discs[np.abs(self._discs[:, 2] - point[2]) < HEADROOM]
        return float((np.abs(flattened(discs) - flat(point)) - discs[:, 3]).min(initial=np.inf))

    def _add(self, points: Reals, count: int, radius: float) -> None:
        self._discs = np.vstack([self._discs, np.column_stack([points, np.full(len(points), radius)])])
        self._given += count


def somewhere(field: Field, dice: random.Random) -> Reals:
    """`[1, 3]` on the free floor."""
    return field.positions[field.roomy[[dice.randrange(len(field.roomy))]]]
