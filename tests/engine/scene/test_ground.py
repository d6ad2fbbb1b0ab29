from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.body.body import Placement
from humans_addon.engine.errors import GroundError
from humans_addon.engine.scene.barriers import check_line
from humans_addon.engine.scene.ground import Ground
from humans_addon.engine.scene.world import World

LINE = np.linspace(0, 8, 321) + 0j


def walk(ground, line=LINE):
    return check_line(ground, line, 0.0)


def test_without_triangles_the_ground_is_level(adult):
    ground = Ground(World(), adult)
    assert ground.level
    assert not walk(ground).any() and not ground.heights(LINE, 0.0).any()


def test_heights_agree_with_trying_every_triangle(ground):
    random = np.random.default_rng(1)
    soup = random.uniform(-6, 6, (400, 1, 3)) + random.normal(size=(400, 3, 3)) * 10 ** random.uniform(
        -2, 2, (400, 1, 1)
    )
    points = random.uniform(-6, 6, (500, 2))
    corners = np.concatenate([soup[..., :2], np.ones((400, 3, 1))], axis=-1)
    weights = np.column_stack([points, np.ones(500)]) @ np.linalg.inv(corners)
    z = np.einsum("tpc,tc->tp", weights, soup[..., 2])
    expected = np.fmax.reduce(np.where((weights >= 0).all(-1) & (z <= 1.5), z, np.nan))
    assert ground(soup).heights(points @ [1, 1j], 1.0, up=0.5) == pytest.approx(expected, nan_ok=True)


def test_seams_have_no_holes_and_broken_faces_do_no_harm(ground, make):
    broken = np.array([np.zeros((3, 3)), np.full((3, 3), np.nan)])
    slope = ground(make.field(lambda x, y: 0.1 * x, -8, 8, 65), broken)
    points = np.add.outer(np.linspace(-8, 8, 129), 1j * np.linspace(-8, 8, 129))
    assert slope.heights(points, 1.0) == pytest.approx(0.1 * points.real)
    assert np.isnan(slope.heights(np.array([9, np.nan]), 1.0)).all()


def test_the_ground_is_in_the_bodys_frame_and_errors_in_the_worlds(adult, make):
    body = replace(adult, placement=Placement(np.array([10.0, 0, 2]), np.pi / 2, 2.0))
    world = World(triangles=make.floor(9, 11, -1, 4.01, z=2.2))
    ground = Ground(world, body)
    assert ground.heights(np.array([1.0]), 0.0) == pytest.approx(0.1)
    with pytest.raises(GroundError, match=r"\(10.00, 4.05, 2.20\) there is no ground"):
        walk(ground)


def test_a_line_stays_on_its_own_level(ground, make):
    bridged = ground(make.floor(), make.box(2, 4, -3, 3, 2.2, 2.4))
    assert not walk(bridged).any()
    assert bridged.along(LINE[90:150], 2.4) == pytest.approx(2.4)
    winding = 0.9j - 0.9j * np.exp(1j * np.linspace(-0.2, 3.9 * np.pi, 600))
    heights = walk(ground(make.floor(), make.spiral(0.9j, 32)), winding)
    assert heights[-1] == pytest.approx(6.4) and np.diff(heights).min() > -1e-9


def test_slopes_stairs_gravel_and_planks_can_be_walked(ground, make):
    gravel = make.field(lambda x, y: np.random.default_rng(0).uniform(0, 0.04, x.shape), -1, 9, 400)
    planks = [make.floor(x, x + 0.2, -1, 1) for x in np.arange(-1, 9, 0.26)]
    assert walk(ground(make.floor(), make.floor(1, 9, -2, 2, 0, 8 * np.tan(np.pi / 6))))[-1] > 4
    assert walk(ground(make.floor(), make.stairs(1, -1, 1, 30, 0.22, 0.24)))[-1] > 6
    assert walk(ground(gravel)).max() < 0.05
    assert not walk(ground(make.floor(z=-3), *planks)).any()


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        (lambda make: make.sheet(3, -1, 3, 1), r"\((2.9\d|3.00), 0.00, 0.00\) a wall"),
        (lambda make: make.box(3, 4, -1, 1, 0, 1.5), "a wall"),
        (lambda make: make.box(3, 4, -1, 1, 0, 0.5), "step of 0.50 m is too high"),
        (lambda make: make.box(3, 3.01, -1, 1, 1.4, 3), r"no headroom \(1.40 m\)"),
        (lambda make: make.floor(3, 4, z=1.2), r"no headroom \(1.20 m\)"),
        (lambda make: make.floor(3, 9, z=0, z1=6), r"too steep \(4[45] degrees\)"),
        (lambda make: make.floor(3, 9, z=0, z1=18), r"too steep \(7\d degrees\)"),
        (lambda make: make.floor(1, 4, z=0, z1=1), "step of 1.00 m is too deep"),
        (lambda make: make.stairs(3, -1, 1, 60, 0.22, 0.1), "steps are too steep"),
    ],
)
def test_what_bars_the_way_is_named(ground, make, obstacle, cause):
    with pytest.raises(GroundError, match=cause):
        walk(ground(make.floor(), obstacle(make)))


def test_a_steep_slope_cannot_be_crossed_sideways(ground, make):
    with pytest.raises(GroundError, match=r"too steep \(45 degrees\)"):
        walk(ground(make.field(lambda x, y: y, -9, 9, 5)))
