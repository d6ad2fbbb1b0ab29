"""How the members of a party place themselves. Each place is from its middle, as ahead + 1j * left."""

import math
from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Complexes, Reals

# Metres, for adults.
_RADIUS = 0.33  # of the broadest of them
_SIDE_BY_SIDE = 0.74
_IN_FILE = 0.85
_CIRCLES = 0.0, 0.48, 0.6, 0.7  # the radius on which one to four stand
# In those distances from side to side. Three walk in a V, so that each can see the others.
_ABREAST = (0j,), (0.5j, -0.5j), (1j, -0.25, -1j), (0.7 + 0.5j, 0.7 - 0.5j, -0.7 + 0.5j, -0.7 - 0.5j)

LARGEST = len(_ABREAST)


@dataclass(frozen=True)
class Formation:
    count: int
    breadth: float = 1.0  # against adults'

    @classmethod
    def of(cls, radii: Reals) -> "Formation":
        return cls(len(radii), max(float(radii.max()) / _RADIUS, 1.0))

    @property
    def abreast(self) -> Complexes:
        return _SIDE_BY_SIDE * self.breadth * np.array(_ABREAST[self.count - 1])

    @property
    def in_file(self) -> Reals:
        return -_IN_FILE * self.breadth * self._ranks

    @property
    def in_a_row(self) -> Complexes:
        return 1j * _SIDE_BY_SIDE * self.breadth * self._ranks

    @property
    def in_a_circle(self) -> Complexes:
        """Those who walk on the outside have gone on a little."""
        return -_CIRCLES[self.count - 1] * self.breadth * np.exp(1j * math.tau / self.count * self._ranks)

    @property
    def focus(self) -> float:
        """What those in a circle face. Two stand at an angle, not face to face."""
        return _CIRCLES[1] * self.breadth * (self.count == 2)

    def reach(self, places: Complexes) -> float:
        """How much further they reach from the middle than one adult does."""
        return float(np.abs(places).max()) + _RADIUS * (self.breadth - 1)

    @property
    def _ranks(self) -> Reals:
        return np.arange(self.count) - (self.count - 1) / 2
