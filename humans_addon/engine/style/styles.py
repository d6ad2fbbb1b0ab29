"""Styles: named sets of gait settings, in files, alone or blended."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from .. import values
from ..errors import HumansError, JobError
from ..files import read_json, write_json
from .settings import SETTINGS, Gait

Style: TypeAlias = str | Mapping[str, float]  # a preset or a style file, or several of them with their weights

VERSION = 1
NEUTRAL = "neutral"
PRESETS = Path(__file__).with_name("presets")


def preset_names() -> tuple[str, ...]:
    return tuple(dict.fromkeys((NEUTRAL, *sorted(path.stem for path in PRESETS.glob("*.json")))))


def is_style_file(name: str) -> bool:
    return name.lower().endswith(".json")


def weights_of(style: Style) -> Mapping[str, float]:
    return {style: 1.0} if isinstance(style, str) else style


def style_gait(style: Style) -> Gait:
    """A style's settings. A blend's are the weighted mean, and a switch follows the greater weight."""
    weights = weights_of(style)
    parts = [(weight / sum(weights.values()), _read_style(name)) for name, weight in weights.items() if weight]
    mixed: dict[str, Any] = {}
    for name, setting in SETTINGS.items():
        usual = getattr(Gait(), name)
        mean = usual + sum(share * (gait.get(name, usual) - usual) for share, gait in parts)
        mixed[name] = setting.clamped(mean) if setting.unit else mean > 0.5
    return Gait(**mixed)


def write_style(path: str | Path, gait: Gait) -> None:
    changed = {name: getattr(gait, name) for name in SETTINGS if getattr(gait, name) != getattr(Gait(), name)}
    write_json(path, {"version": VERSION, "gait": changed})


def checked_gait(data: Any, what: str) -> dict[str, float]:
    """Some of the gait settings, each within its range."""
    given = values.table(data, SETTINGS, what)
    return {name: SETTINGS[name].read(value, f'"{name}" in {what}') for name, value in given.items()}


def _read_style(name: str) -> dict[str, float]:
    path = Path(name) if is_style_file(name) else PRESETS / f"{name}.json"
    data = read_json(path, JobError)
    try:
        values.check_version(data, VERSION, "the style")
        return checked_gait(
            values.table(data, ("version", "description", "gait"), "the style").get("gait", {}), '"gait"'
        )
    except HumansError as problem:
        raise JobError(f"{path}: {problem}") from None
