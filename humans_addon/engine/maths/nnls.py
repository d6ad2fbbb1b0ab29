"""Non-negative least squares, for many small problems at once."""

import numpy as np

from .arrays import Indices, Reals

_TOLERANCE = 1e-7
_RIDGE = 1e-12  # keeps a system solvable where two columns are alike


def nnls(columns: Reals, wanted: Reals) -> Reals:
    """The weights `x >= 0` that bring `x @ columns` nearest to `wanted`: Lawson and Hanson's active-set method.

    `columns` is `[problems, columns, rows]` and `wanted` is `[problems, rows]`. A problem with fewer columns than the
    others fills up with zeros. No solution needs more columns than there are rows, so each has that many slots.
    """
    count, width, rows = columns.shape
    columns = np.concatenate([columns, np.zeros((count, 1, rows))], axis=1)
    slots = np.full((count, rows), width)  # the columns in use; the added one marks a free slot
    weights = np.zeros((count, rows))
    open_ = np.arange(count)
    for _ in range(8 * rows):
        used = columns[open_[:, None], slots[open_]]
        residual = wanted[open_] - np.einsum("ps,psr->pr", weights[open_], used)
        gains = np.einsum("pcr,pr->pc", columns[open_], residual)
        free = slots[open_] == width
        going = (gains.max(1) > _TOLERANCE) & free.any(1)
        open_ = open_[going]
        if not len(open_):
            break
        slots[open_, free[going].argmax(1)] = gains[going].argmax(1)
        _settle(columns, wanted, slots, weights, open_)
    found = np.zeros((count, width + 1))
    np.add.at(found, (np.arange(count)[:, None], slots), weights)
    return found[:, :width]


def _settle(columns: Reals, wanted: Reals, slots: Indices, weights: Reals, problems: Indices) -> None:
    """Moves toward the best weights for the columns in use, and frees each column whose weight gets to zero."""
    unused = columns.shape[1] - 1
    while len(problems):
        used = columns[problems[:, None], slots[problems]]
        normal = used @ used.swapaxes(1, 2) + _RIDGE * np.eye(slots.shape[1])
        best = np.linalg.solve(normal, used @ wanted[problems, :, None])[..., 0]
        now = weights[problems]
        negative = best < 0
        shares = np.where(negative, now / np.where(negative, now - best, 1), 1)
        share = shares.min(1, keepdims=True)
        freed = negative & (shares <= share)
        weights[problems] = np.where(freed, 0, now + share * (best - now))
        slots[problems] = np.where(freed, unused, slots[problems])
        problems = problems[freed.any(1)]
