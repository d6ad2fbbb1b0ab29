"""Every bone of an armature through a clip, mapped or not, and what moves each of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..body.body import Body
from ..body.skeleton import Skeleton
from ..maths import quaternion
from ..maths.arrays import Array, Reals, length
from ..motion import Contact
from .clip import Clip

# Less than these is the noise of Blender's 32-bit matrices.
STILL_DEGREES = 0.05
STILL_LEGS = 2e-4


@dataclass(frozen=True, eq=False)
class Recording:
    """Bones are in the skeleton's order."""

    skeleton: Skeleton
    body: Body
    fps: float
    frames: Array  # [frames] the scene's frame numbers
    heads: Reals  # [frames, bones, 3] in world space
    turns: Reals  # [frames, bones, 4] from the rest pose, in world space
    animated: Mapping[str, str] = field(default_factory=dict)  # bones whose own channels change: "keys", "a driver"
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # what each bone's constraints follow
    contacts: tuple[Contact, ...] = ()

    @cached_property
    def joint_bones(self) -> list[int]:
        """The bone of each of the body's joints."""
        return [self.skeleton.hierarchy.index[joint.bone] for joint in self.body.joints]

    @cached_property
    def clip(self) -> Clip:
        body = self.body
        bones = self.joint_bones
        rotations = quaternion.multiply(self.rotation(bones), quaternion.inverse(body.straighten))
        positions = body.placement.from_world(self.heads[:, bones])
        skinned = len(self.skeleton.skin) > 0
        return Clip(body, self.fps, self.frames, positions, rotations, self.contacts, skinned)

    def rotation(self, bones: int | list[int]) -> Reals:
        """From the rest pose, in the body's canonical axes."""
        placed = self.body.placement.rotation
        return quaternion.relative(placed, quaternion.multiply(self.turns[:, bones], placed))

    def moves(self, bone: int, against: int, shifts: bool = True) -> bool:
        """Whether a bone turns, or `shifts`, as seen from another; -1 is the world."""
        turn = self.turns[:, bone]
        place = self.heads[:, bone]
        if against >= 0:
            unturn = quaternion.inverse(self.turns[:, against])
            turn = quaternion.multiply(unturn, turn)
            place = quaternion.rotate(unturn, place - self.heads[:, against])
        degrees = np.degrees(quaternion.apart(turn[0], turn).max())
        legs = length(place - place[0]).max() / (self.body.leg * self.body.placement.scale)
        return bool(degrees > STILL_DEGREES or (shifts and legs > STILL_LEGS))

    def controls(self, bone: int) -> list[str]:
        """The animated bones and the objects that a bone's constraints lead to, nearest first."""
        names = self.skeleton.names
        index = self.skeleton.hierarchy.index
        found = []
        reached = list(dict.fromkeys(self.targets.get(names[bone], ())))
        for name in reached:  # grows as it goes
            if name not in index or (name in self.animated and name not in self.targets):
                found.append(name)
                continue
            parent = self.skeleton.parents[index[name]]
            links = (*self.targets.get(name, ()), *((names[parent],) if parent >= 0 else ()))
            reached += [link for link in dict.fromkeys(links) if link not in reached]
        return found
