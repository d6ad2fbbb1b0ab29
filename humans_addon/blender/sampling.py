"""Armature -> recording. A copy of the armature plays in a scene of its own, so the user's is never touched."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..engine import values
from ..engine.analysis.recording import Recording
from ..engine.errors import HumansError
from ..engine.job.job import Job
from ..engine.maths import quaternion
from ..engine.maths.arrays import Indices, Reals
from ..engine.maths.signals import Resampler
from ..engine.motion import Motion
from ..engine.scene.world import Poses
from .actions.curves import curves, own_drivers
from .bulk import matrices_of, rest_pose
from .constraints import followed_by, live_constraints, moved_by
from .keys import write_motion
from .keys.controls.probe import detach, prune, set_free
from .own import is_carried, own_paths, playing_own
from .rig.character import Character
from .scene import aside, copy_aside, current_scene, evaluated_on, frame_rate, scratch, set_frame_rate
from .state import assign, evaluable
from .steps import Steps

_MOST_POSES = 8_000_000  # bones times frames: about a gigabyte at the peak
_UNCHANGED = 1e-6  # in a bone's matrix
_SKETCH_RATE = 10  # frames a second
_SKETCH_CHUNK = 20  # frames between two pauses


def record_animation(
    character: Character,
    action: Any = None,
    frames: tuple[int, int] | None = None,
    only_body: bool = False,
    most_fps: float = np.inf,
) -> Recording:
    """What the armature plays now, or `action` alone, over `frames` or else the animation's own.

    With `only_body`, a control rig plays several times as fast, and the bones that the body does not need go rigidly.
    """
    fps = frame_rate(current_scene())
    with _copied(character.armature, fps) as (copy, scene):
        if action is not None:
            _play_alone(copy, action, character.armature.name)
        first, last = frames or _own_range(copy, character.armature.name)
        if only_body and character.skeleton.constrained:
            detach(copy, character.armature)
            prune(copy, character.real_joints)
        # Imported keys may end between two frames; a loop stays whole only if the samples end there too.
        steps = round((last - first) * min(most_fps / fps, 1))
        _check_size(steps + 1, len(copy.pose.bones))
        rate = fps * steps / (last - first) if steps else fps
        return _record(character, copy, scene, np.linspace(first, last, steps + 1), rate)


def record_motion(character: Character, motion: Motion, fps: float, start: float) -> Recording:
    """What the rig makes of `motion`, through its controls and constraints, from `start` seconds on."""
    with _copied(character.armature, fps) as (copy, scene), scratch():
        set_free(copy, character.world)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            bpy.context.view_layer.update()  # from here on, playing a frame shows on the copy itself
            write_motion(replace(character, armature=copy), motion, 0, fps, "hips")
        recording = _record(character, copy, scene, np.arange(round(start * fps), len(motion.times)), fps)
    contacts = tuple(replace(each, start=each.start - start, end=each.end - start) for each in motion.contacts)
    return replace(recording, frames=recording.frames - recording.frames[0], contacts=contacts)


def own_rotations(character: Character, frames: Reals, fps: float) -> Steps[Reals]:
    """`[frames, joints, 4]` relative to each parent, in the user's own animation. Only some frames are played."""
    armature = character.armature
    body = character.body
    count = min(len(frames), round(np.ptp(frames) / fps * _SKETCH_RATE) + 2) if own_paths(armature) else 1
    order, offsets = _hosts(character, armature)
    played = np.linspace(frames[0], frames[-1], count)
    rows = []
    for chunk in np.array_split(played, count // _SKETCH_CHUNK + 1):
        with evaluable(armature), playing_own(armature, fps) as play:
            rows += [_in_world(play(frame), order, offsets) for frame in chunk]
        yield None
    world = np.array(rows)
    clip = Recording(character.skeleton, body, fps, played, world[..., :3, 3], _turns(character, world)).clip
    local = quaternion.continuous(np.stack([clip.local(joint) for joint in range(len(body.joints))], axis=1))
    return quaternion.normalised(Resampler(np.interp(frames, played, np.arange(count)), count)(local.T).T)


def record_own(character: Character, frames: Reals, fps: float) -> Recording:
    """The user's own animation on those frames, without our bake."""
    armature = character.armature
    order, offsets = _hosts(character, armature)
    with evaluable(armature), playing_own(armature, fps) as play:
        world = np.array([_in_world(play(frame), order, offsets) for frame in frames])
    return Recording(character.skeleton, character.body, fps, frames, world[..., :3, 3], _turns(character, world))


def record_actions(character: Character, job: Job, fps: float) -> dict[str, Poses]:
    """The user's actions that the job plays, whose frames count at that rate."""
    poses = {}
    for name in {command.action for command in job.commands or () if command.action}:
        recording = record_animation(character, find_action(name, character.armature), only_body=True)
        rate = recording.fps * fps / frame_rate(current_scene())
        poses[name] = Poses(rate, recording.clip.positions, recording.clip.rotations)
    return poses


@contextmanager
def playing_alone(character: Character, action: Any, fps: float) -> Iterator[Callable[[float], Any]]:
    """A function that gives the armature on any frame of `action`, at rest wherever that has no keys."""
    with _copied(character.armature, fps) as (copy, _):
        _play_alone(copy, action, character.armature.name)
        rest_pose(copy.pose.bones)
        copy.matrix_world = Matrix(character.world.tolist())
        with aside(copy, fps) as play:
            yield play


def check_action(action: object) -> None:
    """Of an argument that is an action, its name, or None."""
    if not isinstance(action, str | bpy.types.Action | None):
        raise HumansError(f"{action!r} is not an action; give one, or its name")


def find_action(name: str, armature: Any, among: Mapping[str, Any] | None = None) -> Any:
    """Among these by their names, or else among all."""
    actions = dict(bpy.data.actions.items()) if among is None else among
    names = list(actions)
    if not names:
        raise HumansError(f'there is no action "{name}", nor any other; open an animated file')
    # Importers put the armature's name before or after the one that the user knows.
    near = [other for other in names if name.casefold() in (other.casefold(), *other.casefold().split("|"))]
    near = near or [other for other in names if other.rpartition("_")[0].casefold() == name.casefold()]
    near = [other for other in near if _bones_in(armature, curves(actions[other]))] or near
    if name not in names and len(near) != 1:
        raise HumansError(f'there is no action "{name}"; {values.suggestion(name, names)}')
    return actions[name if name in names else near[0]]


@contextmanager
def _copied(armature: Any, fps: float) -> Iterator[tuple[Any, Any]]:
    with ExitStack() as undo:
        copy, scene = copy_aside(undo, armature)
        set_frame_rate(scene, fps)
        yield copy, scene


def _play_alone(copy: Any, action: Any, name: str) -> None:
    if not _bones_in(copy, curves(action)):
        raise HumansError(f'the action "{action.name}" keys no bone of "{name}"; choose another action')
    animation = copy.animation_data_create()
    assign(animation, use_tweak_mode=False, use_nla=False, action_influence=1.0, action_blend_type="REPLACE")
    if animation.action == action and getattr(animation, "action_slot", True):
        return
    for bone in _bones_in(copy, curves(animation.action)) if animation.action else ():
        bone.matrix_basis = np.eye(4).tolist()  # what the other action left there is no part of this one
    animation.action = action
    if bpy.app.version >= (4, 4):
        animation.action_slot = slot_for(copy, action, name)


def slot_for(armature: Any, action: Any, name: str = "") -> Any:
    """The one that keys most of its bones; None where actions have no slots."""
    slots = getattr(action, "slots", ())
    name = name or armature.name
    return max(slots, key=lambda slot: (_fit(armature, action, slot), slot.name_display == name), default=None)


def _fit(armature: Any, action: Any, slot: Any) -> int:
    """How many of the armature's bones one slot of an action keys."""
    return len(_bones_in(armature, curves(action, slot)))


def _bones_in(armature: Any, fcurves: Any) -> list[Any]:
    paths = {curve.data_path.rpartition(".")[0] for curve in fcurves if not curve.mute}
    return [bone for bone in armature.pose.bones if bone.path_from_id() in paths]


def _own_range(copy: Any, name: str) -> tuple[float, float]:
    """That of the armature's keys and strips. Cycles, drivers and constraints have none: they get the scene's."""
    spans = []
    endless = False
    if animation := copy.animation_data:
        tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
        tracks = [track for track in tracks if track.is_solo] or tracks
        spans = [(strip.frame_start, strip.frame_end) for track in tracks for strip in track.strips if not strip.mute]
        if animation.action and not animation.use_tweak_mode and any(True for _ in curves(animation.action)):
            spans.append(tuple(animation.action.frame_range))
            endless = any(curve.modifiers for curve in curves(animation.action))
    if not spans or endless:
        if not (endless or _moved_from_outside(copy)):
            raise HumansError(f'"{name}" has no animation to measure or mend; give it an action, or name one')
        spans = [(current_scene().frame_start, current_scene().frame_end)]
    return min(first for first, _ in spans), max(last for _, last in spans)


def _moved_from_outside(copy: Any) -> bool:
    """By a driver, a parent, or a constraint that follows another object."""
    followed = (item for bone in copy.pose.bones for each in bone.constraints for item, _ in followed_by(each))
    return bool(_bones_in(copy, own_drivers(copy))) or is_carried(copy) or any(item != copy for item in followed)


def _check_size(frames: int, bones: int) -> None:
    if frames * bones > _MOST_POSES:
        raise HumansError(
            f"{frames:,} frames of {bones} bones are too many to measure at once; "
            f"choose at most {_MOST_POSES // bones:,} with --frames, or with the scene's preview range in the panel"
        )


def _record(character: Character, copy: Any, scene: Any, frames: Reals | Indices, fps: float) -> Recording:
    names = character.skeleton.names
    order, offsets = _hosts(character, copy)
    heads = np.empty((len(frames), len(names), 3))
    axes = np.empty((len(frames), len(names), 3, 2), np.float32)
    changed = np.zeros(len(names), bool)
    first = None
    for row, frame in enumerate(frames):
        played = evaluated_on(scene, copy, frame)
        world = _in_world(played, order, offsets)
        if not np.isfinite(world).all():
            raise HumansError(f"the pose on frame {frame:g} is not a number; mend its keys, drivers or constraints")
        heads[row] = world[:, :3, 3]
        axes[row] = world[:, :3, :2]
        own = matrices_of(played.pose.bones, "matrix_basis")[order]
        first = own if first is None else first
        changed |= np.abs(own - first).max((1, 2)) > _UNCHANGED
    turns = _turns(character, axes)
    driven = {bone.name for bone in _bones_in(copy, own_drivers(copy))}
    animated = {names[bone]: "a driver" if names[bone] in driven else "keys" for bone in np.flatnonzero(changed)}
    skeleton = character.skeleton  # a twist bone may be nowhere the heaviest, and still counts here
    skeleton = replace(skeleton, deforms=skeleton.deforms | [name in skeleton.skinned for name in names])
    return Recording(skeleton, character.body, fps, np.rint(frames), heads, turns, animated, _targets(played))


def _hosts(character: Character, armature: Any) -> tuple[Indices, Reals]:
    """For each bone of the skeleton, the pose bone that it goes with, and its offset if that is another."""
    names = character.skeleton.names
    parents = character.skeleton.parents
    present = {name: index for index, name in enumerate(armature.pose.bones.keys())}
    hosts: list[int] = []
    for bone, (name, parent) in enumerate(zip(names, parents, strict=True)):
        hosts.append(bone if name in present else hosts[parent] if parent >= 0 else names.index(next(iter(present))))
    order = np.array([present[names[host]] for host in hosts])
    return order, np.linalg.solve(character.rests[hosts], character.rests)


def _in_world(played: Any, order: Indices, offsets: Reals) -> Reals:
    return np.array(played.matrix_world) @ matrices_of(played.pose.bones, "matrix")[order] @ offsets


def _turns(character: Character, axes: Reals) -> Reals:
    """`[frames, bones, 4]` from the rest pose. It goes bone by bone to spare memory."""
    undo = quaternion.inverse(quaternion.of_axes(character.world @ character.rests))
    return np.stack([quaternion.multiply(quaternion.of_axes(axes[:, bone]), q) for bone, q in enumerate(undo)], 1)


def _targets(played: Any) -> dict[str, tuple[str, ...]]:
    """For each constrained bone, the bones and the other objects that it follows. An IK chain follows as one."""
    found: dict[str, tuple[str, ...]] = {}
    for bone in played.pose.bones:
        for constraint in live_constraints(bone):
            followed = followed_by(constraint)
            names = [name if item.name == played.name else f"object {item.name}" for item, name in followed]
            if constraint.type == "COPY_TRANSFORMS" and constraint.influence == 1 and constraint.mix_mode == "REPLACE":
                found.pop(bone.name, None)  # as in an IK/FK switch, whatever came before is overridden
            for member in moved_by(bone, constraint):
                found[member.name] = (*found.get(member.name, ()), *filter(None, names))
    return found
