"""The fingers of a crossing: relaxed, open as a hand arrives, and closed on its hold."""

import numpy as np

from ....body.body import HANDS, OUTWARD, SIDES
from ....maths import quaternion
from ....maths.arrays import FORWARD, Reals, unit
from ....maths.signals import ease
from ....reach.fingers import CURLS, OPEN, finger_chains, fitted_curls
from ....solve.posed import FREEDOM, Posed
from ....solve.stance import PALM, Grasp
from .performance import Performance

_RELAXED = np.radians([18, 28, 14])
_FLAT = np.radians([np.linspace(-35, 15, 14), np.linspace(0, 8, 14), np.linspace(0, 5, 14)])
_FELT = 0.02  # metres: no surface further from a finger is looked for
_CLOSING, _EARLY = 0.2, 0.25  # seconds, and the share of them that is before the hand arrives
# Where the thumb points: ahead, toward the palm's side, and along the hand.
_THUMB_RELAXED, _THUMB_FLAT, _THUMB_ROUND = np.array([[0.42, 0.36, 0.83], [0.7, 0.0, 0.7], [0.3, 0.7, 0.65]])


def pose_fingers(performance: Performance, posed: Posed, times: Reals, local: Reals, closing: bool = True) -> None:
    """Without `closing` they stay open on their holds, which is much quicker."""
    body = performance.site.physique.body
    for limb, side in zip(HANDS, SIDES, strict=True):
        chains = finger_chains(body, side)
        free = posed.aims[:, limb, FREEDOM, None]
        curls = np.tile((OPEN + free * (_RELAXED - OPEN))[:, None], (1, len(chains), 1))
        thumb = _THUMB_FLAT + free * (_THUMB_RELAXED - _THUMB_FLAT)
        spans = performance.schedule.holding(limb) if closing else []
        middles = (
            performance.at(np.array([(start + end) / 2 for start, end, _ in spans]), exact=False) if spans else posed
        )
        for index, (start, end, grasp) in enumerate(spans):
            early = 1.0 if grasp.kind == PALM else _EARLY  # straight fingers would dip into the floor
            closed = (ease((times - start) / _CLOSING + early) * ease((end - times) / _CLOSING + early))[:, None]
            if chains:
                hand = middles.ends[index, limb], middles.end_turns[index, limb]
                curls += closed[..., None] * (_fitted(performance, side, grasp, *hand) - curls)
            thumb += closed * ((_THUMB_ROUND if grasp.give and not grasp.bank else _THUMB_FLAT) - thumb)
        for chain, angles in zip(chains, curls.swapaxes(0, 1), strict=True):
            local[:, list(chain)] = quaternion.about(FORWARD, -OUTWARD[limb] * angles[:, : len(chain)])
        if len(chain := body.chain("thumb", side)) > 1:
            modelled = unit(body.neutral[chain[-1]] - body.neutral[chain[0]])
            local[:, chain[0]] = quaternion.between(modelled, thumb * [1, -OUTWARD[limb], -1])


def _fitted(performance: Performance, side: str, grasp: Grasp, wrist: Reals, turn: Reals) -> Reals:
    """`[fingers, 3]` the curl at each joint."""
    physique = performance.site.physique

    def gap(points: Reals) -> Reals:
        return performance.site.solids.gap(wrist + quaternion.rotate(turn, points), _FELT)

    return fitted_curls(physique.body, side, physique.fingers, gap, _FLAT if grasp.kind == PALM else CURLS)
