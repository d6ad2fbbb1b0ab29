"""Body + job + world -> motion."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .body.body import Body
from .job.file import AnyJob, parse_job
from .job.job import DEFAULT_FPS, Command, Job
from .motion import Kind, Motion, Notice
from .scene.world import World
from .sequencer import Sequencer

SETTLE = 0.8  # seconds that a clip goes on after the character stands
OPEN_END = 4.0  # and after its last command, where that leaves it moving
_STANDING = 0.5  # seconds before a job without commands sets out
_MOST_STANDING = 0.1  # of its length
_WALKING = 5.0  # seconds on the standard leg, where it has no length
_STOPPING = 2.2  # seconds on the standard leg, that are left for its stop
_LEAST_WALKING = 0.2  # seconds


def animate(
    body: Body, job: AnyJob, world: World | None = None, progress: Callable[[float], None] | None = None
) -> Motion:
    """The job's whole clip, sampled at its frame rate from time 0.

    While the grasp planner works, `progress` is called often with the share that is done. It cancels by raising.
    """
    job = parse_job(job)
    if job.commands is None:
        job = replace(job, commands=_default_commands(job.seconds, body.tempo))
    sequencer = Sequencer(body, job, world, progress)
    fps = job.fps or DEFAULT_FPS
    frames = round(job.seconds * fps) if job.seconds else math.ceil(_duration(job, *sequencer.outcome()) * fps)
    motion = sequencer.sample(np.arange(max(frames, 1) + 1) / fps)
    late = [command for command in job.commands or () if (command.at or 0) > motion.times[-1]][:1]
    notices = [Notice(f"The {it.do} at {it.at:g} s comes after the clip's end", Kind.LEFT_OUT, it.at) for it in late]
    return replace(motion, notices=(*motion.notices, *notices))


def _default_commands(seconds: float | None, tempo: float) -> tuple[Command, ...]:
    """A start, a walk and a stop, which fill the clip where its length is given."""
    if seconds is None:
        return Command("walk", at=_STANDING), Command("stop", at=_STANDING + _WALKING * tempo)
    start = min(_STANDING, _MOST_STANDING * seconds)
    return Command("walk", at=start), Command("stop", at=max(seconds - _STOPPING * tempo, start + _LEAST_WALKING))


def _duration(job: Job, end: float, moving: bool) -> float:
    reaching = [target.start if target.end is None else target.end + target.fade for target in job.targets]
    return max([end + (OPEN_END if moving else SETTLE), *reaching])
