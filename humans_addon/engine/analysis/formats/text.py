"""An inventory as a table for the terminal, as Markdown and as CSV."""

import csv
import io
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..ranges import AXES
from ..unmapped import REASONS, SHOULD_MOVE
from . import wording
from .wording import Inventory, Row

TERMINAL_FAULTS = 20  # a file lists all
TERMINAL_NAMES = 24
_TERMINAL_WIDTH = 120
_MARKS = {"low": "<", "high": ">"}


class _Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    legend: Sequence[str] = ()


def _bones(inventory: Inventory) -> _Table:
    def cells(row: Row) -> list[str]:
        ranges = [f"{row[axis]:.1f}{_MARKS.get((row['grades'] or {}).get(axis, ''), '')}" for axis in AXES]
        theirs = " / ".join(wording.people_range(row, axis) for axis in AXES) if row["people"] else ""
        verdict = row["verdict"] + (f" ({notes.index(row['note']) + 1})" if row["note"] else "")
        return [f"{row['segment']} {row['side']}".strip(), row["bone"], row["moved_by"], *ranges, theirs, verdict]

    rows = [row for group in wording.groups(inventory).values() for row in group]
    notes = list(dict.fromkeys(row["note"] for row in rows if row["note"]))
    marks = f"< and > mark a range below or above people's by more than {wording.TOLERANCE}, whichever is wider."
    legend = [marks] if inventory["is_walk"] else []
    legend += [f"({number}) {note}." for number, note in enumerate(notes, 1)]
    header = ("segment", "bone", "moved by", *AXES, "people", "verdict")
    return _Table(f"Ranges in degrees: {wording.summary(inventory)}", header, list(map(cells, rows)), legend)


def _figures(inventory: Inventory, most_faults: int | None = None) -> Iterator[_Table]:
    yield _Table("Gait", ("figure", "value"), [figure[:2] for figure in wording.gait_figures(inventory)])
    yield _Table("Quality", ("figure", "worst", "limit", "faults"), wording.quality_cells(inventory))
    if faults := [wording.fault_cells(inventory, fault) for fault in inventory["faults"]]:
        shown = faults[:most_faults]
        title = "Faults" if shown == faults else f"The first {len(shown)} of {len(faults)} faults; a file lists all"
        yield _Table(title, ("when", "fault", "limb", "size"), shown)


def terminal_text(inventory: Inventory) -> str:
    lines = [wording.title(inventory), wording.subtitle(inventory), *(f"notice: {n}" for n in inventory["notices"])]
    lines += [*_aligned(_bones(inventory)), "", "Bones that nothing moves" + ": none" * (not inventory["still"])]
    for reason, bones in wording.still_bones(inventory).items():
        shown = bones if reason == SHOULD_MOVE else bones[:TERMINAL_NAMES]
        text = f"{reason} ({len(bones)}): {', '.join(shown)}" + ", ..." * (shown != bones)
        lines += textwrap.wrap(_printable(text), _TERMINAL_WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    lines += [line for table in _figures(inventory, TERMINAL_FAULTS) for line in _aligned(table)]
    return "\n".join(map(_printable, lines))


def _aligned(table: _Table) -> list[str]:
    rows = [[_printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return ["", table.title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), *table.legend]


def _printable(text: str) -> str:
    """With line breaks and a terminal's control codes spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def markdown_text(inventory: Inventory) -> str:
    still = [(each["bone"], each["reason"], REASONS[each["reason"]]) for each in inventory["still"]]
    tables = [_bones(inventory), _Table("Bones that nothing moves", ("bone", "why", "meaning"), still)]
    blocks = [f"# {_literal(wording.title(inventory))}", _literal(wording.subtitle(inventory))]
    blocks += [f"> {_literal(notice)}" for notice in inventory["notices"]]
    for title, header, rows, legend in (*tables, *_figures(inventory)):
        lines = [header, ["---"] * len(header), *([_literal(cell) for cell in row] for row in rows)]
        blocks += [
            f"## {title}",
            "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else "None.",
            *map(_literal, legend),
        ]
    return "\n\n".join([*blocks, inventory["acknowledgement"]]) + "\n"


def _literal(text: str) -> str:
    """Markdown that shows `text` and nothing else: no markup, tag, link or new cell."""
    text = re.sub(r"[\\`*_\[\]|~$#@]|:(?=//)|(?<=www)\.", r"\\\g<0>", _printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def csv_text(inventory: Inventory) -> str:
    """One line for each bone and each whole chain. Every line carries the format's version."""
    bounds = [f"people_{axis}_{end}" for axis in AXES for end in ("low", "high")]
    columns = ["bone", "segment", "side", "moved_by", *AXES, *bounds, "verdict", "note", "still_because", "version"]
    still = {each["bone"]: each["reason"] for each in inventory["still"]}
    rows = [row | {"still_because": still.pop(row["bone"], "")} for row in inventory["bones"]]
    rows += [chain | {"bone": ""} for chain in inventory["chains"]]
    rows += [{"bone": bone, "moved_by": "nothing", "still_because": reason} for bone, reason in still.items()]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in rows:
        theirs = [value for axis in AXES for value in row["people"][axis]] if row.get("people") else []
        cells = row | dict(zip(bounds, theirs, strict=False)) | {"version": inventory["version"]}
        writer.writerow({name: _inert(cell) if isinstance(cell, str) else cell for name, cell in cells.items()})
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text."""
    return f"'{cell}" if re.match(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]", cell) else cell
