"""The plans for `follow` and `go`."""

import cmath
import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Complexes
from ....maths.lines import arc_lengths, smoothed
from ....maths.signals import ease, mix, ramp, spans
from .. import pace
from ..steps.squeeze import SIDLING
from ..travel.chase import chase, held_back
from ..travel.route import EARLY, NO_WAY, ROUNDING, SIDESTEP, Route, facing, rounded, travel_along
from ..travel.sidling import SHOULDER_WIDTH, SIDEWAYS, WIDTHS, narrowest, narrows, sidling, tightness
from ..travel.steering import steer
from ..travel.survey import SPACING, Survey, braking_for, evenly
from ..travel.travel import FLOOR, LAG, Intent, Travel, X, Y
from ..units import RATE
from .braking import GLIDE, misfit
from .plan import Plan

SLOWEST = 0.4  # someone with more time than this speed takes waits first
BRISKEST = 1.9  # and someone with less than this one takes runs
JOINING = 0.8  # a body near a path joins it this much further on at most
REACTING = 0.15  # seconds before a body begins to slow for a turn
AT_HAND = 0.3  # metres: a path that starts this near needs no search
SAME_STOREY = 1.0  # unless it is further above or below the floor
TURNING_ROOM = 0.45  # metres before anything in the way
ABREAST = 0.0, 0.25, -0.25  # metres to the left, at which the way ahead is looked at
SWERVES = np.array([1.0, 0.6, 0.3])  # shares of the distance to something in the way, within which to join the route
SHARPEST_SWERVE = math.radians(40)
SWEEP = 2.5  # metres on either side of a waypoint, over which the body turns
SWEEPS = 1.0, 0.6, 0.35  # shares of that, where walls are near
SWEEP_ROOM = 0.45  # metres to either side
PASSED = 0.15  # metres from a waypoint
FACING = 0.3  # the most speed aside for each m/s ahead, of someone who faces their way
HARDNESSES = 0.75, 0.5, 1.0, 0.6  # shares of the hardest braking, in the order in which they are tried
HURRIED = 0.75, 1.0, 0.87, 0.65  # and those of a runner who has only just got going again
HASTES, STRADDLE = (1.0, 1.04, 1.08), 0.55  # in that order, until no side-step leaves a foot more metres behind
FITS, ON_TIME = 0.07, 0.08  # seconds by which the closing step may miss the travel's end, and that the wanted time
MISFIT_COST = 0.3  # of the first, against the second
SLOWEST_RUN = 1.3  # m/s
AIMS, FURTHEST_AIM, BISECTIONS = 3, 1.0, 9  # tries at a time, and the seconds by which they may differ; for its speed
CHASE_BRAKING, CHASE_SPEED = 1.1, 0.9  # m/s² for ground that a chase sees coming; the m/s of its slowest rhythm
MOVED = 0.02  # metres


class Waypoint(NamedTuple):
    place: complex
    height: float


class Journey:
    """From where a plan is at `tick`, along `path` to its end. A path of one point is a place to go to."""

    def __init__(
        self,
        plan: Plan,
        tick: int,
        path: Complexes,
        height: float,
        face: complex | None,
        via: tuple[Waypoint, ...] = (),
    ) -> None:
        """`height` is that of the path's first point. The way there passes `via` these."""
        self._is_goal = len(path) == 1  # however near, it may have no room to stand
        self._plan = plan.covering(tick, tick)
        self._tick = tick
        self.warning: str | None = None  # of a place that it squeezes through
        self._past = plan.past(tick)
        _, velocity, heading = self._past.controller(tick)
        if abs(velocity.imag) > FACING * velocity.real:  # only someone who faces their way can go straight on
            self._past = steer(self._past, Intent(heading=heading), plan.agility)
        place, velocity, heading = self._past.controller(self._past.last)
        # There is no turning sharply before the body has slowed.
        lead = velocity * cmath.rect(abs(velocity) / (2 * EARLY * plan.agility.run_slowing) + REACTING, heading)
        if via:
            legs = self._legs([*via, Waypoint(path[0], height)])
            self._is_goal = True
            path, height = np.concatenate([[via[0].place], *legs, path[1:]]), via[0].height
        elif len(path) > 1:
            path = _joined(evenly(path), place + lead, abs(lead))
        room = self._room(place, lead) if self._is_goal else math.inf
        if room < abs(lead):
            points = self._dodging(place, lead / abs(lead), room, path[0], height)
            points = rounded(np.append(points, path[1:])) if via else points
        else:
            points = self._after_lead(place, lead, path, height)
        self.route = Route(points, self._survey(points), face)
        if self._is_goal and 0 < abs(lead) <= room:
            self.sweep(place + lead, abs(lead))
        for waypoint in via:
            self.sweep(waypoint.place, SWEEP, through=True)

    def sweep(self, corner: complex, span: float, through: bool = False) -> None:
        """Rounds a corner of the route over that span on either side, or as far as the walls allow.

        The route may be kept `through` the corner, and then swings out before it.
        """
        points = self.route.points
        gaps = np.abs(points - corner)
        middle = int((gaps < gaps.min() + PASSED).argmax())
        middle += int(gaps[middle : middle + round(2 * PASSED / SPACING)].argmin())
        for share in SWEEPS:
            radius = min(round(share * span / SPACING), middle, len(points) - 1 - middle)
            if radius < ROUNDING:
                return
            away = np.abs(np.arange(len(points)) - middle) / radius
            swept = mix(points, smoothed(points, radius), ease(3 - 2 * away))
            miss = corner - swept[middle]
            if through and abs(miss) > PASSED > gaps[middle] / 3:
                swept += miss * (1 - PASSED / abs(miss)) * ramp(1 - away**2) ** 2
            if self._has_room(swept[middle - radius : middle + radius + 1], self.route.survey.floor[middle - radius]):
                points = evenly(swept)
                self.route = replace(self.route, points=points, survey=self._survey(points))
                return

    def stop_short(self, goal: complex, distance: float) -> None:
        """The route ends where it comes that near to a goal for the last time."""
        count = int(np.flatnonzero(np.append(True, np.abs(self.route.points - goal) > distance))[-1]) + 1
        points = self.route.points[:count]
        self.route = replace(self.route, points=points, survey=self._survey(points))

    def squeeze(self, may_sidle: bool, spare: float = 0.0) -> None:
        """Through whatever is narrow on the route, but for the `spare` metres at its end that are never walked."""
        terrain = self._plan.walker.terrain
        if terrain.level or self.route.length < SIDESTEP:
            return
        widths, _ = narrows(self.route, terrain, spare)
        if may_sidle and widths.min() < WIDTHS[-1]:
            self.route = sidling(self.route, terrain, spare)
            self.warning = tightness(self.route, terrain, spare)
        elif widths.min() < SHOULDER_WIDTH:
            point = narrowest(self.route, terrain, widths)
            message = f'At {terrain.ground.place_text(point)} the way is too narrow; widen it, or allow "sidle"'
            raise terrain.ground.error(message, point)

    def sidles(self, travel: Travel) -> tuple[tuple[float, float], ...]:
        """The first and the last tick of each time that this travel along the route goes sideways."""
        if self.route.sidelong is None:
            return ()
        x, y = travel.steered[[X, Y], self._past.last - travel.first :]
        edges = np.ravel(spans(self.route.sidelong > SIDEWAYS))
        distances = np.minimum(edges * SPACING, self.route.length - SPACING)
        ticks = self._past.last + LAG * RATE + np.searchsorted(arc_lengths(x + 1j * y), distances)
        return tuple(zip(ticks[::2].tolist(), ticks[1::2].tolist(), strict=True))

    def _has_room(self, points: Complexes, floor: float) -> bool:
        left = 1j * np.exp(1j * np.angle(np.gradient(points)))
        lines = (evenly(points + side * SWEEP_ROOM * left) for side in (0, 1, -1))
        return not any(self._plan.walker.terrain.survey(line, floor, self._plan.gait).barrier for line in lines)

    def _legs(self, waypoints: list[Waypoint]) -> list[Complexes]:
        """From each to the next. One that has no room is passed as near as the way to it gets."""
        terrain = self._plan.walker.terrain
        return [terrain.route(start, goal, self._plan.gait) for start, goal in pairwise(waypoints)]

    def _survey(self, points: Complexes) -> Survey:
        return self._plan.walker.terrain.survey(points, self._past.steered[FLOOR, -1], self._plan.gait)

    def _room(self, place: complex, lead: complex) -> float:
        """How far the body can go straight on, with room to turn at the end."""
        if not lead or self._plan.walker.terrain.level:
            return math.inf
        way = lead / abs(lead)
        lines = (evenly(np.array([place, place + lead + way * complex(TURNING_ROOM, side)])) for side in ABREAST)
        barriers = (self._survey(line).barrier for line in lines)
        return min((barrier[0] - TURNING_ROOM for barrier in barriers if barrier), default=math.inf)

    def _after_lead(self, place: complex, lead: complex, path: Complexes, height: float) -> Complexes:
        start = np.array([place, place + lead] if lead else [place])
        return rounded(np.concatenate([start, self._approach(start, path[0], height), path[1:]]))

    def _dodging(self, place: complex, way: complex, room: float, goal: complex, height: float) -> Complexes:
        """Something stands straight ahead. The body swerves onto the way from here, or else brakes before it turns."""
        route = self._after_lead(place, 0j, np.array([goal]), height)
        gone = arc_lengths(route)
        for span in (room + TURNING_ROOM) * SWERVES:
            if abs(cmath.phase((np.interp(span, gone, route) - place) / way)) < SHARPEST_SWERVE:
                points = evenly(mix(place + gone * way, route, 1 - (1 - ramp(gone / span)) ** 2))
                if not self._survey(points).barrier:
                    return points
        return self._after_lead(place, max(room, 0.0) * way, np.array([goal]), height)

    def _approach(self, start: Complexes, goal: complex, height: float) -> Complexes:
        terrain = self._plan.walker.terrain
        if terrain.level:
            return np.array([goal])
        floor = self._survey(evenly(start)).floor[-1]
        if not self._is_goal and abs(goal - start[-1]) < AT_HAND and abs(height - floor) < SAME_STOREY:
            return np.array([goal])
        return terrain.route((start[-1], floor), (goal, height), self._plan.gait)

    def at_speed(self, speed: float) -> Plan:
        """Through a passage, a little more haste may keep a foot from being caught on the wrong step."""
        plans = []
        for haste in HASTES:
            self.route = replace(self.route, haste=haste)
            plans.append(min(self._options(speed, speed > pace.RUN_FROM), key=misfit))
            if self.route.sidelong is None or _straddle(plans[-1]) < STRADDLE:
                return plans[-1]
        return min(plans, key=_straddle)

    def passing(self, speed: float) -> Plan:
        """For a body that will not get to the route's end."""
        running = speed > pace.RUN_FROM
        travel = self._travel(speed, running, 1.0)
        return self._plan.along(travel, _ending(Intent(speed, running=running, arrives=True), travel), self._tick)

    def in_time(self, time: float) -> tuple[Plan, float]:
        """The plan that stands nearest to `time`, and by how many seconds it is early."""
        options: list[Plan] = []
        aim = time
        running = self._late(BRISKEST, False, time)
        for _ in range(AIMS):
            options += self._options(self._speed_for(aim, running), running)
            best = min(options, key=lambda option: abs(option.stands_at - time) + MISFIT_COST * misfit(option))
            aim += time - best.stands_at
            if abs(best.stands_at - time) < ON_TIME or abs(aim - time) > FURTHEST_AIM:
                break
        return best, time - best.stands_at

    def _speed_for(self, time: float, running: bool) -> float:
        low, high = (SLOWEST_RUN, pace.TOP_SPEEDS["run"][0]) if running else (SLOWEST, pace.TOP_SPEEDS["walk"][0])
        for _ in range(BISECTIONS):
            speed = math.sqrt(low * high)
            low, high = (speed, high) if self._late(speed, running, time) else (low, speed)
        return high

    def _late(self, speed: float, running: bool, time: float) -> bool:
        return self._travel(speed, running, HARDNESSES[0]).settled - GLIDE > time

    def _travel(self, speed: float, running: bool, hardness: float) -> Travel:
        braking = hardness * self._plan.agility.braking(running)
        return travel_along(self._past, self.route, speed, running, braking, self._plan.gait)

    def _options(self, speed: float, running: bool) -> list[Plan]:
        """With gentler and harder braking, as only some of them end the travel just as the closing foot lands."""
        intent = Intent(speed if self.route.length > NO_WAY else 0, running=running, arrives=True)
        survey = self.route.survey if self._past.last == self._tick else None
        options = []
        has_taken_over = self._tick < RATE and abs(self._past.controller(self._tick)[1]) > SLOWEST_RUN
        for hardness in HURRIED if running and (has_taken_over or self.route.sidelong is not None) else HARDNESSES:
            travel = self._travel(speed, running, hardness)
            options.append(self._plan.along(travel, _ending(intent, travel), self._tick, survey))
            if misfit(options[-1]) < FITS:
                break
        return options


def keep_up(plan: Plan, tick: int, places: Complexes, hurry: float, face: complex | None) -> Plan:
    """The plan that is at `places` on the ticks after `tick`, as far as a person can be."""
    past = plan.past(tick)
    terrain = plan.walker.terrain
    if not terrain.level and len(places) > 1 and abs(places[0] - past.controller(tick)[0]) < JOINING:
        survey = terrain.survey(evenly(places), past.steered[FLOOR, -1], plan.gait)
        places = held_back(places, braking_for(survey.limits(math.inf, False, plan.gait), CHASE_BRAKING), hurry)
    travel = chase(past, places, hurry, plan.agility)
    if face is not None:
        travel = facing(travel, face, plan.agility)
    moves = abs(travel.controller(travel.last)[0] - travel.controller(tick)[0]) > MOVED or len(places) > RATE
    return plan.along(travel, _ending(Intent(CHASE_SPEED * moves, arrives=True), travel), tick)


def _straddle(plan: Plan) -> float:
    """The furthest that a foot is from under the body as it lifts for a side-step."""
    travel = plan.travel
    aside = (step for step in plan.steps if abs(travel.at(travel.velocity, step.lift).imag) > SIDLING)
    return max((abs(step.origin.place - travel.at(travel.place, step.lift)) for step in aside), default=0.0)


def _ending(intent: Intent, travel: Travel) -> Intent:
    return replace(intent, heading=travel.controller(travel.last)[2])


def _joined(path: Complexes, place: complex, lead: float) -> Complexes:
    """The path from where it is natural to join it: nobody on a path's first stretch goes back to its start."""
    gaps = np.abs(path[: round((JOINING + lead) / SPACING)] - place)
    nearest = int(gaps.argmin())
    if gaps[nearest] > JOINING:
        return path
    return path[min(nearest + round(gaps[nearest] / SPACING), len(path) - 1) :]
