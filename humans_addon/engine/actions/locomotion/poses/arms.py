"""The arms swing by angles, and the hands and fingers trail them."""

import math

import numpy as np

from ....maths.arrays import Array
from ....maths.signals import blur, delay, ease, mix, ramp, rectified, smoothstep, soft_positive
from ....style.settings import Gait
from ..plans.plan import Plan
from ..units import SIGN
from .life import wander
from .stride import Stride
from .trunk import Carriage, bearing, steepness

RUN_ELBOW, RUN_ELBOW_SWING = math.radians(86), math.radians(26)
RUN_TWIST = 0.08  # outward, or the hands would cross the chest
FOLDED = math.radians(145)  # an elbow bends no further
HANG = 0.04  # spread beyond what clears a flat hand: the fingers curl, and the arm turns in
UPPER_ARM, FOREARM = 0.28, 0.33  # to the knuckles
PLUMB = 0.8  # the share of the chest's lean that a hanging arm makes up for
TURNED_IN = -0.12  # radians of a hanging arm's twist
DRIVING_ARMS = 7.0  # m/s: in full drive the arms pump as at this speed
DRIVE_CARRY = 0.35  # and are carried this much further forward, as the chest faces the ground
ELBOW_FOLLOW = 0.5  # radians that the forearm goes on for each that its own weight swings the arm
TAKE_SWING = 0.12  # the most by which one take's swing is wider than the average, as a share
TRAILING = (3, 5, 7, 9)  # ticks by which the wrist and each phalanx lag the arm


def move_arms(plan: Plan, stride: Stride, carriage: Carriage) -> tuple[Array, Array]:
    """The arms' angles, and what the wrist and each phalanx follow.

    Angles are `[swing, spread, twist, elbow, forearm twist, shrug or the shoulder's rounding, side, ticks]`.
    """
    gait, run = plan.gait, smoothstep(stride.run)
    arms, trailing = _swinging(plan, stride, carriage)
    swing, spread, twist, elbow, palm = arms
    up, down = steepness(stride)
    swing += PLUMB * carriage.lean * (1 - run) - 0.04 - 0.08 * ramp(stride.speed) * (1 - run) - 0.33 * run
    swing += math.radians(gait.arm_carry) * (1 - 0.6 * run) + 0.08 * up * (1 - run)
    swing += carriage.forward + DRIVE_CARRY * stride.drive
    clear = plan.build.arm_spread + HANG + _room(gait, stride)
    hanging = SIGN * carriage.rock  # above zero on the side that the trunk leans to, where the arm hangs free
    spread += clear + math.radians(gait.arm_spread) + 0.02 * run + carriage.outward
    spread += 0.035 * up + 0.03 * down + 0.3 * (np.hypot(hanging, 0.03) - 0.03) + 0.2 * hanging
    # The twist that turns a hanging hand would sweep a bent arm across the belly.
    twist *= 1 - 0.6 * ramp((gait.elbow_bend - 20) / 35) * (1 - run)
    twist += TURNED_IN + RUN_TWIST * run
    bend = math.radians(gait.elbow_bend)
    elbow *= mix(math.radians(gait.elbow_swing), RUN_ELBOW_SWING, run)
    elbow += mix(bend + 0.16 * up + 0.07 * down, max(RUN_ELBOW, bend), run)
    elbow += ELBOW_FOLLOW * rectified(delay(carriage.forward, TRAILING[0]), 0.05)
    elbow -= soft_positive(elbow - FOLDED, 0.3)
    palm -= math.radians(gait.palm_turn)
    if (bent := np.maximum(ramp((gait.elbow_bend - 18) / 12), run)).any():
        arms[1:3] += bent * _past_the_hips(arms, carriage.lean, (UPPER_ARM + FOREARM) * np.sin(clear) + 0.012)
    _draw_in(plan, arms, carriage, clear + math.radians(gait.arm_spread))
    shoulders = np.radians([gait.shrug, 0.5 * gait.slouch])[:, None, None] * np.ones_like(swing)
    return np.concatenate([arms, shoulders]), trailing


def _swinging(plan: Plan, stride: Stride, carriage: Carriage) -> tuple[Array, Array]:
    """People's curves about their means, at the size that the settings and the ground ask for."""
    gait = plan.gait
    phases = stride.phase + np.array([[0.0], [0.5]])
    arms = gait.curves.stride("arm", stride.vigour, stride.run, phases)
    if stride.drive.any():
        arms = mix(
            arms, gait.curves.stride("arm", np.maximum(stride.vigour, DRIVING_ARMS), stride.run, phases), stride.drive
        )
    arms *= stride.stepping
    size = mix(gait.arm_swing, math.sqrt(gait.arm_swing), stride.run)
    size = size * (1 - 0.25 * sum(steepness(stride)) * (1 - stride.run))
    size = size * (1 - 0.55 * SIGN * gait.asymmetry)  # the arm across from a spared leg works harder
    size *= 1 + 0.07 * gait.variation * np.stack([wander(f"{plan.walker.seed} {side}", stride.times) for side in "LR"])
    size *= 1 + TAKE_SWING * plan.walker.deviation(gait.variation)
    arms[0] *= size
    arms[[1, 2, 4]] *= size - 0.8 * np.maximum(size - 1, 0)  # a wide swing is no more twisted than a usual one
    pull = blur(arms[0] + carriage.forward, 3) / (1 + 1.5 * stride.run) / np.maximum(size, 1)
    return arms, np.stack([delay(pull, lag) for lag in TRAILING])


def _draw_in(plan: Plan, arms: Array, carriage: Carriage, spread: Array) -> None:
    """Beside a wall an arm comes in front of the body: first forward, so that the hand passes the hip, and then in."""
    body, size = plan.walker.terrain.ground.body, plan.build.size
    shoulder = abs(body.neutral[body.index("upper_arm", "L"), 1] - body.neutral[0, 1]) / size
    width = np.minimum(shoulder + (UPPER_ARM + FOREARM) * np.sin(spread) + 0.14, 0.77)
    if (tight := ramp((width - carriage.room) / 0.12)).any():
        forward = ease(blur(tight, 18))
        arms[0] += forward * (0.3 + PLUMB * carriage.lean - 0.85 * arms[0])
        arms[3] += forward * soft_positive(0.7 - arms[3], 0.2)
        arms[1] += forward**2 * (0.3 * plan.build.arm_spread - arms[1])
        arms[2] += forward**2 * (TURNED_IN - arms[2])


def _room(gait: Gait, stride: Stride) -> Array:
    """The extra spread that keeps the arms off hips and thighs that a style brings toward them."""
    legs = 0.5 * np.maximum(gait.step_width, 0) + 0.2 * gait.crouch + 0.1 * gait.step_height
    hips = (0.06 * np.maximum(gait.hip_sway - 1, 0) + 0.04 * np.abs(gait.asymmetry)) * stride.stepping
    hand = 0.015 * np.maximum(gait.finger_curl - 1, 0) + 0.09 * np.abs(np.sin(np.radians(gait.palm_turn)))
    balancing = 0.05 * np.maximum(-SIGN * gait.asymmetry, 0) * (stride.stepping - SIGN * bearing(stride))
    return legs + hips + hand + balancing


def _past_the_hips(arms: Array, lean: Array, width: Array) -> Array:
    """The spread and twist that take a bent arm's hand as far out as a hanging one, until it is ahead of the body."""
    swing, spread, twist, elbow = arms[:4]
    by_spread, by_twist = UPPER_ARM + FOREARM * np.cos(elbow), FOREARM * np.sin(elbow)
    out = by_spread * np.sin(spread) + by_twist * np.sin(twist) * np.cos(spread)
    ahead = UPPER_ARM * np.sin(swing - lean) + FOREARM * np.sin(swing - lean + elbow)
    short = blur(soft_positive(width - out - 0.7 * soft_positive(ahead - 0.2, 0.1), 0.02), 5)
    return np.stack([by_spread, by_twist]) * short / (by_spread**2 + by_twist**2)


def grip(plan: Plan, stride: Stride) -> Array:
    """How far the fingers curl: 1 in a relaxed hand. A runner's close loosely."""
    return plan.gait.finger_curl + ramp(stride.run) * np.maximum(2.2 - plan.gait.finger_curl, 0)
