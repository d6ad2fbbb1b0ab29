"""From one place to another, as the stances on the way."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from ...body.body import Body
from ...body.physique import Physique
from ...maths.arrays import Reals, length, point_of
from ...navigation.floors import Grid
from ...navigation.graph import MARGIN, WIDENING, Graph, grids
from ...navigation.refusal import Cause, refusal
from ...navigation.route import Way, best_way
from ...navigation.ways import CLIMB, CRAWL, SWING, WALK, Heights
from ...scene.distance import Distances
from ...scene.finder import find_holds
from ...scene.ground import Ground
from ...scene.holds import Holds
from ...scene.world import Hold, World
from ...solve.stance import Stance
from ..action import Context
from .gaits.walk import at_spot
from .potential import Potential
from .search import Budget, Search
from .site import Site

GAITS = CRAWL, CLIMB, SWING  # that need this planner
DUCKED = 0.76  # of the body's height: the lowest ceiling that it walks under
_SPHERE_ROOM = 0.04  # metres beyond the largest sphere, up to which distances are known
_PLACED = 0.2  # metres: a hold of the user's stands for any that is found this close to it
_MOST_FOUND = 300  # holds, of which those nearest to the way are kept
_NEIGHBOURS = 1.5  # cells between two spots that need no link
_SAME_PLACE = 1.3  # metres between the ends of two tries at one obstacle
_AT_HAND = 0.8  # metres from the body to the floor that it starts on


def standardised(context: Context) -> tuple[Physique, Ground]:
    """The body on the standard leg, and the ground as it sees it."""

    def both() -> tuple[Physique, Ground]:
        physique = Physique(context.body)
        return physique, Ground(context.world, physique.body)

    return context.ground.remembered("standardised", both)


def survey(body: Body, world: World, ends: Reals, seed: int, tick: Callable[[], None]) -> Site:
    """The world between two points, which are in the body's frame and metres, with the potential of the second."""
    physique = Physique(body)
    return survey_from(physique, Ground(world, physique.body), world, ends / body.size, seed, tick, GAITS)


def survey_from(
    physique: Physique,
    ground: Ground,
    world: World,
    ends: Reals,
    seed: int,
    tick: Callable[[], None],
    allow: Collection[str],
) -> Site:
    """The same for a body that is `standardised`, and in its metres."""
    way, holds = way_by_holds(physique, ground, world, ends, tick, allow=allow)
    field = Potential(way.graph, int(way.nodes()[-1]))
    distances = Distances(ground.solids, physique.colliders.radii.max() + _SPHERE_ROOM)
    return Site(physique, distances, holds, field, np.random.default_rng(abs(seed)), tick)


def way_by_holds(
    physique: Physique,
    ground: Ground,
    world: World,
    ends: Reals,
    tick: Callable[[], None],
    linked: Callable[[Graph], Graph] | None = None,
    allow: Collection[str] = GAITS,
    eager: bool = False,
) -> tuple[Way, Holds]:
    """The holds that the user has placed are tried alone, and then with those that the meshes offer.

    An `eager` search has all of them as soon as its way hops, as a graph may be `linked` in ways that are harder than a
    ladder. Where the only way has a gait that it does not `allow`, the error names that.
    """
    start, goal = ends
    ducking = DUCKED * physique.body.height
    heights = Heights(ducking, physique.prone_height if CRAWL in allow else ducking, physique.reach)
    placed = tuple(
        replace(hold, point=point_of(ground.body.placement.from_world(np.array(hold.point)))) for hold in world.holds
    )
    holds = ground.remembered(("holds", placed), lambda: Holds(ground.solids, placed))

    def graph_on(grid: Grid) -> Graph:
        tick()
        graph = ground.remembered((grid, *start, heights), lambda: Graph(ground, grid, start, heights))
        ways = CLIMB in allow, SWING in allow
        held = ground.remembered((graph, holds, ways), lambda: graph.with_holds(holds, allow))
        return linked(held) if linked else held

    # Other obstacles than the nearest are in it from the first, for the search to fall back on.
    way = best_way(map(graph_on, grids(ground, start, goal, WIDENING * MARGIN)), start, goal)
    will_do = way.arrives and way.goal.is_open == way.is_exact and not (eager and _hops(way))
    if not will_do and (found := _found_holds(way, placed)):
        tick()
        holds = ground.remembered(("holds", *placed, *found), lambda: Holds(ground.solids, [*placed, *found]))
        way = Way(graph_on(way.graph.floors.grid), start, goal)
    if not way.arrives and not set(GAITS) <= set(allow):
        _refuse_by_name(way_by_holds(physique, ground, world, ends, tick, linked, eager=eager)[0], allow)
    return way, holds


def _hops(way: Way) -> bool:
    """Whether it goes from one floor to another, or over something, with no holds."""
    graph, nodes = way.graph, way.nodes()
    steps = np.abs(np.diff(graph.positions()[nodes, :2], axis=0)).max(1) / graph.floors.grid.cell
    return bool(((steps > _NEIGHBOURS) & (np.maximum(nodes[1:], nodes[:-1]) < graph.spots)).any())


def _refuse_by_name(way: Way, allow: Collection[str]) -> None:
    """If this way, which may have any gait, arrives by one that is not allowed."""
    if not way.arrives:
        return
    graph, nodes = way.graph, way.nodes()
    gaits, points = graph.ways()[nodes].tolist(), graph.positions()[nodes]
    # A link between two floors is a climb, unless it is some feat's that is allowed.
    steep = np.flatnonzero(np.abs(np.diff(points[:, 2])) > graph.ground.step) + 1
    banned = [(index, gait) for index, gait in enumerate(gaits) if gait in GAITS and gait not in allow]
    for index, gait in (banned or [(int(index), CLIMB) for index in steep if CLIMB not in allow])[:1]:
        cause = Cause(f'it would have to {gait}; add "{gait}" to its "allow"')
        raise refusal(graph.ground, way.goal.point, points[: max(index, 1)], gaits[: max(index, 1)], cause)


def _found_holds(way: Way, placed: Sequence[Hold]) -> list[Hold]:
    grid = way.graph.floors.grid
    ground = way.graph.ground
    found = ground.remembered(("found holds", grid), lambda: find_holds(ground.solids.near(grid.corners, 0.0)))
    found = [hold for hold in found if all(math.dist(hold.point, own.point) > _PLACED for own in placed)]
    detours = [math.dist(way.start, hold.point) + math.dist(hold.point, way.goal.point) for hold in found]
    return [found[index] for index in np.sort(np.argsort(detours, kind="stable")[:_MOST_FOUND])]


def find_way(site: Site, start: Reals, yaw: float, goal: Reals, budget: Budget | None = None) -> Search:
    """The search, once it has got there. Places are in the planner's metres."""
    last = site.field.goal
    search = Search(site, [at_spot(site, site.at_ease(start, yaw), _first_spot(site, start))], budget or Budget())
    if not search.run(lambda stance: stance.gait == WALK and stance.node == last):
        path = search.furthest
        raise refusal(site.ground, goal, np.array([stance.place for stance in path]), [stance.gait for stance in path])
    return search


def _first_spot(site: Site, start: Reals) -> int:
    """A body may stand closer to a wall or a brink than it would walk."""
    spots = site.floors.near(start, _AT_HAND)
    spots = spots[site.field.standing[spots] & np.isfinite(site.field.values[spots])]
    if not len(spots):
        cause = Cause("it has no floor or no room to stand; start it elsewhere")
        raise refusal(site.ground, site.field.points[site.field.goal], start[None], [WALK], cause)
    return int(spots[length(site.floors.positions[spots] - start).argmin()])


def stages(path: list[Stance]) -> tuple[list[Reals], list[list[Stance]]]:
    """The places along each walk, and between each two walks a crossing: stances from standing to standing."""
    walks: list[list[Reals]] = [[]]
    crossings: list[list[Stance]] = []
    for before, stance in zip([path[0], *path], path, strict=False):
        if before.gait != WALK:
            crossings[-1].append(stance)
        elif stance.gait != WALK:
            crossings.append([before, stance])
            walks.append([])
        if stance.gait == WALK:
            walks[-1].append(stance.place)
    return [np.array(places) for places in walks], crossings


def cross_again(site: Site, crossing: list[Stance]) -> list[Stance]:
    """Another try at the same obstacle; the same stances if there is none."""
    end, start = crossing[-1], crossing[0]
    search = Search(replace(site), [at_spot(site, start, start.node)], Budget(backtracks=1))
    search.run(lambda last: last.gait == WALK and any(stance.gait != WALK for stance in search.path))
    found = stages(search.path)[1][:1]
    near = found and found[0][-1].gait == WALK and length(found[0][-1].place - end.place) < _SAME_PLACE
    return found[0] if near and length(found[0][0].place - start.place) < _SAME_PLACE else crossing
