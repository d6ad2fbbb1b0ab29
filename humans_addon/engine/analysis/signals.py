"""Small operations on series whose first axis is time."""

import numpy as np

from ..maths.arrays import Indices, Reals

GAUSSIAN_REACH = 4  # sigmas to either side


def padded(values: Reals, count: int) -> Reals:
    """`values` with each end repeated `count` times."""
    return np.concatenate([values[:1].repeat(count, axis=0), values, values[-1:].repeat(count, axis=0)])


def gaussian(values: Reals, sigma: float) -> Reals:
    """A Gaussian low-pass, whose width is in samples. The ends are held."""
    reach = round(GAUSSIAN_REACH * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    wide = padded(values, reach)
    return sum(weight * wide[shift : shift + len(values)] for shift, weight in enumerate(weights)) / weights.sum()


def windows(count: int, reach: int) -> tuple[Indices, Indices]:
    """The first and last index within `reach` samples of each of `count`, cut short at the ends."""
    index = np.arange(count)
    return np.maximum(index - reach, 0), np.minimum(index + reach, count - 1)


def acceleration_of(times: Reals, values: Reals) -> float:
    """That of the parabola which fits best."""
    return float(2 * np.polyfit(times - times[0], values, 2)[0])
