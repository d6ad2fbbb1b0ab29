"""From a posture at any times to every joint's rotation."""

import math

import numpy as np

from ....body.body import SIDES, Body
from ....body.kinematics import neutral_rotations
from ....maths import limb, quaternion
from ....maths.arrays import LEFT, UP, Reals, vectors
from ....maths.plane import flattened, turn
from ....maths.signals import soft_positive
from ..build import Build
from ..units import SIGN
from . import feet
from .feet import Footwork
from .hands import pose_hands
from .height import ceiling
from .posture import Posture, hip_joints

LOCKED_KNEE = math.radians(2.2)  # no knee gets straighter: an IK solver that plays our feet would lose its bend
LOCK_ROUNDING = 0.0004  # metres
TRACE_OF_PITCH, CLEAR_ROCK = 0.012, 0.0447  # radians: so much pitch is dropped from a foot that rocks back so far
KNEE_WITH_PELVIS = 0.13  # the share of its yaw that a knee takes from the pelvis, and not from the foot
KNEE_WITH_ARCH, KNEE_WITH_TOE_IN = 0.85, 0.4  # radians outward for each of the foot's roll, and of its toe-in
TOE_IN_ONSET, TOE_IN_ROUNDING = -0.05, 0.15  # radians between the feet
FLESH = {"breast": 1.0, "buttock": -0.4}  # each one's share of the jiggle


def pose(body: Body, build: Build, posture: Posture, footwork: Footwork) -> tuple[Reals, Reals]:
    """The pelvis's position in the body's metres, and `[times, joints, 4]` rotations relative to the parents."""
    local = neutral_rotations(body, posture.grip.shape)
    pose_trunk(body, posture.trunk, posture.travel[2], local)
    _pose_flesh(body, posture.jiggle, local)
    middle = _pose_legs(body, build, posture, footwork, local)
    pose_hands(body, posture, local)
    to_pelvis = body.neutral[0] - body.hips
    return middle * build.size + quaternion.rotate(local[:, 0], to_pelvis), local


def _set_both(body: Body, local: Reals, segment: str, rotations: Reals) -> None:
    for side, rotation in zip(SIDES, rotations, strict=True):
        for joint in body.chain(segment, side)[:1]:
            local[:, joint] = rotation


def pose_trunk(body: Body, angles: Reals, heading: Reals, local: Reals) -> None:
    """However many bones the spine and the neck have, they share the bend of the three and two parts of ours.

    `angles` are as `move_trunk` gives them.
    """
    spine, neck = body.chain("spine"), body.chain("neck")
    along = np.concatenate([np.linspace(0, 3, len(spine) + 1), np.linspace(3, 5, len(neck) + 1)[1:], [6]])
    below = np.minimum(along.astype(int), 5)
    share = (along - below)[:, None]
    roll, pitch, yaw = angles[:, below] * (1 - share) + angles[:, below + 1] * share
    rotations = quaternion.from_angles(roll, pitch, yaw + heading)
    local[:, 0] = rotations[0]
    local[:, [*spine, *neck, body.index("head")]] = quaternion.relative(rotations[:-1], rotations[1:]).swapaxes(0, 1)


def _pose_flesh(body: Body, jiggle: Reals, local: Reals) -> None:
    for segment, sign in FLESH.items():
        if any(body.chain(segment, side) for side in SIDES):
            _set_both(body, local, segment, quaternion.about(LEFT, sign * np.stack([jiggle] * 2)))


def _pose_legs(body: Body, build: Build, posture: Posture, footwork: Footwork, local: Reals) -> Reals:
    rock, pitch, toe_limit, roll, flare, droop, *nudge = posture.feet
    # Smoothing leaves a trace of pitch in a heel strike, which would lift the heel that the foot stands on.
    pitch = pitch - pitch / np.sqrt(1 + (pitch / TRACE_OF_PITCH) ** 2) * rock**2 / (rock**2 + CLEAR_ROCK**2)
    pelvis = local[:, 0]
    yaw = footwork.yaw + SIGN * flare * footwork.air
    side_roll = feet.side_roll(build, roll)
    ankles = feet.Rolling.of(build, footwork, yaw, rock, toe_limit, side_roll).ankles(pitch)
    ankles += vectors(*nudge) * footwork.air[..., None]

    # Where one plan fades into the next, a foot can be a hair out of reach: the pelvis gives, never the foot.
    hips = hip_joints(build, vectors(posture.hips[0], posture.hips[1], 0.0), pelvis)
    height = posture.hips[2]
    for limit in ceiling(hips, ankles, limb.span(build.thigh, build.shin, LOCKED_KNEE)):
        height = height - soft_positive(height - limit, LOCK_ROUNDING)
    hips[..., 2] += height

    # The knee points mostly where the foot does, a little where the pelvis does, and inward as the arch flattens.
    knee_yaw = footwork.yaw + KNEE_WITH_PELVIS * (posture.trunk[2, 0] + posture.travel[2] - footwork.yaw)
    # The knees would knock if they followed feet that point at each other.
    toed_in = soft_positive(footwork.yaw[1] - footwork.yaw[0] - TOE_IN_ONSET, TOE_IN_ROUNDING)
    knee_yaw += SIGN * (KNEE_WITH_ARCH * roll + KNEE_WITH_TOE_IN * toed_in)
    leg = ankles - hips
    seen = flattened(leg) * turn(-knee_yaw)
    thigh, knee = limb.solve(vectors(seen.real, seen.imag, leg[..., 2]), build.thigh, build.shin, limb.KNEE)
    thigh = quaternion.multiply(quaternion.about(UP, knee_yaw), thigh)
    if footwork.relief:
        ground = quaternion.from_angles(footwork.relief.bank, footwork.relief.pitch, yaw)
        foot = quaternion.multiply(ground, quaternion.multiply(quaternion.about(LEFT, pitch - rock), side_roll))
    else:
        foot = quaternion.multiply(quaternion.from_angles(0.0, pitch - rock, yaw), side_roll)
    _set_both(body, local, "thigh", quaternion.relative(pelvis, thigh))
    _set_both(body, local, "shin", knee)
    _set_both(body, local, "foot", quaternion.relative(quaternion.multiply(thigh, knee), foot))
    toes = quaternion.about(LEFT, droop * footwork.air - feet.toe_bend(pitch, toe_limit))
    _set_both(body, local, "toe", quaternion.relative(side_roll, toes))
    return vectors(posture.hips[0], posture.hips[1], height)
