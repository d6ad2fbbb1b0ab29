"""What the example scripts share. It needs Blender only to save."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from humans_addon.engine.body.body import Placement


def example_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="the .blend to write")
    parser.add_argument("--character", help="a character file; the mannequin without it")
    return parser


def save_example(parser: argparse.ArgumentParser, args: argparse.Namespace, build: Callable[[Placement], None]) -> None:
    """Build a scene round the character, save it, and exit."""
    import bpy

    from humans_addon import api
    from humans_addon.blender.rig.character import read_character

    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        if args.character:
            api.open_character(args.character)
        armature = api.find_armature() if args.character else api.add_mannequin()
        build(read_character(armature).body.placement)
    except api.HumansError as problem:
        parser.error(str(problem))
    bpy.ops.wm.save_as_mainfile(filepath=str(args.out.resolve()))
    sys.stdout.flush()
    os._exit(0)  # some versions of Blender's module hang on the way out
