"""From one place to another, as the stances on the way."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...body.body import Body
from ...maths.arrays import Array, length
from ...maths.plane import flattened
from ...navigation.potential import WALK
from ...scene.holds import Holds
from ...scene.solids import Solids
from ...scene.world import World
from ...solve.figure import Figure
from ...solve.stance import Stance
from .gaits.walk import at_spot
from .refusal import cut_off, refusal
from .search import Budget, Search
from .site import Site


def survey(body: Body, world: World, ends: Array, seed: int, tick: Callable[[], None]) -> Site:
    """The world between two points, which are in the body's frame and metres."""
    figure = Figure(body)
    solids = Solids.of(world, replace(body.placement, scale=body.placement.scale * figure.size))
    points = body.placement.from_world(np.array([hold.point for hold in world.holds]).reshape(-1, 3)) / figure.size
    holds = Holds(solids, points, [hold.kind for hold in world.holds])
    return Site.survey(figure, solids, holds, ends / figure.size, seed, tick)


def find_way(site: Site, start: Array, yaw: float, goal: Array, budget: Budget | None = None) -> Search:
    """The search, once it has got there. Places are in the planner's metres."""
    first, last = _standing_near(site, start, 0.5), _standing_near(site, goal, 1.0)
    if first < 0:
        raise refusal(site, goal, start[None], [WALK], "it has no floor or no room to stand; start it elsewhere")
    site.field = site.field.toward(last) if last >= 0 else site.field
    if last < 0 or site.field.values[first] == np.inf:
        raise cut_off(site, first, goal)
    search = Search(site, [at_spot(site, site.at_ease(start, yaw), first)], budget or Budget())
    if not search.run(lambda stance: stance.gait == WALK and stance.node == last):
        path = search.furthest
        raise refusal(site, goal, np.array([stance.place for stance in path]), [stance.gait for stance in path])
    return search


def stages(path: list[Stance]) -> tuple[list[Array], list[list[Stance]]]:
    """The places along each walk, and between each two walks a crossing: stances from standing to standing."""
    walks: list[list[Array]] = [[]]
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
    near = found and found[0][-1].gait == WALK and length(found[0][-1].place - end.place) < 0.8
    return found[0] if near and length(found[0][0].place - start.place) < 0.8 else crossing


def _standing_near(site: Site, point: Array, within: float) -> int:
    """A point may hover over its floor, as the Empty that marks a goal often does."""
    spots = site.floors.near(point, within + 0.6)
    offsets = site.floors.points(spots) - point
    aside = np.abs(flattened(offsets))
    fits = site.field.standing[spots] & (aside <= within) & (offsets[:, 2] < 0.4)
    return int(spots[fits][(aside + 0.5 * np.abs(offsets[:, 2]))[fits].argmin()]) if fits.any() else -1
