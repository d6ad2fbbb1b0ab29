"""Fits what each measure of a leg adds to people's curves, and writes `humans_addon/engine/style/proportions.json`.

    python scripts/fit_proportions.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy, and the takes of `fit_gait.py`. It plays the engine on random bodies, and on no real character.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.style.proportions import CURVES, MEASURES, PROPORTIONS_FILE
from scripts.fit_gait import RUNS, WALKS
from scripts.fitting.files import folder_parser, write_tables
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
    write_tables(PROPORTIONS_FILE, stored)


def main() -> None:
    folder = folder_parser(__doc__).parse_args().folder
    write({gait: fitted(gait, People.of(folder, takes)) for gait, takes in (("walk", WALKS), ("run", RUNS))})


if __name__ == "__main__":
    main()
