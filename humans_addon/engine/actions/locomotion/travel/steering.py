"""The controller that makes a travel, tick by tick, within people's limits of acceleration and turning."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from .. import pace
from ..units import RATE
from .agility import Agility
from .travel import AHEAD, CALM_LOSS, RUN, Intent, Travel

STANDING = 0.1  # m/s below which a turn is on the spot
FULL_RUN, RUN_ONSET = 2.0, 0.3  # the m/s at which a start has become a run, and the share of that at which it begins to
LOOK_AHEAD, MOST_LOOK, LOOK_RATE = 0.6, 0.6, 3.5  # the head's share of a coming turn; radians; and radians a second
STRAFING_RATE = 110.0  # degrees a second: the least at which the hips turn into a strafe, and out of it
QUARTER_TURN, HALF_TURN = 1.7, 2.7  # radians to go, between which a runner's corner becomes a pivot
FOOTING, UNSTEADY = 1.6, 2.6  # below this m/s an urgent body has no stride to lean on, and loses this grip for each
LEAST_SIDE_PUSH = 1.5  # m/s²
CORNERING, WALKERS_CORNER = 1.8, (0.55, 0.4)  # those radians; and any walker's m/s in a turn, with a share of their own
SIDEWAYS_CORNER = 0.5  # the share of that which side-steps lose
WALK_FROM, GEAR_SPANS = (
    1.1,
    (1.2, 0.8),
)  # the m/s below which a run has become a walk, and over which: a slow one, a brisk one
LEAST_SWIVEL = 0.2  # the share of their rate that the hips keep, in a turn
CATCHING_UP = 0.9  # the share of the top speed across the hips, while those come round
SPRINT = 5.0, 7.4  # m/s between which a runner's braking eases off
TURNING_BACK = 0.8  # m/s of a walker who has more than a quarter turn to go


class Controller:
    """Goes on from the last tick of `past`."""

    def __init__(self, past: Travel, agility: Agility) -> None:
        self.agility = agility
        self._past = past
        self._rows: list[float] = []  # tick after tick
        self.place, self.velocity, self.heading = past.controller(past.last)
        self.run, self.swivel, self.look, self._calm, self._floor = past.steered[RUN:AHEAD, -1].tolist()
        self._turned = 0.0  # in the latest tick
        self._strafed = abs(self.swivel) > pace.DIAGONAL_SWIVEL

    def turn(self, heading: float, speed: float, push: float = 0.0) -> None:
        """`push` is the acceleration that the feet already have to give."""
        agility = self.agility
        rate = math.radians(agility.spot_turn)
        if speed > STANDING:
            grip = agility.grip - agility.urgency * max(FOOTING - speed, 0) * UNSTEADY
            side = min(agility.side_push, math.sqrt(max(grip**2 - push**2, LEAST_SIDE_PUSH**2)))
            rate = min(agility.turning(self.run > 0), side / speed)
        before = self.heading
        self.heading = toward(before, heading, rate / RATE)
        self._turned = self.heading - before

    def carry(self, goal: float, running: bool, turn: float) -> None:
        """Suit the gait to the speed and to its `goal`, and let the head lead a coming `turn`."""
        speed = abs(self.velocity)
        if running:
            share = (speed / min(goal, FULL_RUN) - RUN_ONSET) / (1 - RUN_ONSET) + self.agility.urgency
            run = max(self.run, min(share + 1e-6, 1.0))
        else:
            run = min(self.run, max((speed - max(goal, WALK_FROM)) / GEAR_SPANS[int(goal >= WALK_FROM)] - 1e-6, 0.0))
        if run != self.run:
            self.run = toward(self.run, run, self.agility.gear_rate / RATE)
        self.look = toward(self.look, min(max(LOOK_AHEAD * turn, -MOST_LOOK), MOST_LOOK), LOOK_RATE / RATE)

    def turn_hips(self, swivel: float = 0.0) -> None:
        """They come round no faster than leaves the legs able to follow the course."""
        if swivel == self.swivel:
            return
        self._strafed |= abs(swivel) > pace.DIAGONAL_SWIVEL
        rate = max(self.agility.swivel_rate, STRAFING_RATE * self._strafed)
        most = math.radians(rate) / RATE
        if self._strafed:  # feet can step round only so fast, whether for the hips or for a turn
            most = max(most - math.copysign(1, swivel - self.swivel) * self._turned, LEAST_SWIVEL * most)
        turned = toward(self.swivel, swivel, min(most, math.radians(rate) / RATE))
        allowed = max(pace.side_stepping(self.run), _across(self.velocity, self.swivel))
        if not self._strafed or _across(self.velocity, turned) <= allowed + 1e-9:
            self.swivel = turned

    def within_the_hips(self, velocity: complex, swivel: float) -> complex:
        """That velocity, slowed to what side-steps can do while the hips have yet to get to their `swivel`."""
        if self.swivel == swivel or not (self._strafed or self.agility.urgency):
            return velocity
        crossing = (cmath.rect(1, -swivel) * velocity).real * (cmath.rect(1, -self.swivel) * velocity).real < 0
        across = abs(velocity) if crossing else _across(velocity, self.swivel)
        return velocity * min(CATCHING_UP * pace.side_stepping(self.run) / max(across, 1e-9), 1.0)

    def move_to(self, place: complex) -> None:
        """Ends the tick."""
        self.place = place
        self._calm = max(self._calm - CALM_LOSS / RATE, 0.0)
        body = self.heading, self.run, self.swivel, self.look, self._calm, self._floor
        self._rows += place.real, place.imag, *body, self.velocity.real, self.velocity.imag

    def travel(self) -> Travel:
        past = self._past
        rows = np.fromiter(self._rows, float).reshape(-1, len(past.steered))
        steered = np.concatenate([past.steered, rows.T], axis=1)
        return Travel(past.first, steered, past.last + len(rows) if len(rows) else min(past.steady, past.last))


def toward(value: float, goal: float, most: float) -> float:
    return goal if abs(goal - value) <= most else value + math.copysign(most, goal - value)


def steer(
    past: Travel, intent: Intent, agility: Agility, limit: Callable[[float], float] | None = None, length: float = 0.0
) -> Travel:
    """`past`, and from there toward `intent` until nothing changes any more.

    The ground may set a speed `limit` at each distance from here, up to a `length`.
    """
    body = Controller(past, agility)
    gone = 0.0
    swivel = intent.swivel
    goal = abs(intent.velocity)
    while True:
        turn = intent.heading - body.heading
        speed = abs(body.velocity)
        wanted = body.within_the_hips(_wanted_velocity(intent, turn, agility), swivel)
        if limit:
            goal = min(limit(gone), abs(intent.velocity))
            wanted *= min(goal / abs(wanted), 1.0)
        state = body.velocity, body.heading, body.run, body.swivel, body.look
        change = wanted - body.velocity
        most = _acceleration(intent, body, wanted) / RATE
        body.velocity = wanted if abs(change) <= most else body.velocity + change * most / abs(change)
        body.turn(intent.heading, speed, min(abs(change), most) * RATE * (1 + agility.urgency * (not intent.velocity)))
        body.carry(goal, intent.running, turn)
        body.turn_hips(swivel)
        if gone >= length and state == (body.velocity, body.heading, body.run, body.swivel, body.look):
            return body.travel()
        gone += abs(body.velocity) / RATE
        body.move_to(body.place + body.velocity * cmath.rect(1 / RATE, body.heading))


def _across(velocity: complex, swivel: float) -> float:
    return abs((velocity * cmath.rect(1, -swivel)).imag)


def _wanted_velocity(intent: Intent, turn: float, agility: Agility) -> complex:
    """People slow down for a sharp turn."""
    speed = abs(intent.velocity)
    if abs(turn) < math.radians(agility.breakaway) or not speed:
        return intent.velocity
    if intent.running:
        pivoting = min(max((abs(turn) - QUARTER_TURN) / (HALF_TURN - QUARTER_TURN), 0.0), 1.0)
        limit = agility.corner_speed + pivoting * (agility.pivot_speed - agility.corner_speed)
    else:
        limit = min(WALKERS_CORNER[0] + WALKERS_CORNER[1] * speed, TURNING_BACK if abs(turn) > CORNERING else speed)
    sideways = abs(intent.velocity.imag) / speed
    return intent.velocity * min(1, limit / speed) * (1 - SIDEWAYS_CORNER * sideways)


def _sprinting(speed: float) -> float:
    return min(max((speed - SPRINT[0]) / (SPRINT[1] - SPRINT[0]), 0.0), 1.0)


def _acceleration(intent: Intent, body: Controller, wanted: complex) -> float:
    if intent.braking is not None:
        return intent.braking * (1 - intent.easing * _sprinting(abs(body.velocity)))
    if (body.velocity.conjugate() * (wanted - body.velocity)).real < 0:
        return body.agility.slowing(body.run)
    return body.agility.speeding_up(abs(body.velocity), intent.running)
