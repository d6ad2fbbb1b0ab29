"""A goal on top of something: whether the body is meant to get up there, or to stand beside it as at a table."""

import math

import numpy as np

from ...maths.arrays import Reals
from ...maths.plane import flat, flattened, raised
from ...navigation.floors import WAYS
from ...navigation.links import LEDGE
from ...scene.ground import TOUCHING, Ground
from ...scene.world import Role, SceneObject, World

_ON_TOP = 0.05  # legs: a goal this far under a surface lies on it
_PLATFORM = 0.35  # metres round a goal that are level, on something that is meant to be stood on


def top_above(ground: Ground, goal: Reals, floor: float) -> Reals | None:
    """The surface that the goal lies on, if that is more than a step above the floor."""
    height = ground.heights(flattened(goal[None]), goal[2], _ON_TOP * ground.body.leg)[0]
    return raised(flat(goal), height) if not ground.level and height > floor + ground.step else None


def marked_as_ground(ground: Ground, top: Reals) -> SceneObject | None:
    under = ground.solids.objects_at(top[None], TOUCHING * ground.body.leg)[0]
    return under if under and under.role is Role.GROUND else None


def is_for_climbing(ground: Ground, world: World, top: Reals, floor: float) -> bool:
    """Whether the user has marked it or put holds near it, or it is too high and too wide for furniture."""
    body = ground.body
    holds = (body.placement.from_world(np.array(hold.point)) for hold in world.holds)
    if marked_as_ground(ground, top) or any(math.dist(hold, top) < 2 * body.height for hold in holds):
        return True
    around = ground.heights(flat(top) + _PLATFORM * body.size * WAYS[:4], top[2])
    return bool(top[2] - floor > LEDGE[1] * body.size and np.abs(around - top[2]).max() < ground.step)
