"""The measures of the standardised body that the whole-body solver works with, down to its hands and its shoes.

Lengths are metres on the standard leg, and arrays about limbs are in the order of `LIMBS`.
"""

import numpy as np

from ..maths.arrays import Reals
from .body import FEET, FINGERS, HANDS, SIDES, Body
from .colliders import Colliders

# An adult's, for a rig without the bones or the skin to measure.
_PALM = 0.09
_FINGERS = 0.09
_PAD = 0.022

_SHORTEST_FINGERS = 0.04
_PADS = 0.015, 0.05  # the thinnest and the thickest
_PAD_PERCENTILE = 92  # of the palm's skin, so that a ring or a knuckle does not count
_CUFF_LENGTH = 0.03
_HEEL_LENGTH = 0.04  # of a hand, with the ball of its thumb
_CUFF_GIVE = 0.008
_SOLE_THICKNESS = 0.015
_TREAD = 0.012, 0.045  # ahead of the ball: a vertex any nearer is the ball, and one any further is no help
_RIGID_TREAD = -0.06  # from the tip of a foot without toes
_CRAWLING_AIR = 0.03  # over the back
_PRONE = 0.51  # the room that it takes to go on the belly
_PRONE_AIR = 0.18  # and the least beyond the hips' depth


class Physique:
    def __init__(self, original: Body) -> None:
        body = original.standardised
        self.original = original
        self.body = body
        self.spine = body.chain("spine")
        self.head = body.index("head")
        self.neck = body.chain("neck")
        self.roots = body.neutral[body.limb_joints[:, 0]]
        collars = [(*body.chain("clavicle", side), body.index("upper_arm", side))[0] for side in SIDES]
        self.collars = body.neutral[collars]  # what each shoulder shrugs about
        self.upper, self.lower = body.limb_bones
        self.lengths = self.upper + self.lower
        self.trunk = float(self.roots[HANDS[0], 2] - body.hips[2])  # from the hips up to the shoulders
        self._measure_hands()
        self._measure_feet()
        self.colliders = Colliders(body, self.palm, self.fingers, self.cuff, self.toe_cap)
        self.kneecap = self.colliders.kneecap
        self.reach = float(self.roots[HANDS[0], 2] + self.lengths[HANDS[0]] + self.palm)  # to the knuckles, overhead
        self.crawling_height = float(self.kneecap + self.upper[FEET[0]] + self.colliders.seat + _CRAWLING_AIR)
        self.prone_height = min(max(_PRONE, 2 * self.colliders.seat + _PRONE_AIR), self.crawling_height)

    def _measure_hands(self) -> None:
        """`palm` is from the wrist to the knuckles, `pad` from bone to skin there, and `cuff` at the wrist."""
        body = self.body
        wrist = body.neutral[body.index("hand", "L")]
        finger = max((body.chain(name, "L") for name in ("middle", "index")), key=len)
        self.palm = float(wrist[2] - body.neutral[finger[0], 2]) if finger else _PALM

        hand: Reals = wrist - body.skin_of(("hand", "palm", *FINGERS[1:]), "L")
        self.fingers = max(float(hand[:, 2].max()) - self.palm, _SHORTEST_FINGERS) if len(hand) else _FINGERS
        inward = hand[hand[:, 2] < self.palm, 1]
        self.pad = float(np.clip(np.percentile(inward, _PAD_PERCENTILE), *_PADS)) if len(inward) else _PAD

        forearm = wrist - body.skin_of(("forearm", "forearm_twist"), "L")
        widest = float(np.abs(forearm[forearm[:, 2] > -_CUFF_LENGTH, 1]).max(initial=0))
        self.cuff = max(self.pad, widest - _CUFF_GIVE)

        heel = wrist - body.skin_of(("hand", "palm", "thumb"), "L")
        self.wrist_height = float(heel[heel[:, 2] < _HEEL_LENGTH, 1].max(initial=self.cuff))  # of a flat hand

    def _measure_feet(self) -> None:
        """From the ball: `toes` to each sole's tip, `toe_cap` to the shoe's front, `tread` to where it meets a rung."""
        body = self.body
        tips = np.array([sole.tip for sole in body.soles])
        self.toes = tips - body.balls[:, 0]
        shoe = body.skin_of(("foot", "toe"), "L")
        ahead = shoe[:, 0] - body.ankles[0, 0] - body.balls[0, 0]
        self.toe_cap = float(ahead.max(initial=self.toes[0]))
        # A coarse sole is sure to be level only at its vertices.
        nearest = float(ahead[(shoe[:, 2] < _SOLE_THICKNESS) & (ahead > -_TREAD[0])].min(initial=np.inf))
        self.tread = nearest if _TREAD[0] < nearest < _TREAD[1] else 0.0
        if not body.has_toes:
            self.tread = _RIGID_TREAD
