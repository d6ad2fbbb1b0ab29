"""A jump's contact schedule: when it leaves the ground, when it lands, and on which feet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...maths.arrays import Array, Mask, Reals

RATE = 240  # ticks a second, on the standard leg: a push is over in a few hundredths of a second


@dataclass(frozen=True, eq=False)
class JumpSchedule:
    """Its moments are ticks from `start`."""

    start: float  # seconds into the clip
    tick: float  # seconds
    crouch: int  # the lowest point before the take-off
    take_off: int
    landing: int
    give: int  # the lowest point after the landing
    end: int
    pushing: tuple[int, ...]  # the sides that it leaves from: 0 left, 1 right
    catching: tuple[int, ...]  # and those that it lands on

    @cached_property
    def ticks(self) -> Array:
        return np.arange(self.end + 1)

    @cached_property
    def times(self) -> Reals:
        return self.start + self.tick * self.ticks

    @cached_property
    def phase(self) -> Array:
        """As a `JumpShape` has it."""
        return np.interp(self.ticks, (0, self.crouch, self.take_off, self.landing, self.give, self.end), range(6))

    @cached_property
    def down(self) -> Mask:
        """`[ticks, side]`"""
        down = np.zeros((self.end + 1, 2), bool)
        down[: self.take_off + 1, self.pushing] = True
        down[self.landing :, self.catching] = True
        return down

    @property
    def is_leap(self) -> bool:
        return len(self.pushing) == 1

    def between(self, first: float, last: float) -> Array:
        """From 0 at one tick to 1 at the other."""
        return np.clip((self.ticks - first) / (last - first), 0, 1)
