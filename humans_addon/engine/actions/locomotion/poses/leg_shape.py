"""The bend of knees and the roll of feet that the legs aim for: people's, suited to the body, style and ground."""

from typing import NamedTuple

import numpy as np

from ....maths.arrays import Reals, length
from ....maths.signals import advance, delay, ease, low_pass, mix, periodic, ramp, smoothstep, soft_positive
from ....style.proportions import SPEEDS
from ....style.settings import Gait
from ..build import Build
from ..pace import BALANCED_RUN
from ..units import SIGN
from . import slopes
from .feet import Footwork
from .stride import StrideSignals

ADULT_FOOT = 0.235  # from the ankle to the tip; a longer foot tips less, to lift its ankle no higher
TIPTOE_FLATNESS = 0.85  # the share of the heel rock that a foot on tiptoe does without
SETTING_OUT = 0.3  # the share by which a walker's first steps roll less, as they are short for their speed
WALKERS_PUSH, STEP_BEHIND = 0.1, 10  # from a push of so many g, so many ticks ago
SETTING_OUT_KNEE = 1 / 3  # of that share, by which their knees bend less
SPARED_ROLL, SPARED_KNEE = (
    0.5,
    0.35,
)  # the shares that a fully spared leg loses: it hardly pushes off, and swings stiffly
UNEVEN_ROLL, UNEVEN_LIFT = 0.3, 0.85  # and a runner's on uneven ground, which brings the foot near enough to the hip
FREE_TOES = 1.6  # radians: no limit
ROCK_ROUNDING = 0.4  # radians, in the middle of the swing
LANDING = 0.15  # seconds on either side of one
FLAT = 0.05  # radians: a runner's foot that would land at less lands flat
EASING = 3  # ticks
TOE_CAP_BEND = 0.2  # radians more
HANGING_TOES = 0.5  # the share of their length by which a runner lifts very long toes
USUAL_WIDTH = 0.1  # metres; a wider foot rolls less
STIFFEST_TOES = 0.05  # radians
UNSTEADY = 0.25  # g
FOREFOOT_PUSH = 0.25  # g: a runner who speeds up this hard does not land on the heel


class LegShape(NamedTuple):
    """`[side, ticks]`, in the terms of `feet.Rolling`."""

    knee: Reals
    rock: Reals
    pitch: Reals
    toe_limit: Reals
    roll: Reals
    flare: Reals  # extra toe-out in the air
    lift: Reals  # of the foot in the air
    ahead: Reals  # and how far it is ahead of its plain way


def leg_shape(build: Build, gait: Gait, footwork: Footwork, stride: StrideSignals) -> LegShape:
    knee, tilt, toe_limit, roll, flare, lift = gait.curves.stride("leg", stride.speed, stride.run, footwork.cycle)
    tilt = tilt * np.minimum(ADULT_FOOT / length(build.tip - build.ankle), 1)
    own = _own_curves(build, footwork, stride)
    knee += own[0]
    # The heel may rise later, but a foot that is down never rocks back onto it.
    tilt += np.where(footwork.swinging | (tilt < 0), own[1], np.maximum(own[1], -tilt))
    toe_limit = np.maximum(toe_limit + own[2], STIFFEST_TOES)
    shorter = SETTING_OUT * ease(delay(stride.push.real, STEP_BEHIND) / WALKERS_PUSH) * (1 - stride.run)
    tilt *= 1 - shorter
    knee *= 1 - SETTING_OUT_KNEE * shorter
    if gait.asymmetry:
        spared = np.maximum(SIGN * gait.asymmetry, 0) * (1 - stride.run)
        tilt *= 1 - SPARED_ROLL * spared
        knee *= 1 - SPARED_KNEE * spared
    if relief := footwork.relief:
        lower = slopes.unevenness(relief) * stride.run * footwork.aloft
        tilt = slopes.footfall(footwork, relief, tilt * (1 - UNEVEN_ROLL * lower))
        lift *= 1 - UNEVEN_LIFT * lower
        toe_limit = mix(toe_limit, FREE_TOES, slopes.flat_toes(footwork, relief))
    # In the air the heel rock takes over from the pitch gradually, or the ankle's way would have a corner.
    rock = soft_positive(-tilt, 1e-6 + ROCK_ROUNDING * footwork.aloft**2)
    flatness = np.maximum(TIPTOE_FLATNESS * build.tiptoe, stride.run * ramp(stride.push.real / FOREFOOT_PUSH))
    angles = np.array([knee, rock * (1 - flatness), rock + tilt, toe_limit, roll, flare])
    if stride.run.any():
        angles[1:3] = _ready(angles[1:3], footwork, stride.run)
    knee, rock, pitch, toe_limit, roll, flare = low_pass(angles, EASING)
    toe_limit = (toe_limit + TOE_CAP_BEND * build.toe_cap * stride.run) * build.toe_freedom
    if build.short_arch:  # nearly the whole foot is toes, and a runner's needs room to hang straight
        lift = lift + HANGING_TOES * build.short_arch * stride.run * build.toe_length * footwork.aloft * np.sin(pitch)
    roll *= min(USUAL_WIDTH / build.foot_width, 1)
    return LegShape(knee, np.maximum(rock, 0), np.maximum(pitch, 0), toe_limit, roll, flare, lift, own[3])


def _own_curves(build: Build, footwork: Footwork, stride: StrideSignals) -> Reals:
    """What the body's proportions add, in a steady gait on level ground at about the speed of the captures."""
    steady = ease(1 - np.abs(stride.push) / UNSTEADY)
    if footwork.relief:
        steady *= 1 - slopes.unevenness(footwork.relief)
    added = np.zeros((4, *footwork.cycle.shape))
    for gait, share in (("walk", 1 - stride.run), ("run", stride.run)):
        share = share * steady * smoothstep(np.interp(stride.speed, SPEEDS[gait], (0, 1, 1, 0)))
        if share.any():
            added += share * periodic(build.own_curves[gait][:-1], footwork.cycle)
    return added


def _ready(angles: Reals, footwork: Footwork, run: Reals) -> Reals:
    """A runner's foot is already rolling down as it lands, or is flat. Else part of its sole would still be rising."""
    landing = ramp(run / BALANCED_RUN) * ease(1 - np.abs(footwork.since) / LANDING)
    return soft_positive(mix(angles, advance(angles, 1), landing) - FLAT * landing, FLAT * landing + 1e-9)
