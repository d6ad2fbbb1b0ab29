"""An action's F-curves, whether Blender's actions have slots or not."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from typing import Any

import bpy
import numpy as np

from ...engine.maths.arrays import Reals
from ..bulk import rows_of

_SLOTTED = bpy.app.version >= (4, 4)
_CONSTANT = 1e-4  # keys that differ by less are no animation
_FEW_KEYS = 50  # are read sooner than their curve is looked up
BONE_PATH = re.compile(r'(?:pose\.)?bones\["((?:[^"\\]|\\.)*)"\]')


def curves(action: Any, slot: Any = None) -> Iterator[Any]:
    """Every F-curve of an action, or of one of its slots."""
    for bag in _bags(action, slot):
        yield from bag.fcurves


def _bags(action: Any, slot: Any = None) -> list[Any]:
    if not _SLOTTED:
        return [action]
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [bag for bag in bags if slot is None or bag.slot_handle == slot.handle]


def _curves_to_read(action: Any) -> Iterator[Any]:
    """Like `curves`, but their keys read four times as fast.

    A curve that was reached by iterating carries its whole path from the action, and Blender copies that for each of
    its keys. One that was looked up does not.
    """
    for bag in _bags(action):
        for curve in bag.fcurves:
            is_long = len(curve.keyframe_points) > _FEW_KEYS
            found = bag.fcurves.find(curve.data_path, index=curve.array_index) if is_long else None
            yield found if found == curve else curve


def animated(action: Any, slot: Any = None) -> Iterator[tuple[str, int]]:
    """The path and index of each curve that plays."""
    for bag in _bags(action, slot):
        muted = np.empty(len(bag.fcurves), bool)
        indices = np.empty(len(bag.fcurves), np.int32)
        bag.fcurves.foreach_get("mute", muted)
        bag.fcurves.foreach_get("array_index", indices)
        yield from compress(zip([curve.data_path for curve in bag.fcurves], indices.tolist(), strict=True), ~muted)


def animated_paths(action: Any, slot: Any = None) -> set[str]:
    return {path for path, _ in animated(action, slot)}


def varying_paths(action: Any) -> set[str]:
    """Those whose keys differ."""

    def varies(curve: Any) -> bool:
        points = rows_of(curve.keyframe_points, "co", 2)
        return len(points) > 1 and bool(np.ptp(points[:, 1]) > _CONSTANT)

    return {curve.data_path for curve in _curves_to_read(action) if not curve.mute and varies(curve)}


def total_checksum(action: Any) -> int:
    return sum(map(checksum, _curves_to_read(action)))


def checksum(curve: Any) -> int:
    """Of all that an animator may edit on it. For plain linear keys, it is the CRC-32 of their frames and values."""
    keys = curve.keyframe_points
    is_smooth = len(keys) > 1 and keys[0].interpolation != "LINEAR"
    names = ("co", "handle_left", "handle_right") if is_smooth else ("co",)
    extras = len(curve.modifiers) + curve.mute + (curve.extrapolation != "CONSTANT")
    return sum(zlib.crc32(rows_of(keys, name, 2).data) for name in names) + extras


def own_drivers(owner: Any) -> Any:
    """Without those of its data."""
    return owner.animation_data.drivers if owner.animation_data else ()


def driven_paths(owner: Any) -> set[str]:
    return {curve.data_path for curve in own_drivers(owner)}


def get_value(owner: Any, path: str, index: int = 0) -> float:
    """Of the property that a curve's path and index name."""
    return float(get_values(owner, path)[index])


def get_values(owner: Any, path: str) -> Reals:
    """A custom property is read by its key, since a path gives a choice's name and not its number."""
    holder, name, custom = property_of(owner, path)
    return np.array(holder[name] if custom else getattr(holder, name), float, ndmin=1)


def set_value(owner: Any, path: str, value: float, index: int = 0) -> None:
    holder, name, custom = property_of(owner, path)
    old = holder[name] if custom else getattr(holder, name)
    if hasattr(old, "__len__"):
        old[index] = type(old[index])(value)
    elif custom:
        holder[name] = type(old)(value)
    else:
        setattr(holder, name, type(old)(value))


@lru_cache(8192)
def bone_in(path: str) -> str:
    """The bone whose property a path names; empty for any other."""
    found = BONE_PATH.match(path)
    return bpy.utils.unescape_identifier(found[1]) if found else ""


def property_path(bone: Any, name: str) -> str:
    """Of one of its custom properties."""
    return f'{bone.path_from_id()}["{bpy.utils.escape_identifier(name)}"]'


def property_of(owner: Any, path: str) -> tuple[Any, str, bool]:
    """What holds it, its name, and whether it is a custom one."""
    custom = path.endswith('"]')
    above, _, name = path.removesuffix('"]').rpartition('["') if custom else path.rpartition(".")
    holder = owner.path_resolve(above.removesuffix(".")) if above else owner
    return holder, bpy.utils.unescape_identifier(name) if custom else name, custom


def new_curve_bag(action: Any, name: str) -> Any:
    """What takes the curves and groups of a new action that animates one object."""
    if not _SLOTTED:
        return action
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbag(action.slots.new("OBJECT", name), ensure=True)


def only_slot(action: Any) -> Any:
    return action.slots[0] if _SLOTTED else None


def slot_of(player: Any) -> Any:
    """That of an object's animation data, or of a strip."""
    return player.action_slot if _SLOTTED else None
