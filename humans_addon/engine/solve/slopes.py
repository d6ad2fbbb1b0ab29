"""Derivatives of many poses in motion, by forward differences.

No limb moves another, so one variation changes the same part of all four. And only the colliders that touch something
are varied at all.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..body.body import HANDS
from ..body.colliders import TRUNK
from ..body.physique import Physique
from ..maths import quaternion
from ..maths.arrays import Indices, Reals, dot, length, unit
from ..scene.distance import DistanceField
from .limits import OVERLAP, OWNERS, SINKING, SQUEEZE, clearances, within_the_body
from .posed import FREEDOM, LOOSE, Posed
from .settle import TINY, jacobian
from .stance import SWIVEL

# For each part of a pose: the variation that changes it, and its limb.
_OF_THE_TRUNK = SWIVEL.start
_VARIATION = np.concatenate([np.arange(_OF_THE_TRUNK), _OF_THE_TRUNK + np.array([0] * 4 + [1] * 4 + [2, 3, 4] * 4)])
_LIMB = np.concatenate([np.full(_OF_THE_TRUNK, -1), np.tile(np.arange(4), 2), np.repeat(np.arange(4), 3)])
_STRAIGHTEST = np.array([0.975, 0.975, 0.972, 0.972])  # shares of the length of a limb that holds
_TORN = 0.003  # any more, and it would slide
_NEAR_A_HOLD = 0.9  # less loose, or between two holds, a limb keeps some slack, or it would snap straight
_SLACK = np.array([0.028, 0.028, 0.012, 0.012])
_FOLDED, _OVERFOLD = 0.33, 0.011  # any flatter, and it would spin
_QUICK, _NEAR = 0.05, 0.14  # metres from pose to pose, and from a surface: a rung may then pass unseen
_ON_THE_WAY = np.array([0.25, 0.5, 0.75])
_WORSE = 0.002  # metres
_STRICTER, _PRESSING = 1.4, 0.6 * OVERLAP  # a body in motion has room to do better than a stance
_ARM_ROOM = 1.08  # times their radii, that an arm keeps from another limb
_CHANGES = TINY * (np.arange(-1, _VARIATION.max() + 1)[:, None] == _VARIATION)


class Faults(NamedTuple):
    """Only those that the poses have."""

    poses: Indices
    values: Reals
    slopes: Reals  # [faults, SIZE]

    def times(self, factor: Reals | float) -> "Faults":
        return Faults(self.poses, self.values * factor, (self.slopes.T * factor).T)


class Slopes:
    """Of `[poses, SIZE]`. `posed` has them first along one more axis, and then their variations."""

    def __init__(
        self,
        physique: Physique,
        poses: Reals,
        aims: Reals,
        posing: Callable[[Physique, Reals, Reals], Posed] = Posed,
        varied: bool = True,
    ) -> None:
        """Unless they are `varied`, every slope has no parts, and only the values are worked out."""
        self.posed = posing(physique, poses + _CHANGES[: None if varied else 1, None], aims)
        self._parts = slice(None if varied else 0)

    def of(self, values: Reals, limbs: Indices) -> Reals:
        """`[poses, SIZE, terms]` from `[variations, poses, terms]`, each of which moves with one limb or the trunk."""
        slopes = np.ascontiguousarray(jacobian(values)).take(_VARIATION[self._parts], axis=1)
        slopes *= _moves(limbs).T[self._parts]
        return slopes

    def faults(
        self, field: DistanceField, margins: Reals, slack: Reals | float = 0.0, *others: Faults
    ) -> tuple[Reals, Reals]:
        """Each pose's faults and their slopes, as `by_pose` gives them.

        `slack`, by pose and limb, is how much further than usual each keeps from being straight or folded flat.
        """
        own = within_the_body(self.posed)
        torn = self._torn() + slack / _TORN
        folded = (self.posed.extension - _FOLDED - slack) / _OVERFOLD
        own[..., :4] = np.select([torn[0] > 0, folded[0] < 0], [torn, folded], own[..., :4])
        collisions = self.sinking(field, margins).times(_STRICTER), self.overlaps(_ARM_ROOM)
        return by_pose(own.shape[1], [self.found(own, OWNERS), *collisions, *others])

    def found(self, values: Reals, limbs: Indices) -> Faults:
        """Among values as `of` takes them."""
        poses, terms = np.nonzero(values[0])
        return Faults(poses, values[0, poses, terms], self.sparse(values[:, poses, terms], limbs[terms]))

    def sinking(self, field: DistanceField, margins: Reals) -> Faults:
        """The poses follow each other, and each answers for what happens halfway to its neighbours.

        The colliders are larger by their `margins`, `[poses, spheres]`.
        """
        gaps, gradients = swept(field, self._centres)
        depths = clearances(self.posed).reshape(-1, *gaps.shape)[0] + margins - gaps
        poses, spheres = touching = np.nonzero(depths > 0)
        return Faults(poses, depths[touching] / SINKING, self._along(poses, spheres, -gradients[touching] / SINKING))

    def overlaps(self, arm_room: float = SQUEEZE) -> Faults:
        """An arm and another limb keep `arm_room` times their radii apart."""
        colliders = self.posed.physique.colliders
        a, b = colliders.pairs
        is_an_arm = np.isin(colliders.limbs[colliders.pairs], HANDS).any(0) & (colliders.limbs[a] != TRUNK)
        least = np.where(is_an_arm, arm_room, SQUEEZE) * (colliders.radii[a] + colliders.radii[b])
        return self.too_close(colliders.pairs, least)

    def too_close(self, colliders: Indices, least: Reals) -> Faults:
        """`[2, pairs]` colliders keep their centres `least` apart: in all poses, or by pose."""
        a, b = colliders
        between = self._centres[:, a] - self._centres[:, b]
        depths = least - length(between)
        poses, pairs = meeting = np.nonzero(depths > 0)
        way = unit(between[meeting]) / _PRESSING
        slopes = self._along(poses, b[pairs], way) - self._along(poses, a[pairs], way)
        return Faults(poses, depths[meeting] / _PRESSING, slopes)

    @cached_property
    def _centres(self) -> Reals:
        return self.posed.physique.colliders.placed(*(part[0] for part in self.posed.joints))

    def sparse(self, values: Reals, limbs: Indices) -> Reals:
        """`[terms, SIZE]` from `[variations, terms]`."""
        return jacobian(values)[:, _VARIATION[self._parts]] * _moves(limbs)[:, self._parts]

    def _torn(self) -> Reals:
        """How far each limb is beyond its reach from a hold that it has in this pose or in the next, either way."""
        posed = self.posed
        loose = posed.aims[..., LOOSE]
        holding = loose == 0
        torn = np.where(
            (loose < _NEAR_A_HOLD) | (posed.aims[..., FREEDOM] == 0), posed.extension + _SLACK * ~holding, 0
        )
        for own, other in ((slice(-1), slice(1, None)), (slice(1, None), slice(-1))):
            spans = length(posed.ends[0, other] - posed.roots[:, own]) / posed.physique.lengths
            torn[:, own] = np.where(
                holding[other] & ~holding[own], np.maximum(spans + _SLACK, torn[:, own]), torn[:, own]
            )
        return (torn - _STRAIGHTEST) / _TORN

    def _along(self, poses: Indices, spheres: Indices, ways: Reals) -> Reals:
        """`[spheres, SIZE]` how fast each of these goes its way."""
        colliders = self.posed.physique.colliders
        rotations, positions = (part[:, poses, colliders.joints[spheres]] for part in self.posed.joints)
        centres = positions + quaternion.rotate(rotations, colliders.centres[spheres])
        return self.sparse(dot(centres, ways), colliders.limbs[spheres])


def swept(field: DistanceField, centres: Reals) -> tuple[Reals, Reals]:
    """`DistanceField.at` for `[poses, spheres, 3]`; for a quick one, at the worst of a few places on its way."""
    gaps, gradients = field.at(centres)
    ways = np.diff(centres, axis=0)
    strides = length(ways)
    poses, spheres = np.nonzero((strides > _QUICK) & (np.minimum(gaps[1:], gaps[:-1]) < _NEAR))
    if len(poses):
        found, slopes = field.at(centres[poses, spheres] + _ON_THE_WAY[:, None, None] * ways[poses, spheres])
        ends = np.minimum(gaps[poses, spheres], gaps[poses + 1, spheres]) - _WORSE
        for share, gap, slope in zip(_ON_THE_WAY, found, slopes, strict=True):
            for later in (0, 1)[int(share > 0.5) : 1 + int(share >= 0.5)]:
                worse = gap < np.minimum(ends, gaps[poses + later, spheres])
                place = poses[worse] + later, spheres[worse]
                gaps[place], gradients[place] = gap[worse], slope[worse]
    return gaps, gradients


def _moves(limbs: Indices) -> Reals:
    """`[limbs, SIZE]` whether each part of a pose moves that limb."""
    return (_LIMB < 0) | (limbs[:, None] == _LIMB)


def by_pose(count: int, faults: Sequence[Faults]) -> tuple[Reals, Reals]:
    """`[poses, terms]` filled up with zeros, and their slopes `[poses, terms, SIZE]`."""
    poses, values, slopes = map(np.concatenate, zip(*faults, strict=True))
    order = np.argsort(poses, kind="stable")
    poses = poses[order]
    ranks = np.arange(len(poses)) - np.searchsorted(poses, poses)
    found = np.zeros((count, ranks.max(initial=0) + 1, 1 + slopes.shape[1]))
    found[poses, ranks] = np.column_stack([values, slopes])[order]
    return found[..., 0], found[..., 1:]
