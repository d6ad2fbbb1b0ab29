"""A move as an animator would block it out: contacts, and a few keys between them.

Moves are written for a body that is over its left foot as they begin, and mirrored for the right.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ...body.body import FEET, HANDS, OUTWARD
from ...body.physique import Physique
from ...maths.arrays import Point, Reals
from ...navigation.lane import Lane
from ...solve.stance import BEND, NOD, PITCH, ROLL, SWIVEL, TWIST, YAW
from ...solve.trajectory import HANDS_AT

LEFT_HAND, RIGHT_HAND = HANDS
LEFT_FOOT, RIGHT_FOOT = FEET
ANGLES = {"yaw": YAW, "pitch": PITCH, "roll": ROLL, "bend": BEND, "twist": TWIST, "nod": NOD}
MIRRORED = "yaw", "roll", "twist"

TRACK = 0.08  # metres from the middle to a foot
WIDEST, WALL_ROOM = 0.5, 0.14  # metres that a limb goes to its side, and keeps from a wall there
SLIM_SPREAD = 0.06  # in lengths of the arm: the room that the keys leave between a hanging hand and its thigh
TOE_OUT = 0.08  # radians
OUT_OF_REACH = 0.3  # metres under an overhang
ON_THE_WALL = 0.7, 1.0  # radians that the heel is off a wall, as the foot meets it and as it leaves


@dataclass(frozen=True)
class Touch:
    limb: int
    start: float
    end: float
    point: Point  # under a foot's ball, or a palm's middle
    yaw: float
    slope: float = 0.0  # radians, front down; a foot on a wall has minus a right angle
    heel: tuple[float, float] = (0.0, 0.7)  # radians that a foot's heel is up as it lands, and as it leaves

    @property
    def is_on_a_wall(self) -> bool:
        return self.slope == -math.pi / 2


class Sketch:
    """A move begins at `time` and `speed`, in mid-stance, and leaves them as they are at its end."""

    def __init__(self, lane: Lane, physique: Physique, touches: list[Touch], speed: float, haste: float) -> None:
        """The last touch is of the foot that bears it."""
        self.lane = lane
        self.height = float(physique.body.hips[2])  # of the hips of the upright body
        self.touches = touches
        self.speed = speed
        self.haste = haste  # a factor on the pace of whatever is not a flight
        self.time = 0.0
        self.running = False  # it has come onto this foot through the air
        self.owed = 0.0  # seconds that the free foot needs, beyond those of a usual swing
        self.low = 0.0  # metres by which the body is lower than its gait
        self.skew = 0.0  # of the edge that places are measured from: see `Section`
        self.keys: dict[int, dict[float, float]] = defaultdict(dict)  # by part of the state, and time
        self.passes: dict[int, dict[float, Reals]] = defaultdict(dict)  # by foot: where it is in the air
        self._spread = max(math.sin(physique.body.arm_spread) - SLIM_SPREAD, 0.0)
        self._side = float(OUTWARD[touches[-1].limb])

    @property
    def stance(self) -> tuple[float, float]:
        """How far along and how high the left foot's latest touch is."""
        x, y, z = self._latest(LEFT_FOOT).point
        return x - self.skew * y, z - float(self.lane.relief(x))

    @property
    def standing(self) -> Touch:
        return self._latest(LEFT_FOOT)

    def mirror(self) -> None:
        """From now on left and right change places."""
        self._side = -self._side

    def pose(self, time: float, x: float, z: float, y: float = 0.0, **angles: float) -> None:
        """The hips, with any of `ANGLES`. The trunk is square and upright unless they say otherwise."""
        self.time = time
        self._key(time, 0, self._point(x, y, z))
        angles = {"nod": -(angles.get("pitch", 0.0) + angles.get("bend", 0.0)) / 2} | angles
        for name, part in ANGLES.items():
            self._key(time, part, (angles.get(name, 0.0) * (self._side if name in MIRRORED else 1),))

    def arm(self, time: float, hand: int, forward: float, out: float, up: float) -> None:
        """From its shoulder, in lengths of the arm."""
        own = self._own(hand)
        self._key(time, HANDS_AT.start + 3 * own, (forward, OUTWARD[own] * (out - self._spread * min(up, 0.0)), up))

    def arms(self, time: float, forward: float, out: float, up: float) -> None:
        for hand in HANDS:
            self.arm(time, hand, forward, out, up)

    def swivel(self, time: float, limb: int, angle: float) -> None:
        self._key(time, SWIVEL.start + self._own(limb), (angle,))

    def leg(self, time: float, foot: int, x: float, z: float, y: float | None = None) -> None:
        """Where a foot in the air passes."""
        self.passes[self._own(foot)][time] = np.array(self._point(x, self._track(foot, y), z))

    def lift(self, time: float, foot: int, heel: float | None = None) -> None:
        touch = self._latest(foot)
        heels = touch.heel if heel is None else (touch.heel[0], heel)
        self.touches[self.touches.index(touch)] = replace(touch, end=time, heel=heels)

    def plant(
        self, time: float, foot: int, x: float, z: float, y: float | None = None, yaw: float = 0.0, heel: float = 0.0
    ) -> None:
        """On the ground near the height `z`."""
        turned = self._side * (yaw + OUTWARD[foot] * TOE_OUT)
        point, slope = self.lane.footing(self._point(x, self._track(foot, y), z), turned)
        self.touches.append(Touch(self._own(foot), time, math.inf, point, turned, slope, (heel, Touch.heel[1])))

    def kick(
        self, start: float, end: float, foot: int, x: float, z: float, y: float, face: float, yaw: float = 0.0
    ) -> None:
        """The ball of a foot against a wall that is `face` further along than `x`. Where there is none, it dangles."""
        if face * math.cos(yaw) > OUT_OF_REACH:
            self.leg((start + end) / 2, foot, x + face / 3, z - 0.3, y)
        else:
            point = self._point(x + face, y, z)
            self.touches.append(Touch(self._own(foot), start, end, point, self._facing(yaw), -math.pi / 2, ON_THE_WALL))

    def press(self, start: float, end: float, hand: int, x: float, z: float, y: float, yaw: float = 0.0) -> None:
        """A palm flat on top of something."""
        point, _ = self.lane.footing(self._point(x, y, z), self._facing(yaw))
        self.touches.append(Touch(self._own(hand), start, end, point, self._facing(yaw)))

    def _point(self, x: float, y: float, z: float) -> Point:
        """Between close walls all is narrower, and on a slope all goes with the ground."""
        y *= self._side
        y *= min((self.lane.walls[y < 0] - WALL_ROOM) / WIDEST, 1.0) if abs(y) > 2 * TRACK else 1.0
        x += self.skew * y
        return x, y, z + float(self.lane.relief(x))

    def _facing(self, yaw: float) -> float:
        return self._side * yaw - math.atan(self.skew)

    def _track(self, foot: int, y: float | None) -> float:
        return OUTWARD[foot] * TRACK if y is None else y

    def _own(self, limb: int) -> int:
        return limb if self._side > 0 else limb ^ 1

    def _latest(self, limb: int) -> Touch:
        return next(touch for touch in reversed(self.touches) if touch.limb == self._own(limb))

    def _key(self, time: float, first: int, values: tuple[float, ...]) -> None:
        for part, value in enumerate(values, first):
            self.keys[part][time] = value
