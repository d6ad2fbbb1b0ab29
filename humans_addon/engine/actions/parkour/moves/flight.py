"""The hips in the air, and a landing on both feet."""

import math
from typing import NamedTuple

import numpy as np

from ....body.mass import GRAVITY
from ..sketch import LEFT_FOOT, RIGHT_FOOT, Sketch
from .step import BEHIND_THE_BALL, SLOWEST

BRAKING = 25.0  # m/s² at which two legs stop a fall
GIVE = 0.1, 0.4  # metres: the least and the most
RUNNING_OUT = 1.3, 1.9  # m/s forward between which a landing in a squat becomes one that the body runs out of
SWING = 0.42  # seconds that the foot which pushed off needs to come down
STAGGER = 0.17, 0.05  # metres and seconds from the first foot to the second


class Launch(NamedTuple):
    time: float
    x: float
    z: float
    forward: float  # m/s
    up: float

    def at(self, time: float) -> tuple[float, float]:
        flown = time - self.time
        return self.x + self.forward * flown, self.z + self.up * flown - GRAVITY * flown**2 / 2

    def falling_to(self, z: float) -> tuple[float, float]:
        """The time, and the speed of the fall then."""
        speed = math.sqrt(max(self.up**2 + 2 * GRAVITY * (self.z - z), 1.0))
        return self.time + (self.up + speed) / GRAVITY, speed


def fall(sketch: Sketch, launch: Launch, floor: float, y: float = 0.0, **angles: float) -> tuple[float, float, float]:
    """Until the toes touch. Returns that time, how far along the hips then are, and how far they have to give."""
    _, speed = launch.falling_to(floor + sketch.height)
    landing, speed = launch.falling_to(floor + sketch.height - 0.04 * speed)
    for time in np.linspace(launch.time, landing, 4)[1:]:
        sketch.pose(time, *launch.at(time), y, **angles)
    return landing, launch.at(landing)[0], float(np.clip(speed**2 / (2 * BRAKING), *GIVE))


def giving_time(give: float) -> float:
    return math.sqrt(2 * give / BRAKING) + 0.05


def land(sketch: Sketch, launch: Launch, floor: float, furthest: float) -> None:
    """On the left foot, and on the right as soon as that can follow. From it the body rises into its next step."""
    flight = launch.falling_to(floor + sketch.height)[0] - launch.time
    forward = float(np.clip((furthest - 0.45 - launch.x) / flight, 0.5, max(launch.forward, 0.5)))
    landing, x, give = fall(sketch, launch._replace(forward=forward), floor, pitch=0.2, bend=0.15)
    onward = float(np.interp(forward, RUNNING_OUT, (0, 1)))
    give *= 1 - 0.3 * onward
    first = x + 0.07 + 0.04 * forward
    following = max(landing + STAGGER[1], launch.time + SWING)
    second = max(min(first + STAGGER[0] + (0.7 + 0.3 * onward) * forward * (following - landing), furthest), first)
    sketch.plant(landing, LEFT_FOOT, first, floor, 0.11, heel=0.4)
    sketch.plant(following, RIGHT_FOOT, second, floor, -0.11, heel=0.3)
    sketch.arms(landing - 0.12, 0.3, 0.65, -0.25)

    lowest = landing + giving_time(give)
    hips = floor + sketch.height - 0.1
    ahead = min(
        x + (0.5 + 0.35 * onward) * forward * (lowest - landing), second - (0.2 + 0.2 * give) * (1 - onward / 2)
    )
    sketch.pose(lowest, ahead, hips - give, pitch=0.2 + 1.2 * give, bend=0.15 + 0.6 * give)
    sketch.arms(lowest + 0.05, 0.5, 0.35, -0.58)
    end = lowest + (0.1 + 0.9 * give) * (1 - 0.5 * onward) / sketch.haste / max(forward / 1.3, 1)
    end = max(end, following + (0.3 - 0.05 * onward) / max(forward, 1.3))
    sketch.lift(max(lowest + 0.5 * (end - lowest), following + 0.04), LEFT_FOOT)
    sketch.mirror()
    sketch.low = 0.05 + 0.3 * give
    sketch.pose(end, second - BEHIND_THE_BALL + 0.04, floor + sketch.height - sketch.low, pitch=0.15 + 0.8 * give)
    sketch.speed = max(forward * (1.05 - 0.7 * give * (1 - onward)), SLOWEST)
    sketch.running = False
    sketch.owed = 0.08
