"""Keys for the eyes, in a clip that looks at something. Without one, they are left to the user."""

import re
from collections.abc import Iterator

import numpy as np

from ...engine.maths import quaternion
from ...engine.maths.arrays import FORWARD
from .moves import STILL, BoneMove, Pose, Poser

# Mixamo, VRM, Rigify, Daz, Character Creator, Unreal and the like, behind any prefix.
_EYE = re.compile(r"(^|[\s_.:|-])((left|right|[lr])[\s_.-]?(face)?eye|eye[\s_.-]?(left|right|[lr]))$", re.IGNORECASE)
_AIMING = ("DAMPED_TRACK", "TRACK_TO")


def eye_poses(poser: Poser) -> dict[str, Pose]:
    """An eye's own bone, or the control that it aims at, turns about the eyeball's centre."""
    if poser.motion.gaze is None:
        return {}
    turn = quaternion.between(np.broadcast_to(FORWARD, poser.motion.gaze.shape), poser.motion.gaze)
    moves = {name: BoneMove(turn, poser.head(eye), poser.head(eye)[None]) for name, eye in _controls(poser)}
    return {name: poser.pose(name, move, STILL) for name, move in moves.items()}


def _controls(poser: Poser) -> Iterator[tuple[str, str]]:
    """Each with the bone at its eyeball's centre."""
    armature = poser.character.armature
    eyes = [bone for bone in armature.pose.bones if _EYE.search(bone.name)]
    aims = [(each, eye) for eye in eyes for each in eye.constraints if each.type in _AIMING]
    targets = {aim.subtarget: eye.name for aim, eye in aims if aim.target == armature and aim.subtarget}
    if targets:
        yield from targets.items()
        return
    free = [eye for eye in eyes if not eye.constraints]
    yield from ((eye.name, eye.name) for eye in free if not any(above in free for above in eye.parent_recursive))
