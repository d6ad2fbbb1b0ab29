"""A standing body that sinks, leans and turns over its planted feet."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...body.body import OUTWARD, SIDES
from ...body.kinematics import leg_joints
from ...maths import quaternion
from ...maths.arrays import FORWARD, LEFT, UP, Reals, cross, unit, vectors
from ...maths.plane import ahead, raised
from ...maths.signals import mix, ramp
from ...motion import Motion
from ...motion.editing import Feet, planted, sampled, within_reach
from ..stage import Stage

# Shares of the trunk's lean, at the pelvis, the chest and the head.
_LEAN = 0.62, 1.22, 0.5
_SLUMP = -1.0, 0.45, 0.0  # and of a slump
_TWIST = 0.3, 1.0, 0.3
_STEADIED = np.array([0.8, 0.0, 0.9])  # the shares of the gait's roll, pitch and yaw that a calm spine loses
_PLUMB = 1.3  # radians that the arms swing forward with each of lean, so that they hang before the thighs
_ARM_ROOM = 0.16  # and outward, past the knees
_SOFT_KNEES = 0.006  # metres, on the standard leg, that calm hips are lower
_SOFTNESS = 1e-4, 0.012  # of the legs' reach: as the gait has it, and what calm adds
_AHEAD_OF_THE_ANKLES = 0.03  # metres, of calm hips
_SQUATTING = 3.0  # radians of lean that a drop of a leg's length counts as, for that room
_LEVEL_HEAD = 0.7  # the share of a spine's lean that the neck takes back


class Bend(NamedTuple):
    """Each is a number or `[frames]`, in metres and radians. All zero leaves the gait as it is."""

    calm: Reals | float = 0.0  # from 0 to 1: how far the hips leave the gait's sway for the middle of the stand
    back: Reals | float = 0.0
    drop: Reals | float = 0.0
    lean: Reals | float = 0.0
    twist: Reals | float = 0.0  # of the chest, to the left
    slump: Reals | float = 0.0  # the pelvis rolls back, and the spine rounds
    heels: Reals | float = 0.0  # how far they rise
    splay: Reals | float = 0.0  # of the knees

    def times(self, share: Reals) -> "Bend":
        return Bend(*(share * part for part in self))


@dataclass(frozen=True, eq=False)
class Stand:
    """The gait at rest."""

    pose: Motion  # one frame

    @property
    def place(self) -> Reals:
        return self.pose.travel[0]

    @property
    def heading(self) -> float:
        return float(self.pose.heading[0])

    @property
    def forward(self) -> Reals:
        return raised(ahead(self.heading), 0.0)

    @cached_property
    def hips(self) -> Reals:
        """The point between them, without any sway."""
        body = self.pose.body
        ankles = Feet.of(self.pose).ankles[0]
        height = self.pose.positions[0, leg_joints(body)[0], 2].mean() - _SOFT_KNEES * body.size
        return np.array([*ankles.mean(0)[:2], height]) + _AHEAD_OF_THE_ANKLES * body.size * self.forward

    def rough(self, stage: Stage) -> "Stand":
        return Stand(stage.rough(self.pose))

    def held(self, frames: int) -> Motion:
        return sampled(self.pose, np.zeros(frames, int))

    def bent(self, bend: Bend) -> Motion:
        """A frame for each entry of the bend."""
        return bent(self.held(np.broadcast(*bend).size), self, bend)


def bent(motion: Motion, stand: Stand, bend: Bend) -> Motion:
    body = motion.body
    calm, back, drop, lean, twist, slump, heels, splay = (np.broadcast_to(part, len(motion.times)) for part in bend)
    thighs = leg_joints(body)[0]
    local = _trunk(motion, calm, lean, twist, slump)
    knees_out = quaternion.about(UP, splay[:, None] * OUTWARD[2:])
    local[:, thighs] = quaternion.relative(local[:, :1], quaternion.multiply(knees_out, motion.rotations[:, thighs]))
    _let_arms_hang(motion, local, _PLUMB * lean, _ARM_ROOM * calm * ramp(_SQUATTING * drop / body.leg + lean))
    hips = mix(motion.positions[:, thighs].mean(1), stand.hips, calm[:, None])
    hips -= back[:, None] * stand.forward + drop[:, None] * UP
    pelvis = hips + quaternion.rotate(local[:, 0], body.neutral[0] - body.hips)
    feet = _on_their_balls(motion, heels, local)
    softness = (_SOFTNESS[0] + _SOFTNESS[1] * calm) * body.size
    return planted(within_reach(replace(motion, pelvis=pelvis, local=local), feet, softness), feet)


def leaning(motion: Motion, lean: Reals, twist: Reals) -> Motion:
    """Only the spine, so the legs may be doing anything."""
    body = motion.body
    local = motion.local.copy(order="K")
    below = motion.rotations[:, 0]
    facing = quaternion.about(UP, motion.heading)
    spine = body.chain("spine")
    for joint, share in zip(spine, np.linspace(0, 1, len(spine) + 1)[1:], strict=True):
        turn = quaternion.rotate(facing, vectors(0.0, share * lean, share * twist))
        rotation = quaternion.multiply(quaternion.from_vector(turn), motion.rotations[:, joint])
        local[:, joint] = quaternion.relative(below, rotation)
        below = rotation
    _let_arms_hang(motion, local, lean, lean / 2)
    above = (*body.chain("neck"), body.index("head"))[0]
    upright = quaternion.relative(below, motion.rotations[:, above])
    local[:, above] = quaternion.slerp(local[:, above], upright, _LEVEL_HEAD)
    return replace(motion, local=local)


def _let_arms_hang(motion: Motion, local: Reals, forward: Reals, outward: Reals) -> None:
    for side, sign in zip(SIDES, OUTWARD, strict=False):
        arm = motion.body.index("upper_arm", side)
        local[:, arm] = quaternion.multiply(quaternion.from_angles(sign * outward, -forward, 0.0), local[:, arm])


def _trunk(motion: Motion, calm: Reals, lean: Reals, twist: Reals, slump: Reals) -> Reals:
    """The local rotations. The head keeps the gait's glances, and the chest its breath."""
    body = motion.body
    spine = body.chain("spine")
    neck = (*body.chain("neck"), body.index("head"))
    along = np.append(np.linspace(0, 1, len(spine) + 1), np.linspace(1, 2, len(neck) + 1)[1:])
    facing = quaternion.about(UP, motion.heading)
    local = motion.local.copy(order="K")
    below = quaternion.IDENTITY
    for joint, place in zip((0, *spine, *neck), along, strict=True):
        leans, twists, slumps = (np.interp(place, (0, 1, 2), shares) for shares in (_LEAN, _TWIST, _SLUMP))
        steadied = np.array([1.0, 0.0, 1.0]) if joint == 0 else _STEADIED * min(2 - place, 1)
        own = quaternion.to_vector(quaternion.relative(facing, motion.rotations[:, joint]))
        own = quaternion.from_vector(own * (1 - calm[:, None] * steadied))
        added = quaternion.multiply(
            quaternion.about(LEFT, leans * lean + slumps * slump), quaternion.about(UP, twists * twist)
        )
        rotation = quaternion.multiply(facing, quaternion.multiply(added, own))
        local[:, joint] = quaternion.relative(below, rotation)
        below = rotation
    return local


def _on_their_balls(motion: Motion, heels: Reals, local: Reals) -> Feet:
    """The feet with their heels raised. It bends the toes in `local`, so that those stay as they lie."""
    body = motion.body
    feet = Feet.of(motion)
    axis = unit(cross(UP, quaternion.rotate(feet.rotations, FORWARD)))
    feet = feet.on_their_balls(body, axis, heels[:, None])
    for row, side in enumerate(SIDES if body.has_toes else ()):
        toe = body.index("toe", side)
        local[:, toe] = quaternion.relative(feet.rotations[:, row], motion.rotations[:, toe])
    return feet
