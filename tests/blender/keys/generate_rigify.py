"""python generate_rigify.py FOLDER VARIANT...

A process of its own: once Rigify has been enabled and reset, the 4.2 wheel may crash on any later file load.
"""

import os
import sys
from pathlib import Path

import bpy

SPINE = ("spine", "spine.001", "spine.002", "spine.003")
LIMBS = ("thigh.L", "thigh.R", "upper_arm.L", "upper_arm.R")


def bones():
    bpy.ops.object.mode_set(mode="EDIT")
    return bpy.context.object.data.edit_bones


def options(*names):
    bpy.ops.object.mode_set(mode="OBJECT")
    return [bpy.context.object.pose.bones[name].rigify_parameters for name in names]


def halve(name, new_name):
    """Its children go to the upper half."""
    old, new = bones()[name], bones().new(new_name)
    new.head, new.tail, new.roll = old.center, old.tail, old.roll
    for child in old.children:
        child.parent = new
    old.tail = new.head
    new.parent, new.use_connect = old, True


def dissolve(name):
    old = bones()[name]
    old.parent.tail = old.tail
    for child in old.children:
        child.parent = old.parent
    bones().remove(bones()[name])


def renumber():
    """Along the spine, as MPFB and Blender's Subdivide leave it."""
    line = [bones()["spine"]]
    while central := [child for child in line[-1].children if child.name.startswith("spine")]:
        line += central
    for prefix in ("x", "spine"):
        for count, bone in enumerate(line[1:], 1):
            bone.name = f"{prefix}.{count:03}"


def reshaped():
    bones()["shin.L"].head.x += 0.02  # bow-legged, with a hinge that is set by hand
    bones()["foot.R"].tail.x -= 0.04
    halve("spine.005", "spine.007")  # a third one makes Rigify build its long neck
    left, right, spine = options("thigh.L", "thigh.R", "spine")
    left.rotation_axis = "x"
    right.extra_ik_toe, right.segments = False, 3
    spine.pivot_pos, spine.make_custom_pivot = 1, True


def short_spine():
    dissolve("spine.002")
    dissolve("spine.005")
    renumber()
    options("spine")[0].pivot_pos = 1


def long_spine():
    halve("spine.002", "spine.010")
    halve("spine.003", "spine.011")
    renumber()
    (spine,) = options("spine")
    spine.pivot_pos, spine.make_fk_controls = 3, False


def head_ends_spine():
    dissolve("spine.005")
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.object.pose.bones["spine.004"].rigify_type = ""
    bones()["spine.004"].use_connect = True
    bones()["spine.006"].name = "head"


def renamed():
    words = {"spine": "back", "thigh": "Oberschenkel", "shin": "Wade", "upper_arm": "Oberarm", "forearm": "Unterarm"}
    words |= {"foot": "Fuss", "toe": "Zeh", "hand": "Pfote", "shoulder": "Schulter"}
    for bone in bones():
        stem, dot, end = bone.name.partition(".")
        bone.name = (words.get(stem, stem) + dot + end).replace(".L", "_L").replace(".R", "_R")


def loose_parts():
    neck, left, right = options("spine.004", "shoulder.L", "shoulder.R")
    neck.connect_chain = left.make_control = right.make_control = False


def limb_options():
    for limb in options(*LIMBS):
        limb.segments, limb.bbones, limb.make_custom_pivot = 1, 1, True
        limb.make_ik_wrist_pivot = limb.limb_uniform_scale = True
    left, right = options("thigh.L", "thigh.R")
    left.foot_pivot_type, right.foot_pivot_type = "TOE", "ANKLE"
    left.ik_local_location, right.auto_align_extremity = True, True


def knock_knees():
    for side, inward in (("L", -1), ("R", 1)):
        bones()[f"shin.{side}"].head.x += 0.02 * inward


def straight_knock_knees():
    for side, inward in (("L", -1), ("R", 1)):
        knee = bones()[f"shin.{side}"]
        knee.head = (knee.parent.head + knee.tail) / 2
        knee.head.x += 0.015 * inward
        knee.head.y -= 0.004


def fresh():
    pass


def hand_options():
    for bone in [bones()["face"], *bones()["face"].children_recursive]:
        bones().remove(bone)
    left, right, index = options("palm.01.L", "palm.01.R", "f_index.01.L")
    left.make_extra_control, right.palm_both_sides, index.make_extra_ik_control = True, True, True


if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    for variant in sys.argv[2:]:
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.armatures, *bpy.data.collections, *bpy.data.texts])
        if variant in ("fresh", "hand_options"):
            bpy.ops.object.armature_human_metarig_add()
        else:
            bpy.ops.object.armature_basic_human_metarig_add()
        globals()[variant]()
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.pose.rigify_generate()
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(sys.argv[1]) / f"{variant}.blend"), copy=True)
    os._exit(0)  # some wheels hang or crash in an ordinary exit
