"""A plan, played on the clock's ticks as a posture."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....maths import quaternion
from ....maths.arrays import Array, vectors
from ....maths.plane import turn
from ....maths.signals import blur, dilate, ease, mix, ramp
from ..pace import BALANCED_RUN
from ..plans.plan import RESTYLING, Plan
from ..steps.step import between_feet
from ..travel.travel import SMOOTHING, Travel
from ..units import RATE
from . import balance, feet
from .arm_room import with_room
from .arms import grip, move_arms
from .legs import Legs
from .life import live, rove
from .posture import Posture, hip_joints
from .rehearsal import Rehearsal
from .stride import Stride
from .trunk import move_trunk

MARGIN = 56  # ticks on either side that the filters need
NEAR = 12  # ticks before and after anything but a plain walk in which the arms are watched


def play(plan: Plan, first: int, last: int, living: bool) -> Posture:
    """The ticks from `first` to `last`, which the plan must cover. A new style is mixed in over the old ones."""
    posture = _play(plan, first, last, living)
    if not plan.fading or plan.fading[-1][1] + RESTYLING <= first:
        return posture
    gait, tick = plan.fading[-1]
    old = play(replace(plan, gait=gait, fading=plan.fading[:-1]), first, last, living)
    return Posture.map(partial(mix, share=ease((np.arange(first, last + 1) - tick) / RESTYLING)), old, posture)


def _play(plan: Plan, first: int, last: int, living: bool) -> Posture:
    seed = plan.walker.seed
    travel = plan.travel.window(first - MARGIN - 2 * SMOOTHING, last + MARGIN)
    times = np.arange(travel.first, travel.last + 1) / RATE
    footing = feet.footing(plan.steps, times, plan.walker.terrain.level)
    stride = Stride.of(plan.steps, footing, travel, plan.gait.curves, plan.agility.urgency)
    offset, trunk, carriage = move_trunk(plan, travel, footing, stride)
    breath = np.zeros(len(times))
    trunk += rove(seed, times) * (plan.gait.variation * stride.stepping * ramp(stride.speed))
    if living and len(calm := np.flatnonzero(travel.calm)):
        life = live(seed, times[calm])
        offset[calm] += 1j * life.shift * travel.calm[calm] * turn(travel.heading[calm])
        trunk[..., calm] += life.angles * travel.calm[calm]
        breath[calm] = life.breath * travel.calm[calm]
        carriage.outward[:, calm] += life.spread * travel.calm[calm]

    place = travel.place
    if any(step.carry for step in plan.steps):
        place = place + blur(between_feet(plan.steps, times, lambda step, other: (step.carry + other.carry) / 2), 24)
    pelvis = quaternion.from_angles(trunk[0, 0], trunk[1, 0], trunk[2, 0] + travel.heading)
    arms, trailing = move_arms(plan, stride, carriage)

    def over(middle: Array) -> Posture:
        """With the point between the hips there."""
        hips = hip_joints(plan.build, vectors(middle.real, middle.imag, 0.0), pelvis)
        legs = Legs(plan, footing, hips, travel.hips, stride)
        rise = blur(np.gradient(np.gradient(legs.height)), 6) * RATE**2
        return Posture(
            travel=np.stack([place.real, place.imag, travel.heading, travel.floor, travel.run]),
            hips=np.stack([middle.real, middle.imag, legs.height]),
            trunk=trunk,
            feet=legs.feet,
            arms=arms,
            trailing=trailing,
            grip=grip(plan, stride),
            breath=breath,
            jiggle=0.12 * plan.gait.flesh_bounce * np.tanh(np.roll(rise, 3) / 8),
        )

    posture, care = over(place + offset), _care(plan, travel)
    if care.any():
        rehearsal = Rehearsal.of(plan, posture, travel.first, dilate(care, 4 * NEAR) > 0)
        if (share := np.maximum(ramp(travel.run / BALANCED_RUN), plan.agility.urgency * stride.stepping)).any():
            posture = over(
                place + offset + balance.shift(plan.build, rehearsal, share, plan.agility.urgency, stride.push)
            )
        posture = replace(posture, arms=with_room(plan, rehearsal, arms, carriage.lean, care))
    return Posture.map(lambda signal: signal[..., first - travel.first : last + 1 - travel.first], posture)


def _care(plan: Plan, travel: Travel) -> Array:
    """1 where a rehearsal is needed. A plain walk straight over open floor is known to need none."""
    if not plan.gait.is_neutral or not plan.walker.terrain.level:
        return np.ones(len(travel.run))
    unusual = (travel.run > 0) | (np.abs(np.gradient(travel.hips)) > 1e-4) | (np.abs(travel.velocity.imag) > 0.02)
    return blur(dilate(1.0 * unusual, 2 * NEAR), NEAR) if unusual.any() else np.zeros(len(unusual))
