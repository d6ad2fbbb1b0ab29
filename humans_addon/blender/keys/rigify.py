"""Keys for the controls of a generated Rigify rig, worked out from its known mechanism with no experiment."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...engine.body.body import ARM, LEG, SIDES
from ...engine.body.rigify import ORIGINAL, twin
from ...engine.maths import quaternion
from ...engine.maths.arrays import LEFT, Reals, cross, dot, length, unit
from ...engine.maths.limb import ELBOW, KNEE
from ..actions.curves import property_path
from ..constraints import live_constraints
from ..rig.character import Character
from .keys import HeldProperty, Keys, UnfitError
from .mechanism import Mechanism
from .moves import STILL, BoneMove, Pose, Poser

# The controls that follow a joint, by segment; `{}` is the metarig bone's name and `{end}` its side and number.
# A rig must have one of each line, and gets keys on all that it has. Limbs in IK have FK keys too, ready for a switch.
_IN_SPINE = ("{}_fk{end}", "tweak_{}{end}")
_CONTROLS = {
    "pelvis": _IN_SPINE,
    "spine": _IN_SPINE,
    "neck": ("tweak_{}{end}", "{}_fk{end}", "MCH-{}_ik{end}"),  # a long neck's IK chain is keyed solved too
    "foot": ("{}_ik{end}", "{}_fk{end}"),
    "toe": ("{}_ik{end}", "{}_fk{end}", "{}{end}"),
} | dict.fromkeys(("thigh", "shin", *ARM), ("{}_fk{end}",))
_ENDING = re.compile(r"(.*?)((?:[._-][LlRr])?(?:\.\d+)?)")  # as Rigify splits a name to derive another

# Whichever of these a control has: they make every control follow its plain parent, or else the root.
_HEAD_SWITCHES = {"neck_follow": 1, "head_follow": 1}
_SWITCHES = _HEAD_SWITCHES | {"torso_parent": 1, "FK_limb_follow": 0, "FK_IK": 0}
_FK_SWITCHES = {"IK_FK": 1}
_IK_SWITCHES = {"IK_FK": 0, "pole_vector": 0, "IK_parent": 1, "IK_follow": 1, "root/parent": 0}
_STRAIGHT = 1e-5  # the sine of a bend so slight that the hinge decides a limb's plane
_FLESH = ("breast", "buttock")
_TWIST_SHOWS = ("pelvis", "spine", "neck", "head", "shin", "foot", "toe", "hand")


def rigify_keys(poser: Poser, arms: str, whole_trunk: bool) -> Keys:
    """Without the `whole_trunk`, all above the pelvis is left to go with it."""
    character = poser.character
    body = poser.body
    names = _Names(character)
    targets = {names.needed("root"): STILL if poser.carrier == "hips" else poser.travel}
    targets |= _trunk(poser, names, whole_trunk) | _followers(poser, names)
    joints = {joint.bone: poser.move(index) for index, joint in enumerate(body.joints) if joint.segment != "palm"}
    for limb, side in _in_ik(arms):
        upper, lower, end = (body.index(segment, side) for segment in limb)
        chain = names.ik_chain(upper, lower)
        solved = dict(zip(chain, _solved(poser, (upper, lower, end), chain[1]), strict=True))
        joints[body.joints[lower].bone] = solved[chain[1]]
        # Where the rig's hinge cannot take or turn the middle joint, that joint's tweak does.
        targets |= solved | {names.needed("{}_tweak{end}", lower): poser.move(lower)}
        targets[names.needed("{}_ik{end}", end)] = poser.move(end)
    flesh = {joint.bone for joint in body.joints if joint.segment in _FLESH}
    originals = {names.original(name): move for name, move in joints.items() if name not in flesh}
    mechanism = Mechanism(poser, joints | originals | targets)
    purposes = names.purposes()
    poses = dict.fromkeys(purposes, Pose()) | {name: mechanism.pose(name) for name in targets}
    settings = _settings(character, names, purposes, arms, poser.motion.bone_stretch is not None)
    showing = (index for index, joint in enumerate(body.joints) if joint.segment in _TWIST_SHOWS)
    turned = {character.joint_names[index]: index for index in showing}
    return Keys(poses, purposes, settings, turned)


def rigify_roles(character: Character, arms: str) -> tuple[dict[str, tuple[str, ...]], dict[str, float]]:
    """The main controls and the switches, as a mapping file names them."""
    names = _Names(character)
    body = character.body
    roles: dict[str, tuple[str, ...]] = {"root": ("root",), "torso": ("torso",), "pelvis": ("hips",)}
    for index, joint in enumerate(body.joints[1:], 1):
        own = "chest" if index == body.chain("spine")[-1] else next(iter(names.of(index)), "")
        roles[joint.part] = (*roles.get(joint.part, ()), own)
    for limb, side in _in_ik(arms):
        target = (names.needed("{}_ik{end}", body.index(limb[2], side)),)
        roles |= {f"{limb[2]}_ik.{side}": target, f"{limb[2]}.{side}": target}
        del roles[f"{limb[0]}.{side}"], roles[f"{limb[1]}.{side}"]
    settings = _settings(character, names, names.purposes(), arms, stretches=False)
    return (
        {role: tuple(name * (name in names.present) for name in bones) for role, bones in roles.items()},
        {setting.path: setting.value for setting in settings if setting.path.endswith('"]')},
    )


def _in_ik(arms: str) -> list[tuple[tuple[str, ...], str]]:
    return [(limb, side) for limb in (LEG, ARM)[: 1 + (arms == "ik")] for side in SIDES]


def _settings(
    character: Character, names: "_Names", purposes: dict[str, int], arms: str, stretches: bool
) -> list[HeldProperty]:
    bones = character.armature.pose.bones
    settings = []
    for limb, side in _in_ik("ik"):
        upper, lower = (character.body.index(segment, side) for segment in limb[:2])
        switches = _SWITCHES | _FK_SWITCHES
        if (limb, side) in _in_ik(arms):
            switches = _SWITCHES | _IK_SWITCHES | {"IK_Stretch": int(stretches)}
            # The solver scales these whatever IK_Stretch says.
            chain = names.ik_chain(upper, lower)
            settings += [HeldProperty(bones[name].path_from_id("ik_stretch"), 0, upper) for name in chain]
        settings += _switches(character, names.needed("{}_parent{end}", upper), switches, upper)
    limbs = {setting.path for setting in settings}
    others = (each for name, joint in purposes.items() for each in _switches(character, name, _SWITCHES, joint))
    return settings + [setting for setting in others if setting.path not in limbs]


class _Names:
    """Rigify derives the names of a bone's controls from that of the metarig's bone."""

    def __init__(self, character: Character) -> None:
        self._skeleton = character.skeleton
        self._body = character.body
        self._bones = character.armature.pose.bones
        self.present = character.skeleton.hierarchy.index

    def original(self, bone: str) -> str:
        return twin(self._skeleton, bone, ORIGINAL) or bone

    def derived(self, pattern: str, joint: int) -> str:
        name, end = self._stem(joint)
        return pattern.format(name, end=end)

    def _stem(self, joint: int) -> tuple[str, ...]:
        return _ENDING.fullmatch(self.original(self._body.joints[joint].bone).removeprefix(ORIGINAL)).groups()

    def needed(self, pattern: str, joint: int = 0) -> str:
        if (name := self.derived(pattern, joint)) not in self.present:
            raise UnfitError(f"the rig has no control '{name}'")
        return name

    def ik_chain(self, upper: int, lower: int) -> tuple[str, str]:
        """Old rigs name its second bone after the first."""
        old = self.derived("MCH-{}_ik{end}", upper)
        return self.needed("{}_ik{end}", upper), old if old in self.present else self.needed("MCH-{}_ik{end}", lower)

    def _tweak(self, joint: int) -> str:
        """The one that its bone copies. An unconnected neck numbers its tweaks from one higher."""
        original = self._bones[self.original(self._body.joints[joint].bone)]
        copied = (each.subtarget for each in live_constraints(original, "COPY_TRANSFORMS"))
        return next((name for name in copied if name.startswith("tweak_")), "")

    def of(self, joint: int) -> list[str]:
        """The controls that follow a joint, the main one first."""
        body = self._body
        own = body.joints[joint]
        names = [self.derived(pattern, joint) for pattern in _CONTROLS.get(own.segment, ("{}{end}",))]
        names = [self._tweak(joint) or name if name.startswith("tweak_") else name for name in names]
        if own.segment == "head":  # it may also be the spine's last bone
            names = ["head"] if "head" in self.present else [self.derived(pattern, joint) for pattern in _IN_SPINE]
        elif own.segment == "palm":  # one control fans all of a hand's palm bones, and takes the last one fully
            fan = re.sub(r"[._]\d+(?=[._-][LlRr]$)", "", names[0])
            names = [fan] if joint == body.chain("palm", own.side)[-1] else []
        elif joint in body.chain("neck")[:1]:
            names.insert(0, "neck")
        return [name for name in names if name in self.present]

    def purposes(self) -> dict[str, int]:
        """Every control of the body, if only to rest, with its joint."""
        body = self._body
        chest = body.chain("spine")[-1]
        head = body.index("head")
        purposes = {"root": 0, "torso": 0, "hips": 0, "chest": chest, "neck": head, "head": head}
        stems: dict[tuple[str, str], int] = {}
        for index in reversed(range(len(body.joints))):
            name, end = self._stem(index)
            stems[name, end.partition(".0")[0]] = index
        for name in self.present:
            stem, end = _ENDING.fullmatch(name.removeprefix("tweak_")).groups()
            while stem and (stem, end.partition(".0")[0]) not in stems:
                stem = stem.rpartition("_")[0]
            if stem or name.startswith(("torso_", "root_", "neck_")):
                purposes.setdefault(name, stems.get((stem, end.partition(".0")[0]), head * name.startswith("neck")))
        for index, joint in enumerate(body.joints):
            # The pelvis aims at the joint above it, so that one's controls count as its own.
            purposes |= dict.fromkeys(self.of(index), 0 if index == body.index("spine") else index)
            if joint.segment in (LEG[1], ARM[1]):
                purposes |= {self.derived("MCH-{}_ik{end}", each): index for each in (index, joint.parent)}
            elif joint.segment == "buttock":
                purposes[joint.bone] = index
        return {name: joint for name, joint in purposes.items() if name in self.present}


def _switches(character: Character, control: str, values: dict[str, int], joint: int) -> Iterator[HeldProperty]:
    bone = character.armature.pose.bones[control]
    head = character.body.index("head")
    for key in bone.keys() & values.keys():
        yield HeldProperty(property_path(bone, key), values[key], head if key in _HEAD_SWITCHES else joint)


def _trunk(poser: Poser, names: _Names, whole: bool) -> dict[str, BoneMove]:
    """The torso takes the place and the lean, and the hips and the chest their turns against it, about its pivot."""
    if not whole:
        return {names.needed("torso"): poser.move(0)}
    body = poser.body
    pivot = poser.head(names.needed("hips"))
    spine = body.chain("spine")
    nearest = min(spine, key=lambda joint: length(poser.move(joint).anchor - pivot))
    place = poser.move(nearest).carry(pivot)
    turns = {"torso": poser.torso, "hips": poser.move(0), "chest": poser.move(spine[-1])}
    torso = poser.torso.through(pivot, place)
    return {
        names.needed(name): move.through(poser.head(name), torso.carry(poser.head(name)))
        for name, move in turns.items()
    }


def _followers(poser: Poser, names: _Names) -> dict[str, BoneMove]:
    targets: dict[str, BoneMove] = {}
    for index, joint in enumerate(poser.body.joints):
        found = names.of(index)
        if not found and joint.segment in _FLESH:  # Rigify gives the pelvis's side bones no control
            found = [joint.bone] if np.abs(poser.motion.local[:, index, 1:]).max() > 0 else []
        elif not found and joint.segment != "palm":
            raise UnfitError(f"'{joint.bone}' has no control")
        targets |= {name: _about_own_head(poser, name, index) for name in found}
    return targets


def _about_own_head(poser: Poser, name: str, index: int) -> BoneMove:
    move = poser.move(index)
    joint = poser.body.joints[index]
    if joint.segment != "palm":
        return move
    return move.through(poser.head(name), poser.move(joint.parent).carry(poser.head(name)))


def _solved(poser: Poser, joints: tuple[int, int, int], link: str) -> tuple[BoneMove, BoneMove]:
    """A limb's IK chain, already solved. Blender's solver starts from the chain's keys and stops when it is near
    enough: from anywhere else it leaves a different error on each frame, and a planted foot trembles.

    Its middle joint is a hinge on an axis of the rig's choosing, so it matches the engine's joints, not their twist.
    """
    moves = [poser.move(joint) for joint in joints]
    hip, knee, ankle = (move.anchor for move in moves)
    upper, lower = moves[1].position - moves[0].position, moves[2].position - moves[1].position
    fold = KNEE if poser.body.joints[joints[0]].segment == "thigh" else ELBOW
    bends = quaternion.rotate(quaternion.inverse(poser.body.straighten[joints[0]]), fold * LEFT)
    axis = quaternion.rotate(poser.rest(link), _free_axis(poser.character.armature.pose.bones[link]))
    axis = axis * np.copysign(1, dot(axis, bends))

    angle = _hinge_angle(axis, unit(knee - hip), unit(ankle - knee), dot(unit(upper), unit(lower)))
    hinge = quaternion.about(axis, angle)
    own_upper = moves[0].scale * (knee - hip)
    own_lower = moves[1].scale * quaternion.rotate(hinge, ankle - knee)
    wanted = _plane(upper, lower, quaternion.rotate(moves[0].rotation, bends))
    turn = quaternion.multiply(wanted, quaternion.inverse(_plane(own_upper, own_lower, axis)))
    # A hinge set askew cannot quite straighten; the limb then grows by a hair, so that its end still arrives.
    growth = (length(upper + lower) / length(own_upper + own_lower))[:, None]
    top = BoneMove(turn, hip, moves[0].position, moves[0].scale * growth)
    return top, BoneMove(quaternion.multiply(turn, hinge), knee, top.carry(knee), moves[1].scale * growth)


def _free_axis(bone: Any) -> Reals:
    return np.eye(3)[2 if bone.lock_ik_x and not bone.lock_ik_z else 0]


def _hinge_angle(axis: Reals, upper: Reals, lower: Reals, cosine: Reals) -> Reals:
    """How far `lower` must turn about `axis`, on the flexed side, for its dot product with `upper` to be `cosine`."""
    fixed = dot(upper, axis) * dot(lower, axis)
    x: Reals = dot(upper, lower) - fixed
    y = dot(upper, cross(axis, lower))
    return np.arctan2(y, x) + np.arccos(np.clip((cosine - fixed) / np.hypot(x, y), -1, 1))


def _plane(upper: Reals, lower: Reals, hinge: Reals) -> Reals:
    """The orientation of a limb's triangle. `hinge` decides it where the limb is dead straight."""
    along = unit(upper + lower)
    across = unit(cross(cross(unit(upper), unit(lower)) + _STRAIGHT * hinge, along))
    return quaternion.from_matrix(np.stack([along, across, cross(along, across)], axis=-1))
