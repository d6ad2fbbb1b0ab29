"""The last word on a performance: its bones and its skin against the exact meshes, its haste and its weight."""

from typing import NamedTuple

import numpy as np

from ....body.body import FINGERS, HANDS
from ....body.colliders import TRUNK
from ....body.joint_limits import EXTENSION
from ....body.kinematics import absolute_rotations, joint_positions
from ....body.skin import Skin
from ....maths import quaternion
from ....maths.arrays import Mask, Reals, length
from ....maths.signals import blur, mix
from ....scene.solids import Solids
from ....solve.posed import LEGS, LOOSE, Posed
from ....solve.stance import HIPS
from .joins import JOIN
from .performance import Performance

SOUND = 1.0
_RATE = 40  # poses a second
_CHUNK = 20  # of those, that are cast against the same triangles

# What is just sound.
_STRAIGHTEST, _OVERREACH = 0.9935, 0.006  # shares of a limb's length
_OVERFOLD = 0.02  # beyond its range
_DEEPEST = 0.022  # metres of skin past a surface
_JERKIEST = np.array([130, 130, 68, 68])  # m/s² of each elbow and knee
_LEGS_APART, _ALONG = 0.054, np.linspace(0, 1, 7)[:, None, None, None]  # metres between them, at these shares of a bone
_QUICKEST_TURN = 30.0  # radians a second of a bone
_UNSUPPORTED, _WEIGHED = 0.12, 0.25  # body weights, and the seconds on either side over which they are averaged

# The most that each kind of flaw counts.
_WORST_JERK = 2.0
_WORST_DEPTH = 3.5
_BONE_THROUGH = 10.0

_SPREAD = 500  # points all over the skin, beside its outline
_PADDING = 0.004  # metres, for the skin between those points
_GRIPPING = 0.01  # that a hand may sink deeper
_SLIGHT = 0.002
_NEAR = 0.02  # metres from a collider to a surface, within which its bone's skin is looked at


class Flaw(NamedTuple):
    size: float  # over `SOUND` it would show
    time: float
    hips: Reals


class SkinHits(NamedTuple):
    """Where skin goes through a surface."""

    times: Reals
    points: Reals
    depths: Reals

    def only(self, kept: Mask) -> "SkinHits":
        return SkinHits(*(part[kept] for part in self))


_NO_HITS = SkinHits(np.empty(0), np.empty((0, 3)), np.empty(0))


def worst_flaw(performance: Performance, hits: SkinHits) -> Flaw:
    times = _times(performance)
    posed = performance.at(times, exact=False)
    depths = np.zeros(len(times))
    np.maximum.at(depths, np.searchsorted(times, hits.times), hits.depths)
    if not len(posed.physique.body.skin):
        depths = _collider_depths(performance, posed).max(1)
    wire = blur(performance.unsupported, round(_WEIGHED / performance.times[1]))
    flaws = (
        _strains(posed),
        np.minimum(_LEGS_APART / _between_the_legs(posed), _WORST_JERK),
        np.minimum(depths / _DEEPEST, _WORST_DEPTH),
        np.minimum(np.interp(times, performance.times, wire) / _UNSUPPORTED, _WORST_JERK),
    )
    sizes = np.max(flaws, axis=0) + _BONE_THROUGH * _pierced(performance.site.solids, posed)
    worst = sizes.argmax()
    return Flaw(float(sizes[worst]), float(times[worst]), posed.pose[worst, HIPS])


def skin_hits(performance: Performance, known: SkinHits = _NO_HITS, changed: Mask | None = None) -> SkinHits:
    """All of them; or else those that are `known`, with a new look where the poses have `changed`."""
    times = _times(performance)
    if changed is None:
        return _skin_hits(performance, times)
    again = times[np.interp(times, performance.times, changed) > 0]
    pairs = zip(known.only(~np.isin(known.times, again)), _skin_hits(performance, again), strict=True)
    return SkinHits(*map(np.concatenate, pairs))


def _skin_hits(performance: Performance, times: Reals) -> SkinHits:
    """Each point is seen from its joint. Fingers are left out, as they close on their holds by themselves."""
    site = performance.site
    body = site.physique.body
    if not len(body.skin) or not len(times):
        return _NO_HITS
    posed = performance.at(times, exact=False)
    skin = Skin(body)
    points = np.union1d(skin.outline, np.arange(0, len(body.skin), 1 + len(body.skin) // _SPREAD))
    points = points[np.array([joint.segment not in FINGERS for joint in body.joints])[body.skin_joints[points]]]
    rotations = absolute_rotations(body, posed.local())
    positions = joint_positions(body, posed.pelvis, rotations)
    colliders = site.physique.colliders
    neutral = body.neutral[colliders.joints] + colliders.centres
    outside = length(body.skin[points, None] - neutral) - colliders.radii
    spheres = outside.argmin(1)
    room = site.distances.at(posed.spheres)[0] - colliders.radii
    bones, firsts = np.unique(colliders.joints, return_index=True)
    order = firsts.argsort()
    by_bone = np.minimum.reduceat(room, firsts[order], axis=1)[:, order.argsort()]
    near = by_bone[:, np.searchsorted(bones, colliders.joints[spheres])] < _NEAR + outside.min(1).clip(0)
    ends = skin.padded(_PADDING).posed(rotations, positions, points)
    anchors = np.array([joint.parent if joint.segment == "toe" else index for index, joint in enumerate(body.joints)])
    starts = positions[:, anchors[body.skin_joints[points]]]
    depths = np.zeros(near.shape)
    for first in range(0, len(times), _CHUNK):
        site.tick()
        part = slice(first, first + _CHUNK)
        if (close := near[part]).any():
            depths[part][close] = site.solids.penetration(starts[part][close], ends[part][close])[0]
    depths -= _PADDING + _GRIPPING * np.isin(body.skin_joints[points], body.limb_joints[HANDS, 2])
    if not (inside := depths > _SLIGHT).any():
        return _NO_HITS
    starts, ends = starts[inside], ends[inside]
    return SkinHits(
        times[np.nonzero(inside)[0]], mix(starts, ends, site.solids.cast(starts, ends)[:, None]), depths[inside]
    )


def _times(performance: Performance) -> Reals:
    """Nearer to either end, the pose is mostly the gait's."""
    return np.arange(JOIN / 2, performance.schedule.seconds - JOIN / 2, 1 / _RATE)


def _strains(posed: Posed) -> Reals:
    """Of limbs that are torn from their holds, fold so flat that they spin, or jerk."""
    torn = np.where(posed.aims[..., LOOSE] == 0, posed.extension - _STRAIGHTEST, 0) / _OVERREACH
    strains = np.maximum(torn, -EXTENSION.excess(posed.extension) / _OVERFOLD).max(1)
    jerks = length(np.diff(posed.middles, 2, axis=0)) * _RATE**2 / _JERKIEST
    turns = np.concatenate([posed.upper_turns, posed.end_turns], axis=1)
    spins = quaternion.apart(turns[1:-1], turns[2:]) * _RATE / _QUICKEST_TURN
    strains[1:-1] = np.maximum(strains[1:-1], np.minimum(np.maximum(jerks.max(1), spins.max(1)), _WORST_JERK))
    return strains


def _between_the_legs(posed: Posed) -> Reals:
    """From one shin and foot to the other, along their middles."""
    balls = posed.ends[:, LEGS] + quaternion.rotate(posed.end_turns[:, LEGS], posed.physique.body.balls)
    lines = mix(posed.middles[:, LEGS], posed.ends[:, LEGS], _ALONG), mix(posed.ends[:, LEGS], balls, _ALONG[::2])
    left, right = np.moveaxis(np.concatenate(lines), 2, 0)
    return length(left[:, None] - right).min((0, 1))


def _collider_depths(performance: Performance, posed: Posed) -> Reals:
    colliders = posed.physique.colliders
    held = np.where(colliders.limbs == TRUNK, 0, 1 - posed.aims[:, colliders.limbs, LOOSE])
    return colliders.radii - colliders.gives * held - performance.site.distances.at(posed.spheres)[0]


def _pierced(solids: Solids, posed: Posed) -> Reals:
    """Whether a bone passes through a surface."""
    starts = np.concatenate([posed.pelvis[:, None], posed.roots, posed.middles], axis=1)
    ends = np.concatenate([posed.head[:, None], posed.middles, posed.ends], axis=1)
    chunks = (slice(first, first + _CHUNK) for first in range(0, len(starts), _CHUNK))
    return np.concatenate([np.isfinite(solids.cast(starts[chunk], ends[chunk])).any(1) for chunk in chunks])
