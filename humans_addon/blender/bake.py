"""A bake in two parts: planning, which changes nothing, and keying."""

import hashlib
import math
from contextlib import ExitStack
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..engine.animate import animate
from ..engine.body.body import Body
from ..engine.check import Finding, check_motion
from ..engine.job.file import parse_job
from ..engine.job.job import KEYING_FIELDS, Job
from ..engine.motion import Motion
from ..engine.scene.world import World
from .actions import props
from .actions.ownership import played_frames, return_to_start
from .joins import joined_to_own
from .keys import Written, key_motion
from .keys.parts import keyed_joints
from .keys.props import prop_actions
from .keys.write import EDITED
from .own import at_start, keeps_own, starting_body
from .rig.character import Character
from .rig.recall import recall_character
from .sampling import own_rotations, record_actions
from .scene import check_last_frame, clock, current_scene, frame_rate, scene_armatures, set_frame_rate
from .state import assign, flush_edits
from .steps import Steps
from .world.objects import (
    TRACK_MARGIN,
    guides,
    may_move,
    movers_of,
    people,
    read_movements,
    read_scenery,
    read_world,
    seconds_to_rest,
)

_SAME_RATE = 1e-4  # the share by which two frame rates may differ
_STRETCHED = (
    "The scene's Time Stretching plays the clip at {:.3g} times the speed that the report gives. "
    "Unless that is meant, make Old and New alike under Output > Frame Range."
)
_OTHER_RATE = (
    "The scene's frame rate goes from {:.5g} to {:.5g}, so its other characters now move at another speed. "
    "Bake them again, or leave fps out of this job."
)


@dataclass(frozen=True, eq=False)
class BakePlan:
    character: Character
    job: Job  # as checked, with its frame rate filled in
    start_frame: int
    fps: float
    world: World
    motion: Motion
    unjoined: Motion  # before its blends with the user's own animation

    @property
    def end_frame(self) -> int:
        return self.start_frame + len(self.motion.times) - 1

    @cached_property
    def fingerprint(self) -> str:
        """Equal for plans that give the same keys."""
        parts = self.motion.digest, self.job, self.start_frame, self.motion.body.placement
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def plan(armature: Any, job: Any, earlier: BakePlan | None = None, same_set: bool = False) -> Steps[BakePlan]:
    """An `earlier` plan lends its motion if all else is equal, and its ground if the caller knows it to be the same."""
    scene = current_scene()
    job = parse_job(job)
    solids = earlier.world if earlier and same_set and earlier.job.props == job.props else None
    own_fps = frame_rate(scene)
    fps = job.fps or own_fps
    job = parse_job(replace(job, fps=fps))
    start = scene.frame_start if job.start_frame is None else job.start_frame
    with clock(start, fps), at_start(armature, job, start, fps), props.unmoved(armature):
        character = recall_character(armature, job.mapping, job.height)
        body = starting_body(character, job, start, fps)
        objects = people(job, armature) | guides(job, armature)
        flush_edits()
        scenery = read_scenery(replace(job, world=None) if solids else job, character)
        scenery = scenery.with_set_of(solids) if solids else scenery
        scenery = replace(scenery, actions=record_actions(character, job, own_fps))
        moving = any(map(may_move, objects.values())) or bool(movers_of(scenery))
        seconds = max(job.seconds + TRACK_MARGIN if moving and job.seconds else 0.0, seconds_to_rest(scenery, job))
        world = read_movements(read_world(objects, seconds, scenery), seconds, armature)

    def planned(motion: Motion) -> BakePlan:
        if not (job.blend_in or job.blend_out):
            return BakePlan(character, job, start, fps, world, motion, motion)
        with clock(start, fps), at_start(armature, job, start, fps), ExitStack() as undo:
            return_to_start(undo, armature)
            joined = joined_to_own(character, motion, job, start, fps)
        return BakePlan(character, job, start, fps, world, joined, motion)

    if earlier and _equal(_inputs(earlier.motion.body, earlier.job, earlier.world), _inputs(body, job, world)):
        return planned(earlier.unjoined)
    while True:
        motion = yield partial(animate, body, job, world)
        if not moving or motion.times[-1] < seconds:
            return planned(motion)
        # A clip's length may depend on where the objects go, so they are read further until they cover it.
        seconds = motion.times[-1] + TRACK_MARGIN
        with clock(start, fps), props.unmoved(armature):
            world = read_movements(read_world(objects, seconds, scenery), seconds, armature)


def key(planned: BakePlan) -> Steps[Written]:
    """Put the plan on its character, and give the scene its frame rate and a range that holds every bake."""
    job = planned.job
    check_last_frame(planned.end_frame)
    written = yield from _key_with_props(planned)
    scene = current_scene()
    played = baked_characters()
    if len(played) > 1 and not math.isclose(frame_rate(scene), planned.fps, rel_tol=_SAME_RATE):
        written = replace(written, notices=(*written.notices, _OTHER_RATE.format(frame_rate(scene), planned.fps)))
    frames = [frame for ends in played.values() for frame in ends]
    slowing = scene.render.frame_map_new / scene.render.frame_map_old
    first, last = math.floor(min(frames) * slowing), math.ceil(max(frames) * slowing)
    if slowing != 1:
        written = replace(written, notices=(*written.notices, _STRETCHED.format(1 / slowing)))
    first = min(first, scene.frame_start)
    if job.start_frame is not None or keeps_own(job):  # the clip is then one part of the user's shot
        last = max(last, scene.frame_end)
    set_frame_rate(scene, planned.fps)
    assign(scene, frame_start=first, frame_end=last)
    if not first <= scene.frame_current <= last:
        scene.frame_set(first)
    return written


def _key_with_props(planned: BakePlan) -> Steps[Written]:
    character = planned.character
    armature = character.armature
    replaced = props.tokens(armature)
    with ExitStack() as undo:
        with clock(planned.start_frame, planned.fps), props.unmoved(armature):
            actions = prop_actions(undo, armature, planned.motion, planned.job.reduce_keys)
        written = yield from key_motion(character, planned.motion, planned.start_frame, planned.fps, planned.job)
        undo.pop_all()
    edited = props.remove(replaced)
    props.adopt(written.action, actions)
    return replace(written, notices=(*written.notices, *(EDITED.format(each.name) for each in edited)))


def inspect(planned: BakePlan) -> Steps[tuple[Finding, ...]]:
    """Checks what will be played. Keys are tried against their motion as they are written, so the motion stands for
    them. The parts that get no keys move as the user's own animation has them."""
    motion = planned.motion
    job = planned.job
    unkeyed = sorted(set(range(len(motion.body.joints))) - keyed_joints(motion.body, job))
    if unkeyed:
        frames = planned.start_frame + motion.times * planned.fps
        local = motion.local.copy(order="K")
        local[:, unkeyed] = (yield from own_rotations(planned.character, frames, planned.fps))[:, unkeyed]
        motion = replace(motion, local=local)
    return (yield partial(check_motion, motion, job, planned.world, planned.start_frame))


def baked_characters() -> dict[Any, tuple[float, ...]]:
    """The scene's, each with the frames on which its bake starts and ends."""
    return {armature: frames for armature in scene_armatures() if (frames := played_frames(armature))}


def _inputs(body: Body, job: Job, world: World) -> tuple[Body, Job, World]:
    """What a motion follows from: of the job, not what concerns only the keys."""
    return body, replace(job, **{name: getattr(Job, name) for name in KEYING_FIELDS}), world


def _equal(one: Any, other: Any) -> bool:
    """By value, through dataclasses and arrays."""
    if one is other or type(one) is not type(other):
        return one is other
    if is_dataclass(one):
        return all(_equal(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_equal(one[name], other[name]) for name in one)
    if isinstance(one, tuple):
        return len(one) == len(other) and all(map(_equal, one, other))
    return np.array_equal(one, other)
