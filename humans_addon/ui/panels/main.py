"""The panels for the character, its commands, its targets and the clip."""

from typing import Any

import bpy

from ...blender.rig.character import describe
from ...engine.job.job import COMMAND_FIELDS
from ...engine.job.limits import NEEDED_FIELDS
from ..binding import CHOSEN, FILE, SHARED_FIELDS, TARGET_FIELDS, active_armature, directed_characters, mapping_of
from ..live import watcher
from ..operators import sentence
from ..widgets import CharacterPanel, Tab, draw_field, paragraph
from .lists import draw_list, draw_tie, draw_waypoints, selected
from .notices import draw_outcome
from .styles import draw_manner
from .suggestion import draw_suggestion


class HUMANS_PT_character(Tab):
    bl_label = "Character"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        armature = active_armature(context)
        if armature is None:
            paragraph(context, layout, "Select a rigged character, or start with the mannequin.", "INFO")
            layout.operator("humans.add_mannequin", icon="OUTLINER_OB_ARMATURE")
            return
        if not watcher.shows(armature) and armature.humans.show_route:
            watcher.wake()  # nothing else tells that the tab has been opened
        usable = _draw_rig(context, layout, armature)
        _draw_bake(layout, armature.humans)
        if len(directed_characters(context)) > 1:
            layout.operator("humans.bake_all", icon="COMMUNITY")
        if usable:
            draw_outcome(context, layout, armature)
        row = layout.row(align=True)
        row.operator("humans.load_job", icon="FILE_FOLDER")
        row.operator("humans.save_job", icon="FILE_TICK")


class HUMANS_PT_commands(CharacterPanel):
    bl_label = "Commands"

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        layout.prop(settings, "world")
        layout.prop(settings, "effort", slider=True)
        layout.row().prop(settings, "times", expand=True)
        draw_suggestion(context, layout, settings.id_data)
        draw_list(layout, settings, "commands")
        if item := selected(settings, "commands"):
            column = layout.column()
            column.prop(item, "do")
            for name in (*COMMAND_FIELDS[item.do], *SHARED_FIELDS):
                _draw_command_field(column, item, name)
            draw_manner(column, item)
        elif not settings.commands:
            paragraph(context, layout, "With no commands, it starts, walks and stops.", "INFO")


class HUMANS_PT_targets(CharacterPanel):
    bl_label = "Gaze, Hand and Foot Targets"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        draw_list(layout, settings, "targets")
        if item := selected(settings, "targets"):
            draw_tie(layout, item)
            for name in ("limb", *TARGET_FIELDS):
                if name != "carry" or item.limb.startswith("hand"):
                    draw_field(layout, item, name)


class HUMANS_PT_clip(CharacterPanel):
    bl_label = "Clip"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        rate = layout.column(align=True)
        rate.prop(context.scene.render, "fps", text="Frame Rate")
        rate.prop(context.scene.render, "fps_base", text="Base")
        for names in (
            ("start_frame", "seconds", "moving", "lead", "idle", "height", "seed", "take"),
            ("output", "parts", "arms", "travel", "blend_in", "blend_out", "reduce_keys"),
            ("show_route", "show_markers"),
        ):
            layout.separator(factor=0.5)
            column = layout.column()
            for name in names:
                draw_field(column, settings, name)
                if name == "parts" and settings.parts == CHOSEN:
                    _draw_choices(column, settings, "chosen_parts")
        if settings.digest:
            layout.label(text=f"Digest {settings.digest}", translate=False)


def _draw_command_field(layout: Any, item: Any, name: str) -> None:
    if name == "via":
        draw_waypoints(layout, item)
    elif name == "allow":
        layout.row(heading="Allow").prop(item, "use_allow", text="Only Some Ways")
        if item.use_allow:
            _draw_choices(layout, item, name)
    else:
        draw_field(layout, item, name, switchable=NEEDED_FIELDS.get(item.do) != (name,))


def _draw_choices(layout: Any, item: Any, name: str) -> None:
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.use_property_split = False
    grid.prop(item, name)


def _draw_rig(context: bpy.types.Context, layout: Any, armature: Any) -> bool:
    settings = armature.humans
    found = describe(armature, mapping_of(settings))
    row = layout.row()
    row.label(text=armature.name, icon="OUTLINER_OB_ARMATURE", translate=False)
    row.operator("humans.add_mannequin", text="", icon="ADD", emboss=False)
    if found.error:
        paragraph(context, layout, sentence(found.error), "ERROR", alert=True)
    else:
        paragraph(context, layout, f"Rig: {found.family}", "CHECKMARK")
        if found.missing:
            paragraph(context, layout, f"Works without: {', '.join(found.missing)}", "INFO")
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    column.prop(settings, "mapping")
    if settings.mapping == FILE:
        column.prop(settings, "mapping_file")
    return not found.error


def _draw_bake(layout: Any, settings: Any) -> None:
    row = layout.split(factor=0.68, align=True)
    row.scale_y = 1.6
    row.operator("humans.bake", icon="ACTION")
    row.prop(settings, "live", toggle=True, icon="FILE_REFRESH")
