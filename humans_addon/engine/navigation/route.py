"""The way from one place to another, by one search over ever wider graphs."""

from collections.abc import Iterator

import numpy as np

from ..maths.arrays import Indices, Reals
from ..maths.plane import flattened
from ..scene.ground import REACH, Ground
from .goal import IN, Goal
from .graph import Graph, grids
from .refusal import cut_off
from .search import Flood
from .smoothing import relax

_A_PLACE = 1.5 * IN  # legs: a floor that reaches this far from a goal is a place of its own, and not a thing's top
_DETOUR = 1.3  # a wider graph is searched only if it could beat a way by this factor


def find_route(
    ground: Ground, start: Reals, goal: Reals, headroom: float | None = None, hurried: bool = False
) -> Reals:
    """`[points, 3]` on the ground, in the body's frame, on foot from `start` to the floor under `goal`.

    Where the goal lies in or on something solid, the route ends beside that. `headroom` is the body's height unless
    given. It squeezes through a narrow place where there is no other way, or if it is `hurried` and that is quicker.
    """
    start = np.asarray(start, float)
    goal = np.asarray(goal, float)
    if ground.level:
        return np.array([start, goal]) * [1, 1, 0]
    room = headroom or ground.body.height

    def route(squeezing: bool) -> Reals:
        graphs = (Graph(ground, grid, start, room, squeezing) for grid in grids(ground, start, goal))
        way = best_way(graphs, start, goal)
        return way.route() if squeezing or way.arrives or not way.graph.walking.squeezed().any() else route(True)

    return ground.remembered(("route", *start, *goal, room, hurried), lambda: route(hurried)).copy()


def best_way(graphs: Iterator[Graph], start: Reals, goal: Reals) -> "Way":
    """In the first of some ever wider graphs that leaves nothing to hope for from the next."""
    best = Way(next(graphs), start, goal)
    while not best.is_final and (graph := next(graphs, None)):
        wider = Way(graph, start, goal)
        if best.arrives and not wider.arrives:  # a coarser grid has missed a narrow way
            break
        best = wider
    return best


class Way:
    """A search within one graph."""

    def __init__(self, graph: Graph, start: Reals, goal: Reals) -> None:
        self.graph = graph
        self.start = start
        self.goal = Goal(graph, goal)
        allowed = graph.standing.copy()
        self._ends = np.array([self.goal.under]) if self.goal.is_open else self.goal.beside(allowed)
        self._nearest = self._ends
        self._flood = graph.flood(self._first_spot(), self._ends)
        self._island: Flood | None = None  # what is joined to the goal, where the start is not
        # The top of a desk, or the inside of a wardrobe, is no place to go to: one stands beside it.
        while len(self._ends) and not self.arrives:
            self._island = graph.flood(self._ends[self.goal.away[self._ends].argmin()])
            spots = self._spots(self._island)
            if self.goal.away[spots].max() > _A_PLACE * graph.ground.body.leg:
                break
            allowed[spots] = False
            self._ends = self.goal.beside(allowed, self.goal.leeway())

    @property
    def arrives(self) -> bool:
        return bool(np.isfinite(self._flood.costs[self._ends]).any())

    @property
    def is_final(self) -> bool:
        """Whether a wider graph has nothing better to offer."""
        rim = self._at_rim(self._flood)
        if self.arrives:
            onward = self._flood.costs[rim] + self.goal.away[rim] / self.graph.floors.grid.cell
            return bool(self._flood.costs[self._ends].min() <= _DETOUR * onward.min(initial=np.inf))
        return not (len(self._ends) and len(rim) and self._island and len(self._at_rim(self._island)))

    @property
    def is_exact(self) -> bool:
        """Whether it ends right under the goal."""
        return self.goal.is_open and bool(np.isfinite(self._flood.costs[self.goal.under]))

    def nodes(self) -> Indices:
        """From the start to the spot at which to stand. Where there is none, the error says why."""
        ends = self._ends if self.arrives else self._short_of_the_goal()
        if not len(ends):
            raise cut_off(self.graph, self._flood, self.goal, self._nearest)
        return self._flood.trail(ends[self._flood.costs[ends].argmin()])

    def route(self) -> Reals:
        """As a smooth line on the ground, for a way that is all walked."""
        ground, spots = self.graph.ground, self.nodes()
        line = self.graph.floors.positions[spots if len(spots) > 1 else spots.repeat(2)]
        line[0, :2] = self.start[:2]
        if self.is_exact:
            line[-1, :2] = self.goal.point[:2]
        line = relax(self.graph.walking, line)
        true = ground.heights(flattened(line), line[:, 2], ground.step)
        line[:, 2] = np.where(np.abs(true - line[:, 2]) < ground.step, true, line[:, 2])
        return line

    def _short_of_the_goal(self) -> Indices:
        """A goal in a fence or a ditch can be stood at from this side too, if no more walls are between."""
        goal, floors = self.goal, self.graph.floors
        reached = np.isfinite(self._flood.costs[: self.graph.spots])
        if not len(self._ends):
            return self._ends
        if self._ends[0] != goal.under:
            return goal.beside(reached, goal.leeway(), goal.walls_before(self._ends).min())
        is_buried = floors.heights[goal.under] > goal.point[2] + floors.step
        return goal.beside(reached & is_buried)

    def _first_spot(self) -> int:
        ground = self.graph.ground
        floors = self.graph.floors
        spot = int(floors.at(floors.grid.local(self.start), self.start[2], REACH * ground.body.leg))
        if spot < 0:
            cause = "the character has no ground with headroom to start from"
            remedy = "stand it on a floor of the world collection"
            raise ground.error(f"At {ground.place_text(self.start)} {cause}; {remedy}", self.start)
        return spot

    def _spots(self, flood: Flood) -> Indices:
        return np.flatnonzero(np.isfinite(flood.costs[: self.graph.spots]))

    def _at_rim(self, flood: Flood) -> Indices:
        spots = self._spots(flood)
        floors = self.graph.floors
        return spots[~floors.grid.inside(floors.points[spots], rim=1)]
