"""One function a format, from prepared pixels to the bytes of a file.

Pixels arrive C-ordered, in native byte order, at a depth that the format holds, and (H, W) if
grey.
"""

import io
import struct
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import imagecodecs
import numpy as np

from texsight.imaging.arrays import Image, has_alpha

_JPEG_QUALITY = 95
_AVIF_SPEED = 6


@dataclass(frozen=True)
class Encoding:
    """How to encode."""

    bits: int
    quality: int | None
    """None asks for no loss."""
    subsampling: str
    data: bool
    """Whether the values are not colours, so that an error weighs the same in all of them."""
    smallest: bool
    """Whether a few percent of a PNG file's size are worth five times the time."""


def _png(pixels: Image, how: Encoding) -> bytes:
    if how.smallest:
        return bytes(imagecodecs.png_encode(pixels))
    return bytes(imagecodecs.png_encode(pixels, 2, filter=imagecodecs.PNG.FILTER.PAETH))


def _jpeg(pixels: Image, how: Encoding) -> bytes:
    level, subsampling = how.quality or _JPEG_QUALITY, how.subsampling.replace(":", "")
    return bytes(imagecodecs.jpeg8_encode(pixels, level, subsampling=subsampling, optimize=True))


def _tiff(pixels: Image, how: Encoding) -> bytes:
    return bytes(
        imagecodecs.tiff_encode(
            pixels,
            photometric="minisblack" if _is_grey(pixels) else "rgb",
            planarconfig="contig",
            extrasample="unassalpha" if has_alpha(pixels) else None,
            compression="deflate",
            predictor=True,
            bigtiff=pixels.nbytes > 2**31,
        )
    )


def _webp(pixels: Image, how: Encoding) -> bytes:
    # Without `exact`, the encoder discards the colour under alpha 0.
    lossless = how.quality is None
    return _by_pillow(pixels, "WEBP", lossless=lossless, quality=how.quality or 50, exact=True)


def _avif(pixels: Image, how: Encoding) -> bytes:
    if how.quality is not None and how.bits == 8:  # Only Pillow passes options on to libaom.
        return _by_pillow(
            _as_colour(pixels) if has_alpha(pixels) else pixels,
            "AVIF",
            quality=how.quality,
            subsampling="4:0:0" if _is_grey(pixels) else how.subsampling,
            speed=_AVIF_SPEED,
            max_threads=1,
            codec="aom",
            advanced={"alpha:lossless": "1"} | ({"color:tune": "psnr"} if how.data else {}),
        )
    return bytes(
        imagecodecs.avif_encode(
            # The encoder ignores the quality of grey images.
            pixels if how.quality is None else _as_colour(pixels),
            how.quality,
            bitspersample=how.bits,
            pixelformat="yuv420" if how.subsampling == "4:2:0" else None,
            speed=_AVIF_SPEED,
            primaries=1,  # These two code points declare sRGB.
            transfer=13,
            numthreads=1,
        )
    )


def _jpeg2000(pixels: Image, how: Encoding) -> bytes:
    quality = how.quality
    psnr_db = None if quality is None else cast("int", 20 + 0.3 * quality)  # Any real
    content = bytes(
        imagecodecs.jpeg2k_encode(
            pixels, psnr_db, codecformat="jp2", planar=False, reversible=quality is None
        )
    )
    return _with_alpha_declared(content, pixels.shape[2]) if has_alpha(pixels) else content


def _with_alpha_declared(jp2: bytes, channels: int) -> bytes:
    """Add the box that names the last channel as opacity, which the encoder leaves out."""
    roles = [(index, 0, index + 1) for index in range(channels - 1)] + [(channels - 1, 1, 0)]
    box = struct.pack(">I4sH", 10 + 6 * channels, b"cdef", channels)
    box += b"".join(struct.pack(">3H", *role) for role in roles)
    start = jp2.index(b"jp2h") - 4
    size = int.from_bytes(jp2[start : start + 4])
    header = (size + len(box)).to_bytes(4) + jp2[start + 4 : start + size] + box
    return jp2[:start] + header + jp2[start + size :]


def _bmp(pixels: Image, how: Encoding) -> bytes:
    return bytes(imagecodecs.bmp_encode(_as_colour(pixels) if has_alpha(pixels) else pixels))


def _tga(pixels: Image, how: Encoding) -> bytes:
    return _by_pillow(pixels, "TGA")


def _exr(pixels: Image, how: Encoding) -> bytes:
    import OpenImageIO as oiio

    pixels = np.atleast_3d(pixels)
    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, "half" if how.bits == 16 else "float")
    spec.channelnames = tuple(("Y", "YA", "RGB", "RGBA")[channels - 1])
    spec.attribute("compression", "zip")
    spec.attribute("DateTime", "")  # Else the time of writing: equal pixels, different bytes.
    return _by_openimageio(pixels, spec, ".exr")


def _jpegxl(pixels: Image, how: Encoding) -> bytes:
    import OpenImageIO as oiio  # imagecodecs would declare 16 bits to be linear light.

    pixels = np.atleast_3d(_as_colour(pixels) if has_alpha(pixels) else pixels)
    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, str(pixels.dtype))
    spec.attribute("compression", f"jpegxl:{how.quality or 100}")  # 100 is lossless.
    spec.attribute("oiio:UnassociatedAlpha", 1)
    return _by_openimageio(pixels, spec, ".jxl")


def _by_openimageio(pixels: Image, spec: Any, suffix: str) -> bytes:
    import OpenImageIO as oiio

    with tempfile.TemporaryDirectory() as folder:  # OpenImageIO writes only to named files.
        path = Path(folder, f"image{suffix}")
        file = oiio.ImageOutput.create(str(path))
        if not (file and file.open(str(path), spec) and file.write_image(pixels) and file.close()):
            raise OSError((file or oiio).geterror())
        return path.read_bytes()


def _by_pillow(pixels: Image, plugin: str, **options: object) -> bytes:
    import PIL.Image

    buffer = io.BytesIO()
    PIL.Image.fromarray(pixels).save(buffer, plugin, **options)
    return buffer.getvalue()


def _is_grey(pixels: Image) -> bool:
    return pixels.ndim == 2 or pixels.shape[2] == 2


def _as_colour(pixels: Image) -> Image:
    if not _is_grey(pixels):
        return pixels
    return np.atleast_3d(pixels).take([0, 0, 0, 1] if has_alpha(pixels) else [0, 0, 0], axis=2)


ENCODERS: dict[str, Callable[[Image, Encoding], bytes]] = {
    "png": _png,
    "jpeg": _jpeg,
    "tiff": _tiff,
    "webp": _webp,
    "avif": _avif,
    "jpeg2000": _jpeg2000,
    "jpegxl": _jpegxl,
    "bmp": _bmp,
    "exr": _exr,
    "tga": _tga,
}
