"""Made settings-1.blend, under the oldest supported Blender. A sample is never made again once it is released."""

import os
import sys
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

import humans_addon  # noqa: E402

bpy.ops.wm.read_factory_settings(use_empty=True)
humans_addon.register()
bpy.ops.object.empty_add(location=(1, -4, 1))
bpy.context.object.name = "Door"
bpy.ops.curve.primitive_nurbs_path_add(location=(2, -3, 0))
bpy.context.object.name = "Path"
bpy.ops.mesh.primitive_plane_add(size=40)
bpy.data.collections.new("Set").objects.link(bpy.context.object)
bpy.context.scene.collection.children.link(bpy.data.collections["Set"])
bpy.ops.humans.add_mannequin()
bpy.data.meshes.remove(bpy.context.object.children[0].data)  # it would be most of the file
bpy.ops.humans.load_job(filepath=str(HERE / "job-1.json"))
bpy.ops.humans.bake()
crowd, clips = bpy.context.scene.humans_crowd, bpy.context.scene.humans_clips
crowd.site, crowd.path, crowd.width, crowd.with_limp, crowd.with_tired = (
    "PATHS",
    bpy.data.objects["Path"],
    2.2,
    True,
    False,
)
clips.format, clips.with_pivots, clips.use_run_speed, clips.run_speed = "fbx", False, True, 4.0
# Only these blocks: a whole file would also hold the interface, and the folders that it last showed.
bpy.data.libraries.write(str(HERE / "settings-1.blend"), {bpy.context.scene}, compress=True)
os._exit(0)  # some versions of Blender's module hang on the way out
