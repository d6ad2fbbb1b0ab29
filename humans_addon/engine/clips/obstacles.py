"""Vaults and mantles, and the ladder and the crawl, which have a loop between their way in and their way out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..body.body import LIMBS, SIDES
from ..errors import HumansError
from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Reals, length
from ..maths.signals import blur, ease
from ..motion import Contact, Motion
from ..motion.editing import Feet, sampled
from .clip import GameClip, Obstacle, Passage
from .editing import INSTANT, contacts_of
from .joins import FADE, NEAR, apart, closed, into, likest, out_of, rejoining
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
_SAME_HOLD = 0.03  # by which a limb may miss its place in another cycle
_LOOKS, _OUT_OF_STEP = 30, 0.25  # at a fade; and the share of them at which a limb is down in only one cycle
_STEADYING = 0.4  # over which the root is freed of the body's stops and starts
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
    """The loop is the first cycle of a whole crossing, and the way out begins with the last pose like the loop's."""
    found = []
    for seed in range(standing.job.seed, standing.job.seed + _SEEDS):
        seeded = replace(standing, job=replace(standing.job, seed=seed))
        take = _crossing(seeded, obstacle, goal)
        if cycle := min(_cycles(take, way, axis), default=None):
            found.append((take, cycle))
            if not take.whole.notices:
                break
    if not found:
        raise HumansError(f"its {way} never repeats itself")
    take, (_, start, end, last) = min(found, key=lambda each: len(each[0].whole.notices))
    take = _steadied(take, (start, end, max(end, last)), axis, obstacle.rung_spacing)
    loop = take.clip(start, end)
    loop = closed(loop, take.frames(start - loop.times[::-1]))
    stand = standing.clip(0.0, CUE)
    enter = into(out_of(take.clip(CUE, start), stand), loop)
    leave = out_of(_to_a_stand(take, last, last, stand), loop)
    skipped = take.sample(np.array([end, last])).travel @ axis
    size = "height" if obstacle.rung_spacing else "depth"
    once = Obstacle(
        obstacle.kind, **obstacle.measures | {size: obstacle.measures[size] - float(skipped[1] - skipped[0])}
    )
    return Passage.at(once, enter, loop, leave)


def _cycles(take: Recording, way: str, axis: Reals) -> Iterator[tuple[float, float, float, float]]:
    """Its cost, start and end, and the last time that the body is as at its start. A foot lands at all three."""
    body = take.body
    fade = FADE * body.tempo
    begins, ends = take.span(way)
    for side in SIDES:
        times = np.array([time for time in take.landings(ends, f"foot.{side}") if time > begins])
        holds = [_holds(take.whole, time) for time in times]
        poses = take.sample(times)
        alike = {
            (first, second): misfit
            for first, second in combinations(range(len(times)), 2)
            if _is_shifted(holds[first], holds[second], axis, _SAME_HOLD * body.size)
            and (misfit := float(apart(sampled(poses, np.array([second])), poses, first)[0])) < NEAR
        }
        for (first, second), misfit in alike.items():
            if not _in_step(take.whole, times[first], times[second], (-fade, 0.0)):
                continue
            later = (other for own, other in alike if own == first)
            last = max([first, *(own for own in later if _in_step(take.whole, times[first], times[own], (0.0, fade)))])
            # The least of it is left to the ways in and out, and the loop is short and closes well.
            cost = (2 * times[second] - times[first] - times[last]) / body.tempo + (misfit / NEAR) ** 2
            yield cost, times[first], times[second], times[last]


def _first_hand(motion: Motion) -> Contact:
    return next(each for each in motion.contacts if each.limb.startswith("hand"))


def _in_step(motion: Motion, first: float, second: float, span: tuple[float, float]) -> bool:
    """Whether the limbs lift and land alike, over that span of seconds round two times."""
    offsets = np.linspace(*span, _LOOKS)
    for name in LIMBS:
        spans = np.array([(each.start, each.end) for each in contacts_of(motion, name)])
        times = np.add.outer((first, second), offsets)[..., None]
        down = ((spans[:, 0] <= times) & (times <= spans[:, 1])).any(-1)
        if (down[0] != down[1]).mean() > _OUT_OF_STEP:
            return False
    return True


def _holds(motion: Motion, time: float) -> Reals:
    """`[limbs, 3]` where each is or last was. NaN for one that has had no hold."""
    held = ([each.position for each in contacts_of(motion, name) if each.start <= time] for name in LIMBS)
    return np.array([own[-1] if own else (np.nan,) * 3 for own in held])


def _is_shifted(before: Reals, after: Reals, axis: Reals, tolerance: float) -> bool:
    moves = after - before
    return bool((length(moves - (moves @ axis).mean() * axis) < tolerance).all())


def _steadied(take: Recording, times: tuple[float, float, float], axis: Reals, spacing: float | None) -> Recording:
    """With a root that goes evenly along the axis from the first of a cycle's times to the last.

    On a ladder it is then level with a rung, so that a game finds the others from it.
    """
    whole = take.whole
    start, _, last = times
    travel = blur(whole.travel.T, round(_STEADYING * take.body.tempo / (whole.times[1] - whole.times[0]))).T
    marks = np.array([np.nanmean(_holds(whole, time), axis=0) @ axis for time in times])
    place = np.array([np.interp(start, whole.times, each) for each in travel.T])
    if spacing:
        marks = np.rint((marks - marks[0]) / spacing) * spacing
        place[2] = round(place[2] / spacing) * spacing
    speed = (marks[1] - marks[0]) / (times[1] - start)
    ends = place + (marks[[0, 2], None] - marks[0]) * axis
    along = np.interp(whole.times, times, marks - marks[0])
    along += speed * (np.minimum(whole.times - start, 0) + np.maximum(whole.times - last, 0))
    even = ends[0] + along[:, None] * axis
    share = ease(np.minimum(whole.times - start, last - whole.times) / (2 * _STEADYING * take.body.tempo) + 1)[:, None]
    return replace(take, whole=replace(whole, travel=travel + share * (even - travel)))


def _to_a_stand(take: Recording, start: float, since: float, stand: Motion) -> Motion:
    """Up to the first time after `since` that the feet are side by side on the last floor."""
    size = take.body.size
    steps = [each for each in take.whole.contacts if each.limb.startswith("foot") and each.start > since]
    last = steps[-1]
    for step in steps:
        left, right = _holds(take.whole, step.start)[[LIMBS.index(f"foot.{side}") for side in SIDES]]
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
        ahead = quaternion.rotate(
            quaternion.multiply(own.rotations[-1, side], quaternion.inverse(theirs.rotations[0, side])), ahead
        )
        x, y, _ = (own.ankles[-1, side] + ahead).tolist()
        contacts[contacts.index(last)] = replace(last, position=(x, y, last.position[2]))
    return replace(clip, contacts=tuple(contacts))
