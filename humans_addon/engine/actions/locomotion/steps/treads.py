"""Rests a foot on uneven ground, and finds the nearest place where its ball is borne and its ends are free."""

import cmath
import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Array
from ..build import Build
from ..travel.survey import RISER, Terrain

MOST_BANK = math.radians(15)  # on a steeper slope the foot stands on its edge
# Where a foot looks for a better place: along its way, and a little to either side, for an edge that runs along it.
SEARCH = np.append(0.015 * np.arange(-22, 23), 0.025j * np.array([-3, -2, -1, 1, 2, 3]))
SOUND = 5.0  # a place whose fault is below this is good enough
UNBORNE = 22.0  # and from this fault on, a foot that is too long for its tread tries turning out
SPLAYS = (0.0, 0.35, 0.6)
HIGHEST = 0.7  # above the floor, a surface is overhead
_HERE = np.zeros(1)
_BEHIND = 0.015 * np.arange(-72, 23)


class Foothold(NamedTuple):
    place: complex  # under the ankle of the flat foot
    yaw: float
    height: float = 0.0
    pitch: float = 0.0  # of the ground: positive where the toes are lower
    bank: float = 0.0  # positive where its left side is higher
    gap: float = 0.0  # under the heel or the toes, whichever is further from the ground

    @property
    def row(self) -> tuple[float, ...]:
        """The fields, with the place as x and y."""
        return self.place.real, self.place.imag, *self[1:]

    def plus(self, other: "Foothold", share: float = 1.0) -> "Foothold":
        return Foothold(*(a + share * b for a, b in zip(self, other, strict=True)))  # type: ignore[arg-type]

    def point(self, offset: complex) -> tuple[complex, float]:
        """The place and height of a point of the sole, given as ahead + 1j * left."""
        up = offset.imag * math.sin(self.bank)
        ahead = offset.real * math.cos(self.pitch) + up * math.sin(self.pitch)
        place = self.place + complex(ahead, offset.imag * math.cos(self.bank)) * cmath.rect(1, self.yaw)
        return place, self.height + up * math.cos(self.pitch) - offset.real * math.sin(self.pitch)

    def stepped_from(self, other: "Foothold") -> float:
        """The rise from the other foothold that the slope under the two does not explain."""
        way = self.place - other.place
        slopes = (complex(-math.tan(h.pitch), math.tan(h.bank)) * cmath.rect(1, h.yaw) for h in (self, other))
        return self.height - other.height - (sum(slopes).conjugate() * way).real / 2


class Treads:
    def __init__(self, terrain: Terrain, build: Build) -> None:
        self._terrain = terrain
        heel, tip = float(build.heel[..., 0].min()) - 0.012, float(build.tip[..., 0].max()) + 0.012
        self._ball = max(build.bearing[0].real, float(build.ball[..., 0].max()) - 0.02)
        self._along = np.linspace(heel, tip, 12)
        self._across = np.array([-0.45, 0.0, 0.45]) * build.foot_width
        # Then the ball and its neighbours, and two points beyond either end.
        probes = [*(self._ball + np.array([-0.02, 0.0, 0.025])), heel - 0.015, heel - 0.035, tip + 0.015, tip + 0.04]
        self._points = np.append(self._along, probes)[:, None] + 1j * self._across

    def rest(self, hold: Foothold, floor: float) -> tuple[Foothold, float]:
        """`hold` on the ground where it is, and how bad a place that is."""
        question = "rest", hold.place, hold.yaw, round(floor, 6)
        rested, faults = self._terrain.ground.remembered(question, lambda: self._rested(hold, _HERE, floor))
        return Foothold(hold.place, hold.yaw, *rested[:, 0].tolist()), float(faults[0])

    def choose(
        self, side: int, hold: Foothold, floor: float, way: complex, other: Foothold | None
    ) -> tuple[Foothold, float]:
        """The best foothold near `hold`, and how far along `way` it is from there."""
        rested, fault = self.rest(hold, floor)
        if fault < 0.2 and (other is None or abs(rested.stepped_from(other)) < 2 * RISER):
            return rested, 0.0
        options = []
        for splay in SPLAYS:
            turned = hold._replace(yaw=hold.yaw + (1 - 2 * side) * splay)
            question = "choose", turned, round(floor, 6), way, other
            options.append(self._terrain.ground.remembered(question, partial(self._best, turned, floor, way, other)))
            if options[-1][0] < UNBORNE:
                break
        return min(options, key=lambda option: option[0])[1:]

    def _best(
        self, hold: Foothold, floor: float, way: complex, other: Foothold | None
    ) -> tuple[float, Foothold, float]:
        found, faults = self._rested(hold, SEARCH * way, floor)
        faults += (SEARCH.real / 0.11) ** 2 + (SEARCH.imag / 0.03) ** 2
        if other is not None:
            faults += self._skipping(hold, floor, way, other, found[0])
        best = int(faults.argmin())
        shift = complex(SEARCH[best])
        return float(faults[best]), Foothold(hold.place + shift * way, hold.yaw, *found[:, best].tolist()), shift.real

    def _rested(self, hold: Foothold, shifts: Array, floor: float) -> tuple[Array, Array]:
        """`[height, pitch, bank or gap, shifts]` of the foot moved by each shift, and each one's fault."""
        points = hold.place + shifts[:, None, None] + self._points * cmath.rect(1, hold.yaw)
        ground = self._terrain.heights(points, floor, HIGHEST)
        count = len(self._along)
        rise = _slope(np.diff(ground[:, :count], axis=1) / (self._along[1] - self._along[0]))
        tilt = _slope(np.diff(ground[:, :count], axis=2) / (self._across[1] - self._across[0]))
        bank = np.clip(np.arctan(tilt / np.hypot(1, rise)), -MOST_BANK, MOST_BANK)
        ground = ground - rise[:, None, None] * self._points.real
        edges = (ground - (np.tan(bank) * np.hypot(1, rise))[:, None, None] * self._points.imag).max(2)
        height = edges[:, : count + 3].max(1)
        gaps = height[:, None] - edges
        unborne, blocked = np.minimum(gaps / 0.03, 1) ** 2, gaps[:, count + 3 :] < -0.025
        faults = unborne[:, count : count + 3] @ [6, 40, 6] + 2 * unborne[:, :count].mean(1) + blocked @ [12, 2, 12, 2]
        faults += 25 * (height - ground[:, count + 1, 1] > 0.06)  # only the edge of the ball is borne
        faults += 700 * np.maximum(np.abs(height - floor) - 0.14, 0) ** 2  # not the tread that the body is over
        gap = np.minimum(gaps[:, [0, count - 1]].max(1), 0.02)
        # Where there is nothing to stand on, the way is barred and never played; the plan only has to stay sane.
        lost = np.abs(height - floor) > HIGHEST - 0.05
        return np.where(lost, np.array([[floor], [0], [0], [0]]), [height, -np.arctan(rise), bank, gap]), faults

    def _skipping(self, hold: Foothold, floor: float, way: complex, other: Foothold, heights: Array) -> Array:
        """The fault of passing over a whole tread."""
        line = self._terrain.heights(hold.point(self._ball)[0] + _BEHIND * way, floor, HIGHEST)
        treads = line[np.flatnonzero(np.abs(np.diff(line)) > RISER)[:-1] + 1, None]
        low, high = np.minimum(heights, other.height), np.maximum(heights, other.height)
        return 28.0 * ((treads > low + RISER) & (treads < high - RISER)).any(0) + 30.0 * (high - low > 0.5)


def _slope(gradients: Array) -> Array:
    """The mean for each place, leaving out risers."""
    smooth = np.abs(gradients) < 1
    return (gradients * smooth).sum((1, 2)) / np.maximum(smooth.sum((1, 2)), 1)
