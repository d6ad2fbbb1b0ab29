"""Picks the legs and the arms from among a skeleton's twins: skirts, wings, hair and IK controls have twins too."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...maths.arrays import Reals, dot, length
from .tree import Tree

_MOST_SEGMENTS = 4  # into which twist bones may cut a thigh or a forearm
_WORST = -1.8  # the score below which three bones are no limb at all
_FOOT = re.compile("foot|ankle", re.I)
_HAND = re.compile("hand|wrist", re.I)
_NO_LIMB = re.compile("wing|hair|skirt|cape|cloak|cloth|coat|sleeve|ribbon|pole|target", re.I)


@dataclass(frozen=True)
class Limb:
    """One of a pair. Its end may hang from elsewhere, as in a rig made for IK."""

    upper: int
    lower: int
    end: int
    span: float
    score: float  # 0.7 more speaks as much for a limb as twice the length does


def candidates(tree: Tree, twins: dict[int, int]) -> list[Limb]:
    loose = [bone for bone in twins if tree.skinned and _starts_skin(tree, bone, twins)]
    limbs = []
    for lower in twins:
        for upper in (bone for bone in tree.above[lower][:_MOST_SEGMENTS] if bone in twins):
            own = [bone for bone in tree.below[lower] if bone in twins and lower in tree.above[bone][:_MOST_SEGMENTS]]
            others = [bone for bone in loose if bone not in tree.above[lower] and bone not in tree.below[upper]]
            limbs += [limb for end in (*own, *others) if (limb := _limb(tree, twins, upper, lower, end))]
    return limbs


def legs(tree: Tree, twins: dict[int, int], limbs: list[Limb]) -> Iterator[tuple[float, Limb]]:
    """Limbs that stand on the floor, each with its score."""
    floor = min(tree.heads[bone, 2] for bone in twins if tree.carries(bone))
    for limb in limbs:
        top, hip, knee, ankle = tree.heads[[_root(tree, twins, limb), limb.upper, limb.lower, limb.end], 2] / limb.span
        raised = (_lowest(tree, twins, limb) - floor) / limb.span
        if hip - ankle > 0.4 and knee > ankle and raised < 0.3:
            upright = (knee - ankle) * limb.span / tree.distance(limb.lower, limb.end)  # unlike a foot, a shin is
            stance = -3 * (raised + max(top - hip - 0.2, 0) + max(0.9 - upright, 0))
            yield _score(tree, twins, limb, 0.1, _FOOT) + math.log(limb.span) + stance, limb


def arms(tree: Tree, twins: dict[int, int], limbs: list[Limb], leg: Limb) -> Iterator[tuple[float, Limb]]:
    """Limbs that start well above the hips, each with its score."""
    for limb in limbs:
        if tree.heads[limb.upper, 2] - tree.heads[leg.upper, 2] > 0.15 * leg.span and limb.span > 0.25 * leg.span:
            near = [bone for bone in tree.below[limb.end] if tree.distance(bone, limb.end) < 0.25 * limb.span]
            tips = sum(not tree.children[bone] for bone in tree.below[limb.end])
            fingers = tips >= 3 and any(len(tree.children[bone]) >= 2 for bone in near)
            size = math.log(min(limb.span, 1.5 * leg.span))
            yield _score(tree, twins, limb, 0.38, _HAND) + size + 0.7 * fingers, limb


def along(point: Reals, start: Reals, end: Reals) -> tuple[float, float]:
    """How far a point lies along a segment, and how far beside it, in lengths of the segment."""
    span = end - start
    share = float(dot(point - start, span) / dot(span, span))
    return share, float(length(point - start - share * span) / length(span))


def _starts_skin(tree: Tree, bone: int, twins: dict[int, int]) -> bool:
    return bool(tree.skeleton.deforms[bone]) and not any(
        tree.skeleton.deforms[other] for other in tree.above[bone] if other in twins
    )


def _limb(tree: Tree, twins: dict[int, int], upper: int, lower: int, end: int) -> Limb | None:
    first = tree.distance(upper, lower)
    second = tree.distance(lower, end)
    if min(first, second) < max(0.45 * max(first, second), 0.02 * tree.size) or not tree.carries(upper):
        return None
    mirrored = tree.distance(twins[upper], twins[lower]), tree.distance(twins[lower], twins[end])
    if not np.allclose(mirrored, (first, second), rtol=0.2):
        return None
    score = -abs(math.log(first / second)) - 0.5 * (not tree.carries(end))
    for top, bottom in ((upper, lower), (lower, end)):
        if top not in tree.above[bottom]:
            score -= _loose_cost(tree, upper, lower, end)
            continue
        for between in tree.above[bottom][: tree.above[bottom].index(top)]:
            share, beside = along(tree.heads[between], tree.heads[top], tree.heads[bottom])
            score -= 0.05 + 5 * beside + 0.3 * (share > 0.7) + 0.5 * (len(tree.children[between]) > 2)
    return Limb(upper, lower, end, first + second, score) if score > _WORST else None


def _loose_cost(tree: Tree, upper: int, lower: int, end: int) -> float:
    """A loose end lies where the lower bone's own skin stops, in line with it."""
    skin = tree.skin(tree.below[lower])
    way = tree.heads[end] - tree.heads[lower]
    if not len(skin) or length(skin - tree.heads[end]).min() > 0.5 * length(way):
        return math.inf
    overshoot = dot(skin - tree.heads[end], way).max() / dot(way, way)
    bend = 1 - tree.distance(upper, end) / (tree.distance(upper, lower) + tree.distance(lower, end))
    return 0.3 + 3 * max(abs(overshoot) - 0.3, 0) + 5 * bend


def _root(tree: Tree, twins: dict[int, int], limb: Limb) -> int:
    return [bone for bone in (limb.upper, *tree.above[limb.upper]) if bone in twins][-1]


def _lowest(tree: Tree, twins: dict[int, int], limb: Limb) -> float:
    return float(tree.heads[tree.below[limb.end] + tree.below[twins[limb.end]], 2].min())


def _score(tree: Tree, twins: dict[int, int], limb: Limb, least_gap: float, end_name: re.Pattern[str]) -> float:
    """A limb starts `least_gap` spans from its twin or more, unlike a clavicle, and little is left at either end."""
    gap = tree.distance(limb.upper, twins[limb.upper]) / limb.span
    before = tree.distance(_root(tree, twins, limb), limb.upper) / limb.span
    beyond = tree.reach[limb.end] / limb.span
    named = 0.4 * bool(end_name.search(tree.names[limb.end])) - bool(_NO_LIMB.search(tree.names[limb.lower]))
    return limb.score + named - max(1 - gap / least_gap, 0) - 2 * max(before - 0.4, 0) - max(beyond - 0.6, 0)
