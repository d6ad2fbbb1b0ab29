"""People's shape of a jump, warped to this body and this schedule, and cross-faded with the neighbours' poses."""

import math
from dataclasses import dataclass

import numpy as np

from ...body.body import SIDES, Body
from ...body.kinematics import leg_joints
from ...maths import quaternion
from ...maths.arrays import LEFT, Reals
from ...maths.signals import blur, ease, soft_positive
from ...motion import Motion
from ...style.jumps import SAMPLES, JumpShape
from ..locomotion.poses.hands import pose_arms
from ..locomotion.poses.pose import pose_trunk
from ..locomotion.units import SIGN
from .schedule import RATE, JumpSchedule

# Each trunk part's share of the lean, and of the chest's turn against the hips', from the pelvis up to the head.
LEAN = np.array([0.7, 0.9, 1.05, 1.15, 0.9, 0.55, 0.3])[:, None]
CHEST_TURN = np.array([0.0, 0.3, 0.7, 1.0, 0.6, 0.25, 0.0])[:, None]
HIP_TURN = np.array([1.0, 0.7, 0.3, 0.0, 0.0, 0.0, 0.0])[:, None]
SMOOTHING = round(0.07 * RATE)  # ticks: the radius of the low-pass that rounds the warp's corners
HANDING_OVER = round(0.08 * RATE)  # ticks before a leap lands, from which the gait comes back
ARM_CLEARANCE = 0.14  # radians of spread beyond what clears a hanging arm, since the thighs come up
COUNTERWEIGHT = 2.2  # radians that the arms reach forward in a landing, for each radian of its stoop
MOST_SPREAD = math.radians(35)
POINTED = math.radians(12)  # a foot in the air
TOE_OUT = math.radians(5)
LEG_SPREAD = math.radians(2)
TUCKED_THIGH, TUCKED_KNEE, TUCKED_LEAN = np.radians([55, 60, 14])  # what a full tuck adds in mid-flight
GATHERED_THIGH = math.radians(40)
GATHERING = 1.9, 1.5, 1.2  # phases: when that begins, and how long it takes to come and to go
HIGHEST_THIGH = math.radians(105)  # from straight down
FOLDED = math.radians(135)  # a knee bends no further


@dataclass(frozen=True)
class Manner:
    vigour: float  # a factor on the lean and the swing of the arms: 1 in a jump like people's
    lean: float  # a further factor on the lean
    stoop: float  # radians of extra lean in the give
    tuck: float  # from 0 to 1: how far the knees are drawn up, to pass over something
    gather: float = 0.0  # from 0 to 1: how far a leap's trailing leg is brought under the body for a hard landing


def posed(schedule: JumpSchedule, shape: JumpShape, manner: Manner, before: Motion, after: Motion) -> Reals:
    """`[ticks, joints, 4]` local rotations, whose legs do not yet meet the ground."""
    body = before.body
    across = ease(schedule.between(schedule.take_off, schedule.landing))
    neighbours = quaternion.slerp(before.local, after.local, across[:, None])
    heading = before.heading + across * (after.heading - before.heading)

    phases = np.arange(len(shape.lean)) / SAMPLES

    def curve(values: Reals) -> Reals:
        rows = [np.interp(schedule.phase, phases, row) for row in np.atleast_2d(values)]
        return blur(np.array(rows), SMOOTHING).reshape(*values.shape[:-1], -1)

    def tucked(first: int, last: int) -> Reals:
        return manner.tuck * np.sin(np.pi * schedule.between(first, last)) ** 2

    tuck = tucked(schedule.take_off, schedule.landing)
    own = neighbours.copy()
    stoop = manner.stoop * curve(np.interp(phases, (2.8, 4, 5), (0, 1, 0.4)))
    pitch = LEAN * (manner.vigour * manner.lean * curve(shape.lean) + stoop + TUCKED_LEAN * tuck)
    yaw = manner.vigour * (HIP_TURN * curve(shape.hip_turn) + CHEST_TURN * curve(shape.chest_turn))
    pose_trunk(body, np.stack([np.zeros_like(pitch), pitch, yaw]), heading, own)

    least = body.arm_spread + ARM_CLEARANCE
    spread = least + soft_positive(manner.vigour * curve(np.minimum(shape.arm_spread, MOST_SPREAD)) - least, 0.1)
    swing = manner.vigour * curve(shape.arm_swing) + COUNTERWEIGHT * stoop * (not schedule.is_leap)
    elbow = min(manner.vigour, 1) * curve(shape.elbow)
    still = np.zeros_like(swing)
    pose_arms(body, np.stack([swing, spread, still, elbow, still, still, still]), still[0], own)

    stride = min(manner.vigour + manner.tuck / 2, 1) if schedule.is_leap else 1
    tucks = np.stack([tuck, tuck])
    if schedule.is_leap:  # the leading leg passes over first, and the one that pushed last
        tucks[schedule.catching] = tucked(schedule.crouch, schedule.landing)
        tucks[schedule.pushing] = tucked(schedule.take_off, schedule.end)
    thigh = stride * curve(shape.thigh) + TUCKED_THIGH * tucks
    thigh -= soft_positive(thigh - HIGHEST_THIGH, 0.6)
    knee = curve(shape.knee) + TUCKED_KNEE * tucks
    _pose_legs(body, heading, thigh, knee - soft_positive(knee - FOLDED, 0.4), own)
    local = quaternion.slerp(neighbours, own, _share(schedule)[:, None])

    # After the cross-fade, since the body is lowest when the gait has all but taken over.
    gathering = ease((phases - GATHERING[0]) / GATHERING[1]) * ease((5 - phases) / GATHERING[2])
    forward = quaternion.about(LEFT, -GATHERED_THIGH * manner.gather * curve(gathering) * _inside(schedule))
    trailing = leg_joints(body)[0, schedule.pushing[0]]
    local[:, trailing] = quaternion.multiply(forward, local[:, trailing])
    return local


def _inside(schedule: JumpSchedule) -> Reals:
    """Falls to 0 over the last ticks, which a low-passed curve does not."""
    return ease(schedule.between(schedule.end, schedule.end - SMOOTHING))


def _share(schedule: JumpSchedule) -> Reals:
    """Of the jump's own shape, against its neighbours'."""
    if schedule.is_leap:
        full = schedule.take_off
        fading = schedule.landing - HANDING_OVER
    else:
        full = round(0.9 * schedule.crouch)
        fading = schedule.give
    return ease(schedule.between(0, full)) * ease(schedule.between(schedule.end, fading))


def _pose_legs(body: Body, heading: Reals, thigh: Reals, knee: Reals, local: Reals) -> None:
    thighs, shins, feet = leg_joints(body)
    swung = quaternion.from_angles(SIGN * LEG_SPREAD, -thigh, heading + SIGN * TOE_OUT)
    local[:, thighs] = quaternion.relative(local[:, 0], swung).swapaxes(0, 1)
    local[:, shins] = quaternion.about(LEFT, knee.T)
    local[:, feet] = quaternion.about(LEFT, POINTED)
    local[:, [toe for side in SIDES for toe in body.chain("toe", side)]] = quaternion.IDENTITY
