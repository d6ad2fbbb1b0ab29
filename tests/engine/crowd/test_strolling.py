"""What people do on an area. Most of it shows in their itineraries, which are quick to plan."""

import random
from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import HumansError, World
from humans_addon.engine.crowd.guides import STEP
from humans_addon.engine.crowd.itinerary import Itinerary, Stay
from humans_addon.engine.crowd.site import CrowdSite
from humans_addon.engine.maths.plane import flattened
from scripts import example_room as shapes
from scripts.random_crowds import BODY, GALLERY, outline, play, plaza, scatter

SQUARE = shapes.Room().add("Ground", shapes.block(20, 20, 0, -0.2))
AREA = CrowdSite(outline(SQUARE.world(BODY.placement)))


def tracks(plan):
    return np.array([each.track for each in plan.itineraries])


def standing(plan):
    return np.mean(np.abs(np.diff(tracks(plan))) < 0.1 * STEP)


def furnished(*things):
    room = shapes.Room(dict(SQUARE.things))
    for thing in things:
        room.add(*thing)
    return room.world(BODY.placement)


@pytest.fixture(scope="module")
def forty():
    return scatter(World(), AREA, 40, 40)


def test_the_area_is_used_evenly_and_people_stand_as_much_as_asked(forty):
    places = tracks(forty).ravel()
    use, *_ = np.histogram2d(places.real, places.imag, 4, [(-10, 10)] * 2)
    assert use.min() > 0.5 * use.mean() and use.max() < 1.6 * use.mean()
    assert standing(forty) == pytest.approx(0.3, abs=0.06)
    assert standing(scatter(World(), AREA, 12, 40, pauses=0.6)) == pytest.approx(0.6, abs=0.1)


def test_half_of_the_people_keep_company_and_face_it(forty):
    places = tracks(forty)
    apart = np.abs(places[:, None] - places) + 9 * np.eye(40)[..., None]
    assert 18 <= (np.median(apart, axis=2).min(1) < 1.5).sum() <= 22
    assert apart.min() > 0.55
    talks = [(each, stay) for each in forty.itineraries for stay in each.stays if stay.company]
    assert len(talks) > 10
    for itinerary, stay in talks:
        place = itinerary.track[max(round(stay.start / STEP), 0)]
        assert all(((flattened(face) - place) / (stay.face - place)).real > 0 for face in stay.company)


def test_heights_spread_with_the_variety(forty):
    heights = np.array([member.body.height for member in forty.members]) / BODY.height
    assert len(set(heights)) == 40 and heights.mean() == pytest.approx(1) and 0.15 < np.ptp(heights) < 0.2
    assert {member.body.height for member in scatter(World(), AREA, 3, 1, variety=0).members} == {BODY.height}


def test_runners_neither_stand_nor_sit():
    plan = scatter(furnished(("Bench", shapes.chair(width=2), (5, 5, 0))), AREA, 4, 6, speed=3)
    assert not any(each.stays for each in plan.itineraries)


def test_people_gather_at_a_destination_and_turn_to_it():
    plan = scatter(World(), replace(AREA, destinations={"Stall": np.array([6.0, -6, 1])}), 10, 40)
    stays = [(each, stay) for each in plan.itineraries for stay in each.stays]
    visits = [each.track[max(round(stay.start / STEP), 0)] for each, stay in stays if stay.face == 6 - 6j]
    assert len(visits) > len(stays) / 3 and np.abs(np.array(visits) - (6 - 6j)).max() < 6
    with pytest.raises(HumansError, match='"Moon" is not on or beside'):
        scatter(World(), replace(AREA, destinations={"Moon": np.array([60.0, 0, 0])}), 1, 1)


def test_only_seats_are_sat_on_that_can_be_got_at():
    wall = shapes.block(0.1, 3, 2.5)
    steps = np.concatenate([shapes.block(3 - 0.6 * step, 2, 0.15 * (step + 1)) for step in range(3)])
    world = furnished(
        ("Bench", shapes.chair(width=2), (5, 5, 0)),
        ("Table", shapes.table(), (-5, 5, 0)),
        ("Steps", steps, (-5, -5, 0)),
        ("Shut in", shapes.chair(width=2), (5, -5, 0)),
        ("Wall", wall, (5.3, -5, 0)),
    )
    plan = scatter(world, AREA, 6, 1, sitting=1, groups=0)
    seats = [stay.seat for each in plan.itineraries for stay in each.stays if stay.seat]
    assert len(seats) == 2 and all(abs(seat.edge - (5.22 + 5j)) < 0.8 and abs(seat.heading) < 0.01 for seat in seats)


def test_people_take_the_stairs_unless_kept_to_one_storey():
    world = plaza(random.Random(0), 10, 15, 0, [2.0])
    site = CrowdSite(outline(world))
    plan = scatter(world, site, 8, 40, fps=15, groups=0, seed=1)
    climbers = [row for row, each in enumerate(plan.itineraries) if np.ptp(each.heights) > GALLERY[0] - 0.01]
    motion, findings = plan.works[climbers[0]](None)
    assert np.ptp(motion.travel[:, 2]) > GALLERY[0] - 0.5 and findings == ()
    assert np.abs(plan.stage.trail(motion).track - plan.itineraries[climbers[0]].track)[:400].max() < 0.3
    assert all(each.heights[0] < GALLERY[0] for each in scatter(world, site, 8, 1, one_storey=True).itineraries)


def test_a_plaza_is_played_with_nothing_to_announce_and_alike_in_any_process():
    world = plaza(random.Random(3), 12, 12, 3)
    plan = scatter(world, CrowdSite(outline(world)), 8, 13, fps=15, sitting=0.4)
    played = play(plan)
    sits = [contact for motion in played.motions for contact in motion.contacts if contact.limb == "seat"]
    assert played.closest > 0.5 and played.notices == played.findings == ()
    assert any(contact.start == 0 for contact in sits) and all(each.object.startswith("Bench") for each in sits)
    assert plan.works[0](None).motion.digest == played.motions[0].digest


def test_someone_whose_way_is_barred_stops_before_it_and_says_so():
    plan = scatter(furnished(("Wall", shapes.block(0.2, 8, 2.5), (4, 0, 0))), AREA, 1, 6, fps=15)
    member = replace(plan.members[0], body=BODY)
    through = Itinerary(1.2 * STEP * np.arange(plan.stage.steps) + 0j, np.zeros(plan.stage.steps))
    motion, _ = replace(plan, members=[member], itineraries=[through]).works[0](None)
    assert 2.5 < motion.travel[-1, 0] < 3.6 and any('"Wall"' in notice for notice in motion.notices)


def test_whoever_comes_too_near_is_steered_again_and_keeps_its_stay():
    plan = scatter(World(), AREA, 2, 8, fps=15, heights=0)
    times = np.arange(plan.stage.steps) * STEP
    level = np.zeros(len(times))
    walker = Itinerary(np.minimum(times, 6) + 0j, level, (Stay(6.0, face=6 + 9j),))
    bystander = Itinerary(level + 3.5 + 0.1j, level, (Stay(-1.0),))
    aside = replace(BODY, placement=replace(BODY.placement, origin=np.array([3.5, 0.1, 0])))
    members = [replace(member, body=body) for member, body in zip(plan.members, (BODY, aside), strict=True)]
    played = play(replace(plan, members=members, itineraries=[walker, bystander]))
    assert played.closest > 0.5 and np.ptp(played.motions[1].travel, axis=0).max() == 0
    assert played.motions[0].travel[-1, 0] > 5 and played.motions[0].heading[-1] == pytest.approx(np.pi / 2, abs=0.2)
