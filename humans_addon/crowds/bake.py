"""Scene -> the crowd's plan -> an ordinary action on each member."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..blender.bake import baked_characters
from ..blender.keys import key_motion
from ..blender.rig.character import Character
from ..blender.scene import check_last_frame, current_scene, frame_rate, rate_settings, set_frame_rate
from ..blender.state import changed, update
from ..blender.steps import Steps, finish
from ..engine import values
from ..engine.check import Finding, notices_of
from ..engine.crowd.options import MAX_FRAMES, MAX_MEMBERS, Crowd, cast, checked
from ..engine.crowd.plan import CrowdPlan, Played
from ..engine.crowd.play import CrowdStage, Member, Performance
from ..engine.crowd.site import CrowdSite
from ..engine.errors import HumansError, JobError, RigError
from ..engine.job.file import AnyJob, parse_job
from ..engine.job.job import Job
from ..engine.maths.arrays import Reals
from ..engine.motion import Motion
from ..engine.scene.world import World
from ..worker import Progress, Team, share_out
from . import copies
from .reading import Reader, read_site

_PLANNING = 0.6  # its share of the progress bar; keying has the rest


@dataclass(frozen=True, eq=False)
class BakedCrowd:
    armatures: tuple[Any, ...]
    motions: tuple[Motion, ...]
    closest: float  # metres between any two pelvises; infinite if none come within a metre
    notices: tuple[str, ...]
    findings: tuple[Finding, ...] = ()  # of the check; each text names its member


def bake_crowd(
    armatures: Iterable[Any],
    job: AnyJob | Sequence[AnyJob] = None,
    crowd: Crowd | None = None,
    progress: Progress | None = None,
) -> BakedCrowd:
    """Bake these characters from where they stand. `job` is one for all, or a list with one for each."""
    return finish(baking(armatures, job, crowd), progress)


def scatter_crowd(
    armature_object: Any, count: int, crowd: Crowd, job: AnyJob = None, progress: Progress | None = None
) -> BakedCrowd:
    """Add copies of a character over the crowd's area or along its paths, in place of its last scatter."""
    return finish(scattering(armature_object, count, crowd, job), progress)


def baking(armatures: Iterable[Any], job: AnyJob | Sequence[AnyJob], crowd: Crowd | None) -> Steps[BakedCrowd]:
    armatures, crowd = list(armatures), checked(crowd or Crowd())
    given = list(job) if isinstance(job, Sequence) else [job] * len(armatures)
    if not armatures or len(set(armatures)) < len(armatures) or len(given) != len(armatures):
        raise HumansError("a crowd needs one or more characters, each named once, and one job for all or for each")
    jobs, reader, characters = _jobs(given, crowd), Reader(), []
    update()
    for armature, own in zip(armatures, jobs, strict=True):
        characters.append(reader.character(armature, own))
        yield None
    plan = yield from _plan(characters, jobs, crowd, reader, scatter=False)
    # Nobody is keyed before all are planned, since a mistake must leave their old animation alone.
    performances = yield from _performances(plan, _PLANNING)
    mended = yield from _mended(plan, performances, _PLANNING)
    played = plan.played([mended.get(number, each) for number, each in enumerate(performances)])
    failures: list[str] = []
    notices: list[str] = []
    for number, character in enumerate(characters):
        yield _PLANNING + (1 - _PLANNING) * number / len(jobs)
        try:
            notices += yield from _key(character, played.motions[number], jobs[number])
        except RigError as problem:
            failures.append(f"'{character.armature.name}' keeps its old animation: {problem}")
    if len(failures) == len(armatures):
        raise RigError(failures[0])
    return _finished(characters, played, jobs[0], failures + notices)


def scattering(armature: Any, count: int, crowd: Crowd, job: AnyJob) -> Steps[BakedCrowd]:
    count, crowd = values.integer(count, 1, MAX_MEMBERS, "the number of copies"), checked(crowd)
    if crowd.area is None and not crowd.paths:
        raise JobError("a scattered crowd needs an area or a path; choose a mesh or a curve")
    jobs, reader = _jobs([job] * count, crowd), Reader()
    update()
    source = reader.character(armature, jobs[0])
    plan = yield from _plan([source] * count, jobs, crowd, reader, scatter=True)
    notices: dict[int, tuple[str, ...]] = {}
    with ExitStack() as undo:
        collection = copies.new_collection(undo)
        characters = [copies.duplicate(source, member.body, collection) for member in plan.members]
        update()

        def key(number: int, performance: Performance) -> Steps[None]:
            notices[number] = yield from _key(characters[number], performance.motion, jobs[number], bool(notices))

        performances = yield from _performances(plan, 1.0, key)
        for number, performance in (yield from _mended(plan, performances, 1.0)).items():
            performances[number] = performance
            yield from key(number, performance)
        undo.pop_all()
    copies.adopt(collection, armature, [character.armature for character in characters])
    of_keys = [notice for number in range(count) for notice in notices[number]]
    return _finished(characters, plan.played(performances), jobs[0], of_keys)


def _jobs(given: Sequence[AnyJob], crowd: Crowd) -> list[Job]:
    """One for each member, all of one length and rate, and keyed as whole bodies from the scene's first frame."""
    scene, jobs = current_scene(), [parse_job(job) for job in given]
    fps = next((job.fps for job in jobs if job.fps), frame_rate(scene))
    own = max((job.seconds for job in jobs if job.seconds), default=max(scene.frame_end - scene.frame_start, 1) / fps)
    seconds = crowd.seconds or own
    if len(jobs) > MAX_MEMBERS or len(jobs) * seconds * fps > MAX_FRAMES:
        limit = f"{MAX_MEMBERS:,} members, and {MAX_FRAMES:,} frames of all together"
        raise JobError(f"the crowd has {len(jobs):,} members of {seconds * fps:,.0f} frames; the limit is {limit}")
    check_last_frame(math.ceil(scene.frame_start + seconds * fps))
    common: dict[str, Any] = {"seconds": seconds, "fps": fps, "start_frame": None, "parts": "body"}
    common |= {"blend_in": 0.0, "blend_out": 0.0}
    if crowd.area is not None or crowd.paths:
        common |= {"commands": None, "footprints": (), "moving": False}
    return cast([parse_job(replace(job, **common)) for job in jobs], crowd)


def _plan(
    characters: list[Character], jobs: list[Job], crowd: Crowd, reader: Reader, scatter: bool
) -> Steps[CrowdPlan]:
    first, site = characters[0], read_site(crowd, characters[0].armature)
    with changed(current_scene().render, **rate_settings(jobs[0].fps or 0.0)):
        worlds = [reader.world(character, job) for character, job in zip(characters, jobs, strict=True)]
    ground = next((world for world in worlds if world.triangles is not None), World(triangles=_own_ground(site, first)))
    if site:  # they all walk on one ground
        worlds = [world.with_set_of(ground) for world in worlds]
    names = [f"{each.armature.name} {n:03}" if scatter else each.armature.name for n, each in enumerate(characters, 1)]
    members = list(map(Member, names, (character.body for character in characters), jobs, worlds))
    seconds, first_frame = jobs[0].seconds or 0.0, current_scene().frame_start
    stage = CrowdStage(first.body.placement, seconds, first_frame, share_out, (0j,) * scatter)
    plan = CrowdPlan(members, crowd, site, stage)
    return (yield partial(plan.laid_out, scatter)) if site else plan


def _performances(
    plan: CrowdPlan, share: float, then: Callable[[int, Performance], Steps[None]] | None = None
) -> Steps[list[Performance]]:
    """Each goes to `then` as it comes, while other processes work on the rest. Progress runs up to `share`."""
    count = len(plan.members)
    done: dict[int, Performance] = {}
    ready: deque[tuple[int, Performance]] = deque()
    with closing(Team(plan.works, plan.stage.processes(count))) as team:
        while len(done) < count:
            ready += team.collect()
            if ready:
                number, done[number] = ready.popleft()
                yield from then(number, done[number]) if then else ()
            elif own := team.own_work():
                ready.append((own[0], (yield own[1])))
            yield share * len(done) / count
    return [done[number] for number in range(count)]


def _mended(plan: CrowdPlan, performances: list[Performance], share: float) -> Steps[dict[int, Performance]]:
    return (yield partial(plan.mended, performances, share)) if plan.has_meetings(performances) else {}


def _own_ground(site: CrowdSite | None, character: Character) -> Reals | None:
    """Without a world, an area that does not lie level under the character's soles is the ground itself."""
    if site is None or site.area is None:
        return None
    return site.area if np.abs(character.body.placement.from_world(site.area)[..., 2]).max() > 0.02 else None


def _key(character: Character, motion: Motion, job: Job, is_twin: bool = False) -> Steps[tuple[str, ...]]:
    """Returns the notices."""
    written = yield from key_motion(character, motion, current_scene().frame_start, job.fps or 0.0, job, (), is_twin)
    return written.notices


def _finished(characters: list[Character], played: Played, job: Job, of_keys: list[str]) -> BakedCrowd:
    scene = current_scene()
    set_frame_rate(scene, job.fps or 0.0)
    scene.frame_end = math.ceil(max(last for _, last in baked_characters().values()))
    scene.frame_set(min(max(scene.frame_current, scene.frame_start), scene.frame_end))
    notices = (
        *notices_of(played.findings),
        *of_keys,
        *played.notices,
        *(notice for each in characters for notice in each.body.notices),
    )
    armatures = tuple(character.armature for character in characters)
    return BakedCrowd(armatures, tuple(played.motions), played.closest, tuple(dict.fromkeys(notices)), played.findings)
