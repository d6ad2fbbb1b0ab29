"""Where the body is in its stride."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....body.mass import GRAVITY
from ....maths.arrays import Array
from ....maths.plane import turn
from ....maths.signals import blur
from ....style.curves import Curves
from ..steps.step import Step, phases
from ..travel.travel import Travel
from .feet import Footing


@dataclass(frozen=True, eq=False)
class Stride:
    """Tick by tick."""

    times: Array
    phase: Array  # whole when the left foot lands, a half when the right one does
    stepping: Array  # from 0 when standing to 1
    closing: Array  # 1 during the last step of a stop
    speed: Array  # forward
    run: Array
    grade: Array  # rise per metre of the way; stairs count as their slope
    push: Array  # the travel's acceleration in g, as the hips see it: ahead is real, and left imaginary
    trunk: Array  # people's angles, as `[roll, pitch or yaw, part, ticks]`
    surge: Array  # how far the pelvis is ahead of its travel
    spring: Array  # and how far a runner's is above its level

    @classmethod
    def of(cls, steps: list[Step], footing: Footing, travel: Travel, curves: Curves) -> "Stride":
        near = (footing.since < 0.02) | (footing.until < 0.2)
        between = (footing.since < 0.4) & (footing.until[::-1] < 0.4)
        stepping = blur(1.0 * (near | between).any(0), 16)
        phase, speed = blur(phases(steps, footing.times), 8), travel.velocity.real
        played = curves.stride("trunk", speed, travel.run, phase) * stepping
        return cls(
            footing.times,
            phase,
            stepping,
            _closing(steps, footing.times),
            speed,
            travel.run,
            travel.grade,
            blur(travel.acceleration / turn(travel.hips), 10) / GRAVITY,
            played[:-2].reshape(3, -1, len(phase)),
            *played[-2:],
        )


def _closing(steps: list[Step], times: Array) -> Array:
    closing = np.zeros(len(times))
    for before, step in pairwise(steps):
        if before.standing and step.standing:
            closing[(times > step.lift - 0.15) & (times < step.land + 0.3)] = 1
    return blur(closing, 14)
