"""Plays a few baked frames and compares them with the engine's, to catch whatever defeats the keys."""

from contextlib import ExitStack
from itertools import takewhile
from typing import Any

import numpy as np

from ...engine.body.body import SIDES, TWISTS
from ...engine.errors import RigError
from ...engine.job.job import Job
from ...engine.maths import quaternion
from ...engine.maths.arrays import Array, length
from ...engine.motion import Motion
from ...engine.motion.editing import sampled
from ..actions.curves import curves
from ..actions.layers import mute_additive
from ..constraints import is_solver, live_constraints
from ..own import REST, own_paths
from ..rig.character import Character
from ..scene import aside
from ..world.objects import may_move
from .blend import clip_weights
from .moves import Poser
from .parts import leg_joints
from .rigify import body_controls
from .takeover import take_over

_SAMPLES = (0.29, 0.61, 1.0)  # shares of the clip, uneven so that no stride puts them all in one phase
_THOROUGH = 241  # frames
_DISTANCE = 0.001  # in leg lengths
_ANGLE = np.radians(1)
_FREE = (*TWISTS, "breast", "buttock")  # a rig may well drive these in its own way


def frames_to_check(character: Character, motion: Motion, job: Job) -> Array:
    """By index, of those in which nothing is blended in. A few will do, unless something may act only at times."""
    rising, falling = clip_weights(motion.times, job)
    pure = np.flatnonzero(rising * falling == 1)
    shares = np.linspace(0, 1, _THOROUGH) if _may_interfere(character) else _SAMPLES
    return pure[np.unique(np.round(np.multiply(shares, len(pure) - 1)).astype(int))] if len(pure) else pure


def check_keys(
    character: Character, motion: Motion, action: Any, frames: Array, picked: Array, fps: float, job: Job
) -> None:
    """Tries the `picked` frames of an action in the place that the clip will take, and leaves everything as it was."""
    if len(picked):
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


def _may_interfere(character: Character) -> bool:
    """Whether the user has constraints or drivers on the body. A limit, or a keyed influence, acts only at times."""
    armature, rig = character.armature, character.skeleton.hierarchy
    if character.mapping.controls:
        bones = [armature.pose.bones[name] for name in body_controls(character)]
    else:
        body = {name for joint in character.body.joints for name in (joint.bone, *rig.ancestors(joint.bone))}
        bones = [bone for bone in armature.pose.bones if bone.name in body or any(map(is_solver, bone.constraints))]
    driven = _driven(armature)
    return bool(armature.constraints or "" in driven) or any(
        bone.path_from_id() in driven
        or any(
            each.enabled and not (character.mapping.controls and _is_rigifys(bone, each)) for each in bone.constraints
        )
        for bone in bones
    )


def _driven(armature: Any) -> set[str]:
    """The paths of the bones whose transforms have drivers; an empty one for the object."""
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    paths = (driver.data_path.rpartition(".") for driver in drivers if not driver.mute)
    return {owner for owner, _, channel in paths if channel in REST}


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
    positions, turns = _expected(poser, joints)
    distances = length(body.placement.from_world(played[..., :3, 3]) - positions).max(0)
    angles = quaternion.apart(turns, quaternion.of_transform(played)).max(0)
    # Far from the origin, Blender's single precision is the coarser.
    slack = _DISTANCE * body.leg + 4e-6 * np.abs(played[..., :3, 3]).max() / body.placement.scale
    for name, distance, angle in zip(joints, distances, angles, strict=True):
        if not (distance <= slack and (controlled or angle <= _ANGLE)):
            miss = f"{np.degrees(angle):.0f}°" if distance <= slack else f"{1000 * distance:.1f} mm"
            cause = _cause(character, name, _keyed_bones(character.armature, action) if controlled else None)
            raise RigError(f"'{name}' ends up {miss} from where it was keyed. {cause}")


def _expected(poser: Poser, joints: dict[str, int]) -> tuple[Array, Array]:
    """[frames, bones] where the engine has each bone's head, in the body's frame, and how it is turned in the world."""
    body, moves = poser.body, [poser.move(index) for index in joints.values()]
    rotations, places = (
        np.stack(each, axis=1) for each in zip(*((m.rotation, m.position) for m in moves), strict=True)
    )
    offsets = np.array([poser.head(name) - move.anchor for name, move in zip(joints, moves, strict=True)])
    turns = quaternion.multiply(rotations, np.array([poser.rest(name) for name in joints]))
    return places + quaternion.rotate(rotations, offsets), quaternion.multiply(body.placement.rotation, turns)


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


def _cause(character: Character, name: str, controls: list[str] | None) -> str:
    """The likeliest one, and the way out."""
    armature, joints = character.armature, {joint.bone for joint in character.body.joints}
    bone = armature.pose.bones[name]
    # Parents are compared first, so the joints above this one are where they should be.
    unchecked = list(takewhile(lambda above: above.name not in joints, bone.parent_recursive))
    suspects = [bone, *unchecked] if controls is None else [armature.pose.bones[each] for each in controls]
    drivers = _driven(armature)
    for suspect in suspects + [armature] * (controls is not None or unchecked == list(bone.parent_recursive)):
        for constraint in _suspects(armature, suspect):
            if controls is None or not _is_rigifys(suspect, constraint):
                return _overrides(f"The constraint '{constraint.name}'", suspect)
        if ("" if suspect == armature else suspect.path_from_id()) in drivers:
            return _overrides("A driver", suspect)
    if controls is None:
        for below in bone.children_recursive:
            for constraint in filter(is_solver, _suspects(armature, below)):
                return _overrides(f"The constraint '{constraint.name}'", below)
        if bone.bone.use_connect:
            return f"It is connected to '{bone.parent.name}', which moves another way: turn off Connected in Edit Mode."
    return "Look for constraints and drivers that were added to the rig, and disable them."


def _suspects(armature: Any, owner: Any) -> list[Any]:
    """Its constraints that act now, and those whose influence the user's own animation keys."""
    keyed = own_paths(armature)
    at_times = [each for each in owner.constraints if each.enabled and each.path_from_id("influence") in keyed]
    return live_constraints(owner) + at_times


def _overrides(what: str, owner: Any) -> str:
    return f"{what} on '{owner.name}' overrides the keys: disable or remove it."


def _is_rigifys(owner: Any, constraint: Any) -> bool:
    """Its own are in the leg's mechanism, and curl old rigs' fingers."""
    return bool(
        owner.name.startswith("MCH-") or (constraint.type, constraint.owner_space) == ("COPY_ROTATION", "LOCAL")
    )
