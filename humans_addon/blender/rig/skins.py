"""The objects that make up a character: those that its bones deform, and those that they carry."""

from collections.abc import Iterable
from typing import Any

from ..constraints import followed_by, live_constraints
from ..scene import current_scene
from .followers import followers_of

_CAGES = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}  # the property of each modifier that names one
_CARRYING = ("CHILD_OF", "ARMATURE", "COPY_TRANSFORMS", "COPY_LOCATION")
_WITH_SURFACE = ("MESH", "CURVE", "SURFACE", "FONT")


def find_skins(armature: Any) -> tuple[Any, ...]:
    """The scene's meshes that the armature deforms, or that hang from one of its bones; else a follower's."""
    own = _own_skins(armature)
    if any(is_deformed(skin, armature) for skin in own):
        return own
    return (*own, *(skin for follower in followers_of(armature) for skin in _own_skins(follower)))


def bearer_of(skin: Any, armature: Any) -> Any:
    """The armature that moves one of `armature`'s skins: that one, or a follower."""
    if is_deformed(skin, armature) or holding_bone(skin, armature):
        return armature
    return next((each for each in followers_of(armature) if skin in _own_skins(each)), armature)


def widgets_of(armature: Any) -> set[Any]:
    """The objects that give its bones their shapes."""
    return {bone.custom_shape for bone in armature.pose.bones}


def carried_by(armature: Any, skins: Iterable[Any]) -> list[Any]:
    """The skins, the armatures that bear them, and every object that goes along with any of those."""
    own = dict.fromkeys([armature, *(bearer_of(skin, armature) for skin in skins), *skins])
    widgets = widgets_of(armature)
    loose = (item for item in current_scene().objects if (item.parent or item.constraints) and item not in widgets)
    return [*own | dict.fromkeys(item for item in loose if not own.keys().isdisjoint(carriers_of(item)))][1:]


def belongings(armature: Any, skins: Iterable[Any]) -> list[Any]:
    """Of those, what a render shows."""
    items = carried_by(armature, skins)
    cages = {cage for item in items for cage in cages_of(item)}
    return [item for item in items if item.type in _WITH_SURFACE and not item.hide_render and item not in cages]


def carriers_of(item: Any) -> dict[Any, str]:
    """The objects that take this one along, as parents or by constraints, the nearest first; each with its bone."""
    found: dict[Any, str] = {}
    reached = [item]
    for each in reached:  # grows as it goes
        links = [
            (other, bone)
            for constraint in live_constraints(each, *_CARRYING)
            for other, bone in followed_by(constraint)
            if bone or constraint.type == "CHILD_OF"
        ]
        links += [(each.parent, each.parent_bone * (each.parent_type == "BONE"))] if each.parent else []
        for other, bone in links:
            reached += [other] * (other not in reached)
            found[other] = found.get(other) or bone
    return found


def holding_bone(item: Any, armature: Any) -> str:
    bone = carriers_of(item).get(armature, "") if item.parent or item.constraints else ""
    return bone if bone and bone in armature.data.bones else ""


def is_deformed(item: Any, armature: Any) -> bool:
    modified = any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in item.modifiers)
    return modified or (item.parent == armature and item.parent_type == "ARMATURE") or bool(cage_of(item, armature))


def cage_of(item: Any, armature: Any) -> Any:
    """The mesh through which the armature deforms this one, if any."""
    return next((cage for cage in cages_of(item) if cage.find_armature() == armature), None)


def cages_of(item: Any) -> list[Any]:
    named = (getattr(modifier, _CAGES[modifier.type]) for modifier in item.modifiers if modifier.type in _CAGES)
    return list(filter(None, named))


def _own_skins(armature: Any) -> tuple[Any, ...]:
    """By name: an importer links them in another order each time, and the skin's points would then differ."""
    meshes = sorted((item for item in current_scene().objects if item.type == "MESH"), key=lambda item: item.name)
    held = {item for item in meshes if holding_bone(item, armature)}
    if held:
        held -= widgets_of(armature)
    return tuple(item for item in meshes if item in held or is_deformed(item, armature))
