"""The comfort terms. Each is a residual `[..., terms]` from an ideal; their weighted squares sum to the discomfort."""

from collections.abc import Callable

import numpy as np

from ..maths.arrays import Reals, vectors
from ..maths.plane import flattened
from ..maths.signals import ramp
from ..navigation.ways import CLIMB, CRAWL, SWING, WALK
from .posed import ARMS, FREEDOM, GIVE, HEADING, KNEELING, LEAN, LEGS, POINT, SLOPE, WALLED, Posed
from .stance import BEND, HIPS, NOD, PITCH, ROLL, SWIVEL, TILT, TWIST, YAW

# The ideals. Lengths are metres on the standard leg, angles radians, and arrays by limb.
_BEHIND_THE_BALLS = np.array([0.07, 0])  # the weight of a body that stands
_BEHIND_THE_FOOTHOLDS = np.array([0.3, 0])  # and the hips of one that climbs
_ABOVE_THE_FOOTHOLDS = np.array([0.8, 0])  # by which those go in with a ladder that leans
_LOOKING_UP, _OVERHEAD = 0.36, 0.2  # with a hand that far above its shoulder
_SPINE_FOLLOWS = 0.25  # its bend at a pelvis that is tipped level
_HEAD_RIGHTS = 0.5  # the share of the trunk's pitch that the neck takes back
_EASY_EXTENSION = np.array([0.75, 0.75, 0.8, 0.8])  # shares of a limb's length
_BEARING_LEG = 0.965
_HANGING_ARM = 0.975
_LOWEST_GRIP = 0.3  # below its shoulder
_BEHIND_THE_PALM = 0.2
_TURNING_OUT = 1.6  # radians for each leg's length
_ELBOW = 0.05
_GRIPPING = -0.6  # a hand that points up more steeply than this slope grips
_EASY_SWIVEL = np.array([0.4, 0.4, 0.1, 0.1])
_KNEELING_HEEL = 1.3
_UPPER_BODY = 0.4  # the weight's place, as a share of the way from the hips to the shoulders

# Weights within a term.
_EXTENSION_WEIGHTS = np.array([1, 1, 0.15, 0.15])
_STRAIGHTNESS_WEIGHT = 4.0  # of a limb that bears the body
_TILT_WEIGHTS = np.array([0.4, 0.4, 1.2, 1.2])
_UPRIGHT_WEIGHTS = np.array([1, 2])  # of pitch and roll


def _held(posed: Posed) -> Reals:
    return 1 - posed.aims[..., FREEDOM]


def _from_grasps(posed: Posed, point: Reals, limbs: slice) -> Reals:
    """A point's offset from the middle of what those limbs hold, ahead and to the left; zero if they hold nothing."""
    weights = _held(posed)[..., limbs, None]
    offset = ((point[..., None, :] - posed.aims[..., limbs, POINT]) * weights).sum(-2) / np.maximum(weights.sum(-2), 1)
    seen = flattened(offset) * np.exp(-1j * posed.pose[..., YAW])
    return vectors(seen.real, seen.imag)


def _weight_centre(posed: Posed) -> Reals:
    return (1 - _UPPER_BODY) * posed.pose[..., HIPS] + _UPPER_BODY * posed.roots[..., ARMS, :].mean(-2)


def balance(posed: Posed) -> Reals:
    """The weight is over the feet."""
    return _from_grasps(posed, _weight_centre(posed), LEGS) + _BEHIND_THE_BALLS


def hips_in(posed: Posed) -> Reals:
    """A climber's hips stay close to the wall, and between the feet."""
    tipped = _lean(posed)[..., None] * _ABOVE_THE_FOOTHOLDS
    return _from_grasps(posed, posed.pose[..., HIPS], LEGS) + _BEHIND_THE_FOOTHOLDS - tipped


def _lean(posed: Posed) -> Reals:
    """The tangent by which a climber's holds tip away."""
    return (posed.aims[..., LEGS, LEAN] * posed.aims[..., LEGS, WALLED]).mean(-1)


def _gripping(posed: Posed) -> Reals:
    """For each hand."""
    return (posed.aims[..., ARMS, SLOPE] < _GRIPPING) * _held(posed)[..., ARMS]


def upright_spine(posed: Posed) -> Reals:
    return posed.pose[..., [PITCH, ROLL]] * _UPRIGHT_WEIGHTS


def easy_spine(posed: Posed) -> Reals:
    """It bends with the hips, and does not twist."""
    pose = posed.pose
    return vectors(pose[..., BEND] - _SPINE_FOLLOWS * np.sin(pose[..., PITCH]), pose[..., TWIST], pose[..., ROLL])


def head_up(posed: Posed) -> Reals:
    pose = posed.pose
    return vectors(pose[..., NOD] + _HEAD_RIGHTS * (pose[..., PITCH] + pose[..., BEND]))


def eyes_on_the_holds(posed: Posed) -> Reals:
    """A climber looks up to where the hands go next, for as long as one of them is above its shoulder."""
    above = ramp((posed.aims[..., ARMS, 2] - posed.roots[..., ARMS, 2]) / _OVERHEAD)
    return head_up(posed) + _LOOKING_UP * (above * _gripping(posed)).max(-1, keepdims=True)


def limbs_mid_range(posed: Posed) -> Reals:
    """Arms are half bent. Legs bear the weight, so they would be straighter, the longer one most of all."""
    longer = posed.extension[..., LEGS].max(-1, keepdims=True)
    away = (posed.extension - _EASY_EXTENSION) * _held(posed) * _EXTENSION_WEIGHTS
    return np.concatenate([away, _STRAIGHTNESS_WEIGHT * (longer - _BEARING_LEG)], axis=-1)


def knees_apart(posed: Posed) -> Reals:
    """A knee that is drawn up before rungs turns out, which lets the hips in."""
    drawn_up = np.maximum(_BEARING_LEG - posed.extension[..., LEGS], 0) * posed.aims[..., LEGS, WALLED]
    return posed.pose[..., SWIVEL][..., LEGS] - _EASY_SWIVEL[LEGS] - _TURNING_OUT * drawn_up


def hands_high(posed: Posed) -> Reals:
    """A hand that grips is no lower than the chest."""
    below = posed.roots[..., ARMS, 2] - posed.aims[..., ARMS, 2] - _LOWEST_GRIP
    return np.maximum(below, 0) * _gripping(posed)


def over_the_palms(posed: Posed) -> Reals:
    """A flat hand can only push, so its shoulder is not far behind it."""
    hands = posed.aims[..., ARMS, :]
    behind = np.abs(flattened(hands[..., POINT] - posed.roots[..., ARMS, :])) - _BEHIND_THE_PALM
    return np.maximum(behind, 0) * (hands[..., GIVE] == 0) * (hands[..., SLOPE] > _GRIPPING) * _held(posed)[..., ARMS]


def elbows_up(posed: Posed) -> Reals:
    """A crawler's are on the floor or above it. Distances have no sign, and would push one that is under it deeper."""
    under = posed.aims[..., ARMS, 2] + _ELBOW - posed.middles[..., ARMS, 2]
    return np.maximum(under, 0) * _held(posed)[..., ARMS]


def hanging_below_grip(posed: Posed) -> Reals:
    """The weight is under the hands, on long arms."""
    slack = ((posed.extension - _HANGING_ARM) * _held(posed))[..., ARMS]
    return np.concatenate([_from_grasps(posed, _weight_centre(posed), ARMS), _STRAIGHTNESS_WEIGHT * slack], axis=-1)


def facing_the_holds(posed: Posed) -> Reals:
    turn = (posed.pose[..., YAW, None] - posed.aims[..., HEADING]) * _held(posed)
    return turn.mean(-1, keepdims=True)


def easy_joints(posed: Posed) -> Reals:
    """Elbows are a little out, heels down unless the body kneels, wrists straight, and knees over their feet."""
    held = _held(posed)
    parts = (
        posed.pose[..., SWIVEL] - _EASY_SWIVEL,
        (posed.pose[..., TILT] - _KNEELING_HEEL * posed.aims[..., KNEELING]) * _TILT_WEIGHTS,
        ((1 + posed.lower_seen[..., 2]) * held)[..., ARMS],
        (posed.hinges_seen[..., 0] * held)[..., LEGS],
    )
    return np.concatenate(parts, axis=-1)


_ALWAYS = {easy_spine: 3.0, easy_joints: 1.2}
WEIGHTS: dict[str, dict[Callable[[Posed], Reals], float]] = {
    WALK: _ALWAYS | {head_up: 2.0, balance: 10.0, upright_spine: 1.0, facing_the_holds: 3.0},
    CRAWL: _ALWAYS | {head_up: 2.0, facing_the_holds: 2.0, elbows_up: 100.0},
    CLIMB: _ALWAYS
    | {hips_in: 6.0, knees_apart: 2.5, hands_high: 4.0, over_the_palms: 7.0}
    | {eyes_on_the_holds: 2.0, upright_spine: 1.3, limbs_mid_range: 3.0, facing_the_holds: 4.0},
    SWING: _ALWAYS | {head_up: 2.0, hanging_below_grip: 5.0, upright_spine: 1.0},
}


def discomforts(posed: Posed, gait: str) -> Reals:
    return np.concatenate([weight * term(posed) for term, weight in WEIGHTS[gait].items()], axis=-1)
