"""Workers on this machine."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from ..worker import DiedError, Progress, Worker
from .work import BatchTask, Outcome, Subject, work

_QUEUED = 2  # tasks for each worker, so that it need not wait while its last files are written
_POLLING = 0.002  # seconds
_DIED = Outcome(error="its worker died twice; if memory ran out, use fewer --workers or a shorter clip")


def run_here(tasks: Iterable[BatchTask], count: int) -> Iterator[tuple[str, Outcome]]:
    """Each task's name and outcome, as they finish."""
    lanes = [_Lane() for _ in range(count)]
    coming = iter(tasks)
    try:
        while True:
            while len((lane := min(lanes, key=lambda lane: len(lane.tasks))).tasks) < _QUEUED:
                if (task := next(coming, None)) is None:
                    break
                lane.add(task)
            if not (busy := [lane for lane in lanes if lane.tasks]):
                return
            finished = [found for lane in busy if (found := lane.finished())]
            yield from finished
            if not finished:
                time.sleep(_POLLING)
    finally:
        for lane in lanes:
            lane.stop()


class _Lane:
    """Some tasks and their worker, which is started when it is first needed and again if it dies."""

    def __init__(self) -> None:
        self.tasks: deque[BatchTask] = deque()
        self._worker: Worker | None = None
        self._suspect: BatchTask | None = None  # the one that the last worker died of

    def add(self, task: BatchTask) -> None:
        self._worker = self._worker or Worker(lambda part: isinstance(part, Subject))
        self._worker.submit(partial(_perform, task))
        self.tasks.append(task)

    def finished(self) -> tuple[str, Outcome] | None:
        assert self._worker
        try:
            return (self.tasks.popleft().name, self._worker.take()) if self._worker.is_done() else None
        except DiedError:
            self.stop()
        again, self.tasks = self.tasks, deque()
        given_up = again.popleft() if again[0] is self._suspect else None
        self._suspect = None if given_up else again[0]
        for task in again:
            self.add(task)
        return (given_up.name, _DIED) if given_up else None

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None


def _perform(task: BatchTask, progress: Progress) -> Outcome:
    return work(task.subject, task.job, task.formats)
