"""The walk up to a place that is nearer to something than any route goes. Each way in is walked and looked at."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...errors import GroundError
from ...job.limits import MAX_FOOTPRINTS
from ...maths.arrays import UP, Reals, length
from ...maths.lines import divided
from ...maths.plane import ahead, flat, raised
from ...motion.editing import moved, sampled
from ..action import State
from ..locomotion.action import Locomotion
from ..locomotion.plans.last_steps import LastSteps
from .bend import Stand
from .room import SQUEEZE, Overlap, deepest

# Metres and seconds, on the standard leg.
_THERE = 0.04, math.radians(8)  # nobody steps for less
_AT_HAND = 0.9  # a place this near needs no route
_TURNING = 0.75, 0.1  # before the end, between which the body turns
_SWING = 0.14  # by which the way in keeps off what the place is beside
_LANES = 0.6, 0.9, 1.3  # the lengths of a sideways way in
_LANE_TURN = 0.6  # before such a lane, in which the body turns
_SLIM = 0.13  # the room that a lane leaves before and behind the body's middle
_ROOMY = 0.33  # and that a body needs to turn
_FREE = 0.29  # round the start of a lane
_LEVELS = np.array([0.3, 0.55, 0.75, 1.0, 1.3])  # over the floor, at which room is looked for
_LOOKED_AT = 2.6  # seconds at the end of the walk
_LOOKS = 24  # a second
LEAD = 0.3  # seconds before the closing foot lands, at which a gesture begins
_COLUMN = np.linspace(0.15, 1.0, 35)  # over the floor, at which furniture is felt for


class Arrival(NamedTuple):
    walk: Locomotion
    stand: Stand
    touch: Overlap
    way_out: LastSteps | None  # where there is no room to turn

    @property
    def is_clear(self) -> bool:
        return self.touch.depth <= SQUEEZE

    @property
    def ready(self) -> float:
        """When a gesture may begin."""
        walk = self.walk
        return max(walk.done - LEAD * walk.context.body.tempo, walk.time, walk.context.stage.busy_until)


def standing(walk: Locomotion) -> Stand:
    """As the character would stand here: to try gestures on, before it has walked anywhere."""
    place, heading = walk.halt()
    still = walk.resumed(State(walk.time, place, heading, walk.plan.gait, MAX_FOOTPRINTS, walk.time))
    return Stand(still.sample(np.array([walk.time]), walk.time))


def placed(stand: Stand, place: Reals, heading: float) -> Stand:
    """The same stand elsewhere."""
    return Stand(moved(moved(stand.pose, 0.0, -stand.place), heading - stand.heading, place))


def arrive(walk: Locomotion, place: Reals, heading: float) -> Arrival:
    """By the first way that touches nothing, or else by the best. If there is none, the route's error says why."""
    walk.catch_up()
    tried: list[Arrival] = []
    refusal: GroundError | None = None
    for steps, way_out in _ways_in(walk, place, heading):
        walk.context.meter.tick()
        try:
            tried.append(_walked(walk, steps, way_out))
        except GroundError as error:
            refusal = refusal or error
            continue
        if tried[-1].is_clear:
            break
    if not tried and refusal:
        raise refusal
    return min(tried, key=lambda arrival: arrival.touch.depth)


def room_at(walk: Locomotion, places: Reals) -> Reals:
    """For each of `[places, 3]` on the floor: metres on the standard leg from a standing body's middle to anything."""
    size = walk.context.body.size
    columns = places[:, None] + size * _LEVELS[:, None] * UP
    return walk.context.ground.solids.gap(columns, _LEVELS[0] * size * 0.99).min(1) / size


def _ways_in(walk: Locomotion, place: Reals, heading: float) -> Iterator[tuple[LastSteps | None, LastSteps | None]]:
    size = walk.context.body.size
    here, facing = walk.halt()
    away = float(length(place - here)) / size
    turning = _TURNING[0] * size, _TURNING[1] * size
    if away < _THERE[0] and abs(math.remainder(heading - facing, math.tau)) < _THERE[1]:
        yield None, None
    if away < _AT_HAND:
        yield LastSteps(place[None], heading, turning, is_routed=False), None
    is_tight = _is_between(walk, place, heading)
    if not is_tight:
        yield LastSteps(np.array([_off_the_furniture(walk, place, heading), place]), heading, turning), None
    lanes = [*_lanes(walk, place, heading, (1j, -1j) if is_tight else _open_ways(walk, place, heading))]
    for entry in sorted(lanes, key=lambda entry: abs(flat(entry - here))):
        lane = abs(flat(entry - place))
        way_out = LastSteps(entry[None], heading, (math.inf, 0.0), is_routed=False) if is_tight else None
        yield LastSteps(np.array([entry, place]), heading, (lane + _LANE_TURN * size, lane)), way_out
    if is_tight:
        yield LastSteps(np.array([place, place]), heading, turning), None


def _off_the_furniture(walk: Locomotion, place: Reals, heading: float) -> Reals:
    """A little before the place or behind it, where there is more room to turn."""
    ends = place + np.outer([0, 1, -1], raised(ahead(heading), 0.0)) * _SWING * walk.context.body.size
    return ends[room_at(walk, ends).round(2).argmax()]


def _is_between(walk: Locomotion, place: Reals, heading: float) -> bool:
    """Whether things stand both before and behind the body, as between a chair and its table."""
    size = walk.context.body.size
    column = place + size * _COLUMN[:, None] * UP
    ends = np.array([column + way * _ROOMY * size * raised(ahead(heading), 0.0) for way in (1, -1)])
    return bool(np.isfinite(walk.context.ground.solids.cast(column, ends)).any(1).all())


def _open_ways(walk: Locomotion, place: Reals, heading: float) -> list[complex]:
    """The two directions, as the body sees them, that have the most room."""
    ways = np.exp(2j * np.pi * np.arange(8) / 8)
    ring = [place + _LANES[0] * walk.context.body.size * raised(way * ahead(heading), 0.0) for way in ways]
    return ways[np.argsort(-room_at(walk, np.array(ring)).round(2), kind="stable")[:2]].tolist()


def _lanes(
    walk: Locomotion, place: Reals, heading: float, ways: list[complex] | tuple[complex, ...]
) -> Iterator[Reals]:
    """In each direction, the nearest point with room to turn, if a straight line from there is free."""
    size = walk.context.body.size
    for way in ways:
        for lane in _LANES:
            entry = place + lane * size * raised(way * ahead(heading), 0.0)
            room = room_at(walk, divided(np.array([place, entry]), _SLIM * size))
            if room.min() < _SLIM:
                break
            if room[-1] > _FREE or lane == _LANES[-1]:
                yield entry
                break


def _walked(walk: Locomotion, steps: LastSteps | None, way_out: LastSteps | None) -> Arrival:
    walk = walk.fork()
    walk.step_up(steps)
    tempo = walk.context.body.tempo
    first = max(walk.time, walk.done - _LOOKED_AT * tempo)
    times = np.linspace(first, walk.done, round((walk.done - first) / tempo * _LOOKS) + 1)
    motion = walk.sample(times, first)
    touch = deepest(walk.context, walk.context.stage.rough(motion), walk.context.ground.solids)
    return Arrival(walk, Stand(sampled(motion, np.array([-1]))), touch, way_out)
