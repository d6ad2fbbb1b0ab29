"""The order of a job's commands, and when each starts."""

from collections.abc import Iterable, Sequence

from .job import Command


def in_order(commands: Sequence[Command]) -> tuple[Command, ...]:
    """Timed commands sorted by time, each still followed by the untimed ones that wait for it."""
    starts, start = [], -1.0
    for command in commands:
        start = start if command.at is None else command.at
        starts.append(start)
    return tuple(commands[index] for index in sorted(range(len(commands)), key=starts.__getitem__))


def start_times(commands: Sequence[Command], events: Iterable[tuple[float, str]]) -> list[tuple[float, Command]]:
    """Each command with its time. An untimed one takes that of its event in a bake, and is left out if it has none."""
    unclaimed, started, clock = sorted(events), [], 0.0
    for number, command in enumerate(in_order(commands)):
        clock = clock if command.at is None else command.at
        event = next((event for event in unclaimed if event[1] == command.do and event[0] >= clock - 1e-3), None)
        if event:
            unclaimed.remove(event)
            clock = event[0] if command.at is None else clock
        if event or command.at is not None or number == 0:
            started.append((clock, command))
    return started
