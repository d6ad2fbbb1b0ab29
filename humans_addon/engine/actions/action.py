"""What every action has in common. Times are the clip's seconds, and places are in the body's frame and metres."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from ..body.body import Body
from ..job.job import Job
from ..job.timeline import CommandQueue
from ..maths.arrays import Array, Reals
from ..motion import Contact, Motion, Notice
from ..scene.ground import TOUCHING, Ground
from ..scene.world import SceneObject, World
from ..style.settings import Gait
from .stage import Stage


class Action(Protocol):
    """A span of the clip. It begins where the action before it ends, in that one's pose and at its velocity."""

    @property
    def name(self) -> str:
        """As the report's `stretches` have it."""

    @property
    def end(self) -> float:
        """Infinite until it is known."""

    @property
    def limbs(self) -> Collection[str]:
        """Those that bear on holds. A target lets go of them while it lasts."""

    @property
    def notices(self) -> Sequence[Notice]: ...

    def sample(self, times: Array, since: float) -> Motion:
        """The poses at `times`, which rise, with the contacts and events after `since` and up to the last of them."""


@dataclass(frozen=True, eq=False)
class State:
    """How an action leaves the body: on its feet, standing or in stride."""

    time: float
    place: Reals  # [3] on the ground under the body
    heading: float  # radians
    gait: Gait  # the settings in force
    steps: int  # how many it has taken, so that footprints keep their numbers
    busy_until: float  # no command takes effect before this time
    speed: float = 0.0  # along the heading
    running: bool = False
    crouch: float = 0.0  # how much lower than its gait it is, after a hard landing
    foot: int = 0  # the side that lands at `time`, if it moves: 0 left, 1 right


class Meter:
    """The share of the planning that is done. Nobody knows how long a search takes, so it creeps toward a `goal`."""

    CREEP = 0.015  # of the way that is left, at each tick

    def __init__(self, report: Callable[[float], None] | None = None) -> None:
        self._report = report
        self._share = 0.0
        self.goal = 0.0

    def reach(self, share: float) -> None:
        """So much is known to be done."""
        self._share = max(self._share, share)
        self.goal = max(self.goal, share)

    def tick(self) -> None:
        """The listener cancels the work by raising."""
        self._share += self.CREEP * max(self.goal - self._share, 0)
        if self._report:
            self._report(self._share)


@dataclass(frozen=True, eq=False)
class Context:
    """What all of one character's actions share."""

    body: Body
    job: Job
    world: World  # as it is for the latest command, and still
    ground: Ground
    queue: CommandQueue  # the commands that are still to come
    meter: Meter
    stage: Stage
    matrices: Mapping[str, Reals] = field(default_factory=dict)  # by which the objects of `world` have been moved

    @property
    def frame(self) -> Reals:
        """`[4, 4]` from the gait's space to the body's frame. They differ once something has carried the body along."""
        return np.linalg.inv(self.stage.body.placement.matrix) @ self.body.placement.matrix

    def matrix_of(self, name: str) -> Reals:
        return self.matrices.get(next(iter(self.stage.world.parts_of(name)), name), np.eye(4))

    def at(
        self, now: float, place: Reals, times: Mapping[str, float], added: Sequence[tuple[SceneObject, Reals]] = ()
    ) -> "Context":
        """For a body at that place, with the set as it is now or at each object's own time, and with further meshes."""
        stage = self.stage
        bearer = stage.ride.bearer(now) or ""
        times = {**times, **dict.fromkeys(stage.moving_with(bearer), times.get(bearer, now))}
        matrices = stage.matrices(now, times)
        level, whole = stage.ride.frames(now, times.get(bearer, now), place)
        home = stage.body.placement
        untilted = home.matrix @ level @ np.linalg.inv(home.matrix @ whole)  # so that the gait's ground stays as it was
        matrices |= {name: untilted @ matrices[name] for name in stage.moving_with(bearer)}
        world = stage.set_with(matrices)
        world = world.adding(added, home) if added else world
        body = stage.body
        if stage.ride.has_begun:
            heading = home.heading + math.atan2(level[1, 0], level[0, 0])
            body = replace(body, placement=replace(home, origin=home.to_world(level[:3, 3]), heading=heading))
        is_same = body is self.body and world.triangles is self.world.triangles
        return replace(
            self, body=body, world=world, ground=self.ground if is_same else Ground(world, body), matrices=matrices
        )

    def with_moved(self, names: Collection[str], matrix: Reals) -> "Context":
        """With these objects moved on, in the world."""
        world = self.world.placed(dict.fromkeys(names, matrix))
        return replace(self, world=world, ground=Ground(world, self.body))


def named(contacts: Sequence[Contact], ground: Ground) -> tuple[Contact, ...]:
    """Each with the object that it touches."""
    if not ground.solids.objects or all(contact.object for contact in contacts):
        return tuple(contacts)
    points = np.array([contact.position for contact in contacts])
    touched = ground.solids.objects_at(points, TOUCHING * ground.body.leg)
    names = ((own and own.name) or None for own in touched)
    return tuple(replace(each, object=each.object or name) for each, name in zip(contacts, names, strict=True))
