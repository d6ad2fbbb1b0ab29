"""Fingers close on whatever a hand holds, one joint after another, until they touch it."""

import numpy as np

from ....body.body import FINGERS, HANDS, OUTWARD, SIDES
from ....maths import quaternion
from ....maths.arrays import FORWARD, Reals, unit, vectors
from ....maths.signals import ease
from ....solve.posed import FREEDOM, Posed
from ....solve.stance import PALM, Grasp
from .performance import Performance

_RELAXED = np.radians([18, 28, 14])
_OPEN = np.radians([2, 10, 6])
_CURLS = np.radians([np.linspace(-15, 85, 14), np.linspace(0, 100, 14), np.linspace(0, 65, 14)])
_FLAT = np.radians([np.linspace(-35, 15, 14), np.linspace(0, 8, 14), np.linspace(0, 5, 14)])
_FLESH = 0.008
_CLOSING, _EARLY = 0.2, 0.25  # seconds, and the share of them that is before the hand arrives
# Where the thumb points: ahead, toward the palm's side, and along the hand.
_THUMB_RELAXED, _THUMB_FLAT, _THUMB_ROUND = np.array([[0.42, 0.36, 0.83], [0.7, 0.0, 0.7], [0.3, 0.7, 0.65]])


def pose_fingers(performance: Performance, posed: Posed, times: Reals, local: Reals) -> None:
    body = performance.site.physique.body
    for limb, side in zip(HANDS, SIDES, strict=True):
        chains = [chain[:3] for finger in FINGERS[1:] if (chain := body.chain(finger, side))]
        free = posed.aims[:, limb, FREEDOM, None]
        curls = np.tile((_OPEN + free * (_RELAXED - _OPEN))[:, None], (1, len(chains), 1))
        thumb = _THUMB_FLAT + free * (_THUMB_RELAXED - _THUMB_FLAT)
        spans = performance.schedule.holding(limb)
        middles = (
            performance.at(np.array([(start + end) / 2 for start, end, _ in spans]), exact=False) if spans else posed
        )
        for index, (start, end, grasp) in enumerate(spans):
            closed = (ease((times - start) / _CLOSING + _EARLY) * ease((end - times) / _CLOSING + _EARLY))[:, None]
            if chains:
                hand = middles.ends[index, limb], middles.end_turns[index, limb]
                curls += closed[..., None] * (_fitted(performance, limb, chains, grasp, *hand) - curls)
            thumb += closed * ((_THUMB_ROUND if grasp.give and not grasp.bank else _THUMB_FLAT) - thumb)
        for chain, angles in zip(chains, curls.swapaxes(0, 1), strict=True):
            local[:, list(chain)] = quaternion.about(FORWARD, -OUTWARD[limb] * angles[:, : len(chain)])
        if len(chain := body.chain("thumb", side)) > 1:
            modelled = unit(body.neutral[chain[-1]] - body.neutral[chain[0]])
            local[:, chain[0]] = quaternion.between(modelled, thumb * [1, -OUTWARD[limb], -1])


def _fitted(
    performance: Performance, limb: int, chains: list[tuple[int, ...]], grasp: Grasp, wrist: Reals, turn: Reals
) -> Reals:
    """[fingers, 3] the curl at each joint."""
    physique = performance.site.physique
    solids = performance.site.solids
    spans = np.full((len(chains), 3), physique.fingers / 3.3)
    for row, chain in zip(spans, chains, strict=True):
        row[: len(chain) - 1] = np.linalg.norm(np.diff(physique.body.neutral[list(chain)], axis=0), axis=1)
    joints = (
        physique.body.neutral[[chain[0] for chain in chains]]
        - physique.body.neutral[physique.body.limb_joints[limb, 2]]
    )
    curls = np.zeros((len(chains), 3))
    fingers = np.arange(len(chains))
    for level, options in enumerate(_FLAT if grasp.kind == PALM else _CURLS):
        angles = curls.sum(1)[:, None] + options
        bones = spans[:, level, None, None] * vectors(0.0, -OUTWARD[limb] * np.sin(angles), -np.cos(angles))
        points = joints[:, None] + np.array([0.6, 1])[:, None, None, None] * bones
        touching = solids.gap(wrist + quaternion.rotate(turn, points), 0.02).min(0) < _FLESH
        chosen = np.where(touching.any(1), np.maximum(touching.argmax(1) - 1, 0), len(options) - 1)
        curls[:, level] = options[chosen]
        joints = joints + bones[fingers, chosen]
    return curls
