"""Fits the gait engine's curves to CMU motion capture and writes `humans_addon/engine/style/curves.json`.

    python scripts/fit_gait.py FOLDER_OF_BVH_TAKES FOLDER_OF_ACTIONS

Needs bpy and scipy. The takes are CMU's, converted to BVH in metres with CMU's own bone names. The second folder
has a folder of takes for each kind in `scripts/fitting/directions.py`.
"""

import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.style.blend_space import CURVES_FILE, GROUPS, peoples_blend_spaces
from scripts.fitting.directions import knees
from scripts.fitting.files import ACCAD, CREDIT, folder_parser, write_tables
from scripts.fitting.gaits import harmonics, runs, walks
from scripts.fitting.legs import corrections
from scripts.fitting.people import FASTEST, SLOWEST, Curves, People
from scripts.fitting.tuning import FIRST_GUESS, STEP_BACKWARD, STEP_ON_THE_SPOT, tune_steps

WALKS = """35_01 35_02 35_05 35_07 35_08 35_10 35_14 35_15 16_15 16_16 16_47 16_58 16_21 16_22
    07_01 07_02 07_03 07_08 07_10 07_11 38_01 38_02 49_01"""
RUNS = "35_18 35_19 35_20 35_21 35_23 35_24 35_25 35_26 16_35 16_36 16_45 16_46"  # subject 127 is still accelerating
FADING = 4  # the power by which a correction fades with speed beyond the captures, where little is known


def record(speed: float, curves: Curves, step: list[float]) -> dict[str, Any]:
    stored = {name: curve if name in GROUPS["leg"] else harmonics(curve) for name, curve in curves.items()}
    stored["step"] = step
    return {"speed": speed} | {name: [round(float(each), 4) + 0 for each in row] for name, row in stored.items()}


def write(stored: dict[str, list[dict[str, Any]]]) -> None:
    write_tables(CURVES_FILE, stored, f"{CREDIT} Backward gaits also use {ACCAD}")
    peoples_blend_spaces.cache_clear()


def fit(walkers: People, runners: People, bends: Curves) -> None:
    stored = {}
    for gait, samples in (("walk", walks(walkers, bends)), ("run", runs(runners, bends))):
        steps = {speed: STEP_ON_THE_SPOT if speed <= 0 else FIRST_GUESS[gait] for speed in samples}
        steps[min(samples)] = STEP_BACKWARD[gait]
        stored[gait] = [record(speed, curves, steps[speed]) for speed, curves in samples.items()]
    write(stored)
    for gait, people in (("walk", walkers), ("run", runners)):
        for entry, step in zip(stored[gait], tune_steps(gait, people), strict=True):
            entry["step"] = step
    write(stored)
    for gait, people in (("walk", walkers), ("run", runners)):
        for name, added in corrections(gait, people).items():
            for entry in (entry for entry in stored[gait] if entry["speed"] >= SLOWEST[gait]):
                share = min(FASTEST[gait] / entry["speed"], 1) ** FADING
                entry[name] = (entry[name] + share * added).round(4).tolist()
    write(stored)


def main() -> None:
    parser = folder_parser(__doc__)
    parser.add_argument("actions", type=Path)
    args = parser.parse_args()
    fit(People.of(args.folder, WALKS), People.of(args.folder, RUNS), knees(args.actions))


if __name__ == "__main__":
    main()
