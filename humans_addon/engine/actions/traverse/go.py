"""The part of a `go` that needs holds: walks, with crawls, climbs and swings between them."""

from dataclasses import replace

import numpy as np

from ...job.job import WAYS, Command
from ...maths.arrays import Reals
from ...maths.plane import flat
from ...motion import Kind
from ...style.settings import ORDINARY_EFFORT
from ..action import Action
from ..locomotion.action import Locomotion
from .attempts import Leg, cross
from .crossing import Crossing
from .flow import flowing
from .pace import Pace, hurried, punctual
from .planner import find_way, stages, standardised, survey_from
from .smoothing import smooth_route
from .walks import exit_speed, follow, rest_of

_ARRIVED = 0.08  # metres from the goal
_SEARCHING = 0.35  # the search's share of the progress; the crossings have the rest


def over_holds(walk: Locomotion, go: Command, goal: Reals, onward: bool = False) -> tuple[list[Action], Locomotion]:
    """To a `goal` in the body's frame. If the way leads `onward`, the walk after the last crossing gets no command."""
    context, meter = walk.context, walk.context.meter
    size = context.body.size
    here, heading = walk.halt()
    start, goal = here / size, goal / size
    meter.goal = _SEARCHING
    ends = np.array([walk.whereabouts()[0] / size, goal])
    allow = WAYS if go.allow is None else go.allow
    site = survey_from(*standardised(context), context.world, ends, context.job.seed, meter.tick, allow)
    routes, runs = flowing(site, *stages(find_way(site, start, heading, goal).path))
    effort = context.job.settings_after(go, walk.plan.gait).effort
    pace = Pace(hurried(effort, (go.speed or 0) / context.body.tempo), go.speed)

    crossed: list[Crossing] = []
    command = replace(go, do="follow", to=None, arrive=None, near=None)
    routes[0] = np.vstack([start, routes[0][1:] if len(routes[0]) > 1 else routes[0]])
    for index, run in enumerate(runs):
        meter.goal = _SEARCHING + (1 - _SEARCHING) * (index + 1) / len(runs)
        if go.arrive is not None:
            left = (go.arrive - walk.clock.time(walk.now)) / context.body.tempo
            pace = punctual(left, routes[index:], runs[index:], context.body.tempo)
        speed = exit_speed(
            site, run[-1][-1], routes[index + 1], onward and run is runs[-1], (pace.speed or 0) / context.body.tempo
        )
        leg = Leg(
            routes[index][:-1], replace(command, speed=pace.speed), run, pace.slowness, speed, effort > ORDINARY_EFFORT
        )
        crossed.append(cross(site, walk, leg, goal))
        walk = crossed[-1].after
        routes[index + 1] = rest_of(routes[index + 1], walk.whereabouts()[0] / size)
        command = Command("follow", speed=go.speed)

    route = routes[-1]
    if (short := abs(flat(route[-1] - goal))) < _ARRIVED:
        route[-1, :2] = goal[:2]
    elif not onward and short * size > (go.near or 0):
        text = f"There is no room to stand at the goal: the character stops {short * size:.2f} m from it"
        walk.notice(text, Kind.SHORT)
    if not onward:
        follow(site, walk, smooth_route(site, route), replace(command, face=go.face, arrive=go.arrive, near=go.near))
    # Nobody lets go of a ladder to obey.
    for early in context.queue.postpone(crossed[-1].end if crossed else 0.0):
        walk.notice(f"The {early.do} at {early.at:g} s waits until the go before it is done", Kind.POSTPONED)
    # Each crossing leads into the try of the next walk that was kept.
    walks = [*(crossing.before for crossing in crossed), walk]
    actions: list[Action] = []
    for crossing, after in zip(crossed, walks[1:], strict=True):
        actions += [crossing.before, *replace(crossing, after=after).parts()]
    return actions, walk
