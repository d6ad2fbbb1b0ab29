"""Scatters crowds over random plazas and through random houses: python scripts/random_crowds.py COUNT [--first SEED]

It needs no Blender. Even seeds are plazas with benches and pillars, half of them with a gallery; odd ones are houses.
"""

import argparse
import math
import random
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine import HumansError, Motion, World, standard_body
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.crowd.options import Crowd, cast, checked
from humans_addon.engine.crowd.plan import CrowdPlan, Played
from humans_addon.engine.crowd.play import CrowdStage, Member
from humans_addon.engine.crowd.site import CrowdSite
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.maths.arrays import Reals
from humans_addon.worker import share_out
from scripts import example_room as shapes
from scripts.random_houses import case as house_case

BODY = with_guessed_skin(standard_body())
# Metres.
GALLERY = 3.0, 5.0  # its height and its depth
RISER, TREAD = 1 / 6, 0.29
CELL = 4.0  # of the squares whose use is compared
STILL = 0.1  # metres a second


def plaza(die: random.Random, width: float, depth: float, benches: int, stairs: Sequence[float] = ()) -> World:
    """About the origin. With the widths of some `stairs`, a gallery runs along its far side."""
    room = shapes.Room().add("Ground", shapes.block(depth, width, 0.0, -0.2))
    taken = [0j]
    edge = depth / 2 - GALLERY[1]
    risers = round(GALLERY[0] / RISER)
    if stairs:
        room.add("Gallery", shapes.boxes(((edge, depth / 2), (-width / 2, width / 2), (GALLERY[0] - 0.2, GALLERY[0]))))
    for number, wide in enumerate(stairs):
        y = width * ((number + 0.5) / len(stairs) - 0.5)
        steps = [
            (
                (edge - step * TREAD, edge - (step - 1) * TREAD),
                (y - wide / 2, y + wide / 2),
                (0, (risers - step) * RISER),
            )
            for step in range(1, risers)
        ]
        room.add(f"Stairs {number}", shapes.boxes(*steps))
        taken += [complex(edge - step * TREAD, y) for step in range(0, risers + 4, 4)]
    for number in range(benches + benches // 2):
        draws = (
            complex(die.uniform(-1, 1) * (depth / 2 - 1.5), die.uniform(-1, 1) * (width / 2 - 1.5)) for _ in range(99)
        )
        if (at := next((each for each in draws if min(abs(each - other) for other in taken) > 3.2), None)) is None:
            break
        taken.append(at)
        bench = shapes.chair(die.uniform(0.41, 0.48), 0.45, die.uniform(1.5, 2.6), back=die.choice((0, 0.4, 0.4)))
        thing = bench if number < benches else shapes.cylinder(die.uniform(0.15, 0.9), 2.7)
        room.add(
            f"{'Bench' if number < benches else 'Pillar'} {number}", thing, (at.real, at.imag, 0), die.uniform(0, 360)
        )
    return room.world(BODY.placement)


def outline(world: World) -> Reals:
    """`[2, 3, 3]` an area that covers it, level with the origin."""
    assert world.triangles is not None
    (west, south, _), (east, north, _) = world.triangles.min((0, 1)), world.triangles.max((0, 1))
    return np.array([(west, south, 0), (east, south, 0), (east, north, 0), (west, north, 0)])[[[0, 1, 2], [0, 2, 3]]]


def scatter(world: World, site: CrowdSite, count: int, seconds: float, fps: float = 30, **options: Any) -> CrowdPlan:
    crowd = checked(Crowd(area=None if site.area is None else "Area", **options))
    jobs = cast([parse_job({"seconds": seconds, "fps": fps})] * count, crowd)
    members = [Member(str(number), BODY, job, world) for number, job in enumerate(jobs, 1)]
    stage = CrowdStage(BODY.placement, seconds, 0, share_out)
    return CrowdPlan(members, crowd, site, stage).laid_out(True, stage.progress)


def play(plan: CrowdPlan) -> Played:
    stage = plan.stage
    performances = share_out(plan.works, stage.processes(len(plan.members)), stage.progress)
    mended = plan.mended(performances, 1.0, stage.progress) if plan.has_meetings(performances) else {}
    return plan.played([mended.get(number, each) for number, each in enumerate(performances)])


@dataclass(frozen=True)
class Figures:
    """Shares of all members' time."""

    standing: float
    sitting: float
    outer: float  # in the outer half of the area
    unevenness: float  # the standard deviation of the squares' use, against its mean
    climbers: int  # who change their storey

    @classmethod
    def of(cls, motions: Sequence[Motion], area: Reals) -> "Figures":
        points = np.array([motion.body.placement.to_world(motion.travel) for motion in motions])
        times = motions[0].times
        is_still = np.linalg.norm(np.gradient(points, times, axis=1), axis=2) < STILL
        sits = np.zeros(is_still.shape, bool)
        for row, motion in zip(sits, motions, strict=True):
            for stretch in (each for each in motion.stretches if each.gait == "sit"):
                row |= (times >= stretch.start) & (times <= stretch.end)
        low, high = area.min((0, 1))[:2], area.max((0, 1))[:2]
        shares = ((points[..., :2] - low) / (high - low)).reshape(-1, 2)
        use, _ = np.histogramdd(shares, np.maximum(np.rint((high - low) / CELL), 1).astype(int), [(0, 1)] * 2)
        return cls(
            float((is_still & ~sits).mean()),
            float(sits.mean()),
            float((np.abs(shares - 0.5).max(1) > math.sqrt(0.5) / 2).mean()),
            float(use.std() / use.mean()),
            int((np.ptp(points[..., 2], axis=1) > GALLERY[0] / 2).sum()),
        )


def trial(seed: int, people: int, seconds: float) -> str:
    die = random.Random(seed)
    if seed % 2:
        world, people = house_case(seed, BODY)[2], max(people // 8, 1)
    else:
        stairs = [die.uniform(1.2, 3.0) for _ in range(seed % 4)]
        width = math.sqrt(10 * people) * die.uniform(0.9, 1.3)
        world = plaza(die, width, max(10 * people / width, 15 * bool(stairs)), people // 7, stairs)
    area = outline(world)
    try:
        played = play(scatter(world, CrowdSite(area), people, seconds, seed=seed))
    except HumansError as problem:
        return f"refused: {problem}"
    figures = ", ".join(f"{name} {value:.2g}" for name, value in vars(Figures.of(played.motions, area)).items())
    said = (*played.notices, *(finding.text for finding in played.findings))
    return "\n    ".join((f"{people} people, closest {played.closest:.2f} m, {figures}", *said))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--every", type=int, default=1, help="take only every so many seeds")
    parser.add_argument("--people", type=int, default=50, help="on a plaza; a house gets an eighth")
    parser.add_argument("--seconds", type=float, default=30)
    args = parser.parse_args()
    for seed in range(args.first, args.first + args.count * args.every, args.every):
        began = time.monotonic()
        print(f"case {seed}: {trial(seed, args.people, args.seconds)} ({time.monotonic() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
