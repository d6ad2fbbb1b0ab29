"""The batch file: from JSON to a checked `Batch`."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..engine import values
from ..engine.errors import HumansError
from ..engine.files import read_json
from ..engine.job import limits
from ..engine.job.file import parse_job, read_job
from ..engine.job.job import Job
from ..engine.style.settings import SETTINGS
from ..engine.style.styles import checked_gait

VERSION = 1
MAX_ITEMS = 1_000_000
FORMATS = ("npz", "bvh", "glb")
MANNEQUIN = "mannequin"

_NUMBERS = {"speed": limits.COMMAND_NUMBERS["speed"]} | {name: limits.JOB_NUMBERS[name] for name in ("seconds", "fps")}
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Source:
    """Where a character comes from: a file, the proportions of an average body, or else the mannequin."""

    name: str
    file: Path | None = None
    armature: str | None = None
    mapping: str | None = None
    leg: float | None = None


@dataclass(frozen=True)
class Span:
    """A range from which each item draws a value of its own."""

    low: float
    high: float


@dataclass(frozen=True)
class Batch:
    characters: tuple[Source, ...]
    jobs: Mapping[str, Job]
    seeds: Sequence[int] | None  # None: each job's own
    settings: Mapping[str, tuple[Any, ...] | Span]
    formats: tuple[str, ...]

    @property
    def size(self) -> int:
        choices = math.prod(len(given) for given in self.settings.values() if not isinstance(given, Span))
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
    entries = values.table(data, ("version", "characters", "jobs", "seeds", "settings", "formats"), "the batch")
    found = partial(_found, Path(folder))
    formats = {_format(entry) for entry in _several(entries.get("formats", "npz"), '"formats"')}
    batch = Batch(
        characters=_characters(_several(entries.get("characters", MANNEQUIN), '"characters"'), found),
        jobs=_jobs(_several(entries.get("jobs", {}), '"jobs"'), found),
        seeds=_seeds(entries["seeds"]) if "seeds" in entries else None,
        settings=_settings(entries.get("settings", {}), found),
        formats=tuple(name for name in FORMATS if name in formats or name == "npz"),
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


def _characters(entries: list[Any], found: Callable[[str], str]) -> tuple[Source, ...]:
    sources = [_source(entry, f"character {number}", found) for number, entry in enumerate(entries, 1)]
    _check_distinct((source.name for source in sources), "characters")
    return tuple(sources)


def _source(entry: Any, what: str, found: Callable[[str], str]) -> Source:
    given = values.table(
        {"file": entry} if isinstance(entry, str) else entry, ("file", "armature", "mapping", "leg", "name"), what
    )
    texts = {key: values.text(value, f'"{key}" of {what}') for key, value in given.items() if key != "leg"}
    if ("file" in given) == ("leg" in given):
        raise HumansError(f'{what} needs either "file" or "leg", as in {{"file": "hero.fbx"}}')
    if "leg" in given:
        leg = values.number(given["leg"], 0.1, 5.0, f'"leg" of {what}')
        return Source(_name(texts.get("name", f"leg{1000 * leg:.0f}")), leg=leg)
    file = None if values.spelling(texts["file"], [MANNEQUIN]) else Path(found(texts["file"]))
    name = "-".join(filter(None, (file.stem if file else MANNEQUIN, texts.get("armature"))))
    mapping = found(texts["mapping"]) if "mapping" in texts else None
    return Source(_name(texts.get("name", name)), file, texts.get("armature"), mapping)


def _jobs(entries: list[Any], found: Callable[[str], str]) -> dict[str, Job]:
    jobs = [_job(entry, number, found) for number, entry in enumerate(entries, 1)]
    _check_distinct((name for name, _ in jobs), "jobs")
    return dict(jobs)


def _job(entry: Any, number: int, found: Callable[[str], str]) -> tuple[str, Job]:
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
        return _name(texts.get("name", path.stem)), read_job(path)
    try:
        return _name(texts.get("name", f"job{number}")), parse_job(_with_files(rest, found))
    except HumansError as problem:
        raise HumansError(f"job {number}: {problem}") from None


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


def _settings(value: Any, found: Callable[[str], str]) -> dict[str, tuple[Any, ...] | Span]:
    entries = values.table(value, ("style", *_NUMBERS, *SETTINGS), '"settings"')
    return {name: _choices(name, _with_files(entries[name], found)) for name in sorted(entries)}


def _choices(name: str, value: Any) -> tuple[Any, ...] | Span:
    what = f'"{name}" in "settings"'
    if name == "style" or not isinstance(value, Mapping):
        return tuple(_setting(name, entry) for entry in _several(value, what))
    if name in SETTINGS and not SETTINGS[name].unit:
        raise HumansError(f"{what} is a switch and has no range; give [false, true]")
    ends = _range(value, ("from", "to", "steps"), what)
    low, high = _setting(name, ends["from"]), _setting(name, ends["to"])
    if "steps" not in ends:
        return Span(low, high)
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
