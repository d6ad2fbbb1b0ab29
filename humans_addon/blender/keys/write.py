"""The steps of keying: pose, draft, check, complete, and take the place of the last bake."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...engine.errors import RigError
from ...engine.job.job import Job
from ...engine.maths.arrays import Indices, Reals
from ...engine.motion import Motion
from ..actions import base, ownership
from ..actions.writing import Channels, Draft, fill
from ..bulk import REST
from ..own import at_start, keeps_own
from ..rig.character import Character
from ..state import change, evaluable
from ..steps import Steps, finish
from .blend import Blended, blend, poser_among_own
from .channels import channels_of, size_notices
from .check import check_keys, frames_to_check, parent_notices, pinned_notices, precision_notices, refusal
from .keys import Keys, UnfitError
from .moves import Poser, rebased
from .reduce import on_few_keys, reducer, thinned
from .takeover import Takeover, keep_placing, remove_strips, take_over
from .ways import ways_to_key

_BENEATH = "The bake is a strip beneath your additive layers, since an active action would cover them."
EDITED = "You had edited the keys of the last bake. They are kept in the action '{}', which no longer plays."


@dataclass(frozen=True)
class Written:
    action: Any
    notices: tuple[str, ...]


def write_motion(character: Character, motion: Motion, frame_start: int, fps: float, travel: str) -> Any:
    """The whole body as the active action, at once. The user's scene is not evaluated."""
    return finish(key_motion(character, motion, frame_start, fps, Job(travel=travel))).action


def key_motion(
    character: Character,
    motion: Motion,
    frame_start: int,
    fps: float,
    job: Job,
    others: Sequence[Channels] = (),
    is_twin: bool = False,
) -> Steps[Written]:
    """Key `motion` from `frame_start` as the job asks, in a new action that replaces our last one. All or nothing.

    The action gets the `others` too, wherever the motion leaves their bones alone. A twin is a linked duplicate of a
    character that has just been keyed.
    """
    motion = rebased(motion, character.body.placement)
    motion, pelvis_keys = on_few_keys(motion) if job.reduce_keys else (motion, None)
    frames = np.round(frame_start + motion.times * fps, 6)
    with _at_start(character, job, frame_start, fps):
        among_own = keeps_own(job) and poser_among_own(character, motion, frames, fps, job)
        poser = among_own or Poser(character, motion, job.travel)
    failures: list[str] = []
    keys = Keys({}, {})
    for way in ways_to_key(character, job, failures):
        try:
            keys = yield from _each_step_evaluable(way(poser), character)
            return (yield from _write(poser, keys, frames, fps, job, others, pelvis_keys, is_twin))
        except UnfitError as failure:
            failures.append(str(failure))
    raise refusal(character, keys, failures[-1])


def _write(
    poser: Poser,
    keys: Keys,
    frames: Reals,
    fps: float,
    job: Job,
    others: Sequence[Channels],
    pelvis_keys: Indices | None,
    is_twin: bool,
) -> Steps[Written]:
    character = poser.character
    motion = poser.motion
    armature = character.armature
    frame_start = round(frames[0])
    now = _place(armature)
    with _at_start(character, job, frame_start, fps):
        start = _place(armature)
        channels = channels_of(poser, keys, job, others)
        blended = blend(poser, keys, channels, frames, fps, job) if keeps_own(job) else Blended(channels, [])
        choose_keys = None if pelvis_keys is None else reducer(poser, keys, blended.channels, pelvis_keys)
        channels = blended.channels if choose_keys else thinned(poser, keys, blended.channels)
        mechanism = [setting.path for setting in keys.settings if setting.is_mechanism]
        before = base.values_to_keep(armature, [] if keeps_own(job) else channels, mechanism)
    if choose_keys:
        channels = yield from choose_keys
    yield None
    with ExitStack() as undo:
        # Blender copies an action to play it, so it is checked while it is still small.
        action = _new_action(undo)
        picked = frames_to_check(character, keys, motion, job, is_twin)
        draft = Draft(action, armature, channels, frames, np.union1d(picked, [0, len(frames) - 1]))
        yield None
        with _at_start(character, job, frame_start, fps):
            check_keys(character, keys, motion, action, frames, picked, fps, job)
            carried = parent_notices(armature, frames, fps)
        yield from draft.complete()
        if hold := _new_action(undo) if blended.held else None:
            fill(hold, armature, blended.held, frames[[0, -1]])
        with evaluable(armature):
            _check_unchanged(character)
            for name in (name for name in start if start[name] != now[name]):
                change(undo, armature, name, start[name])
            taken = take_over(undo, armature, action, hold, job)
            taken.earlier.extend(base.keep(undo, armature, before))
        undo.pop_all()
    edited = _adopt(armature, action, hold, taken, start if any(item.path in REST for item in channels) else {})
    ownership.mark_stature(action, character.stature.sizes, character.stature.heels)
    ownership.mark_keys(action, draft.checksum)
    moved = taken.role == ownership.STRIP and job.output != "strip"
    notices = (*keys.notices, *size_notices(character, keys), *pinned_notices(character), *blended.notices, *carried)
    notices += (*precision_notices(motion), *[_BENEATH] * moved, *(EDITED.format(each.name) for each in edited))
    return Written(action, notices)


def _each_step_evaluable(steps: Steps[Keys], character: Character) -> Steps[Keys]:
    """The user may enter Edit Mode, or hide the rig, between two steps."""
    with closing(steps):
        while True:
            with evaluable(character.armature):
                _check_unchanged(character)
                try:
                    next(steps)
                except StopIteration as end:
                    return end.value
            yield None


@contextmanager
def _at_start(character: Character, job: Job, frame: int, fps: float) -> Iterator[None]:
    with evaluable(character.armature), at_start(character.armature, job, frame, fps), ExitStack() as undo:
        _check_unchanged(character)
        ownership.return_to_start(undo, character.armature)
        yield


def _place(armature: Any) -> dict[str, list[float]]:
    return {name: list(getattr(armature, name)) for name in REST}


def _new_action(undo: ExitStack) -> Any:
    action = bpy.data.actions.new("Humans")
    undo.callback(bpy.data.actions.remove, action)
    action.use_fake_user = True
    return action


def _adopt(armature: Any, action: Any, hold: Any, taken: Takeover, start: dict[str, list[float]]) -> list[Any]:
    """Returns the earlier bakes that stay, since their keys were edited."""
    keep_placing(armature, taken.earlier, action)
    remove_strips(armature, taken.earlier)
    edited = ownership.discard(taken.earlier)
    base.adopt(armature)
    action.name = f"Humans {armature.name}"
    ownership.mark(action, armature, taken.role, start, taken.displaced)
    if hold is not None:
        hold.name = f"Humans hold {armature.name}"
        ownership.mark_hold(hold, armature, action)
    return edited


def _check_unchanged(character: Character) -> None:
    """The interface goes on between the steps of a bake."""
    if set(character.armature.data.bones.keys()) != character.real_bones:
        raise RigError(f"The bones of '{character.armature.name}' changed while it was being baked. Bake again.")
