"""The Bones panel: which bone is which part of the body and which control moves it, each with a picker."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import bpy

from ...blender.keys import roles
from ...blender.rig import mapping
from ...blender.rig.recall import recall_character
from ...blender.state import evaluable, typed
from ...engine.body.body import ARM, FINGERS, LEG, SIDES, TWISTS
from ...engine.body.mapping import CHAINS, IK_ROLES, REQUIRED, TRUNK
from ...engine.errors import HumansError
from ..binding import DETECT, FILE, mapping_of
from ..fields import SIDE_NAMES, add_properties, group, remove_properties, title
from ..live import watcher
from ..operators import CharacterOperator, SaveOperator
from ..widgets import CharacterPanel, paragraph

_GROUPS = {
    "Trunk": tuple(segment for segment in TRUNK if segment != "chest"),
    "Legs": (*LEG, "toe"),
    "Arms": ("clavicle", *ARM),
    "Hands": (*FINGERS, "palm"),
    "Other": (*TWISTS, "breast", "buttock"),
}
_CONTROL_GROUPS = _GROUPS | {
    "Trunk": ("root", "torso", *_GROUPS["Trunk"]),
    "Legs": (*IK_ROLES["leg"], *_GROUPS["Legs"]),
    "Arms": (*_GROUPS["Arms"], *IK_ROLES["arm"]),
}
_ROLES = {
    "root": "The control that carries the whole rig",
    "torso": "The control that moves the trunk and leaves the feet",
    "foot_ik": "The control that moves the leg's IK target",
    "knee_pole": "The control that the knee points at",
    "hand_ik": "The control that moves the arm's IK target",
    "elbow_pole": "The control that the elbow points at",
}
_PAGES = ("Body", "Controls", "Switches")
_MOST_SWITCHES = 64
_PLACES = {"spine": 12, "neck": 8} | dict.fromkeys(CHAINS, 4)  # in a chain; any other part is one bone
_SWITCH_NAME = 0.78  # of a row's width


def _part(segment: str, side: str) -> str:
    return segment if segment in (*TRUNK, "root", "torso") else f"{segment}.{side}"


def _slot(part: str, place: int) -> str:
    return f"{part.replace('.', '_')}_{place}"


def _title(segment: str) -> str:
    return title(segment).replace("Ik", "IK")


def _name(part: str) -> str:
    segment, _, side = part.partition(".")
    return f"{SIDE_NAMES.get(side, '')} {_title(segment)}".strip()


def _view(show: Callable[[Any], Any], correct: Callable[[Any, str | None, Any], None]) -> dict[str, Any]:
    """For a property that stores nothing: it shows the armature's mapping, and corrects that."""

    def write(bones: Any, value: Any) -> None:
        armature = bones.id_data
        correct(armature, mapping_of(armature.humans), value)
        armature.humans.mapping = DETECT

    return {"get": lambda bones: show(bones.id_data), "set": write, "options": {"LIBRARY_EDITABLE"}}


def _entry(chain: Sequence[Any], place: int, otherwise: Any = "") -> Any:
    return chain[place] if place < len(chain) else otherwise


def _picker(part: str, place: int) -> Any:
    view = _view(
        lambda armature: _entry(_parts(armature).get(part, ()), place),
        lambda armature, used, bone: mapping.correct(armature, used, part, place, bone),
    )
    name = _name(part)
    order = ". Its bones run from the pelvis outward" if part.partition(".")[0] in _PLACES else ""
    return bpy.props.StringProperty(name=name, description=f"The bone that is the {name.lower()}{order}", **view)


def _control_picker(role: str, place: int) -> Any:
    view = _view(
        lambda armature: _entry(_roles(armature).controls.get(role, ()), place),
        lambda armature, used, bone: roles.correct_control(armature, used, role, place, bone),
    )
    description = _ROLES.get(role.partition(".")[0], "The control that turns this part") + ". Empty for none"
    return bpy.props.StringProperty(name=_name(role), description=description, **view)


def _switch(place: int) -> Any:
    def correct(armature: Any, used: str | None, value: float) -> None:
        roles.correct_switch(armature, used, list(_roles(armature).switches)[place], typed(value))

    view = _view(lambda armature: _entry(list(_roles(armature).switches.values()), place, 0.0), correct)
    description = "The value that a bake gives this property of the rig"
    return bpy.props.FloatProperty(name="Switch", description=description, step=100, precision=1, **view)


def _parts(armature: Any) -> mapping.Parts:
    return mapping.find_parts(armature, mapping_of(armature.humans)) if armature.type == "ARMATURE" else {}


def _roles(armature: Any) -> roles.Roles:
    return roles.known_roles(armature, mapping_of(armature.humans)) if armature.type == "ARMATURE" else roles.Roles()


def _choice(name: str, description: str, labels: dict[str, str]) -> Any:
    items = [(key, label, "") for key, label in labels.items()]
    return bpy.props.EnumProperty(name=name, description=description, items=items, options=set())


def _slots(groups: dict[str, tuple[str, ...]]) -> list[tuple[str, int]]:
    segments = [segment for segments in groups.values() for segment in segments]
    return [(_part(each, side), place) for each in segments for side in SIDES for place in range(_PLACES.get(each, 1))]


_PICKERS = {_slot(*slot): _picker(*slot) for slot in _slots(_GROUPS)}
_PICKERS |= {f"control_{_slot(*slot)}": _control_picker(*slot) for slot in _slots(_CONTROL_GROUPS)}
_PICKERS |= {f"switch_{place}": _switch(place) for place in range(_MOST_SWITCHES)}
_TABS = {
    "page": _choice("Show", "The body's bones, or what moves them", {page: page for page in _PAGES}),
    "group": _choice("Parts", "Which parts of the body to list", {name: name for name in _GROUPS}),
    "side": _choice("Side", "The character's own left or right", SIDE_NAMES),
}
HumansBones = group("HumansBones", _PICKERS)
HumansBonesView = group("HumansBonesView", _TABS)


class HUMANS_OT_detect_bones(CharacterOperator):
    bl_idname = "humans.detect_bones"
    bl_label = "Detect Again"
    bl_description = "Forget the corrections, and find the bones from their names or the skeleton's shape"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        mapping.forget_corrections(armature)
        roles.forget_roles(armature)
        armature.humans.mapping = DETECT


class HUMANS_OT_find_controls(CharacterOperator):
    bl_idname = "humans.find_controls"
    bl_label = "Find Controls"
    bl_description = "Try the rig's controls and switches on a copy, and show which of them a bake will key"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        if not _find_roles(armature).controls:
            self.report({"INFO"}, "This rig needs no controls: its bones take the keys themselves")


class HUMANS_OT_save_mapping(SaveOperator):
    bl_idname = "humans.save_mapping"
    bl_label = "Save Mapping"
    bl_description = "Write bones, controls and switches to a file, and use that. It serves any rig with the same names"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        used = mapping_of(armature.humans)
        controls, switches = mapping.given_controls(armature, used)
        with suppress(HumansError):  # the bones alone are worth saving too
            if not (found := _find_roles(armature)).is_stock:
                controls = found.controls or None
                switches = found.switches
        mapping.save_mapping(self.chosen_path(), armature, used, controls, switches)
        armature.humans.mapping_file = self.filepath
        armature.humans.mapping = FILE
        self.report_saved()


def _find_roles(armature: Any) -> roles.Roles:
    with watcher.unwatched(), evaluable(armature):
        return roles.find_roles(recall_character(armature, mapping_of(armature.humans)), armature.humans.arms)


class HUMANS_PT_bones(CharacterPanel):
    bl_label = "Bones"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        armature = settings.id_data
        view = context.window_manager.humans_bones
        parts = _parts(armature)
        if absent := [part for part in REQUIRED if not parts.get(part)]:
            paragraph(context, layout, f"Still needed: {', '.join(absent)}", "ERROR")
        has_pages = any(bone.constraints for bone in armature.pose.bones)
        page = view.page if has_pages else "Body"
        tabs = layout.column(align=True)
        tabs.use_property_split = False
        for name, is_shown in (("page", has_pages), ("group", page != "Switches")):
            if is_shown:
                tabs.row(align=True).prop(view, name, expand=True)
        if page != "Switches" and view.group != "Trunk":
            tabs.row(align=True).prop(view, "side", expand=True)
        if page == "Body":
            _draw_pickers(layout, armature, _GROUPS[view.group], view.side, parts, "")
        else:
            _draw_roles(context, layout, armature, view)
        row = layout.row(align=True)
        row.operator("humans.detect_bones", icon="FILE_REFRESH")
        row.operator("humans.save_mapping", icon="FILE_TICK")


def _draw_pickers(
    layout: Any, armature: Any, segments: tuple[str, ...], side: str, chains: mapping.Parts, prefix: str
) -> None:
    for segment in segments:
        part = _part(segment, side)
        column = layout.column(align=True)
        column.alert = not prefix and part in REQUIRED and not chains.get(part)
        for place in range(min(max(len(chains.get(part, ())) + (not prefix), 1), _PLACES.get(segment, 1))):
            label = " " if place else _title(segment)
            column.prop_search(armature.humans_bones, prefix + _slot(part, place), armature.data, "bones", text=label)


def _draw_roles(context: bpy.types.Context, layout: Any, armature: Any, view: Any) -> None:
    known = _roles(armature)
    if view.page == "Controls":
        _draw_pickers(layout, armature, _CONTROL_GROUPS[view.group], view.side, known.controls, "control_")
    else:
        column = layout.column(align=True)
        for place, path in enumerate(list(known.switches)[:_MOST_SWITCHES]):
            row = column.split(factor=_SWITCH_NAME, align=True)
            row.use_property_split = False
            row.label(text=" ".join(re.findall(r'"(.*?)"\]', path)), translate=False)
            row.prop(armature.humans_bones, f"switch_{place}", text="")
        if len(known.switches) > _MOST_SWITCHES:
            paragraph(context, layout, "Save the mapping to see the other switches in its file.", "INFO")
    if not known.controls:
        paragraph(context, layout, "A bake finds them by itself. To see them first:", "INFO")
    layout.operator("humans.find_controls", icon="VIEWZOOM")


CLASSES = (
    HumansBones,
    HumansBonesView,
    HUMANS_OT_detect_bones,
    HUMANS_OT_find_controls,
    HUMANS_OT_save_mapping,
    HUMANS_PT_bones,
)
_OWNERS: dict[type, type] = {bpy.types.Object: HumansBones, bpy.types.WindowManager: HumansBonesView}


def register() -> None:
    for owner, kind in _OWNERS.items():
        add_properties(owner, {"humans_bones": bpy.props.PointerProperty(type=kind)})


def unregister() -> None:
    for owner in _OWNERS:
        remove_properties(owner, ["humans_bones"])
