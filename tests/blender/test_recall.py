"""A character is read once, and again after any edit."""

import json

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.rig.recall import recall_character


def skin_of(armature):
    return armature.children[0]


def weights(armature):
    skin = skin_of(armature)
    for group in skin.vertex_groups:
        group.add(range(50), float(group.name.endswith("Head")), "REPLACE")


def one_weight(armature):
    for member in skin_of(armature).data.vertices[3].groups:
        member.weight = 0


def vertices(armature):
    for key in skin_of(armature).data.shape_keys.key_blocks:
        key.data[0].co.z -= 0.3


def modifier(armature):
    skin_of(armature).modifiers.new("Swell", "DISPLACE").strength = 0.02


def shape_key(armature):
    skin_of(armature).data.shape_keys.key_blocks["Long"].value = 1


def group_name(armature):
    skin_of(armature).vertex_groups["mixamorig:LeftFoot"].name = "Other"


def bone(armature):
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["mixamorig:Head"].head.z += 0.02


def place(armature):
    armature.location.x += 1


def skins_place(armature):
    skin_of(armature).location.z += 0.01


def units(armature):
    bpy.context.scene.unit_settings.scale_length = 1.2


def no_skin(armature):
    bpy.data.objects.remove(skin_of(armature))


def summary(character):
    parts = character.skeleton.skin, character.skeleton.skin_bones, character.skeleton.heads, character.body.neutral
    return np.concatenate([part.ravel() for part in parts]).tolist()


@pytest.mark.parametrize(
    "edit", [weights, one_weight, vertices, modifier, shape_key, group_name, bone, place, skins_place, units, no_skin]
)
def test_any_edit_is_noticed(scene, mannequin, edit):
    skin_of(mannequin).shape_key_add()
    long = skin_of(mannequin).shape_key_add(name="Long")
    long.value, long.data[0].co.z = 0, -0.2
    before = recall_character(mannequin)
    assert recall_character(mannequin).body is before.body
    edit(mannequin)
    scene.frame_set(5)
    assert summary(before) != summary(recall_character(mannequin)) == summary(read_character(mannequin))


def test_another_object_that_shapes_the_skin_is_noticed(scene, mannequin):
    scene.collection.objects.link(hook := bpy.data.objects.new("Hook", None))
    modifier = skin_of(mannequin).modifiers.new("Hook", "HOOK")
    modifier.object, modifier.vertex_group = hook, "mixamorig:Head"
    before = recall_character(mannequin)
    hook.location.z = 0.2
    assert recall_character(mannequin).body.height > before.body.height + 0.1


def test_an_edited_mapping_file_is_noticed(mannequin, checkout, tmp_path):
    mapping, path = json.loads((checkout / "rig_mappings" / "mixamo.json").read_text()), tmp_path / "mine.json"
    path.write_text(json.dumps(mapping))
    assert recall_character(mannequin, str(path)).body.chain("thumb", "L")
    del mapping["bones"]["thumb"]
    path.write_text(json.dumps(mapping))
    assert not recall_character(mannequin, str(path)).body.chain("thumb", "L")


@pytest.mark.parametrize("travel", ["hips", "object"])
def test_baking_and_playing_need_no_new_reading_and_leave_no_stamp(scene, mannequin, travel):
    first = api.bake(mannequin, {"seconds": 2, "travel": travel})
    scene.frame_set(40)
    assert api.bake(mannequin, {"seconds": 1}).character.body is first.character.body
    assert not skin_of(mannequin).data.keys()
