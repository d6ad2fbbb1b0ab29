"""The job's world collection, as named meshes and holds. It is read as evaluated on the scene's first frame."""

from collections.abc import Collection, Mapping
from typing import Any

import bpy
import numpy as np

from ...engine import values
from ...engine.errors import JobError
from ...engine.maths.arrays import Indices, Reals, point_of, transformed
from ...engine.scene.clutter import without_clutter
from ...engine.scene.world import Hold, Role, SceneObject, World
from ..actions.ownership import playing
from ..bulk import triangles_of, vertices_of
from ..rig.character import Character
from ..rig.skins import carried_by, widgets_of
from ..scene import lineage, stage

GRASP = "grasp"  # the custom property that makes an Empty a hold
GRASPS = ("foot", "hand", "both")
ROLE = "humans_role"  # an object's custom property: "ground", "obstacle" or "neither"
NEITHER = "neither"


def find_collection(name: str) -> bpy.types.Collection:
    present = bpy.data.collections.keys()
    if (found := values.same_name(name, present)) is None:
        way_out = values.suggestion(name, present) if present else "put the ground and the obstacles in one"
        raise JobError(f'the job\'s world is "{name}", but there is no such collection; {way_out}')
    return bpy.data.collections[found]


def _members(name: str, character: Character, paths: Collection[str] = ()) -> list[bpy.types.Object]:
    """The collection's objects, hidden or not, less the character, its paths, Boolean cutters and what is neither."""
    members = list(find_collection(name).all_objects)
    armature = character.armature
    followed = {path.casefold() for path in paths}
    left_out = {armature, *carried_by(armature, character.skins)}
    left_out |= widgets_of(armature)
    left_out |= {cutter for member in members for cutter in _cutters(member)}
    left_out |= {member for member in members if marked_as(member) == NEITHER}
    left_out |= {member for member in members if (rig := member.find_armature()) and playing(rig)}  # see `people`
    return [item for item in members if item not in left_out and item.name.casefold() not in followed]


def read_set(
    name: str | None,
    character: Character,
    paths: Collection[str] = (),
    wanted: Collection[str] = (),
    props: Mapping[str, bpy.types.Object] | None = None,
) -> World:
    """Without the `paths` that the character follows, and without grass and debris, unless those are `wanted`.

    The `props`, by the job's names for them, belong to it with their children even if the collection lacks them.
    """
    props = props or {}
    own = {
        part
        for item in props.values()
        for part in (item, *item.children_recursive)
        if marked_as(part) != NEITHER or part == item
    }
    own -= {character.armature, *carried_by(character.armature, character.skins)}
    members = own | set(_members(name, character, paths) if name else ())
    if not members and name is None:
        return World()
    shapes: dict[int, tuple[Reals, Indices]] = {}  # instances share their mesh
    parts: dict[bpy.types.Object, list[Reals]] = {}  # instances belong to the object that makes them
    holds = []
    with stage("Set", sorted(members, key=lambda item: item.name)):
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            item: Any = instance.object
            owner: Any = instance.parent if instance.is_instance else item
            if owner.original not in members:
                continue
            matrix = np.array(instance.matrix_world)
            if item.type == "MESH" and instance.show_self:
                if (key := item.data.as_pointer()) not in shapes:
                    shapes[key] = vertices_of(item.data), triangles_of(item.data)
                points, corners = shapes[key]
                if len(corners):
                    parts.setdefault(owner.original, []).append(transformed(matrix, points)[corners])
            elif is_hold(item.original):
                holds.append(_hold(item.original, matrix[:3, 3]))
    if name is not None and not parts and not holds:
        raise JobError(f'the world collection "{name}" has no faces; put the ground in it, or leave the world out')
    meshes = [(_scene_object(item, props), np.concatenate(faces)) for item, faces in parts.items()]
    if name is None:
        return World().adding(meshes, character.body.placement) if meshes else World()
    wanted = {*wanted, *(item.name for item in own)}
    world = World.of(meshes, tuple(sorted(holds, key=lambda hold: (hold.name, hold.point))))
    return without_clutter(world, character.standard_metre, wanted)


def _scene_object(item: bpy.types.Object, props: Mapping[str, bpy.types.Object]) -> SceneObject:
    above = lineage(item)
    spellings = (name for name, prop in props.items() if prop in above and name != prop.name)
    return SceneObject(item.name, _role_of(item), parents=(*(each.name for each in above[1:]), *spellings))


def marked_as(item: Any) -> str:
    return str(item.get(ROLE, Role.DEFAULT.value)).strip().lower()


def _role_of(item: Any) -> Role:
    try:
        return Role(marked_as(item))
    except ValueError:
        way_out = 'make it "ground", "obstacle" or "neither"'
        raise JobError(f'"{item.name}" has the {ROLE} {item[ROLE]!r}; {way_out}') from None


def is_hold(item: Any) -> bool:
    return item.type == "EMPTY" and GRASP in item


def grasp_of(empty: Any) -> str:
    """One of `GRASPS`, unless the user has mistyped it."""
    return str(empty.get(GRASP, "")).strip().lower()


def _cutters(item: Any) -> list[bpy.types.Object]:
    cuts = [modifier for modifier in item.modifiers if modifier.type == "BOOLEAN" and modifier.show_viewport]
    groups = [cut.collection.all_objects for cut in cuts if cut.operand_type == "COLLECTION" and cut.collection]
    cutters = [cut.object for cut in cuts if cut.operand_type == "OBJECT"]
    return [cutter for group in (cutters, *groups) for cutter in group if cutter != item]


def _hold(empty: Any, point: Reals) -> Hold:
    if (kind := grasp_of(empty)) not in GRASPS:
        raise JobError(f'"{empty.name}" has the grasp {empty[GRASP]!r}; make it "foot", "hand" or "both"')
    return Hold(empty.name, point_of(point), kind)
