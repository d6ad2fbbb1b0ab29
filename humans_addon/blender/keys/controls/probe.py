"""A copy of a rig to experiment on. It keeps only the bones that matter, and so evaluates several times faster."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ....engine.maths import quaternion
from ....engine.maths.arrays import Reals, transformed
from ...actions.curves import bone_in, get_value, only_slot, set_value
from ...actions.layers import assign_action, clear_actions
from ...actions.writing import fill
from ...bulk import is_transform, matrices_of, rest_pose
from ...constraints import bones_followed, live_constraints
from ...rig.character import Character
from ...scene import copy_aside, editing, evaluated_on
from ...state import assign
from ..channels import bone_channels
from ..moves import AT_REST, Pose
from .graph import all_driven_paths, custom_property, drivers_of, idle_drivers, inputs_of, needed_by


@dataclass(frozen=True, eq=False)
class ProbedPose:
    """In the body's canonical frame."""

    columns: dict[str, int]  # by bone
    turns: Reals  # [poses, bones, 4] from the rest pose
    heads: Reals  # [poses, bones, 3]

    def turn(self, bone: str) -> Reals:
        return self.turns[:, self.columns[bone]]

    def head(self, bone: str) -> Reals:
        return self.heads[:, self.columns[bone]]


@contextmanager
def probing(character: Character, settings: dict[str, float]) -> Iterator["Probe"]:
    """The copy is at rest and free of animation, with `settings` by path. It stands in a scene of its own."""
    with ExitStack() as undo:
        copy, scene = copy_aside(undo, character.armature)
        set_free(copy, character.world)
        assign(copy.animation_data_create(), action_blend_type="REPLACE", action_influence=1)
        detach(copy, character.armature)
        probe = Probe(character, copy, scene)
        undo.callback(probe.unload)
        probe.set(settings)
        yield probe


def set_free(copy: Any, world: Reals) -> None:
    """Of the user's animation, and of whatever else would carry it off."""
    clear_actions(copy)
    copy.constraints.clear()
    assign(copy, parent=None, matrix_world=world.T.tolist())


def detach(copy: Any, original: Any) -> None:
    """So that playing a copy with data of its own evaluates neither the original nor any bone's shape."""
    for _, curve in drivers_of(copy):  # the object's own already point at the copy
        for _, target in inputs_of(curve):
            target.id = {original: copy, original.data: copy.data}.get(target.id, target.id)
    for bone in copy.pose.bones:
        bone.custom_shape = None
    copy.data.use_mirror_x = False  # or pruning a bone would take its twin too


def prune(armature: Any, bones: Iterable[str]) -> None:
    """Leaves a copy only those bones, and what they need."""
    kept = needed_by(armature, bones)
    idle = idle_drivers(armature)
    gone = set(armature.pose.bones.keys()) - kept
    for drivers, curve in drivers_of(armature):
        if curve.data_path in idle or bone_in(curve.data_path) in gone:
            drivers.remove(curve)
    for bone in (bone for bone in armature.pose.bones if bone.name in kept):
        for constraint in list(bone.constraints):  # one that is switched off may follow a bone that goes
            if not gone.isdisjoint(bones_followed(constraint, armature)):
                bone.constraints.remove(constraint)
    with editing(armature) as edit_bones:
        for bone in [bone for bone in edit_bones if bone.name not in kept]:
            edit_bones.remove(bone)


class Probe:
    """Poses go in as the frames of an action: Blender plays those without copying the whole rig for each."""

    def __init__(self, character: Character, armature: Any, scene: Any) -> None:
        self.character = character
        self.armature = armature
        self._scene = scene
        self._index = character.skeleton.hierarchy.index
        self._axes = quaternion.relative(character.body.placement.rotation, quaternion.of_transform(character.world))
        self._unrests = quaternion.inverse(quaternion.multiply(self._axes, quaternion.of_axes(character.rests)))
        bones = armature.pose.bones
        rest_pose(bones)
        for name, size in character.stature.even_sizes.items():
            bones[name].scale = (size, size, size)

    def set(self, settings: dict[str, float]) -> None:
        for path, value in settings.items():
            with suppress(ValueError, KeyError):  # its bone is not kept
                set_value(self.armature, path, value)
        self.armature.update_tag()

    def evaluated(self, frame: int = 0) -> Any:
        return evaluated_on(self._scene, self.armature, frame)

    def keep(self, bones: Iterable[str]) -> None:
        """Only those bones, and what they need."""
        self.unload()
        prune(self.armature, bones)

    def freeze(self) -> None:
        """From now on the switches stay as they are, so the drivers that read nothing else are done with."""
        self.unload()
        shown = self.evaluated()
        driven = all_driven_paths(self.armature)
        values = []
        for curve in self.armature.animation_data.drivers:
            read = [custom_property(*each) for each in inputs_of(curve)]
            if all(read) and driven.isdisjoint(read) and not is_transform(curve.data_path):
                with suppress(ValueError, KeyError, TypeError, AttributeError):  # it drives no number
                    values.append((curve, get_value(shown, curve.data_path, curve.array_index)))
        for curve, value in values:
            set_value(self.armature, curve.data_path, value, curve.array_index)
            self.armature.animation_data.drivers.remove(curve)

    def stop_solvers(self, paths: Iterable[str]) -> None:
        """Their chains then stay as they are posed, while their influences still tell whether they would act."""
        for path in paths:
            assign(self.armature.path_resolve(path), target=None, pole_target=None)

    def is_live(self, path: str) -> bool:
        return self.armature.path_resolve(path) in live_constraints(self.armature.pose.bones[bone_in(path)])

    def play(self, poses: dict[str, Pose], bones: list[str], count: int) -> ProbedPose:
        """What becomes of `bones` in each of so many poses. The other bones rest."""
        self.load(poses, count)
        return self.read(bones, range(count))

    def load(self, poses: dict[str, Pose], count: int) -> None:
        self.unload()
        own = self.armature.pose.bones
        sizes = self.character.stature.even_sizes
        posed = {name: pose for name, pose in poses.items() if name in own and pose is not AT_REST}
        channels = [item for name, pose in posed.items() for item in bone_channels(own[name], pose, sizes.get(name))]
        action = bpy.data.actions.new("Humans probe")
        assign_action(self.armature.animation_data, action)
        fill(action, self.armature, channels, np.arange(count, dtype=float))
        assign_action(self.armature.animation_data, action, only_slot(action))

    def unload(self) -> None:
        if action := self.armature.animation_data.action:
            bpy.data.actions.remove(action)
            self.armature.update_tag()

    def read(self, bones: list[str], frames: Iterable[int]) -> ProbedPose:
        """Of the loaded poses, by index."""
        order = {name: column for column, name in enumerate(self.armature.pose.bones.keys())}
        columns = [order[name] for name in bones]
        played = (self.evaluated(frame).pose.bones for frame in frames)
        matrices = np.array([matrices_of(each, "matrix")[columns] for each in played], float)
        posed = quaternion.multiply(self._axes, quaternion.of_axes(matrices))
        turns = quaternion.multiply(posed, self._unrests[[self._index[name] for name in bones]])
        heads = self.character.body.placement.from_world(transformed(self.character.world, matrices[..., :3, 3]))
        return ProbedPose({name: column for column, name in enumerate(bones)}, turns, heads)
