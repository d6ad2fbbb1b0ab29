"""Marks objects as ground, obstacle or neither."""

from typing import Any

import bpy
from bpy import props

from ...blender.world.solids import NEITHER, ROLE, marked_as
from ...engine.scene.world import Role
from ..live import watcher
from ..widgets import Tab

_ROLES = (
    (Role.DEFAULT.value, "By Shape", "Low things are walked on, high ones round, and grass and debris through"),
    (Role.GROUND.value, "Ground", "A place to stand, however small or rough"),
    (Role.OBSTACLE.value, "Obstacle", "Never stood on or walked through, however low or thin"),
    (NEITHER, "Neither", "Characters pass through it"),
)


def _markable(context: Any) -> list[Any]:
    local = (item for item in context.selected_objects if not item.library)
    return [item for item in local if item.type != "ARMATURE" and not item.find_armature()]


class HUMANS_OT_set_role(bpy.types.Operator):
    bl_idname = "humans.set_role"
    bl_label = "Set Role"
    bl_options = {"REGISTER", "UNDO"}
    role: props.EnumProperty(name="Role", items=_ROLES)  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(_markable(context))

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(about for role, _, about in _ROLES if role == properties.role)

    def execute(self, context: Any) -> set[Any]:
        for item in _markable(context):
            if self.role == Role.DEFAULT.value:
                item.pop(ROLE, None)
            else:
                item[ROLE] = self.role
            item.update_tag()  # a custom property alone tells the watcher nothing
        watcher.wake()
        return {"FINISHED"}


class HUMANS_PT_role(Tab):
    bl_label = "Selected Objects Are"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(_markable(context))

    def draw(self, context: Any) -> None:
        chosen = {marked_as(item) for item in _markable(context)}
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for role, label, _ in _ROLES:
            grid.operator("humans.set_role", text=label, depress=role in chosen).role = role


CLASSES = (HUMANS_OT_set_role, HUMANS_PT_role)
