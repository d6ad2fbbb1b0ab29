"""The rest pose, seen from the character: which way it faces, and which joint each piece of skin belongs to."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..errors import RigError
from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, UP, Indices, Reals, angle_between, cross, dot, length, unit
from .anatomy import anatomical_parents
from .body import ARM, LEG, SIDES, Joint
from .skeleton import Skeleton

# Within these a rest pose is the modeller's idea of standing, and is left alone.
_SIDE_LEAN = np.radians(2)
_FORWARD_LEAN = np.radians(12)
_HIP_BEND = np.radians(20)  # between the legs and the trunk, bent forward
_SWAY_BACK = np.radians(30)  # and arched
_KNEE_BEND = np.radians(40)
_WRING = np.radians(6)  # between the lines of the hips and of the shoulders
_CROSSED = np.radians(120)  # between those lines; nobody is wrung this far
_STOOP = np.radians(55)  # between the legs and the trunk; beyond it the body is a quadruped's
_ON_ITS_SIDE = 0.95  # the sine of the hips' slope
SAME_POINT = 1e-3  # legs: two joints any nearer show no direction
ON_A_JOINT = 1e-4  # legs: a bone that starts this near was put there


@dataclass(frozen=True, eq=False)
class Rest:
    """A skeleton with its joints known. Positions are in scene units, in whatever axes the skeleton's are."""

    skeleton: Skeleton
    joints: tuple[Joint, ...]

    @cached_property
    def points(self) -> Reals:
        """[joints, 3]"""
        return self.skeleton.heads[[self.skeleton.hierarchy.index[joint.bone] for joint in self.joints]]

    def chain(self, segment: str, side: str = "") -> list[int]:
        return [index for index, joint in enumerate(self.joints) if (joint.segment, joint.side) == (segment, side)]

    def at(self, segment: str, side: str = "") -> Reals:
        return self.points[self.chain(segment, side)[0]]

    def middle(self, segment: str) -> Reals:
        return (self.at(segment, "L") + self.at(segment, "R")) / 2

    def across(self, segment: str) -> Reals:
        """From the right one to the left."""
        return self.at(segment, "L") - self.at(segment, "R")

    @cached_property
    def leg(self) -> float:
        return sum(float(length(self.at(a, side) - self.at("shin", side))) for a in LEG[::2] for side in SIDES) / 2

    @cached_property
    def legs_stand(self) -> bool:
        """Whether both legs are fairly straight, and seen from the side in line with the trunk."""
        left = unit(self.across("thigh"))
        trunk = cross(left, self.middle("upper_arm") - self.middle("thigh"))
        legs = [[self.at(segment, side) for segment in LEG] for side in SIDES]
        arched = dot(self.middle("thigh") - self.middle("foot"), trunk) > 0
        most = _SWAY_BACK if arched else _HIP_BEND
        return all(
            angle_between(hip - knee, knee - ankle) < _KNEE_BEND
            and angle_between(cross(left, hip - ankle), trunk) < most
            for hip, knee, ankle in legs
        )

    @cached_property
    def is_wrung(self) -> bool:
        """Whether the trunk is twisted, or bent sideways."""
        return bool(angle_between(self.across("thigh"), self.across("upper_arm")) > _WRING)

    @cached_property
    def owners(self) -> Indices:
        """[bones] the joint that carries each bone; -1 if none does.

        A control rig keeps its deforming bones in chains of their own, so a bone that lies on a joint belongs to it.
        """
        skeleton = self.skeleton
        mapped = {joint.bone: index for index, joint in enumerate(self.joints)}
        distances = length(skeleton.heads[:, None] - self.points)
        parents = dict(enumerate(skeleton.parents))
        if skeleton.is_control_rig:
            parents |= anatomical_parents(skeleton, skeleton.deforming)

        @cache
        def owner(bone: int) -> int:
            inherited = owner(parents[bone]) if parents[bone] >= 0 else -1
            on = np.flatnonzero(distances[bone] < ON_A_JOINT * self.leg).tolist()
            return mapped.get(skeleton.names[bone], on[0] if on and inherited not in on else inherited)

        return np.array([owner(bone) for bone in parents])

    @cached_property
    def skin_owners(self) -> Indices:
        """[points] the joint that carries each vertex; -1 if none does."""
        return np.append(self.owners, -1)[self.skeleton.skin_bones.astype(int)]

    @property
    def skin_seconds(self) -> Indices:
        """[points] the joint that pulls next most on each vertex, or else its own."""
        if self.skeleton.skin_seconds is None:
            return self.skin_owners
        seconds = np.append(self.owners, -1)[self.skeleton.skin_seconds]
        return np.where(seconds < 0, self.skin_owners, seconds)

    def skin(self, joints: list[int]) -> Reals:
        return self.skeleton.skin[np.isin(self.skin_owners, joints)]

    def tip(self, joint: int) -> Reals | None:
        """The end of a chain's last bone, where the rig marks it with one more."""
        children = self.skeleton.hierarchy.children(self.joints[joint].bone)
        if len(children) != 1:
            return None
        tip = self.skeleton.heads[self.skeleton.hierarchy.index[children[0]]]
        return tip if length(tip - self.points[joint]) > SAME_POINT * self.leg else None


def check_humanoid(rest: Rest) -> None:
    if not (np.isfinite(rest.skeleton.heads).all() and np.isfinite(rest.skeleton.skin).all()):
        raise RigError("The character has bones or vertices whose position is not a number. Mend or delete them.")
    spans = [((limb[i], side), (limb[i + 1], side)) for limb in (LEG, ARM) for i in (0, 1) for side in SIDES]
    for a, b in [*spans, (("thigh", "L"), ("thigh", "R"))]:
        if length(rest.at(*a) - rest.at(*b)) <= SAME_POINT * rest.leg:
            first, second = (rest.joints[rest.chain(*part)[0]].bone for part in (a, b))
            raise RigError(f"'{first}' and '{second}' start at the same point. Move each to its joint in Edit Mode.")
    if angle_between(rest.across("thigh"), rest.across("upper_arm")) > _CROSSED:
        raise RigError(
            "The left arm is on the side of the right leg, so one pair has left and right swapped. "
            "Swap them in the names or the mapping."
        )
    hips = rest.middle("thigh")
    if dot(unit(hips - rest.middle("foot")), unit(rest.middle("upper_arm") - hips)) < np.cos(_STOOP):
        raise RigError(
            "The trunk does not stand over the legs in the rest pose: this is an animal, or a person who kneels or "
            "is bent double. Humans moves people; give the character a standing rest pose."
        )


def facing(rest: Rest) -> tuple[float, Reals]:
    """The character's heading in the world, and the rotation, in its own axes, that stands it upright."""
    lines = ("thigh",) if rest.is_wrung else ("thigh", "upper_arm")
    left = unit(np.sum([rest.across(segment) for segment in lines], axis=0))
    if abs(left[2]) > _ON_ITS_SIDE:
        raise RigError("The character lies on its side in the rest pose. Rotate the armature so that it stands.")
    heading = float(np.arctan2(-left[0], left[1]))
    unturn = quaternion.about(UP, -heading)
    left = quaternion.rotate(unturn, left)
    roll = np.arctan2(left[2], left[1])
    level = quaternion.about(FORWARD, -roll if abs(roll) > _SIDE_LEAN else 0.0)
    base = rest.middle("foot" if rest.legs_stand else "thigh")
    up = quaternion.rotate(quaternion.multiply(level, unturn), rest.middle("upper_arm") - base)
    pitch = np.arctan2(up[0], up[2])
    return heading, quaternion.multiply(quaternion.about(LEFT, -pitch if abs(pitch) > _FORWARD_LEAN else 0.0), level)


def aligning(down: Reals, forward: Reals) -> Reals:
    """The rotation that turns `down` straight down, and `forward` as near to ahead as that allows."""
    up = -unit(down)
    left = unit(cross(up, forward))
    return quaternion.from_matrix(np.array([cross(left, up), left, up]))
