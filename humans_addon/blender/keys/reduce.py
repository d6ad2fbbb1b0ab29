"""Key reduction: the few frames whose cubic spans stay close to every frame, and closest under a planted limb."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...engine.body.body import SIDES
from ...engine.maths.arrays import Array
from ..actions.writing import Channels
from ..steps import Steps
from .keys import Keys
from .moves import Poser
from .parts import leg_joints

# How far one property's error may move a limb's end, in leg lengths. Five or six of them add up along a leg.
_PLANTED, _FREE = 0.0007, 0.005
_MARGIN = 0.05  # seconds around a contact, in which the limb lands and lifts
_LEAST_LEVER = 0.35  # leg lengths
_MANY_KEYS = 2_000_000  # Blender holds each key twice, in 72 bytes
_THIN_SECONDS = 0.133


def reducer(poser: Poser, keys: Keys, channels: list[Channels]) -> Steps[list[Channels]]:
    """The work of choosing each property's keys, which needs no Blender. A property's components share their keys."""
    legs = {side: _leg_bones(poser, keys, side) for side in SIDES}
    down = {side: _in_contact(poser, (f"foot.{side}", f"knee.{side}")) for side in SIDES}
    held = _in_contact(poser, ("hand.L", "hand.R"))

    def tolerance(item: Channels) -> Array:
        sides = [side for side in SIDES if item.bone in legs[side]]
        planted = np.any([down[side] for side in sides] + [held] * (len(sides) != 1), axis=0)
        return np.where(planted, _PLANTED, _FREE) / _lever(poser, item, bool(sides))

    tolerances = [tolerance(item) if len(item.values) > 1 else None for item in channels]
    return _reduced(channels, tolerances)


def _reduced(channels: list[Channels], tolerances: list[Array | None]) -> Steps[list[Channels]]:
    reduced = []
    for item, within in zip(channels, tolerances, strict=True):
        reduced.append(item if within is None else replace(item, kept=key_frames(item.values, item.slopes, within)))
        yield None
    return reduced


def thinned(poser: Poser, keys: Keys, channels: list[Channels]) -> list[Channels]:
    """In a very long clip, slow properties outside the legs, such as the fingers', get a key on every few frames."""
    count = len(poser.motion.times)
    if sum(item.values.size for item in channels) < _MANY_KEYS:
        return channels
    legs = _leg_bones(poser, keys, SIDES)
    kept = np.union1d(np.arange(0, count, max(round(_THIN_SECONDS / poser.motion.times[1]), 1)), [count - 1])

    def is_slow(item: Channels) -> bool:
        tolerance = np.full(count, _FREE / _lever(poser, item, False))
        return bool(_worst(item.values, item.slopes, tolerance, kept).max() <= 0.25)

    wanted = (len(item.values) > 1 and item.bone not in legs and is_slow(item) for item in channels)
    return [replace(item, kept=kept) if thin else item for item, thin in zip(channels, wanted, strict=True)]


def key_frames(values: Array, slopes: Array, tolerance: Array) -> Array:
    """Halves every span that strays, then lets fewer spans take the place of a few in a row wherever they fit."""
    kept = np.array([0, len(values) - 1])
    while (strays := _worst(values, slopes, tolerance, kept) > 1).any():
        kept = np.union1d(kept, (kept[:-1] + kept[1:])[strays] // 2)
    for spans in (2, 3, 4):
        for first in range(spans):
            rows = np.arange(first, len(kept) - spans, spans)[:, None] + np.arange(spans + 1)
            fewer = np.linspace(kept[rows[:, 0]], kept[rows[:, -1]], spans, axis=1).round().astype(int)
            tried = np.union1d(np.delete(kept, rows[:, 1:-1]), fewer)
            fits = (_worst(values, slopes, tolerance, tried)[np.searchsorted(tried, fewer[:, :-1])] <= 1).all(1)
            kept = np.union1d(np.delete(kept, rows[fits, 1:-1]), fewer[fits])
    return kept


def _worst(values: Array, slopes: Array, tolerance: Array, kept: Array) -> Array:
    """[spans] the greatest error, in tolerances."""
    widths = np.diff(kept)
    start, width = kept[:-1].repeat(widths), widths.repeat(widths)
    t = ((np.arange(len(start)) - start) / width)[:, None]
    rise = values[start + width] - values[start]
    bow = (1 - t) * (slopes[start] * width[:, None] - rise) - t * (slopes[start + width] * width[:, None] - rise)
    errors = np.linalg.norm(values[start] + t * rise + t * (1 - t) * bow - values[:-1], axis=1)
    return np.maximum.reduceat(errors / tolerance[:-1], kept[:-1])


def _leg_bones(poser: Poser, keys: Keys, sides: Iterable[str]) -> set[str]:
    """Those that decide where the feet of those sides are; "" is the object."""
    joints = leg_joints(poser.body, sides)
    return {"", *(name for name, joint in keys.joints.items() if joint in joints)}


def _in_contact(poser: Poser, limbs: tuple[str, str]) -> Array:
    times = poser.motion.times
    inside = np.zeros(len(times), bool)
    for contact in poser.motion.contacts:
        if contact.limb in limbs:
            inside[slice(*np.searchsorted(times, (contact.start - _MARGIN, contact.end + _MARGIN)))] = True
    return inside


def _lever(poser: Poser, item: Channels, in_leg: bool) -> float:
    """The leg lengths by which a unit of the property moves a limb's end."""
    leg = poser.body.leg
    if item.path.endswith("location"):
        return float(1 / (leg * poser.unit * (1 if item.bone else poser.character.armature.scale[0])))
    reach = max(poser.head(item.bone)[2] / leg, _LEAST_LEVER) if in_leg and item.bone else 2 * _LEAST_LEVER
    return reach * (2 if item.mode == "QUATERNION" else 1)
