"""Values as people type them: any letter case, numbers in quotes, and the nearest name for a slip.

Each function takes `what`, the name by which the user knows the value, and puts it in its `HumansError`.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import HumansError

_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_MOST_LISTED = 24
_NTSC = 1.001
_RATE_ROUNDING = 0.005  # frames a second
_LEAST_LIKENESS = 0.65  # of a slip to the name that is suggested, as `difflib` measures it
_MOST_COMPARED = 200  # letters
_MOST_SHOWN = 40  # letters


def table(value: Any, keys: Collection[str], what: str) -> dict[str, Any]:
    """An object's entries under the spelling of `keys`. A null counts as left out."""
    if not isinstance(value, Mapping):
        raise HumansError(f"{what} must be an object in {{braces}}, not {shown(value)}")
    entries: dict[str, Any] = {}
    for key, entry in value.items():
        name = spelling(key, keys)
        if name is None:
            raise HumansError(f"{what} has an unknown key {shown(key)}; {suggestion(str(key), keys)}")
        if name in entries:
            raise HumansError(f'{what} gives "{name}" twice; keep one')
        entries[name] = entry
    return {name: entry for name, entry in entries.items() if entry is not None}


def sequence(value: Any, most: int, what: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise HumansError(f"{what} must be a list in [brackets], not {shown(value)}")
    if len(value) > most:
        raise HumansError(f"{what} has {len(value):,} entries; the limit is {most:,}")
    return list(value)


def choice(value: Any, names: Collection[str], what: str) -> str:
    name = spelling(value, names)
    if name is None:
        raise HumansError(f"{what} cannot be {shown(value)}; {suggestion(str(value), names)}")
    return name


def text(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip() or re.search("[\0\ud800-\udfff]", value):
        raise HumansError(f"{what} must be a name in quotes, not {shown(value)}")
    return value


def number(value: Any, low: float, high: float, what: str) -> float:
    amount = _as_float(value)
    if amount is None:
        hint = "; write decimals with a point" if isinstance(value, str) and "," in value else ""
        raise HumansError(f"{what} must be a number, not {shown(value)}{hint}")
    if not low <= amount <= high:
        problem = "NaN" if math.isnan(amount) else f"negative ({amount:g})" if amount < 0 <= low else f"{amount:.10g}"
        raise HumansError(f"{what} is {problem}; give a number from {low:g} to {high:.10g}")
    return amount + 0.0  # never -0.0


def integer(value: Any, low: int, high: int, what: str) -> int:
    amount = number(value, low, high, what)
    if not amount.is_integer():
        raise HumansError(f"{what} must be a whole number, not {amount:g}")
    return int(amount)


def exact_rate(fps: float) -> float:
    """23.976, 23.98, 29.97 and their kin stand for a whole rate over 1.001."""
    whole = round(fps * _NTSC)
    return whole / _NTSC if whole % 6 == 0 and abs(fps - whole / _NTSC) < _RATE_ROUNDING else fps


def switch(value: Any, what: str) -> bool:
    word = str(value).strip().lower().removesuffix(".0")
    if word not in _SWITCHES:
        raise HumansError(f"{what} must be true or false, not {shown(value)}")
    return _SWITCHES[word]


def check_version(value: Any, newest: int, what: str) -> None:
    """Refuse an object from a later release. Call this first: such an object may hold keys that we do not know."""
    for key, entry in value.items() if isinstance(value, Mapping) else ():
        if spelling(key, ["version"]) and entry is not None:
            version = integer(entry, 1, 2**31 - 1, f'"version" of {what}')
            if version > newest:
                raise HumansError(f"{what} has version {version}, but this release reads up to {newest}; update Humans")


def spelling(value: Any, names: Collection[str]) -> str | None:
    """The one of `names` that `value` spells, whatever its letter case and separators."""
    if not isinstance(value, str):
        return None
    if value in names:
        return value
    return next((name for name in names if _folded(name) == _folded(value)), None)


def same_name(name: str, names: Collection[str]) -> str | None:
    """Among names that the user gave: this very one, or else the only one that differs just in letter case."""
    matches = [name] if name in names else [other for other in names if other.casefold() == name.casefold()]
    return matches[0] if len(matches) == 1 else None


def suggestion(word: str, names: Collection[str]) -> str:
    """The way out of a wrong name: the nearest right one, else all of them."""
    folded = {_folded(name): name for name in names}
    if nearest := get_close_matches(_folded(word[:_MOST_COMPARED]), folded, n=1, cutoff=_LEAST_LIKENESS):
        return f'did you mean "{folded[nearest[0]]}"?'
    if not names:
        return "there is none to choose from"
    return f"choose from {', '.join(list(names)[:_MOST_LISTED])}{', ...' * (len(names) > _MOST_LISTED)}"


def listed(words: Collection[str], conjunction: str) -> str:
    """Such as "a, b or c"."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def shown(value: Any) -> str:
    """A value as a short piece of a one-line message."""
    if isinstance(value, Mapping | list | tuple):
        return "an object" if isinstance(value, Mapping) else "a list"
    if isinstance(value, str):
        return f'"{repr(value[:_MOST_SHOWN])[1:-1]}{"..." * (len(value) > _MOST_SHOWN)}"'
    return "null" if value is None else str(value).lower()[:_MOST_SHOWN]


def _folded(name: str) -> str:
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name)).casefold()


def _as_float(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        return None
    if isinstance(value, np.floating):
        value = str(value)  # a float32's 1.2 means 1.2
    try:
        return float(value.replace("\u2212", "-") if isinstance(value, str) else value)
    except OverflowError:
        return math.inf if isinstance(value, Integral) and int(value) > 0 else -math.inf
    except ValueError:
        return None
