"""Few keys for many samples: cubic Hermite spans whose slopes are fitted by least squares."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .arrays import Indices, Reals

_SWEEPS = 10  # of Jacobi's method, on the slopes' tridiagonal normal equations
_TRUE_SLOPE = 0.02  # its weight against one sample, which keeps a short span honest between its samples

Misfit: TypeAlias = Callable[[Reals], Reals]  # from `[samples, components]` errors to `[samples]` in tolerances


class Spline(NamedTuple):
    keys: Indices  # the samples that it passes through
    slopes: Reals  # [keys, components] per sample
    values: Reals  # [samples, components] that it has


def slopes_of(values: Reals) -> Reals:
    """Per sample, to the fourth order."""
    slopes = np.gradient(values, axis=0)
    slopes[2:-2] = (4 * slopes[2:-2] - (values[4:] - values[:-4]) / 4) / 3
    return slopes


def fitted(values: Reals, keys: Indices, true: Reals) -> Spline:
    """`true` are the samples' own slopes."""
    widths = np.diff(keys)
    span = np.arange(len(widths)).repeat(widths)
    width = widths[span, None]
    t = (np.arange(len(span)) - keys[span])[:, None] / width
    leaving = width * t * (1 - t) ** 2
    arriving = -width * t * t * (1 - t)
    level = values[keys[span]] + t * t * (3 - 2 * t) * (values[keys[span + 1]] - values[keys[span]])
    bow = values[:-1] - level

    def by_key(after: Reals, before: Reals) -> Reals:
        return np.pad(np.add.reduceat(after, keys[:-1]), ((0, 1), (0, 0))) + np.pad(
            np.add.reduceat(before, keys[:-1]), ((1, 0), (0, 0))
        )

    diagonal = by_key(leaving**2, arriving**2) + _TRUE_SLOPE
    wanted = by_key(leaving * bow, arriving * bow) + _TRUE_SLOPE * true[keys]
    coupling = np.add.reduceat(leaving * arriving, keys[:-1])
    slopes = true[keys]
    for _ in range(_SWEEPS):
        pulled = wanted.copy()
        pulled[:-1] -= coupling * slopes[1:]
        pulled[1:] -= coupling * slopes[:-1]
        slopes = pulled / diagonal
    return Spline(
        keys, slopes, np.concatenate([level + leaving * slopes[span] + arriving * slopes[span + 1], values[-1:]])
    )


def sparse(values: Reals, misfit: Misfit, marks: Indices) -> Spline:
    """With keys on the `marks` and the ends, and as few others as keep the misfit at 1 or less."""
    true = slopes_of(values)
    marks = np.union1d(marks, [0, len(values) - 1]).astype(int)
    spline = _split(values, misfit, true, marks)
    for first in range(3):  # a key that an early split has made may not be needed
        spare = np.setdiff1d(spline.keys[first::3], marks)
        fewer = fitted(values, np.setdiff1d(spline.keys, spare), true)
        worst = np.pad(np.maximum.reduceat(misfit(fewer.values - values)[:-1], fewer.keys[:-1]), 1)
        span = np.searchsorted(fewer.keys, spare)
        is_needed = np.max([worst[span - 1], worst[span], worst[span + 1]], axis=0) > 1
        trial = _split(values, misfit, true, np.union1d(fewer.keys, spare[is_needed]))
        spline = trial if len(trial.keys) < len(spline.keys) else spline
    return spline


def extremes(signal: Reals, prominence: float) -> Indices:
    """Where it turns back by that much or more."""
    turns = np.flatnonzero(np.diff(np.sign(np.diff(signal)))) + 1
    found: list[int] = []
    best = 0
    way = 0.0
    for index in (*turns.tolist(), len(signal) - 1):
        change = float(signal[index] - signal[best])
        if change * way > 0:
            best = index
        elif abs(change) >= prominence:
            found.append(best)
            best, way = index, np.sign(change)
    return np.array(found, int)


def _split(values: Reals, misfit: Misfit, true: Reals, keys: Indices) -> Spline:
    """Each span that strays gets a key between its middle and its worst sample."""
    while True:
        spline = fitted(values, keys, true)
        misfits = misfit(spline.values - values)
        misfits[keys] = 0
        worst = np.maximum.reduceat(misfits[:-1], keys[:-1])
        strays = np.flatnonzero((misfits[:-1] == worst.repeat(np.diff(keys))) & (misfits[:-1] > 1))
        if not len(strays):
            return spline
        span = np.searchsorted(keys, strays)
        keys = np.union1d(
            keys,
            np.rint((strays + keys[span - 1] + keys[span]) / 3).astype(int).clip(keys[span - 1] + 1, keys[span] - 1),
        )
