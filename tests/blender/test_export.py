"""Each format is imported again, and its joints are set beside the engine's."""

import json
import struct

import bpy
import pytest
from pytest import approx

from humans_addon import api
from humans_addon.engine.errors import HumansError

WALK = {"seconds": 1.5, "fps": 24, "commands": [{"at": 0, "do": "walk"}, {"at": 0.2, "do": "turn", "by": 120}]}
SUFFIXES = (".blend", ".glb", ".fbx", ".bvh")


def open_clip(path, fps):
    if path.suffix == ".glb":  # it stores seconds, so the scene's rate decides the frames
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = fps
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        api.open_character(path)
    return next(item for item in bpy.context.scene.objects if item.type == "ARMATURE" and item.animation_data)


def check_round_trips(armature, job, folder, rename=str, suffixes=SUFFIXES):
    baked = api.bake(armature, job)
    body = baked.motion.body
    expected = body.placement.to_world(baked.motion.positions)
    joints = {joint.bone: index for index, joint in enumerate(body.joints) if joint.segment in ("foot", "hand", "head")}
    api.write_outputs(baked, [folder / f"clip{suffix}" for suffix in suffixes])
    for suffix in suffixes:
        rig, scene = open_clip(folder / f"clip{suffix}", job["fps"]), bpy.context.scene
        first, last = rig.animation_data.action.frame_range
        assert last - first == approx(len(expected) - 1, abs=0.01), suffix
        assert scene.render.fps / scene.render.fps_base == approx(job["fps"], rel=1e-5), suffix
        if suffix != ".blend":
            assert len(bpy.data.actions) == 1, suffix
            assert round(first) == (0 if suffix == ".glb" else 1), suffix  # where each importer puts time 0
        for sample in (0, len(expected) // 2, len(expected) - 1):
            scene.frame_set(round(first) + sample)
            for name, index in joints.items():
                head = rig.matrix_world @ rig.pose.bones[rename(name)].head
                assert tuple(head) == approx(expected[sample, index], abs=5e-4), (suffix, name, sample)


@pytest.mark.parametrize("travel", ["hips", "object"])
def test_only_the_clip_leaves_a_busy_scene_and_it_starts_at_time_0(scene, mannequin, tmp_path, travel):
    mannequin.location, mannequin.rotation_euler.z, scene.frame_start = (2, 1, 0.5), 1.0, 101
    mannequin.pose.bones[0].keyframe_insert("location", frame=500)
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.keyframe_insert("location", frame=1)
    check_round_trips(mannequin, WALK | {"travel": travel}, tmp_path)


def test_a_mixamo_character_comes_back(rigs, tmp_path):
    api.open_character(rigs / "mixamo_xbot.fbx")
    check_round_trips(api.find_armature(), WALK, tmp_path)


def test_a_rigify_control_rig_comes_back_as_its_deforming_bones(rigs, tmp_path):
    api.open_character(rigs / "rigify_generated_joe.blend")
    check_round_trips(api.find_armature(), WALK, tmp_path, lambda name: name.replace("ORG-", "DEF-"))


def test_a_glb_keeps_true_time_at_a_fractional_rate(mannequin, tmp_path):
    baked = api.bake(mannequin, WALK | {"fps": 29.97})
    api.write_outputs(baked, tmp_path / "clip.glb")
    data = (tmp_path / "clip.glb").read_bytes()
    content = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    (animation,) = content["animations"]
    times = [content["accessors"][sampler["input"]] for sampler in animation["samplers"]]
    assert animation["name"] == baked.action.name
    assert min(time["min"][0] for time in times) == 0
    assert max(time["max"][0] for time in times) == approx(baked.motion.times[-1], abs=1e-5)


def test_a_hidden_character_is_exported_and_the_scene_is_left_alone(scene, mannequin, tmp_path, snapshot):
    baked = api.bake(mannequin, WALK)
    mannequin.hide_viewport = True
    mannequin.children[0].hide_set(True)
    scene.frame_set(7)
    before = snapshot()
    api.write_outputs(baked, [tmp_path / f"clip{suffix}" for suffix in SUFFIXES])
    assert snapshot() == before
    for suffix in (".glb", ".fbx"):
        assert [child.type for child in open_clip(tmp_path / f"clip{suffix}", 24).children] == ["MESH"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_truncated_file_is_one_clear_error(mannequin, tmp_path, suffix):
    path = tmp_path / f"clip{suffix}"
    api.write_outputs(api.bake(mannequin, WALK), path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(HumansError, match=r"^cannot open .*clip.*export it again$"):
        api.open_character(path)


def test_an_fbx_with_a_light_opens(mannequin, tmp_path):
    bpy.ops.object.light_add()
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "lit.fbx"))
    api.open_character(tmp_path / "lit.fbx")
    assert {item.type for item in bpy.data.objects} == {"ARMATURE", "MESH", "LIGHT"}


def test_a_vrm_opens_as_the_glb_that_it_is(mannequin, tmp_path):
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "avatar.glb"))
    api.open_character((tmp_path / "avatar.glb").rename(tmp_path / "Avatar.VRM"))
    assert api.bake(api.find_armature(), WALK).character.family == "Mixamo"


def test_a_vrms_own_bone_map_is_the_mapping(mannequin, tmp_path):
    parts = {"UpperLeg": "UpLeg", "LowerLeg": "Leg", "Foot": "Foot", "UpperArm": "Arm", "LowerArm": "ForeArm"}
    roles = {side.lower() + role: side + name for role, name in parts.items() for side in ("Left", "Right")}
    roles |= {"leftHand": "LeftHand", "rightHand": "RightHand", "hips": "Hips", "spine": "Spine", "head": "Neck"}
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "avatar.glb"))
    data = (tmp_path / "avatar.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    content = json.loads(data[20:end])
    nodes = [node["name"].rpartition(":")[2] for node in content["nodes"]]
    bones = {role: {"node": nodes.index(name)} for role, name in roles.items()}
    text = json.dumps(content | {"extensions": {"VRMC_vrm": {"humanoid": {"humanBones": bones}}}}).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I", len(text)) + b"JSON" + text + data[end:]
    (tmp_path / "avatar.vrm").write_bytes(data[:8] + struct.pack("<I", 12 + len(body)) + body)
    api.open_character(tmp_path / "avatar.vrm")
    body = api.bake(api.find_armature(), WALK).character.body
    assert body.joints[body.index("head")].bone == "mixamorig:Neck"


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_prop_is_in_the_hand_however_it_is_attached(mannequin, prop, from_the_hand, tmp_path, suffix):
    api.write_outputs(api.bake(mannequin, WALK), tmp_path / f"clip{suffix}")
    rig = open_clip(tmp_path / f"clip{suffix}", 24)
    bpy.context.scene.frame_set(30)
    assert from_the_hand(bpy.data.objects["Prop"], rig) < 1e-3
    assert tuple(rig.scale) == approx([0.01 if suffix == ".fbx" else 1] * 3)  # an .fbx is in centimetres


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_writing_over_the_characters_file_keeps_its_clips(mannequin, tmp_path, suffix):
    path = tmp_path / f"me{suffix}"
    baked = api.bake(mannequin, WALK)
    baked.action.name = "Stroll"
    api.write_outputs(baked, path)
    api.open_character(path)
    api.write_outputs(api.bake(api.find_armature(), WALK | {"seconds": 3}), path)
    api.open_character(path)
    fps = bpy.context.scene.render.fps
    seconds = {"Stroll" in each.name: (each.frame_range[1] - each.frame_range[0]) / fps for each in bpy.data.actions}
    assert seconds == approx({True: 1.5, False: 3}, abs=0.05)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_keeps_the_old_file(mannequin, tmp_path, full_disk, suffix):
    baked, path = api.bake(mannequin, WALK), tmp_path / f"clip{suffix}"
    path.write_text("old")
    with full_disk(), pytest.raises(HumansError, match=r"^cannot write.*space"):
        api.write_outputs(baked, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_opening_a_blend_runs_none_of_its_scripts(scene, tmp_path):
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scripted.blend"))
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    api.open_character(tmp_path / "scripted.blend")
    assert not (tmp_path / "ran").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scripted.blend"), use_scripts=True)
    assert (tmp_path / "ran").exists()


def test_a_character_in_edit_mode_moves_in_its_files(mannequin, tmp_path):
    bpy.ops.object.mode_set(mode="EDIT")
    check_round_trips(mannequin, WALK, tmp_path, suffixes=(".glb", ".fbx"))
