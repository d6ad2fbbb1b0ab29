"""The residuals that tie evenly spaced poses to their neighbours: what the contacts cannot pay for, and haste.

They are of each pose but the first and the last, and depend on three poses: the one before, its own, and the one after.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..body.body import FEET
from ..body.colliders import TRUNK
from ..body.mass import GRAVITY, SHARES, point_masses
from ..maths import limb
from ..maths.arrays import UP, Reals, length, unit
from .posed import LEGS
from .slopes import Slopes
from .support import WIRE, whitening, wrenches

# The points that are followed: each limb's root, its elbow or knee, and its wrist or ankle; and then the head.
_LIMBS = np.append(np.tile(np.arange(4), 3), TRUNK)
_OUTER = slice(2, 12)
_WRENCH = 6  # terms
SECOND = np.array([1.0, -2.0, 1.0])
_FIRST = np.array([0.0, -1.0, 1.0])


class Endurance(NamedTuple):
    """What can just be put up with. Accelerations are m/s², by hips, elbows, knees, wrists and ankles."""

    easy_accelerations: tuple[float, ...]
    top_accelerations: tuple[float, ...]
    over_acceleration: float  # beyond those
    top_knee_speed: float  # radians a second
    over_knee_speed: float


class Linearised(NamedTuple):
    gradient: Reals  # [3, poses, SIZE] of half the cost
    slopes: Reals  # [3, poses, terms, SIZE] of the support and the haste
    bending: Reals  # [poses, SIZE, SIZE] against the second difference: near enough for the easy accelerations


class Dynamics:
    """`places` and `forces` are the edges of the contacts' cones, `[poses, edges, 3]`, filled up with zeros."""

    def __init__(
        self,
        varied: Slopes,
        step: float,
        endurance: Endurance,
        places: Reals,
        forces: Reals,
        wire: Reals | float = WIRE,
    ) -> None:
        """`wire` is what can just be put up with of a force that nothing gives: for all poses, or for each."""
        posed = varied.posed
        physique = posed.physique
        self._varied = varied
        self._step = step
        self._endurance = endurance
        self._points = np.concatenate([posed.roots, posed.middles, posed.ends, posed.head[..., None, :]], axis=-2)
        self._knees = limb.bend(physique.upper, physique.lower, length(posed.ends - posed.roots))[..., LEGS]
        self._accelerations = np.diff(self._points[0], 2, axis=0) / step**2
        self._speeds = np.diff(self._knees[0, 1:], axis=0) / step

        joints = [*physique.body.limb_joints.T.ravel(), physique.head]
        self._mixing = point_masses(physique.body, np.eye(len(physique.body.joints))[None, :, joints])[0]
        masses = self._mixing @ self._points[0, 1:-1]
        centre = (SHARES @ masses)[:, None]
        self._arms = masses - centre
        self._pulls = self._mixing @ self._accelerations / GRAVITY + UP
        wanted = SHARES @ wrenches(self._arms, self._pulls)
        self._wire = np.reshape(wire, (-1, 1, 1))
        self._whitening = WIRE / self._wire * whitening(WIRE / self._wire * wrenches(places - centre, forces), wanted)
        self.support = (self._whitening @ wanted[..., None])[..., 0]

    @property
    def unsupported(self) -> Reals:
        """In body weights."""
        return np.linalg.norm(self._wire**2 * (self.support[:, None] @ self._whitening), axis=(1, 2))

    @cached_property
    def haste(self) -> Reals:
        """Of the accelerations and the knees' speeds that are beyond their limits."""
        own = self._endurance
        hard = (length(self._accelerations[:, _OUTER]) - np.repeat(own.top_accelerations, 2)) / own.over_acceleration
        quick = (np.abs(self._speeds) - own.top_knee_speed) / own.over_knee_speed
        return np.maximum(np.concatenate([hard, quick], axis=-1), 0)

    @property
    def residuals(self) -> Reals:
        easy = self._accelerations[:, _OUTER] / self._easy
        return np.concatenate([self.support, easy.reshape(len(easy), -1), self.haste], axis=-1)

    def linearised(self) -> Linearised:
        own = self._endurance
        count = len(self._speeds)
        moves = self._varied.of(self._points.reshape(*self._points.shape[:2], -1), _LIMBS.repeat(3)).swapaxes(1, 2)
        outer = moves.reshape(len(moves), -1, 3, moves.shape[-1])[:, _OUTER]
        knees = self._varied.of(self._knees, np.array(FEET)).swapaxes(1, 2)
        pulling, turning = self._support_slopes()

        # Few terms of haste count in any one pose, so those move up to the first places.
        poses, terms = np.nonzero(self.haste)
        places = _WRENCH + np.arange(len(poses)) - np.searchsorted(poses, poses)
        values = np.zeros((count, places.max(initial=_WRENCH - 1) + 1))
        values[:, :_WRENCH] = self.support
        values[poses, places] = self.haste[poses, terms]
        is_hard = terms < outer.shape[1]
        hard, points = poses[is_hard], terms[is_hard]
        quick, sides = poses[~is_hard], terms[~is_hard] - outer.shape[1]
        ways = unit(self._accelerations[:, _OUTER][hard, points])[:, None] / own.over_acceleration
        signs = np.sign(self._speeds[quick, sides, None]) / (own.over_knee_speed * self._step)

        easy = (outer / self._easy[..., None]).reshape(len(moves), -1, moves.shape[-1]) / self._step**2
        uneasy = (self._accelerations[:, _OUTER] / self._easy).reshape(count, 1, -1)
        slopes = np.zeros((3, *values.shape, moves.shape[-1]))
        gradient = np.zeros((3, count, moves.shape[-1]))
        for shift, (found, factor) in enumerate(zip(slopes, SECOND / self._step**2, strict=True)):
            rows = slice(shift, shift + count)
            found[:, :_WRENCH] = (factor * pulling + turning * (shift == 1)) @ moves[rows]
            found[hard, places[is_hard]] = factor * (ways @ outer[hard + shift, points])[:, 0]
            found[quick, places[~is_hard]] = _FIRST[shift] * signs * knees[quick + shift, sides]
            gradient[shift] = (values[:, None] @ found + SECOND[shift] * uneasy @ easy[rows])[:, 0]
        return Linearised(gradient, slopes, easy[1:-1].swapaxes(1, 2) @ easy[1:-1])

    @property
    def _easy(self) -> Reals:
        return np.repeat(self._endurance.easy_accelerations, 2)[:, None]

    def _support_slopes(self) -> list[Reals]:
        """By the points' accelerations, and by their places."""
        weights = (SHARES[:, None] * self._mixing).T  # [points, segments]
        shares = weights.sum(1)[:, None, None]
        pulling = shares / GRAVITY * wrenches((weights @ self._arms)[:, :, None] / shares, np.eye(3))
        turning = wrenches(np.eye(3), (weights @ self._pulls)[:, :, None]) * [0, 0, 0, 1, 1, 1]
        return [self._whitening @ part.reshape(len(part), -1, _WRENCH).swapaxes(1, 2) for part in (pulling, turning)]
