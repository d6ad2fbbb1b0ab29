from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.errors import GroundError
from humans_addon.engine.export.report import bake_report
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths import quaternion
from humans_addon.engine.navigation.refusal import NoWayError
from scripts import example_obstacles as examples

LEDGE = {"height": 0.6, "spacing": 1.0}  # a ladder with no rungs


def go(body, scene, *before, after=(), **job):
    world, goal = scene.world(body.placement)
    return animate(
        body, Job((*before, Command("go", to=goal, allow=("crawl", "climb", "swing")), *after), **job), world
    )


def without(scene, *names, beyond=0.0):
    """Less the parts of these names that reach beyond an X, and the holds there."""
    parts = [(name, part) for name, part in scene.parts if name not in names or part[..., 0].max() < beyond]
    return replace(scene, parts=parts, holds=[hold for hold in scene.holds if hold.point[0] < beyond])


def during(motion, gait):
    (stretch,) = (stretch for stretch in motion.stretches if stretch.gait == gait)
    return (motion.times > stretch.start) & (motion.times < stretch.end)


@pytest.mark.parametrize(
    ("name", "gaits"),
    [
        ("room", "walk"),
        ("dead_end", "walk"),
        ("course", "walk crawl walk climb walk swing walk"),
    ],
)
def test_it_gets_there_within_the_limits(crossed, name, gaits):
    motion, world, goal = crossed(name, 240)
    assert [stretch.gait for stretch in motion.stretches] == gaits.split()
    assert motion.travel[-1] == pytest.approx(goal, abs=0.02)
    figures = quality_figures(motion, 0, world)
    assert figures["slide_mm"] < 1 and figures.get("grasp_mm", 0) < 2 and figures["kink"] < 2
    assert figures["legs_mm"] > 50 and figures["arrive_mps"] < 0.01 and figures["knee_dps"] < 800
    assert figures["accel"]["pelvis"] < 30 and figures["accel"]["knee"] < 75 and figures["accel"]["ankle"] < 110


def test_the_course_is_crossed_at_a_persons_pace_with_weight_and_without_standing(crossed, body):
    motion, world, _ = crossed("course", 240)
    assert quality_figures(motion, 0, world)["unsupported"] < 0.1
    seconds = {stretch.gait: stretch.end - stretch.start for stretch in motion.stretches}
    assert seconds["crawl"] < 9.5 and seconds["climb"] < 8 and seconds["swing"] < 7.5
    assert [event.kind for event in motion.events].count("stand") == 1
    places = motion.positions[::60, [0, *body.limb_joints[:, 2]]]
    quickest = np.linalg.norm(np.diff(places, axis=0), axis=2).max(1) * 4
    assert quickest[4:-8].min() > 0.25  # m/s; a body that stands has under 0.1


def test_a_climber_keeps_its_hands_up_and_its_hips_in(crossed, body):
    motion, _, _ = crossed("course", 240)
    hips = motion.positions[:, body.limb_joints[2:, 0]].mean(1)
    midway = during(motion, "climb") & (hips[:, 2] > 1.1) & (hips[:, 2] < 1.5)
    hands, shoulders = (motion.positions[midway][:, body.limb_joints[:2, part], 2] for part in (2, 0))
    assert (hands - shoulders).max(1).min() > 0 and (hands - shoulders).mean() > 0
    assert 8.84 - hips[midway, 0].mean() < 0.45


def test_the_report_lists_hands_knees_and_gaits(crossed):
    motion, _, _ = crossed("course", 240)
    report = bake_report(motion, Job(), ())
    assert {contact["limb"][:-2] for contact in report["contacts"]} == {"foot", "hand", "knee"}
    assert [stretch["start"] for stretch in report["stretches"][1:]] == [s["end"] for s in report["stretches"][:-1]]
    assert [event["kind"] for event in report["events"]].count("go") == 1
    assert [landing["step"] for landing in report["landings"]] == list(range(1, len(report["landings"]) + 1))


def test_fingers_close_on_a_bar_and_lie_flat_on_a_floor(crossed, body):
    motion, _, _ = crossed("course", 240)
    curl = np.degrees(np.linalg.norm(quaternion.to_vector(motion.local[:, body.chain("middle", "L")]), axis=2)).sum(1)
    for gait, low, high in (("crawl", 0, 35), ("swing", 130, 260)):
        frames = [round(120 * (c.start + c.end)) for c in motion.contacts if c.limb == "hand.L"]
        held = curl[[frame for frame in frames if during(motion, gait)[frame]]]
        assert len(held) > 2 and low <= held.min() and held.max() <= high


def test_a_swing_takes_about_half_the_period_of_a_pendulum(crossed):
    motion, _, _ = crossed("course", 240)
    grips = [c for c in motion.contacts if c.limb == "hand.L" and during(motion, "swing")[round(240 * c.start)]]
    reaches = [after.start - before.end for before, after in pairwise(grips)]
    assert np.median(reaches) == pytest.approx(np.pi * np.sqrt(1.1 / 9.81), rel=0.2)


def test_it_ducks_under_a_ceiling_that_it_need_not_crawl_under(crossed, body):
    motion, _, _ = crossed("tunnel", height=1.5)
    assert [stretch.gait for stretch in motion.stretches] == ["walk"]
    head = motion.positions[:, body.index("head")]
    crown = body.height - body.neutral[body.index("head"), 2]
    assert head[(head[:, 0] > 2.4) & (head[:, 0] < 5.1), 2].max() + crown < 1.5
    assert head[-1, 2] == pytest.approx(head[0, 2], abs=0.01)


def test_commands_before_and_after_a_climb_and_a_way_back_down(body):
    after = Command("wait", seconds=0.5), Command("go", to=(0.0, 1.0, 0.0)), Command("turn", face=(0.0, 9.0, 0.0))
    motion = go(body, examples.ladder(1.5), Command("walk", distance=0.5), after=after)
    assert [stretch.gait for stretch in motion.stretches] == ["walk", "climb", "walk", "climb", "walk"]
    commands = [event.kind for event in motion.events if event.kind in ("walk", "go", "wait", "turn", "follow", "stop")]
    assert commands == ["walk", "go", "wait", "go", "turn"]
    assert motion.travel[-1] == pytest.approx((0, 1, 0), abs=0.02)
    assert np.sin(motion.heading[-1]) == pytest.approx(1, abs=0.01)
    assert quality_figures(motion)["jumps"] == 0


def test_a_seed_gives_one_motion_at_any_frame_rate_and_length(body):
    scene = examples.ladder(**LEDGE)
    whole, finer, cut = (go(body, scene, **job) for job in ({}, {"fps": 60, "seconds": 9}, {"seconds": 4}))
    assert go(body, scene).digest == whole.digest != go(body, scene, seed=1).digest
    assert finer.positions[:400:2] == pytest.approx(whole.positions[:200], abs=1e-6)
    assert cut.positions == pytest.approx(whole.positions[:121], abs=1e-6)
    assert cut.stretches[-1].gait == "climb" and max(contact.end for contact in cut.contacts) == 4


def test_a_command_that_is_due_on_the_way_waits(body):
    motion = go(body, examples.ladder(**LEDGE), after=[Command("turn", at=4.0, by=90)])
    assert motion.notices == ("The turn at 4 s waits until the go before it is done",)
    assert motion.heading[-1] == pytest.approx(np.pi / 2, abs=0.3)


def test_progress_rises_and_cancels(body):
    world, goal = examples.ladder(**LEDGE).world(body.placement)
    job, shares = Job((Command("go", to=goal, allow=("climb",)),)), []
    animate(body, job, world, shares.append)
    assert len(shares) > 10 and shares == sorted(shares) and 0 <= shares[0] < shares[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        animate(body, job, world, lambda share: 1 / 0)


@pytest.mark.parametrize(
    ("scene", "reached", "cause"),
    [
        (examples.tunnel(height=0.5), 2.2, "too small to crawl"),
        (without(examples.wall(), "Block"), 1.9, r'"Floor" is in the way.*steps under 0\.\d+ m'),
        (without(examples.monkey_bars(), "Bar", "Beam"), 1.8, "the floor ends"),
        (without(examples.monkey_bars(), "Bar", "Beam", beyond=3.3), 3.16, "no next bar"),
    ],
)
def test_no_way_says_how_far_it_got_and_why(body, scene, reached, cause):
    with pytest.raises(NoWayError, match=cause) as caught:
        go(body, scene)
    assert caught.value.route[-1, 0] == pytest.approx(reached, abs=0.2)


def test_a_walk_into_a_wall_is_not_the_planners_to_mend(body):
    world, _ = examples.wall().world(body.placement)
    with pytest.raises(GroundError, match="is in the way") as caught:
        animate(body, Job((Command("walk", distance=4),)), world)
    assert not isinstance(caught.value, NoWayError)


def test_a_small_platform_is_climbed_if_it_has_rungs_and_walked_up_to_if_not(body):
    scene = examples.Scene((2.6, 0.0, 1.5))
    scene.floor((-1, 5), 4)
    scene.box("Tower", (2.2, 3.2), (-0.5, 0.5), (0, 1.5))
    assert go(body, scene).travel[-1, 2] == 0
    for z in (0.3, 0.6, 0.9, 1.2):
        scene.bar("Rung", 2.05, z, 0.5, "both")
    assert go(body, scene).travel[-1] == pytest.approx(scene.goal, abs=0.03)
