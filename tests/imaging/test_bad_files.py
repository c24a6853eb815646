"""A file that cannot be read gets one line, which names the file and the cause."""

import io
import os
import struct

import cv2
import numpy as np
import PIL.Image
import pytest
import tifffile

from texsight.errors import FileError, ImageError
from texsight.imaging.formats import FORMATS
from texsight.imaging.reading import read_image
from texsight.imaging.writing import encode_image

VARIANTS = {
    "png": {},
    "jpeg": {},
    "jpeg progressive": {"progressive": True},
    "jpeg with thumbnail": {"exif": b"Exif\0\0\xff\xd8\xff\xda\0\2\xff\xd9"},
    "tiff": {},
    "tiff lzw": {"compression": "tiff_lzw"},
    "tiff jpeg": {"compression": "jpeg"},
    "webp": {},
    "webp lossless": {"lossless": True},
    "avif": {},
    "jpeg2000": {},
    "jpeg2000 bare": {"no_jp2": True},
    "jpeg2000 tiled": {"tile_size": (16, 16)},
    "bmp": {},
    "tga": {},
    "tga rle": {"rle": True},
    "gif": {},
    "dds": {},
    "dds blocks": {"pixel_format": "DXT5"},
    "dds grey": {},
    "exr": {},
    "hdr": {},
    "jpegxl": {},
}


def sample(variant, image):
    name = variant.split()[0]
    if name in ("exr", "jpegxl"):
        return encode_image(image, name)
    if name == "hdr":
        return cv2.imencode(".hdr", image / np.float32(255))[1].tobytes()
    buffer = io.BytesIO()
    picture = PIL.Image.fromarray(image[..., 0] if "grey" in variant else image)
    picture.save(buffer, name, **VARIANTS[variant])
    return buffer.getvalue()


def refusal(path, kind=FileError):
    with pytest.raises(kind) as caught:
        read_image(path)
    message = str(caught.value)
    assert message.startswith(f"cannot read {path}: ")
    assert len(message.splitlines()) == 1
    return message.removeprefix(f"cannot read {path}: ")


def test_every_format_has_a_sample():
    assert {variant.split()[0] for variant in VARIANTS} == set(FORMATS)


def test_missing_empty_folder_and_unknown(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.tga").write_text("This is not an image, though its name says so.\n")
    assert "no such file" in refusal(tmp_path / "missing.png")
    assert "empty" in refusal(tmp_path / "empty.png")
    assert "folder" in refusal(tmp_path)
    assert "unknown format" in refusal(tmp_path / "text.tga")
    assert refusal(tmp_path / "text.tga" / "below.png")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.png")
    assert "pipe" in refusal(tmp_path / "a.png")


def test_unreadable(tmp_path, monkeypatch):
    def denied(*_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "a.png").write_text("anything")
    monkeypatch.setattr("pathlib.Path.open", denied)  # Permissions do not bind an administrator.
    assert refusal(tmp_path / "a.png") == "Permission denied"


@pytest.mark.parametrize("variant", VARIANTS)
def test_truncation_never_gives_a_partial_picture(tmp_path, noise, variant):
    content = sample(variant, noise((24, 36, 3)))
    path = tmp_path / f"a{FORMATS[variant.split()[0]].suffixes[0]}"
    path.write_bytes(content)
    whole = read_image(path)
    tail = range(len(content) - 40, len(content))  # May be a footer that holds no pixels.
    for size in [*range(1, 200, 7), *range(200, len(content), len(content) // 30), *tail]:
        path.write_bytes(content[:size])
        try:
            read = read_image(path)
        except FileError:
            cause = refusal(path)
            assert "truncated" in cause or (size < 32 and "unknown format" in cause), size
        else:
            assert size in tail
            assert np.array_equal(read, whole), size


def test_a_png_with_a_changed_byte_is_refused(tmp_path, noise):
    content = bytearray(sample("png", noise((24, 36, 3))))
    content[len(content) // 2] ^= 1
    (tmp_path / "a.png").write_bytes(content)
    assert "damaged" in refusal(tmp_path / "a.png")


W, H = 16385, 16384
# What precedes the size, how far on the size is, and the size as the format writes it.
OVERSIZE = {
    "png": (b"IHDR", 4, struct.pack(">II", W, H)),
    "jpeg": (b"\xff\xc0", 5, struct.pack(">HH", H, W)),
    "jpeg progressive": (b"\xff\xc2", 5, struct.pack(">HH", H, W)),
    "tiff": (b"\0\1\4\0", 8, struct.pack("<IHHII", W, 257, 4, 1, H)),
    "webp": (b"VP8X", 12, (W - 1).to_bytes(3, "little") + (H - 1).to_bytes(3, "little")),
    "avif": (b"ispe", 8, struct.pack(">II", W, H)),
    "jpeg2000": (b"\xff\x4f\xff\x51", 8, struct.pack(">II", W, H)),
    "bmp": (b"BM", 18, struct.pack("<ii", W, -H)),
    "tga": (b"", 12, struct.pack("<HH", W, H)),
    "gif": (b"GIF", 6, struct.pack("<HH", W, H)),
    "dds": (b"DDS", 12, struct.pack("<II", H, W)),
    "exr": (b"dataWindow", 21, struct.pack("<4i", 0, 0, W - 1, H - 1)),
    "hdr": (b"\n-Y", 1, b"-Y %d +X %d\n" % (H, W)),
}


@pytest.mark.parametrize("variant", OVERSIZE)
def test_oversize_is_refused_from_the_header(tmp_path, noise, variant):
    content = bytearray(sample(variant, noise((24, 36, 4 if variant == "webp" else 3))))
    landmark, offset, size = OVERSIZE[variant]
    at = content.index(landmark) + offset
    content[at : at + len(size)] = size
    (tmp_path / "a").write_bytes(content)
    assert "16385x16384 px, over the limit" in refusal(tmp_path / "a", ImageError)


@pytest.mark.parametrize("box", [b"", b"\0\0\0\0jxlc", b"\0\0\0\x40jxlp\0\0\0\0"])
def test_an_oversize_jpeg_xl_is_refused_bare_or_boxed(tmp_path, box):
    fields = 2 << 1 | (H - 1) << 3 | 2 << 24 | (W - 1) << 26  # Each side in 18 bits; no ratio.
    boxes = box and b"\0\0\0\x0cJXL \r\n\x87\n\0\0\0\x14ftypjxl \0\0\0\0jxl " + box
    (tmp_path / "a").write_bytes(boxes + b"\xff\x0a" + fields.to_bytes(30, "little"))
    assert "16385x16384 px, over the limit" in refusal(tmp_path / "a", ImageError)


def test_a_tiff_that_is_no_picture_is_not_called_damaged(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((4, 4), np.complex64))
    assert "not supported" in refusal(tmp_path / "a.tif")
