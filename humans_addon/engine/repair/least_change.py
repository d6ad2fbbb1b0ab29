"""What should give, so that planted feet change the legs' joints the least: space-time least squares.

The unknowns are the pelvis's shift and each foot's pitch on every frame, and each stance's place. The residuals are the
changes of the planted legs' hips, knees and ankles. A knee near straight bends by ten degrees for five millimetres, so
it is mostly the pelvis and the heels that give.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..body.body import FEET
from ..body.kinematics import leg_joints
from ..maths import limb, quaternion
from ..maths.arrays import LEFT, Indices, Reals, cross, dot, length, unit
from ..maths.signals import ramp
from ..motion import Motion
from .legs import knee_bends, least_bends
from .roll import FootPath, RollingFoot, angles_of

# Each of these is as bad as any other. Lengths are on the standard leg.
_JOINT = np.radians(3)
_SHIFT = np.array([0.015, 0.015, 0.03])  # metres, of the pelvis
_JOLT = np.array([1.0, 1.0, 2.0])  # m/s² that this adds
_PITCH = np.radians(12)
_PITCH_JOLT = 60.0  # rad/s²
_PLACE = 0.1  # metres, of a stance
_BEYOND = 0.001  # metres past the most that the pelvis may shift

_STRAIGHTEST = np.radians(7)  # keeps a straight knee's weight finite
_OVERREACH = 3.0  # times the weight, for a leg that cannot reach
_FREE_PITCH = np.radians(8)  # a foot that is flatter is the less free to pitch
_TOLERANCE = 1e-3
_MOST_ITERATIONS = 150
_NEAR_THE_MOST = 0.9  # the share of it from which a shift is held back


class Give(NamedTuple):
    pelvis: Reals  # [frames, 3]
    pitches: Reals  # [side, frames] radians
    places: Reals  # [stances, 2]


def least_change(
    motion: Motion,
    feet: Sequence[RollingFoot],
    paths: Sequence[FootPath],
    stances: Indices,
    give: Give,
    most: float,
    fps: float,
    with_pitch: bool = True,
) -> Give:
    """One Gauss-Newton step from `give`, with which the feet are on those `paths`.

    `stances`, `[side, frames]`, numbers the stance that each foot is in, or is -1. The pelvis shifts by about `most`.
    """
    count = len(motion.times)
    size = motion.body.size
    residuals, by_leg, by_pitch = _linearised(motion, feet, paths, give.pelvis)
    planted = stances >= 0
    residuals, by_leg, by_pitch = (
        each * planted.reshape(2, count, *[1] * (each.ndim - 2)) for each in (residuals, by_leg, by_pitch)
    )
    pitches = [angles_of(foot.levelled(path).rotation)[2] for foot, path in zip(feet, paths, strict=True)]
    freedom = ramp(np.maximum(np.abs(pitches), np.abs(give.pitches)) / _FREE_PITCH)
    by_pitch *= with_pitch
    outward = unit(give.pelvis) * (length(give.pelvis) > _NEAR_THE_MOST * most)[:, None] / (_BEYOND * size)
    padded = len(_SHIFT) + len(feet), 1 << int(count + fps).bit_length()
    smooth = _smoother(padded[1], fps, size)

    def unpacked(unknowns: Reals) -> Give:
        signals = smooth(unknowns[: np.prod(padded)].reshape(padded))[:, :count]
        return Give(signals[:3].T, signals[3:] * freedom, unknowns[np.prod(padded) :].reshape(-1, 2) * _PLACE * size)

    def effect(of: Give) -> tuple[Reals, Reals]:
        legs = np.pad(of.places, ((0, 1), (0, 1)))[stances] - of.pelvis
        return np.einsum("sfrc,sfc->sfr", by_leg, legs) + by_pitch * of.pitches[..., None], dot(outward, of.pelvis)

    def gradient(joints: Reals, beyond: Reals) -> Reals:
        legs = np.einsum("sfrc,sfr->sfc", by_leg, joints)
        signals = np.zeros(padded)
        signals[:3, :count] = (outward * beyond[:, None] - legs.sum(0)).T
        signals[3:, :count] = (by_pitch * joints).sum(-1) * freedom
        places = [np.bincount(stances[planted], legs[planted, axis], len(give.places)) for axis in (0, 1)]
        return np.concatenate([smooth(signals).ravel(), np.transpose(places).ravel() * _PLACE * size])

    wanted = gradient(effect(give)[0] - residuals, length(outward) * np.minimum(length(give.pelvis), most))
    found = unpacked(_conjugate_gradients(lambda unknowns: unknowns + gradient(*effect(unpacked(unknowns))), wanted))
    return found if with_pitch else found._replace(pitches=give.pitches)


def _linearised(
    motion: Motion, feet: Sequence[RollingFoot], paths: Sequence[FootPath], shift: Reals
) -> tuple[Reals, Reals, Reals]:
    """The residuals, `[side, frames, 4]`, and their slopes by the ankle's place and by the foot's pitch."""
    body = motion.body
    hips, _, ankles = motion.positions[:, leg_joints(body)].transpose(1, 2, 0, 3)
    turns = motion.rotations[:, leg_joints(body)].transpose(1, 2, 0, 3)
    upper, lower = body.limb_bones[:, FEET, None]
    least = least_bends(motion)
    own = np.maximum(knee_bends(motion), least)
    legs = np.array([path.ankle for path in paths]) - hips - shift
    distance = length(legs)
    along = unit(legs)
    ahead = unit(cross(along, quaternion.rotate(turns[0], LEFT)))
    aside = cross(ahead, along)

    # The knee's slope is the secant's, since the tangent's is endless on a straight leg.
    middle = np.maximum((own + limb.bend(upper, lower, distance)) / 2, _STRAIGHTEST)
    slope = -distance / (upper * lower * np.sin(np.minimum(middle, np.pi / 2)))
    slope *= np.where(distance > limb.span(upper, lower, least), _OVERREACH, 1.0)
    knee = slope * (distance - limb.span(upper, lower, own))
    moved = along - unit(ankles - hips)
    swing = dot(moved, ahead)
    rotations = np.array([path.rotation for path in paths])
    pitch = quaternion.twist(quaternion.relative(turns[2], rotations), LEFT)
    residuals = np.stack([swing + knee / 2, knee, pitch + swing - knee / 2, np.sqrt(2) * dot(moved, aside)], axis=-1)

    by_knee = slope[..., None] * along
    by_swing = ahead / distance[..., None]
    by_aside = np.sqrt(2) * aside / distance[..., None]
    by_leg = np.stack([by_swing + by_knee / 2, by_knee, by_swing - by_knee / 2, by_aside], axis=2)
    levers = np.array([path.ankle - foot.pivot(path) for foot, path in zip(feet, paths, strict=True)])
    by_pitch = np.einsum("sfrc,sfc->sfr", by_leg, cross(quaternion.rotate(rotations, LEFT), levers))
    by_pitch[..., 2] += 1
    return residuals / _JOINT, by_leg / _JOINT, by_pitch / _JOINT


def _smoother(width: int, fps: float, size: float) -> Callable[[Reals], Reals]:
    """The filter that makes shifts and pitches of white noise: their cost is then its sum of squares."""
    squares = (2 * np.pi * np.fft.rfftfreq(width, 1 / fps)) ** 2
    sizes = np.array([*_SHIFT * size, _PITCH, _PITCH])[:, None]
    jolts = np.array([*_JOLT * size, _PITCH_JOLT, _PITCH_JOLT])[:, None]
    gains = 1 / np.hypot(1 / sizes, squares / jolts)
    return lambda signals: np.fft.irfft(np.fft.rfft(signals) * gains)


def _conjugate_gradients(product: Callable[[Reals], Reals], wanted: Reals) -> Reals:
    found = np.zeros_like(wanted)
    residual = wanted.copy()
    way = wanted.copy()
    error = first = residual @ residual
    for _ in range(_MOST_ITERATIONS):
        if error <= _TOLERANCE**2 * first:
            break
        image = product(way)
        step = error / (way @ image)
        found += step * way
        residual -= step * image
        before = error
        error = residual @ residual
        way = residual + error / before * way
    return found
