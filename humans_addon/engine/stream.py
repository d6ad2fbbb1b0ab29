"""The engine as a stream: send commands, advance time, read poses, contacts and events."""

import math
from dataclasses import replace

import numpy as np

from . import values
from .body.body import Body
from .errors import JobError
from .job.file import AnyJob, parse_command, parse_job
from .job.job import Command
from .maths.arrays import Reals
from .motion import Motion
from .scene.world import World
from .sequencer import Sequencer

_LATEST = 1e9  # seconds
_ROUNDING = 1e-9  # seconds by which a time may lie in the past


class Stream:
    """One character, from time 0 on. The job gives its settings and any commands known in advance."""

    def __init__(self, body: Body, job: AnyJob = None, world: World | None = None) -> None:
        self.body = body
        self._sequencer = Sequencer(body, parse_job(job), world)

    @property
    def time(self) -> float:
        return self._sequencer.time

    def send(self, command: Command) -> None:
        """Queue a command. Without `at` it takes effect now."""
        if not isinstance(command, Command):
            raise JobError(f'A stream takes a Command, such as Command("walk"), not {values.shown(command)}')
        # A stream may outlast any clip, so its times are not held to a job's limit.
        checked = parse_command(replace(command, at=None))
        at = self.time if command.at is None else values.number(command.at, 0, _LATEST, f'"at" of the {checked.do}')
        if at < self.time - _ROUNDING:
            raise JobError(f"The {checked.do} at {at:g} s is in the past: the stream is at {self.time:g} s")
        self._sequencer.send(replace(checked, at=at))

    def advance(self, seconds: float) -> Motion:
        """Move on, and return the pose then, with the contacts and events since the last call."""
        if not 0 <= seconds < math.inf:
            raise JobError(f"A stream only goes forward: it cannot advance by {seconds} s")
        return self._sequencer.sample(np.array([self.time + seconds]))

    def sample(self, times: Reals) -> Motion:
        """Move on to the last of `times`, which rise from now, and return the poses at all of them."""
        times = np.asarray(times, float).ravel()
        if not (len(times) and np.isfinite(times).all() and (np.diff(times, prepend=self.time - _ROUNDING) >= 0).all()):
            raise JobError(f"A stream only goes forward: give times that rise from {self.time:g} s")
        return self._sequencer.sample(times)
