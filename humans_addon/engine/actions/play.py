"""The user's own action among the commands: the character stops, steps into it, plays it, and steps out."""

import math
from dataclasses import replace

import numpy as np

from ..analysis.clip import Clip
from ..errors import JobError
from ..job.job import Command
from ..maths import quaternion
from ..maths.arrays import UP, Reals, length
from ..maths.plane import flattened
from ..maths.signals import ease, ramp
from ..motion import Motion
from ..motion.editing import delayed, merged, moved, sampled, within
from ..repair.joins import TWO_STEPS, joined_on_foot
from ..repair.legs import reached
from ..repair.mending import FEWEST_FRAMES, from_origin, repair
from ..repair.roll import FootPath
from ..repair.terrain import down_of, set_down
from .action import Action, State
from .locomotion.action import Locomotion
from .recorded import Recorded

_RATE = 60.0  # frames a second, unless the job has a rate of its own that will do
_LEAST_RATE = 20.0
_COASTING = 0.35  # seconds in which the speed at either end of an action dies away beyond it
_RISING = 1.2  # seconds more for a join, for each leg length by which the hips are lower than standing ones
_INSTANT = 1e-6
_NO_TURN = math.radians(25)  # an action that turns the body by less is not meant to
_STANDING_HIPS = 0.8  # legs
_HELD = 1.0, 0.5  # seconds for which a pose is: usually, and at least
_UNDER_WAY = 0.3  # of its mean speed, at either end of a loop that is a cycle


def plan_play(walk: Locomotion, command: Command) -> tuple[list[Action], Locomotion]:
    context = walk.context
    # On the job's own frames, the feet are exactly where they were planted.
    fps = context.job.fps if (context.job.fps or 0) >= _LEAST_RATE else None
    fps = fps or _RATE
    own, lead, tail = _with_margins(_clip(walk, command), command.seconds, fps)
    last = len(own.times) - 1 - tail
    walk.restyle(command)
    walk.step_up(None)
    start = math.ceil(max(walk.done, walk.time) * fps) / fps
    place, heading = walk.halt()
    walk.occupy(start, start + own.times[lead])

    # Under way, the join covers half of what the action itself would.
    own = moved(own, 0.0, -(own.travel[0] + own.travel[lead]) / 2 * [1, 1, 0])
    own = delayed(moved(own, heading, place), start)
    if not context.ground.level:
        own = set_down(own, context.ground, fps)
    times = own.times
    entering = joined_on_foot(walk.fork().sample(times[: lead + 1], start), _frames(own, 0, lead), _fade(lead))
    walk.end = start

    turn = float(own.heading[last] - own.heading[lead])
    state = State(
        float(times[last]),
        _resting_place(walk, own, last),
        heading + turn * (abs(turn) > _NO_TURN),
        walk.plan.gait,
        walk.steps_by(start),
        float(times[-1]),
    )
    after = walk.resumed(state)
    after.occupy(state.busy_until, state.busy_until)
    leaving = joined_on_foot(
        _frames(own, last, last + tail), after.fork().sample(times[last:], state.time), _fade(tail)
    )
    parts = ("walk", entering), ("play", _frames(own, lead, last)), ("walk", leaving)
    return [walk, *(Recorded(name, _as_an_action(motion)) for name, motion in parts)], after


def _clip(walk: Locomotion, command: Command) -> Clip:
    poses = walk.context.stage.world.actions.get(command.action or "")
    if poses is None:
        raise JobError(f'there is no action "{command.action}" to play; name one of the file\'s')
    return Clip(walk.context.body, poses.fps, np.arange(len(poses.positions)), poses.positions, poses.rotations)


def _with_margins(clip: Clip, seconds: float | None, fps: float) -> tuple[Motion, int, int]:
    """The action repaired, at the origin, and the numbers of frames that it has before and after it for the joins.

    A loop goes on through those, and any other action rests in its first and its last pose.
    """
    body = clip.body
    if len(clip) < FEWEST_FRAMES:  # a pose is held
        frames = np.zeros(round(clip.fps * max(seconds or _HELD[0], _HELD[1])) + FEWEST_FRAMES, int)
        clip = replace(
            clip, frames=np.arange(len(frames)), positions=clip.positions[frames], rotations=clip.rotations[frames]
        )
    heights = clip.positions[[0, -1], 0, 2] - clip.positions[[0, -1], :, 2].min(1)
    joins = TWO_STEPS + _RISING * np.maximum(_STANDING_HIPS - heights / body.leg, 0)
    lead, tail = (math.ceil(fps * body.tempo * each) + 3 for each in joins)
    if clip.period and _is_under_way(clip):
        lap = max(round(clip.period / clip.fps * fps), FEWEST_FRAMES)
        count, spare = max(round(seconds * fps), 1) if seconds else lap, math.ceil(lead / lap) * lap
        laps = repair(clip, fps=fps, seconds=(spare + count + tail) / fps).motion
        own = _frames(laps, spare - lead, spare + count + tail)
    else:
        own = repair(clip, fps=fps, seconds=seconds).motion
        held = max(round((seconds or 0) * fps) + 1 - len(own.times), 0)
        own = _rested(own, lead, held + tail, fps)
    floor = next((each.position[2] for each in own.contacts), 0.0)
    return delayed(moved(from_origin(own, lead), 0.0, -floor * UP), -float(own.times[0])), lead, tail


def _is_under_way(loop: Clip) -> bool:
    """As its lap begins. A punch ends as it began, but is no cycle to come in on."""
    steps = quaternion.apart(loop.rotations[:-1], loop.rotations[1:]).mean(1)
    return bool(min(steps[0], steps[-1]) > _UNDER_WAY * steps.mean())


def _rested(motion: Motion, before: int, after: int, fps: float) -> Motion:
    """With so many frames more at either end, in which the body coasts to rest over the feet that are down."""
    count = len(motion.times)
    frames = np.arange(-before, count + after)
    edge = frames.clip(0, count - 1)
    away = np.abs(frames - edge)
    coasted = (_COASTING * fps / 3 * (1 - (1 - ramp(away / (_COASTING * fps))) ** 3))[:, None]
    still, inner = sampled(motion, edge), sampled(motion, np.where(frames < 0, 1, count - 2))
    turns = quaternion.to_vector(quaternion.relative(inner.local, still.local)) * coasted[..., None]
    first, last = motion.times[[0, -1]]
    contacts = (
        replace(
            each,
            start=each.start - before / fps * (each.start <= first),
            end=each.end + after / fps * (each.end >= last - _INSTANT),
        )
        for each in motion.contacts
    )
    rested = replace(
        still,
        times=frames / fps,
        pelvis=still.pelvis + coasted * (still.pelvis - inner.pelvis),
        local=quaternion.multiply(still.local, quaternion.from_vector(turns)),
        contacts=tuple(contacts),
    )
    feet = [FootPath.of(still, side) for side in (0, 1)]
    for side, (foot, down) in enumerate(zip(feet, down_of(rested), strict=True)):
        swing = (foot.ankle - FootPath.of(inner, side).ankle) * [1, 1, 0] * ~down[:, None]
        feet[side] = foot._replace(ankle=foot.ankle + coasted * swing)
    return reached(rested, feet, 1.0 * (away > 0))


def _frames(motion: Motion, first: int, last: int) -> Motion:
    part = sampled(motion, np.arange(first, last + 1))
    since = float(part.times[0])
    contacts = (replace(each, start=max(each.start, since)) for each in part.contacts if each.end > since - _INSTANT)
    return within(replace(part, contacts=tuple(contacts)), since - _INSTANT)


def _fade(frames: int) -> Reals:
    return ease(np.linspace(0, 1, frames + 1))


def _resting_place(walk: Locomotion, own: Motion, last: int) -> Reals:
    """Where the character stands afterwards: between its feet, and further on if it is under way."""
    feet = own.positions[last:, own.body.limb_joints[2:, 2]].mean(1)
    place = (own.travel[last] + own.travel[-1]) / 2 if length(own.travel[-1] - own.travel[last]) > 0 else feet[0]
    lowest = min(
        (each.position[2] for each in own.contacts if each.end >= own.times[last]), default=own.travel[last, 2]
    )
    ground = walk.context.ground
    height = lowest if ground.level else np.nan_to_num(ground.heights(flattened(place[None]), lowest), nan=lowest)[0]
    return place * [1, 1, 0] + height * UP


def _as_an_action(motion: Motion) -> Motion:
    """The gait's signals are at rest in it."""
    still = np.zeros(len(motion.times))
    return replace(motion, phase=still, running=still, landings=(), events=(), contacts=merged(motion.contacts))
