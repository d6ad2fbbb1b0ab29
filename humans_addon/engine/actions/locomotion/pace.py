"""How fast people can go."""

import cmath
import math

USUAL_SPEED = {"walk": 1.25, "run": 3.2}
LEAST_SPEED = {"walk": 0.1, "run": 1.0}
TOP_SPEEDS = {"walk": (2.2, 0.65, 1.1), "run": (7.6, 1.15, 2.1)}  # ahead, sideways, backward
RUN_FROM = 2.1  # where only a speed is given, people run from this one on
BRISK = 1.4  # starts, stops and turns are stepped at this speed's rhythm, however slow the body moves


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
