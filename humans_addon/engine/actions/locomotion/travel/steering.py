"""The controller that makes a travel, tick by tick, within people's limits of acceleration and turning."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from .. import pace
from ..units import RATE
from .travel import AHEAD, CALM_LOSS, RUN, Intent, Travel

SIDE_ACCELERATION = 3.2
CORNER_SPEED = 2.3  # a runner slows to this for a sharp turn
SPOT_TURN, WALKING_TURN, RUNNING_TURN = map(math.radians, (108, 72, 90))  # per second


class Controller:
    """Goes on from the last tick of `past`."""

    def __init__(self, past: Travel) -> None:
        self._past = past
        self._rows: list[tuple[float, ...]] = []
        self.place, self.velocity, self.heading = past.controller(past.last)
        self.run, self.swivel, self.look, self._calm, self._floor = past.steered[RUN:AHEAD, -1].tolist()

    def turn(self, heading: float, speed: float) -> None:
        rate = min(RUNNING_TURN if self.run else WALKING_TURN, SIDE_ACCELERATION / speed) if speed > 0.1 else SPOT_TURN
        self.heading = toward(self.heading, heading, rate / RATE)

    def carry(self, goal: float, running: bool, turn: float, swivel: float = 0.0) -> None:
        """Suit the gait to the speed and to its `goal`, and let the head lead a coming `turn`."""
        speed = abs(self.velocity)
        if running:
            full = min(goal, 2.0)
            run = max(self.run, min((speed - 0.3 * full) / (0.7 * full) + 1e-6, 1.0))
        else:
            run = min(self.run, max((speed - max(goal, 1.1)) / (1.2 if goal < 1.1 else 0.8) - 1e-6, 0.0))
        self.run = toward(self.run, run, 1.8 / RATE)
        self.swivel = toward(self.swivel, swivel, 0.6 / RATE)
        self.look = toward(self.look, min(max(0.6 * turn, -0.6), 0.6), 3.5 / RATE)

    def move_to(self, place: complex) -> None:
        """Ends the tick."""
        self.place, self._calm = place, max(self._calm - CALM_LOSS / RATE, 0.0)
        body = self.heading, self.run, self.swivel, self.look, self._calm, self._floor
        self._rows.append((place.real, place.imag, *body, self.velocity.real, self.velocity.imag))

    def travel(self) -> Travel:
        past, rows = self._past, self._rows
        steered = np.concatenate([past.steered, np.reshape(rows, (-1, len(past.steered))).T], axis=1)
        return Travel(past.first, steered, past.last + len(rows) if rows else min(past.steady, past.last))


def toward(value: float, goal: float, most: float) -> float:
    return goal if abs(goal - value) <= most else value + math.copysign(most, goal - value)


def speeding_up(speed: float, running: bool) -> float:
    return min(1.7 + speed, 2.7, 4.2 - 0.35 * speed) if running else min(1.1 + 0.5 * speed, 1.5)


def steer(past: Travel, intent: Intent, limit: Callable[[float], float] | None = None, length: float = 0.0) -> Travel:
    """`past`, and from there toward `intent` until nothing changes any more.

    The ground may set a speed `limit` at each distance from here, up to a `length`.
    """
    body, gone = Controller(past), 0.0
    swivel, goal = pace.swivel(cmath.phase(intent.velocity)), abs(intent.velocity)
    while True:
        turn, speed = intent.heading - body.heading, abs(body.velocity)
        wanted = _wanted_velocity(intent, turn)
        if limit:
            goal = min(limit(gone), abs(intent.velocity))
            wanted *= min(goal / abs(wanted), 1.0)
        state = body.velocity, body.heading, body.run, body.swivel, body.look
        change, most = wanted - body.velocity, _acceleration(intent, body.velocity, wanted, body.run) / RATE
        body.velocity = wanted if abs(change) <= most else body.velocity + change * most / abs(change)
        body.turn(intent.heading, speed)
        body.carry(goal, intent.running, turn, swivel)
        if gone >= length and state == (body.velocity, body.heading, body.run, body.swivel, body.look):
            return body.travel()
        gone += abs(body.velocity) / RATE
        body.move_to(body.place + body.velocity * cmath.rect(1 / RATE, body.heading))


def _wanted_velocity(intent: Intent, turn: float) -> complex:
    """People slow down for a sharp turn."""
    speed = abs(intent.velocity)
    if abs(turn) < 0.25 or not speed:
        return intent.velocity
    limit = CORNER_SPEED if intent.running else min(0.55 + 0.4 * speed, 0.8 if abs(turn) > 1.8 else speed)
    sideways = abs(intent.velocity.imag) / speed
    return intent.velocity * min(1, limit / speed) * (1 - 0.5 * sideways)


def _acceleration(intent: Intent, velocity: complex, wanted: complex, run: float) -> float:
    if intent.braking is not None:
        return intent.braking
    if (velocity.conjugate() * (wanted - velocity)).real < 0:
        return 1.4 + 1.1 * run
    return speeding_up(abs(velocity), intent.running)
