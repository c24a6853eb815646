"""One image. Outputs are decoded by Pillow, as a user's program would."""

import io
from itertools import pairwise

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import texsight as ts
from texsight.coding import CODECS, TARGETS
from texsight.imaging.formats import identify
from texsight.quality import METRICS


def opened(made, mode="RGB"):
    if made.format == "jpegxl":
        return np.asarray(PIL.Image.fromarray(made.decoded()).convert(mode))
    return np.asarray(PIL.Image.open(io.BytesIO(made.data)).convert(mode))


def rms(first, second):
    return np.sqrt(np.mean((first.astype(float) - second) ** 2))


@pytest.fixture
def holed(pebbles):
    alpha = np.tile(np.linspace(-100, 255, 96).clip(0).astype(np.uint8), (80, 1))
    return np.dstack([pebbles, alpha])


@pytest.mark.parametrize("format", CODECS)
def test_the_score_is_that_of_the_decoded_file_and_meets_the_target(format, pebbles):
    made = ts.compress(pebbles, format)
    assert identify(made.data) == made.format == format
    assert made.score == pytest.approx(
        ts.compare(pebbles, opened(made), "fidelity").score, abs=1e-3
    )
    assert made.score >= made.target == 0.95
    assert made.lossless == (format == "png")
    assert made._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("format", ["avif", "jpeg", "webp"])
def test_the_search_is_near_an_exhaustive_one(format, pebbles, tmp_path):
    made, path = ts.compress(pebbles, format), tmp_path / f"a.{format}"
    passing = []
    for quality in range(36, 96, 2):
        ts.write_image(path, pebbles, quality=quality, subsampling="4:2:0")
        if ts.compare(pebbles, path, "fidelity").score >= 0.95:
            passing.append(path.stat().st_size)
    assert len(made.data) <= 1.05 * min(passing)


def test_auto_takes_the_smallest_that_browsers_open(pebbles):
    sizes = {name: len(ts.compress(pebbles, name).data) for name in CODECS}
    browsers = min(sizes[name] for name in ("avif", "webp", "jpeg", "png"))
    made = ts.compress(pebbles)
    assert CODECS[made.format].in_browsers
    assert len(made.data) <= 1.05 * browsers
    assert len(ts.compress(pebbles, "all").data) <= 1.05 * min(sizes.values())
    assert ts.compress(pebbles, ["JPG", "png"]).format == "jpeg"


def test_easier_targets_and_finer_screens_need_fewer_bytes(pebbles):
    sizes = [len(ts.compress(pebbles, "webp", target=name).data) for name in TARGETS]
    assert all(first > second for first, second in pairwise(sizes))
    assert len(ts.compress(pebbles, "webp", display="phone").data) < sizes[2]
    assert 0.93 <= ts.compress(pebbles, "jpeg", target=0.93).score < 0.94


@pytest.mark.parametrize("metric", list(METRICS))
def test_any_metric_drives_the_search(metric, pebbles):
    made = ts.compress(pebbles, ["jpeg", "png"], metric=metric)
    found = ts.compare(
        pebbles, made.decoded(), metric, **({"display": "desktop-fhd"} if metric == "vdp" else {})
    )
    assert (made.metric, made.format) == (metric, "jpeg")
    assert made.score == pytest.approx(found.score)
    assert ts.compare(pebbles, made.decoded(), "fidelity").score > 0.9
    assert made.score >= made.target if found.higher_is_better else made.score <= made.target


def test_a_numeric_target_is_on_the_metrics_own_scale(pebbles):
    made = ts.compress(pebbles, "jpeg", metric="psnr", target=35)
    assert 35 <= 20 * np.log10(255 / rms(pebbles, opened(made))) < 36


def test_the_prediction_alone_takes_one_encode_and_tells_the_truth(pebbles):
    for target in ("pristine", "same", "draft"):
        made = ts.compress(pebbles, target=target, search=False)
        assert (made.encodes, made.format) == (1, "avif")
        assert made.score == pytest.approx(ts.compare(pebbles, opened(made), "fidelity").score)
        assert made.reached == (made.score >= TARGETS[target])
        assert made.score == pytest.approx(TARGETS[target], abs=0.6 * (1 - TARGETS[target]))


def test_every_storage_of_a_picture_gives_one_file(pebbles):
    expected = ts.compress(pebbles, "jpeg").data
    opaque = np.dstack([pebbles, np.full((80, 96), 255, np.uint8)])
    for image in (pebbles / 255, np.asfortranarray(pebbles), opaque):
        assert ts.compress(image, "jpeg").data == expected
    grey = pebbles[..., 1]
    assert ts.compress(np.dstack([grey] * 3), "jpeg").data == ts.compress(grey, "jpeg").data


def test_fine_colour_keeps_its_chroma():
    stripes = np.where(np.arange(64)[:, None] % 4 < 2, [255, 0, 0], [0, 130, 0])
    image = np.roll(np.tile(stripes, (64, 1, 1)), 1, axis=1).astype(np.uint8)
    for search in (True, False):
        assert ts.compress(image, "jpeg", search=search).settings["subsampling"] == "4:4:4"


@pytest.mark.parametrize("format", ["auto", "avif", "webp", "jpegxl", "jpeg2000"])
@pytest.mark.parametrize("channels", [[1, 3], [0, 1, 2, 3]])
def test_alpha_is_exact_and_the_colour_under_it_stays(format, channels, holed):
    image = holed[..., channels]
    expected = np.asarray(PIL.Image.fromarray(image).convert("RGBA"))
    decoded = opened(ts.compress(image, format), "RGBA")
    assert_array_equal(decoded[..., 3], holed[..., 3])
    hidden = holed[..., 3] == 0
    assert rms(decoded[hidden], expected[hidden]) < 8


def test_only_the_user_can_give_up_the_hidden_colour(holed):
    scrawled = holed.copy()
    scrawled[holed[..., 3] == 0, :3] = 0, 255, 0
    first, second = (ts.compress(each, "webp", alpha="opacity") for each in (holed, scrawled))
    assert first.data == second.data
    assert len(first.data) < 0.9 * len(ts.compress(holed, "webp").data)
    assert_array_equal(opened(first, "RGBA")[..., 3], holed[..., 3])


def test_sixteen_bits_are_kept_unless_given_up(pebbles):
    deep = pebbles.astype(np.uint16) * 256 + pebbles[::-1]
    made = ts.compress(deep)
    assert (made.format, made.lossless) == ("png", True)
    assert_array_equal(made.decoded(), deep, strict=True)
    lossy = ts.compress(deep, "jpegxl")
    assert (lossy.lossless, lossy.decoded().dtype) == (False, np.uint16)
    assert rms(lossy.decoded() / 257, deep / 257) < 10
    assert ts.compress(deep, "avif", bits=8).decoded().dtype == np.uint8


def test_floats_lose_no_depth_unasked(tmp_path):
    height = np.random.default_rng(0).random((40, 40), np.float32)
    assert ts.compress(height, role="data").decoded().dtype == np.uint16
    ts.write_image(tmp_path / "height.exr", height, data=True)
    with pytest.raises(ts.ImageError, match="floating-point values; set bits"):
        ts.compress(tmp_path / "height.exr")
    made = ts.compress(tmp_path / "height.exr", bits=16)
    assert np.abs(made.decoded() / 65535 - height).max() < 1e-5
    assert not made.lossless
    ts.write_image(tmp_path / "height.exr", height - 0.2, data=True)
    with pytest.raises(ts.ImageError, match="an output holds only 0 to 1"):
        ts.compress(tmp_path / "height.exr", bits=16)


def test_a_format_that_cannot_hold_the_image_is_an_error(holed, pebbles):
    with pytest.raises(ts.ImageError, match="JPEG cannot hold its alpha; allow one of avif"):
        ts.compress(holed, "jpeg")
    with pytest.raises(ts.ImageError, match="AVIF cannot hold its 16-bit values; WebP cannot"):
        ts.compress(pebbles.astype(np.uint16), ["avif", "webp"])
    with pytest.raises(ts.ImageError, match="WebP cannot hold more than 16383 px"):
        ts.compress(np.zeros((1, 16384), np.uint8), "webp")


@pytest.mark.parametrize("target", [0.99999, "lossless"])
def test_out_of_reach_it_is_lossless_or_says_so(target, pebbles):
    made = ts.compress(pebbles, target=target)
    assert (made.lossless, made.format in ("png", "webp")) == (True, True)
    assert_array_equal(opened(made), pebbles)
    with pytest.raises(ts.ImageError, match="no allowed format stores it without loss"):
        ts.compress(pebbles, ["avif", "jpeg"], target=target)


def test_a_drawing_goes_without_loss_where_that_is_smaller():
    board = (np.indices((128, 128)).sum(axis=0) // 3 % 2 * 255).astype(np.uint8)
    made = ts.compress(board)
    assert made.lossless
    assert len(made.data) < 200


def test_a_source_that_is_small_enough_is_kept(pebbles, tmp_path):
    ts.write_image(tmp_path / "a.webp", pebbles, quality=20)
    made = ts.compress(tmp_path / "a.webp", ["jpeg", "webp"], target="pristine")
    assert (made.kept, made.data) == (True, (tmp_path / "a.webp").read_bytes())
    assert not ts.compress(tmp_path / "a.webp", "jpeg").kept


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "avif", "tif"])
def test_an_animation_is_not_cut_to_a_still(suffix, pebbles, tmp_path):
    first, second = (PIL.Image.fromarray(each) for each in (pebbles, ~pebbles))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=[second])
    with pytest.raises(ts.ImageError, match="animation"):
        ts.compress(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("format", CODECS)
def test_partial_blocks_stay_white(format):
    assert opened(ts.compress(np.full((27, 27, 3), 255, np.uint8), format)).min() >= 250


@pytest.mark.parametrize("format", ["avif", "jpeg"])
def test_a_flat_canvas_does_not_hide_damage(format):
    patch = ts.samples.photograph("gravel")[:64, :64]
    canvas = np.full((512, 512), 128, np.uint8)
    canvas[200:264, 200:264] = patch
    within = opened(ts.compress(canvas, format), "L")[200:264, 200:264]
    assert rms(within, patch) < 1.25 * rms(opened(ts.compress(patch, format), "L"), patch)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from([1, 2, 17, 33]),
    st.sampled_from([1, 3, 40, 257]),
    st.integers(1, 4),
    st.sampled_from(["uint8", "uint16", "bool"]),
    st.sampled_from(["colour", "normal", "data"]),
    st.sampled_from(["data", "opacity"]),
)
def test_any_small_image_comes_back_in_its_shape(height, width, channels, dtype, role, alpha):
    levels = np.random.default_rng(0).integers(65536, size=(height, width, channels))
    image = levels > 30000 if dtype == "bool" else levels.astype(dtype)
    made = ts.compress(image, "all", role=role, alpha=alpha)
    assert made.decoded().shape[:2] == (height, width)
    assert made.decoded().itemsize == image.itemsize
    assert made.score >= 0.95


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"format": "tiff"}, "choose from auto, all, avif"),
        ({"format": []}, "cannot compress"),
        ({"target": 95}, "from 0.5 to 1"),
        ({"target": float("nan")}, "target is nan"),
        ({"role": "height"}, "role is 'height'"),
        ({"metric": "jod"}, "unknown metric"),
        ({"options": {"gain": 2}}, "no option 'gain'"),
        ({"bits": 10}, "bits is 10"),
        ({"alpha": True}, "alpha is True"),
    ],
)
def test_a_bad_option_is_named(options, words, pebbles):
    with pytest.raises(ts.OptionError, match=words):
        ts.compress(pebbles, **options)


def test_a_file_is_saved_only_under_its_own_suffix(pebbles, tmp_path):
    made = ts.compress(pebbles, "jpeg")
    made.save(tmp_path / f"a{made.suffix}")
    assert (tmp_path / "a.jpg").read_bytes() == made.data
    with pytest.raises(ts.FileError, match=r"must end in \.jpg"):
        made.save(tmp_path / "a.avif")


def test_a_large_image_is_searched_on_a_sample_and_ends_as_small(monkeypatch):
    image = ts.samples.material("pebbles", size=(512, 512), jitter=0.4, variation=0.3).image
    plain = ts.compress(image, ["webp", "jpeg"])
    monkeypatch.setattr("texsight.coding.search._REHEARSED_PIXELS", 512**2)
    monkeypatch.setattr("texsight.coding.search._SQUARE_PX", 64)
    rehearsed = ts.compress(image, ["webp", "jpeg"])
    assert (rehearsed.format, rehearsed.score >= 0.95) == (plain.format, True)
    assert len(rehearsed.data) < 1.03 * len(plain.data)
    assert rehearsed.encodes < plain.encodes
