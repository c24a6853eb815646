import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
import scipy.ndimage
from numpy.testing import assert_array_equal
from scipy.spatial import KDTree

import texsight as ts

HEADER_BYTES = 32
GRASS = ts.samples.photograph("grass")[:400, :400]


def rms(first, second):
    return np.sqrt(np.mean((first.astype(float) - second) ** 2))


def test_a_material_is_far_smaller_and_keeps_its_lighting():
    lit = (GRASS * np.linspace(0.75, 1, 400)[:, None]).astype(np.uint8)
    data = ts.pack(lit)
    found = ts.open_packed(data)
    assert 3 * len(data) < len(ts.compress(lit).data)
    assert ts.compare(lit, found.image).score > 0.85
    tones = (each.reshape(4, 100, 4, 100).mean(axis=(1, 3)) for each in (lit, found.image))
    assert rms(*tones) < 3
    assert found.tqm == pytest.approx(ts.compare(lit, found.image, "tqm").score, abs=1e-5)
    # The mask is true: outside it are the original's pixels, as compressed.
    assert rms(lit[~found.mask], found.image[~found.mask]) < 10 < rms(lit, found.image) / 2
    assert ts.pack(np.dstack([lit] * 3) / 255) == data


def test_regularity_chooses_statistics_for_noise_and_an_exemplar_for_a_lattice():
    grain = np.random.default_rng(0).normal(0.5, 0.15, (384, 384, 1))
    sand = ts.degrade((grain * [1.2, 1, 0.7]).clip(0, 1), "blur", sigma_px=0.7)
    found = ts.open_packed(ts.pack(sand))
    assert found.methods == ["statistics"]
    assert found.image.std(axis=(0, 1)) / 255 == pytest.approx(sand.std(axis=(0, 1)), rel=0.1)

    dots = ts.samples.material("dots", size=(384, 384), lattice=((0, 20), (22, 5))).image[..., 1]
    found = ts.open_packed(ts.pack(dots))
    assert (found.methods, found.mask.mean() > 0.5) == (["exemplar"], True)
    assert np.corrcoef(dots[found.mask], found.image[found.mask])[0, 1] > 0.9


def test_objects_writing_and_what_is_kept_stay():
    ground = np.dstack([GRASS // 2 + 20, GRASS // 2 + 60, GRASS // 3])
    picture = PIL.Image.fromarray(ground)
    draw = PIL.ImageDraw.Draw(picture)
    draw.text((30, 30), "lot 4711", "white", font_size=18)
    draw.ellipse((300, 40, 324, 64), "red")
    image, keep = np.asarray(picture), np.zeros((400, 400), bool)
    keep[95, 200] = True
    found = ts.open_packed(ts.pack(image, keep=keep))
    drawn = np.abs(image - ground.astype(int)).max(axis=2) > 60
    assert found.mask.mean() > 0.5
    assert not found.mask[keep].any()
    assert found.mask[drawn].mean() < 0.05
    assert rms(image[drawn], found.image[drawn]) < 25


def test_print_in_one_of_the_textures_own_tones_stays():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(120, 90, (256, 256)), (0, 0), 0.9)
    picture = PIL.Image.fromarray(ground := noise.clip(0, 255).astype(np.uint8))
    PIL.ImageDraw.Draw(picture).text((90, 120), "LOT 4711", 165, font_size=18)
    found = ts.open_packed(ts.pack(picture))
    assert found.synthesized > 0.5
    assert not found.mask[np.asarray(picture) != ground].any()


@pytest.mark.parametrize("size", [(256, 272), (257, 250)])
def test_a_tile_still_tiles(size):
    noise = np.random.default_rng(0).normal(0, 1, size)
    noise = scipy.ndimage.gaussian_filter(noise, 1.5, mode="wrap")
    tile = (128 + 150 * noise).clip(0, 255).astype(np.uint8)
    found = ts.open_packed(ts.pack(tile[:, :-90] if size[0] % 2 else tile, target="draft"))
    assert found.synthesized > 0.4
    for lines in (found.image, found.image.T)[: 2 - size[0] % 2]:
        assert rms(lines[0], lines[-1]) < 1.7 * rms(lines[1:], lines[:-1])


def test_large_stones_are_not_chopped():
    random = np.random.default_rng(0)
    centres = 56 * np.indices((6, 6)).reshape(2, -1).T + random.uniform(0, 36, (36, 2))
    apart = KDTree(centres).query(np.moveaxis(np.indices((320, 320)), 0, 2), 2)[0]
    joints = apart[..., 1] - apart[..., 0] < 7
    grain = cv2.GaussianBlur(random.normal(0, 50, joints.shape), (0, 0), 0.7)
    stones = (150 - 60 * joints + grain).astype(np.uint8)
    found = cv2.GaussianBlur(ts.unpack(ts.pack(stones)), (0, 0), 2) < 120
    assert (found & joints).sum() > 0.7 * (found | joints).sum()


def test_pristine_looks_the_same():
    grass = GRASS[:256, :256]
    assert ts.compare(grass, ts.unpack(ts.pack(grass, target="pristine"))).score >= 0.95


def test_a_page_of_text_is_not_rewritten():
    random, page = np.random.default_rng(0), PIL.Image.new("L", (400, 400), 230)
    for top in range(0, 400, 15):
        line = "".join(random.choice(list("abcdefghijklmnopqrstuvwxyz     "), 80))
        PIL.ImageDraw.Draw(page).text((0, top), line, 40, font_size=13)
    scan = (np.asarray(page) + random.normal(0, 4, (400, 400))).astype(np.uint8)
    assert not ts.open_packed(ts.pack(scan)).mask.any()


@pytest.mark.parametrize(
    "options",
    [
        {"image": GRASS[:1, :1]},
        {"image": np.zeros((100, 130), np.uint8)},
        {"image": GRASS[:128, :128].astype(np.uint16) * 255},
        {"image": np.dstack([GRASS[:128, :128]] * 2)},
        {"image": GRASS[:128, :128], "role": "data"},
        {"image": GRASS[:128, :128], "target": "lossless"},
    ],
)
def test_what_cannot_be_synthesized_costs_only_a_header(options):
    data, plain = ts.pack(**options), ts.compress(**options)
    assert len(data) == len(plain.data) + HEADER_BYTES
    back = ts.unpack(data)
    assert (back.shape, back.dtype) == (options["image"].shape, options["image"].dtype)
    assert_array_equal(np.atleast_3d(back)[..., 0], np.atleast_3d(plain.decoded())[..., 0])


def test_a_mask_of_all_keeps_all_and_one_of_another_size_is_refused():
    assert not ts.open_packed(ts.pack(GRASS, keep=np.ones((400, 400), bool))).mask.any()
    with pytest.raises(ts.ImageError, match="the mask is 9x9 px"):
        ts.pack(GRASS, keep=np.ones((9, 9), bool))
