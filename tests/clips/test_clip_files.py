"""The files, as Blender's importers read them."""

import json
import struct

import bpy
import numpy as np
import pytest

import humans_addon
from humans_addon import api
from humans_addon.cli import main
from humans_addon.clips import ClipOptions, write_clips
from humans_addon.engine.clips.catalogue import GROUPS

FEW = ClipOptions("run_forward walk_arc_left", fps=30)


def document(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def play(path, clip):
    """The imported armature, and its bones' world matrices on each frame."""
    api.open_character(path)
    armature, scene = api.find_armature(), bpy.context.scene
    action = next(each for each in bpy.data.actions if clip in each.name)
    armature.animation_data.use_nla, armature.animation_data.action = False, action
    if hasattr(action, "slots"):
        armature.animation_data.action_slot = action.slots[0]
    frames = []
    for frame in range(round(action.frame_range[0]), round(action.frame_range[1]) + 1):
        scene.frame_set(frame)
        frames.append({bone.name: np.array(armature.matrix_world @ bone.matrix) for bone in armature.pose.bones})
    return armature, {name: np.array([frame[name] for frame in frames]) for name in frames[0]}


def skin_points():
    skins = (item for item in bpy.data.objects if item.type == "MESH" and item.find_armature())
    shown = (skin.evaluated_get(bpy.context.evaluated_depsgraph_get()) for skin in skins)
    return np.array([item.matrix_world @ vertex.co for item in shown for vertex in item.data.vertices])


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_the_set_plays_as_its_json_says_wherever_the_character_stood(mannequin, snapshot, tmp_path, suffix):
    mannequin.location, mannequin.rotation_euler.z = (3, 4, 1), 2.0
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Armature", None))
    bpy.context.view_layer.update()
    before = snapshot()
    sheet = write_clips(mannequin, tmp_path / f"set{suffix}", options=FEW)
    assert snapshot() == before and sheet == json.loads((tmp_path / "set.json").read_text())

    entry = sheet["clips"][1]
    armature, bones = play(tmp_path / f"set{suffix}", "run_forward")
    assert [bone.name for bone in armature.data.bones if not bone.parent] == [sheet["root"]] == ["root"]
    assert all(np.allclose(bone.scale, 1, atol=1e-4) for bone in armature.pose.bones)
    root = bones["root"][:, :3, 3]
    assert len(root) == entry["frames"] + 1
    assert np.allclose(root, np.outer(np.arange(len(root)) / 30, (0, -entry["speed"], 0)), atol=1e-3)
    left = entry["contacts"][0]
    x, _, z = left["position"]
    toe = bones["mixamorig:LeftToeBase"][round(15 * (left["start"] + left["end"])), :3, 3]
    assert np.allclose(toe[:2], (x, -z), atol=1e-3) and x > 0
    skin = skin_points() - root[-1]
    assert abs(skin[:, 2].min()) < 0.02 and 1.55 < skin[:, 2].max() < 1.8 and np.abs(skin[:, :2]).max() < 1


def test_every_glb_clip_starts_at_0_and_keys_the_same_channels(mannequin, tmp_path):
    write_clips(mannequin, tmp_path / "set.glb", options=ClipOptions("idle walk_start", loop_suffix=True))
    file = document(tmp_path / "set.glb")
    idle, start = file["animations"]
    assert (idle["name"], start["name"]) == ("idle-loop", "walk_start")
    assert [each["target"] for each in idle["channels"]] == [each["target"] for each in start["channels"]]
    assert {file["accessors"][each["input"]]["min"][0] for each in idle["samplers"] + start["samplers"]} == {0}
    assert all(np.allclose(node.get("scale", 1), 1, atol=1e-5) for node in file["nodes"])


def test_in_place_keeps_the_root_still_and_tells_its_path(scene, tmp_path):
    assert main(["clips", "--out", str(tmp_path / "s.glb"), "--clips", "walk_start", "--in-place", "--fps", "30"]) == 0
    (entry,) = json.loads((tmp_path / "s.json").read_text())["clips"]
    _, bones = play(tmp_path / "s.glb", "walk_start")
    assert np.ptp(bones["root"], axis=0).max() < 1e-6 and np.abs(bones["mixamorig:Hips"][:, :2, 3]).max() < 0.15
    assert len(entry["root"]) == entry["frames"] + 1 and entry["root"][-1][1] > 0.5


def test_a_prop_is_in_the_hand_however_it_is_attached(mannequin, prop, from_the_hand, tmp_path):
    write_clips(mannequin, tmp_path / "set.glb", options=FEW)
    armature, _ = play(tmp_path / "set.glb", "run_forward")
    assert from_the_hand(bpy.data.objects["Prop"], armature) < 1e-3


def test_a_prop_on_a_bone_goes_along(mannequin, tmp_path):
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    hat = bpy.context.object
    hat.parent, hat.parent_type, hat.parent_bone = mannequin, "BONE", "mixamorig:Head"
    write_clips(mannequin, tmp_path / "set.glb", options=FEW)
    _, bones = play(tmp_path / "set.glb", "run_forward")
    shown = bpy.data.objects["Cube"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    middle = np.mean([shown.matrix_world @ vertex.co for vertex in shown.data.vertices], axis=0)
    assert np.linalg.norm(middle - bones["mixamorig:Head"][-1, :3, 3]) < 0.3


def test_a_rigify_rig_becomes_one_hierarchy_of_deforming_bones(scene, rigs, tmp_path):
    api.open_character(rigs / "rigify_generated_joe.blend")
    write_clips(api.find_armature(), tmp_path / "set.glb", options=FEW)
    armature, bones = play(tmp_path / "set.glb", "run_forward")
    assert [name for name in bones if not name.startswith("DEF-")] == ["root"]
    above = {bone.name: [each.name for each in bone.parent_recursive] for bone in armature.data.bones}
    assert above["DEF-shin.L"] == ["DEF-thigh.L.001", "DEF-thigh.L", "DEF-spine", "root"]
    assert above["DEF-upper_arm.R"][:2] == ["DEF-shoulder.R", "DEF-spine.003"] and "DEF-spine.006" in above["DEF-nose"]


def test_the_button_exports_the_chosen_groups(mannequin, tmp_path):
    humans_addon.register()
    try:
        for name in GROUPS:
            setattr(bpy.context.scene.humans_clips, f"with_{name}", name == "starts")
        assert bpy.ops.humans.export_clips(filepath=str(tmp_path / "set.glb")) == {"FINISHED"}
    finally:
        humans_addon.unregister()
    assert [each["name"] for each in document(tmp_path / "set.glb")["animations"]] == ["walk_start", "run_start"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out set.obj", "must end in .glb or .fbx"),
        ("--out set.glb --clips swim", 'no clip "swim"'),
        ("--out set.glb --fps 29.97", "whole number"),
        ("--out set.glb --walk-speed -1", "walk speed is negative"),
        ("--out set.glb --style tierd", 'did you mean "tired"'),
        ("--out job.glb --job job.json", "job.json is not a clip set's"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(scene, tmp_path, monkeypatch, capfd, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.json").write_text("{}")
    assert main(["clips", *arguments.split()]) == 1
    assert message in capfd.readouterr().err and [path.name for path in tmp_path.iterdir()] == ["job.json"]


def test_a_set_carries_and_runs_faster_in_every_direction(mannequin, tmp_path):
    job = {"targets": [{"limb": "hand.L", "carry": True}, {"limb": "head", "to": [0, -5, 1]}]}
    clips = "run_forward run_forward_left run_backward"
    usual = write_clips(mannequin, tmp_path / "usual.glb", None, ClipOptions(clips, 30))
    fast = write_clips(mannequin, tmp_path / "fast.glb", job, ClipOptions(clips, 30, run_speed=6))
    assert all(new["speed"] > 1.15 * old["speed"] for old, new in zip(usual["clips"], fast["clips"], strict=True))
    (clamped,) = (notice for notice in fast["notices"] if "cannot run" in notice)
    assert f"backward at {fast['clips'][2]['speed']:.2f}" in clamped
    assert any("only hands that carry" in notice for notice in fast["notices"])
    _, bones = play(tmp_path / "fast.glb", "run_backward")
    held, free = (
        np.ptp((np.linalg.inv(bones["mixamorig:Spine2"]) @ bones[f"mixamorig:{side}Hand"])[:, :3, 3], axis=0).max()
        for side in ("Left", "Right")
    )
    assert held < 0.1 * free


@pytest.mark.parametrize("command", ["bake", "clips"])
def test_unreals_ik_bones_follow_the_feet_and_the_hands(mannequin, tmp_path, command):
    followed = {"ik_foot_l": "mixamorig:LeftFoot", "ik_hand_gun": "mixamorig:RightHand"}
    bpy.ops.object.mode_set(mode="EDIT")
    bones = mannequin.data.edit_bones
    bones.new("ik_foot_root").tail = 0, 0, 0.1
    for name, joint in followed.items():
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = bones[joint].head, bones[joint].tail, bones["ik_foot_root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    if command == "bake":
        api.write_outputs(
            api.bake(mannequin, {"seconds": 2, "fps": 30, "commands": [{"do": "run"}]}), tmp_path / "a.glb"
        )
    else:
        write_clips(mannequin, tmp_path / "a.glb", None, ClipOptions("run_forward", 30))
    _, played = play(tmp_path / "a.glb", "")
    for name, joint in followed.items():
        assert played[name][:, :3, 3] == pytest.approx(played[joint][:, :3, 3], abs=1e-3)
