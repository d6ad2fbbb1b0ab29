"""Poses -> the properties to key, on the bones and on the object."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...engine.errors import RigError
from ...engine.job.job import Job
from ...engine.maths import quaternion
from ...engine.maths.arrays import Reals
from ..actions.base import leftovers
from ..actions.curves import bone_in
from ..actions.layers import additive_paths, reset_paths
from ..actions.writing import Channels
from ..own import keeps_own, own_paths
from ..rig.character import Character
from ..rig.skins import is_deformed
from .eyes import eye_poses
from .keys import Keys
from .moves import AT_REST, Pose, Poser
from .parts import keyed_joints
from .rotations import from_mode, in_mode, rotation_property


def channels_of(poser: Poser, keys: Keys, job: Job, others: Sequence[Channels] = ()) -> list[Channels]:
    """Those of the parts that the job keys, and any `others` that are not in their way."""
    character = poser.character
    wanted = keyed_joints(poser.body, job)
    bones = character.armature.pose.bones
    sizes = _kept_sizes(character, keys)
    poses = {name: pose for name, pose in keys.poses.items() if keys.joints[name] in wanted}
    poses |= eye_poses(poser) if poser.body.index("head") in wanted else {}
    if not keeps_own(job):
        poses |= dict.fromkeys(sorted(leftovers(character.armature, poses.keys())), AT_REST)
    channels = [item for name, pose in poses.items() for item in bone_channels(bones[name], pose, sizes.get(name))]
    settings = (setting for setting in keys.settings if setting.joint in wanted)
    channels += [Channels(bone_in(each.path), each.path, np.full((1, 1), each.value)) for each in settings]
    set_by_us = {setting.path for setting in keys.settings}
    kept = {item.path: item for item in others if item.bone not in keys.poses and item.path not in set_by_us}
    channels = [*(item for item in channels if item.path not in kept), *kept.values()]
    return channels + _object_channels(poser, keeps_own(job))


def size_notices(character: Character, keys: Keys) -> tuple[str, ...]:
    kept = _kept_sizes(character, keys)
    if lost := [name for name in character.stature.sizes if name in keys.poses and name not in kept]:
        return (
            f"The uneven scale of '{lost[0]}'{f' and {len(lost) - 1} more' * (len(lost) > 1)} would shear the body as "
            "it moves, so the bake leaves it out. Scale evenly, or apply the pose as the rest pose.",
        )
    return ()


def _kept_sizes(character: Character, keys: Keys) -> dict[str, tuple[float, ...]]:
    """The even ones, and the head's, below which nothing turns, unless that is part of a squashed pose."""
    stature = character.stature
    head = character.body.index("head")
    uneven = (stature.sizes.keys() - stature.even_sizes.keys()) & keys.joints.keys()
    only_head = all(keys.joints[name] == head for name in uneven)
    return {name: size for name, size in stature.sizes.items() if only_head or name not in uneven}


def bone_channels(bone: Any, pose: Pose, size: float | tuple[float, ...] | None) -> Iterator[Channels]:
    """All three properties, so that no leftover pose or NLA track shows through."""
    path = bone.path_from_id()
    mode = bone.rotation_mode
    yield Channels(bone.name, f"{path}.location", pose.location)
    yield Channels(bone.name, f"{path}.{rotation_property(mode)}", in_mode(pose.rotation, mode), mode)
    yield Channels(bone.name, f"{path}.scale", pose.scale * np.broadcast_to(size or 1.0, 3))


def _object_channels(poser: Poser, keeps_own: bool) -> list[Channels]:
    """The travel, or what holds the object still against the user's keys. It must stand where it starts."""
    armature = poser.character.armature
    rotation = rotation_property(armature.rotation_mode)
    driven = own_paths(armature, keeps_own) | additive_paths(armature) | reset_paths(armature)
    values = {name: np.array([getattr(armature, name)]) for name in ("location", rotation, "scale") if name in driven}
    if poser.carrier == "object":
        _check_skins_follow(poser)
        values["location"], values[rotation] = _travel(poser)
    return [Channels("", name, rows, armature.rotation_mode * (name == rotation)) for name, rows in values.items()]


def _travel(poser: Poser) -> tuple[Reals, Reals]:
    """The object's channels, which lie inside its parent's transform and its own deltas."""
    armature = poser.character.armature
    world = poser.character.world
    placement = poser.body.placement
    move = poser.travel
    shift = placement.to_world(move.carry(placement.from_world(world[:3, 3]))) - world[:3, 3]
    into_parent = np.array(armature.matrix_basis)[:3, :3] @ np.linalg.inv(world[:3, :3])
    start = quaternion.of_transform(world)
    own = from_mode(np.array([getattr(armature, rotation_property(armature.rotation_mode))]), armature.rotation_mode)
    signs = np.sign(np.multiply(armature.scale, armature.delta_scale))  # a mirrored parent may undo a mirrored scale
    inside = quaternion.relative(start, quaternion.multiply(move.rotation, start)) * [1, *(signs * signs.prod())]
    turn = quaternion.multiply(own, inside)
    return np.array(armature.location) + shift @ into_parent.T, in_mode(turn, armature.rotation_mode)


def _check_skins_follow(poser: Poser) -> None:
    armature = poser.character.armature
    children = set(armature.children_recursive)
    for skin in poser.character.skins:
        if is_deformed(skin, armature) and skin not in children and not skin.constraints:
            raise RigError(
                f"'{skin.name}' is not a child of '{armature.name}', so it would stay behind as the object travels. "
                "Parent it to the armature, or put the travel on the hips."
            )
