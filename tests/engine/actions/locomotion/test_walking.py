from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD, length

STOP = {"do": "stop", "at": 6}


def speed(motion, start, end):
    first, last = np.searchsorted(motion.times, [start, end])
    return (motion.travel[last] - motion.travel[first]) / (motion.times[last] - motion.times[first])


@pytest.mark.parametrize("leg", [0.78, 1.0])
@pytest.mark.parametrize("asked", [0.3, 1.2, 1.5])
def test_a_walk_holds_its_speed_and_a_walks_limits(play, leg, asked):
    motion = play({"do": "walk", "at": 0.5, "speed": asked}, STOP, body=standard_body(leg), fps=240)
    figures = quality_figures(motion)
    assert speed(motion, 3, 6)[0] == pytest.approx(asked, rel=0.02)
    assert figures["faults"] == []
    assert figures["stance"] >= 0.55 and figures["airborne"] == 0
    assert figures["land_mps"] <= 0.4 and figures["knee_dps"] <= 500
    assert all(figures["accel"][joint] <= most for joint, most in {"pelvis": 10, "knee": 40, "ankle": 60}.items())


@pytest.mark.parametrize("asked", [2, 3.4, 7])
def test_a_run_flies_and_holds_its_speed_and_the_limits(play, asked):
    motion = play({"do": "run", "speed": asked}, {"do": "stop", "at": 7}, fps=240)
    figures = quality_figures(motion)
    assert speed(motion, 5.5, 7)[0] == pytest.approx(asked, rel=0.02)
    assert figures["faults"] == [] and figures["airborne"] > 0.05


def test_a_run_has_peoples_cadence(play):
    landings = play({"do": "run", "speed": 3.4}, seconds=6, moving=True).landings
    assert 60 / np.diff([landing.time for landing in landings]).mean() == pytest.approx(163, rel=0.08)


@pytest.mark.parametrize("do", ["walk", "run"])
@pytest.mark.parametrize("direction", [45, 90, 180, -135])
def test_any_direction_is_taken_without_turning_or_crossing_the_legs(play, faults, do, direction):
    motion = play({"do": do, "direction": direction}, {"do": "stop", "at": 4})
    x, y, _ = speed(motion, 2.5, 4)
    assert np.exp(1j * np.arctan2(y, x)) == pytest.approx(np.exp(1j * np.radians(direction)), abs=1e-6)
    assert not motion.heading.any() and faults(motion) == []


def test_a_speed_beyond_the_body_is_clamped_with_a_notice(play):
    motion = play({"do": "walk", "speed": 3, "direction": 90}, seconds=4)
    assert "cannot walk at 3 m/s in direction 90" in motion.notices[0]
    assert f"{speed(motion, 3, 4)[1]:.2f} m/s" in motion.notices[0]


@pytest.mark.parametrize("do", ["walk", "run"])
@pytest.mark.parametrize("moving", [False, True])
def test_a_distance_is_covered_exactly(play, do, moving):
    assert play({"do": do, "distance": 7}, moving=moving).travel[-1, 0] == pytest.approx(7, abs=0.02)


def test_turns_take_few_steps(play, faults):
    spot = play({"do": "turn", "by": 180})
    assert len(spot.landings) <= 4 and spot.heading[-1] == pytest.approx(np.pi) and faults(spot) == []
    walking = play({"do": "walk"}, {"do": "turn", "at": 3, "by": 90}, STOP)
    turned = np.degrees(np.interp([landing.time for landing in walking.landings], walking.times, walking.heading))
    assert 2 <= ((turned > 5) & (turned < 85)).sum() <= 3


def test_a_runner_slows_for_a_turn(play, faults):
    motion = play({"do": "run", "speed": 5}, {"do": "turn", "at": 4, "by": -150}, seconds=8)
    velocity = length(np.gradient(motion.travel, motion.times, axis=0))
    assert np.abs(velocity * np.gradient(motion.heading, motion.times)).max() < 5 and faults(motion) == []


def test_holding_still_is_exact_and_living_keeps_the_feet_planted(play):
    held, living = play(seconds=20), play(seconds=20, idle="living")
    assert not np.ptp(held.positions, axis=0).any() and held.events == () == living.events
    assert length(np.ptp(living.positions[:, 0], axis=0)) > 0.02
    assert np.ptp(living.positions[:, living.body.index("foot", "L")], axis=0).max() < 1e-9


def test_a_limp_spares_its_leg(play):
    def stances(asymmetry):
        contacts = play({"do": "walk"}, seconds=6, moving=True, gait={"asymmetry": asymmetry}).contacts[2:-2]
        return [np.mean([c.end - c.start for c in contacts if c.limb == limb]) for limb in ("foot.L", "foot.R")]

    assert np.divide(*stances(1)) < 0.9 and np.divide(*stances(-1)) > 1.1


def test_a_style_eases_in_from_its_command(play, faults):
    motion = play({"do": "walk"}, {"do": "walk", "at": 3, "gait": {"crouch": 0.2}}, seconds=6, fps=240)
    before, during, after = (motion.pelvis[round(240 * at) : round(240 * at) + 130, 2].mean() for at in (2, 3.2, 5))
    assert before - after == pytest.approx(0.2, abs=0.04) and after + 0.04 < during < before - 0.04
    assert faults(motion) == []


@pytest.mark.parametrize(("foot", "ankle", "toes"), [(0.092, 0.036, True), (0.086, 0.026, False), (0.15, 0.06, True)])
def test_tiny_feet_take_shorter_steps_and_do_not_lunge(play, faults, foot, ankle, toes):
    usual = play({"do": "walk"}, seconds=6)
    tiny = play({"do": "walk"}, seconds=6, body=standard_body(foot=foot, ankle=ankle, toes=toes))
    bobs = [np.ptp(motion.pelvis[motion.times > 4, 2]) for motion in (usual, tiny)]
    assert bobs[1] < 1.3 * bobs[0] and tiny.landings[8].time < usual.landings[8].time
    assert faults(tiny) == []


def test_toes_that_start_at_the_ankle_stay_flat_on_the_ground_and_hang_in_the_air(play, faults):
    body = standard_body(foot=0.32)
    neutral, toe = body.neutral.copy(), body.index("toe", "L")
    neutral[[toe, body.index("toe", "R")], 0] = 0.05
    motion = play({"do": "run"}, STOP, body=replace(body, neutral=neutral))
    ahead = quaternion.rotate(motion.rotations[:, toe], FORWARD)
    down = np.any(
        [(c.start <= motion.times) & (motion.times <= c.end) for c in motion.contacts if c.limb == "foot.L"], 0
    )
    assert faults(motion) == []
    assert ahead[down, 2].min() > -0.01 and ahead[~down, 2].min() < -0.5
