"""A character's job as Blender properties, saved with its armature."""

import uuid
from typing import Any

import bpy
from bpy import props

from ..engine.body.mapping import families, load_mapping
from ..engine.job import limits
from ..engine.job.job import (
    ARM_MODES,
    COMMAND_FIELDS,
    HAND_CHOICES,
    IDLES,
    LEADS,
    OUTPUTS,
    PARTS,
    TARGET_LIMBS,
    TRAVELS,
    WAYS,
    Command,
    Job,
    Target,
)
from ..engine.style.settings import SETTINGS, Gait
from ..engine.style.styles import preset_names
from .binding import CHOSEN, CLIP_NUMBERS, DETECT, FILE, overriding
from .fields import (
    EDITED,
    KEPT,
    SIDE_NAMES,
    add_properties,
    choice,
    choices,
    enum_items,
    file,
    group,
    list_of,
    numbers,
    place,
    remove_properties,
    scene_object,
    setting,
    switch,
    tick,
    title,
)
from .timeline import in_frames

_FAMILIES = {name: load_mapping(name).name for name in families()}
_LIMBS = {"hand.L": "Left Hand", "hand.R": "Right Hand", "foot.L": "Left Foot", "foot.R": "Right Foot", "head": "Gaze"}
_PARTS = {"body": "Whole Body", "legs": "Legs and Pelvis", CHOSEN: "Chosen Parts"}
_CHOSEN_PARTS = {"spine": "Spine", "head": "Head"} | {
    f"{part}.{side}": f"{word} {title(part)}" for part in ("arm", "fingers") for side, word in SIDE_NAMES.items()
}
_WAYS = {way: title(way) for way in WAYS if way != "walk"}
_LEAD = "The foot that steps first; else the one on the side of a turn, or the left"
_HAND = "The hand that takes it; else one or both, by its size"
_TAKE = "Keep the stride and timing of this seed, whatever the seed is"
_START = "The frame on which the clip starts; else the scene's first"

HumansStyle = group(
    "HumansStyle",
    {
        "preset": choice("Style", "A set of gait settings", (*preset_names(), FILE), {FILE: "From a File"}),
        "file": file("A style that you have saved"),
        "weight": props.FloatProperty(
            name="Weight", description="Its share of the blend", default=1, min=0, max=1e6, soft_max=1, **EDITED
        ),
    },
)
# Each setting shows the style's value until the user sets it, which switches its `use_` on.
HumansGait = group(
    "HumansGait",
    {name: setting(name, about, getattr(Gait(), name), overriding(name)) for name, about in SETTINGS.items()}
    | {f"use_{name}": tick("Set", "Take this value, whatever the style's") for name in SETTINGS},
)


def _manner() -> dict[str, Any]:
    return {
        "style": props.PointerProperty(type=HumansStyle, **KEPT),
        "blends": list_of(HumansStyle),
        "gait": props.PointerProperty(type=HumansGait, **KEPT),
    }


HumansWaypoint = group("HumansWaypoint", place("via", "What to pass on the way, without stopping"))
HumansCommand = group(
    "HumansCommand",
    {
        "do": choice("Do", "What the character does", COMMAND_FIELDS),
        "path": scene_object("Path", "A curve, or an animated object whose timing the character keeps"),
        "object": scene_object("Object", "What to pick up"),
        "door": scene_object("Door", "An object that turns about its origin's Z"),
        "action": props.PointerProperty(name="Action", description="What to play", type=bpy.types.Action, **EDITED),
        "hand": choice("Hand", _HAND, HAND_CHOICES, SIDE_NAMES),
        "velocity": props.FloatVectorProperty(
            name="Velocity", description="Metres a second along the world's X and Y", size=2, subtype="XYZ", **EDITED
        ),
        "via": list_of(HumansWaypoint),
        "allow": choices("Allow", "The ways that it may use besides walking", _WAYS),
    }
    | numbers(Command, limits.COMMAND_NUMBERS)
    | in_frames("at", "At Frame", limits.COMMAND_NUMBERS["at"].description)
    | in_frames("arrive", "Arrive on Frame", limits.COMMAND_NUMBERS["arrive"].description)
    | in_frames("seconds", "Frames", limits.COMMAND_NUMBERS["seconds"].description, is_length=True)
    | switch("to", "Jump to an object or a point")
    | place("to", "Where to go")
    | place("on", "A chair, a stool, a bench, a bed or a step; or an Empty or a point on one")
    | switch("hand", _HAND)
    | switch("allow", "Use only some ways of getting there")
    | switch("face", "Turn toward an object or a point")
    | place("face", "What to turn toward")
    | switch("look", "Look at an object, a character or a point while this command lasts")
    | place("look", "What to look at")
    | switch("style", "Change the style from this command on")
    | _manner(),
)
HumansTarget = group(
    "HumansTarget",
    {
        "limb": choice("Limb", "The wrist or ankle that reaches, or the gaze", TARGET_LIMBS, _LIMBS),
        "carry": tick(
            "Carry", "The hand keeps its place before the chest. With no object, it is held out as under a box"
        ),
    }
    | place("to", "What to reach for or look at. A hand slides along a curve, as on a rail")
    | {"command": props.StringProperty(**EDITED)}  # the `name` of the one that it is tied to
    | numbers(Target, limits.TARGET_NUMBERS)
    | in_frames("start", "Start Frame", limits.TARGET_NUMBERS["start"].description)
    | in_frames("end", "End Frame", limits.TARGET_NUMBERS["end"].description)
    | in_frames("fade", "Fade Frames", limits.TARGET_NUMBERS["fade"].description, is_length=True),
)
HumansSettings = group(
    "HumansSettings",
    {
        "version": props.IntProperty(**KEPT),  # 0 until something is set
        "mapping": choice("Mapping", "Which bones are which part of the body", (DETECT, *_FAMILIES, FILE), _FAMILIES),
        "mapping_file": file("A mapping file of your own"),
        "world": props.PointerProperty(
            name="World",
            description="The collection whose meshes are ground and obstacles; else a plane under the soles",
            type=bpy.types.Collection,
            **EDITED,
        ),
        "commands": list_of(HumansCommand),
        "command_index": props.IntProperty(name="Command", description="The command being edited", **KEPT),
        "targets": list_of(HumansTarget),
        "target_index": props.IntProperty(name="Target", description="The target being edited", **KEPT),
        "moving": tick("Start Moving", "Begin with the first command already at its speed"),
        "seed": props.IntProperty(
            name="Seed", description="Picks the small random differences", min=0, max=limits.MAX_SEED, **EDITED
        ),
        "idle": choice("Idle", "What the character does while it stands", IDLES),
        "lead": choice("First Foot", _LEAD, LEADS),
        "take": props.IntProperty(name="Take", description=_TAKE, min=0, max=limits.MAX_SEED, **EDITED),
        "travel": choice("Travel", "What carries the character through the scene", TRAVELS),
        "start_frame": props.IntProperty(
            name="Start Frame", description=_START, default=1, min=0, max=limits.MAX_START_FRAME, **EDITED
        ),
        "output": choice("Bake To", "Where the keys go", OUTPUTS, {"strip": "NLA Strip"}),
        "parts": choice("Bones", "Which bones get keys", (*PARTS, CHOSEN), _PARTS),
        "chosen_parts": choices("Parts", "What gets keys besides the legs and the pelvis", _CHOSEN_PARTS),
        "arms": choice("Arms", "Which of a control rig's arm controls get keys", ARM_MODES, {"fk": "FK", "ik": "IK"}),
        "reduce_keys": tick("Reduce Keys", "Leave a few Bezier keys that are easy to edit, not one on every frame"),
        "live": tick("Live", "Bake again after every change, in the background. This replaces edits to the baked keys"),
        "show_route": tick("Route", "Draw the planned route and footprints while this tab is open", True),
        "times": props.EnumProperty(
            name="Times",
            description="How times are shown and typed",
            items=enum_items(("FRAMES", "SECONDS")),
            default="FRAMES",
            **KEPT,
        ),
        "show_markers": tick("Markers", "Show the commands as markers on the timeline", True),
        # From the last bake: when its commands took effect (JSON), what it had to say, a line each, and what it was of.
        "events": props.StringProperty(**KEPT),
        "notice_places": props.StringProperty(**KEPT),  # by a notice's text: its frame and its object (JSON)
        "outcome": props.StringProperty(**KEPT),
        "digest": props.StringProperty(**KEPT),
        "baked": props.StringProperty(**KEPT),
    }
    | switch("start_frame", _START)
    | switch("lead", _LEAD)
    | switch("take", _TAKE)
    | numbers(Job, {name: limits.JOB_NUMBERS[name] for name in CLIP_NUMBERS})
    | in_frames("seconds", "Frames", limits.JOB_NUMBERS["seconds"].description, is_length=True)
    | _manner(),
)

CLASSES = (HumansStyle, HumansGait, HumansWaypoint, HumansCommand, HumansTarget, HumansSettings)


@bpy.app.handlers.persistent
def _prepare_overrides(*_: Any) -> None:
    """Make the settings of library overrides survive the file, which Blender's own record of them does not.

    Where the linked rig has no settings it records the whole group, which it cannot load; reading the groups creates
    them there. And it loses entries of a list unless they have names of their own.
    """
    objects: Any = bpy.data.objects
    for item in objects:
        if item.type == "ARMATURE" and (override := item.override_library) and not item.library:
            linked = override.reference.humans
            own = item.humans
            _ = linked.style, linked.gait
            for entries in (own.commands, own.targets, own.blends, *(command.via for command in own.commands)):
                for entry in (entry for entry in entries if not entry.name):
                    entry.name = uuid.uuid4().hex
            for record in [each for each in override.properties if each.rna_path.partition(".")[0] == "humans"]:
                override.properties.remove(record)
            override.operations_update()


def register() -> None:
    settings = props.PointerProperty(type=HumansSettings, override={"LIBRARY_OVERRIDABLE"})
    add_properties(bpy.types.Object, {"humans": settings})
    bpy.app.handlers.save_pre.append(_prepare_overrides)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(_prepare_overrides)
    remove_properties(bpy.types.Object, ["humans"])
