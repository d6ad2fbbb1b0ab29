"""Trajectory optimisation of a quick move whose contacts are known, by damped Gauss-Newton on a cubic B-spline.

The spline stays near a sketch, within the body's limits and clear of the obstacle, while its contacts pay for every
change of its momentum. So it flies where nothing touches. Lengths and times are for the standard leg.

A *state* is a pose with each limb's place in its last parts: a hand's from its shoulder, in lengths of the arm, and the
point under each foot's ball. A limb is kept on its hold by fixing its control points there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..body.mass import GRAVITY, SHARES, point_masses
from ..body.physique import Physique
from ..maths import limb, quaternion
from ..maths.arrays import UP, Mask, Reals, dot, length, unit
from ..maths.signals import soft_positive
from ..scene.distance import Field
from .limits import joint_ranges, reach, self_overlap, sinking
from .posed import ARMS, CARRIED, LEGS, LOOSE, POINT, SLOPE, Posed
from .settle import jacobian, variations
from .stance import HIPS, NUDGE, SIZE, STANCE_SIZE, TILT, by_part
from .support import whitening, wrenches

HANDS_AT = slice(NUDGE.start, NUDGE.start + 6)
FEET_AT = slice(NUDGE.start + 6, SIZE)
HEELS = slice(TILT.start + 2, TILT.stop)

SOUND = 2.5  # the worst fault that nobody would see

# What can just be put up with. Arrays about points have the hips, then the knees, the ankles and the wrists.
_EASY_ACCELERATION = np.array([14.0, 45, 45, 55, 55, 35, 35])  # m/s²
_TOP_ACCELERATION = np.array([35.0, 108, 108, 128, 128, 110, 110])
_OVER_ACCELERATION = 3.0  # beyond that
_TOP_KNEE_SPEED, _OVER_KNEE_SPEED = 16.5, 0.4  # radians a second
_ANGULAR_ACCELERATION = by_part(np.inf, angles=22.0, swivels=45.0, tilts=160.0, nudges=np.inf)  # radians a second²
_ONSET = (-1, 0, 1), (0.0, 0.15, 1.0)  # knots into a contact, and its strength: a spline cannot turn a sharp corner
_LONGEST_LEG, _TOO_LONG = 0.982, 0.003  # shares of its length: a knee that is any straighter snaps
_LEGS_APART, _TOO_CLOSE = 0.125, 0.012  # metres
_LEVEL_FOOT = 0.1  # radians
_TOO_LOW = 0.004  # metres
_FREE_ANKLE, _ANKLE_SLACK = -0.08, 0.3  # the shin as a foot in the air sees it: forward

_BOLD = by_part(hips=0.2, angles=0.4, swivels=0.6, tilts=0.6, nudges=0.2)  # a step that costs 1, in metres and radians
_MEMORY = 0.5  # the share of a limit's stiffness that is kept for the next round
_SHARES = 1.0, 0.45, 0.15, 0.04  # of a step, that the line search tries
_PASSES = (1, 1.0, 8), (2, 1.0, 6), (2, 3.0, 8)  # samples for each knot, a factor on the limits, and the most rounds
_SETTLED, _STUCK = 0.12, 0.03  # a round that saves a smaller share of the cost is the last: if it is sound, and if not
_WINDOW = 5  # control points that three neighbouring samples depend on
_SECOND = np.array([1.0, -2.0, 1.0])
_SECOND_OF = _SECOND[:, None, None, None, None]


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Control points lie one knot apart, from one before time 0 to one after the end."""

    physique: Physique
    spacing: float  # seconds
    states: Reals  # [controls, SIZE]
    aims: Reals  # [controls, limbs, ...]

    @property
    def seconds(self) -> float:
        return (len(self.states) - 3) * self.spacing

    def basis(self, times: Reals) -> Reals:
        """`[times, controls]`. Beyond either end, the last cubic goes on."""
        knots = np.clip(np.floor(times / self.spacing + 1e-9).astype(int), 0, len(self.states) - 4)
        u = times / self.spacing - knots
        weights = (1 - u) ** 3, 3 * u**3 - 6 * u**2 + 4, 1 + 3 * u * (1 + u - u**2), u**3
        basis = np.zeros((len(times), len(self.states)))
        for shift, weight in enumerate(weights):
            basis[np.arange(len(times)), knots + shift] = weight / 6
        return basis

    def at(self, times: Reals) -> Posed:
        basis = self.basis(times)
        return posed_at(self.physique, basis @ self.states, np.tensordot(basis, self.aims, 1))


class Bearing(NamedTuple):
    """A contact, as the forces that it can give."""

    start: float
    end: float
    points: Reals  # [points, 3]
    forces: Reals  # [edges, 3] of the cone at each of them, in body weights


@dataclass(frozen=True, eq=False)
class Task:
    sketch: Trajectory
    slack: Reals  # [controls, SIZE] how far each may stray from the sketch at a cost of 1; 0 where it is fixed
    bearings: tuple[Bearing, ...]
    field: Field
    least: Reals | float = -np.inf  # [controls, SIZE] that each should stay above


def posed_at(physique: Physique, states: Reals, aims: Reals) -> Posed:
    """A heel rises over its toes. Only in the air can it go below them, and then the sole turns."""
    lead = states.shape[:-1]
    aims = np.broadcast_to(aims, (*lead, *aims.shape[-2:])).copy()
    aims[..., ARMS, CARRIED] = states[..., HANDS_AT].reshape(*lead, 2, 3)
    aims[..., LEGS, POINT] = states[..., FEET_AT].reshape(*lead, 2, 3)
    in_the_air = aims[..., LEGS, LOOSE] * -soft_positive(-states[..., HEELS], _LEVEL_FOOT)
    aims[..., LEGS, SLOPE] += in_the_air
    pose = states[..., :STANCE_SIZE].copy()
    pose[..., HEELS] -= in_the_air
    return Posed(physique, pose, aims)


def optimised(task: Task, tick: Callable[[], None]) -> tuple[Trajectory, float]:
    """With its worst fault. `tick` is called often; it may raise, to cancel."""
    states = task.sketch.states
    for density, strictness, rounds in _PASSES:
        problem = _Problem(task, density, strictness)
        cost, worst = problem.cost(states)
        for _ in range(rounds if worst > SOUND or strictness == 1 else 0):
            tick()
            step = _solve_banded(*problem.linearised(states), 1 / _BOLD**2, task.slack > 0)
            before = cost
            for share in _SHARES:
                if (found := problem.cost(states - share * step))[0] < cost:
                    states = states - share * step
                    cost, worst = found
                    break
            if before - cost <= (_SETTLED if worst < SOUND else _STUCK) * cost:
                break
    return replace(task.sketch, states=states), worst


class _Body(NamedTuple):
    """What the cost needs of some poses."""

    faults: Reals  # [..., terms]
    masses: Reals  # [..., segments, 3]
    points: Reals  # [..., points, 3]
    knees: Reals  # [..., side] radians
    limits: slice  # of the faults: those that the motion limits measure, where the others only look awkward


class _Problem:
    """The cost at evenly spaced samples. It is a sum over knots, however many samples each has."""

    def __init__(self, task: Task, density: int, strictness: float) -> None:
        self._strictness = strictness
        sketch = task.sketch
        self._task = task
        self._density = density
        self._weight = 1 / density
        self._step = sketch.spacing / density
        times = self._step * np.arange((len(sketch.states) - 3) * density + 1)
        self._basis = sketch.basis(times)
        self._aims = np.tensordot(self._basis, sketch.aims, 1)
        self._origins = (self._basis @ sketch.states[:, HIPS])[1:-1, None]  # of the moments
        self._edges = _cone_edges(task.bearings, times[1:-1], self._origins, sketch.spacing)
        self._firsts = np.minimum(np.arange(len(times) - 2) // density, len(sketch.states) - _WINDOW)
        rows = np.arange(len(times) - 2)[:, None] + np.arange(3)
        self._windows = self._basis[rows[..., None], self._firsts[:, None, None] + np.arange(_WINDOW)]
        own = self._basis[1:-1].T
        self._pairs = np.stack([own * np.roll(own, -shift, axis=0) for shift in range(_WINDOW)], axis=1)
        self._follow = np.where(task.slack > 0, task.slack, np.inf) ** -2.0
        bends = np.diff(np.eye(len(sketch.states)), 2, axis=0) / sketch.spacing**2
        self._bending = bends.T @ bends
        self._stiffness = np.zeros((len(times) - 2, SIZE, SIZE))

    def cost(self, states: Reals) -> tuple[float, float]:
        """With the worst fault."""
        body = self._body(self._basis @ states, varied=False)
        wanted = SHARES @ wrenches(*self._pulls(body.masses))
        unsupported = whitening(self._edges, wanted) @ wanted[..., None]
        easy, hard, quick = self._haste(body)
        parts = body.faults[1:-1], unsupported, easy, hard, quick
        free = slice(self._density + 2, -self._density - 2)  # the ends are given
        worst = max(np.abs(body.faults[free, body.limits]).max(), hard.max(), quick.max()) / self._strictness
        away = states - self._task.sketch.states
        prior = (self._follow * away**2).sum() + (states * (self._bending @ states) / _ANGULAR_ACCELERATION**2).sum()
        prior += (np.minimum(states - self._task.least, 0) ** 2).sum() / _TOO_LOW**2
        return float(self._weight * sum((part**2).sum() for part in parts) + prior), float(worst)

    def linearised(self, states: Reals) -> tuple[Reals, Reals]:
        """The Gauss-Newton matrix as a band, `[controls, to each of the next, SIZE, SIZE]`, and half the gradient."""
        varied = self._body(variations(self._basis @ states), varied=True)
        found = varied.faults[:, 1:-1][..., varied.faults[0].any(0)]
        slopes = jacobian(found)
        # A limit that a pose has just left is remembered, or the next step would run into it again.
        self._stiffness = _MEMORY * self._stiffness + slopes @ slopes.swapaxes(1, 2)
        band = np.tensordot(self._pairs, self._stiffness, 1)
        slope = self._basis[1:-1].T @ (slopes @ found[0][..., None])[..., 0]

        residuals, slopes = self._in_time(varied)
        slopes = self._windows.swapaxes(1, 2) @ slopes.reshape(len(residuals), 3, -1)
        slopes = slopes.reshape(len(residuals), _WINDOW, SIZE, -1)
        starts = np.flatnonzero(np.diff(self._firsts, prepend=-1))
        for control in range(_WINDOW):
            own = slice(control, control + len(starts))
            band[own, : _WINDOW - control] += np.add.reduceat(
                slopes[:, control, None] @ slopes[:, control:].swapaxes(2, 3), starts
            )
            slope[own] += np.add.reduceat((slopes[:, control] @ residuals[..., None])[..., 0], starts)

        below = np.minimum(states - self._task.least, 0)
        band *= self._weight
        diagonal = np.einsum("cdpp->cdp", band)
        diagonal += _band_of(self._bending)[..., None] / _ANGULAR_ACCELERATION**2
        diagonal[:, 0] += self._follow + (below < 0) / _TOO_LOW**2
        prior = self._follow * (states - self._task.sketch.states) + self._bending @ states / _ANGULAR_ACCELERATION**2
        return band, self._weight * slope + prior + below / _TOO_LOW**2

    def _body(self, states: Reals, varied: bool) -> _Body:
        physique = self._task.sketch.physique
        posed = posed_at(physique, states, self._aims)
        ankles = (posed.lower_seen[..., LEGS, 0] - _FREE_ANKLE) * posed.aims[..., LEGS, LOOSE] / _ANKLE_SLACK
        locked = np.maximum(posed.extension[..., LEGS] - _LONGEST_LEG, 0) / _TOO_LONG
        limits = np.concatenate(
            [reach(posed), locked, _tangled(posed), sinking(posed, self._task.field, varied)], axis=-1
        )
        positions = posed.joints[1]
        masses = point_masses(physique.body, positions.reshape(-1, *positions.shape[-2:]))
        limbs = posed.middles[..., LEGS, :], posed.ends[..., LEGS, :], posed.ends[..., ARMS, :]
        return _Body(
            faults=np.concatenate(
                [self._strictness * limits, joint_ranges(posed), self_overlap(posed, varied), ankles], axis=-1
            ),
            masses=masses.reshape(*states.shape[:-1], -1, 3),
            points=np.concatenate([posed.pelvis[..., None, :], *limbs], axis=-2),
            knees=limb.bend(physique.upper, physique.lower, length(posed.ends - posed.roots))[..., LEGS],
            limits=slice(limits.shape[-1]),
        )

    def _pulls(self, masses: Reals) -> tuple[Reals, Reals]:
        """Each mass's lever arm, and the force that moves it, for each unit of its weight."""
        return masses[1:-1] - self._origins, np.diff(masses, 2, axis=0) / (GRAVITY * self._step**2) + UP

    def _haste(self, body: _Body) -> tuple[Reals, Reals, Reals]:
        """The residuals of the points' accelerations, of those beyond their limits, and of the knees' speeds."""
        accelerations = np.diff(body.points, 2, axis=0) / self._step**2
        speeds = np.abs(body.knees[2:] - body.knees[1:-1]) / self._step
        return (
            (accelerations / _EASY_ACCELERATION[:, None]).reshape(len(speeds), -1),
            np.maximum(length(accelerations) - _TOP_ACCELERATION, 0) * self._strictness / _OVER_ACCELERATION,
            np.maximum(speeds - _TOP_KNEE_SPEED, 0) * self._strictness / _OVER_KNEE_SPEED,
        )

    def _in_time(self, varied: _Body) -> tuple[Reals, Reals]:
        """The residuals that tie a sample to its neighbours, and their slopes, `[samples, 3, SIZE, terms]`."""
        body = varied._replace(masses=varied.masses[0], points=varied.points[0], knees=varied.knees[0])
        masses, points, knees = (_by_neighbour(jacobian(part)) for part in (varied.masses, varied.points, varied.knees))
        arms, pulls = self._pulls(body.masses)
        wanted = SHARES @ wrenches(arms, pulls)
        whitened = whitening(self._edges, wanted)
        changes = SHARES @ wrenches(arms[:, None], masses * _SECOND_OF / (GRAVITY * self._step**2))
        changes[1, ..., 3:] += SHARES @ wrenches(masses[1], pulls[:, None])[..., 3:]

        easy, hard, quick = self._haste(body)
        points = points * _SECOND_OF / self._step**2
        along = unit(np.diff(body.points, 2, axis=0)) * (hard > 0)[..., None] * self._strictness / _OVER_ACCELERATION
        turning = (
            np.sign(body.knees[2:] - body.knees[1:-1])
            * (quick > 0)
            * self._strictness
            / (_OVER_KNEE_SPEED * self._step)
        )
        slopes = (
            changes @ whitened.swapaxes(1, 2),
            (points / _EASY_ACCELERATION[:, None]).reshape(*points.shape[:3], -1),
            dot(points, along[:, None]),
            knees * np.array([0, -1, 1])[:, None, None, None] * turning[:, None],
        )
        residuals = (whitened @ wanted[..., None])[..., 0], easy, hard, quick
        return np.concatenate(residuals, axis=-1), np.concatenate(slopes, axis=-1).swapaxes(0, 1)


def _tangled(posed: Posed) -> Reals:
    """Between points along the two shins and feet, which pass closer in a quick move than their spheres can tell."""
    knees, ankles = posed.middles[..., LEGS, :], posed.ends[..., LEGS, :]
    balls = ankles + quaternion.rotate(posed.end_turns[..., LEGS, :], posed.physique.body.balls)
    points = np.stack([knees, (2 * knees + ankles) / 3, (knees + 2 * ankles) / 3, ankles, balls], axis=-2)
    gaps = length(points[..., 0, :, None, :] - points[..., 1, None, :, :])
    return np.maximum(_LEGS_APART - gaps, 0).reshape(*gaps.shape[:-2], -1) / _TOO_CLOSE


def _by_neighbour(values: Reals) -> Reals:
    """For each sample but the first and the last: at the one before it, at itself and at the one after."""
    return np.stack([values[:-2], values[1:-1], values[2:]])


def _cone_edges(bearings: tuple[Bearing, ...], times: Reals, origins: Reals, spacing: float) -> Reals:
    """`[times, edges, 6]`, filled up with zeros."""
    edges = []
    for bearing in bearings:
        during = np.interp(np.minimum(times - bearing.start, bearing.end - times) / spacing, *_ONSET)
        own = wrenches((bearing.points - origins)[:, :, None], bearing.forces)
        edges.append(own.reshape(len(times), -1, 6) * during[:, None, None])
    return np.concatenate(edges, axis=1)


def _band_of(matrix: Reals) -> Reals:
    """`[rows, _WINDOW]` from the diagonal on."""
    return np.stack([np.pad(np.diagonal(matrix, shift), (0, shift)) for shift in range(_WINDOW)], axis=1)


def _solve_banded(band: Reals, right: Reals, damping: Reals, free: Mask) -> Reals:
    """Block-tridiagonal solve (Thomas's algorithm) for the `free` parts. A block is as wide as the band."""
    width = _WINDOW - 1
    spare = -len(band) % width + width
    band = np.concatenate([band, np.zeros((spare, *band.shape[1:]))])
    right = np.pad(right, [(0, spare), (0, 0)]).reshape(-1, width * SIZE)
    free = np.pad(free, [(0, spare), (0, 0)]).reshape(-1, width * SIZE)
    solved = []
    carried = np.zeros((free[0].sum(), free[0].sum() + 1))
    rows = np.zeros((width, SIZE, 2 * width, SIZE))
    for block, (own, following) in enumerate(pairwise(free)):
        for row, parts in enumerate(band[width * block : width * (block + 1)]):
            rows[row, :, row : row + _WINDOW] = parts.swapaxes(0, 1)
        square, onward = np.split(rows.reshape(width * SIZE, -1)[own], 2, axis=1)
        square = np.triu(square[:, own])
        square += np.triu(square, 1).T + np.diag(np.tile(damping, width)[own]) - (carried[:, 1:] + carried[:, 1:].T) / 2
        onward = onward[:, following]
        solved.append(np.linalg.solve(square, np.c_[right[block, own] - carried[:, 0], onward]))
        carried = onward.T @ solved[-1]
    step = np.zeros(right.shape)
    for block, found in reversed(list(enumerate(solved))):
        step[block, free[block]] = found[:, 0] - found[:, 1:] @ step[block + 1, free[block + 1]]
    return step.reshape(-1, SIZE)[:-spare]
