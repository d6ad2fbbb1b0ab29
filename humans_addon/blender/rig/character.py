"""Finds the scene's character and reads it, leaving the scene as it was."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine.body.body import Body
from ...engine.body.mapping import Mapping
from ...engine.body.measure import measure
from ...engine.body.skeleton import Skeleton
from ...engine.errors import HumansError, RigError
from ...engine.maths.arrays import Array
from ..actions.ownership import return_to_start
from ..constraints import followed_by, live_constraints
from ..scene import current_scene
from ..state import change, evaluable, show, update
from .mapping import find_match
from .skeleton import find_skins, is_deformed, read_skeleton

_UNEVEN_SCALE = 5e-4  # any more, and a planted foot would slide by a millimetre


@dataclass(frozen=True, eq=False)
class Character:
    armature: Any
    skins: tuple[Any, ...]  # mesh objects
    world: Array  # [4, 4] the armature's matrix where the character starts
    skeleton: Skeleton
    mapping: Mapping
    missing: tuple[str, ...]  # optional parts that the rig lacks
    body: Body

    @property
    def family(self) -> str:
        return self.mapping.name

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The bone that moves the skin at each joint: on Rigify, the DEF- twin of the one that is measured."""
        bones = [joint.bone for joint in self.body.joints]
        usable = set(self.skeleton.names) - set(bones)
        return tuple(twin if (twin := bone.replace("ORG-", "DEF-", 1)) in usable else bone for bone in bones)


@dataclass(frozen=True)
class Description:
    """A rig as its bones show it: either its family and missing parts, or why it cannot be used."""

    family: str = ""
    missing: tuple[str, ...] = ()
    error: str = ""


def read_character(armature: Any, mapping: str | None = None, height: float | None = None) -> Character:
    """`mapping` names a family or a file; `height` is that of the person whom the character should move like."""
    _check_armature(armature)
    with evaluable(armature):
        skins = find_skins(armature)
        with ExitStack() as undo:
            undo.callback(update)
            for skin in skins:
                show(undo, skin)
            change(undo, armature.data, "pose_position", "REST")
            return_to_start(undo, armature)
            update()
            world = np.array(armature.matrix_world)
            _check_scale(armature, world[:3, :3])
            found, skeleton = find_match(armature, mapping), read_skeleton(armature, skins)
    body = measure(skeleton, found.mapping, height)
    return Character(armature, skins, world, skeleton, found.mapping, found.missing, body)


def describe(armature: Any, mapping: str | None = None) -> Description:
    """Cheap enough for drawing a panel, and changes nothing."""
    try:
        _check_armature(armature)
        found = find_match(armature, mapping, remembered=True)
    except HumansError as error:
        return Description(error=str(error))
    return Description(found.mapping.name, found.missing)


def find_armature(name: str | None = None) -> Any:
    """The armature called `name`, or else the scene's only character."""
    armatures = [obj for obj in current_scene().objects if obj.type == "ARMATURE"]
    if not armatures:
        _refuse_instances()
        raise RigError("The scene has no armature. Import a rigged character, or use the mannequin.")
    if name is not None:
        for armature in armatures:
            if armature.name == name:
                return armature
        raise RigError(f"The scene has no armature '{name}'. Choose one of {_listed(armatures)}.")
    characters = [armature for armature in armatures if not _is_spare_metarig(armature, armatures)]
    if len(characters) > 1:
        characters = [armature for armature in characters if not describe(armature).error] or characters
    if len(characters) > 1:
        raise RigError(f"The scene has several armatures: {_listed(characters)}. Choose one with --armature.")
    return characters[0]


def all_characters() -> list[Any]:
    """The scene's people. Where any has a skin, bare armatures such as metarigs are left out."""
    people = [item for item in current_scene().objects if item.type == "ARMATURE" and not describe(item).error]
    return sorted(list(filter(find_skins, people)) or people, key=lambda item: item.name) or [find_armature()]


def follower_notices(character: Character) -> tuple[str, ...]:
    """Of a bare control rig whose skin is on a second armature."""
    armature = character.armature
    for other in () if character.skins else current_scene().objects:
        if other.type == "ARMATURE" and other != armature and _follows(other, armature) and find_skins(other):
            return (
                f"The skin is on '{other.name}', which follows this armature, so the feet were measured without it and "
                f"a .glb or .fbx holds no mesh. For those, disable the constraints of '{other.name}' and bake that.",
            )
    return ()


def _follows(other: Any, armature: Any) -> bool:
    constraints = (each for bone in (other.pose.bones if other.pose else ()) for each in live_constraints(bone))
    return any(target == armature for each in constraints for target, _ in followed_by(each))


def _refuse_instances() -> None:
    for item in current_scene().objects:
        if item.instance_collection and any(each.type == "ARMATURE" for each in item.instance_collection.all_objects):
            raise RigError(
                f"'{item.name}' is an instance of a collection, and its armature cannot be animated. "
                "Select it and use Object > Library Override > Make, or append the character."
            )


def _listed(objects: list[Any]) -> str:
    return ", ".join(f"'{obj.name}'" for obj in objects)


def _is_spare_metarig(armature: Any, armatures: list[Any]) -> bool:
    """Whether it deforms nothing, and another armature was generated from it: that has its bones, marked ORG-."""
    bones = armature.data.bones.keys()
    generated = any(
        2 * sum(f"ORG-{bone}" in other.data.bones for bone in bones) > len(bones)
        for other in armatures
        if other != armature
    )
    return generated and not any(is_deformed(skin, armature) for skin in find_skins(armature))


def _check_armature(armature: Any) -> None:
    if getattr(armature, "type", None) != "ARMATURE":
        what = f"'{armature.name}' is not an armature" if hasattr(armature, "name") else "There is no armature"
        raise RigError(f"{what}. Select a rigged character's armature, or use the mannequin.")
    if armature.library:
        raise RigError(
            f"'{armature.name}' is linked from another file and cannot be animated. "
            "Use Object > Library Override > Make, or append it."
        )


def _check_scale(armature: Any, axes: Array) -> None:
    sizes = np.linalg.svd(axes, compute_uv=False) if np.isfinite(axes).all() else np.zeros(3)
    if sizes[2] <= 0 or sizes[0] / sizes[2] > 1 + _UNEVEN_SCALE:
        fault = "is not scaled by the same amount along all three axes"
    elif np.linalg.det(axes) < 0:
        fault = "is mirrored by a negative scale"
    else:
        return
    raise RigError(
        f"'{armature.name}' {fault}, which would distort the motion. "
        "Select it with its meshes and parents, and use Object > Apply > Scale."
    )
