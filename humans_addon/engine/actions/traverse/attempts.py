"""Walks up to an obstacle and crosses it, by the best of a few tries."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...job.job import Command
from ...maths.arrays import Reals, length, point_of
from ...maths.plane import ahead, raised
from ...motion import Kind, Notice
from ...navigation.refusal import Cause, refusal
from ...navigation.ways import WALK
from ...solve.stance import HIPS, Stance
from ..locomotion.action import Locomotion
from .crossing import Crossing
from .flow import Run, bridged
from .planner import cross_again
from .playing.check import SOUND, Flaw, Trouble
from .playing.joins import entry, exit_from, leaving
from .playing.refine import refine
from .playing.schedule import Schedule
from .site import Site
from .smoothing import shortcut_stances
from .walks import follow, way_in

_TRIES = 5
_SEARCHES = 2  # for each of those, as one may fail by chance
_TOLERANCE = 0.05  # by which the flaw that is accepted grows with each try
_TIGHT = 1.15 * SOUND  # a flaw that the user is told of
_IMPOSSIBLE = 4.0  # a flaw that puts a limb through a surface, or tears it from its hold
_MOST_SLOWINGS = 1  # of one run
_ROUND_THE_HASTE = 0.45  # metres, within which a stance is slowed
_MORE_TIME = 1.08  # times what would just do
_FAR_AHEAD = 50.0  # metres to a point that stands for a direction
_AFTER_A_MOVE = 0.1  # seconds in which a flaw is still laid to it


@dataclass(frozen=True, eq=False)
class Leg:
    """A walk, and what is crossed at its end."""

    places: Reals
    command: Command  # that the walk obeys
    run: Run
    slowness: dict[str, float]  # by gait
    exit_speed: float
    urgent: bool  # it has more than ordinary effort
    hasty: tuple[Flaw, ...] = ()  # of earlier tries, round which it takes more time


def cross(site: Site, walk: Locomotion, leg: Leg, goal: Reals) -> Crossing:
    tries = []
    for count in range(1, _TRIES + 1):
        flaw, crossing = _attempt(site, walk.fork(), leg)
        tries.append((flaw, crossing))
        if min(tried.size for tried, _ in tries) <= SOUND + _TOLERANCE * (count - 1) or count == _TRIES:
            break
        if _needs_time(flaw, crossing) and len(leg.hasty) < _MOST_SLOWINGS:
            leg = replace(leg, hasty=(*leg.hasty, flaw))
        elif run := _another_run(site, leg.run, flaw, crossing):
            leg = replace(leg, run=run, hasty=())
        else:
            break
    flaw, crossing = min(tries, key=lambda attempt: attempt[0].size)
    if flaw.size > _IMPOSSIBLE:
        near = site.solids.object_at(flaw.hips, site.ground.body.leg)
        meshes = f'"{near.name}"' if near else "the meshes"
        text = f"its limbs find no way past {meshes}; leave more room round the holds"
        gaits = [WALK] * len(leg.places) + [leg.run[0][1].gait] * 2  # one step up would pass for a false start
        cause = Cause(text, near.name if near else None)
        raise refusal(site.ground, goal, np.vstack([leg.places, leg.run[0][1].pose[HIPS], flaw.hips]), gaits, cause)
    if flaw.size <= _TIGHT:
        return crossing
    text = f"It is tight near {site.ground.place_text(flaw.hips)}: the body may brush the meshes or move abruptly there"
    time = crossing.start + flaw.time * site.physique.original.tempo
    return replace(crossing, notices=(Notice(text, Kind.TIGHT, time),))


def _needs_time(flaw: Flaw, crossing: Crossing) -> bool:
    schedule = crossing.performance.schedule
    return flaw.trouble is Trouble.HASTE and not schedule.stances[schedule.times.searchsorted(flaw.time)].flying


def _another_run(site: Site, run: Run, flaw: Flaw, crossing: Crossing) -> Run:
    """With the flawed part searched again, which avoids the grasps that it had there. It is empty if there is none."""
    moves = crossing.performance.schedule.moves
    moves = [move for move in moves if move.start <= flaw.time <= move.end + _AFTER_A_MOVE]
    site.awkward += tuple((move.limb, grasp) for move in moves for grasp in (move.old, move.new))
    flawed = int(np.argmin([min(length(stance.pose[HIPS] - flaw.hips) for stance in part) for part in run]))
    for _ in range(_SEARCHES):
        if (other := cross_again(site, run[flawed])) is not run[flawed]:
            return [*run[:flawed], other, *run[flawed + 1 :]]
    return []


def _unhurried(stance: Stance, hasty: tuple[Flaw, ...]) -> Stance:
    """Accelerations go by the square of the pace."""
    near = (flaw for flaw in hasty if length(stance.pose[HIPS] - flaw.hips) < _ROUND_THE_HASTE)
    return replace(stance, leisure=math.prod(_MORE_TIME * math.sqrt(flaw.size) for flaw in near))


def _attempt(site: Site, walk: Locomotion, leg: Leg) -> tuple[Flaw, Crossing]:
    physique = site.physique
    stances = bridged(site, [shortcut_stances(site, part) for part in leg.run])
    stances = [_unhurried(stance, leg.hasty) for stance in stances]
    stand = stances[0]
    face = point_of(physique.body.placement.to_world(stand.place + raised(_FAR_AHEAD * ahead(stand.yaw), 0)))
    earliest = walk.clock.time(walk.now)
    follow(site, walk, way_in(site, leg.places, stand), replace(leg.command, face=face))

    factors = leg.slowness
    first = entry(physique, walk, stances, earliest, factors[stances[1].gait])
    walk.end = first.time
    stances = leaving(first.stances, leg.exit_speed > 0, factors[WALK])
    end = float(first.time + Schedule(stances, factors).seconds * physique.original.tempo)
    last, after = exit_from(physique, walk, stances, end, leg.exit_speed)
    velocities = np.array([first.velocity, last.velocity])
    performance, flaw = refine(site, Schedule(last.stances, factors), velocities, leg.urgent)
    return flaw, Crossing(performance, first.time, end, walk, after)
