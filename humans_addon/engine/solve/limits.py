"""What a pose must not do. Each function gives its faults in units of what can just be put up with."""

import numpy as np

from ..maths.arrays import Array, dot, length
from ..scene.distance import Distances
from .figure import SIGN
from .kinematics import FREEDOM, KNEE_POINT, KNEELING, LOOSE, Posed, unturned
from .stance import BEND, NOD, ROLL, SWIVEL, TWIST

_AIR = 0.008


def outside(value: Array, low: Array | float, high: Array | float) -> Array:
    return value - np.minimum(np.maximum(value, low), high)


def reach(posed: Posed) -> Array:
    """A limb neither straightens fully nor folds flat."""
    tolerance = 0.005 + 0.02 * posed.aims[..., LOOSE]
    return np.maximum(posed.extension - 0.984, 0) / tolerance + np.minimum(posed.extension - 0.31, 0) / 0.025


def knees_down(posed: Posed) -> Array:
    aims = posed.aims[..., 2:, :]
    faults = (posed.kneecaps - aims[..., KNEE_POINT]) * aims[..., KNEELING, None] ** 2 / 0.004
    return faults.reshape(*faults.shape[:-2], 6)


def joint_ranges(posed: Posed) -> Array:
    pose, ends, held = posed.pose, posed.end_turns, 1 - posed.aims[..., FREEDOM]
    upper, lower = unturned(posed.bases, posed.upper), unturned(ends, posed.lower)
    ranges = (
        outside(
            pose[..., [BEND, TWIST, NOD, ROLL]], np.array([-0.35, -0.6, -1.0, -0.35]), np.array([0.9, 0.6, 0.7, 0.35])
        ),
        outside(pose[..., SWIVEL], np.array([-0.3, -0.3, -0.35, -0.35]), np.array([1.4, 1.4, 0.9, 0.9])),
        outside(np.arctan2(upper[..., 2:, 0], -upper[..., 2:, 2]), -0.4, 2.2),  # the hips' flexion
        outside(upper[..., 1] * SIGN, np.array([-0.45, -0.45, -0.3, -0.3]), np.array([1, 1, 0.75, 0.75])),
        outside(upper[..., :2, 0], -0.75, 1),  # an elbow behind the back
        outside(lower[..., :2, 2], -1, 0.05) * held[..., :2],  # the wrists, back and forth and then sideways
        outside(lower[..., :2, 0], -0.6, 0.6) * held[..., :2],
        outside(lower[..., 2:, 0], -0.58, 0.75) * held[..., 2:],  # the ankles, likewise
        outside(lower[..., 2:, 1], -0.45, 0.45) * held[..., 2:],
        outside(posed.tilt, np.array([-0.7, -0.7, 0, 0]), np.array([0.7, 0.7, 1.5, 1.5])) * np.array([1, 1, 4, 4]),
    )
    return np.concatenate(ranges, axis=-1) / 0.09


def self_overlap(posed: Posed) -> Array:
    a, b = posed.figure.pairs
    radii, spheres = posed.figure.radii, posed.spheres
    return np.maximum(0.9 * (radii[a] + radii[b]) - length(spheres[..., a, :] - spheres[..., b, :]), 0) / 0.02


def sinking(posed: Posed, distances: Distances, varied: bool = False) -> Array:
    """`varied` says that the first axis holds tiny variations of one pose, which need no look-up of their own."""
    figure, spheres = posed.figure, posed.spheres
    gaps, slopes = distances.at(spheres[0] if varied else spheres)
    if varied:
        gaps = gaps + dot(spheres - spheres[0], slopes)
    loose = np.where(figure.limbs < 0, 1.0, posed.aims[..., figure.limbs, LOOSE])
    radii = (
        figure.radii
        + _AIR
        - np.minimum(figure.bearing + _AIR * (figure.bearing > 0), figure.radii + _AIR) * (1 - loose)
    )
    return np.maximum(radii - gaps, 0) / 0.009


def faults(posed: Posed, distances: Distances, varied: bool = False) -> Array:
    parts = reach(posed), knees_down(posed), joint_ranges(posed), self_overlap(posed), sinking(posed, distances, varied)
    return np.concatenate(parts, axis=-1)
