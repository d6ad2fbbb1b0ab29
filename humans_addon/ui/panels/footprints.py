"""The Footprints panel and its buttons."""

from typing import Any

import bpy

from ...blender import footprints
from ...blender.steps import Steps
from ...engine.errors import HumansError
from ..baking import LongOperator
from ..binding import edited, job_of
from ..live import watcher
from ..operators import CharacterOperator
from ..widgets import CharacterPanel, paragraph

_EDITS = {"position": "moved", "yaw": "turned", "time": "retimed"}


class HUMANS_OT_make_footprints(LongOperator):
    bl_idname = "humans.make_footprints"
    bl_label = "Edit Footprints"
    bl_description = "Make an object of each planned step, to move, turn, retime or pin"

    def steps(self, context: Any, armature: Any) -> Steps[None]:
        yield from watcher.planning(armature, job_of(armature.humans, context.scene))
        if not (watcher.route and watcher.route.prints):
            raise HumansError("the character takes no steps; add a command that moves it")
        footprints.show_footprints(armature, watcher.route)
        edited(armature.humans, context)


class HUMANS_OT_remove_footprints(CharacterOperator):
    bl_idname = "humans.remove_footprints"
    bl_label = "Remove Footprints"
    bl_description = "Remove the footprint objects, with all your changes to them"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        footprints.remove_footprints(armature)
        edited(armature.humans, context)


class HUMANS_OT_pin_footprints(CharacterOperator):
    bl_idname = "humans.pin_footprints"
    bl_label = "Pin"
    bl_description = "Keep the selected footprints where they are, whatever else changes"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        for item in _selected(armature):
            item[footprints.PINNED] = True
        edited(armature.humans, context)


class HUMANS_OT_release_footprints(CharacterOperator):
    bl_idname = "humans.release_footprints"
    bl_label = "Reset"
    bl_description = "Give the selected footprints back to the planner"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        for item in _selected(armature):
            footprints.release(item)
        edited(armature.humans, context)


class HUMANS_PT_footprints(CharacterPanel):
    bl_label = "Footprints"

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        armature = settings.id_data
        active = context.view_layer.objects.active
        row = layout.row(align=True)
        row.operator("humans.make_footprints", icon="MOD_DYNAMICPAINT")
        if footprints.collection_of(armature) is None:
            return
        row.operator("humans.remove_footprints", text="", icon="TRASH")
        if active and footprints.owner_of(active) == armature:
            _draw_step(context, layout, active)
        else:
            paragraph(context, layout, "Select a footprint, then move it with G or turn it with R.", "INFO")
        route = watcher.route_for(armature)
        prints = route.prints if route else ()
        if missed := [str(each.step) for each in prints if each.missed is not None]:
            paragraph(context, layout, f"Out of reach: {', '.join(missed)}", "ERROR", alert=True)


def _draw_step(context: bpy.types.Context, layout: Any, item: Any) -> None:
    changes = ["pinned"] if item.get(footprints.PINNED) else [_EDITS[name] for name in footprints.edits(item)]
    layout.label(text=f"Step {footprints.step_of(item)}: {', '.join(changes) or 'as planned'}", translate=False)
    for name, label in ((footprints.TIME, "Lands at (s)"), (footprints.PINNED, "Pinned")):
        if name in item:
            layout.prop(item, f'["{name}"]', text=label)
    row = layout.row(align=True)
    row.operator("humans.pin_footprints", icon="PINNED")
    row.operator("humans.release_footprints", icon="LOOP_BACK")


def _selected(armature: Any) -> list[Any]:
    chosen = set(bpy.context.view_layer.objects.selected)
    if found := [item for item in footprints.objects_of(armature) if item in chosen]:
        return found
    raise HumansError("no footprint is selected; click on one in the 3D view")


CLASSES = (
    HUMANS_OT_make_footprints,
    HUMANS_OT_remove_footprints,
    HUMANS_OT_pin_footprints,
    HUMANS_OT_release_footprints,
    HUMANS_PT_footprints,
)
