"""Where the body is in its stride."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ....body.mass import GRAVITY
from ....maths.arrays import Array, Reals
from ....maths.signals import advance, blur, delay, ease, mix, ramp, rate, rectified, smoothstep
from ....style.curves import Curves
from ..steps.step import Step, phases
from ..travel.travel import Travel
from ..units import RATE
from .feet import Footwork

# The m/s of going straight ahead that each is worth.
SIDE_STEPPING = 1.3  # a m/s across the hips
TURNING = 0.4  # a radian a second
CLIMBING = 1.2  # a grade of 1
ANTICIPATION = 11  # ticks by which an urgent body's lean comes before its push
ONSET, ROUNDING = 0.1, 0.02  # g: the least push that it does so for, and the width of that lean's corner
FULL_DRIVE = 0.45  # g
EASY_PUSH, HARDEST_PUSH = 0.26, 0.55  # g
DRIVING_SHARE, TURNING_SHARE = 0.85, 0.45  # of a push forward, and aside, that count toward those
DEEPEST_SINK = 0.07  # metres
RISING = 12  # ticks
TOO_FAST = 6.5  # m/s at which a stance is too long for bent legs
LOADED, UNLOADING = 0.02, 0.2  # seconds after a landing and before a lift that count as stepping
BETWEEN_STEPS = 0.4  # and so does the time when one foot has landed and the other will lift, each within this many
CLOSING = 0.15, 0.3  # seconds before the last step of a stop, and after it
STEPPING_EASING, PHASE_EASING, PUSH_EASING, CLOSING_EASING = 16, 8, 10, 14  # ticks
LEAN_EASING, DRIVE_EASING, DRIVE_LAG = 6, 14, 3  # ticks
DRIVING_RUN = 1 / 3  # the amount of running from which a body can drive
STAIRS, STEEPEST, LEVEL = 0.65, 1.3, 0.1  # their grade; the most `steepness`; and the rounding of its onset
MID_STANCE = 0.29, 0.17  # the phase at which a walker is over the left foot, and a runner
UNSTEADY = 0.15  # g
CREEP = 0.1  # m/s: the rounding of `vigour` at a stand
BACKING = 0.5  # m/s backward, from which the backward gait's own curves hold


@dataclass(frozen=True, eq=False)
class StrideSignals:
    """Tick by tick."""

    times: Array
    phase: Reals  # whole when the left foot lands, a half when the right one does
    stepping: Array  # from 0 when standing to 1
    closing: Array  # 1 during the last step of a stop
    speed: Reals  # forward
    aside: Reals  # and to the left, across the hips
    vigour: Array  # the forward speed whose trunk and arms suit these steps
    run: Reals
    grade: Array  # rise per metre of the way; stairs count as their slope
    push: Array  # the travel's acceleration in g, as the hips see it: ahead is real, and left imaginary
    thrust: Array  # the part ahead, which an urgent body anticipates
    trunk: Reals  # people's angles, as `[roll, pitch or yaw, part, ticks]`
    surge: Array  # how far the pelvis is ahead of its travel
    spring: Array  # and how far a runner's is above its level

    @classmethod
    def of(
        cls, steps: list[Step], footwork: Footwork, travel: Travel, curves: Curves, urgency: float
    ) -> "StrideSignals":
        near = (footwork.since < LOADED) | (footwork.until < UNLOADING)
        between = (footwork.since < BETWEEN_STEPS) & (footwork.until[::-1] < BETWEEN_STEPS)
        stepping = blur(1.0 * (near | between).any(0), STEPPING_EASING)
        phase = blur(phases(steps, footwork.times), PHASE_EASING)
        speed = travel.velocity.real
        vigour = _vigour(travel)
        played = curves.stride("trunk", speed, travel.run, phase) * stepping
        if vigour is not None:  # the pelvis still surges and springs by the true speed
            played[:-2] = curves.stride("trunk", vigour, travel.run, phase)[:-2] * stepping
        push = blur(travel.acceleration * travel.facing.conj(), PUSH_EASING) / GRAVITY
        soon = advance(push.real, ANTICIPATION)
        return cls(
            footwork.times,
            phase,
            stepping,
            _closing(steps, footwork.times),
            speed,
            travel.velocity.imag,
            speed if vigour is None else vigour,
            travel.run,
            travel.grade,
            push,
            push.real + urgency * blur(rectified(soon - push.real, ROUNDING) * ease(soon / ONSET), LEAN_EASING),
            played[:-2].reshape(3, -1, len(phase)),
            *played[-2:],
        )

    @cached_property
    def slowness(self) -> Array:
        """From 1 on the spot to 0 at 1 m/s."""
        return ramp(1 - np.abs(self.speed))

    @cached_property
    def steadiness(self) -> Reals:
        """1 straight ahead on the level at an even speed, and 0 in a start, a stop, a turn or a climb."""
        return ease(1 - np.abs(self.push) / UNSTEADY - np.abs(self.grade) / LEVEL)

    @cached_property
    def steepness(self) -> Array:
        """`[up or down, ticks]` how steeply the way leads: about 1 on stairs."""
        if not self.grade.any():
            return np.zeros((2, len(self.grade)))
        grade = STEEPEST * np.tanh(self.grade / STAIRS)
        return rectified(np.stack([grade, -grade]), LEVEL)

    @cached_property
    def load(self) -> Reals:
        """From 1 with the body over the left foot to -1 over the right; 0 in a stand."""
        return np.cos(2 * np.pi * (self.phase - mix(*MID_STANCE, self.run))) * self.stepping

    @cached_property
    def drive(self) -> Array:
        """From 0 to 1: how hard a runner is speeding up."""
        if not self.run.any():
            return self.run
        onward = blur(ease(advance(self.speed, 2 * ANTICIPATION) / BACKING), ANTICIPATION)
        drive = smoothstep(ramp(self.thrust / FULL_DRIVE)) * ease(self.run / DRIVING_RUN) * onward
        return blur(delay(drive, DRIVE_LAG), DRIVE_EASING)

    @cached_property
    def sink(self) -> Array:
        """Metres. Bent legs can push harder, so a body sinks into a hard stop or turn, and rises a moment after it."""
        onward = np.minimum(self.push.real, DRIVING_SHARE * self.push.real)
        push = np.sqrt(onward**2 + (TURNING_SHARE * self.push.imag) ** 2)
        if push.max() < EASY_PUSH:
            return np.zeros(len(push))
        depth = DEEPEST_SINK * ease((push - EASY_PUSH) / (HARDEST_PUSH - EASY_PUSH))
        return blur(np.maximum(depth, delay(depth, RISING)), RISING) * (1 - ramp(np.abs(self.speed) / TOO_FAST))


def _vigour(travel: Travel) -> Reals | None:
    """Side-steps, turns and stairs move the whole body, however little it gets on. None where there are none."""
    speed = travel.velocity.real
    turning = rate(travel.hips) * RATE
    work = (SIDE_STEPPING * travel.velocity.imag) ** 2 + (TURNING * turning) ** 2 + (CLIMBING * travel.grade) ** 2
    if work.max() < 1e-9:
        return None
    return speed + (np.sqrt(speed * speed + work + CREEP**2) - np.sqrt(speed * speed + CREEP**2)) * ease(
        1 + speed / BACKING
    )


def _closing(steps: list[Step], times: Reals) -> Reals:
    closing = np.zeros(len(times))
    for before, step in pairwise(steps):
        if before.standing and step.standing:
            closing[(times > step.lift - CLOSING[0]) & (times < step.land + CLOSING[1])] = 1
    return blur(closing, CLOSING_EASING)
