import numpy as np
import pytest
from scipy.optimize import nnls

from humans_addon.engine.solve.support import WIRE, whitening


def test_the_residuals_square_to_the_least_cost_of_forces_that_only_push():
    random = np.random.default_rng(0)
    edges, wanted = random.normal(size=(20, 9, 6)), random.normal(size=(20, 6))
    found = ((whitening(edges, wanted) @ wanted[..., None]) ** 2).sum((1, 2))
    systems = (
        (np.vstack([own.T / WIRE, np.eye(9)]), np.append(want / WIRE, np.zeros(9)))
        for own, want in zip(edges, wanted, strict=True)
    )
    assert found == pytest.approx([nnls(*system)[1] ** 2 for system in systems], rel=1e-6)
