"""The ground along a way, in the gait's units, and how fast people go over it."""

import copy
import hashlib
import math
from dataclasses import dataclass

import numpy as np

from ....errors import GroundError
from ....maths.arrays import Complexes, Mask, Reals, length, unit, vectors
from ....maths.lines import arc_lengths
from ....maths.plane import flattened, raised
from ....maths.signals import blur, erode, mix
from ....navigation.route import find_route
from ....scene.barriers import check_line, find_barrier
from ....scene.ground import Ground
from ....style.settings import ORDINARY_EFFORT, Gait
from .. import pace

SPACING = 0.02  # between the samples of a way
RISER = 0.04  # a change of height between two samples that no slope explains
DEEPEST_TREAD = 0.75
QUICKEST_TREAD = 0.56  # seconds from one stair to the next, in a walk
TREAD_TIMES = 0.6, 0.72  # and the least and the most that a walker takes by choice
RUNNING_TREAD = 1.1  # times a runner's own step interval
SIDE_STEP_TIME = 0.8  # seconds, on stairs
SLOPE_COST, SLOPE_POWER = (2.6, 2.2), 1.6  # the time lost, up and down, for that power of the grade
ROUGH_COST = 1.5  # and for the mean departure from that grade
SLOPE_EASING, NOSING = 25, 3  # samples: that make a slope, and that a rounded edge may take
HIGHEST_CLIMB, LEAST_GRADE = (0.25, 0.19), 0.01  # that a walker's step and a runner's gain on a slope
KERB_STEP, KERB_COST, SHORTEST_KERB_STEP = 0.85, 1.8, 0.35  # over one edge: less so much for each metre of its height
KERB_SHARE = 1.0, 1.6  # a walker's, and a runner's
SHORTEST_STEP, NEAR_EDGE = 0.15, 0.3
WAIST = 0.42  # of the body's height, from the top: it stoops from there
COLUMN = np.array([0.3, 0.6, 0.9])  # shares of that height at which a wall is felt for
PIT, BURIED = (
    1.0,
    0.75,
)  # the depth that stands for no ground; and the share of its height that a body may start under it
FRONT, TRUNK = 0.17, 0.65  # from the hips to the front of an upright body, and up to its head
LANE, STOREY = 0.8, 0.6  # to the side of a shelf that is a lane, and above or below it
DUCKED_WITHIN = 0.3  # of a route along which the body ducks


@dataclass(frozen=True, eq=False)
class Survey:
    """Samples are `SPACING` apart."""

    floor: Reals  # it stays level from a barrier on
    barrier: tuple[float, GroundError] | None = None  # the distance at which the way is barred, and why

    def limits(self, speed: float, running: bool, gait: Gait, aside: float = 0.0) -> Reals:
        """The speed at each sample of someone who goes at `speed` on level ground. See `Intent.aside`."""
        rises = np.diff(self.floor, append=self.floor[-1])
        edges = np.flatnonzero(np.abs(rises) > RISER)
        rises[edges] = 0
        grade = blur(rises, SLOPE_EASING) / SPACING
        usual = speed / (1 + np.where(grade > 0, *SLOPE_COST) * np.abs(grade) ** SLOPE_POWER)
        usual /= 1 + ROUGH_COST * blur(np.abs(rises / SPACING - grade), SLOPE_EASING)
        interval, _ = gait.curves.rhythm(pace.least_speed(speed, running), running)
        limits = np.minimum(usual, HIGHEST_CLIMB[int(running)] / interval / np.maximum(np.abs(grade), LEAST_GRADE))
        walking = max(gait.stride * min(max(interval, TREAD_TIMES[0]), TREAD_TIMES[1]), QUICKEST_TREAD)
        interval = RUNNING_TREAD * interval * gait.stride**pace.RUN_STRIDE_POWER if running else walking
        both_feet = 2 * (interval if running else SIDE_STEP_TIME)  # in side-steps they take each tread
        interval = float(mix(interval, both_feet, aside))
        edges = edges[np.diff(edges, prepend=-math.inf) > NOSING]
        treads = np.diff(edges, prepend=-math.inf, append=math.inf) * SPACING
        for edge, tread in zip(edges, np.minimum(treads[:-1], treads[1:]), strict=True):
            rise = abs(self.floor[min(edge + NOSING, len(limits) - 1)] - self.floor[edge])
            over_kerb = KERB_SHARE[int(running)] * max(KERB_STEP - KERB_COST * rise, SHORTEST_KERB_STEP)
            step = max(tread if tread < DEEPEST_TREAD else over_kerb, SHORTEST_STEP)
            near = slice(max(edge - round(NEAR_EDGE / SPACING), 0), edge + round(min(tread, NEAR_EDGE) / SPACING))
            limits[near] = np.minimum(limits[near], step / interval)
        return erode(limits, 2)


@dataclass(frozen=True)
class Shelf:
    """Level ground that stands in for all beyond a line, where another action has the body."""

    edge: complex
    outward: complex  # of length 1
    height: float
    length: float = math.inf  # with one, it is a lane that the body may have passed on its way, on another storey

    def covers(self, points: Complexes, near: Reals | float | None) -> Mask:
        seen = (points - self.edge) / self.outward
        if self.length == math.inf:
            return seen.real > 0
        is_level = near is None or np.abs(near - self.height) < STOREY
        return (seen.real > 0) & (seen.real < self.length) & (np.abs(seen.imag) < LANE) & is_level


class Terrain:
    """The ground in the gait's units."""

    def __init__(self, ground: Ground, size: float) -> None:
        self.ground = ground
        self.size = size
        self.level = ground.level
        self._shelf: Shelf | None = None
        self._ducked = ground.body.height  # the body's height along `_low`, in its metres
        self._low = np.empty((0, 3))

    def ducking(self, height: float, route: Reals) -> "Terrain":
        """For a body that is only this high along these `[points, 3]`; both are in its own metres."""
        terrain = copy.copy(self)
        terrain.ground = self.ground.afresh()
        terrain._ducked = height
        terrain._low = np.concatenate([self._low, route])
        return terrain

    def shelved(self, shelf: Shelf) -> "Terrain":
        terrain = copy.copy(self)
        terrain.ground = self.ground.afresh()
        terrain._shelf = shelf
        return terrain

    def heights(self, points: Complexes, near: Reals | float, up: float) -> Reals:
        """The highest surface no more than `up` above `near`. Where there is none, the ground is far below."""
        found = self.ground.heights(points * self.size, near * self.size, up * self.size) / self.size
        if self._shelf:
            found = np.where(self._shelf.covers(points, near), self._shelf.height, found)
        return np.fmax(found, near - PIT)

    def start(self) -> float:
        """The height of the ground under the character's own place."""
        origin = np.zeros(1, complex)
        height = self.ground.heights(origin, 0.0)
        if np.isnan(height[0]):  # a character whose origin is at its hips stands in the floor
            height = self.ground.heights(origin, 0.0, BURIED * self.ground.body.height)
        if np.isnan(height[0]):
            check_line(self.ground, origin, 0.0)
        return float(height[0]) / self.size

    def headroom(self, gait: Gait, ducked: bool = False) -> float:
        """In the body's metres."""
        height = self._ducked if ducked else self.ground.body.height
        return height - gait.crouch * self.size - WAIST * height * (1 - math.cos(math.radians(gait.lean) + gait.crouch))

    def survey(self, points: Complexes, floor: float, gait: Gait) -> Survey:
        """Along points that are `SPACING` apart, from the height `floor`."""
        if self.level:
            return Survey(np.zeros(len(points)))
        if self._shelf and (covered := self._shelf.covers(points[1:], None))[-1:].any():
            count = 1 + np.flatnonzero(np.append(True, ~covered))[-1]
            own = self._surveyed(points[:count], floor, gait)
            return Survey(np.pad(own.floor, (0, len(points) - count), "edge"), own.barrier)
        question = "survey", hashlib.sha1(points.tobytes()).digest(), floor, self.headroom(gait)
        return self.ground.remembered(question, lambda: self._surveyed(points, floor, gait))

    def route(self, start: tuple[complex, float], goal: tuple[complex, float], gait: Gait) -> Complexes:
        """The way on foot between two places, each with its height."""
        first, last = (raised(place, height) * self.size for place, height in (start, goal))
        route = find_route(self.ground, first, last, self.headroom(gait), gait.effort > ORDINARY_EFFORT)
        return flattened(self._short_of_walls(route, gait)) / self.size

    def _short_of_walls(self, route: Reals, gait: Gait) -> Reals:
        """A stooping body's knees and head are ahead of its feet, so it ends a route further from a wall."""
        stoop = math.radians(gait.lean + gait.slouch / 2) + gait.crouch
        reach = (FRONT + TRUNK * math.sin(stoop)) * self.size
        gone = arc_lengths(flattened(route))
        if stoop <= 0 or gone[-1] < reach:
            return route
        way = route[-1] - [np.interp(gone[-1] - reach, gone, axis) for axis in route.T]
        column = route[-1] + vectors(0.0, 0.0, self.headroom(gait) * COLUMN)
        lacking = self.ground.solids.penetration(column, column + reach * unit(way * [1, 1, 0]))[0].max()
        if not lacking:
            return route
        end = gone[-1] - lacking
        return np.vstack([route[gone < end], [np.interp(end, gone, axis) for axis in route.T]])

    def _surveyed(self, points: Complexes, floor: float, gait: Gait) -> Survey:
        places = points * self.size
        heights = self.ground.along(places, floor * self.size)
        gaps = length(vectors(places.real, places.imag, heights)[:, None] - self._low).min(1, initial=np.inf)
        headroom = np.where(gaps < DUCKED_WITHIN * self.size, self.headroom(gait, True), self.headroom(gait))
        if not (barrier := find_barrier(self.ground, places, heights, headroom)):
            return Survey(heights / self.size)
        index = barrier.point
        heights[index:] = heights[index - 1] if index else floor * self.size
        return Survey(heights / self.size, (index * SPACING, barrier.error))


def evenly(points: Complexes) -> Complexes:
    """The same line, with a point every `SPACING`. Only its last stretch is shorter."""
    gone = arc_lengths(points)
    return np.interp(np.append(np.arange(0, gone[-1] - 1e-6, SPACING), gone[-1]), gone, points)


def limit_at(limits: list[float], distance: float) -> float:
    return limits[min(int(distance / SPACING), len(limits) - 1)]


def braking_for(limits: Reals, braking: float) -> Reals:
    """The limits, lowered where someone must already be braking for a later one."""
    room = 2 * braking * SPACING * np.arange(len(limits))
    return np.sqrt(np.minimum.accumulate((limits**2 + room)[::-1])[::-1] - room)
