"""Writes a character's stand-in, with any number of clips. The scene is left as it was."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from ...engine.export.game_rig import GameRig
from ...engine.export.gltf import Model
from ...engine.maths import quaternion
from ...engine.motion import Motion
from ..actions.writing import Channels, fill
from ..files import require_addon, writing
from ..rig.character import Character
from ..scene import current_scene, rate_settings
from ..state import assign
from .skeleton import game_rig
from .stand_in import stand_in

_CENTIMETRES = 100.0  # FBX's own unit: in any other, importers put a scale on the root
_ASIDE = 1e-5  # metres. Blender's importer connects hips that lie right above the root, and then ignores their moves


def read_model(character: Character) -> Model:
    """The character at rest as a .glb, to which the engine can add clips."""
    require_addon("io_scene_gltf2")
    rig = game_rig(character)
    with stand_in(character, rig, 1.0) as armature, TemporaryDirectory() as folder, writing("the .glb file"):
        path = Path(folder) / "model.glb"
        bpy.ops.export_scene.gltf(
            filepath=str(path), export_format="GLB", use_active_scene=True, export_yup=False, export_animations=False
        )
        return Model(_as_built(rig, armature), path.read_bytes())


def write_fbx(path: Path, character: Character, clips: Mapping[str, Motion], fps: float) -> None:
    """Each clip is a take of its own name."""
    require_addon("io_scene_fbx")
    rig = game_rig(character)
    rig.heads[0, 0] = _ASIDE
    with stand_in(character, rig, _CENTIMETRES) as armature, writing("the .fbx file"):
        assign(current_scene().render, **rate_settings(fps))
        _add_takes(armature, _as_built(rig, armature), clips)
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


def _add_takes(armature: Any, rig: GameRig, clips: Mapping[str, Motion]) -> None:
    """As strips of one long action, since on every frame Blender goes through the curves of all actions in strips."""
    offsets, rests = rig.at_rest()
    translations, rotations = map(np.concatenate, zip(*map(rig.play, clips.values()), strict=True))
    locations = quaternion.rotate(quaternion.inverse(rests), translations - offsets) * _CENTIMETRES
    values = {"location": locations.round(4), "rotation_quaternion": quaternion.relative(rests, rotations)}
    channels = [
        Channels(bone, armature.pose.bones[bone].path_from_id(path), rows[:, number])
        for number, bone in enumerate(rig.names)
        for path, rows in values.items()
    ]
    action, first = bpy.data.actions.new("Clips"), 0
    fill(action, armature, channels, np.arange(len(locations)))
    for name, motion in clips.items():
        strip = armature.animation_data_create().nla_tracks.new().strips.new(name, 0, action)
        assign(strip, name=name, extrapolation="NOTHING", action_frame_end=first + len(motion.times) - 1)
        strip.action_frame_start, first = first, first + len(motion.times)
