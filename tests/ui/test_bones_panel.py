import json

import bpy
import pytest

import humans_addon
from humans_addon import api
from humans_addon.blender.rig.character import describe
from humans_addon.blender.rig.mapping import CORRECTIONS

JOB = {"seconds": 1.5, "commands": [{"do": "walk"}]}


@pytest.fixture
def character(scene):
    humans_addon.register()
    yield api.add_mannequin()
    humans_addon.unregister()


def rename(armature):
    """Takes the meaning out of every name, and returns the new ones by the old."""
    names = {bone.name.partition(":")[2]: f"骨 {count}" for count, bone in enumerate(armature.data.bones)}
    for bone in armature.data.bones:
        bone.name = names[bone.name.partition(":")[2]]
    return names


def test_a_rig_found_by_its_shape_bakes_as_it_does_by_its_names(character):
    expected = api.bake(character, JOB).motion.digest
    names = rename(character)
    assert describe(character).family == "Found by its shape"
    assert (character.humans_bones.shin_R_0, character.humans_bones.spine_2) == (names["RightLeg"], names["Spine2"])
    assert api.bake(character, JOB).motion.digest == expected


def test_a_correction_is_baked_saved_and_forgotten(character, tmp_path):
    names, bones = rename(character), character.humans_bones
    detected = api.bake(character, JOB).motion.digest
    bones.toe_L_0 = bones.toe_R_0 = bones.spine_1 = ""
    assert (bones.spine_0, bones.spine_1, bones.spine_2) == (names["Spine"], names["Spine2"], "")
    assert (describe(character).family, describe(character).missing) == ("Corrected", ("toes",))
    corrected = api.bake(character, JOB).motion.digest
    assert corrected != detected

    bpy.ops.humans.save_mapping(filepath=str(tmp_path / "Own.json"))
    assert json.loads((tmp_path / "Own.json").read_text(encoding="utf-8"))["bones"]["shin.L"] == names["LeftLeg"]
    assert character.humans.mapping_file == str(tmp_path / "Own.json")
    bpy.ops.humans.detect_bones()
    assert api.bake(character, JOB).motion.digest == detected
    assert api.bake(character, JOB | {"mapping": str(tmp_path / "Own.json")}).motion.digest == corrected


def test_a_wrong_choice_stays_in_view_with_its_reason(character):
    bones = character.humans_bones
    left, right = bones.hand_L_0, bones.hand_R_0
    bones.hand_L_0 = right
    assert "mapped as both" in describe(character).error
    assert (bones.hand_L_0, bones.head_0) == (right, "mixamorig:Head")
    bones.hand_L_0 = left
    assert not describe(character).error


def test_a_rig_that_nearly_fits_needs_only_its_odd_bone_named(character):
    character.humans.mapping = "mixamo"
    character.data.bones["mixamorig:LeftLeg"].name = "Knee"
    assert (character.humans_bones.thigh_L_0, character.humans_bones.shin_L_0) == ("mixamorig:LeftUpLeg", "")
    character.humans_bones.shin_L_0 = "Knee"
    assert bpy.ops.humans.bake() == {"FINISHED"}


@pytest.mark.parametrize("stored", [3, "{", '{"version": 2, "bones": {}}'])
def test_damaged_corrections_name_the_way_out(character, stored):
    character[CORRECTIONS] = stored
    assert "Detect Again" in describe(character).error
    assert character.humans_bones.pelvis_0 == ""
