"""A plan: what the body would do from one moment on if no further command came."""

import math
import random
from bisect import bisect
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....errors import GroundError
from ....maths.lines import arc_lengths
from ....maths.signals import ramp
from ....style.settings import Gait
from ..build import Build
from ..idle import resettled
from ..steps.footholds import Placer
from ..steps.planner import StepPlanner, first_stand
from ..steps.step import Step
from ..steps.walker import Walker
from ..travel.agility import Agility
from ..travel.steering import steer
from ..travel.survey import SPACING, Survey, braking_for, evenly, limit_at
from ..travel.travel import FLOOR, HISTORY, Intent, Travel, X, Y
from ..units import RATE

STEPS_AHEAD = 1.6  # seconds of steps beyond what is played, for the filters that look ahead
UNSETTLED = 3.5  # and on uneven ground, where a step may retime those before it
TRAVEL_AHEAD = 7 * RATE  # ticks of travel, to place those steps
SURVEYED = 14 * RATE  # ticks of an endless travel for which the ground is looked at
COMMITTED, GENTLE, HARD = 13, 1.6, 3.6  # ticks, as the push rises between these m/s²
VEERING = 0.3  # radians: a runner sets up a turn that is sharper
SETTING_OFF, GATHERING = 1.0, 6  # for a change of so many m/s, an all-out runner takes this many ticks to lean
TRACE = 0.1  # m/s, or radians
EARLY_BRAKING = 1.3  # m/s², for ground that is seen coming
RESTYLING = RATE  # ticks in which one style gives way to another


@dataclass(frozen=True, eq=False)
class Plan:
    walker: Walker
    gait: Gait
    intent: Intent
    start: int  # the tick at which it takes over
    end: int  # the last tick that it is worked out for; one that ends in a stand is always worked out that far
    travel: Travel
    steps: list[Step]  # by time, with the few from before `start` that still matter
    fading: tuple[tuple[Gait, int], ...] = ()  # earlier settings, each with the tick at which it began to give way
    barrier: tuple[int, GroundError] | None = None  # the tick at which the body would meet what it cannot pass
    renewal: int | None = None  # the tick at which to look at the ground further ahead
    swerved: float = -math.inf  # the tick at which the intent last changed by more than a trace
    stance: tuple[complex, complex] = (0j, 0j)  # see `idle.resettled`

    @classmethod
    def first(cls, walker: Walker, gait: Gait, intent: Intent, travel: Travel, foot: int | None = None) -> "Plan":
        """A body that has long been standing, or moving as it intends. A `foot` lands at time 0; else the seed says."""
        placer = Placer(walker, gait, travel.window(travel.first, TRAVEL_AHEAD))
        if intent.velocity and foot is not None:
            steps = StepPlanner(placer, intent, 0.0).in_stride(foot)
        elif intent.velocity:
            phase = random.Random(f"{walker.seed} phase").random() if gait.variation else 0.0
            phase = phase if walker.lead is None else (phase + 1 - walker.lead) / 2
            steps = StepPlanner(placer, intent, 0.0).under_way(-2.5 * HISTORY / RATE, phase)
        else:
            steps = first_stand(placer)
        renewal = 0 if intent.velocity and not walker.terrain.level else None
        return cls(walker, gait, intent, -RATE, -1, travel, steps, renewal=renewal).covering(0, 0)

    @property
    def build(self) -> Build:
        return self.walker.build

    @property
    def agility(self) -> Agility:
        return Agility.of(self.gait.effort)

    @property
    def stands_at(self) -> float:
        """The time of the last landing in a plan that ends in a stand, or its start if the body stands already."""
        return max(self.steps[-1].land, (self.start - 1) / RATE)

    def check_way(self, tick: int) -> None:
        """Only a barrier that the body gets to is an error: a later command may turn it away in time."""
        if self.barrier and self.barrier[0] <= tick:
            raise self.barrier[1]

    def restyled(self, gait: Gait, tick: int) -> "Plan":
        if gait == self.gait:
            return self
        fading = tuple(old for old in self.fading if old[1] + RESTYLING > tick)
        return replace(self.covering(tick, tick), gait=gait, fading=(*fading, (self.gait, tick)))

    def past(self, tick: int) -> Travel:
        return self.travel.window(tick - HISTORY, tick)

    def intent_at(self, tick: int) -> Intent:
        """What the body goes on doing if a command takes it off its way then."""
        if not self.intent.arrives:
            return self.intent
        _, velocity, heading = self.past(tick).controller(tick)
        return Intent(self.intent.velocity, heading, self.intent.running) if velocity else Intent(heading=heading)

    def commitment(self, tick: int) -> int:
        """The ticks for which a hard push goes on after a command, since the feet are already placed for it."""
        if tick >= self.travel.steady:
            return 0
        x, y = np.diff(self.travel.window(tick - RATE, tick + 1).steered[[X, Y], -3:], 2)[:, 0] * RATE**2
        return round(COMMITTED * float(ramp((np.hypot(x, y) - GENTLE) / (HARD - GENTLE))))

    def toward(self, intent: Intent, start: int, distance: float = 0.0, foreseen: bool = False) -> "Plan":
        """The plan that takes over at `start`, exactly where this one is then. It knows the ground for `distance`."""
        delay = 0 if foreseen else max(self.commitment(start), self._set_up(intent, start))
        past = self.travel.window(start - HISTORY, start + delay)
        travel = steer(past, intent, self.agility)
        if self.walker.terrain.level or not intent.velocity:
            return self.along(travel, intent, start)
        steady = max(travel.steady, start)
        speed = abs(intent.velocity)
        travel = travel.window(travel.first, steady + SURVEYED + round(distance / speed * RATE))
        for _ in range(1 + (intent.heading != past.controller(start)[2])):  # slowing down tightens a turn
            limits = braking_for(
                self._survey(travel, start).limits(speed, intent.running, self.gait, intent.aside), EARLY_BRAKING
            )
            if limits.min() < speed:
                length = len(limits) * SPACING
                travel = steer(past, intent, self.agility, partial(limit_at, limits.tolist()), length)
        plan = self.along(replace(travel, steady=steady), intent, start)
        return replace(plan, renewal=max(travel.last - TRAVEL_AHEAD, start + RATE))

    def along(self, travel: Travel, intent: Intent, start: int, survey: Survey | None = None) -> "Plan":
        """The plan that takes over at `start` with this travel."""
        before = self.covering(start, start)
        barrier = None
        if not self.walker.terrain.level:
            travel, barrier = _grounded(travel, start, survey or self._survey(travel, start))
        end = start if intent.endless else max(start, travel.steady + 2 * RATE)
        travel = travel.window(travel.first, max(end + TRAVEL_AHEAD, travel.last))
        plan = replace(self, intent=intent, start=start, end=end, travel=travel, barrier=barrier, renewal=None)
        change = abs(intent.velocity - self.intent.velocity) + abs(intent.heading - self.intent.heading)
        plan = replace(plan, swerved=start) if change > TRACE else plan
        plan = replace(plan, stance=(0j, 0j)) if intent.velocity else plan
        planner = plan._planner(travel)
        return replace(plan, steps=planner.go_on(planner.replan(before._steps_since(start)), self._horizon(end)))

    def resettling(self, tick: int) -> "Plan":
        """The plan in which a standing body moves its free foot."""
        before = self.covering(tick, tick)
        stance = resettled(self.walker.seed, tick / RATE, self.stance)
        return replace(before, stance=stance).toward(self.intent_at(tick), tick)

    def covering(self, first: int, last: int) -> "Plan":
        """The same plan, worked out up to `last`. It may forget what is long over by `first`."""
        if last <= self.end:
            return self
        first = min(first, self.end)
        travel = self.travel.window(first - HISTORY, max(last + TRAVEL_AHEAD, self.travel.last))
        steps = self._planner(travel).go_on(self._steps_since(first), self._horizon(last))
        return replace(self, end=last, travel=travel, steps=steps)

    def retimed(self, number: int, count: int, share: float) -> list[Step]:
        """The steps up to the one with this number, of which the last `count` take longer by that share."""
        kept = [step for step in self.steps if step.number <= number - count]
        return self._planner(self.travel).drawn_out(kept, count, share)

    def going_on(self, steps: list[Step]) -> "Plan":
        """With these steps, and others after them."""
        return replace(self, steps=self._planner(self.travel).go_on(steps, self._horizon(self.end)))

    def steps_between(self, first: int, last: int) -> list[Step]:
        """Those that matter to these ticks."""
        steps = self._steps_since(first)
        return steps[: bisect(steps, (last + HISTORY) / RATE, key=lambda step: step.land) + 2]

    def _set_up(self, intent: Intent, start: int) -> int:
        """The ticks before a new push, in which a foot can be placed for it."""
        own = self.intent
        if own.running and own.endless and abs(intent.heading - own.heading) > VEERING:
            return round(self.agility.set_up * RATE)
        sets_off = intent.running and abs(intent.velocity - own.velocity) > SETTING_OFF
        is_ready = not own.velocity and start > self.stands_at * RATE  # on both feet
        return round(GATHERING * self.agility.urgency) * (sets_off and not is_ready)

    def _planner(self, travel: Travel) -> StepPlanner:
        return StepPlanner(Placer(self.walker, self.gait, travel, self.stance), self.intent, self.start / RATE)

    def _horizon(self, tick: int) -> float:
        return tick / RATE + STEPS_AHEAD + (0 if self.walker.terrain.level else UNSETTLED)

    def _steps_since(self, tick: int) -> list[Step]:
        old = bisect(self.steps, (tick - HISTORY) / RATE, key=lambda step: step.land)
        return self.steps[max(old - 3, 0) :]  # each foot keeps at least one step, even where one has led twice

    def _survey(self, travel: Travel, start: int) -> Survey:
        ahead = travel.steered[:, start - travel.first :]
        return self.walker.terrain.survey(evenly(ahead[X] + 1j * ahead[Y]), ahead[FLOOR, 0], self.gait)


def _grounded(travel: Travel, start: int, survey: Survey) -> tuple[Travel, tuple[int, GroundError] | None]:
    """The travel with its floor from `start` on, and the tick at which it meets a barrier."""
    steered = travel.steered.copy()
    ahead = steered[:, start - travel.first :]
    gone = arc_lengths(ahead[X] + 1j * ahead[Y])
    ahead[FLOOR, 1:] = survey.floor[np.minimum(np.rint(gone[1:] / SPACING).astype(int), len(survey.floor) - 1)]
    barrier = survey.barrier and (start + int(np.searchsorted(gone[:-1], survey.barrier[0])), survey.barrier[1])
    return replace(travel, steered=steered), barrier
