"""Travel that keeps up with a moving object."""

import cmath
import math

import numpy as np

from ....maths.arrays import Array, Complexes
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


def held_back(places: Array, limits: Array, hurry: float) -> Array:
    """The same way, tick by tick, but never faster than the `limits` along it. It makes up for lost time by `hurry`."""
    along, allowed = arc_lengths(places), limits.tolist()
    wanted, gone = along.tolist(), [0.0]
    while gone[-1] < wanted[-1] or len(gone) < len(wanted):
        tick = min(len(gone), len(wanted) - 1)
        limit = limit_at(allowed, gone[-1])
        gone.append(min(gone[-1] + min(limit / RATE, wanted[tick] - wanted[tick - 1] + hurry / RATE), wanted[tick]))
    return np.interp(gone, along, places)


def chase(past: Travel, places: Complexes, hurry: float, agility: Agility) -> Travel:
    """Be at `places` on the ticks after `past`, and stand at the last. `hurry` is the speed of catching up."""
    body, running, last = Controller(past, agility), past.run[-1] > 0.5, len(places) - 1
    velocities = np.diff(places, append=places[-1]) * RATE
    coming = np.append(blur(velocities, 20)[15:], np.zeros(16, complex)).tolist()
    left = arc_lengths(places[::-1])[::-1].tolist()
    targets, onward = places.tolist(), [*velocities[:-1].tolist(), 0j]
    velocity, tick = body.velocity * cmath.rect(1, body.heading), 0
    while tick < last or abs(targets[last] - body.place) > 0.004 or abs(velocity) > 0.05:
        now, tick = min(tick, last), tick + 1
        gap, speed = targets[now] - body.place - onward[now] / RATE, abs(velocity)
        wanted = onward[now] + gap * min(5.0, min(math.sqrt(abs(gap)), hurry) / max(abs(gap), 1e-9))
        fast = abs(wanted if abs(gap) > 1.5 else onward[now])
        running = fast > pace.RUN_FROM - 0.25 * running
        facing = cmath.rect(1, body.heading)
        turn = cmath.phase(wanted / facing) if abs(onward[now]) > 0.15 or abs(gap) > 0.4 else 0.0
        top = pace.top_speed("run" if running else "walk", cmath.phase(wanted / facing))
        top = min(top, math.sqrt(2 * 1.8 * abs(left[now] + (gap * facing.conjugate()).real)) + 3 * min(abs(gap), 0.1))
        wanted *= min(1.0, (top if abs(turn) < 1 else 0.3) / max(abs(wanted), 1e-9))
        change = wanted - velocity
        velocity += change * min(1.0, (agility.speeding_up(speed, running) + 0.8) / RATE / max(abs(change), 1e-9))
        body.turn(body.heading + turn, speed)
        body.velocity = velocity / cmath.rect(1, body.heading)
        body.carry(
            max(abs(wanted), 0.1), running, cmath.phase(coming[now] / facing) if abs(coming[now]) > 0.2 else turn
        )
        body.turn_hips()
        body.move_to(body.place + velocity / RATE)
    return steer(body.travel(), Intent(heading=body.heading), agility)
