"""Rests a foot on uneven ground, and finds the nearest place where its ball is borne and its ends are free."""

import cmath
import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ....maths.arrays import Array, Reals
from ..build import Build
from ..pace import sidelong
from ..travel.survey import RISER, Terrain

MOST_BANK = math.radians(15)  # on a steeper slope the foot stands on its edge
# Where a foot looks for a better place: along its way, and a little to either side, for an edge that runs along it.
SEARCH = np.append(0.015 * np.arange(-22, 23), 0.025j * np.array([-3, -2, -1, 1, 2, 3]))
SOUND = 5.0  # a place whose fault is below this is good enough
UNBORNE = 22.0  # and from this fault on, a foot that is too long for its tread tries turning out
SPLAYS = (0.0, 0.35, 0.6)
HIGHEST, LOST = 0.7, 0.65  # above the floor, a surface is overhead; and this far from it there is none
_HERE = np.zeros(1)
_BEHIND = 0.015 * np.arange(-72, 23)

# Metres.
SOLE_AIR = 0.012  # beyond the heel and the tip
SOLE_POINTS, SOLE_WIDTHS = 12, np.array([-0.45, 0.0, 0.45])  # along it; and across it, as shares of its width
BALL_SETBACK, ROUND_THE_BALL = 0.02, np.array([-0.02, 0.0, 0.025])
BEYOND_HEEL, BEYOND_TIP, BESIDE = np.array([0.015, 0.035]), np.array([0.015, 0.04]), np.array([0.005, 0.02, 0.04])
UNBORNE_GAP, WIDEST_GAP = 0.03, 0.02  # under a point that bears nothing; and the most that `Foothold.gap` tells
BLOCKING = 0.025  # by which ground that is in the way is higher than the sole
ON_EDGE, OWN_TREAD, TWO_TREADS = 0.06, 0.14, 0.5  # under the ball's middle; from the body's floor; from the other foot

# What each adds to a place's fault.
PERFECT = 0.2  # with less, no other is looked for
BALL_FAULTS, SOLE_FAULT = (6, 40, 6), 2  # unborne
END_FAULTS, SIDE_FAULTS = (12, 2, 12, 2), (30, 10, 4)  # blocked
EDGE_FAULT, SKIP_FAULT, LEAP_FAULT = 25, 28.0, 30.0
TREAD_FAULT = 700  # for each square metre beyond `OWN_TREAD`
LOST_FAULT = TREAD_FAULT * (LOST - OWN_TREAD) ** 2
ALONG, ACROSS, CROWDED = 0.11, 0.03, 0.008  # metres of shift, and of overlap with the other foot, that add 1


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
        self._width = build.foot_width
        heel = float(build.heel[..., 0].min()) - SOLE_AIR
        tip = float(build.tip[..., 0].max()) + SOLE_AIR
        self._ball = max(build.bearing[0].real, float(build.ball[..., 0].max()) - BALL_SETBACK)
        self._along = np.linspace(heel, tip, SOLE_POINTS)
        self._across = SOLE_WIDTHS * build.foot_width
        along = np.concatenate([self._along, self._ball + ROUND_THE_BALL, heel - BEYOND_HEEL, tip + BEYOND_TIP])
        self._points = along[:, None] + 1j * self._across
        self._sides = np.array([heel, tip]) + 1j * np.outer(build.foot_width / 2 + BESIDE, (-1, 1))[..., None]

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
        is_plain = fault < PERFECT and (other is None or abs(rested.stepped_from(other)) < 2 * RISER)
        if is_plain and not _is_sideways(hold, way):
            return rested, 0.0
        if fault > LOST_FAULT and other is not None and self.rest(other, floor)[1] > LOST_FAULT:
            return rested, 0.0  # the way is barred before it gets there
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
        faults += (SEARCH.real / ALONG) ** 2 + (SEARCH.imag / ACROSS) ** 2
        if _is_sideways(hold, way):
            faults += self._cramped(hold, floor, way, other, found[0])
        if other is not None:
            faults += self._skipping(hold, floor, way, other, found[0])
        best = int(faults.argmin())
        shift = complex(SEARCH[best])
        return float(faults[best]), Foothold(hold.place + shift * way, hold.yaw, *found[:, best].tolist()), shift.real

    def _rested(self, hold: Foothold, shifts: Array, floor: float) -> tuple[Reals, Reals]:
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
        unborne, blocked = np.minimum(gaps / UNBORNE_GAP, 1) ** 2, gaps[:, count + 3 :] < -BLOCKING
        faults = unborne[:, count : count + 3] @ BALL_FAULTS + SOLE_FAULT * unborne[:, :count].mean(1)
        faults += blocked @ END_FAULTS
        faults += EDGE_FAULT * (height - ground[:, count + 1, 1] > ON_EDGE)  # only the edge of the ball is borne
        faults += TREAD_FAULT * np.maximum(np.abs(height - floor) - OWN_TREAD, 0) ** 2
        gap = np.minimum(gaps[:, [0, count - 1]].max(1), WIDEST_GAP)
        # Where there is nothing to stand on, the way is barred and never played; the plan only has to stay sane.
        lost = np.abs(height - floor) > LOST
        return np.where(lost, np.array([[floor], [0], [0], [0]]), [height, -np.arctan(rise), bank, gap]), faults

    def _cramped(self, hold: Foothold, floor: float, way: complex, other: Foothold | None, heights: Reals) -> Reals:
        """The fault of a side-step that lands against a riser, or on the other foot."""
        facing = cmath.rect(1, hold.yaw)
        places = hold.place + SEARCH * way
        ground = self._terrain.heights(places[:, None, None, None] + self._sides * facing, floor, HIGHEST)
        faults = (ground.max((2, 3)) > heights[:, None] + RISER) @ SIDE_FAULTS
        if other is None:
            return faults
        side = np.sign(((hold.place - other.place) / facing).imag)
        return faults + (np.maximum(self._width - side * ((places - other.place) / facing).imag, 0) / CROWDED) ** 2

    def _skipping(self, hold: Foothold, floor: float, way: complex, other: Foothold, heights: Reals) -> Reals:
        """The fault of passing over a whole tread."""
        line = self._terrain.heights(hold.point(self._ball)[0] + _BEHIND * way, floor, HIGHEST)
        treads = line[np.flatnonzero(np.abs(np.diff(line)) > RISER)[:-1] + 1, None]
        low, high = np.minimum(heights, other.height), np.maximum(heights, other.height)
        return SKIP_FAULT * ((treads > low + RISER) & (treads < high - RISER)).any(0) + LEAP_FAULT * (
            high - low > TWO_TREADS
        )


def _is_sideways(hold: Foothold, way: complex) -> bool:
    return sidelong(cmath.phase(way) - hold.yaw) > 0.5


def _slope(gradients: Reals) -> Reals:
    """The mean for each place, leaving out risers."""
    smooth = np.abs(gradients) < 1
    return (gradients * smooth).sum((1, 2)) / np.maximum(smooth.sum((1, 2)), 1)
