"""How people walk, as `scripts/measure_people.py` found it, and what to make of a difference."""

from functools import cache
from pathlib import Path
from typing import Any

from ..files import read_json
from .ranges import AXES

VERSION = 1
FILE = Path(__file__).with_name("people.json")
TOLERANCE_DEGREES = 2.0
TOLERANCE_SHARE = 0.2


@cache
def people() -> dict[str, Any]:
    return read_json(FILE)


def people_ranges(segment: str) -> dict[str, list[float]]:
    """For each axis, from the lesser to the greater of two means: the reference takes' and all walkers'."""
    means = people()["ranges"][segment]
    return {axis: sorted([means["reference"][i], means["everyone"][i]]) for i, axis in enumerate(AXES)}


def accepted(low: float, high: float) -> tuple[float, float]:
    """People's range with the tolerance added."""
    return max(0.0, low - _tolerance(low)), high + _tolerance(high)


def grade(value: float, low: float, high: float) -> str:
    least, most = accepted(low, high)
    return "low" if value < least else "high" if value > most else "ok"


def _tolerance(degrees: float) -> float:
    return max(TOLERANCE_DEGREES, TOLERANCE_SHARE * degrees)
