"""Plays plans one after the other. Each cross-fades into the next, so a command never shows as a jump."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...maths.arrays import Reals
from ...maths.signals import ease
from .plans.plan import Plan
from .poses.play import play
from .poses.posture import Posture
from .steps.footprints import Edit, edited
from .steps.step import Step
from .travel.travel import SMOOTHING
from .units import RATE

FADE = 16  # ticks
AHEAD = RATE  # ticks played beyond what is asked for, so that a stream need not work on every frame
LONGEST = 64 * RATE  # ticks played at once; more would only crowd the processor's cache
MOST_CUES = 16
TAPS = 2  # reading between ticks needs this many on either side


@dataclass(frozen=True, eq=False)
class Playback:
    first: int
    posture: Posture
    steps: list[Step]

    @property
    def count(self) -> int:
        return len(self.posture.grip)


class Timeline:
    def __init__(self, plan: Plan, living: bool) -> None:
        self.plan = plan  # the one that is being played
        self.edits: Mapping[int, Edit] = {}
        self.read = 0  # no plan may take over before this tick: what leads up to it has been read
        self._living = living
        self._cues: list[tuple[int, Plan]] = []  # the plans to come, each with the tick at which it takes over
        self._pieces: list[tuple[int, Posture]] = []  # each holds from its first tick until the next piece's
        self._steps: list[Step] = []
        self._last = -TAPS - 1  # the last tick played

    def fork(self) -> "Timeline":
        fork = copy.copy(self)
        fork._cues = self._cues.copy()
        fork._pieces = self._pieces.copy()
        fork._steps = self._steps.copy()
        return fork

    def cue(self, tick: int, plan: Plan) -> None:
        self._cues.append((tick, plan))

    def is_on(self, plan: Plan) -> bool:
        return plan is self.plan and not self._cues

    def ends_on(self, plan: Plan) -> bool:
        return plan is (self._cues[-1][1] if self._cues else self.plan)

    def catch_up(self) -> None:
        """Plays the oldest plans if many wait, since a posture takes less memory than its plan."""
        while len(self._cues) > MOST_CUES:
            self._take_over(self._cues[1][0])

    def between(self, first: int, last: int) -> Playback:
        """The ticks from `first` to `last`."""
        if not self._pieces:
            self._last = min(self._last, first - TAPS - 1)
        while self._cues and self._cues[0][0] <= last + TAPS:
            self._take_over(last + AHEAD)
        self.plan.check_way(last - SMOOTHING)
        if self._last < last + TAPS:
            self._play_until(last + AHEAD)
        self.read = max(self.read, last + 1)
        return Playback(first - TAPS, self._joined(first - TAPS, last + TAPS), self._steps)

    def forget(self, tick: int) -> None:
        """What lies before this tick."""
        first = tick - TAPS
        del self._pieces[: max(sum(start <= first for start, _ in self._pieces) - 1, 0)]
        del self._steps[: max(sum(step.land * RATE < first for step in self._steps) - 4, 0)]

    def _play(self, first: int, last: int) -> Posture:
        since = min(first, self._last - FADE) - AHEAD
        plan = self.plan = self.plan.covering(since, last)
        steps = edited(plan.steps_between(since, last), self.edits)
        while self._steps and self._steps[-1].number >= steps[0].number:
            self._steps.pop()
        self._steps += steps
        self._last = last
        return play(replace(plan, steps=steps), first, last, self._living)

    def _play_until(self, last: int) -> None:
        while self._last < last:
            first = self._last + 1
            self._pieces.append((first, self._play(first, min(last, first + LONGEST))))

    def _take_over(self, wanted: int) -> None:
        """Cross-fades to the next plan, and plays that up to the `wanted` tick if no other comes first."""
        first, plan = self._cues.pop(0)
        last = min(wanted, first + LONGEST, *(tick for tick, _ in self._cues[:1]))
        self._play_until(first + FADE)
        old = self._joined(first, first + FADE - 1)
        self.plan = plan
        new = self._play(first, max(first, last) + FADE)
        left = 1 - ease(np.arange(FADE) / FADE)

        def faded(before: Reals, after: Reals) -> Reals:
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
