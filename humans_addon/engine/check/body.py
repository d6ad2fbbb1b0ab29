"""Limbs that pass through the body. Each joint's skin stands in as its convex hull, a k-DOP."""

from collections.abc import Iterator

import numpy as np

from ..analysis.clip import Clip
from ..body.body import SIDES
from ..maths import quaternion
from ..maths.arrays import Array, unit
from .finding import Finding, in_words, millimetres
from .skin import Skin, worst_frames

DEEPEST = 0.03  # metres, on the standard leg: flesh and cloth give this much, and a hull is fuller than its skin
_COARSE_RATE = 15  # frames a second
_SUSPECTS = 12  # coarse frames on which each limb gets a close look
_FEWEST = 8  # points that make a hull

_ROUND = np.exp(2j * np.pi * np.arange(16) / 16)
_LEVEL = np.column_stack([_ROUND.real, _ROUND.imag, np.zeros(len(_ROUND))])
_UP = np.array([[0.0, 0.0, 1.0]])
_NORMALS = unit(np.concatenate([_LEVEL, _LEVEL[::2] + _UP, _LEVEL[::2] - _UP, _UP, -_UP]))


def self_collisions(clip: Clip, skin: Skin) -> Iterator[Finding]:
    """An upper arm always touches the armpit, and a thigh the other thigh, so those are left out."""
    for side, other in (SIDES, SIDES[::-1]):
        arm = f"forearm.{side}", f"hand.{side}"
        yield from _deepest(clip, skin, arm, ("trunk", "head", "thigh.L", "thigh.R"))
        yield from _deepest(clip, skin, (f"foot.{side}",), (f"shin.{other}", f"foot.{other}"))
    yield from _deepest(clip, skin, ("shin.L",), ("shin.R",))


def _deepest(clip: Clip, skin: Skin, limbs: tuple[str, ...], others: tuple[str, ...]) -> Iterator[Finding]:
    body, points = clip.body, skin.points(limbs, skin.outline)
    solid = [joint for joint, own in skin.by_joint.items() if skin.limbs[joint] in others and len(own) >= _FEWEST]
    if not len(points) or not solid:
        return
    hulls = np.array([(_NORMALS @ (body.skin[skin.by_joint[j]] - body.neutral[j]).T).max(1) for j in solid])
    step = max(round(clip.fps / _COARSE_RATE), 1)
    coarse = slice(None, None, step)
    ends = points[[body.skin[points, 2].argmin(), len(points) // 2, body.skin[points, 2].argmax()]]
    nearness = _depths(clip, coarse, skin.posed(clip, coarse, ends), solid, hulls).max((1, 2))
    around = step * worst_frames(nearness, _SUSPECTS)[:, None] + np.arange(-(step // 2), step // 2 + 1, 1 + step // 4)
    frames = np.unique(around.clip(0, len(clip) - 1))
    posed = skin.posed(clip, frames, points)
    depths = _depths(clip, frames, posed, solid, hulls)
    frame, hull, point = np.unravel_index(depths.argmax(), depths.shape)
    if (depth := depths[frame, hull, point]) * clip.scale > DEEPEST:
        limb, other = str(skin.limbs[body.skin_joints[points[point]]]), str(skin.limbs[solid[hull]])
        fault = f"is {millimetres(depth)} inside the {in_words(other)}"
        yield Finding.of(clip, frames[frame], "self_collision", limb, other, depth, posed[frame, point], fault)


def _depths(clip: Clip, frames: Array | slice, points: Array, joints: list[int], hulls: Array) -> Array:
    """`[frames, joints, points]` inside each joint's hull; negative outside."""
    turns, places = clip.rotations[frames][:, joints, None], clip.positions[frames][:, joints, None]
    seen = quaternion.rotate(quaternion.inverse(turns), points[:, None] - places).astype(np.float32)
    depths = np.empty(seen.shape[:-1], np.float32)
    for row, hull in enumerate(hulls.astype(np.float32)):
        reach = _NORMALS.astype(np.float32) @ seen[:, row].reshape(-1, 3).T
        depths[:, row] = (hull[:, None] - reach).min(0).reshape(len(seen), -1)
    return depths
