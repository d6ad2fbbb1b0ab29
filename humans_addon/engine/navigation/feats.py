"""What a body gets across in one move, and what that costs it. Metres and seconds are for the standard leg."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Indices, Mask, Reals
from .ways import DROP, JUMP, MANTLE, STEP_OVER, VAULT

Span = tuple[float, float]


class Shape(IntEnum):
    GAP = auto()
    WALL = auto()
    LEDGE = auto()  # one edge, up or down


class Move(Enum):
    STEP = auto()
    LEAP = auto()
    VAULT = auto()
    MANTLE = auto()
    DROP = auto()
    HANG = auto()


class Size(NamedTuple):
    """Of one obstacle or of many. Heights are from the floor before it."""

    shape: Indices | Shape
    height: Reals | float  # of a wall; else 0
    after: Reals | float  # of the floor beyond
    width: Reals | float  # along the way


class Feat(NamedTuple):
    way: str
    move: Move
    shape: Shape
    after: Span
    height: Span = (0.0, 0.0)
    width: float = 0.0
    running: bool | None = None  # only a runner does it, or only a walker
    seconds: float = 0.0  # that it adds to a way
    toll: float = 3.0  # metres that someone at ordinary effort would rather walk, or climb a ladder for
    shunned: float = 0.0  # and more, where the user has placed holds
    kerb: float = np.inf  # the most that a wall stands above the floor beyond it

    def fits(self, size: Size, slack: float) -> Mask:
        """`slack` is by how much a width may have been measured too large."""
        ranges = (
            (size.after, self.after),
            (size.height, self.height),
            (size.width, (0.0, self.width + slack)),
            (size.height - size.after, (-np.inf, self.kerb)),
        )
        within = [(value >= low) & (value <= high) for value, (low, high) in ranges]
        return np.all(np.array([size.shape == self.shape, *within]), axis=0)


_KERB = 0.35
_LEVEL = -0.31, 0.31  # near enough
# The first that fits is the one.
FEATS = (
    Feat(STEP_OVER, Move.STEP, Shape.GAP, _LEVEL, width=0.58, running=False, seconds=0.2, toll=1.0),
    Feat(STEP_OVER, Move.LEAP, Shape.GAP, _LEVEL, width=0.58, running=True, toll=1.0),
    Feat(JUMP, Move.LEAP, Shape.GAP, (-0.75, 0.45), width=1.4, seconds=0.3),
    Feat(JUMP, Move.LEAP, Shape.GAP, (-0.75, 0.2), width=2.55, running=True, seconds=0.3, toll=5.0, shunned=25.0),
    Feat(JUMP, Move.DROP, Shape.GAP, (-1.5, -0.75), width=1.4, seconds=1.2, toll=26.0),
    Feat(JUMP, Move.DROP, Shape.GAP, (-1.5, -0.75), width=2.0, running=True, seconds=1.2, toll=26.0),
    Feat(STEP_OVER, Move.STEP, Shape.WALL, _LEVEL, (0.0, 0.52), 0.45, running=False, seconds=0.7, toll=2.0),
    Feat(STEP_OVER, Move.LEAP, Shape.WALL, _LEVEL, (0.0, 0.55), 0.9, running=True, seconds=0.1, toll=2.0),
    Feat(JUMP, Move.LEAP, Shape.WALL, (-0.6, 0.31), (0.0, 0.6), 0.6, seconds=0.4),
    Feat(VAULT, Move.VAULT, Shape.WALL, (-0.7, 0.7), (0.5, 1.5), 0.6, seconds=1.2, toll=5.0),
    Feat(VAULT, Move.VAULT, Shape.WALL, (-1.0, 0.0), (0.5, 1.1), 0.6, seconds=1.6, toll=9.0),
    Feat(VAULT, Move.VAULT, Shape.WALL, (-1.5, 0.0), (0.5, 1.1), 0.6, seconds=2.0, toll=30.0),
    Feat(STEP_OVER, Move.STEP, Shape.LEDGE, (0.0, 0.8), running=False, seconds=0.9),
    Feat(JUMP, Move.LEAP, Shape.LEDGE, (0.0, 0.8), running=True, seconds=0.4),
    Feat(JUMP, Move.LEAP, Shape.LEDGE, (0.0, 0.55), seconds=0.4),
    Feat(STEP_OVER, Move.STEP, Shape.LEDGE, (0.0, 0.8), seconds=1.5),
    Feat(MANTLE, Move.MANTLE, Shape.LEDGE, (0.65, 1.0), seconds=2.0, toll=6.0),
    Feat(MANTLE, Move.MANTLE, Shape.LEDGE, (1.0, 1.6), seconds=2.2, toll=26.0),
    Feat(MANTLE, Move.MANTLE, Shape.LEDGE, (1.6, 2.4), seconds=3.0, toll=40.0),
    Feat(DROP, Move.STEP, Shape.LEDGE, (-0.4, 0.0), running=False, seconds=0.3, toll=1.0),
    Feat(DROP, Move.LEAP, Shape.LEDGE, (-0.42, 0.0), running=True, seconds=0.2, toll=2.0),
    Feat(DROP, Move.DROP, Shape.LEDGE, (-1.0, 0.0), seconds=0.7),
    Feat(DROP, Move.DROP, Shape.LEDGE, (-1.72, 0.0), seconds=1.2, toll=26.0),
    Feat(DROP, Move.HANG, Shape.LEDGE, (-3.0, 0.0), seconds=4.0, toll=48.0),
    # A ledge with a kerb along its edge.
    Feat(MANTLE, Move.MANTLE, Shape.WALL, (0.5, 2.4), (0.8, 2.4), 0.5, seconds=3.0, toll=40.0, kerb=_KERB),
    Feat(DROP, Move.DROP, Shape.WALL, (-1.5, 0.0), (0.0, _KERB), 0.5, seconds=1.5, toll=26.0),
    Feat(DROP, Move.HANG, Shape.WALL, (-2.8, 0.0), (0.0, _KERB), 0.5, seconds=4.0, toll=48.0),
)
NO_FEAT = -1

_APPROACH = 1.5  # metres that the floor's own costs add, for coming so near to a wall or a brink


@dataclass(frozen=True)
class Ability:
    """What one `go` may do, and what it minds."""

    ways: Collection[str]
    speed: float
    running: bool
    urgent: bool  # it takes the quickest way, and not the easiest
    among_holds: bool = False  # that the user has placed

    def feats(self, size: Size, slack: float = 0.0) -> Indices:
        """The index in `FEATS` of what gets it across each obstacle, or `NO_FEAT`."""
        fitting = [
            feat.fits(size, slack) & (feat.way in self.ways and feat.running in (None, self.running)) for feat in FEATS
        ]
        return np.select(fitting, range(len(FEATS)), NO_FEAT)

    def costs(self, feats: Indices, spans: Reals) -> Reals:
        """In metres of level walking."""
        if not self.urgent:
            return spans + np.array([feat.toll + feat.shunned * self.among_holds for feat in FEATS])[feats]
        return np.maximum(spans + self.speed * np.array([feat.seconds for feat in FEATS])[feats] - _APPROACH, spans / 2)
