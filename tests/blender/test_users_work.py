"""What the user has done to a bake, or beside it, outlasts the next one."""

import math

import bpy
import pytest
from pytest import approx

from humans_addon import api
from humans_addon.blender.actions.curves import curves
from humans_addon.blender.actions.ownership import strips

WALK = {"seconds": 2, "fps": 24, "commands": [{"do": "walk"}]}


def move_a_key(curve):
    curve.keyframe_points[3].co.y += 0.01


def turn_a_handle(curve):
    curve.keyframe_points[1].handle_right.y += 0.01


def add_noise(curve):
    curve.modifiers.new("NOISE")


@pytest.mark.parametrize(("edit", "reduced"), [(move_a_key, False), (add_noise, False), (turn_a_handle, True)])
def test_edited_keys_are_kept_and_untouched_ones_are_not(mannequin, tmp_path, edit, reduced):
    job = WALK | {"reduce_keys": reduced}
    api.write_outputs(api.bake(mannequin, job), tmp_path / "saved.blend")
    api.open_character(tmp_path / "saved.blend")
    first = api.bake(api.find_armature(), job)
    assert (len(bpy.data.actions), first.notices) == (1, ())
    edit(next(curve for curve in curves(first.action) if len(curve.keyframe_points) > 3))
    assert "'Humans Mannequin edited'" in api.bake(api.find_armature(), job).notices[0]
    assert not api.bake(api.find_armature(), job).notices
    assert (first.action.name, first.action.use_fake_user) == ("Humans Mannequin edited", True)


def test_a_moved_and_scaled_strip_stays_so(scene, mannequin):
    job = WALK | {"output": "strip"}
    api.bake(mannequin, job)
    ((_, strip),) = strips(mannequin)
    strip.scale, strip.frame_start_ui = 2, 300
    api.bake(mannequin, job | {"seconds": 3})
    ((_, strip),) = strips(mannequin)
    assert (strip.frame_start, strip.frame_end, scene.frame_end) == approx((300, 444, 444))
    api.bake(mannequin, job | {"start_frame": 50})
    assert [strip.frame_start for _, strip in strips(mannequin)] == [50]


def test_the_scenes_range_covers_every_baked_character(scene, mannequin):
    api.bake(mannequin, WALK | {"seconds": 5})
    other = api.add_mannequin()
    assert not api.bake(other, WALK).notices and scene.frame_end == 121
    assert "other characters" in api.bake(other, WALK | {"fps": 30}).notices[0]
    api.bake(mannequin, WALK | {"fps": 30, "seconds": 1})
    assert scene.frame_end == 61


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("output", ["action", "strip"])
def test_a_duplicates_bake_is_replaced_and_the_originals_is_left(scene, mannequin, linked, output):
    job = WALK | {"blend_in": 0.3, "output": output}
    mannequin.pose.bones["mixamorig:Head"].keyframe_insert("location", frame=1)
    api.bake(mannequin, job | {"seconds": 5})
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.data.objects["Mannequin.001"]
    api.bake(copy, job)
    places = []
    for frame in (49, 121):
        scene.frame_set(frame)
        places.append([(each.matrix_world @ each.pose.bones["mixamorig:Hips"].head).y for each in (mannequin, copy)])
    assert places[1][1] == approx(places[0][1], abs=1e-3) and places[1][0] < places[0][0] - 2


@pytest.mark.parametrize("goal", ["armature", "skin"])
def test_a_baked_character_is_followed_to_where_its_body_goes(scene, mannequin, goal):
    leader = api.bake(mannequin, {"commands": [{"do": "walk", "distance": 4}, {"do": "stop"}]}).motion
    scene.cursor.location = 3, 0, 0
    name = mannequin.name if goal == "armature" else mannequin.children[0].name
    second = api.bake(api.add_mannequin(), {"commands": [{"at": 8, "do": "go", "to": name}]}).motion
    ends = [each.body.placement.to_world(each.travel[-1]) for each in (leader, second)]
    assert math.dist(*ends) == approx(1.0, abs=0.1)  # where nobody says how `near`


def test_a_start_far_from_the_origin_gets_a_notice(mannequin):
    mannequin.location.x = 300
    assert not api.bake(mannequin, WALK).notices
    mannequin.location.x = 20_000
    assert "nearer the origin" in api.bake(mannequin, WALK).notices[0]


def test_one_edited_key_of_a_long_clip_is_noticed(mannequin):
    job = WALK | {"seconds": 10}
    api.bake(mannequin, job)
    second = api.bake(mannequin, job)
    assert second.notices == ()
    move_a_key([curve for curve in curves(second.action) if len(curve.keyframe_points) > 200][-1])
    assert "'Humans Mannequin edited'" in api.bake(mannequin, job).notices[0]
