"""What all the panels of the "Humans" tab are made of."""

import textwrap
from typing import Any

import bpy

from .binding import PLACES, active_armature

_LETTER_WIDTH, _MARGINS = 6.9, 68  # pixels at a scale of 1


class Tab(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Humans"


class CharacterPanel(Tab):
    """Shown only for a character."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_armature(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.fill(context, self.layout, active_armature(context).humans)

    def fill(self, context: bpy.types.Context, layout: Any, settings: Any) -> None:
        raise NotImplementedError


def paragraph(context: bpy.types.Context, layout: Any, text: str, icon: str, alert: bool = False) -> None:
    """A label that wraps."""
    column = (layout.box() if alert else layout).column(align=True)
    column.scale_y, column.alert = 0.8, alert
    for number, line in enumerate(wrapped(text, context.region.width)):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def wrapped(text: str, pixels: float) -> list[str]:
    letters = (pixels / (bpy.context.preferences.system.ui_scale or 1) - _MARGINS) / _LETTER_WIDTH
    return textwrap.wrap(text, max(int(letters), 12))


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
