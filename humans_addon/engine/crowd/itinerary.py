"""One member's way through the crowd, and the commands that make the gait engine follow it."""

import math
import random
from dataclasses import dataclass, replace

import numpy as np

from ..actions.gestures.seating import stand_off
from ..body.body import Body, Placement
from ..job.job import Command, Job, Target
from ..maths.arrays import Complexes, Point, Reals, length, point_of, vectors
from ..maths.plane import ahead, flat, raised
from ..maths.signals import blur
from ..scene.seats import Seat
from ..scene.world import Track, World
from .guides import STEP

_TRACK, _GAZE = "its way through the crowd", "whom it talks to"
_HURRY = 0.6  # metres a second more, on the standard leg, at which it makes up for lost ground
_LEAD_IN = 10  # steps before a moving start, or smoothing would delay it
# Seconds.
_EARLY = 0.2  # by which the gait is told to set off, as it smooths the track
_FLOWING = 0.6  # before the end of the walk to a seat, at which it turns to sit
_SETTLING = 1.0  # after it has stopped, from which it looks at its company
_TALKING = 2.0, 5.0  # for which it looks at one of them
_GLANCING = 5  # steps in which it looks to another
_ATTENTION = 0.8  # the weight of such a look
_ON_THE_SEAT = 0.1  # metres behind its edge
_SHORT = 0.8  # metres
_FAR = 100.0  # metres to a point that stands for a direction


@dataclass(frozen=True, eq=False)
class Stay:
    """A time of standing or sitting, in the clip's seconds."""

    start: float  # zero or less if the clip begins with it
    face: complex | None = None
    seat: Seat | None = None
    company: tuple[Reals, ...] = ()  # where the faces of the others are
    end: float = math.inf  # when it gets up, or turns to its way
    turn: float | None = None  # the heading to which it then turns on the spot
    leaves: float = math.inf


@dataclass(frozen=True, eq=False)
class Itinerary:
    track: Complexes  # [steps]
    heights: Reals
    stays: tuple[Stay, ...] = ()

    @property
    def first_stay(self) -> Stay | None:
        """The one with which the clip begins."""
        return self.stays[0] if self.stays and self.stays[0].start <= 0 else None

    def is_walking(self, time: float) -> bool:
        return not any(stay.start <= time < stay.leaves for stay in self.stays)

    def start(self, body: Body) -> tuple[Reals, float]:
        """The position and the heading at which a scattered member begins."""
        place, stay = complex(self.track[0]), self.first_stay
        if stay and stay.seat:
            return stay.seat.point(stand_off(body, stay.seat), stay.seat.floor), stay.seat.heading
        onward = next((each for each in self.track[1:] if abs(each - place) > 0.02), place + 1)
        face = onward if stay is None or stay.face is None else stay.face
        return raised(place, float(self.heights[0])), float(np.angle(face - place))

    @property
    def points(self) -> Reals:
        return vectors(self.track.real, self.track.imag, self.heights)

    def short_of(self, point: Reals) -> "Itinerary | None":
        """It stands for good a little before it gets to a point. None if it starts there."""
        distances = length(self.points - point)
        last = int((distances < distances.min() + _SHORT).argmax()) - 1
        if last < 0:
            return None
        steps = np.minimum(np.arange(len(self.track)), last)
        stays = [stay for stay in self.stays if stay.leaves + _SETTLING < last * STEP]
        if len(stays) < len(self.stays) and (stay := self.stays[len(stays)]).start < last * STEP:
            stays.append(replace(stay, end=math.inf, leaves=math.inf))
        return Itinerary(self.track[steps], self.heights[steps], tuple(stays))

    def standing_instead(self) -> "Itinerary":
        """Before each seat, and with its back to it."""
        stays = (
            replace(stay, seat=None, company=(), face=facing(stay.seat.edge, stay.seat.heading)) if stay.seat else stay
            for stay in self.stays
        )
        return replace(self, stays=tuple(stays))


def facing(place: complex, heading: float) -> complex:
    return place + _FAR * ahead(heading)


def following(itinerary: Itinerary, job: Job, world: World, body: Body, frame: Placement) -> tuple[Job, World]:
    """The job that follows it, and the world with the tracks that this job names. `frame` is the itinerary's."""
    floor = float(frame.from_world(body.placement.origin)[2])

    def in_world(place: complex, height: float = floor) -> Point:
        return point_of(frame.to_world(raised(place, height)))

    tracks = dict(world.tracks)
    commands: list[Command] = []
    targets = list(job.targets)
    before: Stay | None = None
    for number, stay in enumerate((*itinerary.stays, None)):
        leaves = before.leaves if before else 0.0
        if leaves < (job.seconds or 0.0) + _EARLY and (stay is None or stay.start > 0):
            name = f"{_TRACK} {number + 1}"
            times, places = _leg(itinerary.track, before, stay)
            tracks[name] = Track(times, frame.to_world(vectors(places.real, places.imag, floor)))
            face = None if stay is None or stay.face is None else in_world(stay.face)
            commands.append(Command("follow", max(leaves - _EARLY, 0.0), _HURRY * body.tempo, path=name, face=face))
        if stay is None:
            break
        if stay.seat:
            on = point_of(frame.to_world(stay.seat.point(-_ON_THE_SEAT, stay.seat.height)))
            commands.append(Command("sit", at=max(stay.start - _FLOWING, leaves), on=on))
            commands.append(Command("stand", at=stay.end))
        elif stay.turn is not None:
            here = complex(itinerary.track[min(round(stay.end / STEP), len(itinerary.track) - 1)])
            commands.append(Command("turn", at=stay.end, face=in_world(facing(here, stay.turn))))
        begins = stay.start + _SETTLING * (1 + 2 * bool(stay.seat)) if stay.start > 0 else 0.0
        if stay.company and begins + _SETTLING < (ends := min(stay.end, (job.seconds or 0.0) + _SETTLING)):
            name = f"{_GAZE} {number + 1}"
            tracks[name] = _gaze(stay, begins, ends, frame, random.Random(f"{job.seed} gaze {number}"))
            targets.append(Target("head", name, begins, ends - 0.5, fade=0.7, weight=_ATTENTION))
        before = stay
    due = tuple(each for each in commands if (each.at or 0.0) < (job.seconds or 0.0)) or (Command("stop"),)
    stay = itinerary.first_stay
    moving = job.moving and (stay is None or stay.seat is not None)
    return replace(job, commands=due, targets=tuple(targets), moving=moving), replace(world, tracks=tracks)


def _leg(track: Complexes, before: Stay | None, stay: Stay | None) -> tuple[Reals, Complexes]:
    """The times and the places from one stay to the next."""
    first = round(before.leaves / STEP) if before else 0
    places = track[first : None if stay is None else round(stay.start / STEP) + 1]
    stride = 0j if before or len(places) < 2 else places[1] - places[0]
    places = np.append(places[0] + stride * np.arange(-_LEAD_IN, 0), places)
    return (first - _LEAD_IN + np.arange(len(places))) * STEP, places


def _gaze(stay: Stay, start: float, end: float, frame: Placement, dice: random.Random) -> Track:
    """From one face to another. Between two people alone, it strays ahead now and then."""
    faces = list(stay.company)
    if len(faces) == 1:
        aside = stay.face if stay.seat is None else stay.seat.edge + ahead(stay.seat.heading)
        faces.append(raised(flat(faces[0]) if aside is None else aside, float(faces[0][2])))
    times = np.arange(start - _SETTLING, end + _SETTLING, STEP)
    points = np.empty((len(times), 3))
    step, turn = 0, dice.randrange(len(faces))
    while step < len(times):
        points[step:] = faces[turn % len(faces)]
        step += round(dice.uniform(*_TALKING) / STEP)
        turn += dice.randrange(1, len(faces))
    return Track(times, frame.to_world(blur(points.T, _GLANCING).T))
