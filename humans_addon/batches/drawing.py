"""What is drawn at random for an item or a body: numbers that are given as ranges, and commands."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..engine import values
from ..engine.errors import HumansError

MOST_COMMANDS = 200
_WHOLE = "seed", "take", "start_frame"
# For each kind of command that can be drawn: how often, and its fields. Speeds are left to the body.
_COMMANDS: dict[str, tuple[float, dict[str, Any]]] = {
    "walk": (4, {"seconds": (1.5, 4.0), "direction": (0, 0, 0, 0, 0, 90, -90, 180)}),
    "run": (2, {"seconds": (2.0, 4.0)}),
    "turn": (3, {"by": (-180.0, 180.0)}),
    "wait": (2, {"seconds": (0.5, 2.5)}),
    "jump": (1, {}),
}


@dataclass(frozen=True)
class RandomRange:
    """A range from which each item draws a value of its own."""

    low: float
    high: float

    def drawn(self, seed: str) -> float:
        value = round(self.low + (self.high - self.low) * random.Random(seed).random(), 6)
        return sorted((self.low, value, self.high))[1]


def drawn(job: Any, seed: str) -> Any:
    """A job's JSON with a number for each range, and with any random commands spelt out."""
    return _resolved(job, seed, lambda span, path: span.drawn(path))


def extremes(job: Any) -> list[Any]:
    """The same with every range at its low end, and at its high end: if both are sound, so is any draw."""
    return [_resolved(job, "", lambda span, _: span.low), _resolved(job, "", lambda span, _: span.high)]


def _resolved(value: Any, path: str, choose: Callable[[RandomRange, str], float]) -> Any:
    if isinstance(value, list):
        return [_resolved(entry, f"{path} {index}", choose) for index, entry in enumerate(value)]
    if not isinstance(value, Mapping):
        return value
    keys = {str(key).lower(): entry for key, entry in value.items()}
    if keys.keys() == {"from", "to"}:
        low, high = (values.number(keys[end], -1e9, 1e9, f'"{end}" of a range') for end in ("from", "to"))
        number = choose(RandomRange(low, high), path)
        return round(number) if path.endswith(_WHOLE) else number
    if path.endswith(" commands") and "random" in keys:
        return _commands(value, random.Random(path))
    return {key: _resolved(entry, f"{path} {str(key).lower()}", choose) for key, entry in value.items()}


def _commands(given: Any, dice: random.Random) -> list[dict[str, Any]]:
    """No kind comes twice in a row, unless there is no other. It ends standing."""
    entries = values.table(given, ("random", "of"), 'random "commands"')
    count = values.integer(entries["random"], 1, MOST_COMMANDS, '"random" of "commands"')
    names = values.sequence(entries.get("of", list(_COMMANDS)), MOST_COMMANDS, '"of" of "commands"')
    if not (kinds := [values.choice(name, tuple(_COMMANDS), '"of" of "commands"') for name in names]):
        raise HumansError(f'"of" of "commands" is empty; choose from {", ".join(_COMMANDS)}')
    commands: list[dict[str, Any]] = []
    for _ in range(count):
        fresh = [kind for kind in kinds if not commands or kind != commands[-1]["do"]] or kinds
        (kind,) = dice.choices(fresh, [_COMMANDS[each][0] for each in fresh])
        fields = _COMMANDS[kind][1].items()
        numbers = {name: round(dice.uniform(*own), 2) if len(own) == 2 else dice.choice(own) for name, own in fields}
        commands.append({"do": kind, **numbers})
    return [*commands, {"do": "stop"}]
