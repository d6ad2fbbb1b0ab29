"""Finishing touches on any motion: a gaze, limbs that reach for targets, and twist bones."""

from ..job.job import Job
from ..motion import Motion
from ..scene.world import World
from .aims import aim_of
from .gaze import look
from .limbs import reach
from .twist import share_twist

__all__ = ["finish"]


def finish(motion: Motion, job: Job, world: World) -> Motion:
    """Frame by frame, so that a stream and a bake agree."""
    for target in job.targets:
        aim = aim_of(target, motion, world, job.settings)
        motion = look(motion, aim) if target.limb == "head" else reach(motion, target, aim, job.settings)
    share_twist(motion.body, motion.local)
    return motion
