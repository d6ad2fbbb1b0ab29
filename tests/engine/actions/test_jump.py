import re
from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import Command, HumansError, Stream, animate, standard_body
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.mass import centre_of_mass
from humans_addon.engine.maths.arrays import length
from humans_addon.engine.motion.editing import sampled
from scripts.example_obstacles import Scene

ADULT = standard_body()
RUN, WALK = {"do": "run", "speed": 3.4}, {"do": "walk", "speed": 1.3}


def jump(*to, **fields):
    return {"do": "jump", **({"to": list(to)} if to else {}), **fields}


def blocks(*spans):
    """Each from one X to another, with its top at a height."""
    scene = Scene()
    for start, end, top in spans:
        scene.box("Block", (start, end), (-3, 3), (-3, top))
    return scene.world(ADULT.placement)[0] if spans else None


def play(*commands, world=None, body=ADULT, **job):
    return animate(body, {"fps": 240, "commands": list(commands)} | job, world)


def stretch(motion):
    return next(each for each in motion.stretches if each.gait == "jump")


def around(motion, seconds=0.45):
    return sampled(
        motion, np.abs(motion.times - np.clip(motion.times, stretch(motion).start, stretch(motion).end)) < seconds
    )


def flight(motion):
    """The frames of the first jump on which nothing is down, with the last one before and the first one after."""
    span = stretch(motion)
    lift = max(each.end for each in motion.contacts if each.start <= span.start + 1e-6 and each.end < span.end)
    land = min(each.start for each in motion.contacts if each.start > lift)
    return np.flatnonzero((motion.times > lift - 1 / 240) & (motion.times < land + 1 / 240))


def knee(motion, side="L"):
    hip, ankle = (motion.positions[:, motion.body.index(joint, side)] for joint in ("thigh", "foot"))
    return np.degrees(2 * np.arccos(np.minimum(length(hip - ankle) / motion.body.leg, 1)))


CASES = {
    "up": ([jump()], ()),
    "far": ([jump(1.9, 0, 0)], ()),
    "aside": ([jump(0, 1, 0)], ()),
    "onto": ([jump(0.9, 0, 0.6)], [(-3, 0.6, 0), (0.6, 3, 0.6)]),
    "off": ([jump(0.9, 0, -0.8)], [(-3, 0.3, 0), (0.3, 3, -0.8)]),
    "over": ([jump(1.3, 0, 0)], [(-3, 3, 0), (0.65, 0.7, 0.3)]),
    "walking": ([WALK, jump()], ()),
    "walking across": ([WALK, jump(5.2, 0, 0)], [(-3, 4, 0), (4.9, 40, 0)]),
    "walking onto": ([WALK, jump(4.5, 0, 0.35)], [(-3, 4, 0), (4, 40, 0.35)]),
    "walking off": ([WALK, jump(4.8, 0, -0.5)], [(-3, 4, 0), (4, 40, -0.5)]),
    "running": ([RUN, jump()], ()),
    "running across": ([RUN, jump(10.2, 0, 0)], [(-3, 8, 0), (9.8, 40, 0)]),
    "running onto": ([RUN, jump(8.7, 0, 0.6)], [(-3, 8, 0), (8, 40, 0.6)]),
    "running off": ([RUN, jump(9.6, 0, -0.6)], [(-3, 8, 0), (8, 40, -0.6)]),
    "running over": ([RUN, jump(9.2, 0, 0)], [(-3, 40, 0), (8, 8.1, 0.45)]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_jump_keeps_the_limits_and_lands_where_it_was_sent(name):
    commands, spans = CASES[name]
    motion = play(*commands, world=(world := blocks(*spans)))
    figures = quality_figures(around(motion), world=world)
    assert figures["faults"] == [] and figures["kink"] < 2 and figures["unsupported"] < 0.12
    assert figures["flight_g"] == pytest.approx([1, 1], abs=0.01)
    if to := commands[-1].get("to"):
        landed = motion.times[flight(motion)[-1]]
        balls = [each.position for each in motion.contacts if abs(each.start - landed) < 0.01]
        assert len(balls) == 3 - len(commands) and length(np.mean(balls, axis=0) - to) < 0.16
    if len(commands) > 1:
        speeds = np.diff(motion.pelvis[motion.times > stretch(motion).start, 0]) * 240
        assert speeds.min() > 0.6 * commands[0]["speed"] or commands[0] is WALK
        assert speeds[-240:].mean() == pytest.approx(commands[0]["speed"], rel=0.03)


@pytest.mark.parametrize(
    "body",
    [
        standard_body(0.75, thigh=0.54, foot=0.19, spine=1, neck=0, toes=False),
        standard_body(1.05, thigh=0.46, hips=0.25, ankle=0.12, foot=0.27, spine=5),
        standard_body(0.4),
    ],
)
def test_other_bodies_jump_too(body):
    for commands in ([jump(body.leg, 0, 0)], [{"do": "run"}, jump()], [{"do": "walk", "style": "heavy"}, jump()]):
        figures = quality_figures(around(play(*commands, body=body)))
        assert figures["faults"] == [] and figures["unsupported"] < 0.12


@pytest.mark.parametrize(("before", "height"), [((), 0.08), ((), 0.45), ((WALK,), 0.15), ((RUN,), 0.35)])
def test_the_height_is_the_rise_of_the_pelvis_in_flight(before, height):
    motion = play(*before, jump(height=height))
    flown = motion.pelvis[flight(motion), 2]
    assert flown.max() - flown[0] == pytest.approx(height, abs=0.015)


def test_a_standing_jump_has_a_countermovement_an_arm_swing_and_a_landing_that_gives():
    motion = play(jump(1, 0, 0), idle="hold")
    first, *_, last = flight(motion)
    assert 0.15 < motion.pelvis[0, 2] - motion.pelvis[:first, 2].min() < 0.4
    hand, shoulder = (motion.positions[:, ADULT.index(joint, "L"), 0] for joint in ("hand", "upper_arm"))
    assert (hand - shoulder)[:first].min() < -0.3 and (hand - shoulder)[first] > 0.25
    assert knee(motion)[last] < 60 and knee(motion)[last:].max() > knee(motion)[last] + 35
    assert np.ptp(np.diff(centre_of_mass(ADULT, motion.positions)[first + 2 : last - 1, 0])) * 240 < 0.01
    assert motion.travel[-1] == pytest.approx((1, 0, 0), abs=1e-6)


@pytest.mark.parametrize("edge", [7.6, 7.9, 8.2, 8.5])
def test_a_runner_adjusts_its_steps_to_leave_from_the_brink(edge):
    motion = play(
        RUN | {"distance": edge}, jump(edge + 2.2, 0, 0), world=blocks((-3, edge, 0), (edge + 1.8, 40, 0)), fps=30
    )
    before = [each.position[0] for each in motion.landings if each.position[0] < edge + 1]
    assert edge - 0.2 < before[-1] < edge - 0.05
    assert np.diff(before[-4:]) == pytest.approx(1.25, rel=0.21)


def test_jumps_chain_at_speed_and_any_command_follows():
    world = blocks((-3, 8, 0), (8, 13, 0.5), (14, 40, 0))
    motion = play(
        RUN, jump(8.7, 0, 0.5), jump(14.9, 0, 0), {"do": "turn", "by": 30}, {"do": "stop"}, jump(), world=world
    )
    assert [each.gait for each in motion.stretches] == ["walk", "jump"] * 3 + ["walk"]
    assert quality_figures(motion, world=world)["faults"] == []
    assert [each.step for each in motion.landings] == list(range(1, len(motion.landings) + 1))


def test_a_gait_that_cannot_leap_stops_to_jump_and_then_goes_on():
    motion = play({"do": "walk", "direction": 90}, jump(), fps=30)
    assert np.diff(motion.travel[-31::30, 1]) > 0.3 and quality_figures(motion)["faults"] == []


def test_a_stream_jumps_as_a_bake_does_and_a_command_in_the_air_waits_for_the_landing():
    commands = [RUN | {"at": 0}, jump(at=3), {"do": "stop", "at": 3.6}]
    baked = play(*commands, fps=20, seconds=7)
    stream, events = Stream(ADULT), []
    for frame, time in enumerate(baked.times):
        now = stream.advance(time - stream.time)
        events += now.events
        assert length(now.positions[0] - baked.positions[frame]).max() < 0.001
        assert all(min(abs(each.start - own.start) for own in baked.contacts) < 1e-3 for each in now.contacts)
        for command in (each for each in commands if abs(each["at"] - time) < 1e-6):
            stream.send(Command(**command))
    assert [(each.kind, each.limb) for each in events] == [(each.kind, each.limb) for each in baked.events]
    stop = next(each.time for each in baked.events if each.kind == "stop")
    assert 3.6 < stretch(baked).end <= stop < stretch(baked).end + 0.05
    unjumped = play(commands[0], fps=20, seconds=3)
    assert length(baked.positions[:61] - unjumped.positions).max() < 0.001


def test_footprints_keep_their_numbers_on_either_side_of_a_jump():
    commands = WALK | {"seconds": 3}, jump(), WALK | {"seconds": 3}
    planned = play(*commands, fps=30).landings
    wanted = {step: np.add(planned[step - 1].position, (0.08, 0, 0)).tolist() for step in (2, 10)}
    motion = play(*commands, fps=30, footprints=[{"step": step, "position": at} for step, at in wanted.items()])
    assert planned[1].time < stretch(motion).start < planned[9].time and motion.notices == ()
    for step, place in wanted.items():
        assert motion.landings[step - 1].position == pytest.approx(place, abs=1e-6)


@pytest.mark.parametrize("before", [(), (WALK,), (RUN,)])
def test_a_jump_that_is_too_long_is_refused_with_a_distance_that_works(before):
    edge = 8 if before else 0.3
    with pytest.raises(HumansError, match=r"is \d\.\d+ m long; .* at most") as caught:
        play(*before, jump(edge + 5, 0, 0), world=blocks((-3, edge, 0), (edge + 4.5, 40, 0)), fps=30)
    distance, most = map(float, re.search(r"is ([\d.]+) m long.* most ([\d.]+) m", str(caught.value)).groups())
    goal = edge + 5 - distance + most
    motion = play(*before, jump(goal, 0, 0), world=blocks((-3, edge, 0), (goal - 0.4, 40, 0)), fps=30)
    assert 1.7 < most < 3.8 and motion.travel[-1, 0] >= goal - 1e-6


@pytest.mark.parametrize(
    ("commands", "spans", "cause"),
    [
        ([jump(height=0.9)], (), r'cannot jump 0.9 m high; give a "height" of at most 0.50 m'),
        ([jump(1, 0, 1)], [(-3, 0.6, 0), (0.6, 3, 1)], "1.00 m up; this body jumps up at most 0.70 m"),
        ([jump(1, 0, -2)], [(-3, 0.3, 0), (0.3, 3, -2)], "2.00 m down"),
        ([jump(1, 0, 0)], [(-3, 0.3, 0)], "where there is no ground"),
        ([jump(1, 0, 0)], [(-3, 0.3, 0), (0.97, 3, 0)], "on an edge"),
        ([jump(1.4, 0, 0)], [(-3, 3, 0), (0.6, 0.7, 1.2)], "does not clear"),
        ([jump(1.4, 0, 0)], [(-3, 3, 0), (0.6, 0.7, 3)], "runs into something"),
        ([RUN, jump(4.2, 0, 0, at=1.9)], [(-3, 40, 0)], "no room to run up"),
        ([jump(1, 0, 0, height=0.2)], (), 'both "height" and "to"'),
    ],
)
def test_what_nobody_could_do_is_refused_for_its_cause(commands, spans, cause):
    with pytest.raises(HumansError, match=cause):
        play(*commands, world=blocks(*spans), fps=30)


def test_a_low_ceiling_is_named():
    scene = Scene()
    scene.floor((-2, 2), 4)
    scene.box("Ceiling", (-2, 2), (-2, 2), (1.9, 2))
    world = scene.world(ADULT.placement)[0]
    with pytest.raises(HumansError, match=r"runs into something at \(.*, 1\.[89]\d\)"):
        play(jump(), world=world)
    assert stretch(play(jump(), world=replace(world, triangles=world.triangles * [1, 1, 1.3])))
