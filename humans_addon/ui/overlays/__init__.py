"""What is drawn in the 3D view while the tab is open."""

from typing import Any

import bpy

from .holds import draw_holds
from .marks import draw_marks
from .route import batches, draw_numbers, draw_route
from .weight import draw_weight

_handles: list[Any] = []


def register() -> None:
    for draw in (draw_route, draw_holds, draw_weight):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW"))
    for draw in (draw_numbers, draw_marks):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    batches.cache_clear()
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
