"""Plays the director's plans one after the other. Each fades into the next, so a command never shows as a jump."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...maths.arrays import Array
from ...maths.signals import ease
from .plans.director import Director
from .poses.posture import Posture, play
from .steps.footprints import Edit, edited
from .steps.step import Step
from .travel.travel import SMOOTHING
from .units import RATE

FADE = 16  # ticks
AHEAD = RATE  # ticks played beyond what is asked for, so that a stream need not work on every frame
LONGEST = 64 * RATE  # ticks played at once; more would only crowd the processor's cache
_TAPS = 2  # reading between ticks needs this many on either side


@dataclass(frozen=True, eq=False)
class Played:
    first: int
    posture: Posture
    steps: list[Step]

    @property
    def count(self) -> int:
        return len(self.posture.grip)


class Timeline:
    def __init__(self, director: Director, living: bool, edits: Mapping[int, Edit]) -> None:
        self.director, self._living, self._edits = director, living, edits
        self._pieces: list[tuple[int, Posture]] = []  # each holds from its first tick until the next piece's
        self._steps: list[Step] = []
        self._last = -_TAPS - 1  # the last tick played
        self._done = 0  # no plan may take over before this tick: what leads up to it has been read

    def between(self, first: int, last: int) -> Played:
        """The ticks from `first` to `last`. What lies before `first` is forgotten."""
        director = self.director
        while (change := director.next_change()) is not None and change <= last + _TAPS:
            change = max(change, self._done, director.plan.start)
            self._check_way(change)
            self._play_until(change + FADE)
            before = director.plan
            director.change(change)
            if director.plan is not before:
                after = director.next_change()
                self._take_over(change, max(change, min(last + AHEAD, change + LONGEST, after or last + AHEAD)) + FADE)
        self._check_way(last - SMOOTHING)
        if self._last < last + _TAPS:
            self._play_until(last + AHEAD)
        self._done = last + 1
        return self._gathered(first - _TAPS, last + _TAPS)

    def _check_way(self, tick: int) -> None:
        """Only a barrier that the body gets to is an error: a later command may turn it away in time."""
        if (barrier := self.director.plan.barrier) and barrier[0] <= tick:
            raise barrier[1]

    def _play(self, first: int, last: int) -> Posture:
        plan = self.director.plan = self.director.plan.covering(min(first, self._last - FADE) - AHEAD, last)
        steps = edited(plan.steps_between(min(first, self._last - FADE) - AHEAD, last), self._edits)
        while self._steps and self._steps[-1].number >= steps[0].number:
            self._steps.pop()
        self._steps += steps
        self._last = last
        return play(replace(plan, steps=steps), first, last, self._living)

    def _play_until(self, last: int) -> None:
        while self._last < last:
            first = self._last + 1
            self._pieces.append((first, self._play(first, min(last, first + LONGEST))))

    def _take_over(self, first: int, last: int) -> None:
        old, new = self._joined(first, first + FADE - 1), self._play(first, last)
        left = 1 - ease(np.arange(FADE) / FADE)

        def faded(before: Array, after: Array) -> Array:
            after[..., :FADE] += left * (before - after[..., :FADE])
            return after

        while self._pieces and self._pieces[-1][0] >= first:
            self._pieces.pop()
        self._pieces.append((first, Posture.map(faded, old, new)))

    def _joined(self, first: int, last: int) -> Posture:
        parts: list[Posture] = []
        for start, posture in reversed(self._pieces):
            if start <= last:
                cut = slice(max(first - start, 0), last + 1 - start)
                parts.append(Posture.map(lambda signal, cut=cut: signal[..., cut], posture))
                last = start - 1
            if last < first:
                break
        return parts[0] if len(parts) == 1 else Posture.map(lambda *all: np.concatenate(all[::-1], axis=-1), *parts)

    def _gathered(self, first: int, last: int) -> Played:
        del self._pieces[: sum(start <= first for start, _ in self._pieces) - 1]
        del self._steps[: max(sum(step.land * RATE < first for step in self._steps) - 4, 0)]
        return Played(first, self._joined(first, last), self._steps)
