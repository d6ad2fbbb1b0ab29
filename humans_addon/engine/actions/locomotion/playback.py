"""What the timeline has played, and the poses that are read from it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...body.body import Body
from ...maths.arrays import Reals, vectors
from ...maths.signals import Resampler
from .build import Build
from .poses.feet import Footwork
from .poses.pose import pose
from .poses.posture import Posture
from .steps.step import Step, phases
from .units import RATE

SAME_TIME = 1e-10  # seconds


class Poses(NamedTuple):
    """At the gait's own `times`. The rest is as a `Motion` has it."""

    times: Reals
    pelvis: Reals
    local: Reals
    travel: Reals
    heading: Reals
    phase: Reals
    running: Reals

    def at(self, time: float) -> "Poses | None":
        """The one at that time, if it is among them."""
        rows = np.flatnonzero(np.abs(self.times - time) < SAME_TIME)[:1]
        return Poses._make(signal[rows] for signal in self) if len(rows) else None


@dataclass(frozen=True, eq=False)
class Playback:
    first: int
    posture: Posture
    steps: list[Step]

    @property
    def count(self) -> int:
        return len(self.posture.grip)

    def poses(self, body: Body, build: Build, times: Reals) -> Poses:
        posture = self.posture.map(Resampler(times * RATE - self.first, self.count), self.posture)
        pelvis, local = pose(body, build, posture, Footwork.of(self.steps, times))
        x, y, heading, floor, running = posture.travel
        travel = vectors(x, y, floor) * build.size
        return Poses(times, pelvis, local, travel, heading, phases(self.steps, times) % 1, running.clip(0, 1))
