"""Give random adult bodies random commands at random efforts, and list the motion limits that they break.

    python scripts/random_streams.py 1000 [--first 0] [--fps 240]

A stream's number is its seed, so `--first N` with a count of 1 repeats it.
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine import Motion, animate, standard_body
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.body import Body

UNSUPPORTED = {False: 0.10, True: 0.12}  # by whether the effort has been more than ordinary


def random_body(die: random.Random) -> Body:
    return standard_body(
        leg=die.uniform(0.75, 1.05),
        thigh=die.uniform(0.46, 0.55),
        hips=die.uniform(0.16, 0.26),
        ankle=die.uniform(0.07, 0.13),
        foot=die.uniform(0.18, 0.27),
        spine=die.randint(1, 6),
        neck=die.randint(0, 2),
        toes=die.random() < 0.5,
    )


def random_commands(die: random.Random) -> list[dict[str, Any]]:
    """Two to seven, and a stop. Half of them interrupt the one before within 0.3 s."""
    commands = []
    time = 0.2
    for _ in range(die.randint(2, 7)):
        direction = die.choice([die.choice([0, 0, 0, 90, 180]), round(die.uniform(-180, 180))])
        moves: list[dict[str, Any]] = [
            {"do": "walk", "speed": round(die.uniform(0.3, 2), 2), "direction": direction},
            {"do": "run", "speed": round(die.uniform(2, 7), 2), "direction": direction},
            {"do": "turn", "by": round(die.uniform(-200, 200))},
            {"do": "stop"},
        ]
        effort = die.choice([die.choice([0, 0.5, 1]), round(die.random(), 2)])
        commands.append(die.choice(moves) | {"at": round(time, 2)} | die.choice([{}, {"effort": effort}]))
        time += die.uniform(*die.choice([(0.05, 0.3), (0.3, 3)]))
    return [*commands, {"do": "stop", "at": round(time, 2)}]


def played(number: int, fps: float) -> Motion:
    die = random.Random(number)
    return animate(random_body(die), {"fps": fps, "idle": "hold", "commands": random_commands(die)})


def broken_limits(motion: Motion) -> dict[str, float]:
    figures = quality_figures(motion)
    broken = {fault["figure"]: fault["value"] for fault in figures["faults"]}
    if figures["unsupported"] > UNSUPPORTED[motion.urgent]:
        broken["unsupported"] = figures["unsupported"]
    return broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first stream's number")
    parser.add_argument("--fps", type=float, default=240)
    options = parser.parse_args()
    kinds: Counter[str] = Counter()
    failed = 0
    for number in range(options.first, options.first + options.count):
        if broken := broken_limits(played(number, options.fps)):
            print(number, broken, flush=True)
            kinds.update(broken.keys())
            failed += 1
    print(f"{failed} of {options.count} streams break a limit: {dict(kinds)}")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
