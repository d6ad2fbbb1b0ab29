"""A child process that does work which needs no Blender. Blender forbids threads that outlive a call.

It is a plain subprocess, since `multiprocessing` would run the caller's script again, Blender and all. Work and results
travel as files in a private folder, because a pipe cannot be polled on Windows, and a full one would hold up the
interface. The child's input only says when there is more to do, and closes when the parent dies.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from .engine.errors import HumansError

Progress: TypeAlias = Callable[[float], None]  # hears the share that is done, and cancels the work by raising
Work: TypeAlias = Callable[[Progress], Any]  # it must pickle: a module's function, or a `partial` of one

DIED = "the planner's process has died; if memory ran out, make the clip shorter"

_BULKY = 1 << 18  # bytes of an array that is worth sending only once, such as a set's triangles
_QUEUED = 3  # works for each helper, so that it need not wait while this process does one of its own
_POLLING = 0.002  # seconds
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_PACKAGE = __name__.rpartition(".")[0]
# Loaded by path and under the same name, so that pickles fit wherever and however the package is installed.
_START = f"""
import importlib, sys, types
for name in ({_PACKAGE.partition(".")[0]!r}, {_PACKAGE!r}):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [sys.argv[1]]
importlib.import_module({__name__!r}).serve(sys.argv[2])
"""


class DiedError(Exception):
    """The child has ended before its work, as when memory runs out."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_large_array(part: Any) -> bool:
    return isinstance(part, np.ndarray) and part.nbytes > _BULKY


class Worker:
    """Does its work in order. Whatever `is_bulky` is sent only once while one work after another uses it."""

    def __init__(self, is_bulky: Callable[[Any], bool] = _is_large_array) -> None:
        self._is_bulky = is_bulky
        self._numbers = count()
        self._waiting: deque[tuple[int, set[int]]] = deque()  # each work's number, and those of its bulky parts
        self._sent: dict[int, Any] = {}  # the bulky parts, by number
        self._folder = Path(tempfile.mkdtemp(prefix="humans-"))
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(Path(__file__).parent), str(self._folder)],
                stdin=subprocess.PIPE,
                bufsize=0,
                env=os.environ | _ONE_THREAD,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError:
            self._folder.rmdir()
            raise
        self.stop = weakref.finalize(self, _end, self._process, self._folder)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def share(self) -> float:
        """Of the oldest work, as it last reported."""
        with suppress(FileNotFoundError):
            return (self._folder / f"{self._waiting[0][0]}.share").stat().st_size / 100
        return 0.0

    def submit(self, work: Work) -> None:
        number, parts = next(self._numbers), set[int]()
        with (self._folder / f"{number}.work").open("wb") as file:
            _Packer(file, lambda part: self._send(part, parts) if self._is_bulky(part) else None).dump(work)
        self._waiting.append((number, parts))
        for unused in self._sent.keys() - {part for _, used in self._waiting for part in used}:
            del self._sent[unused]
            (self._folder / f"{unused}.part").unlink()
        assert self._process.stdin
        with suppress(OSError):  # `is_done` finds that it has died
            self._process.stdin.write(f"{number} {os.fsencode(Path.cwd()).hex()}\n".encode())

    def is_done(self) -> bool:
        """Whether the oldest work is. It never waits."""
        was_alive = self.is_alive
        if (self._folder / f"{self._waiting[0][0]}.result").exists():
            return True
        if not was_alive:
            raise DiedError
        return False

    def take(self) -> Any:
        """The result of the oldest work, which is done. What that raised is raised here."""
        number, _ = self._waiting.popleft()
        with (self._folder / f"{number}.result").open("rb") as file:
            result, error = pickle.load(file)
        for suffix in ("work", "share", "result"):
            (self._folder / f"{number}.{suffix}").unlink()
        if error is not None:
            raise error
        return result

    def _send(self, part: Any, used: set[int]) -> int:
        number = next((number for number, sent in self._sent.items() if sent is part), None)
        if number is None:
            number = next(self._numbers)
            with (self._folder / f"{number}.part").open("wb") as file:
                pickle.dump(part, file, pickle.HIGHEST_PROTOCOL)
            self._sent[number] = part
        used.add(number)
        return number


class Team:
    """Some works, shared between the caller and a child for each further core, up to `most` processes in all."""

    def __init__(self, works: Sequence[Work], most: int) -> None:
        self._left = deque(enumerate(works))
        self._helpers: dict[Worker, deque[int]] = {}
        with suppress(OSError):  # this Blender may start no process
            for _ in range(min(cores(), most) - 1):
                self._helpers[Worker()] = deque()

    def close(self) -> None:
        for helper in self._helpers:
            helper.stop()

    def collect(self) -> list[tuple[int, Any]]:
        """What the children have finished, each result with its work's number. They get more to do."""
        found = []
        for helper, queue in self._helpers.items():
            try:
                while queue and helper.is_done():
                    found.append((queue.popleft(), helper.take()))
            except DiedError:
                raise HumansError(DIED) from None
            while len(queue) < min(_QUEUED, len(self._left)):
                number, work = self._left.popleft()
                queue.append(number)
                helper.submit(work)
        return found

    def own_work(self) -> tuple[int, Work] | None:
        """For the caller to do. If none is left, this waits a moment."""
        if self._left:
            return self._left.popleft()
        time.sleep(_POLLING)
        return None


def share_out(works: Sequence[Work], most: int, progress: Progress) -> list[Any]:
    """The results of a `Team`, in order."""
    results: dict[int, Any] = {}
    with closing(Team(works, most)) as team:
        while len(results) < len(works):
            progress(len(results) / len(works))
            results.update(team.collect())
            if own := team.own_work():
                results[own[0]] = own[1](lambda share: None)
    return [results[number] for number in range(len(works))]


class _Packer(pickle.Pickler):
    def __init__(self, file: Any, number_of: Callable[[Any], int | None]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._number_of = number_of

    def persistent_id(self, part: Any) -> int | None:
        return self._number_of(part)


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: Any, folder: Path, known: dict[int, Any]) -> None:
        super().__init__(file)
        self.used: dict[int, Any] = {}
        self._folder = folder
        self._known = known

    def persistent_load(self, number: int) -> Any:
        if number not in self._known:
            with (self._folder / f"{number}.part").open("rb") as file:
                self._known[number] = pickle.load(file)
        return self.used.setdefault(number, self._known[number])


def _end(process: "subprocess.Popen[bytes]", folder: Path) -> None:
    with suppress(OSError), process:
        process.kill()
    shutil.rmtree(folder, ignore_errors=True)


def serve(folder_name: str) -> None:
    """The child's whole life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent stops us
    folder = Path(folder_name)
    parts: dict[int, Any] = {}
    for line in sys.stdin:
        number, directory = line.split()
        os.chdir(bytes.fromhex(directory))  # a job may name a style file from there
        with (folder / f"{number}.work").open("rb") as file:
            unpacker = _Unpacker(file, folder, parts)
            work = unpacker.load()
        parts = unpacker.used
        unfinished = folder / "unfinished"
        with unfinished.open("wb") as file:
            pickle.dump(_outcome(work, folder / f"{number}.share"), file, pickle.HIGHEST_PROTOCOL)
        unfinished.replace(folder / f"{number}.result")
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # nobody is left to flush to


def _outcome(work: Work, gauge: Path) -> tuple[Any, Exception | None]:
    """The gauge's length is the percentage that is done, which the parent can read at any moment."""
    with gauge.open("wb", buffering=0) as file:
        try:
            return work(lambda share: _lengthen(file, round(100 * share))), None
        except Exception as error:  # noqa: BLE001 - it is raised again in the parent
            if not isinstance(error, HumansError):
                error.add_note("".join(traceback.format_tb(error.__traceback__)))
            return None, error


def _lengthen(file: Any, size: int) -> None:
    if size > file.tell():
        file.write(bytes(size - file.tell()))
