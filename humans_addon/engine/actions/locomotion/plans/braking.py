"""Fits a stop to its steps, so that the travel ends just as the closing foot lands."""

import cmath
import math
from dataclasses import replace

import numpy as np

from ....maths.arrays import Reals
from ..steps.footholds import BEHIND_THE_HIPS
from ..steps.planner import REACTION, leeway
from ..travel.travel import AHEAD, LAG, Intent
from ..units import RATE
from .plan import Plan

GLIDE = 0.2  # the travel's last trace ends this long after the closing step lands
START_BRAKING = 4.5  # m/s²: the hardest for a walker who has only just set out
SPRINTING = 5.0  # m/s from which an all-out stop is not fitted to its steps
SPRINT_EASE, SPRINT_BITE = 0.65, 0.1  # it is at first less hard by this share, and then harder by this one
SET_OUT = 0.6  # m/s from which a start toward a run is stopped as a run
RUNNING = 0.1  # the amount from which a body is
LANDINGS, JUST_LANDED = 3, 2  # that a stop takes; and the ticks between a command's time and its effect
HARDER = 1, 1.12, 1.3, 0.88, 1.7  # factors on the braking, in the order in which they are tried
ONSETS = 0.5, 0.57, 0.65, 0.75, 0.87, 1.0  # shares of the hardest braking, to try for a stop at a distance
GENTLEST, SHORTEST = 0.1, 0.05  # m/s², and seconds of braking
FURTHER_STEPS, SOONEST = 4, 0.2  # that could follow a plan's last, from so many seconds on
SLACK = 0.03  # metres by which a foot may miss its standing place
RECENT, DRIVEN = 24, 1.8  # a gain of this many m/s within so many ticks halves a runner's braking


def stop(plan: Plan, tick: int) -> Plan:
    """The plan that brakes from `tick` and stands after the fewest comfortable steps."""
    plan = plan.covering(tick, tick)
    begins = tick + plan.commitment(tick)
    speed = abs(plan.past(begins).controller(begins)[1])
    if not speed:
        return _braked(plan, tick, plan.agility.walk_braking)
    now = tick / RATE
    running = plan.travel.at(plan.travel.run, now).real > RUNNING or (plan.intent.running and speed > SET_OUT)
    starting = any(step.standing for step in [step for step in plan.steps if step.land <= now][-2:])
    hardest = START_BRAKING if starting and not running else plan.agility.braking(running)
    if running:  # feet that are still driving from behind cannot brake as hard
        hardest /= 1 + max(speed - abs(plan.past(tick).controller(tick - RECENT)[1]), 0) / DRIVEN
    if speed > SPRINTING and plan.agility.urgency:  # one step more would take too far, and one less is too hard
        urgency = plan.agility.urgency
        intent = Intent(heading=plan.intent_at(tick).heading, braking=hardest * (1 + SPRINT_BITE * urgency))
        return plan.toward(replace(intent, easing=SPRINT_EASE * urgency), tick)
    option = _braked(plan, tick, hardest)
    if running:
        count = max(LANDINGS, sum(time * hardest < speed for time in _braking_times(option, begins)) + 1)
    else:
        # A command takes effect a moment after its time, and a foot that landed in between is one of the three.
        count = LANDINGS - any(tick - JUST_LANDED < step.land * RATE <= tick for step in plan.steps)
        time = _within_reach(plan, tick, _braking_times(option, begins)[1])
        if time * hardest >= speed and (
            short := _with_landings(plan, tick, speed / time, LANDINGS - 1, len(HARDER) if starting else 1)
        ):
            return short
    for _ in range(2):  # the steps' timing depends a little on the braking that is fitted to it
        option = _braked(plan, tick, speed / _braking_times(option, begins)[count - 1])
    if running or len(_landings(option)) <= count:
        return option
    return _with_landings(plan, tick, option.intent.braking or hardest, count, len(HARDER)) or option


def _with_landings(plan: Plan, tick: int, braking: float, count: int, tries: int) -> Plan | None:
    """A stop with no more than `count` landings, braking as nearly as possible this hard."""
    options = (_braked(plan, tick, braking * factor) for factor in HARDER[:tries])
    return next((option for option in options if len(_landings(option)) <= count), None)


def stop_after(plan: Plan, distance: float) -> Plan:
    """The plan that brakes so as to stand `distance` on from where `plan` took over."""
    left, speed = distance_left(plan, distance)
    # Braking from this speed at this rate covers exactly what is left, tick by tick.
    braking = speed**2 / np.maximum(2 * left + speed / RATE, 1e-9)
    hardest = plan.agility.braking(plan.intent.running)
    choices = {int(np.argmax(braking > hardest * share)) for share in ONSETS}
    plan = plan.covering(plan.start, plan.start + max(choices))
    stops = [_braked(plan, plan.start + index, max(braking[index], GENTLEST), True) for index in sorted(choices)]
    return min(stops, key=misfit)


def misfit(plan: Plan) -> float:
    """The seconds by which the closing step misses the end of the travel."""
    return abs(plan.stands_at + GLIDE - plan.travel.settled)


def distance_left(plan: Plan, distance: float) -> tuple[Reals, Reals]:
    """What is left of `distance`, and the speed, on each tick from the plan's start until it is covered."""
    last = plan.travel.last + math.ceil(distance / abs(plan.intent.velocity) * RATE) + 2
    speed = np.hypot(*plan.travel.window(plan.start, last).steered[AHEAD:])
    return distance - (np.cumsum(speed) - speed[0]) / RATE, speed


def _braked(plan: Plan, tick: int, braking: float, foreseen: bool = False) -> Plan:
    return plan.toward(Intent(heading=plan.intent_at(tick).heading, braking=braking), tick, foreseen=foreseen)


def _landings(plan: Plan) -> list[float]:
    return [step.land for step in plan.steps if step.land * RATE > plan.start]


def _braking_times(plan: Plan, begins: int) -> list[float]:
    """For each coming landing, and a few that could follow, how long to brake if that one is to be the last."""
    last = plan.steps[-1]
    since = max(last.land, plan.start / RATE + SOONEST)
    landings = _landings(plan) + [since + (count + 1) * last.interval for count in range(FURTHER_STEPS)]
    return [max(landing + GLIDE - 2 * LAG - begins / RATE, SHORTEST) for landing in landings]


def _within_reach(plan: Plan, tick: int, time: float) -> float:
    """The braking time nearest to `time` that ends the travel where the foot now under way can still land."""
    now = tick / RATE
    flying = next((step for step in plan.steps if step.lift - REACTION < now < step.land), None)
    place, velocity, heading = plan.travel.controller(tick)
    if flying is None or not velocity:
        return time
    ahead = ((flying.hold.place - place) / cmath.rect(1, heading + cmath.phase(velocity))).real + BEHIND_THE_HIPS
    slack = leeway(flying, now) + SLACK
    return min(max(time, 2 * (ahead - slack) / abs(velocity)), 2 * (ahead + slack) / abs(velocity))
