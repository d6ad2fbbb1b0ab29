"""A run-up: the last steps before a take-off are lengthened or shortened, so that a foot lands on a given spot."""

import cmath
from dataclasses import replace

import numpy as np

from ..steps.step import Step
from ..travel.survey import Shelf, evenly
from ..travel.travel import FLOOR
from ..units import RATE
from .plan import Plan

ADJUSTED = 5  # steps, at most, that share the change
SHORTER, LONGER = -0.14, 0.2  # the most that each changes, as a share of its time
ROUNDS = 4
ON_THE_SPOT = 0.02  # metres
SOONEST = 0.1  # seconds from the command to the landing of the foot that takes off
SET = 0.15  # seconds: a foot that lifts sooner after the command goes on as timed
STRAIGHT = 0.03  # radians from the final heading
UP_TO_SPEED = 0.7  # the share of the intended speed from which a body can take off
UNHURRIED = 0.9  # and from which it does, where no place is given
BEYOND = 2 * RATE  # ticks that are planned past the take-off
SHELF = 0.05  # metres beyond the ball of the foot, from where the ground is taken to be level


def next_take_off(plan: Plan, tick: int) -> tuple[Plan, int]:
    """`plan`, which moves straight ahead, and the number of its first step after `tick` that can be a take-off."""
    plan = plan.toward(plan.intent, tick)
    plan = plan.covering(tick, max(plan.travel.steady, tick) + BEYOND)
    step = _able(plan, tick, UNHURRIED)[0]
    plan.check_way(round(step.land * RATE))
    return _shelved(plan, tick, ball_of(plan, step), plan.end), step.number


def run_up(plan: Plan, tick: int, spot: complex, limit: complex) -> tuple[Plan, int]:
    """The same, where the ball of that foot lands on `spot`, or as near as it can without passing `limit`."""
    way = cmath.rect(1, plan.intent.heading)
    speed = abs(plan.intent.velocity)
    distance = abs(spot - plan.past(tick).controller(tick)[0])
    plan = _shelved(plan, tick, spot, max(plan.travel.steady, tick) + round(distance / speed * RATE) + BEYOND)
    while ((ball_of(plan, plan.steps[-1]) - spot) / way).real < speed:  # the ground has slowed it
        plan = plan.covering(tick, plan.end + BEYOND)
    steps = onto_the_spot(plan, tick, _able(plan, tick, UP_TO_SPEED), spot, limit, way, speed)
    return plan.going_on(steps), steps[-1].number


def onto_the_spot(
    plan: Plan, tick: int, able: list[Step], spot: complex, limit: complex, way: complex, speed: float
) -> list[Step]:
    """The steps up to whichever of the `able` ones lands best, once the last few are retimed."""

    def short_of(place: complex, step: Step) -> float:
        return ((place - ball_of(plan, step)) / way).real

    passed = next((index for index, step in enumerate(able) if short_of(spot, step) < 0), len(able) - 1)
    options = []
    for step in able[max(passed - 1, 0) : passed + 1]:
        count = _adjustable(plan, tick, step)
        share = 0.0
        steps = plan.retimed(step.number, 0, 0.0)
        for _ in range(ROUNDS if count else 0):
            share += short_of(spot, steps[-1]) / (count * speed * step.interval)
            share = min(max(share, SHORTER), LONGER)
            steps = plan.retimed(step.number, count, share)
        too_far = short_of(limit, steps[-1]) < -ON_THE_SPOT
        options.append(((too_far, max(abs(short_of(spot, steps[-1])), ON_THE_SPOT), abs(share)), steps))
    return min(options, key=lambda option: option[0])[1]


def ball_of(plan: Plan, step: Step) -> complex:
    return step.hold.point(plan.build.bearing[step.side])[0]


def _shelved(plan: Plan, tick: int, spot: complex, last: int) -> Plan:
    """Planned again up to the tick `last`, as if the ground went on level beyond a foot on the spot."""
    terrain = plan.walker.terrain
    past = plan.past(tick)
    way = cmath.rect(1, plan.intent.heading)
    line = evenly(np.array([past.place[-1], spot]))
    height = terrain.survey(line, past.steered[FLOOR, -1], plan.gait).floor[-1]
    plan = plan.covering(tick, tick)
    plan = replace(plan, walker=replace(plan.walker, terrain=terrain.shelved(Shelf(spot + SHELF * way, way, height))))
    plan = plan.toward(plan.intent, tick, abs(spot - line[0]))
    return replace(plan, renewal=None).covering(tick, last)


def _able(plan: Plan, tick: int, share: float) -> list[Step]:
    """The steps that could be a take-off: the body goes straight by then, in its gait, at that share of its speed."""
    travel, intent = plan.travel, plan.intent

    def is_settled(time: float) -> bool:
        return (
            abs(travel.at(travel.heading, time) - intent.heading) < STRAIGHT
            and abs(travel.at(travel.run, time) - intent.running) < 0.05
            and abs(travel.at(travel.velocity, time)) > share * abs(intent.velocity)
        )

    coming = [step for step in plan.steps[:-3] if step.land > tick / RATE + SOONEST]
    return [step for step in coming if is_settled(step.land)] or coming  # stairs may keep it slow


def _adjustable(plan: Plan, tick: int, last: Step) -> int:
    """How many of the steps up to that one can still be retimed."""
    steps = [step for step in plan.steps if step.number <= last.number][-ADJUSTED - 2 :]
    free = [
        step.lift > tick / RATE + SET and not before.standing for before, step in zip(steps, steps[2:], strict=False)
    ]
    return [*reversed(free), False].index(False)
