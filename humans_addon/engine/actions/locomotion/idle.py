"""When a standing body shifts its weight, and resettles a foot. All of it comes from the seed."""

import random
from collections.abc import Callable
from itertools import count

import numpy as np

from ...maths.arrays import Reals
from ...maths.signals import ease

SHIFTS_EVERY, SHIFTING = 4.2, 1.3  # seconds; people in the captures shift every 1 to 3 s, and not always fully
RESETTLING = 0.9  # seconds at the end of each period, in which the weight stays where it is
RESETTLES = 0.55  # the share of periods in which a restless body moves its free foot
AHEAD, OUTWARD = (0.06, 0.13), (0.01, 0.07)  # metres by which it does


def changes(
    seed: str,
    times: Reals,
    every: float,
    lasting: float,
    draw: Callable[[random.Random, int], float],
    rest: float = 0.0,
) -> Reals:
    """A value that moves to a new one once in each period, and holds it for the last `rest` seconds at least.

    Any period can be drawn on its own.
    """
    period = np.maximum(np.floor(times / every), 0).astype(int)
    first = int(period[0])
    dice = [random.Random(f"{seed} {index}") for index in range(first - 1, int(period[-1]) + 1)]
    starts = np.array([die.uniform(0, every - lasting - rest) for die in dice])
    values = np.array([draw(die, index) if index >= 0 else 0.0 for index, die in enumerate(dice, first - 1)])
    old, new = values[period - first], values[period - first + 1]
    return old + (new - old) * ease((times - period * every - starts[period - first + 1]) / lasting)


def load(seed: int, times: Reals) -> Reals:
    """From 1 with the weight on the left leg to -1 on the right."""
    favourite = random.Random(f"{seed} leg").choice((-1, 1))

    def draw(die: random.Random, index: int) -> float:
        return favourite * (-1) ** index * die.uniform(0.85, 1.05)

    return changes(f"{seed} weight", times, SHIFTS_EVERY, SHIFTING, draw, RESETTLING)


def next_resettling(seed: int, after: float) -> float:
    periods = count(int((after + RESETTLING) // SHIFTS_EVERY) + 1)
    return (
        next(n for n in periods if random.Random(f"{seed} foot {n}").random() < RESETTLES) * SHIFTS_EVERY - RESETTLING
    )


def resettled(seed: int, time: float, stance: tuple[complex, complex]) -> tuple[complex, complex]:
    """Each foot's offset from its usual place, as ahead + 1j * outward. The free one goes out, or comes back."""
    die = random.Random(f"{seed} stance {time:.1f}")
    free = int(load(seed, np.array([time]))[0] > 0)
    offset = 0j if stance[free] else complex(die.uniform(*AHEAD), die.uniform(*OUTWARD))
    return (stance[0], offset) if free else (offset, stance[1])
