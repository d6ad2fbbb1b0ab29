"""The job's world collection, as triangles and holds. It is read as evaluated on the scene's first frame."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ...engine import values
from ...engine.errors import JobError
from ...engine.maths.arrays import Array
from ...engine.world import Hold, World
from ..rig.character import Character
from ..scene import stage

GRASPS = ("foot", "hand", "both")


def find_collection(name: str) -> bpy.types.Collection:
    present = bpy.data.collections.keys()
    matches = [name] if name in present else [other for other in present if other.casefold() == name.casefold()]
    if len(matches) != 1:
        way_out = values.suggestion(name, present) if present else "put the ground and the obstacles in one"
        raise JobError(f'the job\'s world is "{name}", but there is no such collection; {way_out}')
    return bpy.data.collections[matches[0]]


def set_members(name: str, character: Character, paths: Collection[str] = ()) -> list[bpy.types.Object]:
    """The collection's objects, hidden or not, less the character, the paths that it follows and Boolean cutters."""
    members = list(find_collection(name).all_objects)
    armature, followed = character.armature, {path.casefold() for path in paths}
    left_out = {armature, *armature.children_recursive, *character.skins}
    left_out |= {bone.custom_shape for bone in armature.pose.bones}
    left_out |= {cutter for member in members for cutter in _cutters(member)}
    return [item for item in members if item not in left_out and item.name.casefold() not in followed]


def read_set(name: str | None, character: Character, paths: Collection[str] = ()) -> World:
    """`paths` names the objects that the character follows, which must not stand in its way."""
    if name is None:
        return World()
    members = set(set_members(name, character, paths))
    shapes: dict[int, tuple[Array, Array]] = {}  # instances share their mesh
    parts, holds = [], []
    with stage("Set", sorted(members, key=lambda item: item.name)):
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            item: Any = instance.object
            owner: Any = instance.parent if instance.is_instance else item
            if owner.original not in members:
                continue
            matrix = np.array(instance.matrix_world)
            if item.type == "MESH" and instance.show_self:
                if (key := item.data.as_pointer()) not in shapes:
                    shapes[key] = _shape(item.data)
                points, corners = shapes[key]
                parts.append((points @ matrix[:3, :3].T + matrix[:3, 3])[corners])
            elif item.type == "EMPTY" and "grasp" in item.original:
                holds.append(_hold(item.original, matrix[:3, 3]))
    parts = [part for part in parts if len(part)]
    if not parts and not holds:
        raise JobError(f'the world collection "{name}" has no faces; put the ground in it, or leave the world out')
    return World(
        triangles=np.concatenate(parts) if parts else None,
        holds=tuple(sorted(holds, key=lambda hold: (hold.name, hold.point))),
    )


def _cutters(item: Any) -> list[bpy.types.Object]:
    cuts = [modifier for modifier in item.modifiers if modifier.type == "BOOLEAN" and modifier.show_viewport]
    groups = [cut.collection.all_objects for cut in cuts if cut.operand_type == "COLLECTION" and cut.collection]
    cutters = [cut.object for cut in cuts if cut.operand_type == "OBJECT"]
    return [cutter for group in (cutters, *groups) for cutter in group if cutter != item]


def _shape(mesh: Any) -> tuple[Array, Array]:
    """The vertices, and each triangle's three."""
    points = np.empty(3 * len(mesh.vertices), np.float32)
    corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
    if len(corners):
        mesh.attributes["position"].data.foreach_get("vector", points)
        mesh.loop_triangles.foreach_get("vertices", corners)
    return points.reshape(-1, 3).astype(float), corners.reshape(-1, 3)


def _hold(empty: Any, point: Array) -> Hold:
    kind = str(empty["grasp"]).strip().lower()
    if kind not in GRASPS:
        raise JobError(f'"{empty.name}" has the grasp {empty["grasp"]!r}; make it "foot", "hand" or "both"')
    x, y, z = point.tolist()
    return Hold(empty.name, (x, y, z), kind)
