"""Turns the queue of commands into plans, each at its time."""

import copy
import math
from collections import deque
from dataclasses import replace

from ....job.job import Command, Job
from ....motion import Event
from ..steps.step import Step
from ..steps.walker import Walker
from ..travel.travel import Intent
from ..units import RATE
from .orders import Order, Orders
from .plan import Plan


class Director:
    def __init__(self, walker: Walker, job: Job, orders: Orders) -> None:
        self.orders, self._job = orders, job
        self.events: list[Event] = []
        self._queue = deque(job.commands or ())
        self._command = first = self._queue[0] if self._queue else Command("stop")
        gait = job.settings if first.at and not job.moving else job.settings_after(first, job.settings)
        self.plan = Plan.first(walker, gait, orders.under_way(first, gait) if job.moving else Intent())
        self._order = Order(self.plan, 0)

    def interject(self, command: Command) -> None:
        """Queue a timed command ahead of all that are due after it."""
        later = (i for i, other in enumerate(self._queue) if (other.at or 0) > (command.at or 0))
        self._queue.insert(next(later, len(self._queue)), command)

    def outcome(self) -> tuple[float, bool]:
        """The time at which the queue will be done, and whether the body then still moves."""
        ahead = self._understudy()
        while ahead._next_command() is not None:
            ahead.change(max(ahead.next_change() or 0, ahead.plan.start))
        return self.orders.seconds(ahead._order.finish), ahead.plan.intent.endless

    def rehearse(self, count: int) -> list[Step]:
        """The steps that the queue will lead to, up to the one with this number."""
        ahead = self._understudy()
        steps: list[Step] = []
        while True:
            tick = ahead.next_change()
            now = ahead.plan.end + 10 * RATE if tick is None else max(tick, ahead.plan.start)
            for plan in (ahead.plan, ahead.plan.covering(now, now)):  # working out more forgets the oldest steps
                steps = [step for step in steps if step.number < plan.steps[0].number] + plan.steps
            ahead.plan = plan
            if any(step.number > count and step.land * RATE < now for step in plan.steps):
                return steps
            if tick is not None:
                ahead.change(now)
            elif not plan.intent.endless:
                return steps

    def next_change(self) -> int | None:
        """The tick at which the next plan takes over, as far as the commands sent so far say."""
        return min((tick for tick in (self._next_command(), self.plan.renewal) if tick is not None), default=None)

    def change(self, tick: int) -> None:
        """Make the change that is due, at `tick`."""
        if (command := self._next_command()) is None or command > tick:
            self.plan = self.plan.toward(self.plan.intent, tick)
            return
        due = [command for command in self._first_timed() if self._tick(command.at) <= tick]
        if due and self._follower() and (self._order.finish > tick or self._order.resumes):
            while self._queue[0] is not due[0]:
                skipped = self._queue.popleft().do
                self.orders.notice(f"The {skipped} before the {due[0].do} at {due[0].at:g} s never starts")
        if self._order.resumes and not due:
            self._obey(self._command, tick)
            return
        self._command = begun = self._queue.popleft() if due or self._follower() else Command("stop")
        self.events.append(Event(self.orders.seconds(tick) if begun.at is None else begun.at, begun.do))
        self._obey(begun, tick)

    def _understudy(self) -> "Director":
        ahead = copy.copy(self)
        ahead._queue, ahead.events, ahead.orders = self._queue.copy(), [], copy.copy(self.orders)
        ahead.orders.notices = {}
        return ahead

    def _next_command(self) -> int | None:
        order, ticks = self._order, [self._tick(command.at) for command in self._first_timed()]
        if order.expires or order.resumes or self._follower():
            ticks.append(order.arrival.start if order.arrival and self._stop_follows() else order.finish)
        return min(ticks, default=None)

    def _tick(self, seconds: float | None) -> int:
        # One tick late, as reading between ticks looks that far ahead.
        return math.ceil((seconds or 0) / self.plan.build.pace * RATE - 1e-9) + 1

    def _first_timed(self) -> list[Command]:
        return next(([command] for command in self._queue if command.at is not None), [])

    def _follower(self) -> Command | None:
        """The next command, if it waits for the current one."""
        return self._queue[0] if self._queue and self._queue[0].at is None else None

    def _stop_follows(self) -> bool:
        follower = self._follower()
        return follower is None or follower.do in ("stop", "wait")

    def _obey(self, command: Command, tick: int) -> None:
        before, orders, stops = self._order, self.orders, command.do in ("stop", "wait")
        plan = before.arrival if stops and before.arrival and before.arrival.start == tick else self.plan
        if command.style is not None or command.gait:
            plan = plan.restyled(self._job.settings_after(command, plan.gait), tick)
        if stops:
            self._order = orders.stop(plan, tick, command.seconds or 0)
        elif command.do == "turn":
            self._order = replace(orders.turn(plan, command, tick), expires=before.expires and tick >= before.finish)
        else:
            self._order = (orders.move if command.do in ("walk", "run") else orders.journey)(plan, command, tick)
        self.plan = self._order.plan
