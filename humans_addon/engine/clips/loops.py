"""Clips that end as they begin."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..job.job import Command
from ..maths.arrays import length, point_of, vectors
from ..maths.signals import ease, mix
from ..motion import Motion
from ..motion.editing import resampled
from ..scene.world import Curve, World
from .editing import blend, cut, placed
from .takes import Take

_SETTLING = 7.0  # seconds for an adult to fall into a steady gait from a stand, up to a sprint
_IDLE, _IDLE_FADE = 10.0, 2.0  # seconds
_ARC = "arc"


@dataclass(frozen=True, eq=False)
class SteadyGait:
    """A steady gait, and its stride from one landing of the left foot to the next."""

    take: Take

    @cached_property
    def landings(self) -> list[float]:
        """Three in a row."""
        return self.take.landings((_SETTLING + 5) * self.take.body.tempo)[-3:]

    @property
    def start(self) -> float:
        """The time in the take of the loop's first frame."""
        return self.landings[1]

    @cached_property
    def loop(self) -> Motion:
        """It fades from one stride into the stride before, so its end runs into its start as in the take."""
        first, second, third = self.landings
        frames = round((second - first) * self.take.fps)
        times = np.append(np.linspace(first, second, frames + 1)[:-1], np.linspace(second, third, frames + 1))
        both = self.take.sample(np.append(times, third + 0.01))
        earlier, later = (cut(both, start + np.arange(frames + 1), self.take.fps) for start in (0, frames))
        return replace(blend(later, earlier, ease(earlier.times / earlier.times[-1])), contacts=earlier.contacts)

    @cached_property
    def speed(self) -> float:
        """Where it goes straight."""
        travel = self.take.sample(np.array([_SETTLING, _SETTLING + 1]) * self.take.body.tempo).travel
        return float(length(travel[1] - travel[0])) / self.take.body.tempo

    @property
    def beat(self) -> tuple[float, float]:
        """Its seconds per step, rounded so that both feet land on frames, and the share of a stride on each foot."""
        stride, fps = self.landings[2] - self.landings[1], self.take.fps
        down = sum(contact.end - contact.start for contact in self.loop.contacts) / 2
        return max(round(stride * fps / 2), 2) / fps, down / self.loop.times[-1]


def arc(take: Take, speed: float, radius: float) -> SteadyGait:
    """Round a circle, to the left if its radius is positive."""
    angles = np.arange(0, 1.2 * speed * (_SETTLING + 12) * take.body.tempo, 0.01 * take.body.leg) / radius
    points = take.body.placement.to_world(radius * vectors(np.sin(angles), 1 - np.cos(angles), 0.0))
    follow = Command("follow", at=0.0, path=_ARC, speed=speed)
    return SteadyGait(replace(take, world=replace(take.world or World(), curves={_ARC: Curve(points)})).then(follow))


def between(slower: Motion, faster: Motion, share: float, fps: float) -> Motion:
    """A loop that far from one to the other, phase by phase. Its feet are planted while they are in both."""
    frames = 2 * round(float(mix(slower.times[-1], faster.times[-1], share)) * fps / 2)
    phases = np.linspace(0, 1, frames + 1)
    own, other = (
        cut(resampled(loop, phases * loop.times[-1]), np.arange(frames + 1), fps) for loop in (slower, faster)
    )
    pairs = ((a, b) for a in own.contacts for b in other.contacts if a.limb == b.limb)
    contacts = tuple(
        replace(a, start=start, end=end, position=point_of(mix(np.array(a.position), np.array(b.position), share)))
        for a, b in pairs
        if (start := max(a.start, b.start)) < (end := min(a.end, b.end))
    )
    loop = blend(own, other, np.full(frames + 1, share))
    again = placed(loop, 0, loop.travel[-1], loop.heading[-1])
    loop.pelvis[-1], loop.local[-1] = again.pelvis[0], again.local[0]  # it closes to the last digit
    return replace(loop, contacts=contacts)


def idle(take: Take, living: bool, since: float = 0.0) -> Motion:
    """It leaves the still pose and comes back to it, so every clip that starts or ends in that meets it."""
    seconds = _IDLE if living else 1.0
    alive = replace(take, job=replace(take.job, idle="living" if living else "hold")).clip(since, since + seconds)
    times = alive.times
    return blend(
        alive, take.clip(since, since + seconds), 1 - ease(times / 0.5) * ease((times[-1] - times) / _IDLE_FADE)
    )
