"""The arms swing by angles, and the hands and fingers trail them.

Angles are radians and lengths metres. Pairs of constants are a walker's and a runner's, unless they say otherwise.
"""

import math
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Reals
from ....maths.signals import blur, delay, ease, mix, ramp, rectified, smoothstep, soft_positive
from ....style.settings import Gait
from ..plans.plan import Plan
from ..units import SIGN
from .life import wander
from .stride import StrideSignals
from .trunk import Carriage

UPPER_ARM, FOREARM = 0.28, 0.33  # to the knuckles
SIDE_PHASES = np.array([[0.0], [0.5]])

# How an arm is carried.
PLUMB = 0.8  # the share of the chest's lean that a hanging arm makes up for
AT_REST = -0.04  # of swing
CARRIED = -0.08, -0.33  # and that much more on the move
CARRY_SHARE = 1.0, 0.4  # of `arm_carry`
DRIVE_CARRY = 0.35  # further forward in full drive, as the chest faces the ground
HANG = 0.04  # spread beyond what clears a flat hand: the fingers curl, and the arm turns in
RUN_SPREAD = 0.02
TURNED_IN = -0.12  # a hanging arm's twist
RUN_TWIST = 0.08  # outward, or the hands would cross the chest
RUN_ELBOW, RUN_ELBOW_SWING = math.radians(86), math.radians(26)
FOLDED, FOLD_ROUNDING = math.radians(145), 0.3  # an elbow bends no further
RUN_GRIP = 2.2  # a runner's hands close loosely
SLOUCH_ROUNDING = 0.5  # the share of `slouch` by which the shoulders come forward

# On stairs, as (up, down).
STAIR_SWING, STAIR_SPREAD, STAIR_ELBOW = np.array([(0.08, 0.0), (0.035, 0.03), (0.16, 0.07)])
STAIR_CALM = 0.25  # the share of its swing that an arm loses there

# How it swings.
DRIVING_ARMS = 7.0  # m/s: in full drive the arms pump as at this speed
LIMP_SWING = 0.55  # the share by which the arm across from a spared leg works harder
SWING_WANDER = 0.07  # the most by which one swing is wider than the next ones, as a share
TAKE_SWING = 0.12  # and one take's than the average
WIDE_TWIST = 0.2  # the share of a wider swing that its spread and twists have
LEANING_SPREAD = 0.5, 0.1  # for each radian that the trunk rocks toward the arm, and away from it
LEANING_ROUNDING = 0.03
ELBOW_FOLLOW, FOLLOW_ROUNDING = 0.5, 0.05  # the forearm goes on so far for each radian that the arm's weight swings it
TRAILING = (3, 5, 7, 9)  # ticks by which the wrist and each phalanx lag the arm
PULL_EASING = 3  # ticks
STIFFNESS = 1.0, 2.5  # of the wrist and fingers

# A bent arm. Each pair is the degrees of `elbow_bend` between which that comes in.
UNTWISTING, UNTWISTED = (20, 55), 0.6  # this share of the twist would sweep it across the belly
WIDENING = 18, 30  # it is held out to pass the hips
HIP_AIR = 0.012
BELLY, BELLY_ROUNDING, BELLY_SLOPE = 0.2, 0.1, 0.7  # from so far ahead, a hand may come in by this much for each metre
HIP_ROUNDING, HIP_EASING = 0.02, 5  # metres, and ticks

# More spread for each unit of a setting that brings the hips or the thighs toward the arm.
WIDTH_ROOM, CROUCH_ROOM, HIGH_STEP_ROOM, SWAY_ROOM, LIMP_ROOM = 0.5, 0.2, 0.1, 0.06, 0.04
FIST_ROOM, PALM_ROOM, BALANCING_ROOM = 0.015, 0.09, 0.05

# Beside a wall.
WALL_AIR, WIDEST = 0.14, 0.77  # that a hand wants beyond itself, and the most that it wants from the travel
SQUEEZE, SQUEEZE_EASING = 0.12, 18  # metres too little for which it is quite drawn in, and ticks
DRAWN_SWING, DRAWN_CALM = 0.3, 0.85  # it is then this far forward, and loses this share of its own swing
DRAWN_ELBOW, DRAWN_ROUNDING = 0.7, 0.2  # the least bend
DRAWN_SPREAD = 0.3  # of the body's own

# Sideways between two walls.
LEADING_ARM, TRAILING_ARM, LEADING_TURN, TRAILING_TURN, OPENING = np.array(
    [  # swing, spread, twist and elbow
        (0.12, 0.3, 1.45, 1.0),  # its forearm feels the way
        (-0.03, 0.33, 1.0, 0.45),
        (0.3, -0.2, -1.5, 0.2),  # what each has more, by the cosine of the body's turn
        (-0.9, -0.1, -0.3, 0.0),
        (0.0, 0.09, 0.0, -0.1),  # and both, as the legs part
    ]
)[..., None, None]
LEADS, FORESEEN = 0.2, 48  # the sine of that turn from which an arm leads, as an average over so many ticks
HALTING = 0.2  # m/s below which neither does


class ArmAngles(NamedTuple):
    """Views of the arms' angles, each `[side, ticks]`."""

    swing: Reals
    spread: Reals
    twist: Reals
    elbow: Reals
    palm: Reals  # the forearm's twist
    shrug: Reals
    rounding: Reals  # of the shoulder


def move_arms(plan: Plan, stride: StrideSignals, carriage: Carriage) -> tuple[Reals, Reals]:
    """The arms' angles as `[Channels, side, ticks]`, and what the wrist and each phalanx follow."""
    gait = plan.gait
    run = smoothstep(stride.run)
    angles = np.empty((len(ArmAngles._fields), 2, len(run)))
    angles[:5], trailing = _swinging(plan, stride, carriage)
    swing, spread, twist, elbow, palm, shrug, rounding = arms = ArmAngles(*angles)

    walking = PLUMB * carriage.lean + CARRIED[0] * ramp(stride.speed) + STAIR_SWING @ stride.steepness
    swing += AT_REST + mix(walking, CARRIED[1], run) + math.radians(gait.arm_carry) * mix(*CARRY_SHARE, run)
    swing += carriage.forward + DRIVE_CARRY * stride.drive

    clear = plan.build.arm_spread + HANG + _room(gait, stride)
    spread += clear + math.radians(gait.arm_spread) + RUN_SPREAD * run + carriage.outward
    spread += STAIR_SPREAD @ stride.steepness
    if carriage.rock.any():  # the arm hangs free on the side that the trunk leans to
        toward, away = (rectified(sign * SIGN * carriage.rock, LEANING_ROUNDING) for sign in (1, -1))
        spread += LEANING_SPREAD[0] * toward + LEANING_SPREAD[1] * away

    twist *= 1 - UNTWISTED * np.interp(gait.elbow_bend, UNTWISTING, (0, 1)) * (1 - run)
    twist += TURNED_IN + RUN_TWIST * run

    bend = math.radians(gait.elbow_bend)
    elbow *= mix(math.radians(gait.elbow_swing), RUN_ELBOW_SWING, run)
    elbow += mix(bend + STAIR_ELBOW @ stride.steepness, max(RUN_ELBOW, bend), run)
    elbow += gait.curves.added("elbow", stride.run, stride.phase + SIDE_PHASES) * stride.stepping
    elbow += ELBOW_FOLLOW * rectified(delay(carriage.forward, TRAILING[0]), FOLLOW_ROUNDING)
    elbow -= soft_positive(elbow - FOLDED, FOLD_ROUNDING)

    palm -= math.radians(gait.palm_turn)
    shrug[:] = math.radians(gait.shrug)
    rounding[:] = math.radians(SLOUCH_ROUNDING * gait.slouch)
    if (bent := np.maximum(np.interp(gait.elbow_bend, WIDENING, (0, 1)), run)).any():
        _widen(arms, bent, carriage.lean, (UPPER_ARM + FOREARM) * np.sin(clear) + HIP_AIR)
    if carriage.room.min() < WIDEST:
        _draw_in(plan, arms, carriage, clear + math.radians(gait.arm_spread))
    if carriage.sidling.any():
        angles[:4] = mix(angles[:4], _between_walls(stride, carriage, clear), carriage.sidling)
    return angles, trailing


def _swinging(plan: Plan, stride: StrideSignals, carriage: Carriage) -> tuple[Reals, Reals]:
    """People's curves about their means, at the size that the settings and the ground ask for."""
    gait = plan.gait
    phases = stride.phase + SIDE_PHASES
    arms = gait.curves.stride("arm", stride.vigour, stride.run, phases)
    if stride.drive.any():
        pumping = gait.curves.stride("arm", np.maximum(stride.vigour, DRIVING_ARMS), stride.run, phases)
        arms = mix(arms, pumping, stride.drive)
    arms *= stride.stepping
    size = mix(gait.arm_swing, math.sqrt(gait.arm_swing), stride.run)
    size *= 1 - STAIR_CALM * stride.steepness.sum(0) * (1 - stride.run)
    size *= 1 + TAKE_SWING * plan.walker.deviation(gait.variation)
    wandering = np.stack([wander(f"{plan.walker.seed} {side}", stride.times) for side in "LR"])
    size = size * (1 - LIMP_SWING * SIGN * gait.asymmetry) * (1 + SWING_WANDER * gait.variation * wandering)
    wide = np.maximum(size, 1)
    swing, spread, twist, _, palm = arms
    swing *= size
    across = size - (1 - WIDE_TWIST) * (wide - 1)
    for angle in (spread, twist, palm):
        angle *= across
    pull = blur(swing + carriage.forward, PULL_EASING) / mix(*STIFFNESS, stride.run) / wide
    return arms, np.array([delay(pull, lag) for lag in TRAILING])


def _draw_in(plan: Plan, arms: ArmAngles, carriage: Carriage, usual_spread: Reals) -> None:
    """Beside a wall an arm comes in front of the body: first forward, so that the hand passes the hip, and then in."""
    body = plan.walker.terrain.ground.body
    shoulder = abs(body.neutral[body.index("upper_arm", "L"), 1] - body.neutral[0, 1]) / plan.build.size
    width = np.minimum(shoulder + (UPPER_ARM + FOREARM) * np.sin(usual_spread) + WALL_AIR, WIDEST)
    forward = ease(blur(ramp((width - carriage.room) / SQUEEZE), SQUEEZE_EASING))
    swing, spread, twist, elbow, *_ = arms
    swing += forward * (DRAWN_SWING + PLUMB * carriage.lean - DRAWN_CALM * swing)
    elbow += forward * soft_positive(DRAWN_ELBOW - elbow, DRAWN_ROUNDING)
    spread += forward**2 * (DRAWN_SPREAD * plan.build.arm_spread - spread)
    twist += forward**2 * (TURNED_IN - twist)


def _between_walls(stride: StrideSignals, carriage: Carriage, clear: Reals) -> Reals:
    """The swing, spread, twist and elbow that keep both arms in line with the way."""
    course = carriage.velocity / np.hypot(np.abs(carriage.velocity), HALTING)
    side = np.tanh(blur(course.imag, FORESEEN) / LEADS)
    leading, trailing = ramp(SIGN * side) ** 2, ramp(-SIGN * side) ** 2
    angles = mix(TRAILING_ARM, LEADING_ARM, leading)
    angles += blur(course.real, SQUEEZE_EASING) * (LEADING_TURN * leading + TRAILING_TURN * trailing)
    angles += OPENING * np.cos(2 * np.pi * stride.phase) * stride.stepping * side
    angles[0] += PLUMB * carriage.lean
    angles[1] = np.maximum(angles[1], clear)
    return angles


def _room(gait: Gait, stride: StrideSignals) -> Reals:
    """The extra spread that keeps the arms off hips and thighs that a style brings toward them."""
    legs = WIDTH_ROOM * max(gait.step_width, 0) + CROUCH_ROOM * gait.crouch + HIGH_STEP_ROOM * gait.step_height
    hand = FIST_ROOM * max(gait.finger_curl - 1, 0) + PALM_ROOM * abs(math.sin(math.radians(gait.palm_turn)))
    room = legs + hand + (SWAY_ROOM * max(gait.hip_sway - 1, 0) + LIMP_ROOM * abs(gait.asymmetry)) * stride.stepping
    if not gait.asymmetry:
        return room
    return room + BALANCING_ROOM * np.maximum(-SIGN * gait.asymmetry, 0) * (stride.stepping - SIGN * stride.load)


def _widen(arms: ArmAngles, share: Reals, lean: Reals, width: Reals) -> None:
    """Spreads and twists a bent arm until its hand is as far out as a hanging one, or is ahead of the body."""
    swing, spread, twist, elbow, *_ = arms
    by_spread = UPPER_ARM + FOREARM * np.cos(elbow)
    by_twist = FOREARM * np.sin(elbow)
    out = by_spread * np.sin(spread) + by_twist * np.sin(twist) * np.cos(spread)
    ahead = UPPER_ARM * np.sin(swing - lean) + FOREARM * np.sin(swing - lean + elbow)
    short = soft_positive(width - out - BELLY_SLOPE * soft_positive(ahead - BELLY, BELLY_ROUNDING), HIP_ROUNDING)
    step = share * blur(short, HIP_EASING) / (by_spread**2 + by_twist**2)
    spread += step * by_spread
    twist += step * by_twist


def grip(plan: Plan, stride: StrideSignals) -> Reals:
    """How far the fingers curl: 1 in a relaxed hand."""
    return plan.gait.finger_curl + ramp(stride.run) * max(RUN_GRIP - plan.gait.finger_curl, 0)
