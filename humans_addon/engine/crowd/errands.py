"""Where a party goes next over an area, and what it does there. It prefers the floor that has been used least."""

import cmath
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Reals, length
from ..maths.plane import ahead, flat, flattened
from .field import GRAIN, ROOM, STOREY, Field
from .formation import Formation
from .stops import GATHERING, Stop, Stops
from .traffic import Traffic

_LEG = 3.0, 26.0  # metres from one goal to the next: the least and the most
_CREDIT = 4.0  # seconds of everyone's walking, whose pauses may be taken in advance; more by a group, which turns badly
_TURNING_BACK = np.radians([45, 120])  # between which a pause is ever more welcome
_CLIMBS = 0.45  # the share of errands that may lead to another storey; more would jam the stairs
_SLOPE = 0.1  # rise per metre, up to which a goal is on the same storey
_LAST_POINTS = 10  # of a leg, which give its last heading
_DRAWS, _CANDIDATES, _LOOKS = 160, 32, 12  # places, those of them that are weighed, and points on the way to each
# A candidate's costs, against one for a way over floor of the mean use.
_AT_THE_GOAL = 0.7
_TURNING = 0.03, 0.3  # per square radian: from a stand, and in stride
_FURTHER = 0.05  # less for each metre
_WHIM = 0.15


@dataclass(frozen=True, eq=False)
class Errand:
    line: Reals  # [points, 3]
    stop: Stop | None  # None: it walks on past the clip's end


@dataclass(frozen=True, eq=False)
class Departure:
    """A party that is ready for an errand."""

    party: int
    formation: Formation
    speed: float
    time: float
    position: Reals
    heading: float
    is_walking: bool

    @property
    def count(self) -> int:
        return self.formation.count


class _Goal(NamedTuple):
    position: Reals
    sight: complex | None = None  # the destination that it is at


class Errands:
    def __init__(self, field: Field, stops: Stops, people: int, pauses: float, end: float, dice: random.Random) -> None:
        """For so many `people` until the time `end`, who stand for the share `pauses` of their time on foot."""
        self.field = field
        self.stops = stops
        self.pauses = pauses
        self._people = people
        self._end = end
        self._dice = dice
        self._traffic = Traffic(field)
        self._reach = min(_LEG[1], abs(complex(*field.floors.grid.shape)) * field.floors.grid.cell)
        self._owed = 0.0  # person-seconds of standing

    def next(self, start: Departure) -> Errand | None:
        """None if the party has nowhere to go just now."""
        before = self.stops.taken.pop(start.party, None)
        errand = (None if before and before.seats else self._to_seats(start)) or self._on_foot(start)
        if errand is None:
            self.stops.taken |= {start.party: before} if before else {}
            return None
        pace = GRAIN / start.speed
        self._traffic.book(start.party, start.count, errand.line, start.time, start.speed)
        self._traffic.spend(errand.line[: round((self._end - start.time) / pace) + 1], start.count * pace)
        if errand.stop:
            self.claim(start.party, errand.stop, start.time + len(errand.line) * pace)
        return errand

    def claim(self, party: int, stop: Stop, time: float) -> None:
        self.stops.taken[party] = stop
        self._traffic.spend(stop.centre[None], len(stop.places) * max(min(stop.seconds, self._end - time), 0.0))

    def _to_seats(self, start: Departure) -> Errand | None:
        stop = self.stops.sitting(start.count, start.position)
        line = None if stop is None else self._way(start, stop.centre)
        return Errand(line, stop) if line is not None and len(line) * GRAIN > _LEG[0] else None

    def _on_foot(self, start: Departure) -> Errand | None:
        """From goal to goal, until the crowd is owed a pause. Rather than turn back in stride, people take it early."""
        ratio, count = self.pauses / (1 - self.pauses), start.count
        legs: list[Reals] = []
        here, stop = start, None
        goals = self._goals(here)
        while found := next(self._legs(here, goals), None):
            leg, goal = found
            legs.append(leg)
            seconds = len(leg) * GRAIN / start.speed
            heading = cmath.phase(flat(leg[-1] - leg[max(-len(leg), -_LAST_POINTS)]))
            here = replace(here, time=here.time + seconds, position=goal.position, heading=heading, is_walking=True)
            if here.time > self._end:
                return Errand(np.concatenate(legs), None)
            self._owed += count * ratio * seconds
            stop = self.stops.standing(goal.position, start.formation, heading, goal.sight)
            goals = self._goals(here)
            turn = abs(cmath.phase(flat(goals[0].position - goal.position) / ahead(heading))) if goals else math.pi
            least = np.interp(turn, _TURNING_BACK, (count * stop.seconds, -_CREDIT * count**2 * ratio * self._people))
            if ratio and (
                goal.sight is not None or (self._owed > least and self.stops.has_room(goal.position, start.formation))
            ):
                break
        if stop is None:
            return None
        seconds = max(stop.seconds, min((here.time - start.time) * ratio, self._owed / count))
        self._owed -= count * seconds
        return Errand(np.concatenate(legs), replace(stop, seconds=seconds))

    def _legs(self, start: Departure, goals: list[_Goal]) -> Iterator[tuple[Reals, _Goal]]:
        """A search takes time, so only the best goal may lie round a corner."""
        for rank, goal in enumerate(goals):
            line = self.field.straight(start.position, goal.position) if rank else self._way(start, goal.position)
            if line is not None:
                yield line, goal

    def _way(self, start: Departure, goal: Reals) -> Reals | None:
        line = self.field.way(start.position, goal)
        if line is None or self._traffic.is_blocked(start.party, start.count, line, start.time, start.speed):
            return None
        return line

    def _goals(self, start: Departure) -> list[_Goal]:
        """The best first."""
        field, dice, here = self.field, self._dice, start.position
        patch = field.patch(here)
        draws = np.array([dice.random() for _ in range(4 * _DRAWS)]).reshape(4, -1)
        least = min(_LEG[0], self._reach / 4)
        distances = least + (self._reach - least) * draws[0] ** 1.5
        places = flat(here) + distances * np.exp(1j * math.tau * draws[1])
        spots = field.spots_on(places, (draws[2] * len(field.layers)).astype(np.intp))
        is_good = (spots >= 0) & (field.patches[spots] == patch)
        for better in (
            field.rooms[spots] >= ROOM,
            field.level_rooms[spots] >= ROOM,
            self.stops.may_stand(spots, start.formation.reach(start.formation.in_a_circle)),
            (np.abs(field.positions[spots, 2] - here[2]) < STOREY + _SLOPE * distances) | (dice.random() < _CLIMBS),
        ):
            is_good &= better if (is_good & better).any() else True
        chosen = np.flatnonzero(is_good)[:_CANDIDATES]
        positions = field.positions[spots[chosen]]
        use = self._traffic.use(np.linspace(here, positions, _LOOKS + 1)[1:])
        turns = np.angle(flattened(positions - here) / ahead(start.heading))
        costs = use.mean(0) + _AT_THE_GOAL * use[-1] + _TURNING[start.is_walking] * turns**2 + _WHIM * draws[3, chosen]
        costs -= _FURTHER * np.minimum(distances[chosen], _LEG[1] / 2)
        goals = [_Goal(position) for position in positions[np.argsort(costs, kind="stable")]]
        visit = self.stops.visit(start.formation)
        if visit and length(visit[0] - here) > GATHERING and field.patch(visit[0]) == patch:
            return [_Goal(*visit), *goals]
        return goals
