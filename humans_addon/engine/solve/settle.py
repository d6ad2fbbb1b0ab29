"""Getting comfortable: with its grasps fixed, a pose descends its discomfort until it breaks no limit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..maths.arrays import Array
from ..scene.distance import Distances
from .comfort import discomforts
from .figure import Figure
from .kinematics import FREEDOM, POINT, Posed, aims_of, rotation, turned
from .limits import faults
from .stance import HIPS, PITCH, STANCE_SIZE, SWIVEL, YAW, Stance

BEARABLE = 1.5  # the worst fault that a stance may have
TINY = 1e-5
_SAMPLES, _ROUNDS = 16, 7
_WISH = np.array([14.0] * 3 + [5.0] * 6 + [2.0] * 4 + [5.0] * 4)
_STEP = np.array([0.1] * 3 + [0.25] * 6 + [0.4] * 8)  # the size of a bold step in each part of the pose


def settle(
    figure: Figure, distances: Distances, stances: Sequence[Stance], random: np.random.Generator
) -> list[Stance]:
    """The stances, all of one gait, each in its best pose. One that cannot be held has infinite discomfort."""
    aims = np.array([aims_of(stance.grasps) for stance in stances])
    poses, wished = np.array([stance.pose for stance in stances]), np.zeros((len(stances), STANCE_SIZE))
    for pose, weights, stance in zip(poses, wished, stances, strict=True):
        parts = list(stance.wish)
        pose[parts], weights[parts] = list(stance.wish.values()), _WISH[parts]
    wishes = poses.copy()

    def errors(trial: Array, varied: bool) -> tuple[Array, Array]:
        posed = Posed(figure, trial, aims)
        broken = faults(posed, distances, varied)
        return np.concatenate([broken, discomforts(posed, stances[0].gait), (trial - wishes) * wished], axis=-1), broken

    samples = _about_support(poses, aims, random)
    poses = samples[(errors(samples, False)[0] ** 2).sum(-1).argmin(0), np.arange(len(poses))]
    costs, strains, damping = np.full(len(poses), np.inf), np.zeros(len(poses)), np.full(len(poses), 1.0)
    trial, slopes, values = poses, np.zeros(1), np.zeros(1)
    for _ in range(_ROUNDS):
        found, broken = errors(variations(trial), True)
        better = (cost := (found[0] ** 2).sum(-1)) < costs
        poses, costs = np.where(better[:, None], trial, poses), np.minimum(cost, costs)
        strains, damping = np.where(better, np.abs(broken[0]).max(-1), strains), damping * np.where(better, 0.5, 6)
        slopes = np.where(better[:, None, None], (found[1:] - found[0]).swapaxes(0, 1) / TINY, slopes)
        values = np.where(better[:, None, None], found[0][..., None], values)
        normal = slopes @ slopes.swapaxes(1, 2) + damping[:, None, None] * np.diag(0.3 / _STEP**2)
        trial = poses - bounded(np.linalg.solve(normal, slopes @ values)[..., 0], 1.5 * _STEP)
    costs[strains > BEARABLE] = np.inf
    return [
        replace(stance, pose=pose, discomfort=float(cost))
        for stance, pose, cost in zip(stances, poses, costs, strict=True)
    ]


def variations(poses: Array) -> Array:
    """The poses, and then a copy with a tiny change for each of their parts."""
    return poses + TINY * np.eye(poses.shape[-1] + 1, poses.shape[-1], -1)[:, None]


def bounded(steps: Array, most: Array) -> Array:
    return steps / np.maximum(np.abs(steps / most).max(-1, keepdims=True), 1)


def _about_support(poses: Array, aims: Array, random: np.random.Generator) -> Array:
    """Random poses near these. The body is re-rooted at its support, the lowest grasp, and swings about that."""
    lowest = (aims[..., 2] + 1e3 * aims[..., FREEDOM]).argmin(-1)
    support = np.where(aims[..., FREEDOM].all(-1)[:, None], poses[:, HIPS], aims[np.arange(len(aims)), lowest, POINT])
    noise = random.normal(size=(7, _SAMPLES, len(poses)))
    noise[:, 0] = 0
    heading = rotation(0.0, 0.0, poses[:, YAW])
    swing = heading @ rotation(0.04 * noise[0], 0.07 * noise[1], 0.0) @ heading.swapaxes(1, 2)
    samples = np.tile(poses, (_SAMPLES, 1, 1))
    samples[..., HIPS] = support + turned(swing, poses[:, HIPS] - support) * (1 + 0.1 * noise[2, ..., None])
    samples[..., PITCH] += 0.2 * noise[3]
    samples[..., SWIVEL] += 0.2 * noise[[4, 4, 5, 6]].transpose(1, 2, 0)
    return samples
