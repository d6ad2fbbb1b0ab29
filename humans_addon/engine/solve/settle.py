"""The best pose for some grasps: Levenberg-Marquardt on the limits and the comfort terms, from a sampled start.

Many stances are solved at once. Residuals are `[stances, terms]`, and their Jacobians, by forward differences,
`[stances, parts of the pose, terms]`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.physique import Physique
from ..maths import quaternion
from ..maths.arrays import UP, Indices, Reals
from ..scene.distance import Distances
from .comfort import discomforts
from .limits import faults
from .posed import FREEDOM, POINT, Posed, aims_of
from .stance import HIPS, PITCH, STANCE_SIZE, SWIVEL, YAW, Stance, by_part

BEARABLE = 1.5  # the worst fault that a stance may have
TINY = 1e-5  # the step of a forward difference
BOLDEST = 1.5  # times a bold step

_SAMPLES = 6
_MENDABLE = 2.5  # no term of a sample counts for more: a knee that is off its place is soon put there
_ROUNDS = 4, 8  # at most: for a stance that can be held by then, and for any other
_SETTLED = 0.4, 0.1  # a round that saves less is the last of the former: in all, and as a share of the cost
_HOPELESS = 0.04  # and of the latter
_WISH = by_part(hips=14.0, angles=5.0, swivels=2.0, tilts=5.0)  # the weight of what a recipe asks for
_STEP = by_part(hips=0.1, angles=0.25, swivels=0.4, tilts=0.4)  # a bold one, in metres and radians
_DAMPING = 0.3  # at first, for a bold step
_EASE_OFF, _BACK_OFF = 0.5, 6.0  # factors on it after a step that succeeds, and one that fails

# Standard deviations of the samples.
_ROLL, _PITCH = 0.04, 0.07  # radians about the support
_DISTANCE = 0.1  # as a share of that from the support
_ANGLES = 0.2  # radians of the pelvis's pitch, and of each swivel


def settle(
    physique: Physique,
    distances: Distances,
    stances: Sequence[Stance],
    random: np.random.Generator,
    bearable: float = BEARABLE,
) -> list[Stance]:
    """The stances, all of one gait, each in its best pose. One that cannot be held has infinite discomfort."""
    count = len(stances)
    aims = np.array([aims_of(stance.grasps) for stance in stances])
    wishes = np.array([stance.pose for stance in stances])
    weights = np.zeros((count, STANCE_SIZE))
    for wish, weight, stance in zip(wishes, weights, stances, strict=True):
        parts = list(stance.wish)
        wish[parts] = list(stance.wish.values())
        weight[parts] = _WISH[parts]

    def residuals(trial: Reals, rows: Indices | slice, varied: bool) -> tuple[Reals, Reals]:
        """All of them, and those of the limits alone."""
        posed = Posed(physique, trial, aims[rows])
        broken = faults(posed, distances, varied)
        terms = broken, discomforts(posed, stances[0].gait), (trial - wishes[rows]) * weights[rows]
        return np.concatenate(terms, axis=-1), broken

    # What is asked for stays: distances have no sign, so a head that is swung into a ceiling would find room there.
    samples = np.where(weights > 0, wishes, _about_support(wishes, aims, random))
    sampled = residuals(samples, slice(None), False)[0].clip(-_MENDABLE, _MENDABLE)
    poses = samples[(sampled**2).sum(-1).argmin(0), np.arange(count)]
    trial = poses.copy()
    costs = np.full(count, np.inf)
    strains = np.zeros(count)
    damping = np.full(count, _DAMPING)
    normals = np.zeros((count, STANCE_SIZE, STANCE_SIZE))
    gradients = np.zeros((count, STANCE_SIZE, 1))
    rows = np.arange(count)  # of those that are not settled yet
    for done in range(1, _ROUNDS[1] + 1):
        found, broken = residuals(variations(trial[rows]), rows, True)
        cost = (found[0] ** 2).sum(-1)
        gain = costs[rows] - cost
        better = rows[gain > 0]
        found = found[..., found[0].any(0)][:, gain > 0]
        slopes = jacobian(found)
        costs[better], poses[better] = cost[gain > 0], trial[better]
        strains[better] = np.abs(broken[0, gain > 0]).max(-1)
        normals[better], gradients[better] = slopes @ slopes.swapaxes(1, 2), slopes @ found[0][..., None]
        damping[rows] *= np.where(gain > 0, _EASE_OFF, _BACK_OFF)
        is_held = strains[rows] <= bearable
        is_slow = (gain > 0) & (gain < np.where(is_held, _SETTLED[0] + _SETTLED[1] * cost, _HOPELESS * cost))
        if not len(rows := rows[~(is_slow | (is_held & (done >= _ROUNDS[0])))]):
            break
        step = np.linalg.solve(normals[rows] + damping[rows, None, None] * np.diag(1 / _STEP**2), gradients[rows])
        trial[rows] = poses[rows] - bounded(step[..., 0], BOLDEST * _STEP)
    costs[strains > bearable] = np.inf
    return [
        replace(stance, pose=pose, discomfort=float(cost))
        for stance, pose, cost in zip(stances, poses, costs, strict=True)
    ]


def variations(poses: Reals) -> Reals:
    """The poses, and then a copy with a tiny change for each of their parts."""
    return poses + TINY * np.eye(poses.shape[-1] + 1, poses.shape[-1], -1)[:, None]


def jacobian(residuals: Reals) -> Reals:
    """`[poses, parts, terms]` from the residuals of `variations`."""
    return (residuals[1:] - residuals[0]).swapaxes(0, 1) / TINY


def bounded(steps: Reals, most: Reals) -> Reals:
    """Each shortened until no part of it is over its `most`."""
    return steps / np.maximum(np.abs(steps / most).max(-1, keepdims=True), 1)


def _about_support(poses: Reals, aims: Reals, random: np.random.Generator) -> Reals:
    """Random poses near these. The body is re-rooted at its support, the lowest grasp, and swings about that."""
    lowest = np.where(aims[..., FREEDOM], np.inf, aims[..., 2]).argmin(-1)
    support = np.where(aims[..., FREEDOM].all(-1)[:, None], poses[:, HIPS], aims[np.arange(len(aims)), lowest, POINT])
    noise = random.normal(size=(7, _SAMPLES, len(poses)))
    noise[:, 0] = 0
    roll, pitch, distance, lean, elbows, *knees = noise
    swung = quaternion.from_angles(_ROLL * roll, _PITCH * pitch, poses[:, YAW])
    swing = quaternion.multiply(swung, quaternion.about(UP, -poses[:, YAW]))
    samples = np.tile(poses, (_SAMPLES, 1, 1))
    samples[..., HIPS] = support + quaternion.rotate(swing, poses[:, HIPS] - support) * (
        1 + _DISTANCE * distance[..., None]
    )
    samples[..., PITCH] += _ANGLES * lean
    samples[..., SWIVEL] += _ANGLES * np.stack([elbows, elbows, *knees], axis=-1)
    return samples
