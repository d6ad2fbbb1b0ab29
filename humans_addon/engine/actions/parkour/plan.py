"""From the gait over the obstacles of one lane, and into the gait again."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...body.body import FEET
from ...body.physique import Physique
from ...job.job import Command
from ...maths.plane import flat, raised
from ...navigation.feats import Feat
from ...navigation.lane import Lane
from ...solve.trajectory import optimised
from ..action import Action, State
from ..locomotion.action import Locomotion
from ..locomotion.plans.run_up import ball_of
from ..locomotion.steps.step import last_of
from ..recorded import Recorded
from .approach import come_up, has_room
from .compose import NoRunUpError, compose, take_offs
from .ends import Frame
from .moves.step import set_off
from .record import recorded
from .sketch import Sketch, Touch
from .task import End, on_knots, task_of
from .verdict import verdict

KNOT = 1 / 30  # seconds
HASTE = (0.0, 0.5, 1.0), (0.87, 1.0, 1.2)  # by effort
HURRY = (1.0, 1.7, 4.0), (0.96, 1.12, 1.25)  # and by m/s
GENTLER = (0.85, 0.9), (0.7, 0.8)  # factors on the speed at each take-off, and on the pace of the moves
CRAMPED = np.inf, 2.2, 1.5  # m/s at most, of which the first that has room for its last steps is taken
GOOD_ENOUGH = 3.3  # a fault
HANDED_OVER = 0.53  # the share of its last stance
HEEL_FIRST = 0.05  # seconds by which the walk lands before a flat foot would
CROUCH = 0.6  # the share of how low the body ends, that the gait takes over


class Onward(NamedTuple):
    speed: float  # that the body would like to keep
    room: float  # from the last obstacle to where it must stand


class _Try(NamedTuple):
    fault: float
    walk: Locomotion
    moves: list[Recorded]
    after: Locomotion


def cross(
    walk: Locomotion, go: Command, physique: Physique, lane: Lane, feats: list[Feat], onward: Onward
) -> tuple[list[Action], Locomotion]:
    """The walk passes the command's `via` on its way to the lane. A try that strains the body is made again."""
    attempt = partial(_try, walk, go, physique, lane, feats, onward)
    tries = [attempt(1.0, 1.0)]
    for speed, haste in GENTLER:
        if tries[-1].fault < GOOD_ENOUGH:
            break
        with suppress(NoRunUpError):
            tries.append(attempt(speed, haste))
    best = min(tries, key=lambda each: each.fault)
    first, *others = best.moves
    return [best.walk, replace(first, notices=verdict(physique, lane, best.moves, best.fault)), *others], best.after


def _try(
    walk: Locomotion,
    go: Command,
    physique: Physique,
    lane: Lane,
    feats: list[Feat],
    onward: Onward,
    slower: float,
    haste: float,
) -> _Try:
    walk = walk.fork()
    options = [(most, take_offs(lane.sections, feats, most, slower)) for most in np.minimum(onward.speed, CRAMPED)]
    cruise, wanted = next(((most, own) for most, own in options if has_room(lane, own[0], most)), options[0])
    speed, running, stance, early = come_up(walk, go, lane, wanted[0], cruise)
    frame = Frame.of(physique, lane, walk)
    first, feet = frame.end(walk, walk.end, KNOT)
    touches = [replace(feet[foot], start=0.0, heel=(feet[foot].heel[0], Touch.heel[1])) for foot in stance]
    haste *= float(np.interp(walk.plan.gait.effort, *HASTE) * np.interp(onward.speed, *HURRY))
    sketch = Sketch(lane, physique, touches, speed, haste)
    sketch.running = running
    sketch.time = early
    if not speed:
        set_off(sketch)
    parts = compose(sketch, feats, wanted, *onward)
    after, last = _resumed(walk, frame, sketch)
    trajectory, fault = optimised(task_of(physique, sketch, KNOT, first, last), walk.context.meter.tick)
    return _Try(fault, walk, recorded(trajectory, sketch.touches, parts, frame, walk, after), after)


def _resumed(walk: Locomotion, frame: Frame, sketch: Sketch) -> tuple[Locomotion, End]:
    """The gait that has its foot where the sketch ends. The sketch then gets its last touches and its times."""
    body = walk.context.body
    standing = sketch.standing
    landing = KNOT * round(sketch.touches[-1].start / KNOT) - HEEL_FIRST * (not sketch.running)
    state = State(
        time=walk.end + landing * body.tempo,
        place=raised(frame.lane.place(*standing.point[:2]), standing.point[2]) * body.size,
        heading=frame.yaw,
        gait=walk.plan.gait,
        steps=walk.steps_by(walk.end),
        busy_until=walk.end + sketch.time * body.tempo,
        speed=sketch.speed * body.tempo,
        running=sketch.running,
        crouch=CROUCH * sketch.low * body.size,
        foot=FEET.index(standing.limb),
    )
    trial = walk.resumed(state, on_the_level=True)
    if sketch.speed:
        sketch.time = landing + HANDED_OVER * (trial.contact(state.steps).end - state.time) / body.tempo
    sketch.time = KNOT * round(sketch.time / KNOT)
    end = walk.end + sketch.time * body.tempo
    step = last_of([each for each in trial.plan.steps if each.number <= 0], state.foot)
    ahead = ball_of(trial.plan, step) * body.size - flat(state.place)
    after = walk.resumed(replace(state, place=state.place - raised(ahead, 0.0), busy_until=end + 2 * KNOT * body.tempo))
    last, touches = frame.end(after, end, KNOT)
    for index, own in enumerate(sketch.touches):
        if own.end > sketch.time:
            heel = own.heel[0], touches[own.limb].heel[1]
            sketch.touches[index] = replace(touches[own.limb], start=own.start, heel=heel)
    sketch.touches = on_knots(sketch.touches, KNOT, sketch.time)
    return after, last
