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


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_control_armature_is_measured_and_exported_with_the_skin_that_follows_it(scene, mannequin, tmp_path, suffix):
    expected = api.bake(mannequin, WALK)
    bpy.data.actions.remove(expected.action)
    scene.collection.objects.link(control := mannequin.copy())
    for bone in mannequin.pose.bones:
        copy = bone.constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = control, bone.name
    baked = api.bake(control, WALK)
    assert not baked.notices and baked.motion.positions == approx(expected.motion.positions, abs=1e-4)
    scene.frame_set(baked.start_frame + 48)
    bounds = skin_bounds()
    api.write_outputs(baked, tmp_path / f"clip{suffix}")
    api.open_character(tmp_path / f"clip{suffix}")
    bpy.context.scene.frame_set(round(bpy.data.actions[0].frame_range[1]))
    assert len(bpy.data.armatures) == 1 and skin_bounds() == approx(bounds, abs=2e-3)


def skin_bounds():
    (skin,) = (item for item in bpy.context.scene.objects if item.find_armature() and item.vertex_groups)
    skin = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([skin.matrix_world @ vertex.co for vertex in skin.data.vertices])
    return np.array([points.min(0), points.max(0)])


def merge(armature, bones, name):
    """Into its parent, with its skin."""
    skin, bone = armature.children[0], bones[name]
    if group := skin.vertex_groups.get(name):
        into = skin.vertex_groups.get(bone.parent.name) or skin.vertex_groups.new(name=bone.parent.name)
        for index, weight in [
            (v.index, g.weight) for v in skin.data.vertices for g in v.groups if g.group == group.index
        ]:
            into.add([index], weight, "ADD")
        skin.vertex_groups.remove(group)
    for child in bone.children:
        child.use_connect = False
    bones.remove(bone)


def one_trunk_bone(armature, bones):
    for name in ("Spine2", "Spine1", "Spine"):
        merge(armature, bones, f"mixamorig:{name}")


def no_neck(armature, bones):
    merge(armature, bones, "mixamorig:Neck")


def no_hands(armature, bones):
    for hand in (bones[f"{side}Hand"] for side in SIDES):
        for name in [bone.name for bone in (hand, *hand.children_recursive)][::-1]:
            merge(armature, bones, name)


def unparented_thighs(armature, bones):
    for side in SIDES:
        bones[f"{side}UpLeg"].parent = None


def unchained(armature, bones):
    for bone in bones:
        bone.parent = None


@pytest.mark.parametrize("change", [one_trunk_bone, no_neck, no_hands, unparented_thighs, unchained])
def test_a_sparse_or_loose_skeleton_walks_like_the_whole_one(mannequin, change):
    expected = last_pose(mannequin)
    edit(mannequin, change)
    apart = np.linalg.norm(last_pose(mannequin) - expected, axis=1)
    assert apart[expected[:, 2] < 0.1].max() < 0.02 and apart.max() < 0.15


@pytest.mark.parametrize("name", ["Hips", "Head"])
def test_a_size_given_in_pose_mode_stays(mannequin, name):
    bone = mannequin.pose.bones[f"mixamorig:{name}"]
    bone.scale = 0.7, 0.7, 0.7
    bpy.context.view_layer.update()
    height = np.ptp(skin_bounds()[:, 2])
    for _ in range(2):
        pose = last_pose(mannequin)
    assert tuple(bone.scale) == approx((0.7, 0.7, 0.7))
    assert (pose[:, 2].min(), pose[:, 2].max()) == (approx(0, abs=0.01), approx(height, abs=0.06))


def test_heels_posed_in_pose_mode_stay_and_walk_on_the_floor_with_a_normal_bob(scene, mannequin):
    for side in SIDES:
        for name, degrees in (("Foot", 35), ("ToeBase", -35)):
            bone = mannequin.pose.bones[side + name]
            rest = bone.bone.matrix_local.to_3x3()
            bone.rotation_quaternion = (
                rest.inverted() @ Matrix.Rotation(np.radians(degrees), 3, "X") @ rest
            ).to_quaternion()
    bpy.context.view_layer.update()
    mannequin.location.z = -skin_bounds()[0, 2]
    for _ in range(2):
        baked = api.bake(mannequin, WALK | {"seconds": 5})
    assert "heels" in baked.notices[0] and np.ptp(baked.motion.pelvis[-40:, 2]) < 0.045
    for frame in range(60, 90, 3):
        scene.frame_set(frame)
        assert skin_bounds()[0, 2] == approx(0, abs=0.01)
        assert min((mannequin.matrix_world @ mannequin.pose.bones[f"{side}Foot"].head).z for side in SIDES) > 0.125


def test_a_skin_far_from_its_bones_is_named(mannequin):
    skin = mannequin.children[0]
    skin.data.transform(Matrix.Rotation(np.pi / 2, 4, "X"))
    with pytest.raises(api.HumansError, match=f"'{skin.name}' lies far from the bones"):
        api.bake(mannequin, WALK)


def test_the_users_finger_keys_show_where_fingers_are_not_keyed(scene, mannequin):
    finger = mannequin.pose.bones["mixamorig:LeftHandIndex1"]
    finger.rotation_quaternion = 0.8, 0.6, 0, 0
    finger.keyframe_insert("rotation_quaternion", frame=1)
    plain = api.bake(mannequin, WALK | {"parts": ["legs", "spine", "head", "arms"]})
    arm = mannequin.pose.bones["mixamorig:LeftArm"]
    swings = [(scene.frame_set(plain.start_frame + frame), arm.rotation_quaternion.copy())[1] for frame in (30, 44)]
    assert tuple(finger.rotation_quaternion) == approx((0.8, 0.6, 0, 0))
    assert swings[0].rotation_difference(swings[1]).angle > 0.2
