"""The objects that a job names, and with them the whole of its `World`."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...engine import values
from ...engine.body.body import SIDES
from ...engine.errors import HumansError, JobError
from ...engine.job import limits
from ...engine.job.job import Job
from ...engine.maths.arrays import Reals, transformed, unit
from ...engine.scene.world import Movement, Track, World
from ..actions.curves import curves, slot_of
from ..actions.props import unmoved
from ..constraints import followed_by
from ..rig.character import Character, controlling
from ..rig.mapping import find_match
from ..scene import current_scene, frame_rate, keeping_frame, scene_armatures, stage
from ..state import changed, evaluated
from .paths import read_curves
from .solids import read_set

_FACE = 1.04  # the height of the eyes, against that of the head's joint
_JITTER = 1e-5  # of single precision, against a matrix's largest entry
_MOST_PEOPLE = 16
_LONGEST_WAIT = 120.0  # seconds
_LEVEL = 0.5  # the most that an arrow rises, if it gives a direction on the ground
TRACK_MARGIN = 2.0  # seconds past the clip's end, since the character sets out for a target ahead of time


def read_job_world(job: Job, character: Character, seconds: float) -> World:
    """All of it, for a clip that long."""
    objects = guides(job, character.armature)
    span = seconds + TRACK_MARGIN if any(map(may_move, objects.values())) else 0.0
    with unmoved(character.armature):
        world = read_world(objects, span, read_scenery(job, character))
        return read_movements(world, max(seconds + TRACK_MARGIN, seconds_to_rest(world, job)), character.armature)


def find_objects(names: Collection[str], armature: bpy.types.Object) -> dict[str, bpy.types.Object]:
    """The scene's objects that a job names. None of them may move with the character."""
    found = {name: find_object(name) for name in sorted(names)}
    for name, item in found.items():
        if armature in influences(item):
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
    return any(_is_animated(source) or source.rigid_body or _is_animated(source.data) for source in influences(item))


def _is_animated(owner: Any) -> bool:
    animation = getattr(owner, "animation_data", None)
    return bool(animation and (animation.action or animation.nla_tracks or animation.drivers))


def people(job: Job, armature: bpy.types.Object) -> dict[str, bpy.types.Object]:
    """The nearest other characters, if the job has a way to find round them."""
    if not any(command.do == "go" or command.prop for command in job.commands or ()):
        return {}
    named = {_tracked(item) for item in guides(job, armature).values()}
    rigs = (item for item in scene_armatures() if item not in named)
    others = [item for item in rigs if not item.hide_render and item.visible_get() and _is_apart(item, armature)]
    here = armature.matrix_world.translation
    others.sort(key=lambda item: ((item.matrix_world.translation - here).length, item.name))
    return {item.name: item for item in others[:_MOST_PEOPLE] if _face_height(item)}


def _is_apart(item: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """A metarig, or a rig's second skeleton, is nobody else."""
    is_skinned = any(child.find_armature() == item for child in current_scene().objects if child.type == "MESH")
    if not is_skinned or controlling(item) == armature:
        return False
    return item not in influences(armature) and armature not in influences(item)


def movers_of(world: World) -> list[bpy.types.Object]:
    names = {each.name for each in world.objects}
    return [item for item in bpy.data.objects if item.name in names and may_move(item)]


def seconds_to_rest(world: World, job: Job) -> float:
    """Until all of its set has come to rest, since the character may wait for that."""
    return min(max((_lasts(item, job) for item in movers_of(world)), default=0.0), _LONGEST_WAIT)


def read_scenery(job: Job, character: Character) -> World:
    """What holds for the whole clip: the ground, the obstacles, the holds, the paths and what is carried."""
    objects = guides(job, character.armature)
    lines = read_curves(objects)
    tracks = {name: _carried(find_object(name), character) for name in job.objects - set(objects)}
    for name in sorted(set(path_names(job)) - set(lines)):
        tracks |= read_world({name: objects[name]}, _lasts(objects[name], job)).tracks
        if len(tracks[name].times) == 1:
            _refuse_false_path(objects[name])
    props = {name: objects[name] for name in sorted(job.props)}
    solids = read_set(job.world, character, path_names(job), {item.name for item in objects.values()}, props)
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
        if armature in influences(item):
            matrix = character.world @ np.linalg.inv(armature.evaluated_get(graph).matrix_world) @ matrix
    return Track(np.zeros(1), matrix[None, :3, 3])


def _lasts(item: bpy.types.Object, job: Job) -> float:
    """The seconds until an object's animation ends. One without an end lasts as long as the clip, or the scene."""
    scene = current_scene()
    sources = influences(item)
    ends = [end for source in sources for owner in (source, source.data) for end in _last_frames(owner)]
    if ends and max(ends) < math.inf and not any(source.rigid_body for source in sources):
        return min(max(max(ends) - scene.frame_start, 0) / frame_rate(scene), limits.MAX_SECONDS)
    return (job.seconds or (scene.frame_end - scene.frame_start) / frame_rate(scene)) * may_move(item)


def _last_frames(owner: Any) -> Iterator[float]:
    if animation := getattr(owner, "animation_data", None):
        yield from (strip.frame_end for track in animation.nla_tracks for strip in track.strips)
        for curve in curves(animation.action, slot_of(animation)) if animation.action else ():
            if any(modifier.type == "CYCLES" for modifier in curve.modifiers):
                yield math.inf
            elif len(curve.keyframe_points):
                yield curve.range()[1]
            elif curve.data_path == "eval_time" and (rate := curve.evaluate(1) - curve.evaluate(0)) > 0:
                yield (owner.path_duration - curve.evaluate(0)) / rate  # Follow Path runs on a generator, not on keys


def path_names(job: Job) -> list[str]:
    return [command.path for command in job.commands or () if command.path]


def read_world(objects: dict[str, bpy.types.Object], seconds: float, scenery: World | None = None) -> World:
    """The scenery, and where the objects are on every frame of the first `seconds` of the scene."""
    scenery = scenery or World()
    times = _frame_times(seconds)
    known = {name for name, track in scenery.tracks.items() if len(track.times) > len(times)}
    if not (objects := {name: item for name, item in objects.items() if name not in known}):
        return scenery
    matrices = _matrices([_tracked(item) for item in objects.values()], len(times))
    tracks = {name: _track(times, own, item) for (name, item), own in zip(objects.items(), matrices, strict=True)}
    return replace(scenery, tracks={**scenery.tracks, **tracks})


def read_movements(world: World, seconds: float, armature: Any = None) -> World:
    """The world, with how the objects of its set move on every frame of the first `seconds` of the scene.

    Where a parent carries the `armature` along, that is as seen from the parent.
    """
    if not (movers := movers_of(world)):
        return world
    times = _frame_times(seconds)
    seen = np.linalg.inv(carrying(armature, len(times))) @ _matrices(movers, len(times))
    movements = {
        item.name: Movement(times, matrices @ np.linalg.pinv(matrices[0]))
        for item, matrices in zip(movers, seen, strict=True)
        if np.ptp(matrices, axis=0).max() > _JITTER * (1 + np.abs(matrices).max())
    }
    return replace(world, objects=tuple(replace(each, movement=movements.get(each.name)) for each in world.objects))


def carrying(armature: Any, frames: int) -> Reals:
    """`[frames, 4, 4]` by which its parent or a constraint has moved it since the scene's first frame."""
    matrices = np.tile(np.eye(4), (frames, 1, 1))
    if armature is not None and any(map(may_move, influences(armature) - {armature})):
        with stage("Parent", [armature]) as scene:
            for step in range(frames):
                scene.frame_set(scene.frame_start + step)
                shown = evaluated(armature)
                matrices[step] = shown.matrix_world @ shown.matrix_basis.inverted_safe()
    return np.matmul(matrices, np.linalg.inv(matrices[0]))


def _frame_times(seconds: float) -> Reals:
    fps = frame_rate(current_scene())
    return np.arange(math.ceil(seconds * fps - 1e-9) + 1) / fps


def _matrices(items: Collection[bpy.types.Object], frames: int) -> Reals:
    """`[items, frames, 4, 4]` in world space, from the scene's first frame on."""
    matrices = np.empty((len(items), frames, 4, 4))
    legs = [_legs_of(item) for item in items]
    simulated = any(source.rigid_body for item in items for source in influences(item))
    # Only the user's own scene holds its simulation.
    with keeping_frame() if simulated else stage("Tracks", items) as scene:
        for step in range(frames):
            scene.frame_set(scene.frame_start + step)
            graph = bpy.context.evaluated_depsgraph_get()
            matrices[:, step] = [_place(item.evaluated_get(graph), own) for item, own in zip(items, legs, strict=True)]
    return matrices


def _tracked(item: Any) -> Any:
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


def _place(shown: Any, legs: list[str]) -> Reals:
    """A character is under its hips, as high as the lower foot has taken the object's origin."""
    world = np.array(shown.matrix_world)
    if legs:
        posed = [shown.pose.bones[name] for name in legs]
        now = transformed(world, np.array([bone.head for bone in posed]))
        at_rest = transformed(world, np.array([bone.bone.head_local for bone in posed]))
        world[:3, 3] = *now[:2, :2].mean(0), world[2, 3] + now[2:, 2].min() - at_rest[2:, 2].min()
    return world


def _track(times: Reals, matrices: Reals, item: Any) -> Track:
    points = matrices[:, :3, 3]
    samples = len(times) if np.ptp(points, axis=0).any() else 1
    face = _face_height(item.find_armature() or item)
    return Track(times[:samples], points[:samples], face, _front(item, matrices[0]), _swing(item, matrices[0]))


def _front(item: Any, matrix: Reals) -> float | None:
    """An Empty faces its -Y, as characters do, unless it is an arrow that lies level."""
    if item.type != "EMPTY" or item.instance_collection or any(child.type == "MESH" for child in item.children):
        return None
    arrow = unit(matrix[:3, 2])
    x, y, _ = arrow if item.empty_display_type == "SINGLE_ARROW" and abs(arrow[2]) < _LEVEL else -matrix[:3, 1]
    return math.atan2(y, x)


def _swing(item: Any, matrix: Reals) -> tuple[float, float] | None:
    for limit in item.constraints:
        if limit.type == "LIMIT_ROTATION" and limit.use_limit_z and limit.enabled and limit.influence:
            own = (item.matrix_world if limit.owner_space == "WORLD" else item.matrix_basis).to_euler().z
            low, high = sorted(math.copysign(1, matrix[2, 2]) * (each - own) for each in (limit.min_z, limit.max_z))
            return low, high
    return None


def _face_height(item: Any) -> float:
    if item.type == "ARMATURE":
        with suppress(HumansError):
            head = item.data.bones[find_match(item, remembered=True).parts["head"][0]]
            return _FACE * (item.matrix_world.to_3x3() @ head.head_local).z
    return 0.0


def influences(item: bpy.types.Object) -> set[bpy.types.Object]:
    """An object and all that place it, through parents and constraints."""
    found = set()
    waiting: list[bpy.types.Object | None] = [item]
    while waiting:
        if (source := waiting.pop()) is not None and source not in found:
            found.add(source)
            waiting += [source.parent, *(target for each in source.constraints for target, _ in followed_by(each))]
    return found
