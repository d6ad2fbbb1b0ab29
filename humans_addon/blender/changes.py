"""Sorts the user's edits out of Blender's news of what it has evaluated. Data is known by its session's number."""

from collections.abc import Iterable
from typing import Any

import bpy

from .actions.props import is_props
from .scene import lineage
from .world.objects import may_move


def edited_ids(graph: Any) -> set[int]:
    """After an edit. Poses, and moves not yet keyed, are left out: acting on them would play the keys over them."""

    def counts(change: Any, item: Any) -> bool:
        if not isinstance(item, bpy.types.Object):
            return True
        action = item.animation_data.action if item.type != "ARMATURE" and item.animation_data else None
        keyed = action and not is_props(action)
        changed = change.is_updated_geometry or (change.is_updated_transform and not keyed)
        return bool(changed and item.mode != "POSE" and not item.find_armature())

    return {change.id.original.session_uid for change in graph.updates if counts(change, change.id.original)}


def edited_ids_in_playback(graph: Any) -> set[int]:
    """After a change of frame, which also evaluates any edit that is due. Whatever moves by itself is left out."""

    def counts(change: Any, item: Any) -> bool:
        if isinstance(item, bpy.types.Object):
            return bool(change.is_updated_transform and not may_move(item))
        if isinstance(item, bpy.types.Mesh | bpy.types.Curve):
            return not (item.animation_data or getattr(item.shape_keys, "animation_data", None))
        return False

    return {change.id.original.session_uid for change in graph.updates if counts(change, change.id.original)}


def ids_of(objects: Iterable[Any]) -> frozenset[int]:
    """What an edit to these objects may be reported as: they, their parents, their data and their keys."""
    members = {member for item in objects for member in lineage(item)}
    plain = [item for item in members if item.type != "ARMATURE"]
    data = [item.data for item in plain]
    actions = [getattr(item.animation_data, "action", None) for item in plain]
    return frozenset(part.session_uid for part in (*members, *data, *actions) if part)
