from itertools import combinations
from unittest.mock import ANY

import bpy
import numpy as np
import pytest

import humans_addon
from humans_addon import api
from humans_addon.cli import main
from humans_addon.crowds import Crowd, bake_crowd, scatter_crowd
from humans_addon.engine.crowd.play import close_pairs
from humans_addon.engine.crowd.steering import STEP, Walkers, steer
from humans_addon.ui.panels.crowd import crowd_of

JOB = {"fps": 12}


def plane(size, name="Area", **place):
    bpy.ops.mesh.primitive_plane_add(size=size, **place)
    bpy.context.object.name = name
    return bpy.context.object


def played(armatures, bone="mixamorig:Hips"):
    """[characters, frames, 3] as Blender evaluates them."""
    scene, frames = bpy.context.scene, []
    for item in scene.objects:
        item.hide_viewport = item.type == "MESH" and item.parent is not None
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        frames.append([each.matrix_world @ each.pose.bones[bone].head for each in armatures])
    return np.array(frames).swapaxes(0, 1)


def closest(points):
    return min(np.linalg.norm((a - b)[:, :2], axis=1).min() for a, b in combinations(points, 2))


def facing_pair(mannequin, apart=6):
    other = api.add_mannequin()
    other.location.y, other.rotation_euler.z = -apart, np.pi
    return [mannequin, other]


@pytest.mark.once
def test_walkers_who_all_cross_one_point_get_through_and_keep_apart():
    starts = 6 * np.exp(2j * np.pi * np.arange(16) / 16)
    guides = starts[:, None] * (1 - np.minimum(np.arange(300) * STEP * 1.2 / 6, 2))
    tracks = steer(Walkers(guides, np.angle(-starts), np.full(16, 0.3), np.ones(16, bool)), 300, None)
    assert closest(np.stack([tracks.real, tracks.imag], axis=-1)) > 0.59
    assert np.abs(tracks[:, -1] + starts).max() < 0.3


def test_close_pairs_finds_what_trying_all_pairs_finds():
    points = np.random.default_rng(1).uniform(0, (9, 9, 0), (30, 4, 3))
    gaps = {(a, b): closest(points[[a, b]]) for a, b in combinations(range(30), 2)}
    assert close_pairs(points, 1.0) == pytest.approx({pair: gap for pair, gap in gaps.items() if gap < 1})


def test_each_copy_has_the_prop_in_its_own_hand(mannequin, prop, from_the_hand):
    plane(7)
    scatter_crowd(mannequin, 2, Crowd(area="Area", seconds=2), JOB)
    bpy.context.scene.frame_set(20)
    copies = bpy.data.collections[f"{mannequin.name} crowd"].objects
    props = [item for item in copies if item.data == prop.data]
    nearest = [min(from_the_hand(each, item) for each in props) for item in copies if item.type == "ARMATURE"]
    assert len(props) == len(nearest) == 2 and max(nearest) < 1e-3


def test_scattered_copies_wander_over_the_area_apart_and_out_of_step(mannequin):
    plane(7, location=(2, 1, 0))
    baked = scatter_crowd(mannequin, 10, Crowd(area="Area", seconds=6, pauses=0), JOB)
    hips = played([*baked.armatures, mannequin])
    assert closest(hips) > 0.4 and baked.notices == () and mannequin.animation_data is None
    assert np.abs(hips[:-1, :, :2] - (2, 1)).max() < 3.5
    assert np.linalg.norm(np.diff(hips[:-1], axis=1), axis=2).sum(1).min() > 1
    phases = [np.exp(2j * np.pi * motion.phase) for motion in baked.motions]
    assert not any(np.abs(a - b).max() < 0.6 for a, b in combinations(phases, 2))
    assert all(
        child.find_armature() == each and child.data.users == 11 for each in baked.armatures for child in each.children
    )
    toes, motion = played(baked.armatures[:1], "mixamorig:LeftToeBase")[0], baked.motions[0]
    whole = [each for each in motion.contacts if each.limb == "foot.L" and 0 < each.start < each.end < 6]
    assert whole
    for contact in whole:
        spot = motion.body.placement.to_world(np.array(contact.position))
        assert np.linalg.norm(toes[round(6 * (contact.start + contact.end)), :2] - spot[:2]) < 0.001


def test_copies_of_many_heights_keep_their_feet_planted(mannequin):
    plane(9)
    baked = scatter_crowd(mannequin, 3, Crowd(area="Area", seconds=3, pauses=0, heights=0.3), JOB)
    sizes = sorted(armature.scale.z for armature in baked.armatures)
    assert sizes == pytest.approx([0.86, 1, 1.14], abs=0.01)
    for toes, motion in zip(played(baked.armatures, "mixamorig:LeftToeBase"), baked.motions, strict=True):
        contact = next(each for each in motion.contacts if each.limb == "foot.L" and 0 < each.start < each.end < 3)
        spot = motion.body.placement.to_world(np.array(contact.position))
        assert np.linalg.norm(toes[round(6 * (contact.start + contact.end)), :2] - spot[:2]) < 0.001


@pytest.mark.once
def test_the_command_seats_copies_who_can_then_be_baked_from_there(scene, tmp_path):
    api.add_mannequin()
    world = bpy.data.collections.new("Set")
    scene.collection.children.link(world)
    world.objects.link(plane(10))
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 0.22), scale=(0.25, 1, 0.22))
    world.objects.link(bpy.context.object)
    (job := tmp_path / "job.json").write_text('{"world": "Set", "fps": 12}')
    out = str(tmp_path / "crowd.blend")
    options = ["--count", "1", "--area", "Area", "--sitting", "1", "--destination", "Cube", "--seconds", "1"]
    assert main(["crowd", "--out", out, "--job", str(job), "--one-storey", *options]) == 0
    api.open_character(out)
    copy = bpy.data.objects["Mannequin 001"]
    (hips,) = played([copy])
    assert hips[:, 2].max() < 0.7 and np.abs(hips[:, :2] - (3, 0)).max() < 1
    bake_crowd([copy], JOB | {"world": "Set"}, Crowd(area="Area", seconds=5, pauses=0, sitting=0))
    assert np.linalg.norm(np.ptp(played([copy])[0], axis=0)) > 1.5


def test_a_new_scatter_replaces_the_last_and_the_seed_decides(mannequin):
    plane(8)
    digests = [
        [motion.digest for motion in scatter_crowd(mannequin, 2, Crowd(area="Area", seconds=1, seed=seed)).motions]
        for seed in (1, 2, 1)
    ]
    assert digests[0] == digests[2] != digests[1]
    assert sorted(bpy.data.actions.keys()) == ["Humans Mannequin 001", "Humans Mannequin 002"]
    assert bpy.data.collections.keys() == ["Mannequin crowd"] and len(bpy.data.objects) == 7


@pytest.mark.once
def test_a_crowd_on_a_slope_walks_round_a_block(mannequin):
    ground, world = plane(12, rotation=(0.15, 0, 0)), bpy.data.collections.new("Set")
    bpy.ops.mesh.primitive_cube_add(size=2, location=(2.5, 0, 0.3))
    for item in (ground, bpy.context.object):
        world.objects.link(item)
    crowd = Crowd(area="Area", seconds=8, heights=0)
    hips = played(scatter_crowd(mannequin, 6, crowd, JOB | {"world": "Set"}).armatures)
    assert np.abs(hips[..., :2] - (2.5, 0)).max(-1).min() > 1.15
    assert np.abs(hips[..., 2] - np.tan(0.15) * hips[..., 1] - 0.92).max() < 0.15


@pytest.mark.once
def test_a_one_way_ring_is_walked_round_within_its_width(scene, tmp_path):
    api.add_mannequin()
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    bpy.context.object.name = "Ring"
    out = str(tmp_path / "crowd.blend")
    assert (
        main(
            ["crowd", "--out", out, *["--count", "4", "--path", "ring", "--width", "1", "--one-way", "--seconds", "3"]]
        )
        == 0
    )
    api.open_character(out)
    hips = played([bpy.data.objects[f"Mannequin 00{number}"] for number in range(1, 5)]) @ (1, 1j, 0)
    turned = np.angle(hips[:, -1] / hips[:, 0])
    assert np.abs(np.abs(hips) - 5).max() < 1.1 and abs(np.sign(turned).sum()) == 4


def test_two_on_a_collision_course_pass_and_still_reach_their_goals(mannequin):
    pair = facing_pair(mannequin)
    jobs = [JOB | {"commands": [{"do": "go", "to": [0, y, 0]}]} for y in (-6, 0)]
    bake_crowd(pair, jobs, Crowd(seconds=14))
    hips = played(pair)
    assert closest(hips) > 0.5 and np.abs(hips[:, -1, :2] - [(0, -6), (0, 0)]).max() < 0.25


@pytest.mark.once
def test_everyone_gets_through_a_door(mannequin):
    world, people = bpy.data.collections.new("Set"), [mannequin, *(api.add_mannequin() for _ in range(3))]
    world.objects.link(plane(20))
    for x in (-4.7, 4.7):
        bpy.ops.mesh.primitive_cube_add(location=(x, -3, 1), scale=(4, 0.1, 1))
        world.objects.link(bpy.context.object)
    for armature, x in zip(people, (-1.8, -0.6, 0.6, 1.8), strict=True):
        armature.location.x = x
    job = JOB | {"world": "Set", "commands": [{"do": "go", "to": [0, -7, 0]}]}
    hips = played(bake_crowd(people, job, Crowd(seconds=15, variety=0.3)).armatures)
    assert closest(hips) > 0.4 and hips[:, -1, 1].max() < -5
    assert np.abs(hips[np.abs(hips[..., 1] + 3) < 0.2, 0]).max() < 0.55


def test_those_who_cannot_dodge_are_named(mannequin):
    backward = JOB | {"commands": [{"do": "walk", "direction": 180}]}
    baked = bake_crowd(facing_pair(mannequin, -2), backward, Crowd(seconds=4))
    assert "'Mannequin' and 'Mannequin.001' come within" in baked.notices[0]


def test_the_buttons_bake_the_selection_and_scatter(mannequin):
    pair, area = facing_pair(mannequin), plane(20)
    humans_addon.register()
    try:
        settings = bpy.context.scene.humans_crowd
        settings.area, settings.seconds, settings.count = area, 2, 2
        settings.destinations = bpy.data.collections.new("Sights")
        settings.destinations.objects.link(area)
        assert crowd_of(settings) == Crowd(area="Area", seconds=2, styles=ANY, destinations=("Area",))
        for armature in pair:
            armature.children[0].select_set(True)
        assert bpy.ops.humans.bake_crowd() == bpy.ops.humans.scatter_crowd() == {"FINISHED"}
    finally:
        humans_addon.unregister()
    assert len(bpy.data.actions) == 4 and all(each.animation_data.action for each in pair)


@pytest.mark.parametrize(
    ("count", "crowd", "message"),
    [
        (50, Crowd(area="Area"), "room for only"),
        (2, Crowd(), "needs an area or a path"),
        (2, Crowd(area="Aera"), 'did you mean "Area"'),
        (2, Crowd(paths=["Area"]), "not a curve"),
        (0, Crowd(area="Area"), "number of copies"),
        (2000, Crowd(area="Area", seconds=600), "the limit is"),
        (2, Crowd(area="Area", styles=["jolly"]), "jolly"),
        (2, Crowd(area="Area", pauses=1), "the crowd's pauses"),
        (2, Crowd(area="Area", destinations=["Shop"]), '"Shop", which is not in the scene'),
        (2, Crowd(paths=["Area"], destinations=["Area"]), "destinations lie on an area"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mannequin, snapshot, count, crowd, message):
    plane(4)
    before = snapshot()
    with pytest.raises(api.HumansError, match=message):
        scatter_crowd(mannequin, count, crowd)
    assert snapshot() == before


def test_cancelling_half_way_through_the_keys_leaves_nothing(mannequin, snapshot):
    def cancel(share):
        if share > 0.7:
            raise KeyboardInterrupt

    plane(8)
    before = snapshot()
    with pytest.raises(KeyboardInterrupt):
        scatter_crowd(mannequin, 3, Crowd(area="Area", seconds=1), progress=cancel)
    assert snapshot() == before


def test_a_goal_that_moves_with_any_member_is_refused(scene, mannequin):
    other = api.add_mannequin()
    other.location.x = 3
    scene.collection.objects.link(goal := bpy.data.objects.new("Goal", None))
    goal.parent, goal.location.y = other, -3
    with pytest.raises(api.HumansError, match='"Goal" moves with the character'):
        bake_crowd([mannequin, other], {"seconds": 1, "commands": [{"do": "go", "to": "Goal"}]})
