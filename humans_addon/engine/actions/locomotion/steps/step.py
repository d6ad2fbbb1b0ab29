"""One step: a foot's way from one foothold to the next."""

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Complexes, Reals
from ....style.stairs import peoples_stair_swings
from ..pace import sidelong
from .treads import Foothold

UPHILL = (0.1, 0.5, 1.02, 1.07)  # see `Step.swing`: a foot comes down onto a slope too
# Up and down. A side-step begins or ends beside its riser, so it goes straight up, or straight down.
SIDE_STEPS = (0.0, -0.1, 0.3, 0.95, 0.5, 1.3, 1.4, 1.15), (0.1, 0.8, 1.1, 1.0, -0.15, -0.3, -0.1, 0.65)
LOW_RISE, HIGH_RISE = 0.03, 0.15  # metres between which a swing becomes one on stairs
SHORT_SWING, LONG_SWING = 1.1, 1.6  # and ceases to again, as a long step has room enough
SETTING_OFF = 0.2  # seconds before a lift at which a stand is over
STAND, FIRST_STEP = (
    3,
    0.9,
)  # step intervals without a landing that are a stand; strides in which the rhythm starts again


class FormerAim(NamedTuple):
    """Where a swinging foot was heading until a command changed its mind."""

    until: float
    hold: Foothold


@dataclass(frozen=True)
class Step:
    number: int  # the first to land after time 0 is 1
    side: int  # 0 left, 1 right
    lift: float
    land: float
    origin: Foothold
    hold: Foothold
    interval: float  # of the rhythm: the time since the landing before, had there been one and nothing to retime it
    progress: tuple[float, ...] = (0.0, 0.3, 0.7, 1.0)  # the inner control points of a swing on level ground
    stepped: float = 0.0  # the part of its rise that is stairs or a kerb
    standing: bool = False  # the foot is where the body will stand
    aims: tuple[FormerAim, ...] = ()
    shift: float = 0.0  # how far along the way the foot went to find a tread
    free: bool = False  # it may yet be retimed for the sake of a later step
    carry: complex = 0j  # how far the body leaves its travel to suit the user's footprints
    reached: bool = True  # False where the user's footprint for it is out of reach

    def aimed(self, hold: Foothold, standing: bool, shift: float) -> "Step":
        """Like `replace`, which would be a tenth of the planner's time."""
        step = object.__new__(Step)
        vars(step).update(vars(self), hold=hold, standing=standing, shift=shift)
        return step

    def over_the_ground(self) -> "Step":
        """With `stepped` as its footholds have it."""
        if self.hold.height == self.origin.height and not self.stepped:
            return self
        return replace(self, stepped=self.hold.stepped_from(self.origin))

    @property
    def swing(self) -> tuple[float, ...]:
        """The inner control points of the swing's way along, and then of its way up."""
        level = (*self.progress, *(UPHILL if self.hold.height > self.origin.height else self.progress))
        high = (abs(self.stepped) - LOW_RISE) / (HIGH_RISE - LOW_RISE)
        share = min(high, 1.0, (LONG_SWING - abs(self.hold.place - self.origin.place)) / (LONG_SWING - SHORT_SWING))
        if share <= 0:
            return level
        points: Sequence[float] = peoples_stair_swings()["up" if self.stepped > 0 else "down"]
        aside = sidelong(cmath.phase(self.hold.place - self.origin.place) - self.hold.yaw)
        points = _mixed(points, SIDE_STEPS[int(self.stepped < 0)], aside)
        return _mixed(level, points, share)


def _mixed(points: Sequence[float], others: Sequence[float], share: float) -> tuple[float, ...]:
    return tuple(own + share * (other - own) for own, other in zip(points, others, strict=True))


def last_of(steps: list[Step], side: int) -> Step:
    index = -1
    while steps[index].side != side:
        index -= 1
    return steps[index]


def between_feet(steps: list[Step], times: Reals, value: Callable[[Step, Step], complex]) -> Complexes:
    """A signal that, as each foot lands, has a value that depends on that step and on the other foot's."""
    knots: list[tuple[float, complex]] = []
    for index, step in enumerate(steps[1:], 1):
        other = next((other for other in reversed(steps[max(index - 3, 0) : index]) if other.side != step.side), step)
        if knots and step.lift - SETTING_OFF > knots[-1][0] + SETTING_OFF:
            knots.append((step.lift - SETTING_OFF, knots[-1][1]))
        knots.append((step.land, value(step, other)))
    return np.interp(times, [time for time, _ in knots], [found for _, found in knots])


def phases(steps: list[Step], times: Reals) -> Reals:
    """In strides: whole when the left foot lands, and a half when the right one does."""
    knots = [(steps[0].land, steps[0].side / 2)]
    for before, step in pairwise(steps):
        phase = knots[-1][1]
        landing = phase + (1.0 if step.side == before.side else 0.5)
        if step.land - before.land > STAND * step.interval:  # a stand: the rhythm runs out, and starts again
            landing += 1
            knots.append((before.land + step.interval, phase + 0.5))
            knots.append((step.land - 2 * FIRST_STEP * step.interval, landing - FIRST_STEP))
        knots.append((step.land, landing))
    knots.append((knots[-1][0] + steps[-1].interval, knots[-1][1] + 0.5))
    return np.interp(times, *np.transpose(knots))
