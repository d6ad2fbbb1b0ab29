import numpy as np
import pytest

from humans_addon.engine import HumansError
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import length, transformed
from scripts import example_room as shapes

CUP = shapes.cylinder(0.038, 0.11)
TAKE = {"do": "pick_up", "object": "Thing"}
OPEN = {"do": "open", "door": "Door"}


def event(motion, kind):
    return next(each for each in motion.events if each.kind == kind)


def path(motion, name, point):
    return transformed(motion.moved[name], np.tile(point, (len(motion.times), 1)))


def doorway(stop=0, **door):
    made = shapes.floor().add("Wall", shapes.wall((-0.45, 0.45), (-5, 5), stop), (1.2, 0, 0))
    return made.add("Door", shapes.door(**door), (1.2, -0.45, 0))


def swing(motion):
    return np.degrees(np.arctan2(motion.moved["Door"][:, 1, 0], motion.moved["Door"][:, 0, 0]))


def test_a_cup_goes_from_a_table_to_a_shelf_without_jump_or_slip(play):
    room = shapes.floor().add("Table", shapes.table(), (1.5, 0, 0)).add("Thing", CUP, (1.25, 0, 0.75))
    room.add("Shelf", shapes.block(1, 0.3, 1.6, 1.57), (0, 1.5, 0))
    motion = play(room, TAKE | {"hand": "L"}, {"do": "put_down", "to": "Shelf"})
    cup = path(motion, "Thing", [1.25, 0, 0.75])
    held = (motion.times >= event(motion, "take").time) & (motion.times < event(motion, "release").time)
    hand = motion.body.index("hand", "L")
    in_hand = quaternion.rotate(
        quaternion.inverse(motion.rotations[held, hand]), cup[held] - motion.positions[held, hand]
    )
    assert np.ptp(in_hand, axis=0).max() < 1e-6
    assert length(in_hand[0]) < 0.17
    assert length(np.diff(cup, 2, axis=0)).max() < 0.015
    assert cup[-1, 2] == pytest.approx(1.6, abs=1e-3)
    assert motion.moved["Thing"][:, 2, 2].min() > 0.999
    assert not [each for each in motion.contacts if each.limb.startswith("hand")]
    assert [each.gait for each in motion.stretches] == ["walk", "pick_up", "walk", "put_down", "walk"]
    finger = motion.body.chain("middle", "L")
    assert np.degrees(quaternion.apart(motion.rotations[held, hand], motion.rotations[held, finger[-1]])).min() > 60


def test_a_box_on_the_floor_takes_a_squat_and_both_hands_and_slows_the_walk(play):
    walk = {"do": "walk", "seconds": 3}
    motion = play(shapes.floor().add("Thing", shapes.block(0.3, 0.36, 0.3), (1, 0, 0)), TAKE, walk)
    assert {each.limb for each in motion.events if each.kind == "take"} == {"hand.L", "hand.R"}
    assert motion.pelvis[:, 2].min() < 0.7
    free = play(shapes.floor(), walk, sound=False)
    laden, usual = (length(np.diff(each.travel, axis=0))[-80:].max() for each in (motion, free))
    assert laden < 0.95 * usual


@pytest.mark.parametrize(
    ("room", "commands", "words"),
    [
        (shapes.floor().add("Thing", CUP, (1, 0, 2.6)), [TAKE], 'cannot reach "Thing": it is 2.60 m above the floor'),
        (shapes.floor().add("Thing", shapes.block(1.2, 1.2, 1), (2, 0, 0)), [TAKE], '"Thing" is 1.20 m across'),
        (
            shapes.floor().add("Thing", shapes.block(0.3, 0.3, 0.3), (2, 0, 0)),
            [TAKE | {"hand": "L"}],
            "too wide for one hand",
        ),
        (shapes.floor().add("Thing", None, (2, 0, 0)), [TAKE], 'pick up "Thing": it has no faces'),
        (shapes.floor(), [{"do": "put_down", "to": [1, 0, 0]}], "nothing to put down"),
        (
            doorway()
            .add("Chest", shapes.block(0.4, 0.5, 1), (1.5, 0.1, 0))
            .add("Box", shapes.block(0.3, 0.3, 1), (0.8, 0.2, 0)),
            [OPEN],
            '"Door" cannot open wide enough: "(Chest|Box)"',
        ),
        (shapes.floor().add("Door", shapes.block(0.04, 0.9, 2), (2, 0, 0)), [OPEN], "set the origin on the hinge"),
    ],
    ids=["too high", "too big", "one hand", "an Empty", "empty hands", "blocked", "no hinge"],
)
def test_what_cannot_be_done_is_named(play, room, commands, words):
    with pytest.raises(HumansError, match=words):
        play(room, *commands)


@pytest.mark.parametrize(
    ("stop", "door", "way"), [(0, {}, -1), (1, {}, 1), (0, {"handle": None}, -1)], ids=["push", "pull", "plain"]
)
def test_a_door_is_opened_the_way_that_it_can_and_passed(play, stop, door, way):
    motion = play(doorway(stop, **door), OPEN)
    assert 70 < way * swing(motion)[-1] <= 96
    assert motion.travel[-1, 0] > 1.6
    take, release = event(motion, "take"), event(motion, "release")
    held = (motion.times >= take.time) & (motion.times <= release.time)
    assert not swing(motion)[motion.times < take.time].any()
    assert abs(swing(motion)[held][-1]) > 25
    edge = path(motion, "Door", [1.2, 0.33, 1.05])
    assert length(edge - motion.positions[:, motion.body.index("hand", take.limb[-1])])[held].max() < 0.22


def test_a_door_that_it_has_opened_stays_open_for_the_way_back(play):
    motion = play(doorway(), OPEN, OPEN, {"do": "go", "to": [3, 0, 0]})
    assert [each.gait for each in motion.stretches].count("open") == 1
    assert motion.travel[motion.times > event(motion, "go").time - 0.1][0, 0] < 1
    assert motion.travel[-1, 0] == pytest.approx(3, abs=0.05)
