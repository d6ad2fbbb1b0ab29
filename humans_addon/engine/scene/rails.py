"""The rails of a ladder, above its last rung. Lengths are metres of a body of the standard size."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..maths.arrays import UP, Reals
from ..maths.plane import ahead, raised
from .solids import Solids

# The rays that feel a rail, from the middle of that rung.
_ASIDE = np.arange(0.1, 0.56, 0.01)
_ROW = 0.04
_ABOVE = np.arange(0.06, 1.7, _ROW)
_BEFORE, _BEHIND = 0.2, 0.7

_STANDS_OUT = 0.05  # from what is beside it
_AGAINST_A_WALL = 0.45  # the longest stretch that does not, as where a ladder leans on an edge
_WIDEST = 0.085  # that a hand closes round
_ASKEW = 0.035  # the most that it shifts from one ray to the one above
_DEEPER = 0.008  # its middle lies this much further behind its face than half its width
_ROUND = 0.015  # the least radius


@dataclass(frozen=True, eq=False)
class Rail:
    """A straight one, along its middle."""

    foot: Reals
    top: Reals
    radius: float

    def at(self, height: float) -> Reals:
        return self.foot + (self.top - self.foot) * (height - self.foot[2]) / (self.top[2] - self.foot[2])

    def lean(self, yaw: float) -> float:
        """Radians by which it tips away from someone who faces that way."""
        way = self.top - self.foot
        return math.atan2(float(way @ raised(ahead(yaw), 0)), way[2])


def rail_beside(solids: Solids, rung: Reals, yaw: float, side: float) -> Rail | None:
    """To the left (1) or the right (-1) of someone who faces a rung's middle that way."""
    forward, outward = raised(ahead(yaw), 0), raised(1j * side * ahead(yaw), 0)
    grid = rung + _ABOVE[:, None, None] * UP + _ASIDE[:, None] * outward
    shares = solids.cast(grid - _BEFORE * forward, grid + _BEHIND * forward)
    depths = np.minimum(shares, 1) * (_BEFORE + _BEHIND) - _BEFORE
    found: list[_Section] = []
    for above, row in zip(_ABOVE.tolist(), depths, strict=True):
        last = found[-1] if found else None
        slack = _ASKEW * (above - last.above) / _ROW if last else np.inf
        if (section := _section(above, row)) and (not last or math.dist(section[:2], last[:2]) <= slack):
            found.append(section)
            continue
        has_ended = last and abs(np.interp(last.aside, _ASIDE, row) - last.depth) > slack
        if has_ended or above - (last.above if last else 0) > _AGAINST_A_WALL:
            break
    if len(found) < 2:
        return None
    radius = max(float(np.median([section.width for section in found])) / 2, _ROUND)
    foot, top = (
        rung + (section.depth + radius + _DEEPER) * forward + section.aside * outward + section.above * UP
        for section in (found[0], found[-1])
    )
    return Rail(foot, top, radius)


class _Section(NamedTuple):
    """Of a rail, from the middle of the rung."""

    depth: float
    aside: float
    above: float
    width: float


def _section(above: float, depths: Reals) -> _Section | None:
    """The first thing that stands out in a row of rays, if a hand closes round it."""
    steps = np.diff(depths)
    inner = int((steps < -_STANDS_OUT).argmax())
    outer = inner + int((steps[inner:] > _STANDS_OUT).argmax())
    width = _ASIDE[outer] - _ASIDE[inner]
    if steps[inner] >= -_STANDS_OUT or not 0 < width <= _WIDEST:
        return None
    return _Section(float(depths[inner + 1 : outer + 1].min()), (_ASIDE[inner + 1] + _ASIDE[outer]) / 2, above, width)
