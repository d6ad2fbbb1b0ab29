"""Feet over time. A foot on the ground only ever turns about a point of its sole, so it cannot slide."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....body.kinematics import rolled_ankle
from ....maths import quaternion
from ....maths.arrays import Array, Complexes, Indices, Mask, Reals, unit, vectors
from ....maths.plane import turn
from ....maths.signals import ease, ramp, smoothstep
from ..build import Build
from ..steps.step import Step
from ..units import RATE, SIGN

LONG_STANCE = 1.5  # seconds; a foot that stays longer is standing, and rolls on and off over `ROLL` seconds
ROLL = 0.35
TOUCH = 0.016  # a foot comes down at this share of its swing's mean speed
EDGE = 0.085  # seconds in which a foot gets clear of the ground, and settles onto it
ALIGNED = 0.9  # the share of its swing after which a sole has the angle of the ground that it will land on


class Relief(NamedTuple):
    """The ground that each foot is on, or is between. See `Foothold` and `Step`."""

    height: Reals
    pitch: Reals
    bank: Reals
    gap: Reals
    stepped: Reals


@dataclass(frozen=True, eq=False)
class Footwork:
    """Where the steps have each foot at some times. Arrays are `[side, times]`."""

    times: Reals  # [times]
    place: Complexes  # under the ankle, were the foot flat
    yaw: Reals
    cycle: Reals  # 0 at landing, 0.5 at lift, 1 at the next landing
    air: Reals  # 0 on the ground, nearly 1 clear of it
    since: Reals  # seconds since the foot landed; negative until it does
    until: Reals  # seconds until it lifts again
    descent: Reals  # a little height that a foot loses at a steady rate, so that it is still coming down as it lands
    progress: Reals  # from 0 to 1 along the swing's way
    lift: Reals  # the time at which the latest swing began
    land: Reals
    relief: Relief | None  # None on level ground

    @classmethod
    def of(cls, steps: list[Step], times: Reals, level: bool = True) -> "Footwork":
        """`times` must rise. `level` says that nothing lies between the footholds."""
        uneven = not level or any(any(step.hold[2:]) or any(step.origin[2:]) for step in steps)
        sides = [[step for step in steps if step.side == side] for side in (0, 1)]
        latest = np.stack([_latest(own, times) for own in sides])
        latest[1] += len(sides[0])
        timing = np.array([row for own in sides for row in _timing(own, uneven)])
        lift, land, next_lift, stepped, *points = timing.T.take(latest, axis=1)
        origin, hold = _ends(sides, latest, times, uneven)
        back = origin - hold

        swing = ramp((times - lift) / (land - lift))
        since = times - land
        until = next_lift - times
        half = np.where(since + until < LONG_STANCE, (since + until) / 2, ROLL)
        cycle = np.where(since < 0, 0.5 + 0.5 * swing, 0.25 * (ramp(since / half) + 1 - ramp(until / half)))
        rising = ((times - lift) / EDGE) ** 2
        falling = (np.minimum(since, 0) / EDGE) ** 2
        air = rising / (1 + rising) * falling / (1 + falling)
        progress = _progress(swing, points)
        late = np.maximum(2 * swing - 1, 0)
        descent = TOUCH * np.sqrt(back[0] ** 2 + back[1] ** 2) * (1 - swing) * late * late * late
        x, y = hold[:2] + (1 - progress) * back[:2]
        yaw = hold[2] + (1 - smoothstep(swing)) * back[2]
        relief = None
        if uneven:
            pitch, bank, gap = hold[4:] + (1 - ease(swing / ALIGNED)) * back[4:]
            relief = Relief(hold[3] + (1 - _progress(swing, points[4:])) * back[3], pitch, bank, gap, stepped)
        return cls(times, x + 1j * y, yaw, cycle, air, since, until, descent, progress, lift, land, relief)

    @cached_property
    def swinging(self) -> Mask:
        return self.since < 0

    @cached_property
    def swing(self) -> Reals:
        """From 0 on the ground, and as the foot lifts, to 1 as it lands."""
        return ramp(2 * self.cycle - 1)

    @cached_property
    def aloft(self) -> Reals:
        """From 0 on the ground to 1 in the middle of the swing."""
        return np.sin(np.pi * self.swing) ** 2

    @cached_property
    def facing(self) -> Complexes:
        return turn(self.yaw)

    def lifting_later(self, seconds: Reals) -> "Footwork":
        """The same, but with each foot counted as down for a little longer."""
        if not seconds.any():
            return self
        held = self.swinging & (self.times < self.lift + seconds)
        since = np.where(held, 1.0, self.since)
        until = np.where(held, self.lift - self.times, self.until)
        return replace(self, since=since, until=until + seconds, lift=self.lift + seconds)

    def on(self, rows: Indices) -> "Footwork":
        """At some of its times."""
        signals = {item.name: getattr(self, item.name)[..., rows] for item in fields(self) if item.name != "relief"}
        return Footwork(**signals, relief=self.relief and Relief._make(each[..., rows] for each in self.relief))

    @cached_property
    def at_lift(self) -> "Reader":
        return Reader.of(self.times, self.lift)

    @cached_property
    def at_landing(self) -> "Reader":
        return Reader.of(self.times, self.land)


class Reader(NamedTuple):
    """Reads `[side, ticks]` signals at one moment of each step, for all the ticks of that step."""

    ticks: Reals  # [steps] counted from the first
    starts: Indices  # [steps] of its side, in the flattened signal
    steps: Indices  # [side, ticks]

    @classmethod
    def of(cls, times: Reals, when: Reals) -> "Reader":
        is_new = np.ones(when.shape, bool)
        is_new[:, 1:] = when[:, 1:] != when[:, :-1]
        steps = is_new.cumsum().reshape(when.shape) - 1
        return cls((when[is_new] - times[0]) * RATE, is_new.nonzero()[0] * len(times), steps)

    def by_step(self, signal: Reals, shifts: Array | float = 0.0) -> Reals:
        """`[*shifts, steps]`, so many ticks later."""
        ticks = np.minimum(np.maximum(np.add.outer(shifts, self.ticks), 0), signal.shape[1] - 1 - 1e-9)
        whole = ticks.astype(np.intp)
        before = signal.take(self.starts + whole)
        return before + (ticks - whole) * (signal.take(self.starts + whole + 1) - before)

    def __call__(self, signal: Reals) -> Reals:
        return self.by_step(signal).take(self.steps)


def _latest(steps: list[Step], times: Reals) -> Indices:
    """The last of one foot's steps to have lifted by each time."""
    return np.maximum(np.searchsorted([step.lift for step in steps], times, "right") - 1, 0)


def _timing(steps: list[Step], uneven: bool) -> list[tuple[float, ...]]:
    """For each of one foot's steps: its lift, its landing, the next lift, `stepped`, and its swing's control points."""
    lifts = [*(step.lift for step in steps[1:]), np.inf]
    return [
        (step.lift, step.land, lift, step.stepped, *(step.swing if uneven else step.progress))
        for step, lift in zip(steps, lifts, strict=True)
    ]


def _ends(sides: list[list[Step]], latest: Indices, times: Reals, uneven: bool) -> Reals:
    """`[origin or aim; x, y, yaw, and the ground if it is uneven; side; times]`. A change of aim is eased in."""
    width = 7 if uneven else 3
    table = np.array([(*step.origin.row[:width], *step.hold.row[:width]) for own in sides for step in own])
    ends = table.T.take(latest, axis=1).reshape(2, width, 2, -1)
    for step in (step for own in sides for step in own if step.aims):
        during = slice(*np.searchsorted(times, (step.lift, step.land)))
        if during.start == during.stop:
            continue
        for aim, then in zip(step.aims, (*(aim.hold for aim in step.aims[1:]), step.hold), strict=True):
            left = 1 - ease((times[during] - aim.until) / (step.land - aim.until))
            ends[1, :, step.side, during] += np.outer(aim.hold.plus(then, -1).row[:width], left)
    return ends


def _progress(s: Reals, points: list[Reals]) -> Reals:
    """A Bézier curve of degree 7 from 0 to 1 that starts and ends at rest."""
    r = 1 - s
    inner = ((21 * points[0] * r + 35 * points[1] * s) * r + 35 * points[2] * s * s) * r + 21 * points[3] * s * s * s
    return s * s * (inner * r * r + s * s * s * s * (7 * r + s))


class Rolling(NamedTuple):
    """Where rolling feet carry their ankles.

    A foot rolls sideways about its line from heel to ball, pitches down about the ball and then about the tip of the
    toes (once these are bent to their limit), and rocks back on its heel. Its points are seen from its side, as
    ahead + 1j * up.
    """

    ankle: Complexes  # once it has rolled sideways
    ball: Complexes
    tip: Complexes
    heel: Complexes
    left: Reals  # the ankle's distance from that side view's plane
    toe_limit: Reals
    rocked: Complexes
    place: Complexes
    facing: Complexes
    height: Reals
    banked: Complexes | None  # the ground's turns, if it is uneven
    pitched: Complexes | None

    @classmethod
    def of(cls, build: Build, footwork: Footwork, yaw: Reals, rock: Reals, toe_limit: Reals, roll: Reals) -> "Rolling":
        """`roll` is the rotation that `side_roll` gives."""
        ball, tip, heel = (point[..., 0] + 1j * point[..., 2] for point in (build.ball, build.tip, build.heel))
        arm = quaternion.rotate(roll, build.ankle - build.ball)
        foot = ball + arm[..., 0] + 1j * arm[..., 2], ball, tip, heel, build.ball[..., 1] + arm[..., 1]
        pose = toe_limit, turn(rock), footwork.place, turn(yaw)
        if relief := footwork.relief:
            return cls(*foot, *pose, footwork.descent + relief.height, turn(relief.bank), turn(-relief.pitch))
        return cls(*foot, *pose, footwork.descent, None, None)

    def part(self, where: Indices) -> "Rolling":
        """At some indices into the flattened `[side, times]`."""
        sides = where // self.left.shape[1]

        def taken(values: Array | None) -> Array | None:
            return None if values is None else values.take(sides if values.size == 2 else where)

        return Rolling._make(map(taken, self))

    def ankles(self, pitch: Reals) -> Reals:
        """[side, times, 3]"""
        ankle = rolled_ankle(self.ankle, self.ball, self.tip, pitch, toe_bend(pitch, self.toe_limit))
        ankle = self.heel + (ankle - self.heel) * self.rocked
        left = self.left
        if self.banked is not None and self.pitched is not None:
            banked = (left + 1j * ankle.imag) * self.banked
            ankle = (ankle.real + 1j * banked.imag) * self.pitched
            left = banked.real
        x = self.place.real + ankle.real * self.facing.real - left * self.facing.imag
        y = self.place.imag + ankle.real * self.facing.imag + left * self.facing.real
        return vectors(x, y, ankle.imag + self.height)


def side_roll(build: Build, roll: Reals) -> Reals:
    """The rotation that lifts each foot's inner edge by so many radians."""
    return quaternion.about(unit(build.ball - build.heel), -SIGN * roll)


def toe_bend(pitch: Reals, limit: Reals) -> Reals:
    ratio = pitch * pitch / (limit * limit)
    return pitch / np.sqrt(np.sqrt(1 + ratio * ratio))
