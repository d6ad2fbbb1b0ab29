"""Another file's animation, read in a scratch scene so that the open file stays as it is."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..engine import values
from ..engine.analysis.recording import Recording
from ..engine.errors import HumansError
from ..engine.job.job import DEFAULT_FPS
from .actions.ownership import unnumbered
from .files import import_file
from .rig.character import find_armature, read_character
from .sampling import find_action, record_animation
from .scene import scene_armatures
from .state import assign


def record_file(
    path: str | Path,
    armature: str | None = None,
    action: str | None = None,
    mapping: str | None = None,
    most_fps: float = math.inf,
) -> Recording:
    """What the file's character plays as the file opens, or one of its actions."""
    with _borrowed(Path(path)) as added:
        try:
            character = read_character(find_armature(armature and _named(armature).name), mapping)
            actions = [block for block in added() if isinstance(block, bpy.types.Action)]
            chosen = None if action is None else find_action(action, character.armature, _by_name(actions))
            return record_animation(character, chosen, only_body=True, most_fps=most_fps)
        except HumansError as problem:
            raise HumansError(f"{Path(path).name}: {problem}") from None


def _by_name(blocks: Any) -> dict[str, Any]:
    """Blender numbers whatever it brings in under a name that the open file has already."""
    return {unnumbered(block.name): block for block in blocks} | {block.name: block for block in blocks}


def _named(name: str) -> Any:
    known = _by_name(scene_armatures())
    if name not in known:
        raise HumansError(f'there is no armature "{name}"; {values.suggestion(name, list(known))}')
    return known[name]


@contextmanager
def _borrowed(path: Path) -> Iterator[Callable[[], set[Any]]]:
    """Inside, the file's scene is the current one. It gives a function that lists all that the file has added."""
    before = _everything()

    def added() -> set[Any]:
        return _everything() - before

    with ExitStack() as undo:
        undo.callback(lambda: bpy.data.batch_remove(list(added())))
        window = bpy.context.window  # importers look there for the active object, whatever the context says
        undo.callback(assign, window, scene=window.scene, view_layer=window.view_layer)
        window.scene = bpy.data.scenes.new("Humans clip")
        window.scene.render.fps = round(DEFAULT_FPS)
        has_rig = (each for each in import_file(path) if any(item.type == "ARMATURE" for item in each.objects))
        window.scene = next(has_rig, window.scene)
        window.scene.frame_set(window.scene.frame_current)
        yield added


def _everything() -> set[Any]:
    kinds = (kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION")
    return {block for kind in kinds if kind not in ("shape_keys", "all_ids") for block in getattr(bpy.data, kind)}
