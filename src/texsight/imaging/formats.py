"""The one table of file formats. Importing it loads no codec."""

import re
import zlib
from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Format:
    """How a format is recognised, and what it can hold."""

    label: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A regular expression that the start of every such file matches."""
    decoder: str
    """As ``module:function`` within `texsight.imaging.decoders`."""
    bits: tuple[int, ...] = ()
    """The integer depths written, in rising order."""
    floats: bool = False
    """Whether floats are written as floats."""
    alpha: bool = True
    lossy: bool = False
    """Whether the encoder takes a quality."""
    subsampling: tuple[str, ...] = ()
    """The chroma subsamplings that it offers with a quality; the first is the default."""
    max_side: int = 2**31 - 1


FORMATS = {
    "png": Format("PNG", (".png",), rb"\x89PNG", "web:png", bits=(8, 16), max_side=1_000_000),
    "jpeg": Format(
        "JPEG",
        (".jpg", ".jpeg", ".jpe", ".jfif"),
        rb"\xff\xd8\xff",
        "jpeg:jpeg",
        bits=(8,),
        alpha=False,
        lossy=True,
        subsampling=("4:4:4", "4:2:0"),
        max_side=65_500,
    ),
    "tiff": Format(
        "TIFF", (".tif", ".tiff"), rb"II[*+]\0|MM\0[*+]", "tiff:tiff", bits=(8, 16, 32), floats=True
    ),
    "webp": Format(
        "WebP",
        (".webp",),
        rb"RIFF....WEBP",
        "web:webp",
        bits=(8,),
        lossy=True,
        subsampling=("4:2:0",),
        max_side=16_383,
    ),
    "avif": Format(
        "AVIF",
        (".avif",),
        rb"....ftyp(....){0,12}avi[fs]",
        "web:avif",
        bits=(8, 10, 12),
        lossy=True,
        subsampling=("4:4:4", "4:2:0"),
        max_side=32_768,
    ),
    "jpeg2000": Format(
        "JPEG 2000",
        (".jp2", ".j2k", ".j2c"),
        rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
        "jpeg:jpeg2000",
        bits=(8, 16),
        lossy=True,
    ),
    "jpegxl": Format(
        "JPEG XL",
        (".jxl",),
        rb"\xff\x0a|\0\0\0\x0cJXL ",
        "jpegxl:jpegxl",
        bits=(8, 16),
        lossy=True,
    ),
    "bmp": Format("BMP", (".bmp",), rb"BM.{12}[\x0c-\x7c]\0\0\0", "graphics:bmp", bits=(8,)),
    "exr": Format("EXR", (".exr",), rb"v/1\x01", "graphics:exr", floats=True),
    "gif": Format("GIF", (".gif",), rb"GIF8[79]a", "web:gif"),
    "dds": Format("DDS", (".dds",), rb"DDS \x7c", "graphics:dds"),
    "hdr": Format("HDR", (".hdr",), rb"#\?(RADIANCE|RGBE)", "graphics:hdr"),
    # TGA has no magic number, so it comes last: a known image type, then a known pixel depth.
    "tga": Format(
        "TGA",
        (".tga",),
        rb".[\0\1][\1\2\3\x09\x0a\x0b].{13}[\x08\x0f\x10\x18\x20]",
        "graphics:tga",
        bits=(8,),
        max_side=65_535,
    ),
}

FORMAT_OF_SUFFIX = {suffix: name for name, entry in FORMATS.items() for suffix in entry.suffixes}
"""Lower case, with the dot."""

BARE_CODESTREAMS = ".j2k", ".j2c"

SIGNATURE_BYTES = 64

_TEXT = b"tEXtSoftware\0texsight drawing"
DRAWING_MARK = (len(_TEXT) - 4).to_bytes(4) + _TEXT + zlib.crc32(_TEXT).to_bytes(4)
"""The PNG chunk that follows the header in texsight's own maps and overlays."""
DRAWING_MARK_AT = 33


def identify(start: bytes) -> str | None:
    """The name of the format whose files begin with these `SIGNATURE_BYTES` bytes."""
    matches = (name for name, entry in FORMATS.items() if re.match(entry.signature, start, re.S))
    return next(matches, None)


def lossless_suffix(file: PurePath) -> str:
    """For a copy: the file's own, if its format is usually lossless and can be written."""
    name = FORMAT_OF_SUFFIX.get(file.suffix.lower())
    if name in ("dds", "hdr"):
        return ".tif"
    return ".png" if name in (None, "jpeg", "jpeg2000", "jpegxl", "avif", "gif") else file.suffix
