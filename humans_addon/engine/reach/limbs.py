"""A wrist or an ankle leaves the gait for a target. Only here do soft reach and bone stretch act."""

import math
from dataclasses import replace

import numpy as np

from ..body.body import ARM, LEG, outward_of
from ..job.job import Target
from ..maths import limb, quaternion
from ..maths.arrays import LEFT, UP, Reals, dot, length, unit
from ..maths.signals import mix, soft_positive
from ..motion import Contact, Motion
from ..style.settings import Gait
from .aims import Aim, span

_BONES = {"hand": ARM, "foot": LEG}
_RAISED = math.radians(50)  # the middle of an arm's range, from which it turns to any target
_ELBOW_OUT = math.radians(20)
_WRIST = math.radians(70)  # the most that it bends
FIRM_REACH = 0.97  # of an arm's length, up to which a hand that holds something is exactly in its place
_WRIST_EASING = 0.3  # radians
_THUMB_ON_RAIL = -0.25, 0.45  # radians of pitch, and of yaw outward
_SHRUG = 0.3  # radians that a clavicle rises for an arm that points straight up
_PROTRACTION = 0.12  # and comes forward for one that points ahead
_ELBOW_ACROSS = 0.8  # radians further out, for an arm that points straight across the chest
# Components of the arm's direction, over which those set in.
_SHRUG_EASING = 0.5
_ACROSS_EASING = 0.2


def reach(motion: Motion, target: Target, aim: Aim, gait: Gait) -> Motion:
    segment, side = target.limb.split(".")
    if segment == "hand":
        motion = _lend_shoulder(motion, side, aim)
    joints = [motion.body.index(name, side) for name in _BONES[segment]]
    lengths = length(motion.body.offsets[joints[1:]])
    goal = aim.points - motion.positions[:, joints[0]]
    asked = length(goal) / lengths.sum()
    grown = limb.stretch(asked, gait.soft_reach, gait.max_stretch) if gait.bone_stretch else np.ones_like(asked)
    goal = unit(goal) * (lengths.sum() * grown * limb.soften(asked / grown, gait.soft_reach))[:, None]
    before = np.ones_like(asked) if motion.bone_stretch is None else motion.bone_stretch[:, joints[1]]
    faded = before + aim.weight * (grown - before)
    if segment == "hand":
        posed = _pose_arm(motion, joints, goal, lengths[:, None] * grown, aim)
    else:
        posed = _pose_leg(motion, joints, goal, lengths[:, None] * faded, aim.weight)

    local = motion.local.copy(order="K")
    acting = aim.weight > 0
    stretch = motion.bone_stretch
    for joint, rotation in zip(joints, posed, strict=True):
        local[acting, joint] = rotation[acting]
    for thumb in motion.body.chain("thumb", side)[:1] if aim.hand is not None else ():  # it lies along the rail
        pitch, yaw = _THUMB_ON_RAIL
        opened = quaternion.from_angles(0.0, pitch * aim.weight, yaw * outward_of(side) * aim.weight)
        local[acting, thumb] = quaternion.multiply(opened, local[:, thumb])[acting]
    if (faded != before).any():
        stretch = np.ones(local.shape[:2]) if stretch is None else stretch.copy()
        stretch[:, joints[1:]] = faded[:, None]
    contacts = tuple(part for contact in motion.contacts for part in _outside(contact, target))
    return replace(motion, local=local, bone_stretch=stretch, contacts=contacts)


def place_hand(motion: Motion, side: str, aim: Aim, firm: float = FIRM_REACH) -> Motion:
    """For a hand that holds something: its wrist is exactly on the aim and turned as told, within a `firm` reach."""
    motion = _lend_shoulder(motion, side, aim)
    joints = [motion.body.index(name, side) for name in ARM]
    lengths = length(motion.body.offsets[joints[1:]])
    goal = aim.points - motion.positions[:, joints[0]]
    goal = unit(goal) * (lengths.sum() * limb.soften(length(goal) / lengths.sum(), firm))[:, None]
    local = motion.local.copy(order="K")
    acting = aim.weight > 0
    for joint, rotation in zip(joints, _pose_arm(motion, joints, goal, lengths[:, None], aim, False), strict=True):
        local[acting, joint] = rotation[acting]
    return replace(motion, local=local)


def _lend_shoulder(motion: Motion, side: str, aim: Aim) -> Motion:
    """The clavicle rises with an arm that reaches up, and comes forward with one that reaches out."""
    body = motion.body
    local = motion.local.copy(order="K")
    acting = aim.weight > 0
    for clavicle in body.chain("clavicle", side)[:1]:
        upper = body.index("upper_arm", side)
        chest = motion.rotations[:, body.joints[clavicle].parent]
        ahead, _, up = quaternion.rotate(quaternion.inverse(chest), unit(aim.points - motion.positions[:, upper])).T
        roll = outward_of(side) * _SHRUG * soft_positive(up, _SHRUG_EASING)
        lent = quaternion.from_angles(roll, 0.0, -outward_of(side) * _PROTRACTION * ahead)
        lent = quaternion.slerp(local[:, clavicle], lent, aim.weight)
        arm = quaternion.relative(lent, quaternion.multiply(local[:, clavicle], local[:, upper]))
        local[acting, clavicle] = lent[acting]
        local[acting, upper] = arm[acting]
    return replace(motion, local=local)


def _pose_arm(
    motion: Motion, joints: list[int], goal: Reals, lengths: Reals, aim: Aim, gives: bool = True
) -> list[Reals]:
    """The joints' angles fade, so the hand travels on an arc and never through the shoulder."""
    body = motion.body
    turned = motion.rotations
    side = body.joints[joints[0]].side
    parent = turned[:, body.joints[joints[0]].parent]
    chest = turned[:, body.chain("spine")[-1]]
    across = soft_positive(-outward_of(side) * dot(unit(goal), quaternion.rotate(chest, LEFT)), _ACROSS_EASING)
    swivel = _ELBOW_OUT + body.arm_spread + aim.elbow + _ELBOW_ACROSS * across
    elbow_out = quaternion.about(UP, -outward_of(side) * swivel)
    frame = quaternion.multiply(chest, quaternion.multiply(quaternion.about(LEFT, -_RAISED), elbow_out))
    aimed, bent = limb.solve(quaternion.rotate(quaternion.inverse(frame), goal), lengths[0], lengths[1], limb.ELBOW)
    upper, lower, wrist = (motion.local[:, joint] for joint in joints)
    wanted = wrist if aim.wrist is None else aim.wrist
    if aim.hand is not None:
        forearm = quaternion.multiply(frame, quaternion.multiply(aimed, bent))
        wanted = quaternion.relative(forearm, aim.hand)
        wanted = _bearable(wanted) if gives else wanted

    # Both ends of the fade are measured from the frame, so it goes round by the front however far apart they are.
    own = quaternion.to_vector(quaternion.relative(frame, quaternion.multiply(parent, upper)))
    upper = quaternion.from_vector(own + aim.weight[:, None] * (quaternion.to_vector(aimed) - own))
    upper = quaternion.relative(parent, quaternion.multiply(frame, upper))
    return [upper, quaternion.slerp(lower, bent, aim.weight), quaternion.slerp(wrist, wanted, aim.weight)]


def _bearable(wrist: Reals) -> Reals:
    twist = quaternion.about(UP, quaternion.twist(wrist, UP))
    bend = quaternion.to_vector(quaternion.multiply(wrist, quaternion.inverse(twist)))
    bend -= unit(bend) * soft_positive(length(bend) - _WRIST, _WRIST_EASING)[:, None]
    return quaternion.multiply(quaternion.from_vector(bend), twist)


def _pose_leg(motion: Motion, joints: list[int], goal: Reals, lengths: Reals, weight: Reals) -> list[Reals]:
    """The ankle fades along a straight line, which stays above the ground, and the sole keeps its angle."""
    thigh, _, foot = joints
    turned = motion.rotations
    own: Reals = motion.positions[:, foot] - motion.positions[:, thigh]
    upper, lower = length(np.diff(motion.positions[:, joints], axis=1)).T
    frame = limb.frame_of(turned[:, thigh], length(own), upper, lower, limb.KNEE)
    seen = quaternion.rotate(quaternion.inverse(frame), mix(own, goal, weight[:, None]))
    aimed, bent = limb.solve(seen, lengths[0], lengths[1], limb.KNEE)
    aimed = quaternion.multiply(frame, aimed)
    ankle = quaternion.relative(quaternion.multiply(aimed, bent), turned[:, foot])
    return [quaternion.relative(turned[:, motion.body.joints[thigh].parent], aimed), bent, ankle]


def _outside(contact: Contact, target: Target) -> list[Contact]:
    """What is left of a contact once its limb has gone to a target."""
    if contact.limb != target.limb or not target.weight:
        return [contact]
    start, end = span(target)
    parts = replace(contact, end=min(contact.end, start)), replace(contact, start=max(contact.start, end))
    return [part for part in parts if part.start < part.end]
