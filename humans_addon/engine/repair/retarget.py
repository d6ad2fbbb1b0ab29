"""One body's motion on another. Both have the same neutral pose, so a part's rotation carries over as it is."""

from dataclasses import replace

from ..body.body import FINGERS, SIDES, TWISTS, Body, outward_of
from ..body.kinematics import neutral_rotations
from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Mask, Reals
from ..maths.signals import ramp
from ..motion import Motion
from ..reach.twist import share_twist
from .planting import feet_of, stances_of
from .roll import FootPath

_LEAST_FINGERS = 3  # a capture's one or two stand for the whole hand, and are noise


def retargeted(motion: Motion, down: Mask, body: Body, resting: Reals | None = None) -> Motion:
    """At the same pace, with its lengths scaled by the legs and its lowest ground on 0. The feet then need planting.

    `resting`, `[joints, 4]`, poses the fingers if the source has none.
    """
    source = motion.body
    feet = feet_of(motion, down)
    rotations = motion.rotations.copy(order="K")
    for foot, side in zip(feet, SIDES, strict=True):
        path = foot.levelled(FootPath.of(motion, foot.side))
        rotations[:, source.index("foot", side)] = path.rotation
        for toe in source.chain("toe", side):
            rotations[:, toe] = quaternion.multiply(path.rotation, path.toes)
    local = _local(source, rotations, body, resting)
    _clear_arms(body, local, body.arm_spread - source.arm_spread)
    share_twist(body, local)

    lowest = min(foot.height(FootPath.of(motion, foot.side)).min() for foot in feet)
    floor = min((stance.ground for stance in stances_of(motion, feet, down)), default=lowest)
    hips = motion.pelvis + quaternion.rotate(motion.local[:, 0], source.hips - source.neutral[0])
    ratio = body.leg / source.leg
    hips = (hips - (floor + source.ankles[:, 2].mean()) * UP) * ratio + body.ankles[:, 2].mean() * UP
    pelvis = hips - quaternion.rotate(local[:, 0], body.hips - body.neutral[0])
    return replace(motion, body=body, pelvis=pelvis, local=local, travel=motion.travel * ratio)


def _local(source: Body, rotations: Reals, body: Body, resting: Reals | None) -> Reals:
    local = neutral_rotations(body, (len(rotations),))
    absolute = local.copy(order="K")
    has_fingers = sum(bool(source.chain(finger, "L")) for finger in FINGERS) >= _LEAST_FINGERS
    for index, joint in enumerate(body.joints):
        parent = absolute[:, joint.parent] if index else quaternion.IDENTITY
        theirs = source.chain(joint.segment, joint.side)
        own = body.chain(joint.segment, joint.side)
        is_hand = joint.segment in (*FINGERS, "palm")
        if joint.segment == "neck" and not theirs:
            theirs = (source.index("head"),)
        if theirs and joint.segment not in TWISTS and (has_fingers or not is_hand):
            turn = chain_rotation(source, rotations, theirs, (own.index(index) + 1) / len(own))
            local[:, index] = quaternion.relative(parent, turn)
        elif is_hand and resting is not None:
            local[:, index] = resting[index]
        absolute[:, index] = quaternion.multiply(parent, local[:, index])
    return local


def chain_rotation(source: Body, rotations: Reals, chain: tuple[int, ...], share: float) -> Reals:
    """The rotation that a chain has reached at that share of its bones, from that of the joint that carries it."""
    joints = (max(source.joints[chain[0]].parent, 0), *chain)
    place = share * len(chain)
    before = min(int(place + 1e-9), len(chain))
    if place - before < 1e-9:
        return rotations[:, joints[before]]
    return quaternion.slerp(rotations[:, joints[before]], rotations[:, joints[before + 1]], place - before)


def _clear_arms(body: Body, local: Reals, wider: float) -> None:
    """A broader body holds its hanging arms further out."""
    for side in SIDES if wider > 0 else ():
        arm = body.index("upper_arm", side)
        hanging = ramp(quaternion.rotate(local[:, arm], UP)[:, 2])
        spread = quaternion.about(FORWARD, outward_of(side) * wider * hanging)
        local[:, arm] = quaternion.multiply(spread, local[:, arm])
