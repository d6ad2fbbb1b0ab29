"""The curves of one action as channels for another, so that a tail, a face or a prop's bone keeps its keys."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from ...engine.maths.arrays import Reals
from .curves import bone_in, curves, get_values
from .writing import Channels


def carried_channels(armature: Any, action: Any, slot: Any, frames: Reals, left_out: Collection[str]) -> list[Channels]:
    """As they play on those frames, but for the bones `left_out` and the object's own transform."""
    rows: dict[str, Reals] = {}
    for curve in curves(action, slot):
        path = curve.data_path
        if curve.mute or bone_in(path) in left_out or not (bone_in(path) or path.endswith('"]')):
            continue
        with suppress(ValueError, KeyError, TypeError, IndexError):  # the rig has no such bone or property
            if path not in rows:
                rows[path] = np.tile(get_values(armature, path), (len(frames), 1))
            is_still = len(curve.keyframe_points) == 1 and not curve.modifiers
            rows[path][:, curve.array_index] = [*map(curve.evaluate, frames[: 1 if is_still else None].tolist())]
    return [Channels(bone_in(path), path, values) for path, values in rows.items()]
