import numpy as np
import pytest

from humans_addon.engine.solve.spline import WINDOW, Samples


@pytest.mark.parametrize("density", [1, 2])
def test_the_band_is_that_of_the_dense_normal_equations(density):
    controls, size, terms = 9, 3, 4
    samples = Samples(controls, density)
    count = len(samples.basis)
    random = np.random.default_rng(0)
    own, bent = random.normal(size=(count, terms, size)), random.normal(size=(count - 2, terms, size))
    threes = random.normal(size=(3, count - 2, terms, size))
    weights = np.array([samples.basis[shift : shift + count - 2] for shift in range(3)])
    rows = np.concatenate(
        [
            np.einsum("sc,stp->stcp", samples.basis, own),
            np.einsum("sc,stp->stcp", np.diff(samples.basis, 2, axis=0), bent),
            np.einsum("ksc,kstp->stcp", weights, threes),
        ]
    )
    dense = np.pad(np.einsum("stcp,stdq->cdpq", rows, rows), [(0, 0), (0, WINDOW), (0, 0), (0, 0)])
    band = samples.band(own.swapaxes(1, 2) @ own, bent.swapaxes(1, 2) @ bent, threes)
    assert band == pytest.approx(np.array([dense[first, first : first + WINDOW] for first in range(controls)]))
