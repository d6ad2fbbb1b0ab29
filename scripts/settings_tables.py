"""Rewrite the tables of docs/settings.md from the engine's declarations: python scripts/settings_tables.py"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from humans_addon.engine import files  # noqa: E402
from humans_addon.engine.job import limits  # noqa: E402
from humans_addon.engine.job.job import COMMAND_FIELDS  # noqa: E402
from humans_addon.engine.style.settings import SETTINGS, Gait, Setting  # noqa: E402

PAGE = CHECKOUT / "docs" / "settings.md"


def current(page: str) -> str:
    """The page with a fresh table under each `<!-- generated: NAME -->` line."""
    tables = _tables()
    return re.sub(r"(<!-- generated: (\w+) -->\n)(\|.*\n)*", lambda found: found[1] + tables[found[2]], page)


def _tables() -> dict[str, str]:
    gait = [(f"`{name}`", _default(name), _range(item), item.description) for name, item in SETTINGS.items()]
    commands = [(f"`{do}`", ", ".join(f"`{name}`" for name in ("at", *names))) for do, names in COMMAND_FIELDS.items()]
    most = [
        ("Length of a clip", f"{limits.MAX_SECONDS:,.0f} s and {limits.MAX_FRAMES:,} frames"),
        ("Commands; targets", f"{limits.MAX_COMMANDS:,}; {limits.MAX_TARGETS:,}"),
        ("Footprints; styles in a blend", f"{limits.MAX_FOOTPRINTS:,}; {limits.MAX_BLENDED_STYLES}"),
        ("Seed", f"{limits.MAX_SEED:,}"),
        ("A point's coordinates", f"±{limits.MAX_COORDINATE:,.0f}"),
        ("A file's size", f"{files.MAX_BYTES // 1_000_000} MB"),
    ]
    return {
        "job": _numbers(limits.JOB_NUMBERS),
        "commands": _table(("`do`", "Fields"), commands),
        "fields": _numbers(limits.COMMAND_NUMBERS),
        "targets": _numbers(limits.TARGET_NUMBERS),
        "gait": _table(("Setting", "Default", "Range", "Meaning"), gait),
        "limits": _table(("What", "At most"), most),
    }


def _default(name: str) -> str:
    value = getattr(Gait(), name)
    return f"{value:g}" if SETTINGS[name].unit else str(value).lower()


def _range(setting: Setting) -> str:
    unit = "" if setting.unit == "factor" else f" {setting.unit}"
    return f"{setting.low:,g} to {setting.high:,g}{unit}" if setting.unit else "true or false"


def _numbers(declared: dict[str, Setting]) -> str:
    rows = [(f"`{name}`", _range(setting), setting.description) for name, setting in declared.items()]
    return _table(("Field", "Range", "Meaning"), rows)


def _table(heads: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, ("---",) * len(heads), *rows))


if __name__ == "__main__":
    PAGE.write_text(current(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
