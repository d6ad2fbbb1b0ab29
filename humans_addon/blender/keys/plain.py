"""Keys for a rig whose mapped bones take them themselves. As a last resort, so do the deforming bones of any rig."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.body.body import SIDES
from ...engine.body.rest import Rest
from ...engine.maths.arrays import length
from ...engine.values import listed
from ..actions.base import settings_before
from ..actions.curves import driven_paths
from ..constraints import bones_followed, moved_by
from .keys import HeldProperty, Keys
from .moves import BoneMove, Pose, Poser, inherits_scale

Source = int | BoneMove  # a joint, whose move is worked out only if it is needed, or a move

_MOST_NAMED = 3  # constraints in a notice


def plain_keys(poser: Poser, more: dict[str, int] | None = None) -> Keys:
    """The mapped bones, any `more` that go with a joint, and whichever others could disturb them or the feet."""
    joints = poser.character.real_joints
    sources: dict[str, Source] = {**joints, **poser.character.markers, **(more or {})}
    if poser.carrier == "root":
        if poser.carrier_bone is None:
            raise poser.no_root()
        sources[poser.carrier_bone] = poser.travel
    sources |= _strays(poser, sources) if more is None else {}
    sources |= _carriers(poser, sources)
    poses = {}
    for bone in _keyed(poser, sources):
        parent = _source(bone.parent, sources, poser.base)
        poses[bone.name] = _pose(poser, bone, sources.get(bone.name, parent), parent)
    return Keys(poses, _purposes(poser, sources, list(poses)), turned=joints)


def freed_keys(poser: Poser, reason: str) -> Keys:
    """With the constraints in their way switched off, for as long as the action plays."""
    armature = poser.character.armature
    keys = plain_keys(poser, _left_behind(poser))
    driven = driven_paths(armature)
    ours = settings_before(armature)
    settings = []
    names = []
    for bone, constraint, joint in _in_the_way(armature, keys.joints):
        influence, enabled = (constraint.path_from_id(name) for name in ("influence", "enabled"))
        if constraint.enabled or enabled in ours or {enabled, constraint.path_from_id("mute")} & driven:
            path = enabled if influence in driven else influence  # a driver beats keys
            settings.append(HeldProperty(path, 0, joint, is_mechanism=True))
            names.append(f"'{constraint.name}' on '{bone.name}'")
    if not names:
        return keys
    some = names if len(names) <= _MOST_NAMED + 1 else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    notice = (
        f"{reason}The bones that deform the skin are keyed directly, and the action switches off the "
        f"constraint{'s' * (len(names) > 1)} {listed(some, 'and')}. Your other actions are not affected."
    )
    return replace(keys, settings=settings, notices=(notice,))


def _in_the_way(armature: Any, keyed: dict[str, int]) -> Iterator[tuple[Any, Any, int]]:
    """Each constraint that moves a keyed bone, with its own bone and the joint that it disturbs."""
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            if joints := [keyed[each.name] for each in moved_by(bone, constraint) if each.name in keyed]:
                yield bone, constraint, min(joints)


def _left_behind(poser: Poser) -> dict[str, int]:
    """The deforming bones that depend on controls, each with its joint. Those that follow the body need no keys."""
    character = poser.character
    skeleton = character.skeleton
    bones = character.armature.pose.bones
    owners = dict(zip(skeleton.names, Rest(skeleton, poser.body.joints).owners.tolist(), strict=True))
    along = set(character.real_joints)
    behind = {}
    for bone in poser.bones:  # parents come first
        constraints = bones[bone.name].constraints
        targets = {name for each in constraints for name in bones_followed(each, character.armature)}
        if bone.parent and bone.parent.name in along and targets <= along:
            along.add(bone.name)
        elif bone.name in skeleton.deforming - along and owners[bone.name] >= 0:
            behind[bone.name] = owners[bone.name]
            along.add(bone.name)
    # A connected bone cannot leave its parent, so that must move as the part of the body that it lies in.
    for bone in reversed(poser.bones):
        held = bone.use_connect and (bone.name in behind or bone.name in character.real_joints)
        if held and bone.parent.name not in character.real_joints and owners[bone.parent.name] >= 0:
            behind[bone.parent.name] = owners[bone.parent.name]
    return behind


def _pose(poser: Poser, bone: Any, own: Source, parent: Source) -> Pose:
    if own == parent and bone.use_inherit_rotation and inherits_scale(bone):
        return Pose()
    if isinstance(own, int) and poser.is_plain(bone.name, own, parent):
        return poser.joint_pose(bone.name, own)
    return poser.pose(bone.name, _move(poser, own), _move(poser, parent))


def _move(poser: Poser, source: Source) -> BoneMove:
    return poser.move(source) if isinstance(source, int) else source


def _source(bone: Any, sources: dict[str, Source], base: BoneMove) -> Source:
    """What a bone moves as: an unmapped one goes with its parent."""
    while bone is not None and bone.name not in sources:
        bone = bone.parent
    return base if bone is None else sources[bone.name]


def _keyed(poser: Poser, sources: dict[str, Source]) -> list[Any]:
    names = set(sources)
    for name in sources:
        bone = poser.bones[name].parent
        while bone is not None and bone.name not in names:
            names.add(bone.name)
            bone = bone.parent
    legs = {poser.character.bone(segment, side) for segment in ("thigh", "foot") for side in SIDES}
    for bone in poser.bones if not poser.character.skeleton.is_control_rig else ():
        if bone.parent and bone.parent.name in legs:
            legs.add(bone.name)
    return [bone for bone in poser.bones if bone.name in names or bone.name in legs]


def _purposes(poser: Poser, sources: dict[str, Source], names: list[str]) -> dict[str, int]:
    """A bone's own joint, else the first of those that it carries, else that of its parent. All that a thigh hangs
    from counts as the pelvis."""
    joints = {name: source for name, source in sources.items() if isinstance(source, int)}
    own = set(joints)
    for name in reversed(names):
        if (parent := poser.bones[name].parent) and name in joints and parent.name not in own:
            joints[parent.name] = min(joints[name], joints.get(parent.name, joints[name]))
    for name in names:
        joints.setdefault(name, joints.get(getattr(poser.bones[name].parent, "name", ""), 0))
    thighs = (poser.bones[poser.character.bone("thigh", side)] for side in SIDES)
    return joints | {bone.name: 0 for thigh in thighs for bone in thigh.parent_recursive}


def _carriers(poser: Poser, sources: dict[str, Source]) -> dict[str, Source]:
    """A connected bone cannot leave its parent, so the first free bone above it takes it where it must be."""
    carriers: dict[str, Source] = {}
    for name, index in poser.character.real_joints.items():
        bone = poser.bones[name]
        if bone.use_connect and (above := _source(bone.parent, sources, poser.base)) != poser.body.joints[index].parent:
            while bone.use_connect and not isinstance(sources.get(bone.parent.name), int):
                bone = bone.parent
            if not bone.use_connect:
                carriers[bone.name] = _move(poser, above).through(poser.head(name), poser.move(index).position)
    return carriers


def _strays(poser: Poser, sources: dict[str, Source]) -> dict[str, Source]:
    """Exporting a control rig cuts its deforming bones adrift. Those with no part to play go with the nearest joint."""
    body = poser.body
    skeleton = poser.character.skeleton
    if poser.character.base_bone in skeleton.hierarchy.ancestors(poser.character.bone("thigh", "L")):
        return {}
    heads = np.array([poser.head(joint.bone) for joint in body.joints])
    face = body.chain("neck") + body.chain("head")
    held = {name for name, source in sources.items() if isinstance(source, int)}
    strays: dict[str, Source] = {}
    for bone, deforms in zip(poser.bones, skeleton.deforms, strict=False):  # virtual bones come last
        if bone.parent and bone.parent.name in held:
            held.add(bone.name)
        elif (deforms or bone.name in skeleton.skinned) and bone.name not in sources:
            nearest = int(length(heads - poser.head(bone.name)).argmin())
            free = next(each for each in (bone, *bone.parent_recursive) if not each.use_connect)
            strays.setdefault(free.name, face[-1] if nearest in face else nearest)
            held.add(bone.name)
    return {name: joint for name, joint in strays.items() if name not in sources}
