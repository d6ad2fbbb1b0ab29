"""Standing, walking and running as an action. It goes on until another action takes over."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, pairwise

import numpy as np

from ...job.job import Command, Place
from ...job.timeline import CommandQueue
from ...maths.arrays import Array, Reals, point_of, vectors
from ...maths.plane import ahead, flat, raised
from ...motion import Contact, Kind, Motion, Notice, Stretch
from ...navigation.ways import SIDLE
from ...scene.ground import Ground
from ..action import Context, State, named
from .build import Build
from .plans.approach import Approach
from .plans.beginning import after_an_action, at_the_start
from .plans.director import Director
from .plans.last_steps import LastSteps
from .plans.orders import Order
from .plans.plan import Plan
from .plans.run_up import next_take_off, run_up
from .record import Recorder, contact_of
from .steps.footholds import Placer
from .steps.footprints import Editor, edited
from .timeline import TAPS, Timeline
from .travel.survey import Terrain
from .travel.travel import FLOOR, HEADING, LAG, Intent
from .units import RATE

SAME_SPEED = 0.01  # metres a second
SHARED_STEPS = 6  # beyond a footprint, that have to be planned before it can be met


class Locomotion:
    """Commands are obeyed at `now`, the tick at which `next_command` has stopped."""

    name = "walk"
    limbs = ()

    def __init__(self, context: Context, director: Director, steps_before: int = 0) -> None:
        self.context = context
        self.end = math.inf
        self.now = director.free
        self.clock = director.orders.clock
        self.layers: tuple[Callable[[Motion], Motion], ...] = ()  # changes to its poses, such as ducking
        self.way_out: LastSteps | None = None  # from a place that has no room to turn
        self._director = director
        self._timeline = Timeline(director.plan, context.job.idle != "hold")
        self._steps_before = steps_before
        self._footprints = [
            replace(each, step=each.step - steps_before, time=each.time and max(each.time - self.clock.start, 0.0))
            for each in context.job.footprints
            if each.step > steps_before
        ]
        self._unmet: list[Notice] | None = None  # of the footprints; None until those have been fitted
        if self._footprints:
            director.keep_steps()

    @classmethod
    def first(cls, context: Context, beat: tuple[float, float] | None = None) -> "Locomotion":
        """The character as the clip begins."""
        walk = cls(context, at_the_start(context, beat))
        if context.job.moving:
            walk._timeline.cut_in()
        return walk

    def resumed(self, state: State, on_the_level: bool = False) -> "Locomotion":
        """The same character, from the state in which another action leaves it. `on_the_level` is for a quick try."""
        context = self.context
        walker = self.plan.walker
        ground = Ground(None, context.body) if on_the_level else walker.terrain.ground
        walker = replace(walker, terrain=Terrain(ground, self.build.size))
        walk = Locomotion(context, after_an_action(context, walker, state), state.steps)
        if walk.plan.renewal is not None:
            walk._switch(replace(walk.plan, walker=walker).toward(walk.plan.intent, 0), 0)
        return walk

    def fork(self) -> "Locomotion":
        """A copy on which to try something out."""
        fork = copy.copy(self)
        fork._director = self._director.fork()
        fork._timeline = self._timeline.fork()
        return fork

    @property
    def plan(self) -> Plan:
        return self._director.plan

    @property
    def build(self) -> Build:
        return self.plan.build

    @property
    def intent(self) -> Intent:
        """What it would go on doing, in the gait's units."""
        return self.plan.intent_at(self.now)

    @property
    def done(self) -> float:
        """When the latest command is."""
        return self.clock.time(self._director.order.finish)

    @property
    def resumes(self) -> bool:
        """Whether the latest command only pauses when it is `done`."""
        return self._director.order.resumes

    @property
    def is_endless(self) -> bool:
        return self.plan.intent.endless

    @property
    def notices(self) -> list[Notice]:
        """A footprint that this leaves out belongs to a later walk, if there is one."""
        unmet = [each for each in self._unmet or () if each.kind != Kind.LEFT_OUT or self.end == math.inf]
        return [*self._director.orders.notices, *unmet]

    def stretches(self, start: float, end: float) -> list[Stretch]:
        """Between two times: it walks, but for where it sidles."""
        edges = [
            start,
            *np.clip([self.clock.time(tick) for span in self._director.sidles for tick in span], start, end).tolist(),
            end,
        ]
        found = [Stretch(name, *span) for name, span in zip(cycle((self.name, SIDLE)), pairwise(edges))]
        return [each for each in found if each.end > each.start] or found[:1]

    def notice(self, text: str, kind: Kind, name: str | None = None) -> None:
        self._director.orders.notice(text, kind, self.now, name)

    def time_of(self, command: Command) -> float:
        """When a command that is obeyed now counts as begun."""
        on_time = command.at is not None and self.clock.tick(command.at) >= self._director.free
        return command.at if command.at is not None and on_time else self.clock.time(self.now)

    def steps_by(self, time: float) -> int:
        """How many the character has taken by then."""
        tick = self.clock.tick(time)
        steps = self.plan.covering(tick, tick).steps
        return self._steps_before + max(step.number for step in steps if step.land <= self.clock.own(time))

    def next_command(self, until: float, queue: CommandQueue | None = None) -> Command | None:
        """Goes on until a command falls due, and takes that from the queue. None if there is none up to `until`."""
        director = self._director
        queue = self.context.queue if queue is None else queue
        last = until if until == math.inf else math.floor(self.clock.own(until) * RATE + 1e-9)
        # A stick's change is not taken up early, since the stick may yet move before it is due.
        while (tick := director.next_change(queue)) is not None and tick <= last + TAPS * (not director.is_steered):
            if until == math.inf and director.next_command(queue) is None:
                break
            self.now = max(tick, self._timeline.read, director.plan.start)
            before = director.plan
            if command := director.change(queue, self.now):
                return command
            self._cue(before)
        return None

    def obey(self, command: Command, route: Reals | None = None) -> None:
        """A `route` of `[points, 3]` is the path of a `follow`."""
        before = self.plan
        self._director.obey(command, self.now, route)
        self._cue(before)
        if route is not None:
            self._unmet = None  # the queue knew nothing of these steps

    def step_up(self, steps: LastSteps | None) -> None:
        """Without any steps, it only stops."""
        before = self.plan
        orders = self._director.orders
        order = orders.stop(before, self.now) if steps is None else orders.step_up(before, self.now, steps)
        self._director.take(order, self.now)
        self._cue(before)
        self._unmet = None

    def occupy(self, done: float, rooted: float = 0.0) -> None:
        """The latest command is `done` at that time. The feet that stand do not fidget before the time `rooted`."""
        self._director.take(Order(self.plan, max(self.clock.tick(done), self.now)), self.now)
        self._director.rooted = self.clock.own(rooted)

    def hold_commands(self, until: float) -> None:
        """No command takes effect before this time. Those that are due sooner wait their turn."""
        self._director.free = max(self._director.free, self.clock.tick(until))
        for early in self.context.queue.postpone(until):
            self.notice(f"The {early.do} at {early.at:g} s waits until the command before it is done", Kind.POSTPONED)

    def skip_to(self, time: float) -> None:
        """What it is told next, it does from this time on."""
        self.now = max(self.now, self.clock.tick(time))

    def carry(self, load: float) -> None:
        """From now on its gait answers a load, from 0 to 1, and its arms the set that it has last met."""
        plan = self.plan.restyled(self.plan.gait.laden(load), self.now)
        self._switch(plan if self._timeline.ends_on(plan) else replace(plan), self.now)

    @property
    def time(self) -> float:
        """Of `now`."""
        return self.clock.time(self.now)

    def travel_at(self, times: Reals) -> Reals:
        """`[times, 3]` on the ground: where the latest plan has the body."""
        travel = self.plan.covering(self.now, self.clock.tick(times[-1])).travel
        ticks = np.rint(self.clock.own(times) * RATE).astype(int).clip(travel.first, travel.last) - travel.first
        return vectors(travel.place.real[ticks], travel.place.imag[ticks], travel.floor[ticks]) * self.build.size

    def footfalls(self, until: float) -> list[tuple[float, Contact]]:
        """The latest plan's steps from those that bear it now, each with the time of its lift and what it lands on."""
        steps = self.plan.covering(self.now, self.clock.tick(until)).steps
        down = [
            max(i for i, step in enumerate(steps) if step.side == side and (i < 2 or step.lift * RATE < self.now))
            for side in (0, 1)
        ]
        steps = [step for index, step in enumerate(steps) if index >= down[step.side]]
        contacts = [contact_of(step, math.inf, self.build, self.clock, self._steps_before) for step in steps]
        lifts = (self.clock.time(step.lift * RATE) for step in steps)
        return list(zip(lifts, named(contacts, self.context.ground), strict=True))

    def meet(self, context: Context) -> None:
        """Plans from now on are made in this context, whose set has changed."""
        before = self.context.ground
        self.context = context
        self._director.orders.meet(context.world, context.body.placement)
        if context.ground is before:
            return
        walker = replace(self.plan.walker, terrain=Terrain(context.ground, self.build.size))
        self._director.plan = replace(self.plan, walker=walker)

    def complete(self) -> None:
        """Plans the latest command to its end, as if no other came."""
        while command := self.next_command(math.inf, CommandQueue(())):
            self.obey(command)

    def wait_until_done(self) -> None:
        self.now = max(self.now, self._director.order.finish)

    def restyle(self, command: Command) -> None:
        """Takes the style and the gait settings of a command that another action obeys."""
        self._switch(self._director.restyled(self.plan, command, self.now), self.now)

    def carry_on(self, intent: Intent) -> None:
        """Takes up the speed and the gait that it had before another action."""
        own = self.plan.intent
        if abs(intent.velocity - own.velocity) > SAME_SPEED:
            self._switch(self.plan.toward(replace(intent, heading=own.heading), self.now), self.now)

    def where(self, place: Place, time: float | None = None) -> Reals:
        """In the body's frame, at that time or now."""
        points = self.context.world.where(place, np.array([time or self.clock.time(self.now)]))
        return self.context.body.placement.from_world(points)[0]

    def side_of(self, place: Place) -> float:
        """1 if that lies to the character's left now, and -1 to its right."""
        own, _, heading = self.plan.past(self.now).controller(self.now)
        return -1.0 if ((flat(self.where(place)) - own * self.build.size) / ahead(heading)).imag < -1e-6 else 1.0

    def head_for(self, goal: Reals) -> tuple[Array, complex]:
        """Turns toward a point on the move. Returns the place from which it then goes straight, and the direction."""
        self.obey(Command("turn", face=point_of(self.context.body.placement.to_world(goal))))
        travel = self.plan.travel
        heading = self.plan.intent.heading
        turning = np.abs(travel.steered[HEADING, self.now - travel.first :] - heading) > 1e-9
        tick = self.now + int(turning.argmin())
        place, velocity, _ = travel.controller(tick)
        place -= LAG * velocity * ahead(heading)  # the body is behind its controller
        return raised(place, travel.at(travel.floor, tick / RATE).real) * self.build.size, ahead(heading)

    def arrive(self, spot: complex | None = None, limit: complex | None = None) -> int:
        """Ends on a step in stride, and returns its number.

        That is the next that can be. With a `spot`, the ball of its foot lands there, or else short of the `limit`.
        """
        size = self.build.size
        plan = replace(self.plan, intent=self.intent)
        if spot is None or limit is None:
            plan, number = next_take_off(plan, self.now)
        else:
            plan, number = run_up(plan, self.now, spot / size, limit / size)
        self._switch(plan, self.now)
        self.end = self.clock.time(next(step.land for step in plan.steps if step.number == number) * RATE + 1e-6)
        self._unmet = None
        return number + self._steps_before

    def approach(self, command: Command, lane: Approach) -> int | None:
        """Goes to a lane, and returns the number of the step on its spot. Where none gets there, nothing changes."""
        if (found := self._director.orders.approach(self.plan, command, self.now, lane)) is None:
            return None
        order, number = found
        self._director.take(order, self.now)
        self._timeline.cue(self.now, order.plan)
        self._unmet = None
        return number + self._steps_before

    def cruise(self, command: Command) -> float:
        """The speed at which it would obey a `go`, in the gait's units."""
        return self._director.orders.cruise(command, self.plan.gait, self.now)

    def whereabouts(self) -> tuple[Reals, float]:
        """Its place now, and its speed."""
        past = self.plan.past(self.now)
        place, velocity, _ = past.controller(self.now)
        return raised(place, past.steered[FLOOR, -1]) * self.build.size, abs(velocity) * self.build.tempo

    def contact(self, number: int) -> Contact:
        """Of the step with this number, which the latest plan has, with the next one of that foot."""
        if self._unmet is None:
            self._fit_footprints()
        steps = [
            step for step in edited(self.plan.steps, self._timeline.edits) if step.number >= number - self._steps_before
        ]
        lift = next(step.lift for step in steps[1:] if step.side == steps[0].side)
        return contact_of(steps[0], self.clock.time(lift * RATE), self.build, self.clock, self._steps_before)

    def halt(self) -> tuple[Reals, float]:
        """The place and the heading at which the character would stand if it stopped now."""
        travel = self._director.halted(self.now).travel
        place, _, heading = travel.controller(travel.last)
        return raised(place, travel.steered[FLOOR, -1]) * self.build.size, heading

    def duck(self, height: float, route: Reals) -> None:
        """Along these `[points, 3]` it needs no more headroom than `height`, since one of its layers lowers it."""
        walker = self.plan.walker
        terrain = walker.terrain.ducking(height, route)
        self._director.plan = replace(self.plan, walker=replace(walker, terrain=terrain))

    def sample(self, times: Reals, since: float) -> Motion:
        if self._unmet is None:
            self._fit_footprints()
        body = self.context.body
        build = self.build
        timeline = self._timeline
        own = self.clock.own(times)
        first = min(own[0], self.clock.own(max(since, 0.0)))
        is_current = timeline.is_on(self.plan)
        played = timeline.between(math.floor(first * RATE), math.floor(own[-1] * RATE + 1e-9))
        if is_current:  # it has been worked out further
            self._director.plan = timeline.plan
        is_frame = len(own) == 1 and own[0] > first
        poses = timeline.next_pose(body, own[0], own[0] - first) if is_frame else played.poses(body, build, own)
        recorder = Recorder(played, build, self.clock, self._steps_before, since, float(times[-1]))
        contacts = recorder.contacts()
        motion = Motion(
            body=body,
            **poses._replace(times=times)._asdict(),
            contacts=contacts,
            events=recorder.events(),
            landings=tuple(contact for contact in contacts if contact.step and contact.start > since),
        )
        for layer in self.layers:
            motion = layer(motion)
        return motion

    def catch_up(self) -> None:
        """Works out the poses up to now, so that no fork has to."""
        if self.now > RATE and not self._footprints:
            self._timeline.between(self.now - 1, self.now - 1)

    def forget(self, time: float) -> None:
        """Nothing before this time will be asked for again."""
        self._timeline.forget(math.floor(self.clock.own(time) * RATE))

    def _switch(self, plan: Plan, tick: int) -> None:
        if plan is not self.plan:
            self._director.switch(plan, tick)
            self._timeline.cue(tick, plan)

    def _cue(self, before: Plan) -> None:
        if self.plan is not before:
            self._timeline.cue(max(self.now, self.plan.start), self.plan)
        if not self._footprints:  # else the poses wait for the steps that those are fitted to
            self._timeline.catch_up()

    def _fit_footprints(self) -> None:
        self._unmet = []
        if not self._footprints:
            return
        queue = self.context.queue if self.end == math.inf else CommandQueue(())
        steps, complete = self._director.rehearse(queue, self._footprints[-1].step + SHARED_STEPS)
        plan = self.plan
        editor = Editor(steps, Placer(plan.walker, plan.gait, plan.travel), self.context.body.placement)
        last = self.steps_by(self.end) - self._steps_before if self.end < math.inf else math.inf
        edits = editor.edits(each for each in self._footprints if each.step <= last)
        self._timeline.edit(edits)
        for number in (each.step for each in self._footprints):
            name = f"Footprint {number + self._steps_before}"
            if number not in edits and complete:
                count = steps[-1].number + self._steps_before
                self._unmet.append(Notice(f"{name} is left out: there are {count} steps", Kind.LEFT_OUT))
            elif number in edits and not edits[number].reached:
                text = f"{name} is out of reach: the foot lands as near as it can"
                self._unmet.append(Notice(text, Kind.OUT_OF_REACH))
