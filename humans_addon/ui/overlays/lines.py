"""Coloured lines and labels in the 3D view, and when any are wanted."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...engine.maths.arrays import Indices, Reals, vectors
from ..binding import active_armature
from ..live import shows_tab
from ..widgets import ui_scale

Colour: TypeAlias = tuple[float, ...]

RED = (1.0, 0.3, 0.25)  # of whatever is wrong
PALE_RED = (1.0, 0.8, 0.8)  # of its label

_SHADER = "POLYLINE_UNIFORM_COLOR"
_FONT = 0  # Blender's own
# Pixels at a scale of 1.
_WIDTH = 2
_LABEL_SIZE = 12


def drawn_armature() -> Any:
    """The character whose plan this view shows, if any."""
    context = bpy.context
    if not (context.space_data.overlay.show_overlays and shows_tab(context.area)):
        return None
    armature = active_armature(context)
    return armature if armature and armature.humans.show_route else None


def on_screen(points: Reals) -> tuple[Indices, Reals]:
    """The indices of the points that are in the view, and their pixels."""
    region = bpy.context.region
    clip = np.column_stack([points, np.ones(len(points))]) @ np.array(bpy.context.region_data.perspective_matrix).T
    visible = np.flatnonzero((np.abs(clip[:, :2]) < clip[:, 3:]).all(1))
    return visible, (clip[visible, :2] / clip[visible, 3:] + 1) / 2 * np.array([region.width, region.height])


def circle(sides: int) -> Reals:
    """`[points, 3]` of radius 1, about Z. It ends where it starts."""
    ring = np.exp(2j * np.pi * np.arange(sides + 1) / sides)
    return vectors(ring.real, ring.imag, 0.0)


def segments(line: Reals) -> Reals:
    """The two ends of each piece of a line through points."""
    return line.repeat(2, axis=0)[1:-1]


def line_batch(ends: Reals) -> Any:
    """From `[points, 3]`, two for each line."""
    shader: Any = gpu.shader.from_builtin(_SHADER)
    return batch_for_shader(shader, "LINES", {"pos": np.ascontiguousarray(ends, np.float32)})


def draw_lines(batches: Iterable[tuple[Colour, Any]], depth_test: str, alpha: float = 1.0, width: int = _WIDTH) -> None:
    shader: Any = gpu.shader.from_builtin(_SHADER)
    shader.uniform_float("viewportSize", (bpy.context.region.width, bpy.context.region.height))
    shader.uniform_float("lineWidth", width * ui_scale())
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set(depth_test)
    for colour, batch in batches:
        shader.uniform_float("color", (*colour, alpha))
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_label(text: str, x: float, y: float, colour: Colour) -> None:
    red, green, blue = colour
    blf.size(_FONT, _LABEL_SIZE * ui_scale())
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 3, 0, 0, 0, 1)
    blf.color(_FONT, red, green, blue, 1)
    blf.position(_FONT, x, y, 0)
    blf.draw(_FONT, text)
    blf.disable(_FONT, blf.SHADOW)
