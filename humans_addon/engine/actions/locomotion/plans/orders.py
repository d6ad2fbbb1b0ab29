"""What each command asks of the body: a plan, and the tick at which the command is done."""

import cmath
import math
from bisect import bisect
from dataclasses import dataclass, replace

import numpy as np

from ....body.body import Placement
from ....errors import JobError
from ....job.job import Command, Place
from ....job.limits import MAX_SECONDS
from ....maths.arrays import Complexes, Reals
from ....maths.lines import arc_lengths
from ....maths.plane import bearing
from ....maths.signals import blur
from ....motion import Kind, Notice
from ....navigation.ways import SIDLE
from ....scene.world import World
from ....style.settings import Gait
from .. import pace
from ..build import Build
from ..travel.agility import Agility
from ..travel.chase import EASING, first_spell, trailing
from ..travel.route import ON_THE_SPOT
from ..travel.travel import LAG, Intent
from ..units import NOTICE, RATE, Clock
from . import braking
from .approach import Approach, approaching
from .journeys import Journey, Waypoint, keep_up
from .last_steps import LastSteps, stepping_up
from .plan import Plan

WORTH_TELLING = 1.05  # times as fast
PUNCTUAL = 0.25  # seconds
RUN_UP = 1.2, 2.4  # with its jump: metres, and seconds at the speed
SLIGHT = 0.25, math.radians(8)  # changes of a stick: in m/s, and in the heading
UNCHANGED = 0.02  # of those
BRISK, SUDDEN = 2.0, 5.0  # times those
WAITS = 0.3, 0.15, 0.02, 0.1  # seconds that a plan runs before a change that is slight, greater, brisk or sudden
GEAR_PLAY = 0.15  # m/s by which a runner must be slower to walk again
SETTING_OUT, SAMPLED, MOVING = 0.05, 0.2, 0.1  # an object's first speed is read after and over these seconds; m/s
AIMS = 3  # tries at facing a point on the move
NEAR_ENOUGH, OUTPACED = 0.05, 2.0  # metres short of a goal, and seconds behind an object, that are worth a notice
AHEAD = math.radians(30)


@dataclass(frozen=True, eq=False)
class Order:
    plan: Plan
    finish: int
    expires: bool = False  # the walk has had its seconds or distance by then, so it stops unless more follows
    arrival: Plan | None = None  # the stop that ends the walk exactly at its distance
    resumes: bool = False  # the command is not done by then, but goes on after a wait
    sidles: tuple[tuple[float, float], ...] = ()  # the spans of ticks in which it squeezes through something


class Orders:
    """Commands come in the body's metres and seconds; plans and ticks are in the gait's units."""

    def __init__(self, build: Build, world: World, placement: Placement, clock: Clock) -> None:
        self._build = build
        self._world = world
        self._placement = placement
        self.clock = clock
        self.notices: dict[Notice, None] = {}

    def ticks(self, seconds: float) -> int:
        return round(seconds / self._build.tempo * RATE)

    def seconds(self, ticks: float) -> float:
        return ticks / RATE * self._build.tempo

    def under_way(self, command: Command, gait: Gait) -> Intent:
        """The intent of a body that is already at the command's speed."""
        if command.do in ("walk", "run"):
            return self._intent(command, gait, 0.0, 0)
        if command.do not in ("follow", "go"):
            return Intent()
        if self._is_track(command):
            times = np.array([SETTING_OUT, SETTING_OUT + SAMPLED]) * self._build.tempo
            start, soon = self._points(command.path or "", times)[0]
            velocity = (soon - start) / SAMPLED
            running = abs(velocity) > pace.RUN_FROM
            top = pace.top_speed("run" if running else "walk", cmath.phase(velocity))
            return Intent(velocity * min(top / abs(velocity), 1), 0.0, running) if abs(velocity) > MOVING else Intent()
        speed = self.cruise(command, gait, 0)
        return Intent(speed, running=speed > pace.RUN_FROM)

    def move(self, plan: Plan, command: Command, tick: int) -> Order:
        distance = (command.distance or 0) / self._build.size
        if command.at is not None or not tick:  # the travel's controller is ahead of a moving body
            distance = max(distance - LAG * abs(plan.past(tick).controller(tick)[1]), 0.0)
        intent = self._intent(command, plan.gait, plan.intent_at(tick).heading, tick)
        self._check_length(f"The {command.do}", distance, abs(intent.velocity))
        plan = plan.toward(intent, tick, distance)
        if command.distance is not None:
            finish = tick + int(np.argmax(braking.distance_left(plan, distance)[0] <= 0))
            return Order(plan, finish, True, braking.stop_after(plan, distance))
        if command.seconds is not None:
            return Order(plan, tick + self.ticks(command.seconds), True)
        return Order(plan, max(plan.travel.steady, tick))

    def steer(self, plan: Plan, command: Command, tick: int) -> Order:
        """A stick is read on every frame, and planning takes longer than one. So a change waits, if it is small.

        A gradual one is also planned a little ahead, which lets a stream spread the work over the frames until then.
        """
        before = plan.intent_at(tick)
        intent = self._steered(plan, command, tick, before)
        changes = abs(intent.velocity - before.velocity) / SLIGHT[0], abs(intent.heading - before.heading) / SLIGHT[1]
        if not plan.intent.arrives:
            if max(changes) < UNCHANGED:
                return Order(plan, _done(plan, tick))
            due = plan.start + round(RATE * WAITS[bisect((1, BRISK, SUDDEN), max(changes))])
            if tick < due and before.velocity and intent.velocity:
                return Order(plan, due, resumes=True)
        if plan.intent.endless and intent.endless and max(changes) < SUDDEN:
            tick += NOTICE
        if before.velocity and not intent.velocity:
            stop = self.stop(plan, tick)
            return replace(stop, resumes=command.face is not None)
        plan = plan.covering(tick, tick).toward(intent, tick)
        return Order(plan, _done(plan, tick))

    def _steered(self, plan: Plan, command: Command, tick: int, before: Intent) -> Intent:
        """It faces its course, unless it has something else to face."""
        velocity = complex(*command.velocity) / cmath.rect(self._build.tempo, self._placement.heading)
        velocity *= abs(velocity) >= pace.LEAST_SPEED["walk"]
        way = velocity
        if command.face is not None:
            way = self._point(command.face, tick) - plan.past(tick).controller(tick)[0]
        heading = bearing(way, before.heading) if abs(way) > ON_THE_SPOT else before.heading
        if not velocity:
            return Intent(heading=heading)
        direction = cmath.phase(velocity / cmath.rect(1, heading))
        urgency = plan.agility.urgency
        walking = min(pace.RUN_FROM, pace.top_speed("walk", direction, urgency))
        kind = "run" if abs(velocity) > walking - GEAR_PLAY * before.running else "walk"
        speed = min(max(abs(velocity), pace.LEAST_SPEED[kind]), pace.top_speed(kind, direction, urgency))
        return _moving(kind, speed, direction, heading, plan.gait)

    def in_range(self, order: Order, place: Place) -> int:
        """The first tick of an order at which a place lies a run-up's length ahead; else the order's last."""
        plan = order.plan
        travel = plan.travel.window(plan.start, max(order.finish, plan.start))
        x, y, heading = travel.steered[:3]
        way = (self._point(place, order.finish) - (x + 1j * y)) * np.exp(-1j * heading)
        near = np.abs(way) < RUN_UP[0] + RUN_UP[1] * abs(plan.intent.velocity)
        return travel.first + int(np.append((near & (np.abs(np.angle(way)) < AHEAD))[:-1], True).argmax())

    def stop(self, plan: Plan, tick: int, seconds: float = 0.0) -> Order:
        if plan.intent_at(tick).velocity:
            plan = braking.stop(plan, tick)
        return Order(plan, _done(plan, tick) + self.ticks(seconds))

    def turn(self, plan: Plan, command: Command, tick: int) -> Order:
        before = plan.covering(tick, tick)
        intent = plan.intent_at(tick)
        if command.face is None:
            plan = before.toward(replace(intent, heading=intent.heading + math.radians(command.by or 0)), tick)
        else:
            point = self._point(command.face, tick)
            place, _, heading = before.travel.controller(tick)
            for _ in range(AIMS):  # a moving body aims from where its turn will end
                heading = bearing(point - place, heading) if abs(point - place) > ON_THE_SPOT else heading
                plan = before.toward(replace(intent, heading=heading), tick)
                place, _, _ = plan.travel.controller(max(plan.travel.steady, tick))
        return Order(plan, _done(plan, tick))

    def journey(self, plan: Plan, command: Command, tick: int, route: Reals | None = None) -> Order:
        """A `route` of `[points, 3]`, in the body's metres, stands in for the command's path."""
        face = None if command.face is None else self._point(command.face, tick)
        if self._is_track(command):
            return self._keep_up(plan, command, tick, face)
        path, heights = self._path(command, tick) if route is None else self._scaled(route)
        length = arc_lengths(np.append(plan.past(tick).controller(tick)[0], path))[-1]
        speed = self.cruise(command, plan.gait, tick) if command.arrive is None else pace.USUAL_SPEED["run"]
        self._check_length(f"The way to {_named(command)}", length, speed)
        journey = Journey(plan, tick, path, heights[0], face, self._via(command, tick))
        if command.near is not None:
            journey.stop_short(path[-1], command.near / self._build.size)
        if command.do == "go" and (barrier := journey.route.survey.barrier):
            raise barrier[1]
        if len(path) == 1:
            journey.squeeze(command.allows(SIDLE))
        is_solid = self._world.parts_of(str(command.to))  # one goes up to a table, and not into it
        short = abs(journey.route.points[-1] - path[-1]) * self._build.size
        if short > (command.near or 0.0) + NEAR_ENOUGH and not is_solid:
            text = f"There is no room to stand at {_named(command)}: the character stops {short:.2f} m from it"
            self.notice(text, Kind.SHORT, tick, command.to or command.path)
        if command.arrive is None:
            found = journey.at_speed(self.cruise(command, plan.gait, tick))
            return Order(found, _done(found, tick), sidles=self._sidles(journey, found))
        found, early = journey.in_time(max(self.clock.own(command.arrive), 0.0))
        if early > 2 * PUNCTUAL:
            wait = self.stop(plan, tick)
            return Order(wait.plan, tick + round(early * RATE), resumes=True)
        if (late := self.clock.time(found.stands_at * RATE) - command.arrive) > PUNCTUAL:
            text = f"This body cannot be at {_named(command)} by {command.arrive:g} s: it is {late:.1f} s late"
            self.notice(text, Kind.LATE, tick, command.to)
        return Order(found, _done(found, tick), sidles=self._sidles(journey, found))

    def step_up(self, plan: Plan, tick: int, steps: LastSteps) -> Order:
        found = stepping_up(plan, tick, steps).at_speed(self.cruise(Command("go", speed=steps.speed), plan.gait, tick))
        return Order(found, _done(found, tick))

    def approach(self, plan: Plan, command: Command, tick: int, lane: Approach) -> tuple[Order, int] | None:
        speed, via = self.cruise(command, plan.gait, tick), self._via(command, tick)
        if (found := approaching(plan, tick, lane, speed, via, command.allows(SIDLE))) is None:
            return None
        plan, number, journey = found
        return Order(plan, tick, sidles=self._sidles(journey, plan)), number

    def _sidles(self, journey: Journey, plan: Plan) -> tuple[tuple[float, float], ...]:
        spans = journey.sidles(plan.travel)
        if spans and journey.warning:
            self.notice(journey.warning, Kind.TIGHT, round(spans[0][0]))
        return spans

    def meet(self, world: World, placement: Placement) -> None:
        self._world = world
        self._placement = placement

    def _check_length(self, what: str, length: float, speed: float) -> None:
        if self.seconds(length / speed * RATE) > MAX_SECONDS:
            far = f"{length * self._build.size:,.0f} m"
            raise JobError(f"{what} is {far}, which takes over an hour; check the units")

    def _keep_up(self, plan: Plan, command: Command, tick: int, face: complex | None) -> Order:
        name = command.path or ""
        last = max(self.ticks(self._world.tracks[name].times[-1] - self.clock.start), tick + 1)
        ticks = np.arange(tick + 1 - EASING, last + 2 * EASING)
        times = self.clock.start + (ticks / RATE + LAG) * self._build.tempo
        places = self._points(name, times)[0]
        if command.near:
            places = trailing(places, plan.past(tick).controller(tick)[0], command.near / self._build.size)
        places = blur(places, EASING)[EASING:]
        rests, moves = first_spell(places)
        hurry = self.cruise(command, plan.gait, tick)
        plan = keep_up(plan, tick, places[: rests + 1], hurry, face if moves is None else None)
        if (late := self.seconds(plan.travel.steady - tick - rests)) > OUTPACED and rests and face is None:
            text = f"This body cannot keep up with {name!r}: it gets to where that rests {late:.1f} s late"
            self.notice(text, Kind.OUTPACED, tick, name)
        return Order(plan, _done(plan, tick)) if moves is None else Order(plan, tick + moves, resumes=True)

    def _is_track(self, command: Command) -> bool:
        track = self._world.tracks.get(command.path or "")
        return command.path not in self._world.curves and track is not None and bool(np.ptp(track.points, axis=0).any())

    def _path(self, command: Command, tick: int) -> tuple[Complexes, Reals]:
        if curve := self._world.curves.get(command.path or ""):
            return self._seen(curve.line)
        time = self.clock.time(tick) if command.arrive is None else command.arrive
        return self._points(command.to or command.path or "", np.array([time]))

    def _via(self, command: Command, tick: int) -> tuple[Waypoint, ...]:
        points = (self._points(place, np.array([self.clock.time(tick)])) for place in command.via)
        return tuple(Waypoint(complex(place[0]), float(height[0])) for place, height in points)

    def _point(self, place: Place, tick: int) -> complex:
        return complex(self._points(place, np.array([self.clock.time(tick)]))[0][0])

    def _points(self, place: Place, times: Reals) -> tuple[Complexes, Reals]:
        return self._seen(self._world.where(place, times))

    def _seen(self, points: Reals) -> tuple[Complexes, Reals]:
        return self._scaled(self._placement.from_world(points))

    def _scaled(self, points: Reals) -> tuple[Complexes, Reals]:
        x, y, z = points.T / self._build.size
        return x + 1j * y, z

    def _intent(self, command: Command, gait: Gait, heading: float, tick: int) -> Intent:
        direction = math.radians(command.direction)
        return _moving(command.do, self._speed(command, command.do, direction, gait, tick), direction, heading, gait)

    def cruise(self, command: Command, gait: Gait, tick: int) -> float:
        fast = (command.speed or 0) / self._build.tempo > pace.RUN_FROM
        return self._speed(command, "run" if fast else "walk", 0.0, gait, tick)

    def _speed(self, command: Command, kind: str, direction: float, gait: Gait, tick: int) -> float:
        least = pace.LEAST_SPEED[kind]
        agility = Agility.of(gait.effort)
        top = pace.top_speed(kind, direction, agility.urgency)
        if command.speed is None:
            usual = min(pace.USUAL_SPEED[kind], pace.COMFORTABLE[kind] * top)
            return min(usual * agility.hurry * (gait.pace if kind == "walk" else math.sqrt(gait.pace)), top)
        wanted = command.speed / self._build.tempo
        speed = min(max(wanted, least), top)
        if speed != wanted:
            course = f" in direction {command.direction:g}°" if command.direction else ""
            given = speed * self._build.tempo
            text = f"This body cannot {kind} at {command.speed:g} m/s{course}: it goes at {given:.2f} m/s"
            if wanted > top and pace.top_speed(kind, direction, 1.0) > WORTH_TELLING * top:
                text += ". More effort makes it quicker"
            self.notice(text, Kind.CLAMPED, tick)
        return speed

    def notice(self, text: str, kind: Kind, tick: int, place: Place | None = None) -> None:
        self.notices.setdefault(Notice(text, kind, self.clock.time(tick), place if isinstance(place, str) else None))


def _moving(kind: str, speed: float, direction: float, heading: float, gait: Gait) -> Intent:
    running = kind == "run"
    is_urgent = Agility.of(gait.effort).urgency > 0
    strafing = is_urgent and (running or speed > pace.top_speed(kind, direction))
    return Intent(cmath.rect(speed, direction), heading, running, strafing=strafing)


def _done(plan: Plan, tick: int) -> int:
    return max(plan.travel.steady if plan.intent.endless else math.ceil(plan.stands_at * RATE) + 1, tick)


def _named(command: Command) -> str:
    if (place := command.to or command.path) is None:
        return "its goal"
    return repr(place) if isinstance(place, str) else str(tuple(round(part, 2) + 0.0 for part in place))
