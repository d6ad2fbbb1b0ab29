"""Limbs that pass through the ground or an object.

A point of the skin is inside if a surface parts it from the last joint that can be reached from the pelvis without
crossing one. So meshes may be open or thin, and their normals may point anywhere.
"""

from collections.abc import Iterator

import numpy as np

from ..analysis.clip import Clip
from ..analysis.readings import limit_of
from ..body.skin import Skin
from ..maths.arrays import Array
from ..scene.ground import Ground
from ..scene.solids import Solids
from .finding import Finding, millimetres
from .looks import every, posed, worst_frames

ROUND_A_BAR = 0.04  # metres, on the standard leg, that fingers may sink into what they grasp
_RATE = 30  # frames a second
_CHUNK = 15  # frames that are tried against the same triangles
_SPREAD = 400  # points all over the skin beside its outline, for an edge that cuts into a limb's side
_SUSPECTS = 8  # frames on which a limb on open floor gets a close look


def collisions(clip: Clip, skin: Skin) -> Iterator[Finding]:
    """The worst for each limb and object."""
    worst: dict[tuple[str, str | None], tuple[float, int, Array]] = {}
    limit = limit_of("sink_mm", clip) / 1000
    hits = _in_the_floor(clip, skin) if clip.ground is None else _in_solids(clip, skin, clip.ground)
    for joint, name, depth, index, place in hits:
        key = str(skin.limbs[joint]), name
        allowed = ROUND_A_BAR if clip.among_obstacles and key[0].startswith("hand") else limit
        if depth * clip.scale > allowed and depth > worst.get(key, (0,))[0]:
            worst[key] = depth, index, place
    for (limb, name), (depth, index, place) in worst.items():
        fault = f"is {millimetres(depth)} inside {'the ground' if name is None else repr(name)}"
        yield Finding.of(clip, index, "collision", limb, name, depth, place, fault)


Hit = tuple[int, str | None, float, int, Array]  # the joint, the object, the depth, the frame's index and the place


def _in_the_floor(clip: Clip, skin: Skin) -> Iterator[Hit]:
    """The soles are followed on every frame. Any other limb is looked at where its joints are lowest."""
    body, coarse = clip.body, np.arange(len(clip))[every(clip, _RATE)]
    feet = np.char.startswith(skin.limbs, "foot")
    lowest = clip.positions[:, ~feet, 2].min(1)
    on_feet = feet[body.skin_joints[skin.outline]]
    soles = skin.outline[on_feet & (body.skin[skin.outline, 2] < body.neutral[body.index("foot", "L"), 2])]
    for frames, points in ((coarse, soles), (worst_frames(-lowest, _SUSPECTS), skin.outline)):
        if len(points):
            places = posed(skin, clip, frames, points)
            for point in np.flatnonzero(places[..., 2].min(0) < 0):
                row = places[:, point, 2].argmin()
                yield body.skin_joints[points[point]], None, -places[row, point, 2], frames[row], places[row, point]


def _in_solids(clip: Clip, skin: Skin, ground: Ground) -> Iterator[Hit]:
    body, solids = clip.body, ground.solids
    points = np.union1d(skin.outline, np.arange(0, len(body.skin), 1 + len(body.skin) // _SPREAD))
    owners = np.concatenate([body.skin_joints[points], np.arange(1, len(body.joints))])
    chosen = np.arange(len(clip))[every(clip, _RATE)]
    for frames in np.array_split(chosen, len(chosen) // _CHUNK + 1):
        joints = clip.positions[frames]
        ends = np.concatenate([posed(skin, clip, frames, points), joints[:, 1:]], axis=1)
        depths, faces = solids.penetration(_anchors(clip, joints, solids)[:, owners], ends)
        for point, row in enumerate(depths.argmax(0)):
            if depth := depths[row, point]:
                yield owners[point], solids.name_of(faces[row, point]), depth, frames[row], ends[row, point]


def _anchors(clip: Clip, positions: Array, solids: Solids) -> Array:
    """`[frames, joints, 3]` from where each joint's skin is seen."""
    joints = clip.body.joints
    parents = [max(joint.parent, 0) for joint in joints]
    behind = np.isfinite(solids.cast(positions[:, parents], positions))
    anchors = positions.copy()
    for index, joint in enumerate(joints[1:], 1):
        if joint.is_detail and clip.among_obstacles:  # fingers go round a bar
            continue
        behind[:, index] |= behind[:, joint.parent] | joint.is_detail | (joint.segment == "toe")
        anchors[behind[:, index], index] = anchors[behind[:, index], joint.parent]
    return anchors
