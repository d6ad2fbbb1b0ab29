"""A hand swings a door for as long as it can reach, and the door glides on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...maths import quaternion
from ...maths.arrays import UP, Reals, transformed, unit
from ...maths.signals import Resampler, ease
from ...motion import Event, Motion, Stretch
from ...reach.aims import Aim
from ...reach.fingers import Fingers, with_fingers
from ...reach.gaze import look
from ...reach.limbs import place_hand
from ..stage import Gesture
from .bend import leaning

# Metres and seconds, on the standard leg.
RATE = 15  # a second
REACHING = 0.85
LEAN = math.radians(17)  # of the chest
_TWIST = math.radians(12)
_GRASPING = 0.15
_LETTING_GO = 0.6
_CLOSING = 0.3
_AWAY = np.array([-0.12, 0.15, 0.07])  # from where a left hand comes, as the body faces
_ROUND_THE_EDGE = 0.18
_WRIST_FOLLOWS = 0.8  # the share of the door's turn that the hand takes; for the rest it turns on the handle
_FIRM_REACH = 0.92  # of the arm's length; beyond, the fingers give
_HEAD_SHARE = 0.45
_LOOKING, _RAISING = 0.01, 0.8  # the shares of the reach in which the look and the arm take over


@dataclass(eq=False)
class Opening(Gesture):
    prop: str = field()
    side: str
    hinge: Reals
    point: Reals  # that the hand holds, before the door moves
    wrist: Reals  # from there
    turn: Reals  # of the hand
    heading: float
    start: float
    tempo: float
    placement: Reals  # [4, 4] of the body's frame in the world
    before: Reals  # [4, 4] as `Stage.left` had the door
    pulls: bool
    swing: Reals = field(default_factory=lambda: np.zeros(1))  # its angles from when it moves, at `RATE`
    lets_go: float = math.inf
    through: float = math.inf  # when the body is
    fingers: Fingers = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.hands = (self.side,)

    @property
    def touches(self) -> float:
        return self.start + REACHING * self.tempo

    @property
    def moves(self) -> float:
        return self.touches + _GRASPING * self.tempo

    @property
    def end(self) -> float:
        return self.lets_go + _LETTING_GO * self.tempo

    @property
    def stretches(self) -> Sequence[Stretch]:
        return (Stretch("open", self.start, self.through),)

    @property
    def events(self) -> Sequence[Event]:
        return Event(self.moves, "take", f"hand.{self.side}"), Event(self.lets_go, "release", f"hand.{self.side}")

    @property
    def _outward(self) -> float:
        return 1.0 if self.side == "L" else -1.0

    def angles(self, times: Reals) -> Reals:
        ticks = (times - self.moves) * RATE / self.tempo
        return Resampler(ticks.clip(0, len(self.swing) - 1), len(self.swing))(self.swing)

    def swung(self, angles: Reals) -> Reals:
        """`[..., 4, 4]` in the body's frame."""
        turn = quaternion.about(UP, angles)
        return quaternion.to_transform(turn, self.hinge - quaternion.rotate(turn, self.hinge))

    def in_the_world(self, angles: Reals) -> Reals:
        return self.placement @ self.swung(angles) @ np.linalg.inv(self.placement) @ self.before

    def wrists(self, angles: Reals) -> tuple[Reals, Reals]:
        """The wrist and its rotation, with the door at these angles."""
        follow = quaternion.about(UP, _WRIST_FOLLOWS * angles)
        points = transformed(self.swung(angles), np.tile(self.point, (len(angles), 1)))
        wrists = np.add(points, quaternion.rotate(follow, self.wrist), dtype=float)
        return wrists, quaternion.multiply(follow, self.turn)

    def leant(self, motion: Motion) -> Motion:
        share = self._share(motion.times, 1.0)
        return leaning(motion, LEAN * share, -self._outward * _TWIST * share)

    def pose(self, motion: Motion) -> Motion:
        times = motion.times
        wrists, turns = self.wrists(self.angles(times))
        watching = ease((times - self.start) / (REACHING * self.tempo / 2))
        watching *= ease((self.moves - times) / (_LETTING_GO * self.tempo) + 1)
        gaze = Aim(wrists, _HEAD_SHARE * watching * self._share(times, _LOOKING), most=_HEAD_SHARE)
        motion = look(self.leant(motion), gaze, 1.0, np.zeros(len(times)))
        away = quaternion.rotate(quaternion.about(UP, motion.heading), _AWAY * [1, self._outward, 1] * motion.body.size)
        wrists = wrists + (1 - self._share(times, 1.0))[:, None] * away
        if self.pulls:  # the hand comes off round the edge, which is about to pass it
            outward = unit((wrists - self.hinge) * [1, 1, 0]) * _ROUND_THE_EDGE * motion.body.size
            wrists += ease((times - min(self.lets_go, times[-1])) / (_LETTING_GO * self.tempo / 2))[:, None] * outward
        motion = place_hand(motion, self.side, Aim(wrists, self._share(times, _RAISING), hand=turns), _FIRM_REACH)
        closing = _CLOSING * self.tempo
        closed = ease((times - self.touches) / closing + 1)
        closed *= ease((min(self.lets_go, times[-1]) - times) / closing + 1.5)
        return with_fingers(motion, self.fingers, closed)

    def _share(self, times: Reals, part: float) -> Reals:
        """From 0 to 1 in that part of the reach, and back as it lets go."""
        leaving = ease((times - min(self.lets_go, times[-1])) / (_LETTING_GO * self.tempo))
        return ease((times - self.start) / (part * REACHING * self.tempo)) * (1 - leaving)

    def move(self, motion: Motion, matrices: Reals) -> Reals:
        is_shut = motion.times[:, None, None] < self.moves
        return np.where(is_shut, matrices, self.in_the_world(self.angles(motion.times)))
