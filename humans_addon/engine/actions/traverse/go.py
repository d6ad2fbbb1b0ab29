"""`go`: on foot wherever that gets there, and else as walks with crossings between them."""

import math
from dataclasses import replace

import numpy as np

from ...errors import GroundError
from ...job.job import Command
from ...maths.arrays import Array, length, point_of
from ...maths.plane import ahead, flattened, raised
from ...motion import Kind, Notice
from ...navigation.potential import WALK
from ...solve.stance import Stance
from ..action import Action, State
from ..locomotion.action import Locomotion
from .crossing import JOIN, Crossing
from .planner import cross_again, find_way, stages, survey
from .playing.check import SOUND, worst_flaw
from .playing.ducking import Ducking
from .playing.joins import with_feet_of
from .playing.refine import refine
from .playing.score import Score
from .refusal import NoWayError, refusal
from .site import DUCKED, Site
from .smoothing import shortcut_stances, smooth_route

_SETTLING = 0.25  # seconds from a walk's last landing to the crossing
_EAGER = 0.1  # seconds by which the next walk sets off before the crossing has ended
_ARRIVED = 0.08  # metres from the goal
_LEAD_IN = 0.9  # metres before a crossing, from where the walk heads straight for it
_DUCKED = DUCKED - 0.03  # of the body's height, so that the gait bars no way that the planner has found
_SEARCHING = 0.35  # the search's share of the progress; the crossings have the rest
_TRIES = 5
_TOLERANCE = 0.08  # by which the flaw that is accepted grows with each try
_TIGHT = 1.15 * SOUND  # a flaw that the user is told of
_IMPOSSIBLE = 4.0  # a flaw that puts a limb through a surface, or tears it from its hold


def plan_go(walk: Locomotion, go: Command) -> tuple[list[Action], Locomotion]:
    """Most goals can be walked to, so that is tried first."""
    on_foot = walk.fork()
    try:
        on_foot.obey(go)
    except GroundError:
        return _over_obstacles(walk, go)
    if _ends_below(on_foot, go):
        try:
            return _over_obstacles(walk, go)
        except NoWayError:
            pass
    return [], on_foot


def _goal(walk: Locomotion, go: Command) -> Array:
    return walk.where(go.to or "", go.arrive)


def _ends_below(walk: Locomotion, go: Command) -> bool:
    """Walking stops beside a small platform as it would beside a table. Holds there say that it is to be climbed."""
    body, world = walk.context.body, walk.context.world
    goal = _goal(walk, go)
    holds = (body.placement.from_world(np.array(hold.point)) for hold in world.holds)
    if world.triangles is None or not any(math.dist(hold, goal) < 2 * body.height for hold in holds):
        return False
    walk = walk.fork()
    walk.complete()
    ground = walk.context.ground
    top = ground.heights(flattened(goal[None]), goal[2], 0.05 * body.leg)[0]
    return bool(top > walk.plan.travel.floor[-1] * walk.build.size + ground.step)


def _over_obstacles(walk: Locomotion, go: Command) -> tuple[list[Action], Locomotion]:
    context, meter = walk.context, walk.context.meter
    here, heading = walk.halt()
    goal = _goal(walk, go)
    meter.goal = _SEARCHING
    site = survey(context.body, context.world, np.array([here, goal]), context.job.seed, meter.tick)
    size = site.figure.size
    start, goal = here / size, goal / size
    routes, crossings = stages(find_way(site, start, heading, goal).path)

    crossed: list[Crossing] = []
    command = replace(go, do="follow", to=None, arrive=None)
    for count, (route, stances) in enumerate(zip(routes, crossings, strict=False), 1):
        meter.goal = _SEARCHING + (1 - _SEARCHING) * count / len(crossings)
        crossing = _cross(site, walk, command, np.vstack([start, route[1:-1]]), stances, goal)
        crossed.append(crossing)
        walk, start = crossing.after, crossing.performance.score.stances[-1].place
        command = Command("follow", speed=go.speed)

    route = np.vstack([start, routes[-1][1:] if len(routes[-1]) > 1 else routes[-1]])
    if (short := abs(flattened(route[-1] - goal))) < _ARRIVED:
        route[-1, :2] = goal[:2]
    else:
        text = f"There is no room to stand at the goal: the character stops {short * size:.2f} m from it"
        walk.notice(text, Kind.SHORT)
    _follow(site, walk, route, replace(command, face=go.face, arrive=go.arrive))
    # Nobody lets go of a ladder to obey.
    for early in context.queue.postpone(crossed[-1].end if crossed else 0.0):
        walk.notice(f"The {early.do} at {early.at:g} s waits until the go before it is done", Kind.POSTPONED)
    # Each crossing leads into the try of the next walk that was kept.
    walks = [*(crossing.before for crossing in crossed), walk]
    actions: list[Action] = []
    for crossing, after in zip(crossed, walks[1:], strict=True):
        actions += [crossing.before, replace(crossing, after=after)]
    return actions, walk


def _cross(
    site: Site, walk: Locomotion, command: Command, places: Array, stances: list[Stance], goal: Array
) -> Crossing:
    """Walk up to an obstacle and cross it, by the best of a few tries."""
    tries = []
    for count in range(1, _TRIES + 1):
        crossing = _attempt(site, walk.fork(), command, places, stances)
        flaw = worst_flaw(crossing.performance)
        tries.append((flaw, crossing))
        if min(tried.size for tried, _ in tries) <= SOUND + _TOLERANCE * (count - 1) or count == _TRIES:
            break
        moves = [move for move in crossing.performance.score.moves if move.start <= flaw.time <= move.end + 0.1]
        site.awkward += tuple((move.limb, grasp) for move in moves for grasp in (move.old, move.new))
        stances = cross_again(site, stances)
    flaw, crossing = min(tries, key=lambda attempt: attempt[0].size)
    if flaw.size > _IMPOSSIBLE:
        cause = "its limbs find no way past the meshes; leave more room round the holds"
        raise refusal(site, goal, np.vstack([places, flaw.hips]), [WALK] * len(places) + [stances[1].gait], cause)
    if flaw.size <= _TIGHT:
        return crossing
    place = site.figure.body.placement.point_text(flaw.hips * site.figure.size)
    text = f"It is tight near {place}: the body may brush the meshes or move abruptly there"
    return replace(crossing, notices=(Notice(text, Kind.TIGHT, crossing.start + flaw.time),))


def _follow(site: Site, walk: Locomotion, places: Array, command: Command) -> None:
    route = smooth_route(site, places)
    if (ducking := Ducking.along(site, route)).depths.any():
        walk.duck(_DUCKED * walk.context.body.height, ducking.on)
    walk.obey(command, route * site.figure.size)


def _attempt(site: Site, walk: Locomotion, command: Command, places: Array, stances: list[Stance]) -> Crossing:
    figure, first, last = site.figure, stances[0], stances[-1]
    tempo = math.sqrt(figure.size)
    far_ahead = first.place + raised(50 * ahead(first.yaw), 0)
    face = point_of(figure.body.placement.to_world(far_ahead * figure.size))
    # The search may have walked past the place where the crossing starts.
    far = np.flatnonzero(length(places - first.place) > _LEAD_IN).max(initial=0)
    _follow(site, walk, np.vstack([places[: far + 2], first.place]), replace(command, face=face))
    start = walk.end = walk.done + _SETTLING * tempo

    standing = State(start, last.place * figure.size, last.yaw, walk.plan.gait, walk.steps_by(start), start)
    stances = with_feet_of(figure, shortcut_stances(site, stances), walk.sample(np.array([start]), start))
    stances = with_feet_of(figure, stances[::-1], walk.resumed(standing).sample(np.array([start]), start))[::-1]
    performance = refine(site, Score(stances))
    end = start + float(performance.score.times[-1]) * tempo
    after = walk.resumed(replace(standing, time=end - JOIN * tempo, busy_until=end - _EAGER))
    return Crossing(performance, start, end, walk, after)
