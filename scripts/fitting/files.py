"""What the fitting scripts are given, and how they write their tables."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

CREDIT = (
    "The data used in this project was obtained from mocap.cs.cmu.edu. "
    "The database was created with funding from NSF EIA-0196217."
)
ACCAD = "the Open Motion Project by ACCAD/The Ohio State University, CC BY 3.0."


def folder_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    return parser


def write_tables(path: Path, tables: dict[str, Any], source: str = CREDIT) -> None:
    """With each list of numbers on one line, and no spaces in it."""
    text = json.dumps({"version": 1, "source": source} | tables, indent=1)
    path.write_text(re.sub(r"\[[^][{]*\]", lambda row: re.sub(r"\s+", "", row[0]), text) + "\n", encoding="utf-8")
