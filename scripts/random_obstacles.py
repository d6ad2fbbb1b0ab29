"""Crosses obstacles of random sizes, at random angles and speeds: python scripts/random_obstacles.py --cases 20

A case passes if it is crossed in the expected way, within the time that it may add, and with no fault in the scan.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.body.body import Body
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.errors import HumansError
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, point_of
from humans_addon.engine.motion import Motion
from scripts.example_obstacles import Scene, fence, gap, passage

Uniform = Callable[[float, float], float]
WALKING, RUNNING = (1.0, 1.6), (2.8, 4.5)  # m/s
MOST_OBLIQUE = 30.0  # degrees
AHEAD = 4.5, 8.0  # metres to the obstacle
WIDER = 3.0  # than the examples, so that an oblique way stays on the floor


class Row(NamedTuple):
    build: Callable[[Uniform, bool], Scene]  # from whether the character runs
    ways: tuple[str, ...]
    seconds: tuple[float, float]  # that it may add to a walk, and to a run


ROWS = {
    "crack": Row(lambda u, _: gap(u(0.35, 0.5)), ("step_over",), (1, 1)),
    "hurdle": Row(lambda u, _: fence(u(0.33, 0.45), u(0.02, 0.35)), ("step_over",), (1, 1)),
    "gap": Row(lambda u, runs: gap(u(0.7, 2.2 if runs else 1.2)), ("jump",), (2, 1)),
    "block": Row(lambda u, _: fence(u(0.4, 0.7), u(1.0, 3.0)), ("step_over", "jump", "drop"), (4, 1.5)),
    "wall": Row(lambda u, _: fence(u(0.7, 1.3), u(0.02, 0.4)), ("vault",), (4, 2)),
    "ledge": Row(lambda u, _: gap(0.0, u(0.9, 2.1)), ("mantle",), (6, 6)),
    "drop": Row(lambda u, _: gap(0.0, -u(0.4, 1.5)), ("drop",), (2, 2)),
    "hang": Row(lambda u, _: gap(0.0, -u(1.9, 2.6)), ("drop",), (5, 5)),
    "passage": Row(lambda u, _: passage(u(0.4, 0.65), 1.0), ("sidle",), (2, math.inf)),
}


@dataclass(frozen=True)
class Case:
    row: str
    scene: Scene
    speed: float
    is_running: bool

    @classmethod
    def drawn(cls, row: str, seed: int) -> "Case":
        random = np.random.default_rng([seed, *row.encode()])
        is_running = bool(seed % 2)
        scene = ROWS[row].build(random.uniform, is_running)
        turn = quaternion.about(UP, math.radians(random.uniform(-MOST_OBLIQUE, MOST_OBLIQUE)))
        near, further = np.array([6.0, 0, 0]), np.array([random.uniform(*AHEAD), 0, 0])
        scene.parts = [(name, _widened(part) - near) for name, part in scene.parts]
        scene.parts = [(name, quaternion.rotate(turn, part) + further) for name, part in scene.parts]
        scene.goal = point_of(scene.goal - near + further)
        return cls(row, scene, random.uniform(*(RUNNING if is_running else WALKING)), is_running)

    def played(self, body: Body, on_open_floor: bool = False) -> Motion:
        world, goal = self.scene.world(body.placement)
        job = Job((Command("go", to=goal, speed=self.speed),), fps=10 if on_open_floor else 60)
        return animate(body, job, None if on_open_floor else world)

    def faults(self, body: Body, motion: Motion) -> Iterator[str]:
        row = ROWS[self.row]
        ways = {stretch.gait for stretch in motion.stretches} - {"walk"}
        if not ways or not ways <= set(row.ways):
            yield f"by {sorted(ways)}"
        if (added := motion.times[-1] - self.played(body, True).times[-1]) > row.seconds[self.is_running]:
            yield f"adds {added:.1f} s"
        yield from motion.notices
        for fault in quality_figures(motion, world=self.scene.world(body.placement)[0])["faults"]:
            yield f"{fault['figure']} {fault['limb']} {fault['value']:.3g} at {fault['time']:.2f} s"


def _widened(triangles: np.ndarray) -> np.ndarray:
    """At its outer edges, and with more floor behind the start."""
    x, y, z = np.moveaxis(triangles, -1, 0)
    return np.stack([np.where(x < 0, x - 6, x), np.where(np.abs(y) > 1.9, WIDER * y, y), z], axis=-1)


def tried(case: Case, body: Body) -> tuple[list[str], float]:
    """What is wrong, and the processor's seconds for planning and playing it."""
    start = time.process_time()
    try:
        motion = case.played(body)
    except HumansError as error:
        return [str(error)], time.process_time() - start
    seconds = time.process_time() - start
    return list(case.faults(body, motion)), seconds


def _body_of(character: str) -> Body:
    from humans_addon import api
    from humans_addon.blender.rig.character import read_character

    api.open_character(character)
    return read_character(api.find_armature()).body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--cases", type=int, default=20, help="for each row; the bodies take turns")
    parser.add_argument("--first", type=int, default=0, help="the first case's seed")
    parser.add_argument("--characters", nargs="+", default=[], help="files; the standard body without any")
    args = parser.parse_args()
    bodies = [_body_of(each) for each in args.characters] or [standard_body()]
    for row in args.rows:
        seeds = range(args.first, args.first + args.cases)
        results = [tried(Case.drawn(row, seed), bodies[seed % len(bodies)]) for seed in seeds]
        passed = sum(not faults for faults, _ in results)
        print(
            f"{row}: {passed} of {args.cases}, in a median of {np.median([own for _, own in results]):.1f} s",
            flush=True,
        )
        for seed, (faults, _) in zip(seeds, results, strict=True):
            if faults:
                print(f"  {seed}: {'; '.join(faults[:4])}", flush=True)


if __name__ == "__main__":
    main()
