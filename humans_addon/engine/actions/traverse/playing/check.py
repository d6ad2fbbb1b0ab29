"""The last word on a performance: its bones and its skin against the exact meshes."""

from typing import NamedTuple

import numpy as np

from ....maths import quaternion
from ....maths.arrays import Array, length
from ....solve.posed import LOOSE
from .motion import motion_of
from .refine import Performance

SOUND = 1.0
_RATE, _CHUNK = 30, 15
_DEEPEST = 0.022  # of the skin, past a surface
_JERKIEST = np.array([130, 130, 65, 65])  # the acceleration of each elbow and knee
_SUSPECTS = 24  # the frames on which the skin itself is looked at
_PROBES = 900


class Flaw(NamedTuple):
    size: float  # over `SOUND` it would show
    time: float
    hips: Array


def worst_flaw(performance: Performance) -> Flaw:
    site, physique = performance.site, performance.site.physique
    times = np.arange(0, performance.schedule.times[-1], 1 / _RATE)
    posed = performance.at(times)
    loose = posed.aims[..., LOOSE]
    flaws = np.where(loose == 0, posed.extension - 0.9935, 0).max(1) / 0.006
    jerks = length(np.diff(posed.middles, 2, axis=0)) * _RATE**2 / _JERKIEST
    flaws[1:-1] = np.maximum(flaws[1:-1], np.minimum(jerks.max(1), 2))
    radii = physique.colliders.radii - physique.colliders.gives * np.where(
        physique.colliders.limbs < 0, 0, 1 - loose[:, physique.colliders.limbs]
    )
    depths = (radii - site.distances.at(posed.spheres)[0]).max(1)
    if len(physique.body.skin):
        opening = np.diff(loose[:, :2] > 0.6, axis=0).any(1)  # open fingers reach beyond their spheres
        suspects = np.union1d(np.argsort(-depths, kind="stable")[:_SUSPECTS], np.flatnonzero(opening))
        depths = np.zeros_like(depths)
        depths[suspects] = _skin_depths(performance, times[suspects])
    flaws = np.maximum(flaws, np.minimum(depths / _DEEPEST, 3.5))
    starts = np.concatenate([posed.pelvis[:, None], posed.roots, posed.middles], axis=1)
    ends = np.concatenate([posed.head[:, None], posed.middles, posed.ends], axis=1)
    for first in range(0, len(flaws), _CHUNK):
        part = slice(first, first + _CHUNK)
        flaws[part] += 10 * np.isfinite(site.solids.cast(starts[part], ends[part])).any(1)
    return Flaw(float(flaws.max()), float(times[flaws.argmax()]), posed.pose[flaws.argmax(), :3])


def _skin_depths(performance: Performance, times: Array) -> list[float]:
    """How far any of the skin, seen from its joint, lies behind a surface."""
    site, physique = performance.site, performance.site.physique
    body, motion = physique.body, motion_of(performance, times * physique.original.tempo, 0.0)
    probes = slice(None, None, 1 + len(body.skin) // _PROBES)
    joints = body.skin_joints[probes]
    starts = motion.positions[:, joints] / physique.original.size
    ways = quaternion.rotate(motion.rotations[:, joints], body.skin[probes] - body.neutral[joints])
    near = site.distances.at(starts + ways)[0] < 0.08
    depths = []
    for start, way, close in zip(starts, ways, near, strict=True):
        site.tick()
        behind = site.solids.penetration(start[close], (start + way)[close])[0] if close.any() else 0.0
        depths.append(float(np.max(behind)))
    return depths
