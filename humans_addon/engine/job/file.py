"""The job file: from JSON to a checked `Job`, and back."""

import os
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from .. import values
from ..errors import HumansError, JobError
from ..files import read_json, write_json
from ..style.settings import Setting
from ..style.styles import Style, checked_gait, is_style_file, preset_names, style_gait
from ..values import exact_rate
from . import limits
from .job import (
    ARM_MODES,
    COMMAND_FIELDS,
    COMMON_FIELDS,
    HAND_CHOICES,
    IDLES,
    KEYED_PARTS,
    LEADS,
    OUTPUTS,
    PARTS,
    TARGET_LIMBS,
    TRAVELS,
    WAYS,
    Command,
    Footprint,
    Job,
    Place,
    Target,
)
from .timeline import in_order

VERSION = 1

AnyJob: TypeAlias = Mapping[str, Any] | Job | None

_CHOICES = {"idle": IDLES, "travel": TRAVELS, "output": OUTPUTS, "arms": ARM_MODES, "lead": LEADS}
_WHOLE_NUMBERS = {"seed": limits.MAX_SEED, "take": limits.MAX_SEED, "start_frame": limits.MAX_START_FRAME}
_SWITCHES = ("moving", "reduce_keys")
_TOP_SPEED = 7.0  # m/s; only to tell the least time that a distance takes


def read_job(path: str | Path) -> Job:
    """The job in a file. The mapping and style files that it names are looked for beside it first."""
    data = read_json(path, JobError)
    try:
        job = _with_files_in(_job(data), Path(path).parent)
        _check_styles(job)
    except HumansError as problem:
        raise JobError(f"{path}: {problem}") from None
    return job


def write_job(path: str | Path, job: Job) -> None:
    write_json(path, job_to_dict(parse_job(job)))


def parse_job(data: AnyJob) -> Job:
    """A checked job, with its commands in the order of their times. None stands for an empty one."""
    try:
        job = _job({} if data is None else _plain(data))
        _check_styles(job)
    except HumansError as problem:
        raise JobError(str(problem)) from None
    return job


def parse_command(command: Command) -> Command:
    """One command, checked as a job's are."""
    try:
        job = Job((_command(_plain(command), "command 1"),))
        _check_length(job)
        if command.style is not None:
            _check_styles(job)
    except HumansError as problem:
        raise JobError(str(problem)) from None
    return (job.commands or ())[0]


def job_to_dict(job: Job) -> dict[str, Any]:
    """The job as its file holds it: only what differs from the defaults."""
    if job.footprints:  # see `_take`
        job = replace(job, take=(job.seed if job.take is None else job.take) or None)
    return {"version": VERSION, **_plain(job)}


def _plain(value: Any) -> Any:
    """A job's dataclasses as the JSON that stands for them, so that one reader checks both."""
    if isinstance(value, tuple | list) and any(is_dataclass(item) for item in value):
        return [_plain(item) for item in value]
    if not is_dataclass(value):
        return list(map(_plain, value)) if isinstance(value, tuple) or hasattr(value, "to_tuple") else value
    kind: type = type(value)
    defaults = _defaults(kind)
    entries = {name: _plain(entry) for name in defaults if (entry := getattr(value, name)) is not defaults[name]}
    return {name: entry for name, entry in entries.items() if not _is_default(entry, defaults[name])}


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {f.name: _plain(f.default if f.default_factory is MISSING else f.default_factory()) for f in fields(kind)}


def _is_default(entry: Any, default: Any) -> bool:
    return isinstance(entry, str | int | float | list | dict | None) and bool(entry == default)


def _job(data: Any) -> Job:
    values.check_version(data, VERSION, "the job")
    entries = values.table(data, ["version", *(item.name for item in fields(Job))], "the job")
    is_stored = entries.pop("version", None) is not None
    job = Job(**{key: _job_field(key, entry) for key, entry in entries.items()})
    _check_length(job)
    return replace(job, take=_take(job, is_stored))


def _take(job: Job, is_stored: bool) -> int | None:
    """Footprints that were stored without a take were laid on the steps of take 0, which every seed then had."""
    take = 0 if is_stored and job.footprints and job.take is None else job.take
    return None if take == job.seed else take


def _job_field(key: str, entry: Any) -> Any:
    what = f'"{key}"'
    if key == "fps":
        return exact_rate(limits.JOB_NUMBERS[key].read(entry, what))
    if key in limits.JOB_NUMBERS:
        return limits.JOB_NUMBERS[key].read(entry, what)
    if key in _CHOICES:
        return values.choice(entry, _CHOICES[key], what)
    if key in _WHOLE_NUMBERS:
        return values.integer(entry, 0, _WHOLE_NUMBERS[key], what)
    if key in _SWITCHES:
        return values.switch(entry, what)
    if key == "parts":
        return _parts(entry, what)
    if key == "footprints":
        return _footprints(values.sequence(entry, limits.MAX_FOOTPRINTS, what))
    if key == "commands":
        commands = enumerate(values.sequence(entry, limits.MAX_COMMANDS, what), 1)
        return in_order([_command(item, f"command {number}") for number, item in commands])
    return _READERS.get(key, values.text)(entry, what)


def _parts(value: Any, what: str) -> str | tuple[str, ...]:
    """One of `PARTS`, or a list of `KEYED_PARTS` in their own order. "arms" and "fingers" stand for both sides."""
    if not isinstance(value, list | tuple):
        return values.choice(value, PARTS, what)
    both = {"arms": ("arm.L", "arm.R"), "fingers": ("fingers.L", "fingers.R")}
    items = values.sequence(value, 2 * len(KEYED_PARTS), what)
    names = [values.choice(item, (*KEYED_PARTS, *both), what) for item in items]
    named = {"legs", *(part for name in names for part in both.get(name, (name,)))}
    return "body" if named == set(KEYED_PARTS) else tuple(part for part in KEYED_PARTS if part in named)


def _style(value: Any, what: str) -> Style:
    if not isinstance(value, Mapping):
        return _style_name(value, what)
    if len(value) > limits.MAX_BLENDED_STYLES:
        raise JobError(f"{what} blends {len(value):,} styles; the limit is {limits.MAX_BLENDED_STYLES}")
    weights = {
        _style_name(name, what): _style_weight(weight, f"the weight of {values.shown(name)} in {what}")
        for name, weight in value.items()
    }
    if len(weights) < len(value):
        raise JobError(f"{what} names one style twice; keep one")
    if not any(weights.values()):
        raise JobError(f'{what} needs a weight above 0, as in {{"tired": 0.7, "limp": 0.3}}')
    return weights


def _style_weight(value: Any, what: str) -> float:
    return values.number(value, 0.0, limits.MAX_STYLE_WEIGHT, what)


def _style_name(value: Any, what: str) -> str:
    if isinstance(value, str) and is_style_file(value):
        return values.text(value, what)
    return values.choice(value, preset_names(), what)


def _check_styles(job: Job) -> None:
    for style in (job.style, *(command.style for command in job.commands or ())):
        if style is not None:
            style_gait(style)


def _with_files_in(job: Job, folder: Path) -> Job:
    def found(name: str) -> str:
        beside = folder / name  # `Path.is_file` would raise on a name that is too long
        return str(beside.resolve()) if name.lower().endswith(".json") and os.path.isfile(beside) else name  # noqa: PTH113

    def styled(item: Any) -> Any:
        if isinstance(item.style, Mapping):
            return replace(item, style={found(name): weight for name, weight in item.style.items()})
        return replace(item, style=item.style and found(item.style))

    commands = job.commands and tuple(map(styled, job.commands))
    return replace(styled(job), commands=commands, mapping=job.mapping and found(job.mapping))


def _command(data: Any, what: str) -> Command:
    kind = _kind(data, what)
    entries = values.table(data, [item.name for item in fields(Command)], what)
    what = f"{what} ({kind})"
    del entries["do"]
    _check_fields(kind, list(entries), what)
    return Command(kind, **_fields(entries, limits.COMMAND_NUMBERS, what))


def _kind(data: Any, what: str) -> str:
    if not isinstance(data, Mapping):
        raise JobError(f'{what} must be an object such as {{"do": "walk"}}, not {values.shown(data)}')
    word = next((entry for key, entry in data.items() if values.spelling(key, ["do"])), None)
    if word is None:
        raise JobError(f'{what} needs "do": one of {", ".join(COMMAND_FIELDS)}')
    return values.choice(word, COMMAND_FIELDS, f'"do" of {what}')


def _check_fields(kind: str, given: list[str], what: str) -> None:
    allowed = (*COMMAND_FIELDS[kind], *COMMON_FIELDS)
    for name in given:
        if name not in allowed:
            raise JobError(f'{what} takes no "{name}"; its fields are {", ".join(allowed)}')
    for first, second in limits.EXCLUSIVE_FIELDS:
        if first in given and second in given:
            raise JobError(f'{what} has both "{first}" and "{second}"; keep one')
    needed = limits.NEEDED_FIELDS.get(kind, ())
    if needed and not set(needed) & set(given):
        raise JobError(f"{what} needs {' or '.join(map(values.shown, needed))}")


def _targets(value: Any, what: str) -> tuple[Target, ...]:
    owner = what.removeprefix('"targets"')
    targets = enumerate(values.sequence(value, limits.MAX_TARGETS, what), 1)
    return tuple(_target(item, f"target {number}{owner}") for number, item in targets)


def _target(data: Any, what: str) -> Target:
    entries = values.table(data, [item.name for item in fields(Target)], what)
    if "limb" not in entries:
        raise JobError(f'{what} needs "limb", as in {{"limb": "hand.R", "to": "Handle"}}')
    limb = values.choice(entries.pop("limb"), TARGET_LIMBS, f'"limb" of {what}')
    target = Target(limb, **_fields(entries, limits.TARGET_NUMBERS, what))
    if target.carry and not limb.startswith("hand"):
        raise JobError(f'{what} has "carry", which only a hand can; leave it out')
    if target.to is None and not target.carry:
        raise JobError(f'{what} needs "to", as in {{"limb": "hand.R", "to": "Handle"}}')
    if target.end is not None and target.end < target.start:
        raise JobError(f'{what} ends at {target.end:g} s, before its start at {target.start:g} s; move "end" later')
    return target


def _footprints(entries: list[Any]) -> tuple[Footprint, ...]:
    footprints = [_footprint(item, f"footprint {number}") for number, item in enumerate(entries, 1)]
    footprints.sort(key=lambda footprint: footprint.step)
    for first, second in pairwise(footprints):
        if first.step == second.step:
            raise JobError(f"step {first.step} has two footprints; keep one")
    return tuple(footprints)


def _footprint(data: Any, what: str) -> Footprint:
    entries = values.table(data, [item.name for item in fields(Footprint)], what)
    if "step" not in entries:
        raise JobError(f'{what} needs "step", as in {{"step": 3, "position": [0.1, -2, 0]}}')
    step = values.integer(entries.pop("step"), 1, limits.MAX_FOOTPRINTS, f'"step" of {what}')
    return Footprint(step, **_fields(entries, limits.FOOTPRINT_NUMBERS, what))


def _fields(entries: dict[str, Any], numbers: dict[str, Setting], what: str) -> dict[str, Any]:
    read: dict[str, Any] = {}
    for key, entry in entries.items():
        name = f'"{key}" of {what}'
        read[key] = numbers[key].read(entry, name) if key in numbers else _READERS[key](entry, name)
    return read


def _place(value: Any, what: str) -> Place:
    return _name(value, what) if isinstance(value, str) else _point(value, what, "an object's name or a point")


def _places(value: Any, what: str) -> tuple[Place, ...]:
    return tuple(_place(item, f"each of {what}") for item in values.sequence(value, limits.MAX_WAYPOINTS, what))


def _ways(value: Any, what: str) -> tuple[str, ...]:
    """Walking is always among them."""
    named = {values.choice(item, WAYS, what) for item in values.sequence(value, 2 * len(WAYS), what)}
    return tuple(way for way in WAYS if way == "walk" or way in named)


def _name(value: Any, what: str, of: str = "object") -> str:
    if isinstance(value, str) and not value:
        raise JobError(f"{what} names no {of}; choose one")
    return values.text(value, what)


def _is_row(value: Any, count: int) -> bool:
    """Blender's vectors and numpy's arrays will do as well as lists."""
    return not isinstance(value, Mapping | str) and hasattr(value, "__len__") and len(value) == count


def _point(value: Any, what: str, wanted: str = "a point") -> tuple[float, float, float]:
    if not _is_row(value, 3):
        raise JobError(f"{what} must be {wanted} [x, y, z]")
    x, y, z = (values.number(part, -limits.MAX_COORDINATE, limits.MAX_COORDINATE, what) for part in value)
    return x, y, z


def _velocity(value: Any, what: str) -> tuple[float, float]:
    if not _is_row(value, 2):
        raise JobError(f"{what} must be [x, y], in metres a second")
    most = limits.COMMAND_NUMBERS["speed"].high
    x, y = (values.number(part, -most, most, what) for part in value)
    return x, y


_READERS: dict[str, Callable[[Any, str], Any]] = {
    "style": _style,
    "gait": checked_gait,
    "face": _place,
    "look": _place,
    "to": _place,
    "via": _places,
    "allow": _ways,
    "velocity": _velocity,
    "path": _name,
    "on": _place,
    "object": _name,
    "door": _name,
    "action": partial(_name, of="action"),
    "hand": lambda value, what: values.choice(value, HAND_CHOICES, what),
    "targets": _targets,
    "position": _point,
    "carry": values.switch,
}


def _check_length(job: Job) -> None:
    if (count := len(job.all_targets)) > limits.MAX_TARGETS:
        raise JobError(f"the job and its commands have {count:,} targets; the limit is {limits.MAX_TARGETS:,}")
    seconds = job.seconds or _least_seconds(job.commands or ())
    if seconds > limits.MAX_SECONDS:
        raise JobError(f"the commands take {seconds:,.0f} s or more; the limit is {limits.MAX_SECONDS:,.0f} s")
    frames = seconds * (job.fps or 0)
    if frames > limits.MAX_FRAMES:
        raise JobError(
            f'the clip has {frames:,.0f} frames; the limit is {limits.MAX_FRAMES:,}: lower "seconds" or "fps"'
        )


def _least_seconds(commands: tuple[Command, ...]) -> float:
    clock = 0.0
    for command in commands:
        clock = clock if command.at is None else command.at
        clock += command.seconds or (command.distance or 0.0) / min(command.speed or _TOP_SPEED, _TOP_SPEED)
    return clock
