"""Works out, tick by tick, the pelvis height, heel lift and swing that give the knees people's bend.

Near full extension two millimetres of reach are eight degrees of knee. So the knee is prescribed, and the lengths
follow: the legs that bear weight set the pelvis's height, the trailing heel rises as far as its leg needs, and the
swinging foot is drawn up along its leg. Pairs of constants are a walker's and a runner's.
"""

from typing import NamedTuple

import numpy as np

from ....maths import limb
from ....maths.arrays import Indices, Reals, length, vectors
from ....maths.plane import turn
from ....maths.signals import blur, ease, erode, limited, low_pass, mix, ramp
from ..plans.plan import Plan
from ..units import SIGN
from . import feet, height, slopes, swing
from .feet import Footwork, Relief, Rolling
from .leg_shape import leg_shape
from .stages import Stages
from .stride import StrideSignals

STEEP, STEEP_SHARE = 0.5, 0.3  # from this grade the ground bends the knees, so a style keeps this share of its crouch

PUSH_THROUGH = 0.02  # seconds for which a runner's foot goes on pushing after it has lifted
LEFT_BEHIND = 0.22  # metres behind its hip from which a foot is quite free to rise onto its ball
HEEL_FREE, HEEL_HELD = 0.35, 0.65  # seconds before it lifts: it is that free, and not at all
TIPTOE = 0.3, 0.1  # radians of pitch beyond people's that the pelvis's height may count on
MORE_PITCH = 0.5, 0.3  # and that a trailing foot may take
LESS_PITCH = 0.6, 0.2  # the share of people's that it may do without
TRIAL_PITCH = 0.1  # radians over which the heel's leverage is measured
LEAST_LEVERAGE = 0.035  # metres a radian: the damping of that Newton step
SHORT_ARCH_CALM = 0.75  # the share of the extra pitch that a walker with next to no leverage does without
PITCH_EASING = 4  # ticks
ROCKING, UNBENDING = 10, 9  # ticks: a heel does not lift this near to its strike; and the easing of that lift

HIGH_STEP_LATE, HIGH_STEP_AHEAD = 1.3, 0.35  # the greater, the later a high step is highest; metres ahead for each up
HIGH_STEP_SHARE = 1.0, 0.4
TUCKED_ANKLE = 0.12  # metres by which a runner's swinging ankle is higher than its foot's lift
SPRINT = 3.8, 8.0  # m/s between which a run becomes one
SPRINTING_STEP, DRIVING_STEP = 0.31, 0.07  # metres by which the knee then carries the foot higher; and in a hard start
DRIVING_SPEED = 2.0  # m/s from which a start has all of that
DRIVEN_THROUGH, DRIVEN_LATE = 1.9, 1.6  # metres ahead for each of those; and the greater, the later it is highest


class Carried(NamedTuple):
    height: Reals  # of the point between the hip joints
    feet: Reals  # [rock, pitch, toe limit, roll, flare, the toes' droop, then the nudge's x, y and z; side; ticks]


class Legs:
    """The feet as people roll them, before it is known where the hips are. Those face `yaw`."""

    def __init__(self, plan: Plan, footwork: Footwork, yaw: Reals, stride: StrideSignals) -> None:
        self._plan = plan
        self._build = build = plan.build
        self._footwork = footwork
        self._yaw = yaw
        self._stride = stride
        self._shape = shape = leg_shape(build, plan.gait, footwork, stride)
        self._level = mix(1.0, STEEP_SHARE, ramp(np.abs(stride.grade) / STEEP))
        self._crouch = (plan.gait.crouch + stride.sink) * self._level
        self._reach = limb.span(build.thigh, build.shin, shape.knee) - self._crouch
        foot_yaw = footwork.yaw + SIGN * shape.flare * footwork.air
        self._rolling = Rolling.of(
            build, footwork, foot_yaw, shape.rock, shape.toe_limit, feet.side_roll(build, shape.roll)
        )
        self._rolled = self._rolling.ankles(shape.pitch)
        self._pushing = footwork.lifting_later(PUSH_THROUGH * stride.run)
        self._ahead, self._left, self._lift = self._swing_way()

    def under(self, hips: Reals) -> Stages[Carried]:
        """`hips` are placed for a pelvis at height 0."""
        build, footwork, shape = self._build, self._footwork, self._shape
        left = self._left + swing.aside(build, footwork, hips, self._yaw, self._stride.push.imag)
        facing = turn(self._yaw)
        x = self._ahead * facing.real - left * facing.imag
        y = self._ahead * facing.imag + left * facing.real
        nudge = vectors(x, y, self._lift)  # moves a foot in the air
        air = footwork.air[..., None]

        nudged = hips - nudge * air  # a leg is as long from here to the ankle that has not been nudged
        trailing = self._trailing(nudged)
        raised = self._pelvis_height(nudged, trailing)
        nudged[..., 2] += raised
        pitch = self._unbent(nudged, self._pushed_off(nudged, trailing))
        yield
        rolled = self._rolling.ankles(pitch)
        if footwork.swinging.any():
            nudge += self._tuck(nudged - rolled)
        droop = swing.droop(build, pitch, shape.toe_limit, nudge[..., 2])
        if footwork.relief and not self._plan.walker.terrain.level:
            nudge[..., 2] += self._clearance(footwork.relief, rolled + nudge * air, pitch, droop)
        stride = self._stride
        snap = stride.steadiness * self._plan.gait.curves.added("snap", stride.run, stride.phase)
        raised += height.calming(build, hips + vectors(0.0, 0.0, raised), rolled + nudge * air, stride, snap)
        angles = shape.rock, pitch, shape.toe_limit, shape.roll, shape.flare, droop
        return Carried(raised, np.array([*angles, *nudge.transpose(2, 0, 1)]))

    def _swing_way(self) -> tuple[Reals, Reals, Reals]:
        """How far ahead, to the left and up the style and the effort take each swinging foot."""
        footwork, stride = self._footwork, self._stride
        ahead = self._shape.ahead
        lift = self._shape.lift
        if step_height := self._plan.gait.step_height:  # a high step brings the knee up in front
            raised = np.sin(np.pi * footwork.swing**HIGH_STEP_LATE) ** 2 * step_height * self._level
            raised *= mix(*HIGH_STEP_SHARE, stride.run)
            ahead = ahead + HIGH_STEP_AHEAD * raised
            lift = lift + raised
        if (drive := _knee_drive(stride) * self._level).any():  # the foot comes through sooner, and then high
            ahead = ahead + DRIVEN_THROUGH * drive * footwork.aloft**2
            lift = lift + drive * np.sin(np.pi * footwork.swing**DRIVEN_LATE) ** 2
        # Legs lean into a turn, so the inner foot goes inward as it is drawn up, or it would meet the other shin.
        inward = SIGN * np.maximum(SIGN * stride.push.imag, 0)
        lead, aside = (self._plan.gait.curves.added(name, stride.run, footwork.cycle) for name in ("lead", "aside"))
        left = inward * (lift + TUCKED_ANKLE * stride.run * footwork.aloft) + SIGN * aside * self._level
        ahead += lead * stride.speed * self._level
        return ahead, left, lift

    def _trailing(self, hips: Reals) -> "_Trailing":
        footwork = self._pushing
        behind = hips - self._rolled
        along = behind[..., 0] * self._footwork.facing.real + behind[..., 1] * self._footwork.facing.imag
        where = np.flatnonzero((along > 0) & (footwork.until < HEEL_HELD) & ~footwork.swinging)
        freedom = ease(along.take(where) / LEFT_BEHIND)
        freedom *= ease((HEEL_HELD - footwork.until.take(where)) / (HEEL_HELD - HEEL_FREE))
        run = self._stride.run.take(where, mode="wrap")
        return _Trailing(where, freedom, run, self._shape.pitch.take(where), self._rolling.part(where))

    def _pelvis_height(self, hips: Reals, trailing: "_Trailing") -> Reals:
        footwork, stride = self._footwork, self._stride
        ceilings = height.ceiling(hips, self._rolled, self._reach) - (footwork.relief.height if footwork.relief else 0)
        raised = height.bounced(height.carried(footwork, ceilings, stride), self._plan.gait.bounce)
        if footwork.relief:
            raised += slopes.support(self._plan.steps, footwork.times, stride.run)
        # A foot that trails counts with its heel as high as it can go.
        straightened = self._reach + stride.sink
        highest = height.ceiling(hips, self._rolled, straightened)
        tiptoe = trailing.rolling.ankles(trailing.pitch + mix(*TIPTOE, trailing.run) * trailing.freedom)
        highest.put(trailing.where, height.ceiling(trailing.of(hips), tiptoe, straightened.take(trailing.where)))
        return height.within_reach(raised, highest, footwork, stride)

    def _pushed_off(self, hips: Reals, trailing: "_Trailing") -> Reals:
        """The pitch at which each trailing leg has its wanted length, by two damped Newton steps."""
        where, freedom, run, pitch, rolling = trailing
        if not len(where):
            return self._shape.pitch
        hips = trailing.of(hips)
        least = -mix(*LESS_PITCH, run) * pitch
        most = mix(*MORE_PITCH, run) * freedom + 1e-9
        more = np.zeros_like(pitch)
        for again in range(2):
            distance = length(hips - (rolling.ankles(pitch + more) if again else trailing.of(self._rolled)))
            leverage = (distance - length(hips - rolling.ankles(pitch + more + TRIAL_PITCH))) / TRIAL_PITCH
            more += (distance - self._reach.take(where)) * leverage / (leverage * leverage + LEAST_LEVERAGE**2)
            more = limited(more * freedom, least, most)
        extra = np.zeros(self._reach.shape)
        # With next to no leverage, it would dart between a walk's wide bounds.
        extra.put(where, more * (1 - SHORT_ARCH_CALM * self._build.short_arch * (1 - run)))
        extra = np.where(self._pushing.swinging, swing.joining(self._pushing, extra, 1.0), extra)
        return np.maximum(self._shape.pitch + low_pass(extra, PITCH_EASING), 0)

    def _unbent(self, hips: Reals, pitch: Reals) -> Reals:
        """The pitch with the heel lifted wherever uneven ground would bend an ankle too far."""
        footwork, rock = self._footwork, self._shape.rock
        if not (relief := footwork.relief):
            return pitch
        free = slopes.unevenness(relief) * blur(erode(1.0 * (footwork.swinging | (rock < 1e-4)), ROCKING), ROCKING)
        for _ in range(2):
            legs = hips - self._rolling.ankles(pitch)
            overbent = slopes.overbent(self._build, footwork, relief, legs, pitch - rock, self._stride.run)
            pitch = pitch + free * blur(overbent, UNBENDING)
        return pitch

    def _tuck(self, legs: Reals) -> Reals:
        """The nudge that bends each swinging knee as wanted. `legs` go from the ankles to the hips."""
        build, footwork = self._build, self._footwork
        bend = limb.bend(build.thigh, build.shin, length(legs) + self._crouch)
        knee = swing.knee_bend(footwork, self._shape.knee, bend)
        reach = limb.span(build.thigh, build.shin, knee) - self._crouch
        return swing.tuck_in(footwork, legs, reach, self._stride.speed)

    def _clearance(self, relief: Relief, ankles: Reals, pitch: Reals, droop: Reals) -> Reals:
        """The lift that takes each swinging sole over the ground."""
        footwork, shape = self._footwork, self._shape
        tilt = relief.pitch + pitch - shape.rock
        toes = tilt - feet.toe_bend(pitch, shape.toe_limit) + droop * footwork.air
        return slopes.clearance(
            self._plan.walker.terrain, self._build, footwork, ankles, tilt, toes, self._stride.aside
        )


class _Trailing(NamedTuple):
    """The ticks on which a foot may rise onto its ball, being left behind and about to lift."""

    where: Indices  # into the flattened [side, ticks]
    freedom: Reals  # from 0 to 1
    run: Reals
    pitch: Reals
    rolling: Rolling

    def of(self, points: Reals) -> Reals:
        return vectors(*(points[..., axis].take(self.where) for axis in range(3)))


def _knee_drive(stride: StrideSignals) -> Reals:
    sprinting = SPRINTING_STEP * ease((stride.speed - SPRINT[0]) / (SPRINT[1] - SPRINT[0]))
    driving = DRIVING_STEP * stride.drive**2 * ease(stride.speed / DRIVING_SPEED)
    return np.sqrt(sprinting**2 + driving**2)
