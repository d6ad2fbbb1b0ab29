"""Works out, tick by tick, the pelvis height, heel lift and swing that give the knees people's bend.

Near full extension two millimetres of reach are eight degrees of knee. So the knee is prescribed, and the lengths
follow: the legs that bear weight set the pelvis's height, the trailing heel rises as far as its leg needs, and the
swinging foot is drawn up along its leg.
"""

import math

import numpy as np

from ....body.body import STANDARD_LEG
from ....maths import limb
from ....maths.arrays import Array, length, vectors
from ....maths.plane import turn
from ....maths.signals import blur, delay, duck, ease, erode, low_pass, mix, ramp
from ..build import Build
from ..plans.plan import Plan
from ..units import RATE, SIGN
from . import feet, slopes, swing
from .feet import Footing, Relief
from .leg_shape import leg_shape
from .stride import Stride

PUSH_THROUGH = 0.02  # seconds for which a runner's foot goes on pushing after it has lifted
WALK_JOLT, RUN_JOLT = 27.0, 50.0  # m/s² of a knee across its leg
TUCKED_ANKLE = 0.12  # metres by which a runner's swinging ankle is higher than its foot's lift
SPRINT = 3.8, 8.0  # m/s between which a run becomes one
SPRINTING_STEP, DRIVING_STEP = 0.31, 0.07  # metres by which the knee then carries the foot higher; and in a hard start
GIVE, GIVING, BRACED = 1.1, 5, 0.15  # times as far down, so many ticks later, from a push of this many g
DRIVEN_THROUGH, DRIVEN_LATE = 1.9, 1.6  # metres ahead for each of those; and the greater, the later it is highest
SMALL_ADULT = 0.86  # of the standard leg
CALM_KNEE = math.radians(40)  # bending a knee further than this does nothing to calm it


def ceiling(hips: Array, ankles: Array, reach: Array) -> Array:
    """How high the pelvis may be for each leg. `hips` are placed for a pelvis at height 0."""
    apart = (hips[..., 0] - ankles[..., 0]) ** 2 + (hips[..., 1] - ankles[..., 1]) ** 2
    return ankles[..., 2] - hips[..., 2] + np.sqrt(np.maximum(reach * reach - apart, 0.01))


class Legs:
    """`hips` are placed for a pelvis at height 0, and face `yaw`."""

    def __init__(self, plan: Plan, footing: Footing, hips: Array, yaw: Array, stride: Stride) -> None:
        self._plan, self._build, self._footing, self._stride = plan, plan.build, footing, stride
        self._shape = shape = leg_shape(plan.build, plan.gait, footing, stride)
        self._level = 1 - 0.7 * ramp(np.abs(stride.grade) / 0.5)  # stairs bend the knees enough by themselves
        self._crouch = (plan.gait.crouch + stride.sink) * self._level
        self._reach = limb.span(plan.build.thigh, plan.build.shin, shape.knee) - self._crouch
        foot_yaw = footing.yaw + SIGN * shape.flare * footing.air
        self._rolling = feet.Rolling(plan.build, footing, foot_yaw, shape.rock, shape.toe_limit, shape.roll)
        self._pushing = footing.lifting_later(PUSH_THROUGH * stride.run)
        self._nudge = self._swing_way(hips, yaw)  # moves a foot in the air

        ankles = self._ankles(shape.pitch)
        trailing = _trailing(self._pushing, hips, ankles)
        self.height = self._pelvis_height(hips, ankles, trailing)  # of the point between the hip joints
        hips = hips + vectors(0.0, 0.0, self.height)
        self._pitch = self._unbent(hips, self._pushed_off(hips, ankles, trailing))
        rolled = self._rolling.ankles(self._pitch)
        self._nudge += self._tuck(hips - self._nudged(rolled))
        self._droop = swing.droop(plan.build, self._pitch, shape.toe_limit, self._nudge[..., 2])
        if footing.relief and not plan.walker.terrain.level:
            self._nudge[..., 2] += self._clearance(footing.relief, self._nudged(rolled))
        self.height += _calm_knees(plan.build, hips, self._nudged(rolled), stride)

    @property
    def feet(self) -> Array:
        """`[rock, pitch, toe limit, roll, flare, the toes' droop, then the nudge's x, y and z; side; ticks]`"""
        shape = self._shape
        angles = shape.rock, self._pitch, shape.toe_limit, shape.roll, shape.flare, self._droop
        return np.stack([*angles, *self._nudge.transpose(2, 0, 1)])

    def _ankles(self, pitch: Array) -> Array:
        return self._nudged(self._rolling.ankles(pitch))

    def _nudged(self, ankles: Array) -> Array:
        return ankles + self._nudge * self._footing.air[..., None]

    def _swing_way(self, hips: Array, yaw: Array) -> Array:
        aside, lift = swing.aside(self._build, self._footing, hips, yaw, self._stride.push.imag), self._shape.lift
        progress = ramp(2 * self._footing.cycle - 1)
        if height := self._plan.gait.step_height:  # a high step brings the knee up in front
            raised = np.sin(np.pi * progress**1.3) ** 2 * height * self._level * (1 - 0.6 * self._stride.run)
            aside, lift = aside + 0.35 * raised * turn(yaw), lift + raised
        if (drive := _knee_drive(self._stride) * self._level).any():  # the foot comes through sooner, and then high
            aside = aside + DRIVEN_THROUGH * drive * np.sin(np.pi * progress) ** 4 * turn(yaw)
            lift = lift + drive * np.sin(np.pi * progress**DRIVEN_LATE) ** 2
        # Legs lean into a turn, so the inner foot goes inward as it is drawn up, or it would meet the other shin.
        inward = SIGN * np.maximum(SIGN * self._stride.push.imag, 0)
        inward *= lift + TUCKED_ANKLE * self._stride.run * self._footing.aloft
        aside = aside + 1j * inward * turn(yaw)
        return vectors(aside.real, aside.imag, lift)

    def _pelvis_height(self, hips: Array, ankles: Array, trailing: Array) -> Array:
        footing, run = self._footing, self._stride.run
        ceilings = ceiling(hips, ankles, self._reach) - (footing.relief.height if footing.relief else 0)
        height = _bounced(_carried_height(footing, ceilings, self._stride), self._plan.gait.bounce)
        if footing.relief:
            height += slopes.support(self._plan.steps, footing.times, run)
        # A foot about to land counts already, so that the pelvis comes down to meet it.
        early = np.maximum(-footing.since, 0) / (0.16 - 0.09 * run)
        # And one that trails counts with its heel as high as it can go.
        straightened = self._reach + self._stride.sink
        highest = ceiling(hips, self._ankles(self._shape.pitch + (0.3 - 0.2 * run) * trailing), straightened)
        room = (highest - height + 0.001 + 0.25 * early * early * np.sqrt(early)).min(0)
        # A runner who has dropped onto a braced leg goes on down, since nothing could stop the fall before it landed.
        giving = GIVE * run * ramp(np.abs(self._stride.push) / BRACED)
        return height + duck(np.minimum(room, giving * delay(np.minimum(room, 0), GIVING)), 8)

    def _pushed_off(self, hips: Array, ankles: Array, trailing: Array) -> Array:
        """The pitch at which each trailing leg has its wanted length."""
        pitch, run, pushing = self._shape.pitch, self._stride.run, self._pushing
        least, most = -(0.6 - 0.4 * run) * pitch, (0.5 - 0.2 * run) * trailing + 1e-9
        extra = np.zeros_like(pitch)
        for again in range(2):
            distance = length(hips - (self._ankles(pitch + extra) if again else ankles))
            leverage = (distance - length(hips - self._ankles(pitch + extra + 0.1))) / 0.1
            extra += (distance - self._reach) * leverage / (leverage * leverage + 0.035**2)
            extra = _limited(extra * trailing, least, most)
        # With next to no leverage, it would dart between a walk's wide bounds.
        extra *= 1 - 0.75 * self._build.short_arch * (1 - run)
        extra = np.where(pushing.swinging, swing.joining(pushing, extra, 0.18, 1.0), extra)
        return np.maximum(pitch + low_pass(extra, 4), 0)

    def _unbent(self, hips: Array, pitch: Array) -> Array:
        """The pitch with the heel lifted wherever uneven ground would bend an ankle too far."""
        footing, rock = self._footing, self._shape.rock
        if not (relief := footing.relief):
            return pitch
        free = slopes.unevenness(relief) * blur(erode(1.0 * (footing.swinging | (rock < 1e-4)), 10), 10)
        for _ in range(2):
            legs = hips - self._ankles(pitch)
            overbent = slopes.overbent(self._build, footing, relief, legs, pitch - rock, self._stride.run)
            pitch = pitch + free * blur(overbent, 9)
        return pitch

    def _tuck(self, legs: Array) -> Array:
        """The nudge that bends each swinging knee as wanted. `legs` go from the ankles to the hips."""
        build, footing = self._build, self._footing
        bend = limb.bend(build.thigh, build.shin, length(legs) + self._crouch)
        knee = swing.knee_bend(footing, self._shape.knee, bend)
        return swing.tuck_in(footing, legs, limb.span(build.thigh, build.shin, knee) - self._crouch)

    def _clearance(self, relief: Relief, ankles: Array) -> Array:
        """The lift that takes each swinging sole over the ground."""
        footing, shape, terrain = self._footing, self._shape, self._plan.walker.terrain
        tilt: Array = relief.pitch + self._pitch - shape.rock
        toes = tilt - feet.toe_bend(self._pitch, shape.toe_limit) + self._droop * footing.air
        return slopes.clearance(terrain, self._build, footing, ankles, tilt, toes)


def _knee_drive(stride: Stride) -> Array:
    sprinting = ease((stride.speed - SPRINT[0]) / (SPRINT[1] - SPRINT[0]))
    return np.hypot(SPRINTING_STEP * sprinting, DRIVING_STEP * stride.drive**2 * ease(stride.speed / 2))


def _trailing(footing: Footing, hips: Array, ankles: Array) -> Array:
    """From 0 to 1: how free each foot is to rise onto its ball, being left behind and about to lift."""
    behind = hips - ankles
    along = behind[..., 0] * np.cos(footing.yaw) + behind[..., 1] * np.sin(footing.yaw)
    return ease(along / 0.22) * ease((0.65 - footing.until) / 0.3) * ~footing.swinging


def _limited(x: Array, low: Array, high: Array) -> Array:
    """`x`, eased into the room between a negative and a positive bound."""
    bound = np.where(x > 0, high, np.maximum(-low, 1e-9))
    return x / np.sqrt(np.sqrt(1 + np.square(np.square(x / bound))))


def _carried_height(footing: Footing, ceilings: Array, stride: Stride) -> Array:
    """The height at which the legs hold the pelvis, each by the load it bears.

    A walker vaults over each leg. A runner sinks into it and flies between, so the legs only set the level.
    """
    load = ramp(1 + footing.since / (0.07 - 0.06 * stride.run)) * (ramp(footing.until / 0.25) ** 2 + 0.001)
    borne = np.flatnonzero(load.any(0))
    held = (load * ceilings).sum(0)[borne] / load.sum(0)[borne] - stride.spring[borne]
    level = np.interp(np.arange(len(footing.times)), borne, held)
    return mix(low_pass(level, 11), blur(level, 24) + 0.005, stride.run) + stride.spring


def _bounced(height: Array, bounce: float) -> Array:
    """The rise and fall scaled about its top or its bottom, whichever leaves the legs within reach."""
    if bounce == 1:
        return height
    side = 1 if bounce < 1 else -1
    level = side * blur(erode(side * height, 20), 20)
    return level + bounce * (height - level)


def _calm_knees(build: Build, hips: Array, ankles: Array, stride: Stride) -> Array:
    """How far to lower the pelvis so that no knee locks or snaps. A straighter knee magnifies a jolt more."""
    allowed = mix(
        WALK_JOLT * np.maximum(stride.speed / 1.7, 1 + build.short_arch),
        RUN_JOLT * np.maximum(stride.speed / 3.7, 0.65 + 0.35 * ramp(stride.speed / 2)),
        ramp(3 * stride.run),
    )
    allowed *= min(max(build.size, SMALL_ADULT), 1)  # shorter legs step faster, and must keep the same limits
    dip = duck(ceiling(hips, ankles, limb.span(build.thigh, build.shin, swing.STRAIGHTEST)).min(0), 6)
    for _ in range(2):
        knee = limb.bend(build.thigh, build.shin, length(hips + vectors(0.0, 0.0, dip) - ankles))
        jolt = np.abs(np.diff(np.sin(knee / 2), 2, prepend=0, append=0)) * STANDARD_LEG / 2 * RATE**2
        jolt[:, [0, -1]] = 0
        wanted = np.minimum(knee * np.clip(jolt / allowed, 0, 3) ** 0.8, CALM_KNEE)
        deeper = duck(ceiling(hips, ankles, limb.span(build.thigh, build.shin, wanted)).min(0) - dip, 9)
        if not deeper.any():
            break
        dip += deeper
    return dip
