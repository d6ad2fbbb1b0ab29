"""What the errands so far have booked: how much each zone of the floor is used, and who is due in narrow places."""

from typing import NamedTuple

import numpy as np

from ..maths.arrays import Complexes, Indices, Reals
from ..maths.plane import flattened
from ..maths.signals import blur
from .field import GRAIN, STOREY, Field
from .steering import HEADROOM

# Metres.
_ZONES = 2.0, 5.0  # the widths of the zones whose use is counted
_SINGLE_FILE = 1.0  # of free floor across a way, below which two cannot pass
_SAME_PLACE = 0.8
# Seconds.
_ONCOMING, _FOLLOWING = 4.0, 1.0  # between two parties in a narrow place
_EACH = 0.9  # that it takes each member to get through

_CLIMBING = 2.9  # the further time for each metre of rise, against that for a metre on the level
_EVERY = 4  # points of a line, of which one is booked
_LEAST_USE = 0.1  # person-seconds on a square metre


class _Passage(NamedTuple):
    """The narrow part of one party's way."""

    points: Reals
    ways: Complexes
    times: Reals
    people: int


class Traffic:
    def __init__(self, field: Field) -> None:
        self._field = field
        self._usages = [_Usage(field, width) for width in _ZONES]
        self._passages: dict[int, _Passage] = {}  # by party

    def spend(self, points: Reals, seconds: float) -> None:
        """So many person-seconds at each of these."""
        spots = self._field.spots(flattened(points), points[:, 2])
        for usage in self._usages:
            usage.add(spots[spots >= 0], seconds)

    def use(self, points: Reals) -> Reals:
        """About these, against the mean."""
        spots = self._field.spots(flattened(points), points[..., 2])
        return np.where(spots < 0, 1.0, np.mean([usage.at(spots) for usage in self._usages], axis=0))

    def book(self, party: int, count: int, line: Reals, time: float, speed: float) -> None:
        """In place of that party's last way."""
        self._passages.pop(party, None)
        if passage := self._passage(count, line, time, speed):
            self._passages[party] = passage

    def is_blocked(self, party: int, count: int, line: Reals, time: float, speed: float) -> bool:
        """Whether it would meet another party in a door, or on narrow stairs."""
        if not (own := self._passage(count, line, time, speed)):
            return False
        for other in (each for number, each in self._passages.items() if number != party):
            offsets = own.points[:, None] - other.points
            is_there = (np.abs(flattened(offsets)) < _SAME_PLACE) & (np.abs(offsets[..., 2]) < STOREY)
            margins = np.where((own.ways[:, None] * other.ways.conj()).real < 0, _ONCOMING, _FOLLOWING)
            if (
                is_there & (np.abs(own.times[:, None] - other.times) < margins + _EACH * (count + other.people) / 2)
            ).any():
                return True
        return False

    def _passage(self, count: int, line: Reals, time: float, speed: float) -> _Passage | None:
        if self._field.room(flattened(line), line[:, 2]).min() >= _SINGLE_FILE:
            return None
        rises = np.abs(blur(np.gradient(line[:, 2]), _EVERY))
        times = time + np.cumsum(GRAIN + _CLIMBING * rises) / speed
        narrow = np.flatnonzero(self._field.widths(line)[1].sum(0) < _SINGLE_FILE)[::_EVERY]
        return (
            _Passage(line[narrow], np.gradient(flattened(line))[narrow], times[narrow], count) if len(narrow) else None
        )


class _Usage:
    def __init__(self, field: Field, width: float) -> None:
        offsets = field.positions - field.positions[field.free].min(0)
        cells = np.floor(offsets / [width, width, HEADROOM]).astype(np.int64)
        self._zones = np.unique(cells @ [1 << 40, 1 << 20, 1], return_inverse=True)[1].ravel()
        areas = np.bincount(self._zones, field.free) * field.floors.grid.cell**2
        self._area = float(areas.sum())
        self._areas = np.maximum(areas, width**2 / 4)
        self._seconds = np.zeros(len(areas))

    def add(self, spots: Indices, seconds: float) -> None:
        np.add.at(self._seconds, self._zones[spots], seconds)

    def at(self, spots: Indices) -> Reals:
        zones = self._zones[spots]
        return self._seconds[zones] / self._areas[zones] / max(self._seconds.sum() / self._area, _LEAST_USE)
