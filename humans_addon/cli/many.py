"""The commands for many clips: `clips`, `crowd` and `batch`."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from ..engine.crowd.options import NUMBERS, Crowd, checked
from ..engine.errors import HumansError
from ..engine.files import check_output, whole_file
from ..engine.job.file import parse_job, read_job
from ..engine.job.job import Job
from .common import (
    add_character,
    add_strict,
    job_of,
    open_armature,
    open_scene,
    outcome_lines,
    refuse_findings,
    require_blender,
)
from .terminal import say

_FAILURES_SHOWN = 20


def add_clips(parser: argparse.ArgumentParser) -> None:
    add_character(parser)
    parser.add_argument("--out", metavar="SET.glb|SET.fbx", required=True, help="SET.json is written beside it")
    parser.add_argument("--clips", metavar="NAME,...", help="names, patterns such as 'run_*', or groups (default: all)")
    parser.add_argument("--style", metavar="NAME|FILE", help="a preset or a style file (default: the job's)")
    parser.add_argument("--job", metavar="JOB.json", help="a job whose style, gait settings, idle and seed to use")
    for gait in ("walk", "run", "crouch"):
        parser.add_argument(f"--{gait}-speed", metavar="M/S", help="in every direction (default: what suits the legs)")
    parser.add_argument("--fps", metavar="N", default=60, help="keys a second (default: 60)")
    parser.add_argument("--in-place", action="store_true", help="keep the root still (default: root motion)")
    parser.add_argument("--loop-suffix", action="store_true", help='end the names of loops in "-loop", for Godot')
    parser.add_argument("--engine", metavar="godot", help="also write its import settings, a scene and a controller")
    parser.add_argument(
        "--effort", metavar="N", help="from 0 to 1: how quickly it starts, stops, turns and climbs (default: 0.5)"
    )
    parser.set_defaults(run=_clips)


def _clips(options: argparse.Namespace) -> list[str]:
    job = Job() if options.job is None else read_job(options.job)
    job = parse_job(replace(job, mapping=options.mapping or job.mapping, style=options.style or job.style))
    require_blender()
    from ..clips.export import ClipOptions, check_request, sheet_path, write_clips

    request = ClipOptions(**{item.name: getattr(options, item.name) for item in fields(ClipOptions)})
    check_request(options.out, request)
    beside = sheet_path(options.out)
    sheet = write_clips(open_armature(options), options.out, job, request)
    notices = [f"notice: {notice}" for notice in sheet["notices"]]
    scene = [f"put {beside.with_suffix('.tscn')} in a level, and play"] * bool(options.engine)
    summary = f"wrote {options.out}: {len(sheet['clips'])} clips at {sheet['fps']} fps"
    return [*notices, summary, f"wrote {beside}", *scene]


def add_crowd(parser: argparse.ArgumentParser) -> None:
    add_character(parser)
    parser.add_argument("--out", metavar="FILE.blend", required=True, help="the whole scene with the crowd in it")
    parser.add_argument(
        "--count", metavar="N", help="scatter this many copies (default: bake every character there is)"
    )
    parser.add_argument("--area", metavar="NAME", help="a mesh or a closed curve to fill")
    parser.add_argument("--path", metavar="NAME", dest="paths", action="append", help="a curve to walk; repeatable")
    parser.add_argument(
        "--destination", metavar="NAME", dest="destinations", action="append", help="an object to visit; repeatable"
    )
    parser.add_argument(
        "--job", metavar="JOB.json", help="everyone's style and world; without area or path, commands too"
    )
    for name, about in NUMBERS.items():
        parser.add_argument(f"--{name}", metavar="N", help=f"{about.description.lower()} ({about.unit})")
    parser.add_argument("--styles", metavar="NAME", nargs="*", help="the styles of which each member gets a dash")
    parser.add_argument("--one-way", action="store_true", help="set out in each path's own direction")
    parser.add_argument("--one-storey", action="store_true", help="take no stairs to above or below the area")
    parser.add_argument("--seed", metavar="N", help="another seed gives another crowd")
    add_strict(parser)
    parser.set_defaults(run=_crowd)


def _crowd(options: argparse.Namespace) -> list[str]:
    job = job_of(options)
    given = {item.name: getattr(options, item.name) for item in fields(Crowd)}
    check_output(options.out, [".blend"])
    crowd = checked(Crowd(**{name: value for name, value in given.items() if value is not None}))
    require_blender()
    from ..blender.files import save_copy
    from ..blender.rig.character import all_characters
    from ..crowds import bake_crowd, scatter_crowd

    if options.count is not None or options.armature is not None:
        armature = open_armature(options)
        baked = (
            bake_crowd([armature], job, crowd)
            if options.count is None
            else scatter_crowd(armature, options.count, crowd, job)
        )
    else:
        open_scene(options)
        baked = bake_crowd(all_characters(), job, crowd)
    refuse_findings(options, baked.findings)
    with whole_file(options.out) as part:
        save_copy(part)
    summary = f"baked {len(baked.armatures)} characters for {baked.motions[0].times[-1]:.2f} s"
    return outcome_lines(summary, [options.out], baked.notices)


def add_batch(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("batch", metavar="BATCH.json", help="the characters, jobs, seeds and settings to cross")
    parser.add_argument("--out", metavar="FOLDER", required=True, help="items that are already there are skipped")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", metavar="N", help="how many processes (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="use the workers of this Dask scheduler")
    parser.add_argument("--verbose", action="store_true", help="show Blender's own messages")
    add_strict(parser, "fail at the end")
    parser.set_defaults(run=_batch)


def _batch(options: argparse.Namespace) -> list[str]:
    from ..batches import read_batch, run_batch
    from .meter import ProgressBar

    batch = read_batch(options.batch)
    if not all(source.leg for source in batch.characters):
        require_blender()
    with ProgressBar(options.terminal) as meter:
        index = run_batch(batch, options.out, options.workers, options.scheduler, meter.show)
    path, failed = Path(options.out) / "index.json", [item for item in index["items"] if "error" in item]
    for item in failed[:_FAILURES_SHOWN]:
        say(f"failed: {item['name']}: {item['error']}", options.terminal)
    if failed:
        raise HumansError(f"{len(failed):,} of {batch.size:,} items failed; {path} lists them with the causes")
    faulty = sum(bool(item.get("findings")) for item in index["items"])
    notices = [f"the check finds faults in {faulty:,} of {batch.size:,} items; {path} lists them"] * bool(faulty)
    if notices and options.strict:
        raise HumansError(notices[0])
    return [*(f"notice: {notice}" for notice in notices), f"wrote {path}: {batch.size:,} items"]
