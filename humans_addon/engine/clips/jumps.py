"""A jump in three clips, so that a game's own gravity can decide how long the flight is."""

import math
from dataclasses import replace

import numpy as np

from ..body.body import HANDS, LIMBS, OUTWARD, SIDES
from ..body.mass import GRAVITY
from ..job.job import Command
from ..maths import quaternion
from ..maths.arrays import FORWARD, Reals, vectors
from ..maths.signals import ease
from ..motion import Motion
from ..motion.editing import resampled, sampled
from .clip import GameClip, Passage
from .editing import blend, contacts_of, cut, in_place
from .joins import into, out_of, rejoining
from .loops import SteadyGait
from .takes import CUE, Recording, Take
from .transitions import landing_frame

# Metres and seconds, on the standard leg.
_HEIGHTS = {"stand": 0.35, "walk": 0.2, "run": 0.28}  # that the pelvis rises in flight
_SPREADS = {"stand": math.radians(34), "walk": math.radians(24), "run": math.radians(20)}  # of the arms, in a fall
_ARMS_DOWN = 0.45  # after the touch-down
_SHALLOWER = 0.42  # the share of its dip that a standing jump does without, at full effort
_FALL = 1.4  # the loop's length
_FLAILING = 0.3  # the share of the flight through whose poses it goes back and forth
_REST = 0.1  # after the recovery
_STRIDES = 4  # that are recorded after a leap


def from_a_stand(standing: Take) -> Passage:
    body = standing.body
    command = Command("jump", at=CUE, height=_HEIGHTS["stand"] * body.size)
    take = standing.then(command).recorded(CUE, 2 * _REST * body.tempo)
    start, end = take.span("jump")
    whole = sampled(take.whole, take.whole.times >= start)
    take = _hurried(replace(take, whole=replace(whole, travel=0 * whole.travel)), _flight(take)[0])
    return _parts(take, "stand", (take.whole.times[0], end + _REST * body.tempo), standing.clip(0.0, CUE), 0)


def in_stride(cycle: SteadyGait, gait: str, side: str) -> Passage:
    """Off that foot, from its landing."""
    loop = cycle.loop
    stride = float(loop.times[-1])
    frame = landing_frame(loop, side)
    lands = cycle.start + frame / cycle.take.fps
    command = Command("jump", at=lands - stride / 2, height=_HEIGHTS[gait] * cycle.take.body.size)
    take = cycle.take.then(command).recorded(lands - stride, _STRIDES * stride)
    lift, touch = _flight(take)
    start = max(each.start for each in contacts_of(take.whole, f"foot.{side}") if each.start < lift)
    return _parts(take, gait, (start, rejoining(take, touch + stride * 3 / 4, loop)), loop, frame)


def _flight(take: Recording) -> tuple[float, float]:
    """When the last foot leaves the ground, and when the first is back: the longest time with none down."""
    start, end = take.span("jump")
    feet = [each for side in SIDES for each in contacts_of(take.whole, f"foot.{side}")]
    landings = (each.start for each in feet if start < each.start < end)
    flights = ((max(each.end for each in feet if each.start < time), time) for time in landings)
    return max(flights, key=lambda flight: flight[1] - flight[0])


def _parts(take: Recording, gait: str, span: tuple[float, float], loop: Motion, frame: int) -> Passage:
    """The root flies as the body does. The flight keeps its true time, so only the push is fitted to the frames."""
    lift, touch = _flight(take)
    start, end = span
    flying = touch - np.arange(np.ceil((touch - lift) * take.fps))[::-1] / take.fps
    times = np.append(take.times(start, flying[0])[:-1], flying)
    rise = take.frames(times)
    take_off = float(np.interp(lift, times, rise.times))
    heights = GRAVITY / 2 * np.maximum(times - lift, 0) * (touch - times)
    rise = out_of(replace(rise, travel=vectors(rise.travel[:, 0], 0.0, heights)), loop, frame, take_off / 3)
    fall = _fall(take, lift, touch)
    land = take.clip(touch, end)

    def spread(motion: Motion, share: Reals) -> Motion:
        return _with_arms_out(take, motion, _SPREADS[gait] * share)

    return Passage(
        GameClip(spread(rise, ease((times - lift) / (touch - lift))), take_off=take_off),
        GameClip(spread(fall, np.ones(len(fall.times)))),
        GameClip(into(spread(land, 1 - ease(land.times / (_ARMS_DOWN * take.body.tempo))), loop)),
    )


def _hurried(take: Recording, lift: float) -> Recording:
    """With effort the dip before a jump is shallower, and so quicker. The body leaves the ground as fast as before."""
    whole = take.whole
    times = whole.times
    depths = np.maximum(whole.pelvis[0, 2] - whole.pelvis[:, 2], 0) * (times < lift)
    most = _SHALLOWER * take.urgency
    spared = most * depths / depths.max()
    shallow = blend(whole, sampled(whole, np.zeros(len(times), int)), spared)
    slowness = (1 - 2 * spared) * np.sqrt((1 - most) / (1 - most - spared))
    own = times[-1] - np.append(np.cumsum((slowness[1:] * np.diff(times))[::-1])[::-1], 0.0)
    kept = times[times >= own[0]]
    return replace(take, whole=replace(resampled(shallow, np.interp(kept, own, times)), times=kept))


def _fall(take: Recording, lift: float, touch: float) -> Motion:
    """It sways between the pose of the touch-down and an earlier one, and its root keeps its speed along the ground."""
    frames = np.arange(round(_FALL * take.body.tempo * take.fps) + 1)
    away = ease(1 - np.abs(2 * frames / frames[-1] - 1))
    poses = in_place(resampled(take.whole, touch - _FLAILING * (touch - lift) * away))
    ends = take.sample(np.array([lift, touch])).travel
    travel = (ends[1, 0] - ends[0, 0]) / (touch - lift) * frames[:, None] / take.fps * FORWARD
    falling = replace(poses, times=frames / take.fps, pelvis=poses.pelvis[0] + travel, travel=travel, contacts=())
    return cut(falling, frames, take.fps)


def _with_arms_out(take: Take, motion: Motion, angles: Reals) -> Motion:
    """Those that carry nothing. The jump's own arms hang by the time it lands, which would not read as a fall."""
    local = motion.local.copy(order="K")
    for hand in (hand for hand in HANDS if all(target.limb != LIMBS[hand] for target in take.job.targets)):
        arm = motion.body.limb_joints[hand, 0]
        local[:, arm] = quaternion.multiply(quaternion.about(FORWARD, OUTWARD[hand] * angles), local[:, arm])
    return replace(motion, local=local)
