"""A character of two armatures: one has the controls, and the other follows it and carries the skin."""

from collections import Counter
from typing import Any

from ..constraints import followed_by
from ..scene import scene_armatures

_COPYING = ("COPY_TRANSFORMS", "COPY_ROTATION", "CHILD_OF", "ARMATURE")
_FEWEST = 10  # bones: the least that a body has


def leader_of(armature: Any) -> Any:
    """The armature whose bones this one's copy, or else itself."""
    if not _may_follow(armature):
        return armature
    copied = Counter(item for bone in _bones(armature) for item, _ in _copied(bone)[:1] if item != armature)
    leader, count = copied.most_common(1)[0] if copied else (armature, 0)
    return leader if count >= _FEWEST else armature


def followers_of(armature: Any) -> list[Any]:
    return [item for item in scene_armatures() if item != armature and leader_of(item) == armature]


def leading_bones(follower: Any, leader: Any) -> dict[str, str]:
    """For each of the follower's bones, the leader's that it goes with."""
    found: dict[str, str] = {}
    for bone in follower.data.bones:  # parents come first
        own = [name for item, name in _copied(follower.pose.bones[bone.name]) if item == leader]
        if name := next(iter(own), found.get(bone.parent.name) if bone.parent else None):
            found[bone.name] = name
    return found


def _may_follow(armature: Any) -> bool:
    """By a sample of its bones, so that a crowd is looked through quickly."""
    bones = _bones(armature)
    sample = (bones[index] for index in range(0, len(bones), 1 + len(bones) // _FEWEST))
    return any(item != armature for bone in sample for item, _ in _copied(bone))


def _bones(armature: Any) -> Any:
    return armature.pose.bones if armature.pose else ()


def _copied(bone: Any) -> list[tuple[Any, str]]:
    copying = (each for each in bone.constraints if each.enabled and each.type in _COPYING)
    return [(item, name) for each in copying for item, name in followed_by(each) if item.type == "ARMATURE" and name]
