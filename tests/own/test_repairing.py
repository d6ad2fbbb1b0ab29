"""Repairs in Blender: what is keyed, what stays, and the ways in."""

import json

import bpy
import numpy as np
import pytest

import humans_addon
from humans_addon import api, cli, own
from humans_addon.blender.actions.curves import curves, total_checksum
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.sampling import record_animation
from humans_addon.engine.analysis.conversion import as_motion
from humans_addon.engine.analysis.quality import quality_figures

JOB = {"seconds": 2.5, "fps": 30, "moving": True, "commands": [{"do": "walk", "speed": 1.2}]}


def sliding_walk(armature, **job):
    """An action of the user's, whose body goes a tenth further than its feet."""
    action = api.bake(armature, JOB | job).action
    action.name = "Stroll"
    for curve in curves(action):
        if curve.data_path.endswith("location") and np.ptp([key.co.y for key in curve.keyframe_points]) > 1:
            for key in curve.keyframe_points:
                key.co.y *= 1.1
    return action


def as_played(armature, repaired):
    """The scan of what Blender plays, over the reported contacts."""
    clip = record_animation(read_character(armature)).clip
    return quality_figures(as_motion(clip, repaired.motion.contacts))


def test_a_new_action_plays_planted_and_the_original_stays(mannequin):
    original = sliding_walk(mannequin)
    before = total_checksum(original)
    assert api.take_inventory(mannequin, current=True)["quality"]["slide_mm"] > 30
    repaired = own.repair(mannequin)
    assert (mannequin.animation_data.action, repaired.action.name) == (repaired.action, "Stroll repaired")
    assert (total_checksum(original), original.use_fake_user) == (before, True)
    assert tuple(repaired.action.frame_range) == tuple(original.frame_range)
    assert as_played(mannequin, repaired)["slide_mm"] < 1
    api.bake(mannequin, JOB)
    assert "Stroll repaired" in bpy.data.actions


def test_repairing_again_replaces_the_last_repair_unless_it_was_edited(mannequin):
    sliding_walk(mannequin)
    own.repair(mannequin)
    second = own.repair(mannequin)
    assert [name for name in bpy.data.actions.keys() if "Stroll" in name] == ["Stroll", "Stroll repaired"]  # noqa: SIM118
    next(curves(second.action)).keyframe_points[0].co.y += 0.1
    own.repair(mannequin)
    assert "Stroll repaired edited" in bpy.data.actions


def test_a_bake_outlives_its_repair(mannequin):
    name = api.bake(mannequin, JOB).action.name
    own.repair(mannequin)
    assert name in bpy.data.actions


def test_other_bones_keep_their_keys_and_root_motion_stays_on_the_object(mannequin):
    bpy.context.view_layer.objects.active = mannequin
    bpy.ops.object.mode_set(mode="EDIT")
    tail = mannequin.data.edit_bones.new("Tail")
    tail.head, tail.tail, tail.parent = (0, 0.1, 1), (0, 0.4, 1), mannequin.data.edit_bones["mixamorig:Hips"]
    bpy.ops.object.mode_set(mode="OBJECT")
    sliding_walk(mannequin, travel="object")
    bone = mannequin.pose.bones["Tail"]
    for frame, turn in ((1, 0.0), (40, 0.5)):
        bone.rotation_quaternion = (1, turn, 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    bpy.context.scene.frame_set(1)
    repaired = own.repair(mannequin)
    bpy.context.scene.frame_set(40)
    assert bone.rotation_quaternion.x == pytest.approx(0.5)
    assert mannequin.location.length > 1.4
    assert as_played(mannequin, repaired)["slide_mm"] < 1


def test_markers_correct_the_contacts_and_outlast_the_next_repair(mannequin, snapshot):
    sliding_walk(mannequin)
    found = len(own.repair(mannequin).motion.contacts)
    markers = bpy.context.scene.timeline_markers
    down, up = sorted((each for each in markers if " L " in each.name), key=lambda each: each.frame)[2:4]
    markers.remove(down)
    bpy.context.view_layer.update()
    before = snapshot()
    with pytest.raises(api.HumansError, match=f'"L up" on frame {up.frame} has no partner'):
        own.repair(mannequin)
    assert snapshot() == before
    markers.remove(up)
    for _ in range(2):
        report = own.repair(mannequin).report
        assert (len(report["contacts"]), report["repair"]["contacts"]) == (found - 1, "given")


@pytest.mark.parametrize("suffix", [".bvh", ".glb", ".blend"])
def test_another_files_clip_is_retargeted_and_leaves_nothing_behind(mannequin, tmp_path, snapshot, suffix):
    path = tmp_path / f"take{suffix}"
    api.write_outputs(api.bake(mannequin, JOB), [path])
    mannequin.scale = (0.6, 0.6, 0.6)
    before = snapshot()["file"][1]
    repaired = own.repair(mannequin, clip=path)
    after = snapshot()["file"][1]
    assert [kind for kind in before if before[kind] != after[kind]] == ["actions"]
    assert {name for name in set(after["actions"]) - set(before["actions"]) if "base" not in name} == {"take repaired"}
    figures = as_played(mannequin, repaired)
    assert figures["slide_mm"] < 1
    assert figures["speed"] == pytest.approx(1.2 * 0.6, rel=0.05)


def test_the_command_writes_its_files_and_takes_a_reports_contacts(mannequin, tmp_path, capsys):
    sliding_walk(mannequin)
    source, report = tmp_path / "in.blend", tmp_path / "report.json"
    bpy.ops.wm.save_as_mainfile(filepath=str(source))
    command = ["repair", str(source), "--action", "Stroll", "--out", str(tmp_path / "out.glb"), "--report", str(report)]
    assert cli.main(command) == 0
    data = json.loads(report.read_text())
    assert data["quality"]["slide_mm"] < 1
    report.write_text(json.dumps(data | {"contacts": data["contacts"][1:]}))
    assert cli.main([*command, "--contacts", str(report)]) == 0
    assert len(json.loads(report.read_text())["contacts"]) == len(data["contacts"]) - 1
    for wrong, cause in (
        (["--action", "Strol"], 'no action "Strol"'),
        (["--clip", "none.bvh"], "cannot read none.bvh"),
    ):
        assert cli.main(["repair", str(source), *wrong, "--out", str(tmp_path / "no.blend")]) == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "no.blend").exists()


def test_the_button_repairs_and_refreshes_the_inventory(mannequin):
    from humans_addon.ui.panels.inventory_buttons import result_of

    humans_addon.register()
    try:
        sliding_walk(mannequin)
        bpy.context.window_manager.humans_inventory_source = "CURRENT"
        bpy.ops.humans.analyse()
        assert result_of(bpy.context)["quality"]["slide_mm"] > 30
        assert bpy.ops.humans.repair(current=True) == {"FINISHED"}
        assert result_of(bpy.context)["quality"]["slide_mm"] < 1
        bpy.ops.humans.clear_contacts()
        assert not [each for each in bpy.context.scene.timeline_markers if "down" in each.name]
    finally:
        humans_addon.unregister()


@pytest.mark.once
@pytest.mark.parametrize("action", ["Walk", "Run"])
def test_mixamos_own_cycles(scene, rigs, action):
    api.open_character(rigs / "mixamo_soldier.glb")
    armature = api.find_armature()
    repaired = own.repair(armature, action=action)
    changes, figures = repaired.report["repair"], as_played(armature, repaired)
    assert changes["loop"]
    assert changes["joints_deg"] < 3
    assert changes["hips_mm"] < 30
    assert figures["slide_mm"] < 1
    assert max(figures["sink_mm"], figures["hover_mm"]) < 10
