"""Builds a `GameRig` and its skins in a scratch scene, already in the game's axes, so exporters convert nothing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.export.game_rig import GameRig
from ...engine.maths import quaternion
from ...engine.maths.arrays import Reals, length, transformed
from ..bulk import nearest_of, vertices_of
from ..rig.character import at_rest
from ..rig.skins import belongings, cage_of, carriers_of, holding_bone, is_deformed
from ..scene import editing, stage
from ..state import assign, evaluable, update
from .skeleton import GameSkeleton

_SHORTEST_BONE = 0.05  # metres


@contextmanager
def stand_in(skeleton: GameSkeleton, per_metre: float) -> Iterator[Any]:
    """The new armature, in a scene that holds only it and its skins, and is current during the block."""
    character, rig = skeleton.character, skeleton.rig
    sources = belongings(character.armature, character.skins)
    with evaluable(character.armature), ExitStack() as undo:
        for item in [*sources, *(item for item in bpy.data.objects if item.name == rig.holder)]:
            if not item.library and not item.override_library:  # the copies get their names
                undo.callback(setattr, item, "name", item.name)
        scene = undo.enter_context(stage("Scene", [character.armature, skeleton.bearer, *sources]))
        with at_rest(character.armature, character.skins, character.stature.even_sizes):
            into_game = np.diag([per_metre] * 3 + [1]) @ skeleton.into_game
            meshes = {item.name: _rest_mesh(item, skeleton, into_game) for item in sources}
        for item in list(scene.collection.objects):
            scene.collection.objects.unlink(item)
        armature = _add_armature(scene, rig, per_metre, undo)
        for name, mesh in meshes.items():
            skin = _add_object(scene, name, mesh)
            skin.parent = armature
            if skin.vertex_groups:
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
    data = bpy.data.armatures.new(rig.holder)
    undo.callback(bpy.data.armatures.remove, data)
    armature = _add_object(scene, rig.holder, data)
    matrices = np.tile(np.eye(4), (len(rig.names), 1, 1))
    matrices[:, :3, :3] = quaternion.to_matrix(rig.rests)
    matrices[:, :3, 3] = per_metre * rig.heads
    sizes, parents = np.full(len(rig.names), _SHORTEST_BONE), np.array(rig.parents)
    np.maximum.at(sizes, parents[parents >= 0], length(rig.heads - rig.heads[parents])[parents >= 0])
    with editing(armature) as bones:
        for name, parent, matrix, size in zip(rig.names, rig.parents, matrices, sizes, strict=True):
            bone = bones.new(name)
            bone.tail = (0.0, per_metre * size, 0.0)
            bone.matrix = Matrix(matrix.tolist())
            bone.parent = bones[rig.names[parent]] if parent >= 0 else None
    return armature


def _rest_mesh(item: Any, skeleton: GameSkeleton, into_game: Reals) -> Any:
    """Modifiers are applied. That would lose the shape keys, so a mesh without modifiers is copied instead."""
    graph, deformed = bpy.context.evaluated_depsgraph_get(), is_deformed(item, skeleton.bearer)
    shown = item.evaluated_get(graph)
    modified = any(modifier.type != "ARMATURE" and modifier.show_viewport for modifier in item.modifiers)
    if modified or item.type != "MESH" or (deformed and skeleton.character.stature.even_sizes):
        mesh = bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph)
    else:
        mesh = item.data.copy()
    for number, slot in enumerate(item.material_slots[: len(mesh.materials)]):
        mesh.materials[number] = slot.material
    if mesh.shape_keys:
        mesh.shape_keys.animation_data_clear()
    holder = bpy.data.objects.new("Binder", mesh)  # vertex groups live in the mesh, but only an object edits them
    if not deformed:
        _bind(holder, _carrier(item, skeleton))
    elif cage := cage_of(item, skeleton.bearer):
        _weigh_as_cage(holder, np.array(shown.matrix_world), cage.evaluated_get(graph), set(skeleton.rig.names))
    bpy.data.objects.remove(holder)
    matrix = into_game @ np.array(shown.matrix_world)
    mesh.transform(Matrix(matrix.tolist()), shape_keys=True)
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()
    return mesh


def _carrier(item: Any, skeleton: GameSkeleton) -> str:
    """The game's bone that carries a prop. One that hangs from a skin goes with the nearest vertex."""
    character, rig = skeleton.character, skeleton.rig
    if (own := holding_bone(item, skeleton.bearer)) in rig.names:
        return own
    bone, skin = holding_bone(item, character.armature), character.skeleton
    on_skin = any(each.parent_type.startswith("VERTEX") for each in (item, *carriers_of(item)))
    if not bone and on_skin and len(skin.skin):
        place = np.array(item.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.translation)
        bone = skin.names[skin.skin_bones[length(skin.skin - place).argmin()]]
    return skeleton.carriers[bone] if bone else rig.names[0] * (rig.holder != skeleton.bearer.name)


def _bind(holder: Any, bone: str) -> None:
    holder.vertex_groups.clear()
    if bone:
        holder.vertex_groups.new(name=bone).add(range(len(holder.data.vertices)), 1.0, "REPLACE")


def _weigh_as_cage(holder: Any, world: Reals, cage: Any, bones: set[str]) -> None:
    """A game has no cages, so a vertex takes from the cage's nearest whatever weight its own bones leave over."""
    points = transformed(world, vertices_of(holder.data))
    nearest = nearest_of(transformed(np.array(cage.matrix_world), vertices_of(cage.data)), points)
    groups = holder.vertex_groups
    own = {group.index for group in groups if group.name in bones}
    lent = {
        group.index: groups.get(group.name) or groups.new(name=group.name)
        for group in cage.vertex_groups
        if group.name in bones
    }
    for vertex, other in zip(holder.data.vertices, nearest.tolist(), strict=True):
        left = 1 - sum(member.weight for member in vertex.groups if member.group in own)
        members = [member for member in cage.data.vertices[other].groups if member.group in lent and member.weight]
        for member in members if left > 0 else ():
            lent[member.group].add([vertex.index], left * member.weight / sum(each.weight for each in members), "ADD")
