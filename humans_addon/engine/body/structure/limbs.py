"""Picks the legs and the arms from among a skeleton's twins: skirts, wings, hair and IK controls have twins too."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...maths.arrays import dot, length
from ...maths.lines import along_segment
from .tree import Tree

_MOST_SEGMENTS = 4  # into which twist bones may cut a thigh or a forearm
_WORST = -1.8  # the score below which three bones are no limb at all
_FOOT = re.compile("foot|ankle", re.I)
_HAND = re.compile("hand|wrist", re.I)
_NO_LIMB = re.compile("wing|hair|skirt|cape|cloak|cloth|coat|sleeve|ribbon|pole|target", re.I)

# What a limb is like. A span is the length of both its bones.
_SHORTER_BONE = 0.45  # of the longer one, at least
_SHORTEST_BONE = 0.02  # of the skeleton's size
_UNLIKE_TWINS = 0.2  # the share by which their bones may differ
_LEAST_DROP = 0.4  # spans from a hip down to its ankle
_MOST_RAISED = 0.3  # spans from the floor up to a foot
_HIP_BELOW_ROOT = 0.2  # spans, that cost nothing
_UPRIGHT_SHIN = 0.9  # the cosine of a lean that costs nothing
_HIP_GAP = 0.1  # spans between the two, at least
_SHOULDER_GAP = 0.38
_LOWEST_SHOULDER = 0.15  # legs over the hips
_ARM_SPANS = 0.25, 1.5  # legs: the least, and that beyond which a longer arm is no likelier
_KNUCKLES = 0.25  # spans from the wrist, within which fingers fork
_BEFORE = 0.4  # spans from its root to its first bone, that cost nothing
_BEYOND = 0.6  # and past its end
_LATE_TWIST = 0.7  # of a segment: a twist bone seldom starts further down
_LOOSE_END = 0.5  # lower bones from that bone's skin, at most
_OVERSHOOT = 0.3  # lower bones by which that skin may miss the end at no cost

# What each adds to a score, or takes from it.
_FINGERS_GAIN = 0.7
_NAME_GAIN = 0.4
_STANCE_COST = 3  # for a span by which a leg does not stand
_BEFORE_COST = 2  # for a span
_BARE_END_COST = 0.5
_BETWEEN_COST = 0.05  # for each bone within a segment
_BESIDE_COST = 5  # for a segment's length by which that is off the line
_LATE_TWIST_COST = 0.3
_FORK_COST = 0.5
_LOOSE_COST = 0.3
_OVERSHOOT_COST = 3  # for a lower bone's length
_BEND_COST = 5  # for a span by which the bend shortens a loose limb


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
        if hip - ankle > _LEAST_DROP and knee > ankle and raised < _MOST_RAISED:
            upright = (knee - ankle) * limb.span / tree.distance(limb.lower, limb.end)  # unlike a foot, a shin is
            stance = -_STANCE_COST * (raised + max(top - hip - _HIP_BELOW_ROOT, 0) + max(_UPRIGHT_SHIN - upright, 0))
            yield _score(tree, twins, limb, _HIP_GAP, _FOOT) + math.log(limb.span) + stance, limb


def arms(tree: Tree, twins: dict[int, int], limbs: list[Limb], leg: Limb) -> Iterator[tuple[float, Limb]]:
    """Limbs that start well above the hips, each with its score."""
    for limb in limbs:
        above = tree.heads[limb.upper, 2] - tree.heads[leg.upper, 2]
        if above > _LOWEST_SHOULDER * leg.span and limb.span > _ARM_SPANS[0] * leg.span:
            near = [bone for bone in tree.below[limb.end] if tree.distance(bone, limb.end) < _KNUCKLES * limb.span]
            tips = sum(not tree.children[bone] for bone in tree.below[limb.end])
            fingers = tips >= 3 and any(len(tree.children[bone]) >= 2 for bone in near)
            size = math.log(min(limb.span, _ARM_SPANS[1] * leg.span))
            yield _score(tree, twins, limb, _SHOULDER_GAP, _HAND) + size + _FINGERS_GAIN * fingers, limb


def _starts_skin(tree: Tree, bone: int, twins: dict[int, int]) -> bool:
    deforms = tree.skeleton.deforms
    return bool(deforms[bone]) and not any(deforms[other] for other in tree.above[bone] if other in twins)


def _limb(tree: Tree, twins: dict[int, int], upper: int, lower: int, end: int) -> Limb | None:
    first = tree.distance(upper, lower)
    second = tree.distance(lower, end)
    shortest = max(_SHORTER_BONE * max(first, second), _SHORTEST_BONE * tree.size)
    if min(first, second) < shortest or not tree.carries(upper):
        return None
    mirrored = tree.distance(twins[upper], twins[lower]), tree.distance(twins[lower], twins[end])
    if not np.allclose(mirrored, (first, second), rtol=_UNLIKE_TWINS):
        return None
    score = -abs(math.log(first / second)) - _BARE_END_COST * (not tree.carries(end))
    for top, bottom in ((upper, lower), (lower, end)):
        if top not in tree.above[bottom]:
            score -= _loose_cost(tree, upper, lower, end)
            continue
        for between in tree.above[bottom][: tree.above[bottom].index(top)]:
            share, beside = along_segment(tree.heads[between], tree.heads[top], tree.heads[bottom])
            forks = len(tree.children[between]) > 2
            score -= (
                _BETWEEN_COST + _BESIDE_COST * beside + _LATE_TWIST_COST * (share > _LATE_TWIST) + _FORK_COST * forks
            )
    return Limb(upper, lower, end, first + second, score) if score > _WORST else None


def _loose_cost(tree: Tree, upper: int, lower: int, end: int) -> float:
    """A loose end lies where the lower bone's own skin stops, in line with it."""
    skin = tree.skin(tree.below[lower])
    way = tree.heads[end] - tree.heads[lower]
    if not len(skin) or length(skin - tree.heads[end]).min() > _LOOSE_END * length(way):
        return math.inf
    overshoot = dot(skin - tree.heads[end], way).max() / dot(way, way)
    bend = 1 - tree.distance(upper, end) / (tree.distance(upper, lower) + tree.distance(lower, end))
    return _LOOSE_COST + _OVERSHOOT_COST * max(abs(overshoot) - _OVERSHOOT, 0) + _BEND_COST * bend


def _root(tree: Tree, twins: dict[int, int], limb: Limb) -> int:
    return [bone for bone in (limb.upper, *tree.above[limb.upper]) if bone in twins][-1]


def _lowest(tree: Tree, twins: dict[int, int], limb: Limb) -> float:
    return float(tree.heads[tree.below[limb.end] + tree.below[twins[limb.end]], 2].min())


def _score(tree: Tree, twins: dict[int, int], limb: Limb, least_gap: float, end_name: re.Pattern[str]) -> float:
    """A limb starts `least_gap` spans from its twin or more, unlike a clavicle, and little is left at either end."""
    gap = tree.distance(limb.upper, twins[limb.upper]) / limb.span
    before = tree.distance(_root(tree, twins, limb), limb.upper) / limb.span
    beyond = tree.reach[limb.end] / limb.span
    named = _NAME_GAIN * bool(end_name.search(tree.names[limb.end])) - bool(_NO_LIMB.search(tree.names[limb.lower]))
    left_over = _BEFORE_COST * max(before - _BEFORE, 0) + max(beyond - _BEYOND, 0)
    return limb.score + named - max(1 - gap / least_gap, 0) - left_over
