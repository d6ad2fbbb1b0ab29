"""The lesser bones of a limb that has been found: toes, fingers and twist bones."""

import re
from itertools import pairwise

import numpy as np

from ...maths.arrays import Reals, dot
from ...maths.lines import along_segment
from ..body import FINGERS
from .tree import Tree

_PALM = re.compile("carp|palm", re.I)
_FOREFOOT = 0.4  # of the way to the foot's foremost bone, beyond which toes begin
_SHORTEST_FOOT = 0.03  # legs
# In lengths of a limb's segment.
_ON_LINE = 0.03  # beside it
_TWIST_PLACES = -0.02, 0.9  # along it
_AT_THE_TOP = 0.1  # within which a child of its own is no twist bone
_MOST_TWISTS = 4
_THUMB_START = 0.8  # of the other fingers' distance from the wrist
_METACARPAL = 1.3  # times as long as the bones before and after it


def find_toe(tree: Tree, foot: int, forward: Reals, leg: float) -> list[int]:
    """The bone at the ball that carries the whole forefoot. A row of single toes has none."""
    ahead = {bone: dot(tree.heads[bone] - tree.heads[foot], forward) for bone in tree.below[foot] if tree.carries(bone)}
    least = max(_FOREFOOT * max(ahead.values(), default=0), _SHORTEST_FOOT * leg)
    forefoot = [bone for bone, distance in ahead.items() if distance > least]
    return forefoot[:1] if forefoot and set(forefoot) <= set(tree.below[forefoot[0]]) else []


def find_twists(tree: Tree, top: int, bottom: int, free: set[int]) -> list[int]:
    """Bones that lie on the line of a limb's segment. With a skin to show that they count, any may; else its own."""
    found = []
    for bone in sorted(free if tree.skinned else free.intersection(tree.below[top])):
        share, beside = along_segment(tree.heads[bone], tree.heads[top], tree.heads[bottom])
        on_line = beside < _ON_LINE and _TWIST_PLACES[0] < share < _TWIST_PLACES[1]
        on_line = on_line and (share > _AT_THE_TOP or bone not in tree.below[top])
        if on_line and tree.skeleton.deforms[bone] and bone not in tree.above[top]:
            found.append(bone)
    return found[:_MOST_TWISTS]


def find_fingers(tree: Tree, hand: int, forward: Reals) -> dict[str, list[int]]:
    """By finger, and `palm`. The thumb starts nearest the wrist, and the others follow from it."""
    chains = [chain for leaf in tree.below[hand] if len(chain := _own_chain(tree, hand, leaf)) > 1]
    chains = sorted((chain for chain in chains if tree.carries(chain[0])), key=len, reverse=True)[: len(FINGERS)]
    if len(chains) < 2:
        return {}
    palms = {chain[1]: chain.pop(0) for chain in chains if _starts_in_palm(tree, hand, chain)}
    chains = [[bone for bone in chain[:3] if tree.carries(bone)] or chain[:1] for chain in chains]
    chains.sort(key=lambda chain: tree.distance(hand, chain[0]))
    nearest, *others = (tree.distance(hand, chain[0]) for chain in chains)
    if len(chains) == len(FINGERS) or nearest < _THUMB_START * np.median(others):
        thumb = chains.pop(0)
        chains.sort(key=lambda chain: tree.distance(thumb[-1], chain[0]))
    else:
        thumb = []
        chains.sort(key=lambda chain: -dot(tree.heads[chain[0]], forward))
    fingers = dict(zip(FINGERS, (thumb, *chains), strict=False))
    return fingers | {"palm": [palms[chain[0]] for chain in chains if chain[0] in palms]}


def _own_chain(tree: Tree, hand: int, leaf: int) -> list[int]:
    """From the last fork to a bone without children; empty for any other bone."""
    if tree.children[leaf] or leaf == hand:
        return []
    chain = [leaf]
    while (parent := tree.above[chain[0]][0]) != hand and len(tree.children[parent]) == 1:
        chain.insert(0, parent)
    return chain


def _starts_in_palm(tree: Tree, hand: int, chain: list[int]) -> bool:
    if len(chain) < 4:
        return False
    if _PALM.search(tree.names[chain[0]]):
        return True
    before, first, second = (tree.distance(a, b) for a, b in pairwise((hand, *chain[:3])))
    return len(chain) > 4 or first > _METACARPAL * max(before, second)
