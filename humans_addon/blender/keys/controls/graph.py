"""What each bone of a rig depends on: its parent, what its constraints follow, and what its drivers read."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...actions.curves import BONE_PATH, bone_in
from ...constraints import bones_followed, chain_of, is_solver

_PROPERTY = re.compile(rf'(?:{BONE_PATH.pattern}\.?)?\["(?:[^"\\]|\\.)*"\]')
_LOOKS = re.compile(r"\.(hide|custom_shape|color)")


def drivers_of(armature: Any) -> Iterator[tuple[Any, Any]]:
    """Each driver of the object and of its data, with the collection that holds it."""
    for animation in filter(None, (armature.animation_data, armature.data.animation_data)):
        yield from ((animation.drivers, curve) for curve in list(animation.drivers))


def all_driven_paths(armature: Any) -> set[str]:
    """Of the object and of its data."""
    return {curve.data_path for _, curve in drivers_of(armature)}


def inputs_of(curve: Any) -> Iterator[tuple[Any, Any]]:
    """A driver's variables, each with each of its targets."""
    return ((variable, target) for variable in curve.driver.variables for target in variable.targets)


def custom_property(variable: Any, target: Any) -> str:
    """The path of the custom property that a driver's variable reads, as Blender spells it; empty for other input."""
    found = variable.type == "SINGLE_PROP" and _PROPERTY.fullmatch(target.data_path)
    return target.data_path.replace('].["', ']["') if found else ""


def needed_by(armature: Any, bones: Iterable[str]) -> set[str]:
    """Those bones, and all that could move them."""
    return _closure(_needs(armature), bones)


def reach_of(armature: Any, bones: list[str]) -> dict[str, set[str]]:
    """For each bone of the rig, those of `bones` that it could move."""
    needs = _needs(armature)
    reach: dict[str, set[str]] = {name: set() for name in needs}
    for bone in bones:
        for needed in _closure(needs, [bone]):
            reach[needed].add(bone)
    return reach


def _closure(needs: dict[str, set[str]], bones: Iterable[str]) -> set[str]:
    reached = list(bones)
    found = set(reached)
    for name in reached:  # grows as it goes
        fresh = {each for each in needs.get(name, ()) if each in needs and each not in found}
        found |= fresh
        reached += fresh
    return found


def idle_drivers(armature: Any) -> set[str]:
    """The paths of those that move no bone: they are muted, or set looks, or curve a B-Bone that nothing follows."""
    constraints = (each for bone in armature.pose.bones for each in bone.constraints)
    curved = {name for each in constraints for name in _along_curves(armature, each)}

    def is_idle(curve: Any) -> bool:
        shapes = ".bbone_" in curve.data_path and bone_in(curve.data_path) not in curved
        return bool(curve.mute or shapes or _LOOKS.search(curve.data_path))

    return {curve.data_path for _, curve in drivers_of(armature) if is_idle(curve)}


def _needs(armature: Any) -> dict[str, set[str]]:
    needs = {bone.name: {bone.parent.name} if bone.parent else set() for bone in armature.pose.bones}
    driven = set()
    idle = idle_drivers(armature)
    for _, curve in drivers_of(armature):
        if curve.data_path not in idle and (bone := bone_in(curve.data_path)) in needs:
            driven.add(curve.data_path.rpartition(".")[0])
            needs[bone].update(target.bone_target or bone_in(target.data_path) for _, target in inputs_of(curve))
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            if (constraint.enabled and constraint.influence > 0) or constraint.path_from_id() in driven:
                needs[bone.name].update(_followed(armature, constraint))
                for member in chain_of(bone, constraint) if is_solver(constraint) else ():
                    needs[member.name].add(bone.name)
    return needs


def _followed(armature: Any, constraint: Any) -> Iterator[str]:
    yield constraint.space_subtarget
    yield from bones_followed(constraint, armature)
    for bone in map(armature.data.bones.get, _along_curves(armature, constraint)):
        handles = (bone.bbone_custom_handle_start, bone.bbone_custom_handle_end)
        yield from (handle.name for handle in handles if handle)
        yield from (child.name for child in bone.children if child.use_connect)


def _along_curves(armature: Any, constraint: Any) -> list[str]:
    """The B-Bones whose curved shapes a constraint follows."""
    if not getattr(constraint, "use_bbone_shape", constraint.type == "ARMATURE"):
        return []
    bones = map(armature.data.bones.get, bones_followed(constraint, armature))
    return [bone.name for bone in bones if bone and bone.bbone_segments > 1]
