"""The inventory on real armatures: captures, our own walk, users' actions, a control rig, and the command."""

import json
import re
import subprocess
import sys

import bpy
import numpy as np
import pytest
from pytest import approx

from humans_addon import api
from humans_addon.engine.analysis import people
from humans_addon.engine.analysis.ranges import AXES

WALK = {"fps": 30, "seconds": 7, "commands": [{"do": "walk", "speed": 1.2}]}


def rows(inventory):
    return {row["bone"]: row for row in inventory["bones"]}


def ranges(row):
    return [row[axis] for axis in AXES]


def state(armature):
    bpy.context.view_layer.update()
    scene, animation = bpy.context.scene, armature.animation_data
    return (
        {kind: getattr(bpy.data, kind).keys() for kind in ("objects", "armatures", "actions", "scenes")},
        [(action.users, action.use_fake_user) for action in bpy.data.actions],
        (scene.frame_current, scene.frame_start, scene.frame_end, scene.render.fps, bpy.context.mode),
        (animation and animation.action, armature.data.pose_position, armature.hide_viewport),
        [np.array(item.matrix_basis).tolist() for item in (armature, *armature.pose.bones)],
    )


def key_nod(armature, degrees):
    head = armature.pose.bones["mixamorig:Head"]
    head.rotation_mode = "XYZ"
    for frame, angle in ((10, 0), (30, degrees), (50, 0)):
        head.rotation_euler.x = np.radians(angle)
        head.keyframe_insert("rotation_euler", frame=frame)
    return armature.animation_data.action


def of_take(mocap, name):
    api.open_character(mocap / "bvh" / f"{name}.bvh")
    return api.take_inventory(api.find_armature(), current=True)


def test_the_reference_takes_give_the_published_table(mocap):
    pattern = r"^\| [a-z ]+ \| ([a-z]+) \| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|$"
    table = re.findall(pattern, (mocap / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    takes = [of_take(mocap, name) for name in ("35_01", "35_02", "35_05", "16_15")]
    assert len(table) == 16
    for bone, *published in table:
        measured = np.mean([ranges(rows(take)[bone]) for take in takes], axis=0)
        assert measured == approx(list(map(float, published)), abs=0.5), bone
    assert (takes[0]["frames"], takes[0]["fps"]) == ([1, 358], 120)
    assert np.mean([take["gait"]["cadence"] for take in takes]) == approx(106, abs=2)
    assert np.mean([take["gait"]["stance_fraction"] for take in takes]) == approx(0.6, abs=0.02)


@pytest.mark.parametrize(("name", "is_walk"), [("38_01", True), ("07_10", True), ("35_20", False), ("03_01", False)])
def test_captures_on_a_raised_or_tilted_floor_are_walks_and_runs_or_rough_ground_are_not(mocap, name, is_walk):
    found = of_take(mocap, name)
    assert found["is_walk"] == is_walk
    assert found["quality"]["landings"] >= 2


def test_a_captures_known_glitch_is_found_on_its_frames(mocap):
    faults = of_take(mocap, "35_01")["faults"]
    assert 96 <= next(fault["frame"] for fault in faults if fault["figure"] == "accel.ankle") <= 102


@pytest.mark.once
def test_peoples_figures_are_what_their_script_measures(mocap, checkout, tmp_path):
    script = [sys.executable, checkout / "scripts" / "measure_people.py", mocap, "--out", tmp_path / "people.json"]
    subprocess.run(script, check=True, capture_output=True, timeout=300)
    measured, stored = json.loads((tmp_path / "people.json").read_text()), people.people()
    for part in ("ranges", "curves"):
        for name, figures in stored[part].items():
            for key, values in figures.items():
                assert measured[part][name][key] == approx(values, abs=0.11), (name, key)


def test_our_own_walk_is_steady_and_takes_the_gait_settings(mannequin):
    usual, swinging = api.take_inventory(mannequin), api.take_inventory(mannequin, {"gait": {"arm_swing": 2}})
    assert (usual["seconds"], usual["is_walk"], usual["gait"]["speed"]) == (8, True, approx(1.2, rel=0.02))
    assert rows(swinging)["mixamorig:LeftArm"]["flexion"] > 1.5 * rows(usual)["mixamorig:LeftArm"]["flexion"]
    assert rows(usual)["mixamorig:LeftLeg"]["moved_by"] == "leg IK"


@pytest.mark.parametrize("source", [{}, {"current": True}, {"action": "Nod"}], ids=["walk", "current", "action"])
@pytest.mark.parametrize("mode", ["OBJECT", "POSE"])
def test_the_scene_stays_as_it_was_down_to_a_pose_that_is_not_keyed_yet(mannequin, source, mode):
    key_nod(mannequin, 20).name = "Nod"
    api.bake(mannequin, WALK | {"seconds": 2, "travel": "object"})
    bpy.context.view_layer.objects.active = mannequin
    bpy.ops.object.mode_set(mode=mode)
    bpy.context.scene.frame_set(40)
    mannequin.pose.bones["mixamorig:Hips"].location.x += 0.25
    mannequin.location.z += 0.5
    before = state(mannequin)
    api.take_inventory(mannequin, **source)
    assert state(mannequin) == before


@pytest.mark.parametrize("travel", ["hips", "object"])
def test_a_bake_measures_like_our_own_walk_wherever_the_character_stands(mannequin, travel):
    own = api.take_inventory(mannequin)
    mannequin.location, mannequin.rotation_euler.z = (3, -2, 1), 2.0
    api.bake(mannequin, WALK | {"travel": travel, "seconds": 11})
    mannequin.hide_viewport = True
    baked = api.take_inventory(mannequin, current=True, frames=(91, 331))
    for bone, row in rows(own).items():
        assert ranges(rows(baked)[bone]) == approx(ranges(row), abs=1), bone
    assert baked["gait"]["cadence"] == approx(own["gait"]["cadence"], abs=0.5)
    assert baked["quality"]["sink_mm"] == approx(own["quality"]["sink_mm"], abs=2)
    assert not [fault for fault in baked["faults"] if fault["figure"].startswith(("slide", "drift", "jump"))]


def test_hand_keys_are_measured_over_their_own_frames_and_from_the_nla(mannequin):
    action = key_nod(mannequin, 20)
    keyed = api.take_inventory(mannequin, current=True)
    head = rows(keyed)["mixamorig:Head"]
    assert (keyed["frames"], head["moved_by"], head["verdict"]) == ([10, 50], "keys", "not judged")
    assert ranges(head) == approx([19.7, 0, 0], abs=0.3)
    assert {"bone": "mixamorig:LeftArm", "reason": "should move"} in keyed["still"]
    mannequin.animation_data.nla_tracks.new().strips.new("Nod", 100, action)
    mannequin.animation_data.action = None
    stripped = api.take_inventory(mannequin, current=True)
    assert (stripped["frames"], ranges(rows(stripped)["mixamorig:Head"])) == ([100, 140], approx(ranges(head)))


def test_a_bone_that_follows_an_object_names_it(mannequin, scene):
    target = bpy.data.objects.new("Bird", None)
    scene.collection.objects.link(target)
    for frame, x in ((1, -1), (250, 1)):
        target.location = (x, 0, 4)
        target.keyframe_insert("location", frame=frame)
    mannequin.pose.bones["mixamorig:Head"].constraints.new("DAMPED_TRACK").target = target
    head = rows(api.take_inventory(mannequin, current=True))["mixamorig:Head"]
    assert (head["moved_by"], head["tilt"]) == ("object Bird", approx(45, abs=5))


def test_a_mixamo_loop_that_plays_in_place(rigs):
    api.open_character(rigs / "mixamo_soldier.glb")
    found = api.take_inventory(api.find_armature(), action="Walk")
    assert found["is_walk"]
    assert found["gait"]["cadence"] == approx(120 / found["seconds"], abs=0.5)
    assert 1.5 < found["gait"]["speed"] < 1.9
    assert 10 < found["quality"]["slide_mm"] < 50


@pytest.mark.once
def test_a_rigify_rig_is_read_through_the_bones_that_its_controls_drive(scene):
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    rig = api.find_armature()
    before, found = state(rig), api.take_inventory(rig)
    assert state(rig) == before
    assert rows(found)["ORG-shin.L"]["controls"][0] == "foot_ik.L"
    assert rows(found)["ORG-shin.L"]["flexion"] > 40
    assert rows(found)["DEF-forearm.L.001"]["segment"] == "forearm twist"
    assert rows(found)["DEF-upper_arm.L.001"]["turn"] > 2
    still = {each["bone"]: each["reason"] for each in found["still"]}
    assert (still["DEF-jaw"], still["DEF-breast.L"], still["root"]) == ("face", "follows its parent", "helper")
    assert "DEF-foot.L" not in still


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"current": True}, "no animation to measure"),
        ({"action": "Emty"}, "Empty"),
        ({"action": "Empty"}, "keys no bone"),
        ({"action": 3}, "not an action"),
        ({"action": "Empty", "current": True}, "not both"),
        ({"frames": (1, 9)}, "no frames of the scene"),
        ({"current": True, "frames": (9, 1)}, "a first frame, then a later one"),
        ({"current": True, "frames": (1, 1_000_000)}, "too many"),
    ],
)
def test_a_mistake_gets_one_error_and_changes_nothing(mannequin, source, message):
    bpy.data.actions.new("Empty")
    before = state(mannequin)
    with pytest.raises(api.HumansError, match=message):
        api.take_inventory(mannequin, **source)
    assert state(mannequin) == before


def run(checkout, *arguments):
    return subprocess.run(
        [sys.executable, *arguments], cwd=checkout, capture_output=True, encoding="utf-8", timeout=120
    )


@pytest.mark.once
def test_the_script_prints_a_table_and_writes_every_format(checkout, tmp_path):
    outputs = [tmp_path / f"walk{suffix}" for suffix in (".json", ".csv", ".md", ".html")]
    done = run(checkout, "scripts/inventory.py", "--", *(f"--out={path}" for path in outputs))
    assert done.returncode == 0, done.stderr
    assert re.search(r"^pelvis +mixamorig:Hips +pelvis sway +\d", done.stdout, re.MULTILINE)
    assert all("mixamorig:Hips" in path.read_text(encoding="utf-8") for path in outputs)
    written = json.loads(outputs[0].read_text(encoding="utf-8"))
    assert (written["version"], written["bones"][0]["segment"]) == (1, "pelvis")


@pytest.mark.parametrize("arguments", [["--current"], ["--current", "--action", "Walk"], ["--out", "walk.pdf"]])
def test_the_command_refuses_a_mistake_in_one_line(checkout, tmp_path, arguments):
    done = run(checkout, "-m", "humans_addon", "inventory", "--out", tmp_path / "walk.json", *arguments)
    assert done.returncode != 0
    assert re.fullmatch(r"error: .*\n", done.stderr)
    assert not list(tmp_path.iterdir())


def test_what_a_job_follows_is_no_ground_however_the_job_is_given(mannequin, scene):
    api.bake(mannequin, {"fps": 30, "seconds": 1, "commands": []})
    world = bpy.data.collections.new("Set")
    scene.collection.children.link(world)
    for name, height in (("Floor", 0.0), ("Leader", 0.05)):
        bpy.ops.mesh.primitive_plane_add(size=4, location=(0, 0, height))
        bpy.context.object.name = name
        world.objects.link(bpy.context.object)

    def faults(job):
        return api.take_inventory(mannequin, job, current=True)["faults"]

    assert faults({"world": "Set"})
    assert faults(api.Job((api.Command("follow", path="Leader"),), world="Set")) == []
    assert faults({"world": "Set", "commands": [{"do": "follow", "path": "Leader"}]}) == []
