"""What a target asks for on each frame: a place in the scene, one that travels with the chest, or one on a rail."""

import math
from dataclasses import dataclass

import numpy as np

from ..body.body import Body
from ..job.job import Target
from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, UP, Array, Reals, cross, dot, length, unit
from ..maths.lines import arc_lengths, divided
from ..maths.signals import ease
from ..motion import Motion
from ..scene.world import World
from ..style.settings import Gait

OUTWARD = {"L": 1.0, "R": -1.0}
# In lengths of the arm.
_HELD = np.array([0.55, 0.08, -0.5])  # a carrying left wrist, from its shoulder
_LEAD, _BELOW = 0.48, 0.8  # where a hand feels for the rail, from its shoulder
_PALM, _ON_RAIL = 0.11, 0.095  # from the wrist to the middle of the palm, and from that to the rail's centre line
_RUN_OUT = 1.6  # beyond its ends, over which the hand takes the rail or leaves it
_NEAR, _FAR = 1.05, 1.9  # a rail is held up to the one distance, and ignored from the other
_ROUNDING = 0.15  # of its corners
_CLOSE = 0.45  # seen from further than this, the corners are rounded more


@dataclass(frozen=True, eq=False)
class Aim:
    points: Array  # [frames, 3] in the body's frame
    weight: Array  # [frames] from 0, as the gait has it, to 1
    wrist: Reals | None = None  # the hand's rotation on the forearm; None: as the gait has it
    hand: Reals | None = None  # or [frames, 4] its absolute rotation
    most: float = 1.0  # the weight once it has faded in
    elbow: Array | float = 0.0  # radians by which it is further out than usual


def span(target: Target) -> tuple[float, float]:
    """From when the target starts to act until it has faded."""
    return target.start - target.fade, np.inf if target.end is None else target.end + target.fade


def aim_of(target: Target, motion: Motion, world: World, gait: Gait) -> Aim:
    (start, end), fade, times = span(target), max(target.fade, 1e-9), motion.times
    weight = target.weight * (ease((times - start) / fade) if target.start else 1.0) * ease((end - times) / fade)
    placement, side = motion.body.placement, target.limb[-1]
    if target.carry or target.to is None:
        # The elbow is out, so the wrist turns back as far to keep the palm upright.
        wrist = quaternion.from_angles(OUTWARD[side] * 0.3, 0.0, -OUTWARD[side] * math.radians(gait.palm_turn - 15))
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
    body, side = motion.body, target.limb[-1]
    chest = body.chain("spine")[-1]
    if target.to is None:
        point = body.neutral[body.index("upper_arm", side)] + _arm(body, side) * _HELD * [1, OUTWARD[side], 1]
    else:
        point = body.placement.from_world(world.where(target.to, np.zeros(1)))[0]
    return motion.positions[:, chest] + quaternion.rotate(motion.rotations[:, chest], point - body.neutral[chest])


def _on_rail(motion: Motion, side: str, line: Reals, closed: bool, weight: Reals) -> Aim:
    """The palm lies on the rail beside the body, wherever there is one within reach on that side."""
    arm, shoulder = _arm(motion.body, side), motion.positions[:, motion.body.index("upper_arm", side)]
    facing = quaternion.about(UP, motion.heading)
    ahead, outward = quaternion.rotate(facing, FORWARD), quaternion.rotate(facing, OUTWARD[side] * LEFT)
    points, along, present = _grip(_rail(line / arm, closed), shoulder / arm, ahead)
    onward = along * np.tanh(3 * dot(along, ahead))[:, None]
    fingers = unit(onward + 0.8 * outward - 0.1 * UP)
    top = UP - 0.8 * along * along[:, 2:]
    back = unit(top - fingers * dot(top, fingers)[:, None])  # of the hand
    hand = quaternion.from_matrix(np.stack([OUTWARD[side] * cross(fingers, back), OUTWARD[side] * back, -fingers], -1))
    lift = _ON_RAIL + 0.04 * np.tanh((1 - length(along)) / 0.02)  # a flat hand rides higher over a corner
    wrists = arm * (points + lift[:, None] * back - _PALM * fingers)
    away = (wrists - shoulder) / arm
    within = ease((_FAR - length(away)) / (_FAR - _NEAR)) * ease(1 + (dot(away, outward) + 0.1) / 0.5)
    weight = weight * within * ease(present + 0.15)
    return Aim(wrists + arm * 0.6 * (1 - weight)[:, None] * UP, weight, hand=hand)  # it comes down from above


def _grip(rail: Reals, shoulder: Reals, ahead: Reals) -> tuple[Reals, Reals, Reals]:
    """The point to hold, the rail's mean direction under the hand, and how much of a rail there is."""
    points, along = np.split(_nearest(rail, shoulder + _LEAD * ahead - _BELOW * UP, _ROUNDING)[:, :6], 2, axis=1)
    # A low or a far rail is held nearer the shoulder, where the arm still gets to it.
    away = points - shoulder
    points = points - along * (0.75 * dot(away, along) * ease((length(away) - 0.9) / 0.35))[:, None]
    found = _nearest(rail, points, _ROUNDING / 2.5)  # back onto the rail, where the mean has cut a corner
    return found[:, :3], _nearest(rail, points, _ROUNDING)[:, 3:6], found[:, 6]


def _rail(line: Reals, closed: bool) -> Reals:
    """Rows of a point, the direction there, and how much the rail is there: it fades out straight beyond its ends."""
    points = divided(line, max(_ROUNDING / 3, arc_lengths(line)[-1] / 20_000))
    rows = np.column_stack([points, unit(np.gradient(points, axis=0)), np.ones(len(points))])
    if closed:
        return rows[:-1]
    beyond = np.arange(_ROUNDING / 3, _RUN_OUT + 5 * _ROUNDING, _ROUNDING / 3)[:, None]
    before, after = (
        row + beyond * [*(way * row[3:6]), 0, 0, 0, -1 / _RUN_OUT] for row, way in ((rows[0], -1), (rows[-1], 1))
    )
    return np.concatenate([before, rows, after])


def _nearest(rail: Reals, points: Reals, rounding: float) -> Reals:
    """The mean of the rows that are about the nearest to each point.

    The very nearest would jump at a corner, by more the further away the point is.
    """
    found = []
    for part in np.array_split(points, len(points) // 128 + 1):
        squares = (rail[:, :3] ** 2).sum(1) - 2 * part @ rail[:, :3].T + dot(part, part)[:, None]
        least = squares.min(1, keepdims=True)
        weights = np.exp((least - squares) / (2 * rounding**2 * np.maximum(least / _CLOSE**2, 1)))
        found.append(weights @ rail / weights.sum(1, keepdims=True))
    return np.concatenate(found)
