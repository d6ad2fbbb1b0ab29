"""Cubic splines that are fitted by their acceleration, in weighted linear least squares."""

from typing import TypeAlias

import numpy as np

from ...maths.arrays import Indices, Reals

EXACT = 1e4  # the weight of what must hold

Equations: TypeAlias = tuple[float, Reals, Reals | float]  # a weight, `[rows, knots]`, and what each row should give


class AccelerationSpline:
    """It starts at rest from zero. Each matrix is `[ticks, knots]`: what a unit of acceleration at that knot adds."""

    def __init__(self, knots: Reals, ticks: Indices, seconds: float) -> None:
        """A tick lasts so many `seconds`."""
        self.acceleration = np.stack([np.interp(ticks, knots, row) for row in np.eye(len(knots))], axis=1)
        self.velocity = _integral(self.acceleration, seconds)
        self.position = _integral(self.velocity, seconds)


def _integral(signals: Reals, step: float) -> Reals:
    """By the trapezoid rule."""
    return step * (np.cumsum(signals, axis=0) - (signals + signals[0]) / 2)


def least_squares(*equations: Equations) -> Reals:
    """By the normal equations: `lstsq` takes ten times as long, and its threads crawl on a busy machine."""
    matrix = np.concatenate([weight * left for weight, left, _ in equations])
    wanted = np.concatenate([np.full(len(left), weight * right) for weight, left, right in equations])
    return np.linalg.solve(matrix.T @ matrix, wanted @ matrix)
