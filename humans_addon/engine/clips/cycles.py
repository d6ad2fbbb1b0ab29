"""Finds where a climb or a crawl repeats itself. The planner chooses each hold by itself, and knows of no cycle."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..body.body import LIMBS, SIDES
from ..maths.arrays import Reals, length
from ..maths.signals import blur, ease
from ..motion import Motion
from ..motion.editing import sampled
from .editing import contacts_of
from .joins import FADE, NEAR, apart
from .takes import Recording

# Metres and seconds, on the standard leg.
_SAME_HOLD = 0.03  # by which a limb may miss its place in another cycle
_LOOKS, _OUT_OF_STEP = 30, 0.25  # at a fade; and the share of them at which a limb is down in only one cycle
_STEADYING = 0.4  # over which the root is freed of the body's stops and starts


class Cycle(NamedTuple):
    """A foot lands at each of its times."""

    cost: float
    start: float
    end: float
    last: float  # at which the body is as at its start, and goes on as from there


def cycles(take: Recording, way: str, axis: Reals) -> Iterator[Cycle]:
    body = take.body
    fade = FADE * body.tempo
    begins, ends = take.span(way)
    for side in SIDES:
        times = np.array([time for time in take.landings(ends, f"foot.{side}") if time > begins])
        if not len(times):
            continue
        holds = [holds_at(take.whole, time) for time in times]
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
            yield Cycle(cost, times[first], times[second], times[last])


def steadied(take: Recording, cycle: Cycle, axis: Reals, spacing: float | None) -> Recording:
    """With a root that goes evenly along the axis while the cycle repeats.

    On a ladder it is then level with a rung, so that a game finds the others from it.
    """
    whole = take.whole
    start, last = cycle.start, max(cycle.end, cycle.last)
    times = start, cycle.end, last
    travel = blur(whole.travel.T, round(_STEADYING * take.body.tempo / (whole.times[1] - whole.times[0]))).T
    marks = np.array([np.nanmean(holds_at(whole, time), axis=0) @ axis for time in times])
    place = np.array([np.interp(start, whole.times, each) for each in travel.T])
    if spacing:
        marks = np.rint((marks - marks[0]) / spacing) * spacing
        place[2] = round(place[2] / spacing) * spacing
    speed = (marks[1] - marks[0]) / (times[1] - start)
    along = np.interp(whole.times, times, marks - marks[0])
    along += speed * (np.minimum(whole.times - start, 0) + np.maximum(whole.times - last, 0))
    even = place + along[:, None] * axis
    share = ease(np.minimum(whole.times - start, last - whole.times) / (2 * _STEADYING * take.body.tempo) + 1)[:, None]
    return replace(take, whole=replace(whole, travel=travel + share * (even - travel)))


def holds_at(motion: Motion, time: float) -> Reals:
    """`[limbs, 3]` where each is or last was. NaN for one that has had no hold."""
    held = ([each.position for each in contacts_of(motion, name) if each.start <= time] for name in LIMBS)
    return np.array([own[-1] if own else (np.nan,) * 3 for own in held])


def _is_shifted(before: Reals, after: Reals, axis: Reals, tolerance: float) -> bool:
    moves = after - before
    return bool((length(moves - (moves @ axis).mean() * axis) < tolerance).all())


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
