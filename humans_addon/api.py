"""The one way in, for the panel, the command line and users' scripts alike. It needs Blender."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import bpy

from .blender.actions.layers import play_alone
from .blender.actions.ownership import active_action, played_frames, playing
from .blender.bake import BakePlan, inspect, key, plan
from .blender.cast import baking_order
from .blender.export.clip import CLIP_SUFFIXES, export_clip
from .blender.files import open_character
from .blender.keys import Written
from .blender.mannequin import add_mannequin
from .blender.preview import PREVIEW_SUFFIXES, render_preview
from .blender.rig.character import Character, find_armature
from .blender.scene import clock, current_scene, frame_rate
from .blender.state import evaluable
from .blender.steps import Steps, finish
from .engine.analysis.formats import write_inventory
from .engine.analysis.quality import quality_figures
from .engine.check import Finding, notices_of
from .engine.errors import HumansError
from .engine.export.report import bake_report
from .engine.files import check_output, json_text, whole_file
from .engine.job.file import AnyJob, parse_job, read_job, write_job
from .engine.job.job import Command, Footprint, Job, Target
from .engine.motion import Motion
from .engine.scene.world import World
from .inventory import take_inventory
from .worker import Progress

__all__ = [
    "Baked",
    "Command",
    "Footprint",
    "HumansError",
    "Job",
    "Target",
    "add_mannequin",
    "bake",
    "bake_all",
    "find_armature",
    "open_character",
    "read_job",
    "take_inventory",
    "write_inventory",
    "write_job",
    "write_outputs",
    "write_preview",
]


@dataclass(frozen=True, eq=False)
class Baked:
    action: bpy.types.Action
    character: Character
    job: Job  # as checked, with its frame rate filled in
    motion: Motion
    world: World
    start_frame: int
    notices: tuple[str, ...]
    findings: tuple[Finding, ...] = ()  # what the check of the keyed clip found wrong; each is a notice too

    @property
    def end_frame(self) -> int:
        return self.start_frame + len(self.motion.times) - 1

    @cached_property
    def report(self) -> dict[str, Any]:
        return bake_report(self.motion, self.job, self.notices, self.findings) | {"start_frame": self.start_frame}


def bake(armature_object: bpy.types.Object, job: AnyJob = None, progress: Progress | None = None) -> Baked:
    """Give the armature an action that does the job, and the scene that job's frame rate and range.

    `progress` hears the share of a long search that is done. Whatever it raises, like a `HumansError`, ends the bake
    and leaves everything as it was.
    """
    if not isinstance(armature_object, bpy.types.Object):
        raise HumansError(f"bake needs an armature object, not {armature_object!r}; find_armature() gives one")
    return finish(keying(finish(plan(armature_object, job), progress)))


def bake_all(
    jobs: Mapping[bpy.types.Object, AnyJob], progress: Progress | None = None
) -> dict[bpy.types.Object, Baked]:
    """Bake several characters, each after those that its job names. An error leaves the earlier ones baked."""
    if not isinstance(jobs, Mapping) or not all(isinstance(each, bpy.types.Object) for each in jobs):
        raise HumansError("bake_all needs a dict from armature objects to their jobs")
    checked = {armature: parse_job(job) for armature, job in jobs.items()}
    return {armature: bake(armature, checked[armature], progress) for armature in baking_order(checked)}


def keying(planned: BakePlan) -> Steps[Baked]:
    """The second half of `bake`, for an interface that goes on meanwhile."""
    findings = yield from inspect(planned)  # first, since nothing may be cancelled once the keys are in place
    written = yield from key(planned)
    motion = planned.motion
    notices = all_notices(findings, motion, written)
    first = planned.start_frame
    return Baked(written.action, planned.character, planned.job, motion, planned.world, first, notices, findings)


def all_notices(findings: Sequence[Finding], motion: Motion, written: Written) -> tuple[str, ...]:
    """Each once, with the faults first."""
    return tuple(dict.fromkeys((*notices_of(findings), *motion.body.notices, *motion.notices, *written.notices)))


def write_outputs(
    baked: Baked,
    clips: Iterable[str | Path] = (),
    report: str | Path | None = None,
    previews: Iterable[str | Path] = (),
) -> None:
    """Write the latest bake's clip, report and previews, each in the format of its suffix: all of them, or none."""
    clips = _paths(clips)
    previews = _paths(previews)
    check_outputs(clips, report, previews)
    _check_playing(baked)
    writers: list[tuple[str | Path, Callable[[Path], Any]]] = [
        *((path, partial(_write_clip, baked, Path(path))) for path in clips),
        *((path, partial(_write_preview, baked)) for path in previews),
    ]
    if report is not None:
        text = json_text(baked.report | {"quality": quality_figures(baked.motion, baked.start_frame, baked.world)})
        writers.append((report, lambda part: part.write_text(text, encoding="utf-8")))
    with ExitStack() as files:
        for path, write in writers:
            write(files.enter_context(whole_file(path)))


def write_preview(
    baked: Baked, path: str | Path, start: float = 0.0, end: float | None = None, columns: int | None = None
) -> None:
    """A contact sheet (.png) with that many columns, or a video (.mp4), of the clip from `start` to `end` seconds."""
    check_outputs(previews=[path])
    _check_playing(baked)
    with whole_file(path) as part:
        _write_preview(baked, part, start, end, columns)


def check_outputs(
    clips: Iterable[str | Path] = (), report: str | Path | None = None, previews: Iterable[str | Path] = ()
) -> None:
    """Refuse paths that `write_outputs` could not write, before any work is done."""
    seen = set()
    for paths, suffixes in ((clips, CLIP_SUFFIXES), (previews, PREVIEW_SUFFIXES), (_paths(report), (".json",))):
        for path in paths:
            check_output(path, suffixes)
            if Path(path).resolve() in seen:
                raise HumansError(f"{path} is named as an output twice; name it once")
            seen.add(Path(path).resolve())


def _write_clip(baked: Baked, final: Path, path: Path) -> None:
    with ExitStack() as undo:
        if path.suffix != ".blend":
            undo.enter_context(_showing(baked))
            play_alone(undo, baked.character.armature, baked.action)
        export_clip(path, baked.character, baked.motion, final)


def _write_preview(
    baked: Baked, path: Path, start: float = 0.0, end: float | None = None, columns: int | None = None
) -> None:
    with _showing(baked):
        render_preview(path, baked.character, baked.motion, start, end, columns, job=baked.job)


@contextmanager
def _showing(baked: Baked) -> Iterator[None]:
    """The scene plays just the clip's frames. In Edit Mode the character would stand still."""
    armature = baked.character.armature
    first, last = baked.start_frame, baked.end_frame
    with evaluable(armature), clock(first, frame_rate(current_scene()), last), ExitStack() as undo:
        if played_frames(armature) != (first, last):  # the user has moved its strip
            play_alone(undo, armature, baked.action)
        yield


def _check_playing(baked: Baked) -> None:
    with suppress(ReferenceError):  # Blender has removed the armature or the action
        armature = baked.character.armature
        if baked.action.name and baked.action in (active_action(armature), playing(armature)):
            return
    raise HumansError("this bake is no longer the one that the character plays; write it before baking again")


def _paths(given: Iterable[str | Path] | str | Path | None) -> list[str | Path]:
    return [given] if isinstance(given, str | Path) else list(given or ())
