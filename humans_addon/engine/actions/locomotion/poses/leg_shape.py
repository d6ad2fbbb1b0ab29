"""The bend of knees and the roll of feet that the legs aim for: people's, suited to the body, style and ground."""

from typing import NamedTuple

import numpy as np

from ....maths.arrays import Array, length
from ....maths.signals import delay, ease, low_pass, mix, ramp, soft_positive
from ....style.settings import Gait
from ..build import Build
from ..units import SIGN
from . import slopes
from .feet import Footing
from .stride import Stride

ADULT_FOOT = 0.235  # from the ankle to the tip; a longer foot tips less, to lift its ankle no higher
TIPTOE_FLATNESS = 0.85  # the share of the heel rock that a foot on tiptoe does without
SETTING_OUT = 0.3  # the share by which a walker's first steps roll less, as they are short for their speed
WALKERS_PUSH, STEP_BEHIND = 0.1, 10  # from a push of so many g, so many ticks ago
FOREFOOT_PUSH = 0.25  # g: a runner who speeds up this hard does not land on the heel


class LegShape(NamedTuple):
    """`[side, ticks]`, in the terms of `feet.Rolling`."""

    knee: Array
    rock: Array
    pitch: Array
    toe_limit: Array
    roll: Array
    flare: Array  # extra toe-out in the air
    lift: Array  # of the foot in the air


def leg_shape(build: Build, gait: Gait, footing: Footing, stride: Stride) -> LegShape:
    knee, tilt, toe_limit, roll, flare, lift = gait.curves.stride("leg", stride.speed, stride.run, footing.cycle)
    tilt = tilt * np.minimum(ADULT_FOOT / length(build.tip - build.ankle), 1)
    shorter = SETTING_OUT * ease(delay(stride.push.real, STEP_BEHIND) / WALKERS_PUSH) * (1 - stride.run)
    tilt, knee = tilt * (1 - shorter), knee * (1 - shorter / 3)
    if gait.asymmetry:  # a spared leg hardly pushes off, and swings stiffly
        spared = np.maximum(SIGN * gait.asymmetry, 0) * (1 - stride.run)
        tilt, knee = tilt * (1 - 0.5 * spared), knee * (1 - 0.35 * spared)
    if relief := footing.relief:
        # The ground brings a runner's foot near enough to the hip by itself.
        lower = slopes.unevenness(relief) * stride.run * footing.aloft
        tilt, lift = slopes.footfall(footing, relief, tilt * (1 - 0.3 * lower)), lift * (1 - 0.85 * lower)
        toe_limit = mix(toe_limit, 1.6, slopes.flat_toes(footing, relief))
    # In the air the heel rock takes over from the pitch gradually, or the ankle's way would have a corner.
    rock = soft_positive(-tilt, 1e-6 + 0.4 * footing.aloft**2)
    flatness = np.maximum(TIPTOE_FLATNESS * build.tiptoe, stride.run * ramp(stride.push.real / FOREFOOT_PUSH))
    rock, pitch = rock * (1 - flatness), rock + tilt
    knee, rock, pitch, toe_limit, roll, flare = low_pass(np.stack([knee, rock, pitch, toe_limit, roll, flare]), 3)
    toe_limit = (toe_limit + 0.2 * build.toe_cap * stride.run) * build.toe_freedom
    if build.short_arch:  # nearly the whole foot is toes, and a runner's needs room to hang straight
        lift = lift + 0.5 * build.short_arch * stride.run * build.toe_length * footing.aloft * np.sin(pitch)
    roll *= min(0.1 / build.foot_width, 1)
    return LegShape(knee, np.maximum(rock, 0), np.maximum(pitch, 0), toe_limit, roll, flare, lift)
