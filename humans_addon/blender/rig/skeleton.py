"""Armature -> skeleton: the bones and the evaluated skin, as they rest in the world."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...engine.body.hierarchy import Hierarchy
from ...engine.body.skeleton import Skeleton
from ...engine.maths.arrays import Array, length, transformed
from ..bulk import matrices_of, points_of, vertices_of
from ..constraints import followed_by
from ..scene import current_scene, lineage, metres_per_unit
from .followers import followers_of, leading_bones

_PARENTING = ("ARMATURE", "CHILD_OF", "COPY_TRANSFORMS")
_CAGES = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}  # the property of each modifier that names one
_LEAST_SHOWN = 0.3  # of the extent of all the skins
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
    """The scene's meshes that the armature deforms, or that hang from one of its bones; else a follower's."""
    own = _own_skins(armature)
    if any(is_deformed(skin, armature) for skin in own):
        return own
    return (*own, *(skin for follower in followers_of(armature) for skin in _own_skins(follower)))


def bearer_of(skin: Any, armature: Any) -> Any:
    """The armature that moves one of `armature`'s skins: that one, or a follower."""
    if is_deformed(skin, armature) or _holding_bone(skin, armature):
        return armature
    return next((each for each in followers_of(armature) if skin in _own_skins(each)), armature)


def _own_skins(armature: Any) -> tuple[Any, ...]:
    meshes = [obj for obj in current_scene().objects if obj.type == "MESH"]
    held = {obj for obj in meshes if _holding_bone(obj, armature)}
    if held:
        held -= {bone.custom_shape for bone in armature.pose.bones}
    return tuple(obj for obj in meshes if obj in held or is_deformed(obj, armature))


def is_deformed(obj: Any, armature: Any) -> bool:
    modified = any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in obj.modifiers)
    return modified or (obj.parent == armature and obj.parent_type == "ARMATURE") or bool(_cage(obj, armature))


def _cage(obj: Any, armature: Any) -> Any:
    """The mesh through which the armature deforms this one, if any."""
    return next((cage for cage in _cages(obj) if cage.find_armature() == armature), None)


def _cages(obj: Any) -> list[Any]:
    named = (getattr(modifier, _CAGES[modifier.type]) for modifier in obj.modifiers if modifier.type in _CAGES)
    return list(filter(None, named))


def read_skeleton(armature: Any, skins: tuple[Any, ...], rests: Array) -> Skeleton:
    """The armature must be posed as `rests` say: `[bones, 4, 4]` in its own space."""
    graph = bpy.context.evaluated_depsgraph_get()
    return _skeleton(armature, [skin.evaluated_get(graph) for skin in _shown(skins)], 1, rests)


def sketch_skeleton(armature: Any) -> Skeleton:
    """With a sample of the skin as modelled. Quick, and safe while a panel is drawn, since it evaluates nothing."""
    skins = sorted(_shown(find_skins(armature)), key=lambda skin: skin.name)
    step = 1 + sum(len(skin.data.vertices) for skin in skins) // _SKETCH_POINTS
    return _skeleton(armature, skins, step, rest_matrices(armature))


def _shown(skins: tuple[Any, ...]) -> list[Any]:
    """Without cages, nor those that no render shows, such as an old copy of the body, unless no body would be left."""
    cages = {cage for skin in skins for cage in _cages(skin)}
    skins = tuple(skin for skin in skins if skin not in cages)
    shown = [skin for skin in skins if not skin.hide_render]
    return shown if len(shown) == len(skins) or _extent(shown) > _LEAST_SHOWN * _extent(skins) else list(skins)


def _extent(meshes: Iterable[Any]) -> float:
    points = [transformed(np.array(mesh.matrix_world), vertices_of(mesh.data)) for mesh in meshes]
    return (
        float(length(np.ptp(together, axis=0))) if len(together := np.concatenate([np.empty((0, 3)), *points])) else 0.0
    )


def _skeleton(armature: Any, meshes: list[Any], step: int, rests: Array) -> Skeleton:
    rig, world = read_hierarchy(armature), np.array(armature.matrix_world) @ rests
    lengths = length(points_of(armature.data.bones, "tail_local") - points_of(armature.data.bones, "head_local"))
    points = np.concatenate([np.empty((0, 3)), *(_vertices(mesh, armature)[::step] for mesh in meshes)])
    weights = [_weights(mesh, armature, rig, step) for mesh in meshes]
    bones = np.concatenate([np.empty(0, int), *(heaviest for heaviest, _ in weights)])
    marked = np.array([bone.use_deform for bone in armature.data.bones], bool)
    return Skeleton(
        names=rig.names,
        parents=rig.parents,
        heads=world[:, :3, 3],
        deforms=np.isin(np.arange(len(marked)), bones) if (bones >= 0).any() else marked,
        skin=points,
        skin_bones=bones,
        metres_per_unit=metres_per_unit(current_scene()),
        connected=frozenset(bone.name for bone in armature.data.bones if bone.use_connect),
        constrained=rig.constrained,
        weighted=frozenset(rig.names[bone] for _, used in weights for bone in used),
        tails=world[:, :3, 3] + world[:, :3, 1] * lengths[:, None],
        holders={name: holder for name in rig.constrained if (holder := _holder(armature.pose.bones[name]))},
    )


def _holder(bone: Any) -> str:
    """The bone that a constraint puts in the place of a missing parent."""
    parenting = () if bone.parent else (each for each in bone.constraints if each.type in _PARENTING)
    followed = (name for each in parenting for item, name in followed_by(each) if item == bone.id_data)
    return next((name for name in followed if name in bone.id_data.pose.bones), "")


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
    bearer, index = bearer_of(mesh.original, armature), rig.index
    if bearer != armature:
        index = {own: index[led] for own, led in leading_bones(bearer, armature).items() if led in index}
    if not is_deformed(mesh.original, bearer):
        holder = index.get(_holding_bone(mesh.original, bearer), -1)
        return np.full(len(mesh.data.vertices), holder)[::step], set()
    deforming = {bone.name for bone in bearer.data.bones if bone.use_deform} & index.keys()
    bones = {group.index: index[group.name] for group in mesh.vertex_groups if group.name in deforming}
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
    if cage := _cage(mesh.original, bearer):
        return _through_cage(mesh, np.array(heaviest, int), used, cage, armature, rig, step)
    return np.array(heaviest, int), used


def _through_cage(
    mesh: Any, own: Array, used: set[int], cage: Any, armature: Any, rig: Hierarchy, step: int
) -> tuple[Array, set[int]]:
    """A vertex without weights goes with the nearest of the cage's."""
    heaviest, on_cage = _weights(cage, armature, rig, 1)
    tree = KDTree(len(heaviest))
    for index, point in enumerate(_vertices(cage, armature).tolist()):
        tree.insert(point, index)
    tree.balance()
    if len(heaviest):
        own[own < 0] = heaviest[[tree.find(point)[1] for point in _vertices(mesh, armature)[::step][own < 0].tolist()]]
    return own, used | on_cage
