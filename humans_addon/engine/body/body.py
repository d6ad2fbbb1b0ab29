"""The measured body: all that the engine knows about a character.

It is given in the canonical frame (metres, X forward, Y left, Z up, soles on 0, the point between the hip joints over
the origin) and in the *neutral pose*, whatever pose the character rests in:

- the trunk, neck, head and clavicles are as modelled, unless they rest far from upright;
- each leg is dead straight and vertical, and its knee hinges about Y;
- each foot lies flat and points along X;
- each arm is dead straight and vertical, its elbow hinges about Y, and its palm faces the thigh;
- the four fingers point straight down, so they curl about X; the thumb is as modelled on its hand.
"""

import math
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..maths import quaternion
from ..maths.arrays import UP, Indices, Reals, length
from ..notice import Notice

STANDARD_LEG = 0.87  # metres of thigh and shin: the adult for whom constants and limits are given

SIDES = ("L", "R")
SIDE_WORDS = {"L": "left", "R": "right"}
LEG = ("thigh", "shin", "foot")
ARM = ("upper_arm", "forearm", "hand")
TWISTS = ("upper_arm_twist", "forearm_twist", "thigh_twist", "shin_twist")
BELOW = dict((*pairwise(LEG), *pairwise(ARM)))  # the segment that begins where a limb's bone ends
FINGERS = ("thumb", "index", "middle", "ring", "little")

# Arrays about the four limbs have them in this order.
LIMBS = ("hand.L", "hand.R", "foot.L", "foot.R")
HANDS = (0, 1)
FEET = (2, 3)
OUTWARD = np.array([1.0, -1.0, 1.0, -1.0])  # the sign of Y on each limb's side


def outward_of(side: str) -> float:
    """`OUTWARD` by a side's letter."""
    return 1.0 if side == "L" else -1.0


@dataclass(frozen=True)
class Joint:
    """One mapped bone.

    Segments without a side: `pelvis`, `spine` (a chain of one or more; the last is the chest), `neck` (a chain of none
    or more), `head`. With a side: `thigh`, `shin`, `foot`, `upper_arm`, `forearm`, `hand`, and optionally `toe`,
    `clavicle`, each of `FINGERS` (chains), `palm` (from the index finger's outward), `upper_arm_twist`,
    `forearm_twist`, `thigh_twist`, `shin_twist`, `breast` and `buttock`.
    """

    segment: str
    side: str  # "L", "R" or ""
    bone: str
    parent: int  # in anatomy, whatever the armature says: a thigh's is the pelvis, a shin's the thigh; -1 on the pelvis
    share: float = 1.0  # twist bones: how much of the twist along their limb they show, from 0 at its top to 1

    @property
    def part(self) -> str:
        """Such as "spine" or "thigh.L"."""
        return f"{self.segment}.{self.side}" if self.side else self.segment

    @property
    def is_detail(self) -> bool:
        """Whether it carries no other part of the body, so that a rig may move it in a way of its own."""
        return self.segment in (*FINGERS, "palm", *TWISTS, "breast", "buttock")


@dataclass(frozen=True)
class Sole:
    """One foot's outline on the ground, in metres from the point under its ankle."""

    heel: float  # how far behind lies the edge that the foot rocks on as it lands
    tip: float  # how far ahead lies the edge that it leaves from
    inner: float  # how far it reaches toward the other foot
    outer: float
    dip: float = 0.0  # how far an upturned toe cap would sink as a runner's foot leaves from `tip`


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the canonical frame lies in the world."""

    origin: Reals
    heading: float  # radians from the world's X to the character's forward
    scale: float  # scene units per metre of the body
    metres_per_unit: float = 1.0  # as the scene declares

    @property
    def rotation(self) -> Reals:
        return quaternion.about(UP, self.heading)

    @property
    def matrix(self) -> Reals:
        """`[4, 4]` that does `to_world`."""
        matrix = quaternion.to_transform(self.rotation, self.origin)
        matrix[:3, :3] *= self.scale
        return matrix

    def to_world(self, points: Reals) -> Reals:
        return self.origin + self.scale * quaternion.rotate(self.rotation, points)

    def from_world(self, points: Reals) -> Reals:
        return quaternion.rotate(quaternion.inverse(self.rotation), (points - self.origin) / self.scale)

    def point_text(self, point: Reals) -> str:
        """For a message, in the terms of a job's points."""
        return "({:.2f}, {:.2f}, {:.2f})".format(*self.to_world(point).round(2) + 0.0)

    def length_text(self, metres: float) -> str:
        """For a message, as the scene measures it."""
        return f"{metres * self.scale * self.metres_per_unit:.2f} m"


@dataclass(frozen=True, eq=False)
class Body:
    joints: tuple[Joint, ...]  # the pelvis first, parents before children, chains from their root outward
    neutral: Reals  # [joints, 3] positions in the neutral pose
    straighten: Reals  # [joints, 4] turns each bone from its rest pose to the neutral pose, in canonical axes
    soles: tuple[Sole, Sole]  # left, right
    leg_gap: float  # the least distance between the two ankles at which the shins' skin passes freely
    arm_spread: float  # radians: the least that a hanging arm must lean outward to clear the trunk, hips and thighs
    height: float
    placement: Placement
    notices: tuple[Notice, ...] = ()  # what the user should know about how the character was read
    skin: Reals = field(default_factory=lambda: np.empty((0, 3)))  # [points, 3] a sample, in the neutral pose
    skin_joints: Indices = field(default_factory=lambda: np.empty(0, int))  # [points] the joint that carries each
    skin_seconds: Indices = field(default_factory=lambda: np.empty(0, int))  # [points] a second joint that pulls on it
    skin_shares: Reals = field(default_factory=lambda: np.empty(0))  # [points] and that one's share of the weight

    @cached_property
    def _chains(self) -> dict[tuple[str, str], tuple[int, ...]]:
        chains: dict[tuple[str, str], tuple[int, ...]] = {}
        for index, joint in enumerate(self.joints):
            key = joint.segment, joint.side
            chains[key] = (*chains.get(key, ()), index)
        return chains

    def chain(self, segment: str, side: str = "") -> tuple[int, ...]:
        """The joints of a segment; empty where the rig has none."""
        return self._chains.get((segment, side), ())

    def index(self, segment: str, side: str = "") -> int:
        """The first joint of a segment that the body has."""
        return self._chains[segment, side][0]

    def skin_of(self, segments: tuple[str, ...], side: str = "") -> Reals:
        """[points, 3] that these segments carry, on one side or on both."""
        joints = [i for i, joint in enumerate(self.joints) if joint.segment in segments and side in ("", joint.side)]
        return self.skin[np.isin(self.skin_joints, joints)]

    @cached_property
    def offsets(self) -> Reals:
        """[joints, 3] from each joint's parent to the joint, in the neutral pose; zero on the pelvis."""
        return self.neutral - self.neutral[[max(joint.parent, 0) for joint in self.joints]]

    @cached_property
    def limb_joints(self) -> Indices:
        """[limbs, 3] each limb's root, its elbow or knee, and its wrist or ankle."""
        return np.array([[self.index(bone, side) for bone in bones] for bones in (ARM, LEG) for side in SIDES])

    @cached_property
    def limb_bones(self) -> Reals:
        """[upper or lower, limbs] their lengths."""
        return length(self.offsets[self.limb_joints[:, 1:].T])

    @cached_property
    def leg(self) -> float:
        """Thigh plus shin, as the mean of both sides."""
        return float(np.sum(self.limb_bones[:, FEET])) / 2

    @cached_property
    def hips(self) -> Reals:
        """[3] the point between the hip joints."""
        return self.neutral[self.limb_joints[FEET, 0]].mean(0)

    @cached_property
    def ankles(self) -> Reals:
        """[side, 3]"""
        return self.neutral[self.limb_joints[FEET, 2]]

    @cached_property
    def has_toes(self) -> bool:
        return all(self.chain("toe", side) for side in SIDES)

    @cached_property
    def balls(self) -> Reals:
        """[side, 3] from each ankle to what its foot pivots on: the toe joint, or else the tip of the sole."""
        if self.has_toes:
            return self.neutral[[self.index("toe", side) for side in SIDES]] - self.ankles
        return np.array([(sole.tip, 0.0, -ankle[2]) for sole, ankle in zip(self.soles, self.ankles, strict=True)])

    @property
    def size(self) -> float:
        """Against the standard adult, by the leg. It is the engine's only scale."""
        return self.leg / STANDARD_LEG

    @property
    def tempo(self) -> float:
        """How many times longer it takes over a step than that adult, and how many times faster it goes."""
        return math.sqrt(self.size)

    @cached_property
    def standardised(self) -> "Body":
        """The same body in the same place in the world, in the units in which it has the standard leg."""
        placement = replace(self.placement, scale=self.placement.scale * self.size)
        return replace(self.shrunk(self.size), placement=placement)

    def shrunk(self, size: float) -> "Body":
        """With every length divided by this."""
        soles = tuple(Sole(*(part / size for part in astuple(sole))) for sole in self.soles)
        return replace(
            self,
            neutral=self.neutral / size,
            soles=(soles[0], soles[1]),
            leg_gap=self.leg_gap / size,
            height=self.height / size,
            skin=self.skin / size,
        )
