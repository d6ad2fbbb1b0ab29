"""Keeps Blender off the terminal, and our own words on it."""

import ctypes
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TextIO


@contextmanager
def silence() -> Iterator[TextIO]:
    """Drop whatever Blender and its importers print, from C as well as from Python. Yields the real error stream."""
    _flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    with Path(os.devnull).open("wb") as nowhere:
        for stream in kept:
            os.dup2(nowhere.fileno(), stream)
    try:
        with (
            open(kept[2], "w", closefd=False, errors="backslashreplace") as terminal,
            redirect_stdout(io.StringIO()),  # a Windows console's own streams fail once their descriptors have moved
            redirect_stderr(io.StringIO()),
        ):
            yield terminal
    finally:
        _flush()
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)


def say(text: str, stream: TextIO) -> None:
    """Print, even where the terminal's encoding lacks a letter of someone's name."""
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
