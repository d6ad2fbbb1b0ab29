"""The order of a job's commands, and when each starts."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from .job import Command

_EARLY = 1e-3  # seconds by which a command's event may come before its time


class CommandQueue:
    """The commands that are still to come, `in_order`."""

    def __init__(self, commands: Iterable[Command]) -> None:
        self._commands = deque(commands)

    @property
    def follower(self) -> Command | None:
        """The next command, if it waits for the current one."""
        return self._commands[0] if self._commands and self._commands[0].at is None else None

    @property
    def timed(self) -> Command | None:
        """The first that has a time of its own."""
        return next((command for command in self._commands if command.at is not None), None)

    def __len__(self) -> int:
        return len(self._commands)

    def pop(self) -> Command:
        return self._commands.popleft()

    def copy(self) -> "CommandQueue":
        return CommandQueue(self._commands)

    def interject(self, command: Command) -> None:
        """Queue a timed command ahead of all that are due after it."""
        later = (index for index, other in enumerate(self._commands) if (other.at or 0) > (command.at or 0))
        self._commands.insert(next(later, len(self._commands)), command)

    def postpone(self, time: float) -> list[Command]:
        """Makes the commands that are due before this time wait their turn, and returns them as they were."""
        early = [command for command in self._commands if command.at is not None and command.at < time]
        self._commands = deque(replace(each, at=None) if each in early else each for each in self._commands)
        return early


def in_order(commands: Sequence[Command]) -> tuple[Command, ...]:
    """Timed commands sorted by time, each still followed by the untimed ones that wait for it."""
    return tuple(commands[index] for index in _order(commands))


def _order(commands: Sequence[Command]) -> list[int]:
    starts = []
    start = -1.0
    for command in commands:
        start = start if command.at is None else command.at
        starts.append(start)
    return sorted(range(len(commands)), key=starts.__getitem__)


def start_times(commands: Sequence[Command], events: Iterable[tuple[float, str]]) -> list[tuple[float, Command]]:
    """Each command with its time. An untimed one takes that of its event in a bake, and is left out if it has none."""
    spans = zip(spans_of(commands, events), commands, strict=True)
    started = [(span[0] if each.at is None else each.at, each) for span, each in spans if span]
    return sorted(started, key=lambda entry: entry[0])


def spans_of(commands: Sequence[Command], events: Iterable[Sequence[Any]]) -> list[tuple[float, float | None] | None]:
    """When each starts and ends, as far as that is known. A command's event is its time, its kind and maybe its end."""
    events = sorted(events, key=lambda event: event[0])
    unclaimed = list(range(len(events)))
    spans: list[tuple[float, float | None] | None] = [None] * len(commands)
    clock = 0.0
    for count, index in enumerate(_order(commands)):
        command = commands[index]
        clock = clock if command.at is None else command.at
        found = next((i for i in unclaimed if events[i][1] == command.do and events[i][0] >= clock - _EARLY), None)
        if found is not None:
            unclaimed.remove(found)
            start, _, *done = events[found]
            ends = [*done, *(event[0] for event in events[found + 1 : found + 2])]
            spans[index] = start, min(ends) if done else None
            clock = start if command.at is None else clock
        elif command.at is not None or count == 0:
            spans[index] = clock, None
    return spans
