import json

import bpy
import numpy as np
import pytest
from pytest import approx

from humans_addon import api
from humans_addon.blender.scene import frame_rate
from humans_addon.blender.world.objects import read_world
from humans_addon.engine.errors import HumansError

WALK = {"seconds": 2, "commands": [{"at": 0.25, "do": "walk", "speed": 1.2}]}


def add_empty(name, place):
    empty = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(empty)
    empty.location = place
    return empty


def test_a_dict_a_job_and_a_second_bake_agree(mannequin):
    job = api.Job(commands=(api.Command("walk", 0.25, 1.2),), seconds=2)
    assert len({api.bake(mannequin, given).report["digest"] for given in (WALK, job, WALK)}) == 1
    assert len(bpy.data.actions) == 1


def test_no_job_walks_and_stops_at_the_scenes_rate(scene, mannequin):
    scene.render.fps = 25
    baked = api.bake(mannequin)
    assert mannequin.animation_data.action == baked.action
    assert (scene.render.fps, baked.report["fps"]) == (25, 25)
    assert {"walk", "stand"} <= {event["kind"] for event in baked.report["events"]}


@pytest.mark.parametrize(
    ("fps", "whole", "base"), [(60, 60, 1), (23.976, 24, 1.001), (29.97, 30, 1.001), (12.5, 13, 1.04)]
)
def test_the_scene_takes_the_jobs_rate_and_range(scene, mannequin, fps, whole, base):
    scene.frame_start = 1001
    baked = api.bake(mannequin, WALK | {"fps": fps})
    assert (scene.render.fps, scene.render.fps_base) == approx((whole, base))
    assert (scene.frame_start, scene.frame_end) == (1001, 1001 + round(2 * fps)) == tuple(baked.action.frame_range)
    assert frame_rate(scene) == baked.job.fps
    assert api.bake(mannequin, WALK).motion.digest == baked.motion.digest


def test_contacts_are_under_the_feet_in_the_world(scene, mannequin, tmp_path):
    mannequin.location, mannequin.rotation_euler.z = (5, -3, 2), 2.0
    api.write_outputs(api.bake(mannequin, WALK), report=tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["version"] == 1 and report["quality"]
    assert sorted(contact["limb"] for contact in report["contacts"] if contact["start"] == 0) == ["foot.L", "foot.R"]
    assert len(report["contacts"]) > 3
    for contact in report["contacts"]:
        scene.frame_set(scene.frame_start + round(report["fps"] * (contact["start"] + contact["end"]) / 2))
        foot = mannequin.pose.bones[f"mixamorig:{'Left' if contact['limb'] == 'foot.L' else 'Right'}Foot"]
        assert np.linalg.norm(np.subtract(mannequin.matrix_world @ foot.head, contact["position"])) < 0.2
        assert contact["position"][2] == approx(2, abs=1e-3)


def test_a_hand_follows_a_moving_object_even_if_it_is_hidden(scene, mannequin):
    handle = add_empty("Handle", (0.25, -0.3, 1.1))
    handle.keyframe_insert("location", frame=1)
    handle.location.z = 1.4
    handle.keyframe_insert("location", frame=25)
    handle.hide_viewport = True
    api.bake(mannequin, {"commands": [{"do": "wait", "seconds": 2}], "targets": [{"limb": "hand.L", "to": "handle"}]})
    for frame, height in ((1, 1.1), (13, 1.25), (40, 1.4)):
        scene.frame_set(frame)
        assert tuple(mannequin.pose.bones["mixamorig:LeftHand"].head) == approx((0.25, -0.3, height), abs=0.002)


def test_a_still_object_is_one_sample_in_world_space(scene):
    child = add_empty("Child", (1, 0, 0))
    child.parent = add_empty("Parent", (0, 2, 0))
    assert read_world({"Child": child}, 1.0).tracks["Child"].points.tolist() == [[1, 2, 0]]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"fps": 60, "commands": [{"do": "turn", "face": "Dor"}]}, 'not in the scene; did you mean "Door"'),
        ({"fps": 60, "commands": [{"do": "turn", "face": "Mannequin body"}]}, "moves with the character"),
        ({"fps": 60, "seconds": 20}, "past Blender's last"),
        ({"fps": 60, "mapping": "none.json"}, "none.json"),
        (api.Job(seconds=-1), "negative"),
    ],
)
def test_a_refused_bake_changes_nothing(scene, mannequin, snapshot, job, message):
    add_empty("Door", (3, 0, 0))
    scene.frame_start = 1_048_000
    api.bake(mannequin, WALK)
    before = snapshot()
    with pytest.raises(HumansError, match=message):
        api.bake(mannequin, job)
    assert snapshot() == before


@pytest.mark.parametrize("report", ["report.txt", "folder.json", "file/report.json"])
def test_one_bad_path_stops_every_output(mannequin, tmp_path, report):
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(HumansError, match="cannot write"):
        api.write_outputs(api.bake(mannequin, WALK), tmp_path / "clip.bvh", tmp_path / report)
    assert not (tmp_path / "clip.bvh").exists()


def test_a_bake_that_another_has_replaced_is_not_written(mannequin, tmp_path):
    first = api.bake(mannequin, WALK)
    api.bake(mannequin, WALK | {"seconds": 1})
    with pytest.raises(HumansError, match="no longer"):
        api.write_outputs(first, tmp_path / "clip.glb")
