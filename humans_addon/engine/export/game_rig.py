"""A skeleton as game engines want it: one hierarchy, no constraints, and no scale at rest.

Its frame is glTF's: Y up, the character facing +Z with +X to its left.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..body.body import Placement
from ..maths import quaternion
from ..maths.arrays import UP, Array, Reals
from ..motion import Motion

ARMATURE = "Armature"  # the name above a clip set's root bone, which Unreal knows to leave out
ROOT = -1
GAME_AXES = np.array([0.5, -0.5, -0.5, -0.5])  # turns the canonical frame into the game's

_GAME_UP = np.array([0.0, 1.0, 0.0])
_UNSCALED = 1e-4  # any less is the noise of single precision
_FLATTEST = 1e-6  # a scale below this could not be undone for a child


@dataclass(frozen=True, eq=False)
class GameAnimation:
    """An animation, as where each bone is within the holder. The last column is the holder, in the game's world."""

    times: Array
    heads: Reals  # [frames, bones + 1, 3]
    turns: Reals  # [frames, bones + 1, 4] from the rest
    axes: Reals | None = None  # [frames, bones + 1, 3, 3] the same as matrices, where any bone is also scaled


class Local(NamedTuple):
    """`[frames, bones + 1, ...]` each node within its parent."""

    translations: Reals
    rotations: Array
    scales: Reals


@dataclass(frozen=True, eq=False)
class GameRig:
    holder: str  # the node above the bones
    names: tuple[str, ...]  # parents before children
    parents: tuple[int, ...]  # -1 for the holder
    follows: tuple[int, ...]  # the body's joint with which each bone moves, or ROOT
    anchors: Reals  # [joints, 3] the body's joints at rest
    heads: Reals  # [bones, 3] at rest
    rests: Reals  # [bones, 4]
    origin: Reals = field(default_factory=lambda: np.zeros(3))  # this and the next two: the holder's, at rest
    facing: Reals = field(default_factory=lambda: quaternion.IDENTITY)
    size: float = 1.0

    def placed(self, placement: Placement) -> "GameRig":
        """Standing where it does in its scene, and not at the origin."""
        x, y, z = placement.origin.tolist()
        facing = quaternion.about(_GAME_UP, placement.heading + np.pi / 2)
        return replace(self, origin=np.array([x, z, -y]), facing=facing, size=float(placement.scale))

    def at_rest(self) -> Local:
        heads = np.concatenate([self.heads, np.zeros((1, 3))])[None]
        return self.local(GameAnimation(np.zeros(1), heads, np.tile(quaternion.IDENTITY, (1, len(self.names) + 1, 1))))

    def play(self, motion: Motion) -> GameAnimation:
        """The root takes the travel and the heading, and the holder stays."""
        follows, count = [*self.follows, ROOT], len(motion.times)
        turns = quaternion.multiply(motion.rotations, motion.body.straighten)
        turns = np.concatenate([turns, quaternion.about(UP, motion.heading)[:, None]], axis=1)[:, follows]
        turns = quaternion.multiply(quaternion.multiply(GAME_AXES, turns), quaternion.inverse(GAME_AXES))
        places = np.concatenate([motion.positions, motion.travel[:, None]], axis=1)[:, follows[:-1]]
        anchors = np.concatenate([self.anchors, np.zeros((1, 3))])[follows[:-1]]
        heads = to_game(places) + quaternion.rotate(turns[:, :-1], self.heads - anchors)
        turns[:, -1] = quaternion.IDENTITY
        return GameAnimation(
            motion.times - motion.times[0], np.concatenate([heads, np.zeros((count, 1, 3))], axis=1), turns
        )

    def moved(self, times: Reals, moves: Reals) -> GameAnimation:
        """From `[frames, bones + 1, 4, 4]` matrices that carry each bone, and then the holder, from its rest."""
        axes, rests = moves[..., :3, :3], np.concatenate([self.heads, np.zeros((1, 3))])
        heads = (axes @ rests[..., None])[..., 0] + moves[..., :3, 3]
        own = np.concatenate([self.rests, quaternion.IDENTITY[None]])
        turns = quaternion.multiply(quaternion.of_axes(axes @ quaternion.to_matrix(own)), quaternion.inverse(own))
        is_scaled = np.abs(axes - quaternion.to_matrix(turns)).max() > _UNSCALED
        return GameAnimation(times, heads, turns, axes if is_scaled else None)

    def local(self, take: GameAnimation) -> Local:
        rests = np.concatenate([self.rests, quaternion.IDENTITY[None]])
        local = self._rigid(take, rests) if take.axes is None else self._scaled(take, take.axes, rests)
        translations, rotations, scales = local
        translations[:, -1] = self.origin + self.size * quaternion.rotate(self.facing, take.heads[:, -1])
        rotations[:, -1] = quaternion.multiply(self.facing, take.turns[:, -1])
        scales[:, -1] *= self.size
        at_rest = quaternion.relative(rests[[*self.parents, -1]], rests)
        rotations[0, :-1] *= np.where((rotations[0] * at_rest).sum(-1, keepdims=True) < 0, -1, 1)[:-1]
        return Local(translations, quaternion.continuous(rotations), scales)

    def _rigid(self, take: GameAnimation, rests: Reals) -> Local:
        heads, rotations = take.heads.copy(), quaternion.multiply(take.turns, rests)
        heads[:, -1], rotations[:, -1] = 0, quaternion.IDENTITY
        parents = [*self.parents, -1]
        above = quaternion.inverse(rotations[:, parents])
        translations = quaternion.rotate(above, heads - heads[:, parents])
        return Local(translations, quaternion.multiply(above, rotations), np.ones(heads.shape))

    def _scaled(self, take: GameAnimation, axes: Reals, rests: Reals) -> Local:
        """No format holds shear. Each bone is fitted under its parent as that will play, so errors do not add up."""
        local = Local(np.zeros(take.heads.shape), take.turns.copy(), np.ones(take.heads.shape))
        wanted, played = axes @ quaternion.to_matrix(rests), np.zeros(axes.shape)
        local.scales[:, -1] = np.linalg.norm(axes[:, -1], axis=-2)
        played[:, -1] = np.eye(3)
        for bone, parent in enumerate(self.parents):
            into_parent = np.linalg.inv(played[:, parent])
            offsets = take.heads[:, bone] - (take.heads[:, parent] if parent >= 0 else 0)
            own = into_parent @ wanted[:, bone]
            local.translations[:, bone] = (into_parent @ offsets[..., None])[..., 0]
            local.rotations[:, bone] = quaternion.of_axes(own + _FLATTEST * np.eye(3))
            turned = quaternion.to_matrix(local.rotations[:, bone])
            local.scales[:, bone] = np.maximum((turned * own).sum(-2), _FLATTEST)
            played[:, bone] = played[:, parent] @ turned * local.scales[:, bone, None]
        return local


def to_game(points: Reals) -> Reals:
    return points[..., [1, 2, 0]]


def into_game(placement: Placement) -> Reals:
    """[4, 4] from the world into the holder's space."""
    matrix = np.eye(4)
    matrix[:3, :3] = quaternion.to_matrix(quaternion.multiply(GAME_AXES, quaternion.inverse(placement.rotation)))
    matrix[:3, :3] /= placement.scale
    matrix[:3, 3] = to_game(placement.from_world(np.zeros(3)))
    return matrix
