"""An optimised trajectory as actions, one for each obstacle."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...body.body import FEET, HANDS, LIMBS
from ...maths import quaternion
from ...maths.arrays import UP, Reals, point_of
from ...maths.signals import blur, ease, mix
from ...motion import Contact, Event, Motion
from ...motion.editing import sampled
from ...solve.stance import YAW
from ...solve.trajectory import Trajectory
from ..locomotion.action import Locomotion
from ..recorded import Recorded
from .compose import Part
from .ends import Frame
from .joins import MARGIN, joined
from .sketch import Touch

RATE = 240  # frames a second, on the standard leg
STEADYING = 0.25  # seconds over which the root is freed of the body's sway


def recorded(
    trajectory: Trajectory, touches: list[Touch], parts: list[Part], frame: Frame, before: Locomotion, after: Locomotion
) -> list[Recorded]:
    tempo = before.context.body.tempo
    count = round(trajectory.seconds * RATE)
    frames = np.arange(-MARGIN, count + MARGIN + 1)
    times = before.end + frames / RATE * tempo
    edge = 2 * MARGIN + 1
    first = sampled(frame.gait(before, times[:edge]), np.minimum(frames + MARGIN, edge - 1))
    last = sampled(frame.gait(after, times[-edge:]), np.maximum(frames + MARGIN - count, 0))
    first, last = (replace(gait, times=times) for gait in (first, last))
    posed = trajectory.at(frames / RATE)
    motion = _with_root(joined(posed, frame.lane, first, last), posed.pose[:, YAW], touches, first, last)
    contacts = tuple(_contact(touch, before.end, motion) for touch in touches)
    motion = replace(
        motion, contacts=contacts, events=tuple(_events(contacts, times[[MARGIN, -1 - MARGIN]])), landings=()
    )
    motion = frame.back(motion)

    cuts = MARGIN + np.array([0, *(round(part.end * RATE) for part in parts[:-1]), count])
    actions = []
    for part, (start, end) in zip(parts, pairwise(cuts), strict=True):
        pressing = (each.limb for each in contacts if each.start < times[end] and each.end > times[start])
        hands = tuple(limb for limb in dict.fromkeys(pressing) if LIMBS.index(limb) in HANDS)
        actions.append(Recorded(part.way, sampled(motion, np.arange(start, end + 1)), limbs=hands))
    return actions


def _with_root(motion: Motion, yaws: Reals, touches: list[Touch], first: Motion, last: Motion) -> Motion:
    """The travel goes under the pelvis, from floor to floor."""
    own = (np.arange(len(motion.times)) - MARGIN) / RATE
    steps = sorted((each for each in touches if each.limb in FEET and not each.is_on_a_wall), key=lambda it: it.start)
    landings = [each.start for each in steps]
    floors = np.interp(own, landings, [each.point[2] * motion.body.size for each in steps])
    signals = np.array([*motion.pelvis[:, :2].T, blur(floors, round(STEADYING * RATE)), yaws])
    share = ease(own / own[-1 - MARGIN])
    start, end = (
        np.append(gait.travel[at], gait.heading[at]) - signals[:, at]
        for gait, at in ((first, MARGIN), (last, -1 - MARGIN))
    )
    signals += mix(start[:, None], end[:, None], share)

    assert first.phase is not None and last.phase is not None and first.running is not None and last.running is not None
    strides = round((len(steps) - 1) / 2 - last.phase[-1] + first.phase[0]) + last.phase[-1 - MARGIN]
    phase: Reals = mix(first.phase[MARGIN], strides, own / own[-1 - MARGIN])
    running = mix(first.running[0], last.running[-1], share)
    return replace(motion, travel=signals[:3].T, heading=signals[3], phase=phase % 1, running=running)


def _contact(touch: Touch, start: float, motion: Motion) -> Contact:
    body = motion.body
    normal = quaternion.rotate(quaternion.from_angles(0.0, touch.slope, touch.yaw), UP)
    times = start + touch.start * body.tempo, start + touch.end * body.tempo
    position = point_of(np.array(touch.point) * body.size)
    return Contact(LIMBS[touch.limb], *times, position, yaw=touch.yaw, normal=point_of(normal))


def _events(contacts: tuple[Contact, ...], ends: Reals) -> Iterator[Event]:
    for contact in contacts:
        for time, kind in ((contact.start, "land"), (contact.end, "lift")):
            if np.abs(time - ends).min() > 1 / RATE:
                yield Event(time, kind, contact.limb)
