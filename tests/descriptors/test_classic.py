"""Coarseness, binary periodicity, MRSAR and the fractal dimension."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import texsight as ts

NOISE = np.random.default_rng(0).normal(size=(600, 560))  # Over one tile each way.
FY, FX = np.meshgrid(*map(np.fft.fftfreq, NOISE.shape), indexing="ij")


def coloured(gain):
    """Noise with that amplitude spectrum, within 0..1."""
    field = np.fft.ifft2(np.fft.fft2(NOISE) * gain).real
    return (field - field.min()) / np.ptp(field)


@pytest.mark.parametrize(("down", "across"), [(1.5, 1.5), (2, 6)])
def test_noise_blurred_by_sigma_has_the_coarseness_two_sigma(down, across):
    image = coloured(np.exp(-2 * np.pi**2 * ((down * FY) ** 2 + (across * FX) ** 2)))
    slant = (2 / (down**-2 + across**-2)) ** 0.5
    wanted = 2 * np.array([across, slant, down, slant])
    assert ts.describe(image, "coarseness") == pytest.approx(wanted, rel=0.04)


def test_coarseness_along_stripes_is_the_furthest_that_was_tried():
    stripes = np.tile(0.5 + np.cos(np.arange(400) * np.pi / 20) / 2, (90, 1))
    across, _, down, _ = ts.describe(stripes, "coarseness", reach_px=50)
    assert (across, down) == (pytest.approx(np.arccos(1 / np.e) * 20 / np.pi, rel=0.02), 50)


@pytest.mark.parametrize("size", [(2, 3), (17, 40), (128, 31)])
def test_a_tiled_patch_has_its_size_as_period(size):
    patch = np.random.default_rng(2).random(size)
    image = np.tile(patch, (600 // size[0], 600 // size[1]))
    assert ts.describe(image, "bcm") == pytest.approx([size[1], 1, size[0], 1])


def test_strength_is_that_of_the_binary_cooccurrence_matrices():
    image = np.tile(ndimage.gaussian_filter(NOISE[:20, :28], 1), (30, 20)) + 0.2 * NOISE
    image = (image - image.min()) / np.ptp(image)
    steps = [(0, lag) for lag in range(1, 62)]
    binary = (image > np.median(image)).astype(float)
    matrices = ts.cooccurrence(binary, offsets=steps, levels=2)[0]
    unlike = 2 * matrices[:, 0, 1] / matrices.sum(axis=(1, 2))
    found = ts.describe(image, "bcm", reach_px=60)
    assert found[:3] == pytest.approx([28, 1 - unlike[27] / unlike.mean(), 20], rel=1e-3)
    assert ts.describe(coloured(1), "bcm")[1::2].max() < 0.01


def test_a_median_among_ties_still_parts_thin_lines_from_their_ground():
    lines = np.tile(np.arange(200) % 10 == 0, (50, 1)).astype(float)
    for image in lines, 1 - lines:
        assert ts.describe(image, "bcm").tolist() == [10, 1, 0, 0]


def test_mrsar_recovers_a_planted_markov_field():
    planted = 0.5, 0.2, 0.3, -0.1
    waves = np.cos(2 * np.pi * np.array([FX, FY + FX, FY, FY - FX]))
    image = coloured((1 - np.tensordot(planted, waves, 1)) ** -0.5)
    assert ts.describe(image, "mrsar")[:4] == pytest.approx(planted, abs=0.01)


def test_mrsar_in_tiles_is_least_squares_on_the_whole_pyramid():
    image = coloured(1 / (0.05 + np.hypot(FY, FX)))
    plane, inside, wanted = 255 * image, np.ones(image.shape, bool), []
    for _ in range(3):
        counted = ndimage.binary_erosion(inside, np.ones((3, 3)))
        pairs = [
            (np.roll(plane, (y, x), (0, 1)) + np.roll(plane, (-y, -x), (0, 1)))[counted] / 2
            for y, x in [(0, 1), (1, 1), (1, 0), (1, -1)]
        ]
        fit, squares, *_ = np.linalg.lstsq(np.c_[*pairs, counted[counted]], plane[counted])
        wanted += [*fit[:4], (squares[0] / counted.sum()) ** 0.5]
        plane, inside = (
            cv2.pyrDown(plane),
            ndimage.binary_erosion(inside, np.ones((5, 5)))[::2, ::2],
        )
    assert ts.describe(image, "mrsar") == pytest.approx(wanted, abs=1e-4)


def test_only_the_circular_model_ignores_a_turn():
    image = coloured(1 / (0.02 + np.hypot(FY, 3 * FX)))[:257, :257]
    for model, is_same in ("circular", True), ("symmetric", False):
        first, turned = (ts.describe(e, "mrsar", model=model) for e in (image, np.rot90(image)))
        assert np.allclose(first, turned, atol=1e-3) == is_same
    white = ts.describe(0.5 + NOISE / 25.5, "mrsar", model="circular", levels=1)
    assert white == pytest.approx([0, 0, 0, 0, 10], abs=0.03)


def test_a_plane_has_two_dimensions_and_a_chequer_three():
    y, x = np.indices(NOISE.shape)
    assert ts.describe((y + 2 * x) / 2000, "fractal") == pytest.approx([2] * 4, abs=1e-4)
    assert ts.describe((y + x) % 2.0, "fractal") == pytest.approx([3] * 4)


def test_boxes_in_tiles_are_those_of_the_whole_surface():
    image, sizes = coloured(1 / (0.01 + np.hypot(FY, FX)) ** 1.3), 2 ** np.arange(4)
    cells = (np.lib.stride_tricks.sliding_window_view(image[::s, ::s], (3, 3)) for s in sizes)
    boxes = np.array([np.ptp(each[::2, ::2], axis=(2, 3)).mean() for each in cells]) / sizes**3
    wanted = -np.polyfit(np.log(sizes), np.log(boxes), 1)[0], *-np.diff(np.log2(boxes))
    assert ts.describe(image, "fractal") == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("planted", [2.3, 2.5, 2.8])
def test_a_brownian_surface_has_its_dimension(planted):
    """By Stein's exact method: a stationary field of short reach, plus a plane."""
    power, (y, x) = 6 - 2 * planted, np.indices(NOISE.shape) / 280
    r = np.minimum(np.hypot(FY * len(FY), FX * FX.shape[1]) / 280, 1)
    spectrum = np.fft.fft2(1 - power / 2 - r**power + power / 2 * r**2).real
    field = np.fft.ifft2(np.fft.fft2(NOISE) * spectrum.clip(0) ** 0.5).real + power**0.5 * (x + y)
    image = (field - field.min()) / np.ptp(field)
    assert ts.describe(image, "fractal")[0] == pytest.approx(planted, abs=0.02)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("glcm", [1, 0, 0, 1] * 4),
        ("bcm", [0] * 4),
        ("coarseness", [0] * 4),
        ("mrsar", [0] * 15),
        ("fractal", [2] * 4),
    ],
)
def test_a_flat_image_a_thin_mask_and_an_image_that_is_grey_in_part(name, wanted):
    assert ts.describe(np.full((32, 32), 0.7), name) == pytest.approx(wanted, abs=1e-3)
    with pytest.raises(ts.ImageError, match="use a larger one"):
        ts.describe(np.eye(32), name, mask=np.eye(32, dtype=bool))
    image = np.dstack([coloured(1 / (0.05 + np.hypot(FY, FX)))] * 3)
    image[-20:, -20:, 2] = 0
    apart = np.concatenate([ts.describe(image[..., channel], name) for channel in range(3)])
    np.testing.assert_allclose(ts.describe(image, name), apart, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("glcm", "offsets", [[0, 1], [0, 255]]),
        ("bcm", "reach_px", 255),
        ("coarseness", "reach_px", 100),
        ("mrsar", "levels", 5),
    ],
)
def test_an_option_of_eight_bits_does_not_wrap_around(name, option, value):
    image = coloured(1 / (0.05 + np.hypot(FY, FX)))
    found, wanted = (ts.describe(image, name, **{option: e}) for e in (np.uint8(value), value))
    np.testing.assert_array_equal(found, wanted)
