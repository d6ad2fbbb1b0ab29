"""The objects that a character moves, and those that move it."""

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from scripts import example_room

TAKE = {"commands": [{"do": "pick_up", "object": "Cup"}]}


def build(mannequin, room):
    room.build(read_character(mannequin).body.placement)
    return bpy.data.objects


def at(frame, item):
    bpy.context.scene.frame_set(frame)
    return np.array(item.matrix_world)


def in_hand(mannequin, item, frame):
    place = at(frame, item)
    return np.linalg.inv(mannequin.matrix_world @ mannequin.pose.bones["mixamorig:RightHand"].matrix) @ place


@pytest.fixture
def cup(mannequin):
    room = example_room.floor().add("Table", example_room.table(), (1.2, 0, 0))
    return build(mannequin, room.add("Cup", example_room.cylinder(0.038, 0.11), (0.95, 0, 0.75), 30))["Cup"]


def test_a_shut_door_is_named_and_its_handle_is_no_ladder(mannequin):
    build(mannequin, example_room.room())
    with pytest.raises(api.HumansError, match='"Door" is in the way; move or open it'):
        api.bake(mannequin, {"world": "Room", "commands": [{"do": "go", "to": "Mark"}]})


def test_the_shot_bakes_clean_and_again_after_the_furniture_has_moved(scene, mannequin):
    objects = build(mannequin, example_room.room())
    assert api.bake(mannequin, example_room.JOB).notices == ()
    for name in ("Table", "Cup"):
        objects[name].location.x += 0.5
    objects["Chair"].location.y -= 0.6
    objects["Chair"].rotation_euler.z += 0.7
    scene.frame_set(scene.frame_end)
    baked = api.bake(mannequin, example_room.JOB)
    assert baked.notices == ()
    assert sorted(bpy.data.actions.keys())[:2] == ["Humans Cup", "Humans Door"]
    assert at(1, objects["Cup"])[:3, 3] == pytest.approx(objects["Cup"].location)
    taken = 2 + round(24 * next(each.time for each in baked.motion.events[::-1] if each.kind == "take"))
    held = [in_hand(mannequin, objects["Cup"], frame) for frame in range(taken, scene.frame_end, 9)]
    assert np.ptp(held, axis=0).max() < 1e-3
    seat = next(each for each in baked.report["contacts"] if each["limb"] == "seat")
    assert seat["position"][:2] == pytest.approx(objects["Chair"].location[:2], abs=0.1)


def test_a_prop_needs_no_world_and_is_left_as_it_was_by_a_bake_without_it(scene, mannequin, cup):
    cup.rotation_mode = "QUATERNION"
    cup.parent = bpy.data.objects["Table"]
    cup.matrix_parent_inverse = cup.parent.matrix_basis.inverted()
    before = at(1, cup)
    api.bake(mannequin, TAKE)
    assert at(scene.frame_end, cup)[2, 3] > 0.85
    api.bake(mannequin, {"seconds": 1})
    assert at(24, cup) == pytest.approx(before, abs=1e-6)
    assert cup.animation_data is None
    assert "Humans Cup" not in bpy.data.actions


def test_a_props_own_keys_stay_and_a_failed_bake_changes_nothing(scene, mannequin, cup, snapshot):
    cup.keyframe_insert("location", frame=10)
    cup.location.x += 0.3
    cup.keyframe_insert("location", frame=1)
    own = cup.animation_data.action
    api.bake(mannequin, TAKE | {"world": "Room"})
    assert cup.animation_data.action == own
    assert at(1, cup)[0, 3] - at(10, cup)[0, 3] == pytest.approx(0.3)
    assert np.linalg.norm(in_hand(mannequin, cup, scene.frame_end)[:3, 3]) < 0.2
    before = snapshot()
    with pytest.raises(api.HumansError, match="Floor"):
        api.bake(mannequin, {"world": "Room", "commands": [{"do": "pick_up", "object": "Floor"}]})
    assert snapshot() == before


def test_a_limit_rotation_says_which_way_a_door_opens(scene, mannequin):
    room = example_room.floor().add("Wall", example_room.wall((-0.45, 0.45)), (1.2, 0, 0))
    door = build(mannequin, room.add("Door", example_room.door(), (1.2, -0.45, 0)))["Door"]
    shut = door.rotation_euler.z
    limit = door.constraints.new("LIMIT_ROTATION")
    limit.use_limit_z, limit.min_z, limit.max_z = True, shut, shut + 1.4
    api.bake(mannequin, {"world": "Room", "commands": [{"do": "open", "door": "Door"}]})
    scene.frame_set(scene.frame_end)
    assert door.matrix_world.to_euler().z - shut == pytest.approx(1.4, abs=0.01)


def test_a_keyed_lift_carries_the_planted_feet(scene, mannequin):
    lift = build(mannequin, example_room.Room().add("Lift", example_room.block(2, 2, 0, -0.1)))["Lift"]
    lift.keyframe_insert("location", frame=10)
    lift.location.z = 2
    lift.keyframe_insert("location", frame=70)
    baked = api.bake(mannequin, {"world": "Room", "commands": [{"do": "wait", "seconds": 4}]})
    foot = mannequin.pose.bones["mixamorig:LeftToeBase"]
    over = [at(frame, lift)[2, 3] - (mannequin.matrix_world @ foot.head).z for frame in (1, 30, 50, 90)]
    assert np.ptp(over) < 1e-3
    assert baked.notices == ()


def test_a_ship_that_is_the_parent_of_both_carries_the_character_only_once(scene, mannequin):
    deck = build(mannequin, example_room.Room().add("Deck", example_room.block(4, 4, 0, -0.1)))["Deck"]
    mannequin.parent = deck
    mannequin.matrix_parent_inverse = deck.matrix_basis.inverted()
    deck.keyframe_insert("location", frame=1)
    deck.location.x = 3
    deck.keyframe_insert("location", frame=25)
    api.bake(mannequin, {"world": "Room", "commands": [{"do": "wait", "seconds": 1}]})
    scene.frame_set(25)
    assert (mannequin.matrix_world @ mannequin.pose.bones[0].head).x == pytest.approx(3, abs=0.1)
