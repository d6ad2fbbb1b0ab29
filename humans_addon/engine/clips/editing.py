"""Cutting clips from takes, and making their ends meet."""

from dataclasses import replace

import numpy as np

from ..body.body import SIDES
from ..maths import quaternion
from ..maths.arrays import UP, Indices, Reals
from ..maths.signals import ease
from ..motion import Contact, Motion
from ..motion.editing import Feet, mixed, moved, planted

_TOUCH = 1e-3  # seconds; a landing this close to a cut belongs to both sides of it


def cut(motion: Motion, frames: Indices, fps: float) -> Motion:
    """These frames as a clip of their own: from time 0, at the origin, facing ahead."""
    first, last = motion.times[frames[[0, -1]]]
    times = np.arange(len(frames)) / fps

    def retimed(contact: Contact) -> Contact:
        start, end = np.interp((contact.start, contact.end), motion.times[frames], times).tolist()
        return replace(contact, start=start, end=end)

    touching = (contact for contact in motion.contacts if contact.start <= last + _TOUCH and contact.end >= first)
    parts = (motion.pelvis[frames], motion.local[frames], motion.travel[frames], motion.heading[frames])
    clip = Motion(motion.body, times, *parts, contacts=tuple(map(retimed, touching)), notices=motion.notices)
    return placed(clip, 0, np.zeros(3), 0.0)


def placed(motion: Motion, frame: int, place: Reals, heading: float) -> Motion:
    """Shifted and turned as a whole, so that on this frame its root has this place and heading."""
    angle = heading - motion.heading[frame]
    return moved(motion, angle, place - quaternion.rotate(quaternion.about(UP, angle), motion.travel[frame]))


def in_place(motion: Motion) -> Motion:
    """As its own root sees it."""
    back, local = quaternion.about(UP, -motion.heading), motion.local.copy()
    local[:, 0] = quaternion.multiply(back, local[:, 0])
    pelvis = quaternion.rotate(back, motion.pelvis - motion.travel)
    return replace(motion, pelvis=pelvis, local=local, travel=0 * motion.travel, heading=0 * motion.heading)


def blend(own: Motion, other: Motion, share: Reals, feet: Feet | None = None) -> Motion:
    """From `own`, whose feet are at `feet`, to `other` by each frame's share. A foot that both have planted stays."""
    feet, theirs, column = feet or Feet.of(own), Feet.of(other), share[:, None]
    ankles = feet.ankles + column[..., None] * (theirs.ankles - feet.ankles)
    return planted(mixed(own, other, share), Feet(ankles, quaternion.slerp(feet.rotations, theirs.rotations, column)))


def arrive(clip: Motion, goal: Motion, since: float) -> Motion:
    """`clip`, ending exactly as `goal` does, which has as many frames.

    Each foot's last step is aimed at the goal's foothold, and from `since` on the whole pose fades into the goal's.
    """
    feet, wanted, contacts = Feet.of(clip), Feet.of(goal), list(clip.contacts)
    for side, name in enumerate(SIDES):
        own, theirs = ([each for each in motion.contacts if each.limb == f"foot.{name}"] for motion in (clip, goal))
        if len(own) < 2:
            continue
        share = ease((clip.times - own[-2].end) / (own[-1].start - own[-2].end))
        miss = quaternion.multiply(wanted.rotations[-1, side], quaternion.inverse(feet.rotations[-1, side]))
        turn = quaternion.about(UP, share * quaternion.twist(miss, UP))
        hold, shift = np.array(own[-1].position), np.subtract(theirs[-1].position, own[-1].position)
        feet.ankles[:, side] = hold + share[:, None] * shift + quaternion.rotate(turn, feet.ankles[:, side] - hold)
        feet.rotations[:, side] = quaternion.multiply(turn, feet.rotations[:, side])
        contacts[contacts.index(own[-1])] = replace(own[-1], position=theirs[-1].position)
    share = ease((clip.times - since) / (clip.times[-1] - since))
    return replace(blend(clip, goal, share, feet), contacts=tuple(contacts))
