import io
import re
from itertools import pairwise

import numpy as np
import PIL.Image
import pytest
from scipy import ndimage

import texsight as ts
from texsight.quality.degradations.compression import CODERS
from texsight.samples import material

each_codec = pytest.mark.parametrize("codec", list(CODERS))


@pytest.fixture(scope="module")
def grainy():
    return ts.degrade(material("dots", size=(160, 200)).image, "noise")


def error(first, second):
    return np.sqrt(np.mean((first.astype(float) - second) ** 2))


@pytest.mark.parametrize("shape", [(300, 530, 3), (5, 700, 1), (2, 3, 3)])
@pytest.mark.parametrize(
    ("name", "options", "oracle"),
    [
        ("box", {}, lambda a: ndimage.uniform_filter(a, 3, axes=(0, 1))),
        ("box", {"size_px": 5}, lambda a: ndimage.uniform_filter(a, 5, axes=(0, 1))),
        ("blur", {"sigma_px": 0.6}, lambda a: ndimage.gaussian_filter(a, 0.6, axes=(0, 1))),
        ("blur", {"sigma_px": 7}, lambda a: ndimage.gaussian_filter(a, 7, axes=(0, 1))),
    ],
)
def test_smoothing_equals_scipys_across_tiles_and_borders(shape, name, options, oracle):
    image = np.random.default_rng(0).random(shape)
    np.testing.assert_allclose(ts.degrade(image, name, **options), oracle(image), atol=2e-6)


def test_noise_has_the_deviation_asked_for_and_follows_its_seed():
    flat = np.full((200, 330, 3), (0.4, 0.5, 0.6))
    added = ts.degrade(flat, "noise", sigma=0.02, seed=3) - flat
    np.testing.assert_allclose(np.cov(added.reshape(-1, 3).T) / 0.02**2, np.eye(3), atol=0.02)
    assert abs(np.corrcoef(added[:, :160].ravel(), added[:, 160:320].ravel())[0, 1]) < 0.02
    assert (ts.degrade(flat, "noise", sigma=0.02, seed=3) - flat == added).all()
    assert error(ts.degrade(flat, "noise", sigma=0.02, seed=4) - flat, added) > 0.02


def test_jpeg_at_a_quality_equals_pillows(grainy):
    file = io.BytesIO()
    PIL.Image.fromarray(grainy).save(file, "JPEG", quality=45, subsampling=0)
    assert error(ts.degrade(grainy, "jpeg", quality=45), np.asarray(PIL.Image.open(file))) < 1


@each_codec
def test_a_rate_is_nearly_met_never_passed_and_buys_fidelity(codec, grainy):
    rates, errors = (0.6, 1.2, 2.4), []
    for bpp in rates:
        coded = CODERS[codec](grainy, bpp=bpp)
        assert 0.9 * bpp < 8 * len(coded.data) / (160 * 200) <= bpp
        result = ts.degrade(grainy, codec, bpp=bpp)
        assert error(result, np.asarray(PIL.Image.open(io.BytesIO(coded.data)))) < 1
        errors.append(error(result, grainy))
    assert all(worse > better for worse, better in pairwise(errors))


@each_codec
@pytest.mark.parametrize("side", [8, 33, 160])
def test_a_rate_out_of_reach_names_one_within_it(codec, side, grainy):
    image = grainy[:side, :side]
    with pytest.raises(ts.ImageError, match=r"cannot reach 0\.001 bpp") as refusal:
        ts.degrade(image, codec, bpp=0.001)
    lowest = float(re.search(r"at least (\S+)", str(refusal.value))[1])
    assert CODERS[codec](image, bpp=lowest).bpp <= lowest


@each_codec
def test_every_storage_of_a_picture_has_the_same_rate(codec, grainy):
    grey = grainy[..., 1]
    stored = grey, grey / 255, grey.astype(np.uint16) * 257, np.dstack([grey] * 3)
    assert len({CODERS[codec](each, bpp=1).data for each in stored}) == 1


def test_jpeg2000_keeps_the_fine_steps_of_a_height_map():
    ramp = np.add.outer(np.arange(64), np.arange(64)).astype(np.uint16) + 30_000
    assert error(ts.degrade(ramp, "jpeg2000", bpp=2), ramp) < 2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("smear", {}, "unknown degradation 'smear'; choose from box"),
        ("blur", {"sigma": 2}, "no option 'sigma'; choose from sigma_px"),
        ("blur", {"sigma_px": 1e9}, "over the limit of 100"),
        ("box", {"size_px": 4}, "pass an odd number"),
        ("noise", {"sigma": 10}, "divide 8-bit levels by 255"),
        ("noise", {"seed": -1}, "seed is -1"),
        ("jpeg", {"quality": 0.5}, "or a rate as bpp"),
        ("jpeg2000", {"quality": 50, "bpp": 1}, "only one"),
        ("jpeg2000", {"bpp": 0}, "above 0"),
        ("hue", {"degrees": 5}, "it takes none"),
    ],
)
def test_bad_options_are_named(name, options, message, grainy):
    with pytest.raises(ts.OptionError, match=message):
        ts.degrade(grainy, name, **options)
