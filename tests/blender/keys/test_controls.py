"""Rigs whose controls are found by experiment: hand-made ones, built here on the mannequin, and other people's."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Vector

import humans_addon
from humans_addon import api
from humans_addon.engine.maths.arrays import length

TOUR = {"seconds": 4, "commands": [{"do": "walk"}, {"at": 1, "do": "turn", "by": 90}, {"at": 2, "do": "run"}]}
LIMBS = [
    (f"{kind}.{side[0]}", [f"mixamorig:{side}{name}" for name in names])
    for kind, names in (("leg", ("UpLeg", "Leg", "Foot")), ("arm", ("Arm", "ForeArm", "Hand")))
    for side in ("Left", "Right")
]
LEFT_FOOT = "mixamorig:LeftFoot"


def twin(bones, name, of, parent):
    bone = bones.new(name)
    bone.head, bone.tail, bone.roll = bones[of].head, bones[of].tail, bones[of].roll
    bone.parent, bone.use_deform = parent, False
    return bone


def follow(rig, bone, kind, target, **settings):
    constraint = rig.pose.bones[bone].constraints.new(kind)
    constraint.target, constraint.subtarget = rig, target
    for name, value in settings.items():
        setattr(constraint, name, value)
    return constraint


def add_ik(rig, tools, limb, chain, poles):
    """As tutorials do it. The pole's angle is the one that leaves the limb at rest."""
    with tools.editing(rig) as bones:
        away = Vector((0, -1 if "leg" in limb else 1, 0))
        bones[chain[1]].head += 0.01 * away
        twin(bones, f"goal {limb}", chain[2], None)
        pole = twin(bones, f"pole {limb}", chain[1], None)
        pole.translate(0.5 * away)
    solver = follow(rig, chain[1], "IK", f"goal {limb}", chain_count=2)
    follow(rig, chain[2], "COPY_ROTATION", f"goal {limb}")
    if poles:
        solver.pole_target, solver.pole_subtarget = rig, f"pole {limb}"

        def turned(angle):
            solver.pole_angle, upper = angle, rig.pose.bones[chain[0]]
            bpy.context.view_layer.update()
            return (upper.x_axis - upper.bone.matrix_local.col[0].xyz).length

        solver.pole_angle = min(np.radians([0, 90, 180, -90]), key=turned)


def ik_with_poles(rig, tools):
    for limb, chain in LIMBS:
        add_ik(rig, tools, limb, chain, True)


def ik_without_poles(rig, tools):
    for limb, chain in LIMBS:
        add_ik(rig, tools, limb, chain, False)


def switched(rig, tools):
    """An FK chain and an IK chain for each limb, and a property that blends them."""
    for limb, chain in LIMBS:
        with tools.editing(rig) as bones:
            for kind in ("fk", "ik"):
                parent = bones[chain[0]].parent
                for place, name in enumerate(chain):
                    parent = twin(bones, f"{kind}{place} {limb}", name, parent)
        add_ik(rig, tools, limb, [f"ik{place} {limb}" for place in range(3)], True)
        rig.pose.bones[f"goal {limb}"]["blend"] = 0.5
        for place, name in enumerate(chain):
            follow(rig, name, "COPY_ROTATION", f"fk{place} {limb}")
            driver = follow(rig, name, "COPY_ROTATION", f"ik{place} {limb}").driver_add("influence").driver
            driver.type, target = "AVERAGE", driver.variables.new().targets[0]
            target.id, target.data_path = rig, f'pose.bones["goal {limb}"]["blend"]'
        with tools.editing(rig) as bones:
            bones[chain[1]].head = bones[f"fk1 {limb}"].head = bones[f"ik1 {limb}"].head
            bones[f"fk0 {limb}"].tail = bones[f"ik0 {limb}"].tail = bones[chain[0]].tail = bones[chain[1]].head


def unchained(rig, tools):
    """No deforming bone has a parent: each copies a control."""
    names = [bone.name for bone in rig.data.bones]
    controls = {name: f"c_{count}" for count, name in enumerate(names)}
    with tools.editing(rig) as bones:
        for name in names:
            parent = bones[name].parent
            twin(bones, controls[name], name, parent and bones[controls[parent.name]])
        for name in names:
            bones[name].parent = None
    for name in names:
        follow(rig, name, "COPY_TRANSFORMS", controls[name])
    for limb, chain in LIMBS[:2]:
        add_ik(rig, tools, limb, [controls[name] for name in chain], True)
    with tools.editing(rig) as bones:
        for name in names:
            bones[name].head, bones[name].tail = bones[controls[name]].head, bones[controls[name]].tail


@pytest.mark.parametrize("build", [ik_with_poles, ik_without_poles, switched, unchained])
def test_a_hand_made_rig_is_keyed_on_its_controls_which_then_work(mannequin, tools, build):
    build(mannequin, tools)
    baked = api.bake(mannequin, TOUR)
    assert not baked.notices
    tools.assert_plays(baked)
    assert_moves_the_foot(mannequin, tools, "goal leg.L", LEFT_FOOT)


def assert_moves_the_foot(rig, tools, control, foot):
    before, control = tools.play(rig, [foot], [40])[0, 0, :3, 3], rig.pose.bones[control]
    rise = 0.03 * (rig.matrix_world @ control.head - rig.matrix_world.translation).length + 0.02
    control.matrix = (
        type(control.matrix).Translation(rig.matrix_world.inverted().to_3x3() @ Vector((0, 0, rise))) @ control.matrix
    )
    control.keyframe_insert("location", frame=40)
    assert tools.play(rig, [foot], [40])[0, 0, :3, 3] - before == pytest.approx([0, 0, rise], abs=0.05 * rise)


def test_arms_are_keyed_in_fk_or_in_ik_and_an_old_action_keeps_its_switch(mannequin, tools):
    switched(mannequin, tools)
    goal = mannequin.pose.bones["goal arm.L"]
    goal.location.x = 0.1
    goal.keyframe_insert("location", frame=1)
    own, before = mannequin.animation_data.action, tools.play(mannequin, ["mixamorig:LeftHand"], [9])
    for arms, blend, control in (("fk", 0, "fk1 arm.L"), ("ik", 1, "goal arm.L")):
        baked = api.bake(mannequin, TOUR | {"arms": arms})
        tools.assert_plays(baked)
        assert goal["blend"] == blend and control in tools.keyed_bones(baked.action)
    mannequin.animation_data.action = own
    assert length(tools.play(mannequin, ["mixamorig:LeftHand"], [9]) - before).max() < 1e-4


def test_the_panel_shows_the_controls_and_a_correction_is_baked_and_saved(mannequin, tools, tmp_path, request):
    humans_addon.register()
    request.addfinalizer(humans_addon.unregister)
    switched(mannequin, tools)
    with tools.editing(mannequin) as bones:
        bones["goal leg.L"].parent = twin(bones, "boot", "goal leg.L", None)
    bpy.ops.humans.find_controls()
    shown = mannequin.humans_bones
    assert (shown.control_foot_ik_R_0, shown.control_knee_pole_R_0) == ("goal leg.R", "pole leg.R")
    (other,) = {"boot", "goal leg.L"} - {shown.control_foot_ik_L_0}
    shown.control_foot_ik_L_0 = other
    bpy.ops.humans.save_mapping(filepath=str(tmp_path / "own.json"))
    saved = json.loads((tmp_path / "own.json").read_text())
    assert (saved["controls"]["foot_ik.L"], saved["switches"]['pose.bones["goal leg.L"]["blend"]']) == (other, 1)
    bpy.ops.humans.detect_bones()
    baked = api.bake(mannequin, TOUR | {"mapping": str(tmp_path / "own.json")})
    tools.assert_plays(baked)
    assert tools.keyed_bones(baked.action) & {"boot", "goal leg.L"} == {other}


@pytest.mark.parametrize(
    ("file", "armature", "needs"),
    [
        ("rigify_rigodotify_lowpoly", None, 4),
        ("rigify_legacy_277", None, 4),
        ("handmade_ikfk_goth_teen", None, 4),
        ("handmade_ik_human", None, 4),
        ("handmade_ik_swordguy", None, 5),
        ("cloudrig_poses", "RIG-Cloud_Human", 5),
    ],
)
def test_other_peoples_rigs_walk_on_their_controls(rigs, tools, file, armature, needs):
    if bpy.app.version[0] < needs:
        pytest.skip(f"the file needs Blender {needs}")
    api.open_character(rigs / f"{file}.blend")
    rig = api.find_armature(armature)
    rig.hide_viewport = False
    baked = api.bake(rig, TOUR)
    assert not [notice for notice in baked.notices if "keyed directly" in notice]
    found = tools.errors(baked)
    if any("The skin tears at 'DEF-forearm" in notice for notice in baked.notices):
        del found["hand.L"], found["hand.R"]
    assert max(found["foot.L"][0], found["foot.R"][0]) < 0.001 and max(miss for miss, _ in found.values()) < 0.08
