"""Times run from the command, and are the worst over a stride."""

import numpy as np
import pytest

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD
from humans_addon.engine.maths.plane import flattened
from scripts.random_streams import broken_limits, played

BODY = standard_body()
PHASES = 1.0, 1.25, 1.5
RUN = {"do": "run", "speed": 3.4}


def velocity(motion):
    return np.gradient(flattened(motion.travel), motion.times)


def at(motion, segment, side):
    return motion.positions[:, BODY.index(segment, side)]


def lean(motion):
    trunk = sum(at(motion, "upper_arm", side) - at(motion, "thigh", side) for side in "LR")
    return np.degrees(np.arctan2(trunk[:, 0], trunk[:, 2]))


def swing(motion, upper, lower):
    way = at(motion, lower, "L") - at(motion, upper, "L")
    return np.degrees(np.arctan2(way[:, 0], -way[:, 2]))


def facing(motion, joint):
    return np.degrees(np.angle(flattened(quaternion.rotate(motion.rotations[:, joint], FORWARD))))


def assert_sound(motion, unsupported=0.12):
    figures = quality_figures(motion)
    assert figures["faults"] == [] and figures["unsupported"] <= unsupported


def test_an_all_out_start_leans_and_drives_its_arms(play):
    motion = play(RUN | {"at": 0.5}, seconds=3, effort=1)
    early = motion.times < 1.8
    assert velocity(motion).real[early].max() >= 3 and lean(motion)[early].max() >= 25
    assert np.ptp(swing(motion, "upper_arm", "forearm")[early]) >= 80
    assert_sound(motion)


@pytest.mark.parametrize("time", PHASES)
@pytest.mark.parametrize(("speed", "seconds", "metres"), [(3.4, 1.5, 2.5), (7, 2.2, 8)])
def test_an_all_out_stop_sits_back_on_a_leg_planted_ahead(play, time, speed, seconds, metres):
    motion = play(RUN | {"speed": speed}, {"do": "stop", "at": time, "effort": 1}, moving=True)
    assert motion.landings[-1].start - time <= seconds
    assert motion.travel[-1, 0] - np.interp(time, motion.times, motion.travel[:, 0]) <= metres
    ahead = max(each.position[0] - np.interp(each.start, motion.times, motion.pelvis[:, 0]) for each in motion.landings)
    steady = motion.landings[0].position[0] - np.interp(motion.landings[0].start, motion.times, motion.pelvis[:, 0])
    assert ahead > steady + 0.1 and motion.pelvis[:, 2].min() < motion.pelvis[-1, 2] - 0.1
    assert_sound(motion)


@pytest.mark.parametrize("time", PHASES)
def test_a_cut_comes_off_the_outside_foot(play, time):
    motion = play(RUN, {"do": "turn", "at": time, "by": 90}, moving=True, seconds=4, effort=1)
    way = velocity(motion)[np.searchsorted(motion.times, time + 1.1)]
    assert abs(way - 3.4j) <= 0.1 * abs(3.4 - 3.4j)
    frames = np.searchsorted(motion.times, [each.start for each in motion.landings])
    places = np.array([complex(*each.position[:2]) for each in motion.landings])
    to_the_right = -((places - flattened(motion.pelvis[frames])) * np.exp(-1j * motion.heading[frames])).imag
    assert motion.landings[to_the_right.argmax()].limb == "foot.R" and to_the_right.max() > 0.2
    assert_sound(motion)


@pytest.mark.parametrize("time", PHASES)
def test_a_pivot_is_soon_back_at_speed(play, time):
    motion = play(RUN, {"do": "turn", "at": time, "by": 180}, moving=True, seconds=5, effort=1)
    assert velocity(motion).real[motion.times > time + 2.3].max() <= -0.9 * 3.4
    assert_sound(motion)


@pytest.mark.parametrize(("direction", "speed"), [(90, 2.3), (-90, 2.3), (180, 2.6)])
def test_effort_raises_the_top_speeds(play, direction, speed):
    command = {"do": "run", "direction": direction, "speed": speed, "seconds": 3}
    motion, ordinary = play(command, effort=1), play(command)
    assert np.abs(velocity(motion)).max() == pytest.approx(speed, rel=0.01) and not motion.notices
    assert "More effort" in ordinary.notices[0] and np.abs(velocity(ordinary)).max() < 0.85 * speed
    assert_sound(motion)


def test_a_strafe_turns_the_hips_and_crosses_the_feet_while_the_chest_faces(play):
    motion = play({"do": "run", "direction": 90, "speed": 2.3}, moving=True, seconds=3, effort=1)
    hips, chest, head = (facing(motion, joint).mean() for joint in (0, BODY.chain("spine")[-1], BODY.index("head")))
    assert 40 < hips < 60 and abs(chest) < 20 and abs(head) < 5
    assert (at(motion, "foot", "R") - at(motion, "foot", "L"))[:, 1].max() > 0.3


def test_top_speed_has_a_sprinters_knee(play):
    jog, sprint = (play(RUN | {"speed": speed}, moving=True, seconds=2) for speed in (3.4, 7.5))
    assert swing(sprint, "thigh", "shin").max() > 70 > 50 > swing(jog, "thigh", "shin").max()
    assert lean(sprint).mean() > lean(jog).mean() + 3


def test_effort_holds_from_its_command_on_and_outlasts_a_style(play):
    def seconds(effort):
        commands = {"do": "wait", "seconds": 1, "effort": effort}, RUN | {"distance": 10, "style": "brisk"}
        return play(*commands, {"do": "go", "to": [0, 0, 0]}).times[-1]

    assert seconds(0) > seconds(0.5) + 1 > seconds(1) + 3


@pytest.mark.parametrize(
    "commands",
    [
        [RUN | {"seconds": 3}, {"do": "turn", "by": 90}, RUN | {"seconds": 1}],
        [RUN | {"speed": 7, "seconds": 5}],
        [{"do": "run", "direction": 90, "seconds": 3}],
    ],
)
def test_an_ordinary_runner_leans_as_the_acceleration_demands(play, commands):
    assert_sound(play(*commands), 0.1)


@pytest.mark.parametrize("number", [29, 30, 80, 309, 466, 503, 612, 640])
def test_interrupted_starts_turns_and_stops_keep_the_limits(number):
    assert broken_limits(played(number, 240)) == {}


@pytest.mark.parametrize("time", np.arange(0.62, 0.72, 0.016))
def test_a_stop_may_come_while_a_turning_body_leans_to_run(play, time):
    commands = {"do": "turn", "at": 0.2, "by": 150}, RUN | {"at": 0.6}, {"do": "stop", "at": time}
    assert not velocity(play(*commands, effort=1))[-1]
