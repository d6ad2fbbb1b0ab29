import numpy as np

from humans_addon.engine.scene.solids import Solids


def test_every_sample_lies_on_a_face():
    solids = Solids(np.random.default_rng(3).uniform(0.1, 0.9, (30, 3, 3)))
    points, _ = solids.samples(np.zeros(3), (25, 25, 25), 0.04)
    assert len(points) > 500 and solids.gap(points, 0.1).max() < 1e-9
