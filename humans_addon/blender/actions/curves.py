"""An action's F-curves, whether Blender's actions have slots or not."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

_SLOTTED = bpy.app.version >= (4, 4)


def curves(action: Any, slot: Any = None) -> Iterator[Any]:
    """Every F-curve of an action, or of one of its slots."""
    if not _SLOTTED:
        yield from action.fcurves
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                if slot is None or bag.slot_handle == slot.handle:
                    yield from bag.fcurves


def animated_paths(action: Any, slot: Any = None) -> set[str]:
    return {curve.data_path for curve in curves(action, slot) if not curve.mute}


def shift_keys(action: Any, frames: float) -> None:
    for curve in curves(action):
        points = np.empty((len(curve.keyframe_points), 2), np.float32)
        for name in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_get(name, points.ravel())
            points[:, 0] += frames
            curve.keyframe_points.foreach_set(name, points.ravel())
    action.update_tag()


def new_curve_bag(action: Any, name: str) -> Any:
    """What takes the curves and groups of a new action that animates one object."""
    if not _SLOTTED:
        return action
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(action.slots.new("OBJECT", name), ensure=True)


def only_slot(action: Any) -> Any:
    return action.slots[0] if _SLOTTED else None
