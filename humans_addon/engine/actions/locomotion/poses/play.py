"""A plan, played on the clock's ticks as a posture."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....maths import quaternion
from ....maths.arrays import Complexes, Reals, vectors
from ....maths.plane import turn
from ....maths.signals import blur, dilate, ease, mix, ramp, rate
from ..plans.plan import RESTYLING, Plan
from ..steps.step import between_feet
from ..travel.travel import SMOOTHING, Travel
from ..units import RATE
from . import balance
from .arm_room import with_room
from .arms import grip, move_arms
from .feet import Footwork
from .legs import Legs
from .life import live, rove
from .posture import Posture, hip_joints
from .rehearsal import Rehearsal
from .stages import Stages
from .stride import StrideSignals
from .trunk import move_trunk

MARGIN = 56  # ticks on either side that the filters need
ASTRAY = 1e-4, 0.02  # radians a tick of turning, and m/s across the hips, from which a walk is not plain
CARRY_EASING = 24  # ticks over which the body leaves its travel for the user's footprints
JIGGLE, FULL_JIGGLE = 0.12, 8.0  # radians of loose flesh, from about so many m/s² of rise
JIGGLE_EASING, JIGGLE_LAG = 6, 3  # ticks
NEAR = 12  # ticks before and after anything but a plain walk in which the arms are watched


def play(plan: Plan, first: int, last: int, living: bool) -> Stages[Posture]:
    """The ticks from `first` to `last`, which the plan must cover. A new style is mixed in over the old ones."""
    posture = yield from _play(plan, first, last, living)
    if not plan.fading or plan.fading[-1][1] + RESTYLING <= first:
        return posture
    gait, tick = plan.fading[-1]
    old = yield from play(replace(plan, gait=gait, fading=plan.fading[:-1]), first, last, living)
    return Posture.map(partial(mix, share=ease((np.arange(first, last + 1) - tick) / RESTYLING)), old, posture)


def _play(plan: Plan, first: int, last: int, living: bool) -> Stages[Posture]:
    seed = plan.walker.seed
    travel = plan.travel.window(first - MARGIN - 2 * SMOOTHING, last + MARGIN)
    times = np.arange(travel.first, travel.last + 1) / RATE
    footwork = Footwork.of(plan.steps, times, plan.walker.terrain.level)
    yield
    stride = StrideSignals.of(plan.steps, footwork, travel, plan.gait.curves, plan.agility.urgency)
    yield
    offset, trunk, carriage = move_trunk(plan, travel, footwork, stride)
    breath = np.zeros(len(times))
    trunk += rove(seed, times, plan.gait.variation * stride.stepping * ramp(stride.speed))
    if living and len(calm := np.flatnonzero(travel.calm)):
        life = live(seed, times[calm])
        offset[calm] += 1j * life.shift * travel.calm[calm] * turn(travel.heading[calm])
        trunk[..., calm] += life.angles * travel.calm[calm]
        breath[calm] = life.breath * travel.calm[calm]
        carriage.outward[:, calm] += life.spread * travel.calm[calm]

    place = travel.place
    if any(step.carry for step in plan.steps):
        carry = between_feet(plan.steps, times, lambda step, other: (step.carry + other.carry) / 2)
        place = place + blur(carry, CARRY_EASING)
    pelvis = quaternion.from_angles(trunk[0, 0], trunk[1, 0], trunk[2, 0] + travel.heading)
    arms, trailing = move_arms(plan, stride, carriage)
    yield
    legs = Legs(plan, footwork, travel.hips, stride)
    yield

    def over(middle: Complexes) -> Stages[Posture]:
        """With the point between the hips there."""
        hips = hip_joints(plan.build, vectors(middle.real, middle.imag, 0.0), pelvis)
        height, feet = yield from legs.under(hips)
        rise = blur(rate(rate(height)), JIGGLE_EASING) * RATE**2
        return Posture(
            travel=np.stack([place.real, place.imag, travel.heading, travel.floor, travel.run]),
            hips=np.stack([middle.real, middle.imag, height]),
            trunk=trunk,
            feet=feet,
            arms=arms,
            trailing=trailing,
            grip=grip(plan, stride),
            breath=breath,
            jiggle=JIGGLE * plan.gait.flesh_bounce * np.tanh(np.roll(rise, JIGGLE_LAG) / FULL_JIGGLE),
        )

    posture = yield from over(place + offset)
    care = _care(plan, travel)
    if care.any():
        yield
        rehearsal = yield from Rehearsal.of(plan, posture, footwork, travel.first, dilate(care, 4 * NEAR) > 0)
        yield
        if (shift := balance.shift(plan, rehearsal, footwork, stride, care)).any():
            yield
            posture = yield from over(place + offset + shift)
        yield
        freed = yield from with_room(plan, rehearsal, arms, carriage.lean, care)
        posture = replace(posture, arms=freed)
    return Posture.map(lambda signal: signal[..., first - travel.first : last + 1 - travel.first], posture)


def _care(plan: Plan, travel: Travel) -> Reals:
    """1 where a rehearsal is needed. A plain walk straight over open floor is known to need none."""
    if not plan.gait.is_neutral or not plan.walker.terrain.level:
        return np.ones(len(travel.run))
    unusual = (travel.run > 0) | (np.abs(rate(travel.hips)) > ASTRAY[0]) | (np.abs(travel.velocity.imag) > ASTRAY[1])
    return blur(dilate(1.0 * unusual, 2 * NEAR), NEAR) if unusual.any() else np.zeros(len(unusual))
