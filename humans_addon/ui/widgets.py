"""What all the panels of the "Humans" tab are made of."""

import textwrap
from typing import Any

import bpy

from .binding import PLACES, active_armature

TAB = "Humans"
_FEWEST_LETTERS = 12  # in a line
# Pixels at a scale of 1.
UI_UNIT = 20  # a row's height
_LETTER_WIDTH = 6.9
_MARGINS = 68


class Tab(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB


class CharacterPanel(Tab):
    """Shown only for a character."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_armature(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        self.fill(context, self.layout, active_armature(context).humans)

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        raise NotImplementedError


def ui_scale() -> float:
    return bpy.context.preferences.system.ui_scale or 1.0  # it is 0 without a window


def paragraph(context: bpy.types.Context, layout: Any, text: str, icon: str, alert: bool = False) -> None:
    """A label that wraps."""
    column = (layout.box() if alert else layout).column(align=True)
    column.scale_y = 0.8
    column.alert = alert
    for number, line in enumerate(wrapped(text, context.region.width)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def wrapped(text: str, pixels: float) -> list[str]:
    letters = (pixels / ui_scale() - _MARGINS) / _LETTER_WIDTH
    return textwrap.wrap(text, max(int(letters), _FEWEST_LETTERS))


def draw_field(layout: Any, item: Any, name: str, switchable: bool = True) -> None:
    """One field, behind its tick box if it is optional."""
    value = f"{name}_kind" if name in PLACES else name
    if hasattr(item, f"{name}_in_frames") and item.id_data.humans.times == "FRAMES":
        value = f"{name}_in_frames"
    if switchable and hasattr(item, f"use_{name}"):
        row = layout.row(align=True, heading=item.bl_rna.properties[value].name)
        row.prop(item, f"use_{name}", text="")
        field = row.row(align=True)
        field.enabled = on = getattr(item, f"use_{name}")
        field.prop(item, value, text="")
    else:
        layout.prop(item, value)
        on = True
    if on and name in PLACES:
        layout.column().prop(item, f"{name}_{getattr(item, value).lower()}")
