"""Where to stand for a goal: under it if there is room, and else beside it, on its own side of any wall."""

import numpy as np

from ..maths.arrays import UP, Indices, Mask, Reals
from ..maths.plane import flat, flattened
from .effort import SHOULDERS
from .graph import Graph

# In legs.
ON, IN = 1.2, 2.4  # how far one may stand from a goal that lies on something, or inside it
OVERHEAD = 2.4  # and how far below it
_FURNITURE = 1.4  # the most that a top which is not meant as a floor lies above one
_BRINK = 0.8  # a goal in the air belongs to a floor whose edge is this near
_SIGHT_LINES = 1.713, 2.447  # above the floor, over furniture and through a lintel; odd, so that they meet no edge

_STANDING = 0.42  # girths: the room that someone leaves to what they walk up to
_AS_NEAR = 1.3  # cells


class Goal:
    def __init__(self, graph: Graph, point: Reals) -> None:
        floors = graph.floors
        self.point = point
        self._graph = graph
        self._leg = graph.ground.body.leg
        self.away = np.abs(floors.points - floors.grid.local(point)) * floors.grid.cell  # each spot, level
        below = point[2] - floors.heights
        self._around = graph.standing & (self.away < IN * self._leg)
        self._around &= (below > -floors.step) & (below < OVERHEAD * self._leg)
        self.under = self._spot_under()
        # A tight spot near the start is open only so that the body can leave it.
        self.is_open = self.under >= 0 and bool(
            graph.standing[self.under] & (graph.walking.room[self.under] >= SHOULDERS)
        )

    def beside(self, allowed: Mask, legs: float = IN, most_walls: float = np.inf) -> Indices:
        """Of the spots that a mask allows, those about the nearest from which to stand at it, if within `legs`."""
        spots = np.flatnonzero(self._around & allowed & (self.away < legs * self._leg))
        walls = self.walls_before(spots)
        spots = spots[walls <= walls.min(initial=most_walls)]
        roomy = spots[self._graph.walking.room[spots] >= _STANDING]
        spots = roomy if len(roomy) else spots
        return spots[self.away[spots] <= self.away[spots].min(initial=np.inf) + _AS_NEAR * self._graph.floors.grid.cell]

    def walls_before(self, spots: Indices) -> Reals:
        """How many faces part each spot from the goal, on the sight line that has the most."""
        counts = np.zeros(len(spots))
        floors = self._graph.floors
        feet = floors.positions[spots].copy()
        if self.under >= 0:  # or the top of a desk would seem the best place, for its view over a wardrobe
            feet[:, 2] -= np.clip(feet[:, 2] - floors.heights[self.under], 0, _FURNITURE * self._leg)
        for height in _SIGHT_LINES if len(spots) else ():
            eyes = feet + height * self._leg * UP
            level = self.point + (eyes[:, 2:] - self.point[2]) * UP
            counts = np.maximum(counts, self._graph.ground.solids.crossings(eyes, level))
        return counts

    def leeway(self) -> float:
        """How far short it is fair to stop, in legs, where the goal is on a thing that cannot be walked onto."""
        floors = self._graph.floors
        if not self.is_open or floors.heights[self.under] > self.point[2] + floors.step:
            return IN
        over = self._graph.ground.heights(flattened(self.point[None]), self.point[2], 2 * OVERHEAD * self._leg)[0]
        return IN if over > self.point[2] + floors.step else ON

    def _spot_under(self) -> int:
        """The spot that the goal is on or floats over; failing that, the one that it is buried under."""
        floors = self._graph.floors
        grid = self._graph.floors.grid
        column = np.flatnonzero(grid.number(floors.points[:-1]) == grid.number(grid.local(self.point)))
        over = self.point[2] - floors.heights
        choices = [*column[over[column] >= -floors.step][-1:], *column[over[column] < -floors.step][:1]]
        near = [spot for spot in choices if -self._graph.walking.headroom < over[spot] < OVERHEAD * self._leg]
        # Where a table or a door hides the goal's own floor, another storey is not what it means.
        reach = _BRINK if choices and self._floats_over(choices[0]) else IN
        if not near and (self._around & (self.away < reach * self._leg)).any():
            return -1
        return int([*near, *choices, -1][0])

    def _floats_over(self, spot: int) -> bool:
        """Whether there is only air between the goal and this spot."""
        floors = self._graph.floors
        beneath = self._graph.ground.heights(np.array([flat(self.point)]), self.point[2], floors.step)[0]
        return bool(abs(beneath - floors.heights[spot]) < floors.step)
