"""A 60 s walk at 30 fps: the whole bake beside Blender's own ways of keying, and its parts."""

import cmath
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from humans_addon import api
from humans_addon.blender.actions.curves import curves
from humans_addon.blender.files import open_empty
from humans_addon.blender.keys.controls.keys import controls_of
from humans_addon.blender.keys.ways import has_controls
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.rig.mapping import save_mapping
from humans_addon.blender.rig.recall import recall_character
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.job.job import Command
from humans_addon.engine.stream import Stream

from .bench import Bench, Row, duration, walk


def plain(bench: Bench) -> Iterator[Row]:
    yield _against_keys(bench, bench.open(), "`api.bake`", 1.8)


def rigify(bench: Bench) -> Iterator[Row]:
    yield _against_keys(bench, generated(), "`api.bake` on a generated Rigify rig", 2.5)


def controls(bench: Bench) -> Iterator[Row]:
    """The character if it has controls, else a Rigify rig that is made out to be an unknown one."""
    armature, job = bench.open(), {}
    with TemporaryDirectory() as folder:
        if not has_controls(read_character(armature)):
            armature, job = generated(), {"mapping": str(Path(folder) / "unknown.json")}
            save_mapping(job["mapping"], armature, None, None, {})
        bones = f"{len(armature.data.bones):,} bones"
        reading = bench.time(lambda: controls_of(recall_character(armature, job.get("mapping"))))
        yield Row("First reading of a control rig, by experiment", bones, duration(reading), "5 s", reading <= 5)
        (baking,) = bench.race(lambda: api.bake(armature, walk() | job), repeats=3)
        yield Row("`api.bake` on it", bones, duration(baking), "5 s", baking <= 5)


def nla(bench: Bench) -> Iterator[Row]:
    armature = bpy.context.view_layer.objects.active = bench.open()
    armature.select_set(True)
    api.bake(armature, walk())
    bpy.ops.object.mode_set(mode="POSE")

    def theirs() -> None:
        frames = {"frame_start": bpy.context.scene.frame_start, "frame_end": bpy.context.scene.frame_end}
        bpy.ops.nla.bake(**frames, only_selected=False, visual_keying=True, bake_types={"POSE"})  # type: ignore[arg-type]

    ours, blenders = bench.race(lambda: api.bake(armature, walk()), theirs, repeats=3)
    figures, gain = f"{duration(ours)} against {duration(blenders)}", blenders / ours
    yield Row("`api.bake`, against `nla.bake` of its action", figures, f"{gain:.0f} times faster", "7", gain >= 7)


def engine(bench: Bench) -> Iterator[Row]:
    body = read_character(bench.open()).body
    poses = len(animate(body, parse_job(walk())).times)
    (seconds,) = bench.race(lambda: animate(body, parse_job(walk())))
    figures, rate = f"{poses:,} poses of {len(body.joints)} joints in {duration(seconds)}", poses / seconds
    yield Row("The engine alone, on one core", figures, f"{round(rate, -3):,.0f} a second", "50,000", rate >= 50_000)


def steering(bench: Bench) -> Iterator[Row]:
    """A stick that circles and pumps, read at 60 frames a second."""
    stream, seconds = Stream(read_character(bench.open()).body), []
    for frame in range(1200):
        velocity = cmath.rect(2.2 + 1.2 * math.sin(frame / 70), 1.5 * math.sin(frame / 110))
        start = bench.clock()
        stream.send(Command("move", velocity=(velocity.real, velocity.imag)))
        stream.advance(1 / 60)
        seconds.append(bench.clock() - start)
    for name, share, goal in (("median", 50, 2), ("99th percentile", 99, 5)):
        took = 1000 * float(np.percentile(seconds, share))
        yield Row(
            f"A frame of `move` in a stream: the {name}", "1,200 frames", f"{took:.1f} ms", f"{goal} ms", took <= goal
        )


def once(bench: Bench) -> Iterator[Row]:
    """The costs that a repeated bake does not have."""
    armature = bench.open()
    reading = bench.time(lambda: read_character(armature))
    yield Row("First reading of the character", f"{len(armature.data.bones)} bones", duration(reading))
    motion = api.bake(armature, walk()).motion
    (scan,) = bench.race(lambda: quality_figures(motion, 1), repeats=3)
    yield Row("Quality scan, for a report", f"{len(motion.times):,} frames", duration(scan))


def generated() -> Any:
    open_empty()
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()  # type: ignore[attr-defined]
    bpy.ops.pose.rigify_generate()  # type: ignore[attr-defined]
    return api.find_armature()


def _against_keys(bench: Bench, armature: Any, measure: str, goal: float) -> Row:
    action = api.bake(armature, walk()).action
    shapes = [(curve.data_path, curve.array_index, len(curve.keyframe_points)) for curve in curves(action)]
    ours, floor = bench.race(lambda: api.bake(armature, walk()), _key_writer(shapes))
    figures = f"{duration(ours)} against {duration(floor)}, for {sum(count for *_, count in shapes):,} keys"
    ratio = ours / floor
    return Row(f"{measure}, against only writing its keys", figures, f"{ratio:.1f} times", f"{goal}", ratio <= goal)


def _key_writer(shapes: list[tuple[str, int, int]]) -> Callable[[], None]:
    """Blender's usual way, in bulk, to write so many keys on these curves, from values that are ready."""
    owner = bpy.data.objects.new("Keys", None)
    frames = np.arange(max(count for *_, count in shapes), dtype=float)
    values = np.sin(frames / 5)

    def write() -> None:
        action: Any = bpy.data.actions.new("Keys")
        animation: Any = owner.animation_data_create()
        animation.action, bag = action, action
        if bpy.app.version >= (4, 4):
            animation.action_slot = slot = action.slots.new("OBJECT", owner.name)
            bag = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
        for path, index, count in shapes:
            curve = bag.fcurves.new(path, index=index)
            curve.keyframe_points.add(count)
            keys = np.column_stack([frames[:count], values[:count]]).astype(np.float32)
            curve.keyframe_points.foreach_set("co", keys.ravel())
            curve.keyframe_points.foreach_set("interpolation", np.full(count, 1, np.int32))
            curve.update()

    return write
