"""How hard a body speeds up, slows down and turns, by its effort."""

import math
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np

from ....style.settings import ORDINARY_EFFORT


@dataclass(frozen=True)
class Agility:
    """Accelerations are in m/s², speeds in m/s and rates of turning in degrees a second, all on the standard leg."""

    hurry: float  # a factor on the speed of commands that give none
    walk_push: float  # the most acceleration
    run_push: float
    build_up: float  # per second: a runner pushes harder as the body falls ahead of the feet
    walk_slowing: float  # to a lower speed
    run_slowing: float
    walk_braking: float  # to a stand: the hardest that is chosen while there is a choice
    run_braking: float
    side_push: float  # in a turn
    grip: float  # the most of all those together
    corner_speed: float  # a runner slows to this for a quarter turn
    pivot_speed: float  # and to this for a half turn
    breakaway: float  # degrees before the end of a turn at which the body speeds up again
    spot_turn: float
    walking_turn: float
    running_turn: float
    swivel_rate: float  # of the hips toward the course
    gear_rate: float  # per second, from a walk to a run and back
    weight_shift: float  # seconds from the command until a standing body lifts its first foot
    set_up: float  # and until a runner turns, in which a foot can be placed for it
    urgency: float  # from 0 up to ordinary effort, to 1

    @staticmethod
    @lru_cache(16)
    def of(effort: float) -> "Agility":
        columns = zip(*map(astuple, (LEISURELY, ORDINARY, ALL_OUT)), strict=True)
        return Agility(*(float(np.interp(effort, (0, ORDINARY_EFFORT, 1), column)) for column in columns))

    def speeding_up(self, speed: float, running: bool) -> float:
        if not running:
            return self.walk_push * min(WALK_OUTSET + speed / WALK_BUILD_UP, 1)
        return min(RUN_OUTSET + self.build_up * speed, self.run_push, (self.run_push + SPARE) * (1 - speed / SPENT))

    def slowing(self, run: float) -> float:
        return self.walk_slowing + run * (self.run_slowing - self.walk_slowing)

    def braking(self, running: bool) -> float:
        return self.run_braking if running else self.walk_braking

    def turning(self, running: bool) -> float:
        """In radians a second, on the move."""
        return math.radians(self.running_turn if running else self.walking_turn)


WALK_OUTSET, WALK_BUILD_UP = 1.1 / 1.5, 3.0  # the share of its push that a walk begins with, and m/s for all of it
RUN_OUTSET = 1.7  # m/s² that ankles and a lean give a standing body
SPARE, SPENT = 1.5, 12.0  # a runner's push falls along a line from this much over its most, to nothing at this speed

LEISURELY = Agility(
    hurry=0.8,
    walk_push=1.0,
    run_push=1.8,
    build_up=0.5,
    walk_slowing=1.0,
    run_slowing=1.8,
    walk_braking=1.3,
    run_braking=1.5,
    side_push=2.2,
    grip=4.2,
    corner_speed=2.0,
    pivot_speed=2.0,
    breakaway=14.3,
    spot_turn=80,
    walking_turn=55,
    running_turn=70,
    swivel_rate=34.4,
    gear_rate=1.5,
    weight_shift=0.38,
    set_up=0.16,
    urgency=0,
)
ORDINARY = Agility(
    hurry=1.0,
    walk_push=1.5,
    run_push=2.7,
    build_up=1.0,
    walk_slowing=1.4,
    run_slowing=2.5,
    walk_braking=1.9,
    run_braking=2.1,
    side_push=3.2,
    grip=4.2,
    corner_speed=2.3,
    pivot_speed=2.3,
    breakaway=14.3,
    spot_turn=108,
    walking_turn=72,
    running_turn=90,
    swivel_rate=34.4,
    gear_rate=1.8,
    weight_shift=0.3,
    set_up=0.16,
    urgency=0,
)
ALL_OUT = Agility(
    hurry=1.3,
    walk_push=2.1,
    run_push=4.45,
    build_up=3.0,
    walk_slowing=2.0,
    run_slowing=3.9,
    walk_braking=2.4,
    run_braking=5.2,
    side_push=5.4,
    grip=5.8,
    corner_speed=2.2,
    pivot_speed=1.0,
    breakaway=28,
    spot_turn=160,
    walking_turn=115,
    running_turn=190,
    swivel_rate=140,
    gear_rate=5.0,
    weight_shift=0.2,
    set_up=0.0,
    urgency=1,
)
