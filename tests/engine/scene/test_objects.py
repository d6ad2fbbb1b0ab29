import pickle

import numpy as np
import pytest

from humans_addon.engine import HumansError, World, animate
from humans_addon.engine.errors import GroundError
from humans_addon.engine.scene.world import Movement, Role, SceneObject

WALK = {"commands": [{"do": "walk", "distance": 6}]}


def world_of(**meshes):
    return World.of([(SceneObject(name), triangles) for name, triangles in meshes.items()])


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        (lambda make: make.box(3, 4, -1, 1, 0.72, 0.76), '"Thing" is in the way'),
        (lambda make: make.box(3, 4, -1, 1, 0, 0.5), 'step of 0.50 m onto "Thing" is too high'),
        (lambda make: make.box(3, 4, -1, 1, 1.4, 2), r'no headroom \(1.40 m\) under "Thing"'),
        (lambda make: make.floor(3, 9, z=0, z1=6), '"Thing" is too steep'),
    ],
)
def test_an_error_names_the_object_in_the_way_and_carries_its_place(adult, make, thing, cause):
    with pytest.raises(GroundError, match=cause) as caught:
        animate(adult, WALK, world_of(Floor=make.floor(), Thing=thing(make)))
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.object == "Thing" and error.place == pytest.approx((3, 0, 0), abs=0.1)


def test_each_contact_names_what_it_touches(adult, make):
    motion = animate(adult, WALK, world_of(Floor=make.floor(), Stage=make.box(3, 9, -2, 2, 0, 0.15)))
    assert {(each.object, round(each.position[2], 2)) for each in motion.contacts} == {("Floor", 0), ("Stage", 0.15)}
    assert motion.landings[-1].object == "Stage"


def test_what_is_marked_as_an_obstacle_is_never_stood_on(adult, make):
    pond = SceneObject("Pond", Role.OBSTACLE), make.floor(2, 4, -1, 1.5, z=0.01)
    world = World.of([(SceneObject("Lawn"), make.floor()), pond])
    motion = animate(adult, {"commands": [{"do": "go", "to": [6, 0, 0]}]}, world)
    assert {each.object for each in motion.contacts} == {"Lawn"} and motion.travel[:, 1].min() < -1.2
    for job in (WALK, {"commands": [{"do": "jump", "to": [2.2, 0, 0]}]}):
        with pytest.raises(GroundError, match=r'"Pond".* is marked as an obstacle'):
            animate(adult, job, world)


def test_triangles_that_change_in_place_are_read_anew(adult, make):
    world = World(triangles=make.floor())
    animate(adult, WALK, world)
    world.triangles[..., 2] -= 0.05
    assert animate(adult, WALK, world).travel[-1, 2] == pytest.approx(-0.05)


def test_an_object_moves_with_time_and_holds_its_ends(make):
    matrices = np.tile(np.eye(4), (2, 1, 1))
    matrices[1, 2, 3] = 2
    lift = SceneObject("Lift", movement=Movement(np.array([0.0, 1.0]), matrices))
    world = World.of([(SceneObject("Floor"), make.floor()), (lift, make.floor(1, 2, 1, 2, z=0.1))])
    heights = [world.at(time).triangles[[0, -1], 0, 2] for time in (0, 0.25, 9)]
    assert np.array(heights) == pytest.approx(np.array([[0, 0.1], [0, 0.6], [0, 2.1]]))


def test_objects_without_their_owners_are_refused(make):
    with pytest.raises(HumansError, match="owners"):
        World(triangles=make.floor(), objects=(SceneObject("Floor"),))
