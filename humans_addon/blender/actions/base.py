"""The rig as it was before any bake, in a strip beneath all others.

Blender leaves a property at its last value when an action stops keying it. Without this strip, an action of the user's
that keys less than a bake does would play with the bake's switches and its last pose.
"""

from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from typing import Any

import bpy
import numpy as np

from ...engine.maths.arrays import Reals
from ..bulk import REST, channel_of, is_transform, rest_of
from ..state import change
from . import layers, ownership
from .curves import animated, animated_paths, bone_in, curves, get_values, only_slot
from .writing import Channels, fill

_TRACK = "Humans base"
_AT_REST = 1e-5  # in any channel


def settings_before(armature: Any) -> dict[str, float]:
    """The values that the user's switches and constraints had, of those that the playing bake has set."""
    baked = ownership.playing(armature)
    keyed = animated_paths(baked) if baked is not None and _strip(armature) else set()
    return {path: float(row[0]) for path, row in _values(armature).items() if path in keyed and not is_transform(path)}


def values_to_keep(armature: Any, channels: Iterable[Channels], always: Collection[str]) -> list[Channels]:
    """Of a new bake's channels, those that one of the user's actions does not key, and any of the paths `always`."""
    kept = _values(armature)
    baked = ownership.playing(armature)
    ours = animated_paths(baked) if baked is not None else set()
    paths = {item.path for item in channels if item.path not in REST}  # the object stays where the user puts it
    wanted = kept.keys() | set(always) | _left_unkeyed(armature, paths - kept.keys())
    wanted -= layers.reset_paths(armature)  # the NLA puts these at rest by itself
    values = []
    for path in sorted(wanted):
        with suppress(ValueError, KeyError):  # the bone or the property is gone
            row = get_values(armature, path)
            if path in ours:  # what it shows now is our doing
                row = kept.get(path, np.array(rest_of(path) or row, float))
            values.append(Channels(bone_in(path), path, row[None]))
    return values


def leftovers(armature: Any, keyed_anyway: Collection[str]) -> set[str]:
    """Other bones that show a pose from one of the user's actions which no longer plays, or did at the last bake."""
    bones = armature.pose.bones
    held = {bone_in(path) for path in _values(armature) if is_transform(path)}
    moved = np.any([np.abs(channel_of(bones, name) - rest).max(1) > _AT_REST for name, rest in REST.items()], axis=0)
    posed = {bones[index].name for index in np.flatnonzero(moved).tolist()}.difference(keyed_anyway)
    active = ownership.own_action(armature)[0]
    idle = (action for action in bpy.data.actions if posed and action != active and not ownership.role(action))
    keyed = {bone_in(path) for action in idle for path in animated_paths(action)}
    in_tracks = set(map(bone_in, layers.reset_paths(armature)))
    return ((posed & keyed) | (held & set(bones.keys()))).difference(in_tracks, keyed_anyway)


def keep(undo: ExitStack, armature: Any, values: list[Channels]) -> list[Any]:
    """Play `values` beneath all else. Returns the actions that are then obsolete."""
    if not values:
        return []
    action = bpy.data.actions.new(f"{_TRACK} {armature.name}")
    undo.callback(bpy.data.actions.remove, action)
    fill(action, armature, values, np.array([0.0, 1.0]))
    ownership.mark(action, armature, ownership.BASE)
    animation = armature.animation_data
    strip = _strip(armature)
    layers.switch_on(undo, animation)
    if strip is None:
        lowest = next(iter(animation.nla_tracks), None)
        layers.add_strip(undo, armature, _TRACK, action, only_slot(action), lowest).extrapolation = "HOLD"
        return []
    earlier = strip.action
    undo.callback(layers.assign_action, strip, earlier, only_slot(earlier))
    layers.assign_action(strip, action, only_slot(action))
    change(undo, next(track for track, each in ownership.strips(armature) if each == strip), "mute", False)
    return [earlier] if not earlier.users else []


def adopt(armature: Any) -> None:
    """Once the earlier action is gone, the new one can have its name."""
    if strip := _strip(armature):
        strip.action.name = f"{_TRACK} {armature.name}"
        ownership.mark(strip.action, armature, ownership.BASE)


def _strip(armature: Any) -> Any:
    strips = (strip for _, strip in ownership.strips(armature))
    return next((strip for strip in strips if ownership.role(strip.action) == ownership.BASE), None)


def _values(armature: Any) -> dict[str, Reals]:
    rows: dict[str, list[float]] = {}
    for curve in curves(strip.action) if (strip := _strip(armature)) else ():
        rows.setdefault(curve.data_path, []).append(curve.evaluate(0))
    return {path: np.array(row) for path, row in rows.items()}


def _left_unkeyed(armature: Any, paths: set[str]) -> set[str]:
    """Those of `paths` that some action of the user's for this rig does not key in full. A layer needs none."""
    unkeyed: set[str] = set()
    curves_of = {path: {(path, index) for index in range(len(rest_of(path) or (0,)))} for path in paths}
    additive = {strip.action for track in layers.additive_tracks(armature) for strip in track.strips}
    additive |= {ownership.active_action(armature)} if layers.has_additive_action(armature) else set()
    for action in bpy.data.actions:
        if unkeyed != paths and not ownership.role(action) and action not in additive:
            keyed = set(animated(action))
            if any(bone_in(path) in armature.pose.bones for path, _ in keyed):
                unkeyed |= {path for path, needed in curves_of.items() if not needed <= keyed}
    return unkeyed
