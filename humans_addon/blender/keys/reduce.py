"""Key reduction: keys at contacts and extremes, and as few between as keep close, and closest under a planted limb.

Errors add up from the pelvis to a foot. So the pelvis is first put on the few keys that it will get, and the legs are
solved again from there. Lengths are legs.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...engine.body import kinematics
from ...engine.body.body import FEET, SIDES
from ...engine.maths import hermite, limb, quaternion
from ...engine.maths.arrays import Indices, Mask, Reals, length
from ...engine.maths.signals import blur, dilate, mix
from ...engine.motion import Motion
from ...engine.motion.editing import Feet, planted
from ..actions.writing import Channels
from ..steps import Steps
from .keys import Keys
from .moves import Poser
from .parts import leg_joints

# How far one control's error may move a limb's end. Three or four of them add up along a leg.
_PLANTED = 0.0009
_ALONE = 1.7  # times that, for an IK control
_LEAST_SLACK = _PLANTED / 3  # in the length of a straight leg
_SWINGING = 0.005
_THINNED = _SWINGING / 4
_FREE = 0.012
_PELVIS = 0.009  # whose error the legs take up
_KNEE = np.radians(5)  # by which a planted leg may bend or straighten for that
_SPARE = 0.4  # and the share of its bend that it may lose
_PELVIS_LEVER = 0.3  # legs by which a radian of its turn counts
_PROMINENT = 2.0  # tolerances by which a curve turns back at an extreme
_MARGIN = 0.05  # seconds around a contact, in which the limb lands and lifts
_APART = 0.05  # seconds: an extreme nearer than this to another key is left out
_LEAST_LEVER = 0.35  # legs
_MANY_KEYS = 2_000_000  # Blender holds each key twice, in 72 bytes
_THIN_SECONDS = 0.133  # between two keys of a thinned property
_HANDS = ("hand.L", "hand.R")


class _Control(NamedTuple):
    """Properties that share their keys."""

    channels: list[Channels]
    levers: list[float]
    tolerance: Reals  # [frames]
    marks: Indices  # the frames that must have keys
    has_extremes: bool  # its extremes must too


def on_few_keys(motion: Motion) -> tuple[Motion, Indices]:
    """With its pelvis on a spline and its planted feet where they were; and that spline's keys."""
    if len(motion.times) < 3:
        return motion, np.arange(len(motion.times))
    body = motion.body
    down = np.stack([_in_contact(motion, (f"foot.{side}",)) for side in SIDES], axis=1)
    feet = Feet.of(motion)
    legs, slack = _legs(motion)
    slack = np.where(down, slack, _PELVIS)
    within = np.where(_holding(motion) | _in_contact(motion, ("knee.L", "knee.R")), _PLANTED, _PELVIS)
    turns = quaternion.continuous(motion.local[:, 0])
    thighs = body.offsets[kinematics.leg_joints(body)[0]] / body.leg

    def misfit(errors: Reals) -> Reals:
        turned = quaternion.rotate(quaternion.normalised(turns + errors[:, 3:])[:, None], thighs)
        hips = errors[:, None, :3] + turned - quaternion.rotate(turns[:, None], thighs)
        along = np.abs((hips * legs).sum(-1)) / length(legs) / slack
        twisted = 2 * _PELVIS_LEVER * np.linalg.norm(errors[:, 3:], axis=1)
        return np.maximum(along.max(1), np.maximum(length(errors[:, :3]), twisted) / within)

    values = np.hstack([motion.pelvis / body.leg, turns])
    marks = _spaced(motion, _frames(motion, "start"), hermite.extremes(values[:, 2], _PROMINENT * _PELVIS))
    spline = hermite.sparse(values, misfit, marks)
    local = motion.local.copy(order="K")
    local[:, 0] = quaternion.normalised(spline.values[:, 3:])
    smooth = replace(motion, pelvis=spline.values[:, :3] * body.leg, local=local)
    radius = max(round(_MARGIN / motion.times[1]), 1) + 1
    share = blur(dilate(1.0 * down.T, radius), radius).T
    loose = Feet.of(smooth)
    ankles = mix(loose.ankles, feet.ankles, share[..., None])
    return planted(smooth, Feet(ankles, quaternion.slerp(loose.rotations, feet.rotations, share))), spline.keys


def reducer(poser: Poser, keys: Keys, channels: list[Channels], pelvis: Indices) -> Steps[list[Channels]]:
    """The work of choosing each control's keys, which needs no Blender. All its channels share them."""
    motion = poser.motion
    legs = {side: _leg_bones(poser, keys, side) for side in SIDES}
    down = {side: _in_contact(motion, (f"foot.{side}", f"knee.{side}")) for side in SIDES}
    held = _holding(motion)
    placed = {keys.joints.get(item.bone) for item in channels if item.path.endswith("location") and any(item.varying)}
    has_ik = all(motion.body.index("foot", side) in placed for side in SIDES)
    slack = (_legs(motion)[1].min(1) / 2).clip(_ALONE * _PLANTED, _SWINGING)
    controls = []
    for bone, group in groupby(sorted((item for item in channels if any(item.varying)), key=_bone), _bone):
        items = list(group)
        sides = [side for side in SIDES if bone in legs[side]]
        is_trunk = len(sides) != 1
        bearing = np.any([down[side] for side in sides] + [held] * is_trunk, axis=0)
        tolerance = np.where(bearing, _PLANTED, _SWINGING if sides else _FREE)
        if has_ik and sides:  # the rig takes up the pelvis's error, and nothing adds to a foot's
            tolerance = np.where(held, _PLANTED, slack) if is_trunk else _ALONE * tolerance
        marks = pelvis if len(sides) == 2 else _frames(motion, "start", "end", of=f"foot.{''.join(sides)}")
        levers = [_lever(poser, item, bool(sides)) for item in items]
        controls.append(_Control(items, levers, tolerance, marks, has_extremes=len(sides) < 2))
    return _reduced(motion, channels, controls)


def _reduced(motion: Motion, channels: list[Channels], controls: list[_Control]) -> Steps[list[Channels]]:
    reduced: dict[str, Channels] = {}
    for items, levers, tolerance, marks, has_extremes in controls:
        if has_extremes:
            values = _levered(items, levers)
            main = values[:, np.abs(np.diff(values, axis=0)).sum(0).argmax()]
            marks = _spaced(motion, marks, hermite.extremes(main, _PROMINENT * _FREE))
        reduced |= {item.path: item for item in sharing_keys(items, levers, tolerance, marks)}
        yield None
    return [reduced.get(item.path, item) for item in channels]


def sharing_keys(items: list[Channels], levers: list[float], tolerance: Reals, marks: Indices) -> list[Channels]:
    """One control's properties, each of which moves a limb's end by its lever."""
    ends = np.cumsum([item.values.shape[1] for item in items])[:-1]
    values = _levered(items, levers)
    spline = hermite.sparse(values, lambda errors: np.linalg.norm(errors, axis=1) / tolerance, marks)
    slopes = np.split(spline.slopes, ends, axis=1)
    return [
        replace(item, kept=spline.keys, slopes=own / lever)
        for item, own, lever in zip(items, slopes, levers, strict=True)
    ]


def _levered(items: list[Channels], levers: list[float]) -> Reals:
    return np.hstack([item.values * lever for item, lever in zip(items, levers, strict=True)])


def thinned(poser: Poser, keys: Keys, channels: list[Channels]) -> list[Channels]:
    """In a very long clip, slow properties outside the legs, such as the fingers', get a key on every few frames."""
    count = len(poser.motion.times)
    if sum(item.values.size for item in channels) < _MANY_KEYS:
        return channels
    legs = _leg_bones(poser, keys, SIDES)
    kept = np.union1d(np.arange(0, count, max(round(_THIN_SECONDS / poser.motion.times[1]), 1)), [count - 1])

    def thin(item: Channels) -> Channels:
        spline = hermite.fitted(item.values, kept, hermite.slopes_of(item.values))
        error = np.linalg.norm(spline.values - item.values, axis=1).max() * _lever(poser, item, False)
        return replace(item, kept=kept, slopes=spline.slopes) if error <= _THINNED else item

    return [thin(item) if len(item.values) > 1 and item.bone not in legs else item for item in channels]


def _legs(motion: Motion) -> tuple[Reals, Reals]:
    """`[frames, side, 3]` from each hip to its ankle, and `[frames, side]` how much longer or shorter that may get."""
    body = motion.body
    legs = Feet.of(motion).ankles - motion.positions[:, kinematics.leg_joints(body)[0]]
    upper, lower = body.limb_bones[:, FEET]
    knees = limb.bend(upper, lower, length(legs))
    slack = (limb.span(upper, lower, np.maximum(knees - _KNEE, (1 - _SPARE) * knees)) - length(legs)) / body.leg
    return legs, np.maximum(slack, _LEAST_SLACK)


def _bone(item: Channels) -> str:
    return item.bone


def _frames(motion: Motion, *ends: str, of: str = "foot") -> Indices:
    """The first frames within the contacts `of` a limb, or of a pair, or the last."""
    own = [contact for contact in motion.contacts if of in (contact.limb, contact.limb[:-2])]
    firsts = np.searchsorted(motion.times, [contact.start - 1e-6 for contact in own if "start" in ends])
    lasts = np.searchsorted(motion.times, [contact.end + 1e-6 for contact in own if "end" in ends]) - 1
    return np.union1d(firsts, lasts).astype(int).clip(0, len(motion.times) - 1)


def _spaced(motion: Motion, marks: Indices, others: Indices) -> Indices:
    """The marks, and those of the others that do not crowd them."""
    is_taken = np.zeros(len(motion.times), bool)
    is_taken[marks] = True
    is_taken = dilate(is_taken, max(round(_APART / motion.times[1]), 1) + 1)
    return np.union1d(marks, others[~is_taken[others]])


def _leg_bones(poser: Poser, keys: Keys, sides: Iterable[str]) -> set[str]:
    """Those that decide where the feet of those sides are; "" is the object."""
    joints = leg_joints(poser.body, sides)
    return {"", *(name for name, joint in keys.joints.items() if joint in joints)}


def _in_contact(motion: Motion, limbs: tuple[str, ...]) -> Mask:
    times = motion.times
    inside = np.zeros(len(times), bool)
    for contact in motion.contacts:
        if contact.limb in limbs:
            inside[slice(*np.searchsorted(times, (contact.start - _MARGIN, contact.end + _MARGIN)))] = True
    return inside


def _holding(motion: Motion) -> Mask:
    """Where a hand is on a hold, or on something that it moves."""
    changes = np.zeros(len(motion.times) + 1)
    for event in (event for event in motion.events if event.kind in ("take", "release")):
        way = 1 if event.kind == "take" else -1
        changes[np.searchsorted(motion.times, event.time - way * _MARGIN)] += way
    return _in_contact(motion, _HANDS) | (changes.cumsum()[:-1] > 0)


def _lever(poser: Poser, item: Channels, in_leg: bool) -> float:
    """The leg lengths by which a unit of the property moves a limb's end."""
    leg = poser.body.leg
    if item.path.endswith("location"):
        return float(1 / (leg * poser.unit * (1 if item.bone else poser.character.armature.scale[0])))
    reach = max(poser.head(item.bone)[2] / leg, _LEAST_LEVER) if in_leg and item.bone else 2 * _LEAST_LEVER
    return reach * (2 if item.mode == "QUATERNION" else 1)
