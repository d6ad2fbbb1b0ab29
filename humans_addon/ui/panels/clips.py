"""The "Game Clips" panel, and its button."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ...blender.scene import current_scene
from ...blender.state import typed
from ...clips import ClipOptions, write_clips
from ...clips.export import FPS_RANGE
from ...engine.clips.catalogue import GROUPS, chosen
from ..binding import check_stored, job_of
from ..fields import enum_items, scene_settings
from ..operators import CharacterOperator, sentence
from ..widgets import CharacterPanel, draw_field

_SPEEDS = {"walk_speed": 1.3, "run_speed": 3.2, "crouch_speed": 0.9}


def _properties() -> dict[str, Any]:
    found = {
        "format": EnumProperty(
            name="Format", items=enum_items(("glb", "fbx"), {"glb": "glTF", "fbx": "FBX"}), default="glb"
        ),
        "fps": IntProperty(name="Frame Rate", default=ClipOptions.fps, min=FPS_RANGE[0], max=FPS_RANGE[1]),
        "in_place": BoolProperty(name="In Place", description="Keep the root still; the game moves the character"),
        "loop_suffix": BoolProperty(name="Godot Loops", description='End the names of loops in "-loop"'),
        "godot": BoolProperty(name="Godot Scene", description="Also write import settings, a scene and a controller"),
    }
    for name in GROUPS:
        found[f"with_{name}"] = BoolProperty(
            name=name.replace("_", " ").title(), description=", ".join(chosen(name)), default=True
        )
    for name, usual in _SPEEDS.items():
        found[f"use_{name}"] = BoolProperty(name="Set Speed", description="Else what suits the legs and the style")
        found[name] = FloatProperty(
            name=name.replace("_", " ").title(), description="Metres a second", default=usual, min=0.1
        )
    return found


HumansClipSettings = scene_settings("HumansClipSettings", "humans_clips", _properties())


class HUMANS_OT_export_clips(CharacterOperator, ExportHelper):  # type: ignore[misc]
    bl_idname, bl_label = "humans.export_clips", "Export Clips"
    bl_description = (
        "Write the character with a locomotion set in its style, for a game engine. The scene stays as it is"
    )
    bl_options = set()
    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})  # type: ignore[valid-type]

    @property
    def filename_ext(self) -> str:
        settings = current_scene().humans_clips  # type: ignore[attr-defined]
        return ".glb" if settings.godot else f".{settings.format}"

    def run(self, context: Any, armature: Any) -> None:
        settings, path = context.scene.humans_clips, Path(bpy.path.abspath(self.filepath))
        check_stored(settings, "the saved clip set")
        groups = [name for name in GROUPS if getattr(settings, f"with_{name}")]
        speeds = {name: typed(getattr(settings, name)) for name in _SPEEDS if getattr(settings, f"use_{name}")}
        switches = {"in_place": settings.in_place and not settings.godot, "loop_suffix": settings.loop_suffix}
        options = ClipOptions(groups, settings.fps, **speeds, **switches, engine="godot" if settings.godot else None)
        job, windows = job_of(armature.humans, context.scene), context.window_manager
        windows.progress_begin(0, 1)
        try:
            sheet = write_clips(armature, path, job, options, windows.progress_update)
        finally:
            windows.progress_end()
        lines = [f"Wrote {len(sheet['clips'])} clips to {path.name}", *map(sentence, sheet["notices"])]
        self.report({"WARNING" if sheet["notices"] else "INFO"}, ". ".join(lines[:2]))


class HUMANS_PT_clips(CharacterPanel):
    bl_label, bl_options = "Game Clips", {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any, settings: Any) -> None:
        own = context.scene.humans_clips
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        grid.use_property_split = False
        for name in GROUPS:
            grid.prop(own, f"with_{name}", toggle=True)
        column = layout.column()
        for name in (*_SPEEDS, "fps", "godot"):
            draw_field(column, own, name)
        column = layout.column()
        column.active = not own.godot  # which decides these
        for name in ("format", "in_place", "loop_suffix"):
            draw_field(column, own, name)
        layout.operator("humans.export_clips", icon="EXPORT")


CLASSES = (HumansClipSettings, HUMANS_OT_export_clips, HUMANS_PT_clips)


def register() -> None:
    bpy.types.Scene.humans_clips = PointerProperty(type=HumansClipSettings)  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.Scene.humans_clips  # type: ignore[attr-defined]
