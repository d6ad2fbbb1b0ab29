"""Where a preview's camera stands, and how much of the world it cuts away to see the character."""

import math
from typing import Any

import numpy as np
from mathutils import Euler, Vector

from ...engine.maths.arrays import dot
from ...engine.motion import Motion
from ...engine.scene.world import World
from ..state import assign
from .scenery import solid

FRAME = 1.28  # the picture's height, in heights of the body
_DISTANCE = 4.0  # likewise
_DEPTH = {"ORTHO": 0.8, "PERSP": 2.5}  # of the chequered plane behind; any more would fill the picture, and shimmer
_WORLD_DEPTH = {"ORTHO": 2.0, "PERSP": 8.0}
_LOOK_DOWN = math.radians(10)
_FROM_MIDDLE = 0.58  # heights: the furthest that a joint may be above or below the picture's middle
_CLEARANCE = 0.12  # heights between the nearest joint and where the world is cut away
_NEAR = 0.5  # heights from the camera to where the picture starts, if nothing is in the way


class Follower:
    """Keeps a camera on the character."""

    def __init__(self, camera: Any, motion: Motion, world: World) -> None:
        self._camera = camera
        self._motion = motion
        self._world = None if world.triangles is None else solid(world.triangles)
        self._size = motion.body.height * motion.body.placement.scale

    def aim(self, sample: int, bearing: float) -> None:
        """Look at the character from `bearing`, in radians from the way it first faces."""
        camera = self._camera
        placement = self._motion.body.placement
        camera.rotation_euler = Euler((math.pi / 2 - _LOOK_DOWN, 0, placement.heading + bearing + math.pi / 2))
        back = camera.rotation_euler.to_matrix() @ Vector((0, 0, 1))
        camera.location = self._middle(sample) + _DISTANCE * self._size * back
        far = _DISTANCE + (_WORLD_DEPTH if self._world else _DEPTH)[camera.data.type]
        assign(camera.data, sensor_fit="VERTICAL", ortho_scale=FRAME * self._size)
        assign(camera.data, clip_start=self._near(sample, back), clip_end=far * self._size)
        camera.data.lens = camera.data.sensor_height * _DISTANCE / FRAME

    def _middle(self, sample: int) -> Vector:
        """Steady in a walk, and drawn along by a body that hangs or climbs."""
        motion = self._motion
        height = motion.body.height
        x, y, z = motion.travel[sample]
        joints = motion.positions[sample, :, 2]
        z = np.clip(z + 0.5 * height, joints.max() - _FROM_MIDDLE * height, joints.min() + _FROM_MIDDLE * height)
        return Vector(motion.body.placement.to_world(np.array([x, y, z])).tolist())

    def _near(self, sample: int, back: Vector) -> float:
        """The picture starts just ahead of the character if a wall, a roof or a hill would hide a part of it."""
        joints = self._motion.body.placement.to_world(self._motion.positions[sample])
        depths = dot(np.array(self._camera.location) - joints, np.array(back))
        cut = depths.min() - _CLEARANCE * self._size
        for joint, depth in zip(joints, depths, strict=True) if self._world else ():
            if self._world.ray_cast(Vector(joint.tolist()) + back * float(depth - cut), back, cut)[0] is not None:
                return float(cut)
        return _NEAR * self._size
