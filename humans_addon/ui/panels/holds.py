"""The Obstacles panel: the holds that a `go` may climb and swing by, and the gaits of the planned way."""

from collections import Counter
from typing import Any

import bpy

from ...blender.rig.character import Character
from ...blender.rig.recall import recall_character
from ...blender.scene import current_scene
from ...blender.world import holds
from ...blender.world.solids import grasp_of
from ..binding import job_of
from ..fields import title
from ..live import watcher
from ..operators import CharacterOperator
from ..widgets import CharacterPanel, paragraph

_KINDS = [
    ("foot", "Foot", "Only a foot may use it"),
    ("hand", "Hand", "Only a hand may use it"),
    ("both", "Both", "A hand or a foot may use it"),
]
_MOST_STRETCHES = 12


def _character_and_world(armature: Any) -> tuple[Character, str | None]:
    job = job_of(armature.humans, current_scene())
    return recall_character(armature, job.mapping, job.height), job.world


def _selected_holds(context: Any) -> list[Any]:
    return [item for item in context.selected_objects if item.type == "EMPTY" and not item.library]


class HUMANS_OT_find_holds(CharacterOperator):
    bl_idname = "humans.find_holds"
    bl_label = "Find Holds"
    bl_description = "Put a hold on each rung, bar and ledge of the world. Those that you placed or changed stay"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        count = len(holds.add_found_holds(*_character_and_world(armature)))
        self.report({"INFO"}, f"Holds found: {count}" if count else "No rung, bar or ledge is without a hold")


class HUMANS_OT_add_hold(CharacterOperator):
    bl_idname = "humans.add_hold"
    bl_label = "Add at Cursor"
    bl_description = "Put a hold at the 3D cursor"

    def run(self, context: Any, armature: Any) -> None:
        x, y, z = context.scene.cursor.location
        holds.place_hold(*_character_and_world(armature), (x, y, z))


class HUMANS_OT_set_grasp(bpy.types.Operator):
    bl_idname = "humans.set_grasp"
    bl_label = "Set Grasp"
    bl_description = "Make the selected Empties holds of this kind"
    bl_options = {"UNDO"}
    kind: bpy.props.EnumProperty(items=_KINDS, name="Grasp")  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select some Empties first")
        return bool(_selected_holds(context))

    def execute(self, context: bpy.types.Context) -> set[Any]:
        for empty in _selected_holds(context):
            holds.set_grasp(empty, self.kind)
        return {"FINISHED"}


class HUMANS_PT_obstacles(CharacterPanel):
    bl_label = "Obstacles"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        layout.prop(settings, "world")
        if settings.world is None:
            paragraph(context, layout, "With a world, Go crawls, climbs and swings where it cannot walk.", "INFO")
            return
        counts = Counter(grasp_of(empty) for empty in holds.holds_in(settings.world))
        summary = ", ".join(f"{counts[kind]} {kind}" for kind, _, _ in _KINDS if counts[kind])
        layout.label(text=f"Holds: {summary}" if summary else "No holds yet; floors need none")
        row = layout.row(align=True)
        row.operator("humans.find_holds", icon="VIEWZOOM")
        row.operator("humans.add_hold", icon="ADD")
        row = layout.row(align=True)
        chosen = {grasp_of(empty) for empty in _selected_holds(context)}
        for kind, label, _ in _KINDS:
            row.operator("humans.set_grasp", text=label, depress=chosen == {kind}).kind = kind
        _draw_stretches(layout, settings.id_data)


def _draw_stretches(layout: Any, armature: Any) -> None:
    stretches = watcher.plan.motion.stretches if watcher.plan and watcher.shows(armature) and not watcher.error else ()
    if len(stretches) > 1:
        column = layout.box().column(align=True)
        for stretch in stretches[:_MOST_STRETCHES]:
            row = column.row()
            row.label(text=title(stretch.gait))
            row.label(text=f"{stretch.start:.1f} to {stretch.end:.1f} s")


CLASSES = (HUMANS_OT_find_holds, HUMANS_OT_add_hold, HUMANS_OT_set_grasp, HUMANS_PT_obstacles)
