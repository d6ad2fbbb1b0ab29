"""Goes from one motion to another on its feet. The body cross-fades, but a foot changes over only in the air.

It takes a swing that either motion has anyway, or else a step of its own. Lengths and times are for the standard leg.
"""

from dataclasses import replace

import numpy as np

from ..body.body import SIDES
from ..maths import quaternion
from ..maths.arrays import LEFT, UP, Indices, Mask, Reals, length, running_total
from ..maths.signals import blur, ease, mix, ramp
from ..motion import Contact, Motion
from ..motion.editing import mixed
from .legs import reached
from .roll import FootPath, RollingFoot
from .terrain import down_of

STEP_TIME = 0.36
TWO_STEPS = 2 * STEP_TIME + 0.12  # the least in which both feet can change over

_SAME = 0.0004  # metres, of a foot that needs no step
_LEVER = 0.1  # metres that a radian of its turn counts for
_LIFT = (0.018, 0.055)  # of the shortest step and of a long one
_LONG_STEP = 0.35
_MOST_TRIED = 200  # frames on which a step might begin
_REACH = 0.42  # metres from under the hips, beyond which a planted foot drags them down
_SHIFT = 0.45  # the share of the way to the standing foot that the pelvis goes during a step of the join's own
_SHIFTING = 0.22  # seconds of radius
# The cost of a second of each, against one in which a foot is lifted that both motions have down.
_UNBORNE = 4.0  # the other foot is up too
_STRAINED = 60.0  # a planted foot is a metre beyond `_REACH`
_ASTRAY = 0.5  # the step is off the middle of the fade


def joined_on_foot(before: Motion, after: Motion, share: Reals) -> Motion:
    """Both have the same frames, which take `TWO_STEPS` or more. `share` takes the body from the one to the other.

    It begins in the pose of `before` and ends in that of `after`, and has the contacts that are left.
    """
    motion = _cross_faded(before, after, share)
    size = motion.body.size
    step = float(motion.times[1] - motion.times[0])
    count = len(motion.times)
    width = min(max(round(STEP_TIME * motion.body.tempo / step), 2), max((count - 3) // 2, 1))
    paths = [[FootPath.of(each, side) for each in (before, after)] for side in (0, 1)]
    down = np.array([down_of(before), down_of(after)])
    apart = np.array([_apart(old, new, size) for old, new in paths])
    firsts = _lifting(motion, paths, down, apart, share, width)

    feet = []
    contacts = []
    shift = np.zeros((count, 3))
    for side, (first, (old, new)) in enumerate(zip(firsts, paths, strict=True)):
        along = ramp((np.arange(count) - first) / width)
        over = slice(first, first + width + 1)
        is_needed = apart[side, over].max() > _SAME
        foot = _mixed(RollingFoot(motion.body, side), old, new, ease(along))
        # In the air it keeps its place under the hips, which go with neither motion.
        astray = (motion.pelvis - mix(before.pelvis, after.pelvis, ease(along)[:, None])) * [1, 1, 0]
        foot = foot._replace(ankle=foot.ankle + is_needed * np.sin(np.pi * along)[:, None] ** 2 * astray)
        own_rise = foot.ankle[first + width // 2, 2] - foot.ankle[[first, first + width], 2].mean()
        rise = is_needed * max(mix(*_LIFT, ramp(apart[side, over].max() / _LONG_STEP)) * size - own_rise, 0.0)
        feet.append(foot._replace(ankle=foot.ankle + (rise * np.sin(np.pi * along) ** 2)[:, None] * UP))
        lift, land = motion.times[[first, first + width]]
        contacts += _contacts(before, after, f"foot.{SIDES[side]}", lift, land, is_needed)
        stepping = is_needed * (along > 0) * (along < 1) * down[:, :, over].mean() ** 4
        has_changed = (np.arange(count) > firsts[1 - side])[:, None]
        standing = np.where(has_changed, paths[1 - side][1].ankle, paths[1 - side][0].ankle)
        shift += stepping[:, None] * (standing - motion.pelvis)
    across = quaternion.rotate(quaternion.about(UP, motion.heading), LEFT)
    sway = _SHIFT * blur((shift * across).sum(1), round(_SHIFTING / step) + 1)
    inside = ease(np.minimum(np.arange(count), np.arange(count)[::-1]) * step / _SHIFTING)
    motion = replace(
        motion,
        pelvis=motion.pelvis + (sway * inside)[:, None] * across,
        contacts=tuple(sorted(contacts, key=lambda each: each.start)),
    )
    return reached(motion, feet, inside)


def _apart(old: FootPath, new: FootPath, size: float) -> Reals:
    return length(old.ankle - new.ankle) / size + _LEVER * quaternion.apart(old.rotation, new.rotation)


def _cross_faded(before: Motion, after: Motion, share: Reals) -> Motion:
    """The pelvis fades from one speed to the other, or it would have to catch up with a motion that is under way."""
    speeds = mix(np.diff(before.pelvis, axis=0), np.diff(after.pelvis, axis=0), ((share[1:] + share[:-1]) / 2)[:, None])
    pelvis = before.pelvis[0] + running_total(speeds)
    return replace(mixed(before, after, share), pelvis=pelvis + share[:, None] * (after.pelvis[-1] - pelvis[-1]))


def _mixed(foot: RollingFoot, old: FootPath, new: FootPath, share: Reals) -> FootPath:
    """The sole's height is mixed, and not the ankle's, or a foot that pitches would cut through the ground."""
    turns = (quaternion.slerp(a, b, share) for a, b in zip(old[1:], new[1:], strict=True))
    path = FootPath(mix(old.ankle, new.ankle, share[:, None]), *turns)
    rise = mix(foot.height(old), foot.height(new), share) - foot.height(path)
    return path._replace(ankle=path.ankle + rise[:, None] * UP)


def _lifting(
    motion: Motion, paths: list[list[FootPath]], down: Mask, apart: Reals, share: Reals, width: int
) -> list[int]:
    """The frame on which each foot begins to change over, which takes `width` frames: the cheapest of all pairs."""
    count = len(motion.times)
    size = motion.body.size
    every = max(count // _MOST_TRIED, 1)
    firsts = np.arange(min(1, count - width - 1), max(count - width - 1, 2), every)[: max(count - width - 1, 1)]

    def summed(cost: Reals, start: Indices | int, stop: Indices | int) -> Reals:
        total = running_total(cost)
        return total[stop] - total[start]

    costs = []
    needed = []
    for side, (old, new) in enumerate(paths):
        legs: Reals = np.array([old.ankle, new.ankle]) - motion.pelvis
        away = np.hypot(legs[..., 0], legs[..., 1]) / size
        strains = np.maximum(away - _REACH, 0)
        lifted = down[:, side].mean(0) + _UNBORNE * (1 - down[:, 1 - side].mean(0)) + _ASTRAY * np.abs(share - 0.5)
        strain = summed(strains[0], 0, firsts + width // 3) + summed(strains[1], firsts + width - width // 3, count)
        costs.append(summed(lifted, firsts, firsts + width) + _STRAINED * strain)
        needed.append(apart[side].max() > _SAME)
    together = np.maximum(width + 1 - np.abs(firsts[:, None] - firsts), 0) * all(needed)
    left, right = np.unravel_index((costs[0][:, None] + costs[1] + 2 * _UNBORNE * together).argmin(), together.shape)
    return [int(firsts[left]), int(firsts[right])]


def _contacts(before: Motion, after: Motion, limb: str, lift: float, land: float, steps: bool) -> list[Contact]:
    """A foot that needs no step stays down."""
    lift, land = (float(lift), float(land)) if steps else (float(land), float(land))
    start, end = before.times[[0, -1]].tolist()
    old = (each for each in before.contacts if each.limb == limb and each.start < lift and each.end >= start)
    new = (each for each in after.contacts if each.limb == limb and each.end > land and each.start <= end)
    return [
        *(replace(each, end=min(each.end, lift)) for each in old),
        *(replace(each, start=max(each.start, land), step=each.step * (each.start >= land)) for each in new),
    ]
