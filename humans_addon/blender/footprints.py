"""Footprints as objects. Each remembers what was planned for it: whatever differs from that is the user's say."""

import math
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ..engine.export.route import DrawnRoute, Print
from ..engine.job.job import Footprint
from ..engine.maths.arrays import Reals
from .scene import current_scene
from .state import assign, typed

COLOURS = {"L": (1.0, 0.92, 0.3, 1.0), "R": (0.3, 0.7, 1.0, 1.0)}
# The custom properties that the user edits.
TIME = "time"
PINNED = "pinned"
# And ours.
_MARK = "humans_footprint"  # on an object: its step, and what was planned for it. On a mesh: its side
_OWNER = "humans_footprints_of"  # on their collection: the armature
_VERSION = 2  # steps of version 1 were all planned as take 0
_AFLOAT = 0.002  # scene units above or below the ground
_NOISE = {"position": 1e-5, "yaw": 1e-2, "time": 1e-5}  # scene units, degrees, seconds


def collection_of(armature: Any) -> Any:
    return next((group for group in bpy.data.collections if group.get(_OWNER) == armature and group.users), None)


def owner_of(item: Any) -> Any:
    """The armature, if `item` is one of its footprints."""
    owners = (group.get(_OWNER) for group in item.users_collection) if _MARK in item else ()
    return next(filter(None, owners), None)


def objects_of(armature: Any) -> list[Any]:
    group = collection_of(armature)
    return sorted((item for item in group.objects if _MARK in item), key=step_of) if group else []


def step_of(item: Any) -> int:
    return item[_MARK]["step"]


def read_footprints(armature: Any) -> tuple[Footprint, ...]:
    return tuple(Footprint(step_of(item), **said) for item in objects_of(armature) if (said := edits(item)))


def take_of(armature: Any) -> int | None:
    """The take that the user's footprints were laid on, unless it is the seed's."""
    return 0 if any(item[_MARK]["version"] == 1 and edits(item) for item in objects_of(armature)) else None


def edits(item: Any) -> dict[str, Any]:
    """The fields of a `Footprint` that the user has decided."""
    planned = item[_MARK]
    pinned = ("position", "yaw") if item.get(PINNED) else ()
    return {
        name: value
        for name, value in _values(item).items()
        if name in pinned or name not in planned or _differs(name, value, planned[name])
    }


def show_footprints(armature: Any, route: DrawnRoute) -> None:
    """Bring the objects in line with a plan, one for each step, and leave what the user has decided."""
    group = _collection(armature)
    spare = objects_of(armature)
    by_step = {step_of(item): item for item in sorted(spare, key=lambda item: bool(edits(item)))}
    for item in spare if take_of(armature) is None else ():
        item[_MARK]["version"] = _VERSION
    soles = {side: _sole(group, side, corners) for side, corners in route.soles.items()}
    for planned in route.prints:
        item = by_step.get(planned.step) or _new(group, planned.step, soles[planned.side])
        if item.data != soles[planned.side]:
            assign(item, data=soles[planned.side], color=COLOURS[planned.side])
        _follow(item, planned)
    used = {by_step.get(planned.step) for planned in route.prints}
    if unused := [item for item in spare if item not in used and not edits(item)]:
        bpy.data.batch_remove(unused)
    for mesh in (mesh for mesh in soles.values() if not mesh.users):
        bpy.data.meshes.remove(mesh)


def settle_footprints(armature: Any, route: DrawnRoute) -> None:
    """Put those that were moved over uneven ground down on it."""
    heights = {each.step: each.position[2] for each in route.prints if each.missed is None}
    for item in objects_of(armature):
        place = _matrix(item)
        rise = heights.get(step_of(item), place[2][3]) - place[2][3]
        if abs(rise) > _AFLOAT and "position" in edits(item):
            item.matrix_basis = _parent_space(item).inverted_safe() @ Matrix.Translation((0, 0, rise)) @ place


def load_footprints(armature: Any, footprints: Iterable[Footprint]) -> None:
    """Replace the objects with those of a job. The steps between appear with the next plan."""
    remove_footprints(armature)
    for footprint in footprints:
        group = _collection(armature)
        item = _new(group, footprint.step, _mesh(group, "L"))
        item.location = footprint.position or (0, 0, 0)
        item.rotation_euler.z = math.radians(footprint.yaw or 0)
        item[TIME] = footprint.time or 0.0
        for name in (name for name in _NOISE if getattr(footprint, name) is not None):
            del item[_MARK][name]  # no plan ever had this, so it stays the user's


def release(item: Any) -> None:
    """Give a footprint back to the planner, which moves it with the next plan."""
    item[PINNED] = False
    item[_MARK].update(_values(item))
    item.update_tag()


def remove_footprints(armature: Any) -> None:
    items = objects_of(armature)
    group = collection_of(armature)
    meshes = {item.data for item in items}
    bpy.data.batch_remove(items)
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
    if group and (group.objects or group.children):  # the user keeps other things there
        del group[_OWNER]
    elif group:
        bpy.data.collections.remove(group)


def _collection(armature: Any) -> Any:
    if (group := collection_of(armature)) is None:
        group = bpy.data.collections.new(f"Footprints of {armature.name}")
        group[_OWNER] = armature
        group.hide_render = True
        current_scene().collection.children.link(group)
    return group


def _mesh(group: Any, side: str) -> Any:
    meshes = (item.data for item in group.objects if _MARK in item)
    if (mesh := next((mesh for mesh in meshes if mesh.get(_MARK) == side), None)) is None:
        mesh = bpy.data.meshes.new(f"Footprint.{side}")
        mesh[_MARK] = side
    return mesh


def _sole(group: Any, side: str, corners: Reals) -> Any:
    mesh = _mesh(group, side)
    if not mesh.vertices:
        mesh.from_pydata(corners.tolist(), [], [list(range(len(corners)))[:: 1 if side == "L" else -1]])
    return mesh


def _new(group: Any, step: int, mesh: Any) -> Any:
    item: Any = bpy.data.objects.new(f"Step {step:03}", mesh)
    assign(item, color=COLOURS[mesh[_MARK]], show_in_front=True)  # or a click would pick the ground
    assign(item, lock_location=(False, False, True), lock_rotation=(True, True, False), lock_scale=(True, True, True))
    item[_MARK] = {"version": _VERSION, "step": step}
    item[TIME] = 0.0
    item[PINNED] = False
    item.id_properties_ui(TIME).update(min=0.0, step=1, precision=3, description="When the foot lands, in seconds")
    item.id_properties_ui(PINNED).update(description="Keep this step's place and direction, whatever else changes")
    group.objects.link(item)
    release(item)
    return item


def _follow(item: Any, planned: Print) -> None:
    said = edits(item)
    yaw = math.radians(said["yaw"]) if "yaw" in said else planned.rotation[2]
    place = Matrix.LocRotScale(said.get("position", planned.position), Euler((*planned.rotation[:2], yaw)), None)
    if not np.allclose(np.array(place), _matrix(item), rtol=1e-7, atol=1e-6):
        item.matrix_basis = _parent_space(item).inverted_safe() @ place
    item[TIME] = said.get("time", float(planned.time))
    item[_MARK].update({name: value for name, value in _values(item).items() if name not in said})


def _values(item: Any) -> dict[str, Any]:
    matrix = _matrix(item)
    yaw = round(math.degrees(math.atan2(matrix[1][0], matrix[0][0])), 3)
    return {"position": tuple(map(typed, matrix.translation)), "yaw": yaw, "time": typed(float(item.get(TIME, 0)))}


def _differs(name: str, value: Any, planned: Any) -> bool:
    return (math.dist(value, planned) if name == "position" else abs(value - planned)) > _NOISE[name]


def _matrix(item: Any) -> Any:
    """Its own `matrix_world` is stale until Blender evaluates it, which it never does in an excluded collection."""
    return _parent_space(item) @ item.matrix_basis


def _parent_space(item: Any) -> Any:
    return item.parent.matrix_world @ item.matrix_parent_inverse if item.parent else Matrix()
