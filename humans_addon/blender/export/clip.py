"""A baked character as a file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.errors import HumansError
from ...engine.export.bvh import write_bvh
from ...engine.export.game_rig import GameAnimation
from ...engine.export.gltf import animated_glb
from ...engine.files import check_suffix
from ...engine.maths.arrays import Indices
from ...engine.motion import Motion
from ...engine.values import listed
from ..bulk import matrices_of
from ..files import ImportedFile, opened, save_copy, writing
from ..rig.character import Character
from ..rig.skins import belongings
from ..sampling import playing_alone
from ..scene import aside, current_scene, frame_rate
from .formats import read_model, write_fbx
from .skeleton import GameSkeleton, game_skeleton

CLIP_SUFFIXES = (".blend", ".glb", ".fbx", ".bvh")

_MOST_NAMED = 3


def export_clip(path: Path, character: Character, motion: Motion, replaced: Path | None = None) -> None:
    """A .blend holds the whole file. The other formats hold the character and its active action, from time 0.

    If it is to take the place of the file that the character came from, it holds that file's clips too.
    """
    suffix, fps = check_suffix(path, CLIP_SUFFIXES, "write"), frame_rate(current_scene())
    source = opened(replaced) if replaced else None
    with writing(f"the {suffix} file"):
        if suffix == ".blend":
            save_copy(path)
        elif suffix == ".bvh" and source:
            raise HumansError(f"the take in {source.path.name} would be lost; write to another file")
        elif suffix == ".bvh":
            with path.open("w", encoding="utf-8", newline="\n") as file:
                write_bvh(file, motion, fps, character.joint_names)
        else:
            _export_model(path, character, len(motion.times), source)


def _export_model(path: Path, character: Character, count: int, source: ImportedFile | None) -> None:
    scene, armature, placement = current_scene(), character.armature, character.body.placement
    fps = frame_rate(scene)
    # At its size in the scene. An .fbx is in true metres, and a .glb in scene units as Blender's own are.
    units = 1 / placement.metres_per_unit if path.suffix == ".fbx" else 1.0
    skeleton = game_skeleton(character, replace(placement, scale=units))
    with aside(skeleton.bearer, fps) as play:
        takes = {armature.animation_data.action.name: _take(skeleton, play, scene.frame_start + np.arange(count), fps)}
    if source:
        _check_nothing_is_lost(source, character)
        takes |= {name: take for name, take in _source_takes(source, skeleton, fps) if name not in takes}
    if path.suffix == ".glb":
        path.write_bytes(animated_glb(read_model(skeleton), takes))
    else:
        write_fbx(path, skeleton, takes, fps)


def _source_takes(source: ImportedFile, skeleton: GameSkeleton, fps: float) -> Iterator[tuple[str, GameAnimation]]:
    for name, action in source.clips_of(skeleton.bearer).items():
        first, last = action.frame_range
        frames = np.linspace(first, last, max(round((last - first) * fps / source.fps), 1) + 1)
        with playing_alone(skeleton.character, action, source.fps) as play:
            yield name, _take(skeleton, play, frames, fps)


def _take(skeleton: GameSkeleton, play: Callable[[float], Any], frames: Indices, fps: float) -> GameAnimation:
    """`play` gives the skins' armature on a frame."""
    bones, places = [], []
    for played in map(play, frames):
        places.append(np.array(played.matrix_world))
        bones.append(places[-1] @ matrices_of(played.pose.bones, "matrix"))
    return skeleton.take(np.arange(len(frames)) / fps, np.array(bones), np.array(places))


def _check_nothing_is_lost(source: ImportedFile, character: Character) -> None:
    kept = {character.armature, *belongings(character.armature, character.skins)}
    if lost := [f"'{name}'" for name in source.beyond(kept)]:
        some = lost if len(lost) <= _MOST_NAMED else [*lost[:_MOST_NAMED], "more"]
        raise HumansError(
            f"{source.path.name} also holds {listed(some, 'and')}, which would be lost; write to another file"
        )
