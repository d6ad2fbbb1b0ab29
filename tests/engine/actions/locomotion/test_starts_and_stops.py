import numpy as np
import pytest

from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.maths.arrays import length

WALK = {"do": "walk", "at": 0.5}
BODIES = [standard_body(0.76), standard_body(1.02)]


def landings(motion, after):
    return np.array([landing.time for landing in motion.landings if landing.time > after]) - after


@pytest.mark.parametrize("body", BODIES)
def test_a_start_answers_at_once_and_does_not_sit_down(play, body):
    motion = play(WALK, seconds=2, body=body, fps=120)
    assert motion.times[np.argmax(length(motion.pelvis - motion.pelvis[0]) > 0.005)] <= 0.75
    lift = next(event.time for event in motion.events if event.kind == "lift")
    assert lift <= 0.9 and motion.pelvis[motion.times < lift, 2].min() > motion.pelvis[0, 2] - 0.015


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("held", [0.2, 0.4, 0.6])
def test_a_stop_during_a_start_takes_a_step_and_the_closing_step(play, body, held):
    times = landings(play(WALK, {"do": "stop", "at": 0.5 + held}, body=body), 0.5 + held)
    assert len(times) == 2 and times[-1] <= 1.6


@pytest.mark.parametrize("speed", [0.3, 1.2, 2.0])
def test_a_walk_stops_in_three_landings_at_any_phase(play, speed):
    for at in np.arange(3, 3.6, 0.03):
        times = landings(play({"do": "walk", "speed": speed}, {"do": "stop", "at": at}, fps=5), at)
        assert len(times) <= 3 and times[-1] <= 1.6


def test_a_run_brakes_at_once_in_even_steps_at_any_phase(play, faults):
    for at in np.arange(4, 4.4, 0.05):
        motion = play({"do": "run", "speed": 3.4}, {"do": "stop", "at": at})
        times, places = np.transpose([(landing.time, landing.position[0]) for landing in motion.landings])
        first = np.searchsorted(times, at)
        intervals, steps = np.diff(times)[first - 2 : -2], np.diff(places)
        assert times[-1] - at <= 2.8 and np.abs(intervals[1:] / intervals[:-1] - 1).max() <= 0.1
        assert steps[first - 1 :].max() <= steps[first - 4 : first - 1].max() + 0.03
        assert max(contact.off_plan for contact in motion.contacts) <= 0.03 and faults(motion) == []


def test_a_run_asked_for_in_a_stop_is_answered_by_the_next_step(play):
    commands = {"do": "run", "speed": 3.4}, {"do": "stop", "at": 4}
    stopping, resumed = play(*commands), play(*commands, {"do": "run", "at": 4.8, "speed": 3.4})
    number = sum(event.kind == "lift" and event.time <= 4.8 for event in resumed.events)
    assert resumed.landings[number].position[0] > stopping.landings[number].position[0] + 0.05


def test_the_closing_step_keeps_the_shoulders_level_and_the_body_then_rests(play):
    motion = play(WALK, {"do": "stop", "at": 4}, seconds=8)
    closing = [event.time for event in motion.events if event.limb][-2:]
    left, right = (motion.positions[:, motion.body.index("clavicle", side)] for side in "LR")
    tilt = np.degrees(np.arcsin((left - right)[:, 2] / length(left - right)))
    assert np.abs(tilt[motion.times > closing[0]]).max() <= 0.62
    carried = [motion.body.index(*name.split(".")) for name in ("pelvis", "head", "upper_arm.L", "shin.R")]
    assert np.ptp(motion.positions[motion.times > closing[1] + 0.6][:, carried], axis=0).max() < 0.002
    assert np.ptp(motion.positions[motion.times > closing[1] + 1.1], axis=0).max() < 0.002  # the arms follow through
