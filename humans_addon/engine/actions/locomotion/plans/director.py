"""Says when the next command is due, and turns the gait's own commands into plans."""

import copy
import math
from dataclasses import replace

from ....errors import GroundError
from ....job.job import Command, Job
from ....job.timeline import CommandQueue
from ....maths.arrays import Array, Reals
from ....motion import Kind
from ..idle import next_resettling
from ..steps.step import Step
from ..units import RATE
from .orders import Order, Orders
from .plan import Plan

COMMANDS = ("walk", "run", "stop", "wait", "turn", "follow", "go", "move")
STOPS = ("stop", "wait")
RUN_UPS = ("jump",)  # commands that cut a walk or a run short, if they need its last steps to get to their place
AT_EASE = 2.2  # seconds that a body stands before it may resettle a foot
REHEARSED = 10 * RATE  # ticks of an endless plan that are worked out at a time


class Director:
    def __init__(self, plan: Plan, job: Job, orders: Orders, free: int = 0) -> None:
        """No command takes effect before the tick `free`."""
        self.plan = plan
        self.orders = orders
        self.order = Order(plan, free)
        self.free = free
        self.rooted = 0.0  # its own seconds, until which a standing body keeps its feet where they are
        self.sidles: tuple[tuple[float, float], ...] = ()  # of this order and the ones before, as far as they got
        self._job = job
        self._latest: tuple[Command, Array | None] = Command("stop"), None  # with its route
        self._steps: list[Step] | None = None  # all so far, if they are kept

    def fork(self) -> "Director":
        fork = copy.copy(self)
        fork.orders = copy.copy(self.orders)
        fork.orders.notices = self.orders.notices.copy()
        return fork

    @property
    def is_steered(self) -> bool:
        return self._latest[0].do == "move"

    def keep_steps(self) -> None:
        """For `rehearse`."""
        self._steps = []

    def next_change(self, queue: CommandQueue) -> int | None:
        """The tick at which the next plan takes over, as far as the commands sent so far say."""
        ticks = self.next_command(queue), self.plan.renewal, self._next_resettling()
        return min((tick for tick in ticks if tick is not None), default=None)

    def _next_resettling(self) -> int | None:
        plan = self.plan
        if self._job.idle != "restless" or plan.intent.endless or self.rooted == math.inf:
            return None
        at_ease = max(plan.stands_at, plan.travel.settled, plan.start / RATE, self.rooted) + AT_EASE
        return round(next_resettling(plan.walker.seed, max(at_ease, 0.0)) * RATE)

    def next_command(self, queue: CommandQueue) -> int | None:
        order, follower = self.order, queue.follower
        ticks = [] if queue.timed is None else [self._tick(queue.timed)]
        if order.expires or order.resumes or follower:
            stops = follower is None or follower.do in STOPS
            ticks.append(order.arrival.start if order.arrival and stops else order.finish)
        if follower and follower.do in RUN_UPS and follower.to and self._latest[0].do in ("walk", "run"):
            ticks.append(self.orders.in_range(order, follower.to))
        return min(ticks, default=None)

    def change(self, queue: CommandQueue, tick: int) -> Command | None:
        """Makes the change that is due at `tick`. If that is a new command, it is returned for someone to obey."""
        self.plan.check_way(tick)
        if (due := self.next_command(queue)) is None or due > tick:
            plan = self.plan
            self.switch(plan.toward(plan.intent, tick) if plan.intent.endless else plan.resettling(tick), tick)
            return None
        timed = queue.timed if queue.timed and self._tick(queue.timed) <= tick else None
        if timed and (self.order.finish > tick or self.order.resumes):
            while queue.follower:
                text = f"The {queue.pop().do} before the {timed.do} at {timed.at:g} s never starts"
                self.orders.notice(text, Kind.LEFT_OUT, tick)
        if self.order.resumes and not timed:
            command, route = self._latest
            self.obey(command, tick, route)
            return None
        return queue.pop() if timed or queue.follower else Command("stop")

    def obey(self, command: Command, tick: int, route: Reals | None = None) -> None:
        before, orders = self.order, self.orders
        plan = self.plan
        if command.do in STOPS and before.arrival and before.arrival.start == tick:
            plan = before.arrival
        plan = self.restyled(plan, command, tick)
        if command.do in STOPS:
            order = orders.stop(plan, tick, command.seconds or 0)
        elif command.do == "turn":
            order = replace(orders.turn(plan, command, tick), expires=before.expires and tick >= before.finish)
        elif command.do in ("walk", "run"):
            order = orders.move(plan, command, tick)
        elif command.do == "move":
            order = orders.steer(plan, command, tick)
        else:
            order = orders.journey(plan, command, tick, route)
        self._latest = command, route
        self._follow(order, tick)

    def take(self, order: Order, tick: int) -> None:
        """An order that another action has given."""
        self._latest = Command("go"), None
        self._follow(order, tick)

    def _follow(self, order: Order, tick: int) -> None:
        self.order = order
        self.sidles = (*((first, min(last, tick)) for first, last in self.sidles if first < tick), *order.sidles)
        self.switch(order.plan, tick)

    def switch(self, plan: Plan, tick: int) -> None:
        self._keep(tick)
        self.plan = plan

    def restyled(self, plan: Plan, command: Command, tick: int) -> Plan:
        if command.style is None and command.effort is None and not command.gait:
            return plan
        return plan.restyled(self._job.settings_after(command, plan.gait), tick)

    def halted(self, tick: int) -> Plan:
        """The plan that a stop would give, in place of the command that is due."""
        if self.order.arrival and tick >= self.order.finish:
            return self.order.arrival
        return self.orders.stop(self.plan, tick).plan

    def rehearse(self, queue: CommandQueue, count: int) -> tuple[list[Step], bool]:
        """The steps so far and those that the queue leads to, up to the one with this number.

        The flag is false if they end early because another action takes over.
        """
        ahead, queue = self.fork(), queue.copy()
        while True:
            tick = ahead.next_change(queue)
            now = ahead.plan.end + REHEARSED if tick is None else max(tick, ahead.plan.start)
            steps = ahead._keep(now)
            ahead.plan = ahead.plan.covering(now, now)
            enough = any(step.number > count and step.land * RATE < now for step in ahead.plan.steps)
            if enough or (tick is None and not ahead.plan.intent.endless):
                return steps, True
            if tick is not None and not ahead._rehearse_change(queue, now):
                return steps, False

    def _rehearse_change(self, queue: CommandQueue, tick: int) -> bool:
        try:
            if command := self.change(queue, tick):
                if command.do not in COMMANDS:
                    return False
                self.obey(command, tick)
        except GroundError:  # it is for the grasp planner, or for the performance itself to report
            return False
        return True

    def _keep(self, tick: int) -> list[Step]:
        if self._steps is None:
            return []
        for plan in (self.plan, self.plan.covering(tick, tick)):  # working out more forgets the oldest steps
            self._steps = [step for step in self._steps if step.number < plan.steps[0].number] + plan.steps
        return self._steps

    def _tick(self, command: Command) -> int:
        return max(self.orders.clock.tick(command.at or 0), self.free)
