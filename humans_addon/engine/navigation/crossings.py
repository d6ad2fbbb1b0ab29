"""The links that cross an obstacle in one move, found by marching over the grid from wherever the floor ends.

Lengths are metres of a body of the standard size. The grid is coarse, so a link may promise more than the meshes keep.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Complexes, Indices, Mask, Reals, length
from ..maths.lines import arc_lengths
from ..maths.plane import flattened
from ..maths.signals import dilate, erode, spans
from ..scene.ground import Ground
from .feats import FEATS, NO_FEAT, Ability, Move, Shape, Size
from .floors import WAYS, Floors
from .search import Links

OVERHEAD = 1.75  # above the floor: what begins higher is passed under
PROUD = 0.12  # a top that is this far above both floors is a wall, and one that far below them a gap

_MARGINS = 0.9  # the way from the last spot to an obstacle, and on to the first beyond it
_FURTHEST = max(feat.width for feat in FEATS) + _MARGINS
_HIGHEST = max(feat.height[1] for feat in FEATS if feat.move == Move.VAULT)  # a kerb is found from above
_WIDEST_WALL = max(feat.width for feat in FEATS if feat.shape == Shape.WALL)
_BOARD = 0.18, 0.26  # the lowest that the gait would stumble on, and the widest
_FINE = 0.01
_COARSENESS = 0.7  # the share of a step from cell to cell, by which a width may be too large


class _Rays(NamedTuple):
    spots: Indices  # where each began
    ways: Complexes
    peaks: Reals  # the highest so far, from the floor where it began
    over: Reals  # the metres for which it has been above that floor
    under: Reals  # and below it, until the ground comes up again
    lowest: Reals  # so far
    dipped: Mask  # it has passed a floor below, and goes on for one across the gap

    def where(self, kept: Mask) -> "_Rays":
        return _Rays(*(part[kept] for part in self))  # type: ignore[arg-type]


def crossings(floors: Floors, standing: Mask, ability: Ability) -> tuple[Links, Indices]:
    """With costs in metres, and the feat of each.

    Every way up is found as a way down, since an overhang leaves no trace on the floor.
    """
    sources, targets, shapes, heights, widths = _marched(floors, standing)
    rises = floors.heights[targets] - floors.heights[sources]
    down = np.flatnonzero(np.where(shapes == Shape.WALL, rises < -floors.step, (shapes == Shape.LEDGE) & (rises < 0)))
    both = np.concatenate([np.arange(len(sources)), down])
    sources, targets = np.append(sources, targets[down]), np.append(targets, sources[down])
    heights = np.append(heights, (heights - rises * (shapes == Shape.WALL))[down])
    size = Size(shapes[both], heights, np.append(rises, -rises[down]), widths[both])
    feats = ability.feats(size, 2 * _COARSENESS * floors.grid.cell)
    able = feats != NO_FEAT
    lengths = length(floors.positions[targets] - floors.positions[sources])
    return Links(sources[able], targets[able], ability.costs(feats[able], lengths[able])), feats[able]


def boards(ground: Ground, line: Reals) -> Iterator[tuple[int, int]]:
    """The points of a line on the floor before and after each thing that is too narrow to step on, and so stepped over.

    It is no higher than a step, so the grid takes it for floor.
    """
    size = ground.body.size
    gone = arc_lengths(flattened(line)) / size
    fine = np.arange(0, gone[-1], _FINE)
    if len(fine) < 2:
        return
    heights = ground.heights(np.interp(fine, gone, flattened(line)), np.interp(fine, gone, line[:, 2]))
    radius = round(_BOARD[1] / 2 / _FINE)
    heights = np.nan_to_num(heights, nan=line[:, 2].min()) / size
    is_proud = heights - dilate(erode(heights, radius), radius) > _BOARD[0]  # a top-hat filter
    for start, end in _FINE * np.array(spans(is_proud)):
        first, last = np.searchsorted(gone, [start - _MARGINS / 3, end + _MARGINS / 3])
        if first > 0 and last < len(line):
            yield int(first - 1), int(last)


def _marched(floors: Floors, standing: Mask) -> tuple[Indices, Indices, Indices, Reals, Reals]:
    """From spot to spot: the shape, the height and the width of what lies between."""
    way, spots = np.nonzero(standing & ~standing[floors.links])
    zeros = np.zeros(len(spots))
    rays = _Rays(spots, WAYS[way], zeros, zeros, zeros, zeros, zeros > 0)
    found = []
    for count in range(1, round(_FURTHEST / floors.grid.cell)):
        points = floors.points[rays.spots] + count * rays.ways
        floor = floors.heights[rays.spots]
        tops = floors.tops(points, floor + OVERHEAD)
        rises = tops - floor
        rises[floors.is_fenced(points) & (rises > 0)] = np.inf
        beyond = floors.at(points, np.maximum(tops, floor - 100), PROUD)
        is_wall = rays.peaks > np.maximum(rises, 0) + PROUD
        is_gap = ~is_wall & (rays.under > 0) & (rays.dipped | (rises > -floors.step))
        is_drop = ~is_wall & ~is_gap & (rises < -floors.step)
        lands = standing[beyond] & (is_wall | is_gap | is_drop)
        shapes = np.select([is_wall, is_gap], [Shape.WALL, Shape.GAP], Shape.LEDGE)
        sizes = np.where(is_wall, rays.peaks, 0.0), rays.over * is_wall + rays.under * is_gap
        found.append([part[lands] for part in (rays.spots, beyond, shapes, *sizes)])

        step = np.abs(rays.ways) * floors.grid.cell
        is_below = rises < -floors.step
        is_across = lands & (rises > rays.lowest + floors.step)
        rays = rays._replace(
            peaks=np.maximum(rays.peaks, rises),
            over=rays.over + step * (rises > np.maximum(rays.peaks - PROUD, PROUD)),
            under=rays.under + step * is_below * ~is_across,
            lowest=np.minimum(rays.lowest, rises),
            dipped=rays.dipped | (lands & is_drop),
        )
        is_open_floor = standing[beyond] & (np.abs(rises) < PROUD)
        rays = rays.where(
            (rays.peaks < _HIGHEST) & (rays.over < 2 * _WIDEST_WALL) & ~is_open_floor & ~(lands & is_wall)
        )
    return tuple(map(np.concatenate, zip(*found, strict=True)))  # type: ignore[return-value]
