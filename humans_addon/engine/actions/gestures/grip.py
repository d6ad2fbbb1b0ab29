"""Where the hands go on an object, and where it is then held. Lengths are metres on the standard leg.

A grip has axes of its own: their origin is between the hands, Z is up, and X is the way that the body faces.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.body import HANDS, OUTWARD, SIDES
from ...maths import quaternion
from ...maths.arrays import FORWARD, LEFT, UP, Reals, length, vectors
from ...maths.plane import flattened, narrowest
from ...reach.fingers import Fingers, closed_hand
from ...scene.solids import Solids
from ..stage import Stage

ONE_HAND = 0.115, 0.32  # the widest that a hand goes round, and the longest that it then holds level
SPANNED = 0.2  # the widest that one hand takes from above, if it must
WIDEST = 0.95  # between two hands
_LOW = 0.065  # anything lower is taken from above
_SAMPLES = 40  # of the surface, along its longest side
_FINEST = 0.006
_PITCH = (
    (0.1, 0.6, 0.9, 1.3, 1.7, 2.0),
    np.radians([48, 34, 18, 0, -14, -42]),
)  # of the fingers, by the height over the floor
_TOP_PITCH = np.radians([0, 20])
_INWARD = math.radians(14)  # of one hand's fingers
_HALF_HAND = 0.045
_IN_THE_PALM = 0.92  # of the way from the wrist to the knuckles
_AIR = 0.004  # under the hand
_HEEL_GIVE = 0.015
_PINCH = 0.045  # the least from a palm to the table, as it takes something flat
HANDY = 0.95  # over the floor: the height of a grip on something tall, and of the top that is preferred
_FROM_THE_TOP = 0.09  # and down them, or the forearms would cut its corners
_FROM_THE_BACK = 0.1  # the furthest that two hands go along the sides
_ELBOWS = (-0.15, 0.2), (0.0, math.radians(42))  # by how much further apart the wrists are than the shoulders
_BELLY_AIR = 0.05
_FOREARM = math.radians(12), np.radians([-22, 72])  # how much steeper than the fingers it hangs, and within what
_DENSITY = 220.0  # kilograms for each cubic metre of an object's box
_FULL_LOAD = 18.0, 9.0  # kilograms, in two hands and in one
_EASY_SPAN = 0.8  # of `SPANNED`
_GRIP_HEIGHTS, _TALL = (
    (0.45, 0.55, 0.72),
    0.16,
)  # shares of an object's: the least, the most, and the most if it is tall
_CHEST_HIGH = 1.3 * HANDY
_BAND = 0.15  # of an object's height, on either side of the grip: the part that the hand is centred on
_BENT_FINGERS, _PALM_SPAN = 0.6, 0.6  # of their length, that hang down; of the palm's, on either side of its middle
_FELT = 0.02  # the furthest that a finger looks for a surface
_TWO_FOREARMS = math.radians(18)  # their slope
_LEAST_SPREAD, _ELBOW_AHEAD = 0.1, 0.06  # radians, of the upper arm
_BESIDE = 0.12  # above and below an object, skin counts as beside it
_HANGING = 0.08  # under the hips, from where it is beside the thighs; and the least over the floor
_NEAR_BELLY = 1.5 * _BELLY_AIR  # two hands bring it half the way in to this
_MOST_RAISED, _LONGEST_ARM = 0.6, 0.94  # of the upper arm, and of the whole
_RAISING = 1.2  # metres for each that the arm would be longer


@dataclass(frozen=True, eq=False)
class ObjectShape:
    """An object's surface, in the body's frame."""

    solids: Solids
    size: float  # the body's

    @cached_property
    def points(self) -> Reals:
        corners = self.solids.triangles.reshape(-1, 3)
        low, extent = corners.min(0), np.ptp(corners, axis=0)
        cell = max(float(extent.max()) / _SAMPLES, _FINEST * self.size)
        shape = tuple((np.ceil(extent / cell).astype(int) + 3).tolist())
        return np.concatenate([self.solids.samples(low - cell, shape, cell)[0], corners[:: 1 + len(corners) // 500]])

    @cached_property
    def axis(self) -> complex:
        """Across which it is narrowest."""
        return narrowest(flattened(self.solids.triangles.reshape(-1, 3)))

    @cached_property
    def extent(self) -> Reals:
        """Across, along and up."""
        seen = flattened(self.points) / self.axis
        return np.ptp(vectors(seen.real, seen.imag, self.points[:, 2]), axis=0)

    @cached_property
    def base(self) -> Reals:
        """Under its middle."""
        seen = flattened(self.points) / self.axis
        middle = complex(seen.real.min() + seen.real.max(), seen.imag.min() + seen.imag.max()) / 2 * self.axis
        return np.array([middle.real, middle.imag, self.points[:, 2].min()])

    @property
    def is_handy(self) -> bool:
        """Whether one hand is enough."""
        across, along, up = self.extent / self.size
        return bool(across <= (SPANNED * _EASY_SPAN if up < _LOW else ONE_HAND[0]) and along <= ONE_HAND[1])

    def load(self, hands: int) -> float:
        """From 0 to 1."""
        return float(min(_DENSITY * self.extent.prod() / self.size**3 / _FULL_LOAD[2 - hands], 1))


@dataclass(frozen=True, eq=False)
class Grip:
    sides: tuple[str, ...]
    wrists: Reals  # [hands, 3]
    turns: Reals  # [hands, 4]
    points: Reals  # some of the object's
    pitch: float  # of the fingers
    elbows: float  # radians by which they go out, round something wide

    @property
    def palms(self) -> Reals:
        """`[hands, 3]` the way that each faces."""
        return quaternion.rotate(self.turns, -_outward(self.sides)[:, None] * LEFT)

    @property
    def outward(self) -> float:
        """1 for the left hand, -1 for the right, and 0 for both."""
        return float(_outward(self.sides).sum())


def grip_on(
    stage: Stage, shape: ObjectShape, sides: tuple[str, ...], heading: float, floor: float
) -> tuple[Grip, Reals]:
    """From that direction, with its origin in the body's frame."""
    size = shape.size
    facing = quaternion.about(UP, heading)
    points = quaternion.rotate(quaternion.inverse(facing), shape.points - shape.base)
    across, _, tall = shape.extent
    over = float(shape.base[2] - floor)
    from_above = len(sides) == 1 and (tall < _LOW * size or across > ONE_HAND[0] * size)
    highest = _GRIP_HEIGHTS[2 if tall > _TALL * size else 1]
    height = float(np.clip(HANDY * size - over, _GRIP_HEIGHTS[0] * tall, highest * tall))
    if len(sides) == 2 and over + tall < _CHEST_HIGH * size:
        height = max(height, tall - _FROM_THE_TOP * size)
    pitch = float(np.interp((over + height) / size, *_PITCH))
    pitch = float(np.clip(pitch, *_TOP_PITCH)) if from_above else pitch
    outward = _outward(sides)
    roll = quaternion.about(UP, -outward * (math.pi / 2 * from_above))
    yaw = -outward * _INWARD * (len(sides) == 1)
    turns = quaternion.multiply(quaternion.from_angles(0.0, pitch - math.pi / 2, yaw), roll)
    level = points[np.abs(points[:, 2] - (tall if from_above else height)) < max(_BAND * tall, _HALF_HAND * size)]
    level = level if len(level) else points
    anchor = (level.min(0) + level.max(0)) / 2
    anchor[0] = min(anchor[0], level[:, 0].min() + _FROM_THE_BACK * size)
    wrists = np.array([_wrist(stage, points, anchor, *hand, from_above) for hand in zip(outward, turns, strict=True)])
    outermost = points[(points @ np.array(np.meshgrid(*[(-1, 0, 1)] * 3)).reshape(3, -1)).argmax(0)]
    shoulders = np.ptp(stage.body.neutral[stage.body.limb_joints[HANDS, 0], 1])
    elbows = float(np.interp((np.ptp(wrists[:, 1]) - shoulders) / size, *_ELBOWS))
    grip = Grip(sides, wrists - anchor, turns, outermost - anchor, pitch, elbows)
    return grip, shape.base + quaternion.rotate(facing, anchor)


def _wrist(stage: Stage, points: Reals, anchor: Reals, outward: float, turn: Reals, from_above: bool) -> Reals:
    """The palm comes toward the anchor until it meets the surface. The hand stays above what the object stands on."""
    size = stage.body.size
    physique = stage.physique
    palm, fingers, pad, half = (each * size for each in (physique.palm, physique.fingers, physique.pad, _HALF_HAND))
    body = stage.skin.body
    heel = body.neutral[body.index("hand", "L"), 1] - body.skin_of(("hand",), "L")[:, 1].min(initial=np.inf)
    pad = float(np.clip(heel - _HEEL_GIVE * size, pad, 2 * pad))  # the ball of the thumb is thicker than the palm
    thumbward, back, armward = quaternion.rotate(turn, np.array([FORWARD, outward * LEFT, UP]))
    wrist = anchor + _IN_THE_PALM * palm * armward
    if not from_above:
        lowest = wrist[2] - max(armward[2], 0) * (palm + _BENT_FINGERS * fingers) - abs(thumbward[2]) * half
        wrist = wrist + max(_AIR * size - lowest, 0) * UP
    seen = (points - wrist) @ np.array([thumbward, back, armward]).T
    beside = np.maximum(np.abs(seen[:, 0]) - half, np.abs(seen[:, 2] + palm / 2) - _PALM_SPAN * palm)
    wrist = wrist + (seen[beside <= max(beside.min(), 0) + _FINEST * size, 1].max() + pad) * back
    return wrist + max(_PINCH * size + pad - (wrist - palm * armward)[2], 0) * from_above * UP


def fingers_on(stage: Stage, side: str, wrist: Reals, turn: Reals, *meshes: Solids) -> Fingers:
    """Of a hand that is there, in the body's frame."""
    size = stage.body.size

    def gap(points: Reals) -> Reals:
        return np.min([mesh.gap(wrist + quaternion.rotate(turn, points), _FELT * size) for mesh in meshes], axis=0)

    return closed_hand(stage.body, side, stage.physique.fingers * size, gap)


def held_at(stage: Stage, grip: Grip) -> Reals:
    """The grip's origin, from the point between an upright body's shoulders: near, but clear of belly and thighs."""
    body = stage.skin.body
    size = body.size
    shoulders = body.neutral[body.limb_joints[HANDS, 0]]
    middle = shoulders.mean(0)
    upper, lower = body.limb_bones[:, HANDS].mean(1)
    slope = float(np.clip(grip.pitch + _FOREARM[0], *_FOREARM[1])) if grip.outward else _TWO_FOREARMS
    spread = max(body.arm_spread, _LEAST_SPREAD) * grip.outward
    elbow = upper * vectors(_ELBOW_AHEAD, math.sin(spread), -math.cos(spread))
    wrist = elbow + lower * vectors(math.cos(slope), 0.0, -math.sin(slope))
    held = wrist + grip.outward * abs(shoulders[0, 1] - middle[1]) * LEFT - grip.wrists.mean(0)
    points = middle + held + grip.points
    skin = body.skin_of(("pelvis", "spine", "breast", "thigh"))
    skin = skin[np.abs(skin[:, 2] - np.clip(skin[:, 2], points[:, 2].min(), points[:, 2].max())) < _BESIDE * size]
    front, flank = skin[:, 0].max(initial=0.0), np.abs(skin[:, 1]).max(initial=0.0)
    forward = max(front + _BELLY_AIR * size - points[:, 0].min(), 0.0)
    hanging = body.hips[2] - _HANGING * size - points[:, 2].min()
    if not grip.outward:
        nearer = min(front + _NEAR_BELLY * size - points[:, 0].min(), 0.0) / 2
        return held + (forward + nearer) * FORWARD + np.clip(hanging, 0, _MOST_RAISED * upper) * UP
    aside = max(flank + _BELLY_AIR * size - (grip.outward * points[:, 1]).min(), 0.0)
    held = held + (aside * grip.outward * LEFT if hanging > 0 or aside < forward else forward * FORWARD)
    held = held + max(_HANGING * size - points[:, 2].min(), 0.0) * UP
    arm = held + grip.wrists[0] - grip.outward * abs(shoulders[0, 1] - middle[1]) * LEFT
    return held + max(float(length(arm)) - _LONGEST_ARM * (upper + lower), 0.0) * _RAISING * UP


def trunk_room(stage: Stage) -> tuple[float, float]:
    """From the line between hips and shoulders: to the skin in front, and to where a wrist passes at the side."""
    body = stage.skin.body
    middle = (body.hips[0] + body.neutral[body.index("upper_arm", "L"), 0]) / 2
    flank = np.abs(body.skin_of(("pelvis", "thigh"))[:, 1]).max(initial=0.0) + _BELLY_AIR * body.size
    return float(body.skin_of(("spine", "breast"))[:, 0].max(initial=middle) - middle), float(flank)


def _outward(sides: tuple[str, ...]) -> Reals:
    return OUTWARD[[SIDES.index(side) for side in sides]]
