"""The bones outside the mapping: those that move get a row, and those that do not get a reason."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body.body import BELOW, FINGERS
from ..body.rest import ON_A_JOINT, Rest
from ..maths.arrays import Indices, Reals, length
from ..maths.lines import along_segment
from .recording import Recording
from .segments import NO_MARKERS, Segment, twist_segment

SHOULD_MOVE = "should move"
FOLLOWS = "follows its parent"
REASONS = {
    SHOULD_MOVE: "Deforms a part that people move",
    FOLLOWS: "Deforms, and is carried along",
    "face": "No part of a gait",
    "tip": "Only marks where a chain ends",
    "helper": "Deforms nothing",
}

_TIP = re.compile(r"(?:[\W_](?:end|tip|leaf)|(?-i:End|Nub))(?:[\W_]|$)", re.IGNORECASE)
_FINGER = re.compile(r"finger|thumb|index|middle|pinky|little|ring\W?_?\d", re.IGNORECASE)
_WORN = re.compile(r"hair|pony|braid|helm|hood|(?<![a-z])(?:hat|cap)(?![a-z])", re.IGNORECASE)
_ON_A_LIMB = 0.05  # of its length, beside it or beyond its ends


@dataclass(frozen=True, eq=False)
class Unmapped:
    recording: Recording

    def segments(self) -> Iterator[Segment]:
        """The deforming bones that move in a way of their own, such as the twist segments of a control rig."""
        recording = self.recording
        for bone in self._bones:
            if recording.skeleton.deforms[bone] and self._moves(bone):
                if (limb := self._limb(bone)) is not None:
                    against = recording.joint_bones[limb] if self._twists(bone) else recording.skeleton.parents[bone]
                    yield twist_segment(recording.body.joints[limb], bone, against)
                else:
                    yield Segment("other", "other", "", bone, recording.skeleton.parents[bone], None, NO_MARKERS)

    def still(self) -> Iterator[tuple[int, str]]:
        """Each bone that nothing moves, with its key in `REASONS`."""
        return ((bone, self._reason(bone)) for bone in self._bones if not self._moves(bone))

    @cached_property
    def _bones(self) -> list[int]:
        everything = range(len(self.recording.skeleton.names))
        return [bone for bone in everything if bone not in self.recording.joint_bones and not self._doubles(bone)]

    @cached_property
    def _joints(self) -> Reals:
        """[joints, 3] at rest."""
        return self.recording.skeleton.heads[self.recording.joint_bones]

    @cached_property
    def _owners(self) -> Indices:
        return Rest(self.recording.skeleton, self.recording.body.joints).owners

    @property
    def _leg(self) -> float:
        return self.recording.body.leg * self.recording.body.placement.scale

    def _doubles(self, bone: int) -> bool:
        """A control rig has several bones for one joint. The row of the mapped one speaks for those that match it."""
        recording = self.recording
        skeleton = self.recording.skeleton
        for joint in np.flatnonzero(length(self._joints - skeleton.heads[bone]) < ON_A_JOINT * self._leg):
            mapped = recording.joint_bones[joint]
            linked = any(skeleton.names[either] in recording.targets for either in (bone, mapped))
            if linked and skeleton.deforms[bone] != skeleton.deforms[mapped] and not recording.moves(bone, mapped):
                return True
        return False

    def _twists(self, bone: int) -> bool:
        """Whether it turns against the limb that it lies along."""
        limb = self._limb(bone) if self.recording.skeleton.deforms[bone] else None
        return limb is not None and self.recording.moves(bone, self.recording.joint_bones[limb], shifts=False)

    def _moves(self, bone: int) -> bool:
        recording = self.recording
        if self._twists(bone):
            return True
        if (parent := recording.skeleton.parents[bone]) >= 0:
            return recording.moves(bone, parent)
        name = recording.skeleton.names[bone]
        return name in recording.animated or (name in recording.targets and recording.moves(bone, -1))

    def _limb(self, bone: int) -> int | None:
        """The joint at the top of the limb that a bone lies along, if it lies along the one that carries it."""
        body = self.recording.body
        owner = int(self._owners[bone])
        if owner < 0 or (joint := body.joints[owner]).segment not in BELOW:
            return None
        end = self._joints[body.index(BELOW[joint.segment], joint.side)]
        along, beside = along_segment(self.recording.skeleton.heads[bone], self._joints[owner], end)
        return owner if -_ON_A_LIMB < along < 1 + _ON_A_LIMB and beside < _ON_A_LIMB else None

    def _reason(self, bone: int) -> str:
        recording = self.recording
        skeleton = self.recording.skeleton
        name = skeleton.names[bone]
        owner = int(self._owners[bone])
        kind = recording.body.joints[owner].segment if owner >= 0 else ""
        ends_digit = kind in (*FINGERS, "toe") and skeleton.parents[bone] == recording.joint_bones[owner]
        if bone not in skeleton.parents and (_TIP.search(name) or (ends_digit and not skeleton.deforms[bone])):
            return "tip"
        if kind == "head" and not _WORN.search(name):
            return "face"
        if not skeleton.deforms[bone] or owner < 0:
            return "helper"
        return SHOULD_MOVE if self._limb(bone) is not None or (kind == "hand" and _FINGER.search(name)) else FOLLOWS
