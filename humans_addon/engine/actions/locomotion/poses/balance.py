"""Moves the pelvis until the feet could carry the motion: a dynamics filter on the zero-moment point.

Where the ground would have to push beside the sole, a moment `e` is left over. Shifting the body by `d` cancels it if
`d - (h / g) d'' = -e`. The footholds already suit the travel's acceleration, so only the quick part of that equation's
answer is wanted, and its kernel is cut short. That spreads what is left over the neighbouring moments.

A runner's pressure is first brought to the middle of the foot. Then, in any gait, whatever still falls outside the
soles is filtered again and again, until their spare room has taken it up: the method of alternating projections.
"""

from typing import NamedTuple

import numpy as np

from ....body.mass import GRAVITY, SHARES, point_masses
from ....maths.arrays import Complexes, Reals
from ....maths.plane import turn
from ....maths.signals import between, blur, dilate, ease, ramp
from ..build import Build
from ..pace import BALANCED_RUN
from ..plans.plan import Plan
from ..units import RATE
from .feet import Footwork
from .rehearsal import EVERY, Rehearsal
from .stride import StrideSignals

PENDULUM = 0.1  # s²: the height of the centre of mass over g
FURTHEST = 0.08  # metres that the pelvis stays off its travel for long, which is what keeps it clear of walls
SLIGHT, BORNE = 0.06, 0.7  # the soles can bear a lasting shift of so many metres, so that share of it is left out
FOR_THE_LEGS, BANKED = 0.35, 0.1  # legs that lean shift less than the trunk, which makes up for it from this many g
LASTING = 20  # ticks on either side that count as long
REACH = 24  # ticks on either side
SMOOTHING = 4  # poses on either side over which forces are averaged
LEAST_LOAD = 0.2  # body weights, below which the ground's push has no certain place
MIDFOOT = 0.3, 0.72  # shares of the way from the ankle to the ball: pressure is kept here, to leave some in reserve
NEARLY_DOWN = 1e-3  # the weight of a foot in the air, so that in flight the nearer to the ground counts
LONGEST_ARCH = 0.15  # metres of that way

CARRIED = 0.85  # the share of the body's mass that goes with the pelvis
SOLE = 0.13, 0.06  # metres along and across, from its middle, within which pressure is left alone
SPREAD = 6  # ticks by which averaging spreads a foot's force beyond its stance
ROUNDS = 5
REACTING = 0.6  # seconds after a command
TOO_FAST = 2.0, 3.2  # m/s from which a runner is too much in the air for that
FURTHEST_RESCUE = 0.15  # metres
RESCUE_EASING = 4  # ticks

_KERNEL = REACH / (4 * PENDULUM * RATE**2) * (1 - np.abs(np.arange(1 - REACH, REACH)) / REACH) ** 2


class Demand(NamedTuple):
    """What the motion asks of the ground on each tick."""

    load: Reals  # body weights
    moment: Complexes  # about the point between the feet, as the distance at which the body's weight would give it
    about: Complexes
    facing: Complexes


def shift(plan: Plan, rehearsal: Rehearsal, footwork: Footwork, stride: StrideSignals, care: Reals) -> Complexes:
    """For each tick. `care` says how far the rehearsal can be trusted on it."""
    build = plan.build
    urgency = plan.agility.urgency
    demand = _demand(build, rehearsal, footwork)
    share = np.maximum(ramp(stride.run / BALANCED_RUN), urgency * stride.stepping)
    centring = _centring(build, demand, share, urgency, stride.push) if share.any() else np.zeros(len(care), complex)
    free = care * (1 - between(np.abs(stride.speed), TOO_FAST))
    if plan.intent.running or np.interp(plan.swerved / RATE, footwork.times, stride.run) > BALANCED_RUN:
        # What a runner's new course needed before its command would have to be made up for with a jerk.
        free *= ease((footwork.times - plan.swerved / RATE) / REACTING)
    return centring + _rescue(build, demand, footwork, centring, free)


def _centring(build: Build, demand: Demand, share: Reals, urgency: float, push: Complexes) -> Complexes:
    """`share` says how much of each tick's moment to cancel. `push` is in g, as the hips see it."""
    leaning = np.maximum(urgency, ramp(np.hypot(np.maximum(push.real, 0), push.imag) / BANKED))
    arch = min(build.bearing[0].real, LONGEST_ARCH)
    ahead = (demand.moment / demand.facing).real / np.maximum(demand.load, LEAST_LOAD)
    pressure = np.clip(ahead, MIDFOOT[0] * arch, MIDFOOT[1] * arch) * demand.facing
    wanted = _cancelling(share * (1 + FOR_THE_LEGS * leaning) * (demand.moment - demand.load * pressure))
    lasting = blur(wanted, LASTING)
    borne = BORNE * (1 - urgency) / (1 + (np.abs(lasting) / SLIGHT) ** 4)
    return wanted - lasting + lasting * (1 - borne) / np.hypot(1, np.abs(lasting) / FURTHEST)


def _rescue(build: Build, demand: Demand, footwork: Footwork, shifted: Complexes, care: Reals) -> Complexes:
    """The further shift that brings the pressure onto the soles, or between them."""
    down = dilate(~footwork.swinging, SPREAD + 1)
    middles = footwork.place + min(build.bearing[0].real, LONGEST_ARCH) / 2 * footwork.facing - demand.about
    left, right = np.where(down | ~down.any(0), middles, middles[::-1])
    across = right - left
    load = np.maximum(demand.load, LEAST_LOAD)
    rescue = np.zeros_like(shifted)
    for _ in range(ROUNDS):
        moved = blur(shifted + rescue, EVERY * SMOOTHING)
        pull = np.pad(np.diff(moved, 2), 1) * RATE**2
        moment = demand.moment + CARRIED * (moved * demand.load - PENDULUM * pull)
        along = ramp(((moment / load - left) * across.conj()).real / (np.abs(across) ** 2 + 1e-9))
        off = (moment - demand.load * (left + along * across)) / demand.facing
        off -= np.clip(off.real, -SOLE[0] * load, SOLE[0] * load) + 1j * np.clip(
            off.imag, -SOLE[1] * load, SOLE[1] * load
        )
        if not (off * care).any():
            break
        rescue += care / CARRIED * _cancelling(blur(off * care * demand.facing, RESCUE_EASING))
    return rescue / np.hypot(1, np.abs(rescue) / FURTHEST_RESCUE)


def _cancelling(moment: Complexes) -> Complexes:
    return -np.convolve(moment, _KERNEL)[REACH - 1 : 1 - REACH]


def _demand(build: Build, rehearsal: Rehearsal, footwork: Footwork) -> Demand:
    masses = blur(point_masses(rehearsal.skin.body, rehearsal.positions).T / build.size, SMOOTHING)
    pull = np.diff(masses, 2, prepend=masses[..., :1], append=masses[..., -1:]) * (RATE / EVERY) ** 2 / GRAVITY
    pull[..., :SMOOTHING] = pull[..., -SMOOTHING:] = 0
    (x, y, z), (along_x, along_y, upward) = masses, pull  # each [segments, poses]
    posed = rehearsal.footwork
    # A foot counts as it comes and goes, so that the point of pressure never jumps.
    weights = blur(1.0 * ~posed.swinging, SMOOTHING) + NEARLY_DOWN * (1 - posed.aloft) + 1e-9
    weights /= weights.sum(0)
    floor = (weights * posed.relief.height).sum(0) if posed.relief else 0.0
    about = (weights * posed.place).sum(0)
    load = SHARES @ (1 + upward)
    moment = SHARES @ ((x + 1j * y - about) * (1 + upward) - (z - floor) * (along_x + 1j * along_y))
    ticks = np.arange(len(footwork.times))
    signals = load, moment, about, (weights * posed.yaw).sum(0)
    load, moment, about, yaw = (np.interp(ticks, rehearsal.rows, signal) for signal in signals)
    return Demand(load, moment, about, turn(yaw))
