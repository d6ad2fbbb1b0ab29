"""Contacts, landings and events, read off the steps, in the body's metres and seconds."""

import math
from itertools import pairwise

from ...body.body import SIDES
from ...maths import quaternion
from ...maths.arrays import UP
from ...motion import Contact, Event, Landing
from .build import Build
from .steps.step import Step
from .timeline import Played
from .units import RATE


def contacts_between(played: Played, build: Build, start: float, end: float) -> tuple[Contact, ...]:
    """The contacts that touch this span. One that still lasts ends at `end`."""
    contacts = []
    for side in (0, 1):
        steps = [step for step in played.steps if step.side == side]
        for step, lift in zip(steps, [*(step.lift for step in steps[1:]), math.inf], strict=True):
            first, last = step.land * build.pace, lift * build.pace
            if first <= end and last >= start:
                off_plan = _off_plan(played, step.land) * build.size
                contacts.append(Contact(_limb(step), max(first, 0.0), min(last, end), _ball(step, build), off_plan))
    return tuple(sorted(contacts, key=lambda contact: contact.start))


def landings_between(played: Played, build: Build, after: float, end: float) -> tuple[Landing, ...]:
    return tuple(
        Landing(s.number, _limb(s), s.land * build.pace, _ball(s, build), s.hold.yaw, _normal(s), s.reached)
        for s in played.steps
        if s.number > 0 and after < s.land * build.pace <= end
    )


def events_between(played: Played, build: Build, commands: list[Event], after: float, end: float) -> tuple[Event, ...]:
    """The events after one time and up to another. Those of `commands` are taken out of it."""
    events = [event for event in commands if event.time <= end]
    commands[:] = [event for event in commands if event.time > end]
    steps = []
    for before, step in pairwise(played.steps):
        steps += [
            Event(step.lift * build.pace, "lift", _limb(step)),
            Event(step.land * build.pace, "land", _limb(step)),
        ]
        if before.standing and step.standing:
            steps.append(Event(step.land * build.pace, "stand"))
    events += [event for event in steps if max(after, 0) < event.time <= end]
    return tuple(sorted(events, key=lambda event: event.time))


def _limb(step: Step) -> str:
    return f"foot.{SIDES[step.side]}"


def _ball(step: Step, build: Build) -> tuple[float, float, float]:
    place, height = step.hold.point(build.bearing[step.side])
    return place.real * build.size, place.imag * build.size, height * build.size


def _normal(step: Step) -> tuple[float, float, float]:
    hold = step.hold
    if not hold.pitch and not hold.bank:
        return 0.0, 0.0, 1.0
    x, y, z = quaternion.rotate(quaternion.from_angles(hold.bank, hold.pitch, hold.yaw), UP).tolist()
    return x, y, z


def _off_plan(played: Played, time: float) -> float:
    tick = min(max(round(time * RATE) - played.first, 0), played.count - 1)
    return math.dist(played.posture.hips[:2, tick], played.posture.travel[:2, tick])
