import numpy as np
import pytest

from humans_addon.engine.body.physique import Physique
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.scene.distance import Distances
from humans_addon.engine.scene.solids import Solids
from humans_addon.engine.solve.limits import OWNERS, within_the_body
from humans_addon.engine.solve.posed import LOOSE, Posed, aims_of
from humans_addon.engine.solve.settle import jacobian, variations
from humans_addon.engine.solve.slopes import Slopes, swept
from humans_addon.engine.solve.stance import GRIP, KNEE, SIZE, SOLE, Grasp, Z
from scripts import example_obstacles as examples


def test_varying_all_limbs_at_once_gives_the_slopes_of_varying_each_alone():
    physique = Physique(standard_body())
    poses = np.random.default_rng(0).normal(0, 0.5, (40, SIZE))
    poses[:, :3] = 0.1 * poses[:, :3] + 0.7 * np.eye(3)[Z]
    hands = (Grasp(GRIP, (0.3, y, 1.3), pivot=(0, 0, -0.09), bank=y) for y in (0.2, -0.2))
    feet = Grasp(SOLE, (0.2, 0.1, 0.2), wall=(0.1, 2.0)), Grasp(KNEE, (-0.3, -0.1, 0), knee=(0.1, -0.1, 0))
    aims = aims_of([*hands, *feet])
    aims[:, LOOSE] = 0.5
    alone = jacobian(within_the_body(Posed(physique, variations(poses), aims)))
    varied = Slopes(physique, poses, aims)
    assert alone.any((0, 1)).mean() > 0.7
    assert varied.of(within_the_body(varied.posed), OWNERS) == pytest.approx(alone, abs=1e-3)


def test_a_rung_between_two_poses_is_seen_from_both():
    field = Distances(Solids(np.concatenate([part for _, part in examples.ladder().parts])), 0.15)
    centres = np.array([[(2.0, 0, 0.8)], [(2.0, 0, 1.0)]])
    assert field.at(centres)[0].min() > 0.08
    assert swept(field, centres)[0].max() < 0.035
