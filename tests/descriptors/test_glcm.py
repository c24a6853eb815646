import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

import texsight as ts

GRAVEL = ts.samples.photograph("gravel")[:300, :290]  # Over one tile each way.
ANGLES = np.arange(4) * np.pi / 4
SHARED = "energy", "entropy", "contrast", "homogeneity", "ASM", "dissimilarity", "correlation"


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("levels", [256, 16])
def test_matrices_and_features_are_scikit_images(levels, symmetric):
    theirs = graycomatrix(GRAVEL // (256 // levels), [1], ANGLES, levels, symmetric)
    options = {"levels": levels, "symmetric": symmetric}
    np.testing.assert_array_equal(ts.cooccurrence(GRAVEL, **options), theirs.transpose(2, 3, 0, 1))
    found = ts.describe(GRAVEL, "glcm", features=[name.lower() for name in SHARED], **options)
    wanted = np.stack([graycoprops(theirs, name)[0] for name in SHARED], axis=1)
    np.testing.assert_allclose(found, wanted.ravel(), rtol=1e-10)


def test_the_thesis_formulas_on_stripes():
    stripes = np.tile(np.uint8([0, 255]), (32, 16))
    names = "asm", "entropy", "contrast", "inverse-difference"
    found = ts.describe(stripes, "glcm", levels=4, offsets=[(0, 1), (1, 0)], features=names)
    assert found == pytest.approx([0.5, np.log(2), 9, 1 / 4, 0.5, np.log(2), 0, 1])


@pytest.mark.parametrize("offset", [(1, 1), (2, 2), (-3, 40), (0, -256), (0, 0)])
def test_an_offset_is_whole_pixels_down_and_right(offset):
    y, x = np.indices(GRAVEL.shape)
    inside = (y + 2 * x) % 7 > 0
    padded = np.pad(np.where(inside, GRAVEL.astype(int), 256), 256, constant_values=256)
    wanted = np.zeros((257, 257))
    np.add.at(
        wanted, (padded[y + 256, x + 256], padded[y + 256 + offset[0], x + 256 + offset[1]]), 1
    )
    found = ts.cooccurrence(GRAVEL, offsets=[offset], symmetric=False, mask=inside)
    np.testing.assert_array_equal(found[0, 0], wanted[:256, :256])


@pytest.mark.parametrize("levels", [3, 5, 51, 256, 1000])
def test_every_depth_falls_into_the_same_even_bins(levels):
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    wanted = np.bincount(np.minimum(np.arange(256) * levels // 255, levels - 1))
    for image in ramp, ramp.astype(np.uint16) * 257, ramp / 255:
        found = ts.cooccurrence(image, offsets=[(0, 0)], levels=levels, symmetric=False)
        np.testing.assert_array_equal(found[0, 0].diagonal(), wanted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"offsets": [(1, 1), (1, 1)]}, "an earlier one"),
        ({"offsets": [(1, 1), (-1, -1)]}, "an earlier one"),
        ({"offsets": [(0.7, 0.7)]}, "whole number"),
        ({"offsets": (0, 1)}, "pairs of dy and dx"),
        ({"offsets": [(0, 40)]}, r"no two pixels \(0, 40\) apart"),
        ({"levels": 65536}, "from 2 to 4096"),
        ({"levels": 4096, "offsets": [(0, n) for n in range(5)]}, "fewer offsets or levels"),
        ({"features": "bumps"}, "'bumps'; choose from"),
        ({"symmetric": "no"}, "choose from True, False"),
        ({"features": []}, "choose from"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ts.TexsightError, match=message):
        ts.describe(GRAVEL[:40, :40], "glcm", **options)
