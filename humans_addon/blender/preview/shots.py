"""The contact sheet and the video: which moments they show, and how they are written."""

import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...engine import values
from ...engine.files import check_suffix
from ...engine.job.job import Job
from ...engine.maths.arrays import Indices, Reals
from ...engine.maths.plane import flattened
from ...engine.motion import Motion
from ..actions.props import unmoved
from ..files import writing
from ..rig.character import Character
from ..scene import frame_rate, rate_settings
from ..state import assign
from ..world.objects import read_movements, read_scenery
from .camera import FRAME, Follower
from .studio import studio

PREVIEW_SUFFIXES = (".png", ".mp4")
_COLUMNS = 8
_MAX_COLUMNS = 64
_TILE_HEIGHT = 400  # pixels
_TILE_WIDTHS = 0.6, 2.0  # the least and the most, against that
_TILE_MARGIN = 0.12  # heights of the body, on either side of it
_VIDEO_SIZE = 640, 480
_VIDEO_MAX_FPS = 30
_VIEWS = {"side": -90.0, "front": 0.0}  # where the camera stands, in degrees to the left of the character's facing
_FAR_APART = 0.4  # seconds
_SHIFT_COST = 0.05  # strides off its phase that a column would rather be than move by a second
_VIDEO_VIEW = -60.0


def render_preview(
    path: Path,
    character: Character,
    motion: Motion,
    start: float = 0.0,
    end: float | None = None,
    columns: int | None = None,
    job: Job | None = None,
) -> None:
    """Render the clip from `start` to `end` seconds as a contact sheet (.png) or a video (.mp4).

    Given its `job`, the clip is shown in that job's world.
    """
    suffix = check_suffix(path, PREVIEW_SUFFIXES, "write")
    first, last = _samples(motion, start, end)
    count = _COLUMNS if columns is None else values.integer(columns, 1, _MAX_COLUMNS, "the number of columns")
    with unmoved(character.armature):
        world = read_movements(read_scenery(job or Job(), character), float(motion.times[-1]))
    with writing("the preview"):
        with studio(character, motion, world) as scene:
            camera = Follower(scene.camera, motion, world)
            if suffix == ".png":
                _render_sheet(path, scene, camera, motion, _moments(motion, first, last, count))
            else:
                _render_video(path, scene, camera, motion, first, last)
        _check_whole(path)


def _samples(motion: Motion, start: float, end: float | None) -> tuple[int, int]:
    start = values.number(start, 0, motion.times[-1], "the preview's start")
    end = motion.times[-1] if end is None else values.number(end, start, math.inf, "the preview's end")
    first, last = (int(np.abs(motion.times - min(time, motion.times[-1])).argmin()) for time in (start, end))
    return first, last


def _moments(motion: Motion, first: int, last: int, count: int) -> Indices:
    """Evenly spaced samples. Far apart they might all catch one pose, so each moves to its own phase of a stride."""
    samples = np.unique(np.linspace(first, last, count).round().astype(int))
    landings = [contact.start for contact in motion.contacts if contact.limb == "foot.L"]
    if len(samples) < 4 or len(landings) < 3 or motion.times[samples[1]] - motion.times[first] < _FAR_APART:
        return samples
    phase = np.interp(motion.times, landings, np.arange(len(landings)))
    reach = (np.diff(samples).min() - 1) // 2
    for column in range(1, len(samples) - 1):
        near = samples[column] + np.arange(-reach, reach + 1)
        off_phase = np.abs((phase[near] - column / (len(samples) - 2) + 0.5) % 1 - 0.5)
        shift = np.abs(motion.times[near] - motion.times[samples[column]])
        samples[column] = near[(off_phase + _SHIFT_COST * shift).argmin()]
    return samples


def _check_whole(path: Path) -> None:
    """On a full disk Blender cuts a picture or a video short, and says nothing."""
    data = path.read_bytes()
    index = data.rfind(b"moov") - 4  # an MP4's last box, which starts with its own length
    if not (data[-8:-4] == b"IEND" or (index > 0 and index + int.from_bytes(data[index : index + 4]) == len(data))):
        raise RuntimeError("the file was cut short")


def _label(scene: bpy.types.Scene, *fields: str) -> None:
    """Burn these of Blender's stamp fields into the picture, and no others."""
    switches = [name for name in dir(scene.render) if name.startswith("use_stamp_")]
    assign(scene.render, **{name: name.removeprefix("use_stamp_") in fields for name in switches})
    assign(scene.render, use_stamp=True, stamp_font_size=16)
    assign(scene.render, stamp_foreground=(0.02, 0.02, 0.02, 1), stamp_background=(0, 0, 0, 0))


def _render_sheet(path: Path, scene: bpy.types.Scene, camera: Follower, motion: Motion, samples: Indices) -> None:
    reach = np.abs(flattened(motion.positions[samples] - motion.travel[samples, None])).max() / motion.body.height
    width = round(_TILE_HEIGHT * np.clip(2 * (reach + _TILE_MARGIN) / FRAME, *_TILE_WIDTHS))
    assign(scene.render, resolution_x=width, resolution_y=_TILE_HEIGHT)
    assign(scene.camera.data, type="ORTHO")
    _label(scene, "note")
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "tile.png"))
        rows = [np.hstack([_tile(scene, camera, motion, sample, view) for sample in samples]) for view in _VIEWS]
    pixels = np.vstack(rows[::-1])  # Blender's rows run upward
    sheet: Any = bpy.data.images.new("Preview", pixels.shape[1], pixels.shape[0])
    sheet.pixels.foreach_set(pixels.ravel())
    sheet.save(filepath=str(path))


def _tile(scene: bpy.types.Scene, camera: Follower, motion: Motion, sample: int, view: str) -> Reals:
    scene.frame_current = scene.frame_start + sample
    scene.render.stamp_note_text = f" {motion.times[sample]:.2f} s  {view}"
    camera.aim(sample, motion.heading[sample] + math.radians(_VIEWS[view]))
    bpy.ops.render.render(write_still=True, scene=scene.name)
    _check_whole(Path(scene.render.filepath))
    image: Any = bpy.data.images.load(scene.render.filepath)
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    pixels[:1] = pixels[:, -1:] = 1.0
    return pixels


def _render_video(path: Path, scene: bpy.types.Scene, camera: Follower, motion: Motion, first: int, last: int) -> None:
    """The camera travels with the character but keeps its bearing, so that turns show as turns."""
    origin = scene.frame_start
    fps = frame_rate(scene)
    step = math.ceil(fps / _VIDEO_MAX_FPS)
    for sample in range(first, last + 1, step):
        camera.aim(sample, motion.heading[first] + math.radians(_VIDEO_VIEW))
        scene.camera.keyframe_insert("location", frame=origin + sample)
        scene.camera.data.keyframe_insert("clip_start", frame=origin + sample)
    assign(scene, frame_end=origin + last, frame_start=origin + first, frame_step=step)
    assign(scene.render, resolution_x=_VIDEO_SIZE[0], resolution_y=_VIDEO_SIZE[1], **rate_settings(fps / step))
    _label(scene, "frame", "labels")
    if bpy.app.version >= (5, 0):
        assign(scene.render.image_settings, media_type="VIDEO")
    scene.render.image_settings.file_format = "FFMPEG"
    assign(scene.render.ffmpeg, format="MPEG4", codec="H264", constant_rate_factor="HIGH")
    # Blender reads # and {} in an output path as patterns, so it gets a folder that has none.
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "video.mp4"))
        bpy.ops.render.render(animation=True, scene=scene.name)
        shutil.copyfile(scene.render.filepath, path)
