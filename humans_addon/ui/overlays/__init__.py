"""What is drawn in the 3D view while the tab is open."""

from typing import Any

import bpy

from .holds import draw_holds
from .route import batches, draw_numbers, draw_route

_handles: list[Any] = []


def register() -> None:
    for draw, stage in ((draw_route, "POST_VIEW"), (draw_holds, "POST_VIEW"), (draw_numbers, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    batches.cache_clear()
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
