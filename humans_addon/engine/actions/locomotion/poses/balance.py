"""Moves a runner's pelvis until the feet could carry the motion: a dynamics filter on the zero-moment point.

Where the ground would have to push beside the sole, a moment `e` is left over. Shifting the body by `d` cancels it if
`d - (h / g) d'' = -e`. The footholds already suit the travel's acceleration, so only the quick part of that equation's
answer is wanted, and its kernel is cut short.
"""

import numpy as np

from ....body.mass import GRAVITY, SHARES, point_masses
from ....maths.arrays import Array
from ....maths.plane import turn
from ....maths.signals import blur, ramp
from ..build import Build
from ..units import RATE
from .rehearsal import EVERY, Rehearsal

PENDULUM = 0.1  # s²: the height of the centre of mass over g
FURTHEST = 0.13  # metres that the pelvis stays off its travel for long, which is what keeps it clear of walls
SLIGHT, BORNE = 0.06, 0.7  # the soles can bear a lasting shift of so many metres, so that share of it is left out
FOR_THE_LEGS, BANKED = 0.35, 0.1  # legs that lean shift less than the trunk, which makes up for it from this many g
LASTING = 20  # ticks on either side that count as long
REACH = 24  # ticks on either side
SMOOTHING = 4  # poses on either side over which forces are averaged
LEAST_LOAD = 0.2  # body weights, below which the ground's push has no certain place
MIDFOOT = 0.3, 0.72  # shares of the way from the ankle to the ball: pressure is kept here, to leave some in reserve
NEARLY_DOWN = 1e-3  # the weight of a foot in the air, so that in flight the nearer to the ground counts
LONGEST_ARCH = 0.15  # metres of that way

_KERNEL = REACH / (4 * PENDULUM * RATE**2) * (1 - np.abs(np.arange(1 - REACH, REACH)) / REACH) ** 2


def shift(build: Build, rehearsal: Rehearsal, share: Array, urgency: float, push: Array) -> Array:
    """Complex, for each tick. `share` says how much of each tick's moment to cancel.

    `push` is in g, as the hips see it.
    """
    share = share * (
        1 + FOR_THE_LEGS * np.maximum(urgency, ramp(np.hypot(np.maximum(push.real, 0), push.imag) / BANKED))
    )
    moment = share * np.interp(np.arange(len(share)), rehearsal.rows, _moment_left(build, rehearsal))
    wanted = -np.convolve(moment, _KERNEL)[REACH - 1 : 1 - REACH]
    lasting = blur(wanted, LASTING)
    borne = BORNE * (1 - urgency) / (1 + (np.abs(lasting) / SLIGHT) ** 4)
    return wanted - lasting + lasting * (1 - borne) / np.hypot(1, np.abs(lasting) / FURTHEST)


def _moment_left(build: Build, rehearsal: Rehearsal) -> Array:
    """As the distance at which the body's weight would give it."""
    masses = blur(point_masses(rehearsal.skin.body, rehearsal.positions).T / build.size, SMOOTHING)
    pull = np.diff(masses, 2, prepend=masses[..., :1], append=masses[..., -1:]) * (RATE / EVERY) ** 2 / GRAVITY
    pull[..., :SMOOTHING] = pull[..., -SMOOTHING:] = 0
    (x, y, z), (along_x, along_y, upward) = masses, pull  # each [segments, poses]
    footwork = rehearsal.footwork
    # A foot counts as it comes and goes, so that the point of pressure never jumps.
    weights = blur(1.0 * ~footwork.swinging, SMOOTHING) + NEARLY_DOWN * (1 - footwork.aloft) + 1e-9
    weights /= weights.sum(0)
    floor = (weights * footwork.relief.height).sum(0) if footwork.relief else 0.0
    ankle = (weights * footwork.place).sum(0)
    facing = turn((weights * footwork.yaw).sum(0))
    load = SHARES @ (1 + upward)
    moment = SHARES @ ((x + 1j * y - ankle) * (1 + upward) - (z - floor) * (along_x + 1j * along_y)) / facing
    arch = min(build.bearing[0].real, LONGEST_ARCH)
    pressure = np.clip(moment.real / np.maximum(load, LEAST_LOAD), MIDFOOT[0] * arch, MIDFOOT[1] * arch)
    return (moment - load * pressure) * facing
