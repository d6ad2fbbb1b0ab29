"""Where a performance's skin goes into the meshes, or into the body itself. The colliders only stand for that skin."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ....body.body import FINGERS, HANDS, SIDES
from ....body.kinematics import absolute_rotations, joint_positions
from ....body.skin import FLESH_GIVES, KEPT_APART, Skin
from ....maths.arrays import Indices, Mask, Reals, length, unit
from ....maths.signals import mix
from ....solve.posed import GIVE, LOOSE, Posed
from ..site import Site
from .fingers import pose_fingers
from .performance import Performance

MESH = -1  # in place of a joint
CHUNK = 20  # poses that are cast against the same triangles

_SPREAD = 500  # points all over the skin, beside its outline
_ON_THE_LOWER_LIMBS = 220  # more
_FEW = 4  # of the fingers' outline, one point in so many is looked at
_SELDOM = 3  # and of the looks at a point that is nearly still
_LEGS = [f"{part}.{side}" for part in ("thigh", "shin", "foot") for side in SIDES]
# Metres.
_STILL = 0.012  # that such a point may move between two of them
_PADDING = 0.004  # for the skin between those points
_GRIPPING = 0.01  # that a hand may sink deeper
_BRUSHING = 0.01  # and a finger
_OPEN, _CLOSED = 0.008, 0.02  # that one may be nearer to the body than it seems: off a hold, and round one
_SLIGHT = 0.002
_NEAR = 0.02  # from a collider to a surface, within which its bone's skin is looked at
_NEAR_ITSELF = 0.1  # and likewise to another collider


class Hits(NamedTuple):
    times: Reals
    points: Reals  # where the skin enters a mesh, or its deepest point in the body
    depths: Reals
    joints: Indices  # whose skin it is
    others: Indices  # whose skin it is in; or `MESH`

    def only(self, kept: Mask) -> "Hits":
        return Hits._make(part[kept] for part in self)


NO_HITS = Hits(np.empty(0), np.empty((0, 3)), np.empty(0), np.empty(0, int), np.empty(0, int))


class Probes:
    """The points of a body's skin that are looked at."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._body = site.physique.body
        self._colliders = site.physique.colliders
        self._skin = Skin(self._body)
        self.flesh = FLESH_GIVES * self._body.height

    def hits(self, performance: Performance, known: Hits = NO_HITS, changed: Mask | None = None) -> Hits:
        """All of them; or else those that are `known`, with a new look where the poses have `changed`."""
        times = performance.looks
        if changed is not None:
            times = times[np.interp(times, performance.times, changed) > 0]
        if not len(self._body.skin) or not len(times):
            return known
        posed = performance.at(times, exact=False)
        pose_fingers(performance, posed, times, local := posed.local(), closing=False)
        rotations = absolute_rotations(self._body, local)
        seen = times, posed, rotations, joint_positions(self._body, posed.pelvis, rotations)
        parts = known.only(~np.isin(known.times, times)), *self._in_meshes(*seen), *self._in_itself(*seen)
        return Hits(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def _is_finger(self) -> Mask:
        """For each point."""
        return np.array([joint.segment in FINGERS for joint in self._body.joints])[self._body.skin_joints]

    @cached_property
    def _lower_limbs(self) -> Indices:
        return self._skin.points(("shin.L", "shin.R", "forearm.L", "forearm.R"))

    @cached_property
    def _points(self) -> Indices:
        count = len(self._body.skin)
        points = np.union1d(self._skin.outline, np.arange(0, count, 1 + count // _SPREAD))
        lower = self._lower_limbs[:: 1 + len(self._lower_limbs) // _ON_THE_LOWER_LIMBS]
        return np.union1d(self._thinned(points), lower)

    @cached_property
    def _outside(self) -> Reals:
        """`[points, colliders]` how far each lies outside each."""
        neutral = self._body.neutral[self._colliders.joints] + self._colliders.centres
        return length(self._body.skin[self._points, None] - neutral) - self._colliders.radii

    @cached_property
    def _padded(self) -> Skin:
        """A rung that only grazes a shin parts its knee from its ankle, so shins are thicker, and forearms too."""
        body = self._skin.padded(_PADDING).body
        offsets = body.skin[self._lower_limbs] - body.neutral[body.skin_joints[self._lower_limbs]]
        body.skin[self._lower_limbs] += _PADDING * unit(offsets * [1, 1, 0])
        return Skin(body)

    def _thinned(self, points: Indices) -> Indices:
        return points[~self._is_finger[points] | (np.arange(len(points)) % _FEW == 0)]

    def _in_meshes(self, times: Reals, posed: Posed, rotations: Reals, positions: Reals) -> Iterator[Hits]:
        """Each point is seen from its joint. Fingers count only on their way to or from a bar, as they fit a hold."""
        site, body, colliders = self._site, self._body, self._colliders
        room = site.distances.at(posed.spheres)[0] - colliders.radii
        bones, firsts = np.unique(colliders.joints, return_index=True)
        order = firsts.argsort()
        by_bone = np.minimum.reduceat(room, firsts[order], axis=1)[:, order.argsort()]
        near = by_bone[:, np.searchsorted(bones, colliders.joints[self._outside.argmin(1)])]
        near = near < _NEAR + self._outside.min(1).clip(0)
        joints = body.skin_joints[self._points]
        fingers = self._is_finger[self._points]
        hands = np.array([joint.side == SIDES[1] for joint in body.joints], int)[joints]
        near &= ~fingers | ((posed.aims[:, hands, LOOSE] > 0) & (posed.aims[:, hands, GIVE] > 1 / 2))
        anchors = np.array([each.parent if each.segment == "toe" else index for index, each in enumerate(body.joints)])
        allowed = _PADDING + _GRIPPING * np.isin(joints, body.limb_joints[HANDS, 2]) + _BRUSHING * fingers
        allowed = allowed + _PADDING * np.isin(self._points, self._lower_limbs)
        skin = self._padded.posed(rotations, positions, self._points)
        strides = np.cumsum(length(np.diff(skin, axis=0, prepend=skin[:1])), axis=0) // _STILL
        near &= (np.diff(strides, axis=0, prepend=0) > 0) | (np.arange(len(times)) % _SELDOM == 0)[:, None]
        is_low = np.isin(self._skin.limbs[joints], _LEGS)  # a smaller box has fewer triangles
        for first, half in product(range(0, len(times), 2 * CHUNK), (is_low, ~is_low)):
            site.tick()
            poses, points = np.nonzero(near[first : first + 2 * CHUNK] & half)
            if not len(poses):
                continue
            poses += first
            starts, ends = positions[poses, anchors[joints[points]]], skin[poses, points]
            depths = site.solids.penetration(starts, ends)[0] - allowed[points]
            if len(deep := np.flatnonzero(depths > _SLIGHT)):
                entries = mix(starts[deep], ends[deep], site.solids.cast(starts[deep], ends[deep])[:, None])
                yield Hits(times[poses[deep]], entries, depths[deep], joints[points[deep]], np.full(len(deep), MESH))

    def _in_itself(self, times: Reals, posed: Posed, rotations: Reals, positions: Reals) -> Iterator[Hits]:
        """The deepest point in each pose, for each two parts that are to keep apart."""
        skin, colliders = self._skin, self._colliders
        parts = skin.limbs[colliders.joints]
        for limbs, others in ((limbs, others) for others, groups in KEPT_APART.items() for limbs in groups):
            points, solid = self._thinned(skin.points(limbs, skin.outline)), skin.solid_joints(others)
            if not len(points) or not solid:
                continue
            a, b = (np.flatnonzero(np.isin(parts, names))[::2] for names in (limbs, others))
            gaps = length(posed.spheres[:, a, None] - posed.spheres[:, None, b]) - colliders.radii[b]
            poses = np.flatnonzero((gaps - colliders.radii[a, None]).min((1, 2)) < _NEAR_ITSELF)
            if not len(poses):
                continue
            places = skin.posed(rotations, positions, points, poses)
            depths = skin.hulls(rotations[poses], positions[poses], solid).depths(places, near=_CLOSED)
            hand = int(self._body.joints[self._body.skin_joints[points[0]]].side == SIDES[1])
            curling = mix(_CLOSED, _OPEN, posed.aims[poses, hand, LOOSE])
            depths += np.where(self._is_finger[points], curling[:, None, None], _PADDING)
            hulls, deepest = np.divmod(depths.reshape(len(poses), -1).argmax(1), len(points))
            rows = np.arange(len(poses))
            joints = self._body.skin_joints[points[deepest]], np.array(solid)[hulls]
            found = Hits(times[poses], places[rows, deepest], depths[rows, hulls, deepest], *joints)
            yield found.only(found.depths > _SLIGHT)
