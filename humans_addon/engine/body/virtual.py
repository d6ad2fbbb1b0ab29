"""Bones that the engine needs and a rig lacks: hands, and a pelvis under a trunk of one bone. They get no keys."""

from dataclasses import replace

import numpy as np

from ..maths.arrays import Reals, box_middle, dot, length, unit
from .body import Joint
from .skeleton import Skeleton

_MARK = " (virtual)"
_FOREARM = 0.9  # of the upper arm's length
_WRIST = 0.75  # of the way from the elbow to the end of its skin
_IN_LINE = np.cos(np.radians(60))
_FOREARMS = 0.6, 1.3  # the shortest and the longest, in upper arms
_TAIL = 1 / 3  # of its host's length


def virtual_name(part: str) -> str:
    return part + _MARK


def is_virtual(bone: str) -> bool:
    return bone.endswith(_MARK)


def completed(skeleton: Skeleton, joints: tuple[Joint, ...]) -> Skeleton:
    """With the virtual bones that `joints` name, each a child of the real one that carries it."""
    index = skeleton.hierarchy.index
    hips = np.mean([skeleton.heads[index[joint.bone]] for joint in joints if joint.segment == "thigh"], axis=0)
    added = {}
    for joint in joints:
        if joint.bone not in index:
            host = index[joints[joint.parent if joint.segment == "hand" else 1].bone]
            upper = index.get(joints[joints[joint.parent].parent].bone, host)
            added[joint.bone] = host, wrist(skeleton, upper, host) if joint.segment == "hand" else hips
    return with_bones(skeleton, added)


def with_bones(skeleton: Skeleton, added: dict[str, tuple[int, Reals]]) -> Skeleton:
    """`added` gives each new bone's parent and head."""
    if not added:
        return skeleton
    hosts = [host for host, _ in added.values()]
    heads = np.array([head for _, head in added.values()])
    tails = None if skeleton.tails is None else heads + (skeleton.tails - skeleton.heads)[hosts] * _TAIL
    return replace(
        skeleton,
        names=(*skeleton.names, *added),
        parents=(*skeleton.parents, *hosts),
        heads=np.concatenate([skeleton.heads, heads]),
        tails=None if tails is None else np.concatenate([skeleton.tails, tails]),
        deforms=np.concatenate([skeleton.deforms, np.zeros(len(added), bool)]),
    )


def wrist(skeleton: Skeleton, upper_arm: int, forearm: int) -> Reals:
    """Where a forearm without a hand ends: by its skin, else along its tail, else in line with the upper arm."""
    elbow = skeleton.heads[forearm]
    upper = elbow - skeleton.heads[upper_arm]
    skin = skeleton.skin[skeleton.skin_bones == forearm] - elbow
    ways = [box_middle(skin)] if len(skin) else []
    ways += [] if skeleton.tails is None else [skeleton.tails[forearm] - elbow]
    way = unit(next((way for way in ways if dot(unit(way), unit(upper)) > _IN_LINE), upper))
    reach = _WRIST * dot(skin, way).max() if len(skin) else _FOREARM * length(upper)
    return elbow + way * np.clip(reach, _FOREARMS[0] * length(upper), _FOREARMS[1] * length(upper))
