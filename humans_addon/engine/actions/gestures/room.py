"""Whether a body has room: what each gesture asks of its tries."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Reals
from ...motion import Motion
from ...scene.intrusion import intrusion, probes_of
from ...scene.solids import Solids
from ...scene.world import World
from ..action import Context

BRUSH = 0.012  # metres, on the standard leg, by which a try may touch something
_FINGERS = 0.015  # more for a hand, whose fingers are stiff in a try
SQUEEZE = 0.02  # by which a walk may brush furniture or a door
_CHUNK = 12  # frames that are tried against the same triangles


class Overlap(NamedTuple):
    depth: float  # metres on the standard leg
    name: str | None = None  # of what is in the way
    is_own: bool = False  # that is the body itself

    @property
    def is_clear(self) -> bool:
        return self.depth <= BRUSH

    @property
    def words(self) -> str:
        return f'"{self.name}"' if self.name else "something"


def solids_of(context: Context, world: World, names: Collection[str], wanted: bool = True) -> Solids:
    """Of these objects, or of all but them."""
    body = context.body
    return Solids.of(world.keeping(world.faces_of(names) == wanted), body.placement, body.size)


def touches(context: Context, motion: Motion, solids: Solids, spared: Collection[str] = ()) -> list[Overlap]:
    """The deepest on each frame. `spared` are segments that do not count, or limbs as the skin has them."""
    skin = context.stage.skin_of(motion)
    joints = skin.body.joints
    counts = np.array([not {joint.segment, limb} & set(spared) for joint, limb in zip(joints, skin.limbs, strict=True)])
    gives = np.array([_FINGERS * (joint.segment == "hand") for joint in joints])
    points = probes_of(skin)
    points = points[counts[skin.body.skin_joints[points]]]
    found = []
    for first in range(0, len(motion.times), _CHUNK):
        frames = slice(first, first + _CHUNK)
        inside = intrusion(skin, points, motion.rotations[frames], motion.positions[frames], solids, False)
        depths = inside.depths * counts[inside.joints] / skin.body.size - gives[inside.joints]
        for row, probe in enumerate(depths.argmax(1)):
            found.append(Overlap(float(depths[row, probe]), solids.name_of(inside.faces[row, probe])))
    return found


def deepest(context: Context, motion: Motion, solids: Solids, spared: Collection[str] = ()) -> Overlap:
    return max(touches(context, motion, solids, spared), key=lambda touch: touch.depth)


def self_touch(context: Context, motion: Motion, side: str) -> Reals:
    """`[frames]` metres on the standard leg by which that forearm and hand lie in the trunk or a leg."""
    skin = context.stage.skin_of(motion)
    points = skin.points((f"forearm.{side}", f"hand.{side}"), skin.outline)
    solid = skin.solid_joints(("trunk", "head", f"thigh.{side}", f"shin.{side}"))
    if not len(points) or not solid:
        return np.zeros(len(motion.times))
    places = skin.posed(motion.rotations, motion.positions, points)
    return np.maximum(skin.depths(motion.rotations, motion.positions, solid, places).max((1, 2)), 0) / skin.body.size
