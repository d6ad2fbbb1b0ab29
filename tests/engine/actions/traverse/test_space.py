import numpy as np
import pytest

from humans_addon.engine.scene.distance import CELL, Distances
from humans_addon.engine.scene.finder import find_holds
from humans_addon.engine.scene.holds import Holds
from humans_addon.engine.scene.solids import Solids
from humans_addon.engine.scene.world import Hold
from scripts import example_obstacles as examples


def triangles(scene):
    return np.concatenate([part for _, part in scene.parts])


def test_the_distance_grid_agrees_with_the_meshes():
    solids = Solids(triangles(examples.ladder()))
    points = np.random.default_rng(0).uniform((1.7, -0.4, 0), (2.2, 0.4, 1.2), (400, 3))
    exact = solids.gap(points, 0.15)
    clear = (exact > 0.03) & (exact < 0.12)
    assert clear.sum() > 100
    assert Distances(solids, 0.15).at(points)[0][clear] == pytest.approx(exact[clear], abs=CELL / 2)


@pytest.mark.parametrize("off", [(0, 0, 0), (0.01, 0.15, 0.03), (-0.03, -0.1, -0.02)])
def test_a_roughly_placed_hold_finds_its_rung(off):
    lip = Holds(Solids(triangles(examples.ladder())), [Hold("Hold", np.add((2.04, 0, 0.9), off), "both")]).lip(0, 0.4)
    assert lip.point[[0, 2]] == pytest.approx((2.023, 0.917), abs=0.006)
    assert (lip.yaw, lip.radius) == pytest.approx((0, 0.017), abs=0.005)
    assert lip.point[1] + lip.left < 0.2 and lip.point[1] - lip.right > -0.2 and lip.left + lip.right > 0.2


@pytest.mark.parametrize("name", ["room", "tunnel", "ladder", "wall", "monkey_bars"])
def test_the_finder_finds_the_examples_holds_and_no_others(name):
    scene = examples.SCENES[name]()
    found = find_holds(100 * triangles(scene), 100)
    assert sorted(hold.kind for hold in found) == sorted(hold.kind for hold in scene.holds)
    for hold in scene.holds:
        assert min(np.linalg.norm(np.array(other.point) / 100 - hold.point) for other in found) < 0.05


@pytest.mark.parametrize("lean", [0, 15])
def test_a_rail_is_felt_above_the_last_rung_and_its_top_is_no_hold(lean):
    scene = examples.ladder(2.0, lean=lean, rails=0.72)
    found = find_holds(triangles(scene))
    assert len(found) == len(scene.holds)
    holds = Holds(Solids(triangles(scene)), found)
    for side in (1, -1):
        rail = holds.rail(len(found) - 1, 0.0, side)
        assert rail.top[1:] == pytest.approx((0.27 * side, 2.7), abs=0.03)
        assert np.degrees(rail.lean(0.0)) == pytest.approx(lean, abs=1)
