"""Draws the analysed centre of mass, a plumb line from it, and the outline of what bears the body."""

from typing import Any

import bpy
import numpy as np

from ...engine.maths.arrays import UP, Reals, length
from ..binding import active_armature
from ..panels.inventory_buttons import result_of
from .lines import RED, Colour, circle, draw_lines, line_batch, segments

BORNE = (0.3, 0.9, 0.4)
_MOST_UNSUPPORTED = 0.12  # body weights, beyond which the mark turns red
_MARK = 0.06  # legs: its radius
_STALE = 0.2  # radii between the pelvis and where it was analysed: the animation has changed since
_RING = circle(16)


def draw_weight() -> None:
    context: Any = bpy.context
    if context.space_data.overlay.show_overlays and (strokes := weight_strokes(context)):
        draw_lines([(colour, line_batch(segments(line))) for colour, line in strokes], "NONE")


def weight_strokes(context: Any) -> list[tuple[Colour, Reals]]:
    """Lines through points, in world space."""
    inventory = result_of(context)
    if not context.window_manager.humans_show_weight or inventory is None or inventory["own_walk"]:
        return []
    balance = inventory["weight"]
    frame = context.scene.frame_current - inventory["frames"][0]
    armature = active_armature(context)
    pelvis = armature.pose.bones.get(balance["pelvis_bone"])
    if pelvis is None or not 0 <= frame < len(balance["centre"]):
        return []
    radius = _MARK * balance["leg"]
    if length(np.array(armature.matrix_world @ pelvis.head) - balance["pelvis"][frame]) > _STALE * radius:
        return []
    centre = np.array(balance["centre"][frame])
    colour = RED if balance["unsupported"][frame] > _MOST_UNSUPPORTED else BORNE
    lines = [centre + np.roll(radius * _RING, axis, axis=1) for axis in range(3)]
    if corners := balance["support"][frame]:
        outline = np.array([*corners, corners[0]])
        lines += [outline, np.array([centre, centre - (centre[2] - outline[:, 2].min()) * UP])]
    return [(colour, line) for line in lines]
