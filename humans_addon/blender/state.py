"""Changes to Blender's data, which may be temporary or undoable, and bringing it up to date."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np


def change(undo: ExitStack, owner: Any, name: str, value: Any) -> None:
    """Set a property, to be put back when `undo` closes. An equal value is left alone, so nothing is re-evaluated."""
    old = getattr(owner, name)
    if hasattr(old, "__len__") and not isinstance(old, str):
        old = tuple(old)
        value = tuple(value)
    if old != value:
        setattr(owner, name, value)
        undo.callback(setattr, owner, name, old)


def assign(target: Any, /, **settings: Any) -> None:
    for name, value in settings.items():
        setattr(target, name, value)


@contextmanager
def changed(target: Any, **settings: Any) -> Iterator[None]:
    """Give `target` these values until the block ends."""
    with ExitStack() as undo:
        for name, value in settings.items():
            change(undo, target, name, value)
        yield


def typed(value: Any) -> Any:
    """What the user typed: Blender keeps 1.2 in 32 bits, and hands it back as 1.2000000476837158."""
    return float(str(np.float32(value))) if isinstance(value, float) else value


def _view_layer() -> Any:
    return bpy.context.view_layer


def update() -> None:
    _view_layer().update()


def evaluated(item: Any) -> Any:
    """As the current scene has it now."""
    return item.evaluated_get(bpy.context.evaluated_depsgraph_get())


def _in_edit_mode() -> list[Any]:
    active = _view_layer().objects.active
    editing = active is not None and active.mode == "EDIT"
    return [item for item in _view_layer().objects if item.mode == "EDIT"] if editing else []


def show(undo: ExitStack, item: Any) -> None:
    """Have Blender evaluate an object, even if it or its collections are switched off."""
    change(undo, item, "hide_viewport", False)
    own: Any = bpy.context.scene.collection.objects
    if not evaluated(item).is_evaluated and item not in own.values():
        own.link(item)
        undo.callback(own.unlink, item)


def is_being_edited(armature: Any) -> bool:
    """Whether the armature or one of its meshes is in Edit Mode."""
    meshes = [item for item in _in_edit_mode() if item.type == "MESH"]
    return armature in _in_edit_mode() or any(armature in (mesh.parent, mesh.find_armature()) for mesh in meshes)


def flush_edits() -> None:
    """Bring the data of curves up to date with Edit Mode, without leaving it."""
    for item in _in_edit_mode():
        if item.type == "CURVE":
            item.update_from_editmode()


@contextmanager
def evaluable(armature: Any) -> Iterator[None]:
    """Inside, Blender evaluates the armature and its data is current: it is shown, and not in Edit Mode."""
    with ExitStack() as undo:
        if is_being_edited(armature):
            bpy.ops.object.mode_set(mode="OBJECT")
            undo.callback(bpy.ops.object.mode_set, mode="EDIT")
        change(undo, armature, "hide_viewport", False)
        yield
