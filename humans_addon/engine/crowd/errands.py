"""Where a party goes next over an area, and what it does there. It prefers the floor that has been used least."""

import cmath
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import JobError
from ..maths.arrays import Complexes, Indices, Mask, Reals, length
from ..maths.lines import arc_lengths
from ..maths.plane import ahead, flat, flattened
from ..maths.signals import blur, erode, ramp
from ..scene.seats import Seat
from .field import GRAIN, ROOM, STOREY, Field
from .guides import ABREAST
from .seating import APPROACH
from .steering import HEADROOM

# Metres.
CIRCLES = 0.0, 0.48, 0.6, 0.7  # the radius on which so many stand together
_STANDING_ROOM = 0.7  # from anyone who stands to a wall or a step, so that no door or stair is blocked
_PASSAGE = 1.45  # and to someone of another party, so that a third can pass between them
_LEG = 3.0, 26.0  # the least and the most from one goal to the next
_ZONES = 2.0, 5.0  # the widths of the zones whose use is counted
_TOGETHER = 1.3  # between the seats of two who sit together
_GATHERING = 7.0  # from a destination, beyond which nobody is at it
_KEEPING_RIGHT = np.array([0.0, 0.12, 0.25, 0.38])  # of a routed way's middle

# Seconds: the least and the most.
_STANDING = (3.0, 9.0), (7.0, 16.0)  # alone, and in company
_SITTING = 15.0, 45.0
_CREDIT = 3.0  # of everyone's walking, whose pauses may be taken in advance

_VISITS = 0.7  # the share of errands that lead to one of the user's destinations, if there are any
_CLIMBS = 0.45  # and of those that may lead to another storey; more would jam the stairs
_SLOPE = 0.1  # rise per metre, up to which a goal is on the same storey
_STAIRS = 3.0  # metres of walking for each of height
_TURNING_BACK = math.radians(70)
_LAST_POINTS = 10  # of a leg, which give its last heading
_DRAWS, _CANDIDATES, _LOOKS = 160, 32, 12  # places, those of them that are weighed, and points on the way to each
# A candidate's costs, against one for a way over floor of the mean use.
_AT_THE_GOAL = 0.7
_TURNING = 0.03, 0.3  # per square radian: from a stand, and in stride
_FURTHER = 0.05  # less for each metre
_WHIM = 0.15


@dataclass(frozen=True, eq=False)
class Stop:
    """Where a party stands or sits."""

    centre: Reals  # [3]
    places: Complexes  # one for each member
    seconds: float
    face: complex | None = None  # what they turn to
    seats: tuple[Seat, ...] = ()  # one before each of the places


@dataclass(frozen=True, eq=False)
class Errand:
    line: Reals  # [points, 3]
    stop: Stop | None  # None: it walks on past the clip's end


@dataclass(frozen=True)
class Habits:
    people: int
    standing: float  # the share of their time on foot
    sitters: int  # how many at once, at most


class Town:
    """The area, with the stops that parties have claimed."""

    def __init__(
        self, field: Field, habits: Habits, seats: Sequence[Seat], sights: dict[str, Reals], dice: random.Random
    ) -> None:
        """`sights` are the user's destinations, by name."""
        self.field = field
        self.habits = habits
        self.stops: dict[int, Stop] = {}  # by party
        self._seats = seats
        self._dice = dice
        self._size = field.graph.ground.body.size
        self._sights = [(flat(point), self._spots_at(name, point)) for name, point in sights.items()]
        self._reach = min(_LEG[1], abs(complex(*field.floors.grid.shape)) * field.floors.grid.cell)
        self._usages = [_Usage(field, width) for width in _ZONES]
        self._owed = 0.0  # person-seconds of standing

    def errand(
        self, party: int, count: int, start: Reals, heading: float, speed: float, left: float, is_walking: bool
    ) -> Errand | None:
        """For `count` people with so many seconds `left`. None if they have nowhere to go."""
        before = self.stops.pop(party, None)
        may_sit = not (before and before.seats)
        found = (may_sit and self._to_seats(count, start)) or self._on_foot(
            count, start, heading, speed, left, is_walking
        )
        if found is None:
            self.stops |= {party: before} if before else {}
            return None
        self._count(found.line[: round(left * speed / GRAIN) + 1], count * GRAIN / speed)
        if found.stop:
            self.claim(party, found.stop, left - len(found.line) * GRAIN / speed)
        return found

    def claim(self, party: int, stop: Stop, left: float) -> None:
        self.stops[party] = stop
        self._count(stop.centre[None], len(stop.places) * max(min(stop.seconds, left), 0.0))

    def standing_seconds(self, count: int) -> float:
        return self._dice.uniform(*_STANDING[count > 1])

    def circle(self, centre: Reals, count: int, heading: float, seconds: float, sight: complex | None = None) -> Stop:
        """Those who walk on the outside go on a little, and turn to the others. At a sight, all stay side by side."""
        if sight is not None:
            side = 1j * cmath.rect(1, cmath.phase(sight - flat(centre))) * 2 * ABREAST[1][0].imag
            return Stop(centre, flat(centre) + side * (np.arange(count) - (count - 1) / 2), seconds, sight)
        angles = heading + math.pi + math.tau / count * (np.arange(count) - (count - 1) / 2)
        places = flat(centre) + CIRCLES[count - 1] * np.exp(1j * angles)
        face = flat(centre) + CIRCLES[1] * ahead(heading) * (count == 2)  # two stand at an angle, not face to face
        return Stop(centre, places, seconds, face if count > 1 else None)

    def on_seats(self, seats: Sequence[Seat]) -> Stop:
        points = np.array([self._approach(seat) for seat in seats])
        return Stop(points.mean(0), flattened(points), self._dice.uniform(*_SITTING), None, tuple(seats))

    def free_seats(self, count: int, near: Reals | None = None) -> list[Seat]:
        """Side by side for all of a party, if it may sit."""
        taken = [seat for stop in self.stops.values() for seat in stop.seats]
        if len(taken) + count > self.habits.sitters or count > 2:
            return []
        free = [seat for seat in self._seats if seat not in taken and self._is_clear(seat)]
        rows = [[seat] for seat in free]
        if count == 2:
            rows = [[a, b] for number, a in enumerate(free) for b in free[:number] if _are_together(a, b)]
        if near is not None:
            patch = self.field.patch(near)
            rows = [row for row in rows if self.field.patch(self._approach(row[0])) == patch]
            rows = sorted(rows, key=lambda row: _distance(row[0].point(0.0, row[0].floor) - near))[:3]
        return self._dice.choice(rows) if rows else []

    def has_room(self, point: Reals, count: int) -> bool:
        return bool(self._may_stand(self.field.spots(flattened(point[None]), point[2]), count)[0])

    def sight_at(self, count: int) -> tuple[Reals, complex] | None:
        """A free place at one of the user's destinations, and that destination's own."""
        if not self._sights or self._dice.random() > _VISITS:
            return None
        sight, spots = self._dice.choice(self._sights)
        spots = spots[self._may_stand(spots, count, ABREAST[1][0].imag * (count - 1))][:_DRAWS]
        return (self.field.positions[self._dice.choice(spots.tolist())], sight) if len(spots) else None

    def _to_seats(self, count: int, start: Reals) -> Errand | None:
        if not (seats := self.free_seats(count, start)):
            return None
        stop = self.on_seats(seats)
        line = self._way(start, stop.centre)
        return Errand(line, stop) if line is not None and len(line) * GRAIN > _LEG[0] else None

    def _on_foot(
        self, count: int, start: Reals, heading: float, speed: float, left: float, is_walking: bool
    ) -> Errand | None:
        """From goal to goal, until the crowd is owed a pause. Rather than turn back in stride, people take it early."""
        ratio = self.habits.standing / (1 - self.habits.standing)
        seconds = self.standing_seconds(count)
        legs: list[Reals] = []
        walked = 0.0
        goal = self._goal(count, start, heading, _TURNING[is_walking])
        while goal and (leg := self._way(start, goal[0])) is not None:
            legs.append(leg)
            start, sight = goal
            heading = cmath.phase(flat(leg[-1] - leg[max(-len(leg), -_LAST_POINTS)]))
            walked += len(leg) * GRAIN / speed
            if walked > left:
                return Errand(np.concatenate(legs), None)
            self._owed += count * ratio * len(leg) * GRAIN / speed
            goal = self._goal(count, start, heading, _TURNING[True])
            turns_back = not goal or abs(cmath.phase(flat(goal[0] - start) / ahead(heading))) > _TURNING_BACK
            is_due = self._owed > (-_CREDIT * ratio * self.habits.people if turns_back else count * seconds)
            if ratio and (sight is not None or (is_due and self.has_room(start, count))):
                seconds = max(seconds, min(walked * ratio, self._owed / count))
                self._owed -= count * seconds
                return Errand(np.concatenate(legs), self.circle(start, count, heading, seconds, sight))
        return Errand(np.concatenate(legs), self.circle(start, count, heading, seconds)) if legs else None

    def _goal(self, count: int, start: Reals, heading: float, turning: float) -> tuple[Reals, complex | None] | None:
        """A position, and the destination that it is at. `turning` is the cost of a square radian."""
        field, dice = self.field, self._dice
        patch = field.patch(start)
        visit = self.sight_at(count)
        if visit and _distance(visit[0] - start) > _GATHERING and field.patch(visit[0]) == patch:
            return visit
        draws = np.array([dice.random() for _ in range(4 * _DRAWS)]).reshape(4, -1)
        least = min(_LEG[0], self._reach / 4)
        places = flat(start) + (least + (self._reach - least) * draws[0] ** 1.5) * np.exp(1j * math.tau * draws[1])
        spots = field.spots_on(places, (draws[2] * len(field.layers)).astype(np.intp))
        is_good = (spots >= 0) & (field.patches[spots] == patch)
        stays_on_its_storey = np.abs(field.positions[spots, 2] - start[2]) < STOREY + _SLOPE * np.abs(
            places - flat(start)
        )
        preferences = field.rooms[spots] >= ROOM, field.level_rooms[spots] >= ROOM, self._may_stand(spots, count)
        for better in (*preferences, stays_on_its_storey | (dice.random() < _CLIMBS)):
            is_good &= better if (is_good & better).any() else True
        if not len(chosen := np.flatnonzero(is_good)[:_CANDIDATES]):
            return None
        goals = field.positions[spots[chosen]]
        lines = np.linspace(start, goals, _LOOKS + 1)[1:]
        under = field.spots(flattened(lines), lines[..., 2])
        use = np.where(under < 0, 1.0, self._crowding(under))
        turns = np.angle(flattened(goals - start) / ahead(heading))
        costs = use.mean(0) + _AT_THE_GOAL * use[-1] + turning * turns**2 + _WHIM * draws[3, chosen]
        costs -= _FURTHER * np.minimum(length(goals - start), _LEG[1] / 2)
        return goals[costs.argmin()], None

    def _way(self, start: Reals, goal: Reals) -> Reals | None:
        """Those who meet on stairs or in a passage keep to the right."""
        if (line := self.field.way(start, goal)) is None or (
            self.field.room(flattened(line), line[:, 2]) >= ROOM + 0.2
        ).all():
            return line
        places = flattened(line)
        right = -1j * np.exp(1j * np.angle(blur(np.gradient(places), 8)))
        is_free = self.field.room(places + _KEEPING_RIGHT[:, None] * right, line[:, 2]) >= ROOM / 2
        aside = _KEEPING_RIGHT[np.maximum(np.logical_and.accumulate(is_free).sum(0) - 1, 0)]
        gone = arc_lengths(places)
        places = places + right * blur(erode(aside, 10), 10) * ramp(gone / _LEG[0]) * ramp((gone[-1] - gone) / _LEG[0])
        return np.column_stack([places.real, places.imag, line[:, 2]])

    def _may_stand(self, spots: Indices, count: int, radius: float | None = None) -> Mask:
        radius = CIRCLES[count - 1] if radius is None else radius
        points = self.field.positions[spots]
        is_free = self.field.level_rooms[spots] >= radius + _STANDING_ROOM
        taken = [(place, stop.centre[2]) for stop in self.stops.values() for place in stop.places]
        taken += [(seat.edge + APPROACH / 2 * ahead(seat.heading), seat.floor) for seat in self._seats]
        if taken:
            places, heights = np.array(taken).T
            is_near = np.abs(flattened(points)[:, None] - places) < radius + _PASSAGE
            is_free &= ~(is_near & (np.abs(points[:, 2:] - heights.real) < STOREY)).any(1)
        return is_free

    def _approach(self, seat: Seat) -> Reals:
        return seat.point(APPROACH * self._size, seat.floor)

    def _is_clear(self, seat: Seat) -> bool:
        """Whether nobody stands before it."""
        approach = self._approach(seat)
        standing = (
            stop for stop in self.stops.values() if not stop.seats and abs(stop.centre[2] - seat.floor) < STOREY
        )
        return all(np.abs(stop.places - flat(approach)).min() > APPROACH for stop in standing)

    def _count(self, points: Reals, seconds: float) -> None:
        """So many person-seconds are spent at each of these."""
        spots = self.field.spots(flattened(points), points[:, 2])
        for usage in self._usages:
            usage.add(spots[spots >= 0], seconds)

    def _crowding(self, spots: Indices) -> Reals:
        return np.mean([usage.at(spots) for usage in self._usages], axis=0)

    def _spots_at(self, name: str, point: Reals) -> Indices:
        """Those on which one can stand at a destination, the nearest first."""
        field = self.field
        spots = np.flatnonzero(field.level_rooms >= _STANDING_ROOM)
        distances = _distance(field.positions[spots] - point, 1.0)
        if not len(spots) or distances.min() > 2 * _GATHERING:
            raise JobError(f'the destination "{name}" is not on or beside the free floor of the area; move it there')
        floor = field.floors.heights[spots[distances.argmin()]]
        is_near = (distances < distances.min() + _GATHERING) & (np.abs(field.floors.heights[spots] - floor) < STOREY)
        is_near &= np.abs(flattened(field.positions[spots] - point)) > _PASSAGE
        return spots[is_near][np.argsort(distances[is_near], kind="stable")]


class _Usage:
    """How much each zone of the floor is used, by the errands so far."""

    def __init__(self, field: Field, width: float) -> None:
        cells = np.floor((field.positions - field.positions[field.free].min(0)) / [width, width, HEADROOM]).astype(
            np.int64
        )
        self._zones = np.unique(cells @ [1 << 40, 1 << 20, 1], return_inverse=True)[1].ravel()
        areas = np.bincount(self._zones, field.free) * field.floors.grid.cell**2
        self._area = float(areas.sum())
        self._areas = np.maximum(areas, width**2 / 4)
        self._seconds = np.zeros(len(areas))

    def add(self, spots: Indices, seconds: float) -> None:
        np.add.at(self._seconds, self._zones[spots], seconds)

    def at(self, spots: Indices) -> Reals:
        """Against the mean."""
        zones = self._zones[spots]
        return self._seconds[zones] / self._areas[zones] / max(self._seconds.sum() / self._area, 0.1)


def _distance(offsets: Reals, climbing: float = _STAIRS) -> Reals:
    return np.abs(flattened(offsets)) + climbing * np.abs(offsets[..., 2])


def _are_together(one: Seat, other: Seat) -> bool:
    is_near = abs(one.edge - other.edge) < _TOGETHER and abs(one.floor - other.floor) < STOREY
    return is_near and math.cos(one.heading - other.heading) > 0.9
