"""Learning a style from an animation in Blender, or from another file's."""

from pathlib import Path

import bpy

from ..blender.borrowing import record_file
from ..blender.rig.recall import recall_character
from ..engine import learning
from ..engine.errors import HumansError
from ..engine.files import check_output
from ..engine.learning import Learnt
from ..engine.style.styles import write_style
from .source import read_source

_MOST_FPS = 60.0  # a stride shows nothing more at a higher rate


def learn(
    source: bpy.types.Object | str | Path,
    path: str | Path | None = None,
    *,
    action: bpy.types.Action | str | None = None,
    armature: str | None = None,
    mapping: str | None = None,
) -> Learnt:
    """The style of the walk or run that an armature plays, or a file's `armature`. It is written to `path`.

    `action` chooses another than the one that plays. The scene stays as it is.
    """
    if path is not None:
        check_output(path, (".json",))
    if isinstance(source, str | Path):
        chosen = action.name if isinstance(action, bpy.types.Action) else action
        name = chosen or Path(source).name
        recording = record_file(source, armature, chosen, mapping, _MOST_FPS)
    else:
        found = read_source(recall_character(source, mapping), action, most_fps=_MOST_FPS)
        name = found.name
        recording = found.recording
    try:
        learnt = learning.learn(recording.clip)
    except HumansError as problem:
        raise HumansError(f'no style can be learnt from "{name}": {problem}; choose another clip or action') from None
    if path is not None:
        write_style(path, learnt.gait, f"A {learnt.movement} at {learnt.speed:.2f} m/s, learnt from {name}")
    return learnt
