"""Lines through points, which are complex or `[points, 3]`."""

import numpy as np

from .arrays import Array, Complexes, Reals, dot, length
from .signals import blur


def arc_lengths(line: Array) -> Reals:
    """The distance from a line's start to each of its points."""
    moves = np.diff(line, axis=0)
    return np.append(0.0, np.cumsum(np.abs(moves) if line.ndim == 1 else length(moves)))


def divided(line: Reals, spacing: float) -> Reals:
    """The same line in equal parts, each about `spacing` long."""
    distances = arc_lengths(line)
    even = np.linspace(0, distances[-1], max(round(distances[-1] / spacing), 1) + 1)
    if line.ndim == 1:
        return np.interp(even, distances, line)
    return np.stack([np.interp(even, distances, axis) for axis in line.T], axis=-1)


def smoothed(line: Array, radius: int) -> Complexes:
    """With its corners rounded over `radius` points. It is mirrored through each end, so that the ends stay."""
    count = min(radius, len(line)) - 1
    before = 2 * line[0] - line[count:0:-1]
    after = 2 * line[-1] - line[-2 : -count - 2 : -1]
    return blur(np.concatenate([before, line, after]).T, count + 1).T[count : count + len(line)]


def along_segment(point: Reals, start: Reals, end: Reals) -> tuple[float, float]:
    """How far a point lies along a segment, and how far beside it, in lengths of the segment."""
    span = end - start
    share = float(dot(point - start, span) / dot(span, span))
    return share, float(length(point - start - share * span) / length(span))
