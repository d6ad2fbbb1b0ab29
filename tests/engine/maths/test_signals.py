import numpy as np
import pytest

from humans_addon.engine.maths import signals

NOISE = np.random.default_rng(5).normal(size=(3, 120))
LINE = np.linspace(-2, 2, 4001)


def test_ease_starts_and_ends_at_rest():
    assert signals.ease(np.array([-1, 0, 0.5, 1, 2])).tolist() == [0, 0, 0.5, 1, 1]
    assert signals.ease(1e-3) < 2e-8 and 1 - signals.ease(1 - 1e-3) < 2e-8
    assert np.diff(signals.ease(LINE)).min() >= 0


def test_soft_positive_is_exact_away_from_its_rounded_corner():
    soft = signals.soft_positive(LINE, 0.5)
    assert np.array_equal(soft[np.abs(LINE) >= 0.5], np.maximum(LINE, 0)[np.abs(LINE) >= 0.5])
    assert (soft >= np.maximum(LINE, 0)).all() and np.abs(np.diff(soft, 2)).max() / 1e-6 < 2.01


@pytest.mark.parametrize("radius", [1, 2, 9])
def test_blur_keeps_lines_and_rows_and_reaches_no_further_than_its_radius(radius):
    assert signals.blur(LINE, radius)[radius:-radius] == pytest.approx(LINE[radius:-radius])
    assert signals.blur(NOISE, radius)[1] == pytest.approx(signals.blur(NOISE[1], radius))
    response = signals.blur(1.0 * (np.arange(41) == 20), radius)
    assert np.flatnonzero(response).tolist() == list(range(21 - radius, 20 + radius))
    assert response.sum() == pytest.approx(1) and response == pytest.approx(response[::-1])


def test_low_pass_keeps_a_slow_wave_that_blur_flattens():
    wave = np.sin(np.arange(200) / 6)
    kept, blurred = (np.abs(smooth(wave, 8) - wave)[20:-20].max() for smooth in (signals.low_pass, signals.blur))
    assert kept < blurred / 5


def test_erode_and_delay_agree_with_their_definitions():
    least = [NOISE[:, max(tick - 3, 0) : tick + 4].min(1) for tick in range(120)]
    assert np.array_equal(signals.erode(NOISE, 4), np.transpose(least))
    assert np.array_equal(signals.delay(NOISE, 5), NOISE[:, np.maximum(np.arange(120) - 5, 0)])


def test_duck_stays_under_its_room_smoothly_and_only_where_it_must():
    room = np.concatenate([NOISE[0], np.ones(120)])
    dip = signals.duck(room, 6)
    assert (dip <= np.minimum(room, 0) + 1e-12).all() and not dip[-50:].any()
    assert np.abs(np.diff(dip, 2)).max() < np.abs(np.diff(room, 2)).max() / 15


def test_resampling_passes_through_samples_and_follows_parabolas():
    assert np.array_equal(signals.Resampler(np.arange(120.0), 120)(NOISE), NOISE)
    between = np.linspace(1, 8, 50)
    assert signals.Resampler(between, 10)(np.arange(10.0) ** 2) == pytest.approx(between**2)
    assert (signals.Resampler(between, 10)(np.full(10, 0.1)) == 0.1).all()


def test_a_splines_weights_carry_a_straight_line():
    shares = np.linspace(0, 1, 5)
    weights = signals.spline_weights(shares)
    assert weights.sum(0) == pytest.approx(1) and np.arange(-1, 3) @ weights == pytest.approx(shares)
