"""Limbs that pass through the body."""

from collections.abc import Iterator

import numpy as np

from ..analysis.clip import Clip
from ..body.skin import FLESH_GIVES, KEPT_APART, Hulls, Skin
from ..maths.arrays import Indices
from .finding import Finding, in_words, millimetres
from .looks import every, posed, worst_frames

_COARSE_RATE = 15  # frames a second
_SUSPECTS = 12  # coarse frames on which each limb gets a close look


def self_collisions(clip: Clip, skin: Skin) -> Iterator[Finding]:
    coarse = every(clip, _COARSE_RATE)
    for others, groups in KEPT_APART.items():
        if solid := skin.solid_joints(others):
            hulls = skin.hulls(clip.rotations[coarse], clip.positions[coarse], solid)
            for limbs in groups:
                yield from _deepest(clip, skin, skin.points(limbs, skin.outline), solid, hulls)


def _deepest(clip: Clip, skin: Skin, points: Indices, solid: list[int], hulls: Hulls) -> Iterator[Finding]:
    """`hulls` are those of the `solid` joints, on the coarse frames."""
    if not len(points):
        return
    body = clip.body
    coarse = every(clip, _COARSE_RATE)
    heights = body.skin[points, 2]
    ends = posed(skin, clip, coarse, points[np.argsort(heights, kind="stable")[[0, len(points) // 2, -1]]])
    nearness = hulls.depths(ends).reshape(len(ends), -1).max(1)
    between = np.arange(-(coarse.step // 2), coarse.step // 2 + 1, 1 + coarse.step // 4)
    frames = np.unique(np.clip(coarse.step * worst_frames(nearness, _SUSPECTS)[:, None] + between, 0, len(clip) - 1))
    places = posed(skin, clip, frames, points)
    depths = skin.hulls(clip.rotations[frames], clip.positions[frames], solid).depths(places, near=0)
    row, hull, point = np.unravel_index(depths.argmax(), depths.shape)
    if (depth := depths[row, hull, point]) > FLESH_GIVES * body.height:
        limb = str(skin.limbs[body.skin_joints[points[point]]])
        other = str(skin.limbs[solid[hull]])
        fault = f"is {millimetres(depth)} inside the {in_words(other)}"
        yield Finding.of(clip, frames[row], "self_collision", limb, other, depth, places[row, point], fault)
