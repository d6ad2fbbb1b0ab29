"""The way to a goal through the navigation graph, with the obstacles on it. Metres are for the standard leg."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...body.physique import Physique
from ...maths.arrays import Indices, Mask, Reals, length
from ...maths.lines import arc_lengths
from ...navigation.crossings import boards, crossings
from ...navigation.feats import FEATS, Ability
from ...navigation.floors import Floors
from ...navigation.graph import Graph, grids
from ...navigation.route import Way, best_way
from ...navigation.search import Links
from ...navigation.ways import CLIMB, CRAWL, SIDLE, STEP_OVER, SWING
from ...scene.ground import Ground
from ...scene.world import World
from ..traverse.planner import way_by_holds

HARD = 15.0  # metres of walking: where a hop has a higher toll, a ladder or bars may be the better way
GETTING_DOWN = 12.0  # likewise: nobody crawls under a rail that can be vaulted
WIDENING = 1.5  # each hop that fails rules out more of those beside it, or a long obstacle would use up every try
SAME_OBSTACLE = 2.0
SAME_PLACE = 0.5  # metres between the ends of two links that a failure rules out together
OVERHUNG = 0.55  # metres
NEIGHBOURS = 2.0  # cells: two spots that are further apart are joined by a link


class Hop(NamedTuple):
    """A crossing in one move, from spot to spot."""

    start: Reals
    end: Reals


@dataclass(frozen=True, eq=False)
class Trail:
    points: Reals  # [nodes, 3]
    hops: Indices  # the nodes from which one leads to the next
    seconds: Reals  # that each of those adds
    upright: Mask  # for each node, whether the body simply walks there
    toll: float  # the highest of its hops

    def hop(self, node: int) -> Hop:
        return Hop(self.points[node], self.points[node + 1])

    def before_last_hop(self) -> "Trail":
        end = self.hops[-1] + 1
        return Trail(self.points[:end], self.hops[:-1], self.seconds[:-1], self.upright[:end], self.toll)

    def near(self, node: int, distance: float) -> Reals:
        """The point so far along from a node, or as far as the walking goes."""
        gone = arc_lengths(self.points)
        first = self.hops[self.hops < node].max(initial=-1) + 1
        last = self.hops[self.hops >= node].min(initial=len(gone) - 1)
        return self.points[np.clip(np.searchsorted(gone, gone[node] + distance), first, last)]


class Scout:
    """Finds trails for one `go`, and remembers the hops that it could not make."""

    def __init__(
        self, physique: Physique, ground: Ground, world: World, ability: Ability, tick: Callable[[], None]
    ) -> None:
        self.physique = physique
        self.ground = ground
        self.ability = ability
        self.ruled_out: list[Hop] = []
        self._world = world
        self._tick = tick
        self._crossings: dict[Floors, tuple[Links, Indices]] = {}

    def trail(self, start: Reals, goal: Reals) -> Trail:
        """Where there is none, the error says why."""
        self._crossings.clear()
        plain = None if self._world.holds else self.on_the_floor(start, goal)
        if plain and (plain.toll < HARD or self.ability.urgent):
            return plain
        ends, ways = np.array([start, goal]), self.ability.ways
        if plain and not {CRAWL, CLIMB, SWING} & set(ways):
            return plain
        eager = not (plain and self.ability.running)  # a runner does not look for a ladder
        way, _ = way_by_holds(self.physique, self.ground, self._world, ends, self._tick, self._linked, ways, eager)
        return plain if plain and not way.arrives else self._read(way)

    def on_the_floor(self, start: Reals, goal: Reals) -> Trail | None:
        """One that needs no holds."""
        way = self._way(start, goal)
        return self._read(way) if way.arrives and way.goal.is_open == way.is_exact else None

    def _way(self, start: Reals, goal: Reals) -> Way:
        ground = self.ground
        squeezing = SIDLE in self.ability.ways
        graphs = (Graph(ground, grid, start, ground.body.height, squeezing) for grid in grids(ground, start, goal))
        return best_way(map(self._linked, graphs), start, goal)

    def able(self, ability: Ability) -> "Scout":
        return Scout(self.physique, self.ground, self._world, ability, self._tick)

    def _linked(self, graph: Graph) -> Graph:
        self._tick()
        if graph.floors not in self._crossings:
            links, feats = crossings(graph.floors, graph.standing, self.ability)
            ends = graph.floors.positions[[links.sources, links.targets]]
            kept = np.ones(len(links.costs), bool)
            for earlier, hop in enumerate(self.ruled_out):
                offsets = ends - np.array(hop)[:, None]
                reach = min(SAME_PLACE * WIDENING**earlier, SAME_OBSTACLE)
                kept &= ((length(offsets) > reach) | (np.abs(offsets[..., 2]) > SAME_PLACE)).any(0)
            self._crossings[graph.floors] = Links(*(part[kept] for part in links)), feats[kept]
        graph = graph.with_links(self._crossings[graph.floors][0])
        graph.getting_down = GETTING_DOWN
        return graph

    def _read(self, way: Way) -> Trail:
        graph, nodes = way.graph, way.nodes()
        points = graph.positions()[nodes]
        links, own = self._crossings[graph.floors]
        keys, taken = links.sources * graph.count + links.targets, nodes[:-1] * graph.count + nodes[1:]
        is_hop = np.isin(taken, keys)
        feats = [FEATS[own[keys == key][0]] for key in taken[is_hop]]
        is_step = np.abs(np.diff(points[:, :2], axis=0)).max(1) < NEIGHBOURS * graph.floors.grid.cell
        upright = graph.is_upright(nodes) & np.append(True, is_hop | is_step)
        upright[0] = True
        gone = arc_lengths(points)
        for start in np.flatnonzero(is_hop):  # the spots at the foot of an overhang are never walked to
            upright[np.abs(gone - gone[start + int(points[start + 1, 2] < points[start, 2])]) < OVERHUNG] = True
        seconds = np.zeros(len(nodes))
        seconds[:-1][is_hop] = [feat.seconds for feat in feats]
        is_hop, kept = np.append(is_hop, False), np.ones(len(nodes), bool)
        for first, last in boards(self.ground, points) if STEP_OVER in self.ability.ways else ():
            is_new = not any(length(hop.start - points[first]) < SAME_PLACE for hop in self.ruled_out)
            if is_new and upright[first : last + 1].all() and kept[first] and not is_hop[first : last + 1].any():
                is_hop[first], kept[first + 1 : last] = True, False
        toll = max((feat.toll for feat in feats), default=0.0)
        return Trail(points[kept], np.flatnonzero(is_hop[kept]), seconds[kept & is_hop], upright[kept], toll)
