"""An arm is a damped pendulum: it lags as its shoulder sets out, and swings on as that stops."""

import numpy as np

from ....maths.arrays import Reals
from ..units import RATE

FREQUENCY = 5.4  # radians a second
DAMPING = 0.3  # of the critical one
MEMORY = 54  # ticks after which a push is forgotten

_TIMES = np.arange(MEMORY) / RATE
_RESPONSE = np.exp(-DAMPING * FREQUENCY * _TIMES) * np.sin(FREQUENCY * _TIMES)
_RESPONSE *= 1 - (np.arange(MEMORY) / MEMORY) ** 4
_RESPONSE /= _RESPONSE.sum()


def lag(push: Reals) -> Reals:
    """The angle by which it trails a shoulder that has this acceleration, in g."""
    if not push.any():
        return push
    return np.convolve(np.append(push[:1].repeat(MEMORY - 1), push), _RESPONSE, "valid")
