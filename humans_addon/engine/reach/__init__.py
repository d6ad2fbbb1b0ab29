"""Finishing touches on any motion: a gaze, limbs that reach for targets, and twist bones."""

import numpy as np

from ..job.job import Job
from ..maths.arrays import Array
from ..motion import Motion
from ..scene.world import World
from .aims import aim_of
from .gaze import look
from .limbs import reach
from .twist import share_twist

__all__ = ["finish"]


def finish(motion: Motion, job: Job, world: World, free: Array) -> Motion:
    """Frame by frame, so that a stream and a bake agree. `free` is how far the trunk may be turned, from 0 to 1."""
    for target in sorted(job.targets, key=lambda target: target.limb != "head"):  # a gaze moves the shoulders
        aim = aim_of(target, motion, world, job.settings)
        if target.limb == "head" and target.to is not None:
            (first,) = motion.body.placement.from_world(world.where(target.to, np.array([target.start])))
            motion = look(motion, aim, -1.0 if first[1] < 0 else 1.0, free)
        else:
            motion = reach(motion, target, aim, job.settings)
    share_twist(motion.body, motion.local)
    return motion
