"""What a worker does: one item in, its files' bytes out. It needs no Blender and touches no output folder."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..engine.animate import animate
from ..engine.body.body import Body
from ..engine.check import check_motion, notices_of
from ..engine.errors import HumansError
from ..engine.export.bvh import write_bvh
from ..engine.export.gltf import Model, animated_glb
from ..engine.export.labels import labels
from ..engine.export.report import bake_report
from ..engine.job.file import parse_job
from ..engine.job.job import DEFAULT_FPS, Job
from ..engine.motion import Motion
from ..engine.scene.world import World


@dataclass(frozen=True, eq=False)
class Subject:
    """A character in its scene, as one job needs it. Each worker gets it once, for all the items that share it."""

    body: Body
    names: tuple[str, ...]  # of the joints, as exported files have them
    world: World = field(default_factory=World)
    fps: float = DEFAULT_FPS
    model: Model | None = None  # for a .glb


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    subject: Subject
    job: Job
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    files: Mapping[str, bytes] = field(default_factory=dict)  # by format
    report: Mapping[str, Any] = field(default_factory=dict)
    error: str = ""


def work(subject: Subject, job: Job, formats: tuple[str, ...]) -> Outcome:
    try:
        fps = job.fps or subject.fps
        job = parse_job(replace(job, fps=fps))
        motion = animate(subject.body, job, subject.world)
        findings = check_motion(motion, job, subject.world)
        notices = tuple(dict.fromkeys((*notices_of(findings), *subject.body.notices, *motion.notices)))
        report = bake_report(motion, job, notices, findings)
        return Outcome({name: _WRITERS[name](subject, motion, fps) for name in formats}, report)
    except HumansError as problem:
        return Outcome(error=str(problem))
    except Exception as problem:  # noqa: BLE001 - whatever befalls one item, the others go on
        return Outcome(error=f"a fault in Humans: {type(problem).__name__}: {problem}")


def _npz(subject: Subject, motion: Motion, fps: float) -> bytes:
    file = io.BytesIO()
    np.savez(file, **labels(motion, fps, subject.names))
    return file.getvalue()


def _bvh(subject: Subject, motion: Motion, fps: float) -> bytes:
    file = io.StringIO()
    write_bvh(file, motion, fps, subject.names)
    return file.getvalue().encode()


def _glb(subject: Subject, motion: Motion, fps: float) -> bytes:
    assert subject.model
    rig = subject.model.rig.placed(motion.body.placement)
    return animated_glb(replace(subject.model, rig=rig), {"motion": rig.play(motion)})


_WRITERS = {"npz": _npz, "bvh": _bvh, "glb": _glb}
