"""The body as point masses, one for each segment.

The shares and places are an average adult's, after de Leva (1996), "Adjustments to Zatsiorsky-Seluyanov's segment
inertia parameters". They are the same for every character, whatever its skin.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Reals
from .body import SIDES, Body

GRAVITY = 9.81  # m/s²


class MassSegment(NamedTuple):
    share: float  # of the body's mass
    start: str  # the joints at its ends
    end: str
    along: float  # how far from `start` to `end` its centre lies


# The trunk's joints are the points between the two hips and between the two shoulders.
_MIDDLE = (
    MassSegment(0.112, "thigh", "upper_arm", 0.1),
    MassSegment(0.163, "thigh", "upper_arm", 0.42),
    MassSegment(0.160, "thigh", "upper_arm", 0.8),
    MassSegment(0.069, "head", "head", 0.0),
)
_PAIRED = (
    MassSegment(0.142, "thigh", "shin", 0.41),
    MassSegment(0.043, "shin", "foot", 0.44),
    MassSegment(0.014, "foot", "foot", 0.0),
    MassSegment(0.027, "upper_arm", "forearm", 0.58),
    MassSegment(0.016, "forearm", "hand", 0.46),
    MassSegment(0.006, "hand", "hand", 0.0),
)
_SEGMENTS = (*((each, SIDES) for each in _MIDDLE), *((each, (side,)) for each in _PAIRED for side in SIDES))
_TOTAL = sum(segment.share for segment, _ in _SEGMENTS)
SHARES = np.array([segment.share / _TOTAL for segment, _ in _SEGMENTS])


def point_masses(body: Body, positions: Reals) -> Reals:
    """`[frames, segments, 3]` from `[frames, joints, 3]`. Each weighs its part of `SHARES`."""
    return (_weights(body) @ positions.T).T  # a motion keeps each joint's frames together


def centre_of_mass(body: Body, positions: Reals) -> Reals:
    """`[frames, 3]` from `[frames, joints, 3]`."""
    return SHARES @ _weights(body) @ positions


@lru_cache(4)
def _weights(body: Body) -> Reals:
    """`[segments, joints]` that mix the joints' positions into each segment's centre."""
    weights = np.zeros((len(_SEGMENTS), len(body.joints)))
    for row, (segment, sides) in zip(weights, _SEGMENTS, strict=True):
        for name, share in ((segment.start, 1 - segment.along), (segment.end, segment.along)):
            joints = body.chain(name) or [body.index(name, side) for side in sides]
            row[list(joints)] += share / len(joints)
    return weights
