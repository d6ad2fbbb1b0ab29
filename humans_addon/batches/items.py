"""A batch's items: every character with every job, seed and choice of settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from ..engine.job.file import parse_job
from ..engine.job.job import COMMAND_FIELDS, DEFAULT_FPS, Command, Job
from ..engine.style.settings import SETTINGS
from ..engine.style.styles import NEUTRAL, is_style_file, weights_of
from .drawing import RandomRange, drawn
from .file import Batch, CharacterSource


@dataclass(frozen=True)
class Item:
    name: str  # its files' path in the output folder, less the suffix
    character: str
    job_name: str
    base: Job  # as the batch gives it
    seed: int
    settings: Mapping[str, Any]

    @cached_property
    def job(self) -> Job:
        """The job that `humans bake` would need for the same motion."""
        gait = {name: value for name, value in self.settings.items() if name in SETTINGS}
        fields = {name: value for name, value in self.settings.items() if name not in (*SETTINGS, "speed")}
        job = replace(self.base, seed=self.seed, gait={**self.base.gait, **gait}, **fields)
        return _without_style_files(_at_speed(job, self.settings["speed"]) if "speed" in self.settings else job)


def items_of(batch: Batch, source: CharacterSource) -> Iterator[Item]:
    """One character's. Adding characters, jobs or seeds to a batch changes none of the items that it had."""
    crossed = {name: given for name, given in batch.settings.items() if not isinstance(given, RandomRange)}
    spans = {name: given for name, given in batch.settings.items() if isinstance(given, RandomRange)}
    for job_name, job in batch.jobs.items():
        for seed in batch.seeds or [job.seed]:
            for number, chosen in enumerate(product(*crossed.values())):
                name = f"{source.name}/{job_name}/seed{seed:04}" + f"-{number:03}" * bool(crossed)
                own = parse_job(drawn(batch.templates[job_name], name)) if job_name in batch.templates else job
                fps = own.fps if batch.skeleton == "own" else DEFAULT_FPS  # unless the settings give another
                base = replace(own, mapping=source.mapping or own.mapping, fps=fps)
                settings = dict(zip(crossed, chosen, strict=True))
                settings |= {key: span.drawn(f"{name} {key}") for key, span in spans.items()}
                yield Item(name, source.name, job_name, base, seed if batch.seeds else own.seed, settings)


def _without_style_files(job: Job) -> Job:
    """The same job with its styles spelt out as gait settings, since a worker on another machine lacks the files."""
    styles = [job.style, *(each.style for each in job.commands or () if each.style)]
    if not any(is_style_file(name) for style in styles for name in weights_of(style)):
        return job

    def spelt(command: Command) -> Command:
        return replace(command, style=None, gait=job.settings_after(command, job.settings).table())

    commands = job.commands and tuple(spelt(each) if each.style else each for each in job.commands)
    return replace(job, style=NEUTRAL, gait=job.settings.table(), commands=commands)


def _at_speed(job: Job, speed: float) -> Job:
    def changed(command: Command) -> Command:
        free = "speed" in COMMAND_FIELDS[command.do] and command.arrive is None
        return replace(command, speed=speed) if free else command

    if job.commands is None:
        stop = max(job.seconds - 2.5, job.seconds / 2) if job.seconds else 5.5
        job = replace(job, commands=(Command("walk", at=min(0.5, stop / 4)), Command("stop", at=stop)))
    return replace(job, commands=tuple(map(changed, job.commands or ())))
