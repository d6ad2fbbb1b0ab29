"""Draws the planned route and the numbered footprints in the 3D view."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...blender.footprints import COLOURS
from ...engine.export.route import DrawnRoute, Print
from ...engine.maths.arrays import Reals
from ..live import watcher
from ..widgets import ui_scale
from .lines import PALE_RED, RED, Colour, draw_label, draw_lines, drawn_armature, line_batch, on_screen, segments

_GESTURE = (0.5, 0.75, 1.0)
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
    "sit": _GESTURE,
    "pick_up": _GESTURE,
    "put_down": _GESTURE,
    "open": _GESTURE,
    "play": _GESTURE,
    "sidle": (0.4, 0.9, 0.85),
    "refused": RED,
}
_HIDDEN_ALPHA = 0.25  # of a line behind something
# Pixels at a scale of 1.
_LABEL_ROOM = 22
_LABEL_OFFSET = np.array([-4, 12])


def draw_route() -> None:
    if route := watcher.route_for(drawn_armature()):
        draw_lines(batches(route), "NONE", _HIDDEN_ALPHA)
        draw_lines(batches(route), "LESS_EQUAL")


@lru_cache(maxsize=1)
def batches(route: DrawnRoute) -> list[tuple[Colour, Any]]:
    size = np.ptp(route.soles["L"][:, 0]) / 3 if route.soles else 0.0
    strokes: list[tuple[Colour, Reals]] = [(line_colour(gait), points) for gait, points in route.lines]
    strokes += [(_GAITS["climb"], line) for point in route.grips for line in _cross(point, size / 2)]
    for each in route.prints:
        strokes.append((_colour(each), each.outline[[*range(len(each.outline)), 0]]))
        if each.missed is not None:
            miss = np.array([each.position, each.missed])
            strokes += [(RED, line) for line in (miss, *_cross(each.missed, size))]
    pairs: dict[Colour, list[Reals]] = {}
    for colour, points in strokes:
        pairs.setdefault(colour, []).append(segments(points))
    ends = {colour: np.concatenate(parts) for colour, parts in pairs.items()}
    return [(colour, line_batch(each)) for colour, each in ends.items() if len(each)]


def line_colour(gait: str) -> Colour:
    return _GAITS.get(gait, _GAITS["walk"])


def _cross(point: Reals, size: float) -> list[Reals]:
    return [point + size * np.array([[-1, -y, 0], [1, y, 0]]) for y in (-1, 1)]


def _colour(footprint: Print) -> Colour:
    return COLOURS[footprint.side][:3] if footprint.missed is None else RED


def draw_numbers() -> None:
    """A number that would overlap another is left out, unless its step is out of reach."""
    if (route := watcher.route_for(drawn_armature())) is None or not route.prints:
        return
    scale = ui_scale()
    points = [each.position if each.missed is None else each.missed for each in route.prints]
    last: Reals = np.full(2, np.inf)
    for index, pixel in zip(*on_screen(np.array(points)), strict=True):
        each = route.prints[index]
        x, y = pixel + _LABEL_OFFSET * scale
        if each.missed is not None:
            draw_label(f"{each.step}: out of reach", x, y, PALE_RED)
        elif np.abs(pixel - last).max() > _LABEL_ROOM * scale:
            draw_label(f"{each.step}", x, y, _colour(each))
        else:
            continue
        last = pixel
