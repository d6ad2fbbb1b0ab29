"""The steps of keying: pose, draft, check, complete, and take the place of the last bake."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...engine.body.body import SIDES
from ...engine.errors import RigError
from ...engine.job.job import Job
from ...engine.maths.arrays import Array
from ...engine.motion import Motion
from ..actions import ownership
from ..own import REST, at_start, keeps_own
from ..rig.character import Character, follower_notices
from ..state import change, evaluable
from ..steps import Steps, finish
from .action import Channels, Draft, fill
from .blend import Blended, blend, poser_among_own
from .channels import bone_channels, object_channels
from .check import check_keys, frames_to_check, parent_notices
from .moves import Poser, rebased
from .parts import leg_bones
from .plain import plain_poses
from .reduce import reducer, thinned
from .rigify import UPPER_SWITCHES, control_poses, switches
from .takeover import Takeover, remove_strips, take_over

_BENEATH = "The bake is a strip beneath your additive layers, since an active action would cover them."


@dataclass(frozen=True)
class Written:
    action: Any
    notices: tuple[str, ...]


def write_motion(character: Character, motion: Motion, frame_start: int, fps: float, travel: str) -> Any:
    """The whole body as the active action, at once. The user's scene is not evaluated."""
    return finish(key_motion(character, motion, frame_start, fps, Job(travel=travel))).action


def key_motion(character: Character, motion: Motion, frame_start: int, fps: float, job: Job) -> Steps[Written]:
    """Key `motion` from `frame_start` as the job asks, in a new action that replaces our last one. All or nothing."""
    armature, motion = character.armature, rebased(motion, character.body.placement)
    frames = np.round(frame_start + motion.times * fps, 6)
    now = _place(armature)
    with _at_start(character, job, frame_start, fps):
        start, (poser, blended) = _place(armature), _posed(character, motion, frames, fps, job)
        choose_keys = reducer(poser, blended.channels) if job.reduce_keys else None
        channels = blended.channels if choose_keys else thinned(poser, blended.channels)
    if choose_keys:
        channels = yield from choose_keys
    yield None
    with ExitStack() as undo:
        # Blender copies an action to play it, so it is checked while it is still small.
        action, picked = _new_action(undo), frames_to_check(character, motion, job)
        draft = Draft(action, armature, channels, frames, np.union1d(picked, [0, len(frames) - 1]))
        yield None
        with _at_start(character, job, frame_start, fps):
            check_keys(character, motion, action, frames, picked, fps, job)
            carried = parent_notices(armature, frames, fps)
        yield from draft.complete()
        if hold := _new_action(undo) if blended.held else None:
            fill(hold, armature, blended.held, frames[[0, -1]])
        with evaluable(armature):
            _check_unchanged(character)
            for name in (name for name in start if start[name] != now[name]):
                change(undo, armature, name, start[name])
            taken = take_over(undo, armature, action, hold, job)
        undo.pop_all()
    _adopt(armature, action, hold, taken, start if any(not item.bone for item in channels) else {})
    moved = taken.role == ownership.STRIP and job.output != "strip"
    return Written(action, blended.notices + carried + follower_notices(character) + (_BENEATH,) * moved)


@contextmanager
def _at_start(character: Character, job: Job, frame: int, fps: float) -> Iterator[None]:
    with evaluable(character.armature), at_start(character.armature, job, frame, fps), ExitStack() as undo:
        _check_unchanged(character)
        ownership.return_to_start(undo, character.armature)
        yield


def _place(armature: Any) -> dict[str, list[float]]:
    return {name: list(getattr(armature, name)) for name in REST}


def _posed(character: Character, motion: Motion, frames: Array, fps: float, job: Job) -> tuple[Poser, Blended]:
    if not keeps_own(job):
        poser = Poser(character, motion, job.travel)
        return poser, Blended(_channels(poser, job), [])
    poser = poser_among_own(character, motion, frames, fps, job)
    return poser, blend(poser, _channels(poser, job), frames, fps, job)


def _channels(poser: Poser, job: Job) -> list[Channels]:
    bones, controlled = poser.character.armature.pose.bones, poser.character.mapping.controls is not None
    poses = control_poses(poser) if controlled else plain_poses(poser)
    settings = list(switches(poser)) if controlled else []
    if job.parts == "legs":
        legs = {name for side in SIDES for name in leg_bones(poser, side)}
        poses = {name: pose for name, pose in poses.items() if name in legs}
        settings = [switch for switch in settings if switch.bone.name in legs and switch.name not in UPPER_SWITCHES]
    channels = [item for name, pose in poses.items() for item in bone_channels(bones[name], pose)]
    return [*channels, *(switch.channels for switch in settings), *object_channels(poser, keeps_own(job))]


def _new_action(undo: ExitStack) -> Any:
    action = bpy.data.actions.new("Humans")
    undo.callback(bpy.data.actions.remove, action)
    action.use_fake_user = True
    return action


def _adopt(armature: Any, action: Any, hold: Any, taken: Takeover, start: dict[str, list[float]]) -> None:
    remove_strips(armature, taken.earlier)
    for old in taken.earlier:
        bpy.data.actions.remove(old)
    action.name = f"Humans {armature.name}"
    ownership.mark(action, armature, taken.role, start, taken.displaced)
    if hold is not None:
        hold.name = f"Humans hold {armature.name}"
        ownership.mark_hold(hold, armature, action)


def _check_unchanged(character: Character) -> None:
    """The interface goes on between the steps of a bake."""
    if set(character.armature.data.bones.keys()) != set(character.skeleton.names):
        raise RigError(f"The bones of '{character.armature.name}' changed while it was being baked. Bake again.")
