"""Body + job + world -> motion."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .actions.locomotion.performer import Performer
from .actions.traverse.itinerary import Itinerary
from .actions.traverse.splice import splice
from .actions.traverse.walks import Walk
from .body.body import Body
from .errors import GroundError
from .job.file import AnyJob, parse_job
from .job.job import DEFAULT_FPS, Command, Job
from .maths.arrays import Array
from .motion import Motion, Stretch
from .reach import finish
from .scene.world import World

SETTLE = 0.8  # seconds that a clip goes on after the character stands
OPEN_END = 4.0  # and after its last command, where that leaves it moving


def animate(
    body: Body, job: AnyJob, world: World | None = None, progress: Callable[[float], None] | None = None
) -> Motion:
    """The job's whole clip, sampled at its frame rate from time 0.

    While the grasp planner works, `progress` is called often with the share that is done. It cancels by raising.
    """
    job = parse_job(job)
    if job.commands is None:
        job = replace(job, commands=_default_commands(job.seconds, body.tempo))
    motion = _perform(body, job, world or World(), progress or (lambda share: None))
    stretches = motion.stretches or (Stretch("walk", 0.0, float(motion.times[-1])),)
    late = [command for command in job.commands or () if (command.at or 0) > motion.times[-1]]
    notices = [f"The {command.do} at {command.at:g} s comes after the clip's end" for command in late[:1]]
    return replace(motion, stretches=stretches, notices=(*motion.notices, *notices))


def _perform(body: Body, job: Job, world: World, progress: Callable[[float], None]) -> Motion:
    """Most worlds have no holds and most jobs can be walked, so that is tried first."""
    if not world.holds:
        with suppress(GroundError):
            return _walked(body, job, world)
    itinerary = Itinerary([Walk(body, job, world)], progress)
    if not itinerary.plan():
        return _walked(body, job, world)
    return finish(splice(itinerary, _times(job, itinerary.walks[-1].outcome)), job, world)


def _walked(body: Body, job: Job, world: World) -> Motion:
    performer = Performer(body, job, world)
    return performer.sample(_times(job, performer.outcome))


def _default_commands(seconds: float | None, pace: float) -> tuple[Command, ...]:
    """A start, a walk and a stop, which fill the clip where its length is given."""
    if seconds is None:
        return Command("walk", at=0.5), Command("stop", at=0.5 + 5 * pace)
    start = min(0.5, seconds / 10)
    return Command("walk", at=start), Command("stop", at=max(seconds - 2.2 * pace, start + 0.2))


def _times(job: Job, outcome: Callable[[], tuple[float, bool]]) -> Array:
    fps = job.fps or DEFAULT_FPS
    frames = round(job.seconds * fps) if job.seconds else math.ceil(_duration(job, *outcome()) * fps)
    return np.arange(max(frames, 1) + 1) / fps


def _duration(job: Job, end: float, moving: bool) -> float:
    reaching = [target.start if target.end is None else target.end + target.fade for target in job.targets]
    return max([end + (OPEN_END if moving else SETTLE), *reaching])
