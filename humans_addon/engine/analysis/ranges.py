"""How far a bone swings about its mean pose, in the character's axes."""

import numpy as np

from ..maths import quaternion
from ..maths.arrays import UP, Reals

AXES = ("flexion", "turn", "tilt")  # about the lateral, the vertical and the forward axis
_PERCENTILES = 5, 95


def swing_ranges(rotation: Reals, parent: Reals | None, heading: Reals) -> Reals:
    """Degrees from the 5th to the 95th percentile on each of `AXES`. Without a parent it is taken from the heading.

    Both rotations are absolute, and may start from any rest pose: a constant turn of either changes nothing.
    """
    facing = quaternion.about(UP, heading)
    parent = facing if parent is None else parent
    local = quaternion.relative(parent, rotation)
    mean = quaternion.normalised(quaternion.continuous(local).sum(0))
    departure = quaternion.to_vector(quaternion.relative(mean, local))
    seen = quaternion.rotate(quaternion.relative(facing, quaternion.multiply(parent, mean)), departure)
    low, high = np.percentile(np.degrees(seen[:, [1, 2, 0]]), _PERCENTILES, axis=0)
    return high - low
