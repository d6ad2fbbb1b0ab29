"""A curve object's centre line, as the engine's `Curve`."""

from typing import Any

import bpy
import numpy as np

from ...engine.maths.arrays import transformed
from ...engine.maths.lines import arc_lengths
from ...engine.scene.world import Curve
from ..bulk import rows_of, vertices_of
from ..scene import stage
from ..state import assign

_SAMPLES = 2000  # along a whole spline, whatever its resolution in the viewport
_LEAST_SAMPLES = 24  # between two of its points
_DEFORMERS = {"ARMATURE", "CAST", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "WARP"}


def read_curves(objects: dict[str, bpy.types.Object]) -> dict[str, Curve]:
    """Those of the objects that are curves, on the scene's first frame. Of several splines, the longest counts."""
    curves = {name: item for name, item in objects.items() if item.type == "CURVE"}
    if not curves:
        return {}
    with stage("Curves", curves.values()) as scene:
        bare = {name: _bare_copy(item, scene) for name, item in curves.items()}
        graph = bpy.context.evaluated_depsgraph_get()
        lines = {name: _lines(item.evaluated_get(graph)) for name, item in bare.items()}
    return {name: max(found, key=lambda curve: arc_lengths(curve.points)[-1]) for name, found in lines.items() if found}


def _bare_copy(item: Any, scene: bpy.types.Scene) -> Any:
    """With nothing that would give it a surface."""
    bare = item.copy()
    bare.data = data = item.data.copy()
    assign(data, bevel_depth=0.0, bevel_object=None, taper_object=None, extrude=0.0, offset=0.0)
    if data.dimensions == "2D":
        data.fill_mode = "NONE"
    for spline in data.splines:
        spline.resolution_u = max(_SAMPLES // max(len(spline.points), len(spline.bezier_points), 2), _LEAST_SAMPLES)
    for modifier in [modifier for modifier in bare.modifiers if modifier.type not in _DEFORMERS]:
        bare.modifiers.remove(modifier)
    scene.collection.objects.link(bare)
    return bare


def _lines(item: Any) -> list[Curve]:
    """Blender lists each spline's vertices in order, and joins each to the next."""
    mesh = item.to_mesh()
    matrix = np.array(item.matrix_world)
    if mesh is None:
        return []
    placed = transformed(matrix, vertices_of(mesh))
    edges = rows_of(mesh.edges, "vertices", 2, np.int32)
    item.to_mesh_clear()
    joined = set(map(tuple, np.sort(edges).tolist()))
    ends = [index for index in range(len(placed)) if (index, index + 1) not in joined]
    return [
        Curve(placed[before + 1 : end + 1], closed=end - before > 2 and (before + 1, end) in joined)
        for before, end in zip([-1, *ends], ends, strict=False)
        if end - before > 1
    ]
