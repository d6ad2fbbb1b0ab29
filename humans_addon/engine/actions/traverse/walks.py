"""One run of the gait engine, which starts standing at some time and place of the clip."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...body.body import Body
from ...job.job import Command, Job
from ...maths.arrays import Array
from ...motion import Motion
from ...motion.editing import delayed, moved
from ...scene.world import Curve, Track, World
from ..locomotion.performer import Performer
from .playing.ducking import Ducking
from .site import DUCKED

ROUTE = "the planned route"


@dataclass(frozen=True, eq=False)
class Walk:
    """Commands, like everything else here, have the clip's times, and the body's frame is that of the clip's start."""

    body: Body
    job: Job
    world: World
    start: float = 0.0
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    steps_before: int = 0
    duckings: tuple[Ducking, ...] = ()

    @property
    def commands(self) -> tuple[Command, ...]:
        return self.job.commands or ()

    def doing(self, *commands: Command) -> "Walk":
        return replace(self, job=replace(self.job, commands=commands))

    def along(self, route: Array, command: Command, ducking: Ducking) -> "Walk":
        """With one more command: the given one, made to follow a route."""
        name = f"{ROUTE} {len(self.world.curves)}"
        curves = {**self.world.curves, name: Curve(self.body.placement.to_world(route))}
        walk = self.doing(*self.commands, replace(command, do="follow", to=None, path=name))
        duckings = (*self.duckings, ducking) if ducking.depths.any() else self.duckings
        return replace(walk, world=replace(self.world, curves=curves), duckings=duckings)

    def outcome(self) -> tuple[float, bool]:
        end, moving = self._performer().outcome()
        return self.start + end, moving

    def sample(self, times: Array) -> Motion:
        """With every contact, event and landing from its start until the last of those times."""
        own = self._performer().sample(np.maximum(times - self.start, 0))
        motion = delayed(moved(own, self.yaw, np.array(self.origin)), self.start)
        landings = tuple(replace(each, step=each.step + self.steps_before) for each in motion.landings)
        motion = replace(motion, body=self.body, times=times, landings=landings)
        for ducking in self.duckings:
            motion = ducking.on(motion)
        return motion

    def _performer(self) -> Performer:
        home, start = self.body.placement, self.start
        placement = replace(home, origin=home.to_world(np.array(self.origin)), heading=home.heading + self.yaw)
        height = self.body.height * (DUCKED - 0.03 if self.duckings else 1)
        body = replace(self.body, placement=placement, height=height) if start or self.duckings else self.body

        def since(time: float | None) -> float | None:
            return None if time is None else max(time - start, 0.0)

        commands = tuple(
            replace(command, at=since(command.at), arrive=since(command.arrive)) for command in self.commands
        )
        footprints = tuple(
            replace(footprint, step=footprint.step - self.steps_before, time=since(footprint.time))
            for footprint in self.job.footprints
            if footprint.step > self.steps_before
        )
        job = replace(
            self.job, commands=commands, footprints=footprints, targets=(), moving=self.job.moving and not start
        )
        tracks = {name: _from(track, start) for name, track in self.world.tracks.items()}
        return Performer(body, job, replace(self.world, tracks=tracks))


def _from(track: Track, start: float) -> Track:
    if not start or len(track.times) == 1:
        return track
    step = track.times[1] - track.times[0]
    times = np.arange(max(math.ceil((track.times[-1] - start) / step), 0) + 1) * step
    return Track(times, track.at(times + start))
