"""The looks and the targets that belong to commands, and so get their times only as those start and end."""

import math
from dataclasses import replace
from typing import NamedTuple

from ..job.job import Command, Target
from .aims import span

_GLANCE = 0.55  # seconds in which a look gets to its target


class Look(NamedTuple):
    target: Target
    shoulder: float  # 1 to look back over the left, and -1 the right


class Cues:
    def __init__(self) -> None:
        self.looks: list[Look] = []
        self._timed: list[Target] = []
        self._lasting: list[Target] = []  # as long as the latest command
        self._done = math.inf  # when that is

    @property
    def targets(self) -> tuple[Target, ...]:
        end = None if self._done == math.inf else self._done
        return (*self._timed, *(replace(each, end=end) for each in self._lasting if each.start <= self._done))

    def begin(self, command: Command, now: float, shoulder: float) -> None:
        """A look is held until the next one has taken over. A target sets out no sooner than its command."""
        if self.looks and ((end := self.looks[-1].target.end) is None or end > now - 1e-9):
            self._end_look(now + _GLANCE * (command.look is not None))
        if command.look is not None:
            self.looks.append(Look(Target("head", command.look, now + _GLANCE, fade=_GLANCE), shoulder))
        self._done = min(self._done, now)
        self._timed = list(self.targets)
        self._lasting = []
        self._done = math.inf
        for target in command.targets:
            start = now + max(target.start, target.fade)
            if target.end is None:
                self._lasting.append(replace(target, start=start))
            else:
                self._timed.append(replace(target, start=start, end=max(now + target.end, start)))

    def finish(self, command: Command, done: float) -> None:
        """Of the latest command, where that ends by itself."""
        self._done = done
        if command.look is not None:
            self._end_look(done)

    def forget(self, time: float) -> None:
        self.looks = [each for each in self.looks if span(each.target)[1] > time]
        self._timed = [each for each in self._timed if span(each)[1] > time]

    def _end_look(self, end: float) -> None:
        target, shoulder = self.looks[-1]
        self.looks[-1] = Look(replace(target, end=end), shoulder)
