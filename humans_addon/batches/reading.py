"""The one part of a batch that needs Blender: a character's file -> what the workers need of it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from ..blender.files import open_character, open_empty
from ..blender.game.export import read_model
from ..blender.game.skeleton import joint_names
from ..blender.mannequin import add_mannequin
from ..blender.rig.character import Character, find_armature, read_character
from ..blender.scene import changed, current_scene, frame_rate, rate_settings
from ..blender.world.objects import guides, may_move, read_scenery, read_world
from ..engine.errors import HumansError
from ..engine.job.job import Job
from ..engine.world import World
from .file import Source
from .work import Subject

_TRACK_MARGIN = 2.0  # seconds past the clip's end, since the character sets out for a target ahead of time


def read_subjects(source: Source, jobs: Mapping[str, Job], with_model: bool) -> dict[str, Subject | str]:
    """By job: the subject, or why there is none."""
    try:
        if source.file:
            open_character(source.file)
        else:
            open_empty()
            add_mannequin()
        armature = find_armature(source.armature)
    except HumansError as problem:
        return dict.fromkeys(jobs, str(problem))

    @cache
    def read(mapping: str | None, height: float | None) -> tuple[Character, Subject]:
        character = read_character(armature, mapping, height)
        model = read_model(character) if with_model else None
        return character, Subject(character.body, joint_names(character), model=model)

    subjects: dict[str, Subject | str] = {}
    for name, job in jobs.items():
        fps = job.fps or frame_rate(current_scene())
        try:
            character, subject = read(source.mapping or job.mapping, job.height)
            with changed(current_scene().render, **rate_settings(fps)):
                subjects[name] = replace(subject, world=_world(character, job, fps), fps=fps)
        except HumansError as problem:
            subjects[name] = str(problem)
    return subjects


def _world(character: Character, job: Job, fps: float) -> World:
    """Moving objects are read over the job's length or the scene's, whichever is longer."""
    scene, objects = current_scene(), guides(job, character.armature)
    seconds = max(job.seconds or 0.0, (scene.frame_end - scene.frame_start) / fps) + _TRACK_MARGIN
    return read_world(objects, seconds * any(map(may_move, objects.values())), read_scenery(job, character))
