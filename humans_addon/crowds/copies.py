"""Linked duplicates of a character, in a collection that the next scatter of that character replaces."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
from mathutils import Matrix

from ..blender.actions import ownership
from ..blender.actions.layers import clear_actions
from ..blender.rig.character import Character
from ..blender.rig.skins import belongings, cages_of, carried_by, carriers_of
from ..blender.scene import current_scene
from ..blender.state import assign
from ..engine.body.body import Body
from .reading import embodied

_MARK = "humans_crowd"
_VERSION = 1
_NO_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}


def new_collection(undo: ExitStack) -> Any:
    collection = bpy.data.collections.new("Crowd")
    undo.callback(lambda: _remove(collection, list(collection.objects)))
    current_scene().collection.children.link(collection)
    return collection


def duplicate(character: Character, body: Body, collection: Any) -> Character:
    """With this body's size and place. It shares the bones and the meshes, and has none of the original's actions."""
    source = character.armature
    shown = belongings(source, character.skins)
    needed = {
        *shown,
        *character.followers,
        *(other for item in shown for other in (*carriers_of(item), *cages_of(item))),
    }
    twins = {item: item.copy() for item in (source, *carried_by(source, character.skins)) if item in {source, *needed}}
    moved = embodied(character, body)
    for original, twin in twins.items():
        collection.objects.link(twin)
        twin[_MARK] = _VERSION
        twin.select_set(False)
        _retarget(twin, twins)
        if original.parent in twins:
            twin.parent, twin.matrix_parent_inverse = twins[original.parent], original.matrix_parent_inverse
        elif original != source and twins.keys().isdisjoint(carriers_of(original)):  # or it would be carried twice
            inside = source.matrix_world.inverted() @ original.matrix_world
            _place(twin, twins[source], inside)
    armature = twins[source]
    armature.constraints.clear()
    _place(armature, None, Matrix(moved.world.tolist()))
    clear_actions(armature)
    return replace(moved, armature=armature, skins=tuple(twins[skin] for skin in character.skins if skin in twins))


def adopt(collection: Any, source: Any, armatures: list[Any]) -> None:
    """Remove the source's earlier crowd, and give this one its names."""
    for earlier in [each for each in current_scene().collection.children_recursive if _is_crowd_of(each, source)]:
        _remove(earlier, [item for item in earlier.objects if _MARK in item])
    collection.name = f"{source.name} crowd"
    collection[_MARK] = {"version": _VERSION, "source": source.name, "collection": collection.name}
    for number, armature in enumerate(armatures, 1):
        action = ownership.playing(armature)
        role, start = ownership.role(action) or ownership.ACTION, ownership.start_place(action)
        armature.name = f"{source.name} {number:03}"
        action.name = f"Humans {armature.name}"
        ownership.mark(action, armature, role, start, (None, None))


def _is_crowd_of(collection: Any, source: Any) -> bool:
    """Renaming the collection makes it the user's."""
    mark = collection.get(_MARK)
    return bool(mark and (mark["source"], mark["collection"]) == (source.name, collection.name))


def _remove(collection: Any, objects: list[Any]) -> None:
    """The collection stays if the user has put anything else in it."""
    actions = {action for item in objects if item.type == "ARMATURE" for action in ownership.replaceable(item)}
    bpy.data.batch_remove(objects)
    ownership.discard(actions)
    if not collection.objects and not collection.children:
        bpy.data.collections.remove(collection)
    else:
        collection.pop(_MARK, None)


def _place(item: Any, parent: Any, matrix: Matrix) -> None:
    assign(item, parent=parent, matrix_parent_inverse=Matrix(), **_NO_DELTAS)
    item.matrix_basis = matrix


def _retarget(twin: Any, twins: dict[Any, Any]) -> None:
    bones = twin.pose.bones if twin.pose else ()
    constraints = [each for owner in (twin, *bones) for each in owner.constraints]
    targets = [target for each in constraints for target in getattr(each, "targets", ())]
    for owner in (*twin.modifiers, *constraints, *targets):
        for name in ("object", "target", "pole_target", "mirror_object"):
            if isinstance(linked := getattr(owner, name, None), bpy.types.Object) and linked in twins:
                setattr(owner, name, twins[linked])
