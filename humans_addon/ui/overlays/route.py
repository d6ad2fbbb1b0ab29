"""Draws the planned route and the numbered footprints in the 3D view."""

from functools import lru_cache
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...blender.footprints import COLOURS
from ...engine.export.route import Route
from ...engine.maths.arrays import Array
from ..binding import active_armature
from ..live import shows_tab, watcher

_GAITS = {"walk": (0.95, 0.95, 0.9), "crawl": (0.4, 0.9, 0.4), "climb": (0.8, 0.5, 1.0), "swing": (1.0, 0.5, 0.8)}
_MISSED = (1.0, 0.3, 0.25)
_HIDDEN_ALPHA = 0.25  # of a line behind something
_LABEL_SIZE, _LABEL_ROOM = 12, 22  # pixels at a scale of 1
_handles: list[Any] = []


def _shown() -> Route | None:
    context, route = bpy.context, watcher.route
    if route is None or not context.space_data.overlay.show_overlays or not shows_tab(context.area):
        return None
    armature = active_armature(context)
    return route if watcher.shows(armature) and armature.humans.show_route else None


def _draw_lines() -> None:
    if (route := _shown()) is None:
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", (bpy.context.region.width, bpy.context.region.height))
    shader.uniform_float("lineWidth", 2 * bpy.context.preferences.system.ui_scale)
    gpu.state.blend_set("ALPHA")
    for depth_test, alpha in (("NONE", _HIDDEN_ALPHA), ("LESS_EQUAL", 1.0)):
        gpu.state.depth_test_set(depth_test)
        for colour, batch in _batches(route):
            shader.uniform_float("color", (*colour, alpha))
            batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


@lru_cache(maxsize=1)
def _batches(route: Route) -> list[tuple[tuple[float, ...], Any]]:
    size = np.ptp(route.soles["L"][:, 0]) / 3 if route.soles else 0.0
    strokes: list[tuple[tuple[float, ...], Array]] = [
        (_GAITS.get(gait, _MISSED), points) for gait, points in route.lines
    ]
    strokes += [(_GAITS["climb"], line) for point in route.grips for line in _cross(point, size / 2)]
    for each in route.prints:
        strokes.append((_colour(each), each.outline[[*range(len(each.outline)), 0]]))
        if each.missed is not None:
            strokes += [
                (_MISSED, line) for line in (np.array([each.position, each.missed]), *_cross(each.missed, size))
            ]
    pairs: dict[tuple[float, ...], list[Array]] = {}
    for colour, points in strokes:
        pairs.setdefault(colour, []).append(points.repeat(2, axis=0)[1:-1])
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    ends = {colour: np.ascontiguousarray(np.concatenate(parts), np.float32) for colour, parts in pairs.items()}
    return [(colour, batch_for_shader(shader, "LINES", {"pos": each})) for colour, each in ends.items() if len(each)]


def _cross(point: Array, size: float) -> list[Array]:
    return [point + size * np.array([[-1, -y, 0], [1, y, 0]]) for y in (-1, 1)]


def _colour(footprint: Any) -> tuple[float, ...]:
    return COLOURS[footprint.side][:3] if footprint.missed is None else _MISSED


def _draw_numbers() -> None:
    """A number that would overlap another is left out, unless its step is out of reach."""
    if (route := _shown()) is None or not route.prints:
        return
    region, scale = bpy.context.region, bpy.context.preferences.system.ui_scale
    points = [(*(each.position if each.missed is None else each.missed), 1) for each in route.prints]
    clip = np.array(points) @ np.array(bpy.context.region_data.perspective_matrix).T
    visible = np.flatnonzero((np.abs(clip[:, :2]) < clip[:, 3:]).all(1))
    pixels = (clip[visible, :2] / clip[visible, 3:] + 1) / 2 * np.array([region.width, region.height])
    blf.size(0, _LABEL_SIZE * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 3, 0, 0, 0, 1)
    last: Any = np.full(2, np.inf)
    for row, index in enumerate(visible):
        each, pixel = route.prints[index], pixels[row]
        if each.missed is not None or np.abs(pixel - last).max() > _LABEL_ROOM * scale:
            last = pixel
            blf.color(0, *(_colour(each) if each.missed is None else (1, 0.8, 0.8)), 1)  # type: ignore[call-arg]
            blf.position(0, pixel[0] - 4 * scale, pixel[1] + 12 * scale, 0)
            blf.draw(0, f"{each.step}" if each.missed is None else f"{each.step}: out of reach")
    blf.disable(0, blf.SHADOW)


def register() -> None:
    for draw, stage in ((_draw_lines, "POST_VIEW"), (_draw_numbers, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    _batches.cache_clear()
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
