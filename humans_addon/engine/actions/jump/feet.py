"""The feet of a jump while they are down. Each is its neighbour's, retimed and rolled on its ball, so none slides."""

import math
from typing import NamedTuple

import numpy as np

from ...body.body import SIDES, Body
from ...maths import quaternion
from ...maths.arrays import FORWARD, LEFT, Reals, cross, dot, unit
from ...maths.signals import soft_positive
from ...motion import Contact, Motion
from ...motion.editing import Feet
from ..locomotion.action import Locomotion
from .schedule import RATE, JumpSchedule

PUSH_ANGLE, PUSH_SECONDS = math.radians(42), 0.17  # the heel's rise before a standing take-off
LANDING_ANGLE, LANDING_SECONDS = math.radians(12), 0.1  # its fall after landing on the ball, for each m/s
MOST_LANDING_ANGLE = math.radians(45)
ADULT_ARCH = 0.15  # metres from the ankle to the ball; a longer foot tips less, to lift its ankle no higher
ROLLING_ON = 0.05  # seconds in which a foot that has landed flat takes up the gait's roll
STANDING_PRESSURE = 0.5  # of the way from the ankle to the ball


class Planted(NamedTuple):
    """`[ticks, side, ...]`, which mean something only while that foot is down."""

    ankles: Reals
    rotations: Reals
    toes: Reals  # relative to the foot


def planted_feet(
    schedule: JumpSchedule, before: Locomotion, after: Locomotion, push: Contact, catch: Contact, fall: float
) -> Planted:
    """`push` and `catch` are the neighbours' own contacts at the take-off and the landing.

    `fall` is the speed at which the body comes down.
    """
    tempo = schedule.tick * RATE
    times = schedule.times
    take_off = schedule.take_off
    landing = schedule.landing
    since_landing = times[landing:] - times[landing]
    heel = np.zeros(len(times))
    heel[landing:] = (
        min(LANDING_ANGLE * fall / tempo, MOST_LANDING_ANGLE)
        * np.maximum(1 - since_landing / (LANDING_SECONDS * tempo), 0) ** 2
    )
    leaving = times[:landing]
    arriving = times[landing:]
    if schedule.is_leap:
        hurry = (push.end - times[take_off]) * schedule.between(0, take_off)[:landing] ** 2
        leaving = np.minimum(leaving, times[take_off]) + hurry
        flat = _flat_time(after, catch, arriving[arriving >= catch.start])
        arriving = flat + soft_positive(arriving - flat, ROLLING_ON * tempo)
    else:
        heel[:landing] = PUSH_ANGLE * schedule.between(take_off - PUSH_SECONDS * RATE, take_off)[:landing] ** 2.5
    parts = (
        _rolled(before.sample(leaving, leaving[0]), heel[:landing], push),
        _rolled(after.sample(arriving, arriving[0]), heel[landing:], catch),
    )
    return Planted(*map(np.concatenate, zip(*parts, strict=True)))


def pressure(body: Body, schedule: JumpSchedule, feet: Planted, ends: Reals) -> Reals:
    """`[ticks, 3]` the centre of pressure. A body that stands has it under its centre of mass, at `ends`."""
    balls = feet.ankles + quaternion.rotate(feet.rotations, body.balls)
    leaving = balls[schedule.take_off, schedule.pushing].mean(0)
    arriving = balls[schedule.landing, schedule.catching].mean(0)
    if schedule.is_leap:
        first = (leaving + feet.ankles[0, schedule.pushing[0]]) / 2
        last = arriving
    else:
        first, last = ends
    ticks = 0, schedule.take_off, schedule.landing, schedule.give, schedule.end
    settled = last + STANDING_PRESSURE * (arriving - last)
    points = np.array([first, leaving, arriving, settled, last])
    points[:, 2] = leaving[2], leaving[2], *[arriving[2]] * 3
    return np.stack([np.interp(schedule.ticks, ticks, axis) for axis in points.T], axis=1)


def _flat_time(walk: Locomotion, contact: Contact, times: Reals) -> float:
    """When a foot that lands on its heel has come down on its ball."""
    toes = quaternion.rotate(Feet.of(walk.sample(times, times[0])).rotations[:, SIDES.index(contact.limb[-1])], FORWARD)
    return float(times[np.argmax(dot(toes, np.array(contact.normal)) <= 1e-4)])


def _rolled(motion: Motion, angle: Reals, contact: Contact) -> Planted:
    """The motion's feet with their heels raised further, while the toes stay as they lie."""
    body, feet = motion.body, Feet.of(motion)
    lever = np.minimum(ADULT_ARCH * body.size / body.balls[:, 0], 1)
    axis = unit(cross(np.array(contact.normal), quaternion.rotate(feet.rotations, FORWARD)))
    if not body.has_toes:  # it turns on the front edge of its sole
        axis = quaternion.rotate(feet.rotations, LEFT)
    ankles, rotations = feet.on_their_balls(body, axis, angle[:, None] * lever)
    toes = [(*body.chain("toe", side), body.index("foot", side))[0] for side in SIDES]
    return Planted(ankles, rotations, quaternion.relative(rotations, motion.rotations[:, toes]))
