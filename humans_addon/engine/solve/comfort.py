"""The comfort heuristics. Each gives how far a pose is from its ideal; the weighted squares sum to the discomfort."""

from collections.abc import Callable

import numpy as np

from ..maths.arrays import Array, dot, vectors
from ..maths.plane import flattened
from ..navigation.ways import CLIMB, CRAWL, SWING, WALK
from .kinematics import FREEDOM, HEADING, KNEELING, POINT, SLOPE, Posed
from .stance import BEND, HIPS, NOD, PITCH, ROLL, SWIVEL, TILT, TWIST, YAW


def _held(posed: Posed) -> Array:
    return 1 - posed.aims[..., FREEDOM]


def _from_grasps(posed: Posed, point: Array, limbs: slice) -> Array:
    """A point's offset from the middle of what those limbs hold, ahead and to the left; zero if they hold nothing."""
    weights = _held(posed)[..., limbs, None]
    offset = ((point[..., None, :] - posed.aims[..., limbs, POINT]) * weights).sum(-2) / np.maximum(weights.sum(-2), 1)
    seen = flattened(offset) * np.exp(-1j * posed.pose[..., YAW])
    return vectors(seen.real, seen.imag)


def _weight_centre(posed: Posed) -> Array:
    return 0.6 * posed.pose[..., HIPS] + 0.4 * posed.roots[..., :2, :].mean(-2)


def balance(posed: Posed) -> Array:
    """The weight is over the feet."""
    return _from_grasps(posed, _weight_centre(posed), slice(2, 4)) + np.array([0.07, 0])


def hips_in(posed: Posed) -> Array:
    """A climber's hips stay close to the wall, and between the feet."""
    return _from_grasps(posed, posed.pose[..., HIPS], slice(2, 4)) + np.array([0.3, 0])


def upright_spine(posed: Posed) -> Array:
    return posed.pose[..., [PITCH, ROLL]] * np.array([1, 2])


def easy_spine(posed: Posed) -> Array:
    """It bends with the hips, and does not twist."""
    pose = posed.pose
    return vectors(pose[..., BEND] - 0.25 * np.sin(pose[..., PITCH]), pose[..., TWIST], pose[..., ROLL])


def head_up(posed: Posed) -> Array:
    pose = posed.pose
    return vectors(pose[..., NOD] + 0.5 * (pose[..., PITCH] + pose[..., BEND]))


def limbs_mid_range(posed: Posed) -> Array:
    """Arms are half bent. Legs bear the weight, so they would be straighter, the longer one most of all."""
    longer = posed.extension[..., 2:].max(-1, keepdims=True)
    away = (posed.extension - np.array([0.75, 0.75, 0.8, 0.8])) * _held(posed) * np.array([1, 1, 0.15, 0.15])
    return np.concatenate([away, 4 * (longer - 0.965)], axis=-1)


def hands_high(posed: Posed) -> Array:
    """A hand that grips is no lower than the chest."""
    below = posed.roots[..., :2, 2] - posed.aims[..., :2, 2] - 0.3
    return np.maximum(below, 0) * (posed.aims[..., :2, SLOPE] < -0.6) * _held(posed)[..., :2]


def hanging_below_grip(posed: Posed) -> Array:
    """The weight is under the hands, on long arms."""
    slack = (posed.extension[..., :2] - 0.975) * _held(posed)[..., :2]
    return np.concatenate([_from_grasps(posed, _weight_centre(posed), slice(0, 2)), 4 * slack], axis=-1)


def facing_the_holds(posed: Posed) -> Array:
    turn = (posed.pose[..., YAW, None] - posed.aims[..., HEADING]) * _held(posed)
    return turn.mean(-1, keepdims=True)


def easy_joints(posed: Posed) -> Array:
    """Elbows are a little out, wrists straight, knees over their feet, and heels down unless the body kneels."""
    held, ends = _held(posed), posed.end_turns
    heels = 1.3 * posed.aims[..., KNEELING]
    parts = (
        posed.pose[..., SWIVEL] - np.array([0.4, 0.4, 0.1, 0.1]),
        (posed.pose[..., TILT] - heels) * np.array([0.4, 0.4, 1.2, 1.2]),
        (1 - dot(posed.lower, -ends[..., 2]))[..., :2] * held[..., :2],
        dot(posed.hinges, ends[..., 0])[..., 2:] * held[..., 2:],
    )
    return np.concatenate(parts, axis=-1)


_ALWAYS = {easy_spine: 3.0, head_up: 2.0, easy_joints: 1.2}
WEIGHTS: dict[str, dict[Callable[[Posed], Array], float]] = {
    WALK: _ALWAYS | {balance: 10.0, upright_spine: 1.0, facing_the_holds: 3.0},
    CRAWL: _ALWAYS | {facing_the_holds: 2.0},
    CLIMB: _ALWAYS | {hips_in: 5.0, hands_high: 4.0, upright_spine: 1.3, limbs_mid_range: 3.0, facing_the_holds: 4.0},
    SWING: _ALWAYS | {hanging_below_grip: 5.0, upright_spine: 1.0},
}


def discomforts(posed: Posed, gait: str) -> Array:
    return np.concatenate([weight * heuristic(posed) for heuristic, weight in WEIGHTS[gait].items()], axis=-1)
