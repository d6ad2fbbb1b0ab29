"""Blender properties from the engine's declarations. Any change to one of a job's calls `edited`."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

import bpy
from bpy import props

from ..blender.state import assign
from ..engine.body.body import SIDE_WORDS
from ..engine.job import limits
from ..engine.style.settings import Setting
from .binding import CHOSEN, DETECT, FILE, VERSION, command_of, edited, is_quiet, quietly, selected_object
from .timeline import seconds_at, spans

KEPT: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
EDITED: dict[str, Any] = KEPT | {"update": edited}
SIDE_NAMES = {side: word.title() for side, word in SIDE_WORDS.items()}

_LABELS = {"seconds": "Duration"}
_SYMBOLS = {"degrees": "°", "metres": "m", "seconds": "s", "metres a second": "m/s"}
# Where an optional number starts once it is switched on, and how far it can be dragged. Typing goes to the limit.
_STARTS = {
    "speed": 1.2,
    "seconds": 3.0,
    "distance": 3.0,
    "by": 90.0,
    "end": 3.0,
    "height": 1.75,
    "arrive": 5.0,
    "near": 1.0,
}
_DRAG_LIMITS = {
    "speed": (0.3, 7.0),
    "by": (-360.0, 360.0),
    "direction": (-180.0, 180.0),
    "height": (0.5, 3.0),
    "near": (0.0, 5.0),
}
# The same two, where the job has a field of that name too.
_OF_A_COMMAND = {"height": (0.25, (0.05, 0.5)), "effort": (1.0, (0.0, 1.0))}
_HINTS = {
    "walk": "Walk, for a time, for a distance or until the next command",
    "run": "Run, for a time, for a distance or until the next command",
    "stop": "Brake and stand",
    "wait": "Stand for a time",
    "turn": "Turn, while moving or on the spot",
    "follow": "Walk along a curve, or keep up with an animated object",
    "go": "Find a way through the world to an object or a point",
    "jump": "Jump from a stand or in stride: up by a height, or to an object or a point",
    "sit": "Go to a seat, turn and sit down",
    "stand": "Stand up. Any command that travels does so first",
    "pick_up": "Go to an object, take it, and carry it from then on",
    "put_down": "Go to an object or a point, and set down what is carried",
    "open": "Go to a door, push or pull it open, and pass through",
    "play": "Stop, play an action of your own from there, and stand again",
    "move": "Go at a velocity in the world, as a game's stick would ask, until the next command",
    "living": "Breathe and shift weight while standing",
    "restless": "Breathe and shift weight while standing, and now and then move a foot",
    "any": "Either foot, by the seed",
    "hold": "Stand perfectly still",
    "hips": "The hips carry the character through the scene",
    "root": "A root bone carries the character, as game engines expect",
    "object": "The armature object carries the character",
    "action": "The armature's active action",
    "strip": "A strip in the NLA editor, above your own animation and beneath your additive layers",
    "body": "Key the whole body",
    "legs": "Key the legs and the pelvis, and leave the rest to your own animation",
    CHOSEN: "Key the legs, the pelvis and the parts that you choose, and leave the rest to your own animation",
    "fk": "The upper arm's, the forearm's and the hand's own controls",
    "ik": "The hands' IK controls, where the rig has them",
    "head": "Look at the target, with eyes, head, neck and trunk",
    "FRAMES": "Show and type times as frames",
    "SECONDS": "Show and type times as seconds from the clip's start",
    "OBJECT": "Wherever an object is",
    "POINT": "A fixed point in the world",
    DETECT: "Find the body from the bones' names, or else from the skeleton's shape",
    FILE: "Use a file of your own",
    "JOBS": "Each character does its own commands, and steers round the others",
    "AREA": "Walk, stand and sit on a mesh, or inside a closed curve",
    "PATHS": "Walk along curves",
    "glb": "A .glb, for Godot and the web",
    "fbx": "An .fbx, for Unity and Unreal",
}


def title(name: str) -> str:
    """As a label: "pick_up" is "Pick Up"."""
    return name.replace("_", " ").title()


def enum_items(names: Iterable[str], labels: dict[str, str] | None = None) -> list[tuple[str, str, str, int]]:
    """A .blend stores an enum's number, so that comes from the name and survives any new entry."""
    return [
        (name, (labels or {}).get(name, title(name)), _HINTS.get(name, ""), zlib.crc32(name.encode()) >> 12)
        for name in names
    ]


def choice(label: str, description: str, names: Iterable[str], labels: dict[str, str] | None = None) -> Any:
    items = enum_items(names, labels)
    return props.EnumProperty(name=label, description=description, items=items, default=items[0][0], **EDITED)


def choices(label: str, description: str, labels: dict[str, str]) -> Any:
    """Any number of them, at first all. A .blend stores each as the bit of its place, so new ones go last."""
    items = [(name, text, "", 1 << place) for place, (name, text) in enumerate(labels.items())]
    options: dict[str, Any] = {**EDITED, "options": {"ENUM_FLAG"}}
    return props.EnumProperty(name=label, description=description, items=items, default=set(labels), **options)


def tick(label: str, description: str, default: bool = False) -> Any:
    return props.BoolProperty(name=label, description=description, default=default, **EDITED)


def setting(name: str, declared: Setting, default: float, update: Callable[..., None] = edited) -> Any:
    label = _LABELS.get(name, title(name))
    description = declared.description
    if not declared.unit:
        return props.BoolProperty(name=label, description=description, default=bool(default), update=update, **KEPT)
    # Blender's own units would scale metres with the scene, so the unit goes in the label.
    symbol = _SYMBOLS.get(declared.unit)
    soft_min, soft_max = _handling(name, declared)[1]
    return props.FloatProperty(
        name=f"{label} ({symbol})" if symbol else label,
        description=f"{description} ({declared.unit})",
        default=default,
        min=declared.low,
        max=declared.high,
        soft_min=soft_min,
        soft_max=soft_max,
        step=100 if symbol == "°" else 5,
        precision=1 if symbol == "°" else 3 if declared.high < 0.5 else 2,
        update=update,
        **KEPT,
    )


def _handling(name: str, declared: Setting) -> tuple[float, tuple[float, float]]:
    usual = _STARTS.get(name, declared.low), _DRAG_LIMITS.get(name, (declared.low, declared.high))
    return _OF_A_COMMAND.get(name, usual) if declared.group == "Command" else usual


def numbers(kind: type, declared: dict[str, Setting]) -> dict[str, Any]:
    """The numbers of one of the job's dataclasses. One that may be None gets a switch."""
    defaults = {item.name: item.default for item in fields(kind)}
    made = {}
    for name, about in declared.items():
        default: Any = defaults[name]
        made[name] = setting(name, about, _handling(name, about)[0] if default is None else default)
        made |= switch(name, about.description) if default is None else {}
    return made


def switch(name: str, description: str) -> dict[str, Any]:
    """Whether the field `name` is given."""
    is_on = name == "by"
    used = props.BoolProperty(name=title(name), description=description, default=is_on, update=_switched(name), **KEPT)
    return {f"use_{name}": used}


def place(name: str, description: str) -> dict[str, Any]:
    point = props.FloatVectorProperty(name="Point", description=description, subtype="TRANSLATION", **EDITED)
    return {
        f"{name}_kind": choice(title(name), description, ("OBJECT", "POINT")),
        f"{name}_object": scene_object("Object", description),
        f"{name}_point": point,
    }


def scene_object(label: str, description: str) -> Any:
    return props.PointerProperty(name=label, description=description, type=bpy.types.Object, poll=_is_other, **EDITED)


def file(description: str) -> Any:
    options: dict[str, Any] = {"options": {"PATH_SUPPORTS_BLEND_RELATIVE"}} if bpy.app.version >= (4, 5) else {}
    return props.StringProperty(name="File", description=description, subtype="FILE_PATH", **EDITED | options)


def scene_settings(name: str, owner: str, members: dict[str, Any]) -> type:
    """A group that the scene saves as `owner`, and that any change stamps with its version."""

    def stamp(changed: Any, context: bpy.types.Context) -> None:
        settings = getattr(changed.id_data, owner)
        settings.version = settings.version or VERSION

    stamping = {key: each.function(**each.keywords | {"update": stamp}) for key, each in members.items()}
    return group(name, stamping | {"version": props.IntProperty(options=set())})


def group(name: str, members: dict[str, Any]) -> type:
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": members})


def add_properties(owner: type, members: dict[str, Any]) -> None:
    """To one of Blender's own types. Those of the window manager are not saved with the file."""
    assign(owner, **members)


def remove_properties(owner: type, names: Iterable[str]) -> None:
    for name in names:
        delattr(owner, name)


def list_of(kind: type) -> Any:
    return props.CollectionProperty(type=kind, options=set(), override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})


def _is_other(owner: Any, item: Any) -> bool:
    return bool(item != owner.id_data and item.users_scene)


def _switched(name: str) -> Callable[[Any, bpy.types.Context], None]:
    """Fields that exclude each other switch each other off; where one of them is needed, also on."""
    rivals = next((rivals for rivals in limits.EXCLUSIVE_FIELDS if name in rivals), ())

    def update(item: Any, context: bpy.types.Context) -> None:
        on = getattr(item, f"use_{name}")
        needed = rivals == limits.NEEDED_FIELDS.get(getattr(item, "do", ""))
        for other in (f"use_{other}" for other in rivals if other != name):
            if getattr(item, other, None) == on and (on or needed):
                setattr(item, other, not on)
        if on and not is_quiet():
            _give_default(item, name, context)
        edited(item, context)

    return update


def _give_default(item: Any, name: str, context: bpy.types.Context) -> None:
    """A field that has just been ticked starts on something that works."""
    settings = item.id_data.humans
    if name == "at" and not item.at:
        row = list(settings.commands).index(item)
        with quietly():
            item.use_at = False
            span = spans(settings)[row]
            assign(item, use_at=True, at=span[0] if span else seconds_at(settings, context.scene.frame_current))
    elif name == "end" and item.end <= item.start:
        item.end = item.start + _STARTS["end"]
    elif name in ("face", "look") and getattr(item, f"{name}_kind") == "OBJECT" and not getattr(item, f"{name}_object"):
        own = command_of(item)
        goal = next((each for each in (own.to, own.prop) if isinstance(each, str)), "")
        other = context.scene.objects.get(goal) or selected_object(context) or context.scene.camera
        with quietly():
            assign(item, **{f"{name}_kind": "OBJECT" if other else "POINT", f"{name}_object": other})
            assign(item, **{f"{name}_point": context.scene.cursor.location})
