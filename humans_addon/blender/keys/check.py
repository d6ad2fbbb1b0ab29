"""Plays a few baked frames and compares them with the engine's, to catch whatever defeats the keys."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...engine.body.body import TWISTS
from ...engine.body.rest import Rest
from ...engine.body.rigify import MECHANISM
from ...engine.body.virtual import is_virtual
from ...engine.errors import RigError
from ...engine.job.job import Job
from ...engine.maths import quaternion
from ...engine.maths.arrays import Indices, Reals, length
from ...engine.motion import Motion
from ...engine.motion.editing import sampled
from ...engine.values import listed
from ..actions.curves import driven_paths, own_drivers
from ..actions.layers import mute_additive
from ..bulk import REST
from ..constraints import is_solver, live_constraints
from ..own import own_paths
from ..rig.character import Character
from ..scene import aside
from ..world.objects import may_move
from .blend import clip_weights
from .keys import Keys, UnfitError
from .moves import Poser
from .parts import keyed_joints
from .takeover import take_over

_SAMPLES = (0.29, 0.61, 1.0)  # shares of the clip, uneven so that no stride puts them all in one phase
_THOROUGH = 241  # frames
_DISTANCE = 0.001  # in leg lengths
_ROUNDINGS = 12  # units in the last place that add up over a stance, as measured at 30 fps
_ANGLE = np.radians(1)
_SLACK_SHARES = {"foot": 0.0, "toe": 0.1, "shin": 0.2, "thigh": 0.2}  # of the keys' slack, by segment
_FANNED = 0.01  # leg lengths: a rig may spread the bones of a palm in its own way
_PINNED = 0.1  # leg lengths between a connected bone and the one that it copies
_SINGLE_PRECISION = 4e-6  # of a distance from the origin
_STILL = 1e-5  # in a parent's matrix
_FREE = (*TWISTS, "breast", "buttock")  # a rig may well drive these in its own way


def frames_to_check(character: Character, keys: Keys, motion: Motion, job: Job, is_twin: bool) -> Indices:
    """By index, of those in which nothing is blended in. A few will do, unless something may act only at times.

    Bare bones take keys as their twin's did, so they need none.
    """
    is_bare = not (character.skeleton.constrained or character.mapping.controls or _driven_bones(character.armature))
    if is_twin and is_bare:
        return np.empty(0, np.intp)
    rising, falling = clip_weights(motion.times, job)
    pure = np.flatnonzero(rising * falling == 1)
    shares = np.linspace(0, 1, _THOROUGH) if _may_interfere(character.armature, keys) else _SAMPLES
    return pure[np.unique(np.round(np.multiply(shares, len(pure) - 1)).astype(int))] if len(pure) else pure


def check_keys(
    character: Character, keys: Keys, motion: Motion, action: Any, frames: Reals, picked: Indices, fps: float, job: Job
) -> None:
    """Tries the `picked` frames of an action in the place that the clip will take, and leaves everything as it was."""
    if len(picked):
        with ExitStack() as undo:
            take_over(undo, character.armature, action, None, job)
            _compare(character, keys, sampled(motion, picked), frames[[0, *picked]], fps, job)


def refusal(character: Character, keys: Keys, miss: str) -> RigError:
    """Lists all that no way of keying can get round."""
    causes = list(_obstacles(character, keys))
    way_out = "Look for constraints and drivers on it."
    if causes:
        way_out = f"In the way of the keys: {listed(causes, 'and')}."
    return RigError(f"{miss}. {way_out} Disable or remove whatever is not needed.")


def pinned_notices(character: Character) -> tuple[str, ...]:
    """A connected bone stays on its parent's tail, whatever it copies. Only a limb bends enough to show that."""
    skeleton = character.skeleton
    bones = character.armature.pose.bones
    heads = character.body.placement.from_world(skeleton.heads)
    index = skeleton.hierarchy.index
    joints = character.body.joints
    pinned = [
        f"'{name}'"
        for name in sorted(skeleton.connected & skeleton.constrained & skeleton.skinned)
        for each in live_constraints(bones[name], "COPY_TRANSFORMS")
        if each.target == character.armature
        and each.subtarget in index
        and each.owner_space != "LOCAL"
        and length(heads[index[name]] - heads[index[each.subtarget]]) > _PINNED * character.body.leg
        and joints[Rest(skeleton, joints).owners[index[name]]].side
    ]
    if not pinned:
        return ()
    return (
        f"The skin tears at {listed(pinned, 'and')} as the limbs bend, in any animation: they are Connected far from "
        "the bones that they copy. In Edit Mode, clear Connected and move their heads onto those bones' heads.",
    )


def precision_notices(motion: Motion) -> tuple[str, ...]:
    placement = motion.body.placement
    farthest = np.abs(placement.to_world(motion.pelvis)).max()
    slide = _ROUNDINGS * float(np.spacing(np.float32(farthest))) / placement.scale
    if slide <= _DISTANCE * motion.body.leg:
        return ()
    return (
        f"{farthest:,.0f} units from the origin, Blender's single precision makes the feet slide by about "
        f"{1000 * slide:.0f} mm a step. Move the set nearer the origin.",
    )


def parent_notices(armature: Any, frames: Reals, fps: float) -> tuple[str, ...]:
    """A moving parent may be meant, as a ship's deck is, but over ground that stands still the feet then slide."""
    if armature.parent is None or not may_move(armature.parent):
        return ()
    with aside(armature, fps) as play:
        places = [_parent_matrix(play(frames[0] + share * np.ptp(frames))) for share in (0.0, *_SAMPLES)]
    if np.allclose(places, places[0], rtol=0, atol=_STILL):
        return ()
    return (
        f"The parent '{armature.parent.name}' moves and carries the character along, off any ground, path or goal "
        "that stays behind. Clear the parent or its animation unless that is meant.",
    )


def _may_interfere(armature: Any, keys: Keys) -> bool:
    """Whether the keyed bones have constraints or drivers that were not reckoned with. A limit, or a keyed influence,
    acts only at times."""
    driven = _driven_bones(armature)
    if armature.constraints or "" in driven:
        return True
    if keys.slack:  # its poses were tried on the rig, though without the user's animation
        return any(".constraints[" in path for path in own_paths(armature))
    settled = {setting.path.rpartition(".")[0] for setting in keys.settings}
    bones = (bone for bone in armature.pose.bones if bone.name in keys.poses or any(map(is_solver, bone.constraints)))

    def has_strange_constraint(bone: Any) -> bool:
        acting = (each for each in bone.constraints if each.enabled)
        return any(each.path_from_id() not in settled and not _is_rigifys(bone, each) for each in acting)

    return any((driven and bone.path_from_id() in driven) or has_strange_constraint(bone) for bone in bones)


def _is_rigifys(owner: Any, constraint: Any) -> bool:
    """Its own are in the mechanism, and curl old rigs' fingers."""
    curls = (constraint.type, constraint.owner_space) == ("COPY_ROTATION", "LOCAL")
    return bool(owner.name.startswith(MECHANISM) or (curls and MECHANISM + "pivot" in owner.id_data.pose.bones))


def _driven_bones(armature: Any) -> set[str]:
    """The paths of the bones whose transforms have drivers; an empty one for the object."""
    paths = (driver.data_path.rpartition(".") for driver in own_drivers(armature) if not driver.mute)
    return {owner for owner, _, channel in paths if channel in REST}


def _compare(character: Character, keys: Keys, motion: Motion, frames: Reals, fps: float, job: Job) -> None:
    poser = Poser(character, motion)
    body = motion.body
    keyed = keyed_joints(body, job)
    joints = {}
    for index, (joint, name) in enumerate(zip(body.joints, character.joint_names, strict=True)):
        if joint.parent >= 0 and joint.parent not in keyed:
            keyed.discard(index)
        free = joint.segment in _FREE or (keys.slack and joint.is_detail)
        if index in keyed and not free and not is_virtual(name):
            joints[name if name in keys.turned or not keys.slack else joint.bone] = index
    played = _play(character.armature, list(joints), frames[0], frames[1:], fps)
    positions, turns = _expected(poser, joints)
    distances = length(body.placement.from_world(played[..., :3, 3]) - positions).max(0)
    angles = quaternion.apart(turns, quaternion.of_axes(played)).max(0)
    # Far from the origin, Blender's single precision is the coarser.
    exact = _DISTANCE * body.leg + _SINGLE_PRECISION * np.abs(played[..., :3, 3]).max() / body.placement.scale
    for (name, index), distance, angle in zip(joints.items(), distances, angles, strict=True):
        joint = body.joints[index]
        slack = keys.slack * _SLACK_SHARES.get(joint.segment, 1)
        slack += _FANNED if joint.is_detail and name not in keys.turned else 0
        if not distance <= exact + slack * body.leg:
            raise UnfitError(f"'{name}' ends up {1000 * distance:.1f} mm from where it was keyed")
        if name in keys.turned and not angle <= _ANGLE + 2 * slack:
            raise UnfitError(f"'{name}' ends up {np.degrees(angle):.0f}° from where it was keyed")


def _expected(poser: Poser, joints: dict[str, int]) -> tuple[Reals, Reals]:
    """[frames, bones] where the engine has each bone's head, in the body's frame, and how it is turned in the world."""
    body = poser.body
    moves = [poser.move(index) for index in joints.values()]
    rotations = np.stack([move.rotation for move in moves], axis=1)
    places = np.stack([move.position for move in moves], axis=1)
    offsets = np.array([poser.head(name) - move.anchor for name, move in zip(joints, moves, strict=True)])
    turns = quaternion.multiply(rotations, np.array([poser.rest(name) for name in joints]))
    return places + quaternion.rotate(rotations, offsets), quaternion.multiply(body.placement.rotation, turns)


def _play(armature: Any, names: list[str], start: float, frames: Reals, fps: float) -> Reals:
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


def _parent_matrix(item: Any) -> Reals:
    if item.parent is None:
        return np.eye(4)
    held = item.parent.pose.bones.get(item.parent_bone) if item.parent_type == "BONE" else None
    return np.array(item.parent.matrix_world @ held.matrix if held else item.parent.matrix_world)


def _obstacles(character: Character, keys: Keys) -> Iterator[str]:
    armature = character.armature
    driven = _driven_bones(armature)
    yield from (f"the constraint '{each.name}' on '{armature.name}'" for each in live_constraints(armature))
    if "" in driven:
        yield f"a driver on '{armature.name}'"
    drivers = driven_paths(armature)
    for name, pose in keys.poses.items():
        bone = armature.pose.bones[name]
        if bone.path_from_id() in driven:
            yield f"a driver on '{name}'"
        for each in bone.constraints:
            influence, mute, enabled = map(each.path_from_id, ("influence", "mute", "enabled"))
            if influence in drivers and {mute, enabled} & drivers:
                yield f"the driven constraint '{each.name}' on '{name}'"
        if bone.bone.use_connect and np.abs(pose.location).max() > _DISTANCE * bone.length:
            yield f"Connected, in Edit Mode, on '{name}'"
