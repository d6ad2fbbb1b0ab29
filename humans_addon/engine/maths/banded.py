"""Symmetric systems in which each block of unknowns is tied to the next few."""

import numpy as np

from .arrays import Reals


def solve_banded(band: Reals, right: Reals) -> Reals:
    """Gaussian elimination by blocks, of `[blocks, from the diagonal on, size, size]` and `[blocks, size]`."""
    count, width, size, _ = band.shape
    rows = np.zeros((count + width, size, width * size))
    rows[:count] = band.swapaxes(1, 2).reshape(count, size, -1)
    rights = np.concatenate([right, np.zeros((width, size))])
    solved = np.zeros((count, size, (width - 1) * size))
    for index in range(count):
        own, onward = rows[index, :, :size], rows[index, :, size:]
        inverse = np.linalg.inv((own + own.T) / 2)  # or rounding would build up
        solved[index] = inverse @ onward
        rights[index + 1 : index + width] -= (rights[index] @ solved[index]).reshape(-1, size)
        rights[index] = inverse @ rights[index]
        for shift in range(1, width):
            start = (shift - 1) * size
            rows[index + shift, :, : -shift * size] -= onward[:, start : start + size].T @ solved[index, :, start:]
    rights[count:] = 0
    for index in reversed(range(count)):
        rights[index] -= solved[index] @ rights[index + 1 : index + width].ravel()
    return rights[:count]
