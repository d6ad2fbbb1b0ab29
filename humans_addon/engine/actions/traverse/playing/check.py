"""The last word on a performance: its bones and its skin against the exact meshes."""

from typing import NamedTuple

import numpy as np

from ....body.body import HANDS
from ....body.colliders import TRUNK
from ....body.joint_limits import EXTENSION
from ....maths import quaternion
from ....maths.arrays import Array, length
from ....scene.solids import Solids
from ....solve.posed import LOOSE, Posed
from ....solve.stance import HIPS
from .motion import motion_of
from .refine import Performance

SOUND = 1.0
_RATE = 30  # poses a second
_CHUNK = 15  # of those, whose bones are cast at once

# What is just sound.
_STRAIGHTEST, _OVERREACH = 0.9935, 0.006  # shares of a limb's length
_OVERFOLD = 0.02  # beyond its range
_DEEPEST = 0.022  # metres of skin past a surface
_JERKIEST = np.array([130, 130, 65, 65])  # m/s² of each elbow and knee

# The most that each kind of flaw counts.
_WORST_JERK = 2.0
_WORST_DEPTH = 3.5
_BONE_THROUGH = 10.0

_SUSPECTS = 24  # the frames on which the skin itself is looked at
_PROBES = 900  # points of it
_NEAR = 0.08  # metres from a surface, within which one of those is worth a ray
_OPENING = 0.6  # the looseness of a hand whose fingers are widest


class Flaw(NamedTuple):
    size: float  # over `SOUND` it would show
    time: float
    hips: Array


def worst_flaw(performance: Performance) -> Flaw:
    times = np.arange(0, performance.schedule.times[-1], 1 / _RATE)
    posed = performance.at(times)
    depths = np.minimum(_depths(performance, posed, times) / _DEEPEST, _WORST_DEPTH)
    flaws = np.maximum(_strains(posed), depths) + _BONE_THROUGH * _pierced(performance.site.solids, posed)
    worst = flaws.argmax()
    return Flaw(float(flaws[worst]), float(times[worst]), posed.pose[worst, HIPS])


def _strains(posed: Posed) -> Array:
    """Of limbs that are torn from their holds, fold so flat that they spin, or jerk."""
    torn = np.where(posed.aims[..., LOOSE] == 0, posed.extension - _STRAIGHTEST, 0) / _OVERREACH
    strains = np.maximum(torn, -EXTENSION.excess(posed.extension) / _OVERFOLD).max(1)
    jerks = length(np.diff(posed.middles, 2, axis=0)) * _RATE**2 / _JERKIEST
    strains[1:-1] = np.maximum(strains[1:-1], np.minimum(jerks.max(1), _WORST_JERK))
    return strains


def _depths(performance: Performance, posed: Posed, times: Array) -> Array:
    """Metres into the meshes: of the colliders, or of the skin where there is one."""
    physique = posed.physique
    loose = posed.aims[..., LOOSE]
    colliders = physique.colliders
    radii = colliders.radii - colliders.gives * np.where(colliders.limbs == TRUNK, 0, 1 - loose[:, colliders.limbs])
    depths = (radii - performance.site.distances.at(posed.spheres)[0]).max(1)
    if not len(physique.body.skin):
        return depths
    opening = np.diff(loose[:, HANDS] > _OPENING, axis=0).any(1)  # open fingers reach beyond their spheres
    suspects = np.union1d(np.argsort(-depths, kind="stable")[:_SUSPECTS], np.flatnonzero(opening))
    depths = np.zeros_like(depths)
    depths[suspects] = _skin_depths(performance, times[suspects])
    return depths


def _pierced(solids: Solids, posed: Posed) -> Array:
    """Whether a bone passes through a surface."""
    starts = np.concatenate([posed.pelvis[:, None], posed.roots, posed.middles], axis=1)
    ends = np.concatenate([posed.head[:, None], posed.middles, posed.ends], axis=1)
    chunks = (slice(first, first + _CHUNK) for first in range(0, len(starts), _CHUNK))
    return np.concatenate([np.isfinite(solids.cast(starts[chunk], ends[chunk])).any(1) for chunk in chunks])


def _skin_depths(performance: Performance, times: Array) -> list[float]:
    """How far any of the skin, seen from its joint, lies behind a surface."""
    site = performance.site
    physique = performance.site.physique
    body = physique.body
    motion = motion_of(performance, times * physique.original.tempo, 0.0)
    probes = slice(None, None, 1 + len(body.skin) // _PROBES)
    joints = body.skin_joints[probes]
    starts = motion.positions[:, joints] / physique.original.size
    ways = quaternion.rotate(motion.rotations[:, joints], body.skin[probes] - body.neutral[joints])
    near = site.distances.at(starts + ways)[0] < _NEAR
    depths = []
    for start, way, close in zip(starts, ways, near, strict=True):
        site.tick()
        behind = site.solids.penetration(start[close], (start + way)[close])[0] if close.any() else 0.0
        depths.append(float(np.max(behind)))
    return depths
