"""The smooth line that a person would make of a way from spot to spot: multiscale descent on its cost and its bends."""

import numpy as np

from ..maths.arrays import Complexes, Indices, Reals, vectors
from ..maths.lines import arc_lengths
from .effort import Effort

# Square legs: the cost of bending, pass by pass. At first the grid's own corners must not outweigh its choices.
_STIFFNESS = (0.0, 0.02, 0.08, 0.25, 0.25, 0.25)
_NUDGES = np.array([0.12, -0.12, 0.04, -0.04, 0.012, -0.012, 0.003, -0.003])[:, None]  # of a stretch's length
_PULLS = np.array([0.0, 1.0, 0.5, 0.15])[:, None]  # toward its chord


def relax(effort: Effort, line: Reals) -> Reals:
    """Bends stretches of the line, long ones and then short ones, wherever that makes it cheaper.

    It is `[points, 3]` on the ground, about a cell apart, and its ends stay.
    """
    grid = effort.floors.grid
    points = grid.local(line)
    heights = line[:, 2]
    for stiffness in _STIFFNESS:
        width = 2 * len(points)
        while (width := width // 2) >= 3:
            for shift in (0, width // 2):
                points, heights = _improve(effort, stiffness, points, heights, width, shift)
        points, heights = _respace(effort, points, heights)
    places = grid.flat(points)
    return vectors(places.real, places.imag, heights)


def _improve(
    effort: Effort, stiffness: float, points: Complexes, heights: Reals, width: int, shift: int
) -> tuple[Complexes, Reals]:
    index = np.arange(len(points))
    ends = np.unique([0, *range(shift, len(points) - 1, width), len(points) - 1])
    stretch = np.minimum(np.searchsorted(ends, index, side="right"), len(ends) - 1) - 1
    first, last = ends[stretch], ends[stretch + 1]
    share = (index - first) / (last - first)
    chord = points[last] - points[first]
    bulge = 1j * chord * np.sin(np.pi * share) ** 2
    lines = points + np.concatenate([_PULLS * (points[first] + share * chord - points), _NUDGES * bulge])
    spots = effort.floors.at(lines, heights, effort.headroom / 2)
    best = np.add.reduceat(_costs(effort, stiffness, lines, spots), ends[:-1], axis=1).argmin(0)[stretch]
    return lines[best, index], np.where(best > 0, effort.floors.heights[spots[best, index]], heights)


def _costs(effort: Effort, stiffness: float, lines: Complexes, spots: Indices) -> Reals:
    """[lines, moves]. What cannot be walked costs much, but not so much that two such faults are as good as one."""
    moves = np.diff(lines)
    sound = (np.abs(moves) < 2.5) & (np.abs(np.diff(effort.floors.heights[spots])) <= effort.floors.step)
    costs = np.minimum(np.where(sound, effort.cost(moves, lines[:, 1:], spots[:, 1:], centred=False), np.inf), 1e6)
    lengths = np.abs(moves[:, 1:]) + np.abs(moves[:, :-1]) + 1e-9
    bends = stiffness * effort.leg**2 * np.angle(moves[:, 1:] * moves[:, :-1].conj()) ** 2 / lengths
    costs[:, 1:] += bends
    costs[:, :-1] += bends
    return costs


def _respace(effort: Effort, points: Complexes, heights: Reals) -> tuple[Complexes, Reals]:
    distances = arc_lengths(points)
    even = np.linspace(0, distances[-1], max(round(distances[-1]), 1) + 1)
    points = np.interp(even, distances, points)
    heights = np.interp(even, distances, heights)
    spots = effort.floors.at(points, heights)
    return points, np.where(spots < 0, heights, effort.floors.heights[spots])
