"""How fast people can go, and how they time their steps at each speed."""

import cmath
import math
from bisect import bisect
from typing import TypeAlias

Table: TypeAlias = tuple[tuple[float, float], ...]  # (speed, value), by rising speed

# Through the CMU takes between 0.9 and 4.5 m/s, and extended beyond them.
WALK_INTERVAL: Table = ((0.0, 0.95), (0.3, 0.88), (0.9, 0.665), (1.22, 0.568), (1.7, 0.495), (2.2, 0.435))
WALK_STANCE: Table = ((0.0, 0.68), (0.3, 0.68), (0.9, 0.62), (1.22, 0.595), (1.7, 0.575), (2.2, 0.565))
RUN_INTERVAL: Table = ((1.5, 0.41), (2.8, 0.395), (3.4, 0.368), (4.2, 0.34), (7.6, 0.28))
RUN_STANCE: Table = ((1.5, 0.41), (2.8, 0.335), (3.4, 0.308), (4.2, 0.275), (5.5, 0.225), (7.6, 0.185))

USUAL_SPEED = {"walk": 1.25, "run": 3.2}
LEAST_SPEED = {"walk": 0.1, "run": 1.0}
TOP_SPEEDS = {"walk": (2.2, 0.65, 1.1), "run": (7.6, 1.15, 2.1)}  # ahead, sideways, backward
RUN_FROM = 2.1  # where only a speed is given, people run from this one on
BRISK = 1.4  # starts, stops and turns are stepped at this speed's rhythm, however slow the body moves


def _read(table: Table, speed: float) -> float:
    above = min(max(bisect(table, (speed,)), 1), len(table) - 1)
    (x0, y0), (x1, y1) = table[above - 1], table[above]
    return y0 + (y1 - y0) * min(max((speed - x0) / (x1 - x0), 0.0), 1.0)


def rhythm(speed: float, run: float) -> tuple[float, float]:
    """The seconds from one landing to the next, and the share of its stride that a foot is down."""
    interval, stance = _read(WALK_INTERVAL, speed), _read(WALK_STANCE, speed)
    if run > 0:
        interval += run * (_read(RUN_INTERVAL, speed) - interval)
        stance += run * (_read(RUN_STANCE, speed) - stance)
    return interval, stance


def least_speed(goal: float, running: bool) -> float:
    """Someone who means to go at `goal` keeps at least this speed's rhythm, whatever holds them back."""
    return min(goal, BRISK + 0.9 * running)


def effort(velocity: complex) -> float:
    """The forward speed whose rhythm suits this velocity: steps backward and sideways are shorter and quicker."""
    return math.hypot(velocity.real * (1 if velocity.real > 0 else 1.5), velocity.imag * 2.8)


def swivel(direction: float) -> float:
    """How far the hips turn toward a diagonal course, so that the legs swing past each other."""
    return 0.5 * math.sin(2 * direction)


def top_speed(gait: str, direction: float) -> float:
    ahead, sideways, backward = TOP_SPEEDS[gait]
    course = cmath.rect(1, direction - swivel(direction))
    return 1 / math.hypot(course.real / (ahead if course.real > 0 else backward), course.imag / sideways)
