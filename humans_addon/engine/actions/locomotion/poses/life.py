"""Signs of life, from the seed: breath, shifts of weight and glances in a stand, and a roving gaze on the move."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....maths.arrays import Array
from ..idle import changes, load
from ..units import SIGN
from .trunk import CHEST, LOOK, NOD, SHOULDERS, TWIST

BREATH = np.array([0.0, 0.003, -0.004, -0.014, -0.008, -0.003, -0.002])[:, None]  # pitch, from the pelvis to the head
# Roll, with the weight on the left.
CONTRAPPOSTO = np.array([0.115, 0.05, -0.01, -0.04, -0.03, -0.005, 0.015])[:, None]
SHIFT = 0.06  # metres
GLANCES_EVERY, GLANCING = 2.4, 0.75  # seconds
GLANCE = 0.8, 0.14  # the most radians aside, and up or down
HIP_TURN = 0.07  # radians: the free leg's hip comes forward
ARM_ROOM = 0.035  # radians of spread, for the hip that juts and the thigh that slants


@dataclass(frozen=True, eq=False)
class Life:
    shift: Array  # of the pelvis, to the left
    angles: Array  # of the trunk, as in `move_trunk`
    breath: Array
    spread: Array  # [side, ticks] that leaves the arms hanging, and clear of the hips


def live(seed: int, times: Array) -> Life:
    die = random.Random(f"{seed} body")
    breaths = die.uniform(0.22, 0.28)
    breath = 0.5 - 0.5 * np.cos(2 * np.pi * breaths * times + 0.4 * np.sin(2 * np.pi * breaths * times))

    def glance(spread: float) -> Callable[[random.Random, int], float]:
        # Every other look comes back to the front. Turn and nod share their dice, so they happen together.
        def draw(die: random.Random, index: int) -> float:
            own = random.Random(die.random() + spread)
            return own.choice((-spread, spread)) * own.uniform(0.4, 1) * (0.15 if index % 2 else 1)

        return draw

    left = load(seed, times)
    turn, nod = (changes(f"{seed} gaze", times, GLANCES_EVERY, GLANCING, glance(most)) for most in GLANCE)
    angles = np.stack([CONTRAPPOSTO * left, BREATH * breath + NOD * nod, LOOK**2 * turn + HIP_TURN * TWIST * left])
    return Life(SHIFT * left, angles, breath, ARM_ROOM * left * left - SIGN * angles[0, CHEST])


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
