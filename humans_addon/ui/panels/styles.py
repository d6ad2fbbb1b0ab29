"""The Style panel, and the style and gait settings of a command."""

from typing import Any

import bpy

from ...engine.job.file import parse_job
from ...engine.job.job import Job
from ...engine.style.settings import SETTINGS
from ...engine.style.styles import preset_names, write_style
from ..binding import FILE, edited, gait_of, show_manner, style_of
from ..fields import enum_items
from ..operators import CharacterOperator, SaveOperator
from ..widgets import CharacterPanel

_MAIN_SETTINGS = ("pace", "stride", "bounce", "hip_sway", "lean", "arm_swing")


class MannerOperator(CharacterOperator):
    """Acts on the settings, or on one of their commands."""

    bl_options = {"UNDO", "INTERNAL"}
    owner: bpy.props.StringProperty(default="humans", options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        self.change(armature.path_resolve(self.owner))
        edited(armature.humans, context)

    def change(self, owner: Any) -> None:
        raise NotImplementedError


class HUMANS_OT_add_blend(MannerOperator):
    bl_idname = "humans.add_blend"
    bl_label = "Blend in a Style"
    bl_description = "Mix another style with this one"

    def change(self, owner: Any) -> None:
        used = {item.preset for item in (owner.style, *owner.blends)}
        owner.blends.add().preset = next((name for name in preset_names() if name not in used), FILE)


class HUMANS_OT_remove_blend(MannerOperator):
    bl_idname = "humans.remove_blend"
    bl_label = "Remove"
    bl_description = "Take this style out of the blend"
    index: bpy.props.IntProperty(options={"HIDDEN"})  # type: ignore[valid-type]

    def change(self, owner: Any) -> None:
        owner.blends.remove(self.index)


class HUMANS_OT_add_setting(MannerOperator):
    bl_idname = "humans.add_setting"
    bl_label = "Change a Setting Here"
    bl_description = "Change one gait setting from this command on"
    setting: bpy.props.EnumProperty(name="Setting", items=enum_items(SETTINGS), default="pace")  # type: ignore[valid-type]

    def change(self, owner: Any) -> None:
        setattr(owner.gait, self.setting, getattr(owner.id_data.humans.gait, self.setting))


class HUMANS_OT_reset_gait(MannerOperator):
    bl_idname = "humans.reset_gait"
    bl_label = "Reset"
    bl_description = "Go back to what the style says"
    setting: bpy.props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def change(self, owner: Any) -> None:
        for name in [self.setting] if self.setting else SETTINGS:
            owner.gait.property_unset(f"use_{name}")


class StyleWriter(SaveOperator):
    filepath: bpy.props.StringProperty(subtype="FILE_PATH", default="my_style.json", options={"HIDDEN"})  # type: ignore[valid-type]

    def chosen_path(self) -> str:
        """Only by its suffix is a style's file told from a preset."""
        return bpy.path.ensure_ext(super().chosen_path(), ".json")


class HUMANS_OT_save_style(StyleWriter):
    bl_idname = "humans.save_style"
    bl_label = "Save Style"
    bl_description = "Write these gait settings to a style file, for other characters, commands and jobs"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        path = self.chosen_path()
        job = Job(style=style_of(armature.humans), gait=gait_of(armature.humans))
        write_style(path, parse_job(job).settings)
        show_manner(armature.humans, path, {})
        edited(armature.humans, context)
        self.report_saved()


class HUMANS_PT_style(CharacterPanel):
    bl_label = "Style"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("humans.save_style", text="", icon="FILE_TICK", emboss=False)
        row.operator("humans.reset_gait", text="", icon="LOOP_BACK", emboss=False)

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        _draw_styles(layout, settings)
        _draw_settings(layout, settings, [name for name in SETTINGS if name in _MAIN_SETTINGS])


class GaitGroupPanel(CharacterPanel):
    """The rest of the settings of the group that the panel is named after."""

    bl_parent_id = "HUMANS_PT_style"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        names = [name for name, setting in SETTINGS.items() if setting.group == self.bl_label]
        _draw_settings(layout, settings, [name for name in names if name not in _MAIN_SETTINGS])


def draw_manner(layout: Any, command: Any) -> None:
    layout.row(align=True, heading="Style").prop(command, "use_style", text="Change here")
    if command.use_style:
        _draw_styles(layout, command)
    _draw_settings(layout, command, [name for name in SETTINGS if getattr(command.gait, f"use_{name}")])
    layout.operator_menu_enum("humans.add_setting", "setting", icon="ADD").owner = command.path_from_id()


def _draw_styles(layout: Any, owner: Any) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    for index, item in enumerate((owner.style, *owner.blends)):
        row = column.row(align=True)
        row.prop(item, "preset", text="")
        if owner.blends:
            row.prop(item, "weight", text="", slider=True)
        if index:
            _button(row, owner, "humans.remove_blend", "REMOVE").index = index - 1
        else:
            _button(row, owner, "humans.add_blend", "ADD")
        if item.preset == FILE:
            column.prop(item, "file", text="")


def _draw_settings(layout: Any, owner: Any, names: list[str]) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    for name in names:
        row = column.row(align=True)
        row.prop(owner.gait, name, slider=True)
        reset = row.row(align=True)
        reset.enabled = getattr(owner.gait, f"use_{name}")
        _button(reset, owner, "humans.reset_gait", "X" if reset.enabled else "BLANK1").setting = name


def _button(layout: Any, owner: Any, operator: str, icon: str) -> Any:
    button = layout.operator(operator, text="", icon=icon)
    button.owner = owner.path_from_id()
    return button


_GROUPS = dict.fromkeys(setting.group for setting in SETTINGS.values())
CLASSES = (
    HUMANS_OT_add_blend,
    HUMANS_OT_remove_blend,
    HUMANS_OT_add_setting,
    HUMANS_OT_reset_gait,
    HUMANS_OT_save_style,
    HUMANS_PT_style,
    *(type(f"HUMANS_PT_style_{n}", (GaitGroupPanel,), {"bl_label": group}) for n, group in enumerate(_GROUPS)),
)
