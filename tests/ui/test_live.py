"""Blender runs no timers without a window, so these tests take the watcher's turns themselves."""

import time

import bpy
import pytest

from humans_addon import api
from humans_addon.ui.binding import job_of
from humans_addon.ui.live import watcher


def settle():
    for _ in range(100_000):
        if watcher.turn() is None:
            return
        time.sleep(0.002)
    pytest.fail("the watcher never comes to rest")


def route_end():
    settle()
    return watcher.route.lines[-1][1][-1]


@pytest.fixture
def following(settings):
    bpy.ops.humans.add_command(do="follow")
    settings.commands[0].path, settings.world = bpy.data.objects["Path"], bpy.data.collections["Set"]
    settle()
    return settings


def test_the_route_shows_before_any_bake_and_changes_nothing(settings, snapshot):
    before = snapshot()
    assert route_end()[1] < -3 and len(watcher.route.prints) > 5
    assert snapshot() == before


def test_the_route_follows_the_path_in_edit_mode_and_the_ground(following):
    path = bpy.context.view_layer.objects.active = bpy.data.objects["Path"]
    assert route_end() == pytest.approx([4, -3, 0], abs=0.05)
    bpy.ops.object.mode_set(mode="EDIT")
    path.data.splines[0].points[-1].co.x += 1
    assert route_end() == pytest.approx([5, -3, 0], abs=0.05)
    assert path.mode == "EDIT"
    bpy.data.objects["Floor"].rotation_euler.x = -0.1
    assert route_end()[2] == pytest.approx(0.3, abs=0.03)


def test_live_keys_each_change_and_only_changes(following):
    armature, following.live = following.id_data, True
    settle()
    action, digest = armature.animation_data.action, following.digest
    bpy.context.scene.frame_set(20)
    bpy.data.objects["Door"].location.x += 1
    watcher.forget()  # as opening the file again does
    settle()
    assert armature.animation_data.action == action
    following.gait.lean = 10
    settle()
    assert bpy.context.scene.frame_current == 20 and len(bpy.data.actions) == 1
    assert digest != following.digest == api.bake(armature, job_of(following, bpy.context.scene)).motion.digest


def test_a_bake_takes_the_motion_already_planned_unless_the_scene_has_changed(following):
    motion, following.reduce_keys = watcher.plan.motion, True
    bpy.ops.humans.bake()
    assert watcher.plan.motion is motion
    bpy.data.objects["Floor"].rotation_euler.x = -0.1
    bpy.ops.humans.bake()
    assert following.digest != motion.digest


def test_edits_count_during_playback_and_playing_alone_does_not(scene, following):
    following.live = True
    settle()
    route = watcher.route
    scene.frame_set(30)
    settle()
    assert watcher.route is route
    bpy.data.objects["Path"].data.splines[0].points[-1].co.x += 1
    scene.frame_set(31)
    assert route_end()[0] == pytest.approx(5, abs=0.05)
    bpy.data.objects["Path"].location.x += 1
    scene.frame_set(32)
    assert route_end()[0] == pytest.approx(6, abs=0.05)


def test_a_footprint_moved_across_a_slope_comes_down_on_it(settings):
    bpy.data.objects["Floor"].rotation_euler.y, settings.world = 0.2, bpy.data.collections["Set"]
    bpy.ops.humans.make_footprints()
    place = bpy.data.objects["Step 004"].location
    place.x -= 0.1
    moved = place.copy()
    settle()
    assert tuple(place) == pytest.approx((moved.x, moved.y, moved.z + 0.1 * 0.2027), abs=0.001)


def test_a_mistake_shows_at_once_and_goes_when_it_is_mended(following):
    following.commands[0].path = None
    settle()
    assert "names no object" in watcher.error and watcher.route is None
    following.commands[0].path = bpy.data.objects["Path"]
    settle()
    assert not watcher.error and watcher.route


def test_posing_starts_no_plan_which_would_undo_the_pose(following):
    bpy.ops.humans.bake()
    bpy.ops.object.mode_set(mode="POSE")
    settle()
    route, head = watcher.route, following.id_data.pose.bones["mixamorig:Head"]
    head.location.x = 0.25
    settle()
    assert watcher.route is route and head.location.x == 0.25


def test_a_bake_cancelled_after_any_step_leaves_the_scene_alone(settings, snapshot):
    before = snapshot()
    for count in (1, 2, 3, 40):
        steps, sent = watcher.baking(settings.id_data), None
        for _ in range(count):
            work = steps.send(sent)
            sent = work(lambda share: None) if callable(work) else None
        steps.close()
        assert snapshot() == before
