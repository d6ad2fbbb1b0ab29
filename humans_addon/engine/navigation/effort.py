"""What it costs to walk from spot to spot: the distance, and more near walls and drops, on slopes and over steps."""

import numpy as np

from ..body.body import Body
from ..maths.arrays import Complexes, Indices, Mask, Reals, vectors
from ..maths.signals import ramp
from ..scene.ground import STEEPEST, STEEPEST_STAIRS, Ground
from .floors import WAYS, Floors

# From the middle of the body: the least room, and as much as anyone wants. From walls in girths, from drops in legs.
SHOULDERS = 0.27
ARMS = 0.65
FOOTING = 0.12
BRINK = 0.7
SIDEWAYS = 0.425  # girths from wall to wall: the least
_SQUEEZING = 3.0  # the further cost of a metre there
_RISER = 0.5  # legs: how far a step makes itself felt
_SIDLING = 5.0  # the cost of a metre along a tread


def girth(body: Body) -> float:
    """The leg's length, or for a stocky body that of an adult as broad."""
    left, right = (body.neutral[body.index("upper_arm", side), 1] for side in "LR")
    return max(body.leg, float(left - right) / 0.48)


class Effort:
    """Points and costs are in the grid's cells."""

    def __init__(
        self, floors: Floors, ground: Ground, start: complex, headroom: float, squeezing: bool = False
    ) -> None:
        """For a body that needs this much room over the floor: upright, ducking or on all fours.

        One that is `squeezing` also takes the middle of a way that is narrower than its shoulders.
        """
        body = ground.body
        self._solids = ground.solids
        self.floors = floors
        self.headroom = headroom
        self.leg = body.leg / floors.grid.cell
        self._girth = girth(body) / floors.grid.cell
        square, points = floors.links[:4], floors.points
        self._around = np.where(square < 0, np.arange(len(points)), square)
        rises = (floors.heights[self._around] - floors.heights) / floors.grid.cell
        grades = np.abs(self._blur(WAYS[:4] @ rises / 2, 0.3))
        steep = (self._blur(1.0 * (floors.facets > STEEPEST), 0.2) > 0.7) & (grades > 0.9 * STEEPEST)
        steep |= grades > STEEPEST_STAIRS

        risers = np.where(np.abs(rises) > STEEPEST + 0.02 * self.leg, np.sign(rises), 0.0)
        stepped = ramp(0.5 * self.leg * self._blur(np.abs(risers).sum(0), _RISER))
        uphill = self._blur(WAYS[:4] @ risers, _RISER)
        self._uphill = uphill / np.maximum(np.abs(uphill), 0.7 / self.leg)  # of length 1 on stairs, 0 away from them
        self._toll = 1 + 3 * stepped + 1.5 * grades**2

        brinks = np.full(len(points), np.inf, complex)
        for way, beyond in zip(WAYS, square, strict=False):
            edge = ((beyond < 0) | steep[beyond]) & floors.grid.inside(points + way)
            brinks[edge] = points[edge] + way / 2
        # By the newel of a spiral the next treads but one are close and high, yet no wall.
        walls = floors.walls(
            np.where(steep | (stepped * grades > 0.45), min(body.leg, headroom / 2), floors.step), headroom
        )
        self._walls, self._brinks = self._spread(walls, ARMS * self._girth), self._spread(brinks, BRINK * self.leg)
        self.room = np.abs(self._walls - points) / self._girth
        self.footing = np.abs(self._brinks - points) / self.leg
        # Whoever starts in a tight corner may leave it.
        leaving = (np.abs(points - start) < 2 * SHOULDERS * self._girth) & (self.room * self._girth > 0.8)
        self.open = (((self.room >= SHOULDERS) & (self.footing >= FOOTING)) | leaving) & ~steep
        if squeezing:
            self.open |= (squeezed := self.squeezed() & ~self.open & (self.footing >= FOOTING) & ~steep)
            self._toll += _SQUEEZING * squeezed
        self.open[-1] = False

    def nearest_walls(self, spots: Indices) -> Complexes:
        """For each, the nearest point of one; infinite if none is within an arm's reach."""
        return self._walls[spots]

    def squeezed(self) -> Mask:
        """The spots that have a neighbour nearer to the opposite wall, where that is far enough from their own."""
        found = np.zeros(len(self._walls), bool)
        tight = np.flatnonzero(self.room < SHOULDERS)
        own = self._walls[tight] - self.floors.points[tight]
        for beside in self._around[:, tight]:
            other = np.where(np.isfinite(self._walls[beside]), self._walls[beside] - self.floors.points[tight], own)
            fits = ((own * other.conj()).real < 0) & (np.abs(own - other) > SIDEWAYS * self._girth)
            if fits.any():
                found[tight[fits]] |= self._width(tight[fits], own[fits], other[fits]) > SIDEWAYS * self._girth
        return found

    def _width(self, spots: Indices, own: Complexes, other: Complexes) -> Reals:
        """Between two walls, from the meshes themselves: the grid knows the end of a thin wall only to a cell."""
        grid = self.floors.grid
        middles = self.floors.points[spots] + (own + other) / 2
        half_cell = (own - other) / np.abs(own - other) / 2
        hips = self.floors.heights[spots] + min(self.leg * grid.cell, self.headroom / 2)
        most = SHOULDERS * self._girth * grid.cell
        places = grid.flat(np.stack([middles + half_cell, middles - half_cell]))
        return 1 + self._solids.gap(vectors(places.real, places.imag, hips), most).sum(0) / grid.cell

    def cost(self, moves: Complexes, points: Complexes, spots: Indices, centred: bool = True) -> Reals:
        """Of short moves that end at these points, which lie on these spots."""
        room = np.abs(self._walls[spots] - points)
        for beside in () if centred else self._around:  # off a spot's centre, its neighbour's wall may be the nearer
            room = np.minimum(room, np.abs(self._walls[beside[spots]] - points))
        cramped = ramp(1 - room / (ARMS * self._girth))
        exposed = ramp((BRINK - np.abs(self._brinks[spots] - points) / self.leg) / BRINK)
        toll = self._toll[spots] + 24 * cramped**2 + 6 * exposed**2
        sidling = _SIDLING * (moves * self._uphill[spots].conj()).imag
        return np.where(self.open[spots], np.abs(moves) * (toll - 1) + np.hypot(np.abs(moves), sidling), np.inf)

    def _blur(self, values: Reals, legs: float) -> Reals:
        """Over the floor, and so never from one storey to another."""
        if values.any():
            for _ in range(max(round(0.5 * (legs * self.leg) ** 2), 1)):
                values = 0.2 * sum((values[beside] for beside in self._around), values)
        return values

    def _spread(self, nearest: Complexes, cells: float) -> Complexes:
        """Tells every spot within `cells` of the points that some spots know which of them is nearest."""
        points = self.floors.points
        fresh = np.flatnonzero(np.isfinite(nearest))
        while len(fresh):
            told = []
            for links in self.floors.links:
                spots, offered = links[fresh], nearest[fresh]
                limit = np.minimum(np.abs(nearest[spots] - points[spots]), cells + 1)
                closer = np.abs(offered - points[spots]) < limit
                nearest[spots[closer]] = offered[closer]
                told.append(spots[closer])
            fresh = np.unique(np.concatenate(told))
        return nearest
