"""Whole bakes in awkward scenes, against the same bake in a plain one. tests/blender/keys has the awkward rigs."""

import bpy
import numpy as np
import pytest
from pytest import approx

import humans_addon
from humans_addon import api

SPIN = {"idle": "hold", "commands": [{"do": "walk", "seconds": 1}, {"do": "turn", "by": 800}, {"do": "stop"}]}
BONES = ("Hips", "LeftToeBase", "RightHand", "Head")


def played(armature, fps=24):
    """[times, bones, 3] in metres, every half second: on keys at 24 fps, and between them at other rates."""
    scene, rows = bpy.context.scene, []
    bones = [next(bone for bone in armature.pose.bones if bone.name.lower().endswith(end.lower())) for end in BONES]
    for frame in scene.frame_start + fps * np.arange(0, 12, 0.5):
        scene.frame_set(int(frame), subframe=frame % 1)
        rows.append([armature.matrix_world @ bone.head for bone in bones])
    return np.array(rows) * scene.unit_settings.scale_length


@pytest.fixture(scope="module")
def plain():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    armature = api.add_mannequin()
    api.bake(armature, SPIN)
    return played(armature)


def renamed(pattern):
    def rename(armature):
        armature.name = 'Ann\'s "rig".001 人'
        for bone in armature.data.bones:
            bone.name = pattern(bone.name.rpartition(":")[2])

    return rename


def centimetres(armature):
    bpy.context.scene.unit_settings.scale_length, armature.scale = 0.01, (100, 100, 100)


def feet(armature):
    units = bpy.context.scene.unit_settings
    units.system, units.scale_length, armature.scale = "IMPERIAL", 0.3048, (1 / 0.3048,) * 3


def late_start(armature):
    bpy.context.scene.frame_end, bpy.context.scene.frame_start = 1100, 1001


def drivers_elsewhere(armature):
    armature["mood"] = 0.0
    armature.driver_add('["mood"]').driver.expression = "frame"


def parent_that_moves_later(armature):
    bpy.context.scene.collection.objects.link(parent := bpy.data.objects.new("Lift", None))
    for frame, height in ((1, 0), (500, 0), (600, 5)):
        parent.location.z = height
        parent.keyframe_insert("location", frame=frame)
    armature.parent = parent
    bpy.context.scene.frame_set(600)


def object_keyed_by_the_user(armature):
    for frame in (1, 100):
        armature.location.x = frame - 1
        armature.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(50)


def another_object_in_edit_mode(armature):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)


def its_mesh_in_edit_mode(armature):
    bpy.context.view_layer.objects.active = armature.children[0]
    armature.select_set(False)
    bpy.ops.object.mode_set(mode="EDIT")


def auto_keying(armature):
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "CONSTANT"


STATES = {
    "Name:Hips": renamed("Name:{}".format),
    "mixamorig_Hips": renamed("mixamorig_{}".format),
    "MIXAMORIG9:HIPS": renamed(lambda name: f"mixamorig9:{name}".upper()),
} | {
    state.__name__: state
    for state in (
        centimetres,
        feet,
        late_start,
        drivers_elsewhere,
        parent_that_moves_later,
        object_keyed_by_the_user,
        another_object_in_edit_mode,
        its_mesh_in_edit_mode,
        auto_keying,
    )
}


@pytest.mark.parametrize("state", STATES)
def test_the_walk_is_the_same(plain, mannequin, state):
    STATES[state](mannequin)
    mode = bpy.context.mode
    api.bake(mannequin, SPIN)
    assert played(mannequin) == approx(plain, abs=1e-4)
    assert bpy.context.mode == mode


@pytest.mark.parametrize(
    ("fps", "mode", "job"),
    [
        (24 / 1.001, "QUATERNION", {}),
        (30 / 1.001, "XYZ", {"travel": "object", "output": "strip"}),
        (30 / 1.001, "AXIS_ANGLE", {"reduce_keys": True}),
    ],
)
def test_full_turns_stay_whole_between_the_keys(plain, mannequin, fps, mode, job):
    for item in (mannequin, *mannequin.pose.bones):
        item.rotation_mode = mode
    api.bake(mannequin, SPIN | job | {"fps": round(fps, 3)})
    assert played(mannequin, fps) == approx(plain, abs=0.015)


@pytest.mark.parametrize(("scale", "message"), [((-1, 1, 1), "mirrored"), ((1, 1, 1.1), "same amount")])
def test_a_distorting_scale_is_named_even_after_a_good_bake(mannequin, scale, message):
    api.bake(mannequin, {"seconds": 1})
    mannequin.scale = scale
    with pytest.raises(api.HumansError, match=f"{message}.*Apply > Scale"):
        api.bake(mannequin, {"seconds": 1})


def test_time_stretching_is_named_and_the_whole_clip_plays(scene, mannequin):
    scene.render.frame_map_new = 200
    baked = api.bake(mannequin, {"seconds": 2, "fps": 24})
    assert "0.5 times the speed" in baked.notices[0] and (scene.frame_start, scene.frame_end) == (1, 98)


IN_JAPANESE = """
import sys, bpy
sys.path.insert(0, {checkout!r})
import humans_addon
humans_addon.register()
if "ja_JP" not in bpy.app.translations.locales:
    sys.exit(77)
view = bpy.context.preferences.view
for language in ("en_US", "ja_JP"):
    view.language, view.use_translate_interface, view.use_translate_new_dataname = language, True, True
    bpy.ops.humans.add_mannequin()
    settings = bpy.context.object.humans
    settings.output, settings.travel, settings.blend_in = "strip", "object", 0.2
    bpy.ops.humans.make_footprints()
    for _ in range(2):
        bpy.ops.humans.bake()
    tracks = len(settings.id_data.animation_data.nla_tracks)
    print("result", bpy.app.translations.pgettext_iface("Object") == "Object", settings.digest, tracks)
"""


def test_another_language_changes_nothing(blender, checkout, tmp_path):
    """With the executable, since Blender's module has no translations."""
    script = IN_JAPANESE.format(checkout=str(checkout))
    done = blender("-b", "--factory-startup", "--python-expr", script, settings=tmp_path, cwd=tmp_path)
    if done.returncode == 77:
        pytest.skip("this Blender finds no translations")
    english, japanese = (line.split()[1:] for line in done.stdout.splitlines() if line.startswith("result"))
    assert (english[0], japanese[0]) == ("True", "False") and english[1:] == japanese[1:]


def test_the_panel_directs_a_library_override_and_saves_it(mannequin, tmp_path):
    name, library, shot = mannequin.name, str(tmp_path / 'l\'été "1".v2.blend'), str(tmp_path / "撮影.blend")
    bpy.data.libraries.write(library, {mannequin})
    bpy.ops.wm.read_factory_settings(use_empty=True)
    humans_addon.register()
    try:
        with bpy.data.libraries.load(library, link=True) as (_, wanted):
            wanted.objects = [name]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        bpy.context.view_layer.objects.active = armature = wanted.objects[0].override_create(remap_local_usages=True)
        for do in ("run", "turn", "walk"):
            bpy.ops.humans.add_command(do=do)
        armature.humans.commands[0].gait.lean, armature.humans.output, armature.humans.style.preset = (
            9,
            "strip",
            "heavy",
        )
        bpy.ops.humans.bake()
        before, digest = played(armature), armature.humans.digest
        bpy.ops.wm.save_as_mainfile(filepath=shot)
        api.open_character(shot)
        armature = api.find_armature()
        assert played(armature) == approx(before, abs=1e-5)
        bpy.ops.humans.bake()
        assert armature.humans.digest == digest and len(armature.animation_data.nla_tracks) == 1
    finally:
        humans_addon.unregister()
