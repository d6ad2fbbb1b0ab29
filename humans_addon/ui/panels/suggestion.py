"""One click adds the command that suits the selected object."""

from dataclasses import replace
from typing import Any

import bpy

from ...blender.world.uses import natural_command, whole_of
from ...engine.errors import HumansError
from ...engine.job.captions import caption
from ...engine.job.job import Command
from ..binding import edited, selected_object, show_command
from ..operators import CharacterOperator
from .lists import ICONS, insert


def _suggested(context: bpy.types.Context, armature: Any) -> Command | None:
    if (item := selected_object(context)) is None:
        return None
    settings = armature.humans
    before = [each.do for each in settings.commands[: settings.command_index + 1]]
    is_carrying = before.count("pick_up") > before.count("put_down")
    return natural_command(whole_of(item), armature.matrix_world.translation.z, is_carrying)


def draw_suggestion(context: bpy.types.Context, layout: Any, armature: Any) -> None:
    command = _suggested(context, armature)
    row = layout.row()
    row.enabled = command is not None
    words = caption(replace(command, face=None, look=None, near=None)) if command else "Select an object to use it"
    row.operator("humans.add_suggested", text=words, icon=ICONS[command.do] if command else "ADD", translate=False)


class HUMANS_OT_add_suggested(CharacterOperator):
    bl_idname = "humans.add_suggested"
    bl_label = "Add Command for Selection"
    bl_description = (
        "Add the command that suits the selected object: go to it, follow it, sit on it, pick it up or open it"
    )

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        if (command := _suggested(context, armature)) is None:
            raise HumansError("select an object first")
        show_command(insert(armature.humans, "commands"), command)
        edited(armature.humans, context)


CLASSES = (HUMANS_OT_add_suggested,)
