"""Draws the world's holds, in a colour for each kind."""

from typing import Any

import numpy as np

from ...blender.world.holds import holds_in
from ...blender.world.solids import grasp_of
from ...engine.maths.arrays import Reals
from .lines import draw_lines, drawn_armature, line_batch

_COLOURS = {"foot": (0.2, 0.7, 1.0), "hand": (1.0, 0.6, 0.1), "both": (0.5, 1.0, 0.3)}
_LARGEST = 0.06  # scene units: a star's radius
_WIDTH = 3  # pixels at a scale of 1
_STAR = np.kron(np.eye(3), [[-1], [1]])  # the ends of a line along each axis


def draw_holds() -> None:
    if (armature := drawn_armature()) is None or not armature.humans.world:
        return
    shown = [empty for empty in holds_in(armature.humans.world) if empty.visible_get()]
    for kind, colour in _COLOURS.items():
        if stars := [_star(empty) for empty in shown if grasp_of(empty) == kind]:
            draw_lines([(colour, line_batch(np.concatenate(stars)))], "LESS_EQUAL", width=_WIDTH)


def _star(empty: Any) -> Reals:
    return np.array(empty.matrix_world.translation) + min(empty.empty_display_size, _LARGEST) * _STAR
