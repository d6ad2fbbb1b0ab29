"""Where each walker would be if it were alone, step by step, and the velocity that it therefore wishes for."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from ..actions.locomotion.travel.survey import SPACING, Survey
from ..maths.arrays import Array, Complexes, Indices, Mask, Reals
from ..maths.lines import arc_lengths, divided
from ..maths.plane import flattened
from ..maths.signals import blur, ease, erode, mix
from ..style.settings import Gait
from .field import GRAIN, Field

STEP = 0.1  # seconds
SLOWING = 1.2  # metres a second squared
STILL = 0.02  # metres a second

# Metres.
SIDE_BY_SIDE = 0.74
# Each member's place in a party of one to four, as ahead + 1j * left.
ABREAST = tuple(
    SIDE_BY_SIDE * np.array(places)
    for places in ((0j,), (0.5j, -0.5j), (1j, -0.25, -1j), (0.7 + 0.5j, 0.7 - 0.5j, -0.7 + 0.5j, -0.7 - 0.5j))
)
_IN_FILE = 0.85  # between two who follow each other
_ELBOW_ROOM = 0.15  # beside a party, without which it walks in a file
_FORMING = 2.5  # in which a party takes up its formation, or leaves it
_LEVEL = 0.02  # of rise and fall, below which a way takes no extra time

_ROUNDING = 10  # steps over which a corner is rounded, and points over which a formation turns or changes
_ON_STAIRS = 0.82  # of the gait's own speed there, which leaves it time to catch up
_SLOWED = 0.88  # of the speed on the level: below this, the ground sets the pace
_LEASH = 1.3  # metres behind its guide, at which that waits for a walker
_WAITING = (0.1, 0.9, 4.0, 5.0), (1.0, 0.4, 0.4, 0.0)  # seconds ahead of the last of its party, and its pace then
_PULL = 0.6  # toward the guide, per second
_HASTE = 1.08, 1.18  # times the guide's speed: the most for someone alone, and to keep up with a party
_SHUFFLE = 0.3, 0.7  # metres a second: behind a guide that is slower than the one, a walker may go at the other
_NEAR_ENOUGH = 0.06, 0.15  # to its goal: metres, and more for each second overdue, as someone may be standing there
_LOST = 0.4  # metres from its guide, beyond which a wall may lie between


def party_guides(
    line: Reals, speed: float, count: int, field: Field | None, starts: Complexes | None, ends: Complexes | None
) -> tuple[Complexes, Reals]:
    """`[members, steps]` places and heights along `[points, 3]`: abreast, or in a file where it is narrow.

    They begin at `starts` and end at `ends`, if those are given, each at the one that crosses nobody's way.
    """
    line = divided(line, GRAIN)
    centre, heights = flattened(line), line[:, 2]
    gone = arc_lengths(centre)
    slots = _formation(centre, heights, count, field)
    tangents = blur(np.gradient(centre), _ROUNDING)
    tangents /= np.maximum(np.abs(tangents), 1e-9)
    along = gone + slots.real
    beyond = along - along.clip(0, gone[-1])
    places = np.interp(along, gone, centre) + (beyond + 1j * slots.imag) * np.interp(along, gone, tangents)
    heights = np.interp(along, gone, heights)
    span = min(_FORMING, max(gone[-1], GRAIN))
    if starts is not None:
        order = matched(starts, places[:, 0])
        places, heights = places[order], heights[order]
        places += (starts - places[:, 0])[:, None] * (1 - ease(gone / span))
    if ends is not None:
        places += (ends[matched(places[:, -1], ends)] - places[:, -1])[:, None] * ease((gone - gone[-1]) / span + 1)
    speeds = _speeds(line, speed, field)
    speeds = np.interp(along, gone, speeds).min(0)
    times = np.append(0.0, np.cumsum(np.abs(np.diff(places)).mean(0) / speeds[1:]))
    points = np.interp(np.arange(round(times[-1] / STEP) + _ROUNDING) * STEP, times, np.arange(len(times)))
    places, heights = (
        np.array([np.interp(points, np.arange(len(times)), row) for row in rows]) for rows in (places, heights)
    )
    # The start is continued backward, so that rounding does not shift it.
    before = places[:, :1] - np.arange(_ROUNDING, 0, -1) * (places[:, 1:2] - places[:, :1])
    return blur(np.hstack([before, places]), _ROUNDING)[:, _ROUNDING:], heights


def matched(places: Complexes, others: Complexes) -> list[int]:
    """For each of a few places, the index of its own among the others."""
    orders = map(list, permutations(range(len(places))))
    return min(orders, key=lambda order: float((np.abs(others[order] - places) ** 2).sum()))


def lasting(rows: Array, steps: int) -> Array:
    """Cut to that many steps, or held at the end."""
    return rows[:, np.minimum(np.arange(steps), rows.shape[1] - 1)]


def _formation(centre: Complexes, heights: Reals, count: int, field: Field | None) -> Complexes:
    """`[members, points]`"""
    abreast = ABREAST[count - 1][:, None]
    if count == 1 or not field:
        return abreast.repeat(len(centre), 1)
    spare = erode(field.room(centre, heights), 2 * _ROUNDING) - abreast.imag.max()
    wide = blur(1.0 * (spare > _ELBOW_ROOM), _ROUNDING)
    in_file = _IN_FILE * ((count - 1) / 2 - np.arange(count)[:, None])
    return mix(in_file, abreast.real, wide**2) + 1j * abreast.imag * (1 - (1 - wide) ** 2)


def _speeds(line: Reals, speed: float, field: Field | None) -> Reals:
    """At each point, as the gait slows on slopes and stairs."""
    if not field or np.ptp(line[:, 2]) < _LEVEL:
        return np.full(len(line), speed)
    ground = field.graph.ground
    size, tempo = ground.body.size, ground.body.tempo
    fine = flattened(divided(line, SPACING * size))
    floor = ground.along(fine, float(line[0, 2]))
    known = np.flatnonzero(np.isfinite(floor))
    floor = np.interp(np.arange(len(fine)), known, floor[known]) if len(known) else np.zeros(len(fine))
    limits = tempo * Survey(floor / size).limits(speed / tempo, False, Gait())
    limits = np.interp(arc_lengths(flattened(line)), arc_lengths(fine), limits)
    return erode(np.minimum(limits * np.where(limits < _SLOWED * speed, _ON_STAIRS, 1.0), speed), 3)


class Guides:
    """Each walker has a clock of its own on its guide, which waits for it when it is held up, and for its party."""

    def __init__(self, parties: Indices, steps: int) -> None:
        self._parties = parties
        self._haste = np.where(np.bincount(parties)[parties] > 1, *_HASTE[::-1])
        self._places = np.zeros((len(parties), steps), complex)
        self._braked = np.zeros((len(parties), steps - 1))
        self.clocks = np.zeros(len(parties))  # in steps
        self.overdue = np.zeros(len(parties))  # seconds for which each guide has been at rest

    def give(self, rows: Sequence[int] | Indices, places: Complexes) -> None:
        """These walkers start on new guides."""
        self._places[rows] = places = lasting(places, self._places.shape[1])
        # The speeds from which each can brake in time for whatever its guide does later.
        ramp = 0.7 * SLOWING * STEP * np.arange(places.shape[1] - 1)
        speeds = np.abs(np.diff(places)) / STEP
        self._braked[rows] = np.minimum.accumulate((speeds + ramp)[:, ::-1], axis=1)[:, ::-1] - ramp
        self.clocks[rows] = self.overdue[rows] = 0.0

    def wishes(self, who: Indices, places: Complexes, heights: Reals, field: Field | None) -> Complexes:
        """Of the walkers `who`, which are at these places. Their clocks move on."""
        clocks = self.clocks[who]
        step = np.minimum(clocks.astype(int), self._places.shape[1] - 2)
        onward = self._places[who, step + 1] - self._places[who, step]
        gap = self._places[who, step] + (clocks - step) * onward - places
        speed = np.abs(onward) / STEP
        is_moving = speed > STILL
        behind = (gap * np.exp(-1j * np.angle(onward))).real * is_moving
        lost = _is_cut_off(places, heights, gap, onward, field) if field else np.zeros(len(who), bool)
        hindmost = np.full(len(self._parties), np.inf)
        np.minimum.at(hindmost, self._parties[who], clocks)
        waiting = np.interp((clocks - hindmost[self._parties[who]]) * STEP, *_WAITING)
        rates = np.where(lost, -1.0, np.clip(_LEASH - behind, 0.0, waiting))
        self.clocks[who] = np.maximum(clocks + rates, 0.0)
        overdue = self.overdue[who] = (self.overdue[who] + STEP) * ~is_moving
        pull = _PULL * gap * (is_moving | (np.abs(gap) > _NEAR_ENOUGH[0] + _NEAR_ENOUGH[1] * overdue))
        wish = ~lost * waiting * onward / STEP * self._braked[who, step] / np.maximum(speed, 1e-9) + pull
        wish *= lost | ~is_moving | ((wish * onward.conj()).real > 0) | (np.abs(gap) > _LEASH)  # else it waits
        most = np.maximum(self._haste[who] * speed, _SHUFFLE[1] * (speed < _SHUFFLE[0]))
        return wish * np.minimum(most / np.maximum(np.abs(wish), 1e-9), 1.0)


def _is_cut_off(places: Complexes, heights: Reals, gap: Complexes, onward: Complexes, field: Field) -> Mask:
    """Whether a wall has come between a walker and its guide, which then goes back to fetch it."""
    between = places[:, None] + (gap + 3 * onward)[:, None] * np.linspace(0.1, 1, 10)
    is_walled = (field.room(between, heights[:, None]) == 0).any(1)
    return is_walled & (np.abs(gap) > _LOST) & (field.room(np.stack([places, places + gap]), heights) > 0).all(0)
