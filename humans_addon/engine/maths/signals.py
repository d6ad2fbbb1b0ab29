"""Easing, and filters for signals sampled evenly along their last axis. Every filter has a short, finite reach."""

from functools import cache

import numpy as np

from .arrays import Array, Mask, Reals


def ramp(x: Reals | float) -> Reals:
    return np.minimum(np.maximum(x, 0.0), 1.0)


def between(x: Reals | float, ends: tuple[float, float]) -> Reals:
    """From 0 at the first end to 1 at the second, and no further."""
    return ramp((x - ends[0]) / (ends[1] - ends[0]))


def ease(x: Array | float) -> Reals:
    """From 0 to 1 as `x` goes from 0 to 1, with no velocity or acceleration at either end."""
    share: Reals = ramp(x)
    return (10.0 + (6.0 * share - 15.0) * share) * share * share * share


def smoothstep(x: Reals) -> Reals:
    """Like `ease` for an `x` from 0 to 1, but gentler in the middle and with a jolt at either end."""
    return x * x * (3 - 2 * x)


def mix(a: Array | float, b: Array | float, share: Array | float) -> Array:
    return np.add(a, share * (b - a))


def spline_weights(u: Reals) -> Reals:
    """`[4, ...]` of a uniform cubic B-spline's control points, that share of the way from the second to the third."""
    return np.array([(1 - u) ** 3, 3 * u**3 - 6 * u**2 + 4, 1 + 3 * u * (1 + u - u**2), u**3]) / 6


def soft_positive(x: Reals, width: Reals | float) -> Reals:
    """`max(x, 0)` with its corner rounded within `width` of zero, and exact beyond."""
    near = np.maximum(width - np.abs(x), 0.0)
    return np.maximum(x, 0.0) + near * near * near / (6 * width * width)


def rectified(x: Reals, width: float) -> Reals:
    """Like `soft_positive`, but exactly zero at zero, for which it dips under that by up to half its `width`."""
    return (np.sqrt(x * x + width * width) - width + x) / 2


def limited(x: Reals, low: Reals, high: Reals) -> Reals:
    """`x`, eased into the room between a negative and a positive bound."""
    bound = np.where(x > 0, high, np.maximum(-low, 1e-9))
    return x / np.sqrt(np.sqrt(1 + np.square(np.square(x / bound))))


@cache
def kernel(radius: int) -> Reals:
    weights = (1 - (np.arange(1 - radius, radius) / radius) ** 2) ** 3
    return weights / weights.sum()


def _padded(x: Array, count: int) -> Array:
    end = count + x.shape[-1]
    padded = np.empty((*x.shape[:-1], end + count), x.dtype)
    padded[..., :count] = x[..., :1]
    padded[..., count:end] = x
    padded[..., end:] = x[..., -1:]
    return padded


def blur(x: Array, radius: int) -> Array:
    """A bell-shaped moving average of the samples less than `radius` away."""
    if not x.size or (x.ndim == 1 and x[0] == x[-1] and (x == x[0]).all()):
        return x + 0.0
    if x.dtype.kind == "c":
        return blur(x.real, radius) + 1j * blur(x.imag, radius)
    # One long convolution serves all rows: the padding keeps them apart.
    padded = _padded(x, radius - 1)
    blurred = np.correlate(padded.ravel(), kernel(radius), "full")[: padded.size].reshape(padded.shape)
    return blurred[..., 2 * radius - 2 :]


def low_pass(x: Reals, radius: int) -> Array:
    """Like `blur`, but slow waves keep their height."""
    once = blur(x, radius)
    return once + blur(x - once, radius)


def dilate(x: Array, radius: int) -> Array:
    """The greatest of the samples less than `radius` away."""
    peak = _padded(x, radius - 1)
    covered = 1
    width = 2 * radius - 1
    while covered < width:  # each pass doubles the window
        shift = min(covered, width - covered)
        peak = np.maximum(peak[..., :-shift], peak[..., shift:])
        covered += shift
    return peak


def spans(mask: Mask) -> list[tuple[int, int]]:
    """Each run of true values, as its first index and the index after its last."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]])))
    return [(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def erode(x: Reals, radius: int) -> Reals:
    """The least of the samples less than `radius` away."""
    return -dilate(-x, radius)


def rate(x: Reals) -> Reals:
    """The change per sample: `np.gradient`, without its cost for each call."""
    change = np.empty_like(x)
    change[..., 1:-1] = 0.5 * (x[..., 2:] - x[..., :-2])
    change[..., 0] = x[..., 1] - x[..., 0]
    change[..., -1] = x[..., -1] - x[..., -2]
    return change


def delay(x: Reals, count: int) -> Reals:
    return _padded(x, count)[..., : x.shape[-1]]


def advance(x: Reals, count: int) -> Reals:
    return _padded(x, count)[..., 2 * count :]


def duck(room: Reals, radius: int) -> Reals:
    """A smooth signal that stays at or under both `room` and zero, and dips little more than it must."""
    dip = np.zeros_like(room)
    if len(short := np.nonzero(room < 0)[-1]):
        near = ..., slice(max(short.min() - 10 * radius, 0), short.max() + 10 * radius)
        for _ in range(8):
            dip[near] = blur(np.minimum(dip[near], room[near]), radius)
        dip[near] += blur(erode(np.minimum(room[near] - dip[near], 0), radius), radius)
    return dip


def periodic(samples: Reals, phase: Reals) -> Reals:
    """Signals that go round once as the phase goes from 0 to 1, read between their samples."""
    along = phase * samples.shape[-1]
    before = along.astype(np.intp)
    change = np.roll(samples, -1, axis=-1) - samples
    return samples.take(before, axis=-1, mode="wrap") + (along - before) * change.take(before, axis=-1, mode="wrap")


class Resampler:
    """Reads signals between their samples, along a curve with no corners (Catmull-Rom)."""

    def __init__(self, positions: Array, count: int) -> None:
        whole = np.floor(positions + 1e-9)
        u = positions - whole
        self._taps = [np.clip(whole.astype(np.intp) + shift, 0, count - 1) for shift in (0, -1, 1, 2)]
        self._weights = [-0.5 * u * (1 - u) ** 2, 0.5 * u * (1 + u * (4 - 3 * u)), -0.5 * u * u * (1 - u)]

    def __call__(self, x: Reals) -> Reals:
        # Differences from the middle sample, so that a constant signal comes back to the last bit.
        middle = x.take(self._taps[0], axis=-1)
        found = middle + 0.0
        for weight, tap in zip(self._weights, self._taps[1:], strict=True):
            change = x.take(tap, axis=-1, mode="clip").astype(found.dtype, copy=False)
            change -= middle
            change *= weight
            found += change
        return found
