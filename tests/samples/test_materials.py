import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import texsight as ts
from texsight.samples import MATERIALS, PHOTOGRAPHS, material, photograph


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_the_photographs_are_scikit_images(name):
    np.testing.assert_array_equal(photograph(name), getattr(data, name)())


@pytest.mark.parametrize("name", MATERIALS)
def test_the_seed_decides_the_pixels(name):
    one, same, other = (material(name, size=(70, 90), jitter=0.1, seed=s) for s in (1, 1, 2))
    assert (one.image.shape, one.height.shape) == ((70, 90, 3), (70, 90))
    np.testing.assert_array_equal(one.image, same.image)
    assert (one.image != other.image).any()


@pytest.mark.parametrize("name", ["dots", "bricks"])
def test_without_variation_a_material_repeats_on_its_lattice(name):
    image = material(name, size=(120, 120), lattice=((0, 30), (22, 9)), variation=0).image
    inner = image[1:-1, 1:-1].astype(int)
    assert np.abs(inner[:, 30:] - inner[:, :-30]).max() <= 1
    assert np.abs(inner[22:, 9:] - inner[:-22, :-9]).max() <= 1


def test_dots_have_the_planted_diameter_and_jitter():
    made = material(size=(800, 800), lattice=((0, 40), (40, 0)), jitter=0.08, primitive_size_px=16)
    labels, _ = ndimage.label(made.height > 0)
    whole = np.setdiff1d(labels, np.r_[0, labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()])
    areas = np.bincount(labels.ravel())[whole]
    centres = np.array(ndimage.center_of_mass(labels > 0, labels, whole))
    assert 2 * np.sqrt(areas.mean() / np.pi) == pytest.approx(16, rel=0.02)
    assert ((centres + 20) % 40).std() == pytest.approx(0.08 * 40, rel=0.1)


@pytest.mark.parametrize(
    "option",
    [
        {"lattice": ((0, 9), (0, 18))},
        {"lattice": [[1, 2], [3]]},
        {"jitter": -1},
        {"variation": None},
        {"size": (0, 9)},
        {"size": 64},
        {"primitive_size_px": 0},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ts.OptionError, match=next(iter(option))):
        material(**option)
