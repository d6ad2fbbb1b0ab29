"""Readings of the feet: sliding, twisting, sinking, hovering, landing, and passing each other."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..body.body import STANDARD_LEG
from ..maths import quaternion
from ..maths.arrays import Reals, dot, length
from ..maths.signals import spans
from ..motion import Contact
from .clip import Clip
from .footing import Foot, Footing
from .readings import LIMITS, Reading, peak

WALL = 0.1  # the upward part of its normal
LANDING = 0.034  # seconds before a contact in which a foot's arrival is judged


def foot_readings(footing: Footing) -> Iterator[Reading]:
    for foot in footing.feet:
        for contact in foot.contacts:
            yield from _planted(foot, *footing.clip.span(contact))
        if (gaps := footing.gaps(foot)) is not None:
            yield from (_hovering(foot, contact, gaps, footing.clip) for contact in foot.contacts)
            yield from _sinking(foot.sole.limb, -gaps)
    yield from _grasps(footing.clip)
    yield from _body_sinking(footing)
    yield _leg_gap(footing.clip)


def _planted(foot: Foot, first: int, last: int) -> Iterator[Reading]:
    sole = foot.sole
    moves = sole.moves[first:last] * 1000
    slips = length(moves)
    yield Reading("slide_mm", sole.limb, first + 1 + int(slips.argmax()), float(slips.sum()))
    yield peak("drift_mm", sole.limb, length(moves.cumsum(0)), first + 1)
    yield peak("twist_deg", sole.limb, np.abs(sole.spin[first:last].cumsum()), first + 1)
    if first >= (steps := max(1, round(LANDING * sole.clip.fps))):
        rising = sole.approach(first, steps)
        yield Reading("arrive_mps", sole.limb, first, float(rising.max()))
        yield Reading("land_mps", sole.limb, first, float(-rising.mean()))


def _hovering(foot: Foot, contact: Contact, gaps: Reals, clip: Clip) -> Reading:
    """A rung or an edge may bear a sole between the points of its outline, and a hold need have no mesh."""
    first, last = clip.span(contact)
    frames = slice(first, last + 1)
    gap = np.clip(gaps[frames], 0, STANDARD_LEG)
    if clip.among_obstacles:
        gap = np.minimum(gap, foot.sole.distance(np.array(contact.position), frames))
    if contact.normal[2] < WALL:
        gap = np.minimum(gap, foot.sole.off_a_wall(np.array(contact.position), np.array(contact.normal), frames))
    return peak("hover_mm", foot.sole.limb, gap * 1000, first)


def _grasps(clip: Clip) -> Iterator[Reading]:
    """A hand or a knee may turn about its hold, so follow the point of it that began there."""
    for contact in clip.contacts:
        limb, _, side = contact.limb.partition(".")
        during = np.flatnonzero((clip.times >= contact.start) & (clip.times <= contact.end))
        if limb in ("hand", "knee") and len(during):
            joint = clip.body.index("hand" if limb == "hand" else "shin", side)
            places = clip.positions[during, joint]
            turns = clip.rotations[during, joint]
            held = quaternion.rotate(quaternion.inverse(turns[0]), np.array(contact.position) - places[0])
            strays = length(places + quaternion.rotate(turns, held) - contact.position)
            yield peak("grasp_mm", contact.limb, strays * clip.scale * 1000, int(during[0]))


def _sinking(limb: str, depth: Reals) -> Iterator[Reading]:
    """The deepest frame of each time that a limb goes too deep, or else of the whole clip."""
    depth = np.maximum(depth, 0) * 1000
    for first, stop in spans(depth > LIMITS["sink_mm"].value) or [(0, len(depth))]:
        yield peak("sink_mm", limb, depth[first:stop], first)


def _body_sinking(footing: Footing) -> Iterator[Reading]:
    """A knee, a hand or any other joint that passes below the lowest ground."""
    clip = footing.clip
    grounds = (contact.position[2] * clip.scale for foot in footing.feet for contact in foot.contacts)
    lowest = min(grounds, default=footing.floor or 0.0)
    if clip.ground is not None:
        lowest = clip.ground.solids.triangles[..., 2].min(initial=np.inf) * clip.scale
    depths = lowest - clip.positions[..., 2] * clip.scale
    others = [index for index, joint in enumerate(clip.body.joints) if joint.segment not in ("foot", "toe")]
    deepest = others[int(depths.max(0)[others].argmax())]
    yield from _sinking(clip.body.joints[deepest].part, depths[:, deepest])


def _leg_gap(clip: Clip) -> Reading:
    """The closest approach of the two shins and feet, between their centre lines."""

    def bones(side: str) -> list[tuple[Reals, Reals]]:
        joints = [clip.at(segment, side) for segment in ("shin", "foot", "toe") if clip.body.chain(segment, side)]
        return list(pairwise(joints))

    gaps = np.min([_distance(*left, *right) for left in bones("L") for right in bones("R")], axis=0)
    return Reading("legs_mm", "legs", int(gaps.argmin()), float(gaps.min()) * clip.scale * 1000)


def _distance(a0: Reals, a1: Reals, b0: Reals, b1: Reals) -> Reals:
    """Between the line segments a0-a1 and b0-b1."""
    a = a1 - a0
    b = b1 - b0
    apart = a0 - b0
    aa = dot(a, a) + 1e-18
    bb = dot(b, b) + 1e-18
    ab = dot(a, b)
    along_a = dot(a, apart)
    along_b = dot(b, apart)
    s = np.clip((ab * along_b - bb * along_a) / np.maximum(aa * bb - ab * ab, 1e-18), 0, 1)
    t = np.clip((ab * s + along_b) / bb, 0, 1)
    s = np.clip((ab * t - along_a) / aa, 0, 1)
    return length(apart + a * s[:, None] - b * t[:, None])
