"""Along a route onto a straight lane, where a foot lands on a given spot at a given speed. Another action goes on."""

import cmath
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Reals
from ....maths.lines import arc_lengths
from ....maths.plane import flat
from .. import pace
from ..steps.step import Step
from ..travel.survey import Shelf
from ..units import RATE
from .journeys import Journey, Waypoint
from .plan import Plan
from .run_up import SOONEST, ball_of, onto_the_spot

OVERRUN = 2.5, 0.45  # metres of lane beyond the spot, so that the body does not brake; and for each square of its m/s
GATHERING = 0.35  # metres in which it speeds up, likewise
CHANGING_GEAR = 1.0  # metres more, from a walk to a run or back
SETTLED = 0.3  # seconds before the spot, from which it has its speed
ASKEW = 0.45  # radians from the lane, of a body that can leave from it
ASIDE = 0.35  # metres
SLOWEST = 0.55  # m/s


class Approach(NamedTuple):
    """In the gait's own units."""

    entry: Reals  # [3] where the route joins the lane
    way: complex
    spot: complex  # for the ball of the foot
    limit: complex  # which it must not pass
    shelf: Reals  # [3] from where the ground is taken to be level
    speed: float


def approaching(
    plan: Plan, tick: int, lane: Approach, cruise: float, via: tuple[Waypoint, ...], may_sidle: bool
) -> tuple[Plan, int, Journey] | None:
    """The plan, the number of its step on the spot, and its way; None if no step gets there."""
    overrun = OVERRUN[0] + OVERRUN[1] * lane.speed**2
    shelf = Shelf(flat(lane.shelf), lane.way, lane.shelf[2], 2 * overrun)
    plan = plan.covering(tick, tick)
    plan = replace(plan, walker=replace(plan.walker, terrain=plan.walker.terrain.shelved(shelf)))
    line = np.array([flat(lane.entry), lane.spot + overrun * lane.way])
    journey = Journey(plan, tick, line, lane.entry[2], None, via)
    journey.sweep(line[0], abs(lane.spot - line[0]))
    if journey.route.survey.barrier:
        return None
    journey.squeeze(may_sidle, overrun)
    left = journey.route.length - overrun - arc_lengths(journey.route.points)
    changing = SETTLED * lane.speed + GATHERING * max(lane.speed**2 - cruise**2, 0.0)
    changing += CHANGING_GEAR * ((lane.speed > pace.RUN_FROM) != (cruise > pace.RUN_FROM))
    speeds = np.where(left > changing, cruise, lane.speed)
    own = journey.route.speeds
    journey.route = replace(journey.route, speeds=speeds if own is None else np.minimum(speeds, own))
    plan = journey.passing(max(cruise, lane.speed))

    def is_able(step: Step) -> bool:
        travel = plan.travel
        askew = cmath.phase(cmath.rect(1, travel.at(travel.heading, step.land).real) / lane.way)
        aside = ((ball_of(plan, step) - lane.spot) / lane.way).imag
        is_moving = abs(travel.at(travel.velocity, step.land)) > SLOWEST
        return abs(askew) < ASKEW and abs(aside) < ASIDE and is_moving and step.land > tick / RATE + SOONEST

    # The route may have come from beyond the spot, so the two steps round it are looked for from the end.
    is_short = [((ball_of(plan, step) - lane.spot) / lane.way).real < 0 for step in plan.steps]
    last = int(np.flatnonzero(is_short).max(initial=0))
    if not (able := [step for step in plan.steps[last : last + 2] if is_able(step)]):
        return None
    steps = onto_the_spot(plan, tick, able, lane.spot, lane.limit, lane.way, lane.speed)
    if ((ball_of(plan, steps[-1]) - lane.limit) / lane.way).real > 0:
        return None
    return plan.going_on(steps), steps[-1].number, journey
