"""A plan, played on the clock's ticks as a few dozen smooth signals that say all there is to say about the pose."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from ....maths import quaternion
from ....maths.arrays import Array, vectors
from ....maths.plane import turn
from ....maths.signals import blur, ease, mix, ramp
from ..build import Build
from ..plans.plan import RESTYLING, Plan
from ..steps.step import between_feet
from ..travel.travel import SMOOTHING
from ..units import RATE
from . import feet
from .arms import grip, move_arms
from .legs import Legs
from .life import live, rove
from .stride import Stride
from .trunk import move_trunk

MARGIN = 56  # ticks on either side that the filters need


@dataclass(frozen=True, eq=False)
class Posture:
    """Time runs along every array's last axis."""

    travel: Array  # x, y, heading, the floor's height, and the amount of running
    hips: Array  # x, y, z of the point between the hip joints
    trunk: Array  # see `move_trunk`
    feet: Array  # see `Legs.feet`
    arms: Array  # see `move_arms`
    trailing: Array
    grip: Array
    breath: Array
    jiggle: Array  # radians by which loose flesh hangs behind the body's rise and fall

    @classmethod
    def map(cls, change: Callable[..., Array], *postures: "Posture") -> "Posture":
        return cls(*(change(*(getattr(posture, item.name) for posture in postures)) for item in fields(cls)))


def hip_joints(build: Build, middle: Array, pelvis: Array) -> Array:
    """[side, times, 3] from the point between them and the pelvis's rotation."""
    return middle + quaternion.rotate(pelvis, build.hips)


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
    stride = Stride.of(plan.steps, footing, travel)
    offset, trunk, lean = move_trunk(plan, travel, footing, stride)
    breath = np.zeros(len(times))
    trunk += rove(seed, times) * (plan.gait.variation * stride.stepping * ramp(stride.speed))
    if living and len(calm := np.flatnonzero(travel.calm)):
        life = live(seed, times[calm])
        offset[calm] += 1j * life.shift * travel.calm[calm] * turn(travel.heading[calm])
        trunk[..., calm] += life.angles * travel.calm[calm]
        breath[calm] = life.breath * travel.calm[calm]

    place = travel.place
    if any(step.carry for step in plan.steps):
        place = place + blur(between_feet(plan.steps, times, lambda step, other: (step.carry + other.carry) / 2), 24)
    middle = place + offset
    pelvis = quaternion.from_angles(trunk[0, 0], trunk[1, 0], trunk[2, 0] + travel.heading)
    hips = hip_joints(plan.build, vectors(middle.real, middle.imag, 0.0), pelvis)
    legs = Legs(plan, footing, hips, travel.hips, stride)
    arms, trailing = move_arms(plan, stride, lean)
    rise = blur(np.gradient(np.gradient(legs.height)), 6) * RATE**2
    posture = Posture(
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
    return Posture.map(lambda signal: signal[..., first - travel.first : last + 1 - travel.first], posture)
