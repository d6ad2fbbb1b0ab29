"""Armature -> skeleton: the bones and the evaluated skin, as they rest in the world."""

from itertools import islice
from typing import Any

import bpy
import numpy as np

from ...engine.body.hierarchy import Hierarchy
from ...engine.body.skeleton import Skeleton
from ...engine.maths.arrays import Array, transformed
from ..bulk import matrices_of, vertices_of
from ..scene import current_scene, lineage, metres_per_unit

_SKETCH_POINTS = 20_000
_LEAST_WEIGHT = 0.001  # it leaves a spike of a centimetre after ten metres


def read_hierarchy(armature: Any) -> Hierarchy:
    bones = armature.data.bones  # Blender lists a parent before its children
    index = {bone.name: i for i, bone in enumerate(bones)}
    parents = tuple(index[bone.parent.name] if bone.parent else -1 for bone in bones)
    posed = armature.pose.bones if armature.pose else ()
    return Hierarchy(tuple(index), parents, frozenset(bone.name for bone in posed if bone.constraints))


def rest_matrices(armature: Any) -> Array:
    """[bones, 4, 4] in the armature's space."""
    return matrices_of(armature.data.bones, "matrix_local").astype(float)


def find_skins(armature: Any) -> tuple[Any, ...]:
    """The scene's meshes that the armature deforms, or that hang from one of its bones."""
    return tuple(
        obj
        for obj in current_scene().objects
        if obj.type == "MESH" and (is_deformed(obj, armature) or _holding_bone(obj, armature))
    )


def is_deformed(obj: Any, armature: Any) -> bool:
    modified = any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in obj.modifiers)
    return modified or (obj.parent == armature and obj.parent_type == "ARMATURE")


def read_skeleton(armature: Any, skins: tuple[Any, ...]) -> Skeleton:
    """The armature must be in Rest Position."""
    graph = bpy.context.evaluated_depsgraph_get()
    return _skeleton(armature, [skin.evaluated_get(graph) for skin in _shown(skins)], 1)


def sketch_skeleton(armature: Any) -> Skeleton:
    """With a sample of the skin as modelled. Quick, and safe while a panel is drawn, since it evaluates nothing."""
    skins = sorted(_shown(find_skins(armature)), key=lambda skin: skin.name)
    return _skeleton(armature, skins, 1 + sum(len(skin.data.vertices) for skin in skins) // _SKETCH_POINTS)


def _shown(skins: tuple[Any, ...]) -> list[Any]:
    """Without those that no render shows, such as an old copy of the body, unless that is all of them."""
    return [skin for skin in skins if not skin.hide_render] or list(skins)


def _skeleton(armature: Any, meshes: list[Any], step: int) -> Skeleton:
    rig = read_hierarchy(armature)
    points = np.concatenate([np.empty((0, 3)), *(_vertices(mesh, armature)[::step] for mesh in meshes)])
    weights = [_weights(mesh, armature, rig, step) for mesh in meshes]
    bones = np.concatenate([np.empty(0, int), *(heaviest for heaviest, _ in weights)])
    marked = np.array([bone.use_deform for bone in armature.data.bones], bool)
    return Skeleton(
        names=rig.names,
        parents=rig.parents,
        heads=(np.array(armature.matrix_world) @ rest_matrices(armature))[:, :3, 3],
        deforms=np.isin(np.arange(len(marked)), bones) if (bones >= 0).any() else marked,
        skin=points,
        skin_bones=bones,
        metres_per_unit=metres_per_unit(current_scene()),
        connected=frozenset(bone.name for bone in armature.data.bones if bone.use_connect),
        constrained=rig.constrained,
        weighted=frozenset(rig.names[bone] for _, used in weights for bone in used),
    )


def _holding_bone(obj: Any, armature: Any) -> str:
    return next((it.parent_bone for it in lineage(obj) if it.parent == armature and it.parent_type == "BONE"), "")


def _vertices(mesh: Any, armature: Any) -> Array:
    world = np.array(mesh.matrix_world)
    if not mesh.is_evaluated and (bone := armature.pose.bones.get(_holding_bone(mesh, armature))):  # it may be posed
        rest, posed = (armature.matrix_world @ matrix for matrix in (bone.bone.matrix_local, bone.matrix))
        world = np.array(rest @ posed.inverted_safe()) @ world
    return transformed(world, vertices_of(mesh.data))


def _weights(mesh: Any, armature: Any, rig: Hierarchy, step: int) -> tuple[Array, set[int]]:
    """The bone that weighs most on each vertex, and all that weigh on any."""
    if not is_deformed(mesh.original, armature):
        holder = rig.index.get(_holding_bone(mesh.original, armature), -1)
        return np.full(len(mesh.data.vertices), holder)[::step], set()
    deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
    bones = {group.index: rig.index[group.name] for group in mesh.vertex_groups if group.name in deforming}
    heaviest, used = [], set()
    for vertex in islice(mesh.data.vertices, 0, None, step):  # Blender has no bulk access to weights
        most, bone = 0.0, -1
        for member in vertex.groups:
            weight, own = member.weight, bones.get(member.group, -1)
            if own >= 0 and weight > _LEAST_WEIGHT:
                used.add(own)
                if weight > most:
                    most, bone = weight, own
        heaviest.append(bone)
    return np.array(heaviest, int), used
