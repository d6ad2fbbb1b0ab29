"""Keys for the objects that the character moves."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...engine.errors import JobError
from ...engine.maths.arrays import Reals
from ...engine.motion import Motion
from ..actions.writing import Channels, fill
from ..scene import stage
from ..state import evaluated
from ..world.objects import carrying, find_object, may_move
from .reduce import sharing_keys

_STILL = 1e-6  # the most that a channel changes in a frame
_TOLERANCE = 6e-4  # of reduced keys, in legs or radians


def prop_actions(undo: ExitStack, armature: Any, motion: Motion, reduce_keys: bool) -> dict[Any, Any]:
    """By object: a new action, which `undo` removes. The scene starts on the clip's first frame, and is `unmoved`."""
    actions = {}
    for name, moved in motion.moved.items():
        item = find_object(name)
        _check_keyable(item)
        channels = _channels(item, np.matmul(carrying(armature, len(moved)), moved, dtype=float))
        changes = np.flatnonzero(np.abs(np.diff(np.hstack([each.values for each in channels]), axis=0)).max(1) > _STILL)
        if not len(changes):
            continue
        span = slice(changes[0], changes[-1] + 2)
        channels = [Channels("", each.path, each.values[span], each.mode) for each in channels]
        if reduce_keys:
            levers = [1 / (motion.body.leg * motion.body.placement.scale), 1.0]
            channels = sharing_keys(channels, levers, np.array(_TOLERANCE), np.empty(0, int))
        action = actions[item] = bpy.data.actions.new("Humans")
        undo.callback(bpy.data.actions.remove, action)
        fill(action, item, channels, bpy.context.scene.frame_start + np.arange(len(moved), dtype=float)[span])
    return actions


def _check_keyable(item: Any) -> None:
    if item.library:
        raise JobError(f'"{item.name}" is linked from another file, so it can get no keys; give it a library override')
    if item.rotation_mode == "AXIS_ANGLE":
        raise JobError(f'"{item.name}" turns by Axis Angle, which has no delta to key; give it another rotation mode')
    if item.rigid_body and item.rigid_body.type == "ACTIVE" and not item.rigid_body.kinematic:
        raise JobError(f'"{item.name}" is simulated, so keys do not move it; tick Animated under its Rigid Body')


def _channels(item: Any, moved: Reals) -> list[Channels]:
    is_euler = item.rotation_mode != "QUATERNION"
    path = "delta_rotation_euler" if is_euler else "delta_rotation_quaternion"
    states = []
    with stage("Prop", [item]) as scene:
        for step in range(len(moved) if may_move(item) else 1):
            scene.frame_set(scene.frame_start + step)
            shown = evaluated(item)
            turn = getattr(shown, path)
            turn = Euler(turn, item.rotation_mode) if is_euler else Quaternion(turn)
            states.append((shown.matrix_world.copy(), shown.matrix_basis.copy(), shown.delta_location.copy(), turn))
    places = []
    turns = []
    last = states[0][3]
    for step, matrix in enumerate(moved):
        world, basis, place, turn = states[min(step, len(states) - 1)]
        wanted = basis @ world.inverted_safe() @ Matrix(matrix.tolist()) @ states[0][0]
        turned = wanted.to_3x3() @ basis.to_3x3().inverted_safe() @ turn.to_matrix()
        if is_euler:
            last = turned.to_euler(item.rotation_mode, last)
        else:
            rotation = turned.to_quaternion()
            last = rotation if rotation.dot(last) >= 0 else -rotation
        places.append(place + wanted.translation - basis.translation)
        turns.append(last)
    return [Channels("", "delta_location", np.array(places)), Channels("", path, np.array(turns), item.rotation_mode)]
