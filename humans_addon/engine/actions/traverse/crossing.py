"""A crawl, a climb or a swing as an action, from standing to standing."""

from dataclasses import dataclass, replace

import numpy as np

from ...body.body import LIMBS
from ...maths.arrays import Array
from ...maths.signals import ease
from ...motion import Event, Motion, Notice
from ...motion.editing import sampled, within
from ..locomotion.action import Locomotion
from .playing.joins import blended
from .playing.motion import motion_of
from .playing.refine import Performance

JOIN = 0.45  # seconds in which a walk and a crossing change over
_BLENDED = ("pelvis", "local", "travel", "heading")


@dataclass(frozen=True, eq=False)
class Crossing:
    performance: Performance
    start: float
    end: float
    before: Locomotion
    after: Locomotion
    notices: tuple[Notice, ...] = ()

    @property
    def name(self) -> str:
        return self.performance.schedule.stances[1].gait

    @property
    def limbs(self) -> list[str]:
        return [name for limb, name in enumerate(LIMBS) if self.performance.schedule.holding(limb)]

    def sample(self, times: Array, since: float) -> Motion:
        motion = motion_of(self.performance, times, self.start)
        join = JOIN * self.performance.site.physique.original.tempo
        for walk, away in ((self.before, times - self.start), (self.after, self.end - times)):
            if (near := away < join).any():
                standing = walk.sample(times[near], float(times[near][0]))
                part = blended(sampled(motion, near), standing, ease(1 - away[near] / join))
                for name in _BLENDED:
                    getattr(motion, name)[near] = getattr(part, name)
        events = [Event(self.start + 1e-9, self.name)]
        for contact in motion.contacts:
            if contact.start > self.start + 1e-6:
                events.append(Event(contact.start, "land", contact.limb))
            if contact.end < self.end - 1e-6:
                events.append(Event(contact.end, "lift", contact.limb))
        still = np.zeros(len(times))
        return within(replace(motion, events=tuple(events), phase=still, running=still), since)
