"""Poses for a rig whose mapped bones take the keys themselves."""

from typing import Any

import numpy as np

from ...engine.body.body import SIDES
from ...engine.errors import RigError
from ...engine.maths.arrays import length
from .moves import Move, Pose, Poser, inherits_scale

Source = int | Move  # a joint, whose move is worked out only if it is needed, or a move


def plain_poses(poser: Poser) -> dict[str, Pose]:
    """By bone: the mapped ones, and whichever others could disturb them or the feet."""
    sources: dict[str, Source] = {joint.bone: index for index, joint in enumerate(poser.body.joints)}
    if poser.carrier == "root":
        sources[_root(poser)] = poser.travel
    sources |= _strays(poser, sources)
    sources |= _carriers(poser, sources)
    poses = {}
    for bone in _keyed(poser, sources):
        parent = _source(bone.parent, sources, poser.base)
        poses[bone.name] = _pose(poser, bone, sources.get(bone.name, parent), parent)
    return poses


def _pose(poser: Poser, bone: Any, own: Source, parent: Source) -> Pose:
    if own == parent and bone.use_inherit_rotation and inherits_scale(bone):
        return Pose()
    if isinstance(own, int) and poser.is_plain(bone.name, own, parent):
        return poser.joint_pose(bone.name, own)
    return poser.pose(bone.name, _move(poser, own), _move(poser, parent))


def _move(poser: Poser, source: Source) -> Move:
    return poser.move(source) if isinstance(source, int) else source


def _source(bone: Any, sources: dict[str, Source], base: Move) -> Source:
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
    legs = {poser.body.joints[poser.body.index(segment, side)].bone for segment in ("thigh", "foot") for side in SIDES}
    for bone in poser.bones:
        if bone.parent and bone.parent.name in legs:
            legs.add(bone.name)
    return [bone for bone in poser.bones if bone.name in names or bone.name in legs]


def _root(poser: Poser) -> str:
    if poser.carrier_bone is None:
        raise RigError(
            f"The rig has no root bone above '{poser.body.joints[0].bone}' to carry the travel. "
            "Put the travel on the hips or the object, or add a root bone."
        )
    return poser.carrier_bone


def _carriers(poser: Poser, sources: dict[str, Source]) -> dict[str, Source]:
    """A connected bone cannot leave its parent, so the first free bone above it takes it where it must be."""
    carriers: dict[str, Source] = {}
    for index, joint in enumerate(poser.body.joints):
        bone = poser.bones[joint.bone]
        if bone.use_connect and (above := _source(bone.parent, sources, poser.base)) != joint.parent:
            while bone.use_connect and not isinstance(sources.get(bone.parent.name), int):
                bone = bone.parent
            if not bone.use_connect:
                carriers[bone.name] = _move(poser, above).through(poser.head(joint.bone), poser.move(index).position)
    return carriers


def _strays(poser: Poser, sources: dict[str, Source]) -> dict[str, Source]:
    """Exporting a control rig cuts its deforming bones adrift. Those with no part to play go with the nearest joint."""
    body, skeleton = poser.body, poser.character.skeleton
    if poser.bones[body.joints[0].bone] in poser.bones[body.joints[body.index("thigh", "L")].bone].parent_recursive:
        return {}
    heads = np.array([poser.head(joint.bone) for joint in body.joints])
    face = body.chain("neck") + body.chain("head")
    held = {name for name, source in sources.items() if isinstance(source, int)}
    strays: dict[str, Source] = {}
    for bone, deforms in zip(poser.bones, skeleton.deforms, strict=True):
        if bone.parent and bone.parent.name in held:
            held.add(bone.name)
        elif (deforms or bone.name in skeleton.skinned) and bone.name not in sources:
            nearest = int(length(heads - poser.head(bone.name)).argmin())
            free = next(each for each in (bone, *bone.parent_recursive) if not each.use_connect)
            strays.setdefault(free.name, face[-1] if nearest in face else nearest)
            held.add(bone.name)
    return {name: joint for name, joint in strays.items() if name not in sources}
