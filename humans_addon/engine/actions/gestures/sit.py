"""Sitting down, sitting and standing up, by people's curves. Lengths and times are for the standard leg.

The feet stay where they stood. On a seat that is too high for that, the body perches on the edge, and then slides back
while its legs come up and dangle.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ...body.body import FEET, OUTWARD, SIDES
from ...body.kinematics import leg_joints
from ...maths import quaternion
from ...maths.arrays import FORWARD, LEFT, UP, Reals, length, point_of, vectors
from ...maths.signals import Resampler, ease, mix, ramp
from ...motion import Contact, Event, Motion, Stretch
from ...motion.editing import Feet, planted, within_reach
from ...reach.aims import Aim
from ...reach.fingers import resting_hand, with_fingers
from ...reach.limbs import place_hand
from ...scene.seats import Seat
from ...style.bends import peoples_bend
from ..stage import Gesture, Stage
from .bend import Bend, Stand, bent

_TOUCH = 0.955  # the share of the drop from which the seat bears the body
_CALMING = 0.35  # the share of a sit or a rise in which the gait's sway is lost, or found again
_SLIDING = 0.75  # seconds from a perch to the depth of a high seat
_SLIDING_LEAN = math.radians(14)
_LEGS_UP = 0.7  # the share of that in which the legs come up
_HOP = 0.02  # metres over the seat
_DANGLE = math.radians(8), math.radians(16)  # the slope of a thigh whose foot hangs, and that foot's
SLUMP = math.radians(13)
_PALM_AT = 0.7  # of the way from the hip to the knee
_HANDS_DOWN = (0.12, 0.62), (0.0, 0.3)  # the phases between which the hands come onto the thighs; and if cramped
_HIGH_ON_THE_THIGH = 0.5  # of that, where cramped hands begin
_EASY_REACH = 0.86  # of the arm's length, beyond which a hand stays short of its place
_HANDS_IN = math.radians(22)  # by which the fingers point inward
_HANDS_AROUND = 0.07  # metres by which they go up and out on their way
_THIGH = 0.05, 0.14  # the least and the most radius
_SOFTNESS = 1e-4  # of the legs' reach
LOOKS = 16  # at each of sitting down and rising
_STRIDING_OFF = 0.62  # the phase of a rise at which the gait may set off
_FEET_UP = 0.1  # the share of a sit after the seat bears the body, at which feet that will dangle leave the floor
_STRAIGHTENING = 0.35  # the share of a rise in which the slump is lost
_USUAL_ARM = 1.1  # trunks; a shorter arm rests its hand higher on the thigh
_PALM_ROLL, _PALM_PITCH = math.radians(78), math.radians(3)
_PALM_AIR, _PALM_OUT = 0.012, 0.012  # metres


@dataclass(frozen=True)
class Fit:
    """How one body sits on one seat. `low` is where it comes down, with its feet on the floor."""

    low: Bend
    slide: tuple[float, float] | None = None  # metres back and up from there, on a high seat
    is_cramped: bool = False  # the hands keep to the thighs, as a table is close


@dataclass(eq=False)
class Sitting(Gesture):
    stage: Stage
    name: str | None
    seat: Seat
    stand: Stand
    fit: Fit
    start: float  # below zero if the clip begins seated
    tempo: float  # seconds for each of people's
    rises: float = math.inf
    # Metres by which the hips and the hands are raised, at even times through the sitting down and through the rise.
    lifts: Reals = field(default_factory=lambda: np.zeros((2, 2, LOOKS)))  # [hips or hands, down or up, times]

    @property
    def _lowering(self) -> float:
        return peoples_bend("sit").seconds * self.tempo

    @property
    def _rising(self) -> float:
        return peoples_bend("rise").seconds * self.tempo

    @property
    def _sliding(self) -> float:
        return _SLIDING * self.tempo if self.fit.slide else 0.0

    @property
    def _perched(self) -> float:
        """When the seat first bears it."""
        return self.start + _phase_of("sit") * self._lowering

    @property
    def _leaves(self) -> float:
        return self.rises + self._sliding * (1 - _phase_of("rise")) + _phase_of("rise") * self._rising

    @property
    def seated(self) -> float:
        return max(self.start + self._lowering, self._feet_up + self._sliding)

    @property
    def _feet_up(self) -> float:
        return self._perched + _FEET_UP * self._lowering

    @property
    def end(self) -> float:
        return self._pushes + self._rising

    @property
    def _pushes(self) -> float:
        """When the rise proper begins."""
        return self.rises + self._sliding * (1 - _phase_of("rise"))

    @property
    def risen(self) -> float:
        """When the gait may set off."""
        return self._pushes + _STRIDING_OFF * self._rising

    @property
    def stretches(self) -> Sequence[Stretch]:
        return (Stretch("sit", max(self.start, 0.0), self.end),)

    @property
    def events(self) -> Sequence[Event]:
        spans = [("seat", self._leaves, self._perched)]
        spans += [(f"foot.{side}", *self._dangling) for side in SIDES if self.fit.slide]
        return [
            Event(time, kind, limb)
            for limb, *times in spans
            for kind, time in zip(("lift", "land"), times, strict=True)
            if time >= 0
        ]

    @property
    def _dangling(self) -> tuple[float, float]:
        return self._feet_up, self.rises + self._sliding

    def contacts(self, contacts: Sequence[Contact]) -> Sequence[Contact]:
        back = float(self.fit.low.back) + (self.fit.slide or (0.0,))[0]
        under = (self.stand.hips - back * self.stand.forward) * [1, 1, 0] + self.seat.height * UP
        kept = [Contact("seat", max(self._perched, 0.0), self._leaves, point_of(under), object=self.name)]
        up, down = self._dangling
        for contact in contacts:
            if not self.fit.slide or not contact.limb.startswith("foot") or contact.start > down or contact.end < up:
                kept.append(contact)
                continue
            parts = replace(contact, end=up), replace(contact, start=down, step=0)
            kept += [part for part in parts if part.start < part.end]
        return kept

    def pose(self, motion: Motion) -> Motion:
        times = motion.times
        low = self.fit.low
        sitting = (times - self.start) / self._lowering
        rising = ramp((times - min(self._pushes, times[-1] + 1)) / self._rising)
        down = peoples_bend("sit").at(sitting)
        up = peoples_bend("rise").at(rising)
        drop, back = down[:2] * up[:2]
        sunk = ramp(drop)
        slid = ramp((times - self._feet_up) / (_SLIDING * self.tempo))
        slid = np.minimum(slid, 1 - ramp((times - min(self.rises, times[-1] + 1)) / (_SLIDING * self.tempo)))
        bend = Bend(
            calm=ease(sitting / _CALMING) * ease((_STRIDING_OFF + _CALMING - rising) / _CALMING),
            back=low.back * back,
            drop=low.drop * drop,
            lean=low.lean * (down[2] + up[2]),
            slump=SLUMP * ease((sitting - 0.5) * 2) * (1 - ease(rising / _STRAIGHTENING)),
            heels=low.heels * ease(sunk),
            splay=low.splay * sunk,
        )
        if self.fit.slide:
            bend = bend._replace(lean=bend.lean + _SLIDING_LEAN * np.sin(np.pi * ease(slid)))
        motion = bent(motion, self.stand, bend)
        if self.fit.slide:
            motion = slid_back(motion, self.stand, self.fit.slide, slid)
        hips, hands = self._lifted(times)
        feet = Feet.of(motion)
        motion = replace(motion, pelvis=motion.pelvis + hips[:, None] * UP)
        motion = planted(within_reach(motion, feet, _SOFTNESS * motion.body.size), feet)
        first, last = _HANDS_DOWN[self.fit.is_cramped]
        resting = ease((sitting - first) / (last - first)) * ease((1 - first - rising) / (last - first))
        along = _PALM_AT * (mix(_HIGH_ON_THE_THIGH, 1.0, ease(sunk)) if self.fit.is_cramped else np.ones(len(times)))
        for side in SIDES:
            aim = _on_the_thigh(self.stage, motion, side, resting, hands, along)
            motion = place_hand(motion, side, aim, _EASY_REACH)
            motion = with_fingers(motion, resting_hand(motion.body, side), resting)
        return motion

    def _lifted(self, times: Reals) -> Reals:
        """`[hips or hands, times]`"""
        rises = min(self.rises, times[-1])
        down = ramp((times - self.start) / (self.seated - self.start))
        up = ramp((times - rises) / (self._rising + self._sliding * (1 - _phase_of("rise"))))
        padded = np.pad(self.lifts, ((0, 0), (0, 0), (1, 1)), "reflect")
        lifts = [Resampler(1 + phase * (LOOKS - 1), LOOKS + 2)(padded[:, row]) for row, phase in enumerate((down, up))]
        return lifts[0] + lifts[1] - self.lifts[:, 1, :1]


def slid_back(motion: Motion, stand: Stand, slide: tuple[float, float], phase: Reals) -> Motion:
    """From a perch, over the edge and back. The thighs come level first, so that the edge stays beneath them."""
    body = motion.body
    back, up = slide
    lifted = ease(phase / _LEGS_UP)[:, None]
    shift = -back * ease(phase)[:, None] * stand.forward
    shift += (up * lifted + _HOP * body.size * np.sin(np.pi * ease(phase))[:, None] ** 2) * UP
    feet = Feet.of(motion)
    thighs, shins, _ = leg_joints(body)
    upper, lower = body.limb_bones[:, FEET, None]
    hips = motion.positions[:, thighs] + shift[:, None]
    along = (motion.positions[:, shins] - motion.positions[:, thighs]) * [1, 1, 0] + stand.forward * upper
    along /= length(along)[..., None]
    hanging = hips + upper * (math.cos(_DANGLE[0]) * along - math.sin(_DANGLE[0]) * UP) - lower * UP
    hanging[..., 2] = np.maximum(hanging[..., 2], feet.ankles[..., 2] + 2 * _HOP * body.size)
    toes = quaternion.rotate(feet.rotations, FORWARD)
    limp = quaternion.from_angles(0.0, _DANGLE[1], np.arctan2(toes[..., 1], toes[..., 0]))
    feet = Feet(mix(feet.ankles, hanging, lifted[..., None]), quaternion.slerp(feet.rotations, limp, lifted**2))
    local = motion.local.copy(order="K")
    for toe in (toe for side in SIDES for toe in body.chain("toe", side)[:1]):
        local[:, toe] = quaternion.slerp(local[:, toe], quaternion.IDENTITY, lifted[:, 0] ** 2)
    return planted(replace(motion, pelvis=motion.pelvis + shift, local=local), feet)


@cache
def _phase_of(kind: str) -> float:
    """At which the seat takes the body's weight, or is rid of it."""
    phases = np.linspace(0, 1, 101)
    return float(phases[np.flatnonzero(np.diff(peoples_bend(kind).at(phases)[0] > _TOUCH))[0]])


def _on_the_thigh(stage: Stage, motion: Motion, side: str, weight: Reals, lift: Reals, share: Reals) -> Aim:
    """The palm lies on its top, as near to the knee as the arm comfortably reaches."""
    body = motion.body
    size = body.size
    row = SIDES.index(side)
    thigh = body.index("thigh", side)
    physique = stage.physique
    along = share * body.limb_bones[0, FEET[row]] * min(physique.lengths[row] / physique.trunk / _USUAL_ARM, 1) ** 2
    skin = stage.skin.body.skin_of(("thigh", "thigh_twist"), side) - body.neutral[thigh]
    apart = np.abs(skin[:, 2] + _PALM_AT * body.limb_bones[0, FEET[row]] - physique.palm * size / 2)
    near = apart < apart.min(initial=np.inf) + physique.palm * size
    top = np.clip(skin[near, 0].max(initial=0.0), _THIGH[0] * size, _THIGH[1] * size)
    # In the thigh's own axes, X is up from a lap and -Z toward the knee.
    hand = quaternion.multiply(
        quaternion.about(FORWARD, -OUTWARD[row] * _HANDS_IN), quaternion.about(UP, -OUTWARD[row] * _PALM_ROLL)
    )
    hand = quaternion.multiply(quaternion.about(LEFT, _PALM_PITCH), hand)
    palm = vectors(top + (physique.pad + _PALM_AIR) * size, OUTWARD[row] * _PALM_OUT * size, -along)
    wrist = palm + quaternion.rotate(hand, physique.palm * size * UP)
    around = _HANDS_AROUND * size * (1 - weight)[:, None] * (FORWARD + OUTWARD[row] * LEFT)
    turned = motion.rotations[:, thigh]
    lifted = wrist + 2 * around + lift[:, None] * (FORWARD + OUTWARD[row] * LEFT / 2)
    points = motion.positions[:, thigh] + quaternion.rotate(turned, lifted)
    return Aim(points, weight, hand=quaternion.multiply(turned, hand))
