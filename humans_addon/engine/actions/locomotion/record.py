"""Contacts and events, read off the steps, in the body's metres and the clip's seconds."""

import math
from dataclasses import dataclass
from itertools import pairwise

from ...body.body import SIDES
from ...maths import quaternion
from ...maths.arrays import UP, Point, point_of
from ...motion import Contact, Event
from .build import Build
from .playback import Playback
from .steps.step import Step
from .units import RATE, Clock


@dataclass(frozen=True, eq=False)
class Recorder:
    """Of the span after `since` and up to `end`."""

    played: Playback
    build: Build
    clock: Clock
    steps_before: int
    since: float
    end: float

    def contacts(self) -> tuple[Contact, ...]:
        """Those that touch the span. One that still lasts ends at `end`."""
        contacts = []
        for side in (0, 1):
            steps = [step for step in self.played.steps if step.side == side]
            lifts = [*(step.lift for step in steps[1:]), math.inf]
            for step, lift in zip(steps, lifts, strict=True):
                if self._time(step.land) <= self.end and self._time(lift) >= max(self.since, 0.0):
                    contacts.append(self._contact(step, lift))
        return tuple(sorted(contacts, key=lambda contact: contact.start))

    def events(self) -> tuple[Event, ...]:
        events = []
        for before, step in pairwise(self.played.steps):
            if self._time(step.land) <= self.since or self._time(step.lift) > self.end:
                continue
            events.append(Event(self._time(step.lift), "lift", _limb(step)))
            events.append(Event(self._time(step.land), "land", _limb(step)))
            if before.standing and step.standing:
                events.append(Event(self._time(step.land), "stand"))
        return tuple(event for event in events if max(self.since, 0.0) < event.time <= self.end)

    def _time(self, own: float) -> float:
        return self.clock.time(own * RATE)

    def _contact(self, step: Step, lift: float) -> Contact:
        end = min(self._time(lift), self.end)
        return contact_of(step, end, self.build, self.clock, self.steps_before, self._off_plan(step.land))

    def _off_plan(self, time: float) -> float:
        played = self.played
        tick = min(max(round(time * RATE) - played.first, 0), played.count - 1)
        return math.dist(played.posture.hips[:2, tick].tolist(), played.posture.travel[:2, tick].tolist())


def contact_of(step: Step, end: float, build: Build, clock: Clock, steps_before: int, off_plan: float = 0.0) -> Contact:
    """`end` is in the clip's seconds, and `off_plan` in the gait's metres."""
    place, height = step.hold.point(build.bearing[step.side])
    return Contact(
        limb=_limb(step),
        start=max(clock.time(step.land * RATE), clock.start),
        end=end,
        off_plan=off_plan * build.size,
        position=(place.real * build.size, place.imag * build.size, height * build.size),
        step=step.number + steps_before if step.number > 0 else 0,
        yaw=step.hold.yaw,
        normal=_normal(step),
        reached=step.reached,
    )


def _limb(step: Step) -> str:
    return f"foot.{SIDES[step.side]}"


def _normal(step: Step) -> Point:
    hold = step.hold
    if not hold.pitch and not hold.bank:
        return 0.0, 0.0, 1.0
    return point_of(quaternion.rotate(quaternion.from_angles(hold.bank, hold.pitch, hold.yaw), UP))
