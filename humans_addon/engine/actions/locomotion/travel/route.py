"""Travel along a given line, to a stand at its end. The body keeps to the line, and slows wherever it must."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....maths.arrays import Array
from ....maths.lines import arc_lengths, smoothed
from ....maths.signals import blur
from ....style.settings import Gait
from ..units import RATE
from .steering import (
    CORNER_SPEED,
    RUNNING_TURN,
    SIDE_ACCELERATION,
    WALKING_TURN,
    Controller,
    speeding_up,
    steer,
    toward,
)
from .survey import SPACING, Survey, evenly, in_time
from .travel import Intent, Travel

ROUNDING = 20  # samples on either side of a corner over which it is rounded
SIDESTEP = 0.55  # nobody turns round for a way this short


@dataclass(frozen=True, eq=False)
class Route:
    points: Array  # complex, `SPACING` apart
    survey: Survey
    face: complex | None  # a point to turn to at the end

    @cached_property
    def length(self) -> float:
        return float(arc_lengths(self.points)[-1])

    @cached_property
    def headings(self) -> Array:
        courses = np.unwrap(np.angle(np.diff(self.points)))
        return blur(np.append(courses, courses[-1]), ROUNDING)

    def bend_limits(self, speed: float, running: bool) -> Array:
        bend = np.maximum(np.abs(np.gradient(self.headings)) / SPACING, 1e-6)
        turning = (RUNNING_TURN if running else WALKING_TURN) / bend
        return np.clip(np.minimum(turning, np.sqrt(SIDE_ACCELERATION / bend)), min(0.25, speed), speed)


def rounded(points: Array) -> Array:
    """The line with its corners rounded and its ends kept, as evenly spaced points."""
    return evenly(smoothed(evenly(points), ROUNDING))


def travel_along(past: Travel, route: Route, speed: float, running: bool, braking: float, gait: Gait) -> Travel:
    """The route starts where `past` ends."""
    body = Controller(past)
    if route.length > 0.01:
        _cover(body, route, speed, running, braking, gait)
    return facing(body.travel(), route.face)


def facing(past: Travel, point: complex | None) -> Travel:
    """Stand where `past` ends, and turn to the point."""
    place, _, heading = past.controller(past.last)
    if point is not None and abs(point - place) > 0.05:
        heading += cmath.phase((point - place) / cmath.rect(1, heading))
    return steer(past, Intent(heading=heading, braking=math.inf))


def _cover(body: Controller, route: Route, cruise: float, running: bool, braking: float, gait: Gait) -> None:
    slowing = 1.9 if running else 1.1
    bends = in_time(route.bend_limits(cruise, running), slowing)
    limits = in_time(np.minimum(bends, route.survey.limits(cruise, running, gait)), slowing).tolist()
    runs = (running & (bends > min(CORNER_SPEED, cruise) - 0.4)).tolist()
    speed, gone, length = abs(body.velocity), 0.0, route.length
    if length < SIDESTEP and not speed:
        headings = [body.heading] * len(limits)
    else:
        headings = (route.headings - math.tau * round((route.headings[0] - body.heading) / math.tau)).tolist()
    points, last = route.points.tolist(), len(limits) - 1
    while gone < length:
        index = min(int(gone / SPACING), last - 1)
        way = points[index + 1] - points[index]
        way /= abs(way) or 1.0
        course, turn = way / cmath.rect(1, body.heading), headings[index] - body.heading
        stopping = max(math.sqrt(2 * braking * (length - gone)) - 0.5 * braking / RATE, 0.02)
        # Someone who does not yet face the way turns first, and nobody hurries sideways or backward.
        askew = min(max(1.5 - 2.2 * abs(turn), 0.0), 1.0) * limits[index]
        wanted = min(askew, stopping, 0.35 / max(abs(course.imag), 1e-6), cruise if course.real > 0 else 0.6)
        speed = toward(speed, wanted, (speeding_up(speed, running) if wanted > speed else 4.0) / RATE)
        body.turn(headings[min(index + round(speed / RATE / SPACING), last)], speed)
        body.velocity = course * speed
        runner = runs[index] and stopping > min(CORNER_SPEED, cruise)
        ahead = headings[min(index + round((0.15 + 0.5 * speed) / SPACING), last)] - body.heading
        body.carry(limits[index] if runner or not running else 0.0, runner, ahead)
        gone += speed / RATE
        body.move_to(points[-1] if gone >= length else _at(points, gone))


def _at(points: list[complex], distance: float) -> complex:
    index = min(int(distance / SPACING), len(points) - 2)
    way = points[index + 1] - points[index]
    return points[index] + way * ((distance - index * SPACING) / (abs(way) or 1.0))
