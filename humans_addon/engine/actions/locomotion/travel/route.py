"""Travel along a given line, to a stand at its end. The body keeps to the line, and slows wherever it must."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....maths.arrays import Complexes, Reals
from ....maths.lines import arc_lengths, smoothed
from ....maths.signals import blur
from ....style.settings import Gait
from ..units import RATE
from .agility import Agility
from .steering import Controller, steer, toward
from .survey import SPACING, Survey, braking_for, evenly
from .travel import Intent, Travel

ROUNDING = 20  # samples on either side of a corner over which it is rounded
EARLY = 0.77  # the share of its slowing with which a body meets what it sees coming
HARDEST_SLOWING = 4.0  # m/s² for what it does not
ACROSS = 0.35  # m/s to the side, of a body that does not yet face its way
SIDLING = (1.3, 1.7, 2.8, 4.3), (0.76, 0.92, 1.2, 1.4)  # and of one that sidles, by the m/s that it would go at
SIDLING_TURN, QUICKEST_TURN = 220.0, 230.0  # degrees for each metre to the side, and degrees a second
HASTY_SLOWING = 3  # the power of its haste by which a runner brakes later for that
PIVOTING = 1.35  # times the rate of a turn on the spot, at which a body turns in its last steps to a chair
SIDESTEP = 0.55  # nobody turns round for a way this short
NO_WAY, ON_THE_SPOT = 0.01, 0.05  # metres: too short to go, and too near to turn to
TIGHTEST_BEND, CREEP, BACKING = 0.25, 0.02, 0.6  # m/s: the least in a bend and before the end, and the most backward
BACKWARD = 0.5  # the share of a course from which it is that, and no side-step
GEAR_PLAY = 0.4  # m/s under the speed of a corner, from which a bend is walked
ASKEW = 1.5, 2.2  # the share of its speed that a body keeps while it has to turn: the first, less the second a radian
LOOK_AHEAD = 0.15, 0.5  # metres, and seconds at the speed


@dataclass(frozen=True, eq=False)
class Route:
    points: Complexes  # complex, `SPACING` apart
    survey: Survey
    face: complex | None  # a point to turn to at the end
    turned: Reals | None = None  # the heading at each point, where that is not along the line
    speeds: Reals | None = None  # the most at each point, where that is not the same all along
    sidelong: Reals | None = None  # where it squeezes through something: the sine of its turn from the line
    haste: float = 1.0  # a factor on its speed there

    @cached_property
    def length(self) -> float:
        return float(arc_lengths(self.points)[-1])

    @property
    def headings(self) -> Reals:
        return self.courses if self.turned is None else self.turned

    @cached_property
    def courses(self) -> Reals:
        courses = np.unwrap(np.angle(np.diff(self.points)))
        return blur(np.append(courses, courses[-1]), ROUNDING)

    def bend_limits(self, speed: float, running: bool, agility: Agility) -> Reals:
        bend = np.maximum(np.abs(np.gradient(self.headings)) / SPACING, 1e-6)
        curve = bend if self.sidelong is None else np.maximum(np.abs(np.gradient(self.courses)) / SPACING, 1e-6)
        turning = np.minimum(agility.turning(running) / bend, np.sqrt(agility.side_push / curve))
        return np.clip(
            turning, min(TIGHTEST_BEND, speed), speed if self.speeds is None else np.minimum(self.speeds, speed)
        )


def rounded(points: Complexes) -> Complexes:
    """The line with its corners rounded and its ends kept, as evenly spaced points."""
    return evenly(smoothed(evenly(points), ROUNDING))


def travel_along(past: Travel, route: Route, speed: float, running: bool, braking: float, gait: Gait) -> Travel:
    """The route starts where `past` ends."""
    agility = Agility.of(gait.effort)
    across = ACROSS
    if route.sidelong is not None:  # short steps turn a body faster
        across = route.haste * float(np.interp(speed, *SIDLING))
        speeds = np.minimum(across / np.maximum(route.sidelong, 1e-3), speed if route.speeds is None else route.speeds)
        route = replace(route, speeds=speeds)
        rate = max(agility.running_turn, min(SIDLING_TURN * across, QUICKEST_TURN))
        agility = replace(
            agility, walking_turn=rate, running_turn=rate, run_slowing=agility.run_slowing * route.haste**HASTY_SLOWING
        )
    elif route.turned is not None:
        rate = PIVOTING * agility.spot_turn
        agility = replace(agility, spot_turn=rate, walking_turn=rate)
    body = Controller(past, agility)
    if route.length > NO_WAY:
        _cover(body, route, speed, running, braking, gait, across)
    return facing(body.travel(), route.face, body.agility)


def facing(past: Travel, point: complex | None, agility: Agility) -> Travel:
    """Stand where `past` ends, and turn to the point."""
    place, _, heading = past.controller(past.last)
    if point is not None and abs(point - place) > ON_THE_SPOT:
        heading += cmath.phase((point - place) / cmath.rect(1, heading))
    return steer(past, Intent(heading=heading, braking=math.inf), agility)


def _cover(
    body: Controller, route: Route, cruise: float, running: bool, braking: float, gait: Gait, across: float
) -> None:
    agility = body.agility
    slowing = EARLY * agility.slowing(running)
    bends = braking_for(route.bend_limits(cruise, running, agility), slowing)
    limits = braking_for(np.minimum(bends, route.survey.limits(cruise, running, gait)), slowing).tolist()
    runs = (running & (bends > min(agility.corner_speed, cruise) - GEAR_PLAY)).tolist()
    speed = abs(body.velocity)
    gone = 0.0
    length = route.length
    if length < SIDESTEP and not speed:
        headings = [body.heading] * len(limits)
    else:
        headings = (route.headings - math.tau * round((route.headings[0] - body.heading) / math.tau)).tolist()
    points = route.points.tolist()
    last = len(limits) - 1
    hardest = max(HARDEST_SLOWING, braking)
    while gone < length:
        index = min(int(gone / SPACING), last - 1)
        way = points[index + 1] - points[index]
        way /= abs(way) or 1.0
        course = way / cmath.rect(1, body.heading)
        turn = headings[index] - body.heading
        stopping = max(math.sqrt(2 * braking * (length - gone)) - 0.5 * braking / RATE, CREEP)
        # Someone who does not yet face the way turns first, and nobody hurries sideways or backward.
        askew = min(max(ASKEW[0] - ASKEW[1] * abs(turn), 0.0), 1.0) * limits[index]
        is_backing = course.real < -BACKWARD
        wanted = min(askew, stopping, across / max(abs(course.imag), 1e-6), BACKING if is_backing else cruise)
        speed = toward(speed, wanted, (agility.speeding_up(speed, running) if wanted > speed else hardest) / RATE)
        body.turn(headings[min(index + round(speed / RATE / SPACING), last)], speed)
        body.velocity = course * speed
        runner = runs[index] and stopping > min(agility.corner_speed, cruise)
        ahead = headings[min(index + round((LOOK_AHEAD[0] + LOOK_AHEAD[1] * speed) / SPACING), last)] - body.heading
        ahead += 0.0 if route.sidelong is None else cmath.phase(course)  # one who sidles looks along the way
        body.carry(limits[index] if runner or not running else 0.0, runner, ahead)
        body.turn_hips()
        gone += speed / RATE
        body.move_to(points[-1] if gone >= length else _at(points, gone))


def _at(points: list[complex], distance: float) -> complex:
    index = min(int(distance / SPACING), len(points) - 2)
    way = points[index + 1] - points[index]
    return points[index] + way * ((distance - index * SPACING) / (abs(way) or 1.0))
