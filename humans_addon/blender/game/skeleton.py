"""Character -> the bones that a game needs, in one hierarchy under one root."""

from collections.abc import Iterator

import numpy as np

from ...engine.export.game_rig import GAME_AXES, ROOT, GameRig, to_game
from ...engine.maths import quaternion
from ...engine.maths.arrays import length
from ..rig.character import Character

_NEW_ROOT = "root"


def game_rig(character: Character) -> GameRig:
    """A plain rig keeps all its bones. A control rig keeps those that deform, joined up as the body is."""
    family = _Family(character)
    order = list(family.descent(family.root))
    place = {name: number for number, name in enumerate(order)}
    source = [family.index[name] for name in order[1:]]
    placement = character.body.placement
    heads = to_game(placement.from_world(character.skeleton.heads[source]))
    rests = quaternion.of_transform(character.world @ character.rests[source])
    rests = quaternion.multiply(GAME_AXES, quaternion.relative(placement.rotation, rests))
    return GameRig(
        names=tuple(order),
        parents=(-1, *(place[family.parents[name]] for name in order[1:])),
        follows=(ROOT, *map(family.follows, order[1:])),
        joints=tuple(place[name] for name in family.names),
        heads=np.concatenate([np.zeros((1, 3)), heads]),
        rests=np.concatenate([quaternion.IDENTITY[None], rests]),
    )


class _Family:
    """Who is whose parent in the game."""

    def __init__(self, character: Character) -> None:
        self.body, self.skeleton, self.names = character.body, character.skeleton, character.joint_names
        self.index, self._ancestors = self.skeleton.hierarchy.index, self.skeleton.hierarchy.ancestors
        self.joints = {joint.bone: number for number, joint in enumerate(self.body.joints)}
        self.joints |= {name: number for number, name in enumerate(self.names)}
        bones = character.armature.pose.bones
        controlled = character.mapping.controls is not None
        self.kept = {bone.name for bone in bones if not controlled or bone.bone.use_deform} | set(self.names)
        self.intact = not controlled and all(self.names[0] in self._ancestors(name) for name in self.names[1:])
        self.root = self._root()
        self.kept.discard(self.root)
        self.parents = {name: self._parent(name) for name in self.skeleton.names if name in self.kept}

    def descent(self, name: str) -> Iterator[str]:
        yield name
        for child, parent in self.parents.items():
            if parent == name:
                yield from self.descent(child)

    def follows(self, name: str) -> int:
        """The joint with which a bone moves."""
        for bone in (name, *self._ancestors(name)):
            if bone in self.joints:
                return self.joints[bone]
            if bone in self.kept and self._is_adrift(bone):
                return self._nearest_joint(bone)
        return ROOT

    def _root(self) -> str:
        """The rig's own if it has one that moves no skin, else a new one."""
        top = [self.names[0], *self._ancestors(self.names[0])][-1]
        if top not in self.joints and not self._holds_skin(top):
            return top
        taken = {name.casefold() for name in self.kept}
        return next(name for count in range(len(taken) + 1) if (name := _NEW_ROOT + "_motion" * count) not in taken)

    def _parent(self, name: str) -> str:
        above = next((bone for bone in self._ancestors(name) if bone in self.kept or bone in self.joints), self.root)
        above = self.names[self.joints[above]] if above in self.joints else above
        if name in self.joints and (wanted := self.body.joints[self.joints[name]].parent) >= 0:
            fits = self.intact or (above != self.root and self.follows(above) == wanted)
            return above if fits else self.names[wanted]
        if name in self.joints:
            return self.root if above in self.joints else above
        return self.names[self._nearest_joint(name)] if self._is_adrift(name) and not self._is_above(name) else above

    def _is_adrift(self, name: str) -> bool:
        """Whether it moves skin, yet hangs from no part of the body."""
        return self._holds_skin(name) and not any(bone in self.joints for bone in (name, *self._ancestors(name)))

    def _is_above(self, name: str) -> bool:
        return name in self._ancestors(self.names[0])

    def _holds_skin(self, name: str) -> bool:
        return name in self.skeleton.skinned

    def _nearest_joint(self, name: str) -> int:
        if self._is_above(name):
            return 0
        heads = self.skeleton.heads
        nearest = int(length(heads[[self.index[bone] for bone in self.names]] - heads[self.index[name]]).argmin())
        return self.body.index("head") if nearest in self.body.chain("neck") else nearest
