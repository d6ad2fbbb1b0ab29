import math

import numpy as np
import pytest

COMMANDS = {"do": "walk"}, {"do": "stop", "at": 6}


@pytest.fixture(scope="module")
def planned(play):
    return play(*COMMANDS).landings


def footfall(landing):
    return landing.step, landing.limb, landing.time, landing.position, landing.yaw, landing.normal


def assert_only_near_steps_changed(motion, planned, number):
    pairs = zip(motion.landings, planned, strict=True)
    assert all(footfall(new) == footfall(old) for new, old in pairs if abs(old.step - number) > 2)


@pytest.mark.parametrize("number", [1, 6, 12])
@pytest.mark.parametrize("shift", [(0.2, 0, 0), (-0.25, 0.1, 0), (0, -0.12, 0)])
def test_a_moved_footprint_is_landed_on(play, faults, planned, number, shift):
    wanted = np.add(planned[number - 1].position, shift).tolist()
    motion = play(*COMMANDS, footprints=[{"step": number, "position": wanted}])
    landing = motion.landings[number - 1]
    toe = motion.positions[round(60 * landing.time) + 14, motion.body.index("toe", landing.limb[-1])]
    assert landing.reached and math.dist(landing.position, wanted) < 1e-6 and math.dist(toe[:2], wanted[:2]) < 0.001
    assert_only_near_steps_changed(motion, planned, number)
    assert faults(motion) == []


@pytest.mark.parametrize("delay", [-0.15, 0.2])
def test_a_footprint_is_turned_and_retimed(play, faults, planned, delay):
    motion = play(*COMMANDS, footprints=[{"step": 6, "yaw": -35, "time": planned[5].time + delay}])
    landing = motion.landings[5]
    assert (landing.yaw, landing.time) == pytest.approx((math.radians(-35), planned[5].time + delay))
    assert landing.position == pytest.approx(planned[5].position) and faults(motion) == []
    assert_only_near_steps_changed(motion, planned, 6)


def test_a_pinned_neighbour_stays(play, planned):
    moved = {"step": 6, "position": np.add(planned[5].position, (0.1, 0, 0)).tolist()}
    landings = play(*COMMANDS, footprints=[moved, {"step": 7, "position": list(planned[6].position)}]).landings
    assert landings[6].position == pytest.approx(planned[6].position)
    assert landings[4].position != pytest.approx(planned[4].position)


def test_footprints_out_of_reach_or_past_the_last_step_are_named(play, faults):
    motion = play(*COMMANDS, footprints=[{"step": 6, "position": [9, 9, 0]}, {"step": 99, "yaw": 0}])
    assert [landing.step for landing in motion.landings if not landing.reached] == [6]
    assert "6 is out of reach" in motion.notices[0] and "99 is left out" in motion.notices[1]
    assert faults(motion) == []


def test_an_early_footprint_of_a_long_journey_counts(play):
    commands = {"do": "go", "to": [20, 0, 0]}, {"do": "turn", "by": 90}
    wanted = np.add(play(*commands, fps=5).landings[3].position, (0.1, 0, 0)).tolist()
    motion = play(*commands, fps=5, footprints=[{"step": 4, "position": wanted}])
    assert motion.landings[3].position == pytest.approx(wanted)
