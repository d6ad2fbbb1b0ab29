"""Our own gait, spoilt in known ways, comes back planted and hardly changed."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from humans_addon.engine import HumansError, World, animate, standard_body
from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, length
from humans_addon.engine.motion.editing import sampled
from humans_addon.engine.repair import Footfall, read_touches, repair
from humans_addon.engine.repair.terrain import down_of
from humans_addon.engine.repair.transfer import transferred

BODY = standard_body()
FPS = 30


@cache
def gait(do="walk", speed=1.3, seconds=4):
    return animate(BODY, {"seconds": seconds, "moving": True, "commands": [{"do": do, "speed": speed}]})


@cache
def standing():
    return animate(BODY, {"seconds": 3, "idle": "hold", "commands": []})


def clip_of(motion, **changes):
    return replace(Clip.of(replace(motion, **changes)), contacts=())


def cycle(do, speed):
    """One stride on the spot, which ends on its first pose."""
    landings = [each.start for each in gait(do, speed).contacts if each.limb == "foot.L"]
    period = landings[2] - landings[1]
    steps = round(period * FPS)
    job = {"seconds": 4, "fps": steps / period, "moving": True, "commands": [{"do": do, "speed": speed}]}
    motion = sampled(animate(BODY, job), np.arange(steps + 1) + steps + 5)
    local = motion.local.copy()
    local[-1] = local[0]
    return replace(
        clip_of(motion, pelvis=motion.pelvis - motion.travel, local=local), fps=FPS
    ), speed * period * FPS / steps


def assert_planted(motion, world=None, within=10):
    figures = quality_figures(motion, world=world)
    assert figures["slide_mm"] < 1
    assert figures["twist_deg"] < 2
    assert figures["sink_mm"] < within
    assert figures["hover_mm"] < within
    return figures


@pytest.mark.parametrize(("do", "speed", "stance"), [("walk", 1.3, 0.55), ("run", 3.2, 0.25)])
@pytest.mark.parametrize("spoil", [[1.08, 1, 1], [0.92, 1, 1], [1, 1, 0.985], [1, 1, 1.015]])
def test_sliding_sinking_and_hovering_feet_are_planted_with_little_change(do, speed, stance, spoil):
    source = clip_of(gait(do, speed), pelvis=gait(do, speed).pelvis * spoil)
    done = repair(source)
    assert assert_planted(done.motion)["stance"] > stance
    changes = quaternion.apart(gait(do, speed).local, done.motion.local)
    toes = [BODY.index("toe", side) for side in "LR"]
    assert np.degrees(np.sqrt((np.delete(changes, toes, 1) ** 2).mean(0))).max() < 3
    assert length(done.motion.pelvis - source.positions[:, 0]).max() < 0.03


def test_a_sound_clip_stays_as_it_is_and_its_contacts_are_found():
    done = repair(clip_of(gait()))
    assert done.degrees < 1
    assert done.hips < 0.006
    for found, true in zip(done.motion.contacts[2:-2], gait().contacts[2:], strict=False):
        assert (found.limb, found.start, found.end) == (
            true.limb,
            pytest.approx(true.start, abs=0.07),
            pytest.approx(true.end, abs=0.07),
        )


def test_jitter_and_a_spike_are_taken_out():
    noise = np.random.default_rng(0).normal(0, np.radians(0.8), (*gait().local.shape[:2], 3))
    arm = BODY.index("upper_arm", "L")
    noise[50, arm, 1] += np.radians(25)
    done = repair(clip_of(gait(), local=quaternion.multiply(gait().local, quaternion.from_vector(noise))))
    assert np.degrees(quaternion.apart(done.motion.local[:, arm], gait().local[:, arm])).max() < 2.5
    assert assert_planted(done.motion)["accel"]["head"] < 10


def test_a_knee_that_snaps_straight_is_eased():
    local = gait().local.copy()
    knee = BODY.index("shin", "L")
    frame = 30 + int(local[30:60, knee, 2].argmin())
    local[frame - 1 : frame + 2, knee] = quaternion.IDENTITY
    knees = Clip.of(repair(clip_of(gait(), local=local)).motion).bend("thigh", "shin", "foot", "L")
    assert knees[frame - 1 : frame + 2].min() > 2


@pytest.mark.parametrize(("do", "speed"), [("walk", 1.3), ("run", 3.2)])
def test_a_loop_on_the_spot_travels_and_stays_a_loop(do, speed):
    source, implied = cycle(do, speed)
    done = repair(source)
    motion = done.motion
    assert (done.is_loop, len(motion.times)) == (True, len(source))
    assert done.speed == pytest.approx(implied, rel=0.03)
    assert motion.pelvis[-1] - motion.pelvis[0] == pytest.approx([done.speed * motion.times[-1], 0, 0], abs=0.02)
    assert quaternion.apart(motion.local[0], motion.local[-1]).max() < 1e-6
    longer = repair(source, seconds=4).motion
    assert longer.times[-1] == pytest.approx(4)
    assert_planted(longer)


def test_a_start_and_a_stop_on_the_spot_go_as_far_as_the_feet_do():
    motion = animate(
        BODY, {"commands": [{"do": "walk", "at": 1.5, "distance": 5}, {"do": "stop"}, {"do": "wait", "seconds": 1}]}
    )
    done = repair(clip_of(motion, pelvis=motion.pelvis - motion.travel))
    assert done.motion.pelvis[-1, 0] == pytest.approx(motion.pelvis[-1, 0], rel=0.08)
    assert_planted(done.motion)


def test_a_slide_that_is_meant_survives():
    glide = np.interp(standing().times, (1, 2), (0, 1.2))[:, None] * [1, 0, 0]
    motion = repair(clip_of(standing(), pelvis=standing().pelvis + glide)).motion
    ankle = motion.positions[:, BODY.index("foot", "L")]
    assert ankle[-1, 0] - ankle[0, 0] == pytest.approx(1.2, abs=0.03)
    assert np.ptp(ankle[:, 2]) < 0.012
    assert [each for each in motion.contacts if each.start < 1.5 < each.end] == []


def test_a_flat_foot_that_is_turned_pivots_on_its_ball():
    local = standing().local.copy()
    thigh, foot = BODY.index("thigh", "L"), BODY.index("foot", "L")
    turn = quaternion.about(UP, np.interp(standing().times, (1, 1.6), (0, np.radians(45))))
    local[:, thigh] = quaternion.multiply(turn, local[:, thigh])
    motion = repair(clip_of(standing(), local=local)).motion
    assert np.degrees(np.ptp(quaternion.twist(motion.rotations[:, foot], UP))) == pytest.approx(45, abs=3)
    assert_planted(motion)


def test_the_users_contacts_take_the_place_of_those_found():
    touches = [Footfall(each.limb, each.start, each.end) for each in gait().contacts if not 1 < each.start < 1.8]
    motion = repair(clip_of(gait(), pelvis=gait().pelvis * [1.1, 1, 1]), touches=touches).motion
    assert [each.start for each in motion.contacts] == pytest.approx(
        [max(each.start, 0) for each in touches if each.start < 3.95], abs=0.02
    )
    assert_planted(motion)


@pytest.mark.parametrize(
    "contacts",
    [
        "foot.L",
        [{"limb": "foot.L"}],
        [{"limb": "hand.L", "start": 0, "end": 1}],
        [{"limb": "foot.L", "start": 2, "end": 1}],
    ],
)
def test_contacts_that_make_no_sense_are_refused(contacts):
    with pytest.raises(HumansError, match="contact"):
        read_touches(contacts)


@pytest.mark.parametrize(
    "body", [standard_body(0.5, hips=0.3, spine=1, neck=0), standard_body(1.05, thigh=0.45, spine=5, toes=False)]
)
def test_another_body_takes_the_same_steps_at_its_own_size(body):
    motion = repair(clip_of(gait()), body).motion
    assert motion.pelvis[-1, 0] == pytest.approx(gait().pelvis[-1, 0] * body.size, rel=0.03)
    assert assert_planted(motion)["stance"] > 0.55
    for part in (("head", ""), ("upper_arm", "L"), ("hand", "R")):
        apart = quaternion.apart(motion.rotations[:, body.index(*part)], gait().rotations[:, BODY.index(*part)])
        assert np.degrees(apart).max() < 4


def ground(*profile):
    rows = np.array([[(x, y, z) for y in (-2, 2)] for x, z in profile], float)
    quads = pairwise(rows)
    return World(triangles=np.array([face for (a, b), (c, d) in quads for face in ((a, c, d), (a, d, b))]))


@pytest.mark.parametrize(
    "profile", [[(1, 0), (9, 1.6)], [(1, 0), (9, -1.6)], [(1.5, 0), (1.5, 0.15), (2.4, 0.15), (2.4, 0.3), (9, 0.3)]]
)
def test_a_flat_clip_is_set_down_on_the_ground(profile):
    world = ground((-2, 0), *profile)
    motion = repair(clip_of(gait()), world=world).motion
    assert_planted(motion, world)
    height = np.interp(motion.pelvis[-1, 0], *np.transpose(profile))
    assert motion.pelvis[-1, 2] - gait().pelvis[-1, 2] == pytest.approx(height, abs=0.12)


def test_a_clip_that_walks_off_its_world_and_a_pose_are_refused():
    with pytest.raises(HumansError, match=r"leaves the ground of its world at \(2\.0"):
        repair(clip_of(gait()), world=ground((-2, 0), (2, 0)))
    with pytest.raises(HumansError, match="only a pose"):
        repair(clip_of(sampled(gait(), np.arange(2))))


def test_a_foot_that_lands_on_the_last_frame_can_be_transferred():
    landing = next(each for each in gait().contacts if each.start > 2)
    motion = sampled(gait(), np.arange(np.searchsorted(gait().times, landing.start) + 1))
    moved = transferred(motion, standard_body(0.7), FPS)
    assert moved.pelvis[:, 0] == pytest.approx(motion.pelvis[:, 0] * 0.7 / BODY.leg, abs=0.05)


def test_contacts_that_ended_before_a_cut_leave_its_feet_free_to_swing():
    frames = np.arange(45, 120)
    assert (down_of(sampled(gait(), frames)) == down_of(gait())[:, frames]).all()
