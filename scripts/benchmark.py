"""Measure Humans' speed and memory, and print a Markdown table.

python scripts/benchmark.py [CHARACTER] [--only bake engine ...] [--repeats N] [--cpu]
"""

import argparse
import os
import platform
import sys
import time
from pathlib import Path

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")  # before numpy loads
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import bpy
import numpy as np

from humans_addon.api import HumansError
from humans_addon.cli.terminal import silence
from scripts.benchmarks import baking, growth, many, own, worlds
from scripts.benchmarks.bench import Bench

SECTIONS = {
    "bake": baking.plain,
    "rigify": baking.rigify,
    "controls": baking.controls,
    "nla": baking.nla,
    "engine": baking.engine,
    "steering": baking.steering,
    "once": baking.once,
    "growth": growth.tenfold,
    "memory": growth.long_clip,
    "crowd": growth.crowd,
    "many": many.clips_and_batch,
    "repair": own.repair,
    "retarget": own.retarget,
    "learn": own.learn,
    "play": own.play,
    "ground": worlds.ground,
    "obstacles": worlds.obstacles,
    "shot": worlds.shot,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("character", nargs="?", type=Path, help="a character file (default: the mannequin)")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="these sections")
    parser.add_argument("--repeats", type=int, default=7, help="runs of each quick measure (default: 7)")
    parser.add_argument("--cpu", action="store_true", help="count processor time, which a busy machine disturbs less")
    options = parser.parse_args()
    bench = Bench(options.character, max(options.repeats, 1), time.process_time if options.cpu else time.perf_counter)
    print(
        f"{options.character.name if options.character else 'The mannequin'}; Blender {bpy.app.version_string}, "
        f"numpy {np.__version__}; {_processor()}, {os.cpu_count()} cores; "
        f"medians of {'processor' if options.cpu else 'elapsed'} time.\n"
    )
    print("| Measure | Figures | Result | Goal | Met |\n| --- | --- | --- | --- | --- |")
    for section in options.only:
        with silence():
            rows = list(SECTIONS[section](bench))
        print(*rows, sep="\n", flush=True)


def _processor() -> str:
    facts = Path("/proc/cpuinfo")
    lines = facts.read_text().splitlines() if facts.exists() else []
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.processor())


if __name__ == "__main__":
    try:
        main()
    except HumansError as problem:
        print(f"error: {problem}", file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # some versions of Blender's module hang or crash in an ordinary exit
