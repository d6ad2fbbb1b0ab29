"""Moves a swinging foot off its plain way: up for the knee's sake, and round the other foot."""

import math

import numpy as np

from ....maths.arrays import Array, length
from ....maths.plane import turn
from ....maths.signals import blur, ease, ramp, soft_positive
from ..build import Build
from ..units import RATE, SIGN
from .feet import Footing, toe_bend

BANKED_GAP = 0.3  # metres, for each square of a g
STRAIGHTEST = math.radians(4.5)


def knee_bend(footing: Footing, wanted: Array, stance: Array) -> Array:
    """The wanted bend, made to meet the stances' at both ends without getting much straighter than they are."""
    knee = wanted + joining(footing, stance - wanted, 0.18)
    nearest = np.where(footing.cycle < 0.75, footing.lift, footing.land)
    edge = np.clip(footing.read(stance, nearest), STRAIGHTEST, 0.55)
    return 0.65 * edge + soft_positive(knee - 0.65 * edge, 0.4 * edge)


def joining(footing: Footing, stance: Array, seconds: float, least_inset: float = 0.0) -> Array:
    """A signal for the swing that leaves one stance's values smoothly, dies away, and grows into the next one's."""
    span = np.minimum(0.5 * (footing.land - footing.lift), seconds) * RATE
    # Both are read a little inside their stance, and carried on to its edge.
    joined = np.zeros_like(stance)
    for edge, inward, inset in ((footing.lift, -1, least_inset), (footing.land, 1, max(least_inset, 0.5))):
        a, b, c = (footing.read(stance, edge + inward * (inset + ticks) / RATE) for ticks in (0, 1, 2))
        bending = a - 2 * b + c
        slope = a - b + (0.5 + inset) * bending
        value = a + inset * (slope - 0.5 * inset * bending)
        away = np.abs(footing.times - edge) * RATE
        joined += (value + (slope + 2 * value / span) * away) * np.maximum(1 - away / span, 0) ** 2
    return joined


def _in_the_air(footing: Footing, wanted: Array, radius: int) -> Array:
    """The smooth signal that, times `footing.air`, comes closest to `wanted`."""
    return blur(wanted * footing.air, radius) / (blur(footing.air**2, radius) + 0.002)


def tuck_in(footing: Footing, legs: Array, reach: Array) -> Array:
    """Draws each swinging foot toward its hip until the knee is bent as wanted."""
    distance = length(legs)
    wanted = soft_positive(distance - reach, 1e-6 + 0.02 * footing.air)
    tuck = _in_the_air(footing, wanted, 4)
    tuck += _in_the_air(footing, wanted - tuck * footing.air, 4)
    return legs * (np.maximum(tuck, 0) / distance)[..., None]


def aside(build: Build, footing: Footing, hips: Array, yaw: Array, bank: Array) -> Array:
    """Bends each swing's way along a turn, and round the other foot. Legs that `bank` need more room."""
    facing, middle = turn(yaw), (hips[0, :, 0] + hips[1, :, 0] + 1j * (hips[0, :, 1] + hips[1, :, 1])) / 2
    seen = (footing.place - middle) / facing
    bend = np.zeros(seen.shape)
    if np.ptp(yaw) > 1e-9:
        start, end = footing.read(seen.imag, footing.lift), footing.read(seen.imag, footing.land)
        turning = ramp(np.abs(np.gradient(yaw)) * RATE / 0.5)
        bend = (start + footing.progress * (end - start) - seen.imag) * turning * footing.swinging
    apart = seen + 1j * bend - (seen + 1j * bend)[::-1]
    toed_in = np.maximum(footing.yaw[1] - footing.yaw[0], 0)
    near = 1 - ease((np.abs(apart.real) - 0.15) / 0.45)
    clear = (
        soft_positive(build.leg_gap + 0.012 + 0.25 * toed_in + BANKED_GAP * bank**2 - SIGN * apart.imag, 0.02) * near
    )
    return 1j * facing * _in_the_air(footing, bend + SIGN * clear, 8)


def droop(build: Build, pitch: Array, toe_limit: Array, lift: Array) -> Array:
    """How far long toes, flat on the ground, come back in line with the foot in the air: as far as its lift allows."""
    if not build.long_toes:
        return np.zeros_like(pitch)
    excess = toe_bend(pitch, toe_limit) - toe_bend(pitch, toe_limit / build.toe_freedom)
    room = np.maximum(lift, 0) ** 2 / np.hypot(lift, 0.03) / build.toe_length
    return excess * room / np.sqrt(excess * excess + room * room + 1e-4)
