from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.animate import animate
from humans_addon.engine.body.body import Joint
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.job import Command, Job, Target
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD, UP, dot, length, unit
from humans_addon.engine.reach.twist import share_twist
from humans_addon.engine.scene.world import Curve, Track, World
from humans_addon.engine.sequencer import Sequencer

FPS = 120
STAND = Job(commands=(), seconds=3, fps=FPS, idle="hold")
WALK = replace(STAND, commands=(Command("walk", speed=1.0),), seconds=7)
LIMBS = {"hand": ("upper_arm", "forearm", "hand"), "foot": ("thigh", "shin", "foot")}


def at(motion, segment, side=""):
    return motion.positions[:, motion.body.index(segment, side)]


def bend(motion, limb, side):
    root, middle, end = (at(motion, segment, side) for segment in LIMBS[limb])
    return np.degrees(np.arccos(np.clip(dot(unit(middle - root), unit(end - middle)), -1, 1)))


def jolt(motion, *segments, side=""):
    """The greatest angular acceleration, in radians a second squared. A jump of one degree scores 250."""
    turned = motion.rotations[:, [motion.body.index(segment, side) for segment in segments]]
    spin = quaternion.to_vector(quaternion.relative(turned[:-1], turned[1:]))
    return length(np.diff(spin, axis=0)).max() * FPS**2


def sweep(body, limb, **gait):
    """The motion as a target moves steadily from 0.7 to 1.3 lengths of the limb, and how far that is each frame."""
    still = animate(body, replace(STAND, targets=(Target(f"{limb}.L", (9.0, 0.2, -4.0)),)))
    root, middle, end = (at(still, segment, "L")[0] for segment in LIMBS[limb])
    shares = np.linspace(0.7, 1.3, len(still.times))
    points = root + np.outer(shares * (length(middle - root) + length(end - middle)), unit((9.0, 0.2, -4.0) - root))
    job = replace(STAND, targets=(Target(f"{limb}.L", "Bait"),), gait=gait)
    world = World({"Bait": Track(still.times, points)})
    return Sequencer(body, job, world).sample(still.times), shares, points  # it takes settings beyond their range


@pytest.mark.parametrize("stretch", [False, True])
@pytest.mark.parametrize("limb", LIMBS)
def test_nothing_pops_through_full_extension(body, limb, stretch):
    motion, shares, points = sweep(body, limb, bone_stretch=stretch)
    angles = bend(motion, limb, "L")
    assert length(at(motion, limb, "L") - points)[shares < 0.93].max() < 1e-6
    assert np.diff(angles).max() < 1e-3 and 5 < angles[-1] < 20
    assert jolt(motion, *LIMBS[limb], side="L") < 30
    grown = length(at(motion, limb, "L") - at(motion, LIMBS[limb][1], "L"))
    assert grown[-1] / grown[0] == pytest.approx(1.042105 if stretch else 1)


def test_the_sweep_would_pop_with_almost_no_soft_reach(body):
    assert jolt(sweep(body, "hand", soft_reach=0.9999)[0], *LIMBS["hand"], side="L") > 100


@pytest.mark.parametrize("limb", LIMBS)
def test_stretch_that_is_off_is_inert_to_the_bit(body, limb):
    usual, other = (sweep(body, limb, max_stretch=most)[0] for most in (0.042105, 0.0))
    assert usual.bone_stretch is None and usual.local.tobytes() == other.local.tobytes()


def test_the_gait_is_not_softened_so_an_elbow_is_as_authored(body):
    job = replace(WALK, commands=(Command("walk", speed=1.2),), gait={"elbow_bend": 18, "elbow_swing": 8})
    motion = animate(body, job)
    for side in "LR":
        angles = bend(motion, "hand", side)[3 * FPS :]
        assert (angles.min(), np.ptp(angles)) == pytest.approx((18, 8), abs=0.2)
    soft = animate(body, replace(job, gait={**job.gait, "soft_reach": 0.5, "bone_stretch": True}))
    assert soft.bone_stretch is None and soft.local.tobytes() == motion.local.tobytes()


@pytest.mark.parametrize("way", [(1, 0, 0), (0, 0, 1), (0.6, 0.8, 0), (-0.5, -0.6, -0.6), (0, -1, 0)])
def test_a_hand_fades_to_its_target_and_back_without_a_jump(body, way):
    plain = animate(body, STAND)
    point = at(plain, "upper_arm", "R")[0] + 0.42 * body.leg * np.array(way)
    motion = animate(body, replace(STAND, targets=(Target("hand.R", tuple(point), start=1.2, end=1.6, fade=1.0),)))
    held, free = (motion.times >= 1.2) & (motion.times <= 1.6), np.abs(motion.times - 1.4) > 1.2
    assert length(at(motion, "hand", "R")[held] - point).max() < 1e-6
    assert np.array_equal(motion.local[free], plain.local[free])
    assert jolt(motion, *LIMBS["hand"], side="R") < 40


def test_a_foot_on_a_target_is_not_in_contact(body):
    motion = animate(body, replace(STAND, targets=(Target("foot.L", (0.3, 0.1, 0.4), start=1.0, end=2.0),)))
    assert [(each.start, each.end) for each in motion.contacts if each.limb == "foot.L"] == [(0, 0.5), (2.5, 3)]


@pytest.mark.parametrize("to", [None, (0.3, 0.2, 1.1)])
def test_a_carrying_hand_goes_with_the_chest(body, to):
    commands = Command("walk"), Command("turn", by=120, at=2)
    motion = animate(body, replace(WALK, commands=commands, targets=(Target("hand.L", to, carry=True),)))
    chest = body.chain("spine")[-1]
    offset = at(motion, "hand", "L") - motion.positions[:, chest]
    seen = quaternion.rotate(quaternion.inverse(motion.rotations[:, chest]), offset) + body.neutral[chest]
    assert np.ptp(seen, axis=0).max() < 1e-6 and seen[0, 0] > 0.15
    assert to is None or seen[0] == pytest.approx(to)


def test_a_hand_takes_a_rail_on_its_side_slides_along_it_and_lets_go(body):
    y, z = body.neutral[body.index("upper_arm", "R"), 1:] - (0.15, 0.42)
    world = World(curves={"Rail": Curve(np.array([(2.0, y, z), (3.0, y, z), (4.0, y, z + 0.2)]))})
    motion = animate(body, replace(WALK, targets=(Target("hand.R", "Rail"), Target("hand.L", "Rail"))), world)
    plain, x = animate(body, WALK), motion.travel[:, 0]
    palm = ((at(motion, "hand", "R") + at(motion, "middle", "R")) / 2)[(x > 2.2) & (x < 2.6)]
    assert np.abs(palm[:, 1] - y).max() < 0.025 and palm[:, 2] - z == pytest.approx(0.04, abs=0.015)
    assert at(motion, "hand", "L") == pytest.approx(at(plain, "hand", "L"), abs=0.01)
    assert motion.local[(x < 0.5) | (x > 5.3)] == pytest.approx(plain.local[(x < 0.5) | (x > 5.3)])
    assert jolt(motion, *LIMBS["hand"], side="R") < 100


@pytest.mark.parametrize("below", [0.05, -0.1])
def test_a_hand_does_not_dart_round_the_corners_of_a_rail_at_shoulder_height(body, below):
    y, z = body.neutral[body.index("upper_arm", "R"), 1:] - (0.2, below)
    line = np.array(
        [(x, y, z + rise) for x, rise in ((0, -0.1), (2.5, -0.1), (2.8, 0.1), (3.6, 0.1), (3.9, -0.1), (7, -0.1))]
    )
    motion = animate(body, replace(WALK, targets=(Target("hand.R", "Rail"),)), World(curves={"Rail": Curve(line)}))
    hand = at(motion, "hand", "R")[(motion.travel[:, 0] > 1.5) & (motion.travel[:, 0] < 5)]
    assert hand[:, 2].min() > z - 0.1
    assert length(np.diff(hand, 2, axis=0)).max() * FPS**2 < 75  # as much as a knee may on stairs


def test_the_head_looks_at_its_target_and_over_its_shoulder_once_past(body):
    point = np.array([3.0, 1.0, 1.2])
    motion, plain = (animate(body, replace(WALK, targets=aims)) for aims in ((Target("head", tuple(point)),), ()))
    head = body.index("head")
    sight = unit(point - at(motion, "head") - 0.08 * body.leg * UP)
    assert dot(quaternion.rotate(motion.rotations[:, head], FORWARD), sight)[motion.travel[:, 0] < 2].min() > 0.9999
    turn = quaternion.relative(motion.rotations[:, body.chain("spine")[-1]], motion.rotations[:, head])
    assert 60 < np.degrees(quaternion.twist(turn, UP)).max() < 80
    assert np.degrees(quaternion.twist(turn, UP))[-1] > 60 and jolt(motion, "head") < 30
    assert not np.allclose(motion.local[:, body.index("neck")], plain.local[:, body.index("neck")], atol=0.05)
    ahead = motion.travel[:, 0] < 1.5
    assert at(motion, "hand", "L")[ahead] == pytest.approx(at(plain, "hand", "L")[ahead])


@pytest.mark.parametrize("aside", [0.0, 1.0, -1.0])
def test_a_runner_turns_head_and_trunk_to_what_is_behind(body, aside):
    job = {"seconds": 4, "commands": [{"do": "run"}], "targets": [{"limb": "head", "to": [-5, aside, 1.5]}]}
    motion, side = animate(body, job), -1 if aside < 0 else 1
    for joint, least in ((body.index("head"), 100), (body.chain("spine")[-1], 25)):
        assert side * np.degrees(quaternion.twist(motion.rotations[:, joint], UP)).mean() > least


@pytest.mark.parametrize("point", [(2.0, 0.0, 3.0), (2.0, 0.0, 0.0), (-4.0, 0.0, 1.5)])
def test_a_gaze_does_not_snap_as_its_target_passes_overhead_underfoot_or_behind(body, point):
    assert jolt(animate(body, replace(WALK, targets=(Target("head", point),))), "head") < 60


def test_twist_bones_take_their_share():
    plain = standard_body()
    arm, forearm, hand = (plain.index(segment, "L") for segment in LIMBS["hand"])
    extra = Joint("upper_arm_twist", "L", "a", arm, 0.25), Joint("forearm_twist", "L", "b", forearm, 0.5)
    local = np.tile(quaternion.IDENTITY, (1, len(plain.joints) + 2, 1))
    local[0, arm] = quaternion.multiply(quaternion.about(FORWARD, 1.0), quaternion.about(UP, 0.8))
    local[0, hand] = quaternion.about(UP, -1.0)
    share_twist(replace(plain, joints=(*plain.joints, *extra)), local)
    assert quaternion.twist(local[0, -2:], UP) == pytest.approx([0.25 * 0.8 - 0.8, -0.5])
