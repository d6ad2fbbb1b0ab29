"""The user's own animation, which a bake sets out from and blends with. A copy of the armature plays it aside."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..engine.body.body import SIDES, Body
from ..engine.job.job import Job
from ..engine.maths import quaternion
from ..engine.maths.arrays import FORWARD, UP, Reals, length
from ..engine.maths.plane import flat
from .actions import layers, ownership
from .actions.curves import animated_paths
from .bulk import REST
from .rig.character import Character
from .scene import LAST_FRAME, aside, current_scene, keeping_frame, lineage
from .state import change, update

# An idle shifts and turns the body by less than this, without meaning to take it anywhere.
_SWAY = 0.35  # leg lengths
_TURN = math.radians(45)


def keeps_own(job: Job) -> bool:
    """Whether the user's animation goes on around the clip, or above the pelvis."""
    return bool(job.output == "strip" or job.parts != "body" or job.blend_in or job.blend_out)


def own_paths(armature: Any, with_action: bool = True) -> set[str]:
    """The properties that the user's own animation keys: its tracks, and its action even if that is ousted."""
    action, slot = ownership.own_action(armature)
    counts = with_action and action and not layers.has_additive_action(armature)
    return layers.track_paths(layers.own_tracks(armature)) | (animated_paths(action, slot) if counts else set())


def steered_paths(armature: Any, frame: float) -> set[str]:
    """`own_paths`, less what only kept bakes key that are over by that frame: they merely left it somewhere."""
    strips = [strip for track in layers.own_tracks(armature) for strip in track.strips if strip.action]
    ends = [(strip.action, strip.frame_end) for strip in strips]
    ends += [(action, action.frame_range[1]) for action in ownership.own_action(armature)[:1] if action]
    steering = (action for action, end in ends if end > frame or not ownership.is_baked(action))
    return own_paths(armature) & {path for action in steering for path in animated_paths(action)}


def is_carried(armature: Any) -> bool:
    """Whether a constraint or a parent may move it."""
    above = lineage(armature)[1:]
    return bool(armature.constraints) or any(item.animation_data or item.constraints for item in above)


@contextmanager
def playing_own(armature: Any, fps: float) -> Iterator[Callable[[float], Any]]:
    """A function that gives the armature on any frame, as it would be without our bake and the additive layers."""
    with ExitStack() as undo:
        change(undo, armature.data, "pose_position", "POSE")
        copy = armature.copy()
        undo.callback(bpy.data.objects.remove, copy)
        _take_bake_off(copy)
        yield undo.enter_context(aside(copy, fps))


@contextmanager
def at_start(armature: Any, job: Job, frame: int, fps: float) -> Iterator[None]:
    """Inside, the object is where the user's keys and its parents have it on that frame, whatever the current one."""
    with ExitStack() as undo:
        if is_carried(armature):
            undo.enter_context(keeping_frame()).frame_set(frame)
        for name, values in _keyed_place(armature, job, frame, fps).items():
            update()  # an evaluation that is still due would play the keys over this
            change(undo, armature, name, values)
        yield


def _keyed_place(armature: Any, job: Job, frame: int, fps: float) -> dict[str, tuple[float, ...]]:
    lasting = own_paths(armature, keeps_own(job)) | layers.additive_paths(armature)
    names = REST.keys() & (lasting if ownership.playing(armature) else lasting | own_paths(armature))
    if not names:
        return {}
    with playing_own(armature, fps) as play:
        # An action that the bake is about to oust has no say once the user has moved the object by hand.
        now = play(current_scene().frame_current_final)
        names = {name for name in names if name in lasting or np.allclose(getattr(now, name), getattr(armature, name))}
        then = play(frame)
        return {name: tuple(getattr(then, name)) for name in sorted(names)}


def starting_body(character: Character, job: Job, frame: int, fps: float) -> Body:
    """The body, placed where the user's own animation has taken it by that frame."""
    body = character.body
    placement = body.placement
    if not keeps_own(job) or not (job.blend_in or own_paths(character.armature)):
        return body
    with playing_own(character.armature, fps) as play:
        shift, turn = displacement(character, play(frame))
    if job.world is None:
        shift *= 1 - UP
    if not job.blend_in and length(shift) < _SWAY * body.leg * placement.scale and abs(turn) < _TURN:
        return body
    moved = replace(placement, origin=placement.origin + shift, heading=placement.heading + turn)
    return replace(body, placement=moved)


def displacement(character: Character, played: Any) -> tuple[Reals, float]:
    """How far a posed armature stands from the character's rest in the world, and how far it has turned."""
    body = character.body
    skeleton = character.skeleton
    names = [character.bone(segment, side) for segment in ("thigh", "foot") for side in SIDES]
    rest = character.world @ character.rests[[skeleton.names.index(name) for name in names]]
    posed = np.array([played.matrix_world @ played.pose.bones[name].matrix for name in names])
    shifts = posed[:, :3, 3] - rest[:, :3, 3]
    ahead = quaternion.rotate(body.placement.rotation, FORWARD)
    hips = [flat(matrices[0, :3, 3] - matrices[1, :3, 3]) for matrices in (posed, rest)]
    toes = [flat((now @ np.linalg.inv(was))[:2, :3] @ ahead) for now, was in zip(posed[2:], rest[2:], strict=True)]
    turn = np.angle(hips[0] / hips[1] + sum(toes) / 2 / flat(ahead))
    # Rounded, so that the noise of single precision leaves a character at rest exactly where it is.
    return np.array([*shifts[:2, :2].mean(0), shifts[2:, 2].min()]).round(4), round(float(turn), 4)


def _take_bake_off(copy: Any) -> None:
    kept = ExitStack()  # never closed: the copy is thrown away
    animation = layers.open_stack(kept, copy)
    baked = ownership.playing(copy)
    action, slot = ownership.own_action(copy)
    stale = layers.additive_paths(copy) | (animated_paths(baked) if baked else set())
    for path in stale:  # they have left their last pose there
        owner, _, name = path.rpartition(".")
        if name in REST and (not owner or owner.startswith("pose.bones")):
            with suppress(ValueError):  # no such bone
                setattr(copy.path_resolve(owner) if owner else copy, name, REST[name])
    for name, size in ownership.stature(copy).get("sizes", {}).items():
        if name in copy.pose.bones:
            copy.pose.bones[name].scale = size
    layers.mute_additive(kept, copy)
    if baked is None:
        return
    for name, values in ownership.start_place(baked).items():
        setattr(copy, name, values)
    layers.assign_action(animation, action, slot)
    for _, strip in ownership.strips(copy):
        if ownership.role(strip.action) == ownership.HOLD:  # put off, it holds only what was there before the clip
            strip.frame_start_ui = LAST_FRAME - (strip.frame_end - strip.frame_start)
    layers.mute_actions(kept, copy, [each for each in bpy.data.actions if ownership.role(each) == ownership.STRIP])
