"""A uniform cubic B-spline at evenly spaced samples, and normal equations in its control points.

Control points lie one knot apart, from one before time 0 to one after the end. Matrices are bands, as `solve_banded`
takes them.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..maths.arrays import Reals
from ..maths.signals import spline_weights

WINDOW = 5  # control points that three neighbouring samples depend on
_BACK = np.arange(WINDOW)


def basis(knots: Reals, controls: int) -> Reals:
    """`[times, controls]`, at times that are counted in knots. Beyond either end, the last cubic goes on."""
    firsts = np.clip(np.floor(knots + 1e-9).astype(int), 0, controls - 4)
    found = np.zeros((len(knots), controls))
    for shift, weight in enumerate(spline_weights(knots - firsts)):
        found[np.arange(len(knots)), firsts + shift] = weight
    return found


class Samples:
    """`density` for each knot, and one at the end."""

    def __init__(self, controls: int, density: int) -> None:
        self._density = density
        self.basis = basis(np.arange((controls - 3) * density + 1) / density, controls)
        self._pairs = self._paired(self.basis)
        self._bent_pairs = self._paired(np.diff(self.basis, 2, axis=0))
        firsts = np.arange(len(self.basis) - 2)[:, None, None]
        columns = np.minimum(firsts // density + _BACK[:, None], controls)
        self._threes = np.pad(self.basis, [(0, 0), (0, 1)])[firsts + np.arange(3), columns]

    def band(self, stiffness: Reals, bending: Reals, slopes: Reals) -> Reals:
        """From `[samples, size, size]` against each sample's change, and likewise against their second differences.

        `slopes` are of further terms, each in three neighbouring samples: `[3, samples - 2, terms, size]`.
        """
        size = stiffness.shape[-1]
        band = self._pairs @ self._felt(stiffness.reshape(len(stiffness), -1))
        band += self._bent_pairs @ self._felt(bending.reshape(len(bending), -1))
        band = band.reshape(len(band), WINDOW, size, size)

        # Each control point's slopes, by how many knots back the term begins.
        own = self._by_knot(self._threes @ slopes.reshape(3, len(bending), -1).swapaxes(0, 1))
        felt = np.zeros((len(band) + WINDOW, WINDOW, *own[0, :, 0].shape))
        for back in _BACK:
            felt[back : back + len(own), back] = own[:, :, back]
        felt = felt.reshape(len(felt), -1, size)
        terms = felt.shape[1] // WINDOW
        for shift in _BACK:
            earlier = felt[: len(band), : (WINDOW - shift) * terms]
            band[:, shift] += earlier.swapaxes(1, 2) @ felt[shift : shift + len(band), shift * terms :]
        return band

    def _by_knot(self, values: Reals) -> Reals:
        spare = np.zeros((-len(values) % self._density, *values.shape[1:]))
        return np.concatenate([values, spare]).reshape(-1, self._density, *values.shape[1:])

    def _felt(self, values: Reals) -> Reals:
        """`[controls, samples, ...]`: a view of those that each control point has a part in."""
        reach = WINDOW * self._density
        before = reach - self._density
        padded = np.zeros((before + self.basis.shape[1] * self._density, values.shape[1]))
        padded[before : before + len(values)] = values
        return sliding_window_view(padded, reach, axis=0)[:: self._density].swapaxes(1, 2)

    def _paired(self, weights: Reals) -> Reals:
        """`[controls, WINDOW, samples]`: each control point's weight in those, times the weights of the next ones."""
        controls = np.arange(weights.shape[1])[:, None]
        own = self._felt(np.pad(weights, [(0, 0), (0, WINDOW)]))[controls, :, controls + _BACK]
        return own[:, :1] * own
