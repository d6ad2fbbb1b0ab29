"""Builds a `GameRig` and its skins in a scratch scene, already in the game's axes, so exporters convert nothing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.export.game_rig import GAME_AXES, GameRig, to_game
from ...engine.export.gltf import ARMATURE
from ...engine.maths import quaternion
from ...engine.maths.arrays import Array, length
from ..actions.ownership import return_to_start
from ..export import belongings
from ..rig.character import Character
from ..rig.skeleton import is_deformed
from ..scene import stage
from ..state import assign, change, evaluable, update


@contextmanager
def stand_in(character: Character, rig: GameRig, per_metre: float) -> Iterator[Any]:
    """The new armature, in a scene that holds only it and its skins, and is current during the block."""
    sources = belongings(character)
    with evaluable(character.armature), ExitStack() as undo:
        for item in [*sources, *(item for item in bpy.data.objects if item.name == ARMATURE)]:
            if not item.library and not item.override_library:  # the copies get their names
                undo.callback(setattr, item, "name", item.name)
        scene = undo.enter_context(stage("Scene", [character.armature, *sources]))
        names = [item.name for item in sources]
        meshes = _rest_meshes(character, rig, sources, per_metre)
        for item in list(scene.collection.objects):
            scene.collection.objects.unlink(item)
        armature = _add_armature(scene, rig, per_metre, undo)
        for name, mesh in zip(names, meshes, strict=True):
            skin = _add_object(scene, name, mesh)
            skin.parent = armature
            modifier = skin.modifiers.new("Armature", "ARMATURE")
            assign(modifier, object=armature, show_viewport=False)  # or the FBX exporter skins it on every frame
        assign(scene.unit_settings, system="METRIC", scale_length=1 / per_metre)
        window = bpy.context.window  # the glTF exporter leaves it on the scene that it has written
        undo.callback(assign, window, scene=window.scene, view_layer=window.view_layer)
        update()
        yield armature


def _add_object(scene: Any, name: str, data: Any) -> Any:
    holder = bpy.data.objects.get((name, None))
    if holder and not holder.override_library:
        holder.name = f"~{name}"
    added = bpy.data.objects.new(name, data)
    scene.collection.objects.link(added)
    return added


def _add_armature(scene: Any, rig: GameRig, per_metre: float, undo: ExitStack) -> Any:
    data = bpy.data.armatures.new(ARMATURE)
    undo.callback(bpy.data.armatures.remove, data)
    armature = scene.view_layers[0].objects.active = _add_object(scene, ARMATURE, data)
    matrices = np.tile(np.eye(4), (len(rig.names), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = quaternion.to_matrix(rig.rests), per_metre * rig.heads
    sizes = np.full(len(rig.names), 0.05)
    np.maximum.at(sizes, list(rig.parents[2:]), length(rig.heads[2:] - rig.heads[list(rig.parents[2:])]))
    with bpy.context.temp_override(active_object=armature, object=armature, edit_object=armature):
        bpy.ops.object.mode_set(mode="EDIT")
        for name, parent, matrix, size in zip(rig.names, rig.parents, matrices, sizes, strict=True):
            bone = data.edit_bones.new(name)
            bone.tail = (0.0, per_metre * size, 0.0)
            bone.matrix = Matrix(matrix.tolist())
            bone.parent = data.edit_bones[rig.names[parent]] if parent >= 0 else None
        bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _rest_meshes(character: Character, rig: GameRig, sources: list[Any], per_metre: float) -> list[Any]:
    placement, into_game = character.body.placement, np.eye(4)
    into_game[:3, :3] = quaternion.to_matrix(quaternion.multiply(GAME_AXES, quaternion.inverse(placement.rotation)))
    into_game[:3, :3] *= per_metre / placement.scale
    into_game[:3, 3] = per_metre * to_game(placement.from_world(np.zeros(3)))
    with ExitStack() as undo:
        change(undo, character.armature.data, "pose_position", "REST")
        return_to_start(undo, character.armature)
        update()
        return [_rest_mesh(item, character, rig, into_game) for item in sources]


def _rest_mesh(item: Any, character: Character, rig: GameRig, into_game: Array) -> Any:
    """Modifiers are applied. That would lose the shape keys, so a mesh without modifiers is copied instead."""
    graph = bpy.context.evaluated_depsgraph_get()
    shown = item.evaluated_get(graph)
    if any(modifier.type != "ARMATURE" and modifier.show_viewport for modifier in item.modifiers):
        mesh = bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph)
    else:
        mesh = item.data.copy()
    for number, slot in enumerate(item.material_slots[: len(mesh.materials)]):
        mesh.materials[number] = slot.material
    if mesh.shape_keys:
        mesh.shape_keys.animation_data_clear()
    matrix = into_game @ np.array(shown.matrix_world)
    mesh.transform(Matrix(matrix.tolist()), shape_keys=True)
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()
    if not is_deformed(item, character.armature):
        _bind(mesh, _carrier(item, character, rig))
    return mesh


def _carrier(item: Any, character: Character, rig: GameRig) -> str:
    """The game's bone that carries a prop."""
    while item.parent and item.parent != character.armature:
        item = item.parent
    bone = character.armature.data.bones.get(item.parent_bone) if item.parent_type == "BONE" else None
    names = (each.name for each in (bone, *bone.parent_recursive)) if bone else ()
    twins = (twin for name in names for twin in (name, f"DEF-{name.removeprefix('ORG-')}"))
    return next((name for name in twins if name in rig.names), rig.names[0])


def _bind(mesh: Any, bone: str) -> None:
    holder = bpy.data.objects.new("Binder", mesh)  # vertex groups live in the mesh, but only an object edits them
    holder.vertex_groups.clear()
    holder.vertex_groups.new(name=bone).add(range(len(mesh.vertices)), 1.0, "REPLACE")
    bpy.data.objects.remove(holder)
