"""A whole file's crowd, for the command line."""

from pathlib import Path
from typing import Any

import bpy

from ..blender.files import cause, check_suffix
from ..blender.rig.character import describe, find_armature
from ..blender.rig.skeleton import find_skins
from ..blender.scene import current_scene
from ..engine.errors import HumansError
from ..engine.files import check_writable, whole_file


def all_characters() -> list[Any]:
    """The scene's people. Where any has a skin, bare armatures such as metarigs are left out."""
    people = [item for item in current_scene().objects if item.type == "ARMATURE" and not describe(item).error]
    return sorted(list(filter(find_skins, people)) or people, key=lambda item: item.name) or [find_armature()]


def check_scene_path(path: str | Path) -> None:
    check_suffix(path, (".blend",), "write")
    check_writable(path)


def save_scene(path: str | Path) -> None:
    with whole_file(path) as part:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(part), copy=True, compress=True)
        except RuntimeError as problem:
            raise HumansError(f"cannot write {path} ({cause(problem)}); check the free space") from None
