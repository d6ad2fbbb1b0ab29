"""Writes a character's stand-in as a .glb or an .fbx, with any number of clips."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from ...engine.export.game_rig import GameAnimation, GameRig
from ...engine.export.gltf import Model
from ...engine.maths import quaternion
from ..actions.writing import Channels, fill
from ..files import addon, writing
from ..scene import current_scene, rate_settings
from ..state import assign
from .skeleton import GameSkeleton
from .stand_in import stand_in

_CENTIMETRES = 100.0  # FBX's own unit: in any other, importers put a scale on the root
_ASIDE = 1e-5  # metres. Blender's importer connects hips that lie right above the root, and then ignores their moves


def read_model(skeleton: GameSkeleton) -> Model:
    """The character at rest as a .glb, to which the engine can add clips."""
    with addon("io_scene_gltf2"), stand_in(skeleton, 1.0) as armature, TemporaryDirectory() as folder:
        path = Path(folder) / "model.glb"
        with writing("the .glb file"):
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                export_yup=False,
                export_animations=False,
            )
        return Model(_as_built(skeleton.rig, armature), path.read_bytes())


def write_fbx(path: Path, skeleton: GameSkeleton, takes: Mapping[str, GameAnimation], fps: float) -> None:
    heads = skeleton.rig.heads.copy()
    heads[0, 0] += _ASIDE
    skeleton = replace(skeleton, rig=replace(skeleton.rig, heads=heads))
    with addon("io_scene_fbx"), stand_in(skeleton, _CENTIMETRES) as armature, writing("the .fbx file"):
        assign(current_scene().render, **rate_settings(fps))
        _add_takes(armature, _as_built(skeleton.rig, armature), takes)
        current_scene().frame_set(-1)  # before every take: the file's own pose is then the rest pose
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_space_transform=False,
            add_leaf_bones=False,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )


def _as_built(rig: GameRig, armature: Any) -> GameRig:
    """Blender stores a bone as head, tail and roll, which turns some by a hair."""
    bones = armature.data.bones
    return replace(rig, rests=quaternion.of_transform(np.array([bones[name].matrix_local for name in rig.names])))


def _add_takes(armature: Any, rig: GameRig, takes: Mapping[str, GameAnimation]) -> None:
    """As strips of one long action, since on every frame Blender goes through the curves of all actions in strips."""
    rest = rig.at_rest()
    played = [rig.local(take) for take in takes.values()]
    translations, rotations, scales = map(np.concatenate, zip(*played, strict=True))
    locations = quaternion.rotate(quaternion.inverse(rest.rotations), translations - rest.translations)
    turns = quaternion.relative(rest.rotations, rotations)
    # A bone's channels count from its rest. The object's are its whole transform, and at rest its deltas hold that.
    locations[:, -1] = translations[:, -1] - rest.translations[0, -1]
    values = {"location": (locations * _CENTIMETRES).round(4), "rotation_quaternion": turns, "scale": scales}
    assign(armature, rotation_mode="QUATERNION", delta_rotation_quaternion=rest.rotations[0, -1])
    armature.delta_location = rest.translations[0, -1] * _CENTIMETRES
    channels = [
        Channels(bone, armature.pose.bones[bone].path_from_id(path) if bone else path, rows[:, number])
        for number, bone in enumerate((*rig.names, ""))
        for path, rows in values.items()
    ]
    action, first = bpy.data.actions.new("Clips"), 0
    fill(action, armature, channels, np.arange(len(locations)))
    for name, take in takes.items():
        strip = armature.animation_data_create().nla_tracks.new().strips.new(name, 0, action)
        assign(strip, name=name, extrapolation="NOTHING", action_frame_end=first + len(take.times) - 1)
        strip.action_frame_start = first
        first += len(take.times)
