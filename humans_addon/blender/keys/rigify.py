"""Poses for the controls of a generated Rigify rig: the feet in IK, everything else in FK."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...engine.body.body import LEG, SIDES
from ...engine.errors import RigError
from ...engine.maths import quaternion
from ...engine.maths.arrays import LEFT, Array, cross, dot, length, unit
from ..rig.character import Character
from .channels import Switch
from .mechanism import Mechanism
from .moves import STILL, Move, Pose, Poser

# The controls that follow a joint, by segment; `{}` is the metarig bone's name and `{end}` its endings, such as ".L".
# A rig must have one of each line, and gets keys on all that it has. Legs have FK keys too, ready for a switch.
_CONTROLS = {
    "pelvis": ("tweak_{}{end}", "{}_fk{end}"),
    "spine": ("tweak_{}{end}", "{}_fk{end}"),
    "neck": ("tweak_{}{end}", "MCH-{}_ik{end}"),  # a long neck has an IK chain, keyed solved as the legs' are
    "head": ("head",),
    "foot": ("{}_ik{end}", "{}_fk{end}"),
    "toe": ("{}_ik{end}", "{}_fk{end}", "{}{end}"),
} | dict.fromkeys(("thigh", "shin", "upper_arm", "forearm", "hand"), ("{}_fk{end}",))
_TRUNK_CONTROLS = ("root", "torso", "hips", "chest", "neck", "head")

# Whichever of these a control has: they make every control follow its plain parent, or else the root.
UPPER_SWITCHES = {"neck_follow": 1, "head_follow": 1}
_SWITCHES = UPPER_SWITCHES | {"torso_parent": 1, "FK_limb_follow": 0, "FK_IK": 0}
_ARM_SWITCHES = {"IK_FK": 1}
_LEG_SWITCHES = {"IK_FK": 0, "IK_Stretch": 0, "pole_vector": 0, "IK_parent": 1, "IK_follow": 1, "root/parent": 0}


def control_poses(poser: Poser) -> dict[str, Pose]:
    """By bone. Every control of the body is there, if only to rest."""
    targets = {_control(poser, "root"): STILL if poser.carrier == "hips" else poser.travel} | _followers(poser)
    joints = {joint.bone: poser.move(index) for index, joint in enumerate(poser.body.joints) if joint.segment != "palm"}
    for side in SIDES:
        _limb_control(poser, "foot", side, "{}_ik{end}")  # its FK twin alone would move nothing
        shin, (thigh_ik, shin_ik) = poser.body.index("shin", side), _ik_chain(poser, side)
        targets[thigh_ik], targets[shin_ik] = _solved_leg(poser, side, shin_ik)
        joints[poser.body.joints[shin].bone] = targets[shin_ik]
        # Where the rig's hinge cannot take the knee, the knee's tweak does.
        knee, tweak = poser.move(shin), _limb_control(poser, "shin", side, "{}_tweak{end}")
        targets[tweak] = Move(targets[shin_ik].rotation, knee.anchor, knee.position)
    mechanism = Mechanism(poser, joints | targets)
    return dict.fromkeys(body_controls(poser.character), Pose()) | {name: mechanism.pose(name) for name in targets}


def switches(poser: Poser) -> Iterator[Switch]:
    bones = poser.character.armature.pose.bones
    wanted = dict.fromkeys(body_controls(poser.character), _SWITCHES)
    for side in SIDES:
        stretch = {"IK_Stretch": int(poser.motion.bone_stretch is not None)}
        wanted[_limb_control(poser, "upper_arm", side, "{}_parent{end}")] = _SWITCHES | _ARM_SWITCHES
        wanted[_limb_control(poser, "thigh", side, "{}_parent{end}")] = _SWITCHES | _LEG_SWITCHES | stretch
        for name in _ik_chain(poser, side):  # the solver scales these whatever IK_Stretch says
            yield Switch(bones[name], "ik_stretch", 0)
    for name, values in wanted.items():
        yield from (Switch(bones[name], key, value) for key, value in values.items() if key in bones[name])


def leg_controls(poser: Poser, joints: list[int], side: str) -> set[str]:
    """Those of the pelvis and of one leg's `joints`. The pelvis aims at the joint above it, so that one's count too."""
    body = poser.body
    trunk = {
        _named(pattern, body.joints[joint].bone) for joint in (0, body.index("spine")) for pattern in _CONTROLS["spine"]
    }
    stems = tuple(_named("{}", body.joints[joint].bone) for joint in joints[1:])
    leg = {name for name in body_controls(poser.character) if name.startswith(stems) and f".{side}" in name}
    return ({"root", "torso", "hips", *trunk} & poser.index.keys()) | leg | set(_ik_chain(poser, side))


def _named(pattern: str, bone: str) -> str:
    name, dot, end = re.sub("^(DEF|ORG)-", "", bone).partition(".")
    return pattern.format(name, end=dot + end)


def _control(poser: Poser, name: str) -> str:
    if name not in poser.index:
        raise RigError(
            f"The rig has no control '{name}', which Rigify's human rig has. If its bones were renamed, give them back "
            "their names; else generate it from a human metarig, or give a mapping that fits this rig."
        )
    return name


def _limb_control(poser: Poser, segment: str, side: str, pattern: str) -> str:
    return _control(poser, _named(pattern, poser.body.joints[poser.body.index(segment, side)].bone))


def body_controls(character: Character) -> list[str]:
    stems = (*_TRUNK_CONTROLS, *{_named("{}", joint.bone) for joint in character.body.joints})
    return [name for name in character.skeleton.names if name.removeprefix("tweak_").startswith(stems)]


def _followers(poser: Poser) -> dict[str, Move]:
    body, targets = poser.body, {_control(poser, "torso"): poser.move(0)}
    for index, joint in enumerate(body.joints):
        names = [_named(pattern, joint.bone) for pattern in _CONTROLS.get(joint.segment, ("{}{end}",))]
        if joint.segment == "palm":  # one control fans all of a hand's palm bones, and takes the last one fully
            names = [f"palm.{joint.side}"] if index == body.chain("palm", joint.side)[-1] else []
        elif index in body.chain("neck")[:1]:
            names.append("neck")
        found = [name for name in names if name in poser.index]
        if not found and joint.segment in ("breast", "buttock"):  # Rigify gives the pelvis's side bones no control
            found = [joint.bone] if np.abs(poser.motion.local[:, index, 1:]).max() > 0 else []
        elif not found and joint.segment != "palm":
            _control(poser, names[0])
        targets |= {name: _about_own_head(poser, name, index) for name in found}
    return targets


def _about_own_head(poser: Poser, name: str, index: int) -> Move:
    move, joint = poser.move(index), poser.body.joints[index]
    if joint.segment != "palm":
        return move
    return move.through(poser.head(name), poser.move(joint.parent).carry(poser.head(name)))


def _ik_chain(poser: Poser, side: str) -> tuple[str, str]:
    thigh = _limb_control(poser, "thigh", side, "{}_ik{end}")
    shins = (_named("MCH-{}_ik{end}", poser.body.joints[poser.body.index(part, side)].bone) for part in LEG[1::-1])
    return thigh, _control(poser, next((name for name in shins if name in poser.index), f"MCH-shin_ik.{side}"))


def _solved_leg(poser: Poser, side: str, shin: str) -> tuple[Move, Move]:
    """The IK chain, already solved. Blender's solver starts from the chain's keys and stops when it is near enough:
    from anywhere else it leaves a different error on each frame, and the planted foot trembles.

    Its knee is a hinge on an axis of the rig's choosing, so the chain matches the engine's joints, not its twist.
    """
    moves = [poser.move(poser.body.index(segment, side)) for segment in LEG]
    hip, knee, ankle = (move.anchor for move in moves)
    upper, lower = moves[1].position - moves[0].position, moves[2].position - moves[1].position
    bends = quaternion.rotate(quaternion.inverse(poser.body.straighten[poser.body.index("thigh", side)]), LEFT)
    axis = quaternion.rotate(poser.rest(shin), _free_axis(poser.character.armature.pose.bones[shin]))
    axis = axis * np.copysign(1, dot(axis, bends))

    hinge = quaternion.about(
        axis, _hinge_angle(axis, unit(knee - hip), unit(ankle - knee), dot(unit(upper), unit(lower)))
    )
    own_upper, own_lower = moves[0].scale * (knee - hip), moves[1].scale * quaternion.rotate(hinge, ankle - knee)
    wanted = _plane(upper, lower, quaternion.rotate(moves[0].rotation, bends))
    turn = quaternion.multiply(wanted, quaternion.inverse(_plane(own_upper, own_lower, axis)))
    # A hinge set askew cannot quite straighten; the leg then grows by a hair, so that the foot still arrives.
    growth = (length(upper + lower) / length(own_upper + own_lower))[:, None]
    top = Move(turn, hip, moves[0].position, moves[0].scale * growth)
    return top, Move(quaternion.multiply(turn, hinge), knee, top.carry(knee), moves[1].scale * growth)


def _free_axis(bone: Any) -> Array:
    return np.eye(3)[2 if bone.lock_ik_x and not bone.lock_ik_z else 0]


def _hinge_angle(axis: Array, upper: Array, lower: Array, cosine: Array) -> Array:
    """How far `lower` must turn about `axis`, on the flexed side, for its dot product with `upper` to be `cosine`."""
    fixed = dot(upper, axis) * dot(lower, axis)
    x: Array = dot(upper, lower) - fixed
    y = dot(upper, cross(axis, lower))
    return np.arctan2(y, x) + np.arccos(np.clip((cosine - fixed) / np.hypot(x, y), -1, 1))


def _plane(upper: Array, lower: Array, hinge: Array) -> Array:
    """The orientation of a limb's triangle. `hinge` decides it where the limb is dead straight."""
    along = unit(upper + lower)
    across = unit(cross(cross(unit(upper), unit(lower)) + 1e-5 * hinge, along))
    return quaternion.from_matrix(np.stack([along, across, cross(along, across)], axis=-1))
