"""Fits what each measure of a leg adds to people's curves, and writes `humans_addon/engine/style/proportions.json`.

    python scripts/fit_proportions.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy, and the takes of `fit_gait.py`. It plays the engine on random bodies, and on no real character.
"""

import argparse
import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.style.proportions import CURVES, MEASURES, PROPORTIONS_FILE
from scripts.fit_gait import CREDIT, RUNS, WALKS
from scripts.fitting.people import People
from scripts.fitting.proportions import fitted


def write(tables: dict[str, Reals]) -> None:
    stored = {
        gait: {
            measure: dict(zip(CURVES, (curves.round(4) + 0).tolist(), strict=True))
            for measure, curves in zip(("any", *MEASURES), table, strict=True)
        }
        for gait, table in tables.items()
    }
    text = json.dumps({"version": 1, "source": CREDIT} | stored, indent=1)
    text = re.sub(r"\[[^][{]*\]", lambda row: re.sub(r"\s+", "", row[0]), text)
    PROPORTIONS_FILE.write_text(text + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    write({gait: fitted(gait, People.of(folder, takes)) for gait, takes in (("walk", WALKS), ("run", RUNS))})


if __name__ == "__main__":
    main()
