"""The gait's way up to a lane: in stride if there is room for that, and else from a stand."""

import cmath
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...body.body import FEET, SIDES
from ...errors import GroundError
from ...job.job import Command
from ...maths.arrays import point_of
from ...maths.plane import ahead, flat, raised
from ...navigation.lane import Lane
from ..locomotion.action import Locomotion
from ..locomotion.pace import RUN_FROM
from ..locomotion.plans.approach import Approach
from .compose import JOGGING, step_length
from .moves.take_off import LastStep
from .verdict import failure

MID_STANCE = 0.45  # the share of a foot's time on the ground
EARLY = 0.25  # and a runner is taken over that much sooner, while the foot can still brake

# Metres and seconds.
STRAIGHT = 0.3, 0.55  # of the lane, that the gait takes before the last steps; and more for each m/s
LAST_BRAKING = 0.6  # m/s that are lost in the step onto the take-off
WALL_ROOM = 0.35
RUN_UP = 0.45  # for each square of the m/s that a jump needs
ON_THE_LANE = 0.3  # to its side
SAME_FLOOR = 0.3
FACING = 0.4  # radians
STEPPED_FROM = 1.5  # a stand this near the take-off will do
BEHIND_IT = 0.12  # and the nearest
SETTLING = 0.1
FAR = 50.0  # to a point that stands for a direction


class TooFastError(GroundError):
    """No other way across would do either."""


class Arrival(NamedTuple):
    speed: float
    running: bool
    feet: tuple[int, ...]  # that are down
    early: float  # seconds before mid-stance


def come_up(walk: Locomotion, go: Command, lane: Lane, take_off: LastStep, cruise: float) -> Arrival:
    """Gives the walk its end."""
    body = walk.context.body
    steps = (walk.approach(go, approach) for approach in _approaches(walk, lane, take_off, cruise))
    if (step := next((each for each in steps if each is not None), None)) is not None:
        contact = walk.contact(step)
        middle = contact.start + MID_STANCE * (contact.end - contact.start)
        travel = walk.plan.travel
        speed, run = (abs(travel.at(signal, walk.clock.own(middle))) for signal in (travel.velocity, travel.run))
        running = run > 0.5
        early = running * EARLY * (contact.end - contact.start)
        walk.end = middle - early
        return Arrival(speed, running, (FEET[SIDES.index(contact.limb[-1])],), early / body.tempo)
    _stand(walk, go, lane, take_off)
    walk.end = max(walk.done, walk.clock.time(walk.now)) + SETTLING * body.tempo
    return Arrival(0.0, False, FEET, 0.0)


def has_room(lane: Lane, take_off: LastStep, cruise: float) -> bool:
    """Whether the gait can come up to it in stride."""
    return _step_before(take_off, cruise)[1] - STRAIGHT[0] > lane.sections[0].near - lane.run_up + WALL_ROOM


def _step_before(take_off: LastStep, cruise: float) -> tuple[float, float]:
    """Its speed and its place."""
    coming = min(max(cruise, take_off.speed), take_off.speed + LAST_BRAKING)
    if coming < RUN_FROM:
        coming = max(min(coming, JOGGING), take_off.speed)
    return coming, take_off.place - step_length((coming + take_off.speed) / 2)


def _approaches(walk: Locomotion, lane: Lane, take_off: LastStep, cruise: float) -> Iterator[Approach]:
    """The best first. It ends a step before the take-off; a body that is too near for that may go right up to it."""
    size = walk.context.body.size
    first = lane.sections[0]
    floor = first.obstacle.before
    coming, spot = _step_before(take_off, cruise)
    furthest_back = first.near - lane.run_up + WALL_ROOM
    entry = spot - STRAIGHT[0] - STRAIGHT[1] * take_off.speed
    place, speed = walk.whereabouts()
    here = lane.seen(flat(place) / size)
    if here.real < spot and abs(place[2] / size - floor) < SAME_FLOOR:
        entry = max(entry, here.real + min(2 * abs(here.imag), (spot - here.real) / 2))
    if speed / walk.context.body.tempo < take_off.least_speed:
        entry = min(entry, take_off.place - RUN_UP * take_off.least_speed**2)
    entry = max(entry, furthest_back)
    best = Approach(
        entry=raised(lane.place(entry), floor + float(lane.relief(entry))),
        way=lane.way,
        spot=lane.place(spot),
        limit=lane.place(spot + step_length(take_off.speed) / 3),
        shelf=raised(lane.place(take_off.place - WALL_ROOM / 2), floor + float(lane.relief(take_off.place))),
        speed=coming,
    )
    is_upon_it = speed and abs(here.imag) < ON_THE_LANE and abs(place[2] / size - floor) < SAME_FLOOR
    if is_upon_it and spot - STRAIGHT[0] < here.real < first.near and speed > take_off.least_speed * size**0.5:
        best = best._replace(entry=raised(lane.place(here.real), floor))
    elif entry >= spot - STRAIGHT[0]:
        return
    yield best
    yield best._replace(spot=lane.place(take_off.place), limit=lane.place(take_off.latest))


def _stand(walk: Locomotion, go: Command, lane: Lane, take_off: LastStep) -> None:
    body = walk.context.body
    first = lane.sections[0]
    floor = first.obstacle.before
    place, heading = walk.halt()
    here = lane.seen(flat(place) / body.size)
    nearest = take_off.latest - BEHIND_IT
    now = lane.seen(flat(walk.whereabouts()[0]) / body.size)
    if now.real + WALL_ROOM < here.real and now.real < first.far and here.real > first.near - BEHIND_IT:
        remedy = "give the go sooner, or start further off"
        raise failure(lane, "comes too fast to get across or to stop", remedy, TooFastError)
    is_there = take_off.place - STEPPED_FROM < here.real < nearest and abs(here.imag) < ON_THE_LANE
    is_there &= abs(place[2] / body.size - floor) < SAME_FLOOR and not go.via
    if is_there and abs(cmath.phase(ahead(heading) / lane.way)) < FACING:
        walk.obey(replace(go, do="stop"))
        return
    x = min(max(take_off.place - STEPPED_FROM / 2, first.near - lane.room_before + WALL_ROOM), nearest)
    goal = place if is_there else raised(lane.place(x), floor + float(lane.relief(x))) * body.size
    face = point_of(body.placement.to_world(raised(lane.place(FAR), floor) * body.size))
    walk.obey(replace(go, do="follow", face=face), np.array([goal]))
