"""A repair in Blender: record the source, mend it, and key the result as a new action of the user's."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..api import Baked, all_notices
from ..blender.actions import ownership
from ..blender.actions.carrying import carried_channels
from ..blender.actions.curves import varying_paths
from ..blender.actions.writing import Channels
from ..blender.contacts import corrected_contacts, show_contacts
from ..blender.keys import key_motion
from ..blender.keys.moves import root_bone
from ..blender.rig.character import Character
from ..blender.rig.recall import recall_character
from ..blender.sampling import slot_for
from ..blender.scene import check_last_frame, current_scene, frame_rate, set_frame_rate
from ..blender.state import assign, flush_edits
from ..blender.steps import Steps, finish
from ..blender.world.solids import read_set
from ..engine import repair as mending
from ..engine.animate import animate
from ..engine.check import check_ground
from ..engine.job.file import AnyJob, parse_job
from ..engine.job.job import Job
from ..engine.maths import quaternion
from ..engine.maths.arrays import UP, Reals
from ..engine.motion import Motion
from ..engine.repair import Repair, read_touches
from .source import REPAIR, Source, read_source

_USED = ("seconds", "fps", "world", "travel", "mapping", "height", "start_frame", "reduce_keys", "arms")
_HELD = "humans_held"  # the scene's custom property, while it keeps the bakes in use
_STAND = Job(commands=(), seconds=0.1)
_LONGEST_NAME = 50  # bytes of the source's: with more, Blender would cut the repair's name short


@dataclass(frozen=True, eq=False)
class Repaired(Baked):
    changes: Mapping[str, Any] = field(default_factory=dict)  # what was done, as the report's "repair" has it

    @cached_property
    def report(self) -> dict[str, Any]:
        return super().report | {"repair": dict(self.changes)}


def repair(
    armature_object: bpy.types.Object,
    job: AnyJob = None,
    *,
    action: bpy.types.Action | str | None = None,
    clip: str | Path | None = None,
    clip_armature: str | None = None,
    contacts: Iterable[Mapping[str, Any]] | None = None,
) -> Repaired:
    """Give the armature a new action: an `action` of its own, or what it plays now, with the feet planted.

    With `clip`, the animation is that file's, on any skeleton, and `action` names one of that file's. `contacts`, as a
    report lists them, take the place of those that would be found. A `HumansError` leaves everything as it was.
    """
    return finish(repairing(armature_object, job, action, clip, clip_armature, contacts))


def repairing(
    armature: Any,
    job: AnyJob = None,
    action: Any = None,
    clip: str | Path | None = None,
    clip_armature: str | None = None,
    contacts: Iterable[Mapping[str, Any]] | None = None,
) -> Steps[Repaired]:
    """`repair`, for an interface that goes on meanwhile."""
    given = parse_job(job)
    job = Job(**{name: getattr(given, name) for name in _USED})
    scene = current_scene()
    footfalls = None if contacts is None else read_touches(contacts)
    flush_edits()
    character = recall_character(armature, job.mapping, job.height)
    source = read_source(character, action, clip, clip_armature)
    first = max(scene.frame_start if source.is_foreign else int(source.recording.frames[0]), 0)
    first = first if job.start_frame is None else job.start_frame
    job = parse_job(replace(job, fps=job.fps or frame_rate(scene), travel=_carrier(character, source, job)))
    marked = corrected_contacts(scene, source.name, first)
    world = read_set(job.world, character)
    body = character.body if source.is_foreign else None
    resting = animate(body, _STAND).local[0] if body else None
    # An action's keys may end between two frames. It then keeps its count of frames, and takes that little longer.
    played = source.recording.clip if body else replace(source.recording.clip, fps=frame_rate(scene))
    known = marked if footfalls is None else footfalls
    done: Repair = yield partial(mending.repair, played, body, job.fps, world, known, job.seconds, resting)

    motion = done.motion
    fps = job.fps or played.fps
    last = first + len(motion.times) - 1
    check_last_frame(last)
    findings = yield partial(check_ground, motion, world, first)
    others = _other_channels(character, source, done.source_frames)
    earlier = _earlier_repairs(source)
    keyed = _under_own_root(character, source, done, job)
    with _keeping_bakes(scene):
        written = yield from key_motion(character, keyed, first, fps, job, others)
    _hand_over(written.action, source, earlier)
    set_frame_rate(scene, fps)
    assign(scene, frame_start=min(scene.frame_start, first), frame_end=max(scene.frame_end, last))
    if marked is None or footfalls is not None:
        show_contacts(scene, source.name, first, done.contacts)
    notices = all_notices(findings, motion, written)
    changes = {
        "source": source.name,
        "loop": done.is_loop,
        "added_speed": round(done.speed, 3),
        "joints_deg": round(done.degrees, 2),
        "hips_mm": round(1000 * done.hips, 1),
        "contacts": "found" if known is None else "given",
    }
    return Repaired(written.action, character, job, motion, world, first, notices, findings, changes)


def _carrier(character: Character, source: Source, job: Job) -> str:
    """Root motion stays root motion."""
    if job.travel != Job.travel or source.action is None:
        return job.travel
    if "location" in varying_paths(source.action):
        return "object"
    root = root_bone(character)
    return "root" if root and source.recording.moves(character.skeleton.hierarchy.index[root], -1) else job.travel


def _under_own_root(character: Character, source: Source, done: Repair, job: Job) -> Motion:
    """The root bone keeps the path that the user gave it, wherever that still fits the clip."""
    recording = source.recording
    motion = done.motion
    root = root_bone(character)
    fits = not (source.is_foreign or done.speed or job.world) and len(motion.times) == len(recording.frames)
    if not (fits and root and job.travel == "root"):
        return motion
    bone = recording.skeleton.hierarchy.index[root]
    if not recording.moves(bone, -1):
        return motion
    heading = np.unwrap(quaternion.twist(recording.rotation(bone), UP))
    place = motion.body.placement.from_world
    rest = quaternion.rotate(quaternion.about(UP, heading), place(recording.skeleton.heads[bone]))
    return replace(motion, travel=place(recording.heads[:, bone]) - rest, heading=heading)


def _other_channels(character: Character, source: Source, frames: Reals) -> list[Channels]:
    """The source's keys on all that has no say in the body's pose."""
    if source.action is None:
        return []
    recording = source.recording
    rig = character.skeleton.hierarchy
    body = {*character.real_joints, *(name for bone in recording.joint_bones for name in recording.controls(bone))}
    body |= {above for name in body if name in rig.index for above in rig.ancestors(name)}
    first, last = source.action.frame_range
    is_whole = np.allclose([first, last], recording.frames[[0, -1]], atol=0.5)
    ends = (first, last) if is_whole else recording.frames[[0, -1]]
    played = np.interp(frames, (0, len(recording.frames) - 1), ends)
    slot = slot_for(character.armature, source.action)
    return carried_channels(character.armature, source.action, slot, played, body)


@contextmanager
def _keeping_bakes(scene: Any) -> Iterator[None]:
    """Keying removes the last bake if nothing uses it. A repair must leave it: it may be the source."""
    scene[_HELD] = {
        str(number): each
        for number, each in enumerate(bpy.data.actions)
        if ownership.role(each) in (ownership.ACTION, ownership.STRIP)
    }
    try:
        yield
    finally:
        del scene[_HELD]


def _earlier_repairs(source: Source) -> list[Any]:
    """Those of the same source that the user has not renamed."""
    origin = source.action or source.name
    named: Any = bpy.data.actions.get(_name(source))
    return [named] if named and named.get(REPAIR) == origin and ownership.is_baked(named) else []


def _name(source: Source) -> str:
    return f"{source.name.encode()[:_LONGEST_NAME].decode(errors='ignore')} repaired"


def _hand_over(action: Any, source: Source, earlier: list[Any]) -> None:
    """Under a name of its own it is the user's, and no bake will replace it."""
    ownership.discard(earlier)  # one with edited keys stays, under another name
    action.name = _name(source)
    action[REPAIR] = source.action or source.name
    if source.action is not None and not source.action.library:
        source.action.use_fake_user = True
