"""Moves a swinging foot off its plain way: up for the knee's sake, and round the other foot."""

import math

import numpy as np

from ....maths.arrays import Reals, length
from ....maths.plane import flattened, turn
from ....maths.signals import blur, ease, limited, ramp, rate, soft_positive
from ..build import Build
from ..units import RATE, SIGN
from .feet import Footwork, toe_bend

JOINING = 0.18  # seconds in which a swing leaves one stance's values, and takes on the next one's
LANDING_INSET = 0.5  # ticks after a landing from which its stance is read
STRAIGHTEST = math.radians(4.5)
BENT_EDGE = 0.55  # radians: a knee that is bent further as it lifts or lands may still straighten as this one could
STRAIGHTER, STRAIGHTER_ROUNDING = 0.65, 0.4  # shares of that bend: the least in the air, and that bound's rounding
GROUNDED = 0.002  # of the square of `air`: regularises the division by it
TUCK_ROUNDING, TUCK_EASING = 0.02, 4  # metres, and ticks
LANDING_TUCK, JOG = 0.05, 3.5  # metres, times `air`, for each m/s: the most as a foot lands; as at this speed at least
EARLIER_TUCK = 6.0  # metres more as it lifts

PASSING_AIR, PASSING_ROUNDING = 0.012, 0.02  # metres beyond the gap that the shins need
TOED_IN_GAP = 0.25  # metres more for each radian by which the feet point at each other
BANKED_GAP = 0.3  # and for each square of a g
ABREAST, PASSED = 0.15, 0.6  # metres by which one foot is ahead: it needs all of that gap, and none
PASSING_EASING = 8  # ticks
SHARPEST_SWERVE, WIDEST_SWERVE = 0.22, 0.6  # metres, times `air`: as a foot lifts or lands, and that much more between
FULL_TURN = 0.5  # radians a second from which a swing follows the turn
DROOP_LIFT = 0.03  # metres of lift from which long toes begin to hang
DROOP_ROUNDING = 0.01  # radians


def knee_bend(footwork: Footwork, wanted: Reals, stance: Reals) -> Reals:
    """The wanted bend, made to meet the stances' at both ends without getting much straighter than they are."""
    knee = wanted + joining(footwork, stance - wanted)
    nearest = np.where(footwork.swing < 0.5, footwork.at_lift(stance), footwork.at_landing(stance))
    edge = nearest.clip(STRAIGHTEST, BENT_EDGE)
    return STRAIGHTER * edge + soft_positive(knee - STRAIGHTER * edge, STRAIGHTER_ROUNDING * edge)


def joining(footwork: Footwork, stance: Reals, least_inset: float = 0.0) -> Reals:
    """A signal for the swing that leaves one stance's values smoothly, dies away, and grows into the next one's."""
    span = np.minimum(0.5 * (footwork.land - footwork.lift), JOINING) * RATE
    # Both are read a little inside their stance, and carried on to its edge.
    joined = np.zeros_like(stance)
    for edge, reader, inward, inset in (
        (footwork.lift, footwork.at_lift, -1, least_inset),
        (footwork.land, footwork.at_landing, 1, max(least_inset, LANDING_INSET)),
    ):
        a, b, c = reader.by_step(stance, inward * (inset + np.arange(3.0)))
        bending = a - 2 * b + c
        slope = a - b + (0.5 + inset) * bending
        value = (a + inset * (slope - 0.5 * inset * bending)).take(reader.steps)
        slope = slope.take(reader.steps)
        away = np.abs(footwork.times - edge) * RATE
        joined += (value + (slope + 2 * value / span) * away) * np.maximum(1 - away / span, 0) ** 2
    return joined


def _in_the_air(footwork: Footwork, wanted: Reals, radius: int, passes: int = 1) -> Reals:
    """The smooth signal that, times `footwork.air`, comes closest to `wanted`. Each pass fits what is left."""
    weight = blur(footwork.air**2, radius) + GROUNDED
    found = np.zeros_like(wanted)
    for _ in range(passes):
        found += blur((wanted - found * footwork.air) * footwork.air, radius) / weight
    return found


def tuck_in(footwork: Footwork, legs: Reals, reach: Reals, speed: Reals) -> Reals:
    """Draws each swinging foot toward its hip until the knee is bent as wanted."""
    distance = length(legs)
    wanted = soft_positive(distance - reach, 1e-6 + TUCK_ROUNDING * footwork.air)
    tuck = np.maximum(_in_the_air(footwork, wanted, TUCK_EASING, 2), 0)
    most = LANDING_TUCK * np.maximum(np.abs(speed), JOG) + EARLIER_TUCK * (1 - footwork.swing) ** 2  # or it would stamp
    return legs * (limited(tuck, -most, most) / distance)[..., None]


def aside(build: Build, footwork: Footwork, hips: Reals, yaw: Reals, bank: Reals) -> Reals:
    """How far to the left each swing bends: along a turn, and round the other foot. Legs that `bank` need more room."""
    if not footwork.swinging.any():
        return np.zeros_like(footwork.air)
    seen = (footwork.place - flattened(hips[0] + hips[1]) / 2) * turn(-yaw)
    bend: Reals = np.zeros(seen.shape)
    if np.ptp(yaw) > 1e-9:
        start = footwork.at_lift(seen.imag)
        end = footwork.at_landing(seen.imag)
        turning = ramp(np.abs(rate(yaw)) * RATE / FULL_TURN)
        bend = (start + footwork.progress * (end - start) - seen.imag) * turning * footwork.swinging
    apart = seen[0] - seen[1]
    toed_in = np.maximum(footwork.yaw[1] - footwork.yaw[0], 0)
    gap = build.leg_gap + PASSING_AIR + TOED_IN_GAP * toed_in + BANKED_GAP * bank**2
    near = 1 - ease((np.abs(apart.real) - ABREAST) / (PASSED - ABREAST))
    clear = soft_positive(gap - (apart.imag + bend[0] - bend[1]), PASSING_ROUNDING) * near
    most = SHARPEST_SWERVE + WIDEST_SWERVE * footwork.aloft
    return limited(_in_the_air(footwork, bend + SIGN * clear, PASSING_EASING), -most, most)


def droop(build: Build, pitch: Reals, toe_limit: Reals, lift: Reals) -> Reals:
    """How far long toes, flat on the ground, come back in line with the foot in the air: as far as its lift allows."""
    if not build.long_toes:
        return np.zeros_like(pitch)
    excess = toe_bend(pitch, toe_limit) - toe_bend(pitch, toe_limit / build.toe_freedom)
    room = np.maximum(lift, 0) ** 2 / np.hypot(lift, DROOP_LIFT) / build.toe_length
    return excess * room / np.sqrt(excess * excess + room * room + DROOP_ROUNDING**2)
