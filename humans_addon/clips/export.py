"""Character + options -> a .glb or .fbx of clips, and the JSON that describes them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..blender.export.formats import read_model, write_fbx
from ..blender.export.skeleton import game_skeleton
from ..blender.rig.character import read_character
from ..blender.world.objects import read_job_world
from ..engine import values
from ..engine.clips.catalogue import CLIPS, GAITS, Maker, chosen
from ..engine.clips.editing import in_place
from ..engine.clips.sheet import VERSION, describe
from ..engine.errors import HumansError
from ..engine.export.gltf import animated_glb
from ..engine.files import check_output, check_writable, json_text, read_json, whole_file
from ..engine.job.file import AnyJob, parse_job
from ..engine.job.job import Job
from ..engine.job.limits import COMMAND_NUMBERS

SUFFIXES = (".glb", ".fbx")
FPS_RANGE = (15, 240)
_FIXED_TARGETS = "Of the job's targets, a clip set takes only hands that carry, since its clips play anywhere"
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


def write_clips(
    armature_object: Any,
    path: str | Path,
    job: AnyJob = None,
    options: ClipOptions | None = None,
) -> dict[str, Any]:
    """Write both files or neither, and return the JSON's content. The scene is left as it was.

    The job gives the style, the gait settings, the idle, the seed, the hands that carry, the mapping and the height.
    """
    options, job = options or ClipOptions(), parse_job(job)
    wanted, fps, speeds = check_request(path, options)
    character = read_character(armature_object, job.mapping, job.height)
    carrying = Job((), targets=tuple(each for each in job.targets if each.carry))
    maker = Maker(character.body, job, fps, speeds, read_job_world(carrying, character, 0.0))
    clips = {name: maker.make(name) for name in wanted}
    loops = {name for name, clip in clips.items() if clip.loop and options.loop_suffix}
    names = {name: name + "-loop" * (name in loops) for name in CLIPS}
    motions = {names[name]: in_place(clip.motion) if options.in_place else clip.motion for name, clip in clips.items()}
    notices: list[str] = [
        *character.body.notices,
        *(notice for clip in clips.values() for notice in clip.motion.notices),
    ]
    notices += [_FIXED_TARGETS] * (carrying.targets != job.targets)
    skeleton = game_skeleton(character)
    takes = {name: skeleton.rig.play(motion) for name, motion in motions.items()}
    sheet = {
        "version": VERSION,
        "fps": fps,
        "root": skeleton.rig.names[0],
        "root_motion": not options.in_place,
        "notices": list(dict.fromkeys(notices + [_COARSE] * (fps < 30))),
        "clips": describe(clips, names, with_roots=options.in_place),
    }
    with whole_file(sheet_path(path)) as text, whole_file(path) as part:
        text.write_text(json_text(sheet), encoding="utf-8")
        if part.suffix == ".glb":
            part.write_bytes(animated_glb(read_model(skeleton), takes))
        else:
            write_fbx(part, skeleton, takes, fps)
    return sheet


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
    return chosen(options.clips), values.integer(options.fps, *FPS_RANGE, "the frame rate"), speeds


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
