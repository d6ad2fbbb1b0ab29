"""What the parts of the check share to look at some of a clip's frames."""

import numpy as np

from ..analysis.clip import Clip
from ..body.skin import Skin
from ..maths.arrays import Indices, Reals


def every(clip: Clip, rate: float) -> slice:
    """About so many frames a second."""
    return slice(None, None, max(round(clip.fps / rate), 1))


def posed(skin: Skin, clip: Clip, frames: Indices | slice, points: Indices) -> Reals:
    return skin.posed(clip.rotations, clip.positions, points, frames)


def worst_frames(badness: Reals, count: int) -> Indices:
    """The indices of the highest few, in order."""
    return np.sort(np.argsort(-badness, kind="stable")[:count])
