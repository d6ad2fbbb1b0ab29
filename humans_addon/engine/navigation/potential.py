"""The potential: the effort from every floor spot and every hold to the goal, flood-filled from there.

It treats the body as a point, so it can promise a way that the limbs do not find. Those are the search's local minima.
"""

import copy
from itertools import pairwise

import numpy as np

from ..maths.arrays import UP, Array, length, vectors
from ..maths.plane import flat, flattened, raised
from ..scene.holds import Holds
from ..scene.raster import expand
from ..scene.solids import Solids
from .spots import AROUND, CELL, ROOMY, Floors

WALK, CRAWL, CLIMB, SWING = "walk", "crawl", "climb", "swing"
EFFORT = {WALK: 1.0, CRAWL: 4.0, CLIMB: 6.0, SWING: 5.0}  # of a metre
_DUCKING = 1.6
_CLIMB_SPAN, _SWING_SPAN = 0.95, 0.9  # between two holds
_HIGHEST_LEDGE = 0.95  # that the body gets onto with no hold
_JUMP = 0.55  # up to a bar, beyond the standing reach

Links = tuple[Array, Array, Array]  # two nodes, and the effort between them


class Potential:
    """Nodes are the floor spots, then each hold as one to climb by, then each as one to hang from."""

    def __init__(self, solids: Solids, floors: Floors, holds: Holds, heights: tuple[float, float, float]) -> None:
        """`heights` are the body's: ducking, standing, and to its knuckles with its arms up."""
        self._solids, self._floors, self._holds = solids, floors, holds
        ducked, tall, self._reach = heights
        spots, count = len(floors.places), len(holds.points)
        self.first = {CLIMB: spots, SWING: spots + count}
        self.points = np.concatenate([floors.points(np.arange(spots)), holds.points, holds.points])
        self.standing = floors.open & (floors.headroom >= ducked)
        self.gaits = np.concatenate([np.where(self.standing, WALK, CRAWL), [CLIMB] * count, [SWING] * count])
        effort = np.where(self.standing, np.where(floors.headroom < tall, _DUCKING, 1.0), EFFORT[CRAWL])
        links = [self._floor_links(effort * (1 + 0.12 * (ROOMY - floors.room) ** 2)), self._ledge_links()]
        links += [*self._climb_links(), *self._swing_links()] if count else []
        a, b, efforts = map(np.concatenate, zip(*links, strict=True))
        sources, order = np.concatenate([a, b]).astype(np.intp), np.argsort(np.concatenate([a, b]), kind="stable")
        self._targets, self._efforts = np.concatenate([b, a]).astype(np.intp)[order], np.tile(efforts, 2)[order]
        self._counts = np.bincount(sources, minlength=len(self.points))
        self._starts = np.cumsum(self._counts) - self._counts
        self._tolls = np.zeros(len(self.points))
        self.goal, self.values, self._onward = -1, np.empty(0), np.empty(0, np.intp)

    def toward(self, goal: int) -> "Potential":
        """The field that leads to a floor spot."""
        field = copy.copy(self)
        values, onward = np.full(len(self.points), np.inf), np.arange(len(self.points))
        values[goal], front = 0.0, np.array([goal])
        while len(front):
            owner, rank = expand(self._counts[front])
            sources = front[owner]
            link = self._starts[sources] + rank
            targets = self._targets[link]
            offers = values[sources] + self._efforts[link] + self._tolls[targets]
            better = offers < values[targets] - 1e-9
            np.minimum.at(values, targets[better], offers[better])
            won = better & (offers == values[targets])
            onward[targets[won]] = sources[won]
            front = np.unique(targets[won])
        rim = np.flatnonzero(~self._floors.open)[:-1]
        for _ in range(4):  # a hand or a foot can use floor on which the whole body has no room
            values[rim] = np.minimum(values[rim], values[self._floors.neighbours[rim]].min(1) + 3 * CELL)
        field.goal, field.values, field._onward = goal, values, onward
        return field

    def avoiding(self, point: Array) -> "Potential":
        """The field with a toll on all but walking round a place where the body got stuck."""
        field = copy.copy(self)
        near = length(self.points - point) < 0.7
        field._tolls = self._tolls + near * np.where(self.gaits == WALK, 0.0, np.where(self.gaits == CRAWL, 1.0, 6.0))
        return field.toward(self.goal)

    def downhill(self, node: int, distance: float) -> list[int]:
        """The steepest way on from a node, for that far or until the goal."""
        nodes = [node]
        while distance > 0 and (following := int(self._onward[nodes[-1]])) != nodes[-1]:
            distance -= abs(flat(self.points[following] - self.points[nodes[-1]]))
            nodes.append(following)
        return nodes

    def obstacle(self, spot: int, distance: float) -> tuple[str, list[int]]:
        """The gait that the way downhill calls for within that distance, and that way from the last spot walked on."""
        nodes = self.downhill(spot, distance)
        for before, node in pairwise(nodes):
            ledge = length(self.points[node] - self.points[before]) > 0.6
            if (gait := str(self.gaits[node])) != WALK or ledge:
                return CLIMB if gait == WALK else gait, self.downhill(before, 30.0)
        return WALK, nodes

    def _floor_links(self, effort: Array) -> Links:
        floors = self._floors
        a, way = np.nonzero(floors.open[:, None] & floors.open[floors.neighbours[:, :4]])
        b = floors.neighbours[a, way]
        return a, b, CELL * np.abs(AROUND[way]) * (effort[a] + effort[b]) / 2

    def _ledge_links(self) -> Links:
        """Up onto anything low enough to put a foot on."""
        floors = self._floors
        rim = np.flatnonzero(self.standing & (floors.room == 1))
        across = floors.places[rim, None] + 7 * CELL * AROUND / np.abs(AROUND)
        below = floors.find(across, floors.heights[rim, None] - (_HIGHEST_LEDGE + 0.3) / 2, (_HIGHEST_LEDGE - 0.3) / 2)
        middle = (across + floors.places[rim, None]) / 2
        beside = [floors.find(middle + side * 0.2j * AROUND, floors.heights[rim, None], 0.1) for side in (1, -1)]
        row, way = np.nonzero(self.standing[below] & ((beside[0] < 0) == (beside[1] < 0)))
        a, b = rim[row], below[row, way]
        between = floors.places[a] + np.linspace(0, 1, 11)[:, None] * (floors.places[b] - floors.places[a])
        clear = (floors.clear_over(between, floors.heights[a] + 0.15) > 1.5).all(0)
        return a[clear], b[clear], 4 + EFFORT[CLIMB] * length(self.points[a] - self.points[b])[clear]

    def _climb_links(self) -> list[Links]:
        holds, first = self._holds, self.first[CLIMB]
        offsets = holds.points[:, None] - holds.points
        over = (np.abs(flattened(offsets)) < 0.8) & (np.abs(offsets[..., 2]) > 0.15) & (np.abs(offsets[..., 2]) < 1.9)
        # A hand needs a foothold below it, and a foot something to hold on to.
        usable = holds.for_feet | (over & (offsets[..., 2] > 0) & holds.for_feet).any(1)
        usable &= over.any(1) | (
            holds.points[:, 2] - self._solids.floor(flattened(holds.points), holds.points[:, 2] - 0.1) < 1.2
        )
        a, b = np.nonzero(np.triu(length(offsets) < _CLIMB_SPAN, 1) & usable & usable[:, None])
        spans = length(offsets[a, b])
        links = [(first + a, first + b, EFFORT[CLIMB] * spans * (1 + np.maximum(spans - 0.6, 0)))]
        for hold in np.flatnonzero(usable):
            spots = np.array(self._landings(int(hold)), np.intp)
            spans = length(self.points[spots] - holds.points[hold])
            links.append((spots, np.full(len(spots), first + hold), 1 + 1.3 * EFFORT[CLIMB] * spans))
        return links

    def _landings(self, hold: int) -> list[int]:
        """Where the body stands before it takes this hold, or after it tops out from it."""
        point, floors, found = self._holds.points[hold], self._floors, []
        normal = complex(self._holds.normals[hold])
        for way in (normal, -normal) if normal else AROUND[::2]:
            places = flat(point) + way * np.array(
                [0.4, 0.5, 0.65, 0.8, 0.45 + 0.4j, 0.45 - 0.4j, 0.45 + 0.7j, 0.45 - 0.7j]
            )
            below, above = floors.find(places, point[2] - 0.7, 0.9), floors.find(places[:4], point[2] + 0.45, 0.55)
            for spot in below[self.standing[below]][:1]:
                if np.isinf(self._solids.cast(self.points[spot] + UP, point + raised(0.15 * way, 0.03))):
                    found.append(int(spot))
            for spot in above[self.standing[above]][:1]:
                outside = raised(flat(point) - 0.3 * way, floors.heights[spot] + 0.5)
                ends = np.array([self.points[spot] + 0.5 * UP, [*outside[:2], point[2] - 0.5]])
                if np.isinf(self._solids.cast(outside, ends)).all():
                    found.append(int(spot))
        return found

    def _swing_links(self) -> list[Links]:
        holds, floors, first = self._holds, self._floors, self.first[SWING]
        free = np.array(
            [wanted and self._hangs(point) for point, wanted in zip(holds.points, holds.for_hands, strict=True)]
        )
        offsets = holds.points[:, None] - holds.points
        level = np.abs(offsets[..., 2]) < 0.5 * np.abs(flattened(offsets)) + 0.05
        a, b = np.nonzero(np.triu(length(offsets) < _SWING_SPAN, 1) & level & free & free[:, None])
        links = [(first + a, first + b, EFFORT[SWING] * length(offsets[a, b]) + 0.01)]
        for hold in np.flatnonzero(free):
            spots = floors.near(holds.points[hold] - (self._reach + _JUMP - 0.7) * UP, 0.7)
            offset = self.points[spots] - holds.points[hold]
            away = np.abs(flattened(offset))
            fits = self.standing[spots] & (away < 0.8) & (-offset[:, 2] > 0.75 * self._reach)
            links.append((spots[fits], np.full(fits.sum(), first + hold), 2 + 2.5 * EFFORT[SWING] * away[fits]))
        return links

    def _hangs(self, point: Array) -> bool:
        column = point - vectors(0.0, 0.0, np.linspace(0.4, 1.3, 7))
        return bool(self._solids.gap(column, 0.15).min() > 0.14 and np.isinf(self._solids.cast(column[0], column[-1])))
