from functools import partial

import cv2
import numpy as np
import pytest
from skimage.metrics import structural_similarity
from skimage.transform import downscale_local_mean

import texsight as ts
from texsight.errors import ImageError, OptionError

published = partial(structural_similarity, gaussian_weights=True, use_sample_covariance=False)
WEIGHTS = np.array([0.0448, 0.2856, 0.3001, 0.2363, 0.1333])
# Around the tile's side and its margin, and ribbons.
SHAPES = [(32, 32), (257, 261), (262, 515, 3), (33, 2100), (1900, 37, 3)]


def pair(shape, seed=0):
    random = np.random.default_rng(seed)
    clean = 0.5 + 4 * cv2.GaussianBlur(random.random(shape) - 0.5, (0, 0), 1.5)
    noisy = 0.8 * clean + random.normal(0, 0.08, shape)
    return tuple((255 * image.clip(0, 1)).astype(np.uint8) for image in (clean, noisy))


def channels_of(shape):
    return {"channel_axis": -1} if len(shape) == 3 else {}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("window", "oracle"), [("gaussian", published), ("uniform", structural_similarity)]
)
def test_ssim_and_its_map_equal_scikit_images(shape, window, oracle):
    first, second = pair(shape)
    score, index = oracle(first, second, full=True, **channels_of(shape))
    result = ts.compare(first, second, "ssim", window=window)
    assert result.score == pytest.approx(score, abs=1e-6)
    assert result.settings == {"window": window, "channels": "rgb", "mask": None}
    expected = (1 - np.atleast_3d(index).mean(axis=2)).clip(0, 1)
    np.testing.assert_allclose(result.map[5:-5, 5:-5], expected[5:-5, 5:-5], atol=2e-4)


def test_flat_images_leave_the_luminance_term():
    random = np.random.default_rng(0)
    for x, y in [(0, 1), (0.99, 1), (0, 0.01), *random.random((30, 2))]:
        score = ts.compare(np.full((32, 32), x, float), np.full((32, 32), y, float), "ssim").score
        assert score == pytest.approx((2 * x * y + 1e-4) / (x * x + y * y + 1e-4), abs=1e-4)


def test_an_inverse_scores_within_the_stated_range():
    board = (np.indices((200, 200)).sum(axis=0) % 2).astype(bool)
    result = ts.compare(board, ~board, "ssim")
    assert result.range[0] <= result.score < -0.99
    assert result.map.min() == 1
    assert ts.compare(board, ~board, "msssim").score == 0


def test_luma_is_the_index_of_the_grey_versions():
    first, second = pair((60, 70, 3))
    greys = (image @ [0.299, 0.587, 0.114] for image in (first, second))
    expected = published(*greys, data_range=255)
    assert ts.compare(first, second, "ssim", channels="grey").score == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize("metric", ["psnr", "ssim", "msssim"])
def test_a_picture_that_is_grey_in_part_is_the_mean_of_its_channels(metric):
    first, second = pair((300, 600, 3))
    first, second[:, :400] = first[..., 0], second[:, :400, :1]
    whole = ts.compare(first, second, metric)
    parts = [ts.compare(first, second[..., channel], metric) for channel in range(3)]
    value = (lambda r: r.details["rmse"] ** 2) if metric == "psnr" else (lambda r: r.score)
    assert value(whole) == pytest.approx(np.mean([value(part) for part in parts]), abs=1e-6)


@pytest.mark.parametrize("metric", ["psnr", "ssim", "msssim", "vdp"])
def test_a_map_does_not_follow_later_changes_to_the_images(metric):
    first, second = pair((64, 64))
    expected = ts.compare(first, second, metric).map
    result = ts.compare(first, second, metric)
    second[...] = first
    assert expected.any()
    assert np.array_equal(result.map, expected)


def test_a_rectangular_mask_is_a_crop():
    first, second = pair((300, 320, 3))
    mask = np.zeros((300, 320), bool)
    mask[200:, 31:290] = True
    result = ts.compare(first, second, "ssim", mask=mask)
    assert result.score == pytest.approx(
        published(first[200:, 31:290], second[200:, 31:290], channel_axis=-1), abs=1e-6
    )
    assert not result.map[~mask].any()


def test_what_lies_outside_a_mask_has_no_effect():
    first, second = pair((90, 90))
    face = np.abs(np.indices((90, 90)) - 45).sum(axis=0) < 35
    assert ts.compare(first, np.where(face, first, second), "ssim", mask=face).score == 1


def test_bad_options_are_named():
    first, second = pair((40, 40))
    with pytest.raises(ImageError, match="11x11 px; widen"):
        ts.compare(first, second, "ssim", mask=np.eye(40))
    with pytest.raises(OptionError, match="'gaussian', 'uniform'"):
        ts.compare(first, second, "ssim", window="box")


@pytest.mark.parametrize(
    ("shape", "count"),
    [((32, 40), 2), ((41, 700), 3), ((160, 161), 4), ((161, 161), 5), ((515, 258), 5)],
)
def test_ms_ssim_is_the_product_over_the_scales_that_fit(shape, count):
    first, second = images = pair(shape)
    means = []
    for scale in range(1, count + 1):
        # A huge constant switches the luminance term off.
        means.append(published(*images, data_range=255, K1=0.01 if scale == count else 1e6))
        odd = [(side % 2, 0) for side in images[0].shape]
        images = [downscale_local_mean(np.pad(image, odd), 2) for image in images]
    weights = WEIGHTS[:count] / WEIGHTS[:count].sum() * WEIGHTS.sum()
    result = ts.compare(first, second, "msssim")
    assert result.score == pytest.approx(np.prod(means**weights), abs=1e-5)
    assert list(result.details.values()) == pytest.approx([count, *means], abs=1e-5)


@pytest.mark.parametrize("shape", [(256, 256), (161, 523), (301, 270, 3)])
def test_ms_ssim_equals_pytorch_msssims(shape):
    torch, peer = pytest.importorskip("torch"), pytest.importorskip("pytorch_msssim")
    images = pair(shape)
    tensors = (torch.from_numpy(np.atleast_3d(i)).permute(2, 0, 1)[None].float() for i in images)
    expected = peer.ms_ssim(*tensors).item()
    assert ts.compare(*images, "msssim").score == pytest.approx(expected, abs=1e-5)


def test_the_map_of_ms_ssim_peaks_on_the_damage():
    first, _ = pair((400, 500))
    second = first.copy()
    second[100:150, 300:350] = 128
    found = ts.compare(first, second, "msssim").map
    assert found[110:140, 310:340].min() > 0.7
    assert not found[300:, :150].any()
