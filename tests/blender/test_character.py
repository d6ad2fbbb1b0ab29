import json

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.bulk import vertices_of
from humans_addon.blender.files import open_character
from humans_addon.blender.mannequin import add_mannequin
from humans_addon.blender.rig.character import describe, find_armature, read_character
from humans_addon.blender.rig.skeleton import sketch_skeleton
from humans_addon.engine.errors import HumansError, RigError

# File: family, heading in degrees, floor, leg and height in the scene's units.
RIGS = {
    "mixamo_xbot.fbx": ("Mixamo", -90, 0, 0.89, 1.81),
    "mixamo_soldier.glb": ("Mixamo", 90, 0, 0.88, 1.83),
    "mixamo_prefix1_cartoon.glb": ("Mixamo", -100, -89, 41.8, 161),
    "mixamo_noprefix_avatar.glb": ("Mixamo", -90, 0, 0.90, 1.77),
    "biped_arnaud.fbx": ("Mixamo", -90, 0, 0.93, 1.83),
    "rigify_generated_joe.blend": ("Rigify control rig", -90, 0, 0.78, 1.75),
    "rigify_def_quaternius.glb": ("Rigify DEF export", -90, 0, 0.83, 1.83),
    "rigify_metarig_male.glb": ("Rigify metarig", 0, -1, 0.90, 1.95),
    "unreal_names_male.glb": ("Unreal mannequin", -90, 0, 0.84, 1.83),
    "kaykit_knight.glb": ("Found by its shape", -90, 0, 0.38, 2.47),  # in his helmet
    "unnamed_cesium_man.gltf": ("Found by its shape", 0, 0, 0.54, 1.51),
}


@pytest.mark.parametrize("name", RIGS)
def test_real_characters(scene, rigs, name):
    try:
        open_character(rigs / name)
    except HumansError as error:
        if "draco" not in str(error).lower():
            raise
        pytest.skip("this wheel cannot decode Draco")
    armature = find_armature()
    character = read_character(armature)
    body, (family, heading, floor, leg, height) = character.body, RIGS[name]
    placement = body.placement
    assert character.family == describe(armature).family == family
    assert np.degrees(placement.heading) == pytest.approx(heading, abs=1)
    measured = placement.origin[2], body.leg * placement.scale, body.height * placement.scale
    assert measured == pytest.approx((floor, leg, height), abs=0.01 * height)
    key = json.loads((rigs / "joints.json").read_text())[name]
    found = {"_".join(filter(None, (joint.segment, joint.side.lower()))): joint.bone for joint in body.joints[::-1]}
    found |= {"hips": found["pelvis"], "chest": body.joints[body.chain("spine")[-1]].bone}
    assert {part: found.get(part) and found[part].replace("ORG-", "DEF-") for part in key} == key

    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.location, bone.rotation_quaternion = (0.1, 0, 0), (0.8, 0.6, 0, 0)
    assert np.array_equal(read_character(armature).body.neutral, body.neutral)


def test_a_cmu_take_gets_its_legs_under_it(scene, mocap):
    bpy.ops.import_anim.bvh(filepath=str(mocap / "bvh/35_01.bvh"))
    character = read_character(find_armature())
    body = character.body
    assert character.family == "CMU motion capture"
    assert body.offsets[[body.index(segment, "L") for segment in ("shin", "foot", "toe")], 1] == pytest.approx(
        0, abs=1e-5
    )


def test_an_animal_is_refused(scene, rigs):
    open_character(rigs / "quadruped_fox.glb")
    assert "animals" in describe(find_armature()).error
    with pytest.raises(RigError, match="animals"):
        read_character(find_armature())


def test_the_objects_transform_and_the_scenes_units_change_nothing(mannequin, scene):
    expected = read_character(mannequin).body
    mannequin.location, mannequin.rotation_euler, mannequin.scale = (300, -200, 50), (0, 0, 1), (100, 100, 100)
    scene.unit_settings.scale_length = 0.01
    body = read_character(mannequin).body
    assert body.neutral == pytest.approx(expected.neutral, abs=1e-4)
    assert (body.placement.heading - expected.placement.heading, body.placement.scale) == pytest.approx((1, 100))
    assert (body.notices, mannequin.data.pose_position) == ((), "POSE")


@pytest.mark.parametrize(
    ("scale", "message"), [((-1, 1, 1), "mirrored"), ((1, 1, 1.1), "same amount"), ((0, 0, 0), "same amount")]
)
def test_a_distorting_scale_is_refused(mannequin, scale, message):
    mannequin.scale = scale
    with pytest.raises(RigError, match=message):
        read_character(mannequin)
    assert mannequin.data.pose_position == "POSE"


@pytest.mark.parametrize("switch", ["exclude", "hide_viewport"])
def test_a_skin_in_a_collection_that_is_switched_off_is_measured(scene, mannequin, snapshot, switch):
    skin, collection = mannequin.children[0], bpy.data.collections.new("Off")
    skin.modifiers.new("Fatten", "DISPLACE").strength = 0.02
    expected = read_character(mannequin).body
    scene.collection.children.link(collection)
    skin.users_collection[0].objects.unlink(skin)
    collection.objects.link(skin)
    setattr(
        bpy.context.view_layer.layer_collection.children["Off"] if switch == "exclude" else collection, switch, True
    )
    before = snapshot()
    assert read_character(mannequin).body.neutral == pytest.approx(expected.neutral)
    assert snapshot() == before and skin.users_collection == (collection,)


def test_a_mesh_that_no_render_shows_is_not_measured(scene, mannequin):
    expected = read_character(mannequin).body
    scene.collection.objects.link(old := mannequin.children[0].copy())
    old.location.z = -0.05
    assert read_character(mannequin).body.height > expected.height + 0.04
    old.hide_render = True
    assert read_character(mannequin).body.height == pytest.approx(expected.height)


def test_the_order_in_which_skins_were_linked_changes_nothing(scene, mannequin):
    (first,) = read_character(mannequin).skins
    second = first.copy()
    second.scale *= 1.01
    scene.collection.objects.link(second)
    before = read_character(mannequin).body.skin
    first.users_collection[0].objects.unlink(first)
    scene.collection.objects.link(first)
    assert np.array_equal(read_character(mannequin).body.skin, before)


def test_a_mesh_is_not_an_armature(mannequin):
    with pytest.raises(RigError, match="is not an armature"):
        read_character(mannequin.children[0])


def test_finding_the_character(scene):
    with pytest.raises(RigError, match="no armature"):
        find_armature()
    bpy.ops.object.armature_add()
    first = add_mannequin()
    assert find_armature() == first
    second = add_mannequin()
    with pytest.raises(RigError, match=f"several armatures: .*'{second.name}'"):
        find_armature()
    assert find_armature(second.name) == second
    with pytest.raises(RigError, match="no armature 'Bob'"):
        find_armature("Bob")


@pytest.mark.parametrize("name", ["mixamo_soldier.glb", "biped_arnaud.fbx"])
def test_a_runners_upturned_shoes_stay_out_of_the_floor(scene, rigs, name):
    api.open_character(rigs / name)
    baked = api.bake(api.find_armature(), {"fps": 60, "commands": [{"do": "run", "seconds": 2}, {"do": "stop"}]})
    lowest = []
    for frame in range(90, 200):
        bpy.context.scene.frame_set(frame)
        for skin in (skin.evaluated_get(bpy.context.evaluated_depsgraph_get()) for skin in baked.character.skins):
            up = np.array(skin.matrix_world)[2]
            lowest.append((vertices_of(skin.data) @ up[:3] + up[3]).min())
    assert min(lowest) > baked.character.body.placement.origin[2] - 0.007


def test_a_skin_in_edit_mode_is_read_as_it_was_before(mannequin):
    skin = bpy.context.view_layer.objects.active = mannequin.children[0]
    before = vertices_of(skin.data)
    bpy.ops.object.mode_set(mode="EDIT")
    assert len(before) and (vertices_of(skin.data) == before).all()
    assert sketch_skeleton(mannequin).hierarchy.names
