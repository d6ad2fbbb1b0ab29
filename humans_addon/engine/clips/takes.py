"""Performances of the gait engine from which clips are cut."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.body import Body
from ..job.job import Command, Job
from ..maths.arrays import Reals
from ..motion import Motion
from ..scene.world import World
from ..sequencer import Sequencer
from .editing import cut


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

    def landings(self, until: float, limb: str = "foot.L") -> list[float]:
        return [each.start for each in self.sample(np.array([until])).contacts if each.limb == limb and each.start > 0]

    def clip(self, start: float, end: float, haste: float = 0.0) -> Motion:
        """That span on a whole number of frames, which changes its speed by half a frame at most.

        Its middle plays faster by the share `haste`, while both ends keep their speed.
        """
        frames = max(round((end - start) * self.fps / (1 + 3 / 8 * haste)), 1)
        rates = 1 + haste * np.sin(np.pi * (np.arange(frames) + 0.5) / frames) ** 4
        times = start + (end - start) * np.append(0.0, np.cumsum(rates)) / rates.sum()
        motion = self.sample(np.append(times, end + 0.01))
        return cut(motion, np.arange(frames + 1), self.fps)

    def _sequencer(self) -> Sequencer:
        return Sequencer(self.body, self.job, self.world, beat=self.beat)
