"""The panel's buttons. Each is one undo step, and shows a `HumansError` as a message."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from .. import api
from ..blender.scene import current_scene
from ..engine.errors import HumansError
from .binding import active_armature, job_of, show_job


class CharacterOperator(bpy.types.Operator):
    """Acts on the character that the panel shows."""

    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a character first")
        return active_armature(context) is not None

    def execute(self, context: bpy.types.Context) -> set[Any]:
        try:
            self.run(context, active_armature(context))
        except HumansError as problem:
            self.report({"ERROR"}, sentence(str(problem)))
            return {"CANCELLED"}
        return {"FINISHED"}

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        raise NotImplementedError

    def report_outcome(self, lines: list[str]) -> None:
        """The first is a summary, and any others are notices."""
        self.report({"WARNING" if lines[1:] else "INFO"}, ". ".join(map(sentence, lines[:2])))


class SaveOperator(CharacterOperator, ExportHelper):  # type: ignore[misc]
    """Asks where to write a file."""

    filename_ext = ".json"
    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]

    def chosen_path(self) -> str:
        return bpy.path.abspath(self.filepath)

    def report_saved(self) -> None:
        self.report({"INFO"}, f"Saved {Path(self.chosen_path()).name}")


class HUMANS_OT_load_job(CharacterOperator, ImportHelper):  # type: ignore[misc]
    bl_idname = "humans.load_job"
    bl_label = "Load Job"
    bl_description = "Replace the commands and settings with those of a job file"
    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        show_job(api.read_job(bpy.path.abspath(self.filepath)), armature.humans, current_scene())


class HUMANS_OT_save_job(SaveOperator):
    bl_idname = "humans.save_job"
    bl_label = "Save Job"
    bl_description = "Write the commands and settings to a job file, for another character or the command line"
    bl_options = set()

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        api.write_job(self.chosen_path(), job_of(armature.humans, current_scene()))
        self.report_saved()


class HUMANS_OT_add_mannequin(bpy.types.Operator):
    bl_idname = "humans.add_mannequin"
    bl_label = "Add Mannequin"
    bl_description = "Add a rigged figure at the 3D cursor, ready to bake"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[Any]:
        api.add_mannequin()
        return {"FINISHED"}


def sentence(message: str) -> str:
    return message[:1].upper() + message[1:]


CLASSES = (HUMANS_OT_load_job, HUMANS_OT_save_job, HUMANS_OT_add_mannequin)
