import re

import bpy
import numpy as np
import pytest

from humans_addon import api
from humans_addon.engine.errors import RigError

EXACT = 2e-5  # metres


def bone(armature, name):
    return next(each for each in armature.pose.bones if each.name.rpartition(":")[2] == name)


def add_root(armature, tools, connected=False):
    hips = bone(armature, "Hips").name
    with tools.editing(armature) as bones:
        root = bones.get("root") or bones.new("root")
        root.head, root.tail, root.roll = (0, 0.1, 0), bones[hips].head, 0.7
        bones[hips].parent, bones[hips].use_connect = root, connected


def own_action(armature, name="Own"):
    """The user's: it moves, turns and scales a leg."""
    thigh = bone(armature, "LeftUpLeg")
    thigh.location, thigh.scale, thigh.rotation_quaternion = (0.1, 0, 0), (1.2, 1, 1), (0.8, 0.6, 0, 0)
    for channel in ("location", "scale", "rotation_quaternion"):
        thigh.keyframe_insert(channel, frame=1)
    armature.animation_data.action.name = name
    return armature.animation_data.action


def push_down(armature):
    animation = armature.animation_data
    track = animation.nla_tracks.new()
    track.strips.new("Strip", 1, animation.action)
    animation.action = None
    return track


def rolls_and_modes(armature, tools):
    with tools.editing(armature) as bones:
        for each in bones:
            each.use_connect = False
        for index, each in enumerate(bones):
            each.tail, each.roll = np.array(each.head) + np.sin([index, 2 * index, index + 1]), index
    modes = ["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY", "YXZ"]
    for index, each in enumerate(armature.pose.bones):
        each.rotation_mode, each.lock_rotation = modes[index % 5], (True, True, True)


def no_inheritance(armature, tools):
    add_root(armature, tools)
    for index, each in enumerate(armature.data.bones):
        each.use_inherit_rotation, each.use_local_location = index % 2 == 0, False
        each.inherit_scale = "NONE" if index % 3 else "FULL"


def odd_names(armature, tools):
    for each in armature.data.bones:
        each.name = 'Zoë "x"].\\人:' + each.name.rpartition(":")[2]
    armature.name = 'a "rig"'


def bones_between(armature, tools):
    names = [bone(armature, name).name for name in ("LeftForeArm", "RightUpLeg", "LeftFoot")]
    with tools.editing(armature) as bones:
        for index, name in enumerate(names):
            extra = bones.new("extra")
            extra.head, extra.tail, extra.parent = (0.3, 0.2, 1), (0.5, 0, 1), bones[name].parent
            extra.use_inherit_rotation = index != 0
            bones[name].use_connect, bones[name].parent = False, extra
    armature.pose.bones["extra"].location = 0.2, 0, 0


def other_parents(armature, tools):
    add_root(armature, tools)
    pairs = {"LeftUpLeg": "Spine", "RightUpLeg": "Spine", "LeftShoulder": "Neck", "LeftFoot": "root"}
    pairs = {bone(armature, child).name: bone(armature, parent).name for child, parent in pairs.items()}
    with tools.editing(armature) as bones:
        for child, parent in pairs.items():
            bones[child].use_connect, bones[child].parent = False, bones[parent]


def connected_hips(armature, tools):
    add_root(armature, tools, connected=True)


def transformed(armature, tools):
    parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.location, parent.rotation_euler, parent.scale = (1, 2, 3), (0.5, 0, 1), (50, 50, 50)
    armature.parent, armature.rotation_mode, armature.scale = parent, "XYZ", (0.5, 0.5, 0.5)
    armature.delta_rotation_euler, armature.delta_location, armature.rotation_euler = (-0.5, 0, 0), (1, 0, 0), (0, 0, 2)


def mirrored_twice(armature, tools):
    bpy.context.scene.collection.objects.link(parent := bpy.data.objects.new("Parent", None))
    parent.scale = armature.scale = (-1, 1, 1)
    armature.parent = parent


BUILDS = (
    rolls_and_modes,
    no_inheritance,
    odd_names,
    bones_between,
    other_parents,
    connected_hips,
    transformed,
    mirrored_twice,
)


@pytest.mark.parametrize("travel", ["hips", "object"])
@pytest.mark.parametrize("build", BUILDS)
def test_any_build_of_rig_plays_the_motion(mannequin, tools, build, travel):
    build(mannequin, tools)
    modes = [each.rotation_mode for each in mannequin.pose.bones]
    assert tools.bake(mannequin, travel, start=-3, stretch=travel == "object").miss.max() < EXACT
    assert [each.rotation_mode for each in mannequin.pose.bones] == modes


def test_rolls_and_tails_do_not_show_in_the_skin(mannequin, tools):
    def skin():
        mesh = tools.bake(mannequin).character.skins[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array([vertex.co for vertex in mesh.data.vertices])

    before = skin()
    rolls_and_modes(mannequin, tools)
    assert np.abs(skin() - before).max() < 1e-4


@pytest.mark.parametrize("travel", ["hips", "root", "object"])
def test_the_chosen_carrier_takes_the_travel(mannequin, tools, travel):
    add_root(mannequin, tools)
    baked = tools.bake(mannequin, travel)
    root = tools.play(mannequin, ["root"], [1, 6])[:, 0, :3, 3]
    assert baked.miss.max() < EXACT
    assert (np.linalg.norm(root[1] - root[0]) > 2.5) == (travel != "hips")
    assert (mannequin.location.length > 2.5) == (travel == "object")


def test_root_travel_needs_a_root(mannequin, tools):
    hips = bone(mannequin, "Hips").name
    with tools.editing(mannequin) as bones:
        bones[hips].parent = None
    with pytest.raises(RigError, match="no root bone"):
        tools.bake(mannequin, "root")


def test_object_travel_needs_the_skin_to_follow(mannequin, tools):
    mannequin.children[0].parent = None
    with pytest.raises(RigError, match="would stay behind"):
        tools.bake(mannequin, "object")


def leftover_pose(armature):
    for each in armature.pose.bones:
        each.location, each.scale, each.rotation_quaternion = (0.1, 0, 0), (1, 2, 1), (0.8, 0, 0.6, 0)


def weak_action(armature):
    own_action(armature)
    armature.animation_data.action_influence, armature.animation_data.action_blend_type = 0.4, "ADD"


def solo_track(armature):
    own_action(armature)
    push_down(armature).is_solo = True


def tweak_mode(armature):
    own_action(armature)
    track = push_down(armature)
    armature.animation_data.nla_tracks.active, track.strips[0].select = track, True
    armature.animation_data.use_tweak_mode = True


def in_mode(mode):
    def enter(armature):
        bpy.context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode=mode)

    return enter


def rest_position(armature):
    armature.data.pose_position = "REST"


def hidden(armature):
    armature.hide_set(True)
    for each in armature.children:
        each.hide_viewport = True
    for each in armature.data.bones:
        each.hide = True


@pytest.mark.parametrize(
    "state", [leftover_pose, own_action, weak_action, solo_track, tweak_mode, in_mode("POSE"), rest_position, hidden]
)
def test_the_scenes_state_changes_nothing(mannequin, tools, state):
    clean = tools.bake(mannequin)
    bpy.data.actions.remove(clean.action)
    state(mannequin)
    baked = tools.bake(mannequin)
    assert baked.keys == clean.keys
    assert np.abs(baked.played - clean.played).max() < EXACT


def test_edit_mode_is_kept_and_its_edits_count(mannequin, tools):
    head = bone(mannequin, "Head").name
    with tools.editing(mannequin) as bones:
        bones[head].head.z = 1.5
        body = tools.bake(mannequin).body
        assert mannequin.mode == "EDIT"
    assert body.neutral[body.index("head"), 2] == pytest.approx(1.5, abs=0.005)


def test_a_track_that_moves_the_object_is_held(mannequin, tools):
    for frame in (1, 6):
        mannequin.location.x = frame
        mannequin.keyframe_insert("location", frame=frame)
    push_down(mannequin)
    assert tools.bake(mannequin).miss.max() < EXACT


@pytest.mark.parametrize("travel", ["hips", "object"])
def test_baking_again_gives_the_same_keys(mannequin, tools, tmp_path, travel):
    name, mannequin.location, mannequin.rotation_euler = mannequin.name, (1, 2, 3), (0, 0, 0.7)
    first = tools.bake(mannequin, travel).keys
    tools.bake(mannequin, "object")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    assert tools.bake(bpy.data.objects[name], travel).keys == first
    assert len(bpy.data.actions) == 1


def test_the_users_actions_are_kept(mannequin, tools, tmp_path):
    own_action(mannequin)
    tools.bake(mannequin).action.name = "Renamed"
    pushed = tools.bake(mannequin).action.name
    push_down(mannequin)
    tools.bake(mannequin)
    last = tools.bake(mannequin).action.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    assert sorted(bpy.data.actions.keys()) == sorted(["Own", "Renamed", pushed, last, "Humans base Mannequin"])


def test_another_characters_bake_is_kept(mannequin, tools):
    shared = tools.bake(mannequin).action
    twin = mannequin.copy()
    bpy.context.scene.collection.objects.link(twin)
    assert tools.bake(twin).action != shared
    assert mannequin.animation_data.action == shared


def test_constant_channels_get_one_key(mannequin, tools):
    counts = {(path.rpartition(".")[2], len(keys)) for (path, _), keys in tools.bake(mannequin).keys.items()}
    assert ("scale", 6) not in counts
    assert {("scale", 1), ("rotation_quaternion", 6), ("location", 6), ("location", 1)} <= counts


def constraint(armature):
    bone(armature, "LeftLeg").constraints.new("COPY_ROTATION").target = bpy.data.objects.new("Empty", None)
    return "constraint 'Copy Rotation' on '.*LeftLeg'"


def ik(armature):
    added = bone(armature, "RightForeArm").constraints.new("IK")
    added.target, added.chain_count = bpy.data.objects.new("Empty", None), 2
    return "constraint 'IK' on '.*RightForeArm'"


def driver(armature):
    bone(armature, "Hips").driver_add("location", 0)
    return "driver on '.*Hips'"


def object_constraint(armature):
    added = armature.constraints.new("LIMIT_LOCATION")
    added.use_max_x = True
    return f"constraint 'Limit Location' on '{armature.name}'"


@pytest.mark.parametrize("obstacle", [driver, object_constraint])
def test_whatever_defeats_the_keys_is_named_and_nothing_changes(mannequin, tools, obstacle):
    def state():
        animation = mannequin.animation_data
        pose = [np.array(each.matrix_basis).tolist() for each in (mannequin, *mannequin.pose.bones)]
        actions = [(action.name, action.use_fake_user) for action in bpy.data.actions]
        return pose, actions, animation.action, animation.action_influence, bpy.context.scene.frame_current

    own_action(mannequin)
    bone(mannequin, "Head").location.x = 0.25
    mannequin.animation_data.action_influence = 0.5
    cause = obstacle(mannequin)
    bpy.context.scene.frame_set(3)
    before = state()
    with pytest.raises(RigError, match=cause):
        tools.bake(mannequin, "object")
    assert state() == before


def test_one_error_lists_everything_in_the_way(mannequin, tools):
    driver(mannequin)
    bone(mannequin, "LeftLeg").driver_add("rotation_quaternion", 1)
    with pytest.raises(RigError, match=r"(?s)Hips.*LeftLeg"):
        tools.bake(mannequin)


@pytest.mark.parametrize("obstacle", [constraint, ik])
def test_as_a_last_resort_a_constraint_is_off_while_the_bake_plays(mannequin, tools, obstacle):
    own, cause = own_action(mannequin), obstacle(mannequin)
    (added,) = (each for owner in mannequin.pose.bones for each in owner.constraints)
    baked = api.bake(mannequin, {"seconds": 2, "commands": [{"do": "walk"}]})
    tools.assert_plays(baked)
    assert re.search(cause, baked.notices[0])
    mannequin.animation_data.action = own
    bpy.context.scene.frame_set(2)
    assert (added.influence, added.enabled) == (1, True)


def test_a_limit_that_bites_only_in_mid_clip_is_found(mannequin, tools):
    limit = bone(mannequin, "LeftLeg").constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_x, limit.min_x, limit.max_x = "LOCAL", True, -1.2, 1.2
    commands = [{"do": "walk"}, {"at": 3.5, "do": "run"}, {"at": 5.5, "do": "stop"}]
    assert not api.bake(mannequin, {"seconds": 3, "commands": commands[:1]}).notices
    baked = api.bake(mannequin, {"seconds": 14, "commands": commands})
    tools.assert_plays(baked)
    assert re.search(r"'Limit Rotation' on '.*LeftLeg'", baked.notices[0])


def test_an_excluded_collection_is_named(mannequin, tools):
    collection = bpy.data.collections.new("Off")
    bpy.context.scene.collection.children.link(collection)
    for obj in (mannequin, *mannequin.children):
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    bpy.context.view_layer.layer_collection.children["Off"].exclude = True
    with pytest.raises(RigError, match="enable its collection"):
        api.bake(mannequin)


def test_a_library_override_bakes(mannequin, tools, tmp_path):
    name, path = mannequin.name, str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {mannequin})
    bpy.ops.wm.read_factory_settings(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    with pytest.raises(RigError, match="linked from another file"):
        tools.bake(wanted.objects[0])
    assert tools.bake(wanted.objects[0].override_create(remap_local_usages=True)).miss.max() < EXACT


def test_an_instance_of_a_collection_is_named(scene, mannequin):
    collection, instance = bpy.data.collections.new("Cast"), bpy.data.objects.new("Extra", None)
    for obj in (mannequin, *mannequin.children):
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    instance.instance_type, instance.instance_collection = "COLLECTION", collection
    scene.collection.objects.link(instance)
    with pytest.raises(RigError, match=r"'Extra' is an instance.*Library Override"):
        api.find_armature()
