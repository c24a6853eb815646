"""What every method of synthesis must do."""

import os
import subprocess
import sys

import numpy as np
import pytest

import texsight as ts
from texsight.synthesis import SYNTHESIZERS

GRAVEL = ts.samples.photograph("gravel")[:96, :110]
GRAVEL.flags.writeable = False


@pytest.fixture(params=list(SYNTHESIZERS))
def method(request):
    return request.param


@pytest.mark.parametrize("size", [(32, 32), (97, 130), (33, 400)])
def test_the_size_is_exact_and_the_seed_decides_the_pixels(method, size, monkeypatch):
    monkeypatch.setattr("texsight.synthesis.parametric._ITERATIONS", {1: 3})
    one, same, other = (ts.synthesize(GRAVEL, size, method, tile=True, seed=s) for s in (1, 1, 2))
    assert (one.image.shape, one.image.dtype, one.seed) == (size, np.uint8, 1)
    np.testing.assert_array_equal(one.image, same.image)
    assert (one.image != other.image).any()
    assert 0 < one.score <= 1


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_depth_and_channels_are_kept_and_grey_stays_grey(method, channels):
    deep = np.dstack([GRAVEL.astype(np.uint16) * 256 + GRAVEL[::-1]] * channels)
    deep[..., 3:] = 65535
    image = ts.synthesize(deep, (70, 90), method).image
    assert (image.shape, image.dtype) == ((70, 90, channels), np.uint16)
    assert len(np.unique(image[..., 0])) > 1000
    assert (image[..., :3] == image[..., :1]).all()
    assert (image[..., 3:] == 65535).all()


@pytest.mark.parametrize("colour", [np.uint8((200, 30, 90)), np.float32([0.37])])
def test_a_flat_exemplar_gives_a_flat_output(method, colour):
    image = ts.synthesize(np.tile(colour, (40, 50, 1)), (64, 100), method, tile=True).image
    np.testing.assert_allclose(image, np.tile(colour, (64, 100, 1)), atol=1e-6)


def test_a_tile_wraps_as_smoothly_as_it_runs(method):
    image = ts.synthesize(GRAVEL, (200, 150), method, tile=True).image.astype(float)
    for lines in (image, image.T):
        steps = np.abs(lines - np.roll(lines, 1, 0)).mean(axis=1)
        assert steps[0] <= steps[1:].max()


def test_two_tones_give_no_third_hue(method):
    shade = GRAVEL[..., None] / 255
    image = ts.synthesize(
        (0.8, 0.1, 0.1) + shade * np.array((-0.7, 0.6, 0)), (80, 80), method
    ).image
    np.testing.assert_allclose(
        image[..., 0] / 0.7 + image[..., 1] / 0.6, 0.8 / 0.7 + 1 / 6, atol=0.02
    )
    np.testing.assert_allclose(image[..., 2], 0.1, atol=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"exemplar": GRAVEL[:20]}, "110x20 px, but each side must be at least 32"),
        ({"size": (10, 99)}, "the height is 10"),
        ({"size": (20_000, 20_000)}, "over the limit"),
        ({"size": (100, 100, 3)}, r"pass \(height, width\)"),
        ({"maps": {"height": GRAVEL[:90]}}, "'height' is 110x90 px, but the exemplar is 110x96"),
        ({"maps": {"height": np.full((96, 110), np.nan)}}, "NaN"),
        ({"mask": np.zeros((96, 110))}, "selects no pixel"),
        ({"seed": -1}, "seed is -1"),
        ({"patchsize": 9}, "has no option 'patchsize'"),
    ],
)
def test_a_bad_request_is_named(method, arguments, cause):
    with pytest.raises(ts.TexsightError, match=cause):
        ts.synthesize(**{"exemplar": GRAVEL, "method": method} | arguments)


def test_a_masked_part_leaves_no_trace(method):
    stained, mask = np.dstack([GRAVEL] * 3), np.ones(GRAVEL.shape, bool)
    stained[:30, :30], mask[:30, :30] = (255, 0, 255), False
    image = ts.synthesize(stained, (80, 80), method, mask=mask).image
    assert (image == image[..., :1]).all()


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32, np.uint64])
def test_white_stays_white_at_any_depth(dtype):
    white = np.iinfo(dtype).max
    levels = np.where(GRAVEL > 180, 255, GRAVEL)
    deep, plain = (
        ts.synthesize(image, (64, 64), "graphcut").image
        for image in (levels.astype(dtype) * dtype(white // 255), levels)
    )
    assert plain.max() == 255
    np.testing.assert_allclose(deep / white * 255, plain, atol=0.51)


def test_portilla_refuses_what_it_cannot_carry_and_auto_carries_it():
    cut_out = np.dstack([GRAVEL, GRAVEL])
    for exemplar, maps, what in ((GRAVEL, {"a": GRAVEL}, "maps"), (cut_out, None, "transparency")):
        with pytest.raises(ts.OptionError, match=f"cannot carry {what}"):
            ts.synthesize(exemplar, method="portilla", maps=maps)
        assert ts.synthesize(exemplar, maps=maps).method == "graphcut"


@pytest.mark.parametrize(
    ("regularity", "spacing_px", "chosen"),
    [
        (0.3, None, "portilla"),
        (0.31, 200, "graphcut-random"),
        (0.49, 20, "graphcut-random"),
        (0.5, 127, "portilla"),
        (0.5, 128, "graphcut"),
    ],
)
def test_adaptive_follows_the_thesis(monkeypatch, regularity, spacing_px, chosen):
    found = type("Found", (), {"score": regularity, "spacing_px": spacing_px})
    monkeypatch.setattr("texsight.synthesis.choosing.saliency_regularity", lambda image: found)
    made = ts.synthesize(GRAVEL, (40, 40), "adaptive")
    assert (made.method, made.reason[:9]) == (chosen, f"R is {regularity:.2f}")


def test_auto_is_at_least_as_good_as_its_first_attempt():
    auto, first = (ts.synthesize(GRAVEL, (300, 300), method) for method in ("auto", "graphcut"))
    assert auto.score >= first.score
    assert "attempts" in auto.reason


def test_saved_statistics_stand_in_for_the_exemplar(tmp_path):
    made = ts.synthesize(GRAVEL, (64, 64), "portilla")
    made.statistics.save(tmp_path / "gravel.json")
    again = ts.synthesize(tmp_path / "gravel.json", (64, 64))
    assert (again.method, again.score) == ("portilla", None)
    assert again.image.std() == pytest.approx(GRAVEL.std(), rel=0.05)
    with pytest.raises(ts.OptionError, match="needs an image"):
        ts.synthesize(made.statistics, method="graphcut")


def test_one_thread_and_two_give_the_same_pixels():
    program = (
        "import texsight as ts, zlib\n"
        "for name, jitter in ('bricks', 0), ('pebbles', 0.3):\n"
        "    image = ts.samples.material(name, size=(300, 300), jitter=jitter).image\n"
        "    print(zlib.crc32(ts.synthesize(image, (400, 500), tile=True, flatten=True).image))"
    )
    names = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | dict.fromkeys(names, n)
        )
        for n in "12"
    )
    assert one == two
