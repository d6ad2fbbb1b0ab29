"""The commands for one clip: `bake` and `inventory`."""

import argparse

from ..engine.analysis.formats import WRITERS, write_inventory
from ..engine.analysis.formats.text import terminal_text
from ..engine.files import check_output
from ..engine.job.file import read_job
from . import common


def add_bake(parser: argparse.ArgumentParser) -> None:
    common.add_character(parser)
    parser.add_argument("--job", metavar="JOB.json", help="what to do (default: a start, a walk and a stop)")
    common.add_outputs(parser)
    parser.set_defaults(run=_bake)


def _bake(options: argparse.Namespace) -> list[str]:
    outputs = common.outputs_of(options)
    job = common.job_of(options)
    common.protect([options.job, job.mapping], outputs)
    common.require_blender()
    from .. import api

    api.check_outputs(options.out, options.report, options.preview)
    baked = api.bake(common.open_armature(options), job)
    common.refuse_findings(options, baked.findings)
    api.write_outputs(baked, options.out, options.report, options.preview)
    report = baked.report
    character = baked.character
    clip = f"{report['seconds']:.2f} s at {report['fps']:.5g} fps, digest {report['digest']}"
    summary = f"baked {character.armature.name} ({character.family}): {clip}"
    return common.outcome_lines(summary, outputs, baked.notices)


def add_inventory(parser: argparse.ArgumentParser) -> None:
    common.add_character(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--current", action="store_true", help="measure the animation that plays now, not our own walk")
    source.add_argument("--action", metavar="NAME", help="measure this action, not our own walk")
    parser.add_argument("--frames", nargs=2, type=int, metavar=("FIRST", "LAST"), help="only this part of it")
    parser.add_argument("--job", metavar="JOB.json", help="a job whose gait settings our own walk takes")
    common.add_files(parser, "--out", ".json, .csv, .md or .html")
    parser.set_defaults(run=_inventory)


def _inventory(options: argparse.Namespace) -> list[str]:
    job = None if options.job is None else read_job(options.job)
    common.protect([options.job, options.mapping, job.mapping if job else None], options.out)
    for path in options.out:
        check_output(path, WRITERS)
    common.require_blender()
    from ..inventory import take_inventory

    source = {"current": options.current, "action": options.action, "frames": options.frames}
    inventory = take_inventory(common.open_armature(options), job, mapping=options.mapping, **source)
    write_inventory(inventory, *options.out)
    return common.outcome_lines(terminal_text(inventory), options.out)
