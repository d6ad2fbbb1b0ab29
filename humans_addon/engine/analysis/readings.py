"""A reading is one figure at one place and time. A fault is a reading beyond its limit."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Reals
from .clip import Clip


@dataclass(frozen=True)
class Reading:
    figure: str
    limb: str
    index: int  # of the frame in its clip
    value: float


def peak(figure: str, limb: str, values: Reals, first: int = 0) -> Reading:
    """The largest of `values`, which begin at frame `first`."""
    index = int(np.argmax(values))
    return Reading(figure, limb, first + index, float(values[index]))


class Limit(NamedTuple):
    label: str
    unit: str
    value: float
    least: bool = False  # the figure must stay above the value
    paced: bool = False  # set for an adult at up to `PACE`, and growing with the speed beyond it
    lenient: float | None = None  # the value on a body that is no adult's, and among obstacles
    jumping: float | None = None  # and in a clip with a jump; if it is paced, at more than ordinary effort too


PACE = 3.5  # m/s
ADULT_LEG = (0.75, 1.05)

# A clip may hold turns, runs and any style, so the paced limits are a run's.
LIMITS = {
    "slide_mm": Limit("Foot slide", "mm", 1),
    "drift_mm": Limit("Foot drift", "mm", 3),
    "twist_deg": Limit("Foot twist", "°", 2),
    "grasp_mm": Limit("Grasp slip", "mm", 2),
    "sink_mm": Limit("In the ground", "mm", 10, lenient=25),
    "hover_mm": Limit("Hovering", "mm", 10, lenient=25),
    "arrive_mps": Limit("Lands rising", "m/s", 0.01),
    "land_mps": Limit("Landing speed", "m/s", 0.9, paced=True, jumping=math.inf),
    "legs_mm": Limit("Gap between legs", "mm", 50, least=True),
    "jump_deg": Limit("Jump in angle", "°", 0),
    "jump_mm": Limit("Jump in place", "mm", 0),
    "kink": Limit("Kink", "", 2, jumping=4),
    "stretch_pct": Limit("Leg stretch", "%", 0.1),
    "knee_dps": Limit("Knee speed", "°/s", 800, paced=True, jumping=1100),
    "accel.pelvis": Limit("Pelvis acceleration", "m/s²", 30, paced=True, jumping=45),
    "accel.knee": Limit("Knee acceleration", "m/s²", 75, paced=True, jumping=130),
    "accel.ankle": Limit("Ankle acceleration", "m/s²", 110, paced=True, jumping=150),
}


def is_adult(clip: Clip) -> bool:
    return ADULT_LEG[0] <= clip.body.leg <= ADULT_LEG[1]


def limit_of(figure: str, clip: Clip) -> float:
    """For this kind of body and clip, at up to `PACE`."""
    limit = LIMITS[figure]
    if limit.lenient and (clip.among_obstacles or not is_adult(clip)):
        return limit.lenient
    return limit.jumping if limit.jumping and (clip.jumps or (clip.urgent and limit.paced)) else limit.value
