"""How people move through a jump: the shapes in `jumps.json`, which `scripts/fit_jumps.py` writes.

A jump has five phases: the crouch, the push, the flight, the give and the recovery. Its *phase* runs from 0 to 5
through them. Lengths and times are for the standard leg.
"""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from ..maths.arrays import Reals

FILE = Path(__file__).with_name("jumps.json")
SAMPLES = 8  # of each curve in each phase
LIMB_CURVES = "thigh", "knee", "arm_swing", "arm_spread", "elbow"
CURVES = "lean", "hip_turn", "chest_turn", *LIMB_CURVES


@dataclass(frozen=True, eq=False)
class JumpShape:
    """Curves are radians by phase, and a limb's are `[side, phases]`. A leap leaves from the left foot."""

    phases: Reals  # the seconds of each but the flight
    rise: Reals  # of the centre of mass in these people's flight, which the next two go with
    push: Reals  # how far it rises from the crouch to the take-off
    give: Reals  # and sinks after the landing
    lean: Reals  # of the line from the hips to the shoulders, forward
    hip_turn: Reals  # to the left
    chest_turn: Reals
    thigh: Reals  # forward from straight down
    knee: Reals
    arm_swing: Reals  # forward from the trunk's line
    arm_spread: Reals
    elbow: Reals

    def mirrored(self) -> "JumpShape":
        limbs = {name: getattr(self, name)[::-1] for name in LIMB_CURVES}
        return replace(self, hip_turn=-self.hip_turn, chest_turn=-self.chest_turn, **limbs)


@cache
def peoples_jump(kind: str) -> JumpShape:
    """The shape of a "standing" jump or a "leap"."""
    stored = json.loads(FILE.read_text(encoding="utf-8"))[kind]
    return JumpShape(**{name: np.array(values) for name, values in stored.items()})
