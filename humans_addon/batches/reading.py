"""The one part of a batch that needs Blender: a character's file -> what the workers need of it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from ..blender.export.formats import read_model
from ..blender.export.skeleton import game_skeleton
from ..blender.files import open_character, open_empty
from ..blender.mannequin import add_mannequin
from ..blender.rig.character import Character, find_armature, read_character
from ..blender.sampling import record_actions
from ..blender.scene import clock, current_scene, frame_rate
from ..blender.world.objects import read_job_world
from ..engine.errors import HumansError
from ..engine.job.job import Job
from .file import CharacterSource
from .work import Subject


def read_subjects(source: CharacterSource, jobs: Mapping[str, Job], with_model: bool) -> dict[str, Subject | str]:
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
        model = read_model(game_skeleton(character)) if with_model else None
        return character, Subject(character.body, character.joint_names, model=model)

    scene = current_scene()
    subjects: dict[str, Subject | str] = {}
    for name, job in jobs.items():
        fps = job.fps or frame_rate(scene)
        seconds = max(job.seconds or 0.0, (scene.frame_end - scene.frame_start) / fps)  # over which objects are read
        try:
            character, subject = read(source.mapping or job.mapping, job.height)
            actions = record_actions(character, job, frame_rate(scene))
            with clock(scene.frame_start if job.start_frame is None else job.start_frame, fps):
                world = replace(read_job_world(job, character, seconds), actions=actions)
            subjects[name] = replace(subject, world=world, fps=fps)
        except HumansError as problem:
            subjects[name] = str(problem)
    return subjects
