"""The sidebar tab: properties, operators, panels and overlays, with no logic of their own."""

import bpy

from . import baking, live, operators, properties
from .overlays import holds as holds_overlay
from .overlays import route as overlay
from .panels import bones as mapping
from .panels import clips, crowd, footprints, holds, lists, styles
from .panels import inventory as inventory_panel
from .panels import inventory_buttons as inventory
from .panels import main as panels

# Panels show in the order in which they are registered.
_CLASSES = (
    *properties.CLASSES,
    *operators.CLASSES,
    *baking.CLASSES,
    *lists.CLASSES,
    panels.HUMANS_PT_character,
    panels.HUMANS_PT_commands,
    *styles.CLASSES,
    *footprints.CLASSES,
    panels.HUMANS_PT_targets,
    panels.HUMANS_PT_clip,
    *holds.CLASSES,
    *crowd.CLASSES,
    *clips.CLASSES,
    *inventory.CLASSES,
    *inventory_panel.CLASSES,
    *mapping.CLASSES,
)
_HOOKED = (properties, live, overlay, holds_overlay, crowd, clips, inventory, mapping)  # they add more than classes


def register() -> None:
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    for module in _HOOKED:
        module.register()


def unregister() -> None:
    for module in reversed(_HOOKED):
        module.unregister()
    for kind in reversed(_CLASSES):
        bpy.utils.unregister_class(kind)
