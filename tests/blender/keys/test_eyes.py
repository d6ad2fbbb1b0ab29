import bpy
import numpy as np
import pytest
from mathutils import Vector

from humans_addon import api

AHEAD = Vector((0, -1, 0))


@pytest.mark.parametrize(
    ("file", "eye"), [("mixamo_xbot.fbx", "mixamorig:LeftEye"), ("rigify_generated_joe.blend", "ORG-eye.L")]
)
def test_the_eyes_are_keyed_only_for_a_look_and_get_there_first(scene, rigs, file, eye):
    api.open_character(rigs / file)
    rig = api.find_armature()

    def bearing(bone, frame):
        bpy.context.scene.frame_set(baked.start_frame + frame)
        turn = (rig.matrix_world @ bone.matrix).to_quaternion() @ (
            rig.matrix_world @ bone.bone.matrix_local
        ).to_quaternion().inverted()
        return np.degrees(AHEAD.xy.angle_signed((turn @ AHEAD).xy)) * -1

    job = {"fps": 30, "idle": "hold", "commands": [{"do": "wait", "seconds": 1, "look": [20, -20, 1.6]}]}
    baked = api.bake(rig, job)
    head = rig.pose.bones[baked.motion.body.joints[baked.motion.body.index("head")].bone]
    assert bearing(rig.pose.bones[eye], 5) > bearing(head, 5) + 15
    assert bearing(rig.pose.bones[eye], 25) == pytest.approx(45, abs=3)
    baked = api.bake(rig, job | {"commands": [{"do": "wait", "seconds": 1}]})
    assert baked.motion.gaze is None and bearing(rig.pose.bones[eye], 5) == pytest.approx(0, abs=1)


def test_a_character_is_looked_in_the_face(mannequin):
    other = api.add_mannequin()
    other.location.y = -1
    bpy.context.view_layer.update()
    plain, looking = (
        api.bake(mannequin, {"idle": "hold", "commands": [{"do": "wait", "seconds": 1} | look]}).motion
        for look in ({}, {"look": other.name})
    )
    assert np.abs(looking.local - plain.local).max() < 0.03
