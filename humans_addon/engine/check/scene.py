"""Limbs that pass through the ground or an object."""

from collections.abc import Collection, Iterator

import numpy as np

from ..analysis.clip import Clip
from ..analysis.readings import limit_of
from ..body.skin import Skin
from ..maths.arrays import Reals
from ..scene.ground import Ground
from ..scene.intrusion import intrusion, probes_of
from .finding import Finding, millimetres
from .looks import every, posed, worst_frames

ROUND_A_BAR = 0.04  # metres, on the standard leg, that fingers may sink into what they grasp
INTO_A_SEAT = 0.04  # and flesh into what it sits on
_RATE = 30  # frames a second
_CHUNK = 15  # frames that are tried against the same triangles
_SUSPECTS = 8  # frames on which a limb on open floor gets a close look


def collisions(
    clip: Clip, skin: Skin, seats: Collection[str | None] = (), fingers: float = ROUND_A_BAR
) -> Iterator[Finding]:
    """The worst for each limb and object."""
    worst: dict[tuple[str, str | None], tuple[float, int, Reals]] = {}
    limit = limit_of("sink_mm", clip) / 1000
    hits = _in_the_floor(clip, skin) if clip.ground is None else _in_solids(clip, skin, clip.ground)
    for joint, name, depth, index, place in hits:
        key = str(skin.limbs[joint]), name
        allowed = fingers if clip.among_obstacles and key[0].startswith("hand") else limit
        allowed = INTO_A_SEAT if name in seats and key[0].startswith(("trunk", "thigh")) else allowed
        if depth * clip.scale > allowed and depth > worst.get(key, (0,))[0]:
            worst[key] = depth, index, place
    for (limb, name), (depth, index, place) in worst.items():
        fault = f"is {millimetres(depth)} inside {'the ground' if name is None else repr(name)}"
        yield Finding.of(clip, index, "collision", limb, name, depth, place, fault)


Hit = tuple[int, str | None, float, int, Reals]  # the joint, the object, the depth, the frame's index and the place


def _in_the_floor(clip: Clip, skin: Skin) -> Iterator[Hit]:
    """The soles are followed on every frame. Any other limb is looked at where its joints are lowest."""
    body = clip.body
    coarse = np.arange(len(clip))[every(clip, _RATE)]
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
    solids = ground.solids
    points = probes_of(skin)
    chosen = np.arange(len(clip))[every(clip, _RATE)]
    for frames in np.array_split(chosen, len(chosen) // _CHUNK + 1):
        poses = clip.rotations[frames], clip.positions[frames]
        depths, faces, ends, owners = intrusion(skin, points, *poses, solids, clip.among_obstacles)
        for point in np.flatnonzero(depths.any(0)):
            row = depths[:, point].argmax()
            yield owners[point], solids.name_of(faces[row, point]), depths[row, point], frames[row], ends[row, point]
