"""An inventory as a file. Bone names come from strangers' files, so every format keeps them as plain text."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...files import check_output, json_text, whole_file
from .page import html_page
from .text import csv_text, markdown_text

WRITERS: dict[str, Callable[[dict[str, Any]], str]] = {
    ".json": json_text,
    ".csv": csv_text,
    ".md": markdown_text,
    ".html": html_page,
}


def write_inventory(inventory: dict[str, Any], *paths: str | Path) -> None:
    """Write each file in the format of its suffix: all of them, or none."""
    for path in paths:
        check_output(path, WRITERS)
    with ExitStack() as files:
        for path in paths:
            text = WRITERS[Path(path).suffix.lower()](inventory)
            files.enter_context(whole_file(path)).write_bytes(text.encode("utf-8", "backslashreplace"))
