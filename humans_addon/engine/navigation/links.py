"""The links that leave the floor: onto ledges, from hold to hold, and between holds and floors.

Lengths are metres of a body of the standard size. A link treats the body as a point, so it can promise a way that the
limbs do not find.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.arrays import UP, Indices, Mask, Reals, length, vectors
from ..maths.plane import flat, flattened, raised
from ..scene.holds import Holds
from .effort import Effort
from .floors import WAYS, Floors
from .search import Links
from .ways import CLIMB, EFFORT, SWING

LEDGE = 0.3, 0.95  # the lowest that is no step, and the highest that the body gets onto with no hold
_LEDGE_TOP = 0.24  # from the brink to where the body stands on it
_LEDGE_SPAN = 0.7  # and from there to where it stands below
_LEDGE_SIDE = 0.2  # to either side, where the brink must run square to the way
_LEDGE_ROOM = 0.15, 1.5  # above the top, from where and how far all must be clear
_CLIMB_SPAN = 0.95  # between two holds
_EASY_SPAN = 0.6  # a longer one costs more
_SAME_CLIMB = 0.8  # level, between holds that serve the hands and the feet at once
_BODY_SPAN = 0.15, 1.9  # and how far one may be above the other
_NEAR_THE_FLOOR = 1.2  # a lone hold any higher is of no use
_STANDS = np.array([0.4, 0.5, 0.65, 0.8, 0.45 + 0.4j, 0.45 - 0.4j, 0.45 + 0.7j, 0.45 - 0.7j])  # out from a hold
_PAST_THE_RAILS = np.array([0.5 + 0.55j, 0.5 - 0.55j])
_FLOOR_BELOW = -0.7, 0.9  # the middle and the half of the heights, from a hold, at which a climb starts
_FLOOR_ABOVE = 0.45, 0.55  # and ends
_SWING_SPAN = 0.9  # between two bars
_SWING_SLOPE = 0.5  # their greatest rise per metre
_JUMP = 0.55  # up to a bar, beyond the standing reach
_UNDER_THE_BAR = 0.7  # how far to any side the body may stand
_OFF_THE_RUNG = 0.15, 1.1  # level, between a foothold and a bar that one body spans
_CROUCHED = 0.7  # the least share of its reach that a body then has between them
_IN_THE_WAY = 0.2  # beyond a circle through a bar and where it is taken from, the legs still hit a rung
_HANGING = np.linspace(0.4, 1.3, 7)  # below a bar, where a body needs `_HANGING_ROOM`
_HANGING_ROOM = 0.14
# Metres of walking that it costs to leave the floor, and a factor on the effort of the way to the hold.
_LEDGE_COST = 4.0
_MOUNTING = 1.0, 1.3
_TAKING_HOLD = 2.0, 2.5
_CHANGING_OVER = 4.0
_PAST_A_RUNG, _UNDER_A_RUNG = 25.0, 10.0  # more, from a floor and from a lower rung
_NO_LINKS = Links(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))


@dataclass(frozen=True, eq=False)
class Linker:
    walking: Effort
    open: Mask  # for each spot, whether there is room there, if only to crawl
    holds: Holds
    first: dict[str, int]  # the node of the first hold, as one to climb by and as one to hang from
    reach: float

    @property
    def floors(self) -> Floors:
        return self.walking.floors

    def links(self, allow: Collection[str]) -> Links:
        """Those of these ways. Each is given one way round, with its cost in metres."""
        parts = [self._ledges() if CLIMB in allow else _NO_LINKS]
        for way, find in ((CLIMB, self._climbs), (SWING, self._swings)):
            parts += find() if way in allow and len(self.holds.points) else ()
        if CLIMB in allow and SWING in allow and len(self.holds.points):
            parts.append(self._between_rungs_and_bars())
        return Links(*map(np.concatenate, zip(*parts, strict=True)))

    def _ledges(self) -> Links:
        floors, standing = self.floors, self.walking.open
        from_brink = self.walking.footing * self.walking.leg - _LEDGE_TOP / floors.grid.cell
        rim = np.flatnonzero(standing & (from_brink >= 0) & (from_brink < 1))
        places = flattened(floors.positions[rim, None])
        heights = floors.heights[rim, None]
        ways = WAYS / np.abs(WAYS) * floors.grid.axis / floors.grid.cell
        across = places + _LEDGE_SPAN * ways
        below = floors.find(across, heights - sum(LEDGE) / 2, (LEDGE[1] - LEDGE[0]) / 2)
        left, right = (
            floors.find((across + places) / 2 + side * _LEDGE_SIDE * ways, heights, 0.1) < 0 for side in (1j, -1j)
        )
        row, way = np.nonzero(standing[below] & left & right)
        tops, feet = rim[row], below[row, way]
        between = np.linspace(places[row, 0], across[row, way], 11)
        clear = (floors.ceilings(between, floors.heights[tops] + _LEDGE_ROOM[0]) > _LEDGE_ROOM[1]).all(0)
        spans = length(floors.positions[tops] - floors.positions[feet])
        return Links(tops[clear], feet[clear], _LEDGE_COST + EFFORT[CLIMB] * spans[clear])

    def _climbs(self) -> Iterator[Links]:
        holds, first = self.holds, self.first[CLIMB]
        offsets = holds.points[:, None] - holds.points
        rises = np.abs(offsets[..., 2])
        together = (np.abs(flattened(offsets)) < _SAME_CLIMB) & (rises > _BODY_SPAN[0]) & (rises < _BODY_SPAN[1])
        heights = holds.points[:, 2] - holds.solids.floor(flattened(holds.points), holds.points[:, 2] - 0.1)
        # A hand needs a foothold below it, and a foot something to hold on to.
        usable = holds.for_feet | (together & (offsets[..., 2] > 0) & holds.for_feet).any(1)
        usable &= together.any(1) | (heights < _NEAR_THE_FLOOR)
        a, b = np.nonzero(np.triu(length(offsets) < _CLIMB_SPAN, 1) & usable & usable[:, None])
        spans = length(offsets[a, b])
        yield Links(first + a, first + b, EFFORT[CLIMB] * spans * (1 + np.maximum(spans - _EASY_SPAN, 0)))
        for hold in np.flatnonzero(usable):
            spots = np.fromiter(self._landings(int(hold)), np.intp)
            spans = length(self.floors.positions[spots] - holds.points[hold])
            yield Links(spots, np.full(len(spots), first + hold), _MOUNTING[0] + _MOUNTING[1] * EFFORT[CLIMB] * spans)

    def _landings(self, hold: int) -> Iterator[int]:
        """Where the body stands before it takes this hold, or after it tops out from it."""
        floors = self.floors
        standing = self.walking.open
        solids = self.holds.solids
        point = self.holds.points[hold]
        normal = complex(self.holds.normals[hold])
        for way in (normal, -normal) if normal else WAYS[:4]:
            places = flat(point) + way * _STANDS
            if normal and (beside := self._beside_the_rungs(hold, way)) is not None:
                yield from beside
                continue
            below = floors.find(places, point[2] + _FLOOR_BELOW[0], _FLOOR_BELOW[1])
            for spot in below[standing[below]][:1]:
                if np.isinf(solids.cast(floors.positions[spot] + UP, point + raised(0.15 * way, 0.03))):
                    yield spot
            above = floors.find(places[:4], point[2] + _FLOOR_ABOVE[0], _FLOOR_ABOVE[1])
            for spot in above[self.open[above]][:1]:
                outside = raised(flat(point) - 0.3 * way, floors.heights[spot] + 0.5)
                ends = np.array([floors.positions[spot] + 0.5 * UP, [*outside[:2], point[2] - 0.5]])
                if np.isinf(solids.cast(outside, ends)).all():
                    yield spot

    def _beside_the_rungs(self, hold: int, way: complex) -> Indices | None:
        """Where a ladder goes on above the floor that lies this way, only its last rung leads there: past a rail."""
        floors, holds = self.floors, self.holds
        point = holds.points[hold]
        top = float(holds.solids.floor(flat(point) + _STANDS[3] * way, point[2] + sum(_FLOOR_ABOVE)))
        below = holds.solids.floor(flat(point) - _STANDS[0] * way, top + floors.step)
        if not top > below + LEDGE[1] or not len(rungs := holds.over(raised(flat(point), top))):
            return None
        spots = floors.find(flat(point) + way * _PAST_THE_RAILS, top)
        return spots[self.walking.open[spots] & (hold == rungs[-1])]

    def _swings(self) -> Iterator[Links]:
        holds = self.holds
        floors = self.floors
        first = self.first[SWING]
        free = self._bars
        offsets = holds.points[:, None] - holds.points
        level = np.abs(offsets[..., 2]) < _SWING_SLOPE * np.abs(flattened(offsets)) + 0.05
        a, b = np.nonzero(np.triu(length(offsets) < _SWING_SPAN, 1) & level & free & free[:, None])
        yield Links(first + a, first + b, EFFORT[SWING] * length(offsets[a, b]) + 0.01)
        for hold in np.flatnonzero(free):
            spots = floors.near(holds.points[hold] - (self.reach + _JUMP - _UNDER_THE_BAR) * UP, _UNDER_THE_BAR)
            offset = floors.positions[spots] - holds.points[hold]
            away = np.abs(flattened(offset))
            fits = self.walking.open[spots] & (away < _UNDER_THE_BAR + 0.1) & (-offset[:, 2] > 0.75 * self.reach)
            costs = _TAKING_HOLD[0] + _TAKING_HOLD[1] * EFFORT[SWING] * away[fits]
            costs += _PAST_A_RUNG * self._rungs_between(floors.positions[spots[fits]], holds.points[hold])
            yield Links(spots[fits], np.full(fits.sum(), first + hold), costs)

    def _rungs_between(self, stands: Reals, bars: Reals) -> Mask:
        """For each of these places, whether a body that went from it to its bar would swing into a foothold."""
        rungs = self.holds.points[self.holds.for_feet]
        stands, bars = stands[..., None, :], bars[..., None, :]
        near = np.abs(flattened(rungs - (stands + bars) / 2)) < np.abs(flattened(stands - bars)) / 2 + _IN_THE_WAY
        return (
            near & (rungs[:, 2] > stands[..., 2] + _BODY_SPAN[0]) & (rungs[:, 2] < bars[..., 2] - _HANGING[-1])
        ).any(1)

    def _between_rungs_and_bars(self) -> Links:
        """A body that stands on a foothold may have a bar within its reach."""
        holds = self.holds
        offsets = holds.points - holds.points[:, None]
        away = np.abs(flattened(offsets))
        fits = (away > _OFF_THE_RUNG[0]) & (away < _OFF_THE_RUNG[1]) & holds.for_feet[:, None] & self._bars
        rungs, bars = np.nonzero(fits & (offsets[..., 2] > _CROUCHED * self.reach) & (offsets[..., 2] < self.reach))
        costs = _CHANGING_OVER + _TAKING_HOLD[1] * EFFORT[SWING] * away[rungs, bars]
        costs += _UNDER_A_RUNG * self._rungs_between(holds.points[rungs], holds.points[bars])
        return Links(self.first[CLIMB] + rungs, self.first[SWING] + bars, costs)

    @cached_property
    def _bars(self) -> Mask:
        """For each hold, whether a body can hang from it."""
        holds = self.holds
        return np.array([own and self._hangs(point) for point, own in zip(holds.points, holds.for_hands, strict=True)])

    def _hangs(self, point: Reals) -> bool:
        solids = self.holds.solids
        column = point - vectors(0.0, 0.0, _HANGING)
        roomy = solids.gap(column, _HANGING_ROOM + 0.01).min() > _HANGING_ROOM
        return bool(roomy and np.isinf(solids.cast(column[0], column[-1])))
