from contextlib import contextmanager
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from humans_addon.blender.actions.curves import curves
from humans_addon.blender.keys import write_motion
from humans_addon.blender.keys.moves import Poser
from humans_addon.blender.rig.character import read_character
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import LEFT, UP, length
from humans_addon.engine.motion import Motion


def random_motion(body, frames=6, stretch=False):
    """Every joint anywhere within 12 degrees on each axis, but knees hinge from 2 to 120, and twist bones twist."""
    random = np.random.default_rng(1)
    turns = random.uniform(-0.2, 0.2, (frames, len(body.joints), 3))
    turns[:, [joint.segment.endswith("twist") for joint in body.joints]] *= UP
    factors = np.ones((frames, len(body.joints)))
    for side in "LR":
        turns[:, body.index("shin", side)] = np.radians(np.geomspace(2, 120, frames))[:, None] * LEFT
        for segment in ("shin", "foot", "forearm", "hand"):
            factors[:, body.index(segment, side)] = random.uniform(1, 1.04, frames)
    heading, travel = np.linspace(0, 14, frames), np.linspace(0, [3, 1, 0], frames)
    local = quaternion.from_vector(turns)
    local[:, 0] = quaternion.multiply(quaternion.about(UP, heading), local[:, 0])
    pelvis = body.neutral[0] + travel + random.uniform(-0.1, 0.1, (frames, 3))
    return Motion(body, np.arange(frames) / 30, pelvis, local, travel, heading, factors if stretch else None)


def play(armature, names, frames):
    """[frames, bones, 4, 4] in the world."""
    played = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        played.append([armature.matrix_world @ armature.pose.bones[name].matrix for name in names])
    return np.array(played)


def bake(armature, travel="hips", start=1, **options):
    """Bakes a random motion. `miss` is each joint's worst distance from its deforming bone, in metres."""
    character = read_character(armature)
    motion = random_motion(character.body, **options)
    action = write_motion(character, motion, start, 30, travel)
    names = [joint.bone.replace("ORG-", "DEF-") for joint in character.body.joints]
    played = play(armature, names, range(start, start + len(motion.times)))
    miss = length(character.body.placement.from_world(played[..., :3, 3]) - motion.positions).max(0)
    keys = {(c.data_path, c.array_index): [tuple(key.co) for key in c.keyframe_points] for c in curves(action)}
    return SimpleNamespace(
        character=character, body=character.body, motion=motion, action=action, played=played, miss=miss, keys=keys
    )


def errors(baked):
    """For a real bake: how far each joint's deforming bone is from the engine's, in leg lengths and in degrees."""
    body, motion, armature = baked.motion.body, baked.motion, baked.character.armature
    joints = {name: index for name, index in baked.character.real_joints.items() if not body.joints[index].is_detail}
    names = [own if (own := name.replace("ORG-", "DEF-")) in armature.pose.bones else name for name in joints]
    samples, indices = np.arange(0, len(motion.times), 7), list(joints.values())
    played = play(armature, names, (baked.start_frame + samples).tolist())
    misses = length(body.placement.from_world(played[..., :3, 3]) - motion.positions[samples][:, indices]) / body.leg
    poser = Poser(baked.character, motion)
    turns = quaternion.relative(body.placement.rotation, quaternion.of_transform(played))
    found = {}
    for column, (name, index) in enumerate(zip(names, indices, strict=True)):
        wanted = quaternion.multiply(poser.move(index).rotation, poser.rest(name))[samples]
        angle = np.degrees(quaternion.apart(wanted, turns[:, column]).max())
        part = body.joints[index].part
        if name.startswith("DEF-") and part.startswith(("thigh", "upper_arm")):
            angle = 0  # the rig spreads their twist; the knee and the elbow show where they point
        found[part] = np.maximum(found.get(part, 0), (misses[:, column].max(), angle))
    return found


def assert_plays(baked, slack=0.01, degrees=2):
    """Feet are held to a millimetre, and the rest to `slack`."""
    for part, (miss, angle) in errors(baked).items():
        planted = part.startswith(("foot", "toe"))
        assert miss < (0.001 if planted else slack) and angle < (1 if planted else degrees), (part, miss, angle)


def keyed_bones(action):
    """Those that move."""
    return {curve.group.name for curve in curves(action) if len(curve.keyframe_points) > 2 and curve.group}


@contextmanager
def editing(armature):
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    yield armature.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.fixture
def tools():
    return SimpleNamespace(
        bake=bake, play=play, editing=editing, errors=errors, assert_plays=assert_plays, keyed_bones=keyed_bones
    )
