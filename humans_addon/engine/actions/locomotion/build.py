"""What the gait makes of the standardised body: its measures by side, and the kinds of odd feet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.body import FEET, Body
from ...maths.arrays import FORWARD, UP, Reals, length
from ...maths.signals import between
from ...style.proportions import departures, peoples_proportions

# Metres. Each pair is where a kind of foot begins, and where it is complete.
SMALL_FOOT_RISE = 0.105, 0.035  # that the ankle can rise on tiptoe: people's, and a doll's
TOE_CAP_DIP = 0.009, 0.014  # see `Sole.dip`
LONG_TOES_EXCESS = 0.0, 0.02  # of the toes over the arch
SHORT_ARCH = 0.11, 0.06  # from the ankle to the ball
TIPTOE_HEEL = 0.02, 0.06  # from the ankle forward to the heel
USUAL_ARCH = 0.125  # toes are long only if they are longer than this too
USUAL_TIP = 0.2  # ahead of the ankle
LEAST_LEG_GAP = 0.1
STANDING_AIR = 0.05  # between the shins

RIGID_BALL = 0.7  # of the way to the tip: where a foot without toes bears
LONG_TOES_FREEDOM = 10  # times people's bend


@dataclass(frozen=True, eq=False)
class Build:
    """Arrays are `[side, 1]` or `[side, 1, 3]`, so that they broadcast over time."""

    size: float  # metres of the body per metre of the gait
    tempo: float  # seconds of the body per second of the gait; also its metres a second per one of the gait's
    hips: Reals  # each hip joint, from the point between them
    thigh: Reals
    shin: Reals
    ankle: Reals  # this and the next three: from the point on the ground under the flat foot's ankle
    ball: Reals  # the toe joint; the tip where there is none
    heel: Reals
    tip: Reals
    has_toes: bool
    foot_width: float
    toe_cap: float  # 1 where the toes must bend further in a run, or their cap would sink
    leg_gap: float  # the least distance between the ankles at which one leg passes the other
    arm_spread: float

    @classmethod
    def of(cls, body: Body) -> "Build":
        own = body.standardised
        thigh, shin = own.limb_bones[:, FEET, None]
        ankle = own.ankles[:, None] * UP
        return cls(
            size=body.size,
            tempo=body.tempo,
            hips=own.neutral[own.limb_joints[FEET, :1]] - own.hips,
            thigh=thigh,
            shin=shin,
            ankle=ankle,
            ball=ankle + own.balls[:, None],
            heel=np.array([[-sole.heel * FORWARD] for sole in own.soles]),
            tip=np.array([[sole.tip * FORWARD] for sole in own.soles]),
            has_toes=own.has_toes,
            foot_width=max(sole.inner + sole.outer for sole in own.soles),
            toe_cap=own.has_toes * float(between(max(sole.dip for sole in own.soles), TOE_CAP_DIP)),
            leg_gap=max(own.leg_gap, sum(sole.inner for sole in own.soles), LEAST_LEG_GAP),
            arm_spread=own.arm_spread,
        )

    @cached_property
    def bearing(self) -> tuple[complex, complex]:
        """For each side, the point of the sole that bears a standing body, as ahead + 1j * left."""
        points = self.ball if self.has_toes else RIGID_BALL * self.tip
        return complex(*points[0, 0, :2]), complex(*points[1, 0, :2])

    @cached_property
    def toe_length(self) -> float:
        return float((self.tip - self.ball)[..., 0].mean())

    @cached_property
    def long_toes(self) -> float:
        """1 where the toes are longer than the rest of the foot. Such toes stay flat as the heel rises."""
        return float(between(self.toe_length - max(self.ball[..., 0].mean(), USUAL_ARCH), LONG_TOES_EXCESS))

    @cached_property
    def toe_freedom(self) -> float:
        """How many times further than people's these toes may bend on the ground."""
        return 1 + (LONG_TOES_FREEDOM - 1) * self.long_toes

    @cached_property
    def short_arch(self) -> float:
        """1 where such toes begin so near the ankle that raising the heel does not lengthen the leg."""
        return self.long_toes * float(between(self.ball[..., 0].mean(), SHORT_ARCH))

    @cached_property
    def small_foot(self) -> float:
        """0 on people. 1 where rising onto the toes adds little to the trailing leg: on a tiny foot, or in heels."""
        rise = (length(self.tip - self.ankle) - self.ankle[..., 2]).mean()
        return float(between(rise, SMALL_FOOT_RISE))

    @cached_property
    def tiptoe(self) -> float:
        """1 where the sole begins well ahead of the ankle. Rocking back on that would drop the ankle, and the hips."""
        return float(between(self.heel[..., 0].mean(), TIPTOE_HEEL))

    @cached_property
    def proportions(self) -> Reals:
        """See `departures`."""
        measures = {
            "thigh": self.thigh.mean(),
            "ankle": self.ankle[..., 2].mean(),
            "heel": -self.heel[..., 0].mean(),
            "ball": self.ball[..., 0].mean(),
            "tip": self.tip[..., 0].mean(),
            "toeless": not self.has_toes,
            "short_foot": USUAL_TIP - self.tip[..., 0].mean(),
        }
        return departures(measures)

    @cached_property
    def own_curves(self) -> dict[str, Reals]:
        """For "walk" and "run", `[curves, samples]` that its proportions add. Odd feet are suited in other ways."""
        share = 1 - max(self.long_toes, self.small_foot, self.tiptoe)
        return {gait: share * np.tensordot(self.proportions, table, 1) for gait, table in peoples_proportions().items()}

    @cached_property
    def stand_width(self) -> float:
        """The distance between the ankles of the standing body."""
        return max(float(self.hips[0, 0, 1] - self.hips[1, 0, 1]), self.leg_gap + STANDING_AIR)
