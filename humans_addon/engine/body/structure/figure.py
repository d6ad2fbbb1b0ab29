"""Puts a body together: legs on the floor, arms above them, and the trunk and the head between."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...errors import RigError
from ...maths.arrays import UP, Reals, cross, dot, length
from ..body import ARM, LEG, SIDES
from ..mapping import HAND_PARTS, REQUIRED, Mapping
from ..skeleton import Skeleton
from ..virtual import virtual_name, with_bones, wrist
from .ends import find_fingers, find_toe, find_twists
from .limbs import Limb, arms, candidates, legs
from .tree import Tree

NAME = "Found by its shape"
_NARROWEST_SHOULDERS = 0.3  # arm lengths
_HEAD = re.compile(r"head(?!.*(end|top|tip|nub|leaf))", re.I)
_LEFT, _RIGHT = (re.compile(rf"{word}|(?<![a-z]){word[0]}(?![a-z])", re.I) for word in ("left", "right"))
_HIGHEST_HEAD = 0.6  # of the room over the shoulders, where its joint lies
_HEADROOM = 0.9  # of the trunk's length: that room, without a skin
# In legs.
_FORELEG_APART = 0.6  # ahead or behind
_SHORTEST_FORELEG = 0.5
_TELLING_FOOT = 0.04  # by which it reaches further one way than the other
_TELLING_BEND = 0.02  # of the knees against the elbows
_LOWEST_HEAD = 0.05  # under the shoulders
_LOWEST_NECK = 0.01  # likewise
_LOWEST_SPINE = 0.3  # under the hips
_NEAR_HIPS = 0.6


def find_mapping(skeleton: Skeleton) -> Mapping:
    """The skeleton must stand along Z. A `RigError` says, as a clause, what it lacks."""
    try:
        figure, mapping = _search(skeleton)
    except RigError:
        if handless := _without_hands(skeleton):
            return handless
        raise
    return (figure.arms_start_at_clavicles and _without_hands(skeleton)) or mapping


def _search(skeleton: Skeleton) -> tuple["_Candidate", Mapping]:
    problems = []
    if len(skeleton.names) and np.isfinite(skeleton.heads).all() and np.ptp(skeleton.heads, axis=0).any():
        tree = Tree(skeleton)
        for axis, twins in tree.symmetries():
            try:
                figure = _figure(tree, axis, twins)
                return figure, figure.mapping()
            except RigError as problem:
                problems.append(problem)
    raise problems[0] if problems else RigError("it has no left and right that mirror each other")


def _without_hands(skeleton: Skeleton) -> Mapping | None:
    """Any last bone of a chain may be a forearm, so each is lent a hand, and those are then taken off again."""
    leaves = [bone for bone, parent in enumerate(skeleton.parents) if parent >= 0 and bone not in skeleton.parents]
    hands = {virtual_name(str(bone)): (bone, wrist(skeleton, skeleton.parents[bone], bone)) for bone in leaves}
    with suppress(RigError):
        _, mapping = _search(with_bones(skeleton, hands))
        real = {part: tuple(bone for bone in bones if bone not in hands) for part, bones in mapping.bones.items()}
        if all(real[part] for part in REQUIRED) and not any(real[part] for part in HAND_PARTS):
            return replace(mapping, bones={part: bones for part, bones in real.items() if bones})
    return None


def _figure(tree: Tree, axis: Reals, twins: dict[int, int]) -> "_Candidate":
    limbs = candidates(tree, twins)
    standing = [limb for _, limb in sorted(legs(tree, twins, limbs), key=lambda found: -found[0])] if limbs else []
    if not standing:
        raise RigError("it does not stand on two legs, each with a thigh, a shin and a foot")
    leg = standing[0]
    for other in standing:
        apart = cross(tree.heads[other.upper] - tree.heads[leg.upper], axis)[2]
        if abs(apart) > _FORELEG_APART * leg.span and other.span > _SHORTEST_FORELEG * leg.span:
            raise RigError("it stands on four legs")
    reaching = max(arms(tree, twins, limbs, leg), key=lambda found: found[0], default=None)
    if reaching is None:
        raise RigError("it has no two arms above its legs, each with an upper arm, a forearm and a hand")
    return _Candidate(tree, axis, twins, leg, reaching[1])


@dataclass(frozen=True, eq=False)
class _Candidate:
    tree: Tree
    axis: Reals  # level, toward the side that `leg` and `arm` are on
    twins: dict[int, int]
    leg: Limb
    arm: Limb

    def mapping(self) -> Mapping:
        tree = self.tree
        head = self._head()
        trunk = [*tree.above[head][::-1], head]
        pelvis = self._pelvis(trunk)
        trunk = trunk[trunk.index(pelvis) + 1 : -1] if pelvis in trunk else self._above_hips(trunk[:-1])
        split = self._neck_start(trunk)
        parts = {"pelvis": [pelvis], "head": [head]}
        first, second = SIDES if dot(cross(UP, self._forward), self.axis) > 0 else SIDES[::-1]
        for segment, found in self._side().items():
            if bones := [bone for bone in found if bone in self.twins]:
                parts |= {f"{segment}.{first}": bones, f"{segment}.{second}": [self.twins[bone] for bone in bones]}
        named = {part: self._names(bones) for part, bones in parts.items()}
        return Mapping(NAME, named, self._names(trunk[:split]), self._names(trunk[split:]))

    @property
    def arms_start_at_clavicles(self) -> bool:
        """Whether the arms start near the middle and end in a last bone, as they seem to where hands are missing."""
        width = self.tree.distance(self.arm.upper, self.twins[self.arm.upper])
        return width < _NARROWEST_SHOULDERS * self.arm.span and not self.tree.children[self.arm.end]

    def _names(self, bones: list[int]) -> tuple[str, ...]:
        return tuple(self.tree.names[bone] for bone in bones)

    def _middle(self, bone: int) -> Reals:
        return (self.tree.heads[bone] + self.tree.heads[self.twins[bone]]) / 2

    def _fork(self, limb: Limb) -> int | None:
        return next((bone for bone in self.tree.above[limb.upper] if bone not in self.twins), None)

    def _side(self) -> dict[str, list[int]]:
        tree = self.tree
        parts: dict[str, list[int]] = {}
        for segments, limb in ((LEG, self.leg), (ARM, self.arm)):
            bones = limb.upper, limb.lower, limb.end
            if len({len(tree.above[bone]) - len(tree.above[self.twins[bone]]) for bone in bones}) > 1:
                raise RigError("its left and right limbs differ")
            parts |= {segment: [bone] for segment, bone in zip(segments, bones, strict=True)}
        parts["clavicle"] = [bone for bone in tree.above[self.arm.upper] if bone in self.twins][-1:]
        parts["toe"] = find_toe(tree, self.leg.end, self._forward, self.leg.span)
        parts |= find_fingers(tree, self.arm.end, self._forward)
        for segments in (LEG, ARM):
            for segment, following in pairwise(segments):
                free = set(self.twins).difference(*parts.values())
                parts[f"{segment}_twist"] = find_twists(tree, parts[segment][0], parts[following][0], free)
        return parts

    @cached_property
    def _forward(self) -> Reals:
        """Where the feet point. Stumps leave it to the names of the sides, then to the knees and the elbows."""
        tree = self.tree
        leg = self.leg
        arm = self.arm
        ahead = cross(self.axis, UP)
        own = tree.below[leg.end] + tree.below[self.twins[leg.end]]
        foot = tree.skin(own) if len(tree.skin(own)) else tree.heads[own]
        extent = dot(foot - self._middle(leg.end), ahead)
        names = " ".join(self._names([leg.upper, leg.end, arm.upper, arm.end]))
        knee, elbow = (2 * self._middle(it.lower) - self._middle(it.upper) - self._middle(it.end) for it in (leg, arm))
        cues = (
            (extent.max() + extent.min()) / (_TELLING_FOOT * leg.span),
            len(_LEFT.findall(names)) - len(_RIGHT.findall(names)),
            dot(knee - elbow, ahead) / (_TELLING_BEND * leg.span),
        )
        cue = next((cue for cue in cues if abs(cue) >= 1), None)
        if cue is None:
            raise RigError("nothing in its feet, knees or names shows which way it faces")
        return np.sign(cue) * ahead

    def _head(self) -> int:
        """On the main line above the shoulders: by its name, else the bulkiest bone, else the last that is no tip."""
        tree = self.tree
        line = []
        bone = self._fork(self.arm)
        shoulders = self._middle(self.arm.upper)
        if bone is None:  # an export may leave the arms without a parent
            bone = min(self._central(range(len(tree.names))), key=lambda it: length(tree.heads[it] - shoulders))
        while children := self._central(tree.children[bone]):
            line.append(bone := max(children, key=self._top))
        line = [bone for bone in line if tree.heads[bone, 2] > shoulders[2] - _LOWEST_HEAD * self.leg.span]
        if not line:
            raise RigError("it has no head bone above its shoulders")
        if named := [bone for bone in line if _HEAD.search(tree.names[bone])]:
            return named[0]
        line = line[: next((count for count, bone in enumerate(line, 1) if len(tree.children[bone]) > 2), None)]
        trunk = shoulders[2] - self._middle(self.leg.upper)[2]
        room = self._top(line[0]) - shoulders[2] if tree.skinned else _HEADROOM * trunk
        line = [bone for bone in line if tree.heads[bone, 2] - shoulders[2] < _HIGHEST_HEAD * room] or line[:1]
        return max(reversed(line), key=self._bulk)

    def _bulk(self, bone: int) -> float:
        skin = self.tree.skin([bone])
        return float(np.ptp(skin, axis=0).prod()) if len(skin) else 0.0

    def _central(self, bones: range | list[int]) -> list[int]:
        sided = {*self.twins, *self.twins.values()}
        return [bone for bone in bones if bone not in sided and self.tree.carries(bone)]

    def _top(self, bone: int) -> float:
        below = self.tree.below[bone]
        return float(np.concatenate([self.tree.heads[below], self.tree.skin(below)])[:, 2].max())

    def _pelvis(self, trunk: list[int]) -> int:
        """The bone near the hips that carries both the legs and the trunk, and all the skin around them."""
        tree = self.tree
        hips = self._middle(self.leg.upper)

        def away(bone: int) -> float:
            return float(length(tree.heads[bone] - hips))

        central = [bone for bone in tree.above[self.leg.upper] if bone not in self.twins]
        near = [bone for bone in central if away(bone) < _NEAR_HIPS * self.leg.span]
        shared = [bone for bone in near if bone in trunk] or near
        skinned = [bone for bone in shared if tree.skinned and tree.skeleton.deforms[bone]]
        return skinned[-1] if skinned else min(shared or trunk, key=away)

    def _above_hips(self, bones: list[int]) -> list[int]:
        lowest = self._middle(self.leg.upper)[2] - _LOWEST_SPINE * self.leg.span
        carrying_legs = self.tree.above[self.leg.upper]
        return [bone for bone in bones if self.tree.heads[bone, 2] > lowest and bone not in carrying_legs]

    def _neck_start(self, trunk: list[int]) -> int:
        """Above the bone that the arms hang from, unless that is itself the neck."""
        shoulders = self._middle(self.arm.upper)[2]
        fork = self._fork(self.arm)
        if fork not in trunk:
            return sum(self.tree.heads[bone, 2] < shoulders for bone in trunk)
        lowest = shoulders - _LOWEST_NECK * self.leg.span
        is_neck = fork == trunk[-1] != trunk[0] and self.tree.heads[fork, 2] >= lowest
        return trunk.index(fork) + (not is_neck)
