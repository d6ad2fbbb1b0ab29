"""The commands for one clip: `bake` and `inventory`."""

import argparse
from dataclasses import replace

from ..engine.analysis.formats import WRITERS, write_inventory
from ..engine.analysis.formats.text import terminal_text
from ..engine.files import check_output
from ..engine.job.file import read_job
from ..engine.job.job import Job
from .common import (
    add_character,
    add_outputs,
    add_strict,
    open_armature,
    outputs_of,
    protect,
    refuse_findings,
    require_blender,
)


def add_bake(parser: argparse.ArgumentParser) -> None:
    add_character(parser)
    parser.add_argument("--job", metavar="JOB.json", help="what to do (default: a start, a walk and a stop)")
    add_outputs(parser)
    add_strict(parser)
    parser.set_defaults(run=_bake)


def _bake(options: argparse.Namespace) -> list[str]:
    outputs = outputs_of(options)
    job = Job() if options.job is None else read_job(options.job)
    job = replace(job, mapping=options.mapping or job.mapping)
    protect([options.job, job.mapping], outputs)
    require_blender()
    from .. import api

    api.check_outputs(options.out, options.report, options.preview)
    baked = api.bake(open_armature(options), job)
    refuse_findings(options, baked.findings)
    api.write_outputs(baked, options.out, options.report, options.preview)
    report, character = baked.report, baked.character
    summary = f"{report['seconds']:.2f} s at {report['fps']:.5g} fps, digest {report['digest']}"
    return [
        *(f"notice: {notice}" for notice in baked.notices),
        f"baked {character.armature.name} ({character.family}): {summary}",
        *(f"wrote {path}" for path in outputs),
    ]


def add_inventory(parser: argparse.ArgumentParser) -> None:
    add_character(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--current", action="store_true", help="measure the animation that plays now, not our own walk")
    source.add_argument("--action", metavar="NAME", help="measure this action, not our own walk")
    parser.add_argument("--frames", nargs=2, type=int, metavar=("FIRST", "LAST"), help="only this part of it")
    parser.add_argument("--job", metavar="JOB.json", help="a job whose gait settings our own walk takes")
    parser.add_argument("--out", metavar="FILE", action="append", default=[], help=".json, .csv, .md or .html")
    parser.set_defaults(run=_inventory)


def _inventory(options: argparse.Namespace) -> list[str]:
    job = None if options.job is None else read_job(options.job)
    protect([options.job, options.mapping, job.mapping if job else None], options.out)
    for path in options.out:
        check_output(path, WRITERS)
    require_blender()
    from ..inventory import take_inventory

    source = {"current": options.current, "action": options.action, "frames": options.frames}
    inventory = take_inventory(open_armature(options), job, mapping=options.mapping, **source)
    write_inventory(inventory, *options.out)
    return [terminal_text(inventory), *(f"wrote {path}" for path in options.out)]
