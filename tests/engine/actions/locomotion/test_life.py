"""The idle, looks, takes and the leading foot."""

import numpy as np
import pytest

from humans_addon.engine import Command, Job, Stream, animate, standard_body
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.job.file import job_to_dict, parse_job
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD, length, unit
from humans_addon.engine.maths.plane import flattened

BODY = standard_body()
WAIT = {"do": "wait", "seconds": 20}
WALK = {"do": "walk", "seconds": 6}


def at(motion, segment, side=""):
    return motion.positions[:, BODY.index(segment, side)]


def facing(motion, joint, way=FORWARD):
    return np.degrees(np.angle(flattened(quaternion.rotate(motion.rotations[:, joint], way))))


def knee(motion, side):
    thigh, shin, foot = (at(motion, segment, side) for segment in ("thigh", "shin", "foot"))
    return np.degrees(np.arccos((unit(shin - thigh) * unit(foot - shin)).sum(1)))


def steps(motion):
    return np.array([(each.start, each.position[0]) for each in motion.landings])


@pytest.mark.parametrize("seed", range(3))
def test_the_living_idle_stands_on_one_leg_and_then_the_other(play, seed):
    motion = play(WAIT, idle="living", seed=seed, fps=15)
    drop = np.degrees(np.arcsin(unit(at(motion, "thigh", "L") - at(motion, "thigh", "R"))[:, 2]))
    softer = knee(motion, "R") - knee(motion, "L")
    assert drop.max() >= 5 and softer[drop.argmax()] >= 10 and drop.min() <= -5 and softer[drop.argmin()] <= -10
    assert np.abs(facing(motion, BODY.index("head"))).max() > 20 and not motion.landings
    assert quality_figures(motion)["faults"] == []


def test_a_restless_body_resettles_its_free_foot_and_a_stream_agrees(play):
    motion = play(WAIT, idle="restless", fps=30)
    assert 1 <= len(motion.landings) <= 4 and length(motion.travel).max() < 1e-9
    for each in motion.landings:
        toward_left = np.interp(each.start, motion.times, motion.pelvis[:, 1])
        assert (toward_left > 0) == (each.limb == "foot.R")
    figures = quality_figures(motion)
    assert figures["faults"] == [] and figures["unsupported"] <= 0.05
    stream = Stream(BODY, Job((Command("wait", seconds=20),), idle="restless"))
    streamed = np.concatenate([stream.advance(time - stream.time).positions for time in motion.times[::15]])
    assert length(streamed - motion.positions[::15]).max() < 0.001


def test_the_arms_swing_on_as_the_body_stops(play):
    motion = play({"do": "run"}, {"do": "stop", "at": 1, "effort": 1}, moving=True, seconds=4)
    ahead = sum(at(motion, "hand", side) - at(motion, "upper_arm", side) for side in "LR")[:, 0] / 2
    late = motion.times > motion.landings[-1].start - 0.2
    assert ahead[late].max() > ahead[-1] + 0.1


def test_a_look_turns_eyes_head_and_trunk_in_turn_for_as_long_as_its_command(play):
    run = {"do": "run", "seconds": 1.5}
    motion = play(run, run | {"look": [-20, 3, 1.5]}, run, moving=True, gait={"variation": 0})
    plain = play(run, run, run, moving=True, gait={"variation": 0})
    head, chest = BODY.index("head"), BODY.chain("spine")[-1]
    turns = np.degrees(np.angle(flattened(motion.gaze))), *(facing(motion, j) - facing(plain, j) for j in (head, chest))
    eyes_at, head_at, chest_at = (motion.times[np.argmax(turn > 10)] for turn in turns)
    assert 1.5 < eyes_at < head_at < chest_at < 2
    assert facing(motion, head, motion.gaze)[(motion.times > 2.2) & (motion.times < 3)].min() > 130
    assert np.abs(motion.local - plain.local)[(motion.times < 1.5) | (motion.times > 3.7)].max() < 1e-9


def test_a_look_behind_goes_over_the_nearer_shoulder_whichever_way_the_body_faces(play):
    motion = play(
        {"do": "turn", "by": 180}, {"do": "wait", "seconds": 1, "look": [9, 2, 1.5]}, {"do": "wait", "seconds": 0}
    )
    assert facing(motion, BODY.index("head"))[np.searchsorted(motion.times, motion.times[-1] - 0.9)] == pytest.approx(
        65, abs=15
    )


@pytest.mark.parametrize("seed", [0, 1, 2, 41])
def test_two_seeds_differ_in_timing_and_stride_but_not_in_where_they_end(play, seed):
    one, other = (play(WALK, seed=each, fps=5) for each in (seed, seed + 1))
    late, further = np.abs(steps(one)[8] - steps(other)[8])
    assert late > 0.08 and further > 0.1 and abs(one.travel[-1, 0] - other.travel[-1, 0]) < 0.4


@pytest.mark.parametrize("first", [[WALK], [{"do": "turn", "by": -90}], [{"do": "run", "seconds": 1}]])
@pytest.mark.parametrize("lead", ["left", "right"])
def test_lead_picks_the_first_foot(play, first, lead):
    motion = play(*first, lead=lead)
    assert motion.landings[0].limb == f"foot.{lead[0].upper()}" and quality_figures(motion)["faults"] == []


def test_a_moving_start_has_that_foot_too_and_any_goes_by_the_seed(play):
    assert {play(WALK, lead="right", moving=True, seed=seed, fps=1).landings[0].limb for seed in range(4)} == {"foot.R"}
    assert len({play(WALK, lead="any", seed=seed, fps=1).landings[0].limb for seed in range(6)}) == 2


def test_footprints_keep_the_steps_that_they_were_laid_on():
    job = {"seed": 4, "fps": 5, "commands": [WALK]}
    own, first = (steps(animate(BODY, job | take)) for take in ({}, {"take": 0}))
    marked = job | {"footprints": [{"step": 1, "yaw": 10}]}
    assert np.abs(own[8] - first[8]).min() > 0.05
    assert steps(animate(BODY, job_to_dict(parse_job(marked))))[5:] == pytest.approx(own[5:])
    assert steps(animate(BODY, marked | {"version": 1}))[5:] == pytest.approx(first[5:])
