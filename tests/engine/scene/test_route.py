from itertools import pairwise

import numpy as np
import pytest

from humans_addon.engine.errors import GroundError
from humans_addon.engine.navigation.route import find_route
from humans_addon.engine.scene.barriers import check_line
from humans_addon.engine.scene.ground import Ground

START = np.zeros(3)


def walked(ground, goal, start=START):
    """The route as close complex points and their heights, once the ground itself has passed it."""
    route = find_route(ground, start, goal)
    flat = route[:, 0] + 1j * route[:, 1]
    distances = np.append(0, np.cumsum(np.abs(np.diff(flat))))
    line = np.interp(np.linspace(0, distances[-1], round(distances[-1] / 0.02) + 2), distances, flat)
    heights = check_line(ground, line, start[2])
    assert route[0] == pytest.approx(start, abs=1e-6) and route[-1, 2] == pytest.approx(heights[-1])
    return line, heights


def distance_to_box(line, x0, x1, y0, y1):
    return np.abs(line - (np.clip(line.real, x0, x1) + 1j * np.clip(line.imag, y0, y1))).min()


def test_open_ground_is_crossed_in_a_straight_line(adult, ground, make):
    assert find_route(Ground(None, adult), START, (3, 4, 1)).tolist() == [[0, 0, 0], [3, 4, 0]]
    line, _ = walked(ground(make.floor()), (6, 2, 1))
    assert line[-1] == pytest.approx(6 + 2j) and np.abs((line / (6 + 2j)).imag).max() < 1e-3
    assert np.abs(walked(ground(make.floor()), START)[0]).max() < 1e-9


def test_a_wall_is_passed_at_its_nearer_end_with_room_for_the_arms(ground, make):
    walled = ground(make.floor(), make.box(3, 3.2, -2, 3, 0, 2.5))
    line, _ = walked(walled, (6, 0, 0))
    assert line.imag.max() < 0.01 and 0.45 < distance_to_box(line, 3, 3.2, -2, 3) < 0.8
    assert np.array_equal(line, walked(ground(walled.solids.triangles), (6, 0, 0))[0])


@pytest.mark.parametrize("degrees", [0, 17, 45, 200])
def test_a_far_doorway_is_found_and_passed_in_its_middle(ground, make, degrees):
    walls = make.turned(np.concatenate([make.sheet(3, -30, 3, 8), make.sheet(3, 8.62, 3, 30)]), degrees)
    turn = np.exp(1j * np.radians(degrees))
    line = walked(ground(make.floor(), walls), ((6 * turn).real, (6 * turn).imag, 0))[0] / turn
    assert line[np.abs(line.real - 3).argmin()].imag == pytest.approx(8.31, abs=0.05)


@pytest.mark.parametrize("degrees", [0, 20, 45, 110])
def test_stairs_are_taken_square_both_ways(ground, make, degrees):
    flight = np.concatenate([make.stairs(2, 1, 3, 8, 0.22, 0.25), make.box(4, 7, -2, 4, 0, 1.76)])
    turn = np.exp(1j * np.radians(degrees))
    top, built = np.array([(6 * turn).real, (6 * turn).imag, 1.76]), ground(make.floor(), make.turned(flight, degrees))
    for line in (walked(built, top)[0] / turn, walked(built, START, top)[0][::-1] / turn):
        climb = line[(line.real > 2) & (line.real < 3.75)]
        assert np.degrees(np.abs(np.angle(np.diff(climb)))).max() < 12
        assert climb.imag.min() > 1.4


@pytest.mark.parametrize("outer", [0.95, 1.4])
def test_a_spiral_leads_to_the_storey_above(ground, make, outer):
    house = ground(make.floor(), make.spiral(3 + 1j, 16, outer=outer), make.box(3, 6, -2, 0.85, 3.1, 3.2))
    assert walked(house, (5, -1, 4.2))[1][-1] == pytest.approx(3.2)
    assert not walked(house, (5, -1, 1))[1].any()


def test_a_narrow_spiral_is_climbed_inside_its_cage(ground, make):
    bars = 3 + 1j + 0.8 * np.exp(1j * np.radians(np.linspace(-85, 170, 24)))
    cage = [make.sheet(a.real, a.imag, b.real, b.imag, 4) for a, b in pairwise(bars)]
    steps = make.spiral(3 + 1j, 12, inner=0.06, outer=0.8), make.box(1.8, 3, -1.5, 1, 2.55, 2.6)
    assert walked(ground(make.floor(), *steps, *cage), (2.3, -1, 2.6))[1][-1] == pytest.approx(2.6)


def test_a_table_upstairs_is_not_met_from_below(ground, make):
    upstairs = make.stairs(1, 2, 3, 16), make.box(5.48, 9, -3, 3, 2.7, 2.88), make.box(7, 8, -1, 0, 3.6, 3.65)
    line, heights = walked(ground(make.floor(), *upstairs), (7.5, -0.5, 2.88))
    assert heights[-1] == pytest.approx(2.88) and abs(line[-1] - (7.5 - 0.5j)) < 1.1


def test_a_ramp_and_a_bridge_are_taken_away_from_their_edges(ground, make):
    ramp = make.floor(1, 4, 2, 3.5, 0, 1.73), make.box(4, 7, -2, 3.5, 0, 1.73)
    line, heights = walked(ground(make.floor(), *ramp), (6, -1, 1.73))
    assert line[(heights > 0.4) & (heights < 1.7)].imag.min() > 2.4
    line, _ = walked(ground(make.floor(-5, 2), make.floor(4, 9), make.floor(2, 4, 2, 2.6)), (6, 0, 0))
    assert line[np.abs(line.real - 3) < 0.8].imag == pytest.approx(2.3, abs=0.08)


def test_clutter_is_walked_round_but_a_kerb_and_planks_are_crossed(ground, make):
    line, _ = walked(ground(make.floor(), make.box(2, 2.5, -0.3, 0.4, 0, 0.12)), (6, 0, 0))
    assert distance_to_box(line, 2, 2.5, -0.3, 0.4) > 0.25
    assert np.abs(walked(ground(make.floor(), make.box(2, 9, -9, 9, 0, 0.15)), (6, 0, 0))[0].imag).max() < 0.02
    planks = [make.floor(x, x + 0.2, -1, 1) for x in np.arange(-1.1, 9, 0.26)]
    assert not walked(ground(make.floor(z=-3), *planks), (6, 0.5, 0))[1].any()


def test_less_headroom_opens_a_low_way(ground, make):
    beam = ground(make.floor(), make.box(3, 4, -30, 30, 1.0, 3))
    assert find_route(beam, START, (6, 0, 0), headroom=0.8)[-1] == pytest.approx([6, 0, 0])
    with pytest.raises(GroundError, match="no way"):
        find_route(beam, START, (6, 0, 0))


@pytest.mark.parametrize(
    ("solid", "origin"),
    [
        ((3, 5, -1, 1, 0, 2), (4, 0, 1)),
        ((3, 4, -1, 1, 0.7, 0.75), (3.5, 0, 0)),
        ((3, 4, -1, 1, 0.7, 0.75), (3.5, 0, 0.75)),
        ((3, 3.05, -0.4, 0.4, 0, 2), (3.02, 0, 0)),
    ],
)
def test_a_solid_goal_is_walked_up_to(ground, make, solid, origin):
    line, heights = walked(ground(make.floor(), make.box(*solid)), origin)
    assert 2.4 < line[-1].real < 2.7 and not heights.any()


def test_a_goal_under_a_hill_is_on_it_and_a_start_by_a_wall_can_be_left(ground, make):
    hill = make.field(lambda x, y: np.maximum(0.3 * (x - 1), 0), -5, 10, 31)
    line, heights = walked(ground(hill, make.sheet(-1, 0.15, 1, 0.15)), (3, 0, 0))
    assert (line[-1], heights[-1]) == pytest.approx((3, 0.6))


@pytest.mark.parametrize(
    ("parts", "goal", "cause"),
    [
        (lambda make: [make.floor(), make.sheet(3, -20, 3, 20)], (4, 0, 0), r"gets to \(2.7\d, .*\), where a wall"),
        (
            lambda make: [make.floor(-5, 2), make.floor(4, 9)],
            (6, 0, 0),
            r"gets to \(1.8\d, .*\), where there is no ground",
        ),
        (lambda make: [make.floor(), make.sheet(3, -20, 3, -0.15), make.sheet(3, 0.15, 3, 20)], (6, 0, 0), "narrow"),
        (lambda make: [make.floor(), make.floor(1, 3, -1, 1, 0, 2), make.box(3, 7, -2, 2, 0, 2)], (5, 0, 2), "steep"),
        (lambda make: [make.floor(), make.box(3, 9, -3, 3, 2.5, 2.7)], (6, 0, 2.7), "another level, 2.70 m above"),
        (lambda make: [make.floor(2, 9)], (6, 0, 0), "no ground with headroom to start from"),
    ],
)
def test_where_there_is_no_way_the_place_and_the_cause_are_named(ground, make, parts, goal, cause):
    with pytest.raises(GroundError, match=cause):
        find_route(ground(*parts(make)), START, goal)


@pytest.mark.parametrize("seed", range(8))
def test_routes_through_random_yards_can_be_walked(ground, make, seed):
    random = np.random.default_rng(seed)
    things = [
        make.turned(make.box(-x, x, -y, y, -1, random.choice([0.1, 0.25, 0.6, 2.5])), random.uniform(0, 180))
        + random.uniform((2, -5, 0), (10, 5, 0))
        for x, y in random.uniform(0.02, 0.9, (22, 2))
    ]
    rolling = make.field(lambda x, y: 0.1 * np.sin(x) * np.cos(y), -10, 20, 61)
    line, _ = walked(ground(rolling, *things), (12, 1, 0))
    assert line[-1] == pytest.approx(12 + 1j)


def test_a_goal_high_in_the_air_is_on_the_floor_under_it_and_not_on_a_roof_nearby(ground, make):
    line, heights = walked(ground(make.floor(), make.box(4, 7, -2, 2, 2.3, 2.5)), (3, 0, 2.6))
    assert line[-1] == pytest.approx(3) and heights[-1] == pytest.approx(0)
