import cmath
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humans_addon.engine import Command, HumansError, Job, Stream, animate, standard_body
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.maths.arrays import length
from humans_addon.engine.sequencer import Sequencer

TOUR = [
    {"do": "walk", "at": 0.3},
    {"do": "turn", "at": 2, "by": 70},
    {"do": "run", "at": 3.1, "style": "tired"},
    {"do": "stop", "at": 5.05},
    {"do": "go", "at": 5.6, "to": [2, 9, 0]},
    {"do": "walk", "at": 7.4, "direction": 180},
]


def test_the_frame_rate_only_samples_the_motion(play):
    slow, medium, fast = (play(*TOUR, seconds=9, fps=fps, idle="living").positions for fps in (24, 60, 240))
    assert np.abs(fast[::10] - slow).max() < 1e-9 and np.abs(fast[::4] - medium).max() < 1e-9


def test_another_process_without_blender_gives_the_same_digest_and_another_seed_does_not(play, checkout):
    script = f"""
import sys
sys.modules["bpy"] = None
from humans_addon.engine import animate, parse_job, standard_body
print(animate(standard_body(), parse_job({{"fps": 60, "idle": "hold", "commands": {TOUR}}})).digest)"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=checkout, capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == play(*TOUR).digest != play(*TOUR, seed=1).digest


@pytest.mark.parametrize("count", range(1, len(TOUR)))
def test_a_command_changes_nothing_before_its_time(play, count):
    without, added = (play(*TOUR[:n], seconds=9, fps=120, idle="living") for n in (count, count + 1))
    gaps = length(added.positions - without.positions).max(1)
    assert gaps[added.times <= TOUR[count]["at"]].max() < 0.001 < gaps.max()


def test_a_stream_that_is_told_each_command_as_it_comes_agrees_with_the_bake(play):
    baked = play(*TOUR, seconds=9, fps=20, idle="living")
    stream, events = Stream(baked.body), []
    for frame, time in enumerate(baked.times):
        now = stream.advance(time - stream.time)
        events += now.events
        assert length(now.positions[0] - baked.positions[frame]).max() < 0.001
        for command in TOUR:
            if abs(command["at"] - time) < 1e-6:
                stream.send(Command(**{key: value for key, value in command.items() if key != "at"}))
    assert [(event.kind, event.limb) for event in events] == [(event.kind, event.limb) for event in baked.events]


@pytest.mark.parametrize("command", [Command("run", speed=4), Command("go", to=(20, 3, 0))])
def test_a_long_stream_forgets_its_past_and_still_agrees_with_the_bake(command):
    times, (stream, whole) = np.arange(20.0), (Stream(standard_body(), Job((command,))) for _ in range(2))
    streamed = np.concatenate([stream.advance(time - stream.time).positions for time in times])
    assert length(streamed - whole.sample(times).positions).max() < 0.001


def test_a_stream_refuses_the_past():
    stream = Stream(standard_body())
    stream.advance(2)
    with pytest.raises(HumansError, match="in the past"):
        stream.send(Command("walk", at=1))
    with pytest.raises(HumansError, match="only goes forward"):
        stream.advance(-1)
    for times in ([3, 2.5], [1], [], [np.nan]):
        with pytest.raises(HumansError, match="only goes forward"):
            stream.sample(times)


def test_the_engine_checks_what_it_is_given():
    body = standard_body()
    with pytest.raises(HumansError, match=r'"fly".*choose from walk'):
        animate(body, Job((Command("fly"),)))
    with pytest.raises(HumansError, match='did you mean "stride"'):
        Stream(body, {"gait": {"strid": 1}})
    with pytest.raises(HumansError, match='needs "to"'):
        Stream(body).send(Command("go"))
    with pytest.raises(HumansError, match="NaN"):
        Stream(body).send(Command("walk", at=np.nan))


def test_a_beat_makes_the_gait_repeat():
    job = Job((Command("run", direction=45),), moving=True, gait={"variation": 0})
    motion = Sequencer(standard_body(), job, beat=(0.4, 0.35)).sample(np.arange(240) / 60)
    assert np.abs(motion.local[60:-48] - motion.local[108:]).max() < 1e-6
    assert motion.phase[12] == pytest.approx(0.25) and motion.running.min() == pytest.approx(1)


def between(low, high):
    return st.integers(0, 100).map(lambda step: round(low + (high - low) * step / 100, 3))


directions = st.sampled_from([0, 0, 0, 90, 180]) | between(-180, 180)
moves = st.one_of(
    st.fixed_dictionaries({"do": st.just("walk"), "speed": between(0.3, 2), "direction": directions}),
    st.fixed_dictionaries({"do": st.just("run"), "speed": between(2, 7), "direction": directions}),
    st.fixed_dictionaries({"do": st.just("turn"), "by": between(-200, 200)}),
    st.just({"do": "stop"}),
)
efforts = st.fixed_dictionaries({}, optional={"effort": st.sampled_from([0, 0.5, 1]) | between(0, 1)})
commands = st.builds(dict.__or__, moves, efforts)
bodies = st.builds(
    standard_body,
    leg=between(0.75, 1.05),
    thigh=between(0.46, 0.55),
    hips=between(0.16, 0.26),
    ankle=between(0.07, 0.13),
    foot=between(0.18, 0.27),
    spine=st.integers(1, 6),
    neck=st.integers(0, 2),
    toes=st.booleans(),
)


# For a longer search: STREAMS=1000 scripts/test -k any_commands
@settings(max_examples=int(os.environ.get("STREAMS", 25)), derandomize=True, deadline=None, database=None)
@given(bodies, st.lists(st.tuples(between(0.05, 0.3) | between(0.3, 3), commands), min_size=2, max_size=7))
def test_any_commands_on_any_body_keep_the_limits(play, faults, body, timed):
    times = np.cumsum([gap for gap, _ in timed]).tolist()
    stream = [command | {"at": at} for at, (_, command) in zip([0.2, *times], timed, strict=False) if at >= 0.2]
    assert faults(play(*stream, {"do": "stop", "at": max(times[-1], 0.2)}, body=body, fps=240)) == []


def test_a_stick_that_is_read_on_every_frame_steers_it():
    stream, frames = Stream(standard_body()), []
    for frame in range(390):
        stick = cmath.rect(min(0.8 + frame / 60, 3.0), min(frame / 150, 1.2)) * (frame < 270)
        stream.send(Command("move", velocity=(stick.real, stick.imag)))
        frames.append(stream.advance(1 / 30))
    travel = np.concatenate([each.travel for each in frames])
    assert complex(*(travel[269] - travel[268])[:2]) * 30 == pytest.approx(cmath.rect(3.0, 1.2), abs=0.05)
    assert frames[269].heading[0] == pytest.approx(1.2, abs=0.01) and frames[269].running[0] > 0.99
    assert travel[-1] == pytest.approx(travel[-5], abs=1e-12) and not frames[-1].notices


def test_a_steered_stream_that_spreads_its_work_agrees_with_the_bake_and_keeps_its_weight():
    sticks = [cmath.rect(2.2 + np.sin(frame / 70), 1.2 * np.sin(frame / 110)) for frame in range(240)]
    moves = [Command("move", at=frame / 60, velocity=(each.real, each.imag)) for frame, each in enumerate(sticks)]
    baked = animate(standard_body(), Job(tuple(moves), seconds=6, fps=60))
    stream = Stream(baked.body)
    for frame, wanted in enumerate(baked.positions[1:]):
        for move in moves[frame : frame + 1]:
            stream.send(move)
        assert length(stream.advance(1 / 60).positions[0] - wanted).max() < 0.001
    assert quality_figures(baked)["unsupported"] < 0.1


def test_a_move_with_a_face_strafes():
    move = Command("move", velocity=(0.0, 0.5), face=(500.0, 0.0, 0.0))
    motion = animate(standard_body(), Job((move,), seconds=4))
    assert (motion.travel[-1] - motion.travel[-31])[:2] == pytest.approx((0, 0.5), abs=0.02)
    assert abs(motion.heading[-1]) < 0.02 and not quality_figures(motion)["faults"]
