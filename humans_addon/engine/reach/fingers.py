"""Fingers close on a mesh, one joint after another, until they touch it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..body.body import FINGERS, Body, outward_of
from ..maths import quaternion
from ..maths.arrays import FORWARD, Reals, length, unit, vectors
from ..maths.signals import mix
from ..motion import Motion

CURLS = np.radians([np.linspace(-15, 85, 14), np.linspace(0, 100, 14), np.linspace(0, 65, 14)])  # by phalanx
_PRESSING_CURLS = np.radians([np.linspace(-40, 60, 18), np.linspace(0, 70, 18), np.linspace(0, 40, 18)])
OPEN = np.radians([2, 10, 6])
_RAISED = np.radians([-22, 4, 2])
_FLESH = 0.008  # metres, on the standard leg
_PHALANGES = 3.3  # in a finger's length, for one whose end is not known
# Where the thumb points: ahead, toward the palm's side, and along the hand.
_THUMB_WIDE = np.array([0.45, 0.85, 0.2])
_THUMB_FLAT = np.array([0.6, -0.2, 0.8])
_THUMB_RAISED = np.array([0.7, -0.55, 0.55])
_THUMB_SHUT = np.array([0.3, 0.3, 0.9])
_THUMB_LENGTH = 1.4  # against that from its first joint to its last
_THUMB_CLOSING = np.linspace(0, 1, 10)[:, None]  # shares of the way, that are tried
# The shares of their lengths at which a phalanx and the thumb feel for the mesh.
_PHALANX_PROBES = np.array([0.6, 1.0])
_THUMB_PROBES = np.array([0.7, 1.0])

Gap = Callable[[Reals], Reals]  # from points, in the hand's own axes and from its wrist, to their distances
Fingers = dict[int, Reals]  # local rotations, by joint


def finger_chains(body: Body, side: str) -> list[tuple[int, ...]]:
    return [chain[:3] for finger in FINGERS[1:] if (chain := body.chain(finger, side))]


def fitted_curls(body: Body, side: str, finger: float, gap: Gap, options: Reals = CURLS) -> Reals:
    """`[fingers, 3]` the curl at each joint, of fingers that are this long."""
    chains = finger_chains(body, side)
    spans = np.full((len(chains), 3), finger / _PHALANGES)
    for row, chain in zip(spans, chains, strict=True):
        row[: len(chain) - 1] = length(np.diff(body.neutral[list(chain)], axis=0))
    joints = body.neutral[[chain[0] for chain in chains]] - body.neutral[body.index("hand", side)]
    curls = np.zeros((len(chains), 3))
    fingers = np.arange(len(chains))
    for level, tried in enumerate(options):
        angles = curls.sum(1)[:, None] + tried
        ways = vectors(0.0, -outward_of(side) * np.sin(angles), -np.cos(angles))
        bones = spans[:, level, None, None] * ways
        points = joints[:, None] + _PHALANX_PROBES[:, None, None, None] * bones
        touching = gap(points).min(0) < _FLESH * body.size
        chosen = np.where(touching.any(1), np.maximum(touching.argmax(1) - 1, 0), len(tried) - 1)
        curls[:, level] = tried[chosen]
        joints = joints + bones[fingers, chosen]
    return curls


def open_hand(body: Body, side: str) -> Fingers:
    return _fingers(body, side, np.tile(OPEN, (len(FINGERS), 1)), _THUMB_WIDE)


def resting_hand(body: Body, side: str) -> Fingers:
    return _fingers(body, side, np.tile(OPEN, (len(FINGERS), 1)), _THUMB_FLAT)


def raised_hand(body: Body, side: str) -> Fingers:
    """About to press on something."""
    return _fingers(body, side, np.tile(_RAISED, (len(FINGERS), 1)), _THUMB_RAISED)


def closed_hand(body: Body, side: str, finger: float, gap: Gap, pressing: bool = False) -> Fingers:
    """A hand that is `pressing` on something has its fingers and its thumb bent back at first."""
    options = _PRESSING_CURLS if pressing else CURLS
    curls = fitted_curls(body, side, finger, gap, options) if finger_chains(body, side) else np.empty((0, 3))
    first, last = (_THUMB_RAISED, _THUMB_FLAT) if pressing else (_THUMB_WIDE, _THUMB_SHUT)
    ways = unit(mix(first, last, _THUMB_CLOSING))
    way = ways[-1]
    if len(thumb := body.chain("thumb", side)) > 1:
        root, last = body.neutral[[thumb[0], thumb[-1]]] - body.neutral[body.index("hand", side)]
        bones = _THUMB_PROBES[:, None, None] * _THUMB_LENGTH * length(last - root) * _on_side(ways, side)
        is_free = gap(root + bones).min(0) > _FLESH * body.size
        way = ways[int(np.append(is_free, False).argmin()) - 1] if is_free[0] else _THUMB_FLAT
    return _fingers(body, side, curls, way)


def with_fingers(motion: Motion, fingers: Fingers, share: Reals) -> Motion:
    if not fingers:
        return motion
    local = motion.local.copy(order="K")
    local[:, [*fingers]] = quaternion.slerp(local[:, [*fingers]], np.array([*fingers.values()]), share[:, None])
    return replace(motion, local=local)


def _fingers(body: Body, side: str, curls: Reals, thumb_way: Reals) -> Fingers:
    outward = outward_of(side)
    fingers = {
        joint: quaternion.about(FORWARD, -outward * angle)
        for chain, angles in zip(finger_chains(body, side), curls, strict=False)
        for joint, angle in zip(chain, angles, strict=False)
    }
    if len(thumb := body.chain("thumb", side)) > 1:
        modelled = unit(body.neutral[thumb[-1]] - body.neutral[thumb[0]])
        fingers |= dict.fromkeys(thumb, quaternion.IDENTITY)
        fingers[thumb[0]] = quaternion.between(modelled, unit(_on_side(thumb_way, side)))
    return fingers


def _on_side(ways: Reals, side: str) -> Reals:
    return ways * [1, -outward_of(side), -1]
