"""What a worker does: one item in, its files' bytes out. It needs no Blender and touches no output folder."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..engine.animate import animate
from ..engine.body.body import Body
from ..engine.body.standard import standard_body
from ..engine.check import check_motion, notices_of
from ..engine.errors import HumansError
from ..engine.export.bvh import write_bvh
from ..engine.export.gltf import Model, animated_glb
from ..engine.export.labels import labels
from ..engine.export.report import bake_report
from ..engine.export.smpl import smpl_arrays, smpl_body
from ..engine.job.captions import sentence
from ..engine.job.file import parse_job
from ..engine.job.job import DEFAULT_FPS, Command, Job
from ..engine.motion import Motion
from ..engine.repair.transfer import transferred
from ..engine.scene.world import World

SUFFIXES = {"smpl": "smpl.npz"}  # of the formats whose name is not their suffix
_SKELETONS: dict[str, Callable[[], Body]] = {"standard": standard_body, "smpl": smpl_body}


@dataclass(frozen=True, eq=False)
class Subject:
    """A character in its scene, as one job needs it. Each worker gets it once, for all the items that share it."""

    body: Body
    names: tuple[str, ...]  # of the joints, as exported files have them
    world: World = field(default_factory=World)
    fps: float = DEFAULT_FPS
    model: Model | None = None  # for a .glb
    skeleton: str = "own"  # that its motion is put on


@dataclass(frozen=True, eq=False)
class BatchTask:
    name: str
    subject: Subject
    job: Job
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    files: Mapping[str, bytes] = field(default_factory=dict)  # by suffix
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
        take = _Take(subject, motion, fps, sentence(job.commands or (Command("walk"), Command("stop")), job.style))
        files = {SUFFIXES.get(name, name): _WRITERS[name](take) for name in formats}
        return Outcome(files, report | {"caption": take.caption})
    except HumansError as problem:
        return Outcome(error=str(problem))
    except Exception as problem:  # noqa: BLE001 - whatever befalls one item, the others go on
        return Outcome(error=f"a fault in Humans: {type(problem).__name__}: {problem}")


@dataclass(frozen=True, eq=False)
class _Take:
    subject: Subject
    own: Motion  # of the character itself
    fps: float
    caption: str

    @cached_property
    def motion(self) -> Motion:
        """On the batch's skeleton."""
        skeleton = self.subject.skeleton
        return self.own if skeleton == "own" else transferred(self.own, _SKELETONS[skeleton](), self.fps)

    @property
    def names(self) -> tuple[str, ...]:
        return self.subject.names if self.motion is self.own else tuple(each.bone for each in self.motion.body.joints)


def _npz(take: _Take) -> bytes:
    return _saved(labels(take.motion, take.fps, take.names, take.caption))


def _smpl(take: _Take) -> bytes:
    motion = take.motion if take.subject.skeleton == "smpl" else transferred(take.own, smpl_body(), take.fps)
    return _saved(smpl_arrays(motion, take.fps))


def _saved(arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def _bvh(take: _Take) -> bytes:
    file = io.StringIO()
    write_bvh(file, take.motion, take.fps, take.names)
    return file.getvalue().encode()


def _glb(take: _Take) -> bytes:
    model = take.subject.model
    assert model
    rig = model.rig.placed(take.own.body.placement)
    return animated_glb(replace(model, rig=rig), {"motion": rig.play(take.own)})


_WRITERS = {"npz": _npz, "bvh": _bvh, "glb": _glb, "smpl": _smpl}
