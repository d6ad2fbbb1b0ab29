"""The pace of crossings, the ways that a `go` allows, and one crossing that runs into the next."""

from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import animate
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.check import check_motion
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.navigation.refusal import NoWayError
from humans_addon.engine.scene.rails import rail_beside
from humans_addon.engine.scene.shapes import box
from humans_addon.engine.scene.solids import Solids
from scripts import example_obstacles as examples


@pytest.fixture
def go(body):
    """A function that crosses a scene with no holds placed, and finds no fault with the motion."""
    skinned = with_guessed_skin(body)

    def went(scene, back=False, **fields):
        world, goal = replace(scene, holds=[]).world(body.placement)
        command = {"do": "go", "allow": ["crawl", "climb", "swing"]} | fields
        goals = [goal, (0, 0, 0)][: 1 + back]
        job = parse_job({"fps": 30, "commands": [command | {"to": list(each)} for each in goals]})
        motion = animate(skinned, job, world)
        assert not motion.notices and motion.travel[-1] == pytest.approx(goals[-1], abs=0.03)
        assert not [each.text for each in check_motion(motion, job, world)]
        assert quality_figures(motion, 0, world)["unsupported"] < 0.12
        return motion

    return went


def gaits(motion):
    return " ".join(stretch.gait for stretch in motion.stretches)


def seconds(motion, gait):
    return sum(stretch.end - stretch.start for stretch in motion.stretches if stretch.gait == gait)


def test_a_low_tunnel_is_crawled_on_the_belly(go, body):
    motion = go(examples.tunnel(0.55, 0.6))
    inside = np.abs(motion.pelvis[:, 0] - 2.8) < 0.3
    assert gaits(motion) == "walk crawl walk" and motion.positions[inside, :, 2].max() < 0.48


def test_a_crawler_gets_up_over_a_knee_that_stays_down_until_the_other_foot_has_landed(go):
    motion = go(examples.tunnel(length=0.6))
    knee = max((each for each in motion.contacts if each.limb.startswith("knee")), key=lambda each: each.end)
    other = "foot.L" if knee.limb == "knee.R" else "foot.R"
    planted = [each for each in motion.contacts if each.limb == other and each.start <= knee.end < each.end]
    assert len(planted) == 1 and planted[0].start > knee.start + 0.4


def test_effort_and_arrive_set_the_pace_of_a_climb(go):
    scene = examples.ladder(1.5)
    quick, due = go(scene, effort=1), go(scene, arrive=12)
    assert seconds(quick, "climb") < 0.7 * seconds(due, "climb")
    assert due.landings[-1].time == pytest.approx(12, abs=0.3)


def test_the_hands_go_on_up_the_rails(go):
    motion = go(examples.ladder(1.8, width=0.55, rails=1.0))
    hands = [contact for contact in motion.contacts if contact.limb.startswith("hand")]
    assert {contact.object for contact in hands if contact.position[2] > 1.7} == {"Rail"}
    assert max(contact.position[2] for contact in hands) > 2.4


def test_a_ladder_leads_straight_into_a_tunnel_and_back_out_of_it(go):
    scene = examples.loft(1.5)
    assert gaits(go(scene, back=True)) == "walk climb crawl walk crawl climb walk"


def test_a_ladder_leads_over_a_narrow_deck_onto_bars(go):
    assert gaits(go(examples.deck(1.5))) == "walk climb swing walk"


def test_bars_are_taken_from_the_last_rung_even_where_a_hop_would_reach_them(go):
    motion = go(examples.frame(step=0.6, height=1.78))
    assert gaits(motion) == "walk climb swing walk"
    assert max(each.position[2] for each in motion.contacts if each.limb.startswith("foot")) == pytest.approx(
        0.62, abs=0.02
    )


def test_the_last_swing_takes_a_hand_and_both_feet_to_a_ladder(go):
    motion = go(examples.shaft(gap=0.9))
    first = {}
    for contact in sorted(motion.contacts, key=lambda each: each.start):
        if contact.object == "Rung":
            first.setdefault(contact.limb, contact.start)
    assert gaits(motion) == "walk swing climb walk" and np.ptp(sorted(first.values())[:3]) < 0.05


def test_a_rail_that_leans_on_an_edge_is_felt_above_it():
    rail = box((-0.02, 0.02), (0.25, 0.29), (0, 3))
    rail[..., 0] += 0.1 * (rail[..., 2] - 2)
    solids = Solids(np.concatenate([rail, box((0.02, 2), (-1, 1), (0, 2))]))
    found = rail_beside(solids, np.array([-0.05, 0, 1.7]), 0.0, 1)
    assert found.top[2] > 2.9 and found.lean(0.0) == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize(
    ("way", "scene"), [("crawl", examples.tunnel()), ("climb", examples.ladder()), ("swing", examples.monkey_bars())]
)
def test_a_way_that_is_not_allowed_is_refused_by_name(go, way, scene):
    others = [other for other in ("crawl", "climb", "swing") if other != way]
    with pytest.raises(NoWayError, match=f'it would have to {way}; add "{way}" to its "allow"'):
        go(scene, allow=others)
