"""Clips that lead from one loop to another, and meet both exactly."""

import math
from dataclasses import replace

import numpy as np

from ..analysis.clip import Clip
from ..analysis.weight import Weight
from ..body.body import SIDES
from ..job.job import Command
from ..maths.arrays import Reals, length
from ..maths.signals import ease, mix
from ..motion import Contact, Motion
from ..motion.editing import moved
from .editing import arrive, blend, contacts_of, cut
from .joins import NEAR, ending_as
from .loops import SteadyGait
from .takes import CUE, Take

REST = 0.6  # seconds from the last landing to the plain stand
_CLOSE = 0.06  # in place of `NEAR`, for a character that is in no hurry
_EARLY = 0.4, 1.0  # seconds before a command is done, from which a clip may end: with ordinary effort, and all-out
_LEAD_IN = 0.1  # seconds
_TURNING = 300.0  # degrees for each second by which an angled start turns before it walks
_EAGER, _SHIFTING = 1.6, 0.6  # the haste with which it sets out at full effort, and the seconds in which that is gone
_HASTES = (0.5, 0.3, 0.15)
_UNSUPPORTED = 0.1, 0.12  # body weights: with ordinary effort, and all-out
_HARDEST = {"shin": 70.0, "foot": 100.0}  # metres a second squared: about those of people who run


def start(standing: Take, cycle: SteadyGait) -> Motion:
    commands = (replace(command, at=CUE) for command in cycle.take.job.commands or ())
    return _into_loop(replace(standing, beat=cycle.take.beat).then(*commands), CUE, cycle, 0.0)


def angled_start(standing: Take, cycle: SteadyGait, degrees: float) -> Motion:
    """It turns as it sets off."""
    (onward,) = cycle.take.job.commands or ()
    turning = (
        Command("turn", at=CUE, by=degrees),
        replace(onward, at=CUE + abs(degrees) / _TURNING * standing.body.tempo),
    )
    return _into_loop(replace(standing, beat=cycle.take.beat).then(*turning), CUE, cycle, degrees)


def corner(cycle: SteadyGait, frame: int, degrees: float) -> Motion:
    """From this frame of the loop, and into the loop again."""
    cue = cycle.start + frame / cycle.take.fps
    return _from_loop(
        _into_loop(cycle.take.then(Command("turn", at=cue, by=degrees)), cue, cycle, degrees), cycle, frame
    )


def change(before: SteadyGait, after: SteadyGait) -> Motion:
    """From the start of one loop to the start of another, in its own rhythm."""
    (onward,) = after.take.job.commands or ()
    free = SteadyGait(replace(before.take, beat=None))
    take = free.take.then(replace(onward, at=free.start))
    clip = _into_loop(take, free.start, after, 0.0)
    own, wanted = (
        next(each.position for each in motion.contacts if _lands(each, "L")) for motion in (clip, before.loop)
    )
    return _from_loop(moved(clip, 0.0, np.subtract(wanted, own)), before, 0, 2 * _LEAD_IN)


def stop(standing: Take, cycle: SteadyGait, frame: int) -> Motion:
    """From this frame of the loop."""
    cue = cycle.start + frame / standing.fps
    return _from_loop(_into_stand(cycle.take.then(Command("stop", at=cue)), cue, standing, 0.0), cycle, frame)


def turn(standing: Take, degrees: float) -> Motion:
    return _into_stand(standing.then(Command("turn", at=CUE, by=degrees)), CUE, standing, degrees)


def pivot(cycle: SteadyGait, frame: int, degrees: float) -> Motion:
    """Brake, turn about and set off again, each overlapping the next, so that it returns the way it came."""
    cue, (onward,) = cycle.start + frame / cycle.take.fps, cycle.take.job.commands or ()
    braking = cycle.take.then(Command("stop", at=cue))
    turning = max(braking.done - 1.1 * braking.body.tempo, cue + 0.05)
    take = braking.then(Command("turn", at=turning, by=degrees), replace(onward, at=turning + 1.3 * braking.body.tempo))
    return _from_loop(_into_loop(take, cue, cycle, degrees), cycle, frame)


def landing_frame(loop: Motion, side: str) -> int:
    return next(int(np.abs(loop.times - each.start).argmin()) for each in loop.contacts if _lands(each, side))


def _lands(contact: Contact, side: str) -> bool:
    return contact.limb == f"foot.{side}" and (side == "L" or contact.start > 0)


def _from_loop(clip: Motion, cycle: SteadyGait, frame: int, seconds: float = _LEAD_IN) -> Motion:
    loop = cycle.loop
    frames = np.minimum(frame + np.arange(len(clip.times)), len(loop.times) - 1)
    return blend(clip, cut(loop, frames, cycle.take.fps), 1 - ease(clip.times / seconds))


def _into_loop(take: Take, cue: float, cycle: SteadyGait, degrees: float) -> Motion:
    """It ends on the first landing of the left foot by which the gait is all but the loop's."""
    loop = cycle.loop
    earliest = take.done - float(mix(*_EARLY, take.urgency)) * take.body.tempo
    landings = take.landings(take.done + 6 * loop.times[-1])
    for landing in (time for time in landings if time > max(earliest, cue + _LEAD_IN)):
        clip = _hastened(take, cue, landing) if degrees else take.frames(_eager(take, take.times(cue, landing)))
        goal = ending_as(clip, loop, len(loop.times) - 1, math.radians(degrees))
        since = max(_last_lift(motion, side) for motion in (clip, goal) for side in SIDES)
        if (
            length(clip.positions - goal.positions)[clip.times >= since].max()
            < mix(_CLOSE, NEAR, take.urgency) * take.body.leg
        ):
            break
    return arrive(clip, goal, since)


def _into_stand(take: Take, cue: float, standing: Take, degrees: float) -> Motion:
    stood = max(time for side in SIDES for time in take.landings(take.done + 1, f"foot.{side}"))
    end = stood + REST * take.body.tempo
    clip = _hastened(take, cue, end) if degrees else take.clip(cue, end)
    goal = ending_as(clip, standing.clip(0.0, CUE), 0, math.radians(degrees))
    return arrive(clip, goal, max(contact.start for contact in clip.contacts))


def _hastened(take: Take, start: float, end: float) -> Motion:
    """A player wants a turn done sooner than people take one, so it is as quick as knees, ankles and weight allow."""
    joints = [take.body.index(segment, side) for segment in _HARDEST for side in SIDES]
    for haste in _HASTES:
        clip = take.frames(_eager(take, take.times(start, end, haste)))
        peaks = length(np.diff(clip.positions[:, joints], 2, axis=0)).max(0) * take.fps**2
        is_bearable = (peaks <= np.repeat(list(_HARDEST.values()), len(SIDES))).all()
        if is_bearable and not Weight(Clip.of(clip)).excess(float(mix(*_UNSUPPORTED, take.urgency))):
            return clip
    return take.frames(_eager(take, take.times(start, end)))


def _eager(take: Take, times: Reals) -> Reals:
    """With effort, a standing body is quicker to shift its weight before the first step, as a player expects."""
    if times[0] != CUE or not take.urgency:
        return times
    rates = 1 + _EAGER * take.urgency * (1 - ease((times[1:] - CUE) / (_SHIFTING * take.body.tempo)))
    frames = np.append(0.0, np.cumsum(1 / rates))
    return np.interp(np.linspace(0, frames[-1], round(frames[-1]) + 1), frames, times)


def _last_lift(motion: Motion, side: str) -> float:
    """When a foot left for its last foothold."""
    contacts = contacts_of(motion, f"foot.{side}")
    return contacts[-2].end if len(contacts) > 1 else 0.0
