"""What the last bake or plan has to say. It takes the same room whatever that is, so the buttons stay put."""

import json
from typing import Any, NamedTuple

import bpy

from ..binding import active_armature
from ..live import BAKING, watcher
from ..operators import sentence
from ..timeline import place_of
from ..widgets import UI_UNIT, ui_scale, wrapped

_LINES = 3
_LIST_WIDTH = 16  # of the popover, in Blender's units


class Told(NamedTuple):
    text: str
    frame: int | None = None
    object: str | None = None
    is_error: bool = False


def outcome(armature: Any) -> tuple[str, list[Told]]:
    """A summary, and the notices or the error."""
    settings = armature.humans
    watched = watcher.shows(armature)
    summary, *lines = settings.outcome.splitlines() or ["Not baked yet"]
    places = json.loads(settings.notice_places or "{}")
    told = [Told(line, *places.get(line, ())) for line in lines]
    plan = watcher.plan if watched and not watcher.error and not settings.live else None
    if plan and plan.fingerprint != settings.baked:
        summary = f"Planned {len(plan.motion.times)} frames; not baked"
        told = [Told(notice, *place_of(settings, notice)) for notice in plan.motion.notices]
    if watched and watcher.error:
        told = [Told(watcher.error, None, watcher.culprit, True)]
    return summary, told


def draw_outcome(context: bpy.types.Context, layout: Any, armature: Any) -> None:
    summary, told = outcome(armature)
    work = watcher.work
    box = layout.box().column(align=True)
    row = box.row()
    if watcher.shows(armature) and work and (watcher.is_baking or work.is_slow):
        row.progress(factor=work.share, text=BAKING if watcher.is_baking else "Planning")
    else:
        row.label(text=summary, icon="ERROR" if told else "TIME", translate=False)
    if told:
        button = row.row()
        button.ui_units_x = 2
        button.alert = told[0].is_error
        button.popover(HUMANS_PT_notices.__name__, text=str(len(told)))
    lines = wrapped(sentence(told[0].text), context.region.width) if told else []
    if len(lines) > _LINES:
        lines[_LINES - 1 :] = [f"{lines[_LINES - 1]}…"]
    _draw_told(box, told[0] if told else None, lines + [""] * (_LINES - len(lines)))


def _draw_told(layout: Any, told: Told | None, lines: list[str]) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.8
    column.alert = bool(told and told.is_error)
    for line in lines:
        row = column.row()
        row.alignment = "LEFT"
        if not (told and line):
            row.label(text="")
            continue
        button = row.operator(HUMANS_OT_show_notice.bl_idname, text=line, emboss=False, translate=False)
        button.text = sentence(told.text)
        button.object = told.object or ""
        if told.frame is not None:
            button.frame = told.frame


class HUMANS_PT_notices(bpy.types.Panel):
    bl_label = "Notices"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = _LIST_WIDTH

    def draw(self, context: bpy.types.Context) -> None:
        armature = active_armature(context)
        for told in outcome(armature)[1] if armature else ():
            width = _LIST_WIDTH * UI_UNIT * ui_scale()
            _draw_told(self.layout.box(), told, wrapped(sentence(told.text), width))


class HUMANS_OT_show_notice(bpy.types.Operator):
    bl_idname = "humans.show_notice"
    bl_label = "Show"
    bl_options = {"UNDO", "INTERNAL"}
    text: bpy.props.StringProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]
    frame: bpy.props.IntProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]
    object: bpy.props.StringProperty(options={"SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"{properties.text}.\nClick to go to its frame and select its object"

    def execute(self, context: bpy.types.Context) -> set[Any]:
        active_armature(context)  # so that the panel keeps to its character
        if self.properties.is_property_set("frame"):
            context.scene.frame_set(self.frame)
        item = context.view_layer.objects.get(self.object)
        if item is not None and item.visible_get():
            for other in context.selected_objects:
                other.select_set(False)
            item.select_set(True)
            is_character = item.type == "ARMATURE" or item.find_armature()
            if context.mode == "OBJECT" and not is_character:  # or the panel would change over to it
                context.view_layer.objects.active = item
        return {"FINISHED"}


CLASSES = (HUMANS_PT_notices, HUMANS_OT_show_notice)
