"""Between the panel's properties and a `Job`."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from typing import Any

import bpy

from ..blender import footprints
from ..blender.rig.character import controlling
from ..blender.sampling import find_action
from ..blender.scene import frame_rate, set_frame_rate
from ..blender.state import assign, typed
from ..blender.world.objects import find_object
from ..blender.world.solids import find_collection
from ..engine import values
from ..engine.body.mapping import families, load_mapping
from ..engine.errors import HumansError, JobError
from ..engine.job.job import COMMAND_FIELDS, KEYED_PARTS, WAYS, Command, Job, Place, Target
from ..engine.job.limits import JOB_NUMBERS, NEEDED_FIELDS
from ..engine.style.settings import SETTINGS
from ..engine.style.styles import NEUTRAL, Style, is_style_file, style_gait, weights_of
from . import timeline

VERSION = 1  # of the settings as a .blend stores them
DETECT = "DETECT"
FILE = "FILE"
CHOSEN = "CHOSEN"
PLACES = ("face", "to", "look", "on")
_OBJECTS = ("path", "object", "door")
SHARED_FIELDS = "at", "effort", "look"  # of every command
TARGET_FIELDS = tuple(item.name for item in fields(Target) if item.name != "limb")
CLIP_NUMBERS = tuple(name for name in JOB_NUMBERS if name != "fps")  # the frame rate is the scene's own
_PLAIN = (*CLIP_NUMBERS, "seed", "lead", "idle", "travel", "moving", "start_frame", "output", "arms", "reduce_keys")

listeners: list[Callable[[], None]] = []  # called after every edit
_last_shown = 0
_quiet = False


def _selection(context: bpy.types.Context) -> Iterator[Any]:
    """The active object first."""
    return filter(None, (context.view_layer.objects.active, *context.view_layer.objects.selected))


def _armatures_of(item: Any) -> list[Any]:
    """The object itself if it is one, or those that such a mesh or footprint belongs to."""
    owners = item, item.find_armature(), item.parent, footprints.owner_of(item)
    return [each for each in owners if each and each.type == "ARMATURE"]


def _selected_armature(context: bpy.types.Context) -> Any:
    for item in _selection(context):
        for armature in _armatures_of(item):
            if armature.name in context.view_layer.objects:
                leader = controlling(armature)
                return leader if leader.name in context.view_layer.objects else armature
    return None


def selected_object(context: bpy.types.Context) -> Any:
    """What the user most likely means a new command or target for: anything selected but the character itself."""
    armature = active_armature(context)
    for item in _selection(context):
        rig = next(map(controlling, _armatures_of(item)), None)
        if item.select_get() and (rig is None or rig != armature):
            return rig or item
    return None


def active_armature(context: bpy.types.Context) -> Any:
    """The character that the panel shows. It stays while the user works on other things, such as its path."""
    global _last_shown
    if (armature := _selected_armature(context)) is None:
        armatures = [item for item in context.view_layer.objects if item and item.type == "ARMATURE"]
        shown = [item for item in armatures if item.session_uid == _last_shown]
        directed = [item for item in armatures if item.humans.version]
        armature = next(iter(shown or directed or (armatures if len(armatures) == 1 else ())), None)
    _last_shown = armature.session_uid if armature else 0
    return armature


def directed_characters(context: bpy.types.Context) -> list[Any]:
    """Those that have commands of their own."""
    return [item for item in context.view_layer.objects if item and item.type == "ARMATURE" and item.humans.commands]


def check_stored(settings: Any, what: str) -> None:
    """Refuse settings that a later release has saved. Their version is 0 until something is set."""
    values.check_version({"version": max(settings.version, 1)}, VERSION, what)


def job_of(settings: Any, scene: bpy.types.Scene) -> Job:
    check_stored(settings, "the panel's saved job")
    if any(item.preset == FILE and not is_style_file(item.file) for item in _styles_in_use(settings)):
        raise JobError("a style has no file yet; choose a .json that you have saved, or a preset")
    commands = tuple(replace(command_of(item), targets=_targets_of(settings, item)) for item in settings.commands)
    return Job(
        commands=commands or None,
        targets=_targets_of(settings, None),
        style=style_of(settings),
        gait=gait_of(settings),
        fps=frame_rate(scene),
        mapping=mapping_of(settings),
        world=getattr(settings.world, "name", None),
        footprints=footprints.read_footprints(settings.id_data),
        parts=_parts_of(settings),
        take=settings.take if settings.use_take else footprints.take_of(settings.id_data),
        **_read(settings, _PLAIN),
    )


def command_of(item: Any) -> Command:
    given = _read(item, (*SHARED_FIELDS, *COMMAND_FIELDS[item.do]))
    needed = NEEDED_FIELDS.get(item.do, ())
    if needed and not given.keys() & needed:
        given[needed[0]] = _value(item, needed[0])
    return Command(item.do, style=style_of(item) if item.use_style else None, gait=gait_of(item), **given)


def style_of(owner: Any) -> Style:
    weights: dict[str, float] = {}
    for item in (owner.style, *owner.blends):
        name = bpy.path.abspath(item.file) if item.preset == FILE else item.preset or NEUTRAL
        weights[name] = weights.get(name, 0.0) + typed(item.weight)
    return weights if len(weights) > 1 else next(iter(weights))


def gait_of(owner: Any) -> dict[str, float]:
    return _read(owner.gait, SETTINGS)


def _parts_of(settings: Any) -> str | tuple[str, ...]:
    if settings.parts != CHOSEN:
        return settings.parts
    return tuple(part for part in KEYED_PARTS if part == "legs" or part in settings.chosen_parts)


def mapping_of(settings: Any) -> str | None:
    if settings.mapping == FILE:
        return bpy.path.abspath(settings.mapping_file) or None
    return None if settings.mapping == DETECT else settings.mapping


def show_job(job: Job, settings: Any, scene: bpy.types.Scene) -> None:
    """Put a checked job in the panel, or raise before anything has changed."""
    check_unlinked(settings, "commands", "targets", "blends")
    if job.gait.get("curves") or any(command.gait.get("curves") for command in job.commands or ()):
        raise HumansError('the panel cannot hold a job\'s own "curves"; move them to a style file, and name that')
    objects = {name: find_object(name) for name in job.objects}
    world = job.world and find_collection(job.world)
    for name in filter(None, (command.action for command in job.commands or ())):
        find_action(name, settings.id_data)
    family = _family(job.mapping) if job.mapping else DETECT
    if job.fps:
        set_frame_rate(scene, job.fps)
    with quietly():
        assign(settings, version=VERSION, mapping=family, command_index=0, target_index=0, outcome="")
        assign(settings, mapping_file=job.mapping if family == FILE else "", world=world, events="")
        _write(settings, job, (*_PLAIN, "take"), objects)
        timeline.forget()
        settings.parts = job.parts if isinstance(job.parts, str) else CHOSEN
        if settings.parts == CHOSEN:
            settings.chosen_parts = set(job.parts) - {"legs"}
        show_manner(settings, job.style, job.gait)
        for collection in (settings.commands, settings.targets):
            collection.clear()
        # An empty list in the panel means the default walk, so a job that only stands becomes one stop.
        for command in (Command("stop"),) if job.commands == () else job.commands or ():
            item = settings.commands.add()
            show_command(item, command)
            for target in command.targets:
                tie(own := settings.targets.add(), item)
                _write(own, target, ("limb", *TARGET_FIELDS), objects)
        for target in job.targets:
            _write(settings.targets.add(), target, ("limb", *TARGET_FIELDS), objects)
    footprints.load_footprints(settings.id_data, job.footprints)
    edited(settings, bpy.context)


def _family(mapping: str) -> str:
    return next((name for name in families() if load_mapping(name) is load_mapping(mapping)), FILE)


def show_command(item: Any, command: Command) -> None:
    """Without its targets."""
    objects = {name: find_object(name) for name in Job((command,)).objects}
    with quietly():
        _write(item, command, ("do", *SHARED_FIELDS, *COMMAND_FIELDS[command.do]), objects)
        show_manner(item, command.style or NEUTRAL, command.gait)
        item.use_style = command.style is not None


def check_unlinked(settings: Any, *lists: str) -> None:
    """Blender lets a library override neither remove nor reorder the entries that its library has in a list."""
    override = settings.id_data.override_library
    for name in (name for name in lists if override and getattr(override.reference.humans, name)):
        raise HumansError(f"this character's library has {name} of its own; remove them there, or make the rig local")


def show_manner(owner: Any, style: Style, gait: Mapping[str, Any]) -> None:
    """Give the settings or a command a style, and the gait settings that differ from it."""
    with quietly():
        owner.blends.clear()
        for index, (name, weight) in enumerate(weights_of(style).items()):
            preset, file = (FILE, name) if is_style_file(name) else (name, "")
            assign(owner.blends.add() if index else owner.style, preset=preset, file=file, weight=weight)
        given = {name: gait[name] for name in SETTINGS if name in gait}
        assign(owner.gait, **{f"use_{name}": name in gait for name in SETTINGS}, **given)


@contextmanager
def quietly() -> Iterator[None]:
    """Set properties without their counting as the user's edits."""
    global _quiet
    before = _quiet
    _quiet = True
    try:
        yield
    finally:
        _quiet = before


def edited(owner: Any, context: bpy.types.Context) -> None:
    """Called for every change: stamp the settings with their version, and keep sliders and markers in step."""
    if _quiet:
        return
    settings = owner.id_data.humans
    settings.version = settings.version or VERSION
    with quietly(), suppress(HumansError):  # planning reports a style that cannot be read
        styled = style_gait(style_of(settings))
        free = [name for name in SETTINGS if not getattr(settings.gait, f"use_{name}")]
        assign(settings.gait, **{name: getattr(styled, name) for name in free})
    show_markers(settings)
    for listener in listeners:
        listener()


def is_quiet() -> bool:
    return _quiet


def overriding(name: str) -> Callable[[Any, bpy.types.Context], None]:
    """What to call when a gait setting changes: from then on it is the user's, not the style's."""

    def update(gait: Any, context: bpy.types.Context) -> None:
        if not _quiet:
            setattr(gait, f"use_{name}", True)

    return update


def show_markers(settings: Any) -> None:
    if not follow_markers(settings):
        timeline.put_markers(settings, [command_of(item) for item in settings.commands])


def follow_markers(settings: Any) -> bool:
    """Gives each command whose marker has been dragged that marker's time. Returns whether there was one."""
    if not (times := timeline.dragged(settings)):
        return False
    with quietly():
        for row, time in times.items():
            assign(settings.commands[row], use_at=True, at=time)
    timeline.put_markers(settings, [command_of(item) for item in settings.commands])
    edited(settings, bpy.context)
    return True


def _styles_in_use(settings: Any) -> list[Any]:
    owners = [settings, *(item for item in settings.commands if item.use_style)]
    return [item for owner in owners for item in (owner.style, *owner.blends)]


def tied_to(target: Any) -> Any:
    """Its command, if it has one that is still there."""
    return target.id_data.humans.commands.get(target.command) if target.command else None


def tie(target: Any, command: Any) -> None:
    if command is not None and not command.name:
        command.name = uuid.uuid4().hex
    target.command = "" if command is None else command.name


def _targets_of(settings: Any, command: Any) -> tuple[Target, ...]:
    if command is not None and not command.name:
        return ()
    return tuple(_target_of(item) for item in settings.targets if tied_to(item) == command)


def _target_of(item: Any) -> Target:
    given = _read(item, TARGET_FIELDS)
    given["carry"] &= item.limb.startswith("hand")
    if given["carry"] and not given["to"]:
        del given["to"]
    return Target(item.limb, **given)


def _read(item: Any, names: Iterable[str]) -> dict[str, Any]:
    """The fields that are switched on."""
    return {name: _value(item, name) for name in names if getattr(item, f"use_{name}", True)}


def _value(item: Any, name: str) -> Any:
    if name in (*_OBJECTS, "action"):
        return getattr(getattr(item, name), "name", "")
    if name == "via":
        return tuple(_place(waypoint, name) for waypoint in item.via)
    if name == "velocity":
        return tuple(map(typed, item.velocity))
    if name == "allow":
        return tuple(way for way in WAYS if way == "walk" or way in item.allow)
    return _place(item, name) if name in PLACES else typed(getattr(item, name))


def _place(item: Any, name: str) -> Place:
    if getattr(item, f"{name}_kind") == "POINT":
        x, y, z = map(typed, getattr(item, f"{name}_point"))
        return x, y, z
    return getattr(getattr(item, f"{name}_object"), "name", "")


def _write(item: Any, source: Any, names: Iterable[str], objects: dict[str, bpy.types.Object]) -> None:
    for name in names:
        value = getattr(source, name)
        if hasattr(item, f"use_{name}"):
            setattr(item, f"use_{name}", value is not None)
        if value is None:
            continue
        if name == "via":
            for waypoint in value:
                _write_place(item.via.add(), name, waypoint, objects)
        elif name == "action":
            item.action = find_action(value, item.id_data)
        elif name == "allow":
            item.allow = set(value) - {"walk"}
        elif name in PLACES:
            _write_place(item, name, value, objects)
        else:
            setattr(item, name, objects[value] if name in _OBJECTS else value)


def _write_place(item: Any, name: str, place: Place, objects: dict[str, bpy.types.Object]) -> None:
    if isinstance(place, str):
        assign(item, **{f"{name}_kind": "OBJECT", f"{name}_object": objects[place]})
    else:
        assign(item, **{f"{name}_kind": "POINT", f"{name}_point": place})
