"""`go`: on foot wherever that gets there, and else over what is in the way."""

import math
from contextlib import suppress

import numpy as np

from ...errors import GroundError
from ...job.job import Command
from ...maths.arrays import Array
from ...maths.plane import flat, flattened, raised
from ...navigation.crossings import boards
from ...navigation.floors import WAYS
from ...navigation.links import LEDGE
from ...scene.ground import TOUCHING
from ...scene.world import Role
from ..action import Action
from ..locomotion.action import Locomotion
from ..locomotion.travel.travel import FLOOR, X, Y
from ..traverse.go import over_holds
from .obstacles import Course, is_urgent

_ON_TOP = 0.05  # legs: a goal this far under a surface lies on it
_PLATFORM = 0.35  # metres round a goal that are level, on something that is meant to be stood on


def plan_go(walk: Locomotion, go: Command) -> tuple[list[Action], Locomotion]:
    """Most goals can be walked to, so that is tried first."""
    on_foot = walk.fork()
    try:
        on_foot.obey(go)
    except GroundError:
        return _off_the_floor(walk, go, _goal(walk, go))
    top = _top_above(on_foot, go)
    ground = walk.context.ground
    under = None if top is None else ground.solids.objects_at(top[None], TOUCHING * ground.body.leg)[0]
    is_ground = under is not None and under.role is Role.GROUND
    is_up = top is not None and (is_ground or _is_for_climbing(on_foot, top))
    if is_up or (not ground.level and (is_urgent(on_foot) or _meets_a_board(on_foot))):
        with suppress(GroundError):
            actions, after = _off_the_floor(walk, go, _goal(walk, go) if is_up else _end(on_foot))
            if actions:
                return actions, after
    if top is not None and under and is_ground:
        where = ground.place(top, under.name)
        message = f"There is no way up to {where}, which is marked as ground; give it steps or holds"
        raise ground.error(message, top, under.name)
    return [], on_foot


def _off_the_floor(walk: Locomotion, go: Command, goal: Array) -> tuple[list[Action], Locomotion]:
    walk = walk.fork()
    walk.restyle(go)
    course = Course(walk, go)
    if course.plan(goal):
        course.walk.obey(course.rest)
        return course.actions, course.walk
    course.pass_waypoints()
    actions, after = over_holds(course.walk, course.rest, goal)
    return [*course.actions, *actions], after


def _meets_a_board(walk: Locomotion) -> bool:
    travel = walk.plan.travel
    line = travel.steered[[X, Y, FLOOR], walk.now - travel.first :].T * walk.build.size
    return any(boards(walk.context.ground, line))


def _end(walk: Locomotion) -> Array:
    """Where it will stand."""
    walk = walk.fork()
    walk.complete()  # it may only be waiting to set off
    travel = walk.plan.travel
    return raised(travel.controller(travel.last)[0], travel.steered[FLOOR, -1]) * walk.build.size


def _goal(walk: Locomotion, go: Command) -> Array:
    return walk.where(go.to or "", go.arrive)


def _top_above(walk: Locomotion, go: Command) -> Array | None:
    """The surface that the goal lies on, if the walk stops below that, as it does beside a table."""
    ground = walk.context.ground
    goal = _goal(walk, go)
    height = ground.heights(flattened(goal[None]), goal[2], _ON_TOP * ground.body.leg)[0]
    if ground.level or not height > walk.plan.travel.steered[FLOOR, -1] * walk.build.size + ground.step:
        return None
    return raised(flat(goal), height) if height > _end(walk)[2] + ground.step else None


def _is_for_climbing(walk: Locomotion, top: Array) -> bool:
    """Whether the user has put holds near it, or it is too high and too wide for furniture."""
    ground = walk.context.ground
    body = walk.context.body
    holds = (body.placement.from_world(np.array(hold.point)) for hold in walk.context.world.holds)
    if any(math.dist(hold, top) < 2 * body.height for hold in holds):
        return True
    around = ground.heights(flat(top) + _PLATFORM * body.size * WAYS[:4], top[2])
    rise = top[2] - walk.plan.travel.floor[-1] * walk.build.size
    return bool(rise > LEDGE[1] * body.size and np.abs(around - top[2]).max() < ground.step)
