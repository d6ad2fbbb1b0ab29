import cmath

import numpy as np
import pytest

from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP
from humans_addon.engine.navigation.feats import Shape
from humans_addon.engine.navigation.lane import Lane
from humans_addon.engine.navigation.obstacle import measured
from humans_addon.engine.scene.ground import Ground
from scripts import example_obstacles as examples

BODY = standard_body()


def ground_of(scene, turn=0.0):
    """Turned about the point 3 m ahead."""
    pivot = np.array([3.0, 0, 0])
    scene.parts = [
        (name, quaternion.rotate(quaternion.about(UP, turn), part - pivot) + pivot) for name, part in scene.parts
    ]
    return Ground(scene.world(BODY.placement)[0], BODY)


@pytest.mark.parametrize("turn", [0.0, 0.5])
@pytest.mark.parametrize(
    ("build", "size"),
    [
        (lambda: examples.fence(0.9, 0.0, 3), (Shape.WALL, 0.9, 0.0, 0.0)),
        (lambda: examples.fence(0.4, 0.3, 3), (Shape.WALL, 0.4, 0.0, 0.3)),
        (lambda: examples.gap(0.5, 0.2, 3), (Shape.GAP, 0.0, 0.2, 0.5)),
        (lambda: examples.gap(0.0, 2.0, 3), (Shape.LEDGE, 0.0, 2.0, 0.0)),
        (lambda: examples.gap(0.0, -1.0, 3), (Shape.LEDGE, 0.0, -1.0, 0.0)),
    ],
)
def test_an_obstacle_is_measured_on_its_meshes(build, size, turn):
    found = measured(ground_of(build(), turn), np.array([2.6, 0, 0]), np.array([4.0, 0, size[2]]))
    assert found.size == pytest.approx((*size[:3], size[3] / np.cos(turn)), abs=0.035)
    assert found.near.place == pytest.approx(3, abs=0.02)
    assert cmath.phase(found.near.normal) == pytest.approx(turn, abs=0.03)


def test_a_post_is_nothing_to_cross():
    scene = examples.Scene()
    scene.floor((-1, 6), 4)
    scene.box("Post", (3, 3.1), (-0.1, 0.1), (0, 1))
    assert measured(ground_of(scene), np.array([2.6, 0, 0]), np.array([3.6, 0, 0])) is None


def test_a_lanes_boxes_have_the_distances_of_the_meshes_and_their_gradients():
    ground = ground_of(examples.fence(0.9, 0.3, 3), 0.3)
    lane = Lane(ground, 0j, 1 + 0j, (measured(ground, np.array([2.6, 0, 0]), np.array([3.8, 0, 0])),))
    points = np.random.default_rng(0).uniform((2.4, -0.4, 0.17), (3.9, 0.4, 1.3), (300, 3))
    gaps, gradients = lane.at(points)
    assert np.abs(gaps) == pytest.approx(ground.solids.gap(points, 1.0), abs=0.03) and (gaps < 0).any()
    assert (lane.at(points + 1e-6 * gradients)[0] - gaps) / 1e-6 == pytest.approx(1, abs=0.01)
