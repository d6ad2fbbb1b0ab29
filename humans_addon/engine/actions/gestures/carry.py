"""The hands, from their reach for an object until they have let it go. The object is rigid in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...body.body import FEET, HANDS, SIDES
from ...body.kinematics import leg_joints
from ...maths import quaternion
from ...maths.arrays import FORWARD, LEFT, UP, Reals, length, unit, vectors
from ...maths.signals import ease, mix, soft_positive
from ...motion import Event, Motion
from ...reach.aims import Aim
from ...reach.fingers import Fingers, open_hand, resting_hand, with_fingers
from ...reach.limbs import place_hand
from ...scene.world import Movement
from ..stage import Gesture
from .grip import Grip
from .stoop import Stoop

# Metres and seconds, on the standard leg.
_EARLY = 0.2  # before the trunk, that the elbow begins to bend
_RAISING = 0.55  # the share of a reach in which the arm leaves the gait
_LIFT = 0.07  # by which the way to the place arches over it
_LEVEL = 0.14  # and from how far it comes in
_APART = 0.04  # of the palms from the object, until they close
_CLOSING = 0.35
_EMPTY_TUCK = 0.17  # an empty hand comes up by the hip, clear of a table's edge
_TUCK_ASIDE = 0.35  # metres outward for each that it keeps back
_TUCKED = 0.9  # seconds beyond a stoop in which it does
_CHEST_AIR = 0.02
_LEG_ROOM = 0.085  # from a thigh's bone
_SETTING_DOWN = 0.4  # the share of the way to the place, in which the legs have no say
_LONGEST = 0.93, 0.985  # of an arm's length: on the way, and at the place
_SOFTNESS = 0.09, 0.01
_EXACT = 6  # the power of the way's share by which the one becomes the other
_STOOPED = np.array([0.0, 0.0, 0.15])  # what a level trunk adds to where it is held, which keeps that off the knees
_ELBOW_LEAD = 1.6  # times as soon as the hand, that an elbow is raised
_ALONG_THE_THIGH = 0.4, 0.7, 1.0  # shares of it that are kept out of the object


@dataclass(eq=False)
class Carry(Gesture):
    prop: str = field()
    grip: Grip
    held: Reals  # the grip's origin from between the shoulders, as they face
    take: Stoop
    load: float
    chest: float  # metres from the line between hips and shoulders to the skin in front
    flank: float  # and from its middle to where a wrist passes the hip
    lay: Stoop | None = None
    fingers: Fingers = field(default_factory=dict)
    in_hand: Reals = field(default_factory=lambda: np.eye(4))  # from the prop at time 0 to the first hand's axes
    left: Reals = field(default_factory=lambda: np.eye(4))  # as `Stage.left`, once it is laid down
    bearer: Movement | None = None  # of what it is laid on

    def __post_init__(self) -> None:
        self.hands = self.grip.sides
        self.start = max(self.take.start - _EARLY * self.take.tempo, self.take.earliest)

    @property
    def end(self) -> float:
        return math.inf if self.lay is None else self.lay.end + _EARLY * self.lay.tempo

    @property
    def taken(self) -> float:
        return self.take.leaves

    @property
    def released(self) -> float:
        return math.inf if self.lay is None else self.lay.touches

    @property
    def events(self) -> Sequence[Event]:
        moments = ("take", self.taken), ("release", self.released)
        return [Event(time, kind, f"hand.{side}") for kind, time in moments for side in self.hands]

    def pose(self, motion: Motion) -> Motion:
        times = motion.times
        take, lay = self.take, self.lay
        size = motion.body.size
        weight = ease((times - self.start) / (mix(take.start, take.touches, _RAISING) - self.start))
        near = ease((times - take.touches) / (_CLOSING * take.tempo) + 1)
        closed = ease((times - take.leaves) / (_CLOSING * take.tempo) + 1)
        if lay:
            weight = weight * ease((self.end - times) / (self.end - mix(lay.end, lay.leaves, _RAISING)))
            near = near * ease((lay.leaves - times) / (_CLOSING * lay.tempo) + 1)
            closed = closed * ease((lay.touches - times) / (_CLOSING * lay.tempo) + 1)
        origin, facing = self.path(motion)
        elbows = self.grip.elbows + sum(stoop.elbow * ease(_ELBOW_LEAD * stoop.share(times)) for stoop in self._stoops)
        is_empty = (times < take.touches) | (times > self.released)
        there = np.max([stoop.share(times) for stoop in self._stoops], axis=0)
        for side, wrist, turn, palm in zip(self.hands, self.grip.wrists, self.grip.turns, self.grip.palms, strict=True):
            aside = max(self.flank - abs(wrist[1]), 0.0) * (not self.grip.outward)  # two hands go by the hips
            apart = _APART * size * (1 - near) + aside * is_empty * (1 - there)
            point = origin + quaternion.rotate(facing, wrist - apart[:, None] * palm)
            motion = place_hand(motion, side, Aim(point, weight, hand=quaternion.multiply(facing, turn), elbow=elbows))
            hand = open_hand if self.grip.outward else resting_hand
            motion = with_fingers(motion, hand(motion.body, side), weight**2)
        return with_fingers(motion, self.fingers, closed if self.grip.outward else weight**2)  # two hands only press

    def path(self, motion: Motion) -> tuple[Reals, Reals]:
        """The grip's origin and its rotation, on each frame."""
        body = motion.body
        times = motion.times
        chest = motion.rotations[:, body.chain("spine")[-1]]
        left = quaternion.rotate(chest, LEFT)
        yaw = np.arctan2(-left[:, 0], left[:, 1])
        stooped = np.maximum(-quaternion.rotate(chest, FORWARD)[:, 2:], 0) ** 2
        tuck = self._tuck(times)[:, None] * (FORWARD - _TUCK_ASIDE * self.grip.outward * LEFT)
        held = quaternion.rotate(quaternion.about(UP, yaw), self.held + body.size * stooped * _STOOPED - tuck)
        hoist = np.sum([stoop.hoist * self._near(stoop, times) for stoop in self._stoops], axis=0)
        origin = motion.positions[:, body.limb_joints[HANDS, 0]].mean(1) + held + hoist[:, None] * UP
        is_free = np.ones(len(times))
        for stoop in self._stoops:
            share = stoop.share(times)
            is_free *= ease((1 - share) / _SETTING_DOWN)
            origin = _arc(origin, stoop, share[:, None], body.size)
            yaw = yaw + share * np.angle(np.exp(1j * (stoop.heading - yaw)))
        facing = quaternion.about(UP, yaw)
        if not self.grip.outward:  # two empty hands pass outside the knees
            is_free *= (times > self.take.touches) & (times < self.released)
        for pushed in (self._off_the_chest, self._off_the_legs):
            origin = origin + is_free[:, None] * pushed(motion, origin, facing)
        return origin + self._toward_the_shoulders(motion, origin, facing), facing

    def _toward_the_shoulders(self, motion: Motion, origin: Reals, facing: Reals) -> Reals:
        """As far as keeps the elbows from locking, where the body rises sooner than the hands."""
        body = motion.body
        rows = [SIDES.index(side) for side in self.hands]
        wrists = origin[:, None] + quaternion.rotate(facing[:, None], self.grip.wrists)
        arms = motion.positions[:, body.limb_joints[rows, 0]] - wrists
        there = np.max([stoop.share(motion.times) for stoop in self._stoops], axis=0)[:, None] ** _EXACT
        full = body.limb_bones[:, rows].sum(0)
        excess = soft_positive(length(arms) / full - mix(*_LONGEST, there), mix(*_SOFTNESS, there))
        return np.mean(unit(arms) * (excess * full)[..., None], axis=1)

    def _off_the_legs(self, motion: Motion, origin: Reals, facing: Reals) -> Reals:
        """As far forward and up as keeps the thighs and the knees out of its lower rear edge."""
        body = motion.body
        thighs, shins, _ = leg_joints(body)
        legs = np.concatenate(
            [mix(motion.positions[:, thighs], motion.positions[:, shins], share) for share in _ALONG_THE_THIGH], axis=1
        )
        legs = quaternion.rotate(quaternion.inverse(facing)[:, None], legs - origin[:, None])
        points = np.concatenate([self.grip.points, self.grip.wrists])
        low, high = points.min(0), points.max(0)
        room = _LEG_ROOM * body.size
        ahead, up = (legs[..., axis] + room - low[axis] for axis in (0, 2))
        is_across = ease(1.5 + np.minimum(legs[..., 1] - low[1], high[1] - legs[..., 1]) / room)
        needs = is_across * soft_positive(ahead - soft_positive(ahead - up, room), room / 2)
        return quaternion.rotate(facing, (needs**4).sum(1, keepdims=True) ** 0.25 * (FORWARD + UP))

    def _off_the_chest(self, motion: Motion, origin: Reals, facing: Reals) -> Reals:
        """As far forward as keeps a trunk that leans over it out of its upper rear edge."""
        body = motion.body
        hips, shoulders = (motion.positions[:, body.limb_joints[limbs, 0]].mean(1) for limbs in (FEET, HANDS))
        low, high = self.grip.points.min(0), self.grip.points.max(0)
        hips, shoulders = (quaternion.rotate(quaternion.inverse(facing), each - origin) for each in (hips, shoulders))
        spine = shoulders - hips
        edge = np.array([low[0], 0.0, high[2]]) - hips
        before = (edge[:, 0] * spine[:, 2] - edge[:, 2] * spine[:, 0]) / length(spine)
        need = soft_positive(self.chest + _CHEST_AIR * body.size - before, _LEG_ROOM * body.size / 4)
        need *= not self.grip.outward
        return quaternion.rotate(facing, need[:, None] * unit(vectors(spine[:, 2], 0.0, -spine[:, 0])))

    @property
    def _stoops(self) -> list[Stoop]:
        return [stoop for stoop in (self.take, self.lay) if stoop]

    def _near(self, stoop: Stoop, times: Reals) -> Reals:
        """1 in a stoop, and in the steps up to it and away."""
        seconds = _TUCKED * stoop.tempo
        first = max(stoop.start - 2 * seconds, stoop.earliest)
        return ease((times - first) / (seconds + _EARLY * stoop.tempo)) * ease((stoop.end - times) / seconds + 2)

    def _tuck(self, times: Reals) -> Reals:
        """It changes only at the bottom of a stoop, where it does not show."""
        empty = np.where(times < self.take.touches, self.take.empty_tuck, self._stoops[-1].empty_tuck)
        empty = np.maximum(empty, _EMPTY_TUCK * self.take.stand.pose.body.size)
        tuck = np.max([stoop.tuck * self._near(stoop, times) for stoop in self._stoops], axis=0)
        return np.where((times < self.take.touches) | (times > self.released), np.maximum(tuck, empty), tuck)

    def move(self, motion: Motion, matrices: Reals) -> Reals:
        times = motion.times[:, None, None]
        hand = motion.body.index("hand", self.hands[0])
        in_body = quaternion.to_transform(motion.rotations[:, hand], motion.positions[:, hand])
        carried = motion.body.placement.matrix @ in_body
        left = self.left if self.bearer is None else self.bearer.at(motion.times) @ self.left
        return np.where(times < self.taken, matrices, np.where(times < self.released, carried @ self.in_hand, left))

    def hand_at(self, stoop: Stoop, index: int = 0) -> tuple[Reals, Reals]:
        """A wrist and its rotation, at the bottom of that stoop."""
        facing = quaternion.about(UP, stoop.heading)
        wrist = stoop.point + quaternion.rotate(facing, self.grip.wrists[index])
        return wrist, quaternion.multiply(facing, self.grip.turns[index])


def _arc(held: Reals, stoop: Stoop, share: Reals, size: float) -> Reals:
    """A cubic Bezier curve, which first rises to the place's height and then comes in over it."""
    over = stoop.point + _LIFT * size * UP
    risen = held + soft_positive(over[2] - held[:, 2:], _LIFT * size) * UP
    before = over - max(_LEVEL * size, stoop.tuck) * quaternion.rotate(quaternion.about(UP, stoop.heading), FORWARD)
    rest = 1 - share
    return rest**3 * held + 3 * rest**2 * share * risen + 3 * rest * share**2 * before + share**3 * stoop.point
