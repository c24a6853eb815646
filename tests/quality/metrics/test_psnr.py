import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio

import texsight as ts
from texsight.errors import ImageError, OptionError


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(20, 230, shape, dtype=np.uint8)


@pytest.mark.parametrize("shape", [(32, 32), (257, 300), (40, 1700, 3)])
def test_it_equals_scikit_images(shape):
    first, second = noise(shape), noise(shape, 1)
    expected = peak_signal_noise_ratio(first, second)
    assert ts.compare(first, second, "psnr").score == pytest.approx(expected, abs=1e-4)


def test_a_constant_error_has_its_closed_form_and_is_its_own_map():
    first = noise((40, 50, 3))
    result = ts.compare(first, first + 17, "psnr")
    assert result.score == pytest.approx(20 * np.log10(255 / 17))
    assert result.details["rmse"] == pytest.approx(17 / 255)
    np.testing.assert_allclose(result.map, 17 / 255, atol=1e-5)


def test_the_range_is_reached_at_both_ends_and_one_level_is_below_the_ceiling():
    black = np.zeros((1024, 1024), np.uint8)
    touched = black.copy()
    touched[5, 5] = 1
    same = ts.compare(black, black, "psnr")
    assert same.score == same.identical == same.range[1] == 140
    assert ts.compare(black, black + 255, "psnr").score == same.range[0] == 0
    assert ts.compare(black, touched, "psnr").score == pytest.approx(20 * np.log10(255 * 1024))


def test_luma_weighs_the_channels():
    first = noise((40, 50, 3))
    second = first + np.array([0, 0, 20], np.uint8)
    assert ts.compare(first, second, "psnr").details["rmse"] == pytest.approx(20 / 255 / 3**0.5)
    luma = ts.compare(first, second, "psnr", channels="grey")
    assert luma.details["rmse"] == pytest.approx(0.114 * 20 / 255, rel=1e-4)


def test_only_the_masked_pixels_count():
    first, second = noise((300, 280, 3)), noise((300, 280, 3), 1)
    mask = noise((300, 280), 2) > 150
    result = ts.compare(first, second, "psnr", mask=mask)
    assert result.score == pytest.approx(peak_signal_noise_ratio(first[mask], second[mask]))
    assert not result.map[~mask].any()


def test_bad_input_is_named():
    with pytest.raises(ImageError, match="50x40 and 40x50"):
        ts.compare(noise((40, 50)), noise((50, 40)), "psnr")
    with pytest.raises(OptionError, match="'rgb', 'grey'"):
        ts.compare(noise((40, 50)), noise((40, 50)), "psnr", channels="lab")
