"""What the legs do differently on slopes and stairs."""

import math

import numpy as np

from ....maths import limb
from ....maths.arrays import Reals, length
from ....maths.plane import flattened, turn
from ....maths.signals import between, blur, duck, ease, mix, ramp, soft_positive
from ..build import Build
from ..steps.step import Step, between_feet
from ..travel.survey import Terrain
from .feet import Footwork, Relief

DORSIFLEXION = math.radians(25)  # bent any further, the ankle lifts the heel
FOREFOOT = math.radians(20)  # the pitch at which a foot lands downstairs
ANKLE_ROUNDING, RUNNER_ANKLE = 0.1, 1.3  # radians; and a runner's bends so many times as far
UNEVEN_STEP, UNEVEN_SLOPE = 0.1, 0.15  # the metres of a riser, and radians of ground, that are fully uneven
UNEVEN_EASING, SUPPORT_EASING = 20, 14  # ticks
RIDING_UP, RIDING_DOWN = 0.3, 0.22  # shares of a riser by which the pelvis is over the lower tread as a foot lands
RUNNER_RIDING = 2.4  # times that

# Each pair is where a change to the footfall begins, and where it is complete.
FLAT_RISER = 0.03, 0.09  # metres up or down, for no heel strike
FLAT_SLOPE = 0.08, 0.23  # radians uphill, for the same
FOREFOOT_RISER = 0.032, 0.192  # metres down, for a landing on the toes
REACHING = 0.62, 0.92  # in the leg's cycle, as the toes reach down for that
BARE = 0.0024, 0.0084  # metres of air under the heel or the toes
HEEL_DOWN = 0.24  # seconds in which the heel follows

CLEARANCE = 0.025  # metres round a swinging sole
CLEARANCE_BELOW = 0.3  # the share of it that is kept under the sole
ARCH_PROBES, TOE_PROBES = (0, 0.15, 0.35, 0.6, 0.85), (0, 0.4, 0.75, 1)  # shares of each one's length
PROBED_WIDTH = 0.8  # of the foot's
SIDE_CLEARANCE, SIDE_STEPPING = 0.03, (0.02, 0.12)  # metres beside it, between these m/s of side-steps
PROBED_HEIGHT = 0.3  # metres above the sole, from which a surface is overhead
FLYING, WELL_CLEAR = 0.02, 0.5  # the `air` from which a foot is lifted, and is lifted in full
CLEARANCE_EASING = 8  # ticks


def unevenness(relief: Relief) -> Reals:
    """[ticks] from 0 on level ground to 1."""
    rough = np.abs(relief.stepped) / UNEVEN_STEP + (np.abs(relief.pitch) + np.abs(relief.bank)) / UNEVEN_SLOPE
    return blur(ramp(rough).max(0), UNEVEN_EASING)


def support(steps: list[Step], times: Reals, run: Reals) -> Reals:
    """The level that the pelvis rides on. Between two treads it is the lower leg that has to reach."""

    def level(step: Step, other: Step) -> complex:
        low, high = sorted((step.hold.height, other.hold.height))
        share = RIDING_UP if step.hold.height == high else RIDING_DOWN
        return complex(low, share * (high - low) * (not step.standing))

    levels = between_feet(steps, times, level)
    return blur(levels.real + levels.imag * mix(1.0, RUNNER_RIDING, run), SUPPORT_EASING)


def footfall(footwork: Footwork, relief: Relief, tilt: Reals) -> Reals:
    """A foot's tilt, without the heel strike on stairs or on steep or bumpy ground. Downstairs, toes land first."""
    flat = between(np.abs(relief.stepped), FLAT_RISER) + between(-relief.pitch, FLAT_SLOPE) + _bare(relief)
    reaching = np.where(
        footwork.swinging, ease(between(footwork.cycle, REACHING)), 1 - ease(footwork.since / HEEL_DOWN)
    )
    return tilt + ramp(flat) * np.maximum(-tilt, 0) + FOREFOOT * between(-relief.stepped, FOREFOOT_RISER) * reaching


def flat_toes(footwork: Footwork, relief: Relief) -> Reals:
    """From 0 to 1: a foot cannot push off from the tips of toes that hang in the air, so these stay as they lie."""
    return _bare(relief) * (1 - footwork.aloft) ** 2


def _bare(relief: Relief) -> Reals:
    return ease(between(relief.gap, BARE))


def overbent(build: Build, footwork: Footwork, relief: Relief, legs: Reals, tilt: Reals, run: Reals) -> Reals:
    """How far each ankle is bent beyond its limit. `legs` go from the ankles to the hips."""
    ahead = legs[..., 0] * footwork.facing.real + legs[..., 1] * footwork.facing.imag
    shin = np.arctan2(ahead, legs[..., 2]) + limb.bend(build.thigh, build.shin, length(legs)) / 2
    return soft_positive(shin - tilt - relief.pitch - DORSIFLEXION * mix(1.0, RUNNER_ANKLE, run), ANKLE_ROUNDING)


def clearance(
    terrain: Terrain, build: Build, footwork: Footwork, ankles: Reals, tilt: Reals, toes: Reals, aside: Reals
) -> Reals:
    """How far to raise each swinging foot so that its sole passes over the ground.

    `tilt` and `toes` are the pitch of the foot and of its toes in the world. `aside` is the speed across the hips.
    """
    air = footwork.air
    ankle, ball, heel, tip = (p[..., 0] + 1j * p[..., 2] for p in (build.ankle, build.ball, build.heel, build.tip))
    turned = turn(-tilt)
    margin = CLEARANCE * air
    joint = (ball - ankle) * turned
    sole = [(mix(heel - margin, ball.real, share) - ankle) * turned for share in ARCH_PROBES]
    sole += [joint + (mix(ball.real, tip + margin, share) - ball) * turn(-toes) for share in TOE_PROBES]
    flying = air > FLYING
    points = np.stack(sole, axis=-1)[flying][..., None]
    edge = mix(
        PROBED_WIDTH * build.foot_width / 2,
        build.foot_width / 2 + SIDE_CLEARANCE * air,
        between(np.abs(aside), SIDE_STEPPING),
    )
    across = 1j * edge[flying][:, None, None] * np.array([-1, 1])
    places = flattened(ankles)[flying][:, None, None] + (points.real + across) * footwork.facing[flying][:, None, None]
    heights = ankles[flying][:, 2, None, None] + points.imag
    short = (terrain.heights(places, heights, PROBED_HEIGHT) - heights).max((1, 2))
    lift = np.zeros_like(tilt)
    lift[flying] = (short + CLEARANCE_BELOW * margin[flying] * air[flying]) / np.maximum(air[flying], WELL_CLEAR)
    return -duck(-lift, CLEARANCE_EASING)
