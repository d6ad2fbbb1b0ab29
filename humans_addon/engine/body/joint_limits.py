"""How far an adult's joints go. The ranges are the same for every character."""

from typing import NamedTuple

import numpy as np

from ..maths.arrays import Reals


class Range(NamedTuple):
    low: float
    high: float

    def excess(self, value: Reals) -> Reals:
        """Zero within the range, and negative below it."""
        return value - np.minimum(np.maximum(value, self.low), self.high)


# Radians.
SPINE_BEND = Range(-0.35, 0.9)  # forward, of the whole spine
SPINE_TWIST = Range(-0.6, 0.6)
NOD = Range(-1.0, 0.7)  # forward, of the neck and the head together
PELVIS_ROLL = Range(-0.35, 0.35)
ELBOW_SWIVEL = Range(-0.3, 1.4)  # outward, about the line from the shoulder to the wrist
KNEE_SWIVEL = Range(-0.35, 0.9)
HIP_FLEXION = Range(-0.4, 2.2)
WRIST_TWIST = Range(-2.2, 2.2)  # of the hand about the forearm, from a palm that faces the thigh
GRIP_TILT = Range(-0.7, 0.7)  # of a hand about its bar
HEEL_RISE = Range(0.0, 1.5)
TOE_BEND = Range(0.0, 0.9)  # beyond this a foot rolls onto its tip

# Components of a bone's unit direction, which unlike angles have no singularity.
SHOULDER_ABDUCTION = Range(-0.45, 1.0)  # the upper arm, outward from the chest
SHOULDER_FLEXION = Range(-0.75, 1.0)  # and forward
HIP_ABDUCTION = Range(-0.3, 0.75)  # the thigh, outward from the pelvis
WRIST_BEND = Range(-1.0, 0.05)  # the forearm as the hand sees it: toward the wrist
WRIST_DEVIATION = Range(-0.6, 0.6)  # and toward the thumb
ANKLE_FLEXION = Range(-0.58, 0.75)  # the shin as the foot sees it: forward
ANKLE_ROLL = Range(-0.45, 0.45)  # and to the left

EXTENSION = Range(0.31, 0.984)  # from a limb's root to its end, as a share of its length
