"""What a world adds: a very dense ground, and obstacles."""

import itertools
from collections.abc import Iterator
from statistics import median
from typing import Any

import bpy
import numpy as np

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from humans_addon.engine.body.body import Body, Placement
from humans_addon.engine.sequencer import Sequencer
from scripts import example_obstacles as examples
from scripts import example_room

from .bench import Bench, Row, duration, walk

_CELLS, _HALF = 708, 16.0  # a side of the ground: just over a million triangles, on 32 m
_OBSTACLES = (  # each with the character's speed, and the seconds that planning may take
    ("a room", examples.room(), None, 1.5),
    ("a dead end", examples.dead_end(), None, 1.5),
    ("a hurdle", examples.fence(0.4), 3.5, 1.5),
    ("a gap", examples.gap(1.8), 3.5, 1.5),
    ("a vault", examples.fence(), None, 1.5),
    ("a mantle", examples.gap(0.0, 2.0), None, 1.5),
    ("a drop", examples.gap(0.0, -1.3), None, 1.5),
    ("a hang and drop", examples.gap(0.0, -2.5), None, 1.5),
    ("a passage", examples.passage(), None, 1.5),
    ("a tunnel", examples.tunnel(), None, 1.5),
    ("a ladder", examples.ladder(), None, 1.5),
    ("a wall with holds", examples.wall(), None, 1.5),
    ("monkey bars", examples.monkey_bars(), None, 1.5),
    ("the alley", examples.alley(), 3.5, 5),
    ("the course", examples.course(), None, 5),
)


def ground(bench: Bench) -> Iterator[Row]:
    armature = bench.open()
    placement = api.bake(armature, walk(1)).motion.body.placement
    triangles = _add_hills(placement, "Hills")
    goal = {"seconds": 12, "commands": [{"do": "go", "to": placement.to_world(np.array([11.0, 3.0, 0.0])).tolist()}]}
    for name, job in (("walk", {"seconds": 12}), ("`go`", goal)):
        hilly, flat = bench.race(
            lambda job=job: api.bake(armature, walk() | job | {"world": "Hills"}),  # type: ignore[misc]
            lambda job=job: api.bake(armature, walk() | job),  # type: ignore[misc]
            repeats=3,
        )
        measure, figures = f"A 12 s {name} over {triangles:,} triangles", f"{duration(hilly)} against {duration(flat)}"
        yield Row(measure, f"{figures} on a plane", f"{duration(hilly - flat)} more", "3 s", hilly - flat <= 3)


def obstacles(bench: Bench) -> Iterator[Row]:
    body = read_character(bench.open()).body
    for name, scene, speed, goal in _OBSTACLES:
        runs = [_plan(bench, body, scene, speed, seed) for seed in range(min(bench.repeats, 5))]
        seconds, solved = median(each for each, _ in runs), sum(each for _, each in runs)
        figures = f"{solved} of {len(runs)} seeds solved"
        yield Row(
            f"Planning {name}", figures, duration(seconds), f"{goal} s", seconds <= goal and 2 * solved > len(runs)
        )


def _plan(bench: Bench, body: Body, scene: examples.Scene, speed: float | None, seed: int) -> tuple[float, bool]:
    world, goal = scene.world(body.placement)
    start = bench.clock()
    try:
        Sequencer(body, api.Job((api.Command("go", to=goal, speed=speed),), seed=seed), world).outcome()
    except api.HumansError:
        return bench.clock() - start, False
    return bench.clock() - start, True


def _add_hills(placement: Placement, name: str) -> int:
    """A collection with rolling ground about the character. Returns its number of triangles."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=_CELLS, y_subdivisions=_CELLS, size=2 * _HALF)
    hills: Any = bpy.context.object
    points = np.empty((len(hills.data.vertices), 3), np.float32)
    hills.data.vertices.foreach_get("co", points.ravel())
    points[:, 2] = 0.25 * (1 - np.cos(points[:, 0] / 2)) * np.cos(points[:, 1] / 3)
    hills.data.vertices.foreach_set("co", placement.to_world(points).astype(np.float32).ravel())
    hills.data.update()
    bpy.data.collections.new(name).objects.link(hills)
    return 2 * len(hills.data.polygons)


def shot(bench: Bench) -> Iterator[Row]:
    armature = bench.open()
    example_room.room().build(read_character(armature).body.placement)
    seeds = itertools.count()
    job = example_room.JOB | {"fps": 30}
    clip = api.bake(armature, job).motion.times[-1]
    (seconds,) = bench.race(lambda: api.bake(armature, job | {"seed": next(seeds) + 1}), repeats=3)
    yield Row("`api.bake` of the example room's shot", f"{clip:.0f} s of clip", duration(seconds), "3 s", seconds <= 3)
