"""How each bone must move, and the pose channels that make Blender move it so.

Everything is in the body's canonical frame. A `BoneMove` carries a bone from its rest pose. With `R` its rest matrix,
Blender poses it at `parent's move @ R @ basis`, so `basis = inverse(R) @ inverse(parent's move) @ move @ R`.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...engine.body.body import BELOW, TWISTS, Body, Placement
from ...engine.errors import RigError
from ...engine.maths import quaternion
from ...engine.maths.arrays import UP, Indices, Reals
from ...engine.motion import Motion
from ...engine.motion.editing import moved, sampled
from ..rig.character import Character

ALONG_BONE = np.array([0.0, 1.0, 0.0])  # in its own space
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])
_ON_JOINT = 1e-6  # metres


@dataclass(frozen=True, eq=False)
class BoneMove:
    """Turns and scales about the rest point `anchor`, and takes that to `position`. One frame stands for all."""

    rotation: Reals  # [frames, 4]
    anchor: Reals  # [3]
    position: Reals  # [frames, 3]
    scale: Reals = field(default_factory=lambda: np.ones((1, 1)))  # [frames, 1]

    def carry(self, point: Reals) -> Reals:
        if point.ndim == 1 and len(self.position) >= len(self.rotation) and (point == self.anchor).all():
            return self.position
        return self.position + self.scale * quaternion.rotate(self.rotation, point - self.anchor)

    def through(self, point: Reals, position: Reals) -> "BoneMove":
        """The same turn, shifted so that it takes `point` to `position`."""
        return replace(self, anchor=point, position=position)


STILL = BoneMove(quaternion.IDENTITY[None], np.zeros(3), np.zeros((1, 3)))


@dataclass(frozen=True, eq=False)
class Pose:
    """One bone's or object's channels, each over all frames or as one row. The default is the rest pose."""

    rotation: Reals = field(default_factory=lambda: STILL.rotation)
    location: Reals = field(default_factory=lambda: STILL.position)
    scale: Reals = field(default_factory=lambda: STILL.scale)


AT_REST = Pose()


def root_bone(character: Character) -> str | None:
    """The topmost bone above the trunk, through parents and the constraints that stand for them."""
    skeleton = character.skeleton
    line = [character.base_bone]
    for bone in line:  # grows as it goes
        above = next(iter(skeleton.hierarchy.ancestors(bone)), skeleton.holders.get(bone))
        line += [above] if above and above not in line else []
    return line[-1] if len(line) > 1 else None


def rebased(motion: Motion, placement: Placement) -> Motion:
    """The same poses in the world, in the canonical frame of another placement."""
    own = motion.body.placement
    if own is placement:
        return motion
    motion = moved(motion, own.heading - placement.heading, placement.from_world(own.origin))
    return replace(motion, body=replace(motion.body, placement=placement))


class RestPose:
    """A character's bones as they rest, in its body's canonical frame."""

    def __init__(self, character: Character, body: Body | None = None) -> None:
        self.character = character
        self.body = body or character.body
        self.bones: Any = character.armature.data.bones
        self.index = character.skeleton.hierarchy.index
        placement = self.body.placement
        self.axes = quaternion.relative(placement.rotation, quaternion.of_transform(character.world))  # the armature's
        self.unit = placement.scale / np.linalg.norm(character.world[:3, 0])  # armature units per metre
        self._heads = placement.from_world(character.skeleton.heads)
        self._rests = quaternion.multiply(self.axes, quaternion.of_axes(character.rests))
        self._scales = np.linalg.norm(character.rests[:, :3, 1], axis=1).round(4)

    def head(self, bone: str) -> Reals:
        return self._heads[self.index[bone]]

    def rest(self, bone: str) -> Reals:
        return self._rests[self.index[bone]]

    def inherited_size(self, name: str) -> float:
        """The scale of the space in which the bone's location counts, from the sizes given in Pose Mode."""
        if parent := self.bones[name].parent:
            return float(self._scales[self.index[parent.name]])
        return float(self._scales[self.index[name]]) / self.character.stature.even_sizes.get(name, 1.0)


class Poser(RestPose):
    """A motion on one armature. `carrier` is what takes the travel: "hips", "root" or "object".

    It goes under the body, or with `in_tow` sets out from its own place, however far the body starts from that.
    """

    def __init__(self, character: Character, motion: Motion, carrier: str = "hips", in_tow: bool = False) -> None:
        super().__init__(character, motion.body)
        self.motion = motion
        self.carrier = carrier
        start, facing = (motion.travel[0], motion.heading[0]) if in_tow else (np.zeros(3), 0.0)
        self.travel = BoneMove(quaternion.about(UP, motion.heading - facing), start, motion.travel)
        self._moves: dict[int, BoneMove] = {}

    @property
    def base(self) -> BoneMove:
        """The armature object's move."""
        return self.travel if self.carrier == "object" else STILL

    @property
    def carrier_bone(self) -> str | None:
        """What carries the whole rig: its root bone, "" for the object, or None if only the hips travel."""
        return root_bone(self.character) if self.carrier == "root" else "" if self.carrier == "object" else None

    @property
    def torso(self) -> BoneMove:
        """As the pelvis, but turned half way to the chest: what an animator would give the body's main control."""
        pelvis = self.move(0)
        chest = self.move(self.body.chain("spine")[-1])
        return replace(pelvis, rotation=quaternion.slerp(pelvis.rotation, chest.rotation, 0.5))

    def of_frames(self, frames: Indices) -> "Poser":
        """By index."""
        some = Poser(self.character, sampled(self.motion, frames), self.carrier)
        some.travel = BoneMove(self.travel.rotation[frames], self.travel.anchor, self.travel.position[frames])
        return some

    def no_root(self) -> RigError:
        return RigError(
            f"The rig has no root bone above '{self.character.base_bone}' to carry the travel. "
            "Put the travel on the hips or the object, or add a root bone."
        )

    def move(self, joint: int) -> BoneMove:
        if joint not in self._moves:
            self._moves[joint] = self._move(joint)
        return self._moves[joint]

    def scale(self, joint: int) -> Reals:
        """A stretched limb's bones grow evenly, which leaves no shear in their children."""
        segment = self.body.joints[joint].segment
        side = self.body.joints[joint].side
        if self.motion.bone_stretch is None:
            return STILL.scale
        if segment in TWISTS:
            return self.scale(self.body.joints[joint].parent)
        return self.motion.bone_stretch[:, [self.body.index(BELOW[segment], side)]] if segment in BELOW else STILL.scale

    def pose(self, name: str, move: BoneMove, parent: BoneMove) -> Pose:
        """The channels that give a bone its `move`, when its parent has that of `parent`."""
        bone = self.bones[name]
        head = self.head(name)
        rest = self.rest(name)
        inherited = (parent if bone.use_inherit_rotation else self.base).rotation
        rotation = _between(rest * _CONJUGATE, quaternion.relative(inherited, move.rotation), rest)
        if not bone.use_local_location:
            rest = self.rest(bone.parent.name) if bone.parent else self.axes
        shift = (move.carry(head) - parent.carry(head)) * (self.unit / parent.scale / self.inherited_size(name))
        location = quaternion.rotate(quaternion.inverse(times_fixed(parent.rotation, rest)), shift)
        return Pose(rotation, location, move.scale / parent.scale if inherits_scale(bone) else move.scale)

    def is_plain(self, name: str, joint: int, parent: object) -> bool:
        """Whether `joint_pose` holds for a bone that moves as `joint`, under one that moves as the joint `parent`."""
        bone = self.bones[name]
        own = self.body.joints[joint]
        on_joint = name == own.bone or np.abs(self.head(name) - self.head(own.bone)).max() < _ON_JOINT
        return bool(own.parent == parent and on_joint and bone.use_inherit_rotation and inherits_scale(bone))

    def joint_pose(self, name: str, joint: int) -> Pose:
        """`pose` for a bone that moves as `joint`, under one that moves as the joint's parent: one linear map."""
        parent = self.body.joints[joint].parent
        rest = self.rest(name)
        before, after = (_left(self.body.straighten[each]) @ rest for each in (parent, joint))
        rotation = _between(before * _CONJUGATE, self.motion.local[:, joint], after)
        return Pose(rotation, scale=self.scale(joint) / self.scale(parent))

    def _move(self, index: int) -> BoneMove:
        joint = self.body.joints[index]
        motion = self.motion
        head = self.head(joint.bone)
        straighten = self.body.straighten
        if index == 0:
            return BoneMove(quaternion.multiply(motion.local[:, 0], straighten[0]), head, motion.pelvis)
        parent = self.move(joint.parent)
        turn = _between(straighten[joint.parent] * _CONJUGATE, motion.local[:, index], straighten[index])
        return BoneMove(quaternion.multiply(parent.rotation, turn), head, parent.carry(head), self.scale(index))


def times_fixed(rotations: Reals, fixed: Reals) -> Reals:
    """`quaternion.multiply` of `[frames, 4]` by one rotation, which as a matrix is several times as quick."""
    return (_right(fixed) @ rotations.T).T


def _between(before: Reals, rotations: Reals, after: Reals) -> Reals:
    """The product `before * rotations * after` for two fixed rotations, as one matrix."""
    return (_left(before) @ _right(after) @ rotations.T).T


def _right(rotation: Reals) -> Reals:
    """The matrix that multiplies a quaternion by this one from the right."""
    w, x, y, z = rotation.tolist()
    return np.array([[w, -x, -y, -z], [x, w, z, -y], [y, -z, w, x], [z, y, -x, w]])


def _left(rotation: Reals) -> Reals:
    """The matrix that multiplies a quaternion by this one from the left."""
    w, x, y, z = rotation.tolist()
    return np.array([[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]])


def inherits_scale(bone: Any) -> bool:
    return not bone.inherit_scale.startswith("NONE")
