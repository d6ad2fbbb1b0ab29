"""Finishing touches on any motion: a gaze, limbs that reach for targets, and twist bones."""

from collections.abc import Sequence

import numpy as np

from ..job.job import Job, Target
from ..maths.arrays import Reals
from ..motion import Motion
from ..scene.world import World
from .aims import aim_of
from .cues import Look
from .gaze import look
from .limbs import reach
from .twist import share_twist

__all__ = ["Look", "finish"]


def finish(motion: Motion, job: Job, world: World, free: Reals, looks: Sequence[Look] = ()) -> Motion:
    """Frame by frame, so that a stream and a bake agree. `free` is how far the trunk may be turned, from 0 to 1.

    `looks` are those of commands, which come before the job's own targets.
    """
    gazes = [_look_of(target, motion, world) for target in job.targets if target.limb == "head"]
    for target, shoulder in (*looks, *gazes):  # first, since a gaze moves the shoulders
        motion = look(motion, aim_of(target, motion, world, job.settings), shoulder, free)
    for target in (target for target in job.targets if target.limb != "head"):
        motion = reach(motion, target, aim_of(target, motion, world, job.settings), job.settings)
    share_twist(motion.body, motion.local)
    return motion


def _look_of(target: Target, motion: Motion, world: World) -> Look:
    (first,) = motion.body.placement.from_world(world.where(target.to or "", np.array([target.start])))
    return Look(target, -1.0 if first[1] < 0 else 1.0)
