"""Limbs that pass through the body."""

from collections.abc import Iterator

import numpy as np

from ..analysis.clip import Clip
from ..body.body import SIDES
from ..body.skin import Skin
from .finding import Finding, in_words, millimetres
from .looks import every, posed, worst_frames

DEEPEST = 0.017  # of the body's height: flesh and cloth give this much, and a hull is fuller than its skin
_COARSE_RATE = 15  # frames a second
_SUSPECTS = 12  # coarse frames on which each limb gets a close look


def self_collisions(clip: Clip, skin: Skin) -> Iterator[Finding]:
    """An upper arm always touches the armpit, and a thigh the other thigh, so those are left out."""
    for side, other in (SIDES, SIDES[::-1]):
        arm = f"forearm.{side}", f"hand.{side}"
        yield from _deepest(clip, skin, arm, ("trunk", "head", "thigh.L", "thigh.R"))
        yield from _deepest(clip, skin, (f"foot.{side}",), (f"shin.{other}", f"foot.{other}"))
    yield from _deepest(clip, skin, ("shin.L",), ("shin.R",))


def _deepest(clip: Clip, skin: Skin, limbs: tuple[str, ...], others: tuple[str, ...]) -> Iterator[Finding]:
    body, points, solid = clip.body, skin.points(limbs, skin.outline), skin.solid_joints(others)
    if not len(points) or not solid:
        return
    coarse, heights = every(clip, _COARSE_RATE), body.skin[points, 2]
    ends = posed(skin, clip, coarse, points[np.argsort(heights, kind="stable")[[0, len(points) // 2, -1]]])
    nearness = skin.depths(clip.rotations[coarse], clip.positions[coarse], solid, ends).max((1, 2))
    between = np.arange(-(coarse.step // 2), coarse.step // 2 + 1, 1 + coarse.step // 4)
    frames = np.unique(np.clip(coarse.step * worst_frames(nearness, _SUSPECTS)[:, None] + between, 0, len(clip) - 1))
    places = posed(skin, clip, frames, points)
    depths = skin.hulls(clip.rotations[frames], clip.positions[frames], solid).depths(places, near=0)
    row, hull, point = np.unravel_index(depths.argmax(), depths.shape)
    if (depth := depths[row, hull, point]) > DEEPEST * body.height:
        limb, other = str(skin.limbs[body.skin_joints[points[point]]]), str(skin.limbs[solid[hull]])
        fault = f"is {millimetres(depth)} inside the {in_words(other)}"
        yield Finding.of(clip, frames[row], "self_collision", limb, other, depth, places[row, point], fault)
