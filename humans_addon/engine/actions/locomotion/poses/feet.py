"""Feet over time. A foot on the ground only ever turns about a point of its sole, so it cannot slide."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....body.kinematics import rolled_ankle
from ....maths import quaternion
from ....maths.arrays import Array, unit, vectors
from ....maths.plane import turn
from ....maths.signals import ease, ramp, smoothstep
from ..build import Build
from ..steps.step import Step
from ..units import SIGN

LONG_STANCE = 1.5  # seconds; a foot that stays longer is standing, and rolls on and off over `ROLL` seconds
ROLL = 0.35
TOUCH = 0.016  # a foot comes down at this share of its swing's mean speed
EDGE = 0.085  # seconds in which a foot gets clear of the ground, and settles onto it


class Relief(NamedTuple):
    """The ground that each foot is on, or is between. See `Foothold` and `Step`."""

    height: Array
    pitch: Array
    bank: Array
    gap: Array
    stepped: Array


@dataclass(frozen=True, eq=False)
class Footing:
    """Where the steps have each foot at some times. Arrays are `[side, times]`."""

    times: Array  # [times]
    place: Array  # complex: under the ankle, were the foot flat
    yaw: Array
    cycle: Array  # 0 at landing, 0.5 at lift, 1 at the next landing
    air: Array  # 0 on the ground, nearly 1 clear of it
    since: Array  # seconds since the foot landed; negative until it does
    until: Array  # seconds until it lifts again
    descent: Array  # a little height that a foot loses at a steady rate, so that it is still coming down as it lands
    progress: Array  # from 0 to 1 along the swing's way
    lift: Array  # the time at which the latest swing began
    land: Array
    relief: Relief | None  # None on level ground

    @property
    def swinging(self) -> Array:
        return self.since < 0

    @cached_property
    def aloft(self) -> Array:
        """From 0 on the ground to 1 in the middle of the swing."""
        return np.sin(np.pi * ramp(2 * self.cycle - 1)) ** 2

    def lifting_later(self, seconds: Array) -> "Footing":
        """The same, but with each foot counted as down for a little longer."""
        if not seconds.any():
            return self
        held = self.swinging & (self.times < self.lift + seconds)
        since, until = np.where(held, 1.0, self.since), np.where(held, self.lift - self.times, self.until)
        return replace(self, since=since, until=until + seconds, lift=self.lift + seconds)

    def read(self, signal: Array, when: Array) -> Array:
        """Each side's signal at that side's own times."""
        return np.array([np.interp(times, self.times, values) for times, values in zip(when, signal, strict=True)])


def _progress(s: Array, points: list[Array]) -> Array:
    """A Bézier curve of degree 7 from 0 to 1 that starts and ends at rest."""
    r = 1 - s
    inner = ((21 * points[0] * r + 35 * points[1] * s) * r + 35 * points[2] * s * s) * r + 21 * points[3] * s * s * s
    return s * s * (inner * r * r + s * s * s * s * (7 * r + s))


def _one_foot(steps: list[Step], times: Array, uneven: bool) -> list[Array]:
    table = np.array([(s.lift, s.land, s.stepped, *s.swing) for s in steps]).T
    latest = np.maximum(np.searchsorted(table[0], times, "right") - 1, 0)
    lift, land, stepped, *points = table[: None if uneven else 7].take(latest, axis=1)
    width = 6 if uneven else 2
    ends = np.array([(*s.origin[:width], *s.hold[:width]) for s in steps], complex).T
    origin, hold = ends.take(latest, axis=1).reshape(2, width, -1)
    for step in (step for step in steps if step.aims):
        during = slice(*np.searchsorted(times, (step.lift, step.land)))
        for aim, then in zip(step.aims, (*(aim.hold for aim in step.aims[1:]), step.hold), strict=True):
            left = 1 - ease((times[during] - aim.until) / (step.land - aim.until))
            hold[:, during] += np.outer(aim.hold.plus(then, -1)[:width], left)

    swing = ramp((times - lift) / (land - lift))
    since, until = times - land, np.append(table[0, 1:], np.inf)[latest] - times
    half = np.where(since + until < LONG_STANCE, (since + until) / 2, ROLL)
    cycle = np.where(since < 0, 0.5 + 0.5 * swing, 0.25 * (ramp(since / half) + 1 - ramp(until / half)))
    rising, falling = ((times - lift) / EDGE) ** 2, (np.minimum(since, 0) / EDGE) ** 2
    air = rising / (1 + rising) * falling / (1 + falling)
    progress, back = _progress(swing, points), origin - hold
    late = np.maximum(2 * swing - 1, 0)
    descent = TOUCH * np.abs(back[0]) * (1 - swing) * late * late * late
    yaw, relief = hold[1].real + (1 - smoothstep(swing)) * back[1].real, []
    if uneven:  # the sole has the ground's angle before it gets there
        height = hold[2].real + (1 - _progress(swing, points[4:])) * back[2].real
        relief = [height, *(hold[3:].real + (1 - ease(swing / 0.9)) * back[3:].real), stepped]
    return [hold[0] + (1 - progress) * back[0], yaw, cycle, air, since, until, descent, progress, lift, land, *relief]


def footing(steps: list[Step], times: Array, level: bool = True) -> Footing:
    """`times` must rise. `level` says that nothing lies between the footholds."""
    uneven = not level or any(any(step.hold[2:]) or any(step.origin[2:]) for step in steps)
    left, right = (_one_foot([step for step in steps if step.side == side], times, uneven) for side in (0, 1))
    signals = [np.stack(pair) for pair in zip(left, right, strict=True)]
    return Footing(times, *signals[:10], Relief(*signals[10:]) if uneven else None)  # type: ignore[call-arg, arg-type]


class Rolling:
    """Where rolling feet carry their ankles.

    A foot rolls sideways about its line from heel to ball, pitches down about the ball and then about the tip of the
    toes (once these are bent to their limit), and rocks back on its heel.
    """

    def __init__(self, build: Build, footing: Footing, yaw: Array, rock: Array, toe_limit: Array, roll: Array) -> None:
        self.side_roll = quaternion.about(unit(build.ball - build.heel), -SIGN * roll)  # it lifts the inner edge
        self._footing, self._toe_limit = footing, toe_limit
        self._facing, self._rocked = turn(yaw), turn(rock)
        # Points of the foot are seen from its side, as ahead + 1j * up.
        self._ball, self._tip, self._heel = (p[..., 0] + 1j * p[..., 2] for p in (build.ball, build.tip, build.heel))
        arm = quaternion.rotate(self.side_roll, build.ankle - build.ball)
        self._ankle, self._left = self._ball + arm[..., 0] + 1j * arm[..., 2], build.ball[..., 1] + arm[..., 1]
        self._ground = footing.relief and (turn(footing.relief.bank), turn(-footing.relief.pitch))

    def ankles(self, pitch: Array) -> Array:
        """[side, times, 3]"""
        footing, left, tip, heel = self._footing, self._left, self._tip, self._heel
        ankle = rolled_ankle(self._ankle, self._ball, tip, pitch, toe_bend(pitch, self._toe_limit))
        ankle = heel + (ankle - heel) * self._rocked
        if self._ground and footing.relief:
            banked = (left + 1j * ankle.imag) * self._ground[0]
            ankle, left = (ankle.real + 1j * banked.imag) * self._ground[1] + 1j * footing.relief.height, banked.real
        ground = footing.place + (ankle.real + 1j * left) * self._facing
        return vectors(ground.real, ground.imag, ankle.imag + footing.descent)


def toe_bend(pitch: Array, limit: Array) -> Array:
    ratio = pitch * pitch / (limit * limit)
    return pitch / np.sqrt(np.sqrt(1 + ratio * ratio))
