"""Builds the example room: python scripts/example_room.py --out room.blend [--character FILE]

The character comes through a door, walks round a table, looks at a picture, picks up a cup and sits down. The job that
does so is written beside the scene, as room.json. The furniture needs no Blender until it is saved.
"""

import math
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.body.body import Placement
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, Point, Reals
from humans_addon.engine.scene.shapes import Span, box
from humans_addon.engine.scene.world import SceneObject, Track, World
from scripts.examples import example_parser, save_example

JOB = {
    "version": 1,
    "world": "Room",
    "commands": [
        {"do": "open", "door": "Door"},
        {"do": "go", "to": "Mark", "face": "Mark"},
        {"do": "wait", "seconds": 1.5, "look": "Picture"},
        {"do": "pick_up", "object": "Cup"},
        {"do": "sit", "on": "Chair"},
        {"do": "wait", "seconds": 1},
    ],
}
_COLOURS = {"Floor": (0.55, 0.5, 0.45), "Wall": (0.8, 0.78, 0.72), "Door": (0.25, 0.4, 0.5), "Cup": (0.85, 0.15, 0.1)}
_COLOURS |= {"Picture": (0.9, 0.65, 0.15)}
_WOOD = 0.45, 0.27, 0.13


@dataclass
class Room:
    """Laid out in metres, with X ahead of the character, Y to its left and Z up from its soles."""

    things: dict[str, tuple[Reals | None, Point, float]] = field(default_factory=dict)

    def add(self, name: str, triangles: Reals | None, at: Point = (0, 0, 0), degrees: float = 0.0) -> "Room":
        """Without triangles it is an Empty. Its own X, which is the front of a seat, is turned by so many degrees."""
        self.things[name] = triangles, at, math.radians(degrees)
        return self

    def world(self, placement: Placement) -> World:
        meshes, tracks = [], {}
        for name, (triangles, at, yaw) in self.things.items():
            front = yaw + placement.heading if triangles is None else None
            tracks[name] = Track(np.zeros(1), placement.to_world(np.array([at], float)), front=front)
            if triangles is not None:
                turned = quaternion.rotate(quaternion.about(UP, yaw), triangles)
                meshes.append((SceneObject(name), placement.to_world(turned + at)))
        solids = World.of(meshes)
        return World(tracks, {}, solids.triangles, (), solids.objects, solids.owners)

    def build(self, placement: Placement) -> None:
        """In the open scene, as the collection "Room"."""
        import bpy

        collection = bpy.data.collections.new("Room")
        bpy.context.scene.collection.children.link(collection)
        for name, (triangles, at, yaw) in self.things.items():
            item = bpy.data.objects.new(name, None if triangles is None else _mesh(name, triangles * placement.scale))
            item.location = placement.to_world(np.array(at, float)).tolist()
            item.rotation_euler.z = placement.heading + yaw + (math.pi / 2 if triangles is None else 0)  # it faces -Y
            item.empty_display_size = 0.3 * placement.scale
            collection.objects.link(item)


def _mesh(name: str, triangles: Reals) -> Any:
    import bpy

    mesh, material = bpy.data.meshes.new(name), bpy.data.materials.new(name)
    points, corners = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    mesh.from_pydata(points.tolist(), [], corners.reshape(-1, 3).tolist())
    material.diffuse_color = (*_COLOURS.get(name, _WOOD), 1.0)
    mesh.materials.append(material)
    return mesh


def boxes(*spans: tuple[Span, Span, Span]) -> Reals:
    return np.concatenate([box(*each) for each in spans])


def block(depth: float, width: float, height: float, bottom: float = 0.0) -> Reals:
    return boxes(((-depth / 2, depth / 2), (-width / 2, width / 2), (bottom, height)))


def cylinder(radius: float, height: float, bottom: float = 0.0) -> Reals:
    ring = radius * np.exp(2j * np.pi * np.arange(17) / 16)
    low, high = (np.column_stack([ring.real, ring.imag, np.full(17, z)]) for z in (bottom, height))
    base, top = (np.broadcast_to([0, 0, z], (16, 3)) for z in (bottom, height))
    faces = (
        (low[:-1], low[1:], high[1:]),
        (low[:-1], high[1:], high[:-1]),
        (high[:-1], high[1:], top),
        (low[1:], low[:-1], base),
    )
    return np.concatenate([np.stack(corners, axis=1) for corners in faces])


def table(depth: float = 0.8, width: float = 1.4, height: float = 0.75, leg: float = 0.05) -> Reals:
    corners = [(x * (depth / 2 - leg), y * (width / 2 - leg), 0) for x in (1, -1) for y in (1, -1)]
    return np.concatenate(
        [block(depth, width, height, height - 0.04), *(block(leg, leg, height - 0.04) + at for at in corners)]
    )


def chair(
    height: float = 0.45, depth: float = 0.44, width: float = 0.46, back: float = 0.45, arms: float = 0.0
) -> Reals:
    """With a `back` and `arms` that far over its seat. A wide one is a bench."""
    parts = [table(depth, width, height, 0.035)]
    if back:
        parts.append(boxes(((-depth / 2 - 0.04, -depth / 2), (-width / 2, width / 2), (height - 0.04, height + back))))
    for y in (width / 2, -width / 2 - 0.05) if arms else ():
        parts.append(boxes(((-depth / 2, depth / 2 - 0.04), (y, y + 0.05), (height - 0.04, height + arms))))
    return np.concatenate(parts)


def stool(height: float = 0.6, radius: float = 0.19) -> Reals:
    return np.concatenate(
        [cylinder(radius, height, height - 0.05), cylinder(0.03, height - 0.05), cylinder(0.15, 0.02)]
    )


def bed(height: float = 0.5, width: float = 1.4) -> Reals:
    return np.concatenate(
        [block(2.0, width, height), boxes(((-1.06, -1.0), (-width / 2, width / 2), (0, height + 0.5)))]
    )


def _between(one: float, other: float) -> Span:
    return min(one, other), max(one, other)


def door(width: float = 0.9, handle: float | None = 1.0, hand: float = 1.0) -> Reals:
    """Its origin is on its hinge, and its leaf runs to the left from there if `hand` is 1, and else to the right."""
    parts: list[tuple[Span, Span, Span]] = [((-0.02, 0.02), (0, width), (0.01, 2.1))]
    for out in (1, -1) if handle else ():
        height = (handle or 0) - 0.01, (handle or 0) + 0.01
        parts.append((_between(out * 0.02, out * 0.07), (width - 0.07, width - 0.05), height))
        parts.append((_between(out * 0.06, out * 0.08), (width - 0.17, width - 0.05), height))
    return boxes(*parts) * [1, hand, 1]


def wall(opening: Span, across: Span = (-3, 3), stop: float = 0.0) -> Reals:
    """With a doorway. A `stop` on the near side (-1) or the far one (1) lets its door open only the other way."""
    low, high = opening[0] - 0.005, opening[1] + 0.005
    parts: list[tuple[Span, Span, Span]] = [
        ((-0.05, 0.05), (across[0], low), (0, 2.5)),
        ((-0.05, 0.05), (high, across[1]), (0, 2.5)),
    ]
    parts.append(((-0.05, 0.05), (low, high), (2.11, 2.5)))
    strip = _between(stop * 0.025, stop * 0.05)
    parts += [(strip, span, (0, 2.11)) for span in ((low, low + 0.02), (high - 0.02, high)) if stop]
    return boxes(*parts)


def floor() -> Room:
    return Room().add("Floor", boxes(((-3, 9), (-5, 5), (-0.1, 0))))


def room() -> Room:
    made = Room().add("Floor", boxes(((-1, 7), (-3, 2.6), (-0.1, 0))))
    back = boxes(((4.9, 5.0), (-3, 2.6), (0, 2.5)))
    made.add("Wall", np.concatenate([wall((-0.45, 0.45), (-3, 2.6)), back]), (2, 0, 0))
    made.add("Door", door(), (2, -0.45, 0))
    made.add("Table", table(), (4.4, -0.1, 0))
    made.add("Cup", cylinder(0.038, 0.11), (4.62, 0.3, 0.75))
    made.add("Chair", chair(), (4.5, -1.6, 0), 90)
    made.add("Picture", block(0.03, 0.9, 0.3, -0.3), (6.88, 0.6, 1.6))
    return made.add("Mark", None, (5.7, 0.6, 0))


def main() -> None:
    from humans_addon import api
    from humans_addon.engine.job.file import parse_job

    parser = example_parser(__doc__)
    args = parser.parse_args()

    def build(placement: Placement) -> None:
        room().build(placement)
        api.write_job(args.out.with_suffix(".json"), parse_job(JOB))

    save_example(parser, args, build)


if __name__ == "__main__":
    main()
