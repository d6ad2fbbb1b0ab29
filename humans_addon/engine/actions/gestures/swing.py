"""How a door turns while a body that is already planned pushes or pulls it. Lengths are metres on the standard leg."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...body.body import SIDES
from ...maths import quaternion
from ...maths.arrays import FORWARD, UP, Mask, Reals, dot, length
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
_PULLS = 2.4, 2.7, 3.0  # seconds
_BACKING = 2.5  # seconds within which the body has stepped back
_QUICKEST = math.radians(85)  # a second
_LEAST_HELD = math.radians(20)
_MOST_HELD = 0.8  # of the whole swing
_BEFORE_THE_LEAF = 0.16  # of the shoulder, as a hand that pulls lets go
_ANGLES = 48
_SLIPPING = FIRM_REACH + 0.02  # of the arm's length, beyond which the handle is lost
_ACROSS_THE_CHEST = 0.1  # the least share of the arm that points forward


def swings(opening: Opening, door: Door, angle: float, motion: Motion) -> Iterator[Opening]:
    """The likeliest first. `motion` is the leaning body at `RATE` from when the door moves."""
    if not opening.pulls:
        return (_timed(opening, door, _pushed(opening, door, angle, motion, air), motion) for air in _AIR)
    found = [
        _timed(opening, door, _pulled(opening, door, angle, motion, air, seconds), motion)
        for air, seconds in zip(_AIR, _PULLS, strict=True)
    ]
    return iter(sorted(found, key=lambda each: abs(each.angles(np.array([each.lets_go]))[0]) < _LEAST_HELD))


def _pulled(opening: Opening, door: Door, angle: float, motion: Motion, air: float, seconds: float) -> Reals:
    """In so many seconds, but never so fast that the leaf catches up with the body as that steps back."""
    way = math.copysign(1, angle)
    bearings, room, is_near = _sweep(opening, door, motion, air, way)
    backing = int(np.abs(flattened(motion.travel) - door.hinge)[: round(_BACKING * RATE)].argmax()) + 1
    free = np.where(is_near, bearings - room, np.inf).min(1)[:backing]
    free = np.maximum(np.minimum.accumulate(free[::-1])[::-1], 0)
    wanted = abs(angle) * np.append(_gliding(seconds), np.ones(2 * RATE))
    wanted[:backing] = np.minimum(wanted[:backing], free[: len(wanted)])
    climb = _QUICKEST / RATE * np.arange(len(wanted))
    angles = blur(np.minimum.accumulate(wanted - climb) + climb, _SMOOTHING)
    return way * angles * ease(np.arange(len(angles)) / _SMOOTHING)


def _sweep(opening: Opening, door: Door, motion: Motion, air: float, way: float) -> tuple[Reals, Reals, Mask]:
    """`[frames, joints]` but the working arm's: the angle from the leaf, that of the air, and if it is in reach."""
    body = motion.body
    arm = [body.index(segment, opening.side) for segment in ("forearm", "hand")]
    places = (flattened(np.delete(motion.positions, arm, axis=1)) - door.hinge) / door.along
    room = np.arcsin(np.minimum(air * body.size / np.abs(places), 1))
    return way * np.angle(places), room, np.abs(places) < door.width + air * body.size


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
    bearings, room, is_near = _sweep(opening, door, motion, air, way)
    needed = np.where(is_near, bearings + room, 0).max(1)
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
    is_lost = length(arms) > _SLIPPING * _arm(opening, motion)
    is_lost |= dot(arms, forward) < _ACROSS_THE_CHEST * length(arms)
    is_lost |= np.abs(angles) > _MOST_HELD * abs(swing[-1])
    if opening.pulls:
        before = ((flattened(shoulders) - door.hinge) / (door.along * turn(angles))).imag
        is_lost |= np.sign(swing[-1]) * before < _BEFORE_THE_LEAF * body.size
    is_lost[:_SMOOTHING] = False
    return replace(opening, lets_go=float(motion.times[int(np.append(is_lost, True).argmax()) - 1]))


def _arm(opening: Opening, motion: Motion) -> float:
    return float(motion.body.limb_bones[:, SIDES.index(opening.side)].sum())
