"""The scene's frame rate, and changes to a scene that last only for a block."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, cast

import bpy

from ..engine.errors import JobError
from ..engine.values import exact_rate
from .state import assign, change, changed

LAST_FRAME = 1_048_574  # Blender's own limit


def current_scene() -> bpy.types.Scene:
    return cast(bpy.types.Scene, bpy.context.scene)


def scene_armatures() -> list[Any]:
    return [item for item in current_scene().objects if item.type == "ARMATURE"]


def check_last_frame(last: int) -> None:
    if last > LAST_FRAME:
        raise JobError(f"the clip would end on frame {last:,}, past Blender's last; start it earlier")


def frame_rate(scene: bpy.types.Scene) -> float:
    """Frames a second, free of the noise of Blender's 32-bit base."""
    return exact_rate(float(f"{scene.render.fps / scene.render.fps_base:.6g}"))


def metres_per_unit(scene: Any) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def rate_settings(fps: float) -> dict[str, float]:
    """The render settings that give this rate."""
    whole = math.ceil(fps)
    return {"fps": whole, "fps_base": whole / fps}


def set_frame_rate(scene: bpy.types.Scene, fps: float) -> None:
    assign(scene.render, **rate_settings(fps))


def evaluated_on(scene: Any, item: Any, frame: float) -> Any:
    """Takes a scene to that frame, and gives the object as it is there."""
    scene.frame_set(int(frame // 1), subframe=float(frame % 1))
    return item.evaluated_get(scene.view_layers[0].depsgraph)


@contextmanager
def keeping_frame() -> Iterator[bpy.types.Scene]:
    """The current scene, which is back on its frame afterwards."""
    scene = current_scene()
    with ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        yield scene


@contextmanager
def clock(start_frame: int, fps: float, end_frame: int | None = None) -> Iterator[None]:
    """Inside, the scene starts on the clip's first frame and runs at its rate."""
    scene = current_scene()
    with ExitStack() as undo:
        undo.enter_context(changed(scene.render, **rate_settings(fps)))
        # The end comes first, or a later start would push it along.
        end = max(scene.frame_end, start_frame) if end_frame is None else end_frame
        undo.enter_context(changed(scene, frame_start=min(scene.frame_start, start_frame), frame_end=end))
        undo.enter_context(changed(scene, frame_start=start_frame))
        yield


@contextmanager
def scratch() -> Iterator[None]:
    """Remove all data that the block adds to the file."""
    kinds = ("objects", "scenes", "meshes", "cameras", "materials", "worlds", "images", "actions", "curves")

    def everything() -> set[bpy.types.ID]:
        return {block for kind in kinds for block in getattr(bpy.data, kind)}

    before = everything()
    try:
        yield
    finally:
        bpy.data.batch_remove(list(everything() - before))


@contextmanager
def stage(name: str, objects: Iterable[bpy.types.Object]) -> Iterator[bpy.types.Scene]:
    """A scratch scene, current during the block, with the open scene's clock and units and only these objects.

    They and their parents are evaluated there even if they are hidden or excluded in the user's scene.
    """
    with keeping_frame() as home, scratch(), ExitStack() as undo:
        scene = bpy.data.scenes.new(name)
        assign(scene, frame_start=home.frame_start, frame_end=home.frame_end)
        assign(scene.render, fps=home.render.fps, fps_base=home.render.fps_base)
        assign(scene.unit_settings, system=home.unit_settings.system, scale_length=home.unit_settings.scale_length)
        _link_shown(undo, scene, objects)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            scene.frame_set(scene.frame_start)
            yield scene


@contextmanager
def aside(item: bpy.types.Object, fps: float) -> Iterator[Callable[[float], Any]]:
    """A function that gives the object as evaluated on a frame. Nothing else is evaluated, and nothing shows."""
    with ExitStack() as undo:
        scene = _new_scene(undo)
        set_frame_rate(scene, fps)
        _link_shown(undo, scene, [item])
        for bone in item.pose.bones if item.pose else ():  # a control rig's shapes would double the time
            if bone.custom_shape:
                change(undo, bone, "custom_shape", None)
        yield partial(evaluated_on, scene, item)


def copy_aside(undo: ExitStack, armature: Any) -> tuple[Any, Any]:
    """A copy with data of its own, and a scene that holds only that.

    Blender points a copy's constraints and drivers at the copy, so a control rig works as the original does.
    """
    scene = _new_scene(undo)
    data = armature.data.copy()
    undo.callback(bpy.data.armatures.remove, data)
    copy = armature.copy()
    undo.callback(bpy.data.objects.remove, copy)
    assign(copy, data=data, hide_viewport=False)
    data.pose_position = "POSE"
    scene.collection.objects.link(copy)
    return copy, scene


@contextmanager
def editing(armature: Any) -> Iterator[Any]:
    """The edit bones of a scratch armature, whatever mode the user is in. An operator makes its scene's evaluation
    write back to the objects, so it gets a scene to itself."""
    with ExitStack() as undo:
        scene = _new_scene(undo)
        scene.frame_current = current_scene().frame_current
        scene.collection.objects.link(armature)
        layer = scene.view_layers[0]
        layer.objects.active = armature
        active = dict.fromkeys(("active_object", "object", "edit_object"), armature)
        undo.enter_context(bpy.context.temp_override(scene=scene, view_layer=layer, **active))
        bpy.ops.object.mode_set(mode="EDIT")
        undo.callback(bpy.ops.object.mode_set, mode="OBJECT")
        yield armature.data.edit_bones


def lineage(item: bpy.types.Object) -> list[bpy.types.Object]:
    """An object and its ancestors."""
    return [item, *(lineage(item.parent) if item.parent else ())]


def _new_scene(undo: ExitStack) -> bpy.types.Scene:
    scene = bpy.data.scenes.new("Humans")
    undo.callback(bpy.data.scenes.remove, scene)
    return scene


def _link_shown(undo: ExitStack, scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]) -> None:
    """With their ancestors."""
    for member in dict.fromkeys(member for item in objects for member in lineage(item)):
        scene.collection.objects.link(member)
        change(undo, member, "hide_viewport", False)
