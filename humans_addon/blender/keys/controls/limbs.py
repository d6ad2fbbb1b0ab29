"""Finds the IK constraints that act on each limb, by where their chains lie."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....engine.body.body import ARM, LEG, SIDES
from ....engine.maths import quaternion
from ....engine.maths.arrays import LEFT, length, transformed
from ...constraints import chain_of
from ..keys import HeldProperty
from ..moves import Pose, RestPose
from .found import ControlLimb, Solver
from .probe import Probe

_ON_JOINT = 0.15  # of a limb's length: how far a chain's joints may lie from the limb's
BEND = 0.8  # radians
_SLIP = 5e-4  # leg lengths
_STIFF = 0.99  # Blender's greatest IK stiffness


def find_limbs(rest: RestPose, armature: Any) -> list[ControlLimb]:
    """`armature` is the character's, or a copy with fewer bones."""
    solvers = [(bone, each) for bone in armature.pose.bones for each in bone.constraints if each.type == "IK"]
    limbs = []
    for kind, segments in (("leg", LEG), ("arm", ARM)):
        for side in SIDES:
            joints = tuple(rest.body.index(segment, side) for segment in segments)
            own = (_solver(rest, joints, bone, constraint) for bone, constraint in solvers)
            limbs.append(ControlLimb(kind, side, joints, tuple(filter(None, own))))
    return limbs


def bent(rest: RestPose, limbs: list[ControlLimb]) -> dict[str, Pose]:
    """Two poses of their IK chains: at rest, and with the root and the middle joint bent by `BEND`."""
    poses = {}
    for name in (name for limb in limbs for solver in limb.solvers for name in (solver.upper, solver.lower)):
        left = quaternion.rotate(quaternion.inverse(rest.rest(name)), LEFT)
        hinge = np.eye(3)[0 if abs(left[0]) >= abs(left[2]) else 2]
        poses[name] = Pose(quaternion.about(hinge, np.array([0, np.copysign(BEND, left @ hinge)])))
    return poses


def slipping_joints(probe: Probe, rest: RestPose, limbs: list[ControlLimb]) -> list[int]:
    """The knees whose deforming bones leave the joint as it bends, to shape a kneecap."""
    legs = [limb for limb in limbs if limb.kind == "leg" and limb.solvers]
    pairs = {limb.joints[1]: (limb.solvers[0].lower, rest.body.joints[limb.joints[1]].bone) for limb in legs}
    played = probe.play(bent(rest, legs), [name for pair in pairs.values() for name in pair], 2) if legs else None
    gaps = {joint: length(played.head(link) - played.head(bone)) for joint, (link, bone) in pairs.items()}
    return [joint for joint, gap in gaps.items() if np.ptp(gap) > _SLIP * rest.body.leg]


def loosened(armature: Any, limb: ControlLimb) -> Iterator[HeldProperty]:
    """A solver drops whatever turn its chain has about a locked axis, so such an axis is made stiff instead. It would
    also scale a chain that may stretch, even one that already reaches."""
    for name in dict.fromkeys(name for solver in limb.solvers for name in solver.chain):
        bone = armature.pose.bones[name]
        for axis in "xyz":
            if getattr(bone, f"lock_ik_{axis}"):
                yield HeldProperty(bone.path_from_id(f"lock_ik_{axis}"), 0, limb.joints[0])
                yield HeldProperty(bone.path_from_id(f"ik_stiffness_{axis}"), _STIFF, limb.joints[0])
            if getattr(bone, f"use_ik_limit_{axis}"):
                yield HeldProperty(bone.path_from_id(f"use_ik_limit_{axis}"), 0, limb.joints[0])
        if bone.ik_stretch > 0:
            yield HeldProperty(bone.path_from_id("ik_stretch"), 0, limb.joints[0])


def _solver(rest: RestPose, joints: tuple[int, ...], bone: Any, constraint: Any) -> Solver | None:
    chain = chain_of(bone, constraint)
    if len(chain) < 2 or constraint.target != bone.id_data or constraint.subtarget not in rest.index:
        return None
    points = np.array([rest.head(rest.body.joints[joint].bone) for joint in joints])
    gaps = length(np.array([rest.head(member.name) for member in chain]) - points[:, None])
    if gaps[:2].min(1).max() > _ON_JOINT * length(np.diff(points, axis=0)).sum():
        return None
    upper, lower = (chain[place].name for place in gaps[:2].argmin(1))
    end = rest.character.world @ rest.character.rests[rest.index[chain[0].name]]
    tip = rest.body.placement.from_world(transformed(end, np.array([0, chain[0].bone.length, 0])))
    pole = constraint.pole_subtarget if constraint.pole_target == bone.id_data else ""
    return Solver(
        path=constraint.path_from_id(),
        upper=upper,
        lower=lower,
        chain=tuple(member.name for member in chain),
        tip=tuple(tip.tolist()),
        joint=joints[2 if gaps[2, 0] < _ON_JOINT * gaps[1, 0] else 1],
        target=constraint.subtarget,
        pole=pole if pole in rest.index else "",
        pole_angle=constraint.pole_angle,
        turns_tip=constraint.use_rotation,
    )
