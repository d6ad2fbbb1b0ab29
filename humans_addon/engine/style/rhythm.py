"""How people time their steps at each speed, on the standard leg."""

from bisect import bisect
from typing import TypeAlias

Table: TypeAlias = tuple[tuple[float, float], ...]  # (speed, value), by rising speed

# Through the CMU takes between 0.9 and 4.5 m/s, and extended beyond them.
WALK_INTERVAL: Table = ((0.0, 0.95), (0.3, 0.88), (0.9, 0.665), (1.22, 0.568), (1.7, 0.495), (2.2, 0.435))
WALK_STANCE: Table = ((0.0, 0.68), (0.3, 0.68), (0.9, 0.62), (1.22, 0.595), (1.7, 0.575), (2.2, 0.565))
RUN_INTERVAL: Table = ((1.5, 0.41), (2.8, 0.395), (3.4, 0.368), (4.2, 0.34), (7.6, 0.28))
RUN_STANCE: Table = ((1.5, 0.41), (2.8, 0.335), (3.4, 0.308), (4.2, 0.275), (5.5, 0.225), (7.6, 0.185))


def _read(table: Table, speed: float) -> float:
    above = min(max(bisect(table, (speed,)), 1), len(table) - 1)
    (x0, y0), (x1, y1) = table[above - 1], table[above]
    return y0 + (y1 - y0) * min(max((speed - x0) / (x1 - x0), 0.0), 1.0)


def peoples_rhythm(speed: float, run: float) -> tuple[float, float]:
    """The seconds from one landing to the next, and the share of its stride that a foot is down."""
    interval = _read(WALK_INTERVAL, speed)
    stance = _read(WALK_STANCE, speed)
    if run > 0:
        interval += run * (_read(RUN_INTERVAL, speed) - interval)
        stance += run * (_read(RUN_STANCE, speed) - stance)
    return interval, stance
