"""What a character would most likely do with an object, by its kind and a glance at its shape.

It runs whenever the panel is drawn, so it asks only for bounding boxes and one ray. Lengths are metres.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...engine.job.job import Command
from ...engine.maths.arrays import Reals, transformed
from ..scene import current_scene, metres_per_unit
from .objects import may_move

_FURNITURE = 2.6  # the longest thing that an Empty holds together; a longer one is a room
_DOOR = (0.5, 1.4), 0.3, 1.5  # its width, the most thickness and the least height
_HINGE = 0.2  # of that width, from its edge
_PORTABLE = 0.4, 0.6  # on the floor, where anything larger is a seat; and off it
_SLENDER = 0.2  # anything this thin is, up to a door's height
_SEAT = 0.22, 0.64  # heights
_STOOL = 0.85, 0.5  # the most height and width
_BACKED = 1.4  # the highest backrest
_TOP = 1.9  # the highest on which to put something
_ON_THE_WALL = 0.9, 0.12  # the least height of a picture's lower edge, and its most thickness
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
        is_turned = item.matrix_world.to_quaternion().angle > _TURNED
        return (
            Command("follow", path=name)
            if item.animation_data
            else Command("go", to=name, face=name if is_turned else None)
        )
    unit = metres_per_unit(current_scene())
    low, high = corners.min(0), corners.max(0)
    thin, wide = sorted((high - low)[:2])
    tall = high[2] - low[2]
    origin = np.array(item.matrix_world.translation) * unit
    raised = origin[2] + low[2] - floor * unit
    along = int((high - low)[1] > (high - low)[0])
    if _DOOR[0][0] < wide < _DOOR[0][1] and thin < _DOOR[1] and tall > _DOOR[2]:
        is_hinged = min(abs(low[along]), abs(high[along])) < _HINGE * wide
        return Command("open", door=name) if is_hinged else Command("go", to=name)
    if raised > _ON_THE_WALL[0] and thin < _ON_THE_WALL[1] and min(wide, tall) > 2 * _ON_THE_WALL[1]:
        return Command("go", to=name, near=_VIEWING, face=name, look=name)
    if max(wide, tall) < _PORTABLE[int(raised > _OFF_THE_FLOOR)] or (wide < _SLENDER and tall < _DOOR[2]):
        return Command("pick_up", object=name)
    top = _top(item, origin[2] + high[2]) - origin[2] - low[2]
    has_back = tall > top + _SEAT[0]
    is_seat = (_SEAT[0] < top < _SEAT[1] and tall < _BACKED) or (
        _SEAT[0] < top < _STOOL[0] and (has_back or wide < _STOOL[1])
    )
    if is_carrying and _SEAT[0] < top + raised < _TOP and not (is_seat and (has_back or wide < _STOOL[1])):
        return Command("put_down", to=name)
    return Command("sit", on=name) if is_seat and wide < 2 * _FURNITURE else Command("go", to=name)


def _meshes(item: Any) -> list[Any]:
    """What stands on a table may be its child, and is no part of it."""
    return [item] if item.type == "MESH" else [part for part in item.children_recursive if part.type == "MESH"]


def _corners(item: Any) -> Reals:
    """Of its meshes' boxes, from its origin, along its own level axes."""
    parts = [transformed(np.array(part.matrix_world), np.array(part.bound_box)) for part in _meshes(item)]
    points = np.concatenate([np.empty((0, 3)), *parts]) - item.matrix_world.translation
    places = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * item.matrix_world.to_euler().z)
    return np.column_stack([places.real, places.imag, points[:, 2]]) * metres_per_unit(current_scene())


def _top(item: Any, above: float) -> float:
    """The height at which a ray down its middle meets it; `above` if it does not."""
    unit = metres_per_unit(current_scene())
    graph = bpy.context.evaluated_depsgraph_get()
    parts = [part for part in _meshes(item) if part.evaluated_get(graph).is_evaluated and len(part.data.polygons)]
    corners = [part.matrix_world @ Vector(corner) for part in parts for corner in part.bound_box]
    heights = []
    for part in parts:
        start = sum(corners, Vector()) / len(corners)
        start.z = above / unit + 1
        inward = part.matrix_world.inverted_safe()
        is_hit, point, *_ = part.ray_cast(inward @ start, inward.to_3x3() @ Vector((0, 0, -1)), depsgraph=graph)
        heights += [(part.matrix_world @ point).z * unit] * is_hit
    return float(max(heights, default=above))
