"""Predicts the bones between Rigify's controls, so that controls can be keyed without evaluating the rig.

Most of those bones simply go with their parents once the switches are set. The few that do not have their
constraints followed here, with the influences that the rig itself gives them.
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.body.rigify import DEFORMING, ORIGINAL
from ...engine.maths import quaternion
from ...engine.maths.arrays import Mask, Reals, dot, length
from ..constraints import live_constraints
from .moves import ALONG_BONE, STILL, BoneMove, Pose, Poser, inherits_scale, times_fixed
from .rotations import from_euler, in_mode

_CONSTRAINED = re.compile(r"MCH-pivot|MCH-STR-neck|MCH-.*_ik_swing.*|ORG-palm.*|MCH-palm.*_fk_parent.*")
_NECK = "MCH-STR-neck"  # stretches to the head
_SPREAD = ("hips", "chest")  # controls whose turns the mechanism spreads along the spine
_FOLLOWED = ("DAMPED_TRACK", "STRETCH_TO", "COPY_TRANSFORMS", "COPY_ROTATION", "COPY_LOCATION")


class Mechanism:
    def __init__(self, poser: Poser, known: dict[str, BoneMove]) -> None:
        """`known` holds the moves of the keyed controls and of the joints."""
        self._poser = poser
        self._known = known
        self._moves = dict(known)
        self._locals: dict[str, Pose] = {}
        self._bones: Any = poser.character.armature.pose.bones
        self._joints = {id(poser.move(index)): index for index in range(len(poser.body.joints))}

    def pose(self, name: str) -> Pose:
        """The channels for a known bone. Old rigs add each phalanx's curl to the next one's, which is taken off."""
        pose = self._local(name)
        for constraint in live_constraints(self._bones[name], "COPY_ROTATION"):
            if constraint.owner_space == "LOCAL" and constraint.mix_mode in ("OFFSET", "ADD"):
                order = _euler_order(self._bones[name], constraint)
                angles = in_mode(pose.rotation, order) - self._copied_angles(constraint, order)
                pose = replace(pose, rotation=from_euler(angles, order))
        return pose

    def _local(self, name: str) -> Pose:
        """A bone's channels as its constraints leave them."""
        if name not in self._locals:
            self._locals[name] = self._against_parent(name)
        return self._locals[name]

    def _against_parent(self, name: str) -> Pose:
        move = self._move(name)
        parent = self._parent(name)
        joint = self._joints.get(id(move))
        if move is parent:
            return Pose()
        if joint is not None and self._poser.is_plain(name, joint, self._joints.get(id(parent))):
            return self._poser.joint_pose(name, joint)
        return self._poser.pose(name, move, parent)

    def _move(self, name: str) -> BoneMove:
        if name not in self._moves:
            original = ORIGINAL + name.removeprefix(DEFORMING)
            self._moves[name] = self._moves[original] if original in self._moves else self._predict(name)
        return self._moves[name]

    def _parent(self, name: str) -> BoneMove:
        """A bone with no parent is held to the root by a constraint."""
        if parent := self._bones[name].parent:
            return self._move(parent.name)
        return self._poser.base if name == "root" else self._move("root")

    def _predict(self, name: str) -> BoneMove:
        bone = self._bones[name]
        head = self._poser.head(name)
        move = self._parent(name)
        in_neck = bone.parent is not None and bone.parent.name == _NECK
        if in_neck:
            move = move.through(head, self._along_neck(head))
        if move.scale is not STILL.scale and (not inherits_scale(bone.bone) or live_constraints(bone, "COPY_SCALE")):
            move = BoneMove(move.rotation, head, move.carry(head))
        if in_neck or self._spreads(name) or _CONSTRAINED.fullmatch(name):
            for constraint in live_constraints(bone, *_FOLLOWED):
                move = self._constrain(name, move, constraint)
        return move

    def _spreads(self, name: str) -> bool:
        return any(getattr(each, "subtarget", "") in _SPREAD for each in self._bones[name].constraints)

    def _constrain(self, name: str, move: BoneMove, constraint: Any) -> BoneMove:
        head = self._poser.head(name)
        rest = self._poser.rest(name)
        target = constraint.subtarget
        rests = target not in self._known and not self._spreads(target)
        if constraint.owner_space == "LOCAL" and rests:
            return move
        if constraint.type == "COPY_LOCATION":
            return move.through(head, self._position(target))
        position = move.carry(head)
        own = times_fixed(move.rotation, rest)
        if constraint.owner_space == "LOCAL":
            inherited = times_fixed(self._parent(name).rotation, rest)
            wanted = quaternion.multiply(inherited, self._copied(name, quaternion.relative(inherited, own), constraint))
        elif constraint.type.startswith("COPY"):
            wanted = times_fixed(self._move(target).rotation, self._poser.rest(target))
            if constraint.type == "COPY_TRANSFORMS":
                position = position + constraint.influence * (self._position(target) - position)
        else:
            swing = quaternion.between(quaternion.rotate(own, ALONG_BONE), self._position(target) - position)
            wanted = quaternion.multiply(swing, own)
        if constraint.influence < 1:
            wanted = quaternion.slerp(own, wanted, constraint.influence)
        return BoneMove(times_fixed(wanted, quaternion.inverse(rest)), head, position, move.scale)

    def _copied(self, name: str, own: Reals, constraint: Any) -> Reals:
        """The local rotation that a constraint in local space turns `own` into."""
        if constraint.type == "COPY_TRANSFORMS" or (all(_axes(constraint)) and constraint.mix_mode == "REPLACE"):
            return self._local(constraint.subtarget).rotation
        order = _euler_order(self._bones[name], constraint)
        kept = in_mode(own, order) * (~_axes(constraint) if constraint.mix_mode == "REPLACE" else 1)
        return from_euler(kept + self._copied_angles(constraint, order), order)

    def _copied_angles(self, constraint: Any, order: str) -> Reals:
        signs = np.where([constraint.invert_x, constraint.invert_y, constraint.invert_z], -1, 1)
        return in_mode(self._local(constraint.subtarget).rotation, order) * _axes(constraint) * signs

    def _position(self, name: str) -> Reals:
        return self._move(name).carry(self._poser.head(name))

    def _along_neck(self, point: Reals) -> Reals:
        """Where a rest point goes as the neck's mechanism stretches to the head, keeping its volume."""
        head = self._poser.head(_NECK)
        along = quaternion.rotate(self._poser.rest(_NECK), ALONG_BONE)
        span = length(self._position("head") - self._position(_NECK))
        factor = span[:, None] / length(self._poser.head("head") - head)
        lengthwise = along * dot(point - head, along)
        return self._move(_NECK).carry(head + lengthwise * factor + (point - head - lengthwise) / np.sqrt(factor))


def _axes(constraint: Any) -> Mask:
    return np.array([constraint.use_x, constraint.use_y, constraint.use_z])


def _euler_order(bone: Any, constraint: Any) -> str:
    order = bone.rotation_mode if constraint.euler_order == "AUTO" else constraint.euler_order
    return order if len(order) == 3 else "XYZ"
