"""A crowd on an area, step by step: each party walks its errand, stands or sits at the end, and takes another."""

import cmath
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..maths.arrays import Complexes, Indices, Reals
from ..maths.plane import flat, flattened, raised
from ..scene.seats import Seat
from .errands import Departure, Errand, Errands
from .formation import Formation
from .guides import STEP, Guides, matched, party_guides
from .itinerary import Itinerary, Stay, facing
from .scattering import Spread, somewhere
from .seating import APPROACH
from .steering import Throng
from .stops import Stop

# Metres, on the standard leg.
_FEET = 0.25  # before a seat's edge: the middle of the room that a sitter takes
_SEATED_EYES = 0.75  # over the seat
_THERE = 0.2, 0.2  # from its place, at which a walker stops; and more for each second that it is overdue
_FURTHEST = 0.6  # from the way in to a seat, beyond which it stays standing
# Seconds.
_SITTING_DOWN = 1.2  # from there to the seat
_RISING = 1.9
_TURNING = 0.5, 0.55  # on the spot: to begin with, and for each radian
_GIVING_UP = 5.0  # without getting on, after which a party goes elsewhere
_LOOKING_AGAIN = 3.0  # after finding nowhere to go
_SHORTEST_STAY = 1.0  # of those with which the clip begins

_EYES = 0.93  # of a standing body's height
_SHARP = math.radians(55)  # before a sharper start, a walker turns on the spot
_SEATED_AT_FIRST = 0.8  # the share of the sitters who need not walk there
_AHEAD = 8  # steps along a guide, to the point that a walker sets out for


@dataclass(frozen=True, eq=False)
class People:
    """By member."""

    speeds: Reals
    radii: Reals
    statures: Reals
    parties: Sequence[list[int]]


@dataclass(eq=False)
class _Party:
    number: int
    rows: list[int]
    speed: float
    formation: Formation
    stop: Stop | None = None
    ends: Complexes | None = None  # each member's own place there
    until: float | None = None  # the end of its stay, once all have arrived
    leaves: float | None = None  # once it has its next errand
    progress: tuple[float, float] = (0.0, 0.0)  # its clock's furthest, and when that was


class Stroll:
    """Time runs from `start`, which is below zero for a warm-up, for so many `steps`. Bystanders follow the members."""

    def __init__(
        self,
        errands: Errands,
        people: People,
        bystanders: Sequence[complex],
        start: float,
        steps: int,
        dice: random.Random,
    ) -> None:
        self._errands = errands
        self._field = errands.field
        self._people = people
        self._bystanders = bystanders
        self._dice = dice
        self._time = self._start = start
        self._steps = steps
        self._size = errands.field.size
        count = len(people.speeds)
        self._parties = [
            _Party(number, rows, party_speed(people.speeds[rows]), Formation.of(people.radii[rows]))
            for number, rows in enumerate(people.parties)
        ]
        numbers = party_numbers(people.parties, len(bystanders))
        places = np.append(np.zeros(count, complex), bystanders)
        self._throng = Throng(places, np.zeros(len(places)), np.zeros(len(places)), people.radii, numbers, self._field)
        self._guides = Guides(numbers, steps)
        self._is_walking = np.zeros(len(places), bool)
        self._is_braking = np.zeros(len(places), bool)
        self._rests = places.copy()  # where each goes while it does not walk
        self._stays: list[list[Stay]] = [[] for _ in range(count)]
        for number, place in enumerate(bystanders, len(self._parties)):
            errands.stops.taken[number] = Stop(raised(place, 0.0), np.array([place]), math.inf)

    def scatter(self) -> None:
        """Parties begin all over the area, each in the middle of whatever it does."""
        stops, dice = self._errands.stops, self._dice
        spread = Spread(self._bystanders, len(self._stays), self._field)
        on_foot = []
        for party in sorted(self._parties, key=lambda party: dice.random()):
            stop = stops.sitting(len(party.rows)) if len(stops.seated) < _SEATED_AT_FIRST * stops.sitters else None
            if stop and spread.admit([seat.point(_FEET, seat.floor) for seat in stop.seats]):
                self._begin_at(party, stop)
            else:
                on_foot.append(party)
        standing = 0.0  # how many more should
        for party in sorted(on_foot, key=lambda party: -len(party.rows)):
            count = len(party.rows)
            standing += self._errands.pauses * count
            standing -= count * self._begin_on_foot(party, spread, standing > count * dice.random())

    def place(self, positions: Reals, headings: Reals, waits: Sequence[float]) -> None:
        """Members begin standing where they are, each for at least so many seconds."""
        throng, dice = self._throng, self._dice
        count = len(positions)
        throng.places[:count] = self._rests[:count] = flattened(positions)
        throng.heights[:count], throng.headings[:count] = positions[:, 2], headings
        for party in self._parties:
            stop = self._errands.stops.standing(positions[party.rows].mean(0), party.formation, 0.0)
            lingers = dice.random() < self._errands.pauses
            party.until = waits[party.rows[0]] + lingers * dice.random() * stop.seconds
            party.stop = Stop(stop.centre, throng.places[party.rows], party.until)
            self._errands.claim(party.number, party.stop, self._time)
            for row in party.rows:
                self._stays[row].append(Stay(self._time))

    def walked(self, tick: Callable[[], None]) -> list[Itinerary]:
        """From time 0 on."""
        throng = self._throng
        tracks = np.empty((len(throng.places), self._steps), complex)
        heights = np.empty(tracks.shape)
        for step in range(self._steps):
            tick()
            self._time = self._start + step * STEP
            tracks[:, step], heights[:, step] = throng.places, throng.heights
            for party in self._parties:
                self._tend(party)
            who = np.flatnonzero(self._is_walking)
            wishes = self._guides.wishes(who, throng.places[who], throng.heights[who], self._field)
            wishes.velocities[self._is_braking[who]] = 0.0
            gaps = self._rests - throng.places
            glides = gaps * np.minimum(APPROACH * STEP / _SITTING_DOWN / np.maximum(np.abs(gaps), 1e-9), 1.0)
            throng.advance(who, wishes, throng.places + glides, throng.heights)
        first = round(-self._start / STEP)
        return [Itinerary(tracks[row, first:], heights[row, first:], tuple(own)) for row, own in enumerate(self._stays)]

    def _tend(self, party: _Party) -> None:
        if party.leaves is not None:
            if self._time >= party.leaves - 1e-6:
                self._is_walking[party.rows] = True
                party.leaves = None
                party.progress = 0.0, self._time
        elif party.until is not None:
            if self._time >= party.until:
                self._get_ready(party)
        elif self._guides.overdue[party.rows].any() and party.stop:
            self._arrive(party, party.stop)
        elif (clock := self._guides.clocks[party.rows].min()) > party.progress[0] + 1 / STEP:
            party.progress = clock, self._time
        elif self._time > party.progress[1] + _GIVING_UP and self._is_walking[party.rows].all():
            party.progress = 0.0, self._time
            turned = self._throng.headings[party.rows[0]] + math.pi
            if errand := self._errand(party, self._centre(party), turned, True):
                self._guide(party, errand, self._throng.places[party.rows])

    def _arrive(self, party: _Party, stop: Stop) -> None:
        """Each brakes when it is near enough to its place, and the stay counts from when the last one stands."""
        throng = self._throng
        assert party.ends is not None
        for row, end in zip(party.rows, party.ends, strict=True):
            if not self._is_walking[row]:
                continue
            gap, overdue = abs(throng.places[row] - end), self._guides.overdue[row]
            self._is_braking[row] |= overdue > 0 and gap < _THERE[0] + _THERE[1] * overdue
            if self._is_braking[row] and abs(throng.velocities[row]) < 1e-6:
                self._settle(row, stop, int(np.abs(stop.places - end).argmin()), gap < _FURTHEST)
        if not self._is_walking[party.rows].any():
            self._gather(party, stop.seconds)

    def _settle(self, row: int, stop: Stop, slot: int, may_sit: bool) -> None:
        throng = self._throng
        seat = stop.seats[slot] if stop.seats and may_sit else None
        self._is_walking[row] = self._is_braking[row] = False
        self._rests[row] = throng.places[row] if seat is None else flat(seat.point(_FEET * self._size, 0.0))
        if seat or stop.face is not None:
            throng.headings[row] = seat.heading if seat else cmath.phase((stop.face or 0j) - throng.places[row])
        self._stays[row].append(Stay(self._time, stop.face, seat))

    def _gather(self, party: _Party, seconds: float) -> None:
        party.until = max(self._time + seconds, _SHORTEST_STAY + self._dice.random())
        faces = {row: self._face(row, self._stays[row][-1].seat) for row in party.rows}
        for row in party.rows:
            company = tuple(face for other, face in faces.items() if other != row)
            self._stays[row][-1] = replace(self._stays[row][-1], company=company)

    def _face(self, row: int, seat: Seat | None) -> Reals:
        if seat:
            return seat.point(-_FEET * self._size / 2, seat.height + _SEATED_EYES * self._size)
        return raised(self._throng.places[row], self._throng.heights[row] + _EYES * self._people.statures[row])

    def _get_ready(self, party: _Party) -> None:
        """They get up or turn to their way, and set off together."""
        throng = self._throng
        assert party.stop
        centre = party.stop.centre if party.stop.seats else self._centre(party)
        if not (errand := self._errand(party, centre, throng.headings[party.rows[0]], False)):
            party.until = self._time + _LOOKING_AGAIN
            return
        if party.stop.seats:
            errand = replace(errand, line=np.vstack([raised(throng.places[party.rows].mean(), centre[2]), errand.line]))
        guides = self._guide(party, errand, throng.places[party.rows])
        courses = np.angle(guides[:, min(_AHEAD, guides.shape[1] - 1)] - guides[:, 0])
        seconds = []
        for row, course in zip(party.rows, courses.tolist(), strict=True):
            stay = self._stays[row][-1]
            turn = abs(math.remainder(course - throng.headings[row], math.tau))
            turns = stay.seat is None and turn > _SHARP
            throng.headings[row] = course if turns else throng.headings[row]
            seconds.append(_RISING if stay.seat else (_TURNING[0] + _TURNING[1] * turn) * turns)
            self._stays[row][-1] = replace(stay, turn=course if turns else None)
        party.until = None
        party.leaves = self._time + STEP * math.ceil(max(seconds) / STEP + 1)
        for row, own in zip(party.rows, seconds, strict=True):
            self._stays[row][-1] = replace(self._stays[row][-1], end=party.leaves - own, leaves=party.leaves)

    def _errand(self, party: _Party, start: Reals, heading: float, is_walking: bool) -> Errand | None:
        departure = Departure(party.number, party.formation, party.speed, self._time, start, heading, is_walking)
        return self._errands.next(departure)

    def _guide(self, party: _Party, errand: Errand, starts: Complexes | None) -> Complexes:
        party.stop = stop = errand.stop
        ends = stop.places if stop else None
        guides, heights = party_guides(errand.line, party.speed, party.formation, self._field, starts, ends)
        party.ends = None if ends is None else ends[matched(guides[:, -1], ends)]
        self._guides.give(party.rows, guides)
        for slot, row in enumerate(party.rows if starts is not None and len(party.rows) > 1 else ()):
            # Someone whom a wall parts from the others finds a way of their own.
            if not self._field.room(guides[slot, _AHEAD:], heights[slot, _AHEAD:]).all():
                start = raised(guides[slot, 0], self._throng.heights[row])
                if (line := self._field.way(start, raised(guides[slot, -1], heights[slot, -1]))) is not None:
                    self._guides.give([row], party_guides(line, party.speed, Formation(1), self._field, None, None)[0])
        self._is_braking[party.rows] = False
        if starts is None:
            self._throng.heights[party.rows] = heights[:, 0]
        return guides

    def _centre(self, party: _Party) -> Reals:
        """Or the first member's own position, if a corner lies between them."""
        places, heights = self._throng.places[party.rows], self._throng.heights[party.rows]
        is_free = self._field.room(places.mean(), heights.mean()) > 0
        return raised(places.mean(), heights.mean()) if is_free else raised(places[0], heights[0])

    def _begin_on_foot(self, party: _Party, spread: Spread, would_stand: bool) -> bool:
        """Returns whether it stands."""
        stops, dice, formation = self._errands.stops, self._dice, party.formation
        heading = dice.uniform(0, math.tau)
        visit = stops.visit(formation) if would_stand else None
        if visit and spread.admit(visit[0][None], formation.count, formation.reach(formation.in_a_row)):
            self._begin_at(party, stops.standing(visit[0], formation, heading, visit[1]))
            return True
        radius = formation.reach(np.append(formation.abreast, formation.in_a_circle))
        (centre,) = spread.take(lambda: somewhere(self._field, dice), formation.count, radius)
        walks = not would_stand or not stops.has_room(centre, formation)
        if walks and (errand := self._errand(party, centre, heading, True)):
            self._begin_on(party, errand)
            return False
        stop = stops.standing(centre, formation, heading)
        self._begin_at(party, replace(stop, face=facing(flat(centre), heading)) if stop.face is None else stop)
        return True

    def _begin_at(self, party: _Party, stop: Stop) -> None:
        """Part of the stay is over."""
        throng = self._throng
        party.stop = stop = replace(stop, seconds=stop.seconds * self._dice.random())
        self._errands.claim(party.number, stop, self._time)
        throng.places[party.rows] = stop.places
        throng.heights[party.rows] = self._field.height(stop.places, stop.centre[2])
        for slot, row in enumerate(party.rows):
            self._settle(row, stop, slot, True)
        throng.places[party.rows] = self._rests[party.rows]
        self._gather(party, stop.seconds - self._time)

    def _begin_on(self, party: _Party, errand: Errand) -> None:
        throng = self._throng
        guides = self._guide(party, errand, None)
        throng.places[party.rows] = guides[:, 0]
        throng.velocities[party.rows] = (guides[:, 1] - guides[:, 0]) / STEP
        throng.headings[party.rows] = np.angle(throng.velocities[party.rows])
        self._is_walking[party.rows] = True
        party.progress = 0.0, self._time


def party_speed(speeds: Reals) -> float:
    """People in company wait for the slowest."""
    return float(speeds.mean() + speeds.min()) / 2


def party_numbers(parties: Sequence[Sequence[int]], bystanders: int) -> Indices:
    """For each member, and then for each bystander."""
    numbers = np.empty(sum(map(len, parties)), np.intp)
    for number, rows in enumerate(parties):
        numbers[list(rows)] = number
    return np.append(numbers, len(parties) + np.arange(bystanders))
