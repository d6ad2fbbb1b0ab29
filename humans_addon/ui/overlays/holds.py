"""Draws the world's holds in the 3D view, in a colour for each kind."""

from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ...blender.world.holds import holds_in
from ..binding import active_armature
from ..live import shows_tab

_COLOURS = {"foot": (0.2, 0.7, 1.0), "hand": (1.0, 0.6, 0.1), "both": (0.5, 1.0, 0.3)}
_STAR = [
    tuple(sign * (axis == other) for other in range(3)) for axis in range(3) for sign in (-1, 1)
]  # pairs of line ends
_handles: list[Any] = []


def _draw() -> None:
    context = bpy.context
    armature = active_armature(context)
    if armature is None or not (armature.humans.world and armature.humans.show_route):
        return
    if not (context.space_data.overlay.show_overlays and shows_tab(context.area)):
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", 3 * context.preferences.system.ui_scale)
    gpu.state.depth_test_set("LESS_EQUAL")
    shown = [empty for empty in holds_in(armature.humans.world) if empty.visible_get()]
    for kind, colour in _COLOURS.items():
        ends = [end for empty in shown if str(empty["grasp"]).strip().lower() == kind for end in _star(empty)]
        if ends:
            shader.uniform_float("color", (*colour, 1.0))
            batch_for_shader(shader, "LINES", {"pos": ends}).draw(shader)
    gpu.state.depth_test_set("NONE")


def _star(empty: Any) -> list[tuple[float, ...]]:
    middle, size = empty.matrix_world.translation, min(empty.empty_display_size, 0.06)
    return [tuple(at + size * step for at, step in zip(middle, end, strict=True)) for end in _STAR]


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
