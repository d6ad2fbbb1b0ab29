"""The way on foot from one place to another."""

import math
from collections.abc import Iterator

import numpy as np

from ..errors import GroundError
from ..maths.arrays import Array
from ..maths.plane import raised
from ..scene.barriers import check_line
from ..scene.ground import REACH, Ground
from .effort import Effort, girth
from .floors import Floors, Grid
from .search import Flood, relax

_CELL, _COARSEST = 0.1, 0.2  # legs
_CELLS = 400_000  # a grid with more gets coarser
_MARGIN = 4.0  # legs round the straight line, at first
_STANDING = 0.42  # girths: the room that someone leaves to what they walk up to
_ON, _IN = 1.2, 2.4  # legs: how far one may stand from a goal that lies on something, or inside it
_OVERHEAD = 2.4  # legs: and how far below it
_BRINK = 0.8  # legs: a goal in the air belongs to a floor whose edge is this near


def find_route(ground: Ground, start: Array, goal: Array, headroom: float | None = None) -> Array:
    """`[points, 3]` on the ground, in the body's frame, from `start` to the floor under `goal`.

    Where the goal lies in or on something solid, the route ends beside that. `headroom` is the body's height unless
    given.
    """
    start, goal = np.asarray(start, float), np.asarray(goal, float)
    if ground.level:
        return np.array([start, goal]) * [1, 1, 0]
    room = headroom or ground.body.height
    return ground.remembered(("route", *start, *goal, room), lambda: _search(ground, start, goal, room)).copy()


def _search(ground: Ground, start: Array, goal: Array, headroom: float) -> Array:
    attempts = (_Attempt(ground, grid, start, goal, headroom) for grid in _grids(ground, start, goal))
    best = next(attempts)
    while not best.final and (wider := next(attempts, None)):
        if best.arrived and not wider.arrived:  # a coarser grid has missed a narrow way
            break
        best = wider
    return best.route()


def _grids(ground: Ground, start: Array, goal: Array) -> Iterator[Grid]:
    """Ever wider ones about the straight line, until they hold all the ground or grow too large."""
    leg, origin, line = ground.body.leg, complex(*start[:2]), complex(*(goal - start)[:2])
    axis = line / abs(line) if line else 1 + 0j
    low, high = ground.solids.index.corners
    box = (np.array([low, high, complex(low.real, high.imag), complex(high.real, low.imag)]) - origin) / axis
    bounds = np.array([[min(part.min(), 0) - leg, max(part.max(), 0) + leg] for part in (box.real, box.imag)])
    margin = _MARGIN * leg
    while True:
        window = np.clip([[-margin, abs(line) + margin], [-margin, margin]], bounds[:, :1], bounds[:, 1:])
        cell = max(_CELL * leg, math.sqrt(np.diff(window).prod() / _CELLS))
        (west, east), (south, north) = np.rint(window / cell).astype(int).tolist()
        yield Grid(origin + complex(west, south) * cell * axis, cell * axis, (east - west + 1, north - south + 1))
        if (window == bounds).all() or cell > _COARSEST * leg:
            return
        margin *= 2.5


class _Attempt:
    """A search within one grid."""

    def __init__(self, ground: Ground, grid: Grid, start: Array, goal: Array, headroom: float) -> None:
        self.ground, self.grid, self.start, self.goal, self.leg = ground, grid, start, goal, ground.body.leg
        self.floors = floors = Floors(ground, grid, headroom)
        self.effort = Effort(floors, ground.body, complex(grid.local(start)))
        self.away = np.abs(floors.points - grid.local(goal)) * grid.cell
        self.under = self._under_goal()
        self.exact = self.under >= 0 and bool(self.effort.open[self.under])
        self.goals = np.array([self.under]) if self.exact else self._beside(np.flatnonzero(self.effort.open), _IN)
        self.flood = Flood.of(self.effort, self._first_spot(), self.goals)
        self.cost = float(self.flood.costs[self.goals].min(initial=np.inf))
        self.arrived = math.isfinite(self.cost)

    @property
    def final(self) -> bool:
        """Whether a wider grid has nothing better to offer."""
        if self.arrived:
            rim = self._at_rim(self.flood)
            onward = self.flood.costs[rim] + self.away[rim] / self.grid.cell
            return self.cost <= 1.3 * onward.min(initial=np.inf)
        return not (len(self.goals) and len(self._at_rim(self.flood)) and len(self._at_rim(self._from_goal())))

    def route(self) -> Array:
        ends = self.goals if self.arrived else self._beside(self.flood.reached, self._leeway())
        if not len(ends):
            raise self._no_way()
        spots = self.flood.trail(ends[self.flood.costs[ends].argmin()])
        spots = spots if len(spots) > 1 else spots.repeat(2)
        points = self.floors.points[spots]
        points[0] = self.grid.local(self.start)
        if self.exact and self.arrived:
            points[-1] = self.grid.local(self.goal)
        points, heights = relax(self.effort, points, self.floors.heights[spots])
        flat = self.grid.flat(points)
        true = self.ground.heights(flat, heights, self.ground.step)
        return np.column_stack(
            [flat.real, flat.imag, np.where(np.abs(true - heights) < self.ground.step, true, heights)]
        )

    def _first_spot(self) -> int:
        spot = int(self.floors.at(self.grid.local(self.start), self.start[2], REACH * self.leg))
        if spot < 0:
            place = self.ground.place(self.start)
            raise self.ground.error(
                f"At {place} the character has no ground with headroom to start from; stand it on a floor of the world"
                " collection",
                self.start,
            )
        return spot

    def _under_goal(self) -> int:
        """The spot that the goal is on or floats over; failing that, the one that it is buried under."""
        floors = self.floors
        column = np.flatnonzero(self.grid.number(floors.points[:-1]) == self.grid.number(self.grid.local(self.goal)))
        over = self.goal[2] - floors.heights[column]
        choices = [*column[over >= -floors.step][-1:], *column[over < -floors.step][:1]]
        near = [
            spot for spot in choices if -floors.headroom < self.goal[2] - floors.heights[spot] < _OVERHEAD * self.leg
        ]
        # Where a table or a door hides the goal's own floor, another storey is not what it means.
        reach = _BRINK if choices and self._floats_over(choices[0]) else _IN
        if not near and len(self._beside(np.flatnonzero(self.effort.open), reach)):
            return -1
        return int([*near, *choices, -1][0])

    def _floats_over(self, spot: int) -> bool:
        """Whether there is only air between the goal and this spot."""
        beneath = self.ground.heights(np.array([complex(*self.goal[:2])]), self.goal[2], self.floors.step)[0]
        return bool(abs(beneath - self.floors.heights[spot]) < self.floors.step)

    def _beside(self, spots: Array, legs: float) -> Array:
        """Those of the spots that are about the nearest from which to stand at the goal, if that is within `legs`."""
        below = self.goal[2] - self.floors.heights[spots]
        spots = spots[
            (self.away[spots] < legs * self.leg) & (below > -self.floors.step) & (below < _OVERHEAD * self.leg)
        ]
        roomy = spots[self.effort.room[spots] >= _STANDING]
        spots = roomy if len(roomy) else spots
        return spots[self.away[spots] <= self.away[spots].min(initial=np.inf) + 1.3 * self.grid.cell]

    def _leeway(self) -> float:
        """How far short of a goal that cannot be reached it is fair to stop, in legs."""
        if not self.exact or self.floors.heights[self.under] > self.goal[2] + self.floors.step:
            return _IN
        if self.away[self._from_goal().reached].max() > 1.5 * _IN * self.leg:  # a place of its own, and not a thing
            return 0.0
        over = self.ground.heights(np.array([complex(*self.goal[:2])]), self.goal[2], 2 * _OVERHEAD * self.leg)[0]
        return _IN if over > self.goal[2] + self.floors.step else _ON

    def _from_goal(self) -> Flood:
        return Flood.of(self.effort, int(self.goals[self.away[self.goals].argmin()]), np.empty(0, np.intp))

    def _at_rim(self, flood: Flood) -> Array:
        return flood.reached[~self.grid.inside(self.floors.points[flood.reached], rim=1)]

    def _no_way(self) -> GroundError:
        """Names what stands between the goal and the nearest place to it that can be reached."""
        ground, floors, goal, reached = self.ground, self.floors, complex(*self.goal[:2]), self.flood.reached
        below = self.goal[2] - floors.heights[reached]
        spot = reached[np.hypot(self.away[reached], below).argmin()]
        point, height = complex(self.grid.flat(floors.points[spot])), floors.heights[spot]
        no_way = f"There is no way to {ground.place(self.goal)}"
        if self.under >= 0 and abs(rise := floors.heights[self.under] - height) > self.away[spot] / 2 + floors.step:
            level = f"{ground.size(abs(rise))} {'above' if rise > 0 else 'below'} {ground.place(raised(point, height))}"
            return GroundError(f"{no_way}, which is {level}; join them with stairs, or a ramp of 30 degrees at most")
        line = np.linspace(point, goal, min(round(4 * self.away[spot] / self.grid.cell), 4000) + 2)
        try:
            check_line(ground, line, height)
        except GroundError as fault:
            return GroundError(f"{no_way}. {fault}", fault.place, fault.object)
        place, width = ground.place(raised(point, height)), ground.size(0.7 * girth(ground.body))
        return GroundError(f"{no_way}. At {place} the way is too narrow; widen it to {width}")
