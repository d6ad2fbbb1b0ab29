"""The steps of a repair. A loop goes through them as the middle one of several laps, and so stays a loop."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.clip import Clip
from ..analysis.conversion import as_motion
from ..body.body import Body
from ..errors import HumansError
from ..maths import quaternion
from ..maths.arrays import UP, Indices, Mask, Reals, length
from ..maths.plane import ahead, flat
from ..motion import Contact, Motion, Notice
from ..motion.editing import delayed, moved, resampled, sampled
from ..scene.ground import Ground
from ..scene.world import World
from .jitter import without_jitter
from .planting import feet_of, plant
from .retarget import retargeted
from .roll import RollingFoot
from .stances import find_stances, on_the_way
from .terrain import set_down
from .touches import Footfall, marked

FEWEST_FRAMES = 3
_MOST_SHIFT = 0.024  # metres on the standard leg, by which the pelvis gives way
MOST_ON_ANOTHER = 0.045  # body, where it has no place to keep
_GOING = 0.3  # m/s
_STRAIGHT = math.radians(10)  # between its travel and its heading
_SIDE_ON = math.radians(60)  # from ahead
_RUN_IN = 2.0  # seconds of a loop before and after the lap that is kept: further than any filter reaches


@dataclass(frozen=True, eq=False)
class Repair:
    motion: Motion
    source_frames: Reals  # the index of the source's frame that each of its own shows
    contacts: tuple[Contact, ...]  # those of one lap, if it is a loop
    is_loop: bool
    speed: float  # m/s that a clip on the spot has been given; 0 for any other
    degrees: float  # RMS change of the joint that has changed most, apart from toes and fingers
    hips: float  # metres that the pelvis is moved at the most, before it is set down on a world


@dataclass(frozen=True, eq=False)
class _Layout:
    source: Clip  # a loop's laps
    times: Reals  # at which that is read
    kept: Indices  # the frames, among those, that are wanted
    period: int  # frames in a lap; 0 unless it is a loop


def repair(
    clip: Clip,
    body: Body | None = None,
    fps: float | None = None,
    world: World | None = None,
    touches: Sequence[Footfall] | None = None,
    seconds: float | None = None,
    resting: Reals | None = None,
    progress: Callable[[float], None] | None = None,
) -> Repair:
    """On the clip's own body, or on another `body`, which then starts from where it stands.

    `touches` take the place of the stances that would be found. A loop goes on for `seconds`, and any other clip is cut
    there. `resting` is as `retargeted` takes it. It is over too soon to report any `progress`.
    """
    if len(clip) < FEWEST_FRAMES:
        raise HumansError("the animation is only a pose; choose one of three frames or more")
    fps = fps or clip.fps
    layout = _laid_out(clip, fps, seconds)
    period = layout.period
    first = layout.kept[0]
    still = _steadied(layout, fps)
    given = None if touches is None else marked(touches, len(still.times), fps, period)
    motion = on_the_way(still, bool(period), given) or still
    down = find_stances(motion) if given is None else given

    added = motion.pelvis - still.pelvis
    before = resampled(as_motion(layout.source), layout.times)
    start = before.pelvis[first] + added[first]
    before = replace(before, pelvis=before.pelvis + added)
    if body is None:
        motion = plant(motion, feet_of(motion, down), down, fps, _MOST_SHIFT, period)
    else:
        before = retargeted(motion, down, body, resting)
        motion = plant(before, RollingFoot.both(body), down, fps, MOST_ON_ANOTHER, period)
    motion = _closed(_cut(_with_travel(motion, period), layout.kept), period)
    degrees, hips = _change(sampled(before, layout.kept), motion)
    # The laps before the first that is kept have taken it elsewhere.
    motion = moved(motion, 0.0, clip.positions[0, 0] - start) if body is None else from_origin(motion)
    if world is not None and world.triangles is not None:
        motion = set_down(motion, Ground(world, motion.body), fps)
    if not motion.contacts:
        motion = replace(motion, notices=(Notice("No foot is ever planted, so only jitter is mended"),))
    frames = np.mod(layout.times[layout.kept] * clip.fps, clip.period or np.inf)
    lap = _cut(motion, np.arange(min(period + 1, len(frames)))) if period else motion
    speed = length(np.diff(added[layout.kept], axis=0)).mean() * fps * motion.body.leg / clip.body.leg
    return Repair(motion, frames, lap.contacts, bool(period), float(speed), degrees, hips)


def tracked(clip: Clip, fps: float, seconds: float) -> tuple[Motion, Mask]:
    """So many `seconds` at most of a clip or its laps, without jitter and under way; and when its feet are down."""
    layout = _laid_out(clip, fps, None)
    layout = replace(layout, times=layout.times[layout.times <= seconds])
    still = _steadied(layout, fps)
    motion = on_the_way(still, bool(layout.period)) or still
    return motion, find_stances(motion)


def _steadied(layout: _Layout, fps: float) -> Motion:
    smooth = without_jitter(as_motion(layout.source), layout.source.fps)
    return replace(resampled(smooth, layout.times), times=np.arange(len(layout.times)) / fps)


def from_origin(motion: Motion, frame: int = 0) -> Motion:
    """Moved so that it is over the origin on that frame, and turned so that it goes or faces ahead there.

    One that faces roughly ahead without going that way was made so: a boxer stands side-on.
    """
    heading = math.remainder(float(motion.heading[frame]), math.tau)
    velocity = flat(Clip.of(motion).velocity[frame]) / ahead(heading) / motion.body.tempo
    is_going = velocity.real > _GOING and abs(cmath.phase(velocity)) < _STRAIGHT
    turn = -heading * (is_going or abs(heading) > _SIDE_ON)
    motion = replace(motion, heading=motion.heading - motion.heading[frame] + heading)
    return moved(motion, turn, -quaternion.rotate(quaternion.about(UP, turn), motion.travel[frame] * [1, 1, 0]))


def _laid_out(clip: Clip, fps: float, seconds: float | None) -> _Layout:
    wanted = max(round(seconds * fps), 1) if seconds else None
    if not clip.period:
        steps = max(math.floor(clip.times[-1] * fps + 1e-6), FEWEST_FRAMES - 1)
        times = np.minimum(np.arange(steps + 1) / fps, clip.times[-1])
        return _Layout(clip, times, np.arange(min(steps, wanted or steps) + 1), 0)
    lap = clip.period / clip.fps
    period = max(round(lap * fps), FEWEST_FRAMES)  # a lap must take whole frames
    steps = wanted or period - (clip.period == len(clip) and fps == clip.fps)
    spare = math.ceil(_RUN_IN / lap)
    laps = 2 * spare + 1
    laps += math.ceil(steps / period) - 1
    times = np.arange(laps * period + 1) * (lap / period)
    return _Layout(clip.cycled(laps + 1), times, spare * period + np.arange(steps + 1), period)


def _with_travel(motion: Motion, period: int) -> Motion:
    """For a root bone. A loop's is steady, as a game wants it."""
    found = as_motion(Clip.of(motion), motion.contacts)
    travel = found.travel
    heading = found.heading
    if period:
        first = (len(travel) - period) // 2
        lap = slice(first, first + period)
        frames = np.arange(len(travel)) - first - (period - 1) / 2
        travel = travel[lap].mean(0) + frames[:, None] * (travel[lap.stop] - travel[first]) / period
        heading = np.full(len(travel), heading[lap].mean())
    return replace(motion, travel=travel, heading=heading)


def _cut(motion: Motion, frames: Indices) -> Motion:
    motion = delayed(sampled(motion, frames), -float(motion.times[frames[0]]))
    last = float(motion.times[-1])
    touching = (each for each in motion.contacts if each.end > -1e-6 and each.start < last + 1e-6)
    clipped = ((each, *np.clip([each.start, each.end], 0, last).tolist()) for each in touching)
    return replace(motion, contacts=tuple(replace(each, start=start, end=end) for each, start, end in clipped))


def _closed(motion: Motion, period: int) -> Motion:
    """Every lap like the first. A foot that never lifts may creep as it rolls, which is spread over the lap."""
    if not 0 < period < len(motion.times):
        return motion
    laps, phase = np.divmod(np.arange(len(motion.times)), period)
    gap = quaternion.to_vector(quaternion.relative(motion.local[period], motion.local[0]))
    local = quaternion.multiply(motion.local[phase], quaternion.from_vector(gap * (phase / period)[:, None, None]))
    lap = motion.travel[period] - motion.travel[0]
    creep = motion.pelvis[period] - motion.pelvis[0] - lap
    pelvis = motion.pelvis[phase] - creep * (phase / period)[:, None] + laps[:, None] * lap
    return replace(motion, local=local, pelvis=pelvis)


def _change(before: Motion, after: Motion) -> tuple[float, float]:
    joints = [index for index, joint in enumerate(after.body.joints) if joint.segment != "toe" and not joint.is_detail]
    apart = quaternion.apart(before.local[:, joints], after.local[:, joints])
    return float(np.degrees(np.sqrt((apart**2).mean(0)).max())), float(length(after.pelvis - before.pelvis).max())
