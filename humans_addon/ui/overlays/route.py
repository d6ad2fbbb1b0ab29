"""Draws the planned route and the numbered footprints in the 3D view."""

from functools import lru_cache
from typing import Any

import blf
import bpy
import numpy as np

from ...blender.footprints import COLOURS
from ...engine.export.route import DrawnRoute
from ...engine.maths.arrays import Array, Reals
from ..live import watcher
from .lines import Colour, draw_lines, drawn_armature, line_batch, on_screen

_GAITS = {
    "walk": (0.95, 0.95, 0.9),
    "crawl": (0.4, 0.9, 0.4),
    "climb": (0.8, 0.5, 1.0),
    "swing": (1.0, 0.5, 0.8),
    "jump": (1.0, 0.85, 0.2),
    "step_over": (0.75, 0.9, 0.3),
    "drop": (1.0, 0.7, 0.45),
    "vault": (1.0, 0.45, 0.6),
    "mantle": (0.6, 0.5, 1.0),
    "sit": (0.5, 0.75, 1.0),
    "pick_up": (0.5, 0.75, 1.0),
    "put_down": (0.5, 0.75, 1.0),
    "open": (0.5, 0.75, 1.0),
    "sidle": (0.4, 0.9, 0.85),
}
_MISSED = (1.0, 0.3, 0.25)
_HIDDEN_ALPHA = 0.25  # of a line behind something
_LABEL_SIZE, _LABEL_ROOM = 12, 22  # pixels at a scale of 1


def draw_route() -> None:
    if route := _shown():
        draw_lines(batches(route), 2, "NONE", _HIDDEN_ALPHA)
        draw_lines(batches(route), 2, "LESS_EQUAL")


def _shown() -> DrawnRoute | None:
    return watcher.route if watcher.route and watcher.shows(drawn_armature()) else None


@lru_cache(maxsize=1)
def batches(route: DrawnRoute) -> list[tuple[Colour, Any]]:
    size = np.ptp(route.soles["L"][:, 0]) / 3 if route.soles else 0.0
    strokes: list[tuple[Colour, Array]] = [(_GAITS.get(gait, _MISSED), points) for gait, points in route.lines]
    strokes += [(_GAITS["climb"], line) for point in route.grips for line in _cross(point, size / 2)]
    for each in route.prints:
        strokes.append((_colour(each), each.outline[[*range(len(each.outline)), 0]]))
        if each.missed is not None:
            strokes += [
                (_MISSED, line) for line in (np.array([each.position, each.missed]), *_cross(each.missed, size))
            ]
    pairs: dict[Colour, list[Array]] = {}
    for colour, points in strokes:
        pairs.setdefault(colour, []).append(points.repeat(2, axis=0)[1:-1])
    ends = {colour: np.concatenate(parts) for colour, parts in pairs.items()}
    return [(colour, line_batch(each)) for colour, each in ends.items() if len(each)]


def _cross(point: Reals, size: float) -> list[Array]:
    return [point + size * np.array([[-1, -y, 0], [1, y, 0]]) for y in (-1, 1)]


def _colour(footprint: Any) -> Colour:
    return COLOURS[footprint.side][:3] if footprint.missed is None else _MISSED


def draw_numbers() -> None:
    """A number that would overlap another is left out, unless its step is out of reach."""
    if (route := _shown()) is None or not route.prints:
        return
    scale = bpy.context.preferences.system.ui_scale
    points = [each.position if each.missed is None else each.missed for each in route.prints]
    visible, pixels = on_screen(np.array(points))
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
