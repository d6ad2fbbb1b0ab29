"""Armature -> skeleton: the bones and the evaluated skin, as they rest in the world."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import bpy
import numpy as np

from ...engine.body.hierarchy import Hierarchy
from ...engine.body.skeleton import Skeleton
from ...engine.maths.arrays import Array, Indices, Reals, length, transformed
from ..bulk import matrices_of, nearest_of, points_of, vertices_of
from ..constraints import bones_followed
from ..scene import current_scene, metres_per_unit
from .followers import leading_bones
from .skins import bearer_of, cage_of, cages_of, find_skins, holding_bone, is_deformed

_PARENTING = ("ARMATURE", "CHILD_OF", "COPY_TRANSFORMS")
_LEAST_SHOWN = 0.3  # of the extent of all the skins
_FEWEST_BONES = 10  # in a skin that covers a body, and is no hat or cape
_ASTRAY = 0.2  # of the extent of its bones
_SKETCH_POINTS = 20_000
_LEAST_WEIGHT = 0.001  # it leaves a spike of a centimetre after ten metres
_WEIGHTS = np.dtype([("bone", int), ("second", int), ("share", float)])  # of a vertex, as `Skeleton` has them


def read_hierarchy(armature: Any) -> Hierarchy:
    bones = armature.data.bones  # Blender lists a parent before its children
    index = {bone.name: i for i, bone in enumerate(bones)}
    parents = tuple(index[bone.parent.name] if bone.parent else -1 for bone in bones)
    posed = armature.pose.bones if armature.pose else ()
    return Hierarchy(tuple(index), parents, frozenset(bone.name for bone in posed if bone.constraints))


def rest_matrices(armature: Any) -> Reals:
    """[bones, 4, 4] in the armature's space."""
    return matrices_of(armature.data.bones, "matrix_local").astype(float)


def read_skeleton(armature: Any, skins: tuple[Any, ...], rests: Reals) -> Skeleton:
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
    cages = {cage for skin in skins for cage in cages_of(skin)}
    skins = tuple(skin for skin in skins if skin not in cages)
    shown = [skin for skin in skins if not skin.hide_render]
    return shown if len(shown) == len(skins) or _extent(shown) > _LEAST_SHOWN * _extent(skins) else list(skins)


def _extent(meshes: Iterable[Any]) -> float:
    points = [transformed(np.array(mesh.matrix_world), vertices_of(mesh.data)) for mesh in meshes]
    together = np.concatenate([np.empty((0, 3)), *points])
    return float(length(np.ptp(together, axis=0))) if len(together) else 0.0


def _skeleton(armature: Any, meshes: list[Any], step: int, rests: Reals) -> Skeleton:
    rig = read_hierarchy(armature)
    world = np.array(armature.matrix_world) @ rests
    lengths = length(points_of(armature.data.bones, "tail_local") - points_of(armature.data.bones, "head_local"))
    skins = {mesh.name: (_vertices(mesh, armature)[::step], *_weights(mesh, armature, rig, step)) for mesh in meshes}
    strays = tuple(name for name, (points, own, _) in skins.items() if _is_astray(points, own["bone"], world[:, :3, 3]))
    kept = [skin for name, skin in skins.items() if name not in strays]
    points = np.concatenate([np.empty((0, 3)), *(points for points, _, _ in kept)])
    weights = np.concatenate([np.empty(0, _WEIGHTS), *(own for _, own, _ in kept)])
    bones = weights["bone"].copy()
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
        weighted=frozenset(rig.names[bone] for _, _, used in kept for bone in used),
        tails=world[:, :3, 3] + world[:, :3, 1] * lengths[:, None],
        holders={name: holder for name in rig.constrained if (holder := _holder(armature.pose.bones[name]))},
        strays=strays,
        skin_seconds=weights["second"],
        skin_shares=weights["share"],
    )


def _is_astray(points: Reals, bones: Indices, heads: Reals) -> bool:
    """Whether most of a skin's bones lie far outside the boxes round their own vertices."""
    used = np.unique(bones[bones >= 0])
    if len(used) < _FEWEST_BONES:
        return False
    boxes = [(own.min(0), own.max(0)) for own in (points[bones == bone] for bone in used)]
    gaps = length(heads[used] - np.clip(heads[used], *np.swapaxes(boxes, 0, 1)))
    return bool(np.median(gaps) > _ASTRAY * length(np.ptp(heads[used], axis=0)))


def _holder(bone: Any) -> str:
    """The bone that a constraint puts in the place of a missing parent."""
    parenting = () if bone.parent else (each for each in bone.constraints if each.type in _PARENTING)
    followed = (name for each in parenting for name in bones_followed(each, bone.id_data))
    return next((name for name in followed if name in bone.id_data.pose.bones), "")


def _vertices(mesh: Any, armature: Any) -> Reals:
    world = np.array(mesh.matrix_world)
    if not mesh.is_evaluated and (bone := armature.pose.bones.get(holding_bone(mesh, armature))):  # it may be posed
        rest, posed = (armature.matrix_world @ matrix for matrix in (bone.bone.matrix_local, bone.matrix))
        world = np.array(rest @ posed.inverted_safe()) @ world
    return transformed(world, vertices_of(mesh.data))


def _weights(mesh: Any, armature: Any, rig: Hierarchy, step: int) -> tuple[Array, set[int]]:
    """The `_WEIGHTS` of each vertex, and all the bones that weigh on any."""
    bearer = bearer_of(mesh.original, armature)
    index = rig.index
    if bearer != armature:
        index = {own: index[led] for own, led in leading_bones(bearer, armature).items() if led in index}
    if not is_deformed(mesh.original, bearer):
        holder = index.get(holding_bone(mesh.original, bearer), -1)
        return np.full(len(mesh.data.vertices), np.array((holder, -1, 0.0), _WEIGHTS))[::step], set()
    deforming = {bone.name for bone in bearer.data.bones if bone.use_deform} & index.keys()
    bones = {group.index: index[group.name] for group in mesh.vertex_groups if group.name in deforming}
    rows = []
    used = set()
    for vertex in islice(mesh.data.vertices, 0, None, step):  # Blender has no bulk access to weights
        first = second = (0.0, -1)
        total = 0.0
        for member in vertex.groups:
            weight = member.weight
            own = bones.get(member.group, -1)
            if own >= 0 and weight > _LEAST_WEIGHT:
                used.add(own)
                total += weight
                if weight > first[0]:
                    first, second = (weight, own), first
                elif weight > second[0]:
                    second = weight, own
        rows.append((first[1], second[1], total and 1 - first[0] / total))
    if cage := cage_of(mesh.original, bearer):
        return _through_cage(mesh, np.array(rows, _WEIGHTS), used, cage, armature, rig, step)
    return np.array(rows, _WEIGHTS), used


def _through_cage(
    mesh: Any, own: Array, used: set[int], cage: Any, armature: Any, rig: Hierarchy, step: int
) -> tuple[Array, set[int]]:
    """A vertex without weights goes with the nearest of the cage's."""
    weights, on_cage = _weights(cage, armature, rig, 1)
    if len(weights):
        loose = own["bone"] < 0
        own[loose] = weights[nearest_of(_vertices(cage, armature), _vertices(mesh, armature)[::step][loose])]
    return own, used | on_cage
