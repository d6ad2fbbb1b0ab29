import numpy as np
import pytest

from humans_addon.engine.scene.clutter import without_clutter
from humans_addon.engine.scene.world import Role, SceneObject, World

RANDOM = np.random.default_rng(1)


def blades(height, count=800):
    """Each of two faces, and bent."""
    roots = np.column_stack([RANDOM.uniform(0, 2, (count, 2)), np.zeros(count)])
    shape = np.array([(-0.01, 0, 0), (0.01, 0, 0), (0, 0.02, 0.6 * height), (0.02, 0.09, height)])
    return (roots[:, None, None] + shape[[(0, 1, 2), (1, 2, 3)]]).reshape(-1, 3, 3)


def left(make, thing, size=1.0, role=Role.DEFAULT, wanted=()):
    world = World.of([(SceneObject("Floor"), size * make.floor()), (SceneObject("Thing", role), size * thing)])
    return len(without_clutter(world, size, wanted).triangles) - 2


@pytest.mark.parametrize("size", [1.0, 100.0])
def test_grass_cards_and_pebbles_are_left_out(make, size):
    card, pebble = make.sheet(0, 0, 0.4, 0, 0.35), make.box(1, 1.08, 1, 1.1, -0.01, 0.05)
    assert [left(make, thing, size) for thing in (blades(0.15), blades(0.35), card, pebble)] == [0] * 4


def test_grass_in_one_mesh_with_its_ground_is_left_out(make):
    lawn = World.of([(SceneObject("Lawn"), np.concatenate([make.floor(), blades(0.3)]))])
    assert np.array_equal(without_clutter(lawn, 1.0).triangles, make.floor())


def test_what_can_be_felt_stays(make):
    cobbles = [make.box(x, x + 0.09, y, y + 0.09, 0, 0.04) for x in np.arange(10) / 10 for y in np.arange(10) / 10]
    things = {
        "crate": make.box(0, 0.3, 0, 0.3, 0, 0.3),
        "post": make.box(0, 0.04, 0, 0.04, 0, 0.45),
        "fence": make.sheet(0, 0, 2, 0, 0.4),
        "hold": make.box(0, 0.06, 0, 0.1, 1.2, 1.25),
        "rug": make.box(0, 0.5, 0, 0.5, 0, 0.004),
        "stairs": make.stairs(0, 0, 0.5, 3),
        "cobbles": np.concatenate(cobbles),
        "hill": make.field(lambda x, y: 0.3 * np.sin(6 * x) * np.sin(6 * y), 0, 2, 40),
    }
    assert [name for name, thing in things.items() if left(make, thing) != len(thing)] == []


def test_an_object_with_a_role_or_that_the_job_names_stays(make):
    assert left(make, blades(0.3), role=Role.OBSTACLE) == left(make, blades(0.3), wanted=["Thing"]) == 1600
