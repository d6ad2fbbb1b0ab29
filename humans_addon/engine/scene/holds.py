"""What a hold is like to grasp. Its Empty says only roughly where; the meshes round it say the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.arrays import UP, Complexes, Indices, Mask, Reals
from ..maths.plane import ahead, flat, flattened, raised
from .rails import Rail, rail_beside
from .solids import Solids
from .world import Hold

_ACROSS = np.arange(-13, 14) * 0.02
_HEIGHTS = np.arange(-11, 15) * 0.008
_BACK, _DEEP = 0.2, 0.2  # the rays that feel a hold start this far before it, and end this far behind
_HALF_HAND = 0.055
_THICKEST_BAR = 0.065
_OVER = 0.35  # level, from a floor's edge to the rungs that stand in the way onto it
_STEPPED_OVER = 0.2  # above that floor
_ROUND_A_KNEE = 1.0, 0.45  # from its foothold: up or down, and level
_LEVEL = 0.01  # square metres: holds with less spread in height have no lean
_IN_HAND = 1.3  # and the highest that someone on it holds


@dataclass(frozen=True, eq=False)
class Lip:
    """A hold's upper front edge, as seen from one side."""

    point: Reals
    yaw: float  # of someone who faces it
    left: float = 0.0  # how far a hand can move along it, each way
    right: float = 0.0
    room: float = _DEEP  # for fingers and toes, beyond the edge
    radius: float = 0.015  # of a bar; 0 for anything that a hand cannot close round

    def toward(self, point: Reals) -> Reals:
        """The place along it that is nearest to a point."""
        along = 1j * ahead(self.yaw)
        return self.point + raised(along * np.clip((flat(point - self.point) / along).real, -self.right, self.left), 0)


class Holds:
    def __init__(self, solids: Solids, holds: Sequence[Hold]) -> None:
        """Both are in one frame, and in metres of a body of the standard size."""
        self.solids = solids
        self.points = np.reshape([hold.point for hold in holds], (-1, 3))
        self.for_hands = np.array([hold.kind != "foot" for hold in holds], bool)
        self.for_feet = np.array([hold.kind != "hand" for hold in holds], bool)
        self.normals = np.array([self.across(point) for point in self.points], complex)  # level; either way round
        self._lips: dict[tuple[int, bool], Lip] = {}
        self._rails: dict[tuple[Lip, float], Rail | None] = {}

    def lip(self, hold: int, yaw: float) -> Lip:
        """From the side of someone who faces roughly that way."""
        normal = complex(self.normals[hold]) or ahead(yaw)
        front = (normal / ahead(yaw)).real >= 0
        if (hold, front) not in self._lips:
            self._lips[hold, front] = self._feel(self.points[hold], normal if front else -normal)
        return self._lips[hold, front]

    def wall(self, hold: int, yaw: float) -> tuple[float, float]:
        """Of the holds round one: the tangent by which they tip away, and the height of the highest."""
        leans, tops = self._walls
        return float((leans[hold] / ahead(yaw)).real), float(tops[hold])

    @cached_property
    def _walls(self) -> tuple[Complexes, Reals]:
        offsets = self.points - self.points[:, None]
        aside, above = flattened(offsets), offsets[..., 2]
        above = above * ((np.abs(above) < _ROUND_A_KNEE[0]) & (np.abs(aside) < _ROUND_A_KNEE[1]))
        return (aside * above).sum(1) / ((above**2).sum(1) + _LEVEL), self.points[:, 2] + above.max(1)

    def rail(self, hold: int, yaw: float, side: float) -> Rail | None:
        """Above a rung, to the left (1) or the right (-1) of someone who faces roughly that way."""
        lip = self.lip(hold, yaw)
        if (lip, side) not in self._rails:
            self._rails[lip, side] = rail_beside(self.solids, lip.point, lip.yaw, side)
        return self._rails[lip, side]

    def over(self, edge: Reals) -> Indices:
        """The holds that go on above a floor's edge, from the lowest up, if they are too high to step over."""
        offsets = self.points - edge
        found = np.flatnonzero(
            (np.abs(flattened(offsets)) < _OVER) & (offsets[:, 2] > 0.1) & (offsets[:, 2] < _IN_HAND)
        )
        found = found[np.argsort(offsets[found, 2])]
        return found if offsets[found, 2].max(initial=0) > _STEPPED_OVER else found[:0]

    def across(self, point: Reals) -> complex:
        """Across the wall or the bar: the direction in which the upright faces round it line up best."""
        samples, normals = self.solids.samples(point - [0.28, 0.28, 0.12], (15, 15, 6), 0.04)
        upright = np.abs(normals[:, 2]) < 0.8
        if not upright.any():
            around = self.points[np.linalg.norm(self.points - point, axis=1) < 1.2] - point
            spread = (flattened(around) ** 2).sum()
            return (
                complex(1j * np.sqrt(spread / abs(spread))) if abs(spread) > 1e-3 and np.ptp(around[:, 2]) > 0.5 else 0j
            )
        offsets = flattened(samples[upright] - point)
        angles = np.unique(np.arctan2(normals[upright, 1], normals[upright, 0]).round(3) % np.pi)
        ways = np.exp(1j * angles[:: 1 + len(angles) // 60])
        depths = (offsets[:: 1 + len(offsets) // 120] / ways[:, None]).real
        together = np.exp(-(((depths[:, :, None] - depths[:, None]) / 0.04) ** 2)).sum((1, 2))
        return complex(ways[together.argmax()])

    def _feel(self, point: Reals, way: complex) -> Lip:
        forward = raised(way, 0)
        left = raised(1j * way, 0)
        yaw = float(np.angle(way))
        grid = point + _ACROSS[:, None, None] * left + _HEIGHTS[:, None] * UP
        shares = self.solids.cast(grid - _BACK * forward, grid + _DEEP * forward)
        depths = np.minimum(shares, 1) * (_BACK + _DEEP) - _BACK
        middle = len(_ACROSS) // 2
        profile = depths[middle - 1 : middle + 2].min(0)
        nearest = int(np.argmin(profile + np.where(np.abs(_HEIGHTS) < 0.06, 0.05 * np.abs(_HEIGHTS), 1)))
        front = float(profile[nearest])
        if front > 0.1:  # a hold in thin air
            return Lip(point + 0.015 * (UP - forward), yaw)
        bottom, top = _run(profile < front + 0.03, nearest)
        if top == len(_HEIGHTS) - 1:  # a bare wall, or a post
            return Lip(point + front * forward, yaw, room=0.0, radius=0.0)
        room = float(profile[min(top + 3, len(_HEIGHTS) - 1) :].min()) - front
        alike = (np.abs(depths[:, nearest] - front) < 0.015) & (depths[:, top + 1 :].min(1) > front + 0.02)
        first, last = _run(alike, middle)
        centre = float(np.clip(0, *sorted((_ACROSS[first] + _HALF_HAND, _ACROSS[last] - _HALF_HAND))))
        thick = (top - bottom + 1) * 0.008
        return Lip(
            point + front * forward + centre * left + (_HEIGHTS[top] + 0.004) * UP,
            yaw,
            left=max(_ACROSS[last] - _HALF_HAND - centre, 0.0),
            right=max(centre - _ACROSS[first] - _HALF_HAND, 0.0),
            room=max(room, 0.0),
            radius=thick / 2 if thick < _THICKEST_BAR and room > thick + 0.06 else 0.0,
        )


def _run(marked: Mask, inside: int) -> tuple[int, int]:
    """The first and the last index of the marked run round one index."""
    gaps = np.flatnonzero(~marked)
    return int(gaps[gaps < inside].max(initial=-1)) + 1, int(gaps[gaps > inside].min(initial=len(marked))) - 1
