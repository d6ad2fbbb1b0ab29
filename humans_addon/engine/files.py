"""Reading files as people save them, and writing files that appear whole or not at all."""

import json
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from . import values
from .errors import HumansError

MAX_BYTES = 16_000_000

_SYNTAX_HINTS = (
    (re.compile(r"\s*(//|/\*|#)"), "JSON has no comments"),
    (re.compile(r"\s*['\u2018\u2019\u201c\u201d]"), 'text needs straight double quotes (")'),
    (re.compile(r",?\s*[\]}]"), "look for a comma with nothing after it, or a bracket that does not match"),
    (re.compile(r"\s*```"), "remove the lines of backticks around it"),
    (re.compile(r"\s*$"), "the file is empty, or ends too early"),
)


def read_json(path: str | Path, error: type[HumansError] = HumansError) -> Any:
    """The value in a JSON file. Whatever is wrong with the file is raised as `error`."""
    try:
        return json.loads(_read(Path(path)), object_pairs_hook=_without_repeats)
    except OSError as problem:
        raise error(f"cannot read {path}: {problem.strerror}; check the path") from None
    except json.JSONDecodeError as problem:
        raise error(f"{path}, line {problem.lineno}, column {problem.colno}: {_explain(problem)}") from None
    except UnicodeDecodeError:
        raise error(f"{path} is not Unicode text; save it as UTF-8") from None
    except RecursionError:
        raise error(f"{path} is nested too deeply; look for unclosed brackets") from None
    except ValueError as problem:
        raise error(f"{path}: {problem}") from None


def write_json(path: str | Path, value: Any) -> None:
    with whole_file(path) as part:
        part.write_text(json_text(value), encoding="utf-8")


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def in_rows(text: str) -> str:
    """Indented JSON with each list of numbers on one line."""
    return re.sub(r"\[\n[-+\d\s.,e]*\]", lambda row: json.dumps(json.loads(row[0])), text)


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """A path to write to, with the same folder and suffix. It takes the place of `path` if the block succeeds."""
    check_writable(path)
    final = Path(path).resolve()
    part = final.with_name(f".part-{secrets.token_hex(6)}{Path(path).suffix.lower()}")
    created = [folder for folder in final.parents if not folder.exists()]
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield part
        _move_into_place(part, final)
    except OSError as problem:
        raise HumansError(f"cannot write {path}: {problem.strerror}; free some space or choose another path") from None
    finally:
        with suppress(OSError):
            part.unlink()
        for folder in created:
            with suppress(OSError):  # it stays if the file has arrived in it
                folder.rmdir()


def check_writable(path: str | Path) -> None:
    """Refuse a path that `whole_file` could not write, without touching anything. Missing folders are no obstacle."""
    try:
        obstacle = _obstacle(Path(path).resolve())
    except (OSError, RuntimeError, ValueError) as problem:
        obstacle = getattr(problem, "strerror", None) or str(problem)
    if obstacle:
        raise HumansError(f"cannot write {path}: {obstacle}; choose another path")


def _obstacle(path: Path) -> str | None:
    if path.exists() and not path.is_file():
        return "it is a folder" if path.is_dir() else "it is not an ordinary file"
    if path.exists() and not os.access(path, os.W_OK):
        return "it is read-only"
    folder = next(folder for folder in path.parents if folder.exists())
    if not folder.is_dir():
        return f"{folder} is not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"the folder {folder} is read-only"


def _move_into_place(part: Path, final: Path) -> None:
    with part.open("rb+") as file:
        os.fsync(file.fileno())
    if final.exists():
        shutil.copymode(final, part)
    part.replace(final)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES // 1_000_000} MB; check that it is the right file")
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f'"{repeated}" is given twice in one object; keep one')
    return table


def _explain(problem: json.JSONDecodeError) -> str:
    hints = (hint for pattern, hint in _SYNTAX_HINTS if pattern.match(problem.doc, problem.pos))
    return f"not valid JSON: {next(hints, problem.msg[0].lower() + problem.msg[1:].removesuffix(' at'))}"


def check_suffix(path: str | Path, suffixes: Collection[str], verb: str) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise HumansError(f"cannot {verb} {path}: its name must end in {values.listed(suffixes, 'or')}")
    return suffix


def check_output(path: str | Path, suffixes: Collection[str]) -> None:
    check_suffix(path, suffixes, "write")
    check_writable(path)
