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


def platform(height, depth, goal):
    scene = examples.ladder(height)
    scene.goal = goal
    scene.parts = [(name, np.minimum(part, (2.2 + depth, 9, 9))) for name, part in scene.parts]
    return scene


def lifted(scene, other, shift, *names):
    scene.parts += [(name, part + shift) for name, part in other.parts if name in names]
    return scene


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
    scene = platform(1.5, 9, (5.5, 0, 1.5))
    lifted(scene, examples.tunnel(length=1.0), (-0.3, 0, 1.5), "Tunnel roof", "Tunnel side")
    scene.floor((5, 7), 3, 1.5)
    assert gaits(go(scene, back=True)) == "walk climb crawl walk crawl climb walk"


def test_a_ladder_leads_over_a_narrow_deck_onto_bars(go):
    scene = platform(1.5, 1.0, (6.5, 0, 1.5))
    lifted(scene, examples.monkey_bars(1.5), (1.2, 0, 1.5), "Bar", "Beam", "Post")
    scene.floor((4.7, 8), 3, 1.5)
    assert gaits(go(scene)) == "walk climb swing walk"


def test_bars_are_taken_from_the_last_rung(go):
    scene = examples.Scene((5.5, 0, 0.6))
    scene.floor((-1, 2.1), 3)
    scene.floor((3.6, 7), 3, 0.6)
    for y in (-0.34, 0.3):
        scene.box("Rail", (1.97, 2.03), (y, y + 0.04), (0, 2.9))
    for z in (0.3, 0.6, 0.9):
        scene.bar("Rung", 2, z, 0.6, "both")
    for x in np.arange(2.35, 3.9, 0.35):
        scene.bar("Bar", x, 2.85, 1, "hand")
    assert gaits(go(scene)) == "walk climb swing walk"


@pytest.mark.parametrize(
    ("way", "scene"), [("crawl", examples.tunnel()), ("climb", examples.ladder()), ("swing", examples.monkey_bars())]
)
def test_a_way_that_is_not_allowed_is_refused_by_name(go, way, scene):
    others = [other for other in ("crawl", "climb", "swing") if other != way]
    with pytest.raises(NoWayError, match=f'it would have to {way}; add "{way}" to its "allow"'):
        go(scene, allow=others)
