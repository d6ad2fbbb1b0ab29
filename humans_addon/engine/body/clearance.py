"""How much room the limbs need, measured on the skin in the neutral pose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.arrays import LEFT, Indices, Mask, Reals, length
from .body import ARM, FINGERS, SIDES, outward_of
from .rest import Rest

# In leg lengths: the air to leave, and an adult's radii for a rig without skin.
_AIR = 0.016
_CALF = 0.06
_HIP = 0.095
_FOREARM = 0.04
_SPREADS = np.radians(np.arange(0, 60, 0.25))
MOST_SPREAD = _SPREADS[-1]
_FLANK = ("pelvis", "spine", "thigh", "thigh_twist", "buttock", "breast")
# Without the thumb, which the gait tucks in.
_HANGING = (*ARM, "upper_arm_twist", "forearm_twist", "palm", *FINGERS[1:])
_LARGEST_HAND = 0.8  # arms from the wrist
_CROWN = 1.12  # times the height of the head's joint, without a skin
_OVER_THE_ELBOW = 0.1  # of the upper arm, that must be clear too
_ARM_SLICES = 20  # from the shoulder to the fingertips
_SLICES = 24  # and on down the flank
_BONE_POINTS = 9  # that stand for a bone without skin


@dataclass(frozen=True, eq=False)
class NeutralPose:
    """A character in the neutral pose, with the soles on 0."""

    rest: Rest
    points: Reals  # [joints, 3]
    vertices: Reals  # [points, 3] each carried rigidly by its joint

    def at(self, segment: str, side: str = "") -> Reals:
        return self.points[self.rest.chain(segment, side)[0]]

    def skin(self, segments: tuple[str, ...], side: str = "") -> Reals:
        numbered = enumerate(self.rest.joints)
        joints = [index for index, joint in numbered if joint.segment in segments and joint.side in (side, "")]
        return self.vertices[np.isin(self.rest.skin_owners, joints) & ~self._held]

    @cached_property
    def own(self) -> Indices:
        """The indices of the vertices that are the body's own."""
        return np.flatnonzero((self.rest.skin_owners >= 0) & ~self._held)

    @cached_property
    def _held(self) -> Mask:
        """[points] bool: on a bone of a hand that carries something far larger than a hand, such as a shield."""
        rest = self.rest
        bones = self.rest.skeleton.skin_bones
        hands = [rest.chain("hand", side)[0] for side in SIDES]
        arm = length(np.diff([rest.at(segment, "L") for segment in ARM], axis=0)).sum()
        far = length(self.vertices - self.points[rest.skin_owners]) > _LARGEST_HAND * arm
        return np.isin(bones, bones[far & np.isin(rest.skin_owners, hands)])


def height(pose: NeutralPose) -> float:
    skin = pose.skin(("spine", "neck", "head"))
    head = pose.at("head")[2]
    return float(skin[:, 2].max() if len(skin) and skin[:, 2].max() > head else _CROWN * head)


def leg_gap(pose: NeutralPose) -> float:
    gap = _AIR * pose.rest.leg
    for side in SIDES:
        inward = outward_of(side) * (pose.at("foot", side)[1] - pose.skin(("shin", "shin_twist"), side)[:, 1])
        gap += max(inward.max(), 0) if len(inward) else _CALF * pose.rest.leg
    return float(gap)


def arm_spread(pose: NeutralPose) -> float:
    return max(_spread(pose, side) for side in SIDES)


def _spread(pose: NeutralPose, side: str) -> float:
    """Seen from the front, so that the arm is clear at any point of its swing. The armpit always touches."""
    outward = outward_of(side)
    shoulder = pose.at("upper_arm", side)
    leg = pose.rest.leg
    arm = pose.skin(_HANGING, side)
    flank = pose.skin(_FLANK, side)
    elbow = pose.at("forearm", side)
    arm = arm[arm[:, 2] <= elbow[2] + _OVER_THE_ELBOW * (shoulder[2] - elbow[2])]
    if not len(arm) or not len(flank):
        arm = np.linspace(elbow, pose.at("hand", side), _BONE_POINTS) - outward * _FOREARM * leg * LEFT
        flank = np.linspace(pose.at("thigh", side), pose.at("shin", side), _BONE_POINTS) + outward * _HIP * leg * LEFT
    step = (shoulder[2] - arm[:, 2].min()) / _ARM_SLICES
    depths = (np.arange(_SLICES) + 0.5) * step
    inner = _outline((shoulder[2] - arm[:, 2]) / step, outward * (shoulder[1] - arm[:, 1]), len(depths))
    outer = _outline((shoulder[2] - flank[:, 2]) / step, outward * (flank[:, 1] - shoulder[1]), len(depths))
    sine = np.sin(_SPREADS)[:, None]
    cosine = np.cos(_SPREADS)[:, None]
    known = np.isfinite(inner)
    wide = np.isfinite(outer)
    if not wide.any():
        return 0.0
    out = depths[known] * sine - inner[known] * cosine
    down = depths[known] * cosine + inner[known] * sine
    clear = (out >= np.interp(down, depths[wide], outer[wide]) + _AIR * leg).all(1)
    return float(_SPREADS[clear.argmax() if clear.any() else -1])


def _outline(slices: Reals, widths: Reals, count: int) -> Reals:
    """The greatest width in each of `count` slices; minus infinity in an empty one."""
    inside = (slices >= 0) & (slices < count)
    outline = np.full(count, -np.inf)
    np.maximum.at(outline, slices[inside].astype(int), widths[inside])
    return outline
