"""A skeleton as a tree with lengths, and which of its bones mirror each other."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np

from ...maths.arrays import UP, Reals, cross, dot, length, unit
from ..skeleton import Skeleton

_UNLIKE = 0.3  # the share of their length by which two branches that mirror each other may differ
_SAME_AXIS = np.cos(np.radians(35))
_MOST_BRANCHES = 24  # of one fork, longest first: any more are hair or cloth
_MOST_AXES = 3  # that are tried
_LEVEL = 1.5  # twins are this many times further apart sideways than in height
_FIRST_BONES = 4  # times by which a difference in those counts against one in the whole branch
_DIRECTION = 0.3  # times by which a difference in direction counts against one in length
# Shares of the skeleton's size.
_SLACK = 0.01  # by which even the shortest twins may differ
_LEAST_REACH = 0.1  # that a branch counts for
_TOGETHER = 0.02  # twins that start nearer tell no way


class Tree:
    """Bones are indices; -1 stands for the armature, whose children are the roots."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.names = skeleton.names
        self.heads = skeleton.heads
        self.skinned = bool((skeleton.skin_bones >= 0).any())
        self.children: dict[int, list[int]] = {bone: [] for bone in range(-1, len(self.names))}
        self.above: list[list[int]] = []  # each bone's ancestors, from its parent up
        self.below: list[list[int]] = [[] for _ in self.names]  # each bone and its descendants
        for bone, parent in enumerate(skeleton.parents):
            self.children[parent].append(bone)
            self.above.append([parent, *self.above[parent]] if parent >= 0 else [])
            for holder in (bone, *self.above[bone]):
                self.below[holder].append(bone)
        self.size = float(length(np.ptp(self.heads, axis=0)))

    def distance(self, a: int, b: int) -> float:
        return float(length(self.heads[a] - self.heads[b]))

    def carries(self, bone: int) -> bool:
        """Whether turning the bone moves skin. Without a skin, any bone may."""
        return not self.skinned or bool(self.skeleton.deforms[self.below[bone]].any())

    def skin(self, bones: list[int]) -> Reals:
        return self.skeleton.skin[np.isin(self.skeleton.skin_bones, bones)]

    @cached_property
    def reach(self) -> list[float]:
        """From each bone's head along its longest chain."""
        reach = [0.0] * len(self.names)
        for bone in reversed(range(len(reach))):
            reach[bone] = max((self.distance(bone, child) + reach[child] for child in self.children[bone]), default=0)
        return reach

    def symmetries(self) -> Iterator[tuple[Reals, dict[int, int]]]:
        """Likeliest first: a level axis, and for each bone on its positive side the twin on the other."""
        branches = sorted(self._branches(), key=lambda found: -found[0])
        tried: list[Reals] = []
        for _, _, _, axis in branches:
            if len(tried) < _MOST_AXES and all(abs(dot(axis, other)) < _SAME_AXIS for other in tried):
                tried.append(axis)
                yield axis, self._twins([(a, b, own) for _, a, b, own in branches], axis)

    def _branches(self) -> Iterator[tuple[float, int, int, Reals]]:
        """Siblings that may be twins: how much speaks for them, the two, and the level way from the second."""
        for children in self.children.values():
            for a, b in combinations(sorted(children, key=lambda bone: -self.reach[bone])[:_MOST_BRANCHES], 2):
                apart = self._apart(a, b)
                level = apart - apart[2] * UP
                unlike = self._difference(a, b)
                if unlike <= _UNLIKE * self.reach[b] + _SLACK * self.size and length(level) > _LEVEL * abs(apart[2]):
                    few, many = sorted((len(self.below[a]), len(self.below[b])))
                    reach = self.reach[b] / self.size + _LEAST_REACH
                    weight = reach * few / many - (unlike + abs(apart[2])) / self.size
                    yield weight, a, b, unit(level)

    def _difference(self, a: int, b: int) -> float:
        """In length: of the whole branches, or only of their first bones, since one hand may hold a spear."""
        whole = abs(self.reach[a] - self.reach[b])
        first = self._first_lengths(a)
        second = self._first_lengths(b)
        if not (first.all() and second.all()):
            return whole
        return min(whole, _FIRST_BONES * float(np.abs(first - second).sum()))

    def _first_lengths(self, bone: int) -> Reals:
        chain = [bone]
        for _ in range(2):
            chain.append(max(self.children[chain[-1]], key=self.reach.__getitem__, default=chain[-1]))
        return length(np.diff(self.heads[chain], axis=0))

    def _apart(self, a: int, b: int) -> Reals:
        """Twins may start at one point, as hip bones do: then their first children to part tell the way."""
        while self.distance(a, b) < _TOGETHER * self.size and self.children[a] and self.children[b]:
            a, b = (max(self.children[bone], key=self.reach.__getitem__) for bone in (a, b))
        return self.heads[a] - self.heads[b]

    def _twins(self, branches: list[tuple[int, int, Reals]], axis: Reals) -> dict[int, int]:
        across = [
            (a, b) if dot(own, axis) > 0 else (b, a) for a, b, own in branches if abs(dot(own, axis)) > _SAME_AXIS
        ]
        twins: dict[int, int] = {}
        taken: set[int] = set()

        def pair(candidates: list[tuple[int, int]]) -> None:
            for a, b in candidates:
                if a not in taken and b not in taken:
                    twins[a] = b
                    taken.update((a, b))
                    children = [(x, y) for x in self.children[a] for y in self.children[b]]
                    pair(sorted(children, key=lambda both: self._unlike(both, axis)))

        pair(sorted(across, key=lambda both: (len(self.above[both[0]]), self._unlike(both, axis))))
        return twins

    def _unlike(self, both: tuple[int, int], axis: Reals) -> float:
        """Lengths count for more than directions, which an uneven rest pose changes."""
        a, b = both
        first, second = (self.heads[bone] - self.heads[(self.above[bone] or [a])[0]] for bone in both)
        lengths = abs(length(first) - length(second)) if self.above[a] else 0.0
        return float(lengths + self._difference(a, b) + _DIRECTION * length(cross(first - second, axis)))
