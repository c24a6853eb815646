"""What is written is what other libraries read, and nothing is lost unasked."""

import io

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from texsight.errors import FileError, ImageError, OptionError
from texsight.imaging.arrays import to_float
from texsight.imaging.decoders import jpegxl
from texsight.imaging.encoders import ENCODERS
from texsight.imaging.formats import FORMATS, identify
from texsight.imaging.reading import decode_image, read_image
from texsight.imaging.writing import encode_image, write_image

LOSSLESS = [".png", ".tif", ".webp", ".avif", ".jp2", ".j2k", ".tga", ".bmp"]


def rgba(image):
    return np.asarray(PIL.Image.fromarray(image).convert("RGBA"))


@pytest.mark.parametrize("shape", [(8, 16), (9, 16), (30, 40), (40, 60), (600, 7), (1, 9000)])
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_jpeg_xl_is_lossless_srgb_and_states_its_size(tmp_path, noise, shape, dtype):
    image = noise((*shape, 4), dtype)
    image[:4, :, 3] = 0
    content = encode_image(image, "jpegxl")
    assert_array_equal(imagecodecs.jpegxl_decode(content), image, strict=True)
    assert_array_equal(decode_image(content), image, strict=True)
    assert jpegxl._size(jpegxl._start_of_codestream(io.BytesIO(content))) == shape


def test_a_jpeg_xl_of_a_few_bytes_is_read():
    flat = np.full((27, 27, 3), 200, np.uint8)
    content = imagecodecs.jpegxl_encode(flat, lossless=True)
    assert len(content) < 128
    assert_array_equal(decode_image(content), flat, strict=True)


@pytest.mark.parametrize("name", ["jpeg", "avif"])
def test_chroma_is_subsampled_only_when_asked(name):
    stripes = np.tile(np.uint8([[255, 0, 0], [0, 130, 0]]), (32, 16, 1))
    whole, halved = (
        decode_image(encode_image(stripes, name, quality=90, subsampling=each))[..., 0].std()
        for each in (None, "4:2:0")
    )
    assert whole > 100 > 10 > halved
    with pytest.raises(OptionError, match="WebP takes 4:2:0, with a quality"):
        encode_image(stripes, "webp", quality=90, subsampling="4:4:4")


def test_the_table_and_the_encoders_agree(ramps):
    assert set(ENCODERS) == {name for name, entry in FORMATS.items() if entry.bits or entry.floats}
    assert [identify(encode_image(ramps, name)) for name in ENCODERS] == list(ENCODERS)


@pytest.mark.parametrize("suffix", LOSSLESS)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_eight_bits_are_lossless_with_the_colour_under_alpha_0(tmp_path, noise, suffix, channels):
    image = noise((21, 34, channels))
    image[:8, :, -1] = 0
    write_image(tmp_path / f"a{suffix}", image)
    expected = rgba(image.squeeze())
    assert_array_equal(rgba(read_image(tmp_path / f"a{suffix}")), expected)
    with PIL.Image.open(tmp_path / f"a{suffix}") as other:
        assert_array_equal(np.asarray(other.convert("RGBA")), expected)


@pytest.mark.parametrize("suffix", LOSSLESS)
def test_a_wholly_transparent_image_stays_so(tmp_path, ramps, suffix):
    image = np.insert(ramps, 3, 0, axis=2)
    write_image(tmp_path / f"a{suffix}", image)
    assert_array_equal(read_image(tmp_path / f"a{suffix}"), image)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jp2"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_sixteen_bits_are_lossless(tmp_path, noise, suffix, channels):
    image = noise((21, 34, channels), "uint16").squeeze()
    path = tmp_path / f"a{suffix}"
    write_image(path, image.astype(">u2"))
    assert_array_equal(read_image(path), image, strict=True)
    if channels in (1, 3):
        other = np.atleast_3d(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        assert_array_equal(other[..., ::-1].squeeze(), image)


@pytest.mark.parametrize(
    ("suffix", "dtype", "error"),
    [
        (".png", "uint16", 0.51 / 65535),
        (".jp2", "uint16", 0.51 / 65535),
        (".avif", "uint16", 0.54 / 4095),
        (".webp", "uint8", 0.51 / 255),
        (".tga", "uint8", 0.51 / 255),
        (".bmp", "uint8", 0.51 / 255),
        (".tif", "float32", 0),
        (".exr", "float32", 1e-6),
    ],
)
def test_floats_take_the_deepest_type(tmp_path, noise, suffix, dtype, error):
    image = noise((21, 34, 4), "float32")
    image[:4, :, 3], image[-1] = 0, 1
    write_image(tmp_path / f"a{suffix}", image)
    read = read_image(tmp_path / f"a{suffix}")
    assert read.dtype == dtype
    assert_allclose(to_float(read), image, atol=error)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_exr_holds_every_integer_level(tmp_path, noise, dtype, channels):
    image = noise((21, 34, channels), dtype).squeeze()
    write_image(tmp_path / "a.exr", image)
    assert_array_equal(np.rint(read_image(tmp_path / "a.exr") * np.iinfo(dtype).max), image)


def test_exr_stores_premultiplied_light(tmp_path):
    write_image(tmp_path / "a.exr", np.float32([[[0.5, 1, 0, 0.5]]]))
    stored = read_image(tmp_path / "a.exr", data=True)
    assert_allclose(stored, [[[0.214041 / 2, 0.5, 0, 0.5]]], atol=1e-6)


@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [(".exr", "float16"), (".exr", "float32"), *[(".tif", f"float{n}") for n in (16, 32, 64)]],
)
def test_data_is_stored_as_it_is(tmp_path, noise, suffix, dtype):
    values = 2000 * (noise((9, 14, 4), dtype) - 0.5)
    values[0, 0] = np.nan, np.inf, 0, 0
    write_image(tmp_path / f"a{suffix}", values, data=True)
    assert_array_equal(read_image(tmp_path / f"a{suffix}", data=True), values, strict=True)


@pytest.mark.parametrize("name", ["jpeg", "webp", "avif", "jpeg2000"])
@pytest.mark.parametrize("shape", [(48, 48), (48, 48, 3)])
def test_quality_trades_bytes_for_error(noise, name, shape):
    image = cv2.GaussianBlur(noise(shape), (0, 0), 1)
    low, high = (encode_image(image, name, quality=quality) for quality in (20, 90))
    decoded = (np.asarray(PIL.Image.open(io.BytesIO(c)).convert("RGBA")) for c in (low, high))
    errors = [np.abs(pixels.astype(int) - rgba(image)).mean() for pixels in decoded]
    assert len(low) < len(high)
    assert errors[0] > errors[1]
    assert errors[1] < 6


@pytest.mark.parametrize("suffix", [".webp", ".avif"])
def test_lossy_files_keep_alpha_and_the_colour_under_it(tmp_path, ramps, suffix):
    image = np.insert(ramps, 3, 0, axis=2)
    image[:3, :, 3] = 200
    write_image(tmp_path / f"a{suffix}", image, quality=90)
    read = read_image(tmp_path / f"a{suffix}")
    assert_array_equal(read[..., 3], image[..., 3])
    assert_allclose(read, image, atol=12)


def test_jpeg_takes_floats_and_opaque_alpha(tmp_path, ramps):
    write_image(tmp_path / "A.JPG", np.insert(ramps / 255, 3, 1, axis=2))
    assert (tmp_path / "A.JPG").read_bytes() == encode_image(ramps, "jpeg")
    assert_allclose(read_image(tmp_path / "A.JPG"), ramps, atol=4)


def test_bits_rounds_on_request(tmp_path, noise):
    image = noise((9, 14, 3), "uint16")
    write_image(tmp_path / "a.webp", image, bits=8)
    assert_array_equal(read_image(tmp_path / "a.webp"), np.rint(image / 257))


def test_a_mask_is_black_and_white(tmp_path):
    write_image(tmp_path / "a.png", np.array([[True, False]]))
    assert_array_equal(read_image(tmp_path / "a.png"), np.uint8([[255, 0]]), strict=True)


@pytest.mark.parametrize("name", ENCODERS)
def test_memory_layout_does_not_matter(ramps, name):
    for view in (ramps[::2, ::-1], ramps.swapaxes(0, 1), ramps[..., 1], ramps[..., ::-1]):
        assert encode_image(view, name) == encode_image(view.copy(), name)


@pytest.mark.parametrize(("channels", "code"), [(1, 17), (2, 17), (3, 16), (4, 16)])
def test_jpeg_2000_declares_its_colours_and_alpha(noise, channels, code):
    boxes = encode_image(noise((8, 8, channels)), "jpeg2000").partition(b"jp2c")[0]
    assert b"colr\1\0\0" + code.to_bytes(4) in boxes
    assert (b"cdef" in boxes) == (channels % 2 == 0)


def test_exr_holds_no_time_of_writing(ramps):
    assert b"capDate\0string\0\x13" not in encode_image(ramps, "exr")


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    image=arrays(np.uint8, st.tuples(st.integers(1, 5), st.integers(1, 5), st.integers(1, 4))),
    suffix=st.sampled_from(LOSSLESS),
)
def test_tiny_shapes_are_not_mistaken_for_channels(tmp_path_factory, image, suffix):
    path = tmp_path_factory.getbasetemp() / f"tiny{suffix}"
    write_image(path, image)
    expected = rgba(image[..., 0] if image.shape[2] == 1 else image)
    assert_array_equal(rgba(read_image(path)), expected)


GREY = np.zeros((4, 4), np.uint8)


@pytest.mark.parametrize(
    ("name", "image", "options", "kind", "words"),
    [
        ("a.jpg", np.zeros((4, 4, 4), np.uint8), {}, ImageError, "transparency; use PNG"),
        ("a.jpg", GREY.astype(np.uint16), {}, ImageError, "16-bit values; use PNG"),
        ("a.avif", GREY.astype(np.uint16), {}, ImageError, "pass bits=12"),
        ("a.exr", GREY.astype(np.uint32), {}, ImageError, "32-bit values; use TIFF"),
        ("a.webp", np.zeros((1, 16384), np.uint8), {}, ImageError, "at most 16383 px"),
        ("a.png", GREY + 255.0, {}, ImageError, "must lie in 0..1"),
        ("a.png", GREY + 255.0, {"data": True}, ImageError, "must lie in 0..1"),
        ("a.exr", GREY + np.nan, {}, ImageError, "NaN"),
        ("a.png", GREY[:0], {}, ImageError, "4x0 px"),
        ("a.png", np.zeros((3, 8, 8), np.uint8), {}, ImageError, "channels last"),
        ("a.png", GREY, {"quality": 80}, OptionError, "PNG takes no quality"),
        ("a.jpg", GREY, {"quality": 0}, OptionError, "from 1 to 100"),
        ("a.jpg", GREY, {"quality": 0.9}, OptionError, "from 1 to 100"),
        ("a.png", GREY, {"bits": 12}, OptionError, "8 or 16 bits"),
        ("a.gif", GREY, {}, FileError, "must end in one of .png"),
        ("missing/a.png", GREY, {}, FileError, "no folder"),
    ],
)
def test_refusals_name_the_file_and_write_nothing(tmp_path, name, image, options, kind, words):
    with pytest.raises(kind) as caught:
        write_image(tmp_path / name, image, **options)
    assert str(caught.value).startswith(f"cannot write {tmp_path / name}: ")
    assert words in str(caught.value)
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_format_lists_the_choices():
    with pytest.raises(OptionError, match="choose from png, jpeg"):
        encode_image(GREY, "gif")


def test_a_file_is_replaced_unless_told_not_to(tmp_path):
    path = tmp_path / "кора 木 %04d.png"
    write_image(path, GREY, overwrite=False)
    write_image(path, GREY + 1)
    with pytest.raises(FileError, match="overwrite=True"):
        write_image(path, GREY + 2, overwrite=False)
    assert_array_equal(read_image(path), GREY + 1)
