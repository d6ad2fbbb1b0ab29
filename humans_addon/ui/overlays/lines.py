"""Coloured lines in the 3D view, and when any are wanted."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...engine.maths.arrays import Array
from ..binding import active_armature
from ..live import shows_tab

Colour: TypeAlias = tuple[float, ...]

_SHADER = "POLYLINE_UNIFORM_COLOR"


def drawn_armature() -> Any:
    """The character whose plan this view shows, if any."""
    context = bpy.context
    if not (context.space_data.overlay.show_overlays and shows_tab(context.area)):
        return None
    armature = active_armature(context)
    return armature if armature and armature.humans.show_route else None


def on_screen(points: Array) -> tuple[Array, Array]:
    """The indices of the points that are in the view, and their pixels."""
    region = bpy.context.region
    clip = np.column_stack([points, np.ones(len(points))]) @ np.array(bpy.context.region_data.perspective_matrix).T
    visible = np.flatnonzero((np.abs(clip[:, :2]) < clip[:, 3:]).all(1))
    return visible, (clip[visible, :2] / clip[visible, 3:] + 1) / 2 * np.array([region.width, region.height])


def line_batch(ends: Array) -> Any:
    """From `[points, 3]`, two for each line."""
    shader: Any = gpu.shader.from_builtin(_SHADER)
    return batch_for_shader(shader, "LINES", {"pos": np.ascontiguousarray(ends, np.float32)})


def draw_lines(batches: Iterable[tuple[Colour, Any]], width: float, depth_test: str, alpha: float = 1.0) -> None:
    shader: Any = gpu.shader.from_builtin(_SHADER)
    shader.uniform_float("viewportSize", (bpy.context.region.width, bpy.context.region.height))
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.ui_scale)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set(depth_test)
    for colour, batch in batches:
        shader.uniform_float("color", (*colour, alpha))
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")
