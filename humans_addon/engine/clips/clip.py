"""One clip of a set, with what a game needs to know to play it."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from ..maths.arrays import length
from ..motion import Motion


@dataclass(frozen=True)
class Obstacle:
    """What a clip was made for, in metres from its root's start. It stands square to the way."""

    kind: str
    distance: float  # ahead, to its near face; negative behind
    height: float  # of its top, or of a tunnel's ceiling
    depth: float
    width: float
    rung_spacing: float | None = None
    rung_distance: float | None = None

    @property
    def measures(self) -> dict[str, float]:
        return {name: value for name, value in asdict(self).items() if name != "kind" and value is not None}

    def scaled(self, factor: float) -> "Obstacle":
        return Obstacle(self.kind, **{name: factor * value for name, value in self.measures.items()})

    def seen_from(self, ahead: float, up: float = 0.0) -> "Obstacle":
        """For a root that has gone that far."""
        shifts = {"distance": ahead, "rung_distance": ahead, "height": up}
        return Obstacle(self.kind, **{name: value - shifts.get(name, 0.0) for name, value in self.measures.items()})


@dataclass(frozen=True, eq=False)
class GameClip:
    motion: Motion
    loop: bool = False
    leaves: tuple[str, int] | None = None  # the loop and the frame of it whose pose this clip starts with
    joins: str | None = None  # the loop whose first pose it ends with
    obstacle: Obstacle | None = None
    take_off: float | None = None  # seconds into a jump, from which its root is in free fall

    @property
    def speed(self) -> float:
        """The root's mean, along its path."""
        return float(length(np.diff(self.motion.travel, axis=0)).sum() / self.motion.times[-1])


class Passage(NamedTuple):
    """Into a way of moving or resting, its loop, and out of it again."""

    enter: GameClip
    loop: GameClip
    leave: GameClip

    @classmethod
    def at(cls, obstacle: Obstacle, enter: Motion, loop: Motion, leave: Motion) -> "Passage":
        """Each has the obstacle as it lies from its own start, if the loop is played once."""
        starts = np.cumsum([np.zeros(3), enter.travel[-1], loop.travel[-1]], axis=0).tolist()
        seen = (obstacle.seen_from(ahead, up) for ahead, _, up in starts)
        return cls(*(GameClip(motion, obstacle=own) for motion, own in zip((enter, loop, leave), seen, strict=True)))
