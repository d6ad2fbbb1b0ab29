"""The inventory's buttons. Results last for the session and are never written into the user's file."""

from typing import Any

import bpy

from ... import api
from ...engine.analysis.balance import plots_of
from ...engine.analysis.formats import WRITERS, wording
from ...engine.errors import HumansError
from ...inventory import WALK_SPEED
from ..binding import active_armature, job_of
from ..fields import add_properties, remove_properties
from ..operators import CharacterOperator, SaveOperator
from . import weight_plots

_OWN_WALK = f"Measure a steady walk at {WALK_SPEED} m/s with the gait settings above. The scene stays as it is"
_SOURCES = (
    ("WALK", "Own Walk", _OWN_WALK),
    ("CURRENT", "Current", "Measure whatever the character plays now, or the part within the preview range"),
)
_SESSION = {
    "humans_inventory_source": bpy.props.EnumProperty(name="Measure", items=_SOURCES),
    "humans_show_weight": bpy.props.BoolProperty(
        name="Centre of Mass", description="Draw the analysed centre of mass over its support, on the current frame"
    ),
    "humans_inventory_page": bpy.props.IntProperty(
        name="Page", description="Which part of a long list of faults is shown", min=1, default=1
    ),
}
_results: dict[int, dict[str, Any]] = {}  # by the armature's session id, which outlives renaming and undo


def result_of(context: bpy.types.Context) -> dict[str, Any] | None:
    armature = active_armature(context)
    return _results.get(armature.session_uid) if armature else None


def analyse(context: Any, armature: Any, current: bool) -> dict[str, Any]:
    scene = context.scene
    frames = (scene.frame_preview_start, scene.frame_preview_end) if current and scene.use_preview_range else None
    inventory = api.take_inventory(armature, job_of(armature.humans, scene), current=current, frames=frames)
    _results[armature.session_uid] = inventory
    weight_plots.show(armature.session_uid, plots_of(inventory["weight"]))
    return inventory


class HUMANS_OT_analyse(CharacterOperator):
    bl_idname = "humans.analyse"
    bl_label = "Analyse"
    bl_description = "Measure how far each bone swings, beside people, and scan the clip for faults"
    bl_options = set()

    def run(self, context: Any, armature: Any) -> None:
        inventory = analyse(context, armature, context.window_manager.humans_inventory_source == "CURRENT")
        self.report({"INFO"}, f"{wording.summary(inventory)}; {len(inventory['faults'])} faults")


class _Item(CharacterOperator):
    """One clickable line of the result, which explains itself in its tooltip."""

    bl_options = {"INTERNAL"}
    tip: bpy.props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "\n".join(filter(None, (properties.tip, cls.bl_description)))


class HUMANS_OT_select_bone(_Item):
    bl_idname = "humans.select_bone"
    bl_label = "Select Bone"
    bl_description = "Click to select the bone"
    bl_options = {"INTERNAL", "UNDO"}
    bone: bpy.props.StringProperty()  # type: ignore[valid-type]

    def run(self, context: Any, armature: Any) -> None:
        if self.bone not in armature.pose.bones:
            raise HumansError(f'the armature no longer has a bone "{self.bone}"; press Analyse again')
        if not armature.visible_get():
            raise HumansError(f'"{armature.name}" is hidden; show it to select its bones')
        if context.mode != "POSE" or context.active_object != armature:
            _enter_pose_mode(context, armature)
        chosen = armature.pose.bones[self.bone]
        _reveal(chosen)
        for bone in armature.pose.bones:
            _flags(bone).select = bone == chosen
        armature.data.bones.active = chosen.bone


class HUMANS_OT_go_to_fault(_Item):
    bl_idname = "humans.go_to_fault"
    bl_label = "Go to Fault"
    bl_description = "Click to go to its frame"
    frame: bpy.props.IntProperty()  # type: ignore[valid-type]

    def run(self, context: Any, armature: Any) -> None:
        context.scene.frame_set(self.frame)


class HUMANS_OT_save_inventory(SaveOperator):
    bl_idname = "humans.save_inventory"
    bl_label = "Save Inventory"
    bl_description = "Write the result as a web page with joint curves (.html), or as .json, .csv or .md"
    bl_options = set()
    filename_ext = ".html"
    check_extension = None
    filter_glob: bpy.props.StringProperty(default="*" + ";*".join(WRITERS), options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: Any, armature: Any) -> None:
        if (inventory := result_of(context)) is None:
            raise HumansError("there is nothing to save yet; press Analyse first")
        api.write_inventory(inventory, self.chosen_path())
        self.report_saved()


def _enter_pose_mode(context: Any, armature: Any) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    context.view_layer.objects.active = armature
    armature.select_set(True)
    bpy.ops.object.mode_set(mode="POSE")


def _flags(bone: Any) -> Any:
    """Where a pose bone's `select` and `hide` are kept: Blender 5 moved them."""
    return bone if bpy.app.version >= (5, 0) else bone.bone


def _reveal(bone: Any) -> None:
    """A control rig hides the bones that are measured, and a hidden bone would show no selection."""
    _flags(bone).hide = False
    collections = bone.bone.collections
    if collections and not any(each.is_visible_effectively for each in collections):
        collection = collections[0]
        collection.is_solo = bone.id_data.data.collections.is_solo_active
        while collection:
            collection.is_visible = True
            collection = collection.parent


CLASSES = (HUMANS_OT_analyse, HUMANS_OT_select_bone, HUMANS_OT_go_to_fault, HUMANS_OT_save_inventory)


def register() -> None:
    add_properties(bpy.types.WindowManager, _SESSION)


def unregister() -> None:
    remove_properties(bpy.types.WindowManager, _SESSION)
    _results.clear()
    weight_plots.clear()
