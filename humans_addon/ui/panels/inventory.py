"""The Inventory panel: a table that stays readable at the sidebar's default width."""

from typing import Any

import bpy

from ...blender.state import assign
from ...engine.analysis.balance import plots_of
from ...engine.analysis.formats import wording
from ...engine.analysis.formats.wording import Inventory, Row
from ...engine.analysis.inventory import LIKE_PEOPLE, NOT_JUDGED
from ...engine.analysis.people import accepted
from ...engine.analysis.ranges import AXES
from ...engine.analysis.unmapped import REASONS, SHOULD_MOVE
from ..binding import active_armature
from ..widgets import UI_UNIT, CharacterPanel, paragraph, ui_scale
from . import weight_plots
from .inventory_buttons import result_of

_ICONS = {LIKE_PEOPLE: "CHECKMARK", NOT_JUDGED: "BONE_DATA"}
_PAGE = 15  # faults
# Pixels at a scale of 1.
_SPLIT_GAP = 8
_MARGINS = 72
# A full bar.
_BEYOND_PEOPLE = 1.15  # times the most that is like people
_BEYOND_OWN = 1.05  # times the bone's own range
_LEAST_FULL = 30.0  # degrees, where people are not known


class HUMANS_PT_inventory(CharacterPanel):
    bl_label = "Inventory"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any, settings: Any) -> None:
        layout.use_property_split = False
        layout.row().prop(context.window_manager, "humans_inventory_source", expand=True)
        buttons = layout.row(align=True)
        inventory = result_of(context)
        buttons.scale_y = 1.3
        buttons.operator("humans.analyse", icon="VIEWZOOM")
        if inventory is None:
            return
        buttons.operator("humans.save_inventory", text="", icon="FILE_TICK")
        paragraph(context, layout, inventory["source"], "ARMATURE_DATA")
        paragraph(context, layout, wording.summary(inventory), "BONE_DATA")
        for notice in inventory["notices"]:
            paragraph(context, layout, notice, "INFO")
        for group, rows in wording.groups(inventory).items():
            unlike = sum(row["verdict"] not in _ICONS for row in rows)
            if body := _section(layout, group, f"{unlike} unlike" if unlike else "", opened=group == "Trunk"):
                _draw_rows(context, body, rows)
        _draw_still(layout, inventory)
        _draw_figures(layout, "Gait", wording.gait_figures(inventory))
        _draw_weight(context, layout, inventory)
        _draw_figures(layout, "Quality", wording.quality_figures(inventory))
        _draw_faults(context, layout, inventory)


def _width(context: Any) -> float:
    """Inside a section, in pixels at a scale of 1."""
    return context.region.width / ui_scale() - _MARGINS


def _section(layout: Any, title: str, aside: str = "", opened: bool = False) -> Any:
    """The body of a part that folds away; None while it is folded."""
    header, body = layout.panel(f"humans_inventory_{title}", default_closed=not opened)
    header.label(text=title)
    _dim(header, "RIGHT").label(text=aside)
    return body


def _dim(layout: Any, alignment: str = "EXPAND") -> Any:
    row = layout.row(align=True)
    row.active = False
    row.alignment = alignment
    return row


def _link(layout: Any, operator: str, text: str, icon: str = "NONE", **properties: Any) -> None:
    row = layout.row(align=True)
    row.alignment = "LEFT"
    assign(row.operator(operator, text=text, icon=icon, emboss=False, translate=False), **properties)


def _draw_rows(context: Any, layout: Any, rows: list[Row]) -> None:
    if any(row["people"] for row in rows):
        paragraph(context, _dim(layout), "Under the bars: people", "COMMUNITY")
    heading = layout.split()
    heading.scale_y = 0.7
    for axis in AXES:
        _dim(heading, "CENTER").label(text=axis.capitalize())
    for row in rows:
        box = layout.box().column(align=True)
        text = f"{row['segment'].capitalize()}  ·  {_short(row['bone'])}"
        icon = _ICONS.get(row["verdict"], "ERROR")
        _link(box, "humans.select_bone", text, icon, bone=row.get("ends_at", row["bone"]), tip=_tip(row))
        bars = box.split()
        for axis in AXES:
            _draw_bar(context, bars.column(align=True), row, axis)
        if row["verdict"] not in _ICONS:
            verdict = box.column(align=True)
            verdict.alert = True
            paragraph(context, verdict, row["verdict"].capitalize(), "BLANK1")
        for remark in filter(None, (f"Moved by {row['moved_by']}", row["note"])):
            paragraph(context, _dim(box), remark, "BLANK1")


def _short(bone: str) -> str:
    """Without a namespace, for which the sidebar has no room."""
    return bone.rpartition(":")[2] or bone


def _draw_bar(context: Any, column: Any, row: Row, axis: str) -> None:
    """The range as a bar. The mark under it spans what counts as like people, and the figures are theirs."""
    least, most = accepted(*row["people"][axis]) if row["people"] else (0.0, 0.0)
    full = max(_BEYOND_PEOPLE * most, _BEYOND_OWN * row[axis]) if row["people"] else max(_LEAST_FULL, row[axis])
    arrow = {"low": " ▼", "high": " ▲"}.get((row["grades"] or {}).get(axis, ""), "")
    column.progress(factor=row[axis] / full, text=f"{row[axis]:.1f}°{arrow}", translate=False)
    if not row["people"]:
        return
    _draw_mark(context, column.column(), least / full, most / full)
    figures = _dim(column, "CENTER")
    figures.scale_y = 0.8
    low, high = (f"{value:.0f}" for value in row["people"][axis])
    figures.label(text=low if low == high else f"{low}\N{EN DASH}{high}")


def _draw_mark(context: Any, track: Any, start: float, end: float) -> None:
    """A thin line between two shares of a bar's width. A split's own gap would push it off its place."""
    gap = _SPLIT_GAP / max(_width(context) / len(AXES), UI_UNIT)
    track.scale_y = 0.25
    if start > gap:
        track = track.split(factor=(start - gap) / (1 - gap))
        track.label(text="")
    else:
        start = 0.0
    track.split(factor=(end - start) / (1 - start)).progress(factor=1.0)


def _tip(row: Row) -> str:
    ranges = [
        f"{axis.capitalize()} {row[axis]:.1f}°" + f", people {wording.people_range(row, axis)}°" * bool(row["people"])
        for axis in AXES
    ]
    verdict = ". ".join(filter(None, (row["verdict"].capitalize(), row["note"])))
    return "\n".join([row["bone"], f"Moved by {row['moved_by']}", *ranges, verdict])


def _draw_still(layout: Any, inventory: Inventory) -> None:
    still = wording.still_bones(inventory)
    if body := _section(layout, "Still Bones", str(len(inventory["still"])), opened=SHOULD_MOVE in still):
        for reason, bones in still.items():
            if names := _section(body, f"   {reason.capitalize()}", str(len(bones)), opened=reason == SHOULD_MOVE):
                column = names.column(align=True)
                for bone in bones:
                    _link(column, "humans.select_bone", _short(bone), "BONE_DATA", bone=bone, tip=REASONS[reason])


def _draw_figures(layout: Any, title: str, figures: list[wording.Entry]) -> None:
    if body := _section(layout, title):
        column = body.column(align=True)
        for figure in figures:
            line = column.row()
            line.alert = figure.faults > 0
            line.label(text=figure.label)
            value = line.row()
            value.alignment = "RIGHT"
            value.label(text=figure.value)


def _draw_weight(context: Any, layout: Any, inventory: Inventory) -> None:
    if not (body := _section(layout, "Weight")):
        return
    body.template_icon(weight_plots.icon(active_armature(context).session_uid), scale=_width(context) / UI_UNIT)
    legend = body.column(align=True)
    for place, plot in zip(("Top", "Middle", "Bottom"), plots_of(inventory["weight"]), strict=True):
        paragraph(context, _dim(legend), f"{place}: {plot.title}, {plot.low:g} to {plot.high:g} {plot.unit}", "BLANK1")
    switch = body.row()
    switch.enabled = not inventory["own_walk"]  # that lies on no frames of the scene
    switch.prop(context.window_manager, "humans_show_weight")


def _draw_faults(context: Any, layout: Any, inventory: Inventory) -> None:
    faults = inventory["faults"]
    if not (body := _section(layout, "Faults", str(len(faults) or "none"), opened=True)) or not faults:
        return
    if not inventory["own_walk"]:
        body.operator("humans.repair", icon="MODIFIER").current = True
    pages = -(-len(faults) // _PAGE)
    if pages > 1:
        body.prop(context.window_manager, "humans_inventory_page", text=f"Page, of {pages}")
    if inventory["own_walk"]:
        advice = "This walk is not in the scene. Bake, then analyse Current, to visit its faults."
        paragraph(context, body, advice, "INFO")
    column = body.column(align=True)
    first = (min(context.window_manager.humans_inventory_page, pages) - 1) * _PAGE
    column.enabled = not inventory["own_walk"]
    for fault in faults[first : first + _PAGE]:
        when, what, limb, size = wording.fault_cells(inventory, fault)
        tip = f"{what} of {limb} at {when}: {size}"
        text = f"{when.removeprefix('frame ')}:  {what} {size}, {limb}"
        _link(column, "humans.go_to_fault", text, frame=fault["frame"], tip=tip)


CLASSES: tuple[type[bpy.types.Panel], ...] = (HUMANS_PT_inventory,)
