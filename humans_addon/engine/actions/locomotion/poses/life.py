"""Signs of life, from the seed: breath, shifts of weight and glances in a stand, and a roving gaze on the move."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....maths.arrays import Array
from ....maths.signals import ease
from ..units import SIGN
from .trunk import CHEST, LOOK, NOD, SHOULDERS, TWIST

BREATH = np.array([0.0, 0.003, -0.004, -0.014, -0.008, -0.003, -0.002])[:, None]  # pitch, from the pelvis to the head
# Roll, with the weight on the left.
CONTRAPPOSTO = np.array([0.115, 0.05, -0.01, -0.04, -0.03, -0.005, 0.015])[:, None]
SHIFT = 0.06  # metres
SHIFTS_EVERY, SHIFTING = 4.2, 1.3  # seconds
HIP_TURN = 0.07  # radians: the free leg's hip comes forward
ARM_ROOM = 0.035  # radians of spread, for the hip that juts and the thigh that slants


@dataclass(frozen=True, eq=False)
class Life:
    shift: Array  # of the pelvis, to the left
    angles: Array  # of the trunk, as in `move_trunk`
    breath: Array
    spread: Array  # [side, ticks] that leaves the arms hanging, and clear of the hips


def _changes(
    seed: str, times: Array, every: float, lasting: float, draw: Callable[[random.Random, int], float]
) -> Array:
    """A value that moves to a new one once in each period, and holds it. Any period can be drawn on its own."""
    period = np.maximum(np.floor(times / every), 0).astype(int)
    first = int(period[0])
    dice = [random.Random(f"{seed} {index}") for index in range(first - 1, int(period[-1]) + 1)]
    starts = np.array([die.uniform(0, every - lasting) for die in dice])
    values = np.array([draw(die, index) if index >= 0 else 0.0 for index, die in enumerate(dice, first - 1)])
    old, new = values[period - first], values[period - first + 1]
    return old + (new - old) * ease((times - period * every - starts[period - first + 1]) / lasting)


def live(seed: int, times: Array) -> Life:
    die = random.Random(f"{seed} body")
    breaths = die.uniform(0.22, 0.28)
    breath = 0.5 - 0.5 * np.cos(2 * np.pi * breaths * times + 0.4 * np.sin(2 * np.pi * breaths * times))

    def glance(spread: float) -> Callable[[random.Random, int], float]:
        # Every other look comes back to the front. Turn and nod share their dice, so they happen together.
        return lambda die, index: (
            random.Random(die.random() + spread).uniform(-spread, spread) * (0.2 if index % 2 else 1)
        )

    left = load(seed, times)
    turn, nod = (_changes(f"{seed} gaze", times, 2.8, 0.9, glance(spread)) for spread in (0.6, 0.09))
    angles = np.stack([CONTRAPPOSTO * left, BREATH * breath + NOD * nod, LOOK**2 * turn + HIP_TURN * TWIST * left])
    return Life(SHIFT * left, angles, breath, ARM_ROOM * left * left - SIGN * angles[0, CHEST])


def load(seed: int, times: Array) -> Array:
    """From 1 with the weight on the left leg to -1 on the right."""
    favourite = random.Random(f"{seed} leg").choice((-1, 1))

    def draw(die: random.Random, index: int) -> float:
        return favourite * (-1) ** index * die.uniform(0.85, 1.05)

    return _changes(f"{seed} weight", times, SHIFTS_EVERY, SHIFTING, draw)


def wander(seed: str, x: Array) -> Array:
    """A smooth signal within 1 of zero that is somewhere else with each unit of `x`, and never repeats."""
    die = random.Random(f"{seed} wander")
    return np.mean([np.sin(2 * np.pi * (x / period + die.random())) for period in (2.37, 3.91, 6.73)], axis=0)


def rove(seed: int, times: Array) -> Array:
    """Trunk angles by which someone on the move looks from the way ahead to the ground and back, and sways a little."""
    die = random.Random(f"{seed} rove")
    nod, turn = (np.sin(2 * np.pi * (times / period + die.random())) for period in (die.uniform(3.6, 4.4), 6.1))
    roll, pitch = (0.007 * SHOULDERS * wander(f"{seed} {axis}", times) for axis in ("roll", "pitch"))
    return np.stack([roll, pitch + 0.056 * NOD * nod, 0.025 * NOD * turn])
