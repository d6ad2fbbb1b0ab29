import bpy
import numpy as np
import pytest

import humans_addon
from humans_addon import api
from humans_addon.engine.analysis.balance import Plot
from humans_addon.ui.overlays.weight import BORNE, weight_strokes
from humans_addon.ui.panels.inventory_buttons import result_of
from humans_addon.ui.panels.weight_plots import SIZE, picture_of


@pytest.fixture
def armature(scene):
    humans_addon.register()
    bpy.ops.humans.add_mannequin()
    yield bpy.context.object
    humans_addon.unregister()


def analyse(source):
    bpy.context.window_manager.humans_inventory_source = source
    assert bpy.ops.humans.analyse() == {"FINISHED"}
    return result_of(bpy.context)


def test_analyse_takes_the_panels_gait_and_keeps_a_result_for_each_character(armature):
    usual = analyse("WALK")
    armature.humans.gait.stride = 0.7
    armature.humans.targets.add()  # unfinished, and no concern of the walk
    assert analyse("WALK")["gait"]["cadence"] > 1.15 * usual["gait"]["cadence"]
    bpy.ops.humans.add_mannequin()
    assert result_of(bpy.context) is None


def test_a_fault_leads_to_its_frame_and_the_preview_range_limits_the_scan(armature, scene):
    for frame, x in ((1, 0), (19, 0), (20, 0.3), (40, 0.3)):
        armature.location.x = x
        armature.keyframe_insert("location", frame=frame)
    jump = next(fault for fault in analyse("CURRENT")["faults"] if fault["figure"] == "jump_mm")
    bpy.ops.humans.go_to_fault(frame=jump["frame"])
    assert scene.frame_current == 20
    scene.use_preview_range, scene.frame_preview_end, scene.frame_preview_start = True, 40, 25
    assert analyse("CURRENT")["faults"] == []


@pytest.mark.parametrize("start", ["OBJECT", "EDIT", "mesh"])
def test_a_row_selects_its_bone_alone_even_if_that_is_hidden(armature, start):
    hidden = armature.data.collections.new("Mechanism")
    for collection in list(armature.data.bones["mixamorig:Neck"].collections):
        collection.unassign(armature.data.bones["mixamorig:Neck"])
    hidden.assign(armature.data.bones["mixamorig:Neck"])
    hidden.is_visible = False
    if start == "mesh":
        bpy.context.view_layer.objects.active = armature.children[0]
    else:
        bpy.ops.object.mode_set(mode=start)
    for name in ("mixamorig:Head", "mixamorig:Neck"):
        bpy.ops.humans.select_bone(bone=name)
    assert [bone.name for bone in bpy.context.selected_pose_bones] == ["mixamorig:Neck"]
    assert bpy.context.active_pose_bone.name == "mixamorig:Neck"


def test_mistakes_are_messages(armature, tmp_path):
    with pytest.raises(RuntimeError, match="no animation to measure"):
        analyse("CURRENT")
    with pytest.raises(RuntimeError, match="no longer has a bone"):
        bpy.ops.humans.select_bone(bone="Gone")
    with pytest.raises(RuntimeError, match="press Analyse first"):
        bpy.ops.humans.save_inventory(filepath=str(tmp_path / "walk.html"))


def test_the_result_saves_in_the_format_of_its_name(armature, tmp_path):
    analyse("WALK")
    bpy.ops.humans.save_inventory(filepath=str(tmp_path / "walk.md"))
    assert (tmp_path / "walk.md").read_text(encoding="utf-8").startswith("# Bone inventory of")


def test_the_centre_of_mass_is_drawn_over_its_support_until_the_animation_changes(armature, scene):
    baked = api.bake(armature, {"commands": [{"do": "jump", "at": 1}]})
    inventory = analyse("CURRENT")
    assert weight_strokes(bpy.context) == []
    bpy.context.window_manager.humans_show_weight = True
    scene.frame_set(10)
    *_, (colour, outline), (_, plumb) = weight_strokes(bpy.context)
    assert colour == BORNE and plumb[0, 2] == pytest.approx(0.95, abs=0.1)
    assert (outline.min(0) < plumb[1])[:2].all() and (plumb[1] < outline.max(0))[:2].all()
    scene.frame_set(baked.start_frame + int(np.argmax(inventory["weight"]["height"])))
    assert len(weight_strokes(bpy.context)) == 3  # in flight there is only the mark
    armature.location.x += 1
    bpy.context.view_layer.update()
    assert weight_strokes(bpy.context) == []


def test_the_panels_picture_keeps_a_peak_of_one_frame():
    values = np.zeros(5000)
    values[2500] = 1
    picture = picture_of([Plot("Peak", "m", 0, 1, {"body": values})])
    assert np.flatnonzero(picture[-4, :, 0] > 0.5).tolist() == [SIZE // 2]
