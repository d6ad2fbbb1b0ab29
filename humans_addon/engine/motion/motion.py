"""What the engine returns: poses, contacts and events, in the body's canonical frame."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..body.body import Body
from ..body.kinematics import absolute_rotations, joint_positions
from ..maths.arrays import Point, Reals
from ..notice import Notice


@dataclass(frozen=True)
class Contact:
    """A limb on a surface, from first touch to last."""

    limb: str  # "foot.L", "hand.R", ...
    start: float
    end: float
    position: Point  # that bears on the surface; a foot's is under its ball
    off_plan: float = 0.0  # metres between the pelvis and its planned travel as the contact starts
    step: int = 0  # its number, from 1, if it is a step of the gait, which a footprint can move
    yaw: float = 0.0  # radians: where such a foot points
    normal: Point = (0.0, 0.0, 1.0)  # of its sole
    reached: bool = True  # False where its footprint is out of reach, and the foot lands as near as it can
    object: str | None = None  # the name of what it touches, where the world has names

    @property
    def time(self) -> float:
        """Of the landing."""
        return self.start


@dataclass(frozen=True)
class Event:
    time: float
    kind: str  # a command's name as it takes effect, "lift" or "land" of a limb, or "stand" once a stop is complete
    limb: str = ""
    done: float | None = None  # when a command would be, if no other interrupted it; None on any other event


@dataclass(frozen=True)
class Stretch:
    """A span of time in one gait."""

    gait: str  # the action's name, such as "walk", "jump" or "climb"
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Motion:
    """Rotations are from the body's neutral pose, in canonical axes."""

    body: Body
    times: Reals  # [frames] seconds
    pelvis: Reals  # [frames, 3] the position of joint 0
    local: Reals  # [frames, joints, 4] each joint's rotation relative to its parent's; the pelvis's is absolute
    travel: Reals  # [frames, 3] the point on the ground that carries the body, free of sway: a root bone's place
    heading: Reals  # [frames] radians, continuous over any number of turns
    bone_stretch: Reals | None = None  # [frames, joints] factor on each joint's offset; None unless a limb grows
    phase: Reals | None = None  # [frames] of the stride: 0 as the left foot lands, 0.5 as the right one does
    running: Reals | None = None  # [frames] from 0 in a walk to 1 in a run
    contacts: tuple[Contact, ...] = ()
    events: tuple[Event, ...] = ()
    landings: tuple[Contact, ...] = ()  # the steps among the contacts that begin within these times
    stretches: tuple[Stretch, ...] = ()
    notices: tuple[Notice, ...] = ()
    gaze: Reals | None = None  # [frames, 3] where the eyes point, as the head sees it; None unless it looks
    urgent: bool = False  # it has had more than ordinary effort, and is held to a jump's limits
    # By name, `[frames, 4, 4]` in world space: from an object's place at time 0 to where the body has put it.
    moved: Mapping[str, Reals] = field(default_factory=dict)
    joined: tuple[bool, bool] = (False, False)  # whether it begins, and ends, in the user's own animation

    @cached_property
    def rotations(self) -> Reals:
        """[frames, joints, 4] each joint's absolute rotation."""
        return absolute_rotations(self.body, self.local)

    @cached_property
    def positions(self) -> Reals:
        """[frames, joints, 3] each joint's position."""
        return joint_positions(self.body, self.pelvis, self.rotations, self.bone_stretch)

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the poses, rounded so that the last bits of another numpy's sine do not show."""
        parts = (self.times, self.pelvis, self.local, *(() if self.bone_stretch is None else (self.bone_stretch,)))
        digest = hashlib.sha256()
        for part in parts:
            digest.update(np.rint(part * 1e5).astype("<i4").tobytes())
        return digest.hexdigest()[:16]
