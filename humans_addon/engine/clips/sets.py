"""The small sets on which clips are made: one obstacle on a floor, square to the character's way."""

from dataclasses import replace

import numpy as np

from ..errors import HumansError
from ..job.job import Command
from ..maths.arrays import Reals, point_of
from ..scene.shapes import bar, box
from ..scene.world import Hold, SceneObject, Track, World
from .clip import Obstacle
from .takes import CUE, Take

# Metres, on the standard leg.
_HALF_WIDTH = 1.0  # of the floor, which the obstacle bars
_BEYOND = 1.2  # of those half widths, behind the start and the goal
_SLAB = 0.2
_WALLS = 2.7  # round a tunnel, in heights of its ceiling
_RUNG_RADIUS = 0.017
_RAIL = 0.03, 0.04  # half of its depth, and its width
_SHORTEST_LEG = 0.25  # in heights of the body; below it the planners search for minutes, and find nothing
WIDTH = 2 * _HALF_WIDTH


def on_set(take: Take, obstacle: Obstacle, reach: float) -> Take:
    """With the obstacle, which is named by its kind, on a floor that leads so far ahead."""
    if take.body.leg < _SHORTEST_LEG * take.body.height:
        raise HumansError("its legs are under a quarter of its height")
    size = take.body.size
    placement = take.body.placement
    side = _side(obstacle, size)
    floor = box((-_BEYOND * side, reach + _BEYOND * side), (-side, side), (-_SLAB * size, 0.0))
    parts = [("floor", floor), (obstacle.kind, np.concatenate(_solids(obstacle, size)))]
    holds = (
        Hold(f"rung {z:.2f}", point_of(placement.to_world(np.array((x, y, z)))), "both") for x, y, z in _rungs(obstacle)
    )
    world = World.of([(SceneObject(name), placement.to_world(part)) for name, part in parts], tuple(holds))
    middle = placement.to_world(np.array([[obstacle.distance, 0.0, 0.0]]))
    carried = take.world or World()
    tracks = {**carried.tracks, obstacle.kind: Track(np.zeros(1), middle)}
    return replace(take, world=replace(world, tracks=tracks))


def across(take: Take, obstacle: Obstacle, goal: tuple[float, float], speed: float | None = None) -> Take:
    """From a stand to a goal so far ahead and so high."""
    point = take.body.placement.to_world(np.array([goal[0], 0.0, goal[1]]))
    return on_set(take, obstacle, goal[0]).then(Command("go", at=CUE, to=point_of(point), speed=speed))


def _side(obstacle: Obstacle, size: float) -> float:
    """Of the floor. A tunnel's walls need some."""
    return max(_HALF_WIDTH * size, obstacle.width * (obstacle.kind == "tunnel"))


def _solids(obstacle: Obstacle, size: float) -> list[Reals]:
    near = obstacle.distance
    along = sorted((near, near + np.copysign(obstacle.depth, near)))
    length = along[0], along[1]
    side = _side(obstacle, size)
    half = obstacle.width / 2
    if obstacle.kind == "tunnel":
        walls = [box(length, y, (0.0, _WALLS * obstacle.height)) for y in ((-side, -half), (half, side))]
        return [*walls, box(length, (-half, half), (obstacle.height, _WALLS * obstacle.height))]
    if obstacle.rung_distance is None:
        return [box(length, (-half, half), (0.0, obstacle.height))]
    depth = obstacle.rung_distance - _RAIL[0] * size, obstacle.rung_distance + _RAIL[0] * size
    rails = [box(depth, (y, y + _RAIL[1] * size), (0.0, obstacle.height)) for y in (-half - _RAIL[1] * size, half)]
    rungs = [bar(middle, obstacle.width, _RUNG_RADIUS * size) for middle in _rungs(obstacle)]
    return [box(length, (-side, side), (0.0, obstacle.height)), *rails, *rungs]


def _rungs(obstacle: Obstacle) -> list[tuple[float, float, float]]:
    if obstacle.rung_distance is None or obstacle.rung_spacing is None:
        return []
    count = round(obstacle.height / obstacle.rung_spacing)
    return [(obstacle.rung_distance, 0.0, rung * obstacle.rung_spacing) for rung in range(1, count)]
