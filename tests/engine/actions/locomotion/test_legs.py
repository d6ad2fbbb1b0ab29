"""Legs of other proportions, and side-steps on stairs."""

import numpy as np

from humans_addon.engine import standard_body
from scripts.example_obstacles import Scene


def test_long_and_short_feet_and_thighs_walk_with_much_the_same_angles(play):
    def angles(body):
        motion = play({"do": "walk"}, body=body, moving=True, seconds=3, gait={"variation": 0})
        joints = motion.positions[:, [body.index(segment, "L") for segment in ("thigh", "shin", "foot", "toe")]]
        bones = np.diff(joints, axis=1)
        thigh, shin, foot = np.degrees(np.unwrap(np.arctan2(bones[..., 0], -bones[..., 2]), axis=0)).T
        curves = np.array([thigh, thigh - shin, foot - shin])
        return curves - curves.mean(1, keepdims=True)

    apart = angles(standard_body(thigh=0.56, foot=0.28)) - angles(standard_body(thigh=0.47, foot=0.22))
    assert (np.sqrt((apart**2).mean(1)) < (1.5, 2.5, 2.5)).all()


def test_side_steps_take_every_tread_and_keep_out_of_the_risers(play, faults):
    body = standard_body()
    scene = Scene((0.0, 3.0, 0.0))
    scene.floor((-3, 3), 40)
    for step in range(4):
        scene.box("Tread", (-2, 2), (1 + 0.3 * step, 4), (0, 0.16 * (step + 1)))
    world = scene.world(body.placement)[0]
    motion = play({"do": "walk", "direction": 90, "distance": 2.6}, body=body, world=world)
    for limb in ("foot.L", "foot.R"):
        treads = {round(each.position[2] / 0.16) for each in motion.landings if each.limb == limb}
        assert treads == {0, 1, 2, 3, 4}
    assert not [fault for fault in faults(motion, world) if fault["figure"] == "sink_mm"]
