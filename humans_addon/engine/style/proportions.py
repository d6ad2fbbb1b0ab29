"""What suits people's leg curves to a body's own proportions: `proportions.json`, from `scripts/fit_proportions.py`.

With its feet planted, a body cannot simply take people's angles. A long foot lifts the ankle further as it rolls, and a
long thigh must trail to carry the foot on the same way. So each measure of the leg adds curves of its own, in
proportion to how far it is from the usual one.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ..maths.arrays import Reals

PROPORTIONS_FILE = Path(__file__).with_name("proportions.json")
# Over a leg's own cycle. The last two are metres: of a swinging foot ahead of its plain way, and of its foothold.
CURVES = "knee", "pitch", "toe_limit", "ahead", "foothold"
# Metres on the standard leg: the least and the most that were fitted. Those of a foot are from under its ankle.
MEASURES = {
    "thigh": (0.38, 0.52),
    "ankle": (0.07, 0.135),
    "heel": (0.015, 0.08),
    "ball": (0.1, 0.175),
    "tip": (0.165, 0.255),
    "toeless": (0.0, 1.0),
    "short_foot": (0.0, 0.04),  # by how much the tip is short of the usual one
}
# The m/s between which they come in, and go out again: they were fitted at the people's mean speed.
SPEEDS = {"walk": (0.7, 1.2, 1.3, 1.7), "run": (2.0, 3.1, 3.7, 5.2)}


def departures(measures: Mapping[str, float]) -> Reals:
    """1 for what every body gets, and then each of `MEASURES` from -1 at its least to 1 at its most."""
    return np.array([1.0, *(np.interp(measures[name], ends, (-1, 1)) for name, ends in MEASURES.items())])


@cache
def peoples_proportions() -> dict[str, Reals]:
    """For "walk" and "run": `[departures, curves, samples]`."""
    data = json.loads(PROPORTIONS_FILE.read_text(encoding="utf-8"))
    return {
        gait: np.array([[data[gait][measure][name] for name in CURVES] for measure in ("any", *MEASURES)])
        for gait in ("walk", "run")
    }
