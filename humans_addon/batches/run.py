"""Runs a batch: skips what is done, reads each character once, and hands the rest to the workers."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..engine import values
from ..engine.body.standard import standard_body
from ..engine.errors import HumansError
from ..engine.job.file import job_to_dict
from ..engine.job.job import Job
from ..worker import cores
from . import cluster, local
from .file import Batch, CharacterSource, parse_batch, read_batch
from .folder import Folder
from .items import Item, items_of
from .release import file_digest, release
from .work import BatchTask, Outcome, Subject

MAX_WORKERS = 1024
_NO_SCENE = 'the job names a world or an object, but a character given by "leg" has no scene; use a .blend'


@dataclass
class Progress:
    total: int
    skipped: int = 0  # done by an earlier run
    written: int = 0
    failed: int = 0
    message: str = ""  # what has just happened, if it is worth a line of its own

    @property
    def done(self) -> int:
        return self.skipped + self.written + self.failed


def run_batch(
    batch: Batch | Mapping[str, Any] | str | Path,
    folder: str | Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> dict[str, Any]:
    """Write the batch's items and return its index. Reading a character's file replaces the open Blender file."""
    if not isinstance(batch, Batch):
        batch = read_batch(batch) if isinstance(batch, str | Path) else parse_batch(batch)
    if workers is not None and scheduler is not None:
        raise HumansError("a scheduler brings its own workers; give either --workers or --scheduler")
    count = cores() if workers is None else values.integer(workers, 1, MAX_WORKERS, "the number of workers")
    run = _Run(batch, Folder(folder), Progress(batch.size), progress)
    with ExitStack() as stack:
        if scheduler is None:
            execute = partial(local.run_here, count=count)
        else:
            execute = partial(cluster.run_on, stack.enter_context(cluster.connected(scheduler, run.say)))
        run.folder.begin()
        for name, outcome in stack.enter_context(closing(execute(run.tasks()))):  # type: ignore[type-var]
            run.finish(name, outcome)
    return run.folder.write_index(list(run.entries.values()))


@dataclass
class _Run:
    batch: Batch
    folder: Folder
    state: Progress
    show: Callable[[Progress], None]
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)  # the index's, in the batch's order
    inputs: dict[str, str] = field(default_factory=dict)  # the fingerprints of the items under way

    def tasks(self) -> Iterator[BatchTask]:
        digest = cache(file_digest)
        for source in self.batch.characters:
            subjects: dict[str, Subject | str] = {}
            for item in items_of(self.batch, source):
                if self._is_done(item, _fingerprint(source, item.job, self.batch, digest)):
                    continue
                subjects = subjects or _subjects(source, self.batch)
                if isinstance(subject := subjects[item.job_name], str):
                    self.finish(item.name, Outcome(error=subject))
                else:
                    yield BatchTask(item.name, subject, item.job, self.batch.formats)

    def finish(self, name: str, outcome: Outcome) -> None:
        self.entries[name] |= self.folder.keep(name, self.inputs.pop(name), outcome)
        self.state.failed += bool(outcome.error)
        self.state.written += not outcome.error
        self.say("")

    def say(self, message: str) -> None:
        self.state.message = message
        self.show(self.state)

    def _is_done(self, item: Item, inputs: str) -> bool:
        facts = {"character": item.character, "job": item.job_name, "seed": item.seed, "settings": item.settings}
        results = self.folder.finished(item.name, inputs)
        self.entries[item.name] = {"name": item.name, **facts, **(results or {})}
        if results:
            self.state.skipped += 1
            self.say("")
        else:
            self.inputs[item.name] = inputs
        return bool(results)


def _subjects(source: CharacterSource, batch: Batch) -> dict[str, Subject | str]:
    """By job: the subject, or why there is none."""
    if source.leg:
        body = standard_body(source.leg, **source.proportions)  # type: ignore[arg-type]
        subject = Subject(body, tuple(joint.bone for joint in body.joints), skeleton=batch.skeleton)
        return {name: _NO_SCENE if job.world or job.objects else subject for name, job in batch.jobs.items()}
    from .reading import read_subjects

    subjects = read_subjects(source, batch.jobs, with_model="glb" in batch.formats)
    return {
        name: own if isinstance(own, str) else replace(own, skeleton=batch.skeleton) for name, own in subjects.items()
    }


def _fingerprint(source: CharacterSource, job: Job, batch: Batch, digest: Callable[[str], str]) -> str:
    """Of all that decides an item. Files count by their content, so a batch resumes after its folder has moved."""
    facts = job_to_dict(job) | {"mapping": job.mapping and digest(job.mapping)}
    character = [source.file and digest(str(source.file)), source.armature, source.leg, source.proportions]
    text = json.dumps([release(), character, facts, batch.formats, batch.skeleton], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
