"""Sets in which a `go` is easily sent wrong."""

import math
from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import Command, HumansError, Stream, animate
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.errors import GroundError
from humans_addon.engine.maths.arrays import length
from humans_addon.engine.motion import Kind
from humans_addon.engine.scene.world import Role
from scripts import example_obstacles as examples


def floor(goal, x=(-3, 25), width=30):
    scene = examples.Scene(goal)
    scene.floor(x, width)
    return scene


def go(*point, **fields):
    return {"do": "go", "to": list(point), **fields}


@pytest.fixture
def play(body):
    """A function that gives a motion with no fault but for its weight."""

    def played(scene, *commands, **job):
        world, goal = scene.world(body.placement)
        motion = animate(body, {"fps": 60, "commands": list(commands) or [go(*goal)]} | job, world)
        assert {fault["figure"] for fault in quality_figures(motion, 0, world)["faults"]} <= {"unsupported"}
        return motion

    return played


def gaits(motion):
    return " ".join(stretch.gait for stretch in motion.stretches)


def test_a_goal_straight_overhead_is_reached_by_the_stairs(play):
    scene = floor((0.1, 0, 2.88))
    scene.box("Upstairs", (-3, 7.5), (-3, 1.9), (2.7, 2.88))
    scene.box("Landing", (5.48, 7.5), (1.9, 3), (2.7, 2.88))
    for step in range(16):
        scene.box("Stairs", (1 + 0.28 * step, 1.28 + 0.28 * step), (2, 3), (0, 0.18 * (step + 1)))
    assert play(scene).travel[-1] == pytest.approx(scene.goal, abs=0.02)


def office(door, height):
    scene = floor((3.45, 0, height))
    scene.box("Wall", (3, 3.1), (-15, door), (0, 2.6))
    scene.box("Wall", (3, 3.1), (door + 0.9, 16), (0, 2.6))
    scene.box("Desk", (3.1, 3.9), (-0.8, 0.8), (0, 0.75))
    return scene


@pytest.mark.parametrize(("door", "height"), [(2.5, 0), (9, 0.75)])
def test_a_desk_against_a_wall_is_met_in_its_own_room(play, door, height):
    end = play(office(door, height)).travel[-1]
    assert end[0] > 3.1 and math.dist(end, (3.45, 0, 0)) < 1.2


def test_a_desk_in_a_room_with_no_door_is_refused(play):
    with pytest.raises(GroundError, match='"Wall" is in the way') as caught:
        play(office(15, 0))
    assert caught.value.object == "Wall" and caught.value.place[0] == pytest.approx(3, abs=0.1)


def test_a_goal_against_a_shelf_is_kept_clear_of_even_from_a_step_away(play):
    scene = floor((0.28, 0, 0))
    scene.box("Shelf", (0.4, 0.7), (-0.5, 0.5), (0, 1.7))
    motion = play(scene)
    assert motion.travel[-1, 0] < 0.1 and [notice.kind for notice in motion.notices] == [Kind.SHORT]


def test_each_low_tunnel_is_ducked_once_and_only_by_a_go(play, body):
    scene = examples.tunnel(1.5, 2)
    scene.parts += [(name, part + np.array([6.5, 0, 0])) for name, part in scene.parts]
    head = play(scene, go(7, 0, 0), go(13, 0, 0), go(7, 0, 0)).positions[:, body.index("head")]
    crown = body.height - body.neutral[body.index("head"), 2]
    for entrance in (2.5, 9):
        inside = head[np.abs(head[:, 0] - entrance - 1) < 1, 2] + crown
        assert inside.min() > 1.3 and inside.max() < 1.5
    with pytest.raises(GroundError, match=r'no headroom \(1.50 m\) under "Tunnel roof"'):
        play(scene, go(7, 0, 0), {"do": "walk", "distance": 6})


def test_a_low_door_far_to_the_side_is_found(play):
    scene = floor((6, 0, 0), width=40)
    scene.box("Wall", (3, 3.2), (-20, 12), (0, 2.6))
    scene.box("Wall", (3, 3.2), (13, 20), (0, 2.6))
    scene.box("Lintel", (3, 3.2), (12, 13), (1.5, 2.6))
    assert play(scene).travel[-1] == pytest.approx(scene.goal, abs=0.02)


@pytest.mark.parametrize("ahead", [4, 7, 10])
def test_a_runner_under_way_runs_round_a_crate(play, ahead):
    scene = floor((20, 0, 0))
    scene.box("Crate", (ahead, ahead + 1), (-0.5, 0.5), (0, 1))
    motion = play(scene, go(20, 0, 0, speed=5.5), moving=True)
    assert length(motion.pelvis - motion.pelvis.clip((ahead, -0.5, 0), (ahead + 1, 0.5, 2))).min() > 0.4
    assert motion.running[motion.travel[:, 0] < 14].min() > 0.99


@pytest.mark.parametrize(
    "sizes", [{"lean": 15, "rails": 0.95, "rungs": 0.95}, {"rails": 1.0, "rungs": 1.0}, {"rails": 1.0}]
)
def test_a_ladder_that_leans_or_goes_on_above_its_roof_is_climbed_with_no_holds_placed(play, sizes):
    scene = replace(examples.ladder(1.8, **sizes), holds=[])
    motion = play(scene)
    assert gaits(motion) == "walk climb walk" and not motion.notices
    assert motion.travel[-1] == pytest.approx(scene.goal, abs=0.02)
    assert "Rung" in {contact.object for contact in motion.contacts if contact.limb == "hand.L"}


def test_hands_that_carry_let_go_to_climb(body):
    world, goal = examples.ladder(1.5).world(body.placement)
    job = {"commands": [go(*goal), {"do": "wait", "seconds": 1}]}
    free = animate(body, job, world)
    laden = animate(body, job | {"targets": [{"limb": f"hand.{side}", "carry": True} for side in "LR"]}, world)
    apart = length(laden.positions - free.positions)[:, body.index("hand", "L")]
    climb = laden.stretches[1]
    assert apart[(laden.times > climb.start) & (laden.times < climb.end)].max() < 1e-6
    assert min(apart[0], apart[-1]) > 0.2 and [notice.kind for notice in laden.notices] == [Kind.LET_GO] * 2


def test_a_narrow_gap_in_the_floor_is_walked_over_and_a_wide_one_is_named(play):
    def split(gap):
        scene = floor((6, 0, 0), (-1, 3), 4)
        scene.floor((3 + gap, 8), 4)
        return scene

    assert not [each for each in play(split(0.15)).contacts if 3 < each.position[0] < 3.15]
    with pytest.raises(GroundError, match="the floor ends"):
        play(split(2.8), go(7, 0, 0))


def test_a_steep_ramp_and_loft_stairs_are_named_as_the_cause(play):
    ramp = floor((9, 0, 2), (-1, 3), 4)
    ramp.box("Deck", (5.856, 11), (-2, 2), (0, 2))
    ramp.box("Ramp", (3, 5.856), (-2, 2), (-0.2, 0))
    ramp.parts[-1][1][..., 2] += (ramp.parts[-1][1][..., 0] - 3) * math.tan(math.radians(35))
    with pytest.raises(GroundError, match=r'"Ramp" is too steep \(35 degrees\)'):
        play(ramp)
    loft = floor((7, 0, 2.64), (-1, 10), 6)
    loft.box("Loft", (3.8, 10), (-3, 3), (2.44, 2.64))
    for step in range(1, 13):
        loft.box("Stairs", (1.85 + 0.15 * step, 2.03 + 0.15 * step), (1, 1.7), (0.22 * step - 0.04, 0.22 * step))
    with pytest.raises(GroundError, match='the steps of "Stairs" are too steep'):
        play(loft)


def test_a_goal_on_what_is_marked_as_ground_is_climbed_to(body):
    scene = floor((2.7, 0, 0.6))
    scene.box("Podium", (2.2, 3.2), (-0.5, 0.5), (0, 0.6))
    world, goal = scene.world(body.placement)
    marked = replace(world, objects=(world.objects[0], replace(world.objects[1], role=Role.GROUND)))
    ends = [animate(body, {"commands": [go(*goal)]}, each).travel[-1, 2] for each in (world, marked)]
    assert ends == pytest.approx([0, 0.6])


def test_a_late_arrival_over_a_ledge_gives_the_true_figures(play):
    motion = play(examples.ladder(0.6, 1.0), go(4, 0, 0.6, arrive=3, allow=["climb"]))
    (notice,) = motion.notices
    assert f"by 3 s: it is {motion.landings[-1].time - 3:.1f} s late" in notice


def test_a_walk_of_over_an_hour_is_refused(body):
    with pytest.raises(HumansError, match="25,000 m, which takes over an hour"):
        animate(body, {"commands": [{"do": "walk", "distance": 25000}]})


def test_a_table_in_the_way_of_a_walk_is_named_with_its_place(play):
    scene = floor((6, 0, 0))
    scene.box("Table", (3, 4), (-1, 1), (0, 0.75))
    with pytest.raises(GroundError, match='"Table" is in the way') as caught:
        play(scene, {"do": "walk", "distance": 6})
    assert caught.value.object == "Table" and caught.value.place == pytest.approx((3, 0, 0), abs=0.1)


@pytest.mark.parametrize(
    ("gait", "scene"),
    [
        ("crawl", examples.tunnel(length=1.0)),
        ("climb", examples.ladder(0.6, 1.0)),
        ("swing", examples.monkey_bars(length=1.5)),
    ],
)
def test_a_stream_crosses_an_obstacle_as_the_bake_does(body, gait, scene):
    world, goal = scene.world(body.placement)
    baked = animate(body, {"fps": 2, "commands": [go(*goal, at=0, allow=[gait])]}, world)
    stream = Stream(body, None, world)
    stream.send(Command("go", to=goal, allow=(gait,)))
    streamed = [stream.advance(time - stream.time) for time in baked.times]
    assert length(np.concatenate([each.positions for each in streamed]) - baked.positions).max() < 0.001
    assert gait in {stretch.gait for each in streamed for stretch in each.stretches}
    assert [event for each in streamed for event in each.events] == list(baked.events)
