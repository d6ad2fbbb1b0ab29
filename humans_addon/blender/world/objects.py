"""The objects that a job names, and with them the whole of its `World`."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...engine import values
from ...engine.body.body import SIDES
from ...engine.errors import HumansError, JobError
from ...engine.job import limits
from ...engine.job.job import Job
from ...engine.maths.arrays import Array, transformed
from ...engine.scene.world import Movement, Track, World
from ..actions.curves import curves
from ..constraints import followed_by
from ..rig.character import Character
from ..rig.mapping import find_match
from ..scene import current_scene, frame_rate, stage
from ..state import changed
from .paths import read_curves
from .solids import read_set

_FACE = 1.04  # the height of the eyes, against that of the head's joint
TRACK_MARGIN = 2.0  # seconds past the clip's end, since the character sets out for a target ahead of time


def read_job_world(job: Job, character: Character, seconds: float) -> World:
    """All of it, for a clip that long."""
    objects = guides(job, character.armature)
    span = seconds + TRACK_MARGIN if any(map(may_move, objects.values())) else 0.0
    return read_world(objects, span, read_scenery(job, character))


def find_objects(names: Collection[str], armature: bpy.types.Object) -> dict[str, bpy.types.Object]:
    """The scene's objects that a job names. None of them may move with the character."""
    found = {name: find_object(name) for name in sorted(names)}
    for name, item in found.items():
        if armature in _influences(item):
            raise JobError(f'"{name}" moves with the character, so it cannot guide it; clear its parent or constraint')
    return found


def guides(job: Job, armature: bpy.types.Object) -> dict[str, bpy.types.Object]:
    """The job's objects, less those that the character only carries."""
    return find_objects(replace(job, targets=tuple(each for each in job.targets if not each.carry)).objects, armature)


def find_object(name: str) -> bpy.types.Object:
    present = current_scene().objects.keys()
    if (found := values.same_name(name, present)) is None:
        raise JobError(f'the job names "{name}", which is not in the scene; {values.suggestion(name, present)}')
    return current_scene().objects[found]


def may_move(item: bpy.types.Object) -> bool:
    return any(
        source.animation_data or source.rigid_body or getattr(source.data, "animation_data", None)
        for source in _influences(item)
    )


def read_scenery(job: Job, character: Character) -> World:
    """What holds for the whole clip: the ground, the obstacles, the holds, the paths and what is carried."""
    objects = guides(job, character.armature)
    lines = read_curves(objects)
    tracks = {name: _carried(find_object(name), character) for name in job.objects - set(objects)}
    for name in sorted(set(followed(job)) - set(lines)):
        tracks |= read_world({name: objects[name]}, _lasts(objects[name], job)).tracks
        if len(tracks[name].times) == 1:
            _refuse_false_path(objects[name])
    solids = read_set(job.world, character, followed(job), {item.name for item in objects.values()})
    return replace(solids, curves=lines, tracks=tracks)


def _refuse_false_path(item: Any) -> None:
    """A still object is followed to its origin, which is not what anyone who drew a line meant."""
    if item.type == "CURVE":
        raise JobError(f'the curve "{item.name}" has no line to follow; give it at least two points')
    wire = item.type == "MESH" and len(item.data.edges) and not len(item.data.polygons)
    if wire or item.type in ("CURVES", "GPENCIL", "GREASEPENCIL"):
        raise JobError(f'"{item.name}" is no Bezier, NURBS or poly curve; make it one with Object > Convert')


def _carried(item: bpy.types.Object, character: Character) -> Track:
    """Where it is with the character at rest, so that a bone's child reads the same after any bake."""
    armature = character.armature
    with changed(armature.data, pose_position="REST"), stage("Carried", [item, armature]):
        graph = bpy.context.evaluated_depsgraph_get()
        matrix = np.array(item.evaluated_get(graph).matrix_world)
        if armature in _influences(item):
            matrix = character.world @ np.linalg.inv(armature.evaluated_get(graph).matrix_world) @ matrix
    return Track(np.zeros(1), matrix[None, :3, 3])


def _lasts(item: bpy.types.Object, job: Job) -> float:
    """The seconds until an object's animation ends. One without an end lasts as long as the clip, or the scene."""
    scene, sources = current_scene(), _influences(item)
    ends = [end for source in sources for owner in (source, source.data) for end in _last_frames(owner)]
    if ends and max(ends) < math.inf and not any(source.rigid_body for source in sources):
        return min(max(max(ends) - scene.frame_start, 0) / frame_rate(scene), limits.MAX_SECONDS)
    return (job.seconds or (scene.frame_end - scene.frame_start) / frame_rate(scene)) * may_move(item)


def _last_frames(owner: Any) -> Iterator[float]:
    if animation := getattr(owner, "animation_data", None):
        yield from (strip.frame_end for track in animation.nla_tracks for strip in track.strips)
        for curve in curves(animation.action, getattr(animation, "action_slot", None)) if animation.action else ():
            if any(modifier.type == "CYCLES" for modifier in curve.modifiers):
                yield math.inf
            elif len(curve.keyframe_points):
                yield curve.range()[1]
            elif curve.data_path == "eval_time" and (rate := curve.evaluate(1) - curve.evaluate(0)) > 0:
                yield (owner.path_duration - curve.evaluate(0)) / rate  # Follow Path runs on a generator, not on keys


def followed(job: Job) -> list[str]:
    return [command.path for command in job.commands or () if command.path]


def read_world(objects: dict[str, bpy.types.Object], seconds: float, scenery: World | None = None) -> World:
    """The scenery, and where the objects are on every frame of the first `seconds` of the scene."""
    scenery = scenery or World()
    times = _frame_times(seconds)
    known = {name for name, track in scenery.tracks.items() if len(track.times) > len(times)}
    if not (objects := {name: item for name, item in objects.items() if name not in known}):
        return scenery
    points = _matrices([_carrier(item) for item in objects.values()], len(times))[..., :3, 3]
    tracks = {name: _track(times, path, item) for (name, item), path in zip(objects.items(), points, strict=True)}
    return replace(scenery, tracks={**scenery.tracks, **tracks})


def read_movements(world: World, seconds: float) -> World:
    """The world, with how the objects of its set move on every frame of the first `seconds` of the scene."""
    names = {each.name for each in world.objects}
    if not (movers := [item for item in bpy.data.objects if item.name in names and may_move(item)]):
        return world
    times = _frame_times(seconds)
    movements = {
        item.name: Movement(times, matrices @ np.linalg.pinv(matrices[0]))
        for item, matrices in zip(movers, _matrices(movers, len(times)), strict=True)
        if np.ptp(matrices, axis=0).any()
    }
    return replace(world, objects=tuple(replace(each, movement=movements.get(each.name)) for each in world.objects))


def _frame_times(seconds: float) -> Array:
    fps = frame_rate(current_scene())
    return np.arange(math.ceil(seconds * fps - 1e-9) + 1) / fps


def _matrices(items: Collection[bpy.types.Object], frames: int) -> Array:
    """`[items, frames, 4, 4]` in world space, from the scene's first frame on."""
    matrices = np.empty((len(items), frames, 4, 4))
    legs = [_legs_of(item) for item in items]
    simulated = any(source.rigid_body for item in items for source in _influences(item))
    with _at_home() if simulated else stage("Tracks", items) as scene:
        for step in range(frames):
            scene.frame_set(scene.frame_start + step)
            graph = bpy.context.evaluated_depsgraph_get()
            matrices[:, step] = [_place(item.evaluated_get(graph), own) for item, own in zip(items, legs, strict=True)]
    return matrices


def _carrier(item: Any) -> Any:
    """An animated character stands for its skin."""
    armature = item.find_armature()
    return armature if armature is not None and _legs_of(armature) else item


def _legs_of(item: Any) -> list[str]:
    """The thighs and then the feet, if it is an animated character."""
    if item.type == "ARMATURE" and item.animation_data:
        with suppress(HumansError):
            parts = find_match(item, remembered=True).parts
            return [parts[f"{segment}.{side}"][0] for segment in ("thigh", "foot") for side in SIDES]
    return []


def _place(shown: Any, legs: list[str]) -> Array:
    """A character is under its hips, as high as the lower foot has taken the object's origin."""
    world = np.array(shown.matrix_world)
    if legs:
        posed = [shown.pose.bones[name] for name in legs]
        now = transformed(world, np.array([bone.head for bone in posed]))
        at_rest = transformed(world, np.array([bone.bone.head_local for bone in posed]))
        world[:3, 3] = *now[:2, :2].mean(0), world[2, 3] + now[2:, 2].min() - at_rest[2:, 2].min()
    return world


@contextmanager
def _at_home() -> Iterator[bpy.types.Scene]:
    """The user's own scene, which alone holds its simulation."""
    scene = current_scene()
    frame = scene.frame_current
    try:
        yield scene
    finally:
        scene.frame_set(frame)


def _track(times: Array, points: Array, item: Any) -> Track:
    samples = len(times) if np.ptp(points, axis=0).any() else 1
    return Track(times[:samples], points[:samples], _face_height(item.find_armature() or item))


def _face_height(item: Any) -> float:
    if item.type == "ARMATURE":
        with suppress(HumansError):
            head = item.data.bones[find_match(item, remembered=True).parts["head"][0]]
            return _FACE * (item.matrix_world.to_3x3() @ head.head_local).z
    return 0.0


def _influences(item: bpy.types.Object) -> set[bpy.types.Object]:
    """An object and all that place it, through parents and constraints."""
    found = set()
    waiting: list[bpy.types.Object | None] = [item]
    while waiting:
        if (source := waiting.pop()) is not None and source not in found:
            found.add(source)
            waiting += [source.parent, *(target for each in source.constraints for target, _ in followed_by(each))]
    return found
