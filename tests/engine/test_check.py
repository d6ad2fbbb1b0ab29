"""The check is given motions that are known to be wrong, and must name each fault."""

from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import World, animate, standard_body
from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.weight import Weight
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.check import check_motion, notices_of
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD
from humans_addon.engine.scene.world import Track
from scripts.example_obstacles import Scene

BODY = with_guessed_skin(standard_body())
GO = parse_job({"commands": [{"do": "go", "to": [4, 0, 0]}]})


@pytest.fixture(scope="module")
def walk():
    return animate(BODY, GO)


def room(**boxes):
    scene = Scene()
    scene.floor((-2, 8), 8)
    for name, spans in boxes.items():
        scene.box(name, *spans)
    return scene.world(BODY.placement)[0]


def found(motion, world=None, job=GO):
    return {(each.kind, each.limb, each.object): each for each in check_motion(motion, job, world or World(), 1)}


@pytest.mark.parametrize("fps", [12, 30, 120])
@pytest.mark.parametrize(
    "commands",
    [
        [{"do": "turn", "by": 180}, {"do": "walk", "direction": 90, "seconds": 2}, {"do": "jump"}],
        [{"do": "run", "seconds": 3}, {"do": "turn", "by": 90}, {"do": "go", "to": [0, 0, 0]}],
    ],
)
def test_nothing_is_found_in_ordinary_motion(commands, fps):
    job = parse_job({"fps": fps, "commands": commands})
    assert found(animate(BODY, job), job=job) == {}


def test_an_arm_in_a_wall_is_named_with_the_wall_and_the_frame(walk):
    finding = found(walk, room(Pillar=((2, 2.2), (0.22, 1), (0.5, 2))))["collision", "hand.L", "Pillar"]
    assert abs(walk.positions[finding.frame - 1, BODY.index("hand", "L"), 0] - 2.1) < 0.3
    assert finding.text == f"On frame {finding.frame} the left hand is {1000 * finding.size:.0f} mm inside 'Pillar'"
    assert 1.9 < finding.place[0] < 2.3


def test_a_head_in_a_ceiling_is_as_deep_as_the_ceiling_is_low(walk):
    findings = found(walk, room(Beam=((1, 3), (-2, 2), (BODY.height - 0.15, 3))))
    assert list(findings) == [("collision", "head", "Beam")]
    assert findings["collision", "head", "Beam"].size == pytest.approx(0.13, abs=0.04)


@pytest.mark.parametrize("world", [None, room()])
@pytest.mark.parametrize(("rise", "kind"), [(-0.04, "collision"), (0.04, "hover")])
def test_feet_under_or_over_the_ground_are_found(walk, world, rise, kind):
    findings = found(replace(walk, pelvis=walk.pelvis + np.array([0, 0, rise])), world)
    assert {key[:2] for key in findings} == {(kind, "foot.L"), (kind, "foot.R")}
    assert all(each.size == pytest.approx(0.04, abs=0.01) for each in findings.values())


def test_a_foot_that_slides_in_one_stance_is_found(walk):
    stance = walk.landings[3]
    slid = np.interp(walk.times, [stance.start + 0.2, stance.start + 0.4], [0, 0.03])[:, None] * FORWARD
    (finding,) = found(replace(walk, pelvis=walk.pelvis + slid)).values()
    assert (finding.kind, finding.limb, finding.size) == ("slide", stance.limb, pytest.approx(0.03, abs=0.005))


def test_skin_that_the_shin_drags_along_slides_though_the_bones_do_not(walk):
    feet = np.isin(BODY.skin_joints, [BODY.index("foot", "L"), BODY.index("toe", "L")])
    seconds = np.where(feet, BODY.index("shin", "L"), BODY.skin_seconds)
    body = replace(BODY, skin_seconds=seconds, skin_shares=0.45 * feet)
    assert [key[1] for key in found(replace(walk, body=body)) if key[0] == "slide"] == ["foot.L"]


def test_an_arm_through_the_body_is_found(walk):
    local = walk.local.copy()
    local[40:43, BODY.index("upper_arm", "R")] = quaternion.about(FORWARD, 0.3)
    (finding,) = found(replace(walk, local=local)).values()
    assert (finding.kind, finding.limb[-1]) == ("self_collision", "R") and 41 <= finding.frame <= 43


def test_a_body_that_hangs_in_the_air_is_unsupported(walk):
    contacts = tuple(each for each in walk.contacts if each.end < 2 or each.start > 3)
    assert found(replace(walk, contacts=contacts))["unsupported", "body", None].size > 0.9


@pytest.mark.parametrize("direction", [0, 90])
def test_the_quick_look_at_weight_finds_the_peak_of_the_whole_scan(direction):
    weight = Weight(Clip.of(animate(BODY, {"commands": [{"do": "run", "direction": direction, "seconds": 3}]})))
    peak = next(weight.readings()).value
    assert weight.excess(0.9 * peak).value == pytest.approx(peak) and weight.excess(1.1 * peak) is None


@pytest.mark.parametrize(
    ("goal", "boxes", "missed"),
    [
        ([4.6, 0, 0], {}, True),
        ([4, 0, 3], {"Upstairs": ((3, 5), (-2, 2), (2.8, 3))}, True),
        ("Desk", {"Desk": ((4.6, 6.6), (-1, 1), (0, 0.75))}, False),
        ("Desk", {"Desk": ((4.6, 6.6), (-1, 1), (0, 0.75)), "Wall": ((4.5, 4.6), (-4, 4), (0, 2.5))}, True),
        ([4.8, 0, 1], {"Wardrobe": ((4.5, 5.1), (-0.5, 0.5), (0, 2))}, False),
    ],
)
def test_a_goal_is_reached_only_on_its_storey_and_its_side_of_a_wall(walk, goal, boxes, missed):
    world = replace(room(**boxes), tracks={"Desk": Track(np.zeros(1), np.array([[5.6, 0, 0]]))})
    job = parse_job({"commands": [{"do": "go", "to": goal}]})
    assert [key[0] for key in found(walk, world, job)] == ["missed_goal"] * missed


def test_a_go_that_the_user_cuts_short_need_not_arrive():
    job = parse_job({"commands": [{"do": "go", "to": [9, 0, 0]}, {"do": "stop", "at": 2}]})
    assert found(animate(BODY, job), job=job) == {}


def test_many_findings_make_a_few_notices_with_every_kind_among_them(walk):
    job = parse_job({"commands": [{"do": "go", "to": [7, 0, 0]}]})
    findings = check_motion(walk, job, room(Wall=((2, 2.3), (-4, 4), (0, 3))))
    notices = notices_of(findings)
    assert len(notices) == 7 and notices[-1] == f"The check finds {len(findings) - 6} more faults"
    assert any("from its goal" in notice for notice in notices)
