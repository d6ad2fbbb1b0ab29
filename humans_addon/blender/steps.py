"""Long work as a generator of short steps, so that the same code runs at once or behind a live interface.

A step yields None where it may pause, or the share that is done, or `Work` that needs no Blender, whose result is sent
back to it.
"""

import time
from collections.abc import Generator
from typing import Any, Generic, TypeAlias, TypeVar

from ..engine.errors import HumansError
from ..worker import DIED, DiedError, Progress, Work, Worker

Result = TypeVar("Result")
Steps: TypeAlias = Generator[Work | float | None, Any, Result]

# Seconds.
_SLICE = 0.02  # of steps between two redraws
_LONGEST_SLICE = 0.2  # where redraws are slow anyway
_PATIENCE = 1.0  # that a user would wait for a stale result

_REDRAWS_TO_WORK = 3  # the time between two slices, against that of a slice

_idle: list[Worker] = []  # one is kept, since starting it takes longer than most plans


def finish(steps: Steps[Result], progress: Progress | None = None) -> Result:
    """Take all the steps now, in this process."""
    hear = progress or (lambda share: None)
    sent = None
    try:
        while True:
            step = steps.send(sent)
            sent = step(hear) if callable(step) else None
            if isinstance(step, float):
                hear(step)
    except StopIteration as end:
        return end.value
    finally:
        steps.close()


def dismiss_worker() -> None:
    while _idle:
        _idle.pop().stop()


class Background(Generic[Result]):
    """Takes a few steps at each call of `advance`. What needs no Blender runs in a child process meanwhile."""

    result: Result

    def __init__(self, steps: Steps[Result]) -> None:
        self.share = 0.0
        self._steps = steps
        self._sent: Any = None
        self._worker: Worker | None = None  # while it has work of ours
        self._since = 0.0  # when it got that
        self._paused = time.monotonic()

    @property
    def is_slow(self) -> bool:
        return self._worker is not None and time.monotonic() - self._since > _PATIENCE

    def advance(self) -> bool:
        """Whether the result is there. An error in any step is raised from here."""
        now = time.monotonic()
        deadline = now + min(max((now - self._paused) / _REDRAWS_TO_WORK, _SLICE), _LONGEST_SLICE)
        try:
            while time.monotonic() < deadline and self._is_ready():
                sent = self._sent
                self._sent = None
                step = self._steps.send(sent)
                if callable(step):
                    self._start(step)
                elif step is not None:
                    self.share = step
        except StopIteration as end:
            self.result = end.value
            return True
        except BaseException:
            self.cancel()
            raise
        self._paused = time.monotonic()
        return False

    def cancel(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self._steps.close()

    def _start(self, work: Work) -> None:
        if _idle and not _idle[-1].is_alive:
            dismiss_worker()
        try:
            self._worker = _idle.pop() if _idle else Worker()
        except OSError:  # this Blender may start no process, so the interface has to wait
            self._sent = work(lambda share: None)
            return
        self._since = time.monotonic()
        self._worker.submit(work)

    def _is_ready(self) -> bool:
        """Whether the next step can be taken. This collects the worker's result."""
        if (worker := self._worker) is None:
            return True
        try:
            if not worker.is_done():
                self.share = max(self.share, worker.share)
                return False
        except DiedError:
            raise HumansError(DIED) from None
        dismiss_worker()
        _idle.append(worker)
        self._worker = None
        self._sent = worker.take()
        return True
