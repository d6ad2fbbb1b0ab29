"""What each contact of a schedule can push or pull with. Forces are in body weights, and lengths in metres."""

import numpy as np

from ....body.body import FEET, HANDS
from ....maths import quaternion
from ....maths.arrays import Reals, vectors
from ....maths.plane import ahead, flat
from ....solve.stance import GRIP, SOLE, Grasp
from ..site import Site
from .schedule import Schedule

_FRICTION = 0.9
_PALM_FRICTION = 1.2
_HALF_SOLE = 0.035
_INSET = 0.02  # from either end of a sole
_LEVEL = 0.03  # from the sole to what it stands on
_LONG_FLIGHT = 0.23  # seconds
# Poses from one, and the contacts' strength there: the spline would spread their push into it.
_ONSET = (0.55, 1.1), (0.04, 1.0)
_TURNS = np.array([1, 1j, -1, -1j])
_ANY_WAY = np.concatenate([np.eye(3), -np.eye(3)])

# The strength of each edge of a cone.
_FOOT, _KNEE, _PALM, _GRIP = 0.3, 0.5, 0.25, 0.45

# The edges lie side by side: four at each corner of each sole, four for each knee, and six for each hand.
_SOLES = slice(0, 16), slice(16, 32)
_KNEES = slice(32, 36), slice(36, 40)
HAND_EDGES = slice(40, 46), slice(46, 52)


def bearings(site: Site, schedule: Schedule, times: Reals) -> tuple[Reals, Reals]:
    """Where each edge of each contact's cone acts, and its force: both `[times, edges, 3]`. The latter may be zero."""
    points, forces = np.zeros((2, len(times), HAND_EDGES[1].stop, 3))

    def during(start: float, end: float) -> slice:
        return slice(*np.searchsorted(times, (start - 1e-9, end + 1e-9)))

    for foot, sole, knee in zip(FEET, _SOLES, _KNEES, strict=True):
        for start, end, grasp in schedule.holding(foot):
            points[during(start, end), sole] = _corners(site, grasp).repeat(len(_TURNS), axis=0)
            forces[during(start, end), sole] = _FOOT * np.tile(_cone(grasp, _FRICTION), (4, 1))
        for start, end, grasp in schedule.holding(foot, knee=True):
            points[during(start, end), knee] = grasp.knee
            forces[during(start, end), knee] = _KNEE * _cone(grasp, _FRICTION)
    for hand, own in zip(HANDS, HAND_EDGES, strict=True):
        for start, end, grasp in schedule.holding(hand):
            pressing = _PALM * np.vstack([_cone(grasp, _PALM_FRICTION), np.zeros((2, 3))])
            forces[during(start, end), own] = _GRIP * _ANY_WAY if grasp.kind == GRIP else pressing
    for start, end in schedule.flights():
        if end - start > _LONG_FLIGHT:
            steps = np.maximum(start - times, times - end) / times[1]
            forces *= np.interp(steps, *_ONSET)[:, None, None]
    return points, forces


def _cone(grasp: Grasp, friction: float) -> Reals:
    ways = friction * ahead(grasp.yaw) * _TURNS
    return vectors(ways.real, ways.imag, 1.0)


def _corners(site: Site, grasp: Grasp) -> Reals:
    """Of the part of a sole that has something under it: on a rung or at an edge, that may be only its ball."""
    physique = site.physique
    ends = np.zeros(2)
    if grasp.kind == SOLE:
        heel = physique.body.balls[0, 0] + physique.body.soles[0].heel
        ends = np.array([_INSET - heel, max(physique.toes[0] - _INSET, 0)])
        heights = grasp.point[2] - np.tan(grasp.pitch) * ends
        ends *= site.solids.floor(flat(grasp.at) + ends * ahead(grasp.yaw), heights + _LEVEL) > heights - _LEVEL
    corners = vectors(ends.repeat(2), _HALF_SOLE * np.array([1, -1, 1, -1]), 0.0)
    return np.add(grasp.at, quaternion.rotate(quaternion.from_angles(0.0, grasp.pitch, grasp.yaw), corners))
