"""Everyone's ways, bent and slowed so that they pass each other.

At each step a walker weighs a fan of velocities by how far they stray from its wish and how near they would bring it
to others in the next seconds. It turns and speeds toward the best, within limits that the gait can follow. Whatever it
has chosen, it never walks toward a neighbour faster than it could stop short of them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Array, Complexes, Indices, Mask, Reals
from .field import Field

STEP = 0.1  # seconds

_TURNS = np.radians([0, -7, 7, -16, 16, -28, 28, -45, 45, -70, 70, -105, 105, -150, 150])
_PACES = np.array([1.0, 0.7, 0.35, 1.15])
_NEIGHBOURS = 10
_HORIZON = 3.5  # seconds
_COMFORT = 0.3  # metres that people like between them, beyond what they need
_TURN_RATE = np.radians(60)
_SPEEDING, _SLOWING, _BRAKING = 0.9, 1.2, 1.6  # metres a second squared
_CREEP = 0.25  # metres a second; the gait turns with a track only while that moves
_PATIENCE = 2.0  # seconds of being held up, after which a walker takes any way out and squeezes by
_WALL = 0.2  # metres to the edge of the free floor, which itself keeps clear of walls


@dataclass(frozen=True, eq=False)
class Walkers:
    guides: Complexes  # [walkers, steps] where each would be if it were alone
    headings: Reals  # at the first step
    radii: Reals
    yielding: Mask  # the others keep to their guides exactly


def steer(walkers: Walkers, steps: int, field: Field | None, tick: Callable[[], None] = lambda: None) -> Complexes:
    """`[walkers, steps]` places."""
    guides = walkers.guides
    who = np.flatnonzero(walkers.yielding)
    tracks = guides[:, :steps].copy()
    velocities = (guides[:, 1] - guides[:, 0]) / STEP
    heading = walkers.headings[who].copy()
    speed = np.abs(velocities[who])
    wishes = _Wishes(guides[who])
    chosen = velocities[who]
    stuck = np.zeros(len(who))
    caution = 0.5 + 1.2 * (who[:, None] * 0.618 % 1)  # equals would give way to each other for ever
    for step in range(steps - 1):
        tick()
        places = tracks[:, step]
        if step % 3 == 0:
            near = _nearest(places, who)
        others = _Others(
            places[near] - places[who, None], velocities[near], walkers.radii[near] + walkers.radii[who, None]
        )
        wish = wishes.next(places[who], field)
        stuck = np.clip(stuck + STEP * np.where(speed < 0.3 * np.abs(wish), 1.0, -0.7), 0.0, _PATIENCE)
        fan = _fan(heading, wish)
        cost = _straying(fan, wish, chosen, stuck / _PATIENCE) + caution * _crowding(fan, others, stuck / _PATIENCE)
        cost += _scraping(places[who], fan, field) if field else 0.0
        chosen = fan[np.arange(len(fan)), cost.argmin(1)]
        heading, speed = _drive(heading, speed, chosen)
        speed = np.minimum(speed, _safe_speed(heading, others))
        speed = _short_of_walls(places[who], heading, speed, field) if field else speed
        tracks[who, step + 1] = places[who] + speed * STEP * np.exp(1j * heading)
        velocities = (tracks[:, step + 1] - places) / STEP
    return tracks


class _Wishes:
    """Each walker has a clock of its own on its guide, which waits for it when it is held up."""

    def __init__(self, guides: Complexes) -> None:
        self._guides = guides
        self._rows = np.arange(len(guides))
        # The speeds from which each can brake in time for whatever its guide does later.
        ramp = 0.7 * _SLOWING * STEP * np.arange(guides.shape[1] - 1)
        self._braked = np.minimum.accumulate((np.abs(np.diff(guides)) / STEP + ramp)[:, ::-1], axis=1)[:, ::-1] - ramp
        self._clock = np.zeros(len(guides))
        self._rested = np.zeros(len(guides))

    def next(self, places: Complexes, field: Field | None) -> Complexes:
        step = np.minimum(self._clock.astype(int), self._guides.shape[1] - 2)
        here = self._guides[self._rows, step]
        onward = np.diff(self._guides[self._rows, [step, step + 1]], axis=0)[0]
        gap = here + (self._clock - step) * onward - places
        speed = np.abs(onward) / STEP
        behind = (gap * np.exp(-1j * np.angle(onward))).real * (speed > 0.02)
        lost = np.zeros(len(places), bool)
        if field:  # a wall has come between a walker and its guide, which goes back to fetch it
            between = places[:, None] + (gap + 3 * onward)[:, None] * np.linspace(0.1, 1, 10)
            lost = (field.room(between) == 0).any(1) & (np.abs(gap) > 0.4) & (field.room(places + gap) > 0)
        self._clock = np.maximum(self._clock + np.where(lost, -1.0, np.clip(1.3 - behind, 0.0, 1.0)), 0.0)
        # Someone may be standing on the goal, so the longer it is overdue, the farther off is near enough.
        self._rested = (self._rested + STEP) * (speed <= 0.02)
        pull = 0.6 * gap * ((speed > 0.02) | (np.abs(gap) > 0.06 + 0.15 * self._rested))
        wish = ~lost * onward / STEP * self._braked[self._rows, step] / np.maximum(speed, 1e-9) + pull
        return wish * np.minimum(np.maximum(1.08 * speed, 0.7 * (speed < 0.3)) / np.maximum(np.abs(wish), 1e-9), 1.0)


@dataclass(frozen=True, eq=False)
class _Others:
    """`[walkers, neighbours]`"""

    offsets: Array
    velocities: Array
    needed: Reals  # the least distance


def _nearest(places: Complexes, who: Indices) -> Indices:
    distances = np.abs(places[who, None] - places)
    distances[np.arange(len(who)), who] = np.inf
    count = min(_NEIGHBOURS, len(places) - 1)
    return np.argpartition(distances, count, axis=1)[:, :count]


def _fan(heading: Reals, wish: Complexes) -> Complexes:
    """`[walkers, velocities]`: toward the wish and about the heading, at several paces, and last a standstill."""
    courses = np.exp(1j * np.column_stack([np.angle(wish), heading[:, None] + _TURNS]))
    moving = (courses[..., None] * _PACES).reshape(len(wish), -1) * np.abs(wish)[:, None]
    return np.column_stack([moving, np.zeros(len(wish))])


def _straying(fan: Array, wish: Array, before: Array, impatience: Reals) -> Reals:
    leftward = (fan * np.exp(-1j * np.angle(wish))[:, None]).imag  # people keep to the right
    cost = np.abs(fan - wish[:, None]) + 0.35 * np.abs(fan - before[:, None]) + 0.08 * leftward
    cost -= impatience[:, None] * (2.0 * np.minimum(np.abs(fan), 0.5 * np.abs(wish)[:, None]) - 0.3 * leftward)
    return cost / np.maximum(np.abs(wish), 0.3)[:, None]


def _crowding(fan: Complexes, others: _Others, impatience: Reals) -> Reals:
    closing = fan[..., None] - others.velocities[:, None]
    offsets = others.offsets[:, None]
    soonest = np.clip((offsets * closing.conj()).real / np.maximum(np.abs(closing) ** 2, 1e-6), 0.3, _HORIZON)
    wanted = others.needed + _COMFORT * (1 - 0.6 * impatience[:, None])
    short = np.maximum(wanted[:, None] - np.abs(offsets - closing * soonest), 0.0)
    blocked = (np.abs(offsets) < others.needed[:, None] + 0.05) & ((offsets * fan[..., None].conj()).real > 0)
    return (short * (2.0 + 10.0 * short) / (soonest + 0.4)).sum(-1) + 2.0 * blocked.any(-1)


def _scraping(places: Array, fan: Complexes, field: Field) -> Array:
    looks = ((0.4, 8.0), (0.9, 4.0), (1.5, 1.0))  # seconds ahead, and their weights
    shorts = [
        weight * np.maximum(_WALL + 0.15 - field.room(places[:, None] + fan * time), 0.0) for time, weight in looks
    ]
    nose, first = (field.room(places[:, None] + reach * fan / np.maximum(np.abs(fan), 1e-9)) for reach in (0.04, 0.2))
    barred = (first < np.minimum(field.room(places), _WALL)[:, None]) | (nose == 0)
    return np.sum(shorts, axis=0) + 3.0 * barred


def _drive(heading: Reals, speed: Reals, chosen: Complexes) -> tuple[Reals, Reals]:
    wanted = np.abs(chosen)
    turn = np.angle(chosen * np.exp(-1j * heading)) * (wanted > 0)
    rate = np.minimum(_TURN_RATE, 2.0 / np.maximum(speed, 0.1))
    wanted = np.maximum(wanted * np.cos(np.minimum(1.2 * np.abs(turn), np.pi)), np.minimum(wanted, _CREEP))
    speed = speed + np.clip(wanted - speed, -_SLOWING * STEP, _SPEEDING * STEP * np.maximum(wanted / 1.5, 1.0))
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


def _short_of_walls(places: Array, heading: Reals, speed: Reals, field: Field) -> Array:
    ahead = np.exp(1j * heading)
    least = np.minimum(field.room(places), _WALL)
    for reach in (0.2, 0.4, 0.7):
        walled = field.room(places + reach * ahead) < least
        speed = np.where(walled, np.minimum(speed, np.sqrt(2 * _BRAKING * (reach - 0.2))), speed)
    return speed * ((field.room(places + speed * STEP * ahead) > 0) | (least == 0))
