"""The "Crowd" panel, and its buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...blender.state import typed
from ...blender.steps import Steps
from ...crowds import BakedCrowd, Crowd
from ...crowds.bake import baking, scattering
from ...engine.crowd.options import HEIGHTS, MAX_MEMBERS, NUMBERS
from ...engine.errors import HumansError
from ...engine.style.styles import NEUTRAL, preset_names
from ..baking import LongOperator
from ..binding import check_stored, job_of
from ..fields import add_properties, enum_items, remove_properties, scene_settings, setting
from ..live import watcher
from ..operators import sentence
from ..widgets import CharacterPanel, draw_field, paragraph

_STARTS = {name: getattr(Crowd, name) for name in NUMBERS} | {"seconds": 20.0, "speed": 1.25, "heights": HEIGHTS}
_FIELDS = {
    "JOBS": (),
    "AREA": ("area", "destinations", "one_storey", "speed", "pauses", "sitting", "groups", "heights"),
    "PATHS": ("path", "paths", "width", "one_way", "speed", "groups", "heights"),
}
_STYLES = [name for name in preset_names() if name != NEUTRAL]


def _properties() -> dict[str, Any]:
    def of_type(*types: str) -> dict[str, Any]:
        return {"type": bpy.types.Object, "poll": lambda settings, item: item.type in types}

    numbers = {name: setting(name, NUMBERS[name], start) for name, start in _STARTS.items()}
    styles = {
        f"with_{name}": BoolProperty(
            name=name.title(), description="Some members get a dash of this style", default=name in Crowd.styles
        )
        for name in _STYLES
    }
    return (
        numbers
        | styles
        | {
            "use_speed": BoolProperty(name="Speed", description=NUMBERS["speed"].description),
            "use_heights": BoolProperty(name="Heights", description=NUMBERS["heights"].description),
            "site": EnumProperty(
                name="Walk", items=enum_items(("JOBS", "AREA", "PATHS"), {"JOBS": "Commands"}), default="AREA"
            ),
            "area": PointerProperty(name="Area", description="A mesh, or a closed curve", **of_type("MESH", "CURVE")),
            "path": PointerProperty(name="Path", description="A curve to walk along", **of_type("CURVE")),
            "paths": PointerProperty(
                name="More Paths", description="A collection of curves", type=bpy.types.Collection
            ),
            "one_way": BoolProperty(name="One Way", description="Everyone sets out in the curve's own direction"),
            "destinations": PointerProperty(
                name="Destinations", description="A collection of objects that people visit", type=bpy.types.Collection
            ),
            "one_storey": BoolProperty(name="One Storey", description="Nobody takes stairs to above or below the area"),
            "count": IntProperty(name="Copies", description="How many to scatter", default=20, min=1, max=MAX_MEMBERS),
            "seed": IntProperty(name="Seed", description="Another seed gives another crowd", min=0),
            "outcome": StringProperty(),
        }
    )


HumansCrowdSettings = scene_settings("HumansCrowdSettings", "humans_crowd", _properties())


def crowd_of(settings: Any) -> Crowd:
    check_stored(settings, "the saved crowd")
    curves = [settings.path, *(settings.paths.all_objects if settings.paths else ())]
    paths = list(dict.fromkeys(item.name for item in curves if item and item.type == "CURVE"))
    if settings.site != "JOBS" and not (settings.area if settings.site == "AREA" else paths):
        raise HumansError(f"choose the crowd's {settings.site.lower()} first")
    numbers = {name: typed(getattr(settings, name)) for name in _STARTS if getattr(settings, f"use_{name}", True)}
    sights = list(settings.destinations.all_objects) if settings.destinations and settings.site == "AREA" else []
    return Crowd(
        area=settings.area.name if settings.site == "AREA" else None,
        paths=paths if settings.site == "PATHS" else (),
        styles=[name for name in _STYLES if getattr(settings, f"with_{name}")],
        seed=settings.seed,
        one_way=settings.one_way,
        destinations=tuple(item.name for item in sights if item.parent not in sights),
        one_storey=settings.one_storey,
        **numbers,
    )


def selected_armatures(context: Any) -> list[Any]:
    """Those that are selected, themselves or by a mesh that they move."""
    found = (item if item.type == "ARMATURE" else item.find_armature() for item in context.view_layer.objects.selected)
    return sorted({armature for armature in found if armature}, key=lambda armature: armature.name)


class _CrowdOperator(LongOperator):
    on_escape = "FINISHED"  # so that one undo frees those already keyed

    def announce(self, context: Any, result: BakedCrowd) -> None:
        for armature in result.armatures:
            armature.humans.live, armature.humans.outcome = False, "Baked in a crowd"
        summary = f"Baked {len(result.armatures)} for {result.motions[0].times[-1]:.1f} s"
        lines = [summary, *map(sentence, result.notices[:4])]
        context.scene.humans_crowd.outcome = "\n".join(lines)
        self.report({"WARNING" if result.notices else "INFO"}, ". ".join(lines[:2]))


class HUMANS_OT_scatter_crowd(_CrowdOperator):
    bl_idname, bl_label = "humans.scatter_crowd", "Scatter Copies"
    bl_description = "Add copies of this character, in place of its last scatter"

    def steps(self, context: Any, armature: Any) -> Steps[BakedCrowd]:
        settings = context.scene.humans_crowd
        return scattering(armature, settings.count, crowd_of(settings), job_of(armature.humans, context.scene))


class HUMANS_OT_bake_crowd(_CrowdOperator):
    bl_idname, bl_label = "humans.bake_crowd", "Bake Selected"
    bl_description = "Bake all selected characters from where they stand, so that they steer round each other"

    def steps(self, context: Any, armature: Any) -> Steps[BakedCrowd]:
        armatures = selected_armatures(context) or [armature]
        jobs = [job_of(each.humans, context.scene) for each in armatures]
        return baking(armatures, jobs, crowd_of(context.scene.humans_crowd))


class HUMANS_PT_crowd(CharacterPanel):
    bl_label, bl_options = "Crowd", {"DEFAULT_CLOSED"}

    def fill(self, context: Any, layout: Any, settings: Any) -> None:
        own = context.scene.humans_crowd
        sites = layout.row()
        sites.use_property_split = False
        sites.prop(own, "site", expand=True)
        column = layout.column()
        for name in (*_FIELDS[own.site], "seconds", "variety", "seed"):
            draw_field(column, own, name)
        styles = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        styles.use_property_split = False
        for name in _STYLES:
            styles.prop(own, f"with_{name}", toggle=True)
        if own.site != "JOBS":
            layout.prop(own, "count")
            layout.operator("humans.scatter_crowd", icon="COMMUNITY")
        layout.operator(
            "humans.bake_crowd", text=f"Bake {len(selected_armatures(context)) or 1} Selected", icon="ACTION"
        )
        if work := watcher.is_baking and watcher.work:
            layout.progress(factor=work.share, text="Baking. Esc cancels")
        for number, line in enumerate([] if work else own.outcome.splitlines()):
            paragraph(context, layout, line, "ERROR" if number else "TIME")


CLASSES = (HumansCrowdSettings, HUMANS_OT_scatter_crowd, HUMANS_OT_bake_crowd, HUMANS_PT_crowd)


def register() -> None:
    add_properties(bpy.types.Scene, {"humans_crowd": PointerProperty(type=HumansCrowdSettings)})


def unregister() -> None:
    remove_properties(bpy.types.Scene, ["humans_crowd"])
