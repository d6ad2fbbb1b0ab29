"""Which animation is meant: an action of the character's, what it plays now, or another file's."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..blender.actions.ownership import active_action
from ..blender.borrowing import record_file
from ..blender.rig.character import Character
from ..blender.sampling import check_action, find_action, record_animation
from ..engine.analysis.recording import Recording

REPAIR = "humans_repair"  # a repaired action's custom property: the action that it was made from, or the file's name


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    recording: Recording
    action: Any = None  # the character's own, if one is known
    is_foreign: bool = False  # it is on another file's skeleton


def read_source(
    character: Character,
    action: Any,
    clip: str | Path | None = None,
    clip_armature: str | None = None,
    most_fps: float = math.inf,
) -> Source:
    check_action(action)
    if clip is not None:
        name = action.name if isinstance(action, bpy.types.Action) else action
        return Source(name or Path(clip).stem, record_file(clip, clip_armature, name), is_foreign=True)
    armature = character.armature
    active = active_action(armature)
    if isinstance(action, str):
        action = find_action(action, armature)
    elif action is None and isinstance(original := active and active.get(REPAIR), bpy.types.Action):
        action = original  # repairing again starts from the original
    known = action or active
    recording = record_animation(character, action, only_body=True, most_fps=most_fps)
    return Source(getattr(known, "name", armature.name), recording, known)
