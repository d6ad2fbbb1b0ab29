"""How people sit, rise, stoop and straighten: the shapes in `bends.json`, which `scripts/fit_bends.py` writes.

Lengths and times are for the standard leg.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..maths.arrays import Reals
from ..maths.signals import Resampler, ramp

FILE = Path(__file__).with_name("bends.json")


@dataclass(frozen=True, eq=False)
class BendShape:
    """Each curve is a share, from 0 in a stand. It is at rest at both ends."""

    seconds: float
    deepest: float  # metres by which these people's hips sank
    steepest: float  # radians that their trunks leant
    drop: Reals
    back: Reals  # of the hips, behind the feet; only toward a seat, since balance decides it in a stoop
    lean: Reals

    def at(self, phase: Reals) -> Reals:
        """`[drop, back or lean; phases]`, for phases from 0 to 1."""
        curves = np.stack([self.drop, self.back, self.lean])
        padded = np.pad(curves, ((0, 0), (1, 1)), "reflect")  # no slope at the ends
        return Resampler(1 + ramp(phase) * (len(self.drop) - 1), padded.shape[1])(padded)


@cache
def peoples_bend(kind: str) -> BendShape:
    """The shape of a "sit" or a "rise", or of a "stoop" to the floor or the "lift" after it."""
    stored = json.loads(FILE.read_text(encoding="utf-8"))[kind]
    curves: dict[str, Any] = {name: np.array(value) for name, value in stored.items() if isinstance(value, list)}
    return BendShape(**(stored | curves))
