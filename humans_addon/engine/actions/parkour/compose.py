"""All the moves along a lane as one sketch, with the steps that lead from each to the next."""

import math
from typing import NamedTuple

import numpy as np

from ...errors import GroundError
from ...navigation.feats import Feat
from ...navigation.lane import Section
from .moves import TECHNIQUES
from .moves.leap import leap
from .moves.step import SLOWEST, close, step
from .moves.take_off import LastStep
from .sketch import Sketch
from .verdict import failure

# Metres and seconds.
RUNNING = 2.05  # m/s from which a step is a running one
JOGGING = 1.75  # and from which it is for a runner
WALKING_STEP = 0.38, 0.24  # its length, and more for each m/s
RUNNING_STEP = 0.12, 0.33
SHORTEST_STEP = 0.28
CHOPPED = 0.9  # the least share of a running step that leaves the free leg time to swing
QUICKENING, SLOWING = 0.9, 1.0  # m/s that one step gains or loses
BRAKING = 1.5  # m/s² that are left to the gait
REACTING = 0.55  # seconds before the gait has begun to brake
TOE_ROOM = 0.25  # from the ball of a foot to whatever ends the lane
MOST_STEPS = 4  # after the last obstacle


class NoRunUpError(GroundError):
    """The body is too slow for a jump."""


class Part(NamedTuple):
    way: str
    end: float


def step_length(speed: float) -> float:
    least, more = RUNNING_STEP if speed > RUNNING else WALKING_STEP
    return least + more * speed


def top_speed(room: float) -> float:
    """From which the gait gets to a stand within that distance."""
    return BRAKING * (math.sqrt(REACTING**2 + 2 * max(room, 0.0) / BRAKING) - REACTING)


def take_offs(sections: list[Section], feats: list[Feat], speed: float, share: float) -> list[LastStep]:
    """Each is at that share of the speed that suits it, and slow enough for the next."""
    found: list[LastStep] = []
    for section, feat in zip(sections[::-1], feats[::-1], strict=True):
        most = speed if not found else min(speed, found[0].speed + SLOWING * max(found[0].place - section.far, 0.3))
        take_off = TECHNIQUES[feat.move].take_off
        found.insert(0, take_off(section, share * take_off(section, most).speed))
    return found


def compose(sketch: Sketch, feats: list[Feat], wanted: list[LastStep], speed: float, room: float) -> list[Part]:
    """For a body that likes that speed, and has so much `room` to stop in after the last obstacle."""
    sections = sketch.lane.sections
    limits = [*(each.latest for each in wanted[1:]), sections[-1].far + max(sketch.lane.room_after - TOE_ROOM, 0.2)]
    parts = []
    for section, feat, take_off, limit in zip(sections, feats, wanted, limits, strict=True):
        sketch.skew = section.skew
        _step_up(sketch, take_off)
        if sketch.speed < take_off.least_speed:
            raise failure(sketch.lane, "has no room to run up to the jump", "clear a longer way up to it", NoRunUpError)
        TECHNIQUES[feat.move].sketch(sketch, section, max(limit, section.far + 0.15))
        parts.append(Part(feat.way, sketch.time))
    _step_away(sketch, speed, min(sections[-1].far + room, limits[-1]), sketch.lane.sections[-1].far + room)
    return [*parts[:-1], parts[-1]._replace(end=sketch.time)]


def _step_up(sketch: Sketch, take_off: LastStep) -> None:
    while (left := take_off.place - sketch.stance[0]) > SHORTEST_STEP:
        speed = float(np.clip(take_off.speed, sketch.speed - SLOWING, max(sketch.speed + QUICKENING, SLOWEST)))
        count = max(round(left / step_length((sketch.speed + speed) / 2) + 0.1), 1)
        x = sketch.stance[0] + left / count
        if count == 1 and sketch.running:
            x = max(x, min(sketch.stance[0] + CHOPPED * step_length(sketch.speed), take_off.latest))
        _stride(sketch, x, speed, take_off.speed, take_off.block * (count == 1))


def _step_away(sketch: Sketch, wanted: float, furthest: float, end: float) -> None:
    """Until the gait can take over, and stop by the `end`; or else into a stand."""
    for _ in range(MOST_STEPS):
        x, _ = sketch.stance
        if furthest - x < SHORTEST_STEP:
            break
        allowed = top_speed(end - x - step_length(sketch.speed))
        speed = float(np.clip(min(wanted, allowed), sketch.speed - SLOWING, sketch.speed + QUICKENING))
        ahead = min(x + step_length((sketch.speed + speed) / 2), furthest)
        _stride(sketch, ahead, max(speed, SLOWEST / 2), min(wanted, allowed))
        if SLOWEST <= sketch.speed <= top_speed(end - ahead) + 0.1:
            return
    close(sketch)


def _stride(sketch: Sketch, x: float, speed: float, wanted: float, block: float = 0.0) -> None:
    _, z = sketch.stance
    if speed > JOGGING and (sketch.running or wanted > RUNNING):
        leap(sketch, x, z, speed, block=block)
    else:
        step(sketch, x, z, min(speed, JOGGING))
