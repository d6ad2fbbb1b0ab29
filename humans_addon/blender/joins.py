"""A bake's blends with the user's own animation, made on the feet before any key is written."""

from dataclasses import replace

import numpy as np

from ..engine.analysis.conversion import as_motion
from ..engine.job.job import Job
from ..engine.maths import quaternion
from ..engine.maths.arrays import UP, Indices, Reals, length
from ..engine.motion import Motion
from ..engine.motion.editing import delayed, merged, moved, patched, sampled
from ..engine.repair.joins import TWO_STEPS, joined_on_foot
from ..engine.repair.planting import contacts_of
from ..engine.repair.stances import find_stances
from .keys.blend import FAR, clip_weights, is_carried_on, poser_among_own
from .keys.moves import rebased
from .keys.ways import has_controls
from .rig.character import Character
from .sampling import record_own

_LOOK_AROUND = 0.5  # seconds of the user's animation on either side, by which its stances are told
_TOO_FEW_FRAMES = 3  # for a join


def joined_to_own(character: Character, motion: Motion, job: Job, first_frame: int, fps: float) -> Motion:
    """With its `blend_in` and `blend_out` made, as far as the feet can make them. Its `joined` says which.

    Keys of a control rig are not the user's mixed with ours, so that takes the whole body.
    """
    if not (job.blend_in or job.blend_out) or (has_controls(character) and job.parts != "body"):
        return motion
    count = len(motion.times)
    rising, falling = clip_weights(motion.times, job)
    frames = first_frame + motion.times * fps
    steps = TWO_STEPS * motion.body.tempo
    room = motion.times[-1] - job.blend_in - job.blend_out
    spare = room / (bool(job.blend_in) + bool(job.blend_out))

    def frames_for(blend: float) -> int:
        return round(min(max(blend, steps), blend + spare) * fps - 0.5)

    entering = frames_for(job.blend_in)
    leaving = frames_for(job.blend_out)
    if job.blend_in and entering > _TOO_FEW_FRAMES:
        span = np.arange(entering + 1)
        own = _own(character, motion, frames, span, fps)
        motion = _spliced(motion, span, own, rising[span], at_end=False)
    if job.blend_out and leaving > _TOO_FEW_FRAMES:
        span = np.arange(count - 1 - leaving, count)
        own = _own(character, motion, frames, span, fps)
        poser = poser_among_own(character, rebased(motion, character.body.placement), frames, fps, job)
        if is_carried_on(poser, frames[-1]):
            carry = poser.travel
            own = rebased(own, character.body.placement)
            own = moved(own, float(quaternion.twist(carry.rotation[-1], UP)), carry.carry(np.zeros(3))[-1])
            own = rebased(own, motion.body.placement)
        motion = _spliced(motion, span, own, 1 - falling[span], at_end=True)
    return motion


def _own(character: Character, motion: Motion, frames: Reals, span: Indices, fps: float) -> Motion:
    """On those frames of the motion, with its contacts."""
    margin = round(_LOOK_AROUND * fps)
    clip = record_own(character, frames[span[0]] + np.arange(-margin, len(span) + margin), fps).clip
    own = as_motion(clip)
    own = replace(own, contacts=contacts_of(own, find_stances(own)))
    own = delayed(sampled(own, margin + np.arange(len(span))), motion.times[span[0]] - margin / fps)
    return rebased(own, motion.body.placement)


def _spliced(motion: Motion, span: Indices, own: Motion, share: Reals, at_end: bool) -> Motion:
    """At the clip's start, or at its end. Where the two are far apart, no step would get there."""
    ours = sampled(motion, span)
    first, last = ours.times[[0, -1]]
    gap = length((own.pelvis - ours.pelvis) * [1, 1, 0])[-1 if at_end else 0]
    if gap > FAR * motion.body.leg:
        return motion
    if at_end:
        join = joined_on_foot(ours, own, share)
        rest = [replace(each, end=min(each.end, float(first))) for each in motion.contacts if each.start < first]
    else:
        join = joined_on_foot(own, ours, share)
        rest = [replace(each, start=max(each.start, float(last))) for each in motion.contacts if each.end > last]
    inside = [replace(each, start=max(each.start, first), end=min(each.end, last)) for each in join.contacts]
    contacts = merged(sorted([*rest, *inside], key=lambda each: each.start))
    within = np.isin(np.arange(len(motion.times)), span)
    spliced = patched(motion, within, replace(ours, pelvis=join.pelvis, local=join.local))
    joined = (motion.joined[0], True) if at_end else (True, motion.joined[1])
    return replace(spliced, contacts=contacts, joined=joined)
