"""How quickly obstacles are crossed: by the effort, by the speed at which the body comes, or by when it is due."""

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Reals
from ...maths.lines import arc_lengths
from ...navigation.ways import CLIMB, CRAWL, SWING, WALK
from ...style.settings import ORDINARY_EFFORT
from .flow import Run
from .playing.schedule import Schedule

# Factors on a recipe's seconds: leisurely, ordinary and all-out. A pendulum keeps nearly its own time.
_SLOWNESS = {WALK: (1.15, 1.0, 0.85), CRAWL: (1.35, 1.0, 0.76), CLIMB: (1.45, 1.1, 0.66), SWING: (1.1, 0.97, 0.74)}
_RUNNING = (2.1, 2.6), (0.7, 1.0)  # m/s on the standard leg, and the least effort of someone that fast

# The paces among which an `arrive` chooses: each effort, and the m/s of its walks.
_EFFORTS = 0.0, 0.0, ORDINARY_EFFORT, 0.8, 1.0, 1.0
_SPEEDS = 0.6, 0.9, 1.25, 1.7, 2.0, 4.0
_CHANGE_OF_PACE = 0.55  # seconds that a walk loses in setting off and slowing, for each m/s
_TO_SPARE = 0.75  # seconds, which the last walk can use up


class Pace(NamedTuple):
    slowness: dict[str, float]  # by gait
    speed: float | None  # of the walks, in the body's m/s


def slowness(effort: float) -> dict[str, float]:
    return {gait: float(np.interp(effort, (0, ORDINARY_EFFORT, 1), row)) for gait, row in _SLOWNESS.items()}


def hurried(effort: float, speed: float) -> dict[str, float]:
    """A runner does not dawdle over an obstacle, though only effort takes it up a ladder as fast as it can go."""
    running = float(np.interp(speed, *_RUNNING, left=0.0))
    climbing = slowness(max(effort, min(running, _RUNNING[1][0])))[CLIMB]
    return slowness(max(effort, running)) | {CLIMB: climbing}


def punctual(seconds: float, routes: list[Reals], runs: list[Run], tempo: float) -> Pace:
    """The one at which these walks and crossings take that long, or the nearest to it."""
    distances = np.array([arc_lengths(route)[-1] for route in routes])
    needed = []
    for effort, speed in zip(_EFFORTS, _SPEEDS, strict=True):
        reached = np.minimum(speed, np.sqrt(distances / _CHANGE_OF_PACE) + 1e-6)
        crossing = sum(Schedule(part, slowness(effort)).seconds for run in runs for part in run)
        needed.append(crossing + (distances / reached + _CHANGE_OF_PACE * reached).sum() + _TO_SPARE)
    effort, speed = (float(np.interp(-seconds, np.negative(needed), row)) for row in (_EFFORTS, _SPEEDS))
    return Pace(slowness(effort), speed * tempo)
