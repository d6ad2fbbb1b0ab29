"""Trajectory optimisation of a quick move whose contacts are known, by Levenberg-Marquardt on a cubic B-spline.

The spline stays near a sketch, within the body's limits and clear of the obstacle, while its contacts pay for every
change of its momentum. So it flies where nothing touches. Lengths and times are for the standard leg.

A *state* is a pose with each limb's place in its last parts: a hand's from its shoulder, in lengths of the arm, and the
point under each foot's ball. A limb is kept on its hold by fixing its control points there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..body.mass import GRAVITY, SHARES, point_masses
from ..body.physique import Physique
from ..maths import limb
from ..maths.arrays import UP, Mask, Reals, dot, length, unit
from ..scene.distance import Field
from .limits import faults
from .posed import ARMS, CARRIED, LEGS, LOOSE, POINT, SLOPE, Posed
from .settle import jacobian, variations
from .stance import HIPS, NUDGE, SIZE, STANCE_SIZE, TILT, by_part
from .support import whitening, wrenches

HANDS_AT = slice(NUDGE.start, NUDGE.start + 6)
FEET_AT = slice(NUDGE.start + 6, SIZE)
HEELS = slice(TILT.start + 2, TILT.stop)

# What can just be put up with. Arrays about points have the hips, then the knees, the ankles and the wrists.
_EASY_ACCELERATION = np.array([14.0, 45, 45, 55, 55, 35, 35])  # m/s²
_TOP_ACCELERATION = np.array([36.0, 108, 108, 128, 128, 110, 110])
_OVER_ACCELERATION = 3.0  # beyond that
_TOP_KNEE_SPEED, _OVER_KNEE_SPEED = 16.5, 0.4  # radians a second
_ANGULAR_ACCELERATION = by_part(np.inf, angles=22.0, swivels=45.0, tilts=160.0, nudges=np.inf)  # radians a second²
_FREE_ANKLE, _ANKLE_SLACK = -0.08, 0.3  # the shin as a foot in the air sees it: forward

_BOLD = by_part(hips=0.1, angles=0.25, swivels=0.4, tilts=0.4, nudges=0.12)  # a step, in metres and radians
_DAMPING = 1.0  # at first, for such a step
_EASE_OFF, _BACK_OFF = 0.5, 5.0  # factors on it after a step that succeeds, and one that fails
_MEMORY = 0.5  # the share of a limit's stiffness that is kept for the next round
_TRIES = 5  # of a step
_PASSES = (1, 14), (2, 10)  # samples for each knot, and the most rounds
_SETTLED = 0.008  # a round that saves a smaller share of the cost is the last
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


def posed_at(physique: Physique, states: Reals, aims: Reals) -> Posed:
    """The heel of a foot on the ground rises over its toes, and a foot in the air turns as one."""
    lead = states.shape[:-1]
    aims = np.broadcast_to(aims, (*lead, *aims.shape[-2:])).copy()
    aims[..., ARMS, CARRIED] = states[..., HANDS_AT].reshape(*lead, 2, 3)
    aims[..., LEGS, POINT] = states[..., FEET_AT].reshape(*lead, 2, 3)
    in_the_air = aims[..., LEGS, LOOSE] * states[..., HEELS]
    aims[..., LEGS, SLOPE] += in_the_air
    pose = states[..., :STANCE_SIZE].copy()
    pose[..., HEELS] -= in_the_air
    return Posed(physique, pose, aims)


def optimised(task: Task, tick: Callable[[], None]) -> Trajectory:
    """`tick` is called often; it may raise, to cancel."""
    states = task.sketch.states
    damping = _DAMPING
    for density, rounds in _PASSES:
        problem = _Problem(task, density)
        cost = problem.cost(states)
        for _ in range(rounds):
            tick()
            normal, slope = problem.linearised(states)
            before = cost
            for _ in range(_TRIES):
                trial = states - _solve_banded(normal, slope, damping / _BOLD**2, task.slack > 0)
                if (found := problem.cost(trial)) < cost:
                    states, cost, damping = trial, found, damping * _EASE_OFF
                    break
                damping *= _BACK_OFF
            if before - cost < _SETTLED * cost:
                break
        damping = min(damping, _DAMPING)
    return replace(task.sketch, states=states)


class _Body(NamedTuple):
    """What the cost needs of some poses."""

    faults: Reals  # [..., terms]
    masses: Reals  # [..., segments, 3]
    points: Reals  # [..., points, 3]
    knees: Reals  # [..., side] radians


class _Problem:
    """The cost at evenly spaced samples. It is a sum over knots, however many samples each has."""

    def __init__(self, task: Task, density: int) -> None:
        sketch = task.sketch
        self._task = task
        self._weight = 1 / density
        self._step = sketch.spacing / density
        times = self._step * np.arange((len(sketch.states) - 3) * density + 1)
        self._basis = sketch.basis(times)
        self._aims = np.tensordot(self._basis, sketch.aims, 1)
        self._origins = (self._basis @ sketch.states[:, HIPS])[1:-1, None]  # of the moments
        self._edges = _cone_edges(task.bearings, times[1:-1], self._origins)
        self._firsts = np.minimum(np.arange(len(times) - 2) // density, len(sketch.states) - _WINDOW)
        rows = np.arange(len(times) - 2)[:, None] + np.arange(3)
        self._windows = self._basis[rows[..., None], self._firsts[:, None, None] + np.arange(_WINDOW)]
        self._follow = np.where(task.slack > 0, task.slack, np.inf) ** -2.0
        bends = np.diff(np.eye(len(sketch.states)), 2, axis=0) / sketch.spacing**2
        self._bending = bends.T @ bends
        self._stiffness = np.zeros((len(times) - 2, SIZE, SIZE))

    def cost(self, states: Reals) -> float:
        body = self._body(self._basis @ states, varied=False)
        wanted = SHARES @ wrenches(*self._pulls(body.masses))
        unsupported = whitening(self._edges, wanted) @ wanted[..., None]
        parts = body.faults[1:-1], unsupported, *self._haste(body)
        away = states - self._task.sketch.states
        prior = (self._follow * away**2).sum() + (states * (self._bending @ states) / _ANGULAR_ACCELERATION**2).sum()
        return float(self._weight * sum((part**2).sum() for part in parts) + prior)

    def linearised(self, states: Reals) -> tuple[Reals, Reals]:
        """The Gauss-Newton matrix, `[controls, SIZE, controls, SIZE]`, and half of the cost's gradient."""
        varied = self._body(variations(self._basis @ states), varied=True)
        found = varied.faults[:, 1:-1][..., varied.faults[0].any(0)]
        slopes = jacobian(found)
        # A limit that a pose has just left is remembered, or the next step would run into it again.
        self._stiffness = _MEMORY * self._stiffness + slopes @ slopes.swapaxes(1, 2)
        own = self._windows[:, 1]
        pushes = own[..., None] * (slopes @ found[0][..., None]).swapaxes(1, 2)

        residuals, slopes = self._in_time(varied)
        slopes = (self._windows.swapaxes(1, 2) @ slopes.reshape(len(own), 3, -1)).reshape(len(own), _WINDOW * SIZE, -1)
        blocks = (slopes @ slopes.swapaxes(1, 2)).reshape(-1, _WINDOW, SIZE, _WINDOW, SIZE)
        blocks += (own[:, :, None] * own[:, None])[:, :, None, :, None] * self._stiffness[:, None, :, None]
        pushes += (slopes @ residuals[..., None]).reshape(pushes.shape)

        normal = np.zeros((*states.shape, *states.shape))
        slope = self._follow * (states - self._task.sketch.states) + self._bending @ states / _ANGULAR_ACCELERATION**2
        for first, block, push in zip(self._firsts, self._weight * blocks, self._weight * pushes, strict=True):
            window = slice(first, first + _WINDOW)
            normal[window, :, window] += block
            slope[window] += push
        for part, scale in enumerate(_ANGULAR_ACCELERATION):
            normal[:, part, :, part] += self._bending / scale**2 + np.diag(self._follow[:, part])
        return normal, slope

    def _body(self, states: Reals, varied: bool) -> _Body:
        physique = self._task.sketch.physique
        posed = posed_at(physique, states, self._aims)
        ankles = (posed.lower_seen[..., LEGS, 0] - _FREE_ANKLE) * posed.aims[..., LEGS, LOOSE] / _ANKLE_SLACK
        positions = posed.joints[1]
        masses = point_masses(physique.body, positions.reshape(-1, *positions.shape[-2:]))
        limbs = posed.middles[..., LEGS, :], posed.ends[..., LEGS, :], posed.ends[..., ARMS, :]
        return _Body(
            faults=np.concatenate([faults(posed, self._task.field, varied), ankles], axis=-1),
            masses=masses.reshape(*states.shape[:-1], -1, 3),
            points=np.concatenate([posed.pelvis[..., None, :], *limbs], axis=-2),
            knees=limb.bend(physique.upper, physique.lower, length(posed.ends - posed.roots))[..., LEGS],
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
            np.maximum(length(accelerations) - _TOP_ACCELERATION, 0) / _OVER_ACCELERATION,
            np.maximum(speeds - _TOP_KNEE_SPEED, 0) / _OVER_KNEE_SPEED,
        )

    def _in_time(self, varied: _Body) -> tuple[Reals, Reals]:
        """The residuals that tie a sample to its neighbours, and their slopes, `[samples, 3, SIZE, terms]`."""
        body = _Body(*(part[0] for part in varied))
        masses, points, knees = (_by_neighbour(jacobian(part)) for part in varied[1:])
        arms, pulls = self._pulls(body.masses)
        wanted = SHARES @ wrenches(arms, pulls)
        whitened = whitening(self._edges, wanted)
        changes = SHARES @ wrenches(arms[:, None], masses * _SECOND_OF / (GRAVITY * self._step**2))
        changes[1, ..., 3:] += SHARES @ wrenches(masses[1], pulls[:, None])[..., 3:]

        easy, hard, quick = self._haste(body)
        points = points * _SECOND_OF / self._step**2
        along = unit(np.diff(body.points, 2, axis=0)) * (hard > 0)[..., None] / _OVER_ACCELERATION
        turning = np.sign(body.knees[2:] - body.knees[1:-1]) * (quick > 0) / (_OVER_KNEE_SPEED * self._step)
        slopes = (
            changes @ whitened.swapaxes(1, 2),
            (points / _EASY_ACCELERATION[:, None]).reshape(*points.shape[:3], -1),
            dot(points, along[:, None]),
            knees * np.array([0, -1, 1])[:, None, None, None] * turning[:, None],
        )
        residuals = (whitened @ wanted[..., None])[..., 0], easy, hard, quick
        return np.concatenate(residuals, axis=-1), np.concatenate(slopes, axis=-1).swapaxes(0, 1)


def _by_neighbour(values: Reals) -> Reals:
    """For each sample but the first and the last: at the one before it, at itself and at the one after."""
    return np.stack([values[:-2], values[1:-1], values[2:]])


def _cone_edges(bearings: tuple[Bearing, ...], times: Reals, origins: Reals) -> Reals:
    """`[times, edges, 6]`, filled up with zeros."""
    edges = []
    for bearing in bearings:
        during = (times > bearing.start - 1e-9) & (times < bearing.end + 1e-9)
        own = wrenches((bearing.points - origins)[:, :, None], bearing.forces)
        edges.append(own.reshape(len(times), -1, 6) * during[:, None, None])
    return np.concatenate(edges, axis=1)


def _solve_banded(normal: Reals, right: Reals, damping: Reals, free: Mask) -> Reals:
    """Block-tridiagonal solve (Thomas's algorithm) for the `free` parts. A block is as wide as the band."""
    matrix = normal.reshape(right.size, right.size)
    damped = np.broadcast_to(damping, right.shape).ravel()
    parts = np.flatnonzero(free)
    blocks = np.split(parts, np.flatnonzero(np.diff(parts // ((_WINDOW - 1) * SIZE))) + 1)
    solved = []
    carried = np.zeros((len(blocks[0]), len(blocks[0]) + 1))
    for own, following in zip(blocks, [*blocks[1:], parts[:0]], strict=True):
        block = matrix[np.ix_(own, own)] + np.diag(damped[own]) - carried[:, 1:]
        onward = matrix[np.ix_(own, following)]
        solved.append(np.linalg.solve(block, np.c_[right.ravel()[own] - carried[:, 0], onward]))
        carried = onward.T @ solved[-1]
    step = np.zeros(right.size)
    later = step[:0]
    for own, found in zip(blocks[::-1], solved[::-1], strict=True):
        later = step[own] = found[:, 0] - found[:, 1:] @ later
    return step.reshape(right.shape)
