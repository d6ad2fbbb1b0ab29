"""Staging a shot in the panel."""

import json

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from humans_addon.engine.job.job import Command, Target
from humans_addon.ui import timeline
from humans_addon.ui.binding import job_of
from humans_addon.ui.live import watcher
from humans_addon.ui.panels.lists import span_text
from humans_addon.ui.panels.notices import outcome
from scripts import example_room

ops = bpy.ops.humans


def select(*names):
    for item in bpy.context.scene.objects:
        item.select_set(item.name in names)
    bpy.context.view_layer.objects.active = bpy.data.objects[names[-1]]


def add(settings, do, **fields):
    ops.add_command(do=do)
    item = settings.commands[settings.command_index]
    for name, value in fields.items():
        setattr(item, name, value)
    return item


def planned():
    while watcher.turn() is not None:
        pass


@pytest.fixture
def room(settings):
    bpy.data.objects.remove(bpy.data.objects["Door"])
    example_room.room().build(read_character(settings.id_data).body.placement)
    bpy.context.view_layer.update()
    return bpy.data.collections["Room"]


def test_one_click_adds_what_suits_each_object(scene, settings, room):
    scene.objects["Mark"].rotation_euler.z = 1
    bpy.context.view_layer.update()
    for name in ("Door", "Path", "Mark", "Picture", "Table", "Cup", "Chair", "Table"):
        select(name)
        assert ops.add_suggested() == {"FINISHED"}
    assert job_of(settings, scene).commands == (
        Command("open", door="Door"),
        Command("follow", path="Path"),
        Command("go", to="Mark", face="Mark"),
        Command("go", to="Picture", near=1.3, face="Picture", look="Picture"),
        Command("go", to="Table"),
        Command("pick_up", object="Cup"),
        Command("sit", on="Chair"),
        Command("put_down", to="Table"),
    )


def test_rows_show_frames_and_a_dragged_marker_retimes_its_command(scene, settings):
    scene.frame_start = 101
    add(settings, "wait", seconds_in_frames=24)
    walk = add(settings, "walk", seconds=2)
    assert settings.commands[0].seconds == 1
    assert span_text(settings, 1) == "then"
    ops.bake()
    assert [span_text(settings, row).split("\N{EN DASH}") for row in (0, 1)] == [["101", "125"], ["125", "173"]]
    scene.timeline_markers[1].frame = 149
    ops.bake()
    assert (walk.use_at, walk.at, walk.at_in_frames) == (True, 2, 149)
    assert span_text(settings, 1).startswith("149")
    assert [marker.frame for marker in scene.timeline_markers] == [101, 149]
    walk.at_in_frames = 161
    assert scene.timeline_markers[1].frame == 161
    assert timeline.dragged(settings) == {}


def test_ticked_fields_and_new_targets_start_on_something_that_works(scene, settings):
    select("Door")
    go = add(settings, "go", use_face=True)
    turn = add(settings, "turn")
    select(settings.id_data.name)
    turn.use_face = True
    assert (go.face_object.name, turn.face_kind) == ("Door", "POINT")
    ops.bake()
    start = timeline.spans(settings)[1][0]
    turn.use_at = True
    assert turn.at == pytest.approx(start)
    scene.frame_set(49)
    ops.add_target()
    assert settings.targets[0].start_in_frames == 49


def test_a_target_is_tied_to_a_command_in_the_panel_and_in_its_file(scene, settings, tmp_path):
    add(settings, "wait", seconds=1)
    add(settings, "wait", seconds=2)
    ops.bake()
    scene.frame_set(49)
    select("Door")
    ops.add_target()
    ops.tie_target(row=1)
    job = job_of(settings, scene)
    assert job.targets == ()
    assert job.commands[1].targets == (Target("hand.L", "Door", pytest.approx(1, abs=0.02)),)
    ops.save_job(filepath=str(tmp_path / "job.json"))
    ops.load_job(filepath=str(tmp_path / "job.json"))
    assert job_of(settings, scene) == job
    assert "targets" in json.loads((tmp_path / "job.json").read_text())["commands"][1]
    ops.bake()
    settings.command_index = 1
    ops.remove_item(list="commands")
    assert job_of(settings, scene).targets[0].start == pytest.approx(2, abs=0.02)


def test_a_world_without_commands_is_no_error_and_a_notice_leads_to_its_place(scene, settings, room):
    settings.world = room
    planned()
    assert outcome(settings.id_data)[1] == []
    settings.world = None
    add(settings, "wait", seconds=1)
    add(settings, "go", to_object=scene.objects["Mark"], use_arrive=True, arrive=1.5)
    ops.bake()
    (told,) = (each for each in outcome(settings.id_data)[1] if "late" in each.text)
    ops.show_notice(frame=told.frame, object=told.object)
    assert (scene.frame_current, bpy.context.object.name) == (25, "Mark")


def test_characters_are_baked_in_the_order_in_which_they_need_each_other(scene, settings):
    first = settings.id_data
    scene.cursor.location = 2, 0, 0
    ops.add_mannequin()
    second = bpy.context.object
    add(second.humans, "walk", seconds=2, use_look=True, look_kind="OBJECT", look_object=first)
    select(first.name)
    add(settings, "wait", seconds=3)
    add(settings, "go", to_object=second)
    assert ops.bake_all() == {"FINISHED"}
    scene.frame_set(scene.frame_end)
    hips = [np.array(each.matrix_world @ each.pose.bones[0].head) for each in (first, second)]
    assert hips[1][1] < -1.5
    assert np.linalg.norm(hips[0] - hips[1]) == pytest.approx(1, abs=0.15)
    with pytest.raises(api.HumansError, match="follow each other"):
        api.bake_all(
            {one: {"commands": [{"do": "go", "to": other.name}]} for one, other in ((first, second), (second, first))}
        )
