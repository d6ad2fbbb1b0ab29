"""Spacetime optimisation of evenly spaced poses: near their keys, smooth, within the limits, and paid for by contacts.

It takes damped Gauss-Newton steps on all poses at once. Accelerations tie each pose to two on either side, so the
normal equations are banded. A crossing is long and mostly easy, so the damping is each pose's own, and the poses that
have settled drop out.
"""

from dataclasses import dataclass

import numpy as np

from ....body.body import HANDS, LIMBS
from ....maths.arrays import Indices, Mask, Reals
from ....maths.banded import solve_banded
from ....maths.signals import blur, dilate
from ....solve.dynamics import SECOND, Dynamics, Endurance
from ....solve.slopes import Slopes
from ....solve.stance import SIZE, by_part
from ..site import Site
from .bearings import HAND_EDGES

_FOLLOW = by_part(hips=11.0, angles=5, swivels=2, tilts=3, nudges=9)  # how closely it keeps to the keys
_QUICKEST = by_part(9.0, 9.0, 9.0, 12.0, nudges=16.0)  # radians a second: any quicker change is smoothed away
_ENDURANCE = Endurance((30, 35, 28, 60, 50), (23, 80, 48, 110, 75), 4.0, 10.5, 0.5)
_WIRE, _FLYING_WIRE = 0.025, 0.011  # body weights that nothing bears
_TOO_LOW = 0.004  # metres

_STEP = by_part(hips=0.05, angles=0.14, swivels=0.25, tilts=0.25, nudges=0.06)  # a bold one
_BOLDEST = 2.5  # times that
_SETTLED = 0.12  # times that, for each round so far: a pose that moves less is not looked at again
_FIXED = 1e13  # the weight of a pose that must stay
_DAMPING = 1.0  # at first, for a bold step
_BACK_OFF, _EASE_OFF = 5.0, 0.7  # factors on it where a step has raised the cost, and where not
_MUCH_WORSE, _TAKEN_BACK = 2.0, 0.7  # where the cost has grown by that factor, this share of the step is undone
_MEMORY = 0.35  # the share of a limit's stiffness that is kept for the next round
_NEIGHBOURS = 6  # poses, over which a step is judged and shortened


@dataclass(eq=False)
class Spacetime:
    """Arrays are by pose. Lengths and times are for the standard leg."""

    site: Site
    step: float  # seconds from one pose to the next
    aims: Reals
    wanted: Reals
    bearings: tuple[Reals, Reals]
    strictness: Reals  # a factor on the faults
    least: Reals  # that each part should stay above

    def __post_init__(self) -> None:
        count = len(self.wanted)
        self.margins = np.zeros((count, len(self.site.physique.colliders.radii)))  # by which each collider is larger
        self._pairs = np.empty((2, 0), int)  # of colliders that keep further apart than usual
        self._spans = np.empty((count, 0))  # and how far
        self.slack = np.zeros((count, len(LIMBS)))  # as `Slopes.faults` takes it
        self.wires = np.where(self.bearings[1].any((1, 2)), _WIRE, _FLYING_WIRE)
        self.strains = np.zeros(count)  # of the faults, as last seen
        self.unsupported = np.zeros(count)  # in body weights
        self._costs = np.zeros(count)

    def keep_apart(self, poses: Indices, pairs: Indices, spans: Reals) -> None:
        """From now on, in each of these poses the centres of two colliders, `[2, poses]`, keep that span."""
        new, columns = np.unique(pairs, axis=1, return_inverse=True)
        added = np.zeros((len(self.wanted), new.shape[1]))
        np.maximum.at(added, (poses, columns.ravel()), spans)
        self._pairs = np.hstack([self._pairs, new])
        self._spans = np.hstack([self._spans, added])

    def descend(self, poses: Reals, free: Mask, rounds: int) -> Reals:
        """Only the `free` poses move. Those at either end never do."""
        poses = poses.copy()
        free = free.copy()
        free[[0, 1, -2, -1]] = False
        stiffness = np.zeros((len(poses), SIZE, SIZE))
        damping = np.full(len(poses), _DAMPING)
        step = np.zeros(poses.shape)
        moving = free
        for count in range(rounds):
            self.site.tick()
            rows = np.flatnonzero(dilate(moving, 3))
            before = blur(self._costs + 1, _NEIGHBOURS)
            band, slope = self._linearised(poses[rows], rows, stiffness)
            growth = blur(self._costs, _NEIGHBOURS) / before * bool(count)
            damping *= np.where(growth > 1, _BACK_OFF, _EASE_OFF)
            if growth.max() > _MUCH_WORSE:
                poses += _TAKEN_BACK * step * _spread(1.0 * (growth > _MUCH_WORSE))
                band, slope = self._linearised(poses[rows], rows, stiffness)
            band[:, 0] += np.eye(SIZE) * np.where(moving[rows, None], damping[rows, None] / _STEP**2, _FIXED)[:, None]
            step = np.zeros(poses.shape)
            step[rows] = solve_banded(band, slope) * moving[rows, None]
            boldness = np.abs(step / _STEP).max(1)
            step /= _spread(np.maximum(boldness / _BOLDEST, 1))
            poses -= step
            if not (moving := dilate(boldness > _SETTLED * count, _NEIGHBOURS) & free).any():
                break
        return poses

    def _linearised(self, poses: Reals, rows: Indices, stiffness: Reals) -> tuple[Reals, Reals]:
        """The Gauss-Newton matrix as `solve_banded` takes it, and the gradient.

        A limit that a pose has just left is remembered in its `stiffness`, or the next step would run into it again.
        """
        varied = Slopes(self.site.physique, poses, self.aims[rows])
        brushing = varied.too_close(self._pairs, self._spans[rows])
        faults, slopes = varied.faults(self.site.distances, self.margins[rows], self.slack[rows], brushing)
        faults *= self.strictness[rows, None]
        slopes *= self.strictness[rows, None, None]
        stiffness[rows] = _MEMORY * stiffness[rows] + slopes.swapaxes(1, 2) @ slopes
        astray = _FOLLOW * (poses - self.wanted[rows])
        below = np.minimum(poses - self.least[rows], 0) / _TOO_LOW
        np.einsum("npp->np", stiffness)[rows] += (below < 0) / _TOO_LOW**2
        band = np.zeros((len(rows), 3, SIZE, SIZE))
        np.add(stiffness[rows], np.diag(_FOLLOW**2), out=band[:, 0])
        slope = (faults[:, None] @ slopes)[:, 0] + _FOLLOW * astray + below / _TOO_LOW

        whole = rows[2:] - rows[:-2] == 2  # three poses in a row
        dynamics = self._dynamics(varied, rows[1:-1])
        residuals = dynamics.residuals
        gradient, slopes, bending = dynamics.linearised()
        gradient[:, ~whole] = slopes[:, ~whole] = bending[~whole] = 0
        smooth = _FOLLOW / (_QUICKEST * self.step) ** 2 * whole[:, None]
        bends = np.diff(poses, 2, axis=0) * smooth
        np.einsum("npp->np", bending)[:] += smooth**2
        for first, factor in enumerate(SECOND):
            own = slice(first, first + len(whole))
            slope[own] += gradient[first] + factor * smooth * bends
            for other in range(first, 3):
                band[own, other - first] += slopes[first].swapaxes(1, 2) @ slopes[other]
                band[own, other - first] += factor * SECOND[other] * bending

        seen = rows[1:-1][whole]
        self.strains[seen] = np.linalg.norm(faults[1:-1][whole], axis=1)
        self.unsupported[seen] = dynamics.unsupported[whole]
        self._costs[seen] = sum((part[whole] ** 2).sum(1) for part in (faults[1:-1], astray[1:-1], residuals, bends))
        return band, slope

    def _dynamics(self, varied: Slopes, rows: Indices) -> Dynamics:
        """A hand's force acts at its wrist."""
        places, forces = (part[rows] for part in self.bearings)
        for hand, edges in zip(HANDS, HAND_EDGES, strict=True):
            places[:, edges] = varied.posed.ends[0, 1:-1, hand, None]
        return Dynamics(varied, self.step, _ENDURANCE, places, forces, self.wires[rows])


def _spread(factors: Reals) -> Reals:
    """`[poses, 1]` at least as great, and as smooth as any other change must be."""
    return blur(dilate(factors, _NEIGHBOURS), _NEIGHBOURS)[:, None]
