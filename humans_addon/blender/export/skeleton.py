"""Character -> the bones that a game needs, in one hierarchy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...engine.body.body import Placement
from ...engine.body.rest import Rest
from ...engine.body.skeleton import Skeleton
from ...engine.body.virtual import is_virtual
from ...engine.export.game_rig import ARMATURE, ROOT, GameAnimation, GameRig, into_game
from ...engine.maths import quaternion
from ...engine.maths.arrays import Reals, length, transformed
from ..bulk import matrices_of
from ..rig.character import Character, at_rest
from ..rig.followers import leading_bones
from ..rig.skeleton import read_skeleton
from ..state import evaluable

_NEW_ROOT = "root"


@dataclass(frozen=True, eq=False)
class GameSkeleton:
    character: Character
    bearer: Any  # the armature that moves the skins: the character's own, or one that follows it
    rig: GameRig
    into_game: Reals  # [4, 4] from the world
    world: Reals  # [4, 4] the bearer's, at rest
    rests: Reals  # [bones, 4, 4] in the world, of all its pose bones
    carriers: dict[str, str]  # for each of the character's bones, the game's that moves with it; empty for the object

    def take(self, times: Reals, bones: Reals, places: Reals) -> GameAnimation:
        """From the world matrices of the bearer's pose bones, and of the bearer itself, on each frame."""
        travel = places @ np.linalg.inv(self.world)
        columns = [self.bearer.pose.bones.find(name) for name in self.rig.names]
        moves = np.linalg.inv(travel)[:, None] @ bones[:, columns] @ np.linalg.inv(self.rests[columns])
        moves = np.concatenate([moves, travel[:, None]], axis=1)
        return self.rig.moved(times, self.into_game @ moves @ np.linalg.inv(self.into_game))


def game_skeleton(character: Character, placement: Placement | None = None) -> GameSkeleton:
    """A plain rig keeps all its bones. A control rig keeps those that deform, joined up as the body is.

    Without a `placement` it is for a clip set: the size of a person, at the origin, and sure to have a root bone.
    With one it stays as it stands in the scene, and gains no bone.
    """
    bearer = next(iter(character.followers), character.armature)
    with evaluable(character.armature), at_rest(character.armature, character.skins, character.stature.even_sizes):
        world = np.array(bearer.matrix_world)
        rests = world @ matrices_of(bearer.pose.bones, "matrix")
        family = _Family(character, bearer, rests, needs_root=placement is None)
    order, matrix = list(family.descent("")), into_game(placement or character.body.placement)
    source = matrix @ rests[[bearer.pose.bones.find(name) for name in order]]
    if family.root and placement is None:  # on the ground, in the game's own axes
        source[0] = np.eye(4)
    joints = [character.skeleton.hierarchy.index[joint.bone] for joint in character.body.joints]
    rig = GameRig(
        holder=bearer.name if placement else ARMATURE,
        names=tuple(order),
        parents=tuple(order.index(family.parents[name]) if family.parents[name] else -1 for name in order),
        follows=tuple(map(family.follows, order)),
        anchors=transformed(matrix, character.skeleton.heads[joints]),
        heads=source[:, :3, 3],
        rests=quaternion.of_axes(source),
    )
    rig = rig.placed(replace(placement, origin=placement.origin / placement.scale, scale=1.0)) if placement else rig
    return GameSkeleton(character, bearer, rig, matrix, world, rests, family.carriers())


class _Family:
    """Who is whose parent in the game. An empty name stands for the object."""

    def __init__(self, character: Character, bearer: Any, rests: Reals, needs_root: bool) -> None:
        self._character, self._body = character, character.body
        owners = Rest(character.skeleton, self._body.joints).owners.tolist()
        self._owners = dict(zip(character.skeleton.names, owners, strict=True))
        joints = {joint.bone: number for number, joint in enumerate(self._body.joints)}
        joints |= {name: number for number, name in enumerate(character.joint_names)}
        if bearer == character.armature:
            self._skeleton, names = character.skeleton, dict(enumerate(character.joint_names))
            self._leaders = {name: name for name in self._skeleton.names}
        else:
            self._skeleton, self._leaders = (
                _follower(character, bearer, rests),
                leading_bones(bearer, character.armature),
            )
            names = {joints[led]: own for own, led in reversed(self._leaders.items()) if led in joints}
            joints = {own: joint for joint, own in names.items()}
        self._names = {joint: name for joint, name in sorted(names.items()) if not is_virtual(name)}
        self._joints = {name: joint for name, joint in joints.items() if joint in self._names}
        self._ancestors = self._skeleton.hierarchy.ancestors
        self._hips, *others = self._names.values()
        controlled = bearer == character.armature and (character.mapping.controls or self._skeleton.is_control_rig)
        deforming = self._skeleton.deforming | {*self._names.values()}
        self._kept = {name for name in bearer.data.bones.keys() if not controlled or name in deforming}  # noqa: SIM118
        self._intact = not controlled and all(self._hips in self._ancestors(name) for name in others)
        self.root = self._own_root() or (self._new_root() if needs_root else "")
        self._kept.discard(self.root)
        self.parents = {self.root: ""} if self.root else {}
        self.parents |= {name: self._parent(name) for name in self._skeleton.names if name in self._kept}

    def descent(self, name: str) -> Iterator[str]:
        for child, parent in self.parents.items():
            if parent == name:
                yield child
                yield from self.descent(child)

    def follows(self, name: str) -> int:
        """The joint with which a bone moves."""
        for bone in (name, *self._ancestors(name)) if name != self.root else ():
            if bone in self._joints:
                return self._joints[bone]
            if bone in self._character.markers:
                return self._character.markers[bone]
            if bone in self._kept and self._is_adrift(bone):
                return self._nearest_joint(bone)
        return ROOT

    def carriers(self) -> dict[str, str]:
        led = {leader: own for own, leader in reversed(self._leaders.items()) if own in self.parents}
        return {
            name: led.get(name) or (self._bone_at(owner) if owner >= 0 else self.root)
            for name, owner in self._owners.items()
        }

    def _own_root(self) -> str:
        """The topmost bone above the hips, if it moves no skin."""
        top = [self._hips, *self._ancestors(self._hips)][-1]
        return top if top not in self._joints and top not in self._skeleton.skinned else ""

    def _new_root(self) -> str:
        taken = {name.casefold() for name in self._kept}
        return next(name for count in range(len(taken) + 1) if (name := _NEW_ROOT + "_motion" * count) not in taken)

    def _bone_at(self, joint: int) -> str:
        """That joint's, or else the nearest above it that has one."""
        while joint > 0 and joint not in self._names:
            joint = self._body.joints[joint].parent
        return self._names.get(joint, self._hips)

    def _parent(self, name: str) -> str:
        above = next((bone for bone in self._ancestors(name) if bone in self._kept or bone in self._joints), self.root)
        above = self._names[self._joints[above]] if above in self._joints else above
        if name == self._hips:
            return self.root if above in self._joints else above
        if name in self._joints:
            wanted = self._bone_at(self._body.joints[self._joints[name]].parent)
            fits = self._intact or (above and above != self.root and self.follows(above) == self._joints[wanted])
            return above if fits else wanted
        return self._bone_at(self._nearest_joint(name)) if self._is_adrift(name) and not self._is_above(name) else above

    def _is_adrift(self, name: str) -> bool:
        """Whether it moves skin, yet hangs from no part of the body."""
        return name in self._skeleton.skinned and not any(
            bone in self._joints for bone in (name, *self._ancestors(name))
        )

    def _is_above(self, name: str) -> bool:
        return name in self._ancestors(self._hips)

    def _nearest_joint(self, name: str) -> int:
        if self._is_above(name):
            return 0
        if (owner := self._owners.get(self._leaders.get(name, ""), -1)) >= 0:
            return owner
        heads, index = self._skeleton.heads, self._skeleton.hierarchy.index
        nearest = min(self._names, key=lambda joint: length(heads[index[self._names[joint]]] - heads[index[name]]))
        return self._body.index("head") if nearest in self._body.chain("neck") else nearest


def _follower(character: Character, bearer: Any, rests: Reals) -> Skeleton:
    order = [bearer.pose.bones.find(name) for name in bearer.data.bones.keys()]  # noqa: SIM118
    return read_skeleton(bearer, character.skins, np.linalg.inv(bearer.matrix_world) @ rests[order])
