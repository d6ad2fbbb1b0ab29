"""The controls' poses for a motion, as they would be if each control carried its joint rigidly, plus corrections."""

from dataclasses import dataclass, replace

import numpy as np

from ....engine.maths import quaternion
from ....engine.maths.arrays import Indices, Reals, dot, length, unit, vectors
from ..moves import AT_REST, STILL, BoneMove, Pose, Poser, inherits_scale
from .found import OBJECT, ROOT, TORSO, ControlLimb, Controls, Mover, Solver, Turner

_NEAREST_POLE = 0.3  # limb lengths from the limb's line


@dataclass(frozen=True, eq=False)
class Corrections:
    turns: dict[Turner, Reals]  # [frames, 4] each after the control's own rotation
    shifts: dict[Mover, Reals]  # [frames, 3] in the canonical frame


class ControlModel:
    def __init__(self, poser: Poser, controls: Controls, whole_trunk: bool) -> None:
        """Without the `whole_trunk`, all above the pelvis is left to go with it."""
        self.poser = poser
        self.controls = controls
        self._whole_trunk = whole_trunk
        root = poser.travel if poser.carrier != "hips" else STILL
        self._others = {TORSO: poser.torso if whole_trunk else poser.move(0), ROOT: root, OBJECT: poser.base}
        self.turns = {turner: self._turn(turner) for turner in controls.turners}
        self.places = {mover: self._place(mover) for mover in controls.movers}

    def of_frames(self, frames: Indices) -> "ControlModel":
        """By index."""
        return ControlModel(self.poser.of_frames(frames), self.controls, self._whole_trunk)

    def move(self, joint: int) -> BoneMove:
        return self.poser.move(joint) if joint >= 0 else self._others[joint]

    def poses(self, corrections: Corrections | None = None) -> dict[str, Pose]:
        poser = self.poser
        controls = self.controls
        turns, shifts = (corrections.turns, corrections.shifts) if corrections else ({}, {})
        poses = dict.fromkeys(controls.resting, AT_REST)
        moves = {"": poser.base} | {turner.control: self.move(turner.joint) for turner in controls.turners}
        if controls.root:
            moves[controls.root] = self._others[ROOT]
            poses[controls.root] = poser.pose(controls.root, self._others[ROOT], poser.base)
        for turner, turn in self.turns.items():
            turn = quaternion.multiply(turn, turns[turner]) if turner in turns else turn
            poses[turner.control] = Pose(vectors(turn[:, 0], *turner.axes @ turn[:, 1:].T), scale=self._scale(turner))
        for mover, place in self.places.items():
            name = mover.control
            carrier = moves[mover.carrier]
            pose = poses.get(name, Pose())
            rest = poser.rest(name)
            inherited = (carrier if poser.bones[name].use_inherit_rotation else poser.base).rotation
            own = quaternion.multiply(quaternion.multiply(rest, pose.rotation), quaternion.inverse(rest))
            moves[name] = BoneMove(quaternion.multiply(inherited, own), mover.anchor, place + shifts.get(mover, 0))
            poses[name] = replace(pose, location=poser.pose(name, moves[name], carrier).location)
        return poses

    def shown(self, mover: Mover) -> Reals:
        """[frames, 3] where the bones that show a mover's result should be."""
        if len(mover.observed) == 1 and mover.observed[0] not in self.poser.character.real_joints:
            return self.places[mover]
        return self.move(mover.joint).carry(np.mean([self.poser.head(name) for name in mover.observed], axis=0))

    def _turn(self, turner: Turner) -> Reals:
        """The joint's rotation on its carrier. A remainder is all correction."""
        own = self.move(turner.joint).rotation
        return quaternion.relative(own if turner.is_remainder else self.move(turner.carrier).rotation, own)

    def _scale(self, turner: Turner) -> Reals:
        if turner.is_remainder:
            return STILL.scale
        own = self.move(turner.joint).scale
        carrier = self.move(turner.carrier).scale
        return own / carrier if inherits_scale(self.poser.bones[turner.control]) else own

    def _place(self, mover: Mover) -> Reals:
        return self._pole(mover, *mover.pole_of) if mover.pole_of else self.move(mover.joint).carry(mover.point)

    def _pole(self, mover: Mover, limb: ControlLimb, solver: Solver) -> Reals:
        """Blender turns a chain about its line until a direction of its first bone, set by the pole angle, faces the
        pole. Level with the middle joint and as far out as at rest, the pole therefore leaves it as it is."""
        upper, lower, end = map(self.poser.move, limb.joints)
        first = solver.chain[-1]
        start = upper.carry(self.poser.head(first))
        tip = self.poser.move(solver.joint).carry(np.array(solver.tip))
        line = unit(tip - start)
        toward_pole = np.array([np.cos(solver.pole_angle), 0, np.sin(solver.pole_angle)])
        own = quaternion.rotate(self.poser.rest(first), toward_pole)
        facing = quaternion.rotate(upper.rotation, own)
        outward = unit(facing - line * dot(facing, line)[:, None])
        span = length(lower.anchor - upper.anchor) + length(end.anchor - lower.anchor)
        distance = max(length(mover.point - lower.anchor), _NEAREST_POLE * span)
        return start + line * dot(lower.position - start, line)[:, None] + distance * outward
