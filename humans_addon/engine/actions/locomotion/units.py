"""The gait's own units.

People of any size move alike once lengths are divided by the leg's, and times by its square root. So the gait is
worked out on the body scaled to one standard leg, and every constant in this package is for that leg.
"""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...maths.arrays import Array

RATE = 60  # ticks a second of the clock on which plans are made; a clip's frame rate only samples the result
NOTICE = 10  # ticks over which a stream can spread the work of playing a plan
SIGN = np.array([[1.0], [-1.0]])  # arrays for both sides have the left one first; this mirrors the right one

Times = TypeVar("Times", float, Array)


@dataclass(frozen=True)
class Clock:
    """Between the clip's seconds and those of one run of the gait."""

    start: float  # the clip's time at tick 0
    tempo: float  # seconds of the clip per second of the gait

    def own(self, time: Times) -> Times:
        return (time - self.start) / self.tempo

    def time(self, tick: float) -> float:
        return self.start + tick / RATE * self.tempo

    def tick(self, time: float) -> int:
        """At which something that is due then takes effect: one tick late, as reading between ticks looks that far."""
        return math.ceil(self.own(time) * RATE - 1e-9) + 1
