"""Sends bodies over random tunnels, ladders and bars: python scripts/random_holds.py COUNT [--rows ladder bars]

The last four rows join two obstacles, as the examples of those names do, and `any_ladder` varies how one is built.
Each case draws the obstacle's sizes, the angle from which the body comes, and its speed. No hold is placed. A case is
right if the check finds nothing, the scan finds no fault, and the obstacle adds no more time than `ROWS` allows.
Three built bodies take turns, or else the --characters. With those, --keep saves each case as a .blend with its report.
"""

import argparse
import math
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine import HumansError, animate, standard_body
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.body import Body, Placement
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.check import check_motion
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.maths.arrays import point_of
from humans_addon.engine.motion import Motion
from humans_addon.engine.scene.shapes import bar, box
from scripts import example_obstacles as examples
from scripts.example_obstacles import Scene

MANNEQUIN = "mannequin"
WIDE = 4.0  # times the examples' floors and walls
BUILDS = ((0.8, 0.5, 0.18), (0.87, 0.52, 0.2), (0.93, 0.48, 0.23))  # each body's leg, its thigh's share and its hips
MOST_UNSUPPORTED = 0.1, 0.12  # body weights: at ordinary effort, and with more or with a jump


class Drawn(NamedTuple):
    scene: Scene
    entrance: float  # how far ahead the obstacle begins
    seconds: tuple[float, float]  # the most that it may add: at ordinary effort, and at full effort


def _crawl(die: random.Random) -> Drawn:
    length = die.uniform(1.0, 2.4)
    return Drawn(
        examples.tunnel(die.uniform(0.75, 1.2), length, die.uniform(0.8, 1.4)), 2.5, _scaled(7, 7, length / 1.8)
    )


def _belly(die: random.Random) -> Drawn:
    scene = examples.tunnel(die.uniform(0.55, 0.72), die.uniform(1.0, 2.4), die.uniform(0.85, 1.4))
    return Drawn(scene, 2.5, (math.inf, math.inf))


def _ladder(die: random.Random) -> Drawn:
    height = die.uniform(1.8, 3.0)
    lean = die.choice((0, die.uniform(5, 18)))
    rails = die.choice((0, die.uniform(0.7, 1.1)))
    scene = examples.ladder(height, die.uniform(0.26, 0.33), die.uniform(0.45 + 0.05 * bool(rails), 0.62), lean, rails)
    return Drawn(scene, 2.0 - height * math.tan(math.radians(lean)), _scaled(8, 5, height / 2.4))


def _bars(die: random.Random) -> Drawn:
    length = die.uniform(1.8, 3.2)
    scene = examples.monkey_bars(length, die.uniform(2.1, 2.4), die.uniform(0.28, 0.5))
    return Drawn(scene, 1.8, _scaled(6, 6, length / 2.5))


def _any_ladder(die: random.Random) -> Drawn:
    """One mesh, with round, square or flat rungs, and round or square rails that end anywhere."""
    height, spacing, half = die.uniform(1.8, 3.0), die.uniform(0.24, 0.34), die.uniform(0.25, 0.32)
    slope = die.choice((0, math.tan(math.radians(die.uniform(5, 22)))))
    end = height + die.choice((0, die.uniform(0.05, 0.6), die.uniform(0.6, 1.1)))
    tread = die.choice((0, 0, 0.015, die.uniform(0.03, 0.05)))  # half of a rung's depth; 0 if it is round
    thickness = die.uniform(0.012, 0.022)
    top = 2.2 - (max(tread, 0.03) if slope else die.uniform(0.15, 0.24))
    levels = np.arange(height - die.choice((0, die.uniform(0.05, spacing))), 0.15, -spacing)
    rung = (
        box((-tread, tread), (-half, half), (-0.03, 0))
        if tread
        else bar((0, 0, -thickness), 2 * half + 0.04, thickness)
    )
    rail = box((-max(tread, 0.03), max(tread, 0.03)), (-0.015, 0.015), (0, end))
    if not tread and die.random() < 0.5:
        rail = bar((0, end / 2, 0), end, 0.022)[..., [0, 2, 1]]
    rails = np.concatenate([rail + np.array([top, side * (half + 0.015), 0]) for side in (-1, 1)])
    rails[..., 0] += slope * (rails[..., 2] - height)
    rungs = [rung + np.array([top + slope * (z - height), 0, z]) for z in levels]
    scene = examples.ladder(height)
    floors = [part for part in scene.parts if part[0] == "Floor"]
    scene = Scene(scene.goal, [*floors, ("Ladder", np.concatenate([rails, *rungs]))])
    return Drawn(scene, 2.0 - height * slope, _scaled(8, 5, height / 2.4))


def _frame(die: random.Random) -> Drawn:
    sizes = (0.55, 1.25), (0.6, 0.9), (1.75, 2.05), (0.2, 0.55), (0.28, 0.45)
    return Drawn(examples.frame(*(die.uniform(*each) for each in sizes)), 1.8, (14, 11))


def _deck(die: random.Random) -> Drawn:
    sizes = die.uniform(1.5, 2.4), die.uniform(0.6, 1.5), die.uniform(2.1, 2.4), die.choice((0, 1.0))
    return Drawn(examples.deck(*sizes), 2.0, (14, 11))


def _shaft(die: random.Random) -> Drawn:
    sizes = (1.5, 3.0), (0.7, 1.0), (2.1, 2.4), (0.26, 0.33)
    return Drawn(examples.shaft(*(die.uniform(*each) for each in sizes)), 1.8, (14, 11))


def _loft(die: random.Random) -> Drawn:
    sizes = die.uniform(1.5, 2.4), die.uniform(0.75, 1.2), die.choice((0, die.uniform(0, 1.5))), die.uniform(0.8, 1.4)
    return Drawn(examples.loft(*sizes), 2.0, (15, 12))


def _scaled(ordinary: float, all_out: float, size: float) -> tuple[float, float]:
    """A larger obstacle than the usual one may take longer in proportion."""
    return ordinary * max(size, 1), all_out * max(size, 1)


ROWS: dict[str, Callable[[random.Random], Drawn]] = {
    draw.__name__[1:]: draw for draw in (_crawl, _belly, _ladder, _bars, _any_ladder, _frame, _deck, _shaft, _loft)
}


class Case(NamedTuple):
    scene: Scene  # with the body at its origin
    job: dict[str, Any]  # whose `go` lacks its goal
    allowed: float  # seconds that the obstacle may add
    distance: float  # level, by way of the floor before the obstacle


def case(row: str, seed: int) -> Case:
    die = random.Random(f"{row} {seed}")
    scene, entrance, seconds = ROWS[row](die)
    parts = [(name, _widened(name, part)) for name, part in scene.parts]
    angle = die.uniform(-1, 1)
    start = np.array([entrance, 0, 0]) - die.uniform(3, 5) * np.array([math.cos(angle), math.sin(angle), 0])
    placed = Placement(start, angle + die.uniform(-0.4, 0.4), 1.0)
    goal = point_of(placed.from_world(np.add(scene.goal, (1.0, 0, 0))))
    speed = die.choice((None, None, die.uniform(0.9, 1.7), die.uniform(2.6, 4.0)))
    effort = die.choice((0.5, 0.5, 0.5, 1.0))
    go = {"do": "go", "allow": ["crawl", "climb", "swing"]} | ({"speed": speed} if speed else {})
    job = {"fps": 60, "seed": seed, "effort": effort, "commands": [go]}
    distance = math.dist(start[:2], (entrance - 1, 0)) + scene.goal[0] + 2 - entrance
    turned = Scene(goal, [(name, placed.from_world(part)) for name, part in parts])
    return Case(turned, job, seconds[effort == 1], distance)


def _widened(name: str, part: np.ndarray) -> np.ndarray:
    """The floors and the walls reach far to either side, behind the start and beyond the goal."""
    part = part.copy()
    if name in ("Floor", "Tunnel side"):
        part[..., 1] *= np.where(np.abs(part[..., 1]) > 1.4, WIDE, 1)
    if name == "Floor":
        along = part[..., 0]
        along += 3 * (along > max(4.9, along.max() - 1e-6)) - 5 * (along == -1)
    return part


def _toward(job: dict[str, Any], goal: Any) -> dict[str, Any]:
    return job | {"commands": [job["commands"][0] | {"to": [float(part) for part in goal]}]}


def _stands_at(motion: Motion) -> float:
    return max(event.time for event in motion.events if event.kind == "stand")


class Verdict(NamedTuple):
    faults: list[str]
    added: float  # seconds of the clip
    planning: float  # and of the processor


def verdict(row: str, seed: int, body: Body) -> Verdict:
    scene, given, allowed, distance = case(row, seed)
    world, goal = scene.world(body.placement)
    job = parse_job(_toward(given, goal))
    began = time.process_time()
    try:
        motion = animate(body, job, world)
    except HumansError as problem:
        return Verdict([str(problem)], math.nan, time.process_time() - began)
    planning = time.process_time() - began
    way = np.array([distance, 0, 0])
    added = _stands_at(motion) - _stands_at(animate(body, _toward(given, body.placement.to_world(way))))
    figures = quality_figures(motion, 0, world)
    # The scan takes toes that pass under a rung for sunk. The check, which casts rays, knows better.
    scanned = [each for each in figures["faults"] if each["figure"] != "sink_mm"]
    faults = [*motion.notices, *(finding.text for finding in check_motion(motion, job, world))]
    faults += ["{figure} of {limb}: {value:g} at {time:g} s".format_map(each) for each in scanned]
    falls = figures["flight_g"]
    if figures["unsupported"] > MOST_UNSUPPORTED[bool(motion.urgent or falls)]:
        faults.append(f"unsupported {figures['unsupported']:g}")
    if falls and not 0.95 <= falls[0] <= falls[1] <= 1.05:
        faults.append(f"flight_g {falls}")
    if added > allowed:
        faults.append(f"it adds over {allowed:.1f} s")
    return Verdict(faults, added, planning)


def built_body(seed: int) -> Body:
    leg, thigh, hips = BUILDS[seed % len(BUILDS)]
    return with_guessed_skin(standard_body(leg, thigh=thigh, hips=hips))


def _opened(character: str) -> tuple[Any, Body]:
    """Its armature, and its body."""
    from humans_addon import api
    from humans_addon.blender.files import open_empty
    from humans_addon.blender.rig.character import read_character

    open_empty() if character == MANNEQUIN else api.open_character(character)
    armature = api.add_mannequin() if character == MANNEQUIN else api.find_armature()
    return armature, read_character(armature).body


def keep(row: str, seed: int, character: str, folder: Path) -> None:
    """Bakes a case in Blender, as a user would."""
    from humans_addon import api

    armature, body = _opened(character)
    scene, job, *_ = case(row, seed)
    examples.add_to_blender(scene, body.placement)
    baked = api.bake(armature, _toward(job, scene.world(body.placement)[1]) | {"world": "Set"})
    api.write_outputs(baked, [folder / f"{row}{seed}.blend"], folder / f"{row}{seed}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, help="of cases in each row")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--characters", nargs="+", default=[], help=f'files, or "{MANNEQUIN}"')
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    if args.keep and not args.characters:
        parser.error("--keep needs --characters")
    bodies = [_opened(each)[1] for each in args.characters] or [built_body(seed) for seed in range(len(BUILDS))]
    for row in args.rows:
        verdicts = []
        for seed in range(args.first, args.first + args.count):
            verdicts.append(found := verdict(row, seed, bodies[seed % len(bodies)]))
            print(f"{row} {seed}: {_times([found])}.", *found.faults, flush=True)
            if args.keep and not math.isnan(found.added):
                keep(row, seed, args.characters[seed % len(bodies)], args.keep)
        right = sum(not each.faults for each in verdicts)
        print(f"{row}: {right} of {args.count} right; the median {_times(verdicts)}", flush=True)
    os._exit(0)  # some versions of Blender's module hang on the way out


def _times(verdicts: list[Verdict]) -> str:
    added = statistics.median([each.added for each in verdicts if not math.isnan(each.added)] or [math.nan])
    return f"adds {added:.1f} s, and is planned in {statistics.median(each.planning for each in verdicts):.1f} s"


if __name__ == "__main__":
    main()
