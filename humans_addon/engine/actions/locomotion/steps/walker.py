"""What stays the same through all of one character's plans."""

from dataclasses import dataclass
from functools import cached_property

from ..build import Build
from ..travel.survey import Terrain
from .treads import Treads

GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True, eq=False)
class Walker:
    build: Build
    terrain: Terrain
    seed: int = 0
    beat: tuple[float, float] | None = None  # a fixed step interval and stance share, for loops
    take: int = 0  # picks the length of the stride
    lead: int | None = None  # the side that steps first

    def deviation(self, variation: float) -> float:
        """From -1 to 1: how this take differs from the average, which is take 0. Neighbouring takes lie far apart."""
        return (2 * ((self.take * GOLDEN_RATIO + 0.5) % 1) - 1) * min(variation, 1)

    @cached_property
    def treads(self) -> Treads:
        return Treads(self.terrain, self.build)
