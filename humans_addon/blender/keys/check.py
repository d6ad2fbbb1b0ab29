"""Plays a few baked frames and compares them with the engine's, to catch whatever defeats the keys."""

from contextlib import ExitStack
from typing import Any

import numpy as np

from ...engine.editing import sampled
from ...engine.errors import RigError
from ...engine.job.job import Job
from ...engine.maths import quaternion
from ...engine.maths.arrays import Array, length
from ...engine.motion import Motion
from ...engine.rig.body import SIDES, TWISTS
from ..actions.curves import curves
from ..actions.layers import mute_additive
from ..constraints import live_constraints
from ..own import REST
from ..rig.character import Character
from ..scene import aside
from ..world.objects import may_move
from .blend import clip_weights
from .moves import Poser
from .parts import leg_joints
from .takeover import take_over

_SAMPLES = (0.29, 0.61, 1.0)  # shares of the clip, uneven so that no stride puts them all in one phase
_DISTANCE = 0.001  # in leg lengths
_ANGLE = np.radians(1)
_FREE = (*TWISTS, "breast", "buttock")  # a rig may well drive these in its own way


def frames_to_check(motion: Motion, job: Job) -> Array:
    """A few, by index, in which nothing is blended in."""
    rising, falling = clip_weights(motion.times, job)
    pure = np.flatnonzero(rising * falling == 1)
    return pure[np.unique(np.round(np.multiply(_SAMPLES, len(pure) - 1)).astype(int))] if len(pure) else pure


def check_keys(character: Character, motion: Motion, action: Any, frames: Array, fps: float, job: Job) -> None:
    """Tries an action in the place that the clip will take, and leaves everything as it was."""
    if len(picked := frames_to_check(motion, job)):
        with ExitStack() as undo:
            take_over(undo, character.armature, action, None, job)
            _compare(character, sampled(motion, picked), action, frames[[0, *picked]], fps, job)


def parent_notices(armature: Any, frames: Array, fps: float) -> tuple[str, ...]:
    """A moving parent may be meant, as a ship's deck is, but over ground that stands still the feet then slide."""
    if armature.parent is None or not may_move(armature.parent):
        return ()
    with aside(armature, fps) as play:
        places = [_parent_matrix(play(frames[0] + share * np.ptp(frames))) for share in (0.0, *_SAMPLES)]
    if np.allclose(places, places[0], rtol=0, atol=1e-5):
        return ()
    return (
        f"The parent '{armature.parent.name}' moves and carries the character along, off any ground, path or goal "
        "that stays behind. Clear the parent or its animation unless that is meant.",
    )


def _compare(character: Character, motion: Motion, action: Any, frames: Array, fps: float, job: Job) -> None:
    """On a control rig only the deforming bones' positions count: it spreads the twist in its own way."""
    poser, body, controlled = Poser(character, motion), motion.body, bool(character.mapping.controls)
    names = character.joint_names
    joints = {
        names[index] if controlled else joint.bone: index
        for index, joint in enumerate(body.joints)
        if joint.segment not in _FREE and (job.parts != "legs" or index in leg_joints(poser, SIDES))
    }
    played = _play(character.armature, list(joints), frames[0], frames[1:], fps)
    moves = {name: poser.move(index) for name, index in joints.items()}
    positions = np.stack([move.carry(poser.head(name)) for name, move in moves.items()], axis=1)
    turns = np.stack([quaternion.multiply(move.rotation, poser.rest(name)) for name, move in moves.items()], axis=1)
    distances = length(body.placement.from_world(played[..., :3, 3]) - positions).max(0)
    angles = quaternion.apart(quaternion.multiply(body.placement.rotation, turns), quaternion.of_transform(played)).max(
        0
    )
    # Far from the origin, Blender's single precision is the coarser.
    slack = _DISTANCE * body.leg + 4e-6 * np.abs(played[..., :3, 3]).max() / body.placement.scale
    for name, distance, angle in zip(joints, distances, angles, strict=True):
        if not (distance <= slack and (controlled or angle <= _ANGLE)):
            miss = f"{np.degrees(angle):.0f}°" if distance <= slack else f"{1000 * distance:.1f} mm"
            cause = _cause(character.armature, name, _keyed_bones(character.armature, action) if controlled else None)
            raise RigError(f"'{name}' ends up {miss} from where it was keyed. {cause}")


def _keyed_bones(armature: Any, action: Any) -> list[str]:
    return sorted({curve.group.name for curve in curves(action)} & set(armature.pose.bones.keys()))


def _play(armature: Any, names: list[str], start: float, frames: Array, fps: float) -> Array:
    """[frames, bones, 4, 4] in the world, without the additive layers, and as if the parent stayed as at `start`."""
    played = []
    with ExitStack() as undo:
        mute_additive(undo, armature)
        play = undo.enter_context(aside(armature, fps))
        parent = _parent_matrix(play(start)) if armature.parent else np.eye(4)
        for shown in map(play, frames):
            world = parent @ np.linalg.inv(_parent_matrix(shown)) @ np.array(shown.matrix_world)
            played.append(world @ np.array([shown.pose.bones[name].matrix for name in names]))
    return np.array(played)


def _parent_matrix(obj: Any) -> Array:
    if obj.parent is None:
        return np.eye(4)
    held = obj.parent.pose.bones.get(obj.parent_bone) if obj.parent_type == "BONE" else None
    return np.array(obj.parent.matrix_world @ held.matrix if held else obj.parent.matrix_world)


def _cause(armature: Any, name: str, controls: list[str] | None) -> str:
    """The likeliest one, and the way out."""
    bone = armature.pose.bones[name]
    suspects = [bone, *bone.parent_recursive] if controls is None else [armature.pose.bones[each] for each in controls]
    driven = (driver.data_path.rpartition(".") for driver in armature.animation_data.drivers if not driver.mute)
    drivers = {owner for owner, _, channel in driven if channel in REST}
    for suspect in (*suspects, armature):
        for constraint in live_constraints(suspect):
            if controls is None or not _is_rigifys(suspect, constraint):
                return _overrides(f"The constraint '{constraint.name}'", suspect)
        if ("" if suspect == armature else suspect.path_from_id()) in drivers:
            return _overrides("A driver", suspect)
    if controls is None:
        for below in bone.children_recursive:
            for constraint in live_constraints(below, "IK", "SPLINE_IK"):
                return _overrides(f"The constraint '{constraint.name}'", below)
        if bone.bone.use_connect:
            return f"It is connected to '{bone.parent.name}', which moves another way: turn off Connected in Edit Mode."
    return "Look for constraints and drivers that were added to the rig, and disable them."


def _overrides(what: str, owner: Any) -> str:
    return f"{what} on '{owner.name}' overrides the keys: disable or remove it."


def _is_rigifys(owner: Any, constraint: Any) -> bool:
    """Its own are in the leg's mechanism, and curl old rigs' fingers."""
    return bool(
        owner.name.startswith("MCH-") or (constraint.type, constraint.owner_space) == ("COPY_ROTATION", "LOCAL")
    )
