"""Performances of the engine from which clips are cut."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from ..body.body import Body
from ..errors import HumansError
from ..job.job import Command, Job
from ..maths.arrays import Reals
from ..maths.signals import between
from ..motion import Motion
from ..motion.editing import resampled, within
from ..scene.world import World
from ..sequencer import Sequencer
from ..style.settings import ORDINARY_EFFORT
from .editing import cut

CUE = 1.0  # seconds into a take at which a standing character gets its command
_RECORDED = 240  # frames a second, on the standard leg


@dataclass(frozen=True, eq=False)
class Take:
    """Nothing in it is random, so it can be played again and again, and sampled wherever a clip needs."""

    body: Body
    job: Job
    fps: float
    beat: tuple[float, float] | None = None
    world: World | None = None

    def then(self, *commands: Command) -> "Take":
        return replace(self, job=replace(self.job, commands=(*(self.job.commands or ()), *commands)))

    def sample(self, times: Reals) -> Motion:
        return self._sequencer().sample(times)

    @cached_property
    def done(self) -> float:
        """When its last command has taken full effect."""
        return self._sequencer().outcome()[0]

    @property
    def urgency(self) -> float:
        """From 0, up to ordinary effort, to 1 at full effort."""
        return float(between(self.job.effort, (ORDINARY_EFFORT, 1.0)))

    def landings(self, until: float, limb: str = "foot.L") -> list[float]:
        return [each.start for each in self.sample(np.array([until])).contacts if each.limb == limb and each.start > 0]

    def times(self, start: float, end: float, haste: float = 0.0) -> Reals:
        """That span on a whole number of frames, which changes its speed by half a frame at most.

        Its middle plays faster by the share `haste`, while both ends keep their speed.
        """
        frames = max(round((end - start) * self.fps / (1 + 3 / 8 * haste)), 1)
        rates = 1 + haste * np.sin(np.pi * (np.arange(frames) + 0.5) / frames) ** 4
        return start + (end - start) * np.append(0.0, np.cumsum(rates)) / rates.sum()

    def frames(self, times: Reals) -> Motion:
        """A clip that has a frame for each of these times."""
        return cut(self.sample(np.append(times, times[-1] + 0.01)), np.arange(len(times)), self.fps)

    def clip(self, start: float, end: float, haste: float = 0.0) -> Motion:
        return self.frames(self.times(start, end, haste))

    def recorded(self, since: float, after: float, patience: float = math.inf) -> "Recording":
        """From a time, until so long `after` its last command is done. The root keeps straight, as a game wants it.

        It is given up after `patience` steps of planning, since a refusal can take minutes.
        """
        ticks = count()

        def tick(share: float) -> None:
            if next(ticks) > patience:
                raise HumansError("no way across is found")

        sequencer = Sequencer(self.body, self.job, self.world, tick, self.beat)
        end = sequencer.outcome()[0] + after
        motion = sequencer.sample(np.arange(since, end, self.body.tempo / _RECORDED))
        straight = replace(motion, travel=motion.travel * (1, 0, 1), heading=0 * motion.heading)
        return Recording(self.body, self.job, self.fps, whole=straight)

    def _sequencer(self) -> Sequencer:
        return Sequencer(self.body, self.job, self.world, beat=self.beat)


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording(Take):
    """A take that is slow to plan, and has been played once."""

    whole: Motion

    @cached_property
    def done(self) -> float:
        return float(self.whole.times[-1])

    def sample(self, times: Reals) -> Motion:
        return within(resampled(self.whole, times), -np.inf)

    def span(self, way: str) -> tuple[float, float]:
        """When it moves in that way."""
        found = [each for each in self.whole.stretches if each.gait == way]
        if not found:
            raise HumansError(f"it does not {way} there")
        return found[0].start, found[-1].end
