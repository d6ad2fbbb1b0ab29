"""What every action has in common. Times are the clip's seconds, and places are in the body's frame and metres."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..body.body import Body
from ..job.job import Job
from ..job.timeline import CommandQueue
from ..maths.arrays import Array
from ..motion import Motion, Notice
from ..scene.ground import Ground
from ..scene.world import World
from ..style.settings import Gait


class Action(Protocol):
    """A span of the clip. It begins where the action before it ends, in that one's pose and at its velocity."""

    @property
    def name(self) -> str:
        """As the report's `stretches` have it."""

    @property
    def end(self) -> float:
        """Infinite until it is known."""

    @property
    def notices(self) -> Sequence[Notice]: ...

    def sample(self, times: Array, since: float) -> Motion:
        """The poses at `times`, which rise, with the contacts and events after `since` and up to the last of them."""


@dataclass(frozen=True, eq=False)
class State:
    """How an action leaves the body: on its feet, standing or in stride."""

    time: float
    place: Array  # [3] on the ground under the body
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
    world: World
    ground: Ground
    queue: CommandQueue  # the commands that are still to come
    meter: Meter
