"""Files from other writers read to the pixels that were put in."""

import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ImageOps

from texsight.imaging.formats import FORMAT_OF_SUFFIX, FORMATS
from texsight.imaging.reading import read_image

SHAPES = {"L": (21, 34), "LA": (21, 34, 2), "RGB": (21, 34, 3), "RGBA": (21, 34, 4)}
LOSSLESS = [
    *[(".png", mode, {}) for mode in SHAPES],
    *[(".tif", mode, {"compression": "tiff_lzw"}) for mode in SHAPES],
    *[(".tga", mode, {"rle": rle}) for mode in SHAPES for rle in (False, True)],
    *[(suffix, mode, {}) for mode in SHAPES for suffix in (".jp2", ".j2k", ".dds")],
    *[(".webp", mode, {"lossless": True, "exact": True}) for mode in ("RGB", "RGBA")],
    *[(".bmp", mode, {}) for mode in ("L", "RGB")],
]


@pytest.mark.parametrize(("suffix", "mode", "options"), LOSSLESS)
def test_pixels_come_back_exactly(tmp_path, noise, suffix, mode, options):
    image = noise(SHAPES[mode])
    if "A" in mode:
        image[:8, :, -1] = 0
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(image).save(path, **options)
    read = read_image(path)
    assert_array_equal(read, image, strict=True)
    assert read.flags.c_contiguous
    assert read.flags.writeable


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        (".jpg", {}),
        (".jpg", {"progressive": True}),
        (".jpg", {"restart_marker_rows": 1, "comment": b"\xff\xd9\xff\xda"}),
        (".avif", {}),
        (".tif", {"compression": "jpeg"}),
        (".gif", {}),
    ],
)
def test_lossy_files_agree_with_pillow(tmp_path, ramps, mode, suffix, options):
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(ramps).convert(mode).save(path, **options)
    with PIL.Image.open(path) as other:
        expected = np.asarray(other.convert("RGB"))
    assert_allclose(np.broadcast_to(np.atleast_3d(read_image(path)), ramps.shape), expected, atol=3)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jp2"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bits_stay_sixteen(tmp_path, noise, suffix, channels):
    image = noise((64, 70, channels), "uint16")
    stored = image[..., [2, 1, 0, 3][:channels]] if channels > 1 else image
    options = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == ".jp2" else []
    assert cv2.imwrite(str(tmp_path / f"a{suffix}"), stored, options)
    assert_array_equal(read_image(tmp_path / f"a{suffix}"), image.squeeze(), strict=True)


@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">"},
        {"bigtiff": True},
        {"tile": (16, 16), "compression": "zlib", "predictor": True},
        {"planarconfig": "separate"},
    ],
)
def test_tiff_layouts(tmp_path, noise, options):
    image = noise((21, 34, 3), "uint16")
    stored = np.moveaxis(image, 2, 0) if "planarconfig" in options else image
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", **options)
    assert_array_equal(read_image(tmp_path / "a.tif"), image, strict=True)


def png_file(width, height, depth, colour_type, rows, **chunks):
    header = struct.pack(">IIBB3x", width, height, depth, colour_type)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}
    named = (name.encode() + body for name, body in parts.items())
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part))
        for part in named
    )


@pytest.mark.parametrize(
    ("depth", "row", "expected"),
    [(1, b"\x40", [0, 255]), (2, b"\x1b", [0, 85, 170, 255]), (4, b"\x1f", [17, 255])],
)
def test_shallow_png_fills_eight_bits(tmp_path, depth, row, expected):
    (tmp_path / "a.png").write_bytes(png_file(len(expected), 1, depth, 0, b"\0" + row))
    assert read_image(tmp_path / "a.png").tolist() == [expected]


def test_a_transparent_grey_level_becomes_alpha(tmp_path):
    (tmp_path / "a.png").write_bytes(png_file(2, 1, 4, 0, b"\0\x1f", tRNS=b"\0\x0f"))
    assert read_image(tmp_path / "a.png").tolist() == [[[17, 255], [255, 0]]]


def test_remarks_of_a_decoder_are_not_printed(tmp_path, caplog):
    (tmp_path / "a.png").write_bytes(png_file(1, 1, 8, 0, b"\0\x07", iCCP=b"name\0\0junk"))
    assert read_image(tmp_path / "a.png").tolist() == [[7]]
    imagecodecs.png_decode((tmp_path / "a.png").read_bytes())
    assert [record.name for record in caplog.records] == ["imagecodecs"]  # From the direct call.
    caplog.clear()


@pytest.mark.parametrize(
    ("bits", "encode"),
    [
        (12, lambda levels: imagecodecs.jpeg2k_encode(levels, bitspersample=12)),
        (12, lambda levels: imagecodecs.jpeg8_encode(levels, lossless=True, bitspersample=12)),
        (12, lambda levels: imagecodecs.avif_encode(levels, bitspersample=12, speed=10)),
        (10, lambda levels: imagecodecs.avif_encode(levels, bitspersample=10, speed=10)),
        (12, lambda levels: imagecodecs.tiff_encode(levels, bitspersample=12)),
    ],
    ids=["jpeg2000", "jpeg", "avif12", "avif10", "tiff"],
)
def test_odd_depths_fill_sixteen_bits(tmp_path, bits, encode):
    levels = np.arange(2**bits, dtype=np.uint16).reshape(32, -1)
    (tmp_path / "a").write_bytes(encode(levels))
    expected = np.rint(levels / (2**bits - 1) * 65535).astype(np.uint16)
    assert_array_equal(read_image(tmp_path / "a"), expected, strict=True)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_one_bit_is_black_and_white(tmp_path, noise, suffix):
    mask = noise((21, 34)) > 127
    options = {"compression": "group4"} if suffix == ".tif" else {}
    PIL.Image.fromarray(mask).save(tmp_path / f"a{suffix}", **options)
    assert_array_equal(read_image(tmp_path / f"a{suffix}"), mask * np.uint8(255), strict=True)


@pytest.mark.parametrize("factor", [1, 256, 257])
def test_tiff_palette_entries_in_each_convention(tmp_path, noise, factor):
    indices, palette = noise((5, 7)), noise((256, 3))
    tifffile.imwrite(tmp_path / "a.tif", indices, colormap=palette.T * np.uint16(factor))
    assert_array_equal(read_image(tmp_path / "a.tif"), palette[indices], strict=True)


def test_tiff_where_zero_is_white(tmp_path, noise):
    image = noise((5, 7), "uint16")
    tifffile.imwrite(tmp_path / "a.tif", image, photometric="miniswhite")
    assert_array_equal(read_image(tmp_path / "a.tif"), 65535 - image)


def test_signed_tiff_is_shifted_unless_data(tmp_path):
    heights = np.array([[-32768, -1, 0, 32767]], np.int16)
    tifffile.imwrite(tmp_path / "a.tif", heights)
    assert read_image(tmp_path / "a.tif").tolist() == [[0, 32767, 32768, 65535]]
    assert_array_equal(read_image(tmp_path / "a.tif", data=True), heights, strict=True)


def test_premultiplied_tiff_is_made_straight(tmp_path):
    stored = np.array([[[40, 20, 10, 51], [9, 8, 7, 0], [1, 2, 3, 255]]], np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    expected = [[[200, 100, 50, 51], [9, 8, 7, 0], [1, 2, 3, 255]]]
    assert read_image(tmp_path / "a.tif").tolist() == expected


def test_a_spare_tiff_channel_is_data_but_not_alpha(tmp_path, noise):
    image = noise((5, 7, 4))
    tifffile.imwrite(tmp_path / "a.tif", image, photometric="rgb", extrasamples=["unspecified"])
    assert_array_equal(read_image(tmp_path / "a.tif"), image[..., :3])
    assert_array_equal(read_image(tmp_path / "a.tif", data=True), image)


@pytest.mark.parametrize(
    ("suffix", "transparency"),
    [(s, None) for s in (".png", ".gif", ".tif", ".bmp", ".tga")]
    + [(".png", 3), (".gif", 3), (".png", bytes([255, 0, 128, 7]))],
)
def test_palettes_are_expanded(tmp_path, noise, suffix, transparency):
    indices, palette = noise((21, 34)) % 16, noise((16, 3))
    image = PIL.Image.fromarray(indices)
    image.putpalette(palette.tobytes())
    options = {} if transparency is None else {"transparency": transparency}
    image.save(tmp_path / f"a{suffix}", **options)
    if transparency is not None:
        alphas = b"\xff\xff\xff\0" if transparency == 3 else transparency
        palette = np.column_stack([palette, list(alphas.ljust(16, b"\xff"))])
    assert_array_equal(read_image(tmp_path / f"a{suffix}"), palette[indices])


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".tif", ".avif"])
def test_the_first_frame_is_read(tmp_path, suffix):
    first, second = (PIL.Image.new("RGB", (20, 10), colour) for colour in ("red", "blue"))
    first.save(tmp_path / f"a{suffix}", save_all=True, append_images=[second])
    assert_allclose(read_image(tmp_path / f"a{suffix}"), np.asarray(first), atol=3)


def test_the_first_frame_of_a_webp_fills_its_canvas(tmp_path, noise):
    frames = np.zeros((2, 30, 40, 4), np.uint8)
    frames[0, 10:20, 12:22] = frames[1, :10, :10] = noise((10, 10, 4)) | 1
    first, second = map(PIL.Image.fromarray, frames)
    first.save(tmp_path / "a.webp", save_all=True, append_images=[second], lossless=True)
    assert_array_equal(read_image(tmp_path / "a.webp"), frames[0])


@pytest.mark.parametrize("suffix", [".tga", ".bmp"])
def test_an_undeclared_empty_fourth_byte_is_not_alpha(tmp_path, ramps, suffix):
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(np.insert(ramps, 3, 0, axis=2)).save(path)
    content = bytearray(path.read_bytes())
    if suffix == ".tga":
        content[17] &= 0xF0  # No bits of alpha.
    else:
        content[30] = 0  # BI_RGB: no masks.
    path.write_bytes(content)
    assert_array_equal(read_image(path), ramps)


@pytest.mark.parametrize("compression", ["DXT1", "DXT3", "DXT5", "BC5"])
def test_block_compressed_dds_agrees_with_pillow(tmp_path, ramps, compression):
    PIL.Image.fromarray(ramps).save(tmp_path / "a.dds", pixel_format=compression)
    with PIL.Image.open(tmp_path / "a.dds") as other:
        assert_allclose(read_image(tmp_path / "a.dds"), np.asarray(other), atol=2)


@pytest.mark.parametrize(
    ("code", "dtype", "channels"), [(56, "u2", 1), (11, "u2", 4), (10, "f2", 4)]
)
def test_deep_dds_keeps_its_depth(tmp_path, noise, code, dtype, channels):
    image = noise((6, 9, channels), dtype)
    header = struct.pack("<4I56xII4s20xI16x", 124, 0x1007, 6, 9, 32, 4, b"DX10", 0x1000)
    extension = struct.pack("<5I", code, 3, 0, 1, 0)
    (tmp_path / "a.dds").write_bytes(b"DDS " + header + extension + image.tobytes())
    assert_array_equal(read_image(tmp_path / "a.dds", data=True), image.squeeze(), strict=True)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".avif"])
@pytest.mark.parametrize("orientation", range(10))
def test_orientation_is_applied_once(tmp_path, ramps, suffix, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    image = PIL.Image.fromarray(ramps)
    image.info["exif"] = exif.tobytes()
    path = tmp_path / f"a{suffix}"
    image.save(path, exif=exif, **({} if suffix == ".tif" else {"quality": 95}))
    assert_allclose(read_image(path), np.asarray(ImageOps.exif_transpose(image)), atol=12)
    assert_allclose(read_image(path, orient=False), ramps, atol=12)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_ycbcr_tiff_is_converted_and_turned_once(tmp_path, ramps, orientation):
    image = PIL.Image.fromarray(ramps)
    image.convert("YCbCr").save(tmp_path / "a.tif", tiffinfo={274: orientation})
    image.getexif()[274] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image))
    assert_allclose(read_image(tmp_path / "a.tif"), expected, atol=3)


def test_damaged_exif_means_upright(tmp_path, ramps):
    PIL.Image.fromarray(ramps).save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\xff\xff\0\0")
    assert_allclose(read_image(tmp_path / "a.jpg"), ramps, atol=12)


def test_bytes_after_a_jpeg_are_ignored(tmp_path, ramps):
    PIL.Image.fromarray(ramps).save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes() + b"a motion photo's video")
    assert_array_equal(read_image(tmp_path / "b.jpg"), read_image(tmp_path / "a.jpg"))


@pytest.mark.parametrize("plugin", ["JPEG", "TIFF", "TGA", "BMP", "DDS"])
@pytest.mark.parametrize(
    "name",
    [
        "a.png",
        "A.TGA",
        "bare",
        "a.null",
        "a b/кора 木.bmp",
        "<UDIM> %04d #@{}?x=1&y.tga",
        "\udce9.tga",
    ],
)
def test_content_decides_whatever_the_name(tmp_path, ramps, plugin, name):
    path = tmp_path / name
    try:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    except OSError:
        pytest.skip("this file system refuses the name")
    PIL.Image.fromarray(ramps).save(path, plugin)
    assert_allclose(read_image(path), ramps, atol=12)
    assert_array_equal(read_image(str(path)), read_image(path))


@pytest.mark.parametrize("suffix", [".tga", ".bmp", ".dds"])
@pytest.mark.parametrize("height", [1, 257, 600])
def test_bands_of_rows_join_up(tmp_path, noise, suffix, height):
    image = noise((height, 5, 3))
    PIL.Image.fromarray(image).save(tmp_path / f"a{suffix}")
    assert_array_equal(read_image(tmp_path / f"a{suffix}"), image, strict=True)


def test_many_threads_read_at_once(tmp_path, noise):
    image = noise((64, 64, 3))
    paths = [tmp_path / f"a{suffix}" for suffix in (".png", ".tif", ".tga", ".jp2", ".dds", ".bmp")]
    for path in paths:
        PIL.Image.fromarray(image).save(path)
    with ThreadPoolExecutor(8) as pool:
        assert all(np.array_equal(read, image) for read in pool.map(read_image, paths * 10))


def test_the_largest_image_is_read(tmp_path):
    side = 16384
    (tmp_path / "a.png").write_bytes(png_file(side, side, 1, 0, bytes((side // 8 + 1) * side)))
    assert read_image(tmp_path / "a.png").shape == (side, side)


def test_only_what_is_needed_is_imported(tmp_path, ramps):
    PIL.Image.fromarray(ramps).save(tmp_path / "a.png")
    PIL.Image.fromarray(ramps).save(tmp_path / "a.jpg")
    program = """
import sys, texsight.imaging.formats, texsight.imaging.outputs
print("numpy" in sys.modules)
from texsight.imaging.reading import read_image
read_image("a.png"), read_image("a.jpg")
print({"PIL", "OpenImageIO", "tifffile", "cv2", "scipy"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == ["False", "set()"]


def test_suffixes_are_lower_case_and_name_one_format():
    assert all(suffix == suffix.lower() and suffix[0] == "." for suffix in FORMAT_OF_SUFFIX)
    assert len(FORMAT_OF_SUFFIX) == sum(len(entry.suffixes) for entry in FORMATS.values())
