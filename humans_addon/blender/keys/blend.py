"""Fades a clip's channels in from the user's own animation and out into it, and finds what must hold outside it."""

from dataclasses import dataclass, replace

import numpy as np

from ...engine.body.body import SIDES
from ...engine.errors import JobError
from ...engine.job.job import Job
from ...engine.maths import quaternion
from ...engine.maths.arrays import Indices, Reals, length
from ...engine.maths.signals import ease
from ...engine.motion import Motion
from ..actions.curves import get_values
from ..actions.writing import Channels
from ..bulk import rest_of
from ..own import displacement, own_paths, playing_own, steered_paths
from ..rig.character import Character
from .keys import Keys
from .moves import Poser, root_bone
from .parts import leg_joints
from .rotations import from_mode, in_mode
from .ways import has_controls

FAR = 0.35  # leg lengths: any more, and a blend is a visible slide
_UNMOVED = 1e-3  # in a matrix


@dataclass(frozen=True, eq=False)
class Blended:
    channels: list[Channels]
    # A strip resets what it keys once it is over. These keep, on its first and last frame, what nothing else keys.
    held: list[Channels]
    notices: tuple[str, ...] = ()


def clip_weights(times: Reals, job: Job) -> tuple[Reals, Reals]:
    """The clip's share of each frame as it fades in, and as it fades out."""
    if job.blend_in + job.blend_out > times[-1] + 1e-9:
        raise JobError(
            f"the blends take {job.blend_in + job.blend_out:g} s of a clip of {times[-1]:.3g} s; "
            'shorten "blend_in" and "blend_out"'
        )
    rising, falling = (
        ease(since / seconds) if seconds else np.ones(len(times))
        for since, seconds in ((times, job.blend_in), (times[-1] - times, job.blend_out))
    )
    return rising, falling


def poser_among_own(character: Character, motion: Motion, frames: Reals, fps: float, job: Job) -> Poser:
    """Two poses blend cleanly only if the same thing carries both, so the hips yield to whatever the user moves."""
    root = root_bone(character)
    places = []
    roots = []
    with playing_own(character.armature, fps) as play:
        for own in map(play, frames[[0, -1]]):
            places.append(np.array(own.matrix_basis))
            roots.append(np.array(own.pose.bones[root].matrix_basis) if root else np.eye(4))
    root_rests = [np.allclose(matrix, np.eye(4), atol=_UNMOVED) for matrix in roots]
    # The user's IK hands go with the root.
    with_ik_hands = not job.keyed_parts >= {"arm.L", "arm.R"} and root and has_controls(character)
    carrier = job.travel
    if carrier == "hips" and job.blend_out and not np.allclose(places[0], places[1], atol=_UNMOVED):
        carrier = "object"
    elif carrier == "hips" and (with_ik_hands or not all(root_rests)):
        carrier = "root"
    return Poser(character, motion, carrier, in_tow=carrier == "object" or root_rests[0])


def is_carried_on(poser: Poser, frame: float) -> bool:
    """Whether the user's animation leaves the carrier alone, and so goes on from wherever the clip ends."""
    armature = poser.character.armature
    bone = poser.carrier_bone
    if bone is None:
        return False
    path = armature.pose.bones[bone].path_from_id("location") if bone else "location"
    return path not in steered_paths(armature, frame)


def blend(poser: Poser, keys: Keys, channels: list[Channels], frames: Reals, fps: float, job: Job) -> Blended:
    armature = poser.character.armature
    rising, falling = clip_weights(poser.motion.times, job)
    sampled = np.union1d(np.flatnonzero(rising * falling < 1), [0])
    with playing_own(armature, fps) as play:
        poses = (play(frame) for frame in frames[sampled])
        rows = [[get_values(pose, item.path) for item in channels] for pose in poses]
        shift, _ = displacement(poser.character, play(frames[-1]))
    keyed = own_paths(armature)
    steered = steered_paths(armature, frames[-1])
    # A motion that is joined has the blend in it already. Fading the legs' keys too would make the feet slide.
    legs = leg_joints(poser.body, SIDES)
    is_controlled = has_controls(poser.character)
    exact = {"", *(name for name, joint in keys.joints.items() if joint in legs or is_controlled)}
    left = [
        np.ones(len(frames)) if done else weights
        for weights, done in zip((rising, falling), poser.motion.joined, strict=True)
    ]
    faded = []
    held = []
    carried = False
    for item, own in zip(channels, map(np.array, zip(*rows, strict=True)), strict=True):
        # Where the user's animation leaves the carrier alone, it goes on from wherever the clip ends.
        carries = item.path not in steered and item.bone == poser.carrier_bone and len(item.values) > 1
        carried |= carries
        entering, leaving = left if item.bone in exact else (rising, falling)
        faded.append(_faded(item, own, sampled, entering if carries else entering * leaving))
        rest = rest_of(item.path)
        if carries or (item.path not in keyed and (rest is None or not np.allclose(own[0], rest))):
            held.append(replace(item, values=np.array([own[0], item.values[-1] if carries else own[0]])))
    return Blended(faded, held, _slide(poser, shift) if job.blend_out and not carried else ())


def _faded(item: Channels, own: Reals, sampled: Indices, weights: Reals) -> Channels:
    share = weights[sampled]
    if (share == 1).all() or (len(item.values) == 1 and np.allclose(own, item.values)):
        return item
    values = np.broadcast_to(item.values, (len(weights), own.shape[1])).astype(float)
    if not item.mode:
        values[sampled] += (own - values[sampled]) * (1 - share)[:, None]
        return replace(item, values=values)
    rotations = from_mode(values, item.mode)
    rotations[sampled] = quaternion.slerp(rotations[sampled], from_mode(own, item.mode), 1 - share)
    return replace(item, values=in_mode(rotations, item.mode))


def _slide(poser: Poser, shift: Reals) -> tuple[str, ...]:
    placement = poser.body.placement
    there = placement.origin + shift
    gap = float(length(placement.from_world(there) - poser.motion.travel[-1]))
    if gap < FAR * poser.body.leg:
        return ()
    point = ", ".join(f"{value + 0:.2f}" for value in there)
    return (
        f"Your own animation is {gap:.1f} m from where the clip ends, so the character slides there as it blends out. "
        f"End with a go to [{point}], or put the travel on the object, which then stays where it arrives.",
    )
