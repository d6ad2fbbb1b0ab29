"""Everyone's ways, bent and slowed so that they pass each other.

At each step a walker weighs a fan of velocities by how far they stray from its wish and how near they would bring it
to others in the next seconds. It turns and speeds toward the best, within limits that the gait can follow. Whatever it
has chosen, it never walks toward a neighbour faster than it could stop short of them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Complexes, Indices, Mask, Reals
from ..maths.signals import mix
from .field import FAR, Field
from .guides import SLOWING, STEP, Guides, Wishes

HEADROOM = 1.8  # metres: two who are further above each other pass freely

_TURNS = np.radians([0, -7, 7, -16, 16, -28, 28, -45, 45, -70, 70, -105, 105, -150, 150])
_PACES = np.array([1.0, 0.7, 0.35, 1.15])
_NEIGHBOURS = 10
_LOOKING_ROUND = 3  # steps from one search for them to the next
_HORIZON = 3.5  # seconds
_COMFORT = 0.3, 0.04  # metres that strangers like between them, beyond what they need; and those of one party
_SOLIDARITY = 0.9  # from 0, where each looks only to itself, to 1
_TURN_RATE = np.radians(60)
_SPEEDING, _BRAKING = 0.9, 1.6  # metres a second squared
_CREEP = 0.25  # metres a second; the gait turns with a track only while that moves
_PATIENCE = 2.0  # seconds of being held up, after which a walker takes any way out and squeezes by
_WALL = 0.2  # metres to the edge of the free floor, which itself keeps clear of walls
_WALL_LOOKS = (0.4, 8.0), (0.9, 4.0), (1.5, 1.0)  # seconds ahead, and their weights
_FEELERS = np.array([[0.2], [0.4], [0.7]])  # metres ahead, at which a walker brakes for a wall
_ALONG = np.radians(35)  # to its guide, within which a walker on that need not brake for them
_EDGING = 0.6  # of each step's length, by which it may also edge away from one
_FOOT = np.array([[0.0], [0.35]])  # metres ahead: the body, and the foot that would hit a door frame first
_OUT_OF_SIGHT = 1e3  # metres


@dataclass(frozen=True, eq=False)
class Walkers:
    guides: Complexes  # [walkers, steps] where each would be if it were alone
    headings: Reals  # at the first step
    radii: Reals
    yielding: Mask  # the others keep to their guides exactly
    heights: Reals | None = None  # of the guides; None: all on one level
    parties: Indices | None = None  # the number of each one's; None: all alone


def steer(walkers: Walkers, steps: int, field: Field | None, tick: Callable[[], None] = lambda: None) -> Complexes:
    """`[walkers, steps]` places."""
    return steer_on_storeys(walkers, steps, field, tick)[0]


def steer_on_storeys(
    walkers: Walkers, steps: int, field: Field | None, tick: Callable[[], None]
) -> tuple[Complexes, Reals]:
    """`[walkers, steps]` places and heights."""
    tracks = walkers.guides[:, :steps].copy()
    heights = np.zeros(tracks.shape) if walkers.heights is None else walkers.heights[:, :steps].copy()
    parties = np.arange(len(tracks)) if walkers.parties is None else walkers.parties
    throng = Throng(tracks[:, 0], heights[:, 0], walkers.headings, walkers.radii, parties, field)
    throng.velocities = (tracks[:, 1] - tracks[:, 0]) / STEP
    guides = Guides(parties, walkers.guides.shape[1])
    guides.give(np.arange(len(tracks)), walkers.guides)
    who = np.flatnonzero(walkers.yielding)
    for step in range(1, steps):
        tick()
        wishes = guides.wishes(who, throng.places[who], throng.heights[who], field)
        throng.advance(who, wishes, tracks[:, step], heights[:, step])
        tracks[:, step], heights[:, step] = throng.places, throng.heights
    return tracks, heights


@dataclass(frozen=True, eq=False)
class _Others:
    """`[walkers, neighbours]`"""

    offsets: Complexes
    velocities: Complexes
    needed: Reals  # the least distance
    comfort: Reals


class Throng:
    """All the walkers at one moment."""

    def __init__(
        self, places: Complexes, heights: Reals, headings: Reals, radii: Reals, parties: Indices, field: Field | None
    ) -> None:
        self.places = places.copy()
        self.heights = heights.copy()
        self.headings = headings.copy()
        self.velocities = np.zeros(len(places), complex)
        self._radii = radii
        self._parties = parties
        self._field = field
        self._chosen = np.zeros(len(places), complex)
        self._stuck = np.zeros(len(places))  # seconds
        self._caution = 0.5 + 1.2 * (np.arange(len(places)) * 0.618 % 1)  # equals would give way to each other for ever
        self._near: Indices = np.empty((len(places), 0), np.intp)
        self._steps = 0

    def advance(self, who: Indices, wishes: Wishes, places: Complexes, heights: Reals) -> None:
        """One step, in which `who` steer by their wishes. The others go to these places and heights."""
        if self._steps % _LOOKING_ROUND == 0:
            self._near = _nearest(self.places, self.heights)
        places, heights = places.copy(), heights.copy()
        if len(who):
            moves = STEP * self._steered(who, wishes)
            places[who] = self.places[who] + moves
            if self._field:
                places[who] += _edging(places[who], self.heights[who], moves, self._field)
                heights[who] = self._field.height(places[who], self.heights[who])
        self.velocities = (places - self.places) / STEP
        self.places, self.heights = places, heights
        self._steps += 1

    def _steered(self, who: Indices, wishes: Wishes) -> Complexes:
        """Half of the walkers choose anew at each step, and all mind their brakes."""
        speeds = np.maximum((self.velocities[who] * np.exp(-1j * self.headings[who])).real, 0.0)
        is_held_up = speeds < 0.3 * np.abs(wishes.velocities)
        self._stuck[who] = np.clip(self._stuck[who] + STEP * np.where(is_held_up, 1.0, -0.7), 0.0, _PATIENCE)
        due = ((self._parties[who] + self._steps) % 2 == 0) | (self._chosen[who] == 0) | (wishes.velocities == 0)
        if due.any():
            self._chosen[who[due]] = self._choice(who[due], Wishes(*(part[due] for part in wishes)))
        headings, speeds = _drive(self.headings[who], speeds, self._chosen[who])
        speeds = np.minimum(speeds, _safe_speed(headings, self._others(who)))
        if self._field:
            speeds = _short_of_walls(self.places[who], self.heights[who], headings, speeds, wishes, self._field)
        self.headings[who] = headings
        return speeds * np.exp(1j * headings)

    def _choice(self, who: Indices, wishes: Wishes) -> Complexes:
        impatience = self._stuck[who] / _PATIENCE
        fan = _fan(self.headings[who], wishes.velocities)
        before = self._chosen[who] if self._steps else self.velocities[who]
        costs = _straying(fan, wishes.velocities, before, impatience)
        crowding = self._caution[who, None] * _crowding(fan, self._others(who), impatience)
        # Each feels what is in the way of its party too, so that they pass it on one side.
        _, parties, counts = np.unique(self._parties[who], return_inverse=True, return_counts=True)
        sums = np.zeros((len(counts), fan.shape[1]))
        np.add.at(sums, parties, crowding)
        shared = (sums / counts[:, None])[parties]
        costs += mix(crowding, shared, _SOLIDARITY * (1 - impatience[:, None]))
        if self._field:
            rooms = self._field.room(self.places[who], self.heights[who])
            walled = np.flatnonzero((rooms > 0) & (rooms < FAR))
            scraping = _scraping(self.places[who[walled]], self.heights[who[walled]], fan[walled], self._field)
            scraping[wishes.is_on_course[walled], : len(_PACES)] = 0.0
            costs[walled] += scraping
        return fan[np.arange(len(fan)), costs.argmin(1)]

    def _others(self, who: Indices) -> _Others:
        near = self._near[who]
        is_apart = np.abs(self.heights[near] - self.heights[who, None]) > HEADROOM
        return _Others(
            self.places[near] - self.places[who, None] + _OUT_OF_SIGHT * is_apart,
            self.velocities[near],
            self._radii[near] + self._radii[who, None],
            np.where(self._parties[near] == self._parties[who, None], *_COMFORT[::-1]),
        )


def _nearest(places: Complexes, heights: Reals) -> Indices:
    distances = np.abs(places[:, None] - places) + _OUT_OF_SIGHT * (np.abs(heights[:, None] - heights) > HEADROOM)
    np.fill_diagonal(distances, np.inf)
    count = min(_NEIGHBOURS, len(places) - 1)
    return np.argpartition(distances, count, axis=1)[:, :count]


def _fan(heading: Reals, wish: Complexes) -> Complexes:
    """`[walkers, velocities]`: toward the wish and about the heading, at several paces, and last a standstill."""
    courses = np.exp(1j * np.column_stack([np.angle(wish), heading[:, None] + _TURNS]))
    moving = (courses[..., None] * _PACES).reshape(len(wish), -1) * np.abs(wish)[:, None]
    return np.column_stack([moving, np.zeros(len(wish))])


def _straying(fan: Complexes, wish: Complexes, before: Complexes, impatience: Reals) -> Reals:
    leftward = (fan * np.exp(-1j * np.angle(wish))[:, None]).imag  # people keep to the right
    cost = np.abs(fan - wish[:, None]) + 0.35 * np.abs(fan - before[:, None]) + 0.08 * leftward
    cost -= impatience[:, None] * (2.0 * np.minimum(np.abs(fan), 0.5 * np.abs(wish)[:, None]) - 0.3 * leftward)
    return cost / np.maximum(np.abs(wish), 0.3)[:, None]


def _crowding(fan: Complexes, others: _Others, impatience: Reals) -> Reals:
    """`[walkers, velocities]`. Most of the steering's time goes here, so it works on single floats."""
    wanted = others.needed + others.comfort * (1 - 0.6 * impatience[:, None])
    is_touching = np.abs(others.offsets) < others.needed + 0.05
    theirs = others.offsets.real, others.offsets.imag, others.velocities.real, others.velocities.imag, wanted
    x, y, their_x, their_y, wanted = np.array(theirs, np.float32).transpose(0, 2, 1)[..., None]
    own_x, own_y = np.array([fan.real, fan.imag], np.float32)
    closing_x, closing_y = own_x - their_x, own_y - their_y
    soonest = (x * closing_x + y * closing_y) / np.maximum(closing_x**2 + closing_y**2, 1e-6)
    soonest = soonest.clip(0.3, _HORIZON)
    short = np.maximum(wanted - np.sqrt((x - closing_x * soonest) ** 2 + (y - closing_y * soonest) ** 2), 0.0)
    blocked = is_touching.T[..., None] & (x * own_x + y * own_y > 0)
    return (short * (2.0 + 10.0 * short) / (soonest + 0.4)).sum(0) + 2.0 * blocked.any(0)


def _scraping(places: Complexes, heights: Reals, fan: Complexes, field: Field) -> Reals:
    courses = fan / np.maximum(np.abs(fan), 1e-9)
    looks = [fan * time for time, _ in _WALL_LOOKS] + [0.04 * courses, _FEELERS[0] * courses]
    *rooms, nose, first = field.room(places[:, None] + np.array(looks), heights[:, None])
    shorts = [weight * np.maximum(_WALL + 0.15 - room, 0) for room, (_, weight) in zip(rooms, _WALL_LOOKS, strict=True)]
    barred = (first < np.minimum(field.room(places, heights), _WALL)[:, None]) | (nose == 0)
    return np.sum(shorts, axis=0) + 3.0 * barred


def _drive(heading: Reals, speed: Reals, chosen: Complexes) -> tuple[Reals, Reals]:
    wanted = np.abs(chosen)
    turn = np.angle(chosen * np.exp(-1j * heading)) * (wanted > 0)
    rate = np.minimum(_TURN_RATE, 2.0 / np.maximum(speed, 0.1))
    wanted = np.maximum(wanted * np.cos(np.minimum(1.2 * np.abs(turn), np.pi)), np.minimum(wanted, _CREEP))
    speed = speed + np.clip(wanted - speed, -SLOWING * STEP, _SPEEDING * STEP * np.maximum(wanted / 1.5, 1.0))
    return heading + np.clip(3.0 * turn, -rate, rate) * STEP, speed


def _safe_speed(heading: Reals, others: _Others) -> Reals:
    """Each of two takes half of the gap between them for stopping in. Those who will pass clear need not brake."""
    ahead = np.exp(1j * heading)
    distances = np.maximum(np.abs(others.offsets), 1e-9)
    seen = others.offsets / ahead[:, None]
    gaps = np.maximum(distances - others.needed, 0.0)
    leaving = np.maximum((others.velocities * others.offsets.conj()).real / distances, 0.0)
    approach = np.minimum(np.sqrt(_BRAKING * gaps + leaving**2 * (gaps > 0.1)), gaps / (2 * STEP))
    approach = np.where(np.abs(seen.imag) > others.needed, gaps / (2 * STEP), approach)
    return (approach / np.maximum(seen.real / distances, 1e-9) + 1e9 * (seen.real <= 0)).min(1, initial=np.inf)


def _short_of_walls(
    places: Complexes, heights: Reals, heading: Reals, speed: Reals, wishes: Wishes, field: Field
) -> Reals:
    ahead = np.exp(1j * heading)
    least = np.minimum(field.room(places, heights), _WALL)
    is_walled = field.room(places + _FEELERS * ahead, heights) < least
    braked = np.minimum(speed, np.where(is_walled, np.sqrt(2 * _BRAKING * (_FEELERS - _FEELERS[0])), np.inf).min(0))
    braked *= (field.room(places + braked * STEP * ahead, heights) > 0) | (least == 0)
    return np.where(wishes.is_on_course & (np.abs(np.angle(wishes.velocities / ahead)) < _ALONG), speed, braked)


def _edging(places: Complexes, heights: Reals, moves: Complexes, field: Field) -> Complexes:
    """A small move off any wall that the shoulders or the leading foot would brush."""
    ahead = np.exp(1j * np.angle(moves))
    own, afoot = field.clearing(places + _FOOT * ahead, heights)
    away = own + 1j * ahead * (afoot / ahead).imag
    return away * np.minimum(_EDGING * np.abs(moves) / np.maximum(np.abs(away), 1e-9), 1.0)
