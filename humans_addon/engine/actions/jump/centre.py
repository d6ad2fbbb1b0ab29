"""The path of the centre of mass through a jump, by linear least squares on its acceleration.

In flight it falls freely. On the ground it rises and sinks with the least jerk, and moves along as an inverted pendulum
over the centre of pressure, `c'' = (g + z'') (c - p) / z`. So the body leans into a long jump without being told to.
"""

from typing import NamedTuple

import numpy as np

from ...body.mass import GRAVITY
from ...maths.arrays import Reals, vectors
from .schedule import JumpSchedule
from .splines import EXACT, AccelerationSpline, Equations, least_squares

KNOT = 6  # ticks between the knots of the acceleration, which is linear between them
STRONGEST = 28.0  # m/s² upward, on the standard leg
SLIGHT = 0.01  # m/s² beyond a bound, which count as on it
LOWEST = 0.1  # metres: the pendulum counts as no shorter
# Weights, against 1 for a jerk of 1 m/s² from knot to knot.
MATCHED = 0.5  # of the acceleration at either end
EVEN = 0.25  # of the acceleration itself, where a short push must spread its force
BALANCED = 2.0  # of the pendulum's equation, on each tick
STEADY = 1.7  # of a leap's braking, on each tick: its swinging limbs take up part of the pendulum's moment
CAPPED = 3.0  # of the bounds on the upward acceleration


class Boundary(NamedTuple):
    """The centre of mass where the jump meets another action; each is `[3]`."""

    position: Reals
    velocity: Reals
    acceleration: Reals


class Path:
    def __init__(self, schedule: JumpSchedule, first: Boundary, last: Boundary, size: float) -> None:
        self._strongest = STRONGEST * size
        self._schedule = schedule
        self.first = first
        self._last = last
        spans = (0, schedule.take_off), (schedule.landing, schedule.end)
        push, catch = (np.linspace(a, b, round((b - a) / KNOT) + 2) for a, b in spans)
        knots = self._knots = np.append(push, catch)
        self._unit = np.eye(len(knots))
        self._in_flight = self._unit[[len(push) - 1, len(push)]]
        self._jerk = np.delete(np.diff(self._unit, axis=0), len(push) - 1, axis=0)
        self._spline = AccelerationSpline(knots, schedule.ticks, schedule.tick)
        self._coasting = first.position + (schedule.times - schedule.start)[:, None] * first.velocity

    def solve(self, heights: dict[int, float], lowest: tuple[int, ...], pressure: Reals) -> Reals:
        """`[ticks, 3]`. It has the `heights` at their ticks, and turns at those that are `lowest`.

        `pressure` is `[ticks, 3]`: where the ground is meant to bear the body.
        """
        schedule, ticks = self._schedule, list(heights)
        rows: list[Equations] = [
            *self._ends(2, -GRAVITY),
            (EXACT, self._spline.position[ticks], np.array(list(heights.values())) - self._coasting[ticks, 2]),
            (EXACT, self._spline.velocity[list(lowest)], -self.first.velocity[2]),
        ]
        even = self._unit[(self._knots >= schedule.landing) & (self._knots < schedule.give)] if lowest else self._unit
        rows.append((EVEN, even, 0.0))
        rising = self._within_strength(rows)
        height = self._coasting[:, 2] + self._spline.position @ rising
        stiffness = np.maximum(GRAVITY + self._spline.acceleration @ rising, 0) / np.maximum(
            height - pressure[:, 2], LOWEST
        )
        pendulum = self._spline.acceleration - stiffness[:, None] * self._spline.position
        steady = STEADY * schedule.is_leap, self._spline.acceleration, 0.0
        along = []
        for axis in (0, 1):
            balance = BALANCED, pendulum, stiffness * (self._coasting - pressure)[:, axis]
            accelerations = least_squares(*self._ends(axis, 0.0), balance, steady)
            along.append(self._coasting[:, axis] + self._spline.position @ accelerations)
        return vectors(*along, height)

    def _within_strength(self, rows: list[Equations]) -> Reals:
        """An active-set solve: a knot that asks too much of the legs, or for a pull, is held to its bound."""
        bounds = np.full(len(self._knots), np.nan)
        while True:
            held = ~np.isnan(bounds)
            rising = least_squares(*rows, (CAPPED, self._unit[held], bounds[held]))
            possible = rising.clip(-GRAVITY, self._strongest)
            if not (beyond := (np.abs(rising - possible) > SLIGHT) & ~held).any():
                return rising
            bounds[beyond] = possible[beyond]

    def _ends(self, axis: int, falling: float) -> list[Equations]:
        """Weighted equations that make the path smooth, ballistic in flight, and one with its neighbours."""
        first, last = self.first, self._last
        reached = last.position - self._coasting[-1], last.velocity - first.velocity
        return [
            (1.0, self._jerk, 0.0),
            (EXACT, self._in_flight, falling),
            (EXACT, np.stack([self._spline.position[-1], self._spline.velocity[-1]]), np.array(reached)[:, axis]),
            (MATCHED, self._unit[[0, -1]], np.array([first.acceleration, last.acceleration])[:, axis]),
        ]
