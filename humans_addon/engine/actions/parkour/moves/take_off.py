"""How a move wants to be come up to."""

from typing import NamedTuple

BLOCK = 0.1  # metres


class LastStep(NamedTuple):
    place: float  # along the lane, of the ball of the last foot
    speed: float
    latest: float  # the furthest that this foot may be
    least_speed: float = 0.0
    block: float = 0.0  # how much further ahead of the hips a runner puts that foot, to turn speed into height
