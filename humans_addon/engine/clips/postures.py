"""Getting down into a crouch or onto a seat, and up again."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import GroundError, HumansError
from ..job.job import Command
from ..maths import quaternion
from ..maths.arrays import UP
from ..maths.signals import between, ease, mix
from ..motion import Motion
from ..motion.editing import Feet, mixed, moved, planted
from . import loops
from .clip import Obstacle, Passage
from .editing import backward, contacts_of, placed
from .joins import into, out_of
from .sets import on_set
from .takes import CUE, Take

# Metres and seconds, on the standard leg.
_CROUCHING = 0.8, 0.45  # with ordinary effort, and all-out
_STEPPING = 0.1, 0.55  # the shares of that between which the left foot steps out, as the body drops and is light
_STEP_HEIGHT = 0.025
_SEAT = Obstacle("seat", distance=-0.15, height=0.45, depth=0.45, width=0.5)
_LARGER_SEATS = 1.0, 1.3, 1.7  # for a body that is stout for its legs
_SETTLED = 0.1  # after sitting down or standing up
_SITTING = 0.3  # between the two


def crouch_down(standing: Take, crouching: Take) -> Motion:
    """The right foot stays, and the left one widens the stance."""
    seconds = float(mix(*_CROUCHING, standing.urgency)) * standing.body.tempo
    high, low = (take.clip(0.0, seconds) for take in (standing, crouching))
    (stays,), (there,) = (contacts_of(motion, "foot.R") for motion in (high, low))
    low = moved(low, 0.0, np.subtract(stays.position, there.position))
    phase = high.times / high.times[-1]
    stepped = ease(between(phase, _STEPPING))[:, None]
    before, after = Feet.of(high), Feet.of(low)
    ankles = mix(before.ankles, after.ankles, stepped[..., None])
    ankles[:, 0] += 4 * _STEP_HEIGHT * standing.body.size * stepped * (1 - stepped) * UP
    feet = Feet(ankles, quaternion.slerp(before.rotations, after.rotations, stepped))
    (leaves,), (lands,) = (contacts_of(motion, "foot.L") for motion in (high, low))
    up, down = (share * float(high.times[-1]) for share in _STEPPING)
    contacts = replace(leaves, end=up), stays, replace(lands, start=down)
    return replace(planted(mixed(high, low, ease(phase)), feet), contacts=contacts)


def crouch_up(down: Motion) -> Motion:
    return placed(backward(down), 0, np.zeros(3), 0.0)


def sit(standing: Take, living: bool) -> Passage:
    tempo = standing.body.tempo
    seat = _seat_for(standing)
    sitting = _sitting(standing, seat)
    seated = sitting.done + _SETTLED * tempo
    loop = loops.idle(sitting, living, seated)
    rises = seated + _SITTING * tempo
    take = sitting.then(Command("stand", at=rises)).recorded(CUE, 2 * tempo)
    stand = standing.clip(0.0, CUE)
    down = into(out_of(take.clip(CUE, seated), stand), loop)
    up = into(out_of(take.clip(rises, take.span("sit")[1] + _SETTLED * tempo), loop), stand)
    return Passage.at(seat, down, loop, up)


def _seat_for(standing: Take) -> Obstacle:
    """The first that this body can sit on, put where it does so without a step."""
    for factor in _LARGER_SEATS:
        seat = _SEAT.scaled(factor * standing.body.size)
        trial = _sitting(standing, seat)
        with suppress(GroundError):
            return seat.seen_from(float(trial.sample(np.array([trial.done])).travel[0, 0]))
    raise HumansError("no seat fits it")


def _sitting(standing: Take, seat: Obstacle) -> Take:
    return on_set(standing, seat, 0.0).then(Command("sit", at=CUE, on=seat.kind))
