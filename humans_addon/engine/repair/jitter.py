"""Takes spikes and noise out of a motion, and leaves clean keys as they are."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..maths import quaternion
from ..maths.arrays import Reals
from ..maths.signals import low_pass
from ..motion import Motion

_TREMOR = 0.055  # seconds of low-pass radius, about 13 Hz: nobody means a quicker movement
_WIDEST = 0.16  # seconds of radius, for the noisiest signal
_SPIKE_SECONDS = 0.025  # a spike is no longer than this, or than one frame
_SPIKE = 0.02  # the least that counts: metres on the standard leg, or half of an angle in radians
_SPIKE_RATIO = 3.0  # against the steps on either side of it
_CLEAN = 1e-5  # of noise, in those units
_ROUGH = 0.008  # about a degree
_ROUGHER = 2.0  # times the median joint's noise
_NOISE_SHARE = 1.15  # of the estimated noise, that the filter may take away
_FEWEST = 8  # frames that show any noise
_WIDTHS = 4  # of filter that are tried
_CALM_PERCENTILE = 33
_CALM_DIFFERENCE = 0.426 * np.sqrt(70)  # that percentile of the fourth differences of white noise with an RMS of 1


def without_jitter(motion: Motion, fps: float) -> Motion:
    size = motion.body.size
    pelvis = _smoothed(motion.pelvis[:, None] / size, fps)[:, 0] * size
    local = quaternion.normalised(_smoothed(quaternion.continuous(motion.local), fps))
    return replace(motion, pelvis=pelvis, local=local)


def _smoothed(signals: Reals, fps: float) -> Reals:
    """Of `[frames, joints, components]`, each joint by the widest filter that takes away no more than its noise."""
    widest = round(_WIDEST * fps)
    if len(signals) < _FEWEST or widest < 2:
        return signals
    margin = min(2 * widest, len(signals) - 1)
    signals = np.pad(signals, ((margin, margin), (0, 0), (0, 0)), "reflect", reflect_type="odd")
    signals = _without_spikes(signals, max(round(_SPIKE_SECONDS * fps), 1))
    least = round(_TREMOR * fps)
    best = low_pass(signals.T, least).T if least > 2 else signals.copy()
    noise = _noise(signals[margin:-margin])
    noisy = np.flatnonzero(noise > _CLEAN)
    if len(noisy):  # one joint that is much rougher than the rest was keyed that way
        noise = np.minimum(noise, max(_ROUGH, _ROUGHER * np.median(noise[noisy])))
    radii = np.geomspace(max(least + 1, 2), max(widest, least + 1), _WIDTHS)
    for radius in np.unique(radii.round().astype(int)).tolist():
        tried = low_pass(signals[:, noisy].T, radius).T
        removed = np.sqrt(((tried - signals[:, noisy])[margin:-margin] ** 2).sum(-1).mean(0))
        fits = removed <= _NOISE_SHARE * noise[noisy]
        noisy = noisy[fits]
        best[:, noisy] = tried[:, fits]
        if not len(noisy):
            break
    return best[margin:-margin]


def _noise(signals: Reals) -> Reals:
    """[joints] the RMS of white noise, from the calmest third of the fourth differences, which motion hardly has."""
    spread = np.percentile(np.abs(np.diff(signals, 4, axis=0)), _CALM_PERCENTILE, axis=0) / _CALM_DIFFERENCE
    return np.linalg.norm(spread, axis=-1)


def _without_spikes(signals: Reals, width: int) -> Reals:
    """A Hampel filter: a sample gives way to its neighbours' median if it alone leaps out and back."""
    reach = 2 * width
    inner = signals[reach:-reach]
    before, after = signals[width : -3 * width], signals[3 * width : -width]
    usual = np.linalg.norm(before - signals[: -2 * reach], axis=-1)
    usual += np.linalg.norm(signals[2 * reach :] - after, axis=-1)
    least = np.maximum(_SPIKE_RATIO * usual / 2, _SPIKE)
    frames, joints = np.nonzero(np.linalg.norm(inner - (before + after) / 2, axis=-1) > least)
    medians = np.median(sliding_window_view(signals, reach + 1, axis=0)[frames + width, joints], axis=-1)
    spikes = np.linalg.norm(inner[frames, joints] - medians, axis=-1) > least[frames, joints]
    mended = signals.copy()
    mended[frames[spikes] + reach, joints[spikes]] = medians[spikes]
    return mended
