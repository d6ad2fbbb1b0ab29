"""Sits on, picks up, puts down and opens random furniture: python scripts/random_furniture.py 20 [--character FILE]

A case is right if it is not refused, the check finds nothing, and the quality scan has no fault. Its seed also picks
its kind, unless --kind does. With --keep, each case is baked in Blender, and saved with its report.
"""

import cmath
import math
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine import HumansError, animate
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.body import Body
from humans_addon.engine.check import check_motion
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.maths.arrays import Point, Reals
from humans_addon.engine.motion import Motion
from humans_addon.engine.scene.world import World
from scripts import example_room as shapes
from scripts.example_room import Room
from scripts.trials import MANNEQUIN, Verdict, kept, leave, opened, tally, trial_parser

Commands = list[dict[str, Any]]


def _spot(die: random.Random) -> tuple[complex, float]:
    """A place well away from the character, and a turn in degrees."""
    return complex(die.uniform(2.6, 3.6), die.uniform(-1.5, 1.5)), die.uniform(0, 360)


def _at(place: complex, height: float = 0.0) -> Point:
    return place.real, place.imag, height


def sitting(die: random.Random, room: Room, home: Any) -> Commands:
    kind = die.choice(("chair", "chair", "armchair", "stool", "bench", "bed", "step", "desk"))
    usual = die.uniform(0.4, 0.5)
    seats: dict[str, Callable[[], Reals]] = {
        "chair": lambda: shapes.chair(die.uniform(0.3, 0.6), die.uniform(0.38, 0.5), die.uniform(0.4, 0.55)),
        "armchair": lambda: shapes.chair(usual, die.uniform(0.45, 0.6), die.uniform(0.55, 0.7), arms=0.2),
        "stool": lambda: shapes.stool(die.uniform(0.3, 0.8), die.uniform(0.16, 0.22)),
        "bench": lambda: shapes.chair(usual, 0.4, die.uniform(1.2, 2.2), die.choice((0, 0.4))),
        "bed": lambda: shapes.bed(die.uniform(0.3, 0.7), die.uniform(0.9, 1.6)),
        "step": lambda: shapes.block(die.uniform(0.35, 0.8), die.uniform(0.5, 1.5), die.uniform(0.25, 0.8)),
        "desk": lambda: shapes.chair(usual),
    }
    place, turn = _spot(die)
    room.add("Seat", seats[kind](), _at(place), turn)
    if kind == "desk":
        room.add(
            "Table", shapes.table(), _at(place + cmath.rect(0.62 + die.uniform(0.4, 0.8), math.radians(turn))), turn
        )
    return [{"do": "sit", "on": "Seat", "seconds": 1}, {"do": "go", "to": home}]


def carrying(die: random.Random, room: Room, home: Any) -> Commands:
    is_big = die.random() < 0.35
    things = [
        shapes.cylinder(die.uniform(0.03, 0.045), die.uniform(0.08, 0.28)),
        shapes.block(die.uniform(0.05, 0.1), die.uniform(0.06, 0.18), die.uniform(0.03, 0.12)),
    ]
    thing = shapes.block(*(die.uniform(0.2, 0.42) for _ in range(3))) if is_big else die.choice(things)
    place, turn = _spot(die)
    inset = float(np.abs(thing[..., :2]).max()) + die.uniform(0.03, 0.06 if is_big else 0.15)
    height = die.choice(
        (0.0, die.uniform(0.35, 1.0), die.uniform(0.7, 0.95), die.uniform(1.0, 1.3 if is_big else 1.75))
    )
    if height > 1:
        room.add("Shelf", shapes.block(0.5, 1.2, height, height - 0.03), _at(place), turn)
        room.add("Wall", shapes.block(0.1, 1.6, 2.5), _at(place - cmath.rect(0.3, math.radians(turn))), turn)
    elif height:
        room.add("Top", die.choice((shapes.table, shapes.block))(0.5, 1.2, height), _at(place), turn)
    offset = complex(0.25 - min(inset, 0.25), die.uniform(-0.3, 0.3)) * cmath.rect(1, math.radians(turn))
    room.add("Thing", thing, _at(place + offset, height), turn + die.uniform(-20, 20))
    room.add("Table", shapes.table(height=die.uniform(0.45, 0.95)), (-1, die.choice((2, -2)), 0), die.uniform(0, 360))
    to = die.choice(("Table", "Table", home))
    return [{"do": "pick_up", "object": "Thing"}, {"do": "put_down", "to": to}]


def opening(die: random.Random, room: Room, home: Any) -> Commands:
    width = die.uniform(0.8, 1.1)
    hand = die.choice((1, -1))
    place = complex(die.uniform(1.5, 3), die.uniform(-1.5, 1.5))
    turn = die.uniform(-35, 35)
    room.add("Wall", shapes.wall((-width / 2, width / 2), (-8, 8), die.choice((0, 1, 1, -1))), _at(place), turn)
    hinge = place - hand * width / 2 * 1j * cmath.rect(1, math.radians(turn))
    room.add("Door", shapes.door(width, die.choice((None, die.uniform(0.9, 1.1), 1.0)), hand), _at(hinge), turn)
    room.add("Mark", None, (6, die.uniform(-2, 2), 0))
    return [{"do": "open", "door": "Door"}, {"do": "go", "to": "Mark"}]


KINDS = {"sit": sitting, "carry": carrying, "open": opening}


def case(seed: int, body: Body, kind: str | None = None) -> tuple[Room, dict[str, Any]]:
    room = shapes.floor()
    home = body.placement.to_world(np.zeros(3)).tolist()
    commands = KINDS[kind or [*KINDS][seed % len(KINDS)]](random.Random(seed), room, home)
    return room, {"fps": 30, "seed": seed, "commands": commands}


def faults(motion: Motion, job: Any, world: World) -> list[str]:
    found = [finding.text for finding in check_motion(motion, parse_job(job), world)]
    scanned = quality_figures(motion, 0, world)["faults"]
    return found + [
        f"On frame {each['frame']} {each['figure']} of {each['limb']} is {each['value']}" for each in scanned
    ]


def verdict(seed: int, body: Body, kind: str | None = None) -> tuple[str, str]:
    """It is "right", "faulty" or "refused"; and what was said."""
    room, job = case(seed, body, kind)
    world = room.world(body.placement)
    try:
        found = faults(animate(body, job, world), job, world)
    except HumansError as problem:
        return "refused", str(problem)
    return ("faulty" if found else "right"), "; ".join(found)


def bake_case(seed: int, character: str, kind: str | None, folder: Path) -> Verdict:
    armature, body = opened(character)
    room, job = case(seed, body, kind)
    room.build(body.placement)
    baked = kept(armature, job | {"world": "Room"}, folder / str(seed))
    found = faults(baked.motion, baked.job, baked.world)
    return ("faulty" if found else "right"), "; ".join(found)


def main() -> None:
    parser = trial_parser(__doc__)
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--character", default=MANNEQUIN, metavar="FILE")
    args = parser.parse_args()
    if args.keep:
        tally("case", args, partial(bake_case, character=args.character, kind=args.kind, folder=args.keep))
    else:
        tally("case", args, partial(verdict, body=opened(args.character)[1], kind=args.kind))
    leave()


if __name__ == "__main__":
    main()
