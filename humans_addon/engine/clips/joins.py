"""Making a span of a recording meet the loops on either side of it, in pose and in velocity."""

from dataclasses import replace

import numpy as np

from ..body.body import LIMBS
from ..errors import HumansError
from ..maths.arrays import Reals, length
from ..maths.signals import ease
from ..motion import Motion
from ..motion.editing import delayed, moved, sampled
from .editing import INSTANT, arrive, backward, contacts_of, cut, placed
from .takes import Recording

FADE = 0.3  # seconds, on the standard leg
NEAR = 0.2  # in leg lengths: the furthest that a joint may be from its place in a loop for a clip to fade into that


def ending_as(clip: Motion, loop: Motion, frame: int, heading: float = 0.0) -> Motion:
    """The loop up to this frame, timed and placed to end where the clip does. Before its start it holds still."""
    frames = np.maximum(frame + 1 + np.arange(-len(clip.times), 0), 0)
    goal = replace(delayed(sampled(loop, frames), clip.times[-1] - loop.times[frame]), times=clip.times)
    return placed(goal, -1, clip.travel[-1], heading)


def into(clip: Motion, loop: Motion, fade: float | None = None) -> Motion:
    """It ends as the loop does, which is put where the clip's limbs are."""
    seconds = float(clip.times[-1])
    goal = ending_as(clip, loop, len(loop.times) - 1)
    shift = _misfit(clip, goal)
    clip = replace(clip, travel=clip.travel + ease(clip.times / seconds)[:, None] * shift)
    since = max(seconds - (fade or FADE * clip.body.tempo), seconds / 2)
    return arrive(clip, moved(goal, 0.0, shift), since)


def out_of(clip: Motion, loop: Motion, frame: int = 0, fade: float | None = None) -> Motion:
    """It begins as the loop goes on from this frame."""
    onward = cut(loop, np.arange(frame, len(loop.times)), 1 / loop.times[1])
    return placed(backward(into(backward(clip), backward(onward), fade)), 0, np.zeros(3), 0.0)


def closed(cycle: Motion, before: Motion) -> Motion:
    """It ends as what came before it does, and so leads into its own start."""
    goal = ending_as(cycle, before, len(before.times) - 1)
    loop = arrive(cycle, goal, float(cycle.times[-1]) - FADE * cycle.body.tempo)
    return replace(loop, travel=(loop.times / loop.times[-1])[:, None] * loop.travel[-1])


def rejoining(take: Recording, since: float, loop: Motion) -> float:
    """The landing of the left foot after that time on which a clip can end."""
    return likest(take, [time for time in take.landings(take.done) if time > since], loop, 0)


def likest(take: Recording, times: list[float], loop: Motion, frame: int) -> float:
    """The first of these at which the pose is near that of a loop's frame; else the nearest."""
    if not times:
        raise HumansError("it does not fall into step")
    return times[np.maximum(apart(take.sample(np.array(times)), loop, frame), NEAR).argmin()]


def apart(poses: Motion, other: Motion, frame: int) -> Reals:
    """For each of some poses, how far the furthest joint is from its place on a frame of another. In leg lengths."""
    own = poses.positions - poses.pelvis[:, None]
    return length(own - (other.positions[frame] - other.pelvis[frame])).max(1) / poses.body.leg


def _misfit(clip: Motion, goal: Motion) -> Reals:
    """From the goal's last holds to the clip's. A limb that is down throughout cannot adapt, so it decides."""
    pairs = [(contacts_of(clip, name), contacts_of(goal, name)) for name in LIMBS]
    down = [pair for pair in pairs if all(side and side[-1].end > clip.times[-1] - INSTANT for side in pair)]
    fixed = [pair for pair in down if pair[0][-1].start < INSTANT]
    misses = [np.subtract(own[-1].position, theirs[-1].position) for own, theirs in fixed or down]
    return np.mean(misses, axis=0) if misses else np.zeros(3)
