"""The Bones panel: which bone is which part of the body, with a picker to correct each."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper

from ...blender.rig import mapping
from ...engine.body.body import ARM, FINGERS, LEG, SIDES, TWISTS
from ...engine.body.mapping import CHAINS, REQUIRED, TRUNK
from ..binding import DETECT, FILE, mapping_of
from ..operators import CharacterOperator
from ..widgets import CharacterPanel, paragraph

_GROUPS = {
    "Trunk": tuple(segment for segment in TRUNK if segment != "chest"),
    "Legs": (*LEG, "toe"),
    "Arms": ("clavicle", *ARM),
    "Hands": (*FINGERS, "palm"),
    "Other": (*TWISTS, "breast", "buttock"),
}
_PLACES = {"spine": 12, "neck": 8} | dict.fromkeys(CHAINS, 4)  # in a chain; any other part is one bone
_SIDES = {"L": "Left", "R": "Right"}


def _part(segment: str, side: str) -> str:
    return segment if segment in TRUNK else f"{segment}.{side}"


def _slot(part: str, place: int) -> str:
    return f"{part.replace('.', '_')}_{place}"


def _title(segment: str) -> str:
    return segment.replace("_", " ").title()


def _picker(part: str, place: int) -> Any:
    """It stores nothing: it shows the armature's mapping, and writes to it."""

    def show(bones: Any) -> str:
        if bones.id_data.type != "ARMATURE":
            return ""
        chain = mapping.find_parts(bones.id_data, mapping_of(bones.id_data.humans)).get(part, ())
        return chain[place] if place < len(chain) else ""

    def pick(bones: Any, bone: str) -> None:
        mapping.correct(bones.id_data, mapping_of(bones.id_data.humans), part, place, bone)
        bones.id_data.humans.mapping = DETECT

    segment, _, side = part.partition(".")
    name = f"{_SIDES.get(side, '')} {_title(segment)}".strip()
    order = ". Its bones run from the pelvis outward" if segment in _PLACES else ""
    description = f"The bone that is the {name.lower()}{order}"
    return bpy.props.StringProperty(
        name=name, description=description, get=show, set=pick, options={"LIBRARY_EDITABLE"}
    )


def _choice(name: str, description: str, labels: dict[str, str]) -> Any:
    items = [(key, label, "") for key, label in labels.items()]
    return bpy.props.EnumProperty(name=name, description=description, items=items, options=set())


_PICKERS = {
    _slot(_part(segment, side), place): _picker(_part(segment, side), place)
    for segments in _GROUPS.values()
    for segment in segments
    for side in SIDES
    for place in range(_PLACES.get(segment, 1))
}
_VIEW = {
    "group": _choice("Parts", "Which parts of the body to list", {group: group for group in _GROUPS}),
    "side": _choice("Side", "The character's own left or right", _SIDES),
}
HumansBones = type("HumansBones", (bpy.types.PropertyGroup,), {"__annotations__": _PICKERS})
HumansBonesView = type("HumansBonesView", (bpy.types.PropertyGroup,), {"__annotations__": _VIEW})


class HUMANS_OT_detect_bones(CharacterOperator):
    bl_idname, bl_label = "humans.detect_bones", "Detect Again"
    bl_description = "Forget the corrections, and find the bones from their names or the skeleton's shape"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        mapping.forget_corrections(armature)
        armature.humans.mapping = DETECT


class HUMANS_OT_save_mapping(CharacterOperator, ExportHelper):  # type: ignore[misc]
    bl_idname, bl_label = "humans.save_mapping", "Save Mapping"
    bl_description = "Write these bones to a mapping file, and use that. It serves any character with the same names"
    filename_ext = ".json"
    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        mapping.save_mapping(bpy.path.abspath(self.filepath), armature, mapping_of(armature.humans))
        armature.humans.mapping_file, armature.humans.mapping = self.filepath, FILE
        self.report({"INFO"}, f"Saved {Path(self.filepath).name}")


class HUMANS_PT_bones(CharacterPanel):
    bl_label, bl_options = "Bones", {"DEFAULT_CLOSED"}

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        armature, view = settings.id_data, context.window_manager.humans_bones
        parts = mapping.find_parts(armature, mapping_of(settings))
        if absent := [part for part in REQUIRED if not parts.get(part)]:
            paragraph(context, layout, f"Still needed: {', '.join(absent)}", "ERROR")
        switches = layout.column(align=True)
        switches.use_property_split = False
        switches.row(align=True).prop(view, "group", expand=True)
        if view.group != "Trunk":
            switches.row(align=True).prop(view, "side", expand=True)
        for segment in _GROUPS[view.group]:
            part, column = _part(segment, view.side), layout.column(align=True)
            column.alert = part in absent
            for place in range(min(len(parts.get(part, ())) + 1, _PLACES.get(segment, 1))):
                label = " " if place else _title(segment)
                column.prop_search(armature.humans_bones, _slot(part, place), armature.data, "bones", text=label)
        row = layout.row(align=True)
        row.operator("humans.detect_bones", icon="FILE_REFRESH")
        row.operator("humans.save_mapping", icon="FILE_TICK")


CLASSES = (HumansBones, HumansBonesView, HUMANS_OT_detect_bones, HUMANS_OT_save_mapping, HUMANS_PT_bones)
_OWNERS: dict[Any, type] = {bpy.types.Object: HumansBones, bpy.types.WindowManager: HumansBonesView}


def register() -> None:
    for owner, kind in _OWNERS.items():
        owner.humans_bones = bpy.props.PointerProperty(type=kind)


def unregister() -> None:
    for owner in _OWNERS:
        del owner.humans_bones
