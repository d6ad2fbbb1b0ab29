"""A batch's progress as text: one line that renews itself in a terminal, a line now and then in a log."""

import time
from datetime import timedelta
from typing import Self, TextIO

from ..batches.run import Progress

# Seconds between two lines.
_IN_A_TERMINAL = 0.1
_IN_A_LOG = 2.0


class ProgressBar:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._live = stream.isatty()
        self._start = self._shown = time.monotonic()
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        if self._width:
            print(file=self._stream, flush=True)

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.message:
            print(progress.message, file=self._stream, flush=True)
        elif progress.done == progress.total or now - self._shown > (_IN_A_TERMINAL if self._live else _IN_A_LOG):
            self._shown = now
            line = _line(progress, now - self._start)
            self._width = max(self._width, len(line)) * self._live
            print(line.ljust(self._width), end="\r" if self._live else "\n", file=self._stream, flush=True)


def _line(progress: Progress, seconds: float) -> str:
    left = progress.total - progress.done
    parts = [
        f"{progress.done:,} of {progress.total:,} items",
        progress.skipped and f"{progress.skipped:,} done before",
        progress.failed and f"{progress.failed:,} failed",
        left and progress.written and f"{timedelta(seconds=round(left * seconds / progress.written))} left",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))
