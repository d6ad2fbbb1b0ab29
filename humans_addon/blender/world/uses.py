"""What a character would most likely do with an object, by its kind and a glance at its shape.

It runs whenever the panel is drawn, so it asks only for bounding boxes and one ray. Lengths are metres.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...engine.job.job import Command
from ...engine.maths.arrays import Reals, transformed
from ...engine.maths.plane import flattened
from ..scene import current_scene, metres_per_unit
from .objects import may_move

_FURNITURE = 2.6  # the longest thing that an Empty holds together; a longer one is a room
_DOOR_WIDTHS = 0.5, 1.4
_THICKEST_DOOR = 0.3
_LOWEST_DOOR = 1.5
_HINGE = 0.2  # of a door's width, from its edge
_PORTABLE_ON_THE_FLOOR = 0.4  # anything larger there is a seat
_PORTABLE = 0.6
_SLENDER = 0.2  # anything this thin is portable, up to a door's height
_LOWEST_SEAT = 0.22
_HIGHEST_SEAT = 0.64
_WIDEST_SEAT = 2 * _FURNITURE
_HIGHEST_STOOL = 0.85
_WIDEST_STOOL = 0.5
_HIGHEST_BACKREST = 1.4
_HIGHEST_SHELF = 1.9  # on which to put something
_LOWEST_PICTURE = 0.9  # its lower edge
_THICKEST_PICTURE = 0.12
_SMALLEST_PICTURE = 2 * _THICKEST_PICTURE
_VIEWING = 1.3  # from which it is looked at
_TURNED = 0.01  # radians: an Empty that is, gives the facing
_OFF_THE_FLOOR = 0.2


def whole_of(item: Any) -> Any:
    """The Empty that holds a piece of furniture together, if this is one of its parts."""
    parent = item.parent
    is_part = item.type == "MESH" and parent is not None and parent.type == "EMPTY" and parent.parent_type == "OBJECT"
    return parent if is_part and np.ptp(_corners(parent), axis=0).max() < _FURNITURE else item


def natural_command(item: Any, floor: float, is_carrying: bool) -> Command:
    """`floor` is the height at which the character stands, in the scene's units."""
    name = item.name
    if item.type == "CURVE":
        return Command("follow", path=name)
    if item.type == "ARMATURE":
        return Command("follow", path=name) if may_move(item) else Command("go", to=name, face=name)
    corners = _corners(item)
    if not len(corners):
        if item.animation_data:
            return Command("follow", path=name)
        is_turned = item.matrix_world.to_quaternion().angle > _TURNED
        return Command("go", to=name, face=name if is_turned else None)
    metres = metres_per_unit(current_scene())
    low, high = corners.min(0), corners.max(0)
    thin, wide = sorted((high - low)[:2])
    tall = high[2] - low[2]
    origin = np.array(item.matrix_world.translation) * metres
    raised = origin[2] + low[2] - floor * metres
    along = int((high - low)[1] > (high - low)[0])
    if _DOOR_WIDTHS[0] < wide < _DOOR_WIDTHS[1] and thin < _THICKEST_DOOR and tall > _LOWEST_DOOR:
        is_hinged = min(abs(low[along]), abs(high[along])) < _HINGE * wide
        return Command("open", door=name) if is_hinged else Command("go", to=name)
    if raised > _LOWEST_PICTURE and thin < _THICKEST_PICTURE and min(wide, tall) > _SMALLEST_PICTURE:
        return Command("go", to=name, near=_VIEWING, face=name, look=name)
    largest = _PORTABLE if raised > _OFF_THE_FLOOR else _PORTABLE_ON_THE_FLOOR
    if max(wide, tall) < largest or (wide < _SLENDER and tall < _LOWEST_DOOR):
        return Command("pick_up", object=name)
    top = _top(item, origin[2] + high[2]) - origin[2] - low[2]
    has_back = tall > top + _LOWEST_SEAT
    is_chair = _LOWEST_SEAT < top < _HIGHEST_STOOL and (has_back or wide < _WIDEST_STOOL)  # or a stool
    is_bench = _LOWEST_SEAT < top < _HIGHEST_SEAT and tall < _HIGHEST_BACKREST  # or a low table
    if is_carrying and _LOWEST_SEAT < top + raised < _HIGHEST_SHELF and not is_chair:
        return Command("put_down", to=name)
    return Command("sit", on=name) if (is_chair or is_bench) and wide < _WIDEST_SEAT else Command("go", to=name)


def _meshes(item: Any) -> list[Any]:
    """What stands on a table may be its child, and is no part of it."""
    return [item] if item.type == "MESH" else [part for part in item.children_recursive if part.type == "MESH"]


def _corners(item: Any) -> Reals:
    """Of its meshes' boxes, from its origin, along its own level axes."""
    parts = [transformed(np.array(part.matrix_world), np.array(part.bound_box)) for part in _meshes(item)]
    points = np.concatenate([np.empty((0, 3)), *parts]) - item.matrix_world.translation
    places = flattened(points) * np.exp(-1j * item.matrix_world.to_euler().z)
    return np.column_stack([places.real, places.imag, points[:, 2]]) * metres_per_unit(current_scene())


def _top(item: Any, above: float) -> float:
    """The height at which a ray down its middle meets it; `above` if it does not."""
    metres = metres_per_unit(current_scene())
    graph = bpy.context.evaluated_depsgraph_get()
    parts = [part for part in _meshes(item) if part.evaluated_get(graph).is_evaluated and len(part.data.polygons)]
    corners = [part.matrix_world @ Vector(corner) for part in parts for corner in part.bound_box]
    heights = []
    for part in parts:
        start = sum(corners, Vector()) / len(corners)
        start.z = above / metres + 1
        inward = part.matrix_world.inverted_safe()
        is_hit, point, *_ = part.ray_cast(inward @ start, inward.to_3x3() @ Vector((0, 0, -1)), depsgraph=graph)
        heights += [(part.matrix_world @ point).z * metres] * is_hit
    return float(max(heights, default=above))
