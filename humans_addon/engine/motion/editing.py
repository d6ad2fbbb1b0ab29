"""Cutting motions, joining them, moving one, and mixing two with the feet kept where they belong."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..body.body import FEET, Body
from ..body.kinematics import bent_legs, leg_joints
from ..maths import limb, quaternion
from ..maths.arrays import FORWARD, UP, Indices, Mask, Reals, point_of, transformed
from ..maths.signals import Resampler, mix, ramp, smoothstep, soft_positive
from .motion import Contact, Motion

_BY_FRAME = ("times", "pelvis", "local", "travel", "heading", "bone_stretch", "phase", "running", "gaze")
_STRAIGHTEST = np.radians(1)  # of a knee


class Feet(NamedTuple):
    ankles: Reals  # [frames, side, 3]
    rotations: Reals  # [frames, side, 4]

    @classmethod
    def of(cls, motion: Motion) -> "Feet":
        joints = leg_joints(motion.body)[2]
        return cls(motion.positions[:, joints], motion.rotations[:, joints])

    def on_their_balls(self, body: Body, axes: Reals, angles: Reals) -> "Feet":
        """With the heels raised by those angles, while the balls stay."""
        rotations = quaternion.multiply(quaternion.about(axes, angles), self.rotations)
        shift = quaternion.rotate(self.rotations, body.balls) - quaternion.rotate(rotations, body.balls)
        return Feet(self.ankles + shift, rotations)


def sampled(motion: Motion, frames: Indices | Mask) -> Motion:
    """These frames, by index or by mask. All its contacts and events stay."""
    signals = {name: getattr(motion, name) for name in _BY_FRAME}
    return replace(motion, **{name: signal[frames] for name, signal in signals.items() if signal is not None})


def resampled(motion: Motion, times: Reals) -> Motion:
    """A motion of an even rate, read between its frames. All its contacts and events stay."""
    count = len(motion.times)
    frames = np.interp(times, motion.times, np.arange(count))
    resampler = Resampler(frames + 1, count + 2)

    def read(signal: Reals) -> Reals:
        # It goes on steadily beyond either end, so that its speed there is kept.
        padded = np.concatenate([[2 * signal[0] - signal[1]], signal, [2 * signal[-1] - signal[-2]]])
        return resampler(padded.T).T

    return replace(
        sampled(motion, np.rint(frames).astype(int)),
        times=times,
        pelvis=read(motion.pelvis),
        local=quaternion.normalised(read(quaternion.continuous(motion.local))),
        travel=read(motion.travel),
        heading=read(motion.heading),
    )


def delayed(motion: Motion, seconds: float) -> Motion:
    def later(contact: Contact) -> Contact:
        return replace(contact, start=contact.start + seconds, end=contact.end + seconds)

    return replace(
        motion,
        times=motion.times + seconds,
        contacts=tuple(map(later, motion.contacts)),
        events=tuple(replace(each, time=each.time + seconds) for each in motion.events),
        landings=tuple(map(later, motion.landings)),
    )


def within(motion: Motion, since: float) -> Motion:
    """With only the contacts and events after `since` and up to its last frame. A contact that lasts ends there."""
    last = float(motion.times[-1])
    return replace(
        motion,
        contacts=touching_between(motion.contacts, since, last),
        events=tuple(each for each in motion.events if since < each.time <= last),
    )


def touching_between(contacts: Iterable[Contact], since: float, last: float) -> tuple[Contact, ...]:
    """One that lasts longer ends at `last`."""
    touching = (each for each in contacts if each.start <= last and each.end >= since)
    return tuple(each if each.end <= last else replace(each, end=last) for each in touching)


def joined(parts: Sequence[Motion]) -> Motion:
    """One after the other. The contacts then need to be `merged`."""
    if len(parts) == 1:
        return parts[0]
    names = [name for name in _BY_FRAME if getattr(parts[0], name) is not None]
    signals = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    signals["heading"] = np.unwrap(signals["heading"])
    return replace(
        parts[0],
        contacts=tuple(contact for part in parts for contact in part.contacts),
        events=tuple(event for part in parts for event in part.events),
        landings=tuple(landing for part in parts for landing in part.landings),
        **signals,
    )


def merged(contacts: Iterable[Contact]) -> tuple[Contact, ...]:
    """A limb that stays down from one part into the next has one contact. Each limb's come in order."""
    whole: list[Contact] = []
    latest: dict[str, int] = {}
    for contact in contacts:
        index = latest.get(contact.limb)
        if index is not None and contact.start <= whole[index].end + 1e-6:
            whole[index] = replace(whole[index], end=contact.end)
        else:
            latest[contact.limb] = len(whole)
            whole.append(contact)
    return tuple(sorted(whole, key=lambda contact: contact.start))


def moved(motion: Motion, angle: float, shift: Reals) -> Motion:
    """Turned about the vertical through the origin, and then shifted."""
    turn = quaternion.about(UP, angle)
    local = motion.local.copy(order="K")
    local[:, 0] = quaternion.multiply(turn, local[:, 0])

    def placed(contacts: tuple[Contact, ...]) -> tuple[Contact, ...]:
        turned = quaternion.rotate(turn, np.reshape([(each.position, each.normal) for each in contacts], (-1, 2, 3)))
        return tuple(
            replace(contact, position=point_of(shift + position), yaw=contact.yaw + angle, normal=point_of(normal))
            for contact, (position, normal) in zip(contacts, turned, strict=True)
        )

    return replace(
        motion,
        pelvis=shift + quaternion.rotate(turn, motion.pelvis),
        local=local,
        travel=shift + quaternion.rotate(turn, motion.travel),
        heading=motion.heading + angle,
        contacts=placed(motion.contacts),
        landings=placed(motion.landings),
    )


def carried(motion: Motion, matrices: Reals) -> Motion:
    """Moved on each frame by its `[4, 4]` matrix. Its contacts stay as they are."""
    local = motion.local.copy(order="K")
    local[:, 0] = quaternion.multiply(quaternion.of_transform(matrices), local[:, 0])
    return replace(
        motion,
        pelvis=transformed(matrices, motion.pelvis),
        local=local,
        travel=transformed(matrices, motion.travel),
        heading=motion.heading + np.unwrap(np.arctan2(matrices[:, 1, 0], matrices[:, 0, 0])),
    )


def mixed(own: Motion, other: Motion, share: Reals) -> Motion:
    """From `own` to `other` by each frame's share, joint by joint. The feet then need to be `planted`."""
    return replace(
        own,
        pelvis=mix(own.pelvis, other.pelvis, share[:, None]),
        local=quaternion.slerp(own.local, other.local, share[:, None]),
        travel=mix(own.travel, other.travel, share[:, None]),
        heading=own.heading + share * np.angle(np.exp(1j * (other.heading - own.heading))),
    )


def patched(motion: Motion, frames: Mask, part: Motion) -> Motion:
    """With the poses of `part` on these frames."""
    pelvis = motion.pelvis.copy()
    pelvis[frames] = part.pelvis
    local = motion.local.copy(order="K")
    local[frames] = part.local
    if part.gaze is None:
        return replace(motion, pelvis=pelvis, local=local)
    gaze = np.tile(FORWARD, (len(frames), 1)) if motion.gaze is None else motion.gaze.copy()
    gaze[frames] = part.gaze
    return replace(motion, pelvis=pelvis, local=local, gaze=gaze)


def within_reach(motion: Motion, feet: Feet, softness: Reals | float) -> Motion:
    """With the pelvis lowered wherever a leg would be too short for its foot, over a `softness` in metres."""
    body = motion.body
    legs = feet.ankles - motion.positions[:, leg_joints(body)[0]]
    upper, lower = body.limb_bones[:, FEET]
    longest = limb.span(upper, lower, _STRAIGHTEST)
    lacking = -legs[..., 2] - np.sqrt(np.maximum(longest**2 - legs[..., 0] ** 2 - legs[..., 1] ** 2, 0))
    sunk = soft_positive(lacking[:, 0], softness)
    sunk += soft_positive(lacking[:, 1] - sunk, softness)
    return replace(motion, pelvis=motion.pelvis - sunk[:, None] * UP)


def planted(motion: Motion, feet: Feet) -> Motion:
    """With the legs bent to put the feet there. Each knee keeps its direction."""
    joints = leg_joints(motion.body)
    local = motion.local.copy(order="K")
    ankles = feet.ankles - motion.positions[:, joints[0]]
    local[:, joints] = bent_legs(motion.body, local[:, 0], local[:, joints], ankles, feet.rotations)
    return replace(motion, local=local)


def inertialized(offset: Reals, frame: int, way: int, frames: Reals | float, slowing: Reals | float) -> Reals:
    """Inertialization: a signal that takes over the value and the rate that `offset` has on a frame, and dies away.

    It runs forward in time if `way` is 1 and backward if it is -1, and is zero on the other side, where `offset` is
    read. The value is gone after so many `frames`, and the rate after `slowing` frames. Time is the first axis.
    """
    value = offset[frame]
    near = offset[frame - way]
    far = offset[frame - 2 * way]
    rate = 1.5 * value - 2 * near + 0.5 * far
    away = way * (np.arange(len(offset)) - frame).reshape(-1, *[1] * value.ndim)
    left = value * (1 - smoothstep(ramp(away / frames))) + rate * away * (1 - ramp(away / slowing)) ** 2
    return left * (away > 0)


def bridged(offset: Reals, known: Mask, slowing: float, fading: float = np.inf) -> Reals:
    """Inertialization across every gap in `[frames, n]`: from the value on one side to that on the other.

    The rate on either side carries on into the gap, and is gone after `slowing` frames. The value is gone after
    `fading` frames, or at the other side.
    """
    if not known.any():
        return np.zeros_like(offset)
    frames = np.arange(len(offset))
    before = np.maximum.accumulate(np.where(known, frames, -1))
    after = np.minimum.accumulate(np.where(known, frames, len(frames))[::-1])[::-1]
    width = np.where((before < 0) | (after == len(frames)), np.inf, np.maximum(after - before, 1))
    bridge = np.zeros_like(offset)
    for edge, way in ((before, 1), (after, -1)):
        is_there = (edge >= 0) & (edge < len(frames))
        edge, inner = (np.clip(each, 0, len(frames) - 1) for each in (edge, edge - way))
        away = np.abs(frames - edge)
        held = is_there * (1 - smoothstep(ramp(away / np.minimum(fading, width))))
        carried = is_there * known[inner] * away * (1 - ramp(away / np.minimum(slowing, width))) ** 2
        bridge += offset[edge] * held[:, None] + (offset[edge] - offset[inner]) * carried[:, None]
    return np.where(known[:, None], offset, bridge)
