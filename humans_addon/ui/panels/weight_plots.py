"""The inventory's weight plots as a picture, since a panel can draw no lines."""

from typing import Any

import bpy.utils.previews
import numpy as np

from ...blender.footprints import COLOURS
from ...engine.analysis.balance import Plot, envelope
from ...engine.maths.arrays import Reals

SIZE = 256  # pixels; Blender shows such a picture as a square
_GAP = 8  # pixels between two plots
_PAPER = (0.08, 0.08, 0.08, 1.0)
_INK = (0.9, 0.9, 0.85, 1.0)

_collections: list[Any] = []


def picture_of(plots: list[Plot]) -> Reals:
    """`[rows, columns, 4]` from the bottom up, with the first plot at the top."""
    pixels = np.zeros((SIZE, SIZE, 4), np.float32)
    height = (SIZE + _GAP) // len(plots) - _GAP
    rows = np.arange(height)[:, None]
    for count, plot in enumerate(reversed(plots)):
        pane = pixels[count * (height + _GAP) :][:height]
        pane[:] = _PAPER
        for name, values in plot.lines.items():
            low, high = np.interp(envelope(values, SIZE), (plot.low, plot.high), (1, height - 2))
            pane[(rows > low - 1) & (rows < high + 1)] = COLOURS.get(name[-1], _INK)
    return pixels


def show(key: int, plots: list[Plot]) -> None:
    """Replaces the picture that is kept under this key."""
    if not _collections:
        _collections.append(bpy.utils.previews.new())
    previews = _collections[0]
    if str(key) in previews:
        del previews[str(key)]
    preview = previews.new(str(key))
    preview.image_size = SIZE, SIZE
    preview.image_pixels_float.foreach_set(picture_of(plots).ravel())


def icon(key: int) -> int:
    return _collections[0][str(key)].icon_id


def clear() -> None:
    while _collections:
        bpy.utils.previews.remove(_collections.pop())
