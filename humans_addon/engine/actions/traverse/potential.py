"""The potential: the effort from every node of the navigation graph to the goal, in metres of level walking.

The graph treats the body as a point, so it can promise a way that the limbs do not find. Those are the search's local
minima.
"""

import copy
from itertools import pairwise

import numpy as np

from ...maths.arrays import Indices, Reals, length
from ...maths.plane import flat
from ...navigation.graph import Graph
from ...navigation.search import Flood, Links
from ...navigation.ways import CLIMB, CRAWL, WALK

_RIM_CELLS = 5  # beyond the open floor, on which a hand or a foot still has room
_RIM_EFFORT = 3.0  # of a metre there
_AVOIDED = 0.7  # metres round a place where the body got stuck
_CRAWL_TOLL, _HOLD_TOLL = 1.0, 6.0  # for each node there
_LEDGE = 0.6  # metres: a longer link between two floors is a climb
AT_HAND = 0.9  # metres: an obstacle this near is the next thing to do
WHOLE_WAY = 30.0  # metres: further than any one obstacle goes


class Potential:
    def __init__(self, graph: Graph, goal: int) -> None:
        """`goal` is a spot."""
        self.graph = graph
        self.first = graph.first
        self.standing = graph.standing
        self.points = graph.positions()
        self.gaits = graph.ways()
        self._tolls = np.zeros(graph.count)
        self._fill(goal)

    def toward(self, goal: int) -> "Potential":
        field = copy.copy(self)
        field._fill(goal)
        return field

    def avoiding(self, point: Reals) -> "Potential":
        """The field with a toll on all but walking round a place where the body got stuck."""
        field = copy.copy(self)
        tolls = np.where(self.gaits == WALK, 0.0, np.where(self.gaits == CRAWL, _CRAWL_TOLL, _HOLD_TOLL))
        field._tolls = self._tolls + tolls * (length(self.points - point) < _AVOIDED)
        field._fill(self.goal)
        return field

    def following(self, node: int) -> int:
        """The next node on the steepest way; at the goal, the same."""
        return int(self._onward[node]) if self._onward[node] >= 0 else node

    def downhill(self, node: int, distance: float) -> list[int]:
        """The steepest way on from a node, for that far or until the goal."""
        nodes = [node]
        while distance > 0 and (following := int(self._onward[nodes[-1]])) >= 0:
            distance -= abs(flat(self.points[following] - self.points[nodes[-1]]))
            nodes.append(following)
        return nodes

    def obstacle(self, spot: int, distance: float) -> tuple[str, list[int]]:
        """The gait that the way downhill calls for within that distance, and that way from the last spot walked on."""
        nodes = self.downhill(spot, distance)
        for before, node in pairwise(nodes):
            ledge = length(self.points[node] - self.points[before]) > _LEDGE
            if (gait := str(self.gaits[node])) != WALK or ledge:
                return CLIMB if gait == WALK else gait, self.downhill(before, WHOLE_WAY)
        return WALK, nodes

    def _fill(self, goal: int) -> None:
        graph, floors = self.graph, self.graph.floors
        cell = floors.grid.cell

        def onward(nodes: Indices) -> Links:
            sources, targets, costs = graph.onward(nodes)
            return Links(sources, targets, costs + self._tolls[targets] / cell)

        flood = Flood.of(onward, graph.count, goal)
        values = flood.costs * cell
        rim = np.flatnonzero(~graph.open)[:-1]
        for _ in range(_RIM_CELLS):
            values[rim] = np.minimum(values[rim], values[floors.links[:, rim]].min(0) + _RIM_EFFORT * cell)
        self.goal = goal
        self.values = values
        self._onward = flood.parents
