"""The body's measures in the gait's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.body import SIDES, Body
from ...maths.arrays import Array, length
from ...maths.signals import ramp

LEAST_RISE, TINY_RISE = 0.105, 0.035  # metres that an ankle can rise on tiptoe: of people, and of a doll


@dataclass(frozen=True, eq=False)
class Build:
    """Arrays are `[side, 1]` or `[side, 1, 3]`, so that they broadcast over time."""

    size: float  # metres of the body per metre of the gait
    pace: float  # seconds of the body per second of the gait; also its metres a second per one of the gait's
    hips: Array  # each hip joint, from the point between them
    thigh: Array
    shin: Array
    ankle: Array  # this and the next three: from the point on the ground under the flat foot's ankle
    ball: Array  # the toe joint; the tip where there is none
    heel: Array
    tip: Array
    foot_width: float
    toe_cap: float  # 1 where the toes must bend further in a run, or their cap would sink
    leg_gap: float  # the least distance between the ankles at which one leg passes the other
    arm_spread: float

    @classmethod
    def of(cls, body: Body) -> "Build":
        size = body.size

        def joints(segment: str) -> Array:
            return body.neutral[[body.index(segment, side) for side in SIDES], None] / size

        hips, knees, ankles = joints("thigh"), joints("shin"), joints("foot")
        ground = ankles * [1, 1, 0]
        heel = np.array([[[-sole.heel, 0, 0]] for sole in body.soles]) / size
        tip = np.array([[[sole.tip, 0, 0]] for sole in body.soles]) / size
        has_toes = all(body.chain("toe", side) for side in SIDES)
        return cls(
            size=size,
            pace=body.tempo,
            hips=hips - hips.mean(0),
            thigh=length(knees - hips),
            shin=length(ankles - knees),
            ankle=ankles - ground,
            ball=joints("toe") - ground if has_toes else tip,
            heel=heel,
            tip=tip,
            foot_width=max(sole.inner + sole.outer for sole in body.soles) / size,
            toe_cap=has_toes * float(ramp((max(sole.dip for sole in body.soles) / size - 0.009) / 0.005)),
            leg_gap=max(max(body.leg_gap, sum(sole.inner for sole in body.soles)) / size, 0.1),
            arm_spread=body.arm_spread,
        )

    @cached_property
    def bearing(self) -> tuple[complex, complex]:
        """For each side, the point of the sole that bears a standing body, as ahead + 1j * left."""
        points = 0.7 * self.tip if self.ball is self.tip else self.ball
        return complex(*points[0, 0, :2]), complex(*points[1, 0, :2])

    @cached_property
    def toe_length(self) -> float:
        return float((self.tip - self.ball)[..., 0].mean())

    @cached_property
    def long_toes(self) -> float:
        """1 where the toes are longer than the rest of the foot. Such toes stay flat as the heel rises."""
        return float(ramp((self.toe_length - max(self.ball[..., 0].mean(), 0.125)) / 0.02))

    @cached_property
    def toe_freedom(self) -> float:
        """How many times further than people's these toes may bend on the ground."""
        return 1 + 9 * self.long_toes

    @cached_property
    def short_arch(self) -> float:
        """1 where such toes begin so near the ankle that raising the heel does not lengthen the leg."""
        return self.long_toes * float(ramp((0.11 - self.ball[..., 0].mean()) / 0.05))

    @cached_property
    def small_foot(self) -> float:
        """0 on people. 1 where rising onto the toes adds little to the trailing leg: on a tiny foot, or in heels."""
        rise = (length(self.tip - self.ankle) - self.ankle[..., 2]).mean()
        return float(ramp((LEAST_RISE - rise) / (LEAST_RISE - TINY_RISE)))

    @cached_property
    def tiptoe(self) -> float:
        """1 where the sole begins well ahead of the ankle. Rocking back on that would drop the ankle, and the hips."""
        return float(ramp((self.heel[..., 0].mean() - 0.02) / 0.04))

    @cached_property
    def stand_width(self) -> float:
        """The distance between the ankles of the standing body."""
        return max(float(self.hips[0, 0, 1] - self.hips[1, 0, 1]), self.leg_gap + 0.05)
