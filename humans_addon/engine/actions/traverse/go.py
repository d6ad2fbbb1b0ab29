"""The part of a `go` that needs holds: walks, with crawls, climbs and swings between them."""

from dataclasses import replace

import numpy as np

from ...job.job import Command
from ...maths.arrays import Array, length, point_of
from ...maths.plane import ahead, flattened, raised
from ...motion import Kind, Notice
from ...navigation.refusal import Cause, refusal
from ...navigation.ways import WALK
from ...solve.stance import Stance
from ..action import Action, State
from ..locomotion.action import Locomotion
from .crossing import JOIN, Crossing
from .planner import DUCKED, cross_again, find_way, stages, survey
from .playing.check import SOUND, worst_flaw
from .playing.ducking import Ducking, passage_along
from .playing.joins import with_feet_of
from .playing.refine import refine
from .playing.schedule import Schedule
from .site import Site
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


def over_holds(walk: Locomotion, go: Command, goal: Array, onward: bool = False) -> tuple[list[Action], Locomotion]:
    """To a `goal` in the body's frame. If the way leads `onward`, the walk after the last crossing gets no command."""
    context, meter = walk.context, walk.context.meter
    here, heading = walk.halt()
    meter.goal = _SEARCHING
    site = survey(context.body, context.world, np.array([here, goal]), context.job.seed, meter.tick)
    size = site.physique.original.size
    start, goal = here / size, goal / size
    routes, crossings = stages(find_way(site, start, heading, goal).path)

    crossed: list[Crossing] = []
    command = replace(go, do="follow", to=None, arrive=None)
    for count, (route, stances) in enumerate(zip(routes, crossings, strict=False), 1):
        meter.goal = _SEARCHING + (1 - _SEARCHING) * count / len(crossings)
        crossing = _cross(site, walk, command, np.vstack([start, route[1:-1]]), stances, goal)
        crossed.append(crossing)
        walk = crossing.after
        start = crossing.performance.schedule.stances[-1].place
        command = Command("follow", speed=go.speed)

    route = np.vstack([start, routes[-1][1:] if len(routes[-1]) > 1 else routes[-1]])
    if (short := abs(flattened(route[-1] - goal))) < _ARRIVED:
        route[-1, :2] = goal[:2]
    elif not onward:
        text = f"There is no room to stand at the goal: the character stops {short * size:.2f} m from it"
        walk.notice(text, Kind.SHORT)
    if not onward:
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
        moves = [move for move in crossing.performance.schedule.moves if move.start <= flaw.time <= move.end + 0.1]
        site.awkward += tuple((move.limb, grasp) for move in moves for grasp in (move.old, move.new))
        if (other := cross_again(site, stances)) is stances:
            break
        stances = other
    flaw, crossing = min(tries, key=lambda attempt: attempt[0].size)
    if flaw.size > _IMPOSSIBLE:
        near = site.solids.object_at(flaw.hips, site.ground.body.leg)
        meshes = f'"{near.name}"' if near else "the meshes"
        cause = Cause(
            f"its limbs find no way past {meshes}; leave more room round the holds", near.name if near else None
        )
        raise refusal(
            site.ground, goal, np.vstack([places, flaw.hips]), [WALK] * len(places) + [stances[1].gait], cause
        )
    if flaw.size <= _TIGHT:
        return crossing
    place = site.ground.place(flaw.hips)
    text = f"It is tight near {place}: the body may brush the meshes or move abruptly there"
    return replace(crossing, notices=(Notice(text, Kind.TIGHT, crossing.start + flaw.time),))


def _follow(site: Site, walk: Locomotion, places: Array, command: Command) -> None:
    passage = passage_along(site, smooth_route(site, places))
    if passage.depths.any():
        walk.duck(_DUCKED * walk.context.body.height, passage.route[passage.depths > 0])
        earlier = (each for layer in walk.layers if isinstance(layer, Ducking) for each in layer.passages)
        walk.layers = (Ducking((*earlier, passage)),)
    walk.obey(command, passage.route)


def _attempt(site: Site, walk: Locomotion, command: Command, places: Array, stances: list[Stance]) -> Crossing:
    physique = site.physique
    first = stances[0]
    last = stances[-1]
    tempo = physique.original.tempo
    far_ahead = first.place + raised(50 * ahead(first.yaw), 0)
    face = point_of(physique.body.placement.to_world(far_ahead))
    # The search may have walked past the place where the crossing starts.
    far = np.flatnonzero(length(places - first.place) > _LEAD_IN).max(initial=0)
    _follow(site, walk, np.vstack([places[: far + 2], first.place]), replace(command, face=face))
    start = walk.end = walk.done + _SETTLING * tempo

    standing = State(start, last.place * physique.original.size, last.yaw, walk.plan.gait, walk.steps_by(start), start)
    stances = with_feet_of(physique, shortcut_stances(site, stances), walk.sample(np.array([start]), start))
    stances = with_feet_of(physique, stances[::-1], walk.resumed(standing).sample(np.array([start]), start))[::-1]
    performance = refine(site, Schedule(stances))
    end = start + float(performance.schedule.times[-1]) * tempo
    after = walk.resumed(replace(standing, time=end - JOIN * tempo, busy_until=end - _EAGER))
    return Crossing(performance, start, end, walk, after)
