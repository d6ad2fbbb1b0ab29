"""The sidebar tab: properties, operators, panels and overlays, which make no motion and no keys themselves."""

import bpy

from . import baking, live, operators, overlays, properties
from .panels import (
    bones,
    clips,
    crowd,
    footprints,
    holds,
    inventory,
    inventory_buttons,
    lists,
    main,
    notices,
    own,
    roles,
    styles,
    suggestion,
)

# Panels show in the order in which they are registered.
_CLASSES = (
    *properties.CLASSES,
    *operators.CLASSES,
    *baking.CLASSES,
    *lists.CLASSES,
    *notices.CLASSES,
    *suggestion.CLASSES,
    main.HUMANS_PT_character,
    main.HUMANS_PT_commands,
    *styles.CLASSES,
    *footprints.CLASSES,
    main.HUMANS_PT_targets,
    main.HUMANS_PT_clip,
    *roles.CLASSES,
    *holds.CLASSES,
    *crowd.CLASSES,
    *clips.CLASSES,
    *own.CLASSES,
    *inventory_buttons.CLASSES,
    *inventory.CLASSES,
    *bones.CLASSES,
)
_HOOKED = (properties, live, overlays, crowd, clips, own, inventory_buttons, bones)  # they add more than classes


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
