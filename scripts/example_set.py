"""Builds the example set: python scripts/example_set.py --out set.blend [--character FILE]

An S-curve leads over a hill to a flight of stairs with handrails. Another flight leads down, and the target lies
behind a wall. The job that takes the character through it is written beside the scene, as set.json.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon import api
from humans_addon.engine.body.body import Placement
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.scene.shapes import BOX
from scripts.examples import example_parser, save_example

JOB = {
    "version": 1,
    "fps": 60,
    "world": "Set",
    "commands": [
        {"at": 0.5, "do": "follow", "path": "Path"},
        {"do": "go", "to": "Landing"},
        {"do": "go", "to": "Target"},
    ],
    "targets": [{"limb": "hand.R", "to": "Right Rail"}],
}

# In metres, with X ahead of the character, Y to its left and Z up from its soles.
STAIRS, RISERS, RISER, TREAD, LANDING, WIDTH = 13.0, 7, 0.18, 0.28, 1.6, 1.05
FLIGHT, TOP = (RISERS - 1) * TREAD, RISERS * RISER
FOOT = STAIRS + 2 * FLIGHT + LANDING  # of the flight down
_COLOURS = {"Hill": (0.35, 0.5, 0.25), "Stairs": (0.65, 0.6, 0.5), "Wall": (0.6, 0.3, 0.2)}


def hill(x: Reals, y: Reals) -> Reals:
    """Its steepest slope is 21 degrees."""
    return 0.5 + 0.5 * np.cos(np.pi * np.minimum(np.hypot(x - 5.5, y) / 4, 1))


def build_set(placement: Placement) -> None:
    """In front of a character that stands at `placement`."""
    scene, solids = bpy.context.scene, bpy.data.collections.new("Set")
    scene.collection.children.link(solids)
    wall = _box((FOOT + 2.5, FOOT + 2.8), (-1.4, 2.5), (-0.1, 2.2))
    for name, shape in (("Hill", _ground()), ("Stairs", _stairs()), ("Wall", wall)):
        _add(solids, name, _mesh(name, *shape), placement)
    for name, y in (("Left Rail", WIDTH / 2 - 0.05), ("Right Rail", 0.05 - WIDTH / 2)):
        _add(solids, name, _rail(y), placement)
    _add(scene.collection, "Path", _path(), placement)
    _add(scene.collection, "Landing", None, placement, (STAIRS + FLIGHT + LANDING / 2, 0, TOP))
    _add(scene.collection, "Target", None, placement, (FOOT + 5, 0.5, 0))


def _ground() -> tuple[Reals, Any]:
    x, y = np.meshgrid(np.linspace(-2, 26, 141), np.linspace(-5, 5, 51), indexing="ij")
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return np.stack([x, y, hill(x, y)], axis=-1).reshape(-1, 3), quads.reshape(-1, 4)


def _box(*spans: tuple[float, float]) -> tuple[Reals, Any]:
    return np.array([(x, y, z) for x in spans[0] for y in spans[1] for z in spans[2]]), np.array(BOX)


def _stairs() -> tuple[Reals, Any]:
    """One outline, drawn out across the width."""
    up = [(STAIRS + step * TREAD, (step + rise) * RISER) for step in range(RISERS) for rise in (0, 1)]
    outline = up + [(STAIRS + FOOT - x, z) for x, z in reversed(up)]
    points, count = [(x, y, z) for y in (-WIDTH / 2, WIDTH / 2) for x, z in outline], len(outline)
    faces = [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
    return np.array(points), [*faces, range(count - 1, -1, -1), range(count, 2 * count)]


def _mesh(name: str, points: Reals, faces: Any) -> Any:
    mesh, material = bpy.data.meshes.new(name), bpy.data.materials.new(name)
    mesh.from_pydata(points.tolist(), [], [list(map(int, face)) for face in faces])
    material.diffuse_color = (*_COLOURS[name], 1.0)
    mesh.materials.append(material)
    return mesh


def _curve(name: str, kind: str) -> Any:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    curve.splines.new(kind)  # type: ignore[arg-type]
    return curve


def _rail(y: float) -> Any:
    """0.92 m above the nosings."""
    corners = [(STAIRS, RISER), (STAIRS + FLIGHT, TOP), (FOOT - FLIGHT, TOP), (FOOT, RISER)]
    curve = _curve("Rail", "POLY")
    curve.bevel_depth = 0.02
    curve.splines[0].points.add(len(corners) - 1)
    curve.splines[0].points.foreach_set("co", [value for x, z in corners for value in (x, y, z + 0.92, 1)])
    return curve


def _path() -> Any:
    """A wave that starts and ends straight, and lies on the hill."""
    x = np.linspace(0, 11, 9)[:, None] + np.array([-1, 0, 1]) * 11 / 24  # each point between its handles
    y = 2.1 * np.sin(2 * np.pi * x / 11) * np.sin(np.pi * x / 11)
    curve = _curve("Path", "BEZIER")
    curve.splines[0].bezier_points.add(len(x) - 1)
    for point, (before, at, after) in zip(curve.splines[0].bezier_points, np.dstack([x, y, hill(x, y)]), strict=True):
        point.handle_left, point.co, point.handle_right = at - (after - before) / 2, at, at + (after - before) / 2
    return curve


def _add(collection: Any, name: str, data: Any, placement: Placement, at: Sequence[float] = (0, 0, 0)) -> None:
    added = bpy.data.objects.new(name, data)
    added.location = placement.to_world(np.array(at, float)).tolist()
    added.rotation_euler.z, added.scale = placement.heading, (placement.scale,) * 3
    collection.objects.link(added)


def main() -> None:
    parser = example_parser(__doc__)
    args = parser.parse_args()

    def build(placement: Placement) -> None:
        build_set(placement)
        api.write_job(args.out.with_suffix(".json"), parse_job(JOB))

    save_example(parser, args, build)


if __name__ == "__main__":
    main()
