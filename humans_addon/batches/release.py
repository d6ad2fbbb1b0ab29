"""Tells releases apart by their code, so that one data set never mixes the motions of two."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def release() -> str:
    engine = Path(__file__).parents[1] / "engine"
    files = sorted((path for path in engine.rglob("*") if path.suffix in (".py", ".json")), key=Path.as_posix)
    # As text, since a checkout on Windows may have other line endings.
    return hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in files).encode()).hexdigest()


def file_digest(path: str) -> str:
    with suppress(OSError), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return path
