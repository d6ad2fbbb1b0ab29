import math

import numpy as np
import pytest

from humans_addon.engine import Command, HumansError, Stream
from humans_addon.engine.maths.plane import flat
from humans_addon.engine.scene.ground import Ground
from humans_addon.engine.scene.seats import find_seats
from humans_addon.engine.scene.solids import Solids
from scripts import example_room as shapes

SIT = {"do": "sit", "on": "Seat"}


def room(seat, degrees=180):
    return shapes.floor().add("Seat", seat, (1.5, 0, 0), degrees)


def seat_contact(motion):
    (contact,) = (each for each in motion.contacts if each.limb == "seat")
    return contact


def hips(motion):
    return motion.positions[:, motion.body.limb_joints[2:, 0]].mean(1)


@pytest.mark.parametrize(
    ("seat", "height", "fronts"),
    [
        (shapes.chair(), 0.45, {0}),
        (shapes.chair(0.4, 0.55, 0.6, arms=0.2), 0.4, {0}),
        (shapes.chair(0.45, 0.4, 2.0, back=0), 0.45, {0, 90, 180, 270}),
        (shapes.bed(0.55), 0.55, {0, 90, 270}),
        (
            np.concatenate([shapes.block(0.06, 1.5, 0.42, 0.39) + np.array([x, 0, 0]) for x in np.arange(5) * 0.085]),
            0.42,
            {0, 90, 180, 270},
        ),
    ],
    ids=["chair", "armchair", "bench", "bed", "slats"],
)
def test_the_seat_and_its_front_are_found_however_it_is_turned(adult, seat, height, fronts):
    world = room(seat, 37).world(adult.placement)
    own = Solids.of(world.keeping(world.faces_of(["Seat"])), adult.placement)
    seats = find_seats(Ground(world, adult), own, np.zeros(3))
    assert {round(math.degrees(each.heading) - 37) % 360 for each in seats} == fronts
    assert [each.height for each in seats] == pytest.approx([height] * len(seats))


def test_it_sits_down_stays_alive_and_walks_off_in_one_flow(play):
    motion = play(room(shapes.chair()), SIT | {"seconds": 2}, {"do": "go", "to": [-1, 0, 0]})
    contact = seat_contact(motion)
    seated = (motion.times > contact.start + 0.8) & (motion.times < contact.end - 0.8)
    assert contact.object == "Seat"
    assert hips(motion)[seated] == pytest.approx(np.tile([1.5, 0, 0.53], (seated.sum(), 1)), abs=0.08)
    assert np.cos(motion.heading[seated]) == pytest.approx(-1, abs=0.01)
    assert np.ptp(motion.rotations[seated, motion.body.index("head")], axis=0).max() > 0.005
    sinking = -np.diff(hips(motion)[np.abs(motion.times - contact.start) < 1.3, 2])
    assert 0.9 < (sinking > 0.1 * sinking.max()).sum() / 30 < 1.4
    (sit,) = (each for each in motion.stretches if each.gait == "sit")
    assert (
        min(
            each.time
            for each in motion.events
            if each.kind == "lift" and each.limb != "seat" and each.time > contact.end
        )
        < sit.end
    )


@pytest.mark.parametrize("height", [0.25, 0.8])
def test_a_low_step_and_a_high_stool(play, height):
    motion = play(room(shapes.stool(height) if height > 0.5 else shapes.block(0.5, 1, height)), SIT)
    assert height + 0.03 < hips(motion)[-1, 2] < height + 0.13
    assert abs(flat(hips(motion)[-1]) - 1.5) < 0.2
    down = {each.limb for each in motion.contacts if each.end == motion.times[-1]}
    assert down == ({"seat"} if height > 0.5 else {"seat", "foot.L", "foot.R"})


def test_it_walks_straight_off_from_a_high_block(play):
    motion = play(room(shapes.block(0.6, 0.6, 0.78)), SIT | {"seconds": 0}, {"do": "go", "to": [-1, 0, 0]})
    assert [each.gait for each in motion.stretches] == ["walk", "sit", "walk"]


def test_it_gets_in_and_out_between_a_chair_and_its_table(play):
    desk = shapes.floor().add("Seat", shapes.chair(), (2.6, 0, 0), 180).add("Table", shapes.table(), (1.55, 0, 0))
    motion = play(desk, SIT, {"do": "go", "to": [0, 0, 0]})
    assert seat_contact(motion).position[:2] == pytest.approx((2.6, 0), abs=0.1)


def test_it_stays_seated_through_a_wait_and_gets_up_when_told(play):
    motion = play(room(shapes.chair()), SIT | {"seconds": 60}, {"at": 8, "do": "wait", "seconds": 1}, {"do": "stand"})
    assert 9.3 < seat_contact(motion).end < 10.2
    assert motion.times[-1] < 12.5
    assert hips(motion)[-1, 2] == pytest.approx(hips(motion)[0, 2], abs=0.02)


def test_a_command_that_comes_too_soon_waits_and_says_so(play):
    motion = play(room(shapes.chair()), SIT, {"at": 1, "do": "turn", "by": 30}, sound=False)
    assert [each.kind.name for each in motion.notices] == ["POSTPONED"]
    assert seat_contact(motion).end - seat_contact(motion).start > 0.5


def test_a_stream_sits_as_a_bake_does(adult, play):
    chair = room(shapes.chair())
    baked = play(chair, SIT | {"at": 0.5}, {"at": 8, "do": "walk", "seconds": 1}, sound=False)
    stream = Stream(adult, None, chair.world(adult.placement))
    stream.send(Command("sit", at=0.5, on="Seat"))
    first = stream.sample(baked.times[:200])
    stream.send(Command("walk", at=8, seconds=1))
    played = np.concatenate([first.positions, stream.sample(baked.times[200:]).positions])
    assert played == pytest.approx(baked.positions, abs=1e-4)


@pytest.mark.parametrize(
    ("made", "words"),
    [
        (room(shapes.block(0.05, 1, 0.6)), '"Seat" has nothing to sit on'),
        (room(shapes.block(0.6, 0.6, 1.03)), 'seat of "Seat" is 1.03 m high'),
        (
            room(shapes.chair()).add("Chest", shapes.block(0.6, 2, 0.7), (0.9, 0, 0)),
            'sit on "Seat": "Chest" is in the way',
        ),
    ],
    ids=["a board", "too high", "blocked"],
)
def test_what_cannot_be_sat_on_is_named(play, made, words):
    with pytest.raises(HumansError, match=words):
        play(made, SIT)


@pytest.mark.parametrize(("away", "begins_seated"), [(0.38, True), (1.5, False)])
def test_a_clip_that_is_under_way_begins_seated_at_the_seat(play, away, begins_seated):
    furnished = shapes.floor().add("Seat", shapes.chair(), (-away, 0, 0), 0)
    motion = play(furnished, SIT, {"do": "stand", "at": 5}, moving=True, seconds=9)
    assert (seat_contact(motion).start == 0) == (hips(motion)[0, 2] < 0.6) == begins_seated
    assert hips(motion)[-1, 2] > 0.85 and min(event.time for event in motion.events) >= 0
