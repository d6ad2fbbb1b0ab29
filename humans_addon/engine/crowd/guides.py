"""Where each walker would be if it were alone, step by step, and the velocity that it therefore wishes for."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..actions.locomotion.travel.survey import SPACING, Survey
from ..maths.arrays import Array, Complexes, Indices, Mask, Reals
from ..maths.lines import arc_lengths, divided, smoothed
from ..maths.plane import flattened
from ..maths.signals import between, blur, ease, erode, mix
from ..navigation.floors import WAYS
from ..style.settings import Gait
from .field import GRAIN, Field
from .formation import Formation

STEP = 0.1  # seconds
SLOWING = 1.2  # metres a second squared
STILL = 0.02  # metres a second

# Metres.
_ELBOW_ROOM = 0.15  # beside a party, without which it walks in a file
_FORMING = 2.5  # in which a party takes up its formation, or leaves it
_ROOM_TO_ROUND = 0.3, 0.8  # between which a corner may be cut
_TIGHT = 0.2, 0.4  # and between which a walker slows
_LEVEL = 0.02  # of rise and fall, below which a way takes no extra time

_ROUNDING = 10  # points over which a formation turns or changes; a corner is rounded over twice as many
_CLEARINGS = 4  # rounds in which a guide moves off the door frames that it brushes
_IN_A_DOOR = 0.7  # metres a second
_EASING = 5  # steps over which the speed changes
_CORNERING, _SLOWEST = 1.0, 0.4  # radians a second, for which a walker slows; but not below so many metres a second
_ON_STAIRS = 0.82  # of the gait's own speed there, which leaves it time to catch up
_SLOWED = 0.88  # of the speed on the level: below this, the ground sets the pace
_LEASH = 1.3  # metres behind its guide, at which that waits for a walker
_WAITING = (0.1, 0.9, 4.0, 5.0), (1.0, 0.4, 0.4, 0.0)  # seconds ahead of the last of its party, and its pace then
_PULL = 0.6, 2.0  # toward the guide, per second: in the open, and from the side where it is narrow
_LAGGING, _LEAD = (
    25,
    5,
)  # steps of its guide: behind its clock, among which a walker finds itself; and that it looks ahead
_HASTE = 1.08  # times the guide's speed, at most
_SHUFFLE = 0.3, 0.7  # metres a second: behind a guide that is slower than the one, a walker may go at the other
_NEAR_ENOUGH = 0.06, 0.15  # to its goal: metres, and more for each second overdue, as someone may be standing there
_ON_COURSE = 0.14  # metres beside its guide
_LOST = 0.4  # metres from its guide, beyond which a wall may lie between


def party_guides(
    line: Reals,
    speed: float,
    formation: Formation,
    field: Field | None,
    starts: Complexes | None,
    ends: Complexes | None,
) -> tuple[Complexes, Reals]:
    """`[members, steps]` places and heights along `[points, 3]`: abreast, or in a file where it is narrow.

    They begin at `starts` and end at `ends`, if those are given, each at the one that crosses nobody's way.
    """
    line = _rounded(divided(line, GRAIN), field)
    centre, heights = flattened(line), line[:, 2]
    gone = arc_lengths(centre)
    slots = _slots(centre, heights, formation, field)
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
    bends = np.abs(np.angle(tangents[1:] * tangents[:-1].conj())) / GRAIN
    speeds = np.minimum(
        _speeds(line, speed, field), np.append(speed, np.maximum(_CORNERING / (bends + 1e-9), _SLOWEST))
    )
    speeds = np.interp(along, gone, speeds).min(0)
    if field:
        speeds = np.minimum(
            speeds, np.interp(erode(field.room(centre, line[:, 2]), _EASING), _TIGHT, (_IN_A_DOOR, speed))
        )
        between_ends = ease(np.minimum(gone, gone[-1] - gone) / (_EASING * GRAIN))
        for _ in range(_CLEARINGS):
            places += between_ends * blur(field.clearing(places, heights), _EASING)
    times = np.append(0.0, np.cumsum(np.abs(np.diff(places)).mean(0) / speeds[1:]))
    points = np.interp(np.arange(round(times[-1] / STEP) + _EASING) * STEP, times, np.arange(len(times)))
    places, heights = (
        np.array([np.interp(points, np.arange(len(times)), row) for row in rows]) for rows in (places, heights)
    )
    # The start is continued backward, so that easing does not shift it.
    before = places[:, :1] - np.arange(_EASING, 0, -1) * (places[:, 1:2] - places[:, :1])
    return blur(np.hstack([before, places]), _EASING)[:, _EASING:], heights


def matched(places: Complexes, others: Complexes) -> list[int]:
    """For each of a few places, the index of its own among the others."""
    orders = map(list, permutations(range(len(places))))
    return min(orders, key=lambda order: float((np.abs(others[order] - places) ** 2).sum()))


def lasting(rows: Array, steps: int) -> Array:
    """Cut to that many steps, or held at the end."""
    return rows[:, np.minimum(np.arange(steps), rows.shape[1] - 1)]


def _rounded(line: Reals, field: Field | None) -> Reals:
    share = np.ones(len(line))
    if field:
        rooms = erode(field.room(flattened(line), line[:, 2]), _ROUNDING)
        share = blur(between(rooms, _ROOM_TO_ROUND), _ROUNDING)
    return divided(mix(line, smoothed(line, 2 * _ROUNDING).real, share[:, None]), GRAIN)


def _slots(centre: Complexes, heights: Reals, formation: Formation, field: Field | None) -> Complexes:
    """`[members, points]`"""
    abreast = formation.abreast[:, None]
    if formation.count == 1 or not field:
        return abreast.repeat(len(centre), 1)
    spare = erode(field.room(centre, heights), 2 * _ROUNDING) - abreast.imag.max()
    wide = blur(1.0 * (spare > _ELBOW_ROOM), _ROUNDING)
    return mix(formation.in_file[:, None], abreast.real, wide**2) + 1j * abreast.imag * (1 - (1 - wide) ** 2)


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


class Wishes(NamedTuple):
    velocities: Complexes
    is_on_course: Mask  # so near to its guide that no wall can be in its way


class Guides:
    """Each walker has a clock of its own on its guide, which waits for it when it is held up, and for its party."""

    def __init__(self, parties: Indices, steps: int) -> None:
        self._parties = parties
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

    def wishes(self, who: Indices, places: Complexes, heights: Reals, field: Field | None) -> Wishes:
        """Of the walkers `who`, which are at these places. Their clocks move on."""
        clocks, last = self.clocks[who], self._places.shape[1] - 2
        step = np.minimum(clocks.astype(int), last)
        stride = self._places[who, step + 1] - self._places[who, step]
        due = self._places[who, step] + (clocks - step) * stride
        is_due_on = np.abs(stride) > STILL * STEP
        # One who lags takes its course from the point of the guide that it has got to, or it would cut the corners.
        earlier = np.maximum(step[:, None] - np.arange(_LAGGING), 0)
        nearest = earlier[np.arange(len(who)), np.abs(self._places[who[:, None], earlier] - places[:, None]).argmin(1)]
        here, soon = (self._places[who, np.minimum(nearest + lead, last + 1)] for lead in (0, _LEAD))
        speed = np.abs(self._places[who, nearest + 1] - here) / STEP
        is_moving = speed > STILL
        course = np.exp(1j * np.angle(soon - here))
        seen = (here - places) / course
        behind = seen.real + np.abs(due - here)

        is_on_course = is_moving & (np.abs(seen.imag) < _ON_COURSE)
        lost, pull = np.zeros(len(who), bool), np.full(len(who), _PULL[0])
        if field:
            is_on_course &= (field.room(soon + _ON_COURSE * WAYS[:4, None], heights) > 0).any(0)
            lost = _is_cut_off(places, heights, here, soon, field) & ~is_on_course
            pull = np.interp(field.room(soon, heights), _ROOM_TO_ROUND, _PULL[::-1])
        waiting = self._waiting(who)
        rates = np.where(lost, -1.0, np.clip(_LEASH - behind * is_due_on, 0.0, waiting))
        self.clocks[who] = np.maximum(clocks + rates, 0.0)
        overdue = self.overdue[who] = (self.overdue[who] + STEP) * ~is_due_on

        forward = np.maximum(waiting * self._braked[who, nearest] + _PULL[0] * behind, 0.0)
        is_near_enough = np.abs(due - places) < _NEAR_ENOUGH[0] + _NEAR_ENOUGH[1] * overdue
        wish = np.where(is_moving, course * (forward + 1j * pull * seen.imag), _PULL[0] * (due - places))
        wish = np.where(lost, _PULL[0] * (here - places), wish) * (is_due_on | ~is_near_enough)
        most = np.maximum(_HASTE * speed, _SHUFFLE[1] * (speed < _SHUFFLE[0]))
        return Wishes(wish * np.minimum(most / np.maximum(np.abs(wish), 1e-9), 1.0), is_on_course)

    def _waiting(self, who: Indices) -> Reals:
        """The share of its pace that each keeps, so as not to leave its party behind."""
        hindmost = np.full(len(self._parties), np.inf)
        np.minimum.at(hindmost, self._parties[who], self.clocks[who])
        return np.interp((self.clocks[who] - hindmost[self._parties[who]]) * STEP, *_WAITING)


def _is_cut_off(places: Complexes, heights: Reals, here: Complexes, soon: Complexes, field: Field) -> Mask:
    """Whether a wall has come between a walker and its guide, which then goes back to fetch it."""
    is_walled = (field.room(np.linspace(places, soon, 11)[1:], heights) == 0).any(0)
    return is_walled & (np.abs(here - places) > _LOST) & (field.room(np.stack([places, here]), heights) > 0).all(0)
