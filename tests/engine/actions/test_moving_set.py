"""Sets that move, other characters, and what is tied to a command."""

import math
from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import HumansError, animate, standard_body
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, length
from humans_addon.engine.maths.signals import ease
from humans_addon.engine.scene.world import Movement, Track, World
from scripts import example_room as shapes
from scripts.random_furniture import faults

ADULT = with_guessed_skin(standard_body())
TIMES = np.arange(30 * 30) / 30


def moving(room, name, shift=(0, 0, 0), angle=0.0, axis=UP):
    """Its world, in which one object is shifted and turned about its origin, on each frame."""
    world = room.world(ADULT.placement)
    origin = world.tracks[name].points[0]
    turn = quaternion.about(axis, angle + 0 * TIMES)
    movement = Movement(TIMES, quaternion.to_transform(turn, origin + shift - quaternion.rotate(turn, origin)))
    objects = tuple(replace(each, movement=movement if each.name == name else None) for each in world.objects)
    return replace(
        world, objects=objects, tracks={**world.tracks, name: Track(TIMES, origin + shift + 0 * TIMES[:, None])}
    )


def play(world, *commands):
    job = {"fps": 30, "commands": list(commands)}
    motion = animate(ADULT, job, world)
    assert faults(motion, job, world) == []
    return motion


def go(*to, **fields):
    return {"do": "go", "to": to[0] if len(to) == 1 else list(to), **fields}


def door(opens):
    room = (
        shapes.floor()
        .add("Wall", shapes.wall((-0.5, 0.5), (-5, 5)), (3, 0, 0))
        .add("Door", shapes.door(1), (3, -0.5, 0))
    )
    return moving(room, "Door", angle=-1.6 * ease(TIMES - opens))


def lift():
    room = shapes.Room().add("Floor", shapes.boxes(((-1, 1.5), (-2, 2), (-0.2, 0)), ((3.1, 6), (-2, 2), (2.8, 3))))
    room.add("Lift", shapes.block(1.56, 1.6, 0, -0.1), (2.3, 0, 0))
    return moving(room, "Lift", 3 * ease((TIMES[:, None] - 4) / 4) * UP)


def someone(*points):
    """Another character, at these places a second apart."""
    path = np.stack([np.interp(TIMES, np.arange(len(points)), axis) for axis in np.transpose(points)], axis=1)
    return World({"Other": Track(TIMES[: 30 * len(points) - 29], path[: 30 * len(points) - 29], face=1.62)})


@pytest.mark.parametrize(("opens", "arrives"), [(0.2, (4, 6)), (6, (8, 11))], ids=["in time", "late"])
def test_a_door_that_is_keyed_open_is_open(opens, arrives):
    motion = play(door(opens), go(5, 0, 0))
    assert motion.travel[-1, 0] == pytest.approx(5, abs=0.02)
    assert arrives[0] < motion.landings[-1].time < arrives[1]


def test_a_door_that_stays_shut_is_no_way():
    with pytest.raises(HumansError, match="There is no way"):
        play(door(100), go(5, 0, 0))


@pytest.mark.parametrize("commands", [[go("Lift"), go(5, 0, 3)], [go(5, 0, 3)]], ids=["told", "by itself"])
def test_it_rides_a_lift(commands):
    motion = play(lift(), *commands)
    assert motion.travel[-1] == pytest.approx([5, 0, 3], abs=0.03)
    assert motion.travel[180, 2] == pytest.approx(1.5, abs=0.01)
    assert {each.object for each in motion.contacts if each.start < 6 < each.end} == {"Lift"}


def test_it_crosses_a_deck_that_never_rests():
    room = shapes.Room().add("Floor", shapes.boxes(((-1, 1.5), (-4, 4), (-0.2, 0)), ((4.5, 8), (-4, 4), (-0.2, 0))))
    room.add("Deck", shapes.block(2.96, 12, 0, -0.1), (3, -3, 0))
    motion = play(moving(room, "Deck", TIMES[:, None] * [0, 0.3, 0]), go(6.5, 0, 0))
    assert motion.travel[-1] == pytest.approx([6.5, 0, 0], abs=0.05)
    assert sum(each.object == "Deck" for each in motion.contacts) >= 3


def test_it_stands_upright_on_a_deck_that_rolls():
    room = shapes.Room().add("Deck", shapes.block(8, 8, 0, -0.1), (0, 1, 0))
    motion = play(
        moving(room, "Deck", angle=0.08 * np.sin(TIMES), axis=np.array([1.0, 0, 0])),
        go(2, 0, 0),
        {"do": "wait", "seconds": 4},
    )
    assert np.ptp(motion.travel[:, 2]) > 0.12
    assert quaternion.rotate(motion.rotations[:, motion.body.chain("spine")[-1]], UP)[:, 2].min() > 0.99


def test_another_character_is_passed_where_it_stands_by_then():
    motion = play(someone((3, 3, 0), (3, 1.5, 0), (3, 0, 0)), go(6, 0, 0))
    assert length(motion.travel - [3, 0, 0]).min() > 0.5
    assert motion.travel[-1] == pytest.approx([6, 0, 0], abs=0.03)


@pytest.mark.parametrize(("near", "kept"), [({}, 1.0), ({"near": 2}, 2.0)])
def test_another_character_is_followed_at_a_distance(near, kept):
    world = someone(*((2.5 + min(step, 4), max(step - 4, 0), 0) for step in range(9)))
    motion = play(world, {"do": "follow", "path": "Other"} | near)
    gaps = length(motion.travel - world.tracks["Other"].at(motion.times))
    assert gaps[-1] == pytest.approx(kept, abs=0.08)
    assert gaps.min() > kept - 0.2


def test_an_empty_gives_the_facing_and_a_prop_no_warning():
    room = shapes.floor().add("Mark", None, (1.5, 0, 0), 120).add("Table", shapes.table(), (0, 3, 0))
    motion = play(room.world(ADULT.placement), go("Mark", face="Mark"), go("Table"))
    second = [each.time for each in motion.events if each.kind == "go"][1]
    assert np.interp(second, motion.times, motion.heading) == pytest.approx(math.radians(120), abs=0.03)
    assert motion.notices == ()


@pytest.mark.parametrize("distance", [1, 4])
def test_a_target_that_is_tied_to_a_command_moves_with_it(distance):
    point = [distance + 0.35, -0.2, 1.3]
    motion = play(
        World(),
        go(distance, 0, 0),
        {"do": "wait", "seconds": 2, "targets": [{"limb": "hand.R", "to": point}]},
        {"do": "wait", "seconds": 1},
    )
    wait = next(each for each in motion.events if each.kind == "wait")
    on_it = motion.times[length(motion.positions[:, ADULT.index("hand", "R")] - point) < 0.002]
    assert on_it[[0, -1]] == pytest.approx([wait.time + 0.5, wait.done], abs=0.1)


def test_going_near_another_character_is_arriving():
    motion = play(someone((2, 3, 0), (3, 1.5, 0), (4, 0, 0)), go("Other"))
    assert length(motion.travel[-1] - [4, 0, 0]) == pytest.approx(1, abs=0.1)
