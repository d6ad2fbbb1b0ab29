from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.check import check_motion
from humans_addon.engine.errors import GroundError
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths.arrays import length
from humans_addon.engine.scene.world import Role
from humans_addon.engine.stream import Stream
from scripts import example_obstacles as examples
from scripts.random_obstacles import ROWS, Case

BODY = standard_body()


def go(scene, fps=30, **fields):
    world, goal = scene.world(BODY.placement)
    return animate(BODY, Job((Command("go", to=goal, **fields),), fps=fps), world)


def ways(motion):
    return [stretch.gait for stretch in motion.stretches if stretch.gait != "walk"]


def speeds(motion):
    return length(np.diff(motion.travel, axis=0)) / np.diff(motion.times)


def faults(motion, scene):
    return quality_figures(motion, world=scene.world(BODY.placement)[0])["faults"]


@pytest.mark.parametrize("row", ROWS)
def test_a_walker_crosses_each_kind_in_time_and_within_the_limits(row):
    case = Case.drawn(row, 1000)
    assert list(case.faults(BODY, case.played(BODY))) == []


def test_a_runner_gets_down_the_alley_without_stopping():
    scene = examples.alley()
    motion = go(scene, 60, speed=3.5)
    assert ways(motion) == ["step_over", "jump", "vault", "mantle", "drop"]
    assert motion.travel[-1] == pytest.approx(scene.goal, abs=0.02)
    assert speeds(motion)[60:-120].min() > 0.2 and "stand" not in [event.kind for event in motion.events][:-1]
    assert not motion.notices and not faults(motion, scene)
    assert {contact.object for contact in motion.contacts if "hand" in contact.limb} == {"Rail", "Floor"}


def test_a_vault_has_no_corner_where_it_meets_the_gait():
    scene = examples.fence(0.9, 0.0, ahead=3)
    assert quality_figures(go(scene, 240))["kink"] < 4


@pytest.mark.once
@pytest.mark.parametrize("scene", [examples.fence(1.05), examples.gap(0.0, 2.0)], ids=["a vault", "a mantle"])
def test_a_runner_takes_off_without_squatting(scene):
    motion = go(scene, speed=3.5)
    before = motion.travel[:, 0] < 5.6
    assert motion.pelvis[before, 2].min() > 0.74 * motion.pelvis[0, 2]


def test_it_sets_off_close_to_a_wall_and_stands_just_behind_it():
    scene = replace(examples.fence(ahead=0.7), goal=(1.6, 0.0, 0.0))
    motion = go(scene)
    assert ways(motion) == ["vault"] and motion.travel[-1] == pytest.approx(scene.goal, abs=0.02)


def test_a_gap_with_no_run_up_is_jumped_from_a_stand():
    motion = go(examples.gap(1.0, ahead=0.6))
    assert ways(motion) == ["jump"] and motion.travel[-1, 0] > 7


def test_a_board_too_thin_to_step_on_is_stepped_over():
    scene = examples.fence(0.25, 0.03, ahead=3)
    motion = go(scene)
    assert ways(motion) == ["step_over"] and not faults(motion, scene)


def moulded(outline, goal):
    """Ground with this section all across the way."""
    points = np.array([[(x, y, z) for x, z in outline] for y in (-2, 2)], float)
    a, b, c, d = points[0, :-1], points[0, 1:], points[1, 1:], points[1, :-1]
    return examples.Scene(goal, [("Ground", np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)]))])


def pickets():
    scene = moulded([(-1, 0), (6, 0)], (5, 0, 0))
    scene.box("Rail", (3.02, 3.06), (-2, 2), (0.7, 0.78))
    for y in np.arange(-2, 2, 0.14):
        scene.box("Picket", (3, 3.02), (y, y + 0.08), (0, 0.95))
    return scene


def railing():
    scene = moulded([(-1, 0), (6, 0)], (5, 0, 0))
    scene.box("Rail", (3, 3.04), (-2, 2), (0.4, 0.95))
    for y in np.arange(-1.3, 2, 1.25):
        scene.box("Post", (2.97, 3.07), (y, y + 0.1), (0, 1.08))
    return scene


def window():
    scene = moulded([(-1, 0), (3, 0), (3, 0.8), (3.2, 0.8), (3.2, 0), (6, 0)], (5, 0, 0))
    for y, z in (((-2, -0.6), (0, 3)), ((0.6, 2), (0, 3)), ((-0.6, 0.6), (2.2, 3))):
        scene.box("Wall", (3, 3.2), y, z)
    return scene


@pytest.mark.once
@pytest.mark.parametrize(
    ("scene", "way"),
    [
        (pickets(), "vault"),
        (
            moulded([(-1, 0), (3, 0), (3, 0.1), (3.23, 0.8), (3.4, 0.8), (3.63, 0.1), (3.63, 0), (7, 0)], (6, 0, 0)),
            "vault",
        ),
        (moulded([(-1, 0), (3, 0), (3.3, -1.5), (3.8, -1.5), (4.1, 0), (7, 0)], (6, 0, 0)), "jump"),
        (moulded([(-1, 0), (3, 0), (3, 1.6), (2.85, 1.6), (2.85, 1.75), (7, 1.75)], (6, 0, 1.75)), "mantle"),
        (moulded([(-1, 0), (3, 0), (3, 0.2), (3.2, 0.2), (3.2, -1), (7, -1)], (6, 0, -1)), "drop"),
        (railing(), "vault"),
        (window(), "vault"),
        (moulded([(-1, 0), (3, 0), (3, -6), (4, -6), (4, -1.1), (8, -1.1)], (7, 0, -1.1)), "jump"),
    ],
    ids=[
        "pickets",
        "a barrier with sloping sides",
        "a ditch",
        "an overhang",
        "a kerb before a drop",
        "posts",
        "a window",
        "a lower roof",
    ],
)
def test_it_crosses_what_is_no_plain_box(scene, way):
    motion = go(scene)
    assert ways(motion) == [way] and not motion.notices
    assert not check_motion(motion, Job(()), scene.world(BODY.placement)[0])


def stack():
    scene = moulded([(-1, 0), (8, 0)], (4.5, 0, 1.4))
    scene.box("Crate", (3, 3.9), (-0.5, 0.5), (0, 0.7))
    scene.box("Crate", (3.9, 5.2), (-0.6, 0.6), (0, 1.4))
    return scene


def terraced(*levels):
    """Each begins at an x, and has a height."""
    starts, heights = zip((-1, 0), *levels, strict=True)
    ends = (*starts[1:], starts[-1] + 4)
    outline = [(x, z) for start, end, z in zip(starts, ends, heights, strict=True) for x in (start, end)]
    return moulded(outline, (ends[-1] - 1, 0, heights[-1]))


@pytest.mark.once
@pytest.mark.parametrize(
    ("scene", "fields", "expected"),
    [
        (terraced((3, 0.8), (3.25, 0), (5.6, 0.8), (5.85, 0)), {}, ["vault", "vault"]),
        (terraced((3, -1.15), (5.1, 0)), {"effort": 1}, ["drop", "mantle"]),
        (terraced((4, -0.75), (6, 0)), {"speed": 3.5}, ["jump"]),
        (terraced((3, 1.1), (3.75, 2.1)), {}, ["mantle", "mantle"]),
        (stack(), {}, ["step_over", "step_over"]),
    ],
    ids=["two walls", "a walker's trench", "a runner's trench", "a shallow ledge", "a stack of crates"],
)
def test_it_crosses_one_edge_after_another(scene, fields, expected):
    motion = go(scene, **fields)
    assert ways(motion) == expected and not motion.notices
    assert motion.travel[-1] == pytest.approx(scene.goal, abs=0.03)


@pytest.mark.once
def test_a_runner_comes_out_of_a_passage_before_lining_up_for_a_vault():
    scene = replace(examples.passage(0.5, 1.0, ahead=3), goal=(10.0, 0.0, 0.0))
    scene.box("Fence", (6.4, 6.5), (-2, 2), (0, 0.9))
    scene.floor((6, 12), 4)
    motion = go(scene, speed=3.5, effort=1)
    assert ways(motion) == ["sidle", "vault"] and not motion.notices


def test_a_vault_needs_no_other_way_to_be_allowed():
    assert ways(go(examples.fence(ahead=1.0), allow=("vault",))) == ["vault"]


def test_it_walks_round_at_ordinary_effort_and_goes_over_above_that():
    scene = examples.Scene((7.0, 0.0, 0.0))
    scene.floor((-1, 9), 14)
    scene.box("Hedge", (3.5, 3.7), (-5, 5), (0, 0.42))
    assert ways(go(scene)) == ways(go(scene, effort=0.8, allow=("walk",))) == []
    assert ways(go(scene, effort=0.8)) == ["step_over"]


def test_arrive_sets_the_pace_of_the_obstacles_too():
    scene = examples.fence(0.4)
    for time in (6.0, 12.0):
        motion = go(scene, arrive=time)
        assert motion.landings[-1].time == pytest.approx(time, abs=0.3) and not motion.notices


@pytest.mark.parametrize(
    ("scene", "fields", "message"),
    [
        (examples.fence(), {"allow": ("walk", "jump")}, 'needs a vault at .* on "Fence"; add "vault" to "allow"'),
        (examples.gap(2.0), {}, 'needs a jump at .*; give the go a "speed" of a run'),
        (examples.passage(0.42), {"allow": ("walk",)}, "too narrow"),
        (examples.passage(0.3), {}, "too narrow"),
        (examples.fence(1.9), {"allow": ("vault", "mantle")}, '"Fence" is in the way'),
    ],
)
def test_a_refusal_says_what_is_lacking(scene, fields, message):
    with pytest.raises(GroundError, match=message):
        go(scene, **fields)


def test_what_is_marked_as_an_obstacle_is_not_crossed():
    world, goal = examples.fence(0.4).world(BODY.placement)
    world = replace(world, objects=(world.objects[0], replace(world.objects[1], role=Role.OBSTACLE)))
    with pytest.raises(GroundError, match="Fence"):
        animate(BODY, Job((Command("go", to=goal),)), world)


def test_a_stream_crosses_as_the_bake_does_and_a_command_on_the_way_waits():
    world, goal = examples.fence(0.4, ahead=2.5).world(BODY.placement)
    job = Job((Command("go", to=goal), Command("turn", at=2.5, by=90)), fps=4)
    baked = animate(BODY, job, world)
    stream = Stream(BODY, job, world)
    streamed = [stream.advance(time - stream.time) for time in baked.times]
    assert length(np.concatenate([each.positions for each in streamed]) - baked.positions).max() < 0.001
    assert baked.notices == ("The turn at 2.5 s waits until the go before it is done",)


@pytest.mark.parametrize("speed", [1.3, 3.5])
def test_waypoints_are_passed_without_stopping(speed):
    via = (5.0, 2.0, 0.0), (10.0, -2.0, 0.0)
    motion = animate(BODY, Job((Command("go", to=(16.0, 0.0, 0.0), via=via, speed=speed),)))
    nearest = [length(motion.travel - point).argmin() for point in via]
    assert nearest == sorted(nearest) and length(motion.travel[nearest] - via).max() < 0.35
    assert speeds(motion)[nearest].min() > 0.6 * speed


def test_waypoints_lie_on_either_side_of_an_obstacle():
    via = (2.0, 1.2, 0.0), (9.0, -1.2, 0.0)
    motion = go(examples.fence(0.4), via=via)
    assert ways(motion) == ["step_over"] and max(length(motion.travel - point).min() for point in via) < 0.3


@pytest.mark.parametrize(("near", "stands"), [(1.5, 3.5), (6.0, 0.0)])
def test_near_stops_that_far_from_the_goal(near, stands):
    motion = animate(BODY, Job((Command("go", to=(5.0, 0.0, 0.0), near=near),)))
    assert motion.travel[-1, 0] == pytest.approx(stands, abs=0.03) and not motion.notices


def test_it_sidles_with_its_chest_to_a_wall():
    motion = go(examples.passage(0.42, ahead=3))
    inside = (motion.travel[:, 0] > 3) & (motion.travel[:, 0] < 4)
    assert ways(motion) == ["sidle"] and np.abs(np.sin(motion.heading[inside])).min() > 0.95
    assert np.abs(motion.positions[..., 1][np.abs(motion.positions[..., 0] - 3.5) < 0.5]).max() < 0.21


@pytest.mark.parametrize("speed", [1.3, 3.5])
def test_it_sidles_with_square_shoulders_and_a_hand_ahead_that_never_snaps(speed):
    scene = examples.passage(0.42, ahead=4)
    motion = go(scene, 60, speed=speed)
    shoulders, hands = (
        motion.positions[:, [BODY.index(part, side) for side in "LR"]] for part in ("upper_arm", "hand")
    )
    inside = np.abs(motion.travel[:, 0] - 4.5) < 0.4
    assert np.ptp(shoulders[inside, :, 1], axis=1).max() < 0.06
    assert (hands[inside, :, 0].max(1) - motion.travel[inside, 0]).min() > 0.4
    assert length(np.diff(hands, 2, axis=0)).max() * 60**2 < 25 + 10 * speed
    assert not motion.notices and not faults(motion, scene)


def test_it_stops_between_close_walls_with_its_hands_clear_of_them():
    motion = go(replace(examples.passage(0.48, 3, ahead=2), goal=(3.5, 0.0, 0.0)))
    assert np.abs(motion.positions[..., 1][motion.positions[..., 0] > 2]).max() < 0.24


@pytest.mark.parametrize(("width", "is_told"), [(0.44, True), (0.56, False)])
def test_a_body_with_a_pack_is_told_of_a_passage_that_is_too_tight(width, is_told):
    body = with_guessed_skin(BODY)
    skin = body.skin.copy()
    skin[(skin[:, 2] > 1.1) & (skin[:, 2] < 1.4) & (skin[:, 0] < -0.1), 0] -= 0.2
    world, goal = examples.passage(width, ahead=2).world(BODY.placement)
    motion = animate(replace(body, skin=skin), Job((Command("go", to=goal),), fps=10), world)
    assert ways(motion) == ["sidle"]
    assert [f"{width} m apart; widen the way to 0.5" in notice for notice in motion.notices] == [True] * is_told


def test_a_table_beyond_a_fence_is_stood_at_and_not_on():
    scene = replace(examples.fence(0.4, ahead=2.5), goal=(6.5, 0.0, 0.75))
    scene.box("Table", (6, 7), (-0.5, 0.5), (0, 0.75))
    motion = go(scene)
    assert ways(motion) == ["step_over"] and motion.travel[-1, 2] == 0 and motion.travel[-1, 0] > 5


def test_a_runner_under_way_takes_a_near_hurdle_and_is_told_of_one_that_is_too_near():
    def run(scene):
        world, goal = scene.world(BODY.placement)
        return animate(BODY, Job((Command("go", to=goal, speed=4.0),), moving=True), world)

    assert ways(run(examples.fence(0.4, ahead=3.0))) == ["step_over"]
    with pytest.raises(GroundError, match='"Fence" the character comes too fast'):
        run(examples.fence(1.0, ahead=1.5))
