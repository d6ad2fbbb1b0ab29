"""The commands for the user's own animation: `repair` and `learn`."""

import argparse
from collections.abc import Mapping

from ..engine.files import check_output, read_json
from ..engine.repair.wording import summary
from . import common


def add_repair(parser: argparse.ArgumentParser) -> None:
    common.add_character(parser)
    parser.add_argument("--action", metavar="NAME", help="the action to repair (default: what plays as the file opens)")
    parser.add_argument("--clip", metavar="FILE", help="take the animation from this file, whatever its skeleton")
    parser.add_argument("--clip-armature", metavar="NAME", help="which armature, if that file has several")
    parser.add_argument("--contacts", metavar="REPORT.json", help="plant the feet when this report's contacts say")
    parser.add_argument("--job", metavar="JOB.json", help="for its world, seconds, fps and ways of keying")
    common.add_outputs(parser)
    parser.set_defaults(run=_repair)


def _repair(options: argparse.Namespace) -> list[str]:
    outputs = common.outputs_of(options)
    job = common.job_of(options)
    common.protect([options.job, job.mapping, options.clip], outputs)
    contacts = None if options.contacts is None else read_json(options.contacts)
    if isinstance(contacts, Mapping):
        contacts = contacts.get("contacts", contacts)
    common.require_blender()
    from .. import api, own
    from ..blender.scene import current_scene
    from ..blender.state import assign

    api.check_outputs(options.out, options.report, options.preview)
    source = {"action": options.action, "clip": options.clip, "clip_armature": options.clip_armature}
    repaired = own.repair(common.open_armature(options), job, contacts=contacts, **source)
    common.refuse_findings(options, repaired.findings)
    assign(current_scene(), frame_end=repaired.end_frame, frame_start=repaired.start_frame)
    api.write_outputs(repaired, options.out, options.report, options.preview)
    done = f"repaired {repaired.changes['source']} on {repaired.character.armature.name}: {summary(repaired.report)}"
    return common.outcome_lines(done, outputs, repaired.notices)


def add_learn(parser: argparse.ArgumentParser) -> None:
    common.add_character(parser, "CLIP", "the open file's character")
    parser.add_argument("--action", metavar="NAME", help="the walk or run (default: what plays as the file opens)")
    parser.add_argument("--out", metavar="STYLE.json", required=True, help="the style file to write")
    parser.set_defaults(run=_learn)


def _learn(options: argparse.Namespace) -> list[str]:
    common.protect([options.character, options.mapping], [options.out])
    check_output(options.out, (".json",))
    common.require_blender()
    from .. import own
    from ..blender.rig.character import find_armature

    source = options.character or find_armature(options.armature)
    learnt = own.learn(source, options.out, action=options.action, armature=options.armature, mapping=options.mapping)
    return common.outcome_lines(f"learnt {learnt.summary}", [options.out])
