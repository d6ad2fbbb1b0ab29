"""When each foot is down, and where the ground is: as reported, or else as the feet show it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..body.body import SIDES
from ..maths import quaternion
from ..maths.arrays import UP, Mask, Reals, length
from ..maths.signals import spans
from ..motion import Contact
from .clip import Clip
from .sole import SoleTrack
from .surfaces import sole_gaps

# Metres and seconds, on the standard leg.
PLANTED_SPEED = 0.3
SHORTEST_STANCE = 0.1
PLANTED_SHARE = 0.2  # of the body's speed, where that is more: a runner's planted foot is less still
AT_REST = 0.002  # m/s
SKATING_HEIGHT = 0.005
SHORTEST_SKATE = 0.15
RAISED = 0.08  # a still foot this far above another is on a step, or held in the air
OTHER_FLOOR = {True: 0.1, False: 0.005}  # feet that stand this far off the rest pose's floor have one of their own
_LEVEL = 1e-3  # reported contacts that spread less are on one floor
_FLOOR_PERCENTILE = 10  # of the soles' heights, where no foot is ever planted
# The ground under a clip that plays in place.
_FEWEST_STEPS = 4  # from frame to frame, that can show it
_LOW_PERCENTILE = 20  # of the feet's heights, up to which they are on it
_AS_LOW = 1e-4
_SLOWEST_BELT = 0.15  # m/s
_WITH_THE_BELT = 0.5  # of its speed, within which a foot drifts as it does
_AGREEING = 0.5  # the least share of the low feet that do
_MOST_TRAVEL = 0.2  # of its speed, for the body itself
_FLAT_PERCENTILE = 25  # of how fast those feet roll, up to which they give its speed


@dataclass(frozen=True, eq=False)
class Foot:
    sole: SoleTrack
    contacts: tuple[Contact, ...]  # those of two frames or more

    @property
    def down(self) -> Mask:
        return self.sole.clip.during(self.contacts)


@dataclass(frozen=True, eq=False)
class Footing:
    clip: Clip  # a clip that plays in place is here carried along, so that its ground stands still
    feet: tuple[Foot, ...]  # left, right
    in_place: bool = False
    floor: float | None = 0.0  # None: the ground is uneven

    def gaps(self, foot: Foot) -> Reals | None:
        """[frames] how far a sole is above the ground; None where that is uneven, and not known."""
        if self.clip.ground is not None:
            return sole_gaps(foot.sole, self.clip.ground)
        return None if self.floor is None else foot.sole.height - self.floor

    @cached_property
    def bearing(self) -> Mask:
        """[2, frames] where each foot bears weight. One that skids or is badly tracked does so before it is planted."""
        clip = self.clip
        down = np.array([foot.down for foot in self.feet])
        if clip.contacts or len(clip) < 2:
            return down
        for own, side in zip(down, SIDES, strict=True):
            joints = [*clip.body.chain("foot", side), *clip.body.chain("toe", side)]
            speed = length(np.gradient(clip.positions[:, joints], axis=0)).min(1) * clip.fps
            own |= speed < length(clip.velocity) / 2
        return down


def find_footing(clip: Clip) -> Footing:
    soles = [SoleTrack(clip, side) for side in SIDES]
    if clip.contacts:
        feet = tuple(_reported(sole) for sole in soles)
        heights = [contact.position[2] * clip.scale for foot in feet for contact in foot.contacts] or [0.0]
        return Footing(clip, feet, False, min(heights) if np.ptp(heights) < _LEVEL else None)
    if (belt := treadmill(soles)) is not None:
        clip = replace(clip.carried(-belt), ground=None)
        soles = [SoleTrack(clip, side) for side in SIDES]
    return _detected(clip, soles, in_place=belt is not None)


def _reported(sole: SoleTrack) -> Foot:
    own = sorted((each for each in sole.clip.contacts if each.limb == sole.limb), key=lambda each: each.start)
    spanned = ((contact, *sole.clip.span(contact)) for contact in own)
    return Foot(sole, tuple(contact for contact, first, last in spanned if last > first))


def _contact(sole: SoleTrack, span: tuple[int, int], ground: float) -> Contact:
    """Between two frames, on a ground whose height is for the standard leg."""
    clip = sole.clip
    middle = sum(span) // 2
    foot = clip.body.index("foot", sole.side)
    rotation = clip.rotations[middle, foot]
    x, y, _ = clip.positions[middle, foot] + quaternion.rotate(rotation, clip.body.balls[SIDES.index(sole.side)])
    start, end = clip.times[list(span)].tolist()
    yaw = float(quaternion.twist(rotation, UP))
    return Contact(sole.limb, start, end, (float(x), float(y), ground / clip.scale), yaw=yaw)


def treadmill(soles: list[SoleTrack], steps: slice = slice(None)) -> Reals | None:
    """The ground's velocity under a clip that plays in place: the body stays, and its lowest feet all drift one way."""
    clip = soles[0].clip
    strides = np.diff(clip.positions[:, 0], axis=0)[steps]
    if len(strides) < _FEWEST_STEPS:
        return None
    travel = length(strides.mean(0)) * clip.scale * clip.fps
    # A cartoon's swinging toes may go deeper than its planted sole. Its ankles then tell which foot is down.
    for tracks in ([sole.height for sole in soles], [clip.at("foot", sole.side)[:, 2] for sole in soles]):
        heights = np.array([np.maximum(track[1:], track[:-1])[steps] for track in tracks])
        low = heights <= np.percentile(heights, _LOW_PERCENTILE) + _AS_LOW
        drifts = np.array([sole.moves[steps] for sole in soles])[low] * [1, 1, 0] * clip.fps
        belt = np.median(drifts, axis=0)
        agree = length(drifts - belt) < _WITH_THE_BELT * length(belt)
        if length(belt) >= _SLOWEST_BELT and agree.mean() >= _AGREEING and travel <= _MOST_TRAVEL * length(belt):
            rolls = np.array([sole.roll[steps] for sole in soles])[low][agree]  # a rolling foot hides some of the drift
            return np.median(drifts[agree][rolls <= np.percentile(rolls, _FLAT_PERCENTILE)], axis=0) / clip.scale
    return None


def _detected(clip: Clip, soles: list[SoleTrack], in_place: bool) -> Footing:
    limit = np.maximum(PLANTED_SPEED, PLANTED_SHARE * length(clip.velocity[1:]) * clip.scale)
    slow = [length(sole.moves) * clip.fps < limit for sole in soles]
    planted = [_planted(soles[own], slow[own], soles[1 - own], slow[1 - own]) for own in (0, 1)]
    levels = [_level(sole, span) for sole, own in zip(soles, planted, strict=True) for span in spans(own)]
    level = float(np.median(levels) if levels else np.percentile([sole.height for sole in soles], _FLOOR_PERCENTILE))
    if levels and np.ptp(levels) > RAISED:
        uneven = [
            Foot(sole, tuple(_contact(sole, span, _level(sole, span)) for span in spans(own)))
            for sole, own in zip(soles, planted, strict=True)
        ]
        return Footing(clip, tuple(uneven), in_place, None)
    floor = level if abs(level) > OTHER_FLOOR[clip.skinned] else 0.0
    feet = [
        Foot(sole, tuple(_contact(sole, span, floor) for span in spans(own | _skating(sole, own, level))))
        for sole, own in zip(soles, planted, strict=True)
    ]
    return Footing(clip, tuple(feet), in_place, floor)


def _level(sole: SoleTrack, span: tuple[int, int]) -> float:
    return float(np.median(sole.height[span[0] : span[1] + 1]))


def _planted(sole: SoleTrack, slow: Mask, other: SoleTrack, other_slow: Mask) -> Mask:
    """[steps] where a foot is still for long enough, unless the other foot bears the body far below it."""
    planted = np.zeros_like(slow)
    for first, last in spans(slow):
        above = sole.height[first:last] - other.height[first:last]
        held_up = other_slow[first:last].all() and above.min() > RAISED
        if last - first >= SHORTEST_STANCE * sole.clip.fps - 1e-6 and not held_up:
            planted[slice(*_touching(sole, first, last))] = True
    for (_, first), (last, _) in pairwise(spans(planted)):  # too short for a step: a slip within one stance
        planted[first:last] = last - first < SHORTEST_SKATE * sole.clip.fps
    return planted


def _touching(sole: SoleTrack, first: int, last: int) -> tuple[int, int]:
    """A foot is already slow as it comes down, and still slow as it lifts. That is no slide."""
    speed = length(sole.moves[first:last]) * sole.clip.fps
    height = sole.height[first : last + 1]

    def in_the_air(speed: Reals, height: Reals) -> int:
        settling = (speed[:-1] > np.maximum(speed[1:], AT_REST)) & (height[:-2] > height[1:-1])
        settling[:1] |= (speed[:1] > AT_REST) & (speed[1:2] < AT_REST)  # downhill a foot leaves without rising
        return min(int(np.append(settling, False).argmin()), len(speed) // 3)

    return first + in_the_air(speed, height), last - in_the_air(speed[::-1], height[::-1])


def _skating(sole: SoleTrack, planted: Mask, level: float) -> Mask:
    """[steps] where a foot stays on the ground but moves too fast to count as planted: the worst slides of all."""
    near = np.abs(sole.height - level) < SKATING_HEIGHT
    skating = np.zeros_like(planted)
    for first, last in spans(near[1:] & near[:-1] & ~planted):
        skating[first:last] = last - first >= SHORTEST_SKATE * sole.clip.fps
    return skating
