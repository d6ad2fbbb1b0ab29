"""The last steps up to a chair, a table or a door: they go where no route would, and the body turns in them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Reals
from ....maths.lines import arc_lengths, smoothed
from ....maths.plane import ahead, flattened
from ....maths.signals import blur, mix, ramp
from ..travel.survey import evenly
from ..travel.travel import FLOOR
from .journeys import Journey
from .plan import Plan

ROUNDING = 9  # samples on either side of a corner
FAR = 100.0  # metres to a point that stands for a direction


class LastSteps(NamedTuple):
    """Lengths are the body's metres."""

    line: Reals  # [points, 3] that end where the body is to stand
    heading: float
    turning: tuple[float, float]  # how far from the end it begins to turn to that, and has done so
    is_routed: bool = True  # a way is searched to the line's first point; else the body goes straight there
    speed: float | None = None  # None: the usual one


def stepping_up(plan: Plan, tick: int, steps: LastSteps) -> Journey:
    size = plan.build.size
    line = flattened(steps.line) / size
    past = plan.past(tick)
    place, _, heading = past.controller(tick)
    floor = past.steered[FLOOR, -1]
    if steps.is_routed:
        journey = Journey(plan, tick, line[:1], steps.line[0, 2] / size, None)
        points = np.append(journey.route.points, line[1:])
    else:
        journey = Journey(plan, tick, np.array([place, place]), floor, None)
        points = np.append(journey.route.points[0], line)
    points = evenly(smoothed(evenly(points), ROUNDING))
    survey = plan.walker.terrain.survey(points, floor, plan.gait)
    if survey.barrier:
        raise survey.barrier[1]
    route = replace(journey.route, points=points, survey=survey, face=points[-1] + FAR * ahead(steps.heading))
    if len(points) > 1:
        left = (route.length - arc_lengths(points)) * size
        begins, ends = steps.turning
        courses = route.headings if left[0] > begins else np.full(len(points), heading)
        last = courses[int((left <= begins).argmax())]
        final = last + math.remainder(steps.heading - last, math.tau)
        share = ramp((min(begins, left[0]) - left) / max(min(begins, left[0]) - ends, 1e-6))
        route = replace(route, turned=blur(mix(np.where(left > begins, courses, last), final, share), ROUNDING))
    journey.route = route
    return journey
