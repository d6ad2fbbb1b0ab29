"""Workers of a Dask scheduler. They send their files back, so they need no shared disk."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..engine.errors import HumansError
from ..engine.job.job import Job
from .release import release
from .work import BatchTask, Outcome, Subject, work

_AHEAD = 4  # tasks under way for each thread of the cluster
_TIMEOUT = 15  # seconds to reach the scheduler
_INSTALL = "in a checkout of this one, run there: pip install numpy && pip install --no-deps ."


@contextmanager
def connected(address: str, say: Callable[[str], None]) -> Iterator[Any]:
    """A client whose scheduler has at least one worker, all of which have this release."""
    try:
        from distributed import Client
    except ImportError:
        raise HumansError("--scheduler needs Dask; install Humans with its extra: pip install '.[dask]'") from None
    if not address.strip():
        raise HumansError("the scheduler's address is empty; give one such as tcp://HOST:8786")
    try:
        client = Client(address, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as problem:
        raise HumansError(f"cannot reach the Dask scheduler at {address} ({problem}); check the address") from None
    with client:
        if not client.nthreads():
            say(f"waiting for a worker to join {address}")
            client.wait_for_workers(1)
        _check_scheduler(client)
        _check_workers(client)
        yield client


def _check_scheduler(client: Any) -> None:
    """It unpacks each task before it passes that on."""
    try:
        client.run_on_scheduler(release)
    except (ImportError, AttributeError) as problem:
        raise HumansError(f"the Dask scheduler lacks this release of Humans ({problem}); {_INSTALL}") from None


def _check_workers(client: Any) -> None:
    """Functions travel by name, so another version of Python will do."""
    for worker, answer in client.run(release, on_error="return").items():
        if isinstance(answer, Exception) and not isinstance(answer, OSError):  # that would be a worker just lost
            raise HumansError(f"the worker {worker} lacks this release of Humans ({answer}); {_INSTALL}")
        if isinstance(answer, str) and answer != release():
            raise HumansError(f"the worker {worker} has another release of Humans; {_INSTALL}")


def _work_as(wanted: str, subject: Subject, job: Job, formats: tuple[str, ...]) -> Outcome:
    """A worker may join at any time, so each item checks again."""
    if release() != wanted:
        raise HumansError(f"a worker has another release of Humans; {_INSTALL}")
    return work(subject, job, formats)


def run_on(client: Any, tasks: Iterable[BatchTask]) -> Iterator[tuple[str, Outcome]]:
    """Each task's name and outcome, as they finish. Dask does a lost worker's tasks again on another."""
    from distributed import as_completed

    pending, names = as_completed(loop=client.loop), {}
    subject: Subject | None = None
    shared, room = None, 0
    for number, task in enumerate(tasks):
        if task.subject is not subject:
            subject, shared = task.subject, _share(client, task.subject)
        if number % 64 == 0:  # workers come and go
            room = _AHEAD * max(sum(client.nthreads().values()), 1)
        future = client.submit(_work_as, release(), shared, task.job, task.formats, pure=False)
        names[future.key] = task.name
        pending.add(future)
        while len(names) >= room or pending.has_ready():
            done = next(pending)
            yield names.pop(done.key), _outcome(client, done)
    for done in pending:
        yield names.pop(done.key), _outcome(client, done)


def _share(client: Any, subject: Subject) -> Any:
    """As a task's result, which Dask can make again: scattered data would die with its worker."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(subject), pure=False)


def _outcome(client: Any, future: Any) -> Outcome:
    try:
        return future.result()
    except Exception as problem:  # noqa: BLE001 - Dask passes on whatever befell the worker
        if client.status != "running" or future.cancelled():
            raise HumansError("the Dask scheduler is gone; start it, and run the same command to resume") from None
        _check_workers(client)
        return Outcome(error=f"its worker failed: {type(problem).__name__}: {problem}")
