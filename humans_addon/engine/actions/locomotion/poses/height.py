"""How high the legs hold the pelvis. Pairs of constants are a walker's and a runner's."""

import math

import numpy as np

from ....body.body import STANDARD_LEG
from ....maths import limb
from ....maths.arrays import Reals
from ....maths.signals import blur, delay, duck, erode, low_pass, mix, ramp
from ..build import Build
from ..units import RATE
from .feet import Footwork
from .stride import StrideSignals
from .swing import STRAIGHTEST

LEAST_HEIGHT = 0.1  # metres of a hip over its ankle
LOADING = 0.07, 0.01  # seconds before it lands in which a foot comes to count
UNLOADING, UNLOADED = 0.25, 0.001  # seconds before it lifts in which it ceases to, but for this share
VAULT_EASING, LEVEL_EASING = 11, 24  # ticks, for a walker's rise and fall and for a runner's level
RUNNER_RISE = 0.005  # metres
BOUNCE_EASING = 20  # ticks

MEETING = 0.16, 0.07  # seconds before a foot lands in which the pelvis comes down to it
MEETING_ROOM, SLACK = 0.25, 0.001  # metres beyond the leg's reach: that early, and at any time
GIVE, GIVING, BRACED = 1.1, 5, 0.15  # times as far down, so many ticks later, from a push of this many g
REACH_EASING = 8  # ticks

JOLT = 27.0, 50.0  # m/s² of a knee across its leg
JOLT_SPEEDS = 1.7, 3.7  # m/s from which those grow with the speed
JOG_JOLT, JOG = 0.65, 2.0  # the share of its jolt that a run on the spot may have, and the m/s from which it has all
JOLT_RUN = 1 / 3  # the amount of running from which the runner's holds
SMALL_ADULT = 0.86  # of the standard leg
CALM_KNEE = math.radians(40)  # bending a knee further than this does nothing to calm it
MOST_EXCESS, CALMING = 3.0, 0.8  # a knee is bent by this power of its jolt's excess, up to so many times
LOCK_EASING, CALM_EASING = 6, 9  # ticks


def ceiling(hips: Reals, ankles: Reals, reach: Reals) -> Reals:
    """How high the pelvis may be for each leg. `hips` are placed for a pelvis at height 0."""
    apart = (hips[..., 0] - ankles[..., 0]) ** 2 + (hips[..., 1] - ankles[..., 1]) ** 2
    return ankles[..., 2] - hips[..., 2] + np.sqrt(np.maximum(reach * reach - apart, LEAST_HEIGHT**2))


def carried(footwork: Footwork, ceilings: Reals, stride: StrideSignals) -> Reals:
    """The height at which the legs hold the pelvis, each by the load it bears.

    A walker vaults over each leg. A runner sinks into it and flies between, so the legs only set the level.
    """
    load = ramp(1 + footwork.since / mix(*LOADING, stride.run)) * (ramp(footwork.until / UNLOADING) ** 2 + UNLOADED)
    borne = np.flatnonzero(load.any(0))
    held = (load * ceilings).sum(0)[borne] / load.sum(0)[borne] - stride.spring[borne]
    level = np.interp(np.arange(len(footwork.times)), borne, held)
    height: Reals = low_pass(level, VAULT_EASING)
    if stride.run.any():
        height = mix(height, blur(level, LEVEL_EASING) + RUNNER_RISE, stride.run)
    return height + stride.spring


def bounced(height: Reals, bounce: float) -> Reals:
    """The rise and fall scaled about its top or its bottom, whichever leaves the legs within reach."""
    if bounce == 1:
        return height
    side = 1 if bounce < 1 else -1
    level = side * blur(erode(side * height, BOUNCE_EASING), BOUNCE_EASING)
    return level + bounce * (height - level)


def within_reach(height: Reals, ceilings: Reals, footwork: Footwork, stride: StrideSignals) -> Reals:
    """`height`, lowered under the `ceilings`. A foot about to land counts already, so the pelvis comes to meet it."""
    early = np.maximum(-footwork.since, 0) / mix(*MEETING, stride.run)
    room = (ceilings - height + SLACK + MEETING_ROOM * early * early * np.sqrt(early)).min(0)
    # A runner who has dropped onto a braced leg goes on down, since nothing could stop the fall before it landed.
    giving = GIVE * stride.run * ramp(np.abs(stride.push) / BRACED)
    return height + duck(np.minimum(room, giving * delay(np.minimum(room, 0), GIVING)), REACH_EASING)


def calming(build: Build, hips: Reals, ankles: Reals, stride: StrideSignals, snap: Reals | float) -> Reals:
    """How far to lower the pelvis so that no knee locks or snaps. A straighter knee magnifies a jolt more.

    `snap` is the share by which a style allows more of a jolt.
    """
    allowed = mix(
        JOLT[0] * np.maximum(stride.speed / JOLT_SPEEDS[0], 1 + build.short_arch),
        JOLT[1] * np.maximum(stride.speed / JOLT_SPEEDS[1], mix(JOG_JOLT, 1.0, ramp(stride.speed / JOG))),
        ramp(stride.run / JOLT_RUN),
    )
    allowed *= min(max(build.size, SMALL_ADULT), 1)  # shorter legs step faster, and must keep the same limits
    allowed *= 1 + np.maximum(snap, 0)
    thigh, shin = build.thigh, build.shin
    legs = hips - ankles
    apart = legs[..., 0] ** 2 + legs[..., 1] ** 2
    dip = duck(ceiling(hips, ankles, limb.span(thigh, shin, STRAIGHTEST)).min(0), LOCK_EASING)
    for _ in range(2):
        half_sine = np.sqrt(ramp(((thigh + shin) ** 2 - apart - (legs[..., 2] + dip) ** 2) / (4 * thigh * shin)))
        excess = np.zeros_like(apart)
        excess[:, 1:-1] = np.abs(np.diff(half_sine, 2)) * (STANDARD_LEG / 2 * RATE**2) / allowed[1:-1]
        side, tick = over = np.nonzero(excess > 1)
        knee = 2 * np.arcsin(half_sine[over]) * np.minimum(excess[over], MOST_EXCESS) ** CALMING
        reach = limb.span(thigh[side, 0], shin[side, 0], np.minimum(knee, CALM_KNEE))
        room = np.zeros_like(apart)
        room[over] = ceiling(hips[over], ankles[over], reach) - dip[tick]
        if not (room < 0).any():
            break
        dip += duck(room.min(0), CALM_EASING)
    return dip
