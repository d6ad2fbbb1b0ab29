"""How deep points lie in the hulls of a body's skin."""

import numpy as np
from pytest import approx

from humans_addon.engine import standard_body
from humans_addon.engine.body.skin import Skin, with_guessed_skin
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD


def test_depths_follow_each_joint_however_it_is_turned_and_far_from_the_origin():
    body = with_guessed_skin(standard_body())
    joints = [body.index("thigh", side) for side in "LR"]
    radius = np.ptp(body.skin[body.skin_joints == joints[1], 0]) / 2
    dice, frames = np.random.default_rng(1), 700
    rotations = quaternion.normalised(dice.normal(size=(frames, len(body.joints), 4)))
    positions = 10_000 + dice.normal(size=(frames, len(body.joints), 3))
    ahead = radius + np.linspace(0, 0.5, 11)
    places = positions[:, joints[1:]] + quaternion.rotate(rotations[:, joints[1:]], ahead[:, None] * FORWARD)
    depths = Skin(body).depths(rotations, positions, joints, places)
    assert depths[:, 1] == approx(np.tile(radius - ahead, (frames, 1)), abs=1e-5)


def test_a_quick_look_is_exact_near_a_hull_and_never_says_that_a_place_is_further_than_it_is():
    body = with_guessed_skin(standard_body())
    dice = np.random.default_rng(2)
    rotations = quaternion.normalised(dice.normal(size=(300, len(body.joints), 4)))
    positions = dice.normal(scale=0.2, size=(300, len(body.joints), 3))
    places = dice.normal(scale=0.2, size=(300, 1, 3)) + dice.normal(scale=0.05, size=(300, 20, 3))
    hulls = Skin(body).hulls(rotations, positions, [0, body.index("thigh", "L")])
    exact, quick = hulls.depths(places), hulls.depths(places, near=0.01)
    near = exact > -0.01
    assert near.any() and quick[near] == approx(exact[near], abs=1e-6)
    assert (quick >= exact - 1e-6).all() and (quick > exact + 1e-3).any()
