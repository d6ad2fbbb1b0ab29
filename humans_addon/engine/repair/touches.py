"""The user's word on when the feet are planted."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import values
from ..body.body import SIDES
from ..errors import HumansError
from ..job.limits import MAX_SECONDS
from ..maths.arrays import Mask

_FEET = tuple(f"foot.{side}" for side in SIDES)


class Footfall(NamedTuple):
    limb: str  # "foot.L" or "foot.R"
    start: float  # seconds from the clip's first frame
    end: float


def read_touches(contacts: Iterable[Mapping[str, Any]]) -> list[Footfall]:
    """From contacts as a report lists them."""
    if isinstance(contacts, str | Mapping) or not isinstance(contacts, Iterable):
        raise HumansError('the contacts must be a list such as [{"limb": "foot.L", "start": 0, "end": 0.6}]')
    touches = []
    for number, contact in enumerate(contacts, 1):
        what = f"contact {number}"
        if not isinstance(contact, Mapping) or not contact.keys() >= set(Footfall._fields):
            raise HumansError(f'{what} needs "limb", "start" and "end"')
        limb = values.choice(contact["limb"], _FEET, f'"limb" of {what}')
        start = values.number(contact["start"], 0, MAX_SECONDS, f'"start" of {what}')
        touches.append(Footfall(limb, start, values.number(contact["end"], start, MAX_SECONDS, f'"end" of {what}')))
    return touches


def marked(touches: Sequence[Footfall], count: int, fps: float, period: int) -> Mask:
    """[side, frames] of a clip, or of laps with that `period`."""
    down = np.zeros((2, count), bool)
    for limb, start, end in touches:
        frames = np.arange(round(start * fps), min(round(end * fps) + 1, count))
        down[_FEET.index(limb), frames % (period or count)] = True
    return without_instants(down[:, np.arange(count) % (period or count)])


def without_instants(down: Mask) -> Mask:
    """Of `[side, frames]`: a stance takes two frames or more."""
    beside = np.pad(down, ((0, 0), (1, 1)))
    return down & (beside[:, 2:] | beside[:, :-2])
