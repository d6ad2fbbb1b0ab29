"""How fast people can go, and how they turn their hips to a course that they do not face."""

import cmath
import math
from functools import lru_cache

USUAL_SPEED = {"walk": 1.25, "run": 3.2}
LEAST_SPEED = {"walk": 0.1, "run": 1.0}
TOP_SPEEDS = {"walk": (2.2, 0.65, 1.1), "run": (7.6, 1.15, 2.1)}  # ahead, sideways, backward
URGENT_SPEEDS = {"walk": (2.2, 1.15, 1.4), "run": (7.6, 2.5, 2.8)}  # the same at full effort, with the feet crossing
COMFORTABLE = {"walk": 0.68, "run": 0.85}  # the share of its top speed that a body keeps to by itself
RUN_FROM = 2.1  # where only a speed is given, people run from this one on
BALANCED_RUN = 0.25  # the amount of running from which a body balances as a runner does
BRISK = 1.4  # starts, stops and turns are stepped at this speed's rhythm, however slow the body moves
LEAST_RUN = 2.3  # and a runner's at this one's
BACKWARD_HASTE, SIDEWAYS_HASTE = 1.5, 2.8  # times the forward speed of the same rhythm
RUN_STRIDE_POWER = 0.3  # of a change in stride that a runner's step interval has
SIDELONG = 0.55, 0.9  # sines
DIAGONAL_SWIVEL = 0.5  # radians: the most, while the feet do not cross
STRAFING_SWIVEL = math.radians(80)
STRAFING_AHEAD = math.radians(105)  # the legs run forward up to this direction, and backward beyond it


def least_speed(goal: float, running: bool) -> float:
    """Someone who means to go at `goal` keeps at least this speed's rhythm, whatever holds them back."""
    return min(goal, LEAST_RUN if running else BRISK)


def rhythm_speed(velocity: complex) -> float:
    """The forward speed whose rhythm suits this velocity: steps backward and sideways are shorter and quicker."""
    return math.hypot(velocity.real * (1 if velocity.real > 0 else BACKWARD_HASTE), velocity.imag * SIDEWAYS_HASTE)


def swivel(direction: float, strafing: bool = False) -> float:
    """How far the hips turn toward a course, so that the legs swing past each other."""
    if not strafing:
        return DIAGONAL_SWIVEL * math.sin(2 * direction)
    off_axis = direction if abs(direction) <= STRAFING_AHEAD else direction - math.copysign(math.pi, direction)
    return off_axis * STRAFING_SWIVEL / (math.pi / 2)


def top_speed(gait: str, direction: float, urgency: float = 0.0) -> float:
    ahead, sideways, backward = _top_speeds(gait, urgency)
    course = cmath.rect(1, direction - swivel(direction))
    return 1 / math.hypot(course.real / (ahead if course.real > 0 else backward), course.imag / sideways)


@lru_cache(16)
def _top_speeds(gait: str, urgency: float) -> list[float]:
    speeds = zip(TOP_SPEEDS[gait], URGENT_SPEEDS[gait], strict=True)
    return [usual + urgency * (urgent - usual) for usual, urgent in speeds]


def sidelong(angle: float) -> float:
    """From 0 to 1: how far a step at this angle to the feet is a side-step."""
    return min(max((abs(math.sin(angle)) - SIDELONG[0]) / (SIDELONG[1] - SIDELONG[0]), 0.0), 1.0)


def side_stepping(run: float) -> float:
    """The top speed across the hips."""
    walking, running = TOP_SPEEDS["walk"][1], TOP_SPEEDS["run"][1]
    return walking + run * (running - walking)
