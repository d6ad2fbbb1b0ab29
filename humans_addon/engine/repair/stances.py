"""When each foot is meant to be planted, and the travel that this implies for a clip on the spot.

The scan's `find_footing` asks where a foot is still. A foot that needs repair is not, so this looks for the steps, and
takes all the time between them for a stance. Lengths are on the standard leg.
"""

from dataclasses import replace

import numpy as np

from ..analysis.clip import Clip
from ..analysis.footing import RAISED, SHORTEST_STANCE, treadmill
from ..analysis.signals import acceleration_of
from ..analysis.sole import SoleTrack
from ..body.body import SIDES
from ..body.kinematics import leg_joints
from ..maths.arrays import Mask, Reals, length, running_total
from ..maths.signals import blur, spans
from ..motion import Motion
from .roll import angles_of

_STIRRING = 0.12  # m/s at which a foot may be on its way
_STIRRING_SHARE = 0.45  # of the body's speed, where that is more
_RESTING = 0.55  # of that, against the speed of the stance as a whole, at its two ends
_STEADYING = 0.04  # seconds of radius, by which noise is kept out of that speed
_STEP = 0.1  # metres: a foot that goes further is meant to, even along the ground
_SMALL_STEP = (0.03, 0.015)  # metres along and up, which together make a step too
_TURNING_STEP = (0.008, np.radians(20))  # metres up and a turn, which do too
_LIFTED = 0.002  # metres, between which heights such a step lasts
_TAP = 0.035  # metres up, which do so alone
_TOUCHING = 0.018  # metres over a stance's level, within which its first and last frames lie
_ON_THE_FLOOR = 0.05  # metres over the lowest level, within which even an instant is a runner's stance
_LINGERING = 0.5  # seconds that a foot may pause in the air
_FURTHEST = 0.15  # metres from its middle that a stance may stray
_FURTHEST_SHARE = 0.3  # of the body's travel meanwhile, where that is more
_LONGEST_LAPSE = 0.25  # seconds
_FASTEST_WALK = 2.0  # m/s
_FALLING = -5.0  # m/s²
_SPOT = 0.6  # metres within which the pelvis of a clip on the spot stays
_BELT_WINDOW = 1.4  # seconds in which the ground's speed is taken to be steady
_BELT_STEADYING = 0.7  # seconds of radius
_LEAST_TRAVEL = 0.25  # metres, and more than twice the pelvis's own
_BELT_OVERLAP = 4  # windows that begin within one
_FLOOR_PERCENTILE = 20  # of the lower sole's heights


def find_stances(motion: Motion) -> Mask:
    """[side, frames]"""
    soles = _soles(motion)
    turns = motion.rotations[:, leg_joints(motion.body)[2]].swapaxes(0, 1)
    by_side = zip(soles, turns, strict=True)
    down = np.array([_less_turning_steps(_between_steps(sole), sole, own) for sole, own in by_side])
    lowest = np.minimum(*(sole.height for sole in soles))
    floor = np.percentile(lowest, _FLOOR_PERCENTILE)
    is_running = length(soles[0].clip.velocity) / motion.body.tempo > _FASTEST_WALK
    for side, sole in enumerate(soles):
        for first, stop in spans(down[side]):
            height = sole.height[first:stop]
            may_be_brief = is_running[first] or first == 0 or stop == len(lowest)
            is_on_the_floor = height.min() < floor + _ON_THE_FLOOR
            is_brief = stop - first < SHORTEST_STANCE * sole.clip.fps + 1 and not (may_be_brief and is_on_the_floor)
            is_held_up = stop - first < _LINGERING * sole.clip.fps and (height - lowest[first:stop]).min() > RAISED
            if stop - first < 2 or is_brief or is_held_up:
                down[side, first:stop] = False
    return _always_borne(down, soles[0].clip)


def _always_borne(down: Mask, clip: Clip) -> Mask:
    """A badly tracked walk seems to leave the ground between two stances. Where the body does not fall, they meet."""
    height = clip.positions[:, 0, 2] * clip.scale
    for first, stop in spans(~down.any(0)):
        if first == 0 or stop == len(clip) or stop - first > _LONGEST_LAPSE * clip.fps:
            continue
        leaves = down[:, first - 1]
        lands = down[:, stop]
        lapse = slice(first - 1, stop + 1)
        is_slow = length(clip.velocity[first]) / clip.body.tempo < _FASTEST_WALK
        if is_slow and not (leaves & lands).any() and acceleration_of(clip.times[lapse], height[lapse]) > _FALLING:
            middle = (first + stop) // 2
            down[leaves, first : middle + 1] = True
            down[lands, middle:stop] = True
    return down


def on_the_way(motion: Motion, is_loop: bool, down: Mask | None = None) -> Motion | None:
    """A clip on the spot with the travel that its feet imply, which is steady in a loop; None for any other clip."""
    stray = length(np.ptp(motion.pelvis, axis=0) * [1, 1, 0])
    if stray > _SPOT * motion.body.size:
        return None
    soles = _soles(motion)
    belt = _belt(soles, is_loop)
    if not belt.any():
        return None
    for _ in range(2):  # stances and the ground's speed each depend on the other
        carried = _carried(motion, belt)
        belt = belt + _slip(carried, find_stances(carried) if down is None else down, is_loop)
    travel = length(belt).sum()
    return _carried(motion, belt) if travel > max(_LEAST_TRAVEL * motion.body.size, 2 * stray) else None


def _soles(motion: Motion) -> list[SoleTrack]:
    clip = Clip.of(motion)
    return [SoleTrack(clip, side) for side in SIDES]


def _between_steps(sole: SoleTrack) -> Mask:
    clip = sole.clip
    height = sole.height
    velocity = blur(sole.moves.T, max(round(_STEADYING * clip.fps), 1)).T * clip.fps
    stirring = np.maximum(_STIRRING, _STIRRING_SHARE * length(clip.velocity[1:]) * clip.scale)
    path = running_total(sole.moves) * [1, 1, 0]
    still = np.ones(len(velocity), bool)
    for first, last in spans(length(velocity) > stirring):
        along = length(path[first : last + 1] - path[first]).max()
        up = _rise(height[first : last + 1])
        is_cut = first == 0 or last == len(still)
        is_slip = last - first < SHORTEST_STANCE * clip.fps - 1e-6 and not is_cut and along < _STEP
        is_step = is_cut or along > _STEP or up > _TAP or (along > _SMALL_STEP[0] and up > _SMALL_STEP[1])
        still[first:last] = is_slip or not is_step
    down = np.zeros(len(clip), bool)
    for first, last in spans(still):
        first, last = np.add(first, _at_rest(velocity[first:last], stirring[first:last], first > 0, last < len(still)))
        frames = slice(first, last + 1)
        travel = float(length(clip.positions[last, 0] - clip.positions[first, 0])) * clip.scale
        down[frames] = _touching(height[frames], path[frames], max(_FURTHEST, _FURTHEST_SHARE * travel))
    return down


def _less_turning_steps(down: Mask, sole: SoleTrack, rotations: Reals) -> Mask:
    """A foot that turns on the spot goes nowhere, and hardly leaves the ground."""
    yaw = angles_of(rotations)[0]
    for first, stop in spans(down):
        above = sole.height[first:stop] - np.median(sole.height[first:stop])
        for lift, land in spans(above > _LIFTED):
            is_inside = lift > 0 and land < len(above)
            turn = np.ptp(yaw[first + lift : first + land])
            if is_inside and above[lift:land].max() > _TURNING_STEP[0] and turn > _TURNING_STEP[1]:
                down[first + lift : first + land] = False
    return down


def _at_rest(velocity: Reals, stirring: Reals, lands: bool, lifts: bool) -> tuple[int, int]:
    """A stance's first and last frame, without the steps in which the foot still slows down or already speeds up."""
    speed = length(velocity - np.median(velocity, axis=0))
    resting = np.flatnonzero(speed < np.maximum(_RESTING * stirring, _STIRRING))
    most = len(velocity) // 3
    first = min(resting.min(initial=most), most) * lands
    return int(first), int(max(resting.max(initial=0) + 1, len(velocity) - most * lifts))


def _rise(height: Reals) -> float:
    return float(height.max() - min(height[0], height[-1]))


def _touching(height: Reals, path: Reals, furthest: float) -> Mask:
    """A slow foot may yet be on its way down or up, or in a slow slide that is meant."""
    above = height - np.median(height)
    near = np.flatnonzero(above < _TOUCHING)
    touching = np.zeros(len(height), bool)
    touching[near[0] : near[-1] + 1] = True
    return touching & (above < _ON_THE_FLOOR) & (length(path - np.median(path, axis=0)) < furthest)


def _belt(soles: list[SoleTrack], is_loop: bool) -> Reals:
    """[steps, 3] a first guess at how the ground moves under the clip, in its own metres."""
    clip = soles[0].clip
    count = len(clip) - 1
    window = count if is_loop else min(round(_BELT_WINDOW * clip.fps), count)
    starts = np.linspace(0, count - window, _BELT_OVERLAP * (count - window) // max(window, 1) + 1).astype(int)
    belts = (treadmill(soles, slice(first, first + window)) for first in starts)
    velocities = np.array([np.zeros(3) if belt is None else belt for belt in belts])
    return np.stack([np.interp(np.arange(count), starts + window / 2, axis) for axis in velocities.T], 1) / clip.fps


def _slip(motion: Motion, down: Mask, is_loop: bool) -> Reals:
    """[steps, 3] how the planted feet still move, on average."""
    soles = _soles(motion)
    planted = down[:, 1:] & down[:, :-1]
    moves = np.einsum("sfc,sf->cf", [sole.moves for sole in soles], planted) * motion.body.size
    weights = planted.sum(0) + 1e-3
    if is_loop:
        return np.tile(np.sum(moves, axis=1) / weights.sum() * [1, 1, 0], (len(weights), 1))
    radius = round(_BELT_STEADYING * soles[0].clip.fps) + 1
    return (blur(moves, radius) / blur(weights, radius)).T * [1, 1, 0]


def _carried(motion: Motion, belt: Reals) -> Motion:
    shift = -running_total(belt)
    return replace(motion, pelvis=motion.pelvis + shift, travel=motion.travel + shift)
