"""How a move wants to be come up to."""

from typing import NamedTuple


class LastStep(NamedTuple):
    place: float  # along the lane, of the ball of the last foot
    speed: float
    latest: float  # the furthest that this foot may be
    least_speed: float = 0.0
