"""What the parts of the check share to look at some of a clip's frames."""

import numpy as np

from ..analysis.clip import Clip
from ..body.skin import Skin
from ..maths.arrays import Array


def every(clip: Clip, rate: float) -> slice:
    """About so many frames a second."""
    return slice(None, None, max(round(clip.fps / rate), 1))


def posed(skin: Skin, clip: Clip, frames: Array | slice, points: Array) -> Array:
    return skin.posed(clip.rotations, clip.positions, points, frames)


def worst_frames(badness: Array, count: int) -> Array:
    """The indices of the highest few, in order."""
    return np.sort(np.argsort(-badness, kind="stable")[:count])
