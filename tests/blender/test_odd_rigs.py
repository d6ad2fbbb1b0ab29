"""Builds of rig that no family describes, from the skeleton to the played keys."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from humans_addon import api

WALK = {"seconds": 2, "fps": 24, "commands": [{"do": "walk"}]}
SIDES = ("mixamorig:Left", "mixamorig:Right")


def loose_feet(armature, bones):
    root = bones.new("Root")
    root.tail, bones["mixamorig:Hips"].parent = (0, 0.3, 0), root
    for side in SIDES:
        bones[f"{side}Foot"].use_connect, bones[f"{side}Foot"].parent = False, root


def crooked_twist_bones(armature, bones):
    """Connected within the limbs, and a little off their lines."""
    for side in SIDES:
        for top, bottom in (("UpLeg", "Leg"), ("ForeArm", "Hand")):
            upper, lower, twist = bones[side + top], bones[side + bottom], bones.new(f"{side}{top}Twist")
            lower.use_connect = False
            twist.head, twist.tail = (upper.head + lower.head) / 2, lower.head
            twist.head.y += 0.005
            upper.tail, twist.parent, lower.parent = twist.head, upper, twist
            twist.use_connect = lower.use_connect = True


def idle_twin(armature, bones):
    """A second whole skeleton, first by name, that moves no skin."""
    for bone in list(bones):
        twin = bones.new(bone.name.replace("mixamorig", "a"))
        twin.head, twin.tail = bone.head, bone.tail
        twin.parent = bone.parent and bones[bone.parent.name.replace("mixamorig", "a")]


def edit(armature, change):
    bpy.ops.object.mode_set(mode="EDIT")
    change(armature, armature.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def forget_names(armature):
    for count, bone in enumerate(armature.data.bones):
        bone.name = f"Node_{count}"


def last_pose(armature):
    bpy.context.scene.frame_set(api.bake(armature, WALK).start_frame + 48)
    skin = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([vertex.co for vertex in skin.data.vertices])


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("change", [loose_feet, crooked_twist_bones])
def test_the_skin_moves_as_on_the_plain_rig(mannequin, change, named):
    expected = last_pose(mannequin)
    edit(mannequin, change)
    if not named:
        forget_names(mannequin)
    assert np.abs(last_pose(mannequin) - expected).max() < 1e-3


def test_of_two_skeletons_the_one_with_the_skin_is_keyed(mannequin):
    expected = last_pose(mannequin)
    edit(mannequin, idle_twin)
    assert np.abs(last_pose(mannequin) - expected).max() < 1e-3


def test_a_loose_connected_bone_with_little_weight_comes_along(mannequin):
    def add_jaw(armature, bones):
        loose_feet(armature, bones)
        bones["mixamorig:LeftUpLeg"].parent = bones["mixamorig:RightUpLeg"].parent = bones["Root"]
        holder, jaw = bones.new("Holder"), bones.new("Jaw")
        holder.head, holder.tail, jaw.tail = (0, 0, 1.6), (0, -0.03, 1.6), (0, -0.1, 1.58)
        jaw.parent, jaw.use_connect, holder.use_deform = holder, True, False

    expected, skin = last_pose(mannequin), mannequin.children[0]
    edit(mannequin, add_jaw)
    crown = max(skin.data.vertices, key=lambda vertex: vertex.co.z)
    skin.vertex_groups.new(name="Jaw").add([crown.index], 0.1, "REPLACE")
    assert np.abs(last_pose(mannequin) - expected).max() < 1e-3


def test_a_posed_figure_of_rigid_parts_is_found_by_them(mannequin):
    """Its feet are loose and have no toes, so only the parts show where the shins end and where the front is."""
    bpy.data.objects.remove(mannequin.children[0])
    edit(mannequin, loose_feet)
    edit(mannequin, lambda _, bones: [bones.remove(bone) for bone in list(bones) if "Toe" in bone.name])
    for bone in (bone for bone in mannequin.data.bones if bone.children or "Foot" in bone.name or "Leg" in bone.name):
        if bone.name != "Root":
            bpy.ops.mesh.primitive_cube_add()
            part = bpy.context.object
            part.data.transform(Matrix.Diagonal((0.03, bone.length / 2, 0.03, 1)) @ Matrix.Translation((0, -1, 0)))
            part.parent, part.parent_type, part.parent_bone = mannequin, "BONE", bone.name
    expected = [mannequin.data.bones[f"mixamorig:Left{name}"] for name in ("UpLeg", "Leg", "Foot")]
    mannequin.pose.bones["mixamorig:Hips"].rotation_quaternion = (0, 0, 1, 0)
    forget_names(mannequin)
    body = api.bake(mannequin, WALK).character.body
    assert [body.joints[body.index(part, "L")].bone for part in ("thigh", "shin", "foot")] == [b.name for b in expected]
    assert np.degrees(body.placement.heading) == approx(-90, abs=0.1)


def test_a_skin_on_a_second_armature_that_follows_is_named(scene, mannequin):
    scene.collection.objects.link(control := mannequin.copy())
    bpy.context.view_layer.update()
    assert not api.bake(control, WALK).notices
    for bone in mannequin.pose.bones:
        copy = bone.constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = control, bone.name
    (told,) = api.bake(control, WALK).notices
    assert f"The skin is on '{mannequin.name}'" in told
