from itertools import pairwise

import numpy as np
import pytest

from humans_addon.engine.actions.traverse.planner import find_way, stages, survey
from humans_addon.engine.actions.traverse.search import Budget
from humans_addon.engine.actions.traverse.smoothing import shortcut_stances, smooth_route
from humans_addon.engine.navigation.refusal import NoWayError
from scripts import example_obstacles as examples


def search(body, scene, seed=0, **budget):
    world, goal = scene.world(body.placement)
    site = survey(body, world, np.array([(0, 0, 0), goal]), seed, lambda: None)
    return find_way(site, np.zeros(3), 0.0, np.array(goal) / body.size, Budget(**budget))


def platform(height):
    scene = examples.Scene((4.0, 0.0, height))
    scene.floor((-1, 5), 7)
    scene.floor((2.2, 5), 7, height, height)
    return scene


def two_ladders():
    """The near one has no footholds above its third rung, which the potential cannot see."""
    scene = platform(2.4)
    for z in np.arange(0.3, 2.3, 0.3):
        scene.bar("Rung", 2.04, z, 0.5, "both" if z < 1 else "hand")
        scene.bar("Rung", 2.04, z, 0.5, "both", y=2.5)
    return scene


def changes(before, after):
    return sum(old != new for old, new in zip(before.grasps, after.grasps, strict=True))


def test_a_random_walk_leaves_a_ladder_that_cannot_be_started_on(body):
    scene = platform(1.8)
    for z in np.arange(0.3, 1.7, 0.3):
        scene.bar("Rung", 2.04, z, 0.5, "foot")
        scene.bar("Rung", 2.04, z, 0.5, "both", y=1.3)
    with pytest.raises(NoWayError):
        search(body, scene, walks=0, backtracks=0)
    found = search(body, scene, walks=30, backtracks=0)
    assert found.walks > 0 and stages(found.path)[1][-1][-1].place[1] > 0.9


def test_backtracking_leaves_a_ladder_that_leads_nowhere(body):
    with pytest.raises(NoWayError, match="no next hold"):
        search(body, two_ladders(), backtracks=0)
    found = search(body, two_ladders())
    assert found.backtracks > 0
    assert stages(found.path)[1][-1][-1].place[1] > 2


def test_each_step_within_a_gait_changes_one_grasp(body):
    for scene, kept in ((examples.ladder(1.8), 3), (examples.tunnel(length=1.0), 3)):
        (crossing,) = stages(search(body, scene).path)[1]
        steps = [pair for pair in pairwise(crossing) if not (pair[0].passing or pair[1].passing)]
        assert len(steps) > 6
        assert {changes(*pair) for pair in steps} == {4 - kept}


def test_smoothing_takes_the_wandering_out_of_a_walk(body):
    site = search(body, examples.room(boxes=0)).site
    wandering = np.array([(x, np.sin(3 * x), 0) for x in np.arange(0, 5.2, 0.3)])
    route = smooth_route(site, wandering)
    assert route[[0, -1]] == pytest.approx(wandering[[0, -1]])
    assert np.abs(route[:, 1]).max() == pytest.approx(abs(wandering[-1, 1]))


def test_smoothing_takes_a_limb_out_of_its_detour_and_invents_no_grasp(body):
    found = search(body, examples.ladder(1.8))
    (crossing,) = stages(found.path)[1]
    dithering = [*crossing[:5], crossing[3], crossing[4], *crossing[5:]]
    smoothed = shortcut_stances(found.site, dithering)
    assert len(smoothed) <= len(crossing)
    assert {grasp for stance in smoothed for grasp in stance.grasps} <= {g for s in crossing for g in s.grasps}
