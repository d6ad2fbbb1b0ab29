"""What stays the same through all of one character's plans."""

from dataclasses import dataclass
from functools import cached_property

from ....body.body import SIDES
from ....body.skin import Skin, simplified
from ....maths.arrays import Indices
from ..build import Build
from ..travel.survey import Terrain
from .treads import Treads

GOLDEN_RATIO = (1 + 5**0.5) / 2
PADDING = 0.05  # metres round the skin within which walls are felt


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
    def skin(self) -> Skin:
        """Of a simplified body."""
        return Skin(simplified(self.terrain.ground.body))

    @cached_property
    def padded_skin(self) -> Skin:
        return self.skin.padded(PADDING * self.build.size)

    @cached_property
    def arm_probes(self) -> list[Indices]:
        """For each side, the points of that skin with which the arm would first touch anything."""
        return [self.skin.points((f"forearm.{side}", f"hand.{side}"), self.skin.outline) for side in SIDES]

    @cached_property
    def treads(self) -> Treads:
        return Treads(self.terrain, self.build)
