"""A crawl, a climb or a swing as an action, or several that flow into each other."""

from dataclasses import dataclass, replace

import numpy as np

from ...body.body import LIMBS
from ...maths.arrays import Reals
from ...maths.signals import ease
from ...motion import Event, Motion, Notice
from ...motion.editing import sampled, within
from ...navigation.ways import WALK
from ..locomotion.action import Locomotion
from .playing.joins import JOIN, blended
from .playing.motion import motion_of
from .playing.performance import Performance

_BLENDED = ("pelvis", "local", "travel", "heading")


@dataclass(frozen=True, eq=False)
class Crossing:
    performance: Performance
    start: float
    end: float
    before: Locomotion
    after: Locomotion
    notices: tuple[Notice, ...] = ()

    def parts(self) -> list["CrossingPart"]:
        """One for each gait."""
        schedule = self.performance.schedule
        tempo = self.performance.site.physique.original.tempo
        starts: list[tuple[str, float]] = []
        for time, stance in zip(schedule.times.tolist(), schedule.stances[1:], strict=False):
            if stance.gait != WALK and (not starts or starts[-1][0] != stance.gait):
                starts.append((stance.gait, self.start + time * tempo * bool(starts)))
        ends = [*(start for _, start in starts[1:]), self.end]
        return [CrossingPart(self, name, start, end) for (name, start), end in zip(starts, ends, strict=True)]

    def sample(self, times: Reals) -> Motion:
        """With all of its contacts and events."""
        motion = motion_of(self.performance, times, self.start)
        join = JOIN * self.performance.site.physique.original.tempo
        for walk, away in ((self.before, times - self.start), (self.after, self.end - times)):
            if (near := away < join).any():
                walking = walk.sample(times[near], float(times[near][0]))
                part = blended(sampled(motion, near), walking, ease(1 - away[near] / join))
                for name in _BLENDED:
                    getattr(motion, name)[near] = getattr(part, name)
        events = []
        for contact in motion.contacts:
            if contact.start > self.start + 1e-6:
                events.append(Event(contact.start, "land", contact.limb))
            if contact.end < self.end - 1e-6:
                events.append(Event(contact.end, "lift", contact.limb))
        still = np.zeros(len(times))
        return replace(motion, events=tuple(events), phase=still, running=still)


@dataclass(frozen=True, eq=False)
class CrossingPart:
    crossing: Crossing
    name: str
    start: float
    end: float

    @property
    def limbs(self) -> list[str]:
        return [name for limb, name in enumerate(LIMBS) if self.crossing.performance.schedule.holding(limb)]

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.crossing.notices

    def sample(self, times: Reals, since: float) -> Motion:
        motion = self.crossing.sample(times)
        return within(replace(motion, events=(Event(self.start + 1e-9, self.name), *motion.events)), since)
