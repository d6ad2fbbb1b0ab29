"""The body's skin by limb, and where its points are in a pose."""

from collections.abc import Iterable
from functools import cached_property
from itertools import product

import numpy as np

from ..analysis.clip import Clip
from ..body.body import FINGERS, TWISTS, Body, Joint
from ..maths import quaternion
from ..maths.arrays import Array, unit

# The faces, edges and corners of a cube.
DIRECTIONS = unit(np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)]))

_LIMBS = {
    **dict.fromkeys(("pelvis", "spine", "clavicle", "breast", "buttock"), "trunk"),
    **dict.fromkeys(("neck", "head"), "head"),
    **dict.fromkeys((*FINGERS, "palm"), "hand"),
    **{twist: twist.removesuffix("_twist") for twist in TWISTS},
    "toe": "foot",
}


def limb_of(joint: Joint) -> str:
    """What a user would call the part that a joint moves."""
    name = _LIMBS.get(joint.segment, joint.segment)
    return name if name in ("trunk", "head") else f"{name}.{joint.side}"


class Skin:
    """Points are given by their indices in the body's skin."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.limbs = np.array([limb_of(joint) for joint in body.joints])  # of each joint

    def points(self, limbs: Iterable[str], among: Array | None = None) -> Array:
        among = np.arange(len(self.body.skin)) if among is None else among
        return among[np.isin(self.limbs, list(limbs))[self.body.skin_joints[among]]]

    @cached_property
    def by_joint(self) -> dict[int, Array]:
        order = np.argsort(self.body.skin_joints, kind="stable")
        joints, starts = np.unique(self.body.skin_joints[order], return_index=True)
        return dict(zip(joints.tolist(), np.split(order, starts[1:]), strict=False))

    @cached_property
    def outline(self) -> Array:
        """Each joint's outermost points, which would be the first to touch anything flat."""
        outermost = [own[(DIRECTIONS @ self.body.skin[own].T).argmax(1)] for own in self.by_joint.values()]
        return np.unique(np.concatenate([np.empty(0, int), *outermost]))

    def posed(self, clip: Clip, frames: Array | slice, points: Array) -> Array:
        """`[frames, points, 3]` by linear blend skinning, as one product of matrices."""
        body, shares = self.body, self.body.skin_shares[points]
        pulling = np.stack([body.skin_joints[points], body.skin_seconds[points]])
        used, slots = np.unique(pulling, return_inverse=True)
        weighted = np.zeros((len(points), len(used), 4))
        for joints, slot, weights in zip(pulling, slots.reshape(2, -1), (1 - shares, shares), strict=True):
            offsets = np.column_stack([body.skin[points] - body.neutral[joints], np.ones(len(points))])
            weighted[np.arange(len(points)), slot] += weights[:, None] * offsets
        turns = quaternion.to_matrix(clip.rotations[frames][:, used])
        moves = np.concatenate([turns, clip.positions[frames][:, used, :, None]], axis=-1)  # [frames, used, 3, 4]
        flat = moves.transpose(2, 0, 1, 3).reshape(-1, 4 * len(used)) @ weighted.reshape(len(points), -1).T
        return np.moveaxis(flat.reshape(3, len(moves), len(points)), 0, -1)


def worst_frames(badness: Array, count: int) -> Array:
    """The indices of the highest few, in order."""
    return np.sort(np.argsort(-badness, kind="stable")[:count])
