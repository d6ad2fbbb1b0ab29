"""A bake among the user's own animation: start frames, strips, legs only, blends, layers and reduced keys."""

import bpy
import numpy as np
import pytest
from pytest import approx

from humans_addon import api
from humans_addon.blender.actions.curves import curves
from humans_addon.engine.errors import HumansError

WALK = {"fps": 24, "seconds": 3, "idle": "hold", "commands": [{"do": "walk", "speed": 1.2}]}
HIPS, ARM, HAND, FOOT = (f"mixamorig:{name}" for name in ("Hips", "LeftArm", "LeftHand", "LeftFoot"))


def heads(armature, frames, names=None):
    """[frames, bones, 3] in the world."""
    played = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        bones = [armature.pose.bones[name] for name in names] if names else armature.pose.bones
        played.append([armature.matrix_world @ bone.head for bone in bones])
    return np.array(played)


def planned(baked, samples, name):
    body = baked.motion.body
    joint = [joint.bone for joint in body.joints].index(name)
    return body.placement.to_world(baked.motion.positions[samples, joint])


def wave(armature, shift=(0, 0, 0), turn=0.0):
    """The user's action over frames 1 to 200: an arm goes up, while the hips stand shifted and turned."""
    arm, hips = armature.pose.bones[ARM], armature.pose.bones[HIPS]
    matrix = hips.bone.matrix_local.copy()
    matrix = type(matrix).Translation(shift) @ type(matrix).Rotation(turn, 4, "Z") @ matrix
    hips.matrix_basis = hips.bone.matrix_local.inverted() @ matrix
    for frame, rotation in ((1, (1, 0, 0, 0)), (200, (0.8, 0.6, 0, 0))):
        arm.rotation_quaternion = rotation
        for bone, path in ((arm, "rotation_quaternion"), (hips, "location"), (hips, "rotation_quaternion")):
            bone.keyframe_insert(path, frame=frame)
    armature.animation_data.action.name = "Wave"


def add_layer(armature, as_strip):
    """An additive layer that turns the head by 0.5 about its own X."""
    head, animation = armature.pose.bones["mixamorig:Head"], armature.animation_data_create()
    animation.action = None
    head.rotation_quaternion = np.cos(0.25), np.sin(0.25), 0, 0
    head.keyframe_insert("rotation_quaternion", frame=1)
    if as_strip:
        track = animation.nla_tracks.new()
        track.name, track.strips.new("Nod", 1, animation.action).blend_type = "Nod", "COMBINE"
        animation.action = None
    else:
        animation.action_blend_type = "COMBINE"


def head_turn(armature):
    bpy.context.scene.frame_set(30)
    return armature.pose.bones["mixamorig:Head"].rotation_quaternion.copy()


@pytest.mark.parametrize("output", ["action", "strip"])
def test_a_clip_starts_on_any_frame_and_the_range_only_grows(scene, mannequin, output):
    baked = api.bake(mannequin, WALK | {"start_frame": 240, "output": output})
    assert (scene.frame_start, scene.frame_end, baked.report["start_frame"]) == (1, 312, 240)
    assert (mannequin.animation_data.action == baked.action) == (output == "action")
    assert heads(mannequin, [1, 240, 280, 400], [FOOT])[:, 0] == approx(planned(baked, [0, 0, 40, -1], FOOT), abs=1e-4)


def test_a_target_is_read_from_the_start_frame(scene, mannequin):
    scene.collection.objects.link(handle := bpy.data.objects.new("Handle", None))
    for frame, height in ((300, 1.1), (324, 1.4)):
        handle.location = 0.25, -0.3, height
        handle.keyframe_insert("location", frame=frame)
    targets = [{"limb": "hand.L", "to": "Handle"}]
    api.bake(mannequin, WALK | {"start_frame": 300, "commands": [], "targets": targets})
    assert heads(mannequin, [300, 324], [HAND])[:, 0, 2] == approx([1.1, 1.4], abs=0.002)


@pytest.mark.parametrize("output", ["action", "strip"])
@pytest.mark.parametrize("travel", ["hips", "object"])
def test_a_clip_blends_in_from_wherever_the_user_has_the_character(mannequin, output, travel):
    wave(mannequin, (3, 1, 0), 2.0)
    own = heads(mannequin, [10, 49, 50])
    job = WALK | {"start_frame": 50, "blend_in": 0.5, "blend_out": 0.5, "output": output, "travel": travel}
    for _ in range(2):
        baked = api.bake(mannequin, job)
        assert heads(mannequin, [10, 49, 50]) == approx(own, abs=1e-4)
        assert heads(mannequin, [62, 100], [FOOT])[:, 0] == approx(planned(baked, [12, 50], FOOT), abs=1e-4)
        hips = heads(mannequin, range(49, 100), [HIPS])[:, 0]
        assert np.linalg.norm(np.diff(hips, axis=0), axis=1).max() < 0.07
        way = hips[-1] - hips[0]
        assert np.arctan2(way[1], way[0]) == approx(2.0 - np.pi / 2, abs=0.05)
    assert len(mannequin.animation_data.nla_tracks) == 1 + (output == "strip") + (travel == "object")


@pytest.mark.parametrize("carrier", ["root", "object"])
def test_a_blend_stays_put_when_the_user_moves_and_turns_what_carries_the_rig(mannequin, carrier):
    bpy.ops.object.mode_set(mode="EDIT")
    root = mannequin.data.edit_bones.new("root")
    root.tail, mannequin.data.edit_bones[HIPS].parent = (0, 1, 0), root
    bpy.ops.object.mode_set(mode="OBJECT")
    moved = mannequin if carrier == "object" else mannequin.pose.bones["root"]
    moved.rotation_mode = "XYZ"
    for frame, place, turn in ((1, (0, 0, 0), 0), (20, (4, 0, 0), 90), (40, (4, 0, 0), 90), (80, (7, 0, 0), 180)):
        moved.location, moved.rotation_euler.z = place, np.radians(turn)
        for path in ("location", "rotation_euler"):
            moved.keyframe_insert(path, frame=frame)
    commands = [{"do": "walk", "distance": 3}, {"do": "stop"}, {"do": "turn", "by": 90}]
    job = {"fps": 24, "start_frame": 20, "blend_in": 0.5, "blend_out": 0.5, "commands": commands}
    for frame in (1, 70):
        bpy.context.scene.frame_set(frame)
        baked = api.bake(mannequin, job)
        samples = np.arange(len(baked.motion.times))
        assert heads(mannequin, (20 + samples).tolist(), [HIPS])[:, 0] == approx(planned(baked, samples, HIPS), abs=0.2)
        assert baked.notices == ()


def test_blending_out_hands_back_to_the_user_and_a_slide_is_named(mannequin):
    wave(mannequin)
    own = heads(mannequin, [73, 74, 150])
    baked = api.bake(mannequin, WALK | {"blend_out": 0.5})
    assert heads(mannequin, [73, 74, 150]) == approx(own, abs=1e-4)
    assert "slides there" in baked.notices[0]


def test_an_animation_on_the_spot_goes_on_where_the_object_arrives(mannequin):
    mannequin.location = 5, 5, 0
    wave(mannequin)
    own = heads(mannequin, [10, 150])
    baked = api.bake(mannequin, WALK | {"start_frame": 20, "blend_out": 0.5, "travel": "object"})
    way = baked.motion.body.placement.to_world(baked.motion.travel[-1]) - baked.motion.body.placement.origin
    assert heads(mannequin, [10, 150]) == approx(own + np.array([0 * way, way])[:, None], abs=0.01)
    assert baked.notices == ()
    api.bake(mannequin, WALK | {"start_frame": 120, "blend_in": 0.5, "travel": "object"})
    assert heads(mannequin, [10, 120], [HIPS]) == approx(own[[0, 0], :1], abs=1e-4), "the last bake counts for nothing"


def test_an_action_that_a_bake_ousted_comes_back_for_a_blend(mannequin):
    wave(mannequin)
    own = heads(mannequin, [30])
    api.bake(mannequin, WALK)
    api.bake(mannequin, WALK)
    api.bake(mannequin, WALK | {"start_frame": 30, "blend_in": 0.3})
    assert heads(mannequin, [30]) == approx(own, abs=1e-4)


def test_a_cycle_with_less_influence_plays_on_as_it_did(mannequin):
    wave(mannequin)
    for curve in curves(mannequin.animation_data.action):
        curve.keyframe_points[1].co.x = 12
        curve.update()
        curve.modifiers.new("CYCLES")
    mannequin.animation_data.nla_tracks.new().strips.new("Same", 300, mannequin.animation_data.action)
    mannequin.animation_data.action_influence = 0.5
    own = heads(mannequin, [5, 30, 205])
    api.bake(mannequin, WALK | {"start_frame": 40, "output": "strip", "blend_out": 0.2})
    assert heads(mannequin, [5, 30, 205]) == approx(own, abs=1e-4)


def test_legs_only_leaves_the_rest_to_the_user(scene, mannequin):
    wave(mannequin)
    mannequin.pose.bones[HAND].scale = 2, 2, 2
    scene.frame_set(40)
    arm = mannequin.pose.bones[ARM].rotation_quaternion.copy()
    baked = api.bake(mannequin, WALK | {"parts": "legs"})
    assert heads(mannequin, [40], [FOOT])[:, 0] == approx(planned(baked, [39], FOOT), abs=1e-4)
    assert tuple(mannequin.pose.bones[ARM].rotation_quaternion) == approx(tuple(arm))
    assert mannequin.pose.bones[HAND].scale.x == 2
    assert not [curve for curve in curves(baked.action) if "Spine" in curve.data_path or "Arm" in curve.data_path]


@pytest.mark.parametrize("layer", ["the only strip", "a strip on a bake", "the action on a bake"])
def test_additive_layers_still_apply(mannequin, layer):
    api.bake(mannequin, WALK | {"output": "strip"})
    plain = head_turn(mannequin)
    if layer == "the only strip":
        mannequin.animation_data_clear()
    add_layer(mannequin, as_strip=layer != "the action on a bake")
    for _ in range(2):
        baked = api.bake(mannequin, WALK)
        assert plain.rotation_difference(head_turn(mannequin)).angle == approx(0.5, abs=1e-3)
        assert "beneath your additive layers" in baked.notices[0]
    assert len(bpy.data.actions) == 2


def test_a_strip_that_the_user_has_renamed_is_where_the_next_clip_sets_out(mannequin):
    first = api.bake(mannequin, WALK | {"output": "strip"})
    first.action.name = "First"
    end = heads(mannequin, [73], [HIPS])[0, 0]
    api.bake(mannequin, WALK | {"output": "strip", "start_frame": 73, "blend_in": 0.3})
    hips = heads(mannequin, [30, 73, 145], [HIPS])[:, 0]
    assert hips[:2] == approx(np.array([planned(first, 29, HIPS), end]), abs=1e-4)
    assert hips[2, 1] < end[1] - 2


@pytest.mark.parametrize("output", ["action", "strip"])
def test_walks_that_the_user_keeps_carry_an_idle_from_place_to_place(mannequin, output):
    mannequin.location = 5, 5, 0
    wave(mannequin)
    commands = [{"do": "turn", "by": 90}, {"do": "walk", "at": 0.5}]
    job = WALK | {"travel": "object", "output": output, "blend_in": 0.3, "blend_out": 0.3, "commands": commands}
    api.bake(mannequin, job | {"start_frame": 10}).action.name = "First"
    first = heads(mannequin, [5, 50, 90, 100])
    for _ in range(2):
        second = api.bake(mannequin, job | {"start_frame": 100})
        assert heads(mannequin, [5, 50, 90, 100]) == approx(first, abs=1e-4)
        hips = heads(mannequin, [100, 104, 140, 190], [HIPS])[:, 0]
        assert hips == approx(planned(second, [0, 4, 40, -1], HIPS), abs=0.08)
        assert np.linalg.norm(hips[-1] - hips[0]) > 1.5


def test_going_back_to_a_plain_action_takes_our_strips_away(mannequin):
    mannequin.location = 1, 2, 0
    api.bake(mannequin, WALK | {"output": "strip", "travel": "object", "blend_in": 0.2})
    baked = api.bake(mannequin, WALK)
    assert (list(bpy.data.actions), list(mannequin.animation_data.nla_tracks)) == ([baked.action], [])
    assert tuple(mannequin.location) == (1, 2, 0)


@pytest.mark.parametrize("fault", ["blends", "driver"])
def test_a_refused_bake_leaves_the_stack_alone(mannequin, snapshot, fault):
    def stack():
        return [(track.name, track.mute, [strip.mute for strip in track.strips]) for track in tracks], snapshot()

    api.bake(mannequin, WALK | {"output": "strip"})
    wave(mannequin)
    if fault == "driver":
        mannequin.pose.bones[FOOT].driver_add("rotation_quaternion", 1).driver.expression = "1"
    tracks = mannequin.animation_data.nla_tracks
    bpy.context.scene.frame_set(9)
    before = stack()
    with pytest.raises(HumansError, match=fault):
        api.bake(mannequin, WALK | {"output": "strip", "blend_in": 9 if fault == "blends" else 0.2})
    bpy.context.scene.frame_set(9)
    assert stack() == before and mannequin.animation_data.action.name == "Wave"


def test_a_strip_is_exported_from_its_own_start(scene, mannequin, snapshot, tmp_path):
    baked = api.bake(mannequin, WALK | {"start_frame": 50, "output": "strip", "reduce_keys": True})
    scene.frame_set(60)
    wanted, before = planned(baked, [0, 40], FOOT), snapshot()
    api.write_outputs(baked, tmp_path / "clip.glb")
    assert snapshot() == before
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "clip.glb"))
    assert heads(api.find_armature(), [0, 40], [FOOT])[:, 0] == approx(wanted, abs=0.01)


@pytest.mark.parametrize(("do", "parts"), [("walk", "body"), ("run", "body"), ("walk", "legs")])
def test_reduced_keys_are_a_third_and_keep_the_feet_down(mannequin, do, parts):
    def keys_and_feet(baked):
        points = [point for curve in curves(baked.action) for point in curve.keyframe_points]
        return points, heads(mannequin, range(1, 242), ["mixamorig:LeftToeBase", HAND])

    job = {"fps": 60, "seconds": 4, "commands": [{"do": do}], "parts": parts}
    points, full = keys_and_feet(api.bake(mannequin, job))
    count = len(points)
    points, reduced = keys_and_feet(baked := api.bake(mannequin, job | {"reduce_keys": True}))
    assert len(points) <= count / 3
    assert sum(point.interpolation == "BEZIER" for point in points) > len(points) / 2
    errors = reduced - full
    assert np.linalg.norm(errors, axis=-1).max() < 0.02
    for contact in (contact for contact in baked.motion.contacts if contact.limb == "foot.L"):
        down = errors[(contact.start <= baked.motion.times) & (baked.motion.times <= contact.end), 0]
        assert np.linalg.norm(down - down[:1], axis=-1).max(initial=0) < 0.002


def test_a_reduced_run_has_a_few_keys_a_step_at_its_landings_on_all_of_a_bones_channels(mannequin):
    baked = api.bake(mannequin, {"fps": 30, "reduce_keys": True, "commands": [{"do": "run", "seconds": 5}]})
    hips = [curve for curve in curves(baked.action) if "Hips" in curve.data_path and len(curve.keyframe_points) > 1]
    (frames,) = {tuple(point.co.x for point in curve.keyframe_points) for curve in hips}
    assert len(hips) == 7
    assert len(frames) < 3.5 * len(baked.motion.landings)
    assert {1 + np.ceil(30 * each.start - 1e-4) for each in baked.motion.landings} <= set(frames)
