"""How deep a posed skin lies in the solids.

A point of the skin is inside if a surface parts it from the last joint that can be reached from the pelvis without
crossing one. So meshes may be open or thin, and their normals may point anywhere.
"""

from typing import NamedTuple

import numpy as np

from ..body.body import Body
from ..body.skin import Skin
from ..maths.arrays import Indices, Reals, length
from .solids import Solids

_BULGE = 1.2  # how much further from its joint a bend can take the skin
_SPREAD = 400  # points all over the skin beside its outline, for an edge that cuts into a limb's side


class Intrusion(NamedTuple):
    """By frame and probe. The probes are the points of the skin and the joints that are near anything."""

    depths: Reals
    faces: Indices  # that each lies behind; -1 where it is free
    places: Reals
    joints: Indices  # [probes] that carry them


def probes_of(skin: Skin) -> Indices:
    count = len(skin.body.skin)
    return np.union1d(skin.outline, np.arange(0, count, 1 + count // _SPREAD))


def intrusion(
    skin: Skin, points: Indices, rotations: Reals, positions: Reals, solids: Solids, grasping: bool
) -> Intrusion:
    """The fingers of a `grasping` hand go round a bar, so each counts from its own joint."""
    body = skin.body
    anchors = _anchors(body, positions, solids, grasping)
    extents = np.zeros(len(body.joints))
    np.maximum.at(extents, body.skin_joints[points], length(body.skin[points] - body.neutral[body.skin_joints[points]]))
    is_near = solids.may_touch(positions, _BULGE * extents + length(anchors - positions)).any(0)
    points = points[is_near[body.skin_joints[points]]]
    joints = np.append(0, np.flatnonzero(is_near))
    owners = np.concatenate([body.skin_joints[points], joints])
    ends = positions[:, joints]
    if len(points):
        ends = np.concatenate([skin.posed(rotations, positions, points), ends], axis=1)
    return Intrusion(*solids.penetration(anchors[:, owners], ends), ends, owners)


def _anchors(body: Body, positions: Reals, solids: Solids, grasping: bool) -> Reals:
    """`[frames, joints, 3]` from where each joint's skin is seen."""
    parents = [max(joint.parent, 0) for joint in body.joints]
    behind = np.isfinite(solids.cast(positions[:, parents], positions))
    anchors = positions.copy()
    for index, joint in enumerate(body.joints[1:], 1):
        if joint.is_detail and grasping:
            continue
        behind[:, index] |= behind[:, joint.parent] | joint.is_detail | (joint.segment == "toe")
        anchors[behind[:, index], index] = anchors[behind[:, index], joint.parent]
    return anchors
