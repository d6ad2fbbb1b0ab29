"""Where parties stand and sit, and which of those places are taken."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import JobError
from ..maths.arrays import Complexes, Indices, Mask, Reals, length
from ..maths.plane import ahead, bearing, flat, flattened
from ..scene.seats import Seat
from .field import STOREY, Field
from .formation import Formation
from .seating import APPROACH

# Metres.
GATHERING = 7.0  # from a destination, beyond which nobody is at it
_STANDING_ROOM = 0.7  # from anyone who stands to a wall or a step, so that no door or stair is blocked
_PASSAGE = 1.45  # and to someone of another party, so that a third can pass between them
_TOGETHER = 1.3  # between the seats of two who sit together

_STANDING = (3.0, 9.0), (7.0, 16.0)  # seconds, the least and the most: alone, and in company
_SITTING = 15.0, 45.0
_VISITS = 0.6  # the share of errands that lead to one of the user's destinations, if there are any
_NEAREST_SEATS, _NEAREST_SPOTS = 3, 150  # of which one is drawn
_SAME_WAY = 0.9  # the cosine between two seats


@dataclass(frozen=True, eq=False)
class Stop:
    centre: Reals  # [3]
    places: Complexes  # one for each member
    seconds: float
    face: complex | None = None  # what they turn to
    seats: tuple[Seat, ...] = ()  # one behind each of the places


class Stops:
    def __init__(
        self, field: Field, seats: Sequence[Seat], sitters: int, destinations: Mapping[str, Reals], dice: random.Random
    ) -> None:
        """No more than so many `sitters` have a seat at once."""
        self.taken: dict[int, Stop] = {}  # by party
        self.sitters = sitters
        self._field = field
        self._seats = seats
        self._dice = dice
        self._sights = [(flat(point), self._spots_at(name, point)) for name, point in destinations.items()]

    @property
    def seated(self) -> list[Seat]:
        return [seat for stop in self.taken.values() for seat in stop.seats]

    def standing(self, centre: Reals, formation: Formation, heading: float, sight: complex | None = None) -> Stop:
        """In a circle, or side by side before a sight."""
        has_company = formation.count > 1
        seconds = self._dice.uniform(*_STANDING[has_company])
        middle = flat(centre)
        if sight is not None:
            return Stop(centre, middle + formation.in_a_row * ahead(bearing(sight - middle, 0.0)), seconds, sight)
        face = middle + formation.focus * ahead(heading) if has_company else None
        return Stop(centre, middle + formation.in_a_circle * ahead(heading), seconds, face)

    def sitting(self, count: int, near: Reals | None = None) -> Stop | None:
        """On free seats side by side, if the party may sit."""
        seated = self.seated
        if len(seated) + count > self.sitters or count > 2:
            return None
        free = [seat for seat in self._seats if seat not in seated and self._is_clear(seat)]
        rows = [[seat] for seat in free]
        if count == 2:
            rows = [[a, b] for number, a in enumerate(free) for b in free[:number] if _are_together(a, b)]
        if near is not None:
            patch = self._field.patch(near)
            rows = [row for row in rows if self._field.patch(self._approach(row[0])) == patch]
            rows.sort(key=lambda row: (abs(row[0].floor - near[2]) > STOREY, abs(row[0].edge - flat(near))))
            del rows[_NEAREST_SEATS:]
        if not rows:
            return None
        seats = self._dice.choice(rows)
        points = np.array([self._approach(seat) for seat in seats])
        return Stop(points.mean(0), flattened(points), self._dice.uniform(*_SITTING), None, tuple(seats))

    def visit(self, formation: Formation) -> tuple[Reals, complex] | None:
        """Now and then, a free position at one of the user's destinations, and that destination's own place."""
        if not self._sights or self._dice.random() > _VISITS:
            return None
        sight, spots = self._dice.choice(self._sights)
        spots = spots[self.may_stand(spots, formation.reach(formation.in_a_row))][:_NEAREST_SPOTS]
        return (self._field.positions[self._dice.choice(spots.tolist())], sight) if len(spots) else None

    def has_room(self, point: Reals, formation: Formation) -> bool:
        spots = self._field.spots(flattened(point[None]), point[2])
        return bool(self.may_stand(spots, formation.reach(formation.in_a_circle))[0])

    def may_stand(self, spots: Indices, radius: float) -> Mask:
        points = self._field.positions[spots]
        is_free = self._field.level_rooms[spots] >= radius + _STANDING_ROOM
        taken = [(place, stop.centre[2]) for stop in self.taken.values() for place in stop.places]
        taken += [(seat.edge + APPROACH / 2 * ahead(seat.heading), seat.floor) for seat in self._seats]
        if taken:
            places, heights = np.array(taken).T
            is_near = np.abs(flattened(points)[:, None] - places) < radius + _PASSAGE
            is_free &= ~(is_near & (np.abs(points[:, 2:] - heights.real) < STOREY)).any(1)
        return is_free

    def _approach(self, seat: Seat) -> Reals:
        return seat.point(APPROACH * self._field.size, seat.floor)

    def _is_clear(self, seat: Seat) -> bool:
        """Whether nobody stands before it."""
        place = flat(self._approach(seat))
        standing = (
            stop for stop in self.taken.values() if not stop.seats and abs(stop.centre[2] - seat.floor) < STOREY
        )
        return all(np.abs(stop.places - place).min() > APPROACH for stop in standing)

    def _spots_at(self, name: str, point: Reals) -> Indices:
        """Those on which one can stand at a destination, the nearest first."""
        field = self._field
        spots = np.flatnonzero(field.level_rooms >= _STANDING_ROOM)
        offsets = field.positions[spots] - point
        distances = length(offsets) + np.maximum(offsets[:, 2], 0.0)  # a sign belongs to the floor beneath it
        if distances.min(initial=np.inf) > 2 * GATHERING:
            raise JobError(f'the destination "{name}" is not on or beside the free floor of the area; move it there')
        is_near = (distances < distances.min() + GATHERING) & (np.abs(flattened(offsets)) > _PASSAGE)
        is_near &= np.abs(offsets[:, 2] - offsets[distances.argmin(), 2]) < STOREY
        return spots[is_near][np.argsort(distances[is_near], kind="stable")]


def _are_together(one: Seat, other: Seat) -> bool:
    is_near = abs(one.edge - other.edge) < _TOGETHER and abs(one.floor - other.floor) < STOREY
    return is_near and math.cos(one.heading - other.heading) > _SAME_WAY
