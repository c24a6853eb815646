import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
from mosaics import share_right, voronoi_mosaic
from numpy.testing import assert_array_equal

import texsight as ts

SIZE = 256, 256
PHOTOGRAPHS = [ts.samples.photograph(name) for name in ("grass", "gravel", "brick")]
Y, X = np.indices((512, 512))
WEAVE = (128 + 50 * np.sin((X + Y) * 0.8)).astype(np.uint8)
NOISE = np.random.default_rng(0).normal(128, 30, (512, 512)).clip(0, 255).astype(np.uint8)
TEXTURES = [*PHOTOGRAPHS[:2], WEAVE, NOISE, WEAVE[::-1]]


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_planted_mosaic_is_recovered_with_or_without_its_count(count):
    image, truth = voronoi_mosaic(TEXTURES[:count], np.random.default_rng(count), 384)
    for regions in (count, None):
        found = ts.segment(image, regions)
        assert len(found.regions) == count
        assert share_right(found.labels, truth) > 0.97
    areas = [region.area_px for region in found.regions]
    assert areas == sorted(np.bincount(found.labels.ravel()), reverse=True)
    assert all(region.is_texture for region in found.regions)


def test_colour_alone_tells_regions_apart():
    grey = PHOTOGRAPHS[0][:256, :256, None] / 255
    truth = (Y[:256, :256] - 128) ** 2 + (X[:256, :256] - 128) ** 2 < 70**2
    image = grey * np.where(truth[..., None], [0.9, 0.6, 0.5], [0.55, 0.78, 0.5])
    assert share_right(ts.segment(image).labels, truth.astype(int)) > 0.98


def test_one_texture_in_two_places_gets_one_label():
    truth = (Y[:256, :384] // 128 + X[:256, :384] // 128) % 2
    image = np.where(truth, WEAVE[:256, :384], NOISE[:256, :384])
    assert share_right(ts.segment(image, 2).labels, truth) > 0.96


def test_a_smooth_sky_is_no_texture_and_each_region_has_its_own_analysis():
    dots = ts.samples.material("dots", size=SIZE, lattice=((0, 16), (16, 0))).image[..., 1]
    image = np.hstack([(150 + Y[:256, :200] // 4).astype(np.uint8), dots])
    found = ts.segment(image, 2)
    pattern, sky = found.regions
    assert (pattern.is_texture, sky.is_texture) == (True, False)
    assert pattern.analysis.kind == "regular"
    assert np.linalg.norm(pattern.analysis.lattice, axis=1) == pytest.approx([16, 16], abs=0.3)
    assert found.texture[:, 216:].all()
    assert not found.texture[:, :184].any()
    assert found.picture().shape == (256, 456, 3)


def test_one_material_is_one_texture_however_even_or_coarse():
    y, x = Y[:256, :256], X[:256, :256]
    cloth = 200 + 20 * np.sin(y * 0.9) * np.sin(x * 0.9) * (1 + 0.1 * np.tanh((x - 150) / 20))
    bricks = ts.samples.material("bricks", size=SIZE, lattice=((0, 84), (40, 42))).image
    for image in (cloth + NOISE[:256, :256] / 30) / 255, bricks, PHOTOGRAPHS[2]:
        assert [region.is_texture for region in ts.segment(image).regions] == [True]


def test_clouds_are_no_texture():
    haze = ts.degrade(NOISE[:256, :256] / 255, "blur", sigma_px=4)
    assert not ts.segment(0.5 + 3 * (haze - 0.5), 1).texture.any()


@pytest.mark.parametrize("regions", [None, 3])
def test_what_is_transparent_is_one_region_and_no_texture(regions):
    seen = (Y[:256, :256] - 128) ** 2 + (X[:256, :256] - 128) ** 2 < 110**2
    truth = seen * (1 + (X[:256, :256] > 128))
    grey = np.choose(truth, [each[:256, :256] for each in (WEAVE, PHOTOGRAPHS[1], NOISE)])
    found = ts.segment(np.dstack([grey, seen * np.uint8(255)]), regions)
    assert_array_equal(found.labels == 0, ~seen)
    assert [region.is_texture for region in found.regions] == [False, True, True]
    assert share_right(found.labels, truth) > 0.9
    assert not ts.segment(np.zeros((64, 64, 4), np.uint8), regions).labels.any()


def test_writing_on_a_texture_is_not_texture():
    picture = PIL.Image.fromarray(PHOTOGRAPHS[1] // 2 + 30)
    PIL.ImageDraw.Draw(picture).text((100, 200), "LOT 4711", 255, font_size=30)
    written = np.asarray(picture) == 255
    texture = ts.segment(picture, 1).texture
    assert not texture[written].any()
    assert texture.mean() > 0.9


def test_every_storage_gives_the_same_labels():
    image, _ = voronoi_mosaic(TEXTURES[1:4], np.random.default_rng(0), 192)
    expected = ts.segment(image, 3).labels
    for other in (image / 255, image.astype(np.uint16) * 257, np.dstack([image] * 3)):
        assert_array_equal(ts.segment(other, 3).labels, expected)


@pytest.mark.parametrize("shape", [(32, 32), (33, 47), (32, 3000), (1100, 1000)])
@pytest.mark.parametrize("regions", [None, 3])
def test_hard_pictures_get_whole_labels(shape, regions):
    noise = np.random.default_rng(0).random((*shape, 4), np.float32)
    for image in [noise, np.zeros(shape), np.indices(shape)[1] % 2 == 0][
        : 1 if shape[0] > 999 else 3
    ]:
        found = ts.segment(image, regions)
        assert found.labels.shape == found.texture.shape == shape
        assert np.unique(found.labels).tolist() == [region.label for region in found.regions]
        assert len(found.regions) == (regions or len(found.regions))
        assert all(0 <= region.stationarity <= 1 for region in found.regions)


@pytest.mark.parametrize("regions", [0, 65, 2.5, "3"])
def test_a_bad_count_is_named(regions):
    with pytest.raises(ts.OptionError, match="from 1 to 64"):
        ts.segment(NOISE, regions)


@pytest.mark.parametrize("shape", [(513, 272), (272, 515)])
def test_a_last_piece_of_a_few_pixels_holds_no_strokes(shape):
    assert ts.segment(np.resize(NOISE, shape), 1).texture[:512].all()


def test_many_small_regions_are_numbered_from_the_largest():
    areas = [region.area_px for region in ts.segment(PHOTOGRAPHS[1][:33, :47], 30).regions]
    assert areas == sorted(areas, reverse=True)


def test_a_small_hole_in_a_corner_is_a_hole_and_a_margin_is_not():
    alpha = np.where((Y % 32 < 16) & (X % 32 < 16), 0, 255).astype(np.uint8)
    net = np.dstack([NOISE, alpha])[:192, :192]
    assert [region.is_texture for region in ts.segment(net).regions] == [True]
    framed = np.dstack([NOISE[:128, :128], np.pad(np.full((96, 96), 255, np.uint8), 16)])
    assert [region.is_texture for region in ts.segment(framed).regions] == [True, False]


def test_letters_in_the_tones_of_a_grey_texture_are_not_texture():
    picture = PIL.Image.fromarray(PHOTOGRAPHS[1][:384, :384])
    PIL.ImageDraw.Draw(picture).text((60, 100), "HILL FEET", 50, font_size=24)
    written = np.asarray(picture) != PHOTOGRAPHS[1][:384, :384]
    assert ts.segment(picture, 1).texture[written].mean() < 0.1
