"""The Your Animation panel: Repair and Learn Style."""

from pathlib import Path
from typing import Any

import bpy

from ...blender.contacts import clear_contacts, has_contacts
from ...blender.steps import Steps
from ...engine.errors import HumansError
from ...engine.job.job import Job
from ...engine.job.limits import MAX_SECONDS
from ...engine.repair.wording import summary
from ...own import learn
from ...own.repairing import Repaired, repairing
from ..baking import LongOperator
from ..binding import edited, mapping_of, show_manner
from ..fields import add_properties, remove_properties
from ..operators import CharacterOperator, sentence
from ..widgets import CharacterPanel, paragraph
from .inventory_buttons import analyse, result_of
from .styles import StyleWriter

_SOURCES = (
    ("CURRENT", "Current", "What the character plays now. If that is a repair, the action that it was made from"),
    ("FILE", "File", "Another file's animation, on any skeleton"),
)
_SESSION = {
    "humans_own_source": bpy.props.EnumProperty(name="Source", items=_SOURCES),
    "humans_own_clip": bpy.props.StringProperty(
        name="File", description="A .bvh, .fbx, .glb, .gltf or .blend", subtype="FILE_PATH"
    ),
    "humans_own_action": bpy.props.StringProperty(
        name="Action", description="Which of the file's actions. If empty, the one that plays as it opens"
    ),
    "humans_own_seconds": bpy.props.FloatProperty(
        name="Seconds", description="How long a loop goes on. At 0, the clip keeps its length", min=0, max=MAX_SECONDS
    ),
}
_outcomes: dict[int, list[str]] = {}  # by the armature's session id


def _chosen_source(context: Any) -> dict[str, Any]:
    """The file and the action that the panel names, if it names any."""
    session = context.window_manager
    if session.humans_own_source == "CURRENT":
        return {"clip": None, "action": None}
    if not session.humans_own_clip:
        raise HumansError("choose the file that holds the animation")
    return {"clip": bpy.path.abspath(session.humans_own_clip), "action": session.humans_own_action or None}


class HUMANS_OT_repair(LongOperator):
    bl_idname = "humans.repair"
    bl_label = "Repair"
    bl_description = "Write a new action in which the feet neither slide, sink nor hover. The original stays"
    current: bpy.props.BoolProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def steps(self, context: Any, armature: Any) -> Steps[Repaired]:
        settings = armature.humans
        session = context.window_manager
        job = Job(
            world=getattr(settings.world, "name", None),
            mapping=mapping_of(settings),
            height=settings.height if settings.use_height else None,
            seconds=session.humans_own_seconds or None,
            **{name: getattr(settings, name) for name in ("travel", "arms", "reduce_keys")},
        )
        return repairing(armature, job, **({} if self.current else _chosen_source(context)))

    def announce(self, context: Any, result: Repaired) -> None:
        armature = result.character.armature
        lines = _outcomes[armature.session_uid] = [f"{result.action.name}: {summary(result.report)}", *result.notices]
        if (inventory := result_of(context)) and not inventory["own_walk"]:
            analyse(context, armature, current=True)
        self.report_outcome(lines)


class HUMANS_OT_learn_style(StyleWriter):
    bl_idname = "humans.learn_style"
    bl_label = "Learn Style"
    bl_description = "Write the style of this walk or run to a file, and give the character that style"

    def run(self, context: Any, armature: Any) -> None:
        path = self.chosen_path()
        source = _chosen_source(context)
        mapping = None if source["clip"] else mapping_of(armature.humans)
        learnt = learn(source["clip"] or armature, path, action=source["action"], mapping=mapping)
        show_manner(armature.humans, path, {})
        edited(armature.humans, context)
        _outcomes[armature.session_uid] = [f"{Path(path).name}: {learnt.summary}"]
        self.report({"INFO"}, f"Learnt {learnt.summary}")


class HUMANS_OT_clear_contacts(CharacterOperator):
    bl_idname = "humans.clear_contacts"
    bl_label = "Clear Contacts"
    bl_description = "Take the contacts' markers off the timeline. The next repair finds them anew"

    def run(self, context: Any, armature: Any) -> None:
        clear_contacts(context.scene)


class HUMANS_PT_own(CharacterPanel):
    bl_label = "Your Animation"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any, settings: Any) -> None:
        session = context.window_manager
        choice = layout.row()
        choice.use_property_split = False
        choice.prop(session, "humans_own_source", expand=True)
        if session.humans_own_source == "FILE":
            layout.prop(session, "humans_own_clip")
            layout.prop(session, "humans_own_action")
        layout.prop(session, "humans_own_seconds")
        buttons = layout.row(align=True)
        buttons.scale_y = 1.3
        buttons.operator("humans.repair", icon="MODIFIER")
        buttons.operator("humans.learn_style", icon="ARMATURE_DATA")
        for line in _outcomes.get(settings.id_data.session_uid, ()):
            paragraph(context, layout, sentence(line), "INFO")
        if has_contacts(context.scene):
            paragraph(context, layout, "To correct a contact, move or delete its markers, and repair again.", "MARKER")
            layout.operator("humans.clear_contacts", icon="X")


CLASSES = (HUMANS_OT_repair, HUMANS_OT_learn_style, HUMANS_OT_clear_contacts, HUMANS_PT_own)


def register() -> None:
    add_properties(bpy.types.WindowManager, _SESSION)


def unregister() -> None:
    remove_properties(bpy.types.WindowManager, _SESSION)
    _outcomes.clear()
