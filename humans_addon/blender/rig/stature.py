"""What the user has set in Pose Mode for good, and a bake therefore keeps: sizes, and the pitch of high heels."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...engine.body.body import LEG, SIDES, Body
from ...engine.maths import quaternion
from ...engine.maths.arrays import FORWARD, UP
from ..actions import ownership
from ..actions.curves import driven_paths, slot_of, varying_paths
from ..bulk import REST, channel_of, rest_pose, set_channel
from ..constraints import is_solver
from ..state import change

_NOISE = 1e-3  # in a scale
_SMALLEST = 0.01  # a bone that is scaled further down is being hidden
_HEELS = np.radians([10, 65])  # how far down the feet of someone in heels may point
_ALIKE = np.radians(8)  # both feet; and how far the legs may be from rest


@dataclass(frozen=True)
class Stature:
    sizes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # the scale of each bone that has one
    heels: tuple[float, ...] = ()  # radians by which feet and toes point down from their rest, if they do

    @property
    def even_sizes(self) -> dict[str, float]:
        """Any other scale would shear the bones below it as they turn."""
        return {name: size[0] for name, size in self.sizes.items() if np.ptp(size) < _NOISE * size[0]}


def read_sizes(armature: Any) -> dict[str, tuple[float, ...]]:
    """A scale that keys or drivers change over time is animation, and no size."""
    bones = armature.pose.bones
    scales = channel_of(bones, "scale")
    scaled = np.flatnonzero((np.abs(scales - 1).max(1) > _NOISE) & (scales.min(1) > _SMALLEST)).tolist()
    if not scaled:
        return {}
    animated = _animated(armature)
    kept = ownership.stature(armature).get("sizes", {})
    animated |= driven_paths(armature)
    sizes = {}
    for index in scaled:
        name = bones[index].name
        size = kept.get(name) if bones[index].path_from_id("scale") in animated else scales[index]
        if size is not None:
            sizes[name] = tuple(round(float(factor), 5) for factor in size)
    return sizes


def read_heels(armature: Any, body: Body) -> tuple[float, ...]:
    """From the pose, if it stands still on straight legs with both feet pitched alike. A bake remembers them."""
    if ownership.playing(armature) is not None:
        return tuple(ownership.stature(armature).get("heels", ()))
    world = quaternion.relative(body.placement.rotation, quaternion.of_transform(np.array(armature.matrix_world)))

    def pitch(segment: str, side: str) -> float:
        bone = armature.pose.bones[body.joints[(body.chain(segment, side) or body.chain("foot", side))[0]].bone]
        posed, rest = quaternion.of_transform(np.array([bone.matrix, bone.bone.matrix_local]))
        now, before = quaternion.multiply(world, posed), quaternion.multiply(world, rest)
        turn = quaternion.multiply(now, quaternion.inverse(before))
        if segment in LEG[:2]:
            return float(np.arccos(np.clip(quaternion.rotate(turn, UP)[2], -1, 1)))
        return float(-np.arcsin(np.clip(quaternion.rotate(turn, FORWARD)[2], -1, 1)))

    feet = [pitch("foot", side) for side in SIDES]
    if not (_HEELS[0] < min(feet) and max(feet) < _HEELS[1] and np.ptp(feet) < _ALIKE) or _animated(armature):
        return ()
    if any(pitch(segment, side) > _ALIKE for segment in LEG[:2] for side in SIDES):
        return ()
    return round(float(np.mean(feet)), 3), round(float(np.mean([pitch("toe", side) for side in SIDES])), 3)


def take_sized_pose(undo: ExitStack, armature: Any, sizes: dict[str, float]) -> None:
    """The rest pose, but for those sizes."""
    if animation := armature.animation_data:
        change(undo, animation, "use_nla", False)
        change(undo, animation, "action_influence", 0.0)
        for track in animation.nla_tracks:
            change(undo, track, "is_solo", False)
        if animation.action and not animation.use_tweak_mode:
            if slot := slot_of(animation):
                undo.callback(setattr, animation, "action_slot", slot)
            change(undo, animation, "action", None)
    bones = armature.pose.bones
    for name in REST:
        undo.callback(set_channel, bones, name, channel_of(bones, name))
    rest_pose(bones)
    for bone in bones:
        bone.scale = [sizes.get(bone.name, 1.0)] * 3
        if bone.ik_stretch:  # a driver may keep its solver on
            change(undo, bone, "ik_stretch", 0.0)
        for solver in filter(is_solver, bone.constraints):
            change(undo, solver, "enabled", False)
    change(undo, armature.data, "pose_position", "POSE")


def _animated(armature: Any) -> set[str]:
    strips = [strip.action for track, strip in ownership.strips(armature) if not (track.mute or strip.mute)]
    actions = filter(None, (ownership.active_action(armature), *strips))
    return {path for action in actions for path in varying_paths(action)}
