"""What the commands that take a character share."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..engine.check import Finding, notices_of
from ..engine.errors import HumansError
from ..engine.job.file import read_job
from ..engine.job.job import Job

if TYPE_CHECKING:
    import bpy

_NO_BLENDER = (
    "Blender's Python module is missing; run `pip install bpy` under Python 3.11 or 3.13, "
    "or use Blender itself: blender -b --python scripts/bake.py -- ARGUMENTS"
)
_NO_LIBRARIES = (
    "on Debian or Ubuntu run: apt-get install libx11-6 libxext6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 "
    "libice6 libgl1 libxxf86vm1 libgomp1 libegl1 libegl-mesa0 libgl1-mesa-dri"
)


class UsageError(HumansError):
    """A mistake in the arguments themselves."""


def add_character(
    parser: argparse.ArgumentParser,
    name: str = "CHARACTER",
    default: str = "the open file's character, else the mannequin",
) -> None:
    formats = ".blend, .fbx, .glb, .gltf, .vrm or .bvh"
    parser.add_argument("character", nargs="?", metavar=name, help=f"{formats} (default: {default})")
    parser.add_argument("--armature", metavar="NAME", help="which armature, if the file has several")
    parser.add_argument("--mapping", metavar="NAME|FILE", help="a rig family or a mapping file (default: detected)")
    parser.add_argument("--verbose", action="store_true", help="show Blender's own messages")


def job_of(options: argparse.Namespace) -> Job:
    """That of `--job`, under `--mapping`."""
    job = Job() if options.job is None else read_job(options.job)
    return replace(job, mapping=options.mapping or job.mapping)


def add_outputs(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "--out", ".blend, .glb, .fbx or .bvh; repeatable")
    parser.add_argument("--report", metavar="REPORT.json", help="contacts, events, quality figures and a digest")
    add_files(parser, "--preview", "a contact sheet (.png) or a video (.mp4)")
    add_strict(parser)


def add_files(parser: argparse.ArgumentParser, flag: str, about: str) -> None:
    parser.add_argument(flag, metavar="FILE", action="append", default=[], help=about)


def outputs_of(options: argparse.Namespace) -> list[str]:
    outputs = [*options.out, *options.preview, *([] if options.report is None else [options.report])]
    if not outputs:
        raise UsageError("nothing to write; name a file with --out, such as --out walk.blend")
    return outputs


def outcome_lines(summary: str, outputs: Sequence[str], notices: Sequence[str] = ()) -> list[str]:
    return [*(f"notice: {notice}" for notice in notices), summary, *(f"wrote {path}" for path in outputs)]


def add_strict(parser: argparse.ArgumentParser, outcome: str = "fail, and write nothing,") -> None:
    parser.add_argument("--strict", action="store_true", help=f"{outcome} if the check of the motion finds a fault")


def refuse_findings(options: argparse.Namespace, findings: Sequence[Finding]) -> None:
    if options.strict and findings:
        raise HumansError(f"--strict refuses the bake. {'. '.join(notices_of(findings))}")


def open_armature(options: argparse.Namespace) -> "bpy.types.Object":
    from ..blender.rig.character import find_armature

    open_scene(options)
    return find_armature(options.armature)


def open_scene(options: argparse.Namespace) -> None:
    import bpy

    from ..blender.files import open_character, open_empty
    from ..blender.mannequin import add_mannequin

    if options.character is not None:
        open_character(options.character)
    elif not bpy.data.filepath and not bpy.data.armatures:
        open_empty()
        add_mannequin()
    if bpy.context.mode.startswith("EDIT"):  # or the saved file would open with its character at rest
        bpy.ops.object.mode_set(mode="OBJECT")


def protect(inputs: Sequence[str | None], outputs: Sequence[str]) -> None:
    """Jobs, mappings and reports are all .json, so one slip could replace the first two with the third."""
    read = {os.path.realpath(path) for path in inputs if path}
    for path in outputs:
        if os.path.realpath(path) in read:
            raise HumansError(f"{path} is an input of this command; write to another file")


def require_blender() -> None:
    try:
        import bpy
    except ModuleNotFoundError:
        raise HumansError(_NO_BLENDER) from None
    except ImportError as problem:
        raise HumansError(f"Blender's Python module does not load ({problem}); {_NO_LIBRARIES}") from None
    if bpy.app.version < (4, 2):
        raise HumansError(f"this is Blender {bpy.app.version_string}; Humans needs 4.2 or later")
