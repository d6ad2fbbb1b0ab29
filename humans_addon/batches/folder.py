"""The output folder. An item's record is written after its other files, so an item with a record is complete."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..engine.errors import HumansError
from ..engine.files import check_writable, json_text
from .file import FORMATS
from .work import SUFFIXES, Outcome

VERSION = 1
INDEX = "index.json"
_KIND = "humans batch"
_PART = ".humans-{}.part"  # no search for *.npz finds one, even straight after a kill


class Folder:
    def __init__(self, path: str | Path) -> None:
        """Refuses a folder that cannot take a batch, and touches nothing."""
        self.path = Path(path)
        check_writable(self.path / INDEX)
        if (self.path / INDEX).exists() and self._read(INDEX).get("kind") != _KIND:
            raise HumansError(f"{self.path / INDEX} is not a batch's index and would be replaced; use another folder")

    def begin(self) -> None:
        """Clear what a kill has left, and the index, which is about to be out of date."""
        self._remove([INDEX, *(path.name for path in self.path.glob(_PART.format("*")))])

    def finished(self, name: str, inputs: str) -> dict[str, Any] | None:
        """What the index says of an item's results, if these very inputs have made them and all are still there."""
        record = self._read(f"{name}.json")
        with suppress(OSError, KeyError, TypeError, AttributeError):
            sizes = ((self.path / file).stat().st_size == facts["bytes"] for file, facts in record["files"].items())
            if record["inputs"] == inputs and all(sizes):
                return _summary(record)
        return None

    def keep(self, name: str, inputs: str, outcome: Outcome) -> dict[str, Any]:
        """Replace an item's files, and return what the index says of them."""
        self._remove(f"{name}.{suffix}" for suffix in ("json", *FORMATS, *SUFFIXES.values()))
        if outcome.error:
            return {"error": outcome.error}
        files = {}
        for suffix, data in outcome.files.items():
            self._write(f"{name}.{suffix}", data)
            files[f"{name}.{suffix}"] = {"bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        record = {**outcome.report, "inputs": inputs, "files": files}
        self._write(f"{name}.json", json_text(record).encode())
        return _summary(record)

    def write_index(self, entries: list[dict[str, Any]]) -> dict[str, Any]:
        failed = [entry["name"] for entry in entries if "error" in entry]
        index = {"version": VERSION, "kind": _KIND, "failed": failed, "items": entries}
        self._write(INDEX, json_text(index).encode())
        return index

    def _read(self, name: str) -> Mapping[str, Any]:
        with suppress(OSError, ValueError, RecursionError):
            if isinstance(found := json.loads((self.path / name).read_bytes()), dict):
                return found
        return {}

    def _write(self, name: str, data: bytes) -> None:
        part, final = self.path / _PART.format(os.getpid()), self.path / name
        try:
            final.parent.mkdir(parents=True, exist_ok=True)
            with part.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            part.replace(final)
        except OSError as problem:
            raise _stopped(final, problem) from None
        finally:
            with suppress(OSError):
                part.unlink()

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            try:
                (self.path / name).unlink(missing_ok=True)
            except OSError as problem:
                raise _stopped(self.path / name, problem) from None


def _summary(record: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: record[key] for key in ("digest", "fps", "frames", "seconds", "caption", "notices", "findings", "files")
    }


def _stopped(path: Path, problem: OSError) -> HumansError:
    return HumansError(f"cannot write {path}: {problem.strerror}; mend that, and run the same command to resume")
