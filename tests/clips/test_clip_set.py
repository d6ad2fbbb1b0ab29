"""The clips as the engine makes them."""

from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.clips.catalogue import ACTIONS, CLIPS, DIRECTIONS, chosen, made
from humans_addon.engine.clips.editing import in_place
from humans_addon.engine.clips.maker import Maker
from humans_addon.engine.errors import HumansError
from humans_addon.engine.job.job import Job
from humans_addon.engine.maths import quaternion

pytestmark = pytest.mark.once

FPS = 60


@pytest.fixture(scope="module")
def clips():
    maker = Maker(standard_body(), Job(), FPS)
    return {name: recipe(maker) for name, recipe in CLIPS.items() if name not in ACTIONS}


def seen(motion, frame):
    """Every joint on one frame, from the root."""
    return in_place(motion).positions[frame]


def velocity(motion, frame):
    """From this frame to the next, along the root's axes."""
    back = quaternion.about(np.array([0.0, 0.0, 1.0]), -motion.heading[frame : frame + 2 or None].mean())
    return quaternion.rotate(back, motion.positions[frame + 1] - motion.positions[frame]) * FPS


def hardest_change(motion):
    return np.linalg.norm(np.diff(motion.positions, 2, axis=0), axis=-1).max() * FPS


def test_loops_close_in_pose_and_have_no_seam(clips):
    for name, clip in clips.items():
        if clip.loop:
            motion = clip.motion
            assert np.abs(seen(motion, 0) - seen(motion, -1)).max() < 1e-7, name
            seam = np.linalg.norm(velocity(motion, 0) - velocity(motion, -2), axis=-1).max()
            assert seam <= 1.2 * hardest_change(motion) + 1e-6, name


def test_transitions_meet_their_loops(clips):
    for name, clip in clips.items():
        if not clip.loop:
            before, frame, after = clips[clip.leaves[0]].motion, clip.leaves[1], clips[clip.joins].motion
            assert np.abs(seen(clip.motion, 0) - seen(before, frame)).max() < 1e-7, name
            assert np.abs(seen(clip.motion, -1) - seen(after, 0)).max() < 1e-7, name
            assert np.abs(velocity(clip.motion, 0) - velocity(before, frame)).max() < 0.02, name
            assert np.abs(velocity(clip.motion, -2) - velocity(after, -2)).max() < 0.02, name


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_gaits_loops_share_their_contacts_and_go_their_way(clips, gait):
    def footfall(motion):
        return sorted((each.limb, each.start, each.end) for each in motion.contacts if each.end - each.start > 0.002)

    ahead = clips[f"{gait}_forward"].motion
    for way in (*DIRECTIONS, "arc_left", "arc_right"):
        motion = clips[f"{gait}_{way}"].motion
        assert len(motion.times) == len(ahead.times)
        assert np.allclose([each[1:] for each in footfall(motion)], [each[1:] for each in footfall(ahead)], atol=0.002)
    for way, degrees in DIRECTIONS.items():
        x, y, _ = clips[f"{gait}_{way}"].motion.travel[-1]
        assert abs(np.angle((x + 1j * y) / np.exp(1j * np.radians(degrees)))) < 1e-3
    assert clips[f"{gait}_arc_left"].motion.heading[-1] > 0.2 > -0.2 > clips[f"{gait}_arc_right"].motion.heading[-1]


def test_turns_are_exact_and_the_crouch_is_low(clips):
    angles = {"turn_left_90": 90, "turn_right_180": -180, "run_pivot_left": 180, "walk_pivot_right": -180}
    assert {name: round(np.degrees(clips[name].motion.heading[-1]), 6) for name in angles} == angles
    assert clips["crouch_walk_forward"].motion.pelvis[:, 2].max() < clips["idle"].motion.pelvis[0, 2] - 0.12


def test_a_flat_foot_stays_on_its_contact_in_every_clip(clips):
    checked = 0
    for name, clip in clips.items():
        motion = clip.motion
        for contact in motion.contacts:
            toe = motion.body.index("toe", contact.limb[-1])
            flat = np.abs(motion.rotations[:, toe, 1:3]).max(1) < 1e-3
            down = flat & (motion.times >= contact.start) & (motion.times <= contact.end)
            assert np.abs(motion.positions[down, toe, :2] - contact.position[:2]).max(initial=0) < 1e-3, name
            checked += down.any()
    assert checked > 2 * len(clips)


def test_a_limp_on_short_legs_still_closes_at_the_speed_asked_for():
    maker = Maker(standard_body(0.45), Job(style="limp"), 24, {"walk": 0.6})
    loop, stop = CLIPS["walk_forward"](maker).motion, CLIPS["walk_stop_right"](maker)
    assert loop.travel[-1, 0] / loop.times[-1] == pytest.approx(0.6, rel=0.01)
    assert np.abs(seen(loop, 0) - seen(loop, -1)).max() < 1e-7
    assert np.abs(seen(stop.motion, 0) - seen(loop, stop.leaves[1])).max() < 1e-7


def test_a_speed_applies_in_every_direction():
    maker = Maker(standard_body(), Job(effort=1.0), 30, {"run": 2.3})
    speeds = [CLIPS[f"run_{way}"](maker).speed for way in ("forward", "left", "backward_right")]
    assert speeds == pytest.approx([2.3] * 3, rel=0.01)


def test_with_full_effort_a_player_is_soon_under_way():
    maker = Maker(standard_body(), Job(effort=1.0), FPS)
    start, jump = (CLIPS[name](maker) for name in ("walk_start", "jump"))
    assert start.motion.times[-1] < 1.6 and jump.take_off < 0.6
    assert np.abs(np.diff(jump.motion.pelvis[:, 2], 2)).max() * FPS**2 < 45


def test_feet_without_toes_stay_put_as_a_mantle_comes_to_a_stand():
    motion = CLIPS["mantle"](Maker(standard_body(toes=False), Job(), 30)).motion
    ankles = motion.positions[-6:, [motion.body.index("foot", side) for side in "LR"]]
    late = motion.times > max(each.start for each in motion.contacts) + 0.15
    assert np.ptp(motion.positions[late][:, motion.body.limb_joints[2:, 2], :2], axis=0).max() < 0.005
    assert ankles[-1, 0, 0] == pytest.approx(ankles[-1, 1, 0], abs=1e-3)


def test_what_a_body_cannot_do_is_left_out_with_a_notice():
    body = standard_body()
    clips, notices = made(Maker(replace(body, height=5.0), Job(), FPS), chosen("idle ladder"), lambda share: None)
    assert list(clips) == ["idle"] and len(notices) == 1 and "lacks ladder_on, ladder_climb, ladder_off" in notices[0]


def test_clips_are_chosen_by_name_group_or_pattern():
    assert chosen("Run-Start, IDLE turn_*_90") == ["idle", "run_start", "turn_left_90", "turn_right_90"]
    assert len(chosen(["walk"])) == 8 and len(chosen("crouch")) == 5 and len(chosen("idles")) == 2
    with pytest.raises(HumansError, match='did you mean "walk_forward"'):
        chosen("walk_forwrd")
