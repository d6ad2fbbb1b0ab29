"""Plans a command in a set that moves, and among other characters. Lengths and times are for the standard leg.

Every planner works on a still set. Here each thing in that is put where it is as the character gets to it, which the
plan then tells better, until the two agree. If there is no way, the character waits for something to come to rest.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from ..errors import GroundError
from ..job.job import Command
from ..maths.arrays import Reals, length, point_of, transformed, vectors
from ..maths.plane import flattened
from ..motion import Kind
from ..scene.solids import Solids
from ..scene.world import Role, SceneObject, Track
from .action import Action
from .locomotion.action import Locomotion
from .ride import ADRIFT

Planned: TypeAlias = tuple[list[Action], Locomotion]
Planner: TypeAlias = Callable[[Locomotion, Command], Planned]

_GESTURES = ("sit", "pick_up", "put_down", "open")  # they change the stage, so they are planned only once
_ROUTED = ("go", *_GESTURES)
_STILL = ("stop", "wait", "stand", "turn")  # only the last looks at the set
_SPEED = 1.15  # metres a second, for a first guess
_SETTING_OFF = 0.5
_ROUNDS = 4
_DEPARTURES = 6
_SAME_PLACE = 0.04
_PASSING = 0.45  # from a thing, at which the body has got to it
_NEAR_THE_GOAL = 1.5  # a thing that moves may be why the way ends short of that
_LOOK_AHEAD = 30.0  # seconds of a walk that has no end
_LOOKS = 8  # a second
_ACROSS = 0.5  # seconds after a step onto a bearer, at which the way on is planned again
_PLATFORM = 0.28  # the radius of a top that can be ridden
_GIRTH = 0.16  # another character's radius, against the height of its face
_PERSONAL = 0.3  # beyond that
_SIDES = 8


def in_time(walk: Locomotion, command: Command, planner: Planner) -> Planned:
    stage = walk.context.stage
    if command.do in _STILL[:-1] or (stage.is_still and not (stage.people and command.do in _ROUTED)):
        return planner(walk, command)
    if not stage.world.movements or command.do in _STILL:
        return _Timing(walk, command, planner).leaving(walk.time)
    return _Timing(walk, command, planner).planned()


def note_steps(walk: Locomotion) -> None:
    """Tells the ride what the feet of the latest plan land on."""
    context = walk.context
    if context.stage.world.movements:
        context.stage.ride.note(walk.time, walk.footfalls(_horizon(walk)), context.frame, context.matrices)


def _horizon(walk: Locomotion) -> float:
    return max(walk.done, walk.time) + _LOOK_AHEAD * walk.is_endless


@dataclass(eq=False)
class _Timing:
    walk: Locomotion
    command: Command
    planner: Planner
    boarding: str | None = None  # a bearer whose top is the goal
    _boxes: dict[str, Reals] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._stage = stage = self.walk.context.stage
        self._size = stage.body.size
        self._tempo = stage.body.tempo
        self._bearer = stage.ride.bearer(self.walk.time)
        to = self.command.to if self.command.do == "go" else None
        if self.boarding is None and to in stage.world.movements and self._top(str(to)) is not None:
            self.boarding = str(to)

    def planned(self, may_ride: bool = True) -> Planned:
        walk, command = self.walk, self.command
        waits = command.do == "go" and (self._bearer is not None or self._is_near_a_mover())
        on_foot = replace(self, command=replace(command, allow=("walk",))) if command.do == "go" else self
        refusal: GroundError | None = None
        for count, departure in enumerate(self._departures()):
            try:
                planned = (on_foot if count or waits else self).leaving(departure)
            except GroundError as error:
                refusal = refusal or error
                continue
            if not waits or self._arrives(planned[1]):
                return planned
        for name in self._stage.world.movements if may_ride and command.do in _ROUTED else ():
            if name != self._bearer and self._top(name) is not None and (ridden := self._by_way_of(name)):
                return ridden
        if waits and may_ride:
            return self.leaving(walk.time)
        raise refusal or self._adrift()

    def leaving(self, departure: float) -> Planned:
        """At that time. Until then it stands."""
        walk = self.walk.fork()
        if departure > walk.time:
            walk.step_up(None)
            walk.skip_to(departure)
        times = self._guessed(departure)
        people = self._standing_about(departure) if self.command.do in _GESTURES else {}
        planned: Planned | None = None
        for _ in range(_ROUNDS):
            try:
                planned = self._tried(walk, times, people)
            except GroundError:
                if not people:
                    raise
                actions, after = planned or self._tried(walk, times, {})
                name = next(iter(people))
                after.notice(f'There is no way round "{name}", so the character passes close by', Kind.TIGHT, name)
                return actions, after
            if self.command.do in (*_GESTURES, *_STILL) or planned[0]:
                return planned
            found = times | self._passing(planned[1])
            met = self._met(planned[1], people) if self.command.do == "go" else {}
            drift = max((self._drift(name, times[name], found[name]) for name in found), default=0.0)
            if drift < _SAME_PLACE * self._size and not met:
                break
            times, people = found, people | met
        assert planned
        crossings = self._crossings(planned[1])
        if crossings and drift > ADRIFT * self._size and self.command.do == "go":
            raise self._adrift()
        return self._onward(planned, crossings)

    def _tried(self, walk: Locomotion, times: dict[str, float], people: dict[str, Reals]) -> Planned:
        context = walk.context
        stage = self._stage
        trial = walk.fork()
        meshes = [self._figure(name, point) for name, point in people.items()]
        context = context.at(walk.time, walk.halt()[0], times, meshes)
        command = self.command
        if (goal := self._goal(times)) is not None:
            name = self.boarding or str(command.to)
            track = replace(
                stage.world.tracks.get(name, Track(np.zeros(1), goal)), times=np.zeros(1), points=goal[None]
            )
            context = replace(context, world=replace(context.world, tracks={**context.world.tracks, name: track}))
        trial.meet(context)
        return self.planner(trial, command)

    def _onward(self, planned: Planned, crossings: list[tuple[float, str | None]]) -> Planned:
        """A way that leaves a second bearer is planned again from there."""
        after = planned[1]
        timed = after.context.queue.timed
        if len(crossings) < 2 or self.command.do != "go" or self.command.via:
            return planned
        across = crossings[0][0] + _ACROSS * self._tempo
        if timed and (timed.at or 0) < across:
            return planned
        note_steps(after)
        after.skip_to(across)
        return _Timing(after, self.command, self.planner, self.boarding).planned(False)

    def _by_way_of(self, name: str) -> Planned | None:
        """Onto a lift, and off it where that leads on."""
        try:
            _, aboard = _Timing(self.walk, Command("go", to=name), obeyed, name).planned(False)
            note_steps(aboard)
            aboard.wait_until_done()
            return _Timing(aboard, self.command, self.planner).planned(False)
        except GroundError:
            note_steps(self.walk)
            return None

    def _departures(self) -> Iterator[float]:
        now = self.walk.time
        yield now
        timed = self.walk.context.queue.timed
        last = math.inf if timed is None else timed.at or 0.0
        guessed = self._guessed(now)
        movements = self._stage.world.movements.items()
        # It sets out a little late rather than early, since it cannot tell how long the way takes.
        times = sorted(rest - (guessed[name] - now) / 2 for name, each in movements for rest in each.rests)
        later = [time for time, before in zip(times, [-math.inf, *times], strict=False) if time - before > _SETTING_OFF]
        if self.command.do in _ROUTED:
            yield from [time for time in later if now < time < last][: _DEPARTURES - 1]

    def _guessed(self, departure: float) -> dict[str, float]:
        """When it would get to each thing that moves, in a straight line."""
        if self.command.do in _STILL:
            return {}
        here = self._here(departure)
        speed = self.command.speed or _SPEED * self._tempo
        times = {
            name: departure + _SETTING_OFF * self._tempo + float(self._gaps(name, departure, here[None])[0]) / speed
            for name in self._stage.world.movements
        }
        return times | ({str(self.command.to): departure} if self._is_to_someone else {})

    @property
    def _is_to_someone(self) -> bool:
        return self.command.do == "go" and self.command.to in self._stage.people

    def _here(self, time: float) -> Reals:
        """In the body's frame."""
        place = self.walk.halt()[0]
        return transformed(self._stage.ride.frames(self.walk.time, time, place)[0], place)

    def _way(self, after: Locomotion) -> tuple[Reals, Reals]:
        """Times, and where the plan has the body then, in the body's frame."""
        times = np.arange(after.time, _horizon(after) + 1e-6, self._tempo / _LOOKS)
        return times, transformed(after.context.frame, after.travel_at(times))

    def _passing(self, after: Locomotion) -> dict[str, float]:
        times, places = self._way(after)
        found = {}
        for name in self._stage.world.movements:
            gaps = np.minimum(*(self._gaps(name, time, places) for time in (times[0], times[-1])))
            if gaps.min() < _NEAR_THE_GOAL * self._size and name != self._bearer:
                found[name] = float(times[(gaps < max(gaps.min() + 1e-6, _PASSING * self._size)).argmax()])
        if self._is_to_someone:
            found[str(self.command.to)] = float(times[-1])
        for time, bearer in self._crossings(after)[:1]:
            found |= {part: time for name in (self._bearer, bearer) if name for part in self._stage.moving_with(name)}
        return found

    def _crossings(self, after: Locomotion) -> list[tuple[float, str | None]]:
        """The landings on another bearer than that of the step before."""
        found = [(-math.inf, self._bearer)]
        for lift, contact in after.footfalls(_horizon(after)) if self._stage.world.movements else ():
            bearer = contact.object if contact.object in self._stage.world.movements else None
            is_same = bearer == (last := found[-1][1]) or (last and bearer in self._stage.moving_with(last))
            if lift >= after.time and not is_same:
                found.append((contact.start, bearer))
        return found[1:]

    def _drift(self, name: str, time: float, other: float) -> float:
        if name in self._stage.people:
            first, second = self._seen(self._stage.world.where(name, np.array([time, other])))
            return float(length(first - second)) / 2
        return float(length(self._corners(name, time) - self._corners(name, other)).max())

    def _corners(self, name: str, time: float) -> Reals:
        """Of the box round an object then, in the body's frame."""
        world = self._stage.world
        if name not in self._boxes and world.triangles is not None:
            points = world.triangles[world.faces_of([name])].reshape(-1, 3)
            points = points if len(points) else np.full((1, 3), 1e9)  # it was all clutter
            self._boxes[name] = np.array(np.meshgrid(*zip(points.min(0), points.max(0), strict=True))).reshape(3, -1).T
        return self._seen(transformed(self._stage.matrix(name, time), self._boxes[name]))

    def _gaps(self, name: str, time: float, places: Reals) -> Reals:
        """Level distances to that box."""
        corners = self._corners(name, time)
        return length((places.clip(corners.min(0), corners.max(0)) - places) * [1, 1, 0])

    def _seen(self, points: Reals) -> Reals:
        return self._stage.body.placement.from_world(points)

    def _top(self, name: str) -> Reals | None:
        """In the world at time 0: the middle of its floor, if there is room to stand there."""
        stage = self._stage
        own = Solids.of(stage.world.keeping(stage.world.faces_of([name])), stage.body.placement, self._size)
        is_obstacle = any(each.name == name and each.role is Role.OBSTACLE for each in stage.world.objects)
        if is_obstacle or not len(own.triangles):
            return None
        corners = own.triangles.reshape(-1, 3)
        low, high = corners.min(0), corners.max(0)
        middle = flattened((low + high) / 2)
        ring = middle + _PLATFORM * self._size * np.array([0, 1, 1j, -1, -1j])
        for below in (high[2] + 1e-6, low[2] + (high[2] - low[2]) / 2):  # a cabin has a roof
            floors = own.floor(ring, below)
            if np.isfinite(floors).all() and np.ptp(floors) < _SAME_PLACE * 3 * self._size:
                top = vectors(middle.real, middle.imag, floors[0])
                inner = own.floor(ring, floors[0] - stage.body.height)
                under = top * [1, 1, 0] + [1e-3, 1e-3, low[2] - 1]
                is_cabin = np.isfinite(inner).all() and own.crossings(top[None] + 1e-3, under[None])[0] > 2
                if not is_cabin:
                    return stage.body.placement.to_world(top)
        return None

    def _goal(self, times: dict[str, float]) -> Reals | None:
        """In the world, if it moves with a thing of the set or is a character: where it is as the body gets there."""
        stage = self._stage
        if self.boarding:
            return transformed(stage.matrix(self.boarding, times[self.boarding]), self._top(self.boarding))  # type: ignore[arg-type]
        to = self.command.to
        if self.command.do != "go" or not isinstance(to, str) or to not in stage.world.tracks or to in stage.left:
            return None
        track = stage.world.tracks[to]
        if self._is_to_someone:
            return track.at(np.array([self.command.arrive or times[to]]))[0]
        for name, movement in stage.world.movements.items() if len(track.times) > 1 else ():
            carried = transformed(movement.at(track.times), np.tile(track.points[0], (len(track.times), 1)))
            if length(carried - track.points).max() < _SAME_PLACE * self._size * stage.body.placement.scale:
                return track.at(np.array([times[name]]))[0]
        return None

    def _is_near_a_mover(self) -> bool:
        """Of the goal."""
        if self.boarding:
            return True
        goal = self._seen(self._stage.world.where(self.command.to or "", np.array([self.walk.time])))
        rests = (
            (name, time)
            for name, each in self._stage.world.movements.items()
            for time in (0.0, *each.rests[:_DEPARTURES])
        )
        return any(
            self._gaps(name, time, goal)[0] < _PASSING * self._size and self._top(name) is not None
            for name, time in rests
        )

    def _arrives(self, after: Locomotion) -> bool:
        miss = after.travel_at(np.array([after.done]))[0] - after.where(self.boarding or self.command.to or "")
        _, bearer = [(0.0, self._bearer), *self._crossings(after)][-1]
        is_aboard = self.boarding is None or self.boarding in self._stage.moving_with(bearer or "")
        reach = (self.command.near or 0.0) + (_NEAR_THE_GOAL * (self._bearer is not None) + _PASSING) * self._size
        is_level = -after.context.body.height < miss[2] < _PASSING * self._size
        return bool(is_aboard and is_level and abs(flattened(miss)) < reach)

    def _adrift(self) -> GroundError:
        name = self.boarding or self._bearer or next(iter(self._stage.world.movements))
        message = (
            f'The character finds no moment at which to step on or off "{name}"; let it rest beside a floor, or slow it'
        )
        return GroundError(message, point_of(self._stage.body.placement.to_world(self._here(self.walk.time))), name)

    def _met(self, after: Locomotion, people: dict[str, Reals]) -> dict[str, Reals]:
        """The characters that this way runs into, each with its place then."""
        times, places = self._way(after)
        met = {}
        for name, track in self._stage.people.items():
            points = self._seen(track.at(times))
            gaps = length(points - places) - self._radius(name) - _PERSONAL * self._size
            nearest = int(gaps.argmin())
            is_known = name in people and length(people[name] - points[nearest]) < _PERSONAL * self._size
            is_ahead = length(points[nearest] - places[0]) > self._radius(name) + _PERSONAL * self._size
            if gaps[nearest] < 0 and is_ahead and not is_known:
                met[name] = points[nearest]
        return met

    def _standing_about(self, departure: float) -> dict[str, Reals]:
        """Those who are clear of the body, where they are as it would get to them."""
        here = self._here(departure)
        found = {}
        for name, track in self._stage.people.items():
            away = float(length(self._seen(track.at(np.array([departure])))[0] - here))
            (point,) = self._seen(track.at(np.array([departure + away / (_SPEED * self._tempo)])))
            if length(point - here) > self._radius(name) + _PERSONAL * self._size:
                found[name] = point
        return found

    def _radius(self, name: str) -> float:
        return _GIRTH * self._stage.people[name].face / self._stage.body.placement.scale

    def _figure(self, name: str, point: Reals) -> tuple[SceneObject, Reals]:
        """A prism, in the world."""
        ring = flattened(point) + self._radius(name) * np.exp(2j * np.pi * np.arange(_SIDES + 1) / _SIDES)
        low, high = (vectors(ring.real, ring.imag, point[2] + rise * self._radius(name) / _GIRTH) for rise in (0, 1))
        top = np.broadcast_to(high[:-1].mean(0), high[1:].shape)
        faces = (low[:-1], low[1:], high[1:]), (low[:-1], high[1:], high[:-1]), (high[:-1], high[1:], top)
        triangles = np.concatenate([np.stack(corners, axis=1) for corners in faces])
        return SceneObject(name, Role.OBSTACLE), self._stage.body.placement.to_world(triangles)


def obeyed(walk: Locomotion, command: Command) -> Planned:
    """The planner of the gait's own commands."""
    walk.obey(command)
    return [], walk
