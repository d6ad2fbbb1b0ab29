"""The lists of commands and targets: their rows, and the buttons beside them."""

from typing import Any

import bpy

from ...blender.state import assign
from ...engine.job.captions import caption
from ...engine.job.job import COMMAND_FIELDS
from ..binding import active_armature, check_unlinked, command_of, edited, quietly, selected_object, tie, tied_to
from ..fields import enum_items
from ..operators import CharacterOperator
from ..timeline import frame_at, seconds_at, spans

ICONS: dict[str, Any] = {
    "walk": "PLAY",
    "run": "FF",
    "stop": "SNAP_FACE",
    "wait": "PAUSE",
    "turn": "FILE_REFRESH",
    "follow": "CURVE_BEZCURVE",
    "go": "TRACKER",
    "jump": "SPHERECURVE",
    "sit": "TRIA_DOWN_BAR",
    "stand": "TRIA_UP_BAR",
    "pick_up": "VIEW_PAN",
    "put_down": "IMPORT",
    "open": "MOD_MIRROR",
    "play": "ACTION",
    "move": "ORIENTATION_GLOBAL",
}
_AHEAD = 0.0, -1.25  # a walk along -Y, which most characters face
_PROPS = {"sit": "on_object", "pick_up": "object", "open": "door"}
_LISTS = [("commands", "Commands", ""), ("targets", "Targets", "")]
_TIMES = 0.36  # of a command's row
_LABEL = 0.4  # of a row, as in Blender's own split


class HUMANS_UL_commands(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any, index: int
    ) -> None:
        row = layout.split(factor=_TIMES)
        row.label(text=span_text(data, index), translate=False)
        row = row.row(align=True)
        row.label(text=caption(command_of(item)), icon=ICONS.get(item.do, "DOT"), translate=False)
        if item.use_at:
            row.label(text="", icon="PINNED")

    def draw_filter(self, context: Any, layout: Any) -> None:
        """Order is meaning here, so there is no sorting."""


class HUMANS_UL_targets(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any) -> None:  # type: ignore[override]
        place = "a point" if item.to_kind == "POINT" else getattr(item.to_object, "name", "...")
        verb = "at" if item.limb == "head" else "carries" if item.carry else "to"
        layout.label(text=f"{layout.enum_item_name(item, 'limb', item.limb)} {verb} {place}", icon="EMPTY_AXIS")


class HUMANS_OT_add_command(CharacterOperator):
    bl_idname = "humans.add_command"
    bl_label = "Add Command"
    bl_description = "Add a command after the selected one"
    do: bpy.props.EnumProperty(name="Do", items=enum_items(COMMAND_FIELDS), default="walk")  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        item = insert(armature.humans, "commands")
        item.do = self.do
        item.use_seconds = "seconds" in COMMAND_FIELDS[self.do] and self.do != "sit"
        if self.do == "follow":
            item.path = selected_object(context)
        elif self.do == "move":
            item.velocity = _AHEAD
        elif self.do in _PROPS:
            setattr(item, _PROPS[self.do], selected_object(context))
        elif self.do in ("go", "jump", "put_down"):
            item.to_object = selected_object(context)
            item.to_point = context.scene.cursor.location
            item.use_to = item.to_object is not None


class HUMANS_OT_add_target(CharacterOperator):
    bl_idname = "humans.add_target"
    bl_label = "Add Target"
    bl_description = "Make a hand or a foot reach for an object or a point, or the head look at it"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        start = seconds_at(armature.humans, context.scene.frame_current)
        assign(insert(armature.humans, "targets"), start=start, to_object=selected_object(context))


class HUMANS_OT_tie_target(CharacterOperator):
    bl_idname = "humans.tie_target"
    bl_label = "Tie to Command"
    bl_description = "Count the target's times from the start of a command, so that it moves with that"
    row: bpy.props.IntProperty(default=-1, options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        """It stays where it is in time, unless that is outside the command."""
        settings = armature.humans
        if not (target := selected(settings, "targets")) or self.row >= len(settings.commands):
            return
        known = spans(settings)
        starts = {item: (span or (0.0,))[0] for item, span in zip(settings.commands, known, strict=True)}
        command = settings.commands[self.row] if self.row >= 0 else None
        start = target.start + starts.get(tied_to(target), 0.0) - starts.get(command, 0.0)
        span = known[self.row] if command else None
        start = start if start > 0 and not (span and span[1] is not None and span[0] + start > span[1]) else 0.0
        with quietly():
            assign(target, end=max(start + target.end - target.start, 0.0), start=start)
            tie(target, command)
        edited(settings, context)


class HUMANS_MT_tie_target(bpy.types.Menu):
    bl_label = "Tie to Command"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("humans.tie_target", text="The Clip").row = -1
        for row, item in enumerate(active_armature(context).humans.commands):
            words = f"{row + 1}. {caption(command_of(item))}"
            icon = ICONS.get(item.do, "DOT")
            self.layout.operator("humans.tie_target", text=words, icon=icon, translate=False).row = row


class HUMANS_OT_add_waypoint(CharacterOperator):
    bl_idname = "humans.add_waypoint"
    bl_label = "Add Waypoint"
    bl_description = "Pass the selected object on the way, or else the 3D cursor, without stopping"

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        check_unlinked(armature.humans, "commands")
        if command := selected(armature.humans, "commands"):
            item = selected_object(context)
            kind = "POINT" if item is None or item == command.to_object else "OBJECT"
            assign(command.via.add(), via_kind=kind, via_object=item, via_point=context.scene.cursor.location)


class HUMANS_OT_remove_waypoint(CharacterOperator):
    bl_idname = "humans.remove_waypoint"
    bl_label = "Remove Waypoint"
    bl_description = "Remove this waypoint"
    index: bpy.props.IntProperty(min=0, options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        check_unlinked(armature.humans, "commands")
        if (command := selected(armature.humans, "commands")) and self.index < len(command.via):
            command.via.remove(self.index)
            edited(command, context)


class _EntryOperator(CharacterOperator):
    """Acts on the selected entry of a list."""

    list: bpy.props.EnumProperty(items=_LISTS, options={"HIDDEN"})  # type: ignore[valid-type]

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        settings = armature.humans
        check_unlinked(settings, self.list)
        if selected(settings, self.list):
            self.change(settings, getattr(settings, _index(self.list)))
            edited(settings, context)

    def change(self, settings: Any, index: int) -> None:
        raise NotImplementedError


class HUMANS_OT_remove_item(_EntryOperator):
    bl_idname = "humans.remove_item"
    bl_label = "Remove"
    bl_description = "Remove the selected entry"

    def change(self, settings: Any, index: int) -> None:
        if self.list == "commands":
            _untie(settings, index)
        getattr(settings, self.list).remove(index)
        _select(settings, self.list, index)


class HUMANS_OT_move_item(_EntryOperator):
    bl_idname = "humans.move_item"
    bl_label = "Move"
    bl_description = "Move the selected entry up or down the list"
    by: bpy.props.IntProperty(options={"HIDDEN"})  # type: ignore[valid-type]

    def change(self, settings: Any, index: int) -> None:
        getattr(settings, self.list).move(index, _select(settings, self.list, index + self.by))


def draw_list(layout: Any, settings: Any, name: str) -> None:
    row = layout.row()
    rows = 4 if name == "commands" else 2
    row.template_list(f"HUMANS_UL_{name}", "", settings, name, settings, _index(name), rows=rows)
    buttons = row.column(align=True)
    if name == "commands":
        buttons.operator_menu_enum("humans.add_command", "do", text="", icon="ADD")
    else:
        buttons.operator("humans.add_target", text="", icon="ADD")
    buttons = buttons.column(align=True)
    buttons.enabled = selected(settings, name) is not None
    buttons.operator("humans.remove_item", text="", icon="REMOVE").list = name
    if name == "commands":
        buttons.separator()
        for by, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
            move = buttons.operator("humans.move_item", text="", icon=icon)
            move.list = name
            move.by = by


def span_text(settings: Any, row: int) -> str:
    """A command's first frame and its last, as far as those are known."""
    if (span := spans(settings)[row]) is None:
        return "then"
    times = [time for time in span if time is not None]
    if settings.times == "FRAMES":
        return "\N{EN DASH}".join(str(frame_at(settings, time)) for time in times)
    return "\N{EN DASH}".join(f"{time:.1f}" for time in times) + " s"


def draw_tie(layout: Any, target: Any) -> None:
    command = tied_to(target)
    row = layout.split(factor=_LABEL)
    label = row.row()
    label.alignment = "RIGHT"
    label.label(text="Timed From")
    row.menu("HUMANS_MT_tie_target", text=caption(command_of(command)) if command else "The Clip", translate=False)


def draw_waypoints(layout: Any, command: Any) -> None:
    for index, waypoint in enumerate(command.via):
        row = layout.row(align=True)
        row.prop(waypoint, "via_kind")
        row.operator("humans.remove_waypoint", text="", icon="X").index = index
        layout.column().prop(waypoint, f"via_{waypoint.via_kind.lower()}")
    row = layout.split(factor=_LABEL)
    row.label(text="")
    row.operator("humans.add_waypoint", icon="ADD")


def selected(settings: Any, name: str) -> Any:
    items = getattr(settings, name)
    index = getattr(settings, _index(name))
    return items[index] if 0 <= index < len(items) else None


def _untie(settings: Any, row: int) -> None:
    """The targets of a command that goes keep their times."""
    start = (spans(settings)[row] or (0.0,))[0]
    with quietly():
        for target in (each for each in settings.targets if tied_to(each) == settings.commands[row]):
            assign(target, start=target.start + start, end=target.end + start, command="")


def _index(name: str) -> str:
    return f"{name.removesuffix('s')}_index"


def _select(settings: Any, name: str, index: int) -> int:
    index = max(0, min(index, len(getattr(settings, name)) - 1))
    setattr(settings, _index(name), index)
    return index


def insert(settings: Any, name: str) -> Any:
    items = getattr(settings, name)
    check_unlinked(settings, name)
    items.add()
    items.move(len(items) - 1, _select(settings, name, getattr(settings, _index(name)) + 1))
    return selected(settings, name)


CLASSES = (
    HUMANS_UL_commands,
    HUMANS_UL_targets,
    HUMANS_OT_add_command,
    HUMANS_OT_add_target,
    HUMANS_OT_tie_target,
    HUMANS_MT_tie_target,
    HUMANS_OT_add_waypoint,
    HUMANS_OT_remove_waypoint,
    HUMANS_OT_remove_item,
    HUMANS_OT_move_item,
)
