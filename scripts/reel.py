"""Renders the mannequin for the README: a reel (reel.webp, reel.blend), the alley (alley.webp) and strides.jpg."""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from PIL import Image, ImageDraw

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from humans_addon import api
from humans_addon.blender.files import open_empty
from humans_addon.blender.preview.camera import Follower
from humans_addon.blender.preview.scenery import add_object
from humans_addon.blender.preview.studio import studio
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.state import assign
from humans_addon.engine.files import whole_file
from humans_addon.engine.scene.world import World
from scripts.example_obstacles import add_to_blender, alley

SECONDS = 18
FPS = 20
REEL: dict[str, dict[str, Any]] = {
    "stand": {"at": 0.0, "do": "stop"},
    "walk": {"at": 1.0, "do": "walk", "speed": 1.25},
    "turn left": {"at": 3.4, "do": "turn", "by": 90},
    "run": {"at": 5.2, "do": "run", "speed": 3.4},
    "turn right": {"at": 7.2, "do": "turn", "by": -90},
    "stop": {"at": 9.2, "do": "stop"},
    "turn on the spot": {"at": 11.8, "do": "turn", "by": -150},
    "walk backward": {"at": 14.0, "do": "walk", "direction": 180},
    "stop again": {"at": 16.0, "do": "stop"},
}
STRIDES = [{"at": 0.3, "do": "walk", "speed": 1.3}, {"at": 3.2, "do": "run", "speed": 3.6}]
FIGURES = 9
SPACING = 1.0  # metres


def render_reel(folder: Path) -> None:
    baked = _bake({"seconds": SECONDS, "fps": FPS, "commands": list(REEL.values())})
    api.write_outputs(baked, [folder / "reel.blend"])
    _film(folder / "reel.webp", baked, World(), -55, {command["at"]: name for name, command in REEL.items()})


def render_alley(folder: Path) -> None:
    open_empty()
    armature = api.add_mannequin()
    placement = read_character(armature).body.placement
    scene = alley()
    scene.parts = [part for part in scene.parts if part[0] != "Wall"]  # the rest would not stand out against it
    add_to_blender(scene, placement)
    baked = api.bake(armature, {"fps": FPS, "world": "Set", "commands": [{"do": "go", "to": "Goal", "speed": 3.5}]})
    captions = {each.start: each.gait.replace("_", " ").replace("walk", "") for each in baked.motion.stretches}
    _film(folder / "alley.webp", baked, scene.world(placement)[0], -86, captions)


def _film(path: Path, baked: api.Baked, world: World, bearing: float, captions: dict[float, str]) -> None:
    """From that many degrees to the character's left. Each caption stands from its time on."""
    frames = []
    with studio(baked.character, baked.motion, world) as scene:
        camera = Follower(scene.camera, baked.motion, world)
        for sample, time in enumerate(baked.motion.times[:-1]):
            scene.frame_current = scene.frame_start + sample
            camera.aim(sample, math.radians(bearing))
            frames.append(_picture(scene, 512, 320))
            caption = [text for start, text in captions.items() if start <= time][-1]
            ImageDraw.Draw(frames[-1]).text((16, 12), caption, fill=(40, 44, 52), font_size=20)
    frames = [frame.resize((400, 250), Image.Resampling.LANCZOS) for frame in frames]
    with whole_file(path) as part:
        frames[0].save(part, save_all=True, append_images=frames[1:], duration=1000 // FPS, loop=0, quality=35)


def render_strides(folder: Path) -> None:
    """One clip from standing to running, with a copy of the figure left at each metre."""
    baked = _bake({"seconds": 7, "fps": 60, "commands": STRIDES})
    motion = baked.motion
    (skin,) = baked.character.skins
    samples = np.searchsorted(motion.travel[:, 0], SPACING * np.arange(FIGURES) - 1e-6)
    with studio(baked.character, motion, World()) as scene:
        for sample in samples[:-1]:
            scene.frame_set(scene.frame_start + int(sample))
            posed = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
            add_object(scene, bpy.data.meshes.new_from_object(posed)).matrix_world = posed.matrix_world
        scene.frame_set(scene.frame_start + int(samples[-1]))
        camera: Any = scene.camera.data
        camera.type = "ORTHO"
        Follower(scene.camera, motion, World()).aim(samples[FIGURES // 2], math.radians(-90))
        camera.shift_x = 0.05
        picture = _picture(scene, 3200, 768).reduce(2)
    with whole_file(folder / "strides.jpg") as part:
        picture.save(part, quality=88)


def _bake(job: dict[str, Any]) -> api.Baked:
    open_empty()
    return api.bake(api.add_mannequin(), job)


def _picture(scene: Any, width: int, height: int) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        assign(scene.render, resolution_x=width, resolution_y=height, filepath=str(Path(folder, "frame.png")))
        bpy.ops.render.render(write_still=True, scene=scene.name)
        return Image.open(scene.render.filepath).convert("RGB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("out"), help="default: out/")
    target = parser.parse_args().folder
    render_strides(target)
    render_reel(target)
    render_alley(target)
    print(f"wrote reel.webp, reel.blend, alley.webp and strides.jpg in {target}", flush=True)
    os._exit(0)  # some versions of Blender's module hang on the way out
