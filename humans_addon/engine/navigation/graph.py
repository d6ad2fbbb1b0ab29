"""The navigation graph of one part of the world. Its links are ways of getting about: see `ways`."""

import copy
import math
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from ..maths.arrays import Array, Indices, Mask, Reals
from ..maths.plane import flat
from ..scene.ground import Ground
from ..scene.holds import Holds
from ..scene.raster import expand
from .effort import Effort
from .floors import WAYS, Floors, Grid
from .links import Linker
from .search import Flood, Links
from .ways import CLIMB, CRAWL, DUCKING, EFFORT, SWING, WALK, Heights

# In legs.
_CELL = 0.1
_COARSEST = 0.2
MARGIN = 4.0  # round the straight line, at first

WIDENING = 2.5  # of the margin, from one grid to the next
_CELLS = 400_000  # a grid with more gets coarser


class Graph:
    """Nodes are the floors' spots, then each hold as one to climb by, then each as one to hang from.

    The last node, like the last spot, stands for nowhere.
    """

    def __init__(
        self, ground: Ground, grid: Grid, start: Reals, headroom: float | Heights, squeezing: bool = False
    ) -> None:
        """With one `headroom` the body only walks. With its `Heights` it also ducks and crawls."""
        self.ground = ground
        self.heights = headroom if isinstance(headroom, Heights) else None
        rooms = (headroom.ducking, headroom.crawling) if isinstance(headroom, Heights) else (headroom,)
        self.floors = Floors(ground, grid, rooms[-1])
        self._efforts = [Effort(self.floors, ground, complex(grid.local(start)), room, squeezing) for room in rooms]
        self.walking = self._efforts[0]
        self.standing = self.walking.open  # for each spot
        self.open = self.standing | self._efforts[-1].open
        self.spots = self.count = len(self.floors.points)
        self.first = {CLIMB: self.spots, SWING: self.spots}  # the node of the first hold
        self.getting_down = 0.0  # metres of walking that it costs to begin a crawl
        self._holds = np.empty((0, 3))
        self._links: Links | None = None  # those that leave the floor, by their sources

    def with_holds(self, holds: Holds, allow: Collection[str] = (CLIMB, SWING)) -> "Graph":
        """The same floors, linked by ledges and by these holds in these ways. The body must be of the standard size."""
        graph = copy.copy(self)
        graph._holds = holds.points
        graph.first = {CLIMB: self.spots, SWING: self.spots + len(holds.points)}
        graph.count = self.spots + 2 * len(holds.points) + 1
        linker = Linker(self.walking, self.open, holds, graph.first, self.heights.reaching if self.heights else 0)
        a, b, metres = linker.links(allow)
        graph._links = None
        return graph.with_links(Links(np.concatenate([a, b]), np.concatenate([b, a]), np.tile(metres, 2)))

    def with_links(self, links: Links) -> "Graph":
        """With these too, whose costs are in metres."""
        graph = copy.copy(self)
        links = links._replace(costs=links.costs / self.floors.grid.cell)
        parts = [np.concatenate(pair) for pair in zip(self._links, links, strict=True)] if self._links else links
        order = np.argsort(parts[0], kind="stable")
        graph._links = Links(parts[0][order], parts[1][order], parts[2][order])
        return graph

    def is_upright(self, nodes: Indices) -> Mask:
        """Whether the body walks at each node, without ducking."""
        spots = np.minimum(nodes, self.spots - 1)
        return (nodes < self.spots) & (self.standing[spots] | (self.heights is None)) & (self._ducking[spots] == 1)

    def positions(self) -> Reals:
        """`[nodes, 3]` in the body's frame."""
        return np.concatenate([self.floors.positions, self._holds, self._holds, np.zeros((1, 3))])[: self.count]

    def ways(self) -> Array:
        """How the body gets about at each node."""
        holds = np.repeat([CLIMB, SWING, CRAWL], [len(self._holds), len(self._holds), 1])
        return np.concatenate([np.where(self.standing, WALK, CRAWL), holds])[: self.count]

    def flood(self, starts: Indices | int, goals: Indices | None = None) -> Flood:
        return Flood.of(self.onward, self.count, starts, np.empty(0, np.intp) if goals is None else goals)

    def onward(self, nodes: Indices) -> Links:
        spots = nodes[nodes < self.spots]
        beside = self.floors.links[:, spots]
        costs = self.walking.cost(WAYS[:, None], self.floors.points[beside], beside)
        if self.heights:
            crawling = EFFORT[CRAWL] * self._efforts[-1].cost(WAYS[:, None], self.floors.points[beside], beside)
            crawling += self.getting_down / self.floors.grid.cell * self.standing[spots]
            costs = np.where(self.standing[beside], costs * self._ducking[beside], crawling)
        on_floor = Links(np.tile(spots, len(WAYS)), beside.ravel(), costs.ravel())
        if self._links is None:
            return on_floor
        first, last = np.searchsorted(self._links.sources, [nodes, nodes + 1])
        node, rank = expand(last - first)
        pairs = zip(on_floor, self._links, strict=True)
        return Links(*(np.concatenate([own, other[first[node] + rank]]) for own, other in pairs))

    @cached_property
    def _ducking(self) -> Reals:
        """For each spot, a factor on the cost of walking there."""
        low = np.isfinite(self.floors.walls(self.walking.headroom, self.ground.body.height))
        return np.where(low, DUCKING, 1.0)


def grids(ground: Ground, start: Reals, goal: Reals, margin: float = MARGIN) -> Iterator[Grid]:
    """Ever wider ones about the straight line, until they hold all the ground or grow too large."""
    leg = ground.body.leg
    origin = flat(start)
    line = flat(goal - start)
    axis = line / abs(line) if line else 1 + 0j
    low, high = ground.solids.index.corners
    box = (np.array([low, high, complex(low.real, high.imag), complex(high.real, low.imag)]) - origin) / axis
    bounds = np.array([[min(part.min(), 0) - leg, max(part.max(), 0) + leg] for part in (box.real, box.imag)])
    margin *= leg
    while True:
        window = np.clip([[-margin, abs(line) + margin], [-margin, margin]], bounds[:, :1], bounds[:, 1:])
        cell = max(_CELL * leg, math.sqrt(np.diff(window).prod() / _CELLS))
        (west, east), (south, north) = np.rint(window / cell).astype(int).tolist()
        yield Grid(origin + complex(west, south) * cell * axis, cell * axis, (east - west + 1, north - south + 1))
        if (window == bounds).all() or cell > _COARSEST * leg:
            return
        margin *= WIDENING
