"""What the legs do differently on slopes and stairs."""

import math

import numpy as np

from ....maths import limb
from ....maths.arrays import Array, length
from ....maths.plane import flattened, turn
from ....maths.signals import blur, duck, ease, mix, ramp, soft_positive
from ..build import Build
from ..steps.step import Step, between_feet
from ..travel.survey import Terrain
from .feet import Footing, Relief

DORSIFLEXION = math.radians(25)  # bent any further, the ankle lifts the heel
FOREFOOT = math.radians(20)  # the pitch at which a foot lands downstairs
CLEARANCE = 0.025


def unevenness(relief: Relief) -> Array:
    """[ticks] from 0 on level ground to 1."""
    return blur(ramp(np.abs(relief.stepped) / 0.1 + (np.abs(relief.pitch) + np.abs(relief.bank)) / 0.15).max(0), 20)


def support(steps: list[Step], times: Array, run: Array) -> Array:
    """The level that the pelvis rides on. Between two treads it is the lower leg that has to reach."""

    def level(step: Step, other: Step) -> complex:
        low, high = sorted((step.hold.height, other.hold.height))
        return complex(low, (0.3 if step.hold.height == high else 0.22) * (high - low) * (not step.standing))

    levels = between_feet(steps, times, level)
    return blur(levels.real + levels.imag * (1 + 1.4 * run), 14)


def footfall(footing: Footing, relief: Relief, tilt: Array) -> Array:
    """A foot's tilt, without the heel strike on stairs or on steep or bumpy ground. Downstairs, toes land first."""
    flat = ramp(np.abs(relief.stepped) / 0.06 - 0.5) + ramp((-relief.pitch - 0.08) / 0.15) + _bare(relief)
    reaching = np.where(footing.swinging, ease((footing.cycle - 0.62) / 0.3), 1 - ease(footing.since / 0.24))
    return tilt + ramp(flat) * np.maximum(-tilt, 0) + FOREFOOT * ramp(-relief.stepped / 0.16 - 0.2) * reaching


def flat_toes(footing: Footing, relief: Relief) -> Array:
    """From 0 to 1: a foot cannot push off from the tips of toes that hang in the air, so these stay as they lie."""
    return _bare(relief) * (1 - footing.aloft) ** 2


def _bare(relief: Relief) -> Array:
    return ease(relief.gap / 0.006 - 0.4)


def overbent(build: Build, footing: Footing, relief: Relief, legs: Array, tilt: Array, run: Array) -> Array:
    """How far each ankle is bent beyond its limit. `legs` go from the ankles to the hips."""
    ahead = legs[..., 0] * np.cos(footing.yaw) + legs[..., 1] * np.sin(footing.yaw)
    shin = np.arctan2(ahead, legs[..., 2]) + limb.bend(build.thigh, build.shin, length(legs)) / 2
    return soft_positive(shin - tilt - relief.pitch - mix(DORSIFLEXION, 1.3 * DORSIFLEXION, run), 0.1)


def clearance(terrain: Terrain, build: Build, footing: Footing, ankles: Array, tilt: Array, toes: Array) -> Array:
    """How far to raise each swinging foot so that its sole passes over the ground.

    `tilt` and `toes` are the pitch of the foot and of its toes in the world.
    """
    lift, air = np.zeros_like(tilt), footing.air
    ankle, ball, heel, tip = (p[..., 0] + 1j * p[..., 2] for p in (build.ankle, build.ball, build.heel, build.tip))
    turned, margin = turn(-tilt), CLEARANCE * air
    joint = (ball - ankle) * turned
    sole = [(mix(heel - margin, ball.real, share) - ankle) * turned for share in (0, 0.15, 0.35, 0.6, 0.85)]
    sole += [joint + (mix(ball.real, tip + margin, share) - ball) * turn(-toes) for share in (0, 0.4, 0.75, 1)]
    flying = air > 0.02
    points = np.stack(sole, axis=-1)[flying][..., None]
    place, facing = flattened(ankles)[flying], turn(footing.yaw)[flying]
    across = 0.4j * build.foot_width * np.array([-1, 1])
    heights = ankles[flying][:, 2, None, None] + points.imag
    ground = terrain.heights(place[:, None, None] + (points.real + across) * facing[:, None, None], heights, 0.3)
    lift[flying] = ((ground - heights).max((1, 2)) + 0.3 * margin[flying] * air[flying]) / np.maximum(air[flying], 0.5)
    return -duck(-lift, 8)
