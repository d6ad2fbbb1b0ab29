"""The solver and a motion must mean the same body."""

import numpy as np
import pytest

from humans_addon.engine import Motion, standard_body
from humans_addon.engine.body.physique import Physique
from humans_addon.engine.maths import quaternion
from humans_addon.engine.solve.posed import Posed, aims_of
from humans_addon.engine.solve.stance import FREE, GRIP, SOLE, STANCE_SIZE, TILT, Grasp, Z

BODIES = [standard_body(), standard_body(0.4, thigh=0.55, spine=1, neck=0, toes=False), standard_body(1.0, neck=2)]
GRASPS = (
    Grasp(GRIP, (0.3, 0.2, 1.3), 0.1, -0.8, (0.0, -0.02, -0.09)),
    Grasp(FREE, (0.3, -0.1, -0.8)),
    Grasp(SOLE, (0.2, 0.1, 0.1), 0.2),
    Grasp(SOLE, (0.0, -0.1, 0.1)),
)


def posed_at_random(body):
    poses = np.random.default_rng(0).normal(0, 0.03, (20, STANCE_SIZE))
    poses[:, Z] += 0.8
    poses[:, TILT] = np.linspace(0, 0.55, 20)[:, None]
    posed = Posed(Physique(body), poses, np.tile(aims_of(GRASPS), (20, 1, 1)))
    return posed, Motion(body.standardised, np.arange(20), posed.pelvis, posed.local(), posed.pelvis, np.zeros(20))


@pytest.mark.parametrize("body", BODIES)
def test_a_motion_of_the_solved_rotations_has_its_joints_where_the_solver_had_them(body):
    posed, motion = posed_at_random(body)
    solved = np.stack([posed.roots, posed.middles, posed.ends], axis=2)
    assert motion.positions[:, body.limb_joints] == pytest.approx(solved, abs=1e-9)
    assert quaternion.apart(motion.rotations[:, body.limb_joints[:, 2]], posed.end_turns).max() < 1e-6


@pytest.mark.parametrize("body", BODIES)
def test_a_hand_and_the_ball_of_a_foot_stay_on_their_holds_as_they_tilt(body):
    _, motion = posed_at_random(body)
    own = body.standardised

    def carried(limb, offset):
        joint = own.limb_joints[limb, 2]
        return motion.positions[:, joint] + quaternion.rotate(motion.rotations[:, joint], np.array(offset))

    assert np.abs(carried(0, GRASPS[0].pivot) - GRASPS[0].point).max() < 1e-6
    assert np.abs(carried(2, own.balls[0]) - GRASPS[2].point)[:, :2].max() < 1e-6
