"""Travel that keeps up with a moving object."""

import cmath
import math
from itertools import chain, repeat

import numpy as np

from ....maths.arrays import Complexes, Reals
from ....maths.lines import arc_lengths
from ....maths.signals import blur, dilate, erode
from .. import pace
from ..units import RATE
from .agility import Agility
from .steering import Controller, steer
from .survey import SPACING, evenly, limit_at
from .travel import Intent, Travel

STILL = 0.04  # metres a second
EASING = 30  # ticks over which an object's jolts are spread
PAUSE = 18  # ticks: an object that rests twice this long gives the body time to stand

# Closing the gap to the object.
CLOSING = 5.0  # per second: the most speed for each metre of it
FAR_BEHIND = 1.5  # metres from which a body may run to catch up
ARRIVED = 0.004, 0.05  # metres and m/s
BRAKING, SPARE_PUSH = 1.8, 0.8  # m/s²: before the end, and beyond what a start has
CREEPING, LAST_GAP = 3.0, 0.1  # per second, over so many metres: the speed that is left there
GEAR_PLAY = 0.25  # m/s by which a runner must be slower to walk again
SLOWEST_GOAL = 0.1  # m/s

# Facing it.
WORTH_TURNING = 0.15, 0.4  # the object's m/s, or the metres of the gap
ASKEW, ASKEW_SPEED = 1.0, 0.3  # a body with so many radians to turn goes no faster than this
LOOK_AHEAD, LOOK_EASING, WORTH_LOOKING = 15, 20, 0.2  # ticks, ticks and m/s: the head turns to the coming course


def first_spell(places: Complexes) -> tuple[int, int | None]:
    """The tick at which an object, given tick by tick, first comes to rest, and that at which it then moves on."""
    still = 1.0 * (np.abs(np.diff(places, append=places[-1])) * RATE < STILL)
    resting = dilate(erode(np.append(still, np.ones(2 * PAUSE)), PAUSE), PAUSE) > 0
    rests = int(resting.argmax())
    moves = np.flatnonzero(~resting[rests:])
    return rests, rests + int(moves[0]) if len(moves) else None


def trailing(places: Complexes, start: complex, distance: float) -> Complexes:
    """Tick by tick: in the footsteps of an object, from `start` on, and never nearer to it than a distance."""
    trail = evenly(np.append(start, places)).tolist()
    walked = np.rint(arc_lengths(np.append(start, places))[1:] / SPACING).astype(int).clip(0, len(trail) - 1)
    index = 0
    found = []
    for place, last in zip(places.tolist(), walked.tolist(), strict=True):
        while index < last and abs(trail[index + 1] - place) >= distance:
            index += 1
        found.append(trail[index])
    return np.array(found)


def held_back(places: Complexes, limits: Reals, hurry: float) -> Complexes:
    """The same way, tick by tick, but never faster than the `limits` along it. It makes up for lost time by `hurry`."""
    along = arc_lengths(places)
    allowed = limits.tolist()
    wanted = along.tolist()
    gone = [0.0]
    while gone[-1] < wanted[-1] or len(gone) < len(wanted):
        tick = min(len(gone), len(wanted) - 1)
        limit = limit_at(allowed, gone[-1])
        gone.append(min(gone[-1] + min(limit / RATE, wanted[tick] - wanted[tick - 1] + hurry / RATE), wanted[tick]))
    return np.interp(gone, along, places)


def chase(past: Travel, places: Complexes, hurry: float, agility: Agility) -> Travel:
    """Be at `places` on the ticks after `past`, and stand at the last. `hurry` is the speed of catching up."""
    body = Controller(past, agility)
    running = bool(past.run[-1] > 0.5)
    velocities = np.diff(places, append=places[-1]) * RATE
    comings = np.append(blur(velocities, LOOK_EASING)[LOOK_AHEAD:], np.zeros(LOOK_AHEAD, complex))
    lefts = arc_lengths(places[::-1])[::-1]
    *way, end = zip(places.tolist(), velocities.tolist(), comings.tolist(), lefts.tolist(), strict=False)
    facing = cmath.rect(1, body.heading)
    velocity = body.velocity * facing
    for tick, (target, onward, coming, left) in enumerate(chain(way, repeat(end))):
        speed = abs(velocity)
        if tick >= len(way) and abs(target - body.place) <= ARRIVED[0] and speed <= ARRIVED[1]:
            break
        gap = target - body.place - onward / RATE
        distance = abs(gap)
        wanted = onward + gap * min(CLOSING, min(math.sqrt(distance), hurry) / (distance or 1.0))
        running = abs(wanted if distance > FAR_BEHIND else onward) > pace.RUN_FROM - GEAR_PLAY * running
        course = cmath.phase(wanted / facing)
        turn = course if abs(onward) > WORTH_TURNING[0] or distance > WORTH_TURNING[1] else 0.0
        stopping = math.sqrt(2 * BRAKING * abs(left + (gap / facing).real)) + CREEPING * min(distance, LAST_GAP)
        top = min(pace.top_speed("run" if running else "walk", course), stopping) if abs(turn) < ASKEW else ASKEW_SPEED
        wanted = _at_most(wanted, top)
        velocity += _at_most(wanted - velocity, (agility.speeding_up(speed, running) + SPARE_PUSH) / RATE)
        look = cmath.phase(coming / facing) if abs(coming) > WORTH_LOOKING else turn
        body.turn(body.heading + turn, speed)
        facing = cmath.rect(1, body.heading)
        body.velocity = velocity / facing
        body.carry(max(abs(wanted), SLOWEST_GOAL), running, look)
        body.turn_hips()
        body.move_to(body.place + velocity / RATE)
    return steer(body.travel(), Intent(heading=body.heading), agility)


def _at_most(vector: complex, most: float) -> complex:
    size = abs(vector)
    return vector if size <= most else vector * (most / size)
