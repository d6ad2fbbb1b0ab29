"""What a pose must not do, as residuals `[..., terms]` in units of what can just be put up with."""

import numpy as np

from ..body import joint_limits as ranges
from ..body.body import FEET, HANDS, OUTWARD
from ..body.colliders import TRUNK
from ..maths.arrays import Indices, Reals, dot, length
from ..maths.plane import flattened, turn
from ..maths.signals import ramp, smoothstep
from ..scene.distance import DistanceField
from .posed import (
    ARMS,
    BANK,
    FREEDOM,
    GIVE,
    HEADING,
    KNEE_POINT,
    KNEELING,
    LEAN,
    LEGS,
    LOOSE,
    POINT,
    WALL_TOP,
    WALLED,
    Posed,
)
from .stance import BEND, NOD, ROLL, SWIVEL, TWIST

# What can just be put up with.
_OVERREACH = 0.005  # shares of a limb's length
_LOOSE_OVERREACH = 0.02  # more, where it holds nothing
_OVERFOLD = 0.025
_OUT_OF_RANGE = 0.09  # radians
_HEEL_STRICTNESS = 4.0  # a factor, as a heel that goes below its range goes into the floor
_THROUGH = 0.006  # metres that a knee goes between rungs
_KNEE_MISS = 0.004  # metres
OVERLAP = 0.02
SINKING = 0.009

SQUEEZE = 0.9  # the share of their radii down to which two colliders press together freely
_OVER_THE_TOP = 0.17  # metres above the last of them, from where it is free
_SLANTING = 0.17  # the share of a wrist's deviation that an upright rail takes up in the hand, for each radian of bank
_KNEE_ROOM = 0.03  # metres from a knee's joint to the line of the rungs
_AIR = 0.008  # metres round a collider

_PAIRS = HANDS, FEET, FEET, FEET, HANDS, HANDS, HANDS, HANDS, HANDS, FEET, FEET, HANDS, FEET  # of `joint_ranges`
OWNERS = np.concatenate([HANDS, FEET, np.repeat(FEET, 3), FEET, [TRUNK] * 4, *_PAIRS])


def reach(posed: Posed) -> Reals:
    """A limb neither straightens fully nor folds flat."""
    excess = ranges.EXTENSION.excess(posed.extension)
    return excess / np.where(excess > 0, _OVERREACH + _LOOSE_OVERREACH * posed.aims[..., LOOSE], _OVERFOLD)


def knees_down(posed: Posed) -> Reals:
    aims = posed.aims[..., LEGS, :]
    misses = (posed.kneecaps - aims[..., KNEE_POINT]) * aims[..., KNEELING, None] ** 2 / _KNEE_MISS
    return misses.reshape(*misses.shape[:-2], 6)


def knees_out(posed: Posed) -> Reals:
    """A climber's knee may fit between two rungs, but would not get out again."""
    aims = posed.aims[..., LEGS, :]
    offsets = posed.middles[..., LEGS, :] - aims[..., POINT]
    through = (flattened(offsets) * turn(-aims[..., HEADING])).real - aims[..., LEAN] * offsets[..., 2]
    under = smoothstep(ramp((aims[..., WALL_TOP] + _OVER_THE_TOP - posed.middles[..., LEGS, 2]) / _OVER_THE_TOP))
    return np.maximum(through + _KNEE_ROOM, 0) * aims[..., WALLED] * under / _THROUGH


def joint_ranges(posed: Posed) -> Reals:
    pose, swivel = posed.pose, posed.pose[..., SWIVEL]
    upper_arms = posed.upper_seen[..., ARMS, :]
    thighs = posed.upper_seen[..., LEGS, :]
    forearms = posed.lower_seen[..., ARMS, :]
    shins = posed.lower_seen[..., LEGS, :]
    held = 1 - posed.aims[..., FREEDOM]
    slanted = 1 - _SLANTING * np.abs(posed.aims[..., ARMS, BANK])
    excesses = (
        ranges.SPINE_BEND.excess(pose[..., BEND, None]),
        ranges.SPINE_TWIST.excess(pose[..., TWIST, None]),
        ranges.NOD.excess(pose[..., NOD, None]),
        ranges.PELVIS_ROLL.excess(pose[..., ROLL, None]),
        ranges.ELBOW_SWIVEL.excess(swivel[..., ARMS]),
        ranges.KNEE_SWIVEL.excess(swivel[..., LEGS]),
        ranges.HIP_FLEXION.excess(np.arctan2(thighs[..., 2], thighs[..., 0]) + np.pi / 2),
        ranges.HIP_ABDUCTION.excess(thighs[..., 1] * OUTWARD[LEGS]),
        ranges.SHOULDER_ABDUCTION.excess(upper_arms[..., 1] * OUTWARD[ARMS]),
        ranges.SHOULDER_FLEXION.excess(upper_arms[..., 0]),
        ranges.WRIST_BEND.excess(forearms[..., 2]) * held[..., ARMS],
        ranges.WRIST_DEVIATION.excess(forearms[..., 0] * slanted) * held[..., ARMS],
        ranges.WRIST_TWIST.excess(posed.end_twists[..., ARMS]),
        ranges.ANKLE_FLEXION.excess(shins[..., 0]) * held[..., LEGS],
        ranges.ANKLE_ROLL.excess(shins[..., 1]) * held[..., LEGS],
        ranges.GRIP_TILT.excess(posed.tilt[..., ARMS]),
        ranges.HEEL_RISE.excess(posed.tilt[..., LEGS]) * _HEEL_STRICTNESS,
    )
    return np.concatenate(excesses, axis=-1) / _OUT_OF_RANGE


def within_the_body(posed: Posed) -> Reals:
    """The faults that need no collider. `OWNERS` has the limb of each."""
    return np.concatenate([reach(posed), knees_down(posed), knees_out(posed), joint_ranges(posed)], axis=-1)


def self_overlap(posed: Posed, varied: bool = False) -> Reals:
    colliders = posed.physique.colliders
    spheres = posed.spheres

    def overlaps(centres: Reals, pairs: Indices) -> Reals:
        a, b = pairs
        apart = length(centres[..., a, :] - centres[..., b, :])
        return np.maximum(SQUEEZE * (colliders.radii[a] + colliders.radii[b]) - apart, 0) / OVERLAP

    if not varied:
        return overlaps(spheres, colliders.pairs)
    meeting = overlaps(spheres[0], colliders.pairs).any(0)
    found = np.zeros((*spheres.shape[:-2], len(meeting)))
    found[..., meeting] = overlaps(spheres, colliders.pairs[:, meeting])
    return found


def clearances(posed: Posed) -> Reals:
    """`[..., spheres]` how far each collider's centre keeps from the meshes. A wrist presses only on what is flat."""
    colliders = posed.physique.colliders
    held = np.where(colliders.limbs == TRUNK, 0.0, 1 - posed.aims[..., colliders.limbs, LOOSE])
    body = posed.physique.body
    held = held * (1 - posed.aims[..., colliders.limbs, GIVE] * np.isin(colliders.joints, body.limb_joints[ARMS, 1]))
    gives = np.minimum(colliders.gives, colliders.radii) + _AIR * (colliders.gives > 0)
    return colliders.radii + _AIR - gives * held


def sinking(posed: Posed, distances: DistanceField, varied: bool = False) -> Reals:
    spheres = posed.spheres
    gaps, gradients = distances.at(spheres[0] if varied else spheres)
    if varied:
        gaps = gaps + dot(spheres - spheres[0], gradients)
    return np.maximum(clearances(posed) - gaps, 0) / SINKING


def faults(posed: Posed, distances: DistanceField, varied: bool = False) -> Reals:
    """`varied` says that the first axis holds tiny variations of the first poses, which touch only what those do."""
    collisions = self_overlap(posed, varied), sinking(posed, distances, varied)
    return np.concatenate([within_the_body(posed), *collisions], axis=-1)
