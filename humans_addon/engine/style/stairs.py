"""How a foot swings from tread to tread: `stairs.json`, which `scripts/fit_stairs.py` writes."""

import json
from functools import cache
from pathlib import Path

STAIRS_FILE = Path(__file__).with_name("stairs.json")


@cache
def peoples_stair_swings() -> dict[str, list[float]]:
    """For "up" and "down": the inner control points of the swing's way along, and then of its way up or down."""
    data = json.loads(STAIRS_FILE.read_text(encoding="utf-8"))
    return {way: data[way] for way in ("up", "down")}
