"""Cutting clips from takes, and making their ends meet."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..body.body import FEET, HANDS, LIMBS
from ..maths import limb, quaternion
from ..maths.arrays import UP, Indices, Reals, length
from ..maths.signals import ease
from ..motion import Contact, Motion
from ..motion.editing import Feet, mixed, moved, planted, sampled

INSTANT = 0.02  # seconds from a clip's start or end, within which a limb counts as down from the first or to the last
_TOUCH = 1e-3  # seconds; a landing this close to a cut belongs to both sides of it


class Ends(NamedTuple):
    """The wrists and the ankles."""

    points: Reals  # [frames, limb, 3]
    rotations: Reals  # [frames, limb, 4]

    @classmethod
    def of(cls, motion: Motion) -> "Ends":
        joints = motion.body.limb_joints[:, -1]
        return cls(motion.positions[:, joints], motion.rotations[:, joints])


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


def backward(motion: Motion) -> Motion:
    """Played in reverse."""
    last = float(motion.times[-1])
    contacts = (replace(each, start=last - each.end, end=last - each.start) for each in motion.contacts)
    turned = sampled(motion, np.arange(len(motion.times))[::-1])
    return replace(turned, times=motion.times, contacts=tuple(sorted(contacts, key=lambda each: each.start)))


def contacts_of(motion: Motion, name: str) -> list[Contact]:
    return [each for each in motion.contacts if each.limb == name]


def blend(own: Motion, other: Motion, share: Reals, ends: Ends | None = None) -> Motion:
    """From `own`, whose limbs end at `ends`, to `other` by each frame's share. A limb that both have planted stays."""
    ends = ends or Ends.of(own)
    theirs = Ends.of(other)
    column = share[:, None]
    points = ends.points + column[..., None] * (theirs.points - ends.points)
    rotations = quaternion.slerp(ends.rotations, theirs.rotations, column)
    motion = planted(mixed(own, other, share), Feet(points[:, FEET], rotations[:, FEET]))
    for hand in HANDS:
        if contacts_of(own, LIMBS[hand]):
            motion = _holding(motion, hand, points[:, hand], rotations[:, hand])
    return motion


def _holding(motion: Motion, hand: int, wrists: Reals, rotations: Reals) -> Motion:
    """With an arm bent to put its hand there. The elbow keeps its direction."""
    body = motion.body
    joints = body.limb_joints[hand]
    upper, lower = body.limb_bones[:, hand]
    shoulders = motion.positions[:, joints[0]]
    reach = length(motion.positions[:, joints[-1]] - shoulders)
    frame = limb.frame_of(motion.rotations[:, joints[0]], reach, upper, lower, limb.ELBOW)
    arm, elbow = limb.solve(quaternion.rotate(quaternion.inverse(frame), wrists - shoulders), upper, lower, limb.ELBOW)
    arm = quaternion.multiply(frame, arm)
    shoulder = quaternion.relative(motion.rotations[:, body.joints[joints[0]].parent], arm)
    wrist = quaternion.relative(quaternion.multiply(arm, elbow), rotations)
    local = motion.local.copy(order="K")
    local[:, joints] = np.stack([shoulder, elbow, wrist], axis=1)
    return replace(motion, local=local)


def arrive(clip: Motion, goal: Motion, since: float) -> Motion:
    """`clip`, ending exactly as `goal` does, which has as many frames.

    From `since` on the whole pose fades into the goal's. Each limb that is down by then has aimed at the goal's hold.
    """
    ends = Ends.of(clip)
    wanted = Ends.of(goal)
    contacts = list(clip.contacts)
    for index, name in enumerate(LIMBS):
        own, theirs = (contacts_of(motion, name) for motion in (clip, goal))
        if not own or not theirs or own[-1].start < INSTANT or min(own[-1].end, theirs[-1].end) < since:
            continue
        lift = own[-2].end if len(own) > 1 else 0.0
        share = ease((clip.times - lift) / (own[-1].start - lift))
        miss = quaternion.multiply(wanted.rotations[-1, index], quaternion.inverse(ends.rotations[-1, index]))
        turn = quaternion.about(UP, share * quaternion.twist(miss, UP) * (index in FEET))
        hold = np.array(own[-1].position)
        shift = np.subtract(theirs[-1].position, own[-1].position)
        ends.points[:, index] = hold + share[:, None] * shift + quaternion.rotate(turn, ends.points[:, index] - hold)
        ends.rotations[:, index] = quaternion.multiply(turn, ends.rotations[:, index])
        contacts[contacts.index(own[-1])] = replace(own[-1], position=theirs[-1].position)
    share = ease((clip.times - since) / (clip.times[-1] - since))
    return replace(blend(clip, goal, share, ends), contacts=tuple(contacts))
