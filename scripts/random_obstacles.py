"""Crosses obstacles of random sizes, at random angles and speeds: python scripts/random_obstacles.py 20

A case passes if it is crossed in the expected way, within the time that it may add, and with no fault in the scan
or on the skin.
"""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.quality import Scan
from humans_addon.engine.animate import animate
from humans_addon.engine.body.body import Body
from humans_addon.engine.body.skin import Skin
from humans_addon.engine.check.body import self_collisions
from humans_addon.engine.check.scene import collisions
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, point_of
from humans_addon.engine.motion import Motion
from scripts.example_obstacles import Scene, add_to_blender, fence, gap, passage
from scripts.trials import MANNEQUIN, Verdict, kept, leave, opened, tally, trial_parser

Uniform = Callable[[float, float], float]
WALKING, RUNNING = (1.0, 1.6), (2.8, 4.5)  # m/s
MOST_OBLIQUE = 30.0  # degrees
AHEAD = 4.5, 8.0  # metres to the obstacle
FPS = 60
FLAT_FINGERS = 0.025  # metres that they may sink: no hand goes round a bar here
UNSUPPORTED = 0.12  # body weights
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
    "passage": Row(lambda u, _: passage(u(0.4, 0.65), 1.0), ("sidle",), (2, 2)),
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
        job = Job((Command("go", to=goal, speed=self.speed),), fps=10 if on_open_floor else FPS)
        return animate(body, job, None if on_open_floor else world)

    def faults(self, body: Body, motion: Motion) -> Iterator[str]:
        row = ROWS[self.row]
        ways = {stretch.gait for stretch in motion.stretches} - {"walk"}
        if not ways or not ways <= set(row.ways):
            yield f"by {sorted(ways)}"
        if (added := motion.times[-1] - self.played(body, True).times[-1]) > row.seconds[self.is_running]:
            yield f"adds {added:.1f} s"
        yield from motion.notices
        clip = Clip.of(motion, 0, self.scene.world(body.placement)[0])
        skin = Skin(body)
        findings = (
            *collisions(replace(clip, among_obstacles=True), skin, fingers=FLAT_FINGERS),
            *self_collisions(clip, skin),
        )
        yield from (finding.text for finding in findings)
        figures = Scan(clip).figures()
        if figures["unsupported"] > UNSUPPORTED:
            yield f"unsupported {figures['unsupported']:.2f}"
        for fault in figures["faults"]:
            yield f"{fault['figure']} {fault['limb']} {fault['value']:.3g} at {fault['time']:.2f} s"


def _widened(triangles: np.ndarray) -> np.ndarray:
    """At its outer edges, and with more floor behind the start."""
    x, y, z = np.moveaxis(triangles, -1, 0)
    return np.stack([np.where(x < 0, x - 6, x), np.where(np.abs(y) > 1.9, WIDER * y, y), z], axis=-1)


def verdict(row: str, characters: list[tuple[str, Body]], folder: Path | None, seed: int) -> Verdict:
    """The characters take turns."""
    case = Case.drawn(row, seed)
    character, body = characters[seed % len(characters)]
    if folder:
        armature, body = opened(character)
        add_to_blender(case.scene, body.placement)
        job = {"fps": FPS, "world": "Set", "commands": [{"do": "go", "to": "Goal", "speed": case.speed}]}
        motion = kept(armature, job, folder / f"{row}{seed}").motion
    else:
        motion = case.played(body)
    faults = list(case.faults(body, motion))
    return ("faulty" if faults else "right"), "; ".join(faults)


def main() -> None:
    parser = trial_parser(__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--characters", nargs="+", default=[MANNEQUIN], metavar="FILE")
    args = parser.parse_args()
    characters = [(each, opened(each)[1]) for each in args.characters]
    for row in args.rows:
        tally(row, args, partial(verdict, row, characters, args.keep))
    leave()


if __name__ == "__main__":
    main()
