"""Finds the scene's character and reads it, leaving the scene as it was."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...engine.body import rigify
from ...engine.body.body import Body
from ...engine.body.mapping import Mapping
from ...engine.body.measure import measure
from ...engine.body.skeleton import Skeleton
from ...engine.body.virtual import completed, is_virtual
from ...engine.errors import HumansError, RigError
from ...engine.maths.arrays import Reals, transformed
from ..actions.ownership import return_to_start
from ..bulk import matrices_of
from ..scene import current_scene, scene_armatures
from ..state import change, evaluable, show, update
from .followers import leader_of
from .mapping import find_match
from .skeleton import read_skeleton, rest_matrices
from .skins import bearer_of, find_skins, is_deformed
from .stature import Stature, read_heels, read_sizes, take_sized_pose

_MARKER = re.compile(r"ik_(foot|hand)_(l|r|gun)$", re.IGNORECASE)
_UNEVEN_SCALE = 5e-4  # any more, and a planted foot would slide by a millimetre
_ON_THE_FLOOR = 0.03  # leg lengths


@dataclass(frozen=True, eq=False)
class Character:
    armature: Any
    skins: tuple[Any, ...]  # mesh objects
    world: Reals  # [4, 4] the armature's matrix where the character starts
    skeleton: Skeleton
    mapping: Mapping
    missing: tuple[str, ...]  # optional parts that the rig lacks
    body: Body
    rests: Reals  # [bones, 4, 4] in the armature's space, at the sizes that Pose Mode gives them
    stature: Stature

    @property
    def family(self) -> str:
        return self.mapping.name

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        """The bone that moves the skin at each joint: on Rigify, the DEF- twin of the one that is measured."""
        bones = [joint.bone for joint in self.body.joints]
        twins = [
            rigify.twin(self.skeleton, bone, rigify.DEFORMING) if bone.startswith(rigify.ORIGINAL) else None
            for bone in bones
        ]
        return tuple(twin if twin and twin not in bones else bone for bone, twin in zip(bones, twins, strict=True))

    @cached_property
    def real_bones(self) -> frozenset[str]:
        return frozenset(name for name in self.skeleton.names if not is_virtual(name))

    @cached_property
    def real_joints(self) -> dict[str, int]:
        """The body's joints by their bones, less the virtual ones."""
        return {joint.bone: index for index, joint in enumerate(self.body.joints) if not is_virtual(joint.bone)}

    @cached_property
    def real_bones_by_joint(self) -> dict[int, str]:
        """The reverse of `real_joints`."""
        return {joint: name for name, joint in self.real_joints.items()}

    @property
    def base_joint(self) -> int:
        """The pelvis; where that is virtual, the first joint that has a bone."""
        return self.real_joints[self.base_bone]

    @property
    def base_bone(self) -> str:
        return next(iter(self.real_joints))

    def bone(self, segment: str, side: str = "") -> str:
        return self.body.joints[self.body.index(segment, side)].bone

    @property
    def standard_metre(self) -> float:
        """The scene's units that are to this character what a metre is to the standard body."""
        return self.body.placement.scale * self.body.size

    @cached_property
    def markers(self) -> dict[str, int]:
        """Unreal's `ik_foot_l` and its like, with their joints. A game reads them, so they go with feet and hands."""
        free = (name for name in self.skeleton.names if name not in self.skeleton.constrained)
        found = {name: match for name in free if (match := _MARKER.search(name)) and name not in self.real_joints}
        limbs = {name: (match[1].lower(), "L" if match[2] in "lL" else "R") for name, match in found.items()}
        return {name: self.body.index(*limb) for name, limb in limbs.items()}

    @property
    def followers(self) -> list[Any]:
        """The other armatures that carry its skins."""
        bearers = dict.fromkeys(bearer_of(skin, self.armature) for skin in self.skins)
        return [bearer for bearer in bearers if bearer != self.armature]


@dataclass(frozen=True)
class Description:
    """A rig as its bones show it: either its family and missing parts, or why it cannot be used."""

    family: str = ""
    missing: tuple[str, ...] = ()
    error: str = ""


def read_character(armature: Any, mapping: str | None = None, height: float | None = None) -> Character:
    """`mapping` names a family or a file; `height` is that of the person whom the character should move like."""
    _check_armature(armature)
    armature = controlling(armature)
    with evaluable(armature):
        skins = find_skins(armature)
        stature = Stature(read_sizes(armature))
        with at_rest(armature, skins):
            world = np.array(armature.matrix_world)
            rests = rest_matrices(armature)
            _check_scale(armature, world[:3, :3])
            found = find_match(armature, mapping)
            skeleton = read_skeleton(armature, skins, rests)
        body = modelled = measure(skeleton, found.mapping, height)
        stature = replace(stature, heels=read_heels(armature, body))
        if stature.even_sizes:
            with at_rest(armature, skins, stature.even_sizes):
                order = [armature.pose.bones.find(name) for name in skeleton.names]
                rests = matrices_of(armature.pose.bones, "matrix")[order].astype(float)
                skeleton = read_skeleton(armature, skins, rests)
    if stature.even_sizes or stature.heels:
        body = _on_the_floor(measure(skeleton, found.mapping, height, stature.heels), modelled)
    skeleton = completed(skeleton, found.joints)
    rests = _with_virtual(rests, skeleton, world)
    return Character(armature, skins, world, skeleton, found.mapping, found.missing, body, rests, stature)


def controlling(armature: Any) -> Any:
    """The armature to key: the one that this one follows, if that is a character too."""
    leader = leader_of(armature)
    return armature if leader == armature or describe(leader).error else leader


@contextmanager
def at_rest(armature: Any, skins: Iterable[Any], sizes: dict[str, float] | None = None) -> Iterator[None]:
    """Inside, the character is evaluated where it starts, in its rest pose but for `sizes`."""
    with ExitStack() as undo:
        undo.callback(update)
        return_to_start(undo, armature)
        if sizes:
            take_sized_pose(undo, armature, sizes)
        else:
            for item in dict.fromkeys((armature, *(bearer_of(skin, armature) for skin in skins))):
                change(undo, item.data, "pose_position", "REST")
        for skin in skins:
            show(undo, skin)
        update()
        yield


def _on_the_floor(body: Body, modelled: Body) -> Body:
    """Sizes and heels move the soles. Those that were modelled on the scene's floor stay on it."""
    floor = modelled.placement.origin[2]
    placement = body.placement
    if abs(floor) > _ON_THE_FLOOR * modelled.leg * modelled.placement.scale:
        return body
    return replace(body, placement=replace(placement, origin=np.array([*placement.origin[:2], floor])))


def _with_virtual(rests: Reals, skeleton: Skeleton, world: Reals) -> Reals:
    added = rests[list(skeleton.parents[len(rests) :])]
    added[:, :3, 3] = transformed(np.linalg.inv(world), skeleton.heads[len(rests) :])
    return np.concatenate([rests, added])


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
    armatures = scene_armatures()
    if not armatures:
        _refuse_instances()
        raise RigError("The scene has no armature. Import a rigged character, or use the mannequin.")
    if name is not None:
        for armature in armatures:
            if armature.name == name:
                return armature
        raise RigError(f"The scene has no armature '{name}'. Choose one of {_names(armatures)}.")
    characters = [armature for armature in armatures if not _is_spare_metarig(armature, armatures)]
    characters = list(dict.fromkeys(map(controlling, characters)))
    if len(characters) > 1:
        characters = [armature for armature in characters if not describe(armature).error] or characters
    if len(characters) > 1:
        raise RigError(f"The scene has several armatures: {_names(characters)}. Choose one with --armature.")
    return characters[0]


def all_characters() -> list[Any]:
    """The scene's people. Where any has a skin, bare armatures such as metarigs are left out."""
    people = [item for item in scene_armatures() if not describe(item).error]
    people = list(dict.fromkeys(map(controlling, people)))
    return sorted(list(filter(find_skins, people)) or people, key=lambda item: item.name) or [find_armature()]


def _refuse_instances() -> None:
    for item in current_scene().objects:
        if item.instance_collection and any(each.type == "ARMATURE" for each in item.instance_collection.all_objects):
            raise RigError(
                f"'{item.name}' is an instance of a collection, and its armature cannot be animated. "
                "Select it and use Object > Library Override > Make, or append the character."
            )


def _names(objects: list[Any]) -> str:
    return ", ".join(f"'{item.name}'" for item in objects)


def _is_spare_metarig(armature: Any, armatures: list[Any]) -> bool:
    """Whether it deforms nothing, and another armature was generated from it: that has its bones, marked ORG-."""
    bones = armature.data.bones.keys()
    generated = any(
        2 * sum(rigify.ORIGINAL + bone in other.data.bones for bone in bones) > len(bones)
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


def _check_scale(armature: Any, axes: Reals) -> None:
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
