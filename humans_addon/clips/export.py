"""Character + options -> a .glb or .fbx of clips, and the JSON that describes them."""

import math
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..blender.export.formats import read_model, write_fbx
from ..blender.export.skeleton import game_skeleton
from ..blender.rig.character import read_character
from ..blender.world.objects import read_job_world
from ..engine import values
from ..engine.clips import godot, machine
from ..engine.clips.catalogue import CLIPS, GAITS, chosen, families, made, notices_of
from ..engine.clips.clip import GameClip
from ..engine.clips.editing import in_place
from ..engine.clips.maker import Maker
from ..engine.clips.sheet import VERSION, blend_space, describe
from ..engine.errors import HumansError
from ..engine.export.gltf import animated_glb
from ..engine.files import check_output, check_writable, json_text, read_json, whole_file
from ..engine.job.file import AnyJob, parse_job
from ..engine.job.job import Job
from ..engine.job.limits import COMMAND_NUMBERS
from ..worker import Progress, share_out

SUFFIXES = (".glb", ".fbx")
ENGINES = ("godot",)
FPS_RANGE = (15, 240)
_CLIPS_PER_CORE, _MOST_CORES = 16, 4
_FIXED_TARGETS = "Of the job's targets, a clip set takes only hands that carry, since its clips play anywhere"
_OUT_OF_ORDER = "The walk is as fast as the jog, so they cannot be blended by speed; give a higher run speed"
_COARSE = "Below 30 fps a game interpolates far between keys, so planted feet may drift by more than 3 mm"


@dataclass(frozen=True)
class ClipOptions:
    clips: Iterable[str] | str | None = None  # names, groups or patterns; None: all
    fps: int = 60
    walk_speed: float | None = None  # None: what suits the legs and the style
    run_speed: float | None = None
    crouch_speed: float | None = None
    in_place: bool = False
    loop_suffix: bool = False  # loops' names end in "-loop", by which Godot knows them
    engine: str | None = None  # one of `ENGINES`, for which to write what it needs beside the set
    effort: float | None = None  # None: the job's


def write_clips(
    armature_object: Any,
    path: str | Path,
    job: AnyJob = None,
    options: ClipOptions | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Write all of its files or none, and return the JSON's content. The scene is left as it was.

    The job gives the style, the gait settings, the idle, the seed, the hands that carry, the mapping and the height.
    `progress` is called with the share that is done, and cancels the work by raising.
    """
    options, job = options or ClipOptions(), parse_job(job)
    wanted, fps, speeds = check_request(path, options)
    job = job if options.effort is None else parse_job(replace(job, effort=options.effort))
    character = read_character(armature_object, job.mapping, job.height)
    carrying = Job((), targets=tuple(each for each in job.targets if each.carry))
    maker = Maker(character.body, job, fps, speeds, read_job_world(carrying, character, 0.0))
    clips, lacking = _made(maker, wanted, progress)
    loops = {name for name, clip in clips.items() if clip.loop and (options.loop_suffix or options.engine)}
    names = {name: name + "-loop" * (name in loops) for name in CLIPS}
    motions = {names[name]: in_place(clip.motion) if options.in_place else clip.motion for name, clip in clips.items()}
    notices: list[str] = [*character.body.notices, *lacking, *notices_of(clips, speeds)]
    notices += [_FIXED_TARGETS] * (carrying.targets != job.targets)
    skeleton = game_skeleton(character)
    takes = {name: skeleton.rig.play(motion) for name, motion in motions.items()}
    beside: dict[Path, str] = {}
    if options.engine:
        texts = godot.files(Path(path).name, sheet_path(path).name, skeleton.rig.names[0], character.body, fps, clips)
        beside = {Path(path).with_name(name): text for name, text in texts.items()}
        notices += [f"{each.name} is kept as it is; delete it to have a new one" for each in beside if each.exists()]
    entries = describe(clips, names, with_roots=options.in_place)
    paces = {rung["name"]: rung["speed"] for rung in blend_space(entries)}
    notices += [_OUT_OF_ORDER] * (paces.get("walk", 0.0) >= paces.get("jog", math.inf))
    sheet = {
        "version": VERSION,
        "fps": fps,
        "root": skeleton.rig.names[0],
        "root_motion": not options.in_place,
        "notices": list(dict.fromkeys(notices + [_COARSE] * (fps < 30))),
        "clips": entries,
        "blend_space": blend_space(entries),
    }
    with whole_file(sheet_path(path)) as text, whole_file(path) as part, ExitStack() as others:
        for each in (each for each in beside if not each.exists()):
            others.enter_context(whole_file(each)).write_text(beside[each], encoding="utf-8")
        text.write_text(json_text(sheet), encoding="utf-8")
        if part.suffix == ".glb":
            part.write_bytes(animated_glb(read_model(skeleton), takes))
        else:
            write_fbx(part, skeleton, takes, fps)
    return sheet


def _made(maker: Maker, names: list[str], progress: Progress | None) -> tuple[dict[str, GameClip], list[str]]:
    """On several cores, if there are enough clips to pay for starting them. Also the notices of those that fail."""
    works = [partial(made, maker, family) for family in families(names)]
    results = share_out(works, min(len(names) // _CLIPS_PER_CORE + 1, _MOST_CORES), progress or (lambda share: None))
    clips = {name: clip for found, _ in results for name, clip in found.items()}
    lacking = [notice for _, notices in results for notice in notices]
    if not clips:
        raise HumansError("; ".join(lacking))
    return {name: clips[name] for name in names if name in clips}, lacking


def check_request(path: str | Path, options: ClipOptions) -> tuple[list[str], int, dict[str, float]]:
    """The clips, the frame rate and the speeds by gait. It needs no character, so a mistake is told at once."""
    check_output(path, SUFFIXES)
    _check_sheet_path(sheet_path(path))
    given, limit = (options.walk_speed, options.run_speed, options.crouch_speed), COMMAND_NUMBERS["speed"]
    speeds = {
        gait: limit.read(speed, f"the {gait.partition('_')[0]} speed")
        for gait, speed in zip(GAITS, given, strict=True)
        if speed is not None
    }
    wanted = chosen(options.clips)
    if options.effort is not None:
        parse_job({"effort": options.effort})
    if options.engine is not None:
        values.choice(options.engine, ENGINES, "the engine")
        if Path(path).suffix.lower() != ".glb" or options.in_place:
            raise HumansError("a set for Godot is a .glb with root motion; name it so, and do not have it in place")
        wanted = machine.completed(wanted)
    return wanted, values.integer(options.fps, *FPS_RANGE, "the frame rate"), speeds


def _check_sheet_path(path: Path) -> None:
    """The user has not named this file, and it may well be a job or a mapping."""
    check_writable(path)
    with suppress(HumansError):
        if isinstance(old := read_json(path), dict) and "clips" in old:
            return
    if path.exists():
        raise HumansError(f"{path} is not a clip set's and would be replaced; give the set another name")


def sheet_path(path: str | Path) -> Path:
    return Path(path).with_suffix(".json")
