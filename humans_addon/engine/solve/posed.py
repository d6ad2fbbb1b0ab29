"""From the solver's pose vectors and the limbs' aims to the body's joints, by its own FK and two-bone IK.

Leading axes broadcast, so that one call poses many stances, each with a small change to every one of its parts.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..body.body import FEET, HANDS, OUTWARD, SIDES
from ..body.joint_limits import TOE_BEND
from ..body.kinematics import absolute_rotations, joint_positions, neutral_rotations, rolled_ankle
from ..body.physique import Physique
from ..maths import limb, quaternion
from ..maths.arrays import LEFT, UP, Reals, dot, length, vectors
from ..maths.signals import soft_positive
from .stance import BEND, FREE, HIPS, KNEE, NOD, NUDGE, PITCH, ROLL, SWIVEL, TILT, TWIST, YAW, Grasp

# A limb's aim is its grasp as one vector, so that aims can be mixed.
POINT = slice(0, 3)
HEADING = 3
SLOPE = 4
PIVOT = slice(5, 8)
GIVE = 8
CARRIED = slice(9, 12)  # where a free limb is
FREEDOM = 12  # and how far it goes by that
KNEE_POINT = slice(13, 16)
KNEELING = 16
LIFT = slice(17, 20)  # its arc
BANK = 20  # of a sole or a palm
WALLED = 21  # how far a knee has rungs or a wall before it
LEAN, WALL_TOP = 22, 23  # the tangent by which those tip away, and the height at which they end
LOOSE = 24  # how far a limb is from any hold

ARMS, LEGS = slice(0, 2), slice(2, 4)  # along the limbs' axis

_FOLD = np.array([limb.ELBOW] * 2 + [limb.KNEE] * 2)
_MID_RANGE = quaternion.about(LEFT, -np.radians([90, 90, 36.87, 36.87]))  # a limb swings from here, so it never flips
_PALM_DOWN = quaternion.from_matrix(np.array([[[0, 0, -1], [-sign, 0, 0], [0, sign, 0]] for sign in OUTWARD[ARMS]]))
_HANGING = quaternion.about(LEFT, np.array([0, 0, 0.4, 0.4]))  # a free foot points its toes

_SETTLING = np.array([1, 1, 2, 2])  # powers of their freedom: a foot is turned for the floor before it gets there

# Shares of a limb's length.
_STRAIGHTEST = 0.9985
_EASING = 0.005  # short of that, where it starts to slow
_LOOSE_EASING = np.array([0.03, 0.03, 0.09, 0.09])  # and how much earlier if it holds nothing

_TOE_EASING = 0.3  # radians
_LEVELLING = 0.7  # the share of the pelvis's roll that the spine takes back, to keep the shoulders level
_SHRUG = 0.11  # radians that a shoulder rises with a level arm; overhead it is four times that
_PROTRACTION = 0.2  # and comes forward with an arm that is straight ahead
_SLACK_ARM = 0.3  # keeps a hand that is near its shoulder from pulling on it
_KNEECAP = np.array([0.97, 0, 0.24])  # the direction from the knee to what a shin kneels on


def aim(grasp: Grasp) -> Reals:
    free = grasp.kind == FREE
    held = (*grasp.point, grasp.yaw, grasp.pitch, *grasp.pivot, grasp.give)
    knee = *grasp.knee, grasp.kind == KNEE
    wall = (0, 0, 0) if grasp.wall is None else (1, *grasp.wall)
    return np.array([*held, *grasp.point, free, *knee, 0, 0, 0, grasp.bank, *wall, free], float)


def aims_of(grasps: Sequence[Grasp]) -> Reals:
    return np.array([aim(grasp) for grasp in grasps])


def toe_bend(physique: Physique, tilt: Reals) -> Reals:
    return (tilt - soft_positive(tilt - TOE_BEND.high, _TOE_EASING)) * physique.body.has_toes


def ankles(physique: Physique, tilt: Reals) -> Reals:
    """`[..., side, 3]` from the floor under each ball, in the foot's heading, as the heel rises by `tilt`."""
    balls = physique.body.balls
    heights = physique.body.ankles[:, 2]
    flat = 1j * heights - balls[:, 0]
    rolled = rolled_ankle(flat, 1j * (heights + balls[:, 2]), physique.toes, tilt, toe_bend(physique, tilt))
    return vectors(rolled.real, -balls[:, 1], rolled.imag)


class Posed:
    """Rotations are absolute quaternions. Arrays about limbs have an axis of four before their vectors."""

    def __init__(self, physique: Physique, pose: Reals, aims: Reals) -> None:
        self.physique = physique
        self.pose = pose
        self.aims = aims
        self.tilt = pose[..., TILT] * aims[..., GIVE]
        self._pose_trunk()
        targets = self._targets()
        self._lend_shoulders(targets)
        self._pose_limbs(targets)

    @cached_property
    def end_turns(self) -> Reals:
        """Of the hands and the feet. A free hand goes with its forearm, and a free foot hangs from its shin."""
        hanging = quaternion.multiply(self.lower_turns, _HANGING)
        return quaternion.nlerp(self._held, hanging, self.aims[..., FREEDOM] ** _SETTLING)

    @cached_property
    def upper_seen(self) -> Reals:
        """The direction of each upper arm as the chest sees it, and of each thigh as the pelvis does."""
        return quaternion.rotate(self._upper_on_base, -UP)

    @cached_property
    def lower_seen(self) -> Reals:
        """The direction of each forearm as its hand sees it, and of each shin as its foot does."""
        return quaternion.rotate(self._lower_on_end, -UP)

    @cached_property
    def hinges_seen(self) -> Reals:
        """Likewise the axis of each elbow and knee."""
        return quaternion.rotate(self._lower_on_end, LEFT)

    @cached_property
    def end_twists(self) -> Reals:
        """Radians that each hand is turned about its forearm, and each foot about its shin."""
        return -quaternion.twist(self._lower_on_end, UP)

    @property
    def kneecaps(self) -> Reals:
        """`[..., side, 3]` the point of each shin that it kneels on."""
        offset = quaternion.rotate(self.lower_turns[..., LEGS, :], self.physique.kneecap * _KNEECAP)
        return self.middles[..., LEGS, :] + offset

    @cached_property
    def spheres(self) -> Reals:
        """`[..., spheres, 3]` the colliders' centres."""
        return self.physique.colliders.placed(*self.joints)

    @cached_property
    def joints(self) -> tuple[Reals, Reals]:
        """Absolute rotations and positions, by joint. Only those of the trunk, the head and the limbs are known."""
        joints = self.physique.body.limb_joints.T
        limbs = (self.upper_turns, self.roots), (self.lower_turns, self.middles), (self.end_turns, self.ends)
        for own, (rotations, positions) in zip(joints, limbs, strict=True):
            self._rotations[..., own, :] = rotations
            self._positions[..., own, :] = positions
        return self._rotations, self._positions

    def local(self) -> Reals:
        """`[..., joints, 4]` relative to the parents, as a `Motion` has them. The fingers are straight."""
        body = self.physique.body
        local = self._local.copy()
        upper = self._upper_on_base.copy()
        for hand, side in zip(HANDS, SIDES, strict=True):
            for clavicle in body.chain("clavicle", side)[:1]:
                local[..., clavicle, :] = self._shrugs[..., hand, :]
                upper[..., hand, :] = quaternion.relative(self._shrugs[..., hand, :], upper[..., hand, :])
        # The forearm takes half of the hand's turn about it, so that the wrist's skin is not wrung.
        end = quaternion.inverse(self._lower_on_end)
        half = quaternion.about(UP, self.end_twists * [0.5, 0.5, 0, 0])
        limbs = upper, quaternion.multiply(self._bends, half), quaternion.relative(half, end)
        for joints, rotations in zip(body.limb_joints.T, limbs, strict=True):
            local[..., joints, :] = rotations
        bends = toe_bend(self.physique, self.tilt[..., LEGS]) * (1 - self.aims[..., LEGS, FREEDOM] ** _SETTLING[LEGS])
        for foot, side in zip(FEET, SIDES, strict=True):
            for toe in body.chain("toe", side)[:1]:
                local[..., toe, :] = quaternion.about(LEFT, -bends[..., FEET.index(foot)])
        return local

    @cached_property
    def _lower_on_end(self) -> Reals:
        return quaternion.relative(self.end_turns, self.lower_turns)

    def _pose_trunk(self) -> None:
        physique = self.physique
        body = self.physique.body
        pose = self.pose
        spine = list(physique.spine)
        nodding = [*physique.neck[:1], physique.head]
        local = self._local = neutral_rotations(body, pose.shape[:-1])
        # The roll is about the heading, so that it lifts a hip whether the body stands or is on all fours.
        rolled = quaternion.from_angles(pose[..., ROLL], 0.0, pose[..., YAW])
        local[..., 0, :] = quaternion.multiply(rolled, quaternion.about(LEFT, pose[..., PITCH]))
        level = -_LEVELLING * pose[..., ROLL] * np.exp(1j * pose[..., PITCH])
        angles = level.real, pose[..., BEND], pose[..., TWIST] + level.imag
        local[..., spine, :] = quaternion.from_angles(*(angle / len(spine) for angle in angles))[..., None, :]
        local[..., nodding, :] = quaternion.about(LEFT, pose[..., NOD, None] / len(nodding))

        trunk = (*spine, *physique.neck, physique.head)
        self._rotations = absolute_rotations(body, local, trunk)
        self.pelvis = pose[..., HIPS] + quaternion.rotate(local[..., 0, :], body.neutral[0] - body.hips)
        self._positions = joint_positions(body, self.pelvis, self._rotations, joints=trunk)
        self.head = self._positions[..., physique.head, :]

        bases = [spine[-1], spine[-1], 0, 0]  # the joint that carries each limb
        self._bases = self._rotations[..., bases, :]
        offsets = quaternion.rotate(self._bases, physique.roots - body.neutral[bases])
        self.roots = self._positions[..., bases, :] + offsets

    def _targets(self) -> Reals:
        """Each wrist and ankle."""
        physique = self.physique
        pose = self.pose
        aims = self.aims
        level = quaternion.from_angles(aims[..., BANK], aims[..., SLOPE], aims[..., HEADING])
        held = self._held = quaternion.multiply(level, quaternion.about(LEFT, self.tilt))
        held[..., ARMS, :] = quaternion.multiply(held[..., ARMS, :], _PALM_DOWN)
        wrists = -quaternion.rotate(held[..., ARMS, :], aims[..., ARMS, PIVOT])
        feet = quaternion.rotate(level[..., LEGS, :], ankles(physique, self.tilt[..., LEGS]))
        on_holds = aims[..., POINT] + np.concatenate([wrists, feet], axis=-2)

        facing = quaternion.about(UP, pose[..., YAW, None])
        carried = self.roots + quaternion.rotate(facing, aims[..., CARRIED] * physique.lengths[:, None])
        targets = on_holds + aims[..., FREEDOM, None] * (carried - on_holds) + aims[..., LIFT]
        if pose.shape[-1] > NUDGE.start:
            targets += aims[..., LOOSE, None] * pose[..., NUDGE].reshape(*pose.shape[:-1], 4, 3)
        return targets

    def _lend_shoulders(self, targets: Reals) -> None:
        """A shoulder rises and comes forward with its hand."""
        physique = self.physique
        chest = self._bases[..., ARMS, :]
        way = quaternion.rotate(quaternion.inverse(chest), (targets - self.roots)[..., ARMS, :]) / physique.lengths[0]
        way /= np.sqrt(_SLACK_ARM + (1 - _SLACK_ARM) * dot(way, way))[..., None]
        rise = _SHRUG * (1 + way[..., 2]) ** 2
        self._shrugs = quaternion.from_angles(OUTWARD[ARMS] * rise, 0.0, -OUTWARD[ARMS] * _PROTRACTION * way[..., 0])
        clavicles = physique.roots[ARMS] - physique.collars
        self.roots[..., ARMS, :] += quaternion.rotate(chest, quaternion.rotate(self._shrugs, clavicles) - clavicles)

    def _pose_limbs(self, targets: Reals) -> None:
        physique = self.physique
        seen = quaternion.rotate(quaternion.inverse(self._bases), targets - self.roots)
        distance = np.maximum(length(seen), 1e-6)
        way = seen / distance[..., None]
        self.extension = distance / physique.lengths  # as asked for, so it can be over 1
        easing = _EASING + self.aims[..., LOOSE] * _LOOSE_EASING
        reach = (self.extension - soft_positive(self.extension - _STRAIGHTEST, easing)) * physique.lengths

        goal = quaternion.rotate(quaternion.inverse(_MID_RANGE), way * reach[..., None])
        upper, self._bends = limb.solve(goal, physique.upper, physique.lower, _FOLD)
        swivel = quaternion.about(way, -_FOLD * OUTWARD * self.pose[..., SWIVEL])
        self._upper_on_base = quaternion.multiply(swivel, quaternion.multiply(_MID_RANGE, upper))
        self.upper_turns = quaternion.multiply(self._bases, self._upper_on_base)
        self.lower_turns = quaternion.multiply(self.upper_turns, self._bends)
        self.middles = self.roots + quaternion.rotate(self.upper_turns, -physique.upper[:, None] * UP)
        self.ends = self.roots + (targets - self.roots) * (reach / distance)[..., None]
