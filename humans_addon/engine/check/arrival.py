"""Whether the body gets to where each command sends it."""

from collections.abc import Iterator

import numpy as np

from ..analysis.clip import Clip
from ..body.body import SIDES
from ..job.job import Command, Job
from ..job.timeline import start_times
from ..maths.arrays import Indices, Mask, Reals, length
from ..maths.plane import flattened, raised
from ..motion import Event
from ..scene.solids import Solids
from ..scene.world import World
from .finding import Finding

# In legs.
_ON_THE_SPOT = 0.35  # from the hips, or a stooping body's head, to a goal on which one can stand
_WITHIN_REACH = 1.1  # and to one that is on, in or beside something
_BELOW_THE_FEET = 0.5
_ROOM = 0.5  # that a standing body wants round it
_LEVEL = 0.1
_COLUMN = 0.6, 1.1, 1.6  # heights at which that room is measured
_ENCLOSURE = 1.4  # the most from a goal to the sides of a piece of furniture that holds it
_ROUND = np.array([raised(way, 0.0) for way in np.exp(2j * np.pi * np.arange(8) / 8)])


def missed_goals(clip: Clip, job: Job, world: World, events: tuple[Event, ...]) -> Iterator[Finding]:
    """A command that the user cuts short with a timed one is not expected to arrive."""
    started = start_times(job.commands or (), [(event.time, event.kind) for event in events if event.done is not None])
    for (start, command), (end, following) in zip(started, [*started[1:], (np.inf, None)], strict=False):
        during = np.flatnonzero((clip.times >= start) & (clip.times <= end + 1 / clip.fps))
        if not len(during) or (following is not None and following.at is not None):
            continue
        # A character, or a mark on a lift, counts where it is as the body gets there.
        goals = [_goal(command, time, world) for time in (start, float(clip.times[during[-1]]))]
        if goals[0] is None:
            continue
        track = world.tracks.get(str(command.to))
        near = command.near or (clip.body.leg if track and track.is_character else 0.0)
        places = clip.body.placement.from_world(np.unique(np.array(goals), axis=0))
        misses = [[*_miss(clip, command, near, during, place)] for place in places]
        yield from misses[0] if all(misses) else ()


def _goal(command: Command, start: float, world: World) -> Reals | None:
    """In world space. A moving object counts where it is as the command sets out, or is to arrive."""
    if command.prop is not None:
        return None
    if command.to is not None:
        return world.where(command.to, np.array([start if command.arrive is None else command.arrive]))[0]
    curve = world.curves.get(command.path or "")
    return None if curve is None or curve.closed else curve.points[-1]


def _miss(clip: Clip, command: Command, near: float, during: Indices, goal: Reals) -> Iterator[Finding]:
    body = clip.body
    name = command.to if isinstance(command.to, str) else command.path
    places = clip.positions[during, 0].copy()
    places[:, 2] = np.min([clip.at("foot", side)[during, 2] for side in SIDES], axis=0)
    if clip.ground is None or command.path:  # a goal's height then means nothing
        arrived = length((goal - places) * [1, 1, 0]) < _ON_THE_SPOT * body.leg + near
    else:
        solids = clip.ground.solids
        heads = clip.at("head")[during]
        surface = solids.nearest_on(name, heads[-1])
        goal = goal if surface is None else surface
        reach = _ON_THE_SPOT if surface is None and _has_room(solids, goal, body.leg) else _WITHIN_REACH
        rise = goal[2] - places[:, 2]
        away = length((goal - np.stack([places, heads])) * [1, 1, 0]).min(0)
        arrived = away < reach * body.leg + near
        arrived &= (rise > -_BELOW_THE_FEET * body.leg) & (rise < body.height + body.leg)
        if arrived.any():
            arrived = _sees(solids, heads[arrived], goal, name, body.leg)
    if not arrived.any():
        distance = float(length(goal - places[-1]))
        fault = f"is still {body.placement.length_text(distance)} from {'its goal' if name is None else repr(name)}"
        yield Finding.of(clip, during[-1], "missed_goal", "body", name, distance, goal, fault)


def _sees(solids: Solids, heads: Reals, goal: Reals, name: str | None, leg: float) -> Mask:
    """Whether no wall or ceiling parts each head from the goal. What the goal is, or lies inside, does not count."""
    above = np.column_stack([np.tile(goal[:2], (len(heads), 1)), np.maximum(heads[:, 2], goal[2])])
    is_enclosed = np.isfinite(solids.cast(above[-1], above[-1] + _ENCLOSURE * leg * _ROUND)).all()
    is_own = [name is not None and solids.name_of(face) == name for face in solids.penetration(heads, above)[1]]
    return (solids.crossings(heads, above) <= is_enclosed) | is_own


def _has_room(solids: Solids, goal: Reals, leg: float) -> bool:
    """Whether there is level floor all round the goal, and nothing on it."""
    ring = goal + _ROOM * leg * _ROUND
    floors = solids.floor(flattened(np.vstack([goal, ring])), goal[2] + _BELOW_THE_FEET * leg)
    if not np.isfinite(floors).all() or np.ptp(floors) > _LEVEL * leg:
        return False
    column = np.array([[*goal[:2], floors[0] + height * leg] for height in _COLUMN])
    return bool(solids.gap(column, _ROOM * leg).min() >= _ROOM * leg)
