"""The gait engine's front: a job in, poses out, for as long as they are asked for."""

import math

from ...body.body import Body
from ...job.job import Command, Job
from ...maths.arrays import Array, vectors
from ...maths.signals import Resampler
from ...motion import Motion
from ...reach import finish
from ...scene.ground import Ground
from ...scene.world import World
from .build import Build
from .plans.director import Director
from .plans.orders import Orders
from .poses.feet import footing
from .poses.pose import pose
from .record import contacts_between, events_between, landings_between
from .steps.footholds import Placer
from .steps.footprints import Edit, Editor
from .steps.step import phases
from .steps.walker import Walker
from .timeline import Timeline
from .travel.survey import Terrain
from .units import RATE

LEFT_OUT = "is left out"  # said of a footprint


class Performer:
    """One character, from time 0 on. The job gives its settings and any commands known in advance.

    A `beat` of (seconds from one landing to the next, share of the stride that a foot is down) fixes the rhythm.
    """

    def __init__(
        self, body: Body, job: Job, world: World | None = None, beat: tuple[float, float] | None = None
    ) -> None:
        self.body, self.time = body, 0.0
        self._job, self._world = job, world or World()
        self._build = build = Build.of(body)
        terrain = Terrain(Ground.of(world, body), build.size)
        walker = Walker(build, terrain, self._job.seed, beat and (beat[0] / build.pace, beat[1]))
        director = Director(walker, self._job, Orders(build, self._world, body.placement))
        if abs(drop := terrain.start() * build.size) > 0.1 * body.leg:
            where = f"{terrain.ground.size(abs(drop))} {'above' if drop < 0 else 'below'} the world's ground"
            director.orders.notice(f"The character stands {where}, so it was put on that")
        self._timeline = Timeline(director, self._job.idle == "living", self._edits(director))
        self._reported = -math.inf

    def send(self, command: Command) -> None:
        """Queue a command with a time that is not yet past."""
        self._timeline.director.interject(command)

    def sample(self, times: Array) -> Motion:
        """Move on to the last of `times`, which rise from now, and return the poses at all of them."""
        build, timeline = self._build, self._timeline
        ticks = times / build.pace * RATE
        since, self.time = self.time, float(times[-1])
        played = timeline.between(math.floor(since / build.pace * RATE), math.floor(ticks[-1] + 1e-9))
        posture = played.posture.map(Resampler(ticks - played.first, played.count), played.posture)
        pelvis, local = pose(self.body, build, posture, footing(played.steps, ticks / RATE))
        events = events_between(played, build, timeline.director.events, self._reported, self.time)
        landings = landings_between(played, build, self._reported, self.time)
        self._reported = self.time
        x, y, heading, floor, running = posture.travel
        motion = Motion(
            body=self.body,
            times=times,
            pelvis=pelvis,
            local=local,
            travel=vectors(x, y, floor) * build.size,
            heading=heading,
            phase=phases(played.steps, ticks / RATE) % 1,
            running=running.clip(0, 1),
            contacts=contacts_between(played, build, since, self.time),
            events=events,
            landings=landings,
            notices=tuple(timeline.director.orders.notices),
        )
        return finish(motion, self._job, self._world)

    def outcome(self) -> tuple[float, bool]:
        """When the commands sent so far will all be done, and whether the character then still moves."""
        return self._timeline.director.outcome()

    def _edits(self, director: Director) -> dict[int, Edit]:
        if not (footprints := self._job.footprints):
            return {}
        plan, steps = director.plan, director.rehearse(max(footprint.step for footprint in footprints) + 6)
        edits = Editor(steps, Placer(plan.walker, plan.gait, plan.travel), self.body.placement).edits(footprints)
        for number in (footprint.step for footprint in footprints):
            if number not in edits:
                director.orders.notice(f"Footprint {number} {LEFT_OUT}: there are {steps[-1].number} steps")
            elif not edits[number].reached:
                director.orders.notice(f"Footprint {number} is out of reach: the foot lands as near as it can")
        return edits
