"""An action that has been worked out in advance."""

from dataclasses import dataclass

from ..maths.arrays import Reals
from ..motion import Motion, Notice
from ..motion.editing import resampled, within


@dataclass(frozen=True, eq=False)
class Recorded:
    name: str
    motion: Motion  # at an even rate, from the action's start to its end
    notices: tuple[Notice, ...] = ()
    limbs: tuple[str, ...] = ()

    @property
    def end(self) -> float:
        return float(self.motion.times[-1])

    def sample(self, times: Reals, since: float) -> Motion:
        return within(resampled(self.motion, times), since)
