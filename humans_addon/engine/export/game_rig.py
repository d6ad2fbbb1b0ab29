"""A skeleton as game engines want it: one root on the ground, no constraints, no scale.

Its frame is glTF's: metres, Y up, the character facing +Z with +X to its left.
"""

from dataclasses import dataclass

import numpy as np

from ..maths import quaternion
from ..maths.arrays import UP, Array
from ..motion import Motion

ROOT = -1
GAME_AXES = np.array([0.5, -0.5, -0.5, -0.5])  # turns the canonical frame into the game's


@dataclass(frozen=True, eq=False)
class GameRig:
    names: tuple[str, ...]  # the root first, parents before children
    parents: tuple[int, ...]
    follows: tuple[int, ...]  # the body's joint with which each bone moves, or ROOT
    joints: tuple[int, ...]  # the bone of each of the body's joints
    heads: Array  # [bones, 3] at rest
    rests: Array  # [bones, 4]

    def at_rest(self) -> tuple[Array, Array]:
        """Each bone's translation and rotation from its parent."""
        return self._relative(self.heads, self.rests)

    def play(self, motion: Motion) -> tuple[Array, Array]:
        """The same, as `[frames, bones, 3]` and `[frames, bones, 4]`. The root takes the travel and the heading."""
        body, follows = motion.body, list(self.follows)
        turns = quaternion.multiply(motion.rotations, body.straighten)
        turns = np.concatenate([turns, quaternion.about(UP, motion.heading)[:, None]], axis=1)[:, follows]
        turns = quaternion.multiply(quaternion.multiply(GAME_AXES, turns), quaternion.inverse(GAME_AXES))
        places = np.concatenate([motion.positions, motion.travel[:, None]], axis=1)[:, follows]
        anchors = self.heads[[*self.joints, 0]][follows]
        heads = to_game(places) + quaternion.rotate(turns, self.heads - anchors)
        translations, rotations = self._relative(heads, quaternion.multiply(turns, self.rests))
        rotations[0] *= np.where((rotations[0] * self.at_rest()[1]).sum(-1, keepdims=True) < 0, -1, 1)
        return translations, quaternion.continuous(rotations)

    def _relative(self, heads: Array, rotations: Array) -> tuple[Array, Array]:
        parents = list(self.parents[1:])
        above = quaternion.inverse(rotations[..., parents, :])
        translations, local = heads.copy(), rotations.copy()
        translations[..., 1:, :] = quaternion.rotate(above, heads[..., 1:, :] - heads[..., parents, :])
        local[..., 1:, :] = quaternion.multiply(above, rotations[..., 1:, :])
        return translations, local


def to_game(points: Array) -> Array:
    return points[..., [1, 2, 0]]
