"""Writes curves into an action in bulk."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine.maths.arrays import Indices, Reals
from .curves import checksum, new_curve_bag

_LINEAR = 1  # Blender's number for that interpolation
_ALIGNED = 3  # and for that type of handle
_CONSTANT = 1e-7  # a channel that varies by less gets one key
_FARTHEST_SAMPLE = 1_000_000  # frames from 0; a little further out, Blender cuts a range of samples short
_OBJECT = "Object Transforms"  # the group that Blender's own keys go in


@dataclass(frozen=True, eq=False)
class Channels:
    """All the curves of one property."""

    bone: str  # empty for the object's own
    path: str
    values: Reals  # [frames, components], or one row for a constant
    mode: str = ""  # the rotation mode, if the property is a rotation
    kept: Indices | None = None  # the frames, by index, that get Bezier keys; None: a linear key on every frame
    slopes: Reals | None = None  # [kept, components] per frame

    @property
    def varying(self) -> list[bool]:
        """By component."""
        if len(self.values) == 1:
            return [False] * self.values.shape[1]
        columns = np.ascontiguousarray(self.values.T)
        return (columns.max(1) - columns.min(1) > _CONSTANT).tolist()


def fill(action: Any, owner: Any, channels: list[Channels], frames: Reals | Indices) -> None:
    list(Draft(action, owner, channels, frames, np.array([0, -1])).complete())


class Draft:
    """An action with all its curves, but with keys on only a `few` of the frames, by index."""

    def __init__(
        self, action: Any, owner: Any, channels: list[Channels], frames: Reals | Indices, few: Indices
    ) -> None:
        self.action = action
        self._frames = frames
        self._linear = np.full(len(frames), _LINEAR, np.int32)
        self._channels = channels
        self.checksum = 0  # the sum of its curves', once it is complete
        self._curves: list[list[tuple[Any, bool]]] = []  # for each property: its curves, and whether each moves
        bag = new_curve_bag(action, owner.name)
        spanned = False
        groups = {bone: bag.groups.new(bone or _OBJECT) for bone in dict.fromkeys(item.bone for item in channels)}
        keys = np.column_stack([frames[few], frames[few]]).astype(np.float32)
        for item in channels:
            rows = item.values[few] if len(item.values) > 1 else item.values
            curves = []
            for index, varies in enumerate(item.varying):
                # Even a still clip's action must have the clip's length.
                moves = varies or (len(rows) > 1 and not spanned)
                spanned |= moves
                curve = bag.fcurves.new(item.path, index=index)
                # Solving for smooth handles, which linear keys never use, would double the time.
                curve.auto_smoothing = "NONE"
                curve.group = groups[item.bone]
                keys[:, 1] = rows[:, index]
                self._add_linear(curve, keys if moves else keys[:1])
                curves.append((curve, moves))
                self.checksum += 0 if moves else zlib.crc32(keys[:1].data)
            self._curves.append(curves)

    def complete(self) -> Iterator[None]:
        """Write all the keys, pausing after each property."""
        keys = np.column_stack([self._frames, self._frames]).astype(np.float32)
        add_linear = _add_sampled if _can_be_sampled(self._frames) else self._add_linear
        for item, curves in zip(self._channels, self._curves, strict=True):
            if not any(moves for _, moves in curves):
                continue
            self.action.update_tag()  # raises, where the curves would crash, if the action was removed in a pause
            slopes = None if item.slopes is None else item.slopes / (self._frames[1] - self._frames[0])
            for index, (curve, moves) in enumerate(curves):
                if not moves:
                    if slopes is not None:  # exporters want one kind of key in a property
                        curve.keyframe_points[0].interpolation = "BEZIER"
                    continue
                curve.keyframe_points.clear()
                keys[:, 1] = item.values[:, index]
                if slopes is None:
                    add_linear(curve, keys)
                    self.checksum += zlib.crc32(keys.data)
                else:
                    _add_bezier(curve, keys[item.kept], slopes[:, index])
                    self.checksum += checksum(curve)
            yield

    def _add_linear(self, curve: Any, keys: Reals) -> None:
        points = curve.keyframe_points
        points.add(len(keys))
        points.foreach_set("co", keys.ravel())
        points.foreach_set("interpolation", self._linear[: len(keys)])
        points.handles_recalc()


def _can_be_sampled(frames: Reals | Indices) -> bool:
    whole = int(frames[0]) + np.arange(len(frames))
    return np.array_equal(frames, whole) and bool(np.abs(frames).max() < _FARTHEST_SAMPLE)


def _add_sampled(curve: Any, keys: Reals) -> None:
    """Blender sets keys one by one. But it copies samples in a block, and makes linear keys of those by itself."""
    first = int(keys[0, 0])
    curve.keyframe_points.add(1)  # an empty curve gives no samples
    curve.convert_to_samples(first, first + len(keys))
    curve.sampled_points.foreach_set("co", keys.ravel())
    curve.convert_to_keyframes(first, first + len(keys))


def _add_bezier(curve: Any, keys: Reals, slopes: Reals) -> None:
    """Handles a third of the way to the next key make each span the cubic with those slopes."""
    thirds = np.diff(keys[:, 0]) / 3
    tangents = np.column_stack([np.ones(len(keys)), slopes])
    points = curve.keyframe_points
    points.add(len(keys))
    points.foreach_set("co", keys.ravel())
    for side, reach in (("left", -np.r_[thirds[0], thirds]), ("right", np.r_[thirds, thirds[-1]])):
        points.foreach_set(f"handle_{side}_type", np.full(len(keys), _ALIGNED, np.int32))
        points.foreach_set(f"handle_{side}", (keys + tangents * reach[:, None]).astype(np.float32).ravel())
