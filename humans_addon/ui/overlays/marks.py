"""Rings the places where a bake or a plan goes wrong. They show through whatever is in front."""

import numpy as np

from ..live import watcher
from ..widgets import ui_scale
from .lines import PALE_RED, RED, circle, draw_label, draw_lines, drawn_armature, line_batch, on_screen, segments

# Pixels at a scale of 1.
_RADIUS = 14
_RING = _RADIUS * segments(circle(24))
_LABEL_RISE = _RADIUS + 4
_LABEL_WIDTH = 110
_LABEL_HEIGHT = 15


def draw_marks() -> None:
    route = watcher.route_for(drawn_armature())
    if not (route and route.marks):
        return
    scale = ui_scale()
    places, words = zip(*route.marks, strict=True)
    labelled: list[tuple[float, float]] = []
    for index, (x, y) in zip(*on_screen(np.array(places)), strict=True):
        draw_lines([(RED, line_batch(scale * _RING + (x, y, 0)))], "NONE")
        while any(abs(x - u) < _LABEL_WIDTH * scale and abs(y - v) < _LABEL_HEIGHT * scale for u, v in labelled):
            y += _LABEL_HEIGHT * scale
        labelled.append((x, y))
        draw_label(words[index], x, y + _LABEL_RISE * scale, PALE_RED)
