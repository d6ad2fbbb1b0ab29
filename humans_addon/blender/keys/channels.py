"""Poses -> the properties to key, on the bones and on the object."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine.errors import RigError
from ...engine.maths import quaternion
from ...engine.maths.arrays import Array
from ..actions.layers import additive_paths, reset_paths
from ..own import own_paths
from ..rig.skeleton import is_deformed
from .action import Channels
from .moves import Pose, Poser
from .rotations import from_mode, in_mode, rotation_property


@dataclass(frozen=True, eq=False)
class Switch:
    """A pose bone's property, its own or a custom one, that holds one value throughout."""

    bone: Any
    name: str
    value: int

    @property
    def channels(self) -> Channels:
        path = self.bone.path_from_id() + (f'["{self.name}"]' if self.name in self.bone else f".{self.name}")
        return Channels(self.bone.name, path, np.full((1, 1), self.value))


def bone_channels(bone: Any, pose: Pose) -> Iterator[Channels]:
    """All three properties, so that no leftover pose or NLA track shows through."""
    path, mode = bone.path_from_id(), bone.rotation_mode
    yield Channels(bone.name, f"{path}.location", pose.location)
    yield Channels(bone.name, f"{path}.{rotation_property(mode)}", in_mode(pose.rotation, mode), mode)
    yield Channels(bone.name, f"{path}.scale", pose.scale.repeat(3, axis=1))


def object_channels(poser: Poser, keeps_own: bool) -> list[Channels]:
    """The travel, or what holds the object still against the user's keys. It must stand where it starts."""
    armature = poser.character.armature
    rotation = rotation_property(armature.rotation_mode)
    driven = own_paths(armature, keeps_own) | additive_paths(armature) | reset_paths(armature)
    values = {name: np.array([getattr(armature, name)]) for name in ("location", rotation, "scale") if name in driven}
    if poser.carrier == "object":
        _check_skins_follow(poser)
        values["location"], values[rotation] = _travel(poser)
    return [Channels("", name, rows, armature.rotation_mode * (name == rotation)) for name, rows in values.items()]


def _travel(poser: Poser) -> tuple[Array, Array]:
    """The object's channels, which lie inside its parent's transform and its own deltas."""
    armature, world, placement = poser.character.armature, poser.character.world, poser.body.placement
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
