"""How a door turns while a body that is already planned pushes or pulls it. Lengths are metres on the standard leg."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...body.body import SIDES
from ...maths import quaternion
from ...maths.arrays import FORWARD, UP, Reals, dot, length
from ...maths.plane import flattened, turn
from ...maths.signals import blur, dilate, ease, soft_positive
from ...motion import Motion
from ...reach.limbs import FIRM_REACH
from ...scene.doors import Door
from .door import RATE, Opening

_PUSHING_REACH = 0.9  # of the arm's length
_AIR = 0.1, 0.15, 0.21  # between the leaf and the joints, which are tried in turn
_SHOVE = 0.75  # seconds in which the arm alone gets it going
_SMOOTHING = 7  # samples
_RUNNING_DOWN = math.radians(40)  # before its end, in which it slows
_PULLS = 2.3, 2.7, 3.2, 3.8  # seconds
_LEAST_HELD = math.radians(20)
_MOST_HELD = 0.8  # of the whole swing
_BEFORE_THE_LEAF = 0.16  # of the shoulder, as a hand that pulls lets go
_ANGLES = 48


def swings(opening: Opening, door: Door, angle: float, motion: Motion) -> Iterator[Opening]:
    """The likeliest first. `motion` is the leaning body at `RATE` from when the door moves."""
    if not opening.pulls:
        return (_timed(opening, door, _pushed(opening, door, angle, motion, air), motion) for air in _AIR)
    found = [_timed(opening, door, angle * _gliding(seconds), motion) for seconds in _PULLS]
    return (each for each in found if abs(each.angles(np.array([each.lets_go]))[0]) > min(_LEAST_HELD, abs(angle) / 4))


def _gliding(seconds: float) -> Reals:
    """From 0 to 1: quickest early, while the hand drives it, and then running down."""
    phase = np.linspace(0, 1, round(seconds * RATE) + 1)
    return 1 - (1 - phase) ** 4 * (1 + 4 * phase + 10 * phase**2)


def _pushed(opening: Opening, door: Door, angle: float, motion: Motion, air: float) -> Reals:
    """As far as the arm reaches, and at least so far that the leaf keeps ahead of the body."""
    body = motion.body
    way = math.copysign(1, angle)
    tried = np.linspace(0, abs(angle) + _RUNNING_DOWN, _ANGLES)
    wrists = opening.wrists(way * tried)[0]
    reach = length(wrists - motion.positions[:, body.index("upper_arm", opening.side), None]) / _arm(opening, motion)
    pushed = np.where(reach < _PUSHING_REACH, tried, 0).max(1)
    arm = [body.index(segment, opening.side) for segment in ("forearm", "hand")]
    places = (flattened(np.delete(motion.positions, arm, axis=1)) - door.hinge) / door.along
    room = np.arcsin(np.minimum(air * body.size / np.abs(places), 1))
    is_near = np.abs(places) < door.width + air * body.size
    needed = np.where(is_near, way * np.angle(places) + room, 0).max(1)
    seconds = np.arange(len(pushed)) / RATE
    angles = np.maximum.accumulate(np.maximum(pushed * ease(seconds / _SHOVE), dilate(needed, 2)))
    speed = angles[-1] / max(seconds[angles.argmax()], _SHOVE)
    onward = angles[-1] + speed * np.arange(1, 2 * RATE) / RATE
    angles = np.concatenate([angles[: angles.argmax() + 1], onward, [tried[-1]] * _SMOOTHING]).clip(0, tried[-1])
    angles = blur(angles - soft_positive(angles - abs(angle), _RUNNING_DOWN), _SMOOTHING)
    return way * np.append(angles * ease(np.arange(len(angles)) / _SMOOTHING), abs(angle))


def _timed(opening: Opening, door: Door, swing: Reals, motion: Motion) -> Opening:
    """The hand stays until the handle is about to leave its reach, to cross the chest, or to turn away from it."""
    body = motion.body
    opening = replace(opening, swing=swing)
    angles = opening.angles(motion.times)
    shoulders = motion.positions[:, body.index("upper_arm", opening.side)]
    arms = opening.wrists(angles)[0] - shoulders
    forward = quaternion.rotate(quaternion.about(UP, motion.heading), FORWARD)
    is_lost = (length(arms) > (FIRM_REACH + 0.02) * _arm(opening, motion)) | (dot(arms, forward) < 0.1 * length(arms))
    is_lost |= np.abs(angles) > _MOST_HELD * abs(swing[-1])
    if opening.pulls:
        before = ((flattened(shoulders) - door.hinge) / (door.along * turn(angles))).imag
        is_lost |= np.sign(swing[-1]) * before < _BEFORE_THE_LEAF * body.size
    is_lost[:_SMOOTHING] = False
    return replace(opening, lets_go=float(motion.times[int(np.append(is_lost, True).argmax()) - 1]))


def _arm(opening: Opening, motion: Motion) -> float:
    return float(motion.body.limb_bones[:, SIDES.index(opening.side)].sum())
