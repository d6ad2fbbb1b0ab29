"""Where there is no way: how far the body gets, and what stops it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import GroundError
from ..maths.arrays import UP, Array, Indices, Point, Reals, length, point_of, unit
from ..maths.lines import divided, smoothed
from ..maths.plane import flat, flattened
from ..scene.barriers import Barrier, Obstruction, find_barrier
from ..scene.ground import Ground
from .effort import girth
from .floors import WAYS
from .goal import Goal
from .graph import Graph
from .search import Flood, Links
from .ways import CLIMB, CRAWL, SWING, WALK

# In legs.
_SPACING = 0.023  # of the points of a line that is looked along
_AHEAD = 0.7  # how far an opening or a cliff is looked for
_SHINS = 0.3  # the height at which an opening is open
_WIDE_ENOUGH = 0.47  # girths
_SQUEEZED = 0.15  # girths of room: a spot with less is in a wall
_TRESPASS = 20.0  # what a spot that is not open costs, in the search for the way that the user means
_DETOUR = 0.002  # metres from the goal that a metre of effort counts as, in choosing where the body got to
_MOST_POINTS = 4000

_FLOOR_ENDS = 'the floor ends; bridge the gap, add holds or bars, or give a "jump"'
_STUCK = {
    WALK: "it cannot get onto {thing}; keep steps under {step}, or clear the floor before the obstacle",
    CRAWL: "it has no room to crawl on; widen or raise the passage",
    CLIMB: "it has no next hold in reach; add holds, or move them closer together",
    SWING: "it has no next bar or landing in reach; add bars, or move them closer together",
}


class NoWayError(GroundError):
    """`route` is how far the character got, in world space, and `gaits` has the gait at each of its points."""

    route: Reals
    gaits: tuple[str, ...]


class Cause(NamedTuple):
    text: str  # with its remedy
    object: str | None = None
    place: Point | None = None  # in world space, where that is not simply where the body gets to


def refusal(ground: Ground, goal: Reals, route: Reals, gaits: Sequence[str], cause: Cause | None = None) -> NoWayError:
    """For a body that gets as far as the end of `route`. Without a cause, it is stuck in its last gait."""
    text, name, place = cause or stuck(ground, route[-1], gaits[-1])
    placement = ground.body.placement
    reached = ground.place_text(route[-1])
    message = f"There is no way to {ground.place_text(goal)}: the character gets to {reached}, where {text}"
    error = NoWayError(message, place or point_of(placement.to_world(route[-1])), name)
    error.route = placement.to_world(route)
    error.gaits = tuple(gaits)
    return error


def stuck(ground: Ground, position: Reals, gait: str) -> Cause:
    leg = ground.body.leg
    near = ground.solids.object_at(position + leg * UP, 0.9 * leg) if gait == WALK else None
    name = near.name if near else ground.name_at(position)
    return Cause(
        _STUCK[gait].format(thing=_quoted(name, "what lies ahead"), step=ground.length_text(ground.step)), name
    )


def cut_off(graph: Graph, flood: Flood, goal: Goal, ends: Indices) -> NoWayError:
    """For a goal whose `ends` the flood from the start has not reached."""
    positions, ways = graph.positions(), graph.ways()
    reached = flood.reached
    cause: Cause | None
    if len(trespass := _trespass(graph, reached[reached < graph.spots], ends)):
        node = int(trespass[0])
        cause = _along(graph, positions[trespass], positions[trespass[graph.walking.room[trespass].argmin()]])
    else:
        effort = _DETOUR * graph.floors.grid.cell * flood.costs[reached]
        node = int(reached[(length(positions[reached] - goal.point) + effort).argmin()])
        cause = _toward(graph, positions[node], goal) if node < graph.spots else None
    nodes = flood.trail(node)
    return refusal(graph.ground, goal.point, positions[nodes], ways[nodes].tolist(), cause)


def _trespass(graph: Graph, reached: Indices, ends: Indices) -> Array:
    """The spots of a way on that is too steep or too narrow, and so nearly one: the way that the user means."""
    tolls = np.where(graph.open, 1.0, np.where(graph.walking.room > _SQUEEZED, _TRESPASS, np.inf))
    tolls[-1] = np.inf

    def onward(spots: Indices) -> Links:
        beside = graph.floors.links[:, spots]
        return Links(np.tile(spots, len(WAYS)), beside.ravel(), (np.abs(WAYS[:, None]) * tolls[beside]).ravel())

    if not len(ends):
        return ends
    flood = Flood.of(onward, graph.spots, reached, ends)
    end = ends[flood.costs[ends].argmin()]
    return flood.trail(end) if np.isfinite(flood.costs[end]) else ends[:0]


def _along(graph: Graph, line: Array, tightest: Array) -> Cause:
    ground = graph.ground
    if barrier := _barrier(graph, smoothed(divided(line, _SPACING * ground.body.leg), 8)):
        return _worded(graph, barrier)
    return _narrow(ground, tightest)


def _toward(graph: Graph, position: Reals, goal: Goal) -> Cause:
    """What lies straight between the goal and the nearest place to it that can be reached."""
    ground, leg = graph.ground, graph.ground.body.leg
    ahead = _AHEAD * leg * unit((goal.point - position) * [1, 1, 0])

    def meets(height: float) -> Array | None:
        share = ground.solids.cast(position + height * UP, position + height * UP + ahead)
        return position + height * UP + share * ahead if np.isfinite(share) else None

    rise = (graph.floors.heights[goal.under] if goal.under >= 0 else position[2]) - position[2]
    if abs(rise) > abs(flat(goal.point - position)) / 2 + ground.step and meets(rise - ground.step) is None:
        level = f"{ground.length_text(abs(rise))} {'above' if rise > 0 else 'below'}"
        return Cause(f"the goal is on another level, {level}; join them with stairs, a ramp of 30 degrees or a ladder")
    if graph.heights and meets(_SHINS * leg) is None and (lintel := meets(graph.heights.crawling)) is not None:
        name = ground.name_at(lintel)
        opening = f'the opening under "{name}"' if name else "the opening"
        needed = ground.length_text(graph.heights.crawling + 0.005)
        return Cause(f"{opening} is too small to crawl through; make it {needed} high and about as wide", name)
    count = min(math.ceil(math.dist(position, goal.point) / (_SPACING * leg)), _MOST_POINTS) + 2
    line = np.linspace(position, goal.point, count)
    if barrier := _barrier(graph, line):
        return _worded(graph, barrier)
    near = flattened(line[length(line - position) < _AHEAD * leg])
    has_floor = (ground.heights(near, position[2]) > position[2] - ground.step).all()
    return _narrow(ground, position) if has_floor else Cause(_FLOOR_ENDS)


def _barrier(graph: Graph, line: Array) -> Barrier | None:
    places = flattened(line)
    return find_barrier(graph.ground, places, graph.ground.along(places, line[0, 2]), graph.walking.headroom)


def _worded(graph: Graph, barrier: Barrier) -> Cause:
    """A body that can climb has more ways out."""
    text = f"{barrier.cause}; {barrier.remedy}"
    if graph.heights and barrier.kind is Obstruction.WALL:
        text += f", give it holds, or add steps under {graph.ground.length_text(graph.ground.step)}"
    if graph.heights and barrier.kind is Obstruction.BRINK:
        text = _FLOOR_ENDS
    return Cause(text, barrier.error.object, barrier.error.place)


def _narrow(ground: Ground, position: Reals) -> Cause:
    leg = ground.body.leg
    near = ground.solids.object_at(position + leg / 2 * UP, 0.45 * leg)
    way = f'the way past "{near.name}"' if near else "the way"
    width = ground.length_text(_WIDE_ENOUGH * girth(ground.body))
    return Cause(f"{way} is too narrow; widen it to {width}", near.name if near else None)


def _quoted(name: str | None, otherwise: str) -> str:
    return f'"{name}"' if name else otherwise
