"""Where there is no way: how far the body got, and what stopped it."""

import numpy as np

from ...errors import GroundError
from ...maths.arrays import UP, Array, length, point_of, unit
from ...maths.plane import flat
from ...navigation.potential import CLIMB, CRAWL, SWING, WALK
from ...scene.ground import STEP
from .site import Site

_STUCK = {
    WALK: "it cannot get onto what lies ahead; keep steps under {step}, or clear the floor before the obstacle",
    CRAWL: "it has no room to crawl on; widen or raise the passage",
    CLIMB: "it has no next hold in reach; add holds, or move them closer together",
    SWING: "it has no next bar or landing in reach; add bars, or move them closer together",
}


class NoWayError(GroundError):
    """`route` is how far the character got, in world space, and `gaits` has the gait at each of its points."""

    route: Array
    gaits: tuple[str, ...]


def refusal(site: Site, goal: Array, route: Array, gaits: list[str], cause: str = "") -> NoWayError:
    placement, size = site.figure.body.placement, site.figure.size
    reached, wanted = (placement.point_text(point * size) for point in (route[-1], goal))
    cause = (cause or _STUCK[gaits[-1]]).format(step=placement.length_text(STEP * site.figure.body.leg))
    message = f"There is no way to {wanted}: the character gets to {reached}, where {cause}"
    error = NoWayError(message, point_of(placement.to_world(route[-1] * size)))
    error.route = placement.to_world(route * size)
    error.gaits = tuple(gaits)
    return error


def cut_off(site: Site, start: int, goal: Array) -> NoWayError:
    """For a goal that the potential does not connect to the start."""
    field = site.field.toward(start)
    reached = np.flatnonzero(np.isfinite(field.values) & (field.gaits != CRAWL))
    reached = np.union1d(reached, np.flatnonzero(site.floors.open & np.isfinite(field.values[: len(site.floors.open)])))
    nearest = int(reached[(length(field.points[reached] - goal) + 0.01 * field.values[reached]).argmin()])
    nodes = field.downhill(nearest, np.inf)[::-1]
    gaits = [str(gait) for gait in field.gaits[nodes]]
    cause = _barrier(site, field.points[nearest], goal) if gaits[-1] in (WALK, CRAWL) else ""
    return refusal(site, goal, field.points[nodes], gaits, cause)


def _barrier(site: Site, point: Array, goal: Array) -> str:
    way, figure = unit((goal - point) * [1, 1, 0]), site.figure
    starts = point + np.array([[0.25], [figure.crawling], [1.5]]) * UP
    low, middle, high = np.isfinite(site.solids.cast(starts, starts + 0.6 * way))
    if abs(flat(goal - point)) < 0.6 and abs(goal[2] - point[2]) > 0.5 and not low:
        return "the goal is on another level; add stairs or holds, or put the goal on a floor"
    if middle and not low:
        needed = figure.body.placement.length_text((figure.crawling + 0.005) * figure.size)
        return f"the opening is too small to crawl through; make it {needed} high and about as wide"
    if low or high:
        return "a wall is in the way; open it, give it holds, or add steps under {step}"
    if site.solids.floor(flat(point + 0.6 * way), point[2] + 0.3) < point[2] - 0.3:
        return "the floor ends; bridge the gap, or add holds or bars"
    return "there is no room for the body; clear the way, or move the goal"
