"""The skeleton inside a control rig. Its deforming bones hang from controls, so they are joined up again by anatomy."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from ..maths.arrays import Mask, Reals, box_middle, dot, length, unit
from .skeleton import Skeleton

_TOUCHING = 2e-3  # of the skeleton's size: a tail and a head this near are one joint
_CORRECTIVE = 0.03  # likewise: the greatest length of a bone that only shapes a bulge
_OFF_CENTRE = 10  # times by which a piece's distance from the middle line counts against its height


def anatomical_parents(skeleton: Skeleton, members: Collection[str]) -> dict[int, int]:
    """For each of those bones, the one of them that it hangs from in the body; -1 at the root.

    That is its own parent, else the bone that ends where it starts, else the first that the rig's own links lead to,
    else the nearest.
    """
    bones = sorted(skeleton.hierarchy.index[name] for name in members)
    parents = dict.fromkeys(bones, -1)
    for rule in (_own_parents, _chained, _linked):
        for bone, parent in rule(skeleton, bones):
            if parents[bone] < 0 and _top(parents, parent) != bone:
                parents[bone] = parent
    _join_by_distance(skeleton, parents)
    return parents


def anatomy(skeleton: Skeleton, members: Collection[str]) -> Skeleton:
    """Those bones alone, less correctives, as a plain skeleton. Skin on any other goes with its twin among them."""
    parents = anatomical_parents(skeleton, members)
    ends = parents.keys() - parents.values()
    correctives = {bone: parents.pop(bone) for bone in ends if _is_corrective(skeleton, bone, parents[bone])}
    order = sorted(parents, key=lambda bone: (len(_lineage(parents, bone)), bone))
    place = {skeleton.names[bone]: count for count, bone in enumerate(order)}
    renumbered = np.full(len(skeleton.names) + 1, -1)
    for name in skeleton.skinned | set(members):
        own = name if name in place else skeleton.twin(name, members)
        renumbered[skeleton.hierarchy.index[name]] = place.get(own or "", -1)
    renumbered[list(correctives)] = renumbered[list(correctives.values())]
    return replace(
        skeleton,
        names=tuple(place),
        parents=tuple(int(renumbered[parents[bone]]) for bone in order),
        heads=skeleton.heads[order],
        tails=_tails(skeleton)[order],
        deforms=np.ones(len(order), bool),
        skin_bones=renumbered[skeleton.skin_bones.astype(int)],
        connected=frozenset(),
        constrained=frozenset(),
        weighted=frozenset(place) if skeleton.skinned else frozenset(),
        holders={},
    )


def _is_corrective(skeleton: Skeleton, bone: int, parent: int) -> bool:
    """Of a bone that ends a chain: whether it is small, and stands beside its parent's line."""
    small = length(_tails(skeleton)[bone] - skeleton.heads[bone]) < _CORRECTIVE * skeleton.size
    return bool(parent >= 0 and small and not _touches(skeleton, parent, bone))


def _tails(skeleton: Skeleton) -> Reals:
    return skeleton.heads if skeleton.tails is None else skeleton.tails


def _lineage(parents: dict[int, int], bone: int) -> list[int]:
    line = [bone]
    while parents[line[-1]] >= 0:
        line.append(parents[line[-1]])
    return line


def _top(parents: dict[int, int], bone: int) -> int:
    return _lineage(parents, bone)[-1]


def _own_parents(skeleton: Skeleton, bones: list[int]) -> Iterator[tuple[int, int]]:
    """Unless a constraint takes the bone elsewhere, and another ends right where it starts."""
    members = set(bones)
    chained = dict(_chained(skeleton, bones))
    for bone in bones:
        parent = skeleton.parents[bone]
        overruled = skeleton.names[bone] in skeleton.constrained and bone in chained
        if parent in members and not (overruled and not _touches(skeleton, parent, bone)):
            yield bone, parent


def _touches(skeleton: Skeleton, ending: int | list[int], starting: int) -> Mask:
    return length(_tails(skeleton)[ending] - skeleton.heads[starting]) < _TOUCHING * skeleton.size


def _chained(skeleton: Skeleton, bones: list[int]) -> Iterator[tuple[int, int]]:
    """Of several that end there, the one that reaches furthest in the same direction: the others are correctives."""
    spans = _tails(skeleton) - skeleton.heads
    for bone in bones:
        ending = [other for other in np.compress(_touches(skeleton, bones, bone), bones).tolist() if other != bone]
        if ending:
            yield bone, max(ending, key=lambda other: dot(spans[other], unit(spans[other]) + unit(spans[bone])))


def _linked(skeleton: Skeleton, bones: list[int]) -> Iterator[tuple[int, int]]:
    """Up through parents and the constraints that stand for them, to a member or a member's twin."""
    index = skeleton.hierarchy.index
    members = {skeleton.names[bone] for bone in bones}
    twins: dict[str, str | None] = {name: name for name in members}
    for bone in bones:
        passed = set()
        name = skeleton.names[bone]
        while name and name not in passed:
            passed.add(name)
            parent = skeleton.parents[index[name]]
            name = skeleton.names[parent] if parent >= 0 else skeleton.holders.get(name, "")
            if name and name not in twins:
                twins[name] = skeleton.twin(name, members)
            if (twin := twins.get(name)) and index[twin] != bone:
                yield bone, index[twin]


def _join_by_distance(skeleton: Skeleton, parents: dict[int, int]) -> None:
    """Prim's algorithm, from the piece that starts nearest the middle: the trunk."""
    pieces: dict[int, list[int]] = {}
    for bone in parents:
        pieces.setdefault(_top(parents, bone), []).append(bone)
    if len(pieces) < 2:
        return
    heads = skeleton.heads
    spans = _tails(skeleton) - skeleton.heads
    middle = box_middle(heads[list(parents)])

    def centrality(top: int) -> float:
        beside = np.hypot(*(heads[top] - middle)[:2])
        height = np.ptp((heads + spans)[pieces[top], 2]) + length(spans[top])
        return float(height - _OFF_CENTRE * beside - abs(heads[top, 2] - middle[2]))

    joined = pieces.pop(max(pieces, key=centrality))
    while pieces:
        tops = list(pieces)
        offsets = heads[tops][:, None] - heads[joined]
        along = np.clip(dot(offsets, spans[joined]) / np.maximum(dot(spans[joined], spans[joined]), 1e-18), 0, 1)
        gaps = length(offsets - along[..., None] * spans[joined])
        top, parent = np.unravel_index(gaps.argmin(), gaps.shape)
        parents[tops[top]] = joined[parent]
        joined += pieces.pop(tops[top])
