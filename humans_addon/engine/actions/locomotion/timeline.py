"""Plays plans one after the other. Each cross-fades into the next, so a command never shows as a jump.

A stream asks for one frame at a time, and playing a plan takes longer than a frame. So whatever will soon be needed is
begun early, and taken a few stages further on each tick.
"""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...body.body import Body
from ...maths.arrays import Reals
from ...maths.signals import ease
from .plans.plan import Plan
from .playback import Playback, Poses
from .poses.play import play
from .poses.posture import Posture
from .poses.stages import Stages, Task
from .steps.footprints import Edit, edited
from .steps.step import Step
from .travel.travel import SMOOTHING
from .units import NOTICE, RATE

FADE = 16  # ticks
AHEAD = RATE  # ticks played beyond what is asked for, so that a stream need not work on every frame
RESERVE = FADE + 2 * NOTICE  # ticks: with fewer of those left, the next ones are begun
LONGEST = 64 * RATE  # ticks played at once; more would only crowd the processor's cache
MOST_CUES = 16
TAPS = 2  # reading between ticks needs this many on either side
STAGES = 2  # on each tick
FORECAST = 32  # frames of a stream that are posed at once, which takes little longer than one


class Piece(NamedTuple):
    posture: Posture
    plan: Plan  # worked out that far
    steps: list[Step]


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
        self._begun: tuple[Plan, Task[Piece]] | None = None  # the next piece, of this plan
        self._forecast: Poses | None = None
        self._is_cut = False

    def fork(self) -> "Timeline":
        fork = copy.copy(self)
        fork._cues = self._cues.copy()
        fork._pieces = self._pieces.copy()
        fork._steps = self._steps.copy()
        fork._begun = None
        return fork

    def cue(self, tick: int, plan: Plan) -> None:
        self._cues.append((tick, plan))

    def cut_in(self) -> None:
        """Nothing comes before it, so a plan that is cued for its very start needs no fade."""
        self._is_cut = True

    def edit(self, edits: Mapping[int, Edit]) -> None:
        self.edits = edits
        self._begun = None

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
            while self._is_cut and self._cues and self._cues[0][0] < TAPS:
                self.plan = self._cues.pop(0)[1]
        while self._cues and self._cues[0][0] < last + TAPS:  # its first tick is still the old plan's
            self._take_over(last + AHEAD)
        self.plan.check_way(last - SMOOTHING)
        if self._last < last + TAPS:
            self._play_until(last + AHEAD)
        elif self._forecast and 0 < last + 1 - self.read < AHEAD:
            self._work_ahead(last)
        self.read = max(self.read, last + 1)
        return self._playback(first, last)

    def next_pose(self, body: Body, time: float, interval: float) -> Poses:
        """At a time that has been played. The frames that would follow at this interval are posed with it."""
        if self._forecast and (found := self._forecast.at(time)):
            return found
        times = time + interval * np.arange(FORECAST)
        times = times[: max(np.count_nonzero(times * RATE < self._last - TAPS), 1)]
        playback = self._playback(math.floor(time * RATE), math.floor(times[-1] * RATE + 1e-9))
        self._forecast = playback.poses(body, self.plan.build, times)
        return Poses._make(signal[[0]] for signal in self._forecast)

    def forget(self, tick: int) -> None:
        """What lies before this tick."""
        first = tick - TAPS
        del self._pieces[: max(sum(start <= first for start, _ in self._pieces) - 1, 0)]
        del self._steps[: max(sum(step.land * RATE < first for step in self._steps) - 4, 0)]

    def _work_ahead(self, tick: int) -> None:
        first, plan = self._cues[0] if self._cues else (self._last + 1, self.plan)
        if first > tick + RESERVE:
            return
        if not self._begun or self._begun[0] is not plan:  # this frame has had to make that plan, which is enough
            self._begun = plan, Task(self._playing(plan, first, first + AHEAD + FADE))
        elif self._begun[1].advance(STAGES * (tick + 1 - self.read)) and not self._cues:
            self._play_until(first)

    def _playing(self, plan: Plan, first: int, last: int) -> Stages[Piece]:
        since = first - FADE - AHEAD
        plan = plan.covering(since, last)
        steps = edited(plan.steps_between(since, last), self.edits)
        posture = yield from play(replace(plan, steps=steps), first, last, self._living)
        return Piece(posture, plan, steps)

    def _play(self, plan: Plan, first: int, last: int) -> Posture:
        """From `first` on: up to `last`, or as far as was begun."""
        is_begun = self._begun and self._begun[0] is plan
        piece = (self._begun[1] if self._begun and is_begun else Task(self._playing(plan, first, last))).result()
        while self._steps and self._steps[-1].number >= piece.steps[0].number:
            self._steps.pop()
        self._steps += piece.steps
        self._last = first + len(piece.posture.grip) - 1
        self._begun = None if is_begun else self._begun
        self.plan = piece.plan
        return piece.posture

    def _play_until(self, last: int) -> None:
        while self._last < last:
            first = self._last + 1
            self._pieces.append((first, self._play(self.plan, first, min(last, first + LONGEST))))

    def _take_over(self, wanted: int) -> None:
        """Cross-fades to the next plan, and plays that up to the `wanted` tick if no other comes first."""
        first, plan = self._cues.pop(0)
        last = min(wanted, first + LONGEST, *(tick for tick, _ in self._cues[:1]))
        self._play_until(first + FADE)
        old = self._joined(first, first + FADE - 1)
        new = self._play(plan, first, max(first, last) + FADE)
        left = 1 - ease(np.arange(FADE) / FADE)

        def faded(before: Reals, after: Reals) -> Reals:
            after[..., :FADE] += left * (before - after[..., :FADE])
            return after

        while self._pieces and self._pieces[-1][0] >= first:
            self._pieces.pop()
        self._pieces.append((first, Posture.map(faded, old, new)))
        self._forecast = None

    def _playback(self, first: int, last: int) -> Playback:
        return Playback(first - TAPS, self._joined(first - TAPS, last + TAPS), self._steps)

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
