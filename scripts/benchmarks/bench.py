"""What every section shares: the character, the clock and the table's rows."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from humans_addon import api
from humans_addon.blender.files import open_empty

_seeds = count(1)


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    result: str
    goal: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met if self.met is None else bool(self.met)]
        return f"| {' | '.join((self.measure, self.figures, self.result, self.goal, verdict))} |"


@dataclass(frozen=True)
class Bench:
    character: Path | None
    repeats: int
    clock: Callable[[], float]

    @property
    def elapsed(self) -> "Bench":
        """For work of which other processes do a part."""
        return replace(self, clock=time.perf_counter)

    def open(self) -> Any:
        """The character's armature, in a file of its own."""
        if self.character is None:
            open_empty()
            return api.add_mannequin()
        api.open_character(self.character)
        return api.find_armature()

    def time(self, run: Callable[[], Any]) -> float:
        gc.collect()
        start = self.clock()
        run()
        return self.clock() - start

    def race(self, *runs: Callable[[], Any], repeats: int | None = None) -> list[float]:
        """Each one's median seconds. They take turns, so that the machine's moods hit all alike."""
        laps = [[self.time(run) for run in runs] for _ in range(min(repeats or self.repeats, self.repeats))]
        return [median(times) for times in zip(*laps, strict=True)]


def walk(seconds: float = 60.0) -> dict[str, Any]:
    """A job that has never been baked before."""
    seed = next(_seeds)
    return {"seconds": seconds, "fps": 30, "seed": seed, "commands": [{"do": "walk", "speed": 1.2 + seed / 1e4}]}


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
