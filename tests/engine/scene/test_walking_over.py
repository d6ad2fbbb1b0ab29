import math

import numpy as np
import pytest

from humans_addon.engine import Command, HumansError, Job, Stream, Track, World, animate
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.job.job import Footprint
from humans_addon.engine.maths.arrays import length


def flight(make, riser, tread, count=6):
    """Up from x = 2, over a landing, and down again."""
    up, top = make.stairs(2, -2, 2, count, riser, tread), 2 + count * tread
    down = up * [-1, 1, 1] + [2 * top + 1, 0, 0]
    return World(triangles=np.concatenate([make.floor(), up, make.box(top, top + 1, -2, 2, 0, count * riser), down]))


def cross(body, world, do="walk", **job):
    motion = animate(body, Job((Command(do, distance=9),), fps=60, **job), world)
    assert quality_figures(motion, world=world)["faults"] == []
    return motion


@pytest.mark.parametrize(("riser", "tread"), [(0.12, 0.36), (0.18, 0.28), (0.22, 0.25)])
def test_stairs_are_walked_one_tread_a_step_at_peoples_cadence(adult, make, riser, tread):
    landings = cross(adult, flight(make, riser, tread)).landings
    rises, intervals = np.diff([(landing.position[2], landing.time) for landing in landings], axis=0).T
    assert rises[np.abs(rises) > 0.01] == pytest.approx([riser] * 6 + [-riser] * 6, abs=1e-6)
    assert np.abs(np.diff(np.flatnonzero(rises > 0.01))).max() == 1
    assert np.all(np.abs(60 / intervals[np.abs(rises) > 0.01] - 97.5) <= 17.5)


def test_the_forefoot_lands_first_going_down(adult, make):
    motion = cross(adult, flight(make, 0.18, 0.28))
    landing = next(
        b for a, b in zip(motion.landings, motion.landings[1:], strict=False) if b.position[2] < a.position[2]
    )
    foot = adult.index("foot", landing.limb[-1])
    assert motion.positions[round(60 * landing.time), foot, 2] > landing.position[2] + adult.neutral[foot, 2] + 0.02


@pytest.mark.parametrize("x", [2.2, 2.5])
def test_a_threshold_is_stepped_over(adult, make, x):
    motion = cross(adult, World(triangles=np.concatenate([make.floor(), make.box(x, x + 0.1, -2, 2, 0, 0.04)])))
    assert motion.travel[-1, 0] > 8.9


def test_an_object_that_is_too_fast_for_the_stairs_is_caught_up_with_after_them(adult, make):
    times = np.arange(0, 9, 0.1)
    track = Track(times, np.outer(np.clip(1.2 * times - 0.6, 0, 9), [1, 0, 0]))
    world = World({"Lead": track}, triangles=flight(make, 0.17, 0.29).triangles)
    motion = animate(adult, Job((Command("follow", path="Lead"),), fps=60), world)
    assert np.abs(np.diff([landing.position[2] for landing in motion.landings])).max() < 0.18
    assert motion.travel[-1, 0] == pytest.approx(9, abs=0.02) and quality_figures(motion, world=world)["faults"] == []


def test_a_character_above_the_ground_is_put_on_it_with_a_notice(adult, make):
    motion = cross(adult, World(triangles=make.floor(z=-3)))
    assert "3.00 m above" in motion.notices[0] and motion.travel[0, 2] == pytest.approx(-3)


def test_a_character_sunk_to_its_hips_is_put_on_the_ground_too(adult, make):
    motion = cross(adult, World(triangles=make.floor(z=0.9)))
    assert "0.90 m below" in motion.notices[0] and motion.travel[0, 2] == pytest.approx(0.9)


def test_stairs_are_run(adult, make):
    assert cross(adult, flight(make, 0.18, 0.28), "run").running.max() == pytest.approx(1)


@pytest.mark.parametrize("degrees", [-30, -12, 12, 30])
def test_the_sole_takes_a_slopes_angle_and_the_pace_drops(adult, make, degrees):
    rise = math.tan(math.radians(degrees))
    motion = cross(adult, World(triangles=np.concatenate([make.floor(-3, 1), make.floor(1, 21, z=0, z1=20 * rise)])))
    before, landing = motion.landings[7:9]
    assert landing.normal[0] == pytest.approx(-math.sin(math.radians(degrees)), abs=0.01)
    assert (landing.position[0] - before.position[0]) / (landing.time - before.time) < 1.15


@pytest.mark.parametrize("drop", [3.5, 4.2, 5])
def test_a_foot_whose_toes_start_at_its_ankle_does_not_flip_downhill(make, drop):
    body = standard_body(0.54, ankle=0.16, foot=0.32)
    body.neutral[[body.index("toe", side) for side in "LR"], ::2] = 0.03, 0.02
    cross(body, World(triangles=np.concatenate([make.floor(-3, 1), make.floor(1, 21, z=0, z1=-drop)])))


def test_across_a_steep_slope_a_foot_rolls_15_degrees_and_stands_on_its_edge(adult, make):
    motion = cross(adult, World(triangles=make.field(lambda x, y: 0.5 * y, -20, 20, 3)))
    assert math.degrees(math.asin(-motion.landings[5].normal[1])) == pytest.approx(15, abs=0.5)


def test_a_wall_is_an_error_only_for_a_walk_that_gets_there(adult, make):
    world = World(triangles=np.concatenate([make.floor(), make.sheet(5, -3, 5, 3)]))
    assert animate(adult, Job((Command("walk"), Command("stop", at=2))), world).travel[-1, 0] < 4
    with pytest.raises(HumansError, match=r"At \((4\.9\d|5\.00), 0\.00, 0\.00\) a wall"):
        animate(adult, Job((Command("walk"),), seconds=8), world)


def test_a_stream_crosses_far_stairs_as_the_bake_does(adult, make):
    world = World(
        triangles=np.concatenate([make.floor(-5, 60), flight(make, 0.18, 0.28).triangles + np.array([18, 0, 0])])
    )
    job = Job((Command("walk"),), seconds=26, fps=4)
    baked, stream = animate(adult, job, world), Stream(adult, job, world)
    streamed = np.concatenate([stream.advance(time - stream.time).positions for time in baked.times])
    assert length(streamed - baked.positions).max() < 0.001 and baked.travel[:, 2].max() > 1


def test_a_footprint_moved_on_a_slope_stays_on_it(adult, make):
    world = World(triangles=make.floor(-20, 20, z=-4, z1=4))
    x, y, z = cross(adult, world).landings[4].position
    moved = cross(adult, world, footprints=(Footprint(5, (x + 0.15, y, z)),)).landings[4]
    assert moved.position == pytest.approx((x + 0.15, y, z + 0.03), abs=0.001)
