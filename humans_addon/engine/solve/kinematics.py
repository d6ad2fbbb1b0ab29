"""From poses and the limbs' aims to every part's place and rotation matrix. Leading axes broadcast."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import limb
from ..maths.arrays import LEFT, Array, cross, dot, length, unit, vectors
from ..maths.signals import soft_positive
from .figure import SIGN, Figure
from .stance import BEND, FREE, HIPS, KNEE, NOD, NUDGE, PITCH, ROLL, SWIVEL, TILT, TWIST, YAW, Grasp

# A limb's aim is one vector, so that aims can be mixed.
POINT, HEADING, SLOPE, PIVOT, GIVE = slice(0, 3), 3, 4, slice(5, 8), 8
CARRIED, FREEDOM = slice(9, 12), 12  # where a free limb is, and how far it goes by that
KNEE_POINT, KNEELING = slice(13, 16), 16
LIFT, LOOSE = slice(17, 20), 20  # its arc, and how far it is from any hold

TOE_BEND = 0.9  # beyond this a foot rolls onto its tip
_STRAIGHTEST = 0.9985
_EASING = np.array([0.03, 0.03, 0.09, 0.09])  # how far short of straight a limb that holds nothing starts to slow
_FOLD = np.array([limb.ELBOW] * 2 + [limb.KNEE] * 2)
_MID_RANGE = np.array([[1.0, 0, 0]] * 2 + [[0.6, 0, -0.8]] * 2)  # a limb swings from here, so it never flips
_PALM_DOWN = np.array([[[0, 0, -1], [-sign, 0, 0], [0, sign, 0]] for sign in (1.0, -1.0)])


def aim(grasp: Grasp) -> Array:
    free, kneeling = grasp.kind == FREE, grasp.kind == KNEE
    held = (*grasp.point, grasp.yaw, grasp.pitch, *grasp.pivot, grasp.give)
    return np.array([*held, *grasp.point, free, *grasp.knee, kneeling, 0, 0, 0, free], float)


def aims_of(grasps: Sequence[Grasp]) -> Array:
    return np.array([aim(grasp) for grasp in grasps])


def rotation(roll: Array | float, pitch: Array | float, yaw: Array | float) -> Array:
    cr, sr, cp, sp, cy, sy = np.cos(roll), np.sin(roll), np.cos(pitch), np.sin(pitch), np.cos(yaw), np.sin(yaw)
    m = np.empty((*np.broadcast(roll, pitch, yaw).shape, 3, 3))
    m[..., 0, 0], m[..., 0, 1], m[..., 0, 2] = cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr
    m[..., 1, 0], m[..., 1, 1], m[..., 1, 2] = sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr
    m[..., 2, 0], m[..., 2, 1], m[..., 2, 2] = -sp, cp * sr, cp * cr
    return m


def turned(m: Array, v: Array) -> Array:
    return m[..., 0] * v[..., :1] + m[..., 1] * v[..., 1:2] + m[..., 2] * v[..., 2:]


def unturned(m: Array, v: Array) -> Array:
    return m[..., 0, :] * v[..., :1] + m[..., 1, :] * v[..., 1:2] + m[..., 2, :] * v[..., 2:]


def _frame(y: Array, z: Array) -> Array:
    return np.stack([cross(y, z), y, z], axis=-1)


def toe_bend(figure: Figure, tilt: Array) -> Array:
    return (tilt - soft_positive(tilt - TOE_BEND, 0.3)) * figure.has_toes


def ankles(figure: Figure, tilt: Array) -> Array:
    """[..., 2, 3] from the floor under each ball, in the foot's heading, as the heel rises."""
    over = tilt - toe_bend(figure, tilt)
    ball = vectors(-figure.toes, 0.0, figure.ankle_heights + figure.balls[:, 2])
    return vectors(figure.toes, 0.0, 0.0) + _pitched(ball, over) - _pitched(figure.balls, tilt)


def _pitched(v: Array, angle: Array) -> Array:
    cosine, sine = np.cos(angle), np.sin(angle)
    return vectors(v[..., 0] * cosine + v[..., 2] * sine, v[..., 1], v[..., 2] * cosine - v[..., 0] * sine)


@dataclass(eq=False)
class Posed:
    """Arrays about limbs have an axis of four before their vectors."""

    figure: Figure
    pose: Array
    aims: Array

    def __post_init__(self) -> None:
        self._pose_trunk()
        self._solve(self._targets())

    def _pose_trunk(self) -> None:
        figure, pose, at = self.figure, self.pose, self.figure.at
        # The roll is about the heading, so that it lifts a hip whether the body stands or is on all fours.
        self.pelvis = rotation(pose[..., ROLL], 0.0, pose[..., YAW]) @ rotation(0.0, pose[..., PITCH], 0.0)
        count = len(figure.spine)
        level = -0.7 * pose[..., ROLL] * np.exp(1j * pose[..., PITCH])  # the shoulders take little of it
        link = rotation(level.real / count, pose[..., BEND] / count, (pose[..., TWIST] + level.imag) / count)
        self.turns, self.places = [self.pelvis], [pose[..., HIPS] + self.pelvis @ (at[0] - figure.hips)]
        for parent, joint in zip((0, *figure.spine), figure.spine, strict=False):
            self.places.append(self.places[-1] + self.turns[-1] @ (at[joint] - at[parent]))
            self.turns.append(self.turns[-1] @ link)
        self.chest, self.chest_place = self.turns[-1], self.places[-1]
        nod = rotation(0.0, pose[..., NOD] / 2, 0.0)
        self.neck = self.chest @ nod
        nape = self.chest_place + self.chest @ (at[figure.nape] - at[figure.spine[-1]])
        self.places.append(nape + self.neck @ (at[figure.head] - at[figure.nape]))
        self.turns.append(self.neck @ nod)

    def _targets(self) -> Array:
        """Each wrist and ankle. On the way it finds the limbs' roots, since a shoulder goes with its hand."""
        figure, pose, aims = self.figure, self.pose, self.aims
        self.tilt = pose[..., TILT] * aims[..., GIVE]
        self._held = rotation(0.0, aims[..., SLOPE] + self.tilt, aims[..., HEADING])
        self._held[..., :2, :, :] = self._held[..., :2, :, :] @ _PALM_DOWN
        wrists = -turned(self._held[..., :2, :, :], aims[..., :2, PIVOT])
        feet = turned(rotation(0.0, aims[..., 2:, SLOPE], aims[..., 2:, HEADING]), ankles(figure, self.tilt[..., 2:]))
        held = aims[..., POINT] + np.concatenate([wrists, feet], axis=-2)

        chest, origin = self.chest[..., None, :, :], figure.at[figure.spine[-1]]
        shoulders = self.chest_place[..., None, :] + turned(chest, figure.roots[:2] - origin)
        hips = pose[..., None, HIPS] + turned(self.pelvis[..., None, :, :], figure.roots[2:] - figure.hips)
        self.roots = np.concatenate([shoulders, hips], axis=-2)
        carried = turned(rotation(0.0, 0.0, pose[..., None, YAW]), aims[..., CARRIED] * figure.lengths[:, None])
        targets = held + aims[..., FREEDOM, None] * (self.roots + carried - held) + aims[..., LIFT]
        if pose.shape[-1] > NUDGE.start:
            targets = targets + aims[..., LOOSE, None] * pose[..., NUDGE].reshape(*pose.shape[:-1], 4, 3)

        way = unturned(chest, targets[..., :2, :] - shoulders) / figure.lengths[0]
        way /= np.sqrt(0.3 + 0.7 * dot(way, way))[..., None]
        self.collars = rotation(SIGN[:2] * 0.11 * (1 + way[..., 2]) ** 2, 0.0, -SIGN[:2] * 0.2 * way[..., 0])
        arm = figure.roots[:2] - figure.collars
        self.roots[..., :2, :] += turned(chest, turned(self.collars, arm) - arm)
        return targets

    def _solve(self, targets: Array) -> None:
        figure = self.figure
        self.bases = np.stack([self.chest, self.chest, self.pelvis, self.pelvis], axis=-3)
        distance = np.maximum(length(targets - self.roots), 1e-6)
        self.extension, way = distance / figure.lengths, (targets - self.roots) / distance[..., None]
        reached = self.extension - soft_positive(self.extension - _STRAIGHTEST, 0.005 + self.aims[..., LOOSE] * _EASING)
        angle = limb.bend(figure.upper, figure.lower, reached * figure.lengths)
        lead = np.arctan2(figure.lower * np.sin(angle), figure.upper + figure.lower * np.cos(angle))
        seen = unturned(self.bases, way)
        halfway = (seen + _MID_RANGE) / np.maximum(1 + dot(seen, _MID_RANGE), 1e-6)[..., None]
        hinge, swivel = turned(self.bases, LEFT - seen[..., 1:2] * halfway), (-_FOLD * SIGN * self.pose[..., SWIVEL])
        self.hinges = hinge * np.cos(swivel)[..., None] + cross(way, hinge) * np.sin(swivel)[..., None]
        out = _FOLD[:, None] * cross(way, self.hinges)
        self.upper = way * np.cos(lead)[..., None] + out * np.sin(lead)[..., None]  # each bone's direction
        self.lower = way * np.cos(lead - angle)[..., None] + out * np.sin(lead - angle)[..., None]
        self.middles = self.roots + figure.upper[:, None] * self.upper
        self.ends = self.middles + figure.lower[:, None] * self.lower
        self.upper_turns, self.lower_turns = _frame(self.hinges, -self.upper), _frame(self.hinges, -self.lower)

    @cached_property
    def end_turns(self) -> Array:
        """A free hand goes with its forearm, and a free foot hangs from its shin."""
        hanging = self.lower_turns @ rotation(0.0, np.array([0, 0, 0.4, 0.4]), 0.0)
        mixed = self._held + self.aims[..., FREEDOM, None, None] * (hanging - self._held)
        z = unit(mixed[..., 2])
        return _frame(unit(cross(z, mixed[..., 0])), z)

    @property
    def kneecaps(self) -> Array:
        """[..., 2, 3] the point of each shin that it kneels on."""
        return self.middles[..., 2:, :] + self.lower_turns[..., 2:, :, :] @ (
            self.figure.kneecap * np.array([0.97, 0, 0.24])
        )

    @cached_property
    def spheres(self) -> Array:
        """[..., spheres, 3]"""
        limbs = (self.upper_turns, self.roots), (self.lower_turns, self.middles), (self.end_turns, self.ends)
        parts = [*zip(self.turns, self.places, strict=True)]
        parts += [(turns[..., i, :, :], places[..., i, :]) for turns, places in limbs for i in range(4)]
        found = np.empty((3, len(self.figure.parts), self.extension[..., 0].size))
        bounds = np.searchsorted(self.figure.parts, np.arange(len(parts) + 1))
        for (turn, place), first, last in zip(parts, bounds, bounds[1:], strict=False):
            found[:, first:last] = self.figure.centres[first:last] @ turn.reshape(-1, 3, 3).transpose(1, 2, 0)
            found[:, first:last] += place.reshape(-1, 3).T[:, None]
        return found.T.reshape(*self.extension.shape[:-1], -1, 3)
