"""Spacetime optimisation of evenly spaced poses: near their keys, smooth, within the limits, and paid for by contacts.

It takes damped Gauss-Newton steps on all poses at once. Accelerations tie each pose to its neighbours, so the normal
equations are block-tridiagonal.
"""

from dataclasses import dataclass

import numpy as np

from ....body.body import FEET, HANDS
from ....body.colliders import TRUNK
from ....body.mass import GRAVITY, SHARES, point_masses
from ....maths import limb
from ....maths.arrays import UP, Indices, Mask, Reals, length, unit
from ....maths.signals import blur, dilate
from ....solve.posed import LEGS
from ....solve.slopes import Slopes
from ....solve.stance import SIZE, by_part
from ....solve.support import WIRE, whitening, wrenches
from ..site import Site
from .bearings import HAND_EDGES

_FOLLOW = by_part(hips=11.0, angles=5, swivels=2, tilts=3, nudges=9)  # how closely it keeps to the keys
_QUICKEST = by_part(9.0, 9.0, 9.0, 12.0, nudges=16.0)  # radians a second: any quicker change is smoothed away
_STEP = by_part(hips=0.05, angles=0.14, swivels=0.25, tilts=0.25, nudges=0.06)  # a bold one
_SETTLED = 0.06  # of a step: a pose that moves less is not looked at again
_FIXED = 1e13  # the weight of a pose that must stay
_DAMPING = 1.0  # for a bold step
_MEMORY = 0.35  # the share of a limit's stiffness that is kept for the next round
_BACK_OFF, _EASE_OFF = 5.0, 0.7  # factors on that where a step has raised the cost, and where not
_MUCH_WORSE, _TAKEN_BACK = 2.0, 0.7
_BOLDEST = 2.5  # times a bold step
_NEIGHBOURS = 6  # poses, within which those beside one that moves may move too

# The points that are followed: each limb's root, its elbow or knee, and its wrist or ankle; and then the head.
_LIMBS = np.append(np.tile(np.arange(4), 3), TRUNK)
_WRISTS = 8 + np.array(HANDS)
_OUTER = slice(2, 12)
_COORDINATES = 3 * len(_LIMBS)

# What can just be put up with, by hips, elbows, knees, wrists and ankles.
_EASY_ACCELERATION = np.repeat([30.0, 35, 28, 60, 50], 2)  # m/s²
_TOP_ACCELERATION = np.repeat([23.0, 80, 48, 110, 75], 2)
_OVER_ACCELERATION = 4.0  # beyond that
_WIRE, _FLYING_WIRE = 0.03, 0.02  # body weights that nothing bears
_TOP_KNEE_SPEED, _OVER_KNEE_SPEED = 10.5, 0.5  # radians a second
_SECOND = np.array([1.0, -2.0, 1.0])[:, None, None, None]


@dataclass(eq=False)
class Spacetime:
    """Arrays are by pose. Lengths and times are for the standard leg."""

    site: Site
    step: float  # seconds from one pose to the next
    aims: Reals
    wanted: Reals
    bearings: tuple[Reals, Reals]
    strictness: Reals  # a factor on the faults

    def __post_init__(self) -> None:
        body = self.site.physique.body
        count = len(self.wanted)
        joints = [*body.limb_joints.T.ravel(), self.site.physique.head]
        self._masses = point_masses(body, np.eye(len(body.joints))[None, :, joints])[0]  # [segments, points]
        self._smooth = (_FOLLOW / (_QUICKEST * self.step) ** 2) ** 2
        self.margins = np.zeros((count, len(self.site.physique.colliders.radii)))  # by which each collider is larger
        self.strains = np.zeros(count)  # of the faults, as last seen
        self.costs = np.zeros(count)
        self.unsupported = np.zeros(count)  # in body weights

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
            before = self.costs.copy()
            bands, slope = self._linearised(poses[rows], rows, stiffness)
            growth = blur(self.costs, _NEIGHBOURS) / blur(before + 1, _NEIGHBOURS) if count else np.zeros(len(poses))
            damping *= np.where(growth > 1, _BACK_OFF, _EASE_OFF)
            if growth.max() > _MUCH_WORSE:  # most of that part of the step is taken back
                step *= _TAKEN_BACK * blur(1.0 * dilate(growth > _MUCH_WORSE, _NEIGHBOURS), _NEIGHBOURS)[:, None]
                poses += step
                bands, slope = self._linearised(poses[rows], rows, stiffness)
            bands[0] += np.eye(SIZE) * np.where(moving[rows, None], damping[rows, None] / _STEP**2, _FIXED)[:, None]
            step = np.zeros(poses.shape)
            step[rows] = _solve_banded(bands, slope) * moving[rows, None]
            # Where it is too bold it is shortened, and as smoothly as any other change.
            boldness = np.abs(step / _STEP).max(1)
            step /= blur(dilate(np.maximum(boldness / _BOLDEST, 1), _NEIGHBOURS), _NEIGHBOURS)[:, None]
            poses -= step
            if not (moving := dilate(boldness > _SETTLED * min(count, 5), _NEIGHBOURS) & free).any():
                break
        return poses

    def _linearised(self, poses: Reals, rows: Indices, stiffness: Reals) -> tuple[Reals, Reals]:
        """The Gauss-Newton matrix as `[3, poses, SIZE, SIZE]`, from its diagonal outward, and the gradient.

        A limit that a pose has just left is remembered in its `stiffness`, or the next step would run into it again.
        """
        varied = Slopes(self.site.physique, poses, self.aims[rows])
        faults, slopes = varied.faults(self.site.distances, self.margins[rows])
        faults *= self.strictness[rows, None]
        slopes *= self.strictness[rows, None, None]
        whole = (rows[2:] - rows[:-2] == 2)[:, None]  # three poses in a row
        self.strains[rows[1:-1][whole[:, 0]]] = np.sqrt((faults[1:-1][whole[:, 0]] ** 2).sum(1))
        stiffness[rows] = _MEMORY * stiffness[rows] + slopes.swapaxes(1, 2) @ slopes
        bands = np.zeros((3, len(rows), SIZE, SIZE))
        bands[0] = stiffness[rows] + np.diag(_FOLLOW**2)
        slope = (faults[:, None] @ slopes)[:, 0] + _FOLLOW**2 * (poses - self.wanted[rows])

        residuals, slopes = self._in_time(varied, rows[1:-1], whole[:, 0])
        slopes *= whole[..., None]
        smooth = self._smooth * whole
        bends = np.diff(poses, 2, axis=0) * smooth
        costs = (residuals**2).sum(1) + (bends * np.diff(poses, 2, axis=0)).sum(1) + self.strains[rows[1:-1]] ** 2
        costs += ((_FOLLOW * (poses - self.wanted[rows]))[1:-1] ** 2).sum(1)
        self.costs[rows[1:-1][whole[:, 0]]] = costs[whole[:, 0]]
        diagonal = np.arange(SIZE)
        for first, factor in enumerate(_SECOND.ravel()):
            own = slice(first, first + len(whole))
            slope[own] += (slopes[first] @ residuals[..., None])[..., 0] + factor * bends
            for other in range(first, 3):
                bands[other - first, own] += slopes[first] @ slopes[other].swapaxes(1, 2)
                bands[other - first, own][:, diagonal, diagonal] += factor * _SECOND.flat[other] * smooth
        return bands, slope

    def _in_time(self, varied: Slopes, rows: Indices, whole: Mask) -> tuple[Reals, Reals]:
        """The residuals that tie a pose to its neighbours, and their slopes for each: `[3, poses, SIZE, terms]`."""
        posed = varied.posed
        points = np.concatenate([posed.roots, posed.middles, posed.ends, posed.head[..., None, :]], axis=-2)
        moves = _by_neighbour(varied.of(points.reshape(*points.shape[:2], -1), _LIMBS.repeat(3)))
        accelerations = np.diff(points[0], 2, axis=0) / self.step**2
        wire, pulling, turning = self._support(points[0, 1:-1], accelerations, rows, whole)

        outer = accelerations[:, _OUTER]
        hard = np.maximum(length(outer) - _TOP_ACCELERATION, 0) / _OVER_ACCELERATION
        picks = np.eye(_COORDINATES).reshape(_COORDINATES, -1, 3)[:, _OUTER]
        easy = np.tile((picks / _EASY_ACCELERATION[:, None]).reshape(_COORDINATES, -1), (len(rows), 1, 1))
        along = np.einsum("cpk,npk->ncp", picks, unit(outer) * (hard > 0)[..., None] / _OVER_ACCELERATION)
        slopes = moves @ np.concatenate([pulling, easy, along], axis=-1) * (_SECOND / self.step**2)
        slopes[1, ..., :6] += moves[1] @ turning

        knees = limb.bend(
            posed.physique.upper[LEGS], posed.physique.lower[LEGS], length(posed.ends - posed.roots)[..., LEGS]
        )
        speeds = np.diff(knees[0, 1:], axis=0) / self.step
        quick = np.maximum(np.abs(speeds) - _TOP_KNEE_SPEED, 0) / _OVER_KNEE_SPEED
        bending = _by_neighbour(varied.of(knees, np.array(FEET))) * np.array([0, -1, 1])[:, None, None, None]
        bending *= (np.sign(speeds) * (quick > 0))[:, None] / (_OVER_KNEE_SPEED * self.step)
        residuals = wire, (outer / _EASY_ACCELERATION[:, None]).reshape(len(rows), -1), hard, quick
        return np.concatenate(residuals, axis=-1), np.concatenate([slopes, bending], axis=-1)

    def _support(self, points: Reals, accelerations: Reals, rows: Indices, whole: Mask) -> tuple[Reals, Reals, Reals]:
        """What the contacts cost, and its slopes by the points' accelerations and by their places."""
        masses = self._masses @ points
        centre = (SHARES @ masses)[:, None]
        pulls = self._masses @ accelerations / GRAVITY + UP
        wanted = SHARES @ wrenches(masses - centre, pulls)
        places, forces = (part[rows] for part in self.bearings)
        for wrist, own in zip(_WRISTS, HAND_EDGES, strict=True):
            places[:, own] = points[:, wrist, None]
        strict = np.where(forces.any((1, 2)), WIRE / _WIRE, WIRE / _FLYING_WIRE)[:, None, None]
        whitened = strict * whitening(strict * wrenches(places - centre, forces), wanted)
        factor = whitened.swapaxes(1, 2)
        residuals = whitened @ wanted[..., None]
        dual = factor @ residuals
        self.unsupported[rows[whole]] = np.linalg.norm((dual * (WIRE / strict) ** 2)[whole, :, 0], axis=1)

        weights = (SHARES[:, None] * self._masses).T  # [points, segments]
        shares = weights.sum(1)[:, None, None]
        arms = (weights @ (masses - centre))[:, :, None] / shares
        pulling = shares / GRAVITY * wrenches(arms, np.eye(3))
        turning = wrenches(np.eye(3), (weights @ pulls)[:, :, None]) * [0, 0, 0, 1, 1, 1]
        slopes = (part.reshape(len(rows), _COORDINATES, 6) @ factor for part in (pulling, turning))
        return residuals[..., 0], next(slopes), next(slopes)


def _by_neighbour(values: Reals) -> Reals:
    """For each pose but the first and the last: at the one before it, at itself and at the one after."""
    return np.stack([values[:-2], values[1:-1], values[2:]])


def _solve_banded(bands: Reals, right: Reals) -> Reals:
    """Gaussian elimination by blocks. A pose is tied to two on either side."""
    own, near, far = bands
    count = len(right)
    rows = np.concatenate([near, far, right[..., None]], axis=-1)
    solved = np.zeros((count, SIZE, 2 * SIZE + 1))
    for index in range(count):
        solved[index] = np.linalg.inv((own[index] + own[index].T) / 2) @ rows[index]  # or rounding would build up
        carried = rows[index, :, :-1].T @ solved[index]
        if index + 1 < count:
            own[index + 1] -= carried[:SIZE, :SIZE]
            rows[index + 1, :, :SIZE] -= carried[:SIZE, SIZE:-1]
            rows[index + 1, :, -1] -= carried[:SIZE, -1]
        if index + 2 < count:
            own[index + 2] -= carried[SIZE:, SIZE:-1]
            rows[index + 2, :, -1] -= carried[SIZE:, -1]
    found = np.zeros((count + 2, SIZE))
    for index in range(count - 1, -1, -1):
        found[index] = solved[index, :, -1] - solved[index, :, :-1] @ found[index + 1 : index + 3].ravel()
    return found[:count]
