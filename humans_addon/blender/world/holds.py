"""Holds in the scene: Empties with a `grasp` property, in the job's world collection."""

import math
from typing import Any

import bpy
import numpy as np

from ...engine.errors import JobError
from ...engine.maths.arrays import Point
from ...engine.scene.finder import find_holds
from ...engine.scene.world import Hold
from ..rig.character import Character
from .solids import GRASP, find_collection, is_hold, read_set

_SHAPES = {"foot": "CUBE", "hand": "SPHERE", "both": "PLAIN_AXES"}
_FOUND = "humans_found"  # where the finder put an Empty and as what kind, so that it knows those that the user changed
_VERSION = 1
_DISPLAY_SIZE = 0.05  # metres
_NEAR = 0.2  # metres: a hold of the user's stands for any that is found this close to it


def holds_in(collection: Any) -> list[Any]:
    return [item for item in collection.all_objects if is_hold(item)]


def add_hold(collection: bpy.types.Collection, hold: Hold, scale: float = 1.0) -> bpy.types.Object:
    """`scale` is the scene's units to a metre."""
    empty = bpy.data.objects.new(hold.name, None)
    empty.location = hold.point
    empty.empty_display_size = _DISPLAY_SIZE * scale
    set_grasp(empty, hold.kind)
    collection.objects.link(empty)
    return empty


def set_grasp(empty: Any, kind: str) -> None:
    empty[GRASP] = kind
    empty.empty_display_type = _SHAPES[kind]
    empty.update_tag()


def place_hold(character: Character, world: str | None, point: Point) -> bpy.types.Object:
    return add_hold(_editable(world), Hold("Hold", point, "both"), character.standard_metre)


def add_found_holds(character: Character, world: str | None) -> list[bpy.types.Object]:
    """An Empty on each rung, bar and ledge. They replace those found before, unless the user has changed them."""
    collection = _editable(world)
    scale = character.standard_metre
    triangles = read_set(world, character).triangles
    found = [] if triangles is None else find_holds(triangles, scale)
    bpy.data.batch_remove([empty for empty in holds_in(collection) if _is_as_found(empty)])
    kept = [np.array(empty.matrix_world.translation) for empty in holds_in(collection)]
    kept += [np.array(empty[_FOUND]["point"]) for empty in holds_in(collection) if _FOUND in empty]
    added = []
    for hold in found:
        if all(math.dist(hold.point, point) > _NEAR * scale for point in kept):
            added.append(add_hold(collection, hold, scale))
            added[-1][_FOUND] = {"version": _VERSION, "point": hold.point, "kind": hold.kind}
    return added


def _is_as_found(empty: Any) -> bool:
    found = empty.get(_FOUND)
    if found is None or empty.parent or empty.library:
        return False
    return found["kind"] == empty[GRASP] and np.allclose(found["point"], empty.location, 1e-6, 1e-5)


def _editable(world: str | None) -> bpy.types.Collection:
    if world is None:
        raise JobError("holds belong to a world; choose the collection with the ground and the obstacles first")
    collection = find_collection(world)
    if collection.library or collection.override_library:
        raise JobError(f'the collection "{world}" is linked; put it inside a local one, and make that the world')
    return collection
