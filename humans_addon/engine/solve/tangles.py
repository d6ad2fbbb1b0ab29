"""Limbs against limbs in a quick move, where they pass closer than their spheres can tell. Metres, standard leg."""

import numpy as np

from ..body.body import FEET, HANDS, OUTWARD
from ..maths import quaternion
from ..maths.arrays import FORWARD, Indices, Reals, dot, length, unit, vectors
from ..maths.plane import flattened
from ..maths.signals import mix
from .posed import ARMS, FREEDOM, LEGS, Posed
from .slopes import Faults, Slopes

_LEGS_APART = 0.12  # the least between the lines of the shins and feet
_TOO_CLOSE = 0.009
_ALONG_THE_SHIN = np.linspace(0, 1, 5)
_ALONG_THE_FOREARM = np.linspace(0, 1, 5)
_HAND, _FOOT = 0.045, 0.06  # their radii; half that at their tips
_CURL = 0.4  # how far a free hand's fingertips come toward its palm's side, against their length


def legs_tangled(slopes: Slopes) -> Faults:
    """Between points along the two shins and feet."""
    posed = slopes.posed
    colliders, joints = posed.physique.colliders, posed.physique.body.limb_joints
    shin = colliders.radii[colliders.joints == joints[FEET[0], 1]]
    radii = np.append(np.interp(_ALONG_THE_SHIN, np.linspace(0, 1, len(shin)), shin), [_FOOT, _FOOT / 2])
    near = _leg_points(posed, slice(1), slice(None))[0]
    between = near[:, 0, :, None] - near[:, 1, None]
    depths = (np.maximum(radii[:, None] + radii, _LEGS_APART) - length(between)) / _TOO_CLOSE
    poses, left, right = meeting = np.nonzero(depths > 0)
    way = unit(between[meeting]) / _TOO_CLOSE
    touching, rows = np.unique(poses, return_inverse=True)
    points = _leg_points(posed, slice(None), touching)
    moves = [
        slopes.sparse(dot(points[:, rows, side, own], way), np.full(len(poses), FEET[side]))
        for side, own in enumerate((left, right))
    ]
    return Faults(poses, depths[meeting], moves[1] - moves[0])


def arms_in_thighs(slopes: Slopes) -> Faults:
    """Between points along each forearm and hand, and a tapered capsule round each thigh."""
    posed = slopes.posed
    colliders, joints = posed.physique.colliders, posed.physique.body.limb_joints
    girths = colliders.radii + np.abs(flattened(colliders.centres))  # from the bone
    forearm, thigh = (girths[colliders.joints == joint] for joint in (joints[HANDS[0], 1], joints[FEET[0], 0]))
    radii = np.append(np.interp(_ALONG_THE_FOREARM, np.linspace(0, 1, len(forearm)), forearm), [_HAND, _HAND / 2])
    upper, lower = thigh[0], thigh[-3:].mean()

    hips, knees = posed.roots[..., LEGS, :], posed.middles[..., LEGS, :]
    bones = (knees[0] - hips[0])[:, None, None]
    offsets = _arm_points(posed, slice(1), slice(None))[0, ..., None, :] - hips[0, :, None, None]
    shares = (dot(offsets, bones) / dot(bones, bones)).clip(0, 1)
    between = offsets - shares[..., None] * bones
    depths = (radii[:, None] + mix(upper, lower, shares) - length(between)) / _TOO_CLOSE
    poses, hands, points, legs = meeting = np.nonzero(depths > 0)
    way = unit(between[meeting]) / _TOO_CLOSE
    touching, rows = np.unique(poses, return_inverse=True)
    on_the_arm = _arm_points(posed, slice(None), touching)[:, rows, hands, points]
    on_the_thigh = mix(hips[:, poses, legs], knees[:, poses, legs], shares[meeting][:, None])
    moves = slopes.sparse(dot(on_the_thigh, way), np.take(FEET, legs)) - slopes.sparse(dot(on_the_arm, way), hands)
    return Faults(poses, depths[meeting], moves)


def _leg_points(posed: Posed, variations: slice, poses: Indices | slice) -> Reals:
    """`[variations, poses, side, points, 3]` along the shin; then the ball and the toes."""
    physique = posed.physique
    knees, ankles, turns = (
        part[variations][:, poses, LEGS, None] for part in (posed.middles, posed.ends, posed.end_turns)
    )
    foot = physique.body.balls[:, None] + np.outer([0, physique.toe_cap - _FOOT / 2], FORWARD)
    shin = mix(knees, ankles, _ALONG_THE_SHIN[:, None])
    return np.concatenate([shin, ankles + quaternion.rotate(turns, foot)], axis=-2)


def _arm_points(posed: Posed, variations: slice, poses: Indices | slice) -> Reals:
    """`[variations, poses, side, points, 3]` along the forearm; then the knuckles and the fingertips."""
    physique = posed.physique
    elbows, wrists, turns, aims = (
        part[variations][:, poses, ARMS, None] for part in (posed.middles, posed.ends, posed.end_turns, posed.aims)
    )
    curls = -OUTWARD[ARMS, None] * _CURL * physique.fingers * aims[..., FREEDOM] * [0, 1]
    hand = vectors(0.0, curls, -physique.palm - physique.fingers * np.array([0, 1 - _CURL / 2]))
    forearm = mix(elbows, wrists, _ALONG_THE_FOREARM[:, None])
    return np.concatenate([forearm, wrists + quaternion.rotate(turns, hand)], axis=-2)
