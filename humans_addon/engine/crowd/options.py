"""What the user asks of a crowd, and the job that each member then gets."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import NormalDist
from typing import Any

import numpy as np

from .. import values
from ..errors import JobError
from ..job import limits
from ..job.file import parse_job
from ..job.job import Command, Job
from ..maths.arrays import Reals, length
from ..style.settings import SETTINGS, Setting
from ..style.styles import weights_of

MAX_MEMBERS = 2000
MAX_FRAMES = 2_000_000  # of all members together
NUMBERS = {
    "seconds": Setting("Crowd", "seconds", 0.1, limits.MAX_SECONDS, "The length; else the job's, else the scene's"),
    "speed": Setting("Crowd", "metres a second", 0.2, 6.0, "The middle speed on paths and areas; else a usual walk"),
    "variety": Setting("Crowd", "factor", 0.0, 2.0, "How much the members differ in pace and style"),
    "width": Setting("Crowd", "metres", 0.0, 100.0, "How wide a band about each path is walked"),
    "pauses": Setting("Crowd", "factor", 0.0, 0.9, "The share of their time on foot that people stand, on an area"),
    "sitting": Setting("Crowd", "factor", 0.0, 1.0, "The share of people who sit, as far as the area has seats"),
    "groups": Setting("Crowd", "factor", 0.0, 1.0, "The share of people who walk and stand in twos, threes and fours"),
    "heights": Setting("Crowd", "factor", 0.0, 0.3, "How much taller or shorter copies may be; else by the variety"),
}
HEIGHTS = 0.1  # to either side, at a variety of 1
_BELL = 2.0  # standard deviations within which the heights lie
_PARTIES = {2: 0.68, 3: 0.24, 4: 0.08}  # the share of groups of each size
_COMPANY = 2.0  # metres within which characters that the user has placed may be together
_PACE = 0.16  # to either side, at a variety of 1
_QUIRKS = {"stride": 0.05, "arm_swing": 0.3, "toe_out": 4.0, "lean": 2.0, "hip_sway": 0.25, "elbow_bend": 8.0}


@dataclass(frozen=True)
class Crowd:
    area: str | None = None  # a mesh or a closed curve to wander over
    paths: Sequence[str] = ()  # curves to walk along
    seconds: float | None = None
    seed: int = 0
    speed: float | None = None
    variety: float = 1.0
    styles: Sequence[str] = ("brisk", "tired", "heavy", "elderly")  # each member gets a dash of one
    width: float = 3.0
    one_way: bool = False
    pauses: float = 0.3
    sitting: float = 0.2
    groups: float = 0.5
    heights: float | None = None
    destinations: Sequence[str] = ()  # objects that people go to, and stand and look at
    one_storey: bool = False  # nobody takes stairs to a floor above or below the area


def checked(crowd: Crowd) -> Crowd:
    numbers: dict[str, Any] = {
        name: limit.read(given, f"the crowd's {name}")
        for name, limit in NUMBERS.items()
        if (given := getattr(crowd, name)) is not None
    }
    lists = crowd.paths, crowd.styles, crowd.destinations
    paths, styles, destinations = ([given] if isinstance(given, str) else list(given) for given in lists)
    if crowd.area is not None and paths:
        raise JobError("a crowd walks over an area or along paths; give only one of the two")
    if crowd.area is None and destinations:
        raise JobError("a crowd's destinations lie on an area; give one, or leave them out")
    return replace(
        crowd,
        area=None if crowd.area is None else values.text(crowd.area, "the crowd's area"),
        paths=tuple(values.text(path, "a path") for path in paths),
        destinations=tuple(values.text(name, "a destination") for name in destinations),
        styles=tuple(str(parse_job({"style": values.text(style, "a style")}).style) for style in styles),
        seed=values.integer(crowd.seed, 0, limits.MAX_SEED, "the crowd's seed"),
        **numbers,
    )


def cast(jobs: Sequence[Job], crowd: Crowd) -> list[Job]:
    """Each job with a seed, a pace and a style of its own. The paces are dealt from an even spread, so no two match."""
    dice = random.Random(f"cast {crowd.seed}")
    paces = [1 + _PACE * max(crowd.variety, 0.2) * (2 * (rank + 0.5) / len(jobs) - 1) for rank in range(len(jobs))]
    dice.shuffle(paces)
    seeds = dice.sample(range(limits.MAX_SEED), len(jobs))
    return [_varied(job, crowd, pace, seed) for job, pace, seed in zip(jobs, paces, seeds, strict=True)]


def statures(count: int, crowd: Crowd) -> list[float]:
    """Factors on a copy's size. They are dealt from a bell, so most are near 1 and no two match."""
    most = HEIGHTS * crowd.variety if crowd.heights is None else crowd.heights
    bell = NormalDist()
    tail = bell.cdf(-_BELL)
    sizes = [1 + most / _BELL * bell.inv_cdf(tail + (1 - 2 * tail) * (rank + 0.5) / count) for rank in range(count)]
    random.Random(f"heights {crowd.seed}").shuffle(sizes)
    return sizes


def parties(count: int, crowd: Crowd, largest: int) -> list[list[int]]:
    """The members of each, by their numbers."""
    dice = random.Random(f"parties {crowd.seed}")
    sizes: list[int] = []
    while (size := min(*dice.choices([*_PARTIES], [*_PARTIES.values()]), largest, count - sum(sizes))) > 1:
        if sum(sizes) + size / 2 >= crowd.groups * count:
            break
        sizes.append(size)
    sizes += [1] * (count - sum(sizes))
    return [list(range(end - size, end)) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def neighbours(wanted: list[list[int]], positions: Reals) -> list[list[int]]:
    """Parties as large as those wanted, as far as there are members who stand near each other."""
    left = list(range(len(positions)))
    found = []
    for size in (len(party) for party in wanted if len(party) > 1 and len(left) > 1):
        gaps = length(positions[left, None] - positions[left])
        nearest = np.argsort(gaps, kind="stable")[:, :size]
        first = np.take_along_axis(gaps, nearest, 1)[:, 1].argmin()
        if len(party := [left[index] for index in nearest[first] if gaps[first, index] < _COMPANY]) > 1:
            found.append(party)
            left = [index for index in left if index not in party]
    return found + [[index] for index in left]


def _varied(job: Job, crowd: Crowd, pace: float, seed: int) -> Job:
    if job.footprints:  # they fit one gait only
        return job
    dice = random.Random(seed)
    job = replace(job, seed=seed, style=_flavoured(job, crowd, dice))
    own = job.settings
    gait = {name: getattr(own, name) + crowd.variety * dice.uniform(-most, most) for name, most in _QUIRKS.items()}
    gait["pace"] = own.pace * pace
    gait = {name: SETTINGS[name].clamped(value) for name, value in gait.items()}
    return replace(job, gait={**job.gait, **gait}, commands=_staggered(job, pace, dice))


def _flavoured(job: Job, crowd: Crowd, dice: random.Random) -> Any:
    """Most people are near the plain style, and a few far from it."""
    share = min(crowd.variety * (0.05 + 0.7 * dice.random() ** 2), 1.0)
    if not crowd.styles or not share:
        return job.style
    weights = weights_of(job.style)
    mixed = {name: (1 - share) * weight / sum(weights.values()) for name, weight in weights.items()}
    other = dice.choice(crowd.styles)
    return mixed | {other: mixed.get(other, 0.0) + share}


def _staggered(job: Job, pace: float, dice: random.Random) -> tuple[Command, ...]:
    """Nobody sets off with anybody else, unless the job says when."""
    seconds = job.seconds or 0.0
    delay = 0.0 if job.moving else dice.uniform(0.0, min(1.2, seconds / 5))
    if job.commands is None:
        return Command("walk", at=delay), Command("stop", at=max(seconds - dice.uniform(2.4, 3.4), seconds / 2))
    commands = [replace(each, speed=each.speed and each.speed * pace) for each in job.commands]
    if commands and commands[0].at is None and not any(each.at is not None and each.at < delay for each in commands):
        commands[0] = replace(commands[0], at=delay)
    return tuple(commands)
