"""Signs of life, from the seed: breath, shifts of weight and glances in a stand, and a roving gaze on the move."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ....maths.arrays import Reals
from ..idle import changes, load
from ..units import RATE, SIGN
from .trunk import CHEST, LOOK, NOD, SHOULDERS, TWIST

BREATH = np.array([0.0, 0.003, -0.004, -0.014, -0.008, -0.003, -0.002])[:, None]  # pitch, from the pelvis to the head
# Roll, with the weight on the left.
CONTRAPPOSTO = np.array([0.115, 0.05, -0.01, -0.04, -0.03, -0.005, 0.015])[:, None]
SHIFT = 0.06  # metres
GLANCES_EVERY, GLANCING = 2.4, 0.75  # seconds
GLANCE = 0.8, 0.14  # the most radians aside, and up or down
HIP_TURN = 0.07  # radians: the free leg's hip comes forward
BREATHS, BREATH_SKEW = (0.22, 0.28), 0.4  # a second; and the radians by which breathing in is quicker
LEAST_GLANCE, BACK_TO_FRONT = 0.4, 0.15  # shares of the most: of any glance, and of every other one
WANDERING = 2.37, 3.91, 6.73  # seconds of the waves that make a signal which never repeats
NODDING, SCANNING = (3.6, 4.4), 6.1  # seconds in which a walker looks at the ground and back, and from side to side
ROVING_NOD, ROVING_TURN, ROVING_SWAY = 0.056, 0.025, 0.007  # radians
_BLOCK = 64  # ticks
ARM_ROOM = 0.035  # radians of spread, for the hip that juts and the thigh that slants


@dataclass(frozen=True, eq=False)
class Life:
    shift: Reals  # of the pelvis, to the left
    angles: Reals  # of the trunk, as in `move_trunk`
    breath: Reals
    spread: Reals  # [side, ticks] that leaves the arms hanging, and clear of the hips


def live(seed: int, times: Reals) -> Life:
    die = random.Random(f"{seed} body")
    breaths = die.uniform(*BREATHS)
    breath = 0.5 - 0.5 * np.cos(2 * np.pi * breaths * times + BREATH_SKEW * np.sin(2 * np.pi * breaths * times))

    def glance(spread: float) -> Callable[[random.Random, int], float]:
        # Every other look comes back to the front. Turn and nod share their dice, so they happen together.
        def draw(die: random.Random, index: int) -> float:
            own = random.Random(die.random() + spread)
            return own.choice((-spread, spread)) * own.uniform(LEAST_GLANCE, 1) * (BACK_TO_FRONT if index % 2 else 1)

        return draw

    left = load(seed, times)
    turn, nod = (changes(f"{seed} gaze", times, GLANCES_EVERY, GLANCING, glance(most)) for most in GLANCE)
    angles = np.stack([CONTRAPPOSTO * left, BREATH * breath + NOD * nod, LOOK**2 * turn + HIP_TURN * TWIST * left])
    return Life(SHIFT * left, angles, breath, ARM_ROOM * left * left - SIGN * angles[0, CHEST])


def wander(seed: str, times: Reals) -> Reals:
    """A smooth signal within 1 of zero that is somewhere else each second, and never repeats. Times are ticks'."""
    die = random.Random(f"{seed} wander")
    return _waves(times, WANDERING, [die.random() for _ in WANDERING])


def rove(seed: int, times: Reals, share: Reals) -> Reals:
    """Trunk angles by which someone on the move looks from the way ahead to the ground and back, and sways a little."""
    die = random.Random(f"{seed} rove")
    nod, turn = (share * _waves(times, [period], [die.random()]) for period in (die.uniform(*NODDING), SCANNING))
    roll, pitch = (ROVING_SWAY * share * wander(f"{seed} {axis}", times) for axis in ("roll", "pitch"))
    return np.array([SHOULDERS * roll, SHOULDERS * pitch + ROVING_NOD * NOD * nod, ROVING_TURN * NOD * turn])


def _waves(times: Reals, periods: Sequence[float], phases: Sequence[float]) -> Reals:
    """The mean of some sines on consecutive ticks. By the sum of two angles, a block of those needs only one each."""
    rates = 2j * np.pi / np.array(periods)
    blocks = np.exp(times[::_BLOCK, None] * rates + 2j * np.pi * np.array(phases))
    within = np.exp(rates[:, None] * np.arange(_BLOCK) / RATE)
    return (blocks @ within).imag.ravel()[: len(times)] / len(periods)
