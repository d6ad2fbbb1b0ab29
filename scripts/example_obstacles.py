"""Builds the example obstacles: python scripts/example_obstacles.py course --out course.blend [--set height=0.8]

Each scene is a function of its sizes in metres, and needs no Blender until it is saved. The character starts at the
origin, and the way leads along -Y, which is how most characters face.
"""

import inspect
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.body.body import Placement
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.scene.shapes import Span, bar, box
from humans_addon.engine.scene.world import Hold, SceneObject, World
from scripts.examples import example_parser, save_example

AHEAD = Placement(np.zeros(3), -math.pi / 2, 1.0)


@dataclass
class Scene:
    """Laid out with X ahead of the character, Y to its left and Z up from its soles."""

    goal: tuple[float, float, float] = (0.0, 0.0, 0.0)
    parts: list[tuple[str, Reals]] = field(default_factory=list)  # each a name and its triangles
    holds: list[Hold] = field(default_factory=list)

    def box(self, name: str, x: Span, y: Span, z: Span) -> None:
        self.parts.append((name, box(x, y, z)))

    def floor(self, x: Span, width: float, z: float = 0.0, depth: float = 0.2) -> None:
        self.box("Floor", x, (-width / 2, width / 2), (z - depth, z))

    def bar(self, name: str, x: float, z: float, width: float, kind: str, y: float = 0.0) -> None:
        """A round bar across the way, with a hold in its middle."""
        self.parts.append((name, bar((x, y, z), width, 0.017)))
        self.hold((x, y, z), kind)

    def hold(self, point: tuple[float, float, float], kind: str) -> None:
        self.holds.append(Hold(f"Hold.{len(self.holds):03}", point, kind))

    def world(self, placement: Placement = AHEAD) -> tuple[World, tuple[float, float, float]]:
        """The engine's world and the goal, set up in front of a character that stands at `placement`."""

        def placed(point: tuple[float, float, float]) -> tuple[float, float, float]:
            x, y, z = placement.to_world(np.array(point, float)).tolist()
            return x, y, z

        meshes = [(SceneObject(name), placement.to_world(part)) for name, part in self.parts]
        holds = tuple(Hold(hold.name, placed(hold.point), hold.kind) for hold in self.holds)
        return World.of(meshes, holds), placed(self.goal)


def room(length: float = 8.0, width: float = 6.0, boxes: int = 12, layout: int = 0) -> Scene:
    """A cluttered room. `layout` seeds the furniture, which always leaves gaps to walk through."""
    scene, random = Scene((length - 1.5, 0.0, 0.0)), np.random.default_rng(layout)
    scene.floor((-1, length - 0.5), width)
    taken = [(0j, 0.2), (complex(length - 1.5), 0.2)]
    for _ in range(50 * boxes):
        x, y, half = random.uniform((1, -width / 2 + 0.5, 0.2), (length - 2.5, width / 2 - 0.5, 0.45))
        if len(taken) < boxes + 2 and all(abs(complex(x, y) - at) > 1.42 * (half + size) + 0.5 for at, size in taken):
            taken.append((complex(x, y), half))
            scene.box("Crate", (x - half, x + half), (y - half, y + half), (0, random.uniform(0.5, 1.6)))
    return scene


def dead_end(depth: float = 3.0, width: float = 3.0) -> Scene:
    """A U that opens toward the character, with the goal behind it."""
    scene, side = Scene((depth + 2.5, 0.0, 0.0)), width / 2
    scene.floor((-2, depth + 4), width + 4)
    scene.box("Wall", (depth + 1, depth + 1.2), (-side, side), (0, 2.2))
    for y in (-side - 0.2, side):
        scene.box("Wall", (1, depth + 1.2), (y, y + 0.2), (0, 2.2))
    return scene


def tunnel(height: float = 0.9, length: float = 2.5, width: float = 1.0) -> Scene:
    scene = Scene((length + 5.0, 0.0, 0.0))
    scene.floor((-1, length + 6), 3)
    _tunnel(scene, 2.5, height, length, width)
    return scene


def ladder(
    height: float = 2.7,
    spacing: float = 0.3,
    width: float = 0.5,
    lean: float = 0.0,
    rails: float = 0.0,
    rungs: float = 0.0,
) -> Scene:
    """A ladder to a platform. It may `lean` by some degrees, and its `rails` and `rungs` may go on above the top."""
    scene = Scene((4.0, 0.0, height))
    scene.floor((-1, 5), 3)
    scene.floor((2.2, 5), 3, height, height)
    _ladder(scene, 2.2, height, spacing, width, math.tan(math.radians(lean)), (rails, rungs))
    return scene


def wall(height: float = 3.2, spacing: float = 0.36, scatter: float = 0.09, layout: int = 0) -> Scene:
    """A wall with holds, each up to `scatter` from its place in a grid. `layout` seeds them."""
    scene, random = Scene((4.0, 0.0, height)), np.random.default_rng(layout)
    scene.floor((-1, 5), 3)
    scene.floor((2.2, 5), 3, height, height)
    for level in np.linspace(0.35, height - 0.25, round((height - 0.6) / spacing) + 1):
        for column in (np.arange(4) - 1.5) * spacing:
            y, z = (float(value) for value in np.array([column, level]) + random.uniform(-scatter, scatter, 2))
            scene.box("Block", (2.12, 2.2), (y - 0.06, y + 0.06), (z - 0.05, z))
            scene.hold((2.15, y, z), "both")
    return scene


def monkey_bars(length: float = 3.0, height: float = 2.25, spacing: float = 0.35) -> Scene:
    """Monkey bars over a pit."""
    scene = Scene((length + 4.0, 0.0, 0.0))
    scene.floor((-1, 2), 3, depth=3)
    scene.floor((2 + length, length + 5), 3, depth=3)
    _bars(scene, 2.0, 0.0, length, height, spacing)
    return scene


def frame(
    step: float = 0.9, width: float = 0.6, height: float = 1.95, first: float = 0.35, spacing: float = 0.35
) -> Scene:
    """Rungs between two posts, up to `step`. Bars lead on over a pit, `height` above the last and `first` beyond it."""
    top, landing = step + height, step + height - 2.25
    scene = Scene((6.5, 0.0, landing))
    scene.floor((-1, 2.1), 3, depth=3)
    scene.floor((4.5, 8), 3, landing, landing + 3)
    for z in np.linspace(0, step, round(step / 0.3) + 1)[1:].tolist():
        scene.bar("Rung", 2.0, z, width, "both")
    for x in np.arange(2.0 + first, 4.6 + spacing, spacing).tolist():
        scene.bar("Bar", x, top, width, "hand")
    for y in ((-width / 2 - 0.05, -width / 2), (width / 2, width / 2 + 0.05)):
        scene.box("Post", (1.975, 2.025), y, (0, top + 0.03))
        scene.box("Beam", (2.025, 4.7 + spacing), y, (top - 0.03, top + 0.03))
    return scene


def deck(height: float = 1.8, depth: float = 1.0, bars: float = 2.25, rails: float = 0.0) -> Scene:
    """A ladder to a narrow deck, from which bars lead over a pit."""
    scene = Scene((6.5 + depth, 0.0, height))
    scene.floor((-1, 2.2), 3)
    scene.floor((2.2, 2.2 + depth), 3, height, height + 3)
    scene.floor((4.2 + depth, 8 + depth), 3, height, height + 3)
    _ladder(scene, 2.2, height, 0.3, 0.55, above=(rails, 0.0))
    _bars(scene, 2.2 + depth, height, 2.0, bars, 0.35)
    return scene


def shaft(height: float = 2.4, gap: float = 0.75, bars: float = 2.25, spacing: float = 0.3) -> Scene:
    """Bars over a pit, which end `gap` before a ladder that rises out of it to `height`."""
    scene = Scene((6.0 + gap, 0.0, height))
    scene.floor((-1, 2), 3, depth=3)
    scene.floor((3.96 + gap, 8), 3, height, height + 3)
    for x in np.linspace(1.8, 3.8, 7).tolist():
        scene.bar("Bar", x, bars, 1.0, "hand")
    for y in (-0.56, 0.5):
        scene.box("Beam", (1.7, 3.96 + gap), (y, y + 0.06), (bars - 0.03, bars + 0.03))
    _ladder(scene, 3.96 + gap, height, spacing, 0.55, foot=-1.0)
    return scene


def loft(height: float = 2.4, ceiling: float = 0.9, porch: float = 0.0, width: float = 1.0) -> Scene:
    """A ladder to a tunnel, which begins `porch` from its top."""
    scene = Scene((6.0 + porch, 0.0, height))
    scene.floor((-1, 2.2), 3)
    scene.floor((2.2, 8 + porch), 3, height, height)
    _ladder(scene, 2.2, height, 0.3, 0.5)
    _tunnel(scene, 2.2 + porch, ceiling, 1.5, width, height)
    return scene


def course(ceiling: float = 0.9, height: float = 2.4, pit: float = 2.5, bars: float = 2.25) -> Scene:
    """Round a crate, through a tunnel, up a ladder and over a pit."""
    scene = Scene((13.5 + pit, 0.0, height))
    scene.floor((-1, 9), 3)
    scene.box("Crate", (1.2, 1.7), (-0.2, 0.5), (0, 1.1))
    _tunnel(scene, 4.2, ceiling, 1.8, 1.0)
    scene.floor((9, 12), 3, height, height + 0.2)
    _ladder(scene, 9.0, height, 0.3, 0.5)
    _bars(scene, 12.0, height, pit, bars, 0.35)
    scene.floor((12 + pit, 14.5 + pit), 3, height, height + 0.2)
    return scene


def fence(height: float = 1.0, thickness: float = 0.1, ahead: float = 6.0) -> Scene:
    """Across the whole way. A thick one is a block."""
    scene = Scene((ahead + thickness + 6.0, 0.0, 0.0))
    scene.floor((-1, ahead + thickness + 8), 4)
    scene.box("Fence", (ahead, ahead + thickness), (-2, 2), (0, height))
    return scene


def gap(width: float = 1.2, rise: float = 0.0, ahead: float = 6.0) -> Scene:
    """With no `width` it is a ledge, or a drop."""
    scene = Scene((ahead + width + 6.0, 0.0, rise))
    scene.floor((-1, ahead), 4, depth=4)
    scene.floor((ahead + width, ahead + width + 8), 4, rise, 4 + rise)
    return scene


def passage(width: float = 0.5, length: float = 1.0, ahead: float = 6.0) -> Scene:
    """A narrow way between two walls."""
    scene = Scene((ahead + length + 6.0, 0.0, 0.0))
    scene.floor((-1, ahead + length + 8), 4)
    for y in ((-2, -width / 2), (width / 2, 2)):
        scene.box("Wall", (ahead, ahead + length), y, (0, 3))
    return scene


def alley(hurdle: float = 0.4, trench: float = 1.8, rail: float = 1.0, ledge: float = 1.9, drop: float = 1.3) -> Scene:
    """Over a hurdle, a trench and a rail, up a ledge and down again."""
    scene = Scene((41.0, 0.0, ledge - drop))
    scene.floor((-1, 13), 3, depth=3)
    scene.box("Hurdle", (6, 6.3), (-1.5, 1.5), (0, hurdle))
    scene.floor((13 + trench, 29), 3, depth=3)
    scene.box("Rail", (22, 22.08), (-1.5, 1.5), (rail - 0.08, rail))
    for y in (-1.5, 1.42):
        scene.box("Post", (22, 22.08), (y, y + 0.08), (0, rail - 0.08))
    scene.floor((29, 35), 3, ledge, ledge + 3)
    scene.floor((35, 43), 3, ledge - drop, ledge - drop + 3)
    scene.box("Wall", (-1, 43), (1.5, 1.7), (-3, 5))
    return scene


def _tunnel(scene: Scene, x: float, height: float, length: float, width: float, floor: float = 0.0) -> None:
    scene.box("Tunnel roof", (x, x + length), (-width / 2, width / 2), (floor + height, floor + 2.6))
    for y in ((-1.5, -width / 2), (width / 2, 1.5)):
        scene.box("Tunnel side", (x, x + length), y, (floor, floor + 2.6))


def _ladder(
    scene: Scene,
    x: float,
    height: float,
    spacing: float,
    width: float,
    slope: float = 0.0,
    above: Span = (0.0, 0.0),
    foot: float = 0.0,
) -> None:
    """One that leans rests on the edge, and an upright one stands off the wall."""
    top = x - (0.03 if slope else 0.16)
    for y in (-width / 2 - 0.04, width / 2):
        scene.box("Rail", (top - 0.03, top + 0.03), (y, y + 0.04), (foot, height + above[0]))
        rail = scene.parts[-1][1]
        rail[..., 0] += slope * (rail[..., 2] - height)
    for z in np.arange(foot + spacing, height + above[1] - 0.05, spacing).tolist():
        scene.bar("Rung", top + slope * (z - height), z, width, "both")


def _bars(scene: Scene, x: float, floor: float, length: float, height: float, spacing: float) -> None:
    first, last, top = x - 0.2, x + length + 0.2, floor + height
    for place in np.linspace(first, last, round((last - first) / spacing) + 1):
        scene.bar("Bar", float(place), top, 1.0, "hand")
    for y in (-0.56, 0.5):
        scene.box("Beam", (first - 0.1, last + 0.1), (y, y + 0.06), (top - 0.03, top + 0.03))
        for end in (first - 0.1, last + 0.04):
            scene.box("Post", (end, end + 0.06), (y, y + 0.06), (floor, top))


SCENES: dict[str, Callable[..., Scene]] = {
    build.__name__: build
    for group in (
        (room, dead_end, tunnel, ladder, wall, monkey_bars, frame, deck, shaft, loft, course),
        (fence, gap, passage, alley),
    )
    for build in group
}


def add_to_blender(scene: Scene, placement: Placement = AHEAD, name: str = "Set") -> None:
    """Add a collection of that name with the meshes and the holds, and an Empty named "Goal"."""
    import bpy

    from humans_addon.blender.world.holds import add_hold

    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for label, triangles in scene.parts:
        points, corners = np.unique(placement.to_world(triangles).reshape(-1, 3), axis=0, return_inverse=True)
        mesh = bpy.data.meshes.new(label)
        mesh.from_pydata(points.tolist(), [], corners.reshape(-1, 3).tolist())
        collection.objects.link(bpy.data.objects.new(label, mesh))
    world, place = scene.world(placement)
    for hold in world.holds:
        add_hold(collection, hold, placement.scale)
    goal = bpy.data.objects.new("Goal", None)
    goal.location = place
    bpy.context.scene.collection.objects.link(goal)


def main() -> None:
    parser = example_parser(__doc__)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("--set", nargs="+", default=[], metavar="SIZE=VALUE")
    args = parser.parse_args()
    known = inspect.signature(SCENES[args.scene]).parameters
    try:
        sizes = {name: type(known[name].default)(value) for name, value in (pair.split("=") for pair in args.set)}
    except (KeyError, ValueError):
        parser.error(f"--set takes SIZE=NUMBER, and the sizes of {args.scene} are: {', '.join(known)}")
    save_example(parser, args, lambda placement: add_to_blender(SCENES[args.scene](**sizes), placement))


if __name__ == "__main__":
    main()
