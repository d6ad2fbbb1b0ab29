"""Rings the places where a bake or a plan goes wrong. They show through whatever is in front."""

import blf
import bpy
import numpy as np

from ..live import watcher
from .lines import draw_lines, drawn_armature, line_batch, on_screen

_RED = (1.0, 0.3, 0.25)
_RADIUS, _LABEL_SIZE = 14, 12  # pixels at a scale of 1
_LABEL_ROOM = 110, 15
_RING = np.exp(2j * np.pi * np.arange(25) / 24).repeat(2)[1:-1]


def draw_marks() -> None:
    if not (watcher.route and watcher.route.marks and watcher.shows(drawn_armature())):
        return
    scale = bpy.context.preferences.system.ui_scale
    places, words = zip(*watcher.route.marks, strict=True)
    blf.size(0, _LABEL_SIZE * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 3, 0, 0, 0, 1)
    blf.color(0, 1, 0.8, 0.8, 1)
    labelled: list[tuple[float, float]] = []
    for index, (x, y) in zip(*on_screen(np.array(places)), strict=True):
        ring = complex(x, y) + _RADIUS * scale * _RING
        draw_lines([(_RED, line_batch(np.column_stack([ring.real, ring.imag, np.zeros(len(ring))])))], 2, "NONE")
        while any(abs(x - u) < _LABEL_ROOM[0] * scale and abs(y - v) < _LABEL_ROOM[1] * scale for u, v in labelled):
            y += _LABEL_ROOM[1] * scale
        labelled.append((x, y))
        blf.position(0, x, y + (_RADIUS + 4) * scale, 0)
        blf.draw(0, words[index])
    blf.disable(0, blf.SHADOW)
