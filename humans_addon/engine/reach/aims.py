"""What a target asks for on each frame: a place in the scene, one that travels with the chest, or one on a rail."""

import math
from dataclasses import dataclass

import numpy as np

from ..body.body import Body, outward_of
from ..job.job import Target
from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, UP, Reals, cross, dot, length, unit
from ..maths.lines import arc_lengths, divided
from ..maths.signals import ease
from ..motion import Motion
from ..scene.world import World
from ..style.settings import Gait

# In lengths of the arm.
_HELD = np.array([0.55, 0.08, -0.5])  # a carrying left wrist, from its shoulder
_LEAD = 0.48  # ahead of its shoulder, where a hand feels for the rail
_BELOW = 0.8  # and under it
_PALM = 0.11  # from the wrist to the middle of the palm
_ON_RAIL = 0.095  # and from that to the rail's centre line
_OVER_A_CORNER = 0.04  # by which a flat hand rides higher there
_FROM_ABOVE = 0.6  # from where it comes down onto the rail
_OWN_SIDE = 0.1  # inward of the shoulder, up to which a rail is held
_OTHER_SIDE = 0.5  # and further, over which it is let go
_STRETCHED = 0.9  # from the shoulder, beyond which the hand slides back toward it
_SLIDING_BACK = 0.35  # and further, over which it does so
_RUN_OUT = 1.6  # beyond its ends, over which the hand takes the rail or leaves it
_NEAR = 1.05  # up to which a rail is held
_FAR = 1.9  # and from which it is ignored
_ROUNDING = 0.15  # of its corners
_CLOSE = 0.45  # seen from further than this, the corners are rounded more
_SPACING = _ROUNDING / 3  # of its points
_TIGHT_ROUNDING = _ROUNDING / 2.5
_BEYOND = _RUN_OUT + 5 * _ROUNDING  # its ends, as far as it has points

_MOST_POINTS = 20_000  # of a rail
_CHUNK = 128  # frames that are held against those at once
_SLID_BACK = 0.75  # of the way along the rail to the shoulder
_HELD_ON = 0.15  # of the run-out, in which the hand stays
_CORNER = 0.02  # by which the mean direction there is short of 1
_ONWARD = 3  # the greater, the sooner the fingers point along a rail that does not lie across the way
_FINGERS_OUT = 0.8  # against 1 along the rail
_FINGERS_DOWN = 0.1
_WITH_THE_SLOPE = 0.8  # the share of a rail's slope that the back of the hand takes
_CARRYING_ROLL = 0.3  # radians
_CARRYING_PALM = 15  # degrees


@dataclass(frozen=True, eq=False)
class Aim:
    points: Reals  # [frames, 3] in the body's frame
    weight: Reals  # [frames] from 0, as the gait has it, to 1
    wrist: Reals | None = None  # the hand's rotation on the forearm; None: as the gait has it
    hand: Reals | None = None  # or [frames, 4] its absolute rotation
    most: float = 1.0  # the weight once it has faded in
    elbow: Reals | float = 0.0  # radians by which it is further out than usual


def span(target: Target) -> tuple[float, float]:
    """From when the target starts to act until it has faded."""
    return target.start - target.fade, np.inf if target.end is None else target.end + target.fade


def aim_of(target: Target, motion: Motion, world: World, gait: Gait) -> Aim:
    start, end = span(target)
    fade = max(target.fade, 1e-9)
    times = motion.times
    weight = target.weight * (ease((times - start) / fade) if target.start else 1.0) * ease((end - times) / fade)
    placement = motion.body.placement
    side = target.limb[-1]
    if target.carry or target.to is None:
        # The elbow is out, so the wrist turns back as far to keep the palm upright.
        palm = math.radians(gait.palm_turn - _CARRYING_PALM)
        wrist = quaternion.from_angles(outward_of(side) * _CARRYING_ROLL, 0.0, -outward_of(side) * palm)
        return Aim(_carried(target, motion, world), weight, wrist=wrist)
    if target.limb.startswith("hand") and isinstance(target.to, str) and (curve := world.curves.get(target.to)):
        return _on_rail(motion, side, placement.from_world(curve.line), curve.closed, weight)
    points = world.where(target.to, times)
    if target.limb == "head" and isinstance(target.to, str):
        points = points + world.tracks[target.to].face * UP
    return Aim(placement.from_world(points), weight, most=target.weight)


def _arm(body: Body, side: str) -> float:
    return float(length(body.offsets[[body.index("forearm", side), body.index("hand", side)]]).sum())


def _carried(target: Target, motion: Motion, world: World) -> Reals:
    body = motion.body
    side = target.limb[-1]
    chest = body.chain("spine")[-1]
    if target.to is None:
        point = body.neutral[body.index("upper_arm", side)] + _arm(body, side) * _HELD * [1, outward_of(side), 1]
    else:
        point = body.placement.from_world(world.where(target.to, np.zeros(1)))[0]
    return motion.positions[:, chest] + quaternion.rotate(motion.rotations[:, chest], point - body.neutral[chest])


def _on_rail(motion: Motion, side: str, line: Reals, closed: bool, weight: Reals) -> Aim:
    """The palm lies on the rail beside the body, wherever there is one within reach on that side."""
    arm = _arm(motion.body, side)
    shoulder = motion.positions[:, motion.body.index("upper_arm", side)]
    facing = quaternion.about(UP, motion.heading)
    ahead = quaternion.rotate(facing, FORWARD)
    outward = quaternion.rotate(facing, outward_of(side) * LEFT)
    points, along, present = _grip(_rail(line / arm, closed), shoulder / arm, ahead)
    onward = along * np.tanh(_ONWARD * dot(along, ahead))[:, None]
    fingers = unit(onward + _FINGERS_OUT * outward - _FINGERS_DOWN * UP)
    top = UP - _WITH_THE_SLOPE * along * along[:, 2:]
    back = unit(top - fingers * dot(top, fingers)[:, None])  # of the hand
    left = outward_of(side) * back
    hand = quaternion.from_matrix(np.stack([cross(fingers, left), left, -fingers], -1))
    lift = _ON_RAIL + _OVER_A_CORNER * np.tanh((1 - length(along)) / _CORNER)
    wrists = arm * (points + lift[:, None] * back - _PALM * fingers)
    away = (wrists - shoulder) / arm
    within = ease((_FAR - length(away)) / (_FAR - _NEAR)) * ease(1 + (dot(away, outward) + _OWN_SIDE) / _OTHER_SIDE)
    weight = weight * within * ease(present + _HELD_ON)
    return Aim(wrists + arm * _FROM_ABOVE * (1 - weight)[:, None] * UP, weight, hand=hand)


def _grip(rail: Reals, shoulder: Reals, ahead: Reals) -> tuple[Reals, Reals, Reals]:
    """The point to hold, the rail's mean direction under the hand, and how much of a rail there is."""
    points, along = np.split(_nearest(rail, shoulder + _LEAD * ahead - _BELOW * UP, _ROUNDING)[:, :6], 2, axis=1)
    # A low or a far rail is held nearer the shoulder, where the arm still gets to it.
    away = points - shoulder
    stretched = ease((length(away) - _STRETCHED) / _SLIDING_BACK)
    points = points - along * (_SLID_BACK * dot(away, along) * stretched)[:, None]
    found = _nearest(rail, points, _TIGHT_ROUNDING)  # back onto the rail, where the mean has cut a corner
    return found[:, :3], _nearest(rail, points, _ROUNDING)[:, 3:6], found[:, 6]


def _rail(line: Reals, closed: bool) -> Reals:
    """Rows of a point, the direction there, and how much the rail is there: it fades out straight beyond its ends."""
    points = divided(line, max(_SPACING, arc_lengths(line)[-1] / _MOST_POINTS))
    rows = np.column_stack([points, unit(np.gradient(points, axis=0)), np.ones(len(points))])
    if closed:
        return rows[:-1]
    beyond = np.arange(_SPACING, _BEYOND, _SPACING)[:, None]
    ends = (rows[0], -1), (rows[-1], 1)
    before, after = (row + beyond * [*(way * row[3:6]), 0, 0, 0, -1 / _RUN_OUT] for row, way in ends)
    return np.concatenate([before, rows, after])


def _nearest(rail: Reals, points: Reals, rounding: float) -> Reals:
    """The mean of the rows that are about the nearest to each point.

    The very nearest would jump at a corner, by more the further away the point is.
    """
    found = []
    for part in np.array_split(points, len(points) // _CHUNK + 1):
        squares = (rail[:, :3] ** 2).sum(1) - 2 * part @ rail[:, :3].T + dot(part, part)[:, None]
        least = squares.min(1, keepdims=True)
        weights = np.exp((least - squares) / (2 * rounding**2 * np.maximum(least / _CLOSE**2, 1)))
        found.append(weights @ rail / weights.sum(1, keepdims=True))
    return np.concatenate(found)
