"""What people can do in the air. Lengths and speeds are for the standard leg, and scale with the body."""

import math
from dataclasses import dataclass

from ...body.body import Body
from ...body.mass import GRAVITY

HIGHEST_RISE = 0.5  # metres, of the centre of mass in flight
HIGHEST_LANDING = 0.7  # metres above the take-off
DEEPEST_LANDING = 1.0  # and below it
DRAWN_UP = 0.45  # the share of a climb that bent knees make up for at the landing
UNBENDING = 0.6  # the share of any spare rise that goes into landing with straighter knees
LEAST_FALL = 0.06  # metres from the top of the flight to the landing
EDGE_KNEE = math.radians(24)  # the least bend at the take-off and at the landing
SHORTENING = 1.15  # metres that the legs shorten to lower the centre of mass by one, as they weigh too
ROUNDS = 8  # of a fixed-point iteration


@dataclass(frozen=True)
class Flight:
    """Of the centre of mass, in the body's metres."""

    body: Body
    climb: float  # of the ground, from the take-off to the landing
    rise: float  # from the take-off to the top

    @classmethod
    def least(cls, body: Body, climb: float, rise: float) -> "Flight":
        """With that rise, or as much more as it takes to get up there."""
        return cls(body, climb, max(rise, climb * (1 - DRAWN_UP) + LEAST_FALL * body.size))

    @classmethod
    def highest(cls, body: Body, climb: float) -> "Flight":
        return cls(body, climb, HIGHEST_RISE * body.size)

    @classmethod
    def lasting(cls, body: Body, climb: float, seconds: float) -> "Flight":
        flight = cls(body, climb, 0.0)
        for _ in range(ROUNDS):  # a higher flight also lands higher
            launch = flight.gain / seconds + GRAVITY * seconds / 2
            flight = cls(body, climb, max(launch, 0.0) ** 2 / (2 * GRAVITY))
        return flight

    @property
    def drawn_up(self) -> float:
        """How much lower than usual the body is over the ground as it lands."""
        climb = max(self.climb, 0.0)
        spare = max(self.rise - Flight.least(self.body, climb, 0.0).rise, 0.0)
        return max(DRAWN_UP * climb - UNBENDING * spare, 0.0)

    @property
    def landing_knee(self) -> float:
        """The least bend with which it is that much lower."""
        return 2 * math.acos(math.cos(EDGE_KNEE / 2) - SHORTENING * self.drawn_up / self.body.leg)

    @property
    def gain(self) -> float:
        return self.climb - self.drawn_up

    @property
    def launch_speed(self) -> float:
        return math.sqrt(2 * GRAVITY * self.rise)

    @property
    def impact_speed(self) -> float:
        return math.sqrt(2 * GRAVITY * max(self.rise - self.gain, 0.0))

    @property
    def seconds(self) -> float:
        return (self.launch_speed + self.impact_speed) / GRAVITY
