import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.actions.curves import curves
from humans_addon.blender.keys.moves import Poser
from humans_addon.blender.rig.character import find_armature, read_character
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import length

VARIANTS = (
    "reshaped",
    "short_spine",
    "long_spine",
    "head_ends_spine",
    "renamed",
    "loose_parts",
    "limb_options",
    "knock_knees",
    "straight_knock_knees",
    "hand_options",
)
TOUR = {"seconds": 4, "commands": [{"do": "walk"}, {"at": 1, "do": "turn", "by": 90}, {"at": 2, "do": "run"}]}


def generate(folder, *variants):
    script = Path(__file__).with_name("generate_rigify.py")
    subprocess.run([sys.executable, script, folder, *variants], check=True, timeout=600)
    return folder


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
    return find_armature()


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("rigify"), "fresh") / "fresh.blend"


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("variants"), *VARIANTS)


@pytest.fixture(params=["fresh", "old"])
def rig(request):
    if request.param == "fresh":
        return opened(request.getfixturevalue("fresh"))
    return opened(request.getfixturevalue("rigs") / "rigify_generated_joe.blend")


def assert_follows(baked):
    body, poser = baked.body, Poser(baked.character, baked.motion)
    assert baked.miss.max() < 2e-4
    for index, joint in enumerate(body.joints):
        if joint.segment in ("foot", "toe"):
            assert baked.miss[index] < 1.5e-5
        if joint.segment in ("pelvis", "spine", "neck", "head", "hand", "foot", "toe", "breast", "buttock"):
            wanted = quaternion.multiply(poser.move(index).rotation, poser.rest(joint.bone.replace("ORG-", "DEF-")))
            played = quaternion.relative(body.placement.rotation, quaternion.of_transform(baked.played[:, index]))
            assert length(quaternion.to_vector(quaternion.relative(wanted, played))).max() < np.radians(0.1), joint


@pytest.mark.parametrize("travel", ["hips", "root", "object"])
def test_the_deforming_bones_follow_the_engine(rig, tools, travel):
    baked = tools.bake(rig, travel, stretch=travel == "root")
    assert baked.character.family == "Rigify control rig"
    assert [len(baked.body.chain(*part)) for part in (("spine",), ("neck",), ("ring", "R"))] == [3, 2, 3]
    assert_follows(baked)


def test_any_state_of_controls_and_sliders_gives_the_same(rig, tools):
    clean = tools.bake(rig)
    bpy.data.actions.remove(clean.action)
    for bone in rig.pose.bones:
        if not bone.name.startswith(("ORG", "MCH", "DEF", "VIS")):
            bone.location, bone.scale = (0.05, 0, 0.02), (1, 1.2, 1)
        for key in {"IK_FK", "IK_Stretch", "FK_limb_follow", "neck_follow", "head_follow"} & set(bone.keys()):
            bone[key] = 0.6
        for key in {"IK_parent", "pole_vector", "IK_follow", "torso_parent"} & set(bone.keys()):
            bone[key] = type(bone[key])(not bone[key])
    baked = tools.bake(rig)
    assert baked.keys == clean.keys
    assert_follows(baked)


def test_an_animator_can_move_the_ik_foot(rig, tools):
    tools.bake(rig)
    before = tools.play(rig, ["DEF-foot.L"], [5])[0, 0, :3, 3]
    control = rig.pose.bones["foot_ik.L"]
    control.location.x += 0.05
    control.keyframe_insert("location", frame=5)
    assert length(tools.play(rig, ["DEF-foot.L"], [5])[0, 0, :3, 3] - before) == pytest.approx(0.05, abs=1e-3)


def test_legs_only_takes_the_users_ik_hands_along(rig, tools):
    rig.animation_data.action = None
    rig.pose.bones["upper_arm_parent.L"]["IK_FK"] = 0.0
    baked = api.bake(rig, {"seconds": 3, "parts": "legs", "commands": [{"do": "walk"}]})
    keyed = {curve.group.name for curve in curves(baked.action)}
    assert {"foot_ik.L", "torso"} <= keyed and not [
        name for name in keyed if "arm" in name or name in ("chest", "head")
    ]
    hand, hips = tools.play(rig, ["DEF-hand.L", "DEF-spine"], [bpy.context.scene.frame_start + 70])[0, :, :3, 3]
    assert np.hypot(*(hand - hips)[:2]) < 1 < np.hypot(*hips[:2])


def test_a_blend_sets_out_from_a_moved_root_and_the_users_switches_hold_outside_it(fresh, tools):
    rig, names = opened(fresh), ["DEF-hand.L", "DEF-foot.R", "DEF-spine.006"]
    root, thigh = rig.pose.bones["root"], rig.pose.bones["thigh_fk.R"]
    rig.pose.bones["thigh_parent.R"]["IK_FK"] = 1.0
    root.location, root.rotation_quaternion, thigh.rotation_quaternion = (4, 0, 0), (0.8, 0, 0, 0.6), (1, 0.1, 0, 0)
    for bone, path in ((root, "location"), (root, "rotation_quaternion"), (thigh, "rotation_quaternion")):
        bone.keyframe_insert(path, frame=1)
    own = tools.play(rig, names, [5, 20])[..., :3, 3]
    for _ in range(2):
        api.bake(rig, {"seconds": 2, "start_frame": 20, "blend_in": 0.5, "commands": [{"do": "walk", "at": 0.5}]})
        assert tools.play(rig, names, [5, 20])[..., :3, 3] == pytest.approx(own, abs=1e-3)
    assert length(tools.play(rig, names, range(20, 33))[:, 2, :3, 3] - own[0, 2]).max() < 0.15


def test_a_rig_with_an_added_constraint_still_walks(fresh, tools):
    rig = opened(fresh)
    rig.pose.bones["upper_arm_fk.R"].constraints.new("COPY_ROTATION").target = bpy.data.objects["metarig"]
    tools.assert_plays(api.bake(rig, TOUR), 0.03, 15)


def test_a_renamed_control_is_found(fresh, tools):
    rig = opened(fresh)
    rig.data.bones["foot_ik.L"].name = "left foot"
    baked = api.bake(rig, TOUR)
    tools.assert_plays(baked, 0.03, 15)
    assert "left foot" in tools.keyed_bones(baked.action) and not baked.notices


def test_the_motion_is_on_the_main_controls(fresh, tools):
    rig = opened(fresh)
    baked = api.bake(rig, TOUR)
    assert {"torso", "hips", "chest", "neck", "head", "foot_ik.L", "hand_fk.R"} <= tools.keyed_bones(baked.action)
    for curve in curves(baked.action):
        curve.mute = "tweak" in curve.data_path or "spine_fk" in curve.data_path
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    found = tools.errors(baked)
    assert found["head"][0] < 0.02 and found["foot.L"][0] < 0.001


def test_arms_can_be_keyed_in_ik(rig, tools):
    baked = api.bake(rig, TOUR | {"arms": "ik"})
    tools.assert_plays(baked, degrees=15)
    assert "hand_ik.L" in tools.keyed_bones(baked.action) and rig.pose.bones["upper_arm_parent.L"]["IK_FK"] == 0


def test_an_old_action_plays_as_before_whatever_switches_are_keyed(fresh, tools):
    rig, names = opened(fresh), ["DEF-hand.L", "DEF-hand.R", "DEF-foot.L", "DEF-spine.006"]
    rig.pose.bones["hand_ik.L"].location = 0, 0.1, 0.2
    rig.pose.bones["hand_ik.L"].keyframe_insert("location", frame=1)
    own, before = rig.animation_data.action, tools.play(rig, names, [20])
    for _ in range(2):
        api.bake(rig, TOUR)
        bpy.context.scene.frame_set(40)
    rig.animation_data.action = own
    assert tools.play(rig, names, [20]) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("control", ["root", "torso", "head"])
def test_a_size_given_in_pose_mode_stays(fresh, tools, control):
    rig = opened(fresh)
    rig.pose.bones[control].scale = 0.6, 0.6, 0.6
    before = tools.play(rig, ["DEF-spine.006"], [1])[0, 0, :3, :3]
    for _ in range(2):
        baked = api.bake(rig, TOUR)
    assert length(tools.play(rig, ["DEF-spine.006"], [50])[0, 0, :3, :3].T) == pytest.approx(length(before.T), abs=0.01)
    # Rigify's limbs do not grow with the torso, so that rig is no longer its own shape.
    assert tools.errors(baked)["foot.L"][0] < (0.003 if control == "torso" else 0.001)


def test_an_export_with_one_constraint_is_still_an_export(fresh, tools):
    rig = opened(fresh)
    rig.animation_data_clear()
    for bone in rig.pose.bones:
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
    rig.pose.bones["DEF-nose"].constraints.new("LIMIT_SCALE")
    assert tools.bake(rig).character.family == "Rigify DEF export"


@pytest.mark.parametrize("variant", VARIANTS)
def test_any_variant_has_the_engines_places_and_twists(variants, tools, variant):
    baked = api.bake(opened(variants / f"{variant}.blend"), TOUR | {"targets": [{"limb": "head", "to": [5, 0, 1.6]}]})
    found = tools.errors(baked)
    assert (baked.character.family, baked.notices) == ("Rigify control rig", ())
    assert max(miss for miss, _ in found.values()) < 0.001, found
    assert max(angle for part, (_, angle) in found.items() if "arm" not in part) < 3, found


def test_the_neck_starts_where_the_rigs_does(variants):
    for variant, spine, neck in (("short_spine", 2, 1), ("long_spine", 5, 2), ("reshaped", 3, 3)):
        body = read_character(opened(variants / f"{variant}.blend")).body
        assert (len(body.chain("spine")), len(body.chain("neck"))) == (spine, neck), variant


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_an_export_of_the_rig_moves_as_one(rigs, tools, tmp_path, suffix):
    opened(rigs / "rigify_generated_joe.blend").data.pose_position = "REST"
    bpy.data.objects.remove(bpy.data.objects["metarig"])
    path = str(tmp_path / f"export.{suffix}")
    if suffix == "glb":
        bpy.ops.export_scene.gltf(filepath=path, export_def_bones=True, export_apply=True)
    else:
        bpy.ops.export_scene.fbx(filepath=path, bake_anim=False, object_types={"ARMATURE", "MESH"})
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (bpy.ops.import_scene.gltf if suffix == "glb" else bpy.ops.import_scene.fbx)(filepath=path)
    armature = find_armature()
    baked = tools.bake(armature)
    assert baked.character.family == "Rigify DEF export"
    assert baked.miss.max() < 1e-3
    skeleton = baked.character.skeleton
    names = [
        "DEF-spine.006",
        *(name for name in np.array(skeleton.names)[skeleton.deforms] if "lip" in name or "chin" in name),
    ]
    rest, played = (
        skeleton.heads[[skeleton.names.index(n) for n in names]],
        tools.play(armature, names, [6])[0, :, :3, 3],
    )
    assert len(names) > 1
    assert length(played - played[0]) == pytest.approx(length(rest - rest[0]), abs=1e-4)
