"""Vaults and mantles, and the ladder and the crawl, which have a loop between their way in and their way out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.body import LIMBS, SIDES
from ..errors import HumansError
from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Reals
from ..motion import Contact, Kind, Motion
from ..motion.editing import Feet
from .clip import GameClip, Obstacle, Passage
from .cycles import cycles, holds_at, steadied
from .editing import INSTANT, contacts_of
from .joins import closed, into, likest, out_of, rejoining
from .loops import SteadyGait
from .sets import WIDTH, across
from .takes import CUE, Recording, Take
from .transitions import REST, landing_frame

# Metres and seconds, on the standard leg.
_WALL = Obstacle("wall", distance=1.0, height=1.0, depth=0.3, width=WIDTH)
_LEDGE = Obstacle("ledge", distance=1.0, height=1.6, depth=2.2, width=WIDTH)
_LADDER = Obstacle("ladder", distance=0.6, height=3.3, depth=2.0, width=0.5, rung_spacing=0.3, rung_distance=0.44)
_TUNNEL = Obstacle("tunnel", distance=1.6, height=0.95, depth=2.2, width=1.1)
_PAST = {"wall": 1.3, "ledge": 0.9, "ladder": 0.55, "tunnel": 1.1}  # the goal, behind its far face or on its top
_RUN_UP, _RUN_OUT = 3.0, 4.5  # seconds of running before a wall, and after it
_ARRIVED = 0.6  # from the goal, within which a stand ends a clip
_ABREAST = 0.06  # feet that stand
_TALL = 1.8  # a body that is taller for its legs gets a larger tunnel
_PATIENCE = {"wall": 50, "ledge": 50, "ladder": 200, "tunnel": 200}  # steps of planning: about three times the usual
_SEEDS = 3  # that are tried for a crossing that repeats itself and brushes nothing


def vault(standing: Take) -> GameClip:
    wall = _WALL.scaled(standing.body.size)
    return _from_stand_to_stand(standing, wall, "vault", (wall.distance + wall.depth, 0.0))


def mantle(standing: Take) -> GameClip:
    ledge = _LEDGE.scaled(standing.body.size)
    return _from_stand_to_stand(standing, ledge, "mantle", (ledge.distance, ledge.height))


def running_vaults(standing: Take, cycle: SteadyGait, name: str) -> Iterator[GameClip]:
    """For each foot, from its last landing that is like the loop's, which has that name."""
    loop = cycle.loop
    seconds = standing.body.tempo
    wall = replace(_WALL.scaled(standing.body.size), distance=_RUN_UP * seconds * cycle.speed)
    goal = wall.distance + _RUN_OUT * seconds * cycle.speed, 0.0
    take = _crossing(replace(standing, beat=cycle.take.beat), wall, goal, cycle.speed)
    begins, ends = take.span("vault")
    end = rejoining(take, ends, loop)
    for side in SIDES:
        frame = landing_frame(loop, side)
        start = likest(take, take.landings(begins + INSTANT, f"foot.{side}")[::-1], loop, frame)
        motion = out_of(into(take.clip(start, end), loop), loop, frame, float(loop.times[-1]) / 3)
        there, here = (_first_hand(each).position[0] for each in (take.whole, motion))
        yield GameClip(motion, leaves=(name, frame), joins=name, obstacle=wall.seen_from(there - here))


def crawl(standing: Take) -> Passage:
    bulk = max(standing.body.size, standing.body.height / _TALL)
    tunnel = _TUNNEL.scaled(bulk)
    goal = tunnel.distance + tunnel.depth + _PAST[tunnel.kind] * bulk, 0.0
    return _passage(standing, tunnel, "crawl", goal, FORWARD)


def ladder(standing: Take) -> Passage:
    rungs = _LADDER.scaled(standing.body.size)
    goal = rungs.distance + _PAST[rungs.kind] * standing.body.size, rungs.height
    return _passage(standing, rungs, "climb", goal, UP)


def _crossing(standing: Take, obstacle: Obstacle, goal: tuple[float, float], speed: float | None = None) -> Recording:
    after = 2 * REST * standing.body.tempo
    return across(standing, obstacle, goal, speed).recorded(CUE, after, _PATIENCE[obstacle.kind])


def _from_stand_to_stand(standing: Take, obstacle: Obstacle, way: str, edge: tuple[float, float]) -> GameClip:
    goal = edge[0] + _PAST[obstacle.kind] * standing.body.size, edge[1]
    take = _crossing(standing, obstacle, goal)
    stand = standing.clip(0.0, CUE)
    clip = _to_a_stand(take, CUE, take.span(way)[0], stand)
    return GameClip(out_of(clip, stand), leaves=("idle", 0), joins="idle", obstacle=obstacle)


def _passage(standing: Take, obstacle: Obstacle, way: str, goal: tuple[float, float], axis: Reals) -> Passage:
    """The loop is one cycle of a whole crossing, and the way out begins with the last pose like the loop's."""
    found = []
    for seed in range(standing.job.seed, standing.job.seed + _SEEDS):
        seeded = replace(standing, job=replace(standing.job, seed=seed))
        take = _crossing(seeded, obstacle, goal)
        if cycle := min(cycles(take, way, axis), default=None):
            found.append((take, cycle))
            if not _is_tight(take):
                break
    if not found:
        raise HumansError(f"its {way} never repeats itself")
    take, cycle = min(found, key=lambda each: _is_tight(each[0]))
    _, start, end, last = cycle
    take = steadied(take, cycle, axis, obstacle.rung_spacing)
    loop = take.clip(start, end)
    loop = closed(loop, take.frames(start - loop.times[::-1]))
    stand = standing.clip(0.0, CUE)
    enter = into(out_of(take.clip(CUE, start), stand), loop)
    leave = out_of(_to_a_stand(take, last, last, stand), loop)
    ends = take.sample(np.array([end, last])).travel
    ahead, _, up = ((ends[1] - ends[0]) * axis).tolist()  # of the crossing, that no clip has
    once = replace(obstacle, height=obstacle.height - up, depth=obstacle.depth - ahead)
    return Passage.at(once, enter, loop, leave)


def _is_tight(take: Recording) -> bool:
    return any(notice.kind is Kind.TIGHT for notice in take.whole.notices)


def _first_hand(motion: Motion) -> Contact:
    return next(each for each in motion.contacts if each.limb.startswith("hand"))


def _to_a_stand(take: Recording, start: float, since: float, stand: Motion) -> Motion:
    """Up to the first time after `since` that the feet are side by side on the last floor."""
    size = take.body.size
    steps = [each for each in take.whole.contacts if each.limb.startswith("foot") and each.start > since]
    last = steps[-1]
    for step in steps:
        left, right = holds_at(take.whole, step.start)[[LIMBS.index(f"foot.{side}") for side in SIDES]]
        is_there = last.position[0] - left[0] < _ARRIVED * size and abs(left[2] - last.position[2]) < _ABREAST * size
        if is_there and np.hypot(*(left - right)[::2]) < _ABREAST * size:
            last = step
            break
    lifts = (each.end for each in take.whole.contacts if each.limb.startswith("foot") and each.end > last.start)
    end = min(last.start + REST * take.body.tempo, *lifts)
    return into(_as_in_a_stand(take.clip(start, end), stand), stand, end - last.start)


def _as_in_a_stand(clip: Motion, stand: Motion) -> Motion:
    """With its last footholds at the same point of the sole. Without toes, the gait and the planners name another."""
    contacts = list(clip.contacts)
    own, theirs = Feet.of(clip), Feet.of(stand)
    for side, name in enumerate(SIDES if not clip.body.has_toes else ()):
        last = contacts_of(clip, f"foot.{name}")[-1]
        ahead = contacts_of(stand, last.limb)[0].position - theirs.ankles[0, side]
        turn = quaternion.multiply(own.rotations[-1, side], quaternion.inverse(theirs.rotations[0, side]))
        x, y, _ = (own.ankles[-1, side] + quaternion.rotate(turn, ahead)).tolist()
        contacts[contacts.index(last)] = replace(last, position=(x, y, last.position[2]))
    return replace(clip, contacts=tuple(contacts))
