"""The batch file: from JSON to a checked `Batch`."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..engine import values
from ..engine.errors import HumansError
from ..engine.files import read_json
from ..engine.job import limits
from ..engine.job.file import parse_job
from ..engine.job.job import Job
from ..engine.style.settings import SETTINGS
from ..engine.style.styles import checked_gait
from .drawing import RandomRange, drawn, extremes

VERSION = 1
MAX_ITEMS = 1_000_000
FORMATS = ("npz", "bvh", "glb", "smpl")
SKELETONS = ("own", "standard", "smpl")
MAX_BODIES = 10_000
MANNEQUIN = "mannequin"

_NUMBERS = {"speed": limits.COMMAND_NUMBERS["speed"]} | {name: limits.JOB_NUMBERS[name] for name in ("seconds", "fps")}
_PROPORTIONS = {  # of an average body: see `standard_body`
    "leg": (0.1, 5.0),
    "thigh": (0.4, 0.6),
    "hips": (0.14, 0.3),
    "foot": (0.15, 0.35),
    "trunk": (0.75, 1.35),
    "arms": (0.8, 1.25),
    "shoulders": (0.8, 1.4),
}
_LONGEST_NAME = 60


@dataclass(frozen=True)
class CharacterSource:
    """Where a character comes from: a file, the proportions of an average body, or else the mannequin."""

    name: str
    file: Path | None = None
    armature: str | None = None
    mapping: str | None = None
    leg: float | None = None
    proportions: Mapping[str, float] = field(default_factory=dict)  # the others


@dataclass(frozen=True)
class Batch:
    characters: tuple[CharacterSource, ...]
    jobs: Mapping[str, Job]
    seeds: Sequence[int] | None  # None: each job's own
    settings: Mapping[str, tuple[Any, ...] | RandomRange]
    formats: tuple[str, ...]
    skeleton: str = "own"  # that every item is put on
    templates: Mapping[str, Any] = field(default_factory=dict)  # the JSON of those jobs that each item draws afresh

    @property
    def size(self) -> int:
        choices = math.prod(len(given) for given in self.settings.values() if not isinstance(given, RandomRange))
        return len(self.characters) * len(self.jobs) * len(self.seeds or [0]) * choices


def read_batch(path: str | Path) -> Batch:
    """The batch in a file. The files that it names are looked for beside it first."""
    data = read_json(path)
    try:
        return parse_batch(data, Path(path).parent)
    except HumansError as problem:
        raise HumansError(f"{path}: {problem}") from None


def parse_batch(data: Any, folder: str | Path = ".") -> Batch:
    values.check_version(data, VERSION, "the batch")
    entries = values.table(
        data, ("version", "characters", "jobs", "seeds", "settings", "formats", "skeleton"), "the batch"
    )
    found = partial(_found, Path(folder))
    formats = {_format(entry) for entry in _several(entries.get("formats", "npz"), '"formats"')}
    jobs = _jobs(_several(entries.get("jobs", {}), '"jobs"'), found)
    skeleton = values.choice(entries.get("skeleton", "own"), SKELETONS, '"skeleton"')
    settings = _settings(entries.get("settings", {}), found)
    batch = Batch(
        characters=_characters(_several(entries.get("characters", MANNEQUIN), '"characters"'), found),
        jobs={name: job for name, job, _ in jobs},
        seeds=_seeds(entries["seeds"]) if "seeds" in entries else None,
        settings=settings,
        formats=tuple(name for name in FORMATS if name in formats or name == "npz"),
        skeleton=skeleton,
        templates={name: template for name, _, template in jobs if template},
    )
    if batch.size > MAX_ITEMS:
        raise HumansError(f"the batch has {batch.size:,} items; the limit is {MAX_ITEMS:,}: split it")
    if "glb" in formats and any(source.leg for source in batch.characters):
        raise HumansError('a character given by "leg" has no skin for a .glb; use a file, or another format')
    return batch


def _several(value: Any, what: str) -> list[Any]:
    """A list, or its only entry."""
    entries = values.sequence(value, MAX_ITEMS, what) if isinstance(value, list | tuple) else [value]
    if not entries:
        raise HumansError(f"{what} is empty; give at least one, or leave it out")
    return entries


def _format(value: Any) -> str:
    return values.choice(value, FORMATS, '"formats"')


def _found(folder: Path, name: str) -> str:
    """A file's path if it lies beside the batch, whichever way its slashes lean; else the name as it is."""
    for spelt in (name, name.replace("\\", "/")):
        try:
            if (path := folder / Path(spelt).expanduser()).is_file():
                return str(path.resolve())
        except (OSError, RuntimeError, ValueError):
            continue
    return name


def _characters(entries: list[Any], found: Callable[[str], str]) -> tuple[CharacterSource, ...]:
    sources = [
        each for number, entry in enumerate(entries, 1) for each in _sources(entry, f"character {number}", found)
    ]
    _check_distinct((source.name for source in sources), "characters")
    return tuple(sources)


def _sources(entry: Any, what: str, found: Callable[[str], str]) -> list[CharacterSource]:
    keys = "file", "armature", "mapping", "name"
    given = values.table({"file": entry} if isinstance(entry, str) else entry, (*keys, *_PROPORTIONS, "count"), what)
    texts = {key: values.text(value, f'"{key}" of {what}') for key, value in given.items() if key in keys}
    if ("file" in given) == ("leg" in given):
        raise HumansError(f'{what} needs either "file" or "leg", as in {{"file": "hero.fbx"}}')
    if "leg" in given:
        return _bodies(given, texts.get("name"), what)
    if other := next((key for key in given if key not in keys), None):
        raise HumansError(f'"{other}" of {what} is for a body given by "leg"; a file has its own')
    file = None if values.spelling(texts["file"], [MANNEQUIN]) else Path(found(texts["file"]))
    name = "-".join(filter(None, (file.stem if file else MANNEQUIN, texts.get("armature"))))
    mapping = found(texts["mapping"]) if "mapping" in texts else None
    return [CharacterSource(_name(texts.get("name", name)), file, texts.get("armature"), mapping)]


def _bodies(given: Mapping[str, Any], name: str | None, what: str) -> list[CharacterSource]:
    """Each of a `count` draws its own proportions, where those are ranges."""
    shape = {key: value for key, value in given.items() if key in _PROPORTIONS}

    def checked(numbers: Mapping[str, Any]) -> dict[str, float]:
        return {key: values.number(value, *_PROPORTIONS[key], f'"{key}" of {what}') for key, value in numbers.items()}

    least, _ = map(checked, extremes(shape))
    names = [_name(name or f"leg{1000 * least['leg']:.0f}")]
    if "count" in given:
        count = values.integer(given["count"], 1, MAX_BODIES, f'"count" of {what}')
        names = [f"{_name(name or 'body')}{number:04}" for number in range(count)]
    shapes = (checked(drawn(shape, each)) for each in names)
    return [CharacterSource(each, leg=own.pop("leg"), proportions=own) for each, own in zip(names, shapes, strict=True)]


def _jobs(entries: list[Any], found: Callable[[str], str]) -> list[tuple[str, Job, Any]]:
    """Each with its name, and with its JSON if anything in that is to be drawn."""
    jobs = [_job(entry, number, found) for number, entry in enumerate(entries, 1)]
    _check_distinct((name for name, *_ in jobs), "jobs")
    return jobs


def _job(entry: Any, number: int, found: Callable[[str], str]) -> tuple[str, Job, Any]:
    """A job file's name, or a job that may also have a "name", or a "name" and a "file"."""
    entry = {"file": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, Mapping):
        raise HumansError(f"job {number} must be a job in {{braces}} or a file's name, not {values.shown(entry)}")
    ours = {key: value for key, value in entry.items() if values.spelling(key, ("name", "file"))}
    rest = {key: value for key, value in entry.items() if key not in ours}
    given = values.table(ours, ("name", "file"), f"job {number}")
    texts = {key: values.text(value, f'"{key}" of job {number}') for key, value in given.items()}
    if "file" in texts:
        if rest:
            raise HumansError(f'job {number} has both a "file" and {values.shown(next(iter(rest)))}; keep one')
        path = Path(found(texts["file"]))
        name, what = texts.get("name", path.stem), str(path)
        data = _with_files(read_json(path), partial(_found, path.parent))
    else:
        name, what = texts.get("name", f"job{number}"), f"job {number}"
        data = _with_files(rest, found)
    try:
        ends = extremes(data)
        is_drawn = ends[0] != data
        jobs = [parse_job(each) for each in ends]
    except HumansError as problem:
        raise HumansError(f"{what}: {problem}") from None
    return _name(name), jobs[1], data if is_drawn else None


def _with_files(value: Any, found: Callable[[str], str]) -> Any:
    """JSON in which each style or mapping file has its full path."""
    if isinstance(value, Mapping):
        return {_with_files(key, found): _with_files(entry, found) for key, entry in value.items()}
    if isinstance(value, list):
        return [_with_files(entry, found) for entry in value]
    return found(value) if isinstance(value, str) and value.lower().endswith(".json") else value


def _name(text: str) -> str:
    """Fit for a folder on any system."""
    name = re.sub(r"[^\w-]+", "_", text.strip())[:_LONGEST_NAME]
    return f"{name}_" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name, re.IGNORECASE) else name


def _check_distinct(names: Iterable[str], what: str) -> None:
    name, count = Counter(name.casefold() for name in names).most_common(1)[0]
    if count > 1:
        raise HumansError(f'two {what} are called "{name}"; give one of them a "name" of its own')


def _seeds(value: Any) -> Sequence[int]:
    """A count, a list, or a range."""
    if isinstance(value, Mapping):
        ends = _range(value, ("from", "to"), '"seeds"')
        first, last = (values.integer(ends[key], 0, limits.MAX_SEED, f'"{key}" of "seeds"') for key in ("from", "to"))
        return range(min(first, last), max(first, last) + 1)
    if isinstance(value, list | tuple):
        return sorted({values.integer(seed, 0, limits.MAX_SEED, "a seed") for seed in _several(value, '"seeds"')})
    return range(values.integer(value, 1, MAX_ITEMS, 'the number of "seeds"'))


def _range(value: Any, keys: tuple[str, ...], what: str) -> dict[str, Any]:
    entries = values.table(value, keys, what)
    if not {"from", "to"} <= entries.keys():
        raise HumansError(f'the range of {what} needs "from" and "to"')
    return entries


def _settings(value: Any, found: Callable[[str], str]) -> dict[str, tuple[Any, ...] | RandomRange]:
    entries = values.table(value, ("style", *_NUMBERS, *SETTINGS), '"settings"')
    return {name: _choices(name, _with_files(entries[name], found)) for name in sorted(entries)}


def _choices(name: str, value: Any) -> tuple[Any, ...] | RandomRange:
    what = f'"{name}" in "settings"'
    if name == "style" or not isinstance(value, Mapping):
        return tuple(_setting(name, entry) for entry in _several(value, what))
    if name in SETTINGS and not SETTINGS[name].unit:
        raise HumansError(f"{what} is a switch and has no range; give [false, true]")
    ends = _range(value, ("from", "to", "steps"), what)
    low, high = _setting(name, ends["from"]), _setting(name, ends["to"])
    if "steps" not in ends:
        return RandomRange(low, high)
    gaps = values.integer(ends["steps"], 2, MAX_ITEMS, f'"steps" of {what}') - 1
    return tuple(round(low + (high - low) * step / gaps, 9) for step in range(gaps + 1))


def _setting(name: str, value: Any) -> Any:
    if name == "style":
        return parse_job({"style": value}).style
    if name in _NUMBERS:
        return _NUMBERS[name].read(value, f'"{name}" in "settings"')
    if value is None:
        raise HumansError(f'"{name}" in "settings" cannot be null; give a value')
    return checked_gait({name: value}, '"settings"')[name]
