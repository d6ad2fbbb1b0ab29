"""`go`: on foot wherever that gets there, and else over what is in the way."""

from contextlib import suppress

from ...errors import GroundError
from ...job.job import Command
from ...maths.arrays import Reals
from ...maths.plane import raised
from ...navigation.crossings import boards
from ...navigation.refusal import NoWayError
from ...navigation.ways import CLIMB, WALK
from ..action import Action
from ..locomotion.action import Locomotion
from ..locomotion.travel.travel import FLOOR, X, Y
from ..traverse.go import over_holds
from .obstacles import Course, is_urgent
from .tops import is_for_climbing, marked_as_ground, top_above


def plan_go(walk: Locomotion, go: Command) -> tuple[list[Action], Locomotion]:
    """Most goals can be walked to, so that is tried first."""
    on_foot = walk.fork()
    try:
        on_foot.obey(go)
    except GroundError as barred:
        try:
            return _off_the_floor(walk, go, _goal(walk, go))
        except NoWayError as error:
            if _is_no_climb(walk, error):
                raise barred from None
            raise
    ground = walk.context.ground
    if ground.level:
        return [], on_foot
    end = _end(on_foot)
    top = top_above(ground, _goal(walk, go), end[2])
    is_up = top is not None and is_for_climbing(ground, walk.context.world, top, end[2])
    if is_up or is_urgent(on_foot) or _meets_a_board(on_foot):
        with suppress(GroundError):
            actions, after = _off_the_floor(walk, go, _goal(walk, go) if is_up else end)
            if actions:
                return actions, after
    if top is not None and (under := marked_as_ground(ground, top)):
        where = ground.place_text(top, under.name)
        message = f"There is no way up to {where}, which is marked as ground; give it steps or holds"
        raise ground.error(message, top, under.name)
    return [], on_foot


def _off_the_floor(walk: Locomotion, go: Command, goal: Reals) -> tuple[list[Action], Locomotion]:
    walk = walk.fork()
    walk.restyle(go)
    course = Course(walk, go)
    if course.plan(goal):
        course.walk.obey(course.rest)
        return course.actions, course.walk
    course.pass_waypoints()
    actions, after = over_holds(course.walk, course.rest, goal)
    return [*course.actions, *actions], after


def _is_no_climb(walk: Locomotion, error: NoWayError) -> bool:
    """A hold that nobody placed, and that leads nowhere, is only something like a door's handle."""
    world = walk.context.world
    return error.gaits[-2:] == (WALK, CLIMB) and not (world and world.holds)


def _meets_a_board(walk: Locomotion) -> bool:
    travel = walk.plan.travel
    line = travel.steered[[X, Y, FLOOR], walk.now - travel.first :].T * walk.build.size
    return any(boards(walk.context.ground, line))


def _end(walk: Locomotion) -> Reals:
    """Where it will stand."""
    walk = walk.fork()
    walk.complete()  # it may only be waiting to set off
    travel = walk.plan.travel
    return raised(travel.controller(travel.last)[0], travel.steered[FLOOR, -1]) * walk.build.size


def _goal(walk: Locomotion, go: Command) -> Reals:
    return walk.where(go.to or "", go.arrive)
