"""How deep a posed skin lies in the solids.

A point of the skin is inside if a surface parts it from the last joint that can be reached from the pelvis without
crossing one. So meshes may be open or thin, and their normals may point anywhere.
"""

from typing import NamedTuple

import numpy as np

from ..body.body import Body
from ..body.skin import Skin
from ..maths.arrays import Indices, Reals
from .solids import Solids

_SPREAD = 400  # points all over the skin beside its outline, for an edge that cuts into a limb's side


class Intrusion(NamedTuple):
    """By frame and probe. The probes are points of the skin, and then the joints."""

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
    owners = np.concatenate([body.skin_joints[points], np.arange(1, len(body.joints))])
    ends = np.concatenate([skin.posed(rotations, positions, points), positions[:, 1:]], axis=1)
    depths, faces = solids.penetration(_anchors(body, positions, solids, grasping)[:, owners], ends)
    return Intrusion(depths, faces, ends, owners)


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
