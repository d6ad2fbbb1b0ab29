"""Sends random bodies through random furnished houses: python scripts/random_houses.py COUNT [--first SEED]

A person could walk every case: furniture stands along the walls, or leaves room all round it, and never before a door.
With --character, that one walks them all, and --keep saves each case as a .blend with its report.
"""

import math
import random
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine import HumansError, World, animate, standard_body
from humans_addon.engine.body.body import Body, Placement
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.check import check_motion
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.scene.world import Track
from humans_addon.engine.style.settings import SETTINGS
from scripts.example_obstacles import Scene, Span
from scripts.trials import MANNEQUIN, Verdict, kept, leave, opened, tally, trial_parser

Point = tuple[float, float, float]

# Metres.
WALL, SLAB, DOOR_HEIGHT, LANDING = 0.12, 0.2, 2.05, 1.3
PASSAGE = 0.85  # that furniture leaves free
FURNITURE = {  # length along the wall, depth, height
    "Desk": (1.3, 0.65, 0.75),
    "Sofa": (1.8, 0.85, 0.8),
    "Wardrobe": (1.1, 0.6, 1.95),
    "Shelf": (0.8, 0.3, 1.7),
    "Chest": (0.9, 0.45, 0.55),
}
STYLES = ("neutral", "neutral", "brisk", "elderly", "heavy", "limp", "march", "sneak", "tired")


@dataclass(frozen=True)
class Room:
    x: Span
    y: Span
    z: float
    doors: list[complex]


class House:
    """On each storey a hall with the stairs, and a row of rooms beside it. The hall is at negative Y."""

    def __init__(self, die: random.Random) -> None:
        self.die, self.scene = die, Scene()
        self.free: list[Point] = []  # places to stand
        self.things: dict[str, Point] = {}  # the furniture, by the middle of each piece's base
        self.near: list[Point] = []  # places on and beside it
        storeys, self.height = die.choice((1, 2, 2, 3)), die.uniform(2.65, 3.0)
        self.risers, self.tread = round(self.height / die.uniform(0.165, 0.19)), die.uniform(0.26, 0.3)
        self.length = 2 * LANDING + self.risers * self.tread + die.uniform(0.5, 3)
        self.depth, self.corridor = die.uniform(3.4, 4.6), die.uniform(1.0, 1.4)
        self.hall = self.corridor + die.uniform(0.9, 1.1)
        for storey in range(storeys):
            self._storey(storey * self.height, storey == storeys - 1)

    def _storey(self, z: float, is_top: bool) -> None:
        whole, tall, well = (0, self.length), (z, z + self.height - SLAB), (LANDING, LANDING + self.risers * self.tread)
        slab, lane = (z - SLAB, z), (-self.hall, -self.corridor)
        self.scene.box("Floor", whole, (-self.corridor, self.depth), slab)
        for span in ((0, well[0]), (well[1], self.length)) if z else (whole,):
            self.scene.box("Floor", span, lane, slab)
        for y in ((-self.hall - WALL, -self.hall), (self.depth, self.depth + WALL)):
            self.scene.box("Wall", whole, y, (z - SLAB, tall[1]))
        for x in ((-WALL, 0), (self.length, self.length + WALL)):
            self.scene.box("Wall", x, (-self.hall, self.depth), (z - SLAB, tall[1]))
        if z:
            self.scene.box("Railing", well, (-self.corridor, -self.corridor + 0.04), (z, z + 0.95))
        if is_top:
            self.scene.box("Roof", whole, (-self.hall, self.depth), (tall[1], tall[1] + SLAB))
        for step in range(0 if is_top else self.risers):
            top, edge = z + (step + 1) * self.height / self.risers, well[0] + step * self.tread
            self.scene.box("Stairs", (edge, edge + self.tread), lane, (top - self.height / self.risers - 0.03, top))
        self.free.append((self.die.uniform(0.8, self.length - 0.8), -self.corridor / 2, z))
        self._rooms(z, tall)

    def _rooms(self, z: float, tall: Span) -> None:
        """A room opens onto the hall, or onto the room before it."""
        count = 2 if self.length < 9 else 3
        ends = [self.length * (i + self.die.uniform(-0.1, 0.1) * (0 < i < count)) / count for i in range(count + 1)]
        rooms = [Room((ends[i] + WALL * (i > 0), ends[i + 1]), (WALL, self.depth), z, []) for i in range(count)]
        for index, room in enumerate(rooms):
            inner = index > 0 and self.die.random() < 0.4
            x = None if inner else self.die.uniform(room.x[0] + 0.7, room.x[1] - 0.7)
            y = self.die.uniform(0.9, self.depth - 0.8) if inner else None
            for span, z_span in self._round_door((ends[index], ends[index + 1]), x, tall):
                self.scene.box("Wall", span, (0, WALL), z_span)
            for span, z_span in self._round_door(room.y, y, tall) if index else ():
                self.scene.box("Wall", (ends[index], room.x[0]), span, z_span)
            for each in rooms[index - inner : index + 1]:
                each.doors.append(complex(ends[index] if x is None else x, y or 0))
        for room in rooms:
            self._furnish(room)

    def _round_door(self, span: Span, door: float | None, tall: Span) -> list[tuple[Span, Span]]:
        if door is None:
            return [(span, tall)]
        half = self.die.uniform(0.7, 0.9) / 2
        lintel = (door - half, door + half), (tall[0] + DOOR_HEIGHT, tall[1])
        return [((span[0], door - half), tall), ((door + half, span[1]), tall), lintel]

    def _furnish(self, room: Room) -> None:
        middle = complex(sum(room.x), sum(room.y)) / 2
        taken = [(door - 0.3 - 0.3j, door + 0.3 + 0.3j) for door in room.doors]
        for kind in self.die.sample(sorted(FURNITURE), 4) * 2:
            long, deep, high = FURNITURE[kind]
            facing = self.die.choice((1, -1, 1j, -1j))
            half = complex(deep, long) / 2 if facing.real else complex(long, deep) / 2
            spare = complex(np.ptp(room.x), np.ptp(room.y)) / 2 - half
            along = complex(*(self.die.uniform(-1, 1) * room for room in (spare.real, spare.imag)))
            at = middle + (
                complex(-facing.real * spare.real, along.imag)
                if facing.real
                else complex(along.real, -facing.imag * spare.imag)
            )
            if all(_gap((at - half, at + half), other) > PASSAGE for other in taken):
                taken.append((at - half, at + half))
                self._piece(kind, at, half, room.z, high)
                beside = at + facing * (deep / 2 + self.die.uniform(0.1, 0.45))
                self.near += [(beside.real, beside.imag, room.z), (at.real, at.imag, room.z + min(high, 1.0))]
        spots = (
            complex(self.die.uniform(room.x[0] + 0.5, room.x[1] - 0.5), self.die.uniform(0.6, self.depth - 0.5))
            for _ in range(20)
        )
        clear = [spot for spot in spots if all(_gap((spot, spot), other) > 0.5 for other in taken)]
        self.free += [(spot.real, spot.imag, room.z) for spot in clear[:2]]

    def _piece(self, kind: str, at: complex, half: complex, z: float, high: float) -> None:
        name = f"{kind}.{len(self.things):03}"
        self.things[name] = at.real, at.imag, z
        x, y = (at.real - half.real, at.real + half.real), (at.imag - half.imag, at.imag + half.imag)
        self.scene.box(name, x, y, (z + (high - 0.04) * (kind == "Desk"), z + high))
        for a, b in ((a, b) for a in (x[0], x[1] - 0.05) for b in (y[0], y[1] - 0.05) if kind == "Desk"):
            self.scene.box(name, (a, a + 0.05), (b, b + 0.05), (z, z + high - 0.04))


def _gap(one: tuple[complex, complex], other: tuple[complex, complex]) -> float:
    """Between two boxes, each given by its lowest and highest corner."""
    apart = [(one[0] - other[1]), (other[0] - one[1])]
    return math.hypot(max(0, *(part.real for part in apart)), max(0, *(part.imag for part in apart)))


def case(seed: int, body: Body | None = None) -> tuple[Body, dict[str, Any], World]:
    """The house is turned and shifted, so that the body starts somewhere in it."""
    die = random.Random(seed)
    house = House(die)
    thigh, hips, foot = die.uniform(0.47, 0.53), die.uniform(0.17, 0.24), die.uniform(0.2, 0.25)
    own = with_guessed_skin(standard_body(die.uniform(0.72, 0.96), thigh=thigh, hips=hips, foot=foot))
    body = body or own
    start, placed = die.choice(house.free), body.placement
    turned = Placement(np.zeros(3), die.uniform(0, math.tau), placed.scale)
    placement = replace(turned, origin=placed.origin - turned.to_world(np.array(start)))
    meshes: dict[str, list[Any]] = {}
    for name, part in house.scene.parts:
        meshes.setdefault(name, []).append(part)
    world, _ = Scene(parts=[(name, np.concatenate(own)) for name, own in meshes.items()]).world(placement)
    tracks = {name: Track(np.zeros(1), placement.to_world(np.array([at]))) for name, at in house.things.items()}
    kinds: list[list[Any]] = [each for each in (house.free, house.near, list(house.things)) if each]
    goals = [die.choice(die.choice(kinds)) for _ in range(die.choice((1, 1, 2)))]
    places = [goal if isinstance(goal, str) else placement.to_world(np.array(goal)).tolist() for goal in goals]
    names = die.sample(
        [name for name, setting in SETTINGS.items() if setting.group != "Reach"], die.choice((0, 0, 1, 2, 3))
    )
    job = {
        "fps": 30,
        "seed": seed,
        "style": die.choice(STYLES),
        "gait": {name: die.uniform(SETTINGS[name].low, SETTINGS[name].high) for name in names},
        "commands": [{"do": "go", "to": place} for place in places],
    }
    return body, job, replace(world, tracks=tracks)


def verdict(seed: int, body: Body | None = None) -> tuple[str, str]:
    """It is "right", "announced" or "refused"; and what was said."""
    body, given, world = case(seed, body)
    try:
        job = parse_job(given)
        findings = check_motion(animate(body, job, world), job, world)
    except HumansError as problem:
        return "refused", str(problem)
    return ("announced" if findings else "right"), "; ".join(finding.text for finding in findings)


def bake_case(seed: int, character: str, folder: Path) -> Verdict:
    """In Blender, as a user would."""
    import bpy

    armature, body = opened(character)
    _, job, world = case(seed, body)
    collection = bpy.data.collections.new("House")
    bpy.context.scene.collection.children.link(collection)
    assert world.triangles is not None
    for index, each in enumerate(world.objects):
        origin = world.tracks[each.name].points[0] if each.name in world.tracks else np.zeros(3)
        corners = (world.triangles[world.owners == index] - origin).reshape(-1, 3)
        item = bpy.data.objects.new(each.name, bpy.data.meshes.new(each.name))
        item.data.from_pydata(corners.tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
        item.location = origin.tolist()
        collection.objects.link(item)
    baked = kept(armature, job | {"world": collection.name}, folder / str(seed))
    return ("announced" if baked.findings else "right"), "; ".join(finding.text for finding in baked.findings)


def main() -> None:
    parser = trial_parser(__doc__)
    parser.add_argument("--character", default=MANNEQUIN, metavar="FILE", help="for --keep")
    args = parser.parse_args()
    tally("case", args, partial(bake_case, character=args.character, folder=args.keep) if args.keep else verdict)
    leave()


if __name__ == "__main__":
    main()
