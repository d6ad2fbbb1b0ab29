"""Styles: named sets of gait settings and curves, in files, alone or blended."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from .. import values
from ..errors import HumansError, JobError
from ..files import in_rows, json_text, read_json, whole_file
from .curves import Curves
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
    total = sum(weights.values())
    return _blend(tuple((weight / total, _gait_of(name)) for name, weight in weights.items() if weight))


def _gait_of(name: str) -> Gait:
    """A file may have changed since it was last read, but no preset has."""
    return _read_style(Path(name)) if is_style_file(name) else _preset(name)


@cache
def _preset(name: str) -> Gait:
    return _read_style(PRESETS / f"{name}.json")


@lru_cache(16)
def _blend(parts: tuple[tuple[float, Gait], ...]) -> Gait:
    mixed: dict[str, Any] = {"curves": Curves.blend((share, gait.curves) for share, gait in parts)}
    for name, setting in SETTINGS.items():
        usual = getattr(Gait, name)
        mean = usual + sum(share * (getattr(gait, name) - usual) for share, gait in parts)
        mixed[name] = setting.clamped(mean) if setting.unit else mean > 0.5
    return Gait(**mixed)


def write_style(path: str | Path, gait: Gait, description: str = "") -> None:
    usual = Gait().table()
    changed = {name: value for name, value in gait.table().items() if value != usual[name]}
    data = {"version": VERSION} | ({"description": description} if description else {}) | {"gait": changed}
    with whole_file(path) as part:
        part.write_text(in_rows(json_text(data)), encoding="utf-8")


def checked_gait(data: Any, what: str) -> dict[str, Any]:
    """Some of the gait settings, each within its range, and any curves."""

    def checked(name: str, value: Any) -> Any:
        place = f'"{name}" in {what}'
        return SETTINGS[name].read(value, place) if name in SETTINGS else Curves.read(value, place).table()

    return {name: checked(name, value) for name, value in values.table(data, (*SETTINGS, "curves"), what).items()}


def _read_style(path: Path) -> Gait:
    data = read_json(path, JobError)
    try:
        values.check_version(data, VERSION, "the style")
        gait = values.table(data, ("version", "description", "gait"), "the style").get("gait", {})
        return Gait().changed(checked_gait(gait, '"gait"'))
    except HumansError as problem:
        raise JobError(f"{path}: {problem}") from None
