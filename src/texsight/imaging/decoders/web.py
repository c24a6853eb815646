"""PNG, WebP, AVIF and GIF.

imagecodecs keeps every bit and releases the GIL, but returns pixels alone, so the size,
profile and orientation are looked up here.
"""

import io
import re
import struct
import zlib
from typing import BinaryIO

import imagecodecs
import numpy as np

from texsight.imaging.arrays import check_size
from texsight.imaging.decoders.stored import (
    ENDS_EARLY,
    Stored,
    exif_orientation,
    from_palette,
    log,
    to_full_range,
)

_MAX_PROFILE_BYTES = 2**24


def png(file: BinaryIO) -> Stored:
    content = file.read()
    width, height = struct.unpack_from(">II", content, 16)
    check_size(height, width)
    chunks: dict[bytes, slice] = {}
    at = 8
    while b"IEND" not in chunks:
        if at + 12 > len(content):
            raise EOFError(ENDS_EARLY)
        size, kind = struct.unpack_from(">I4s", content, at)
        chunks[kind] = slice(at + 8, at + 8 + size)
        at += size + 12
    profile, codes, exif = (content[chunks.get(k, slice(0))] for k in (b"iCCP", b"cICP", b"eXIf"))
    return Stored(
        imagecodecs.png_decode(content),
        profile=_inflated_profile(profile),
        code_points=(codes[0], codes[1]) if len(codes) == 4 else None,
        orientation=exif_orientation(exif),
    )


def webp(file: BinaryIO) -> Stored:
    content = file.read()
    end = 8 + int.from_bytes(content[4:8], "little")
    if end > len(content):
        raise EOFError(ENDS_EARLY)
    chunks: dict[bytes, slice] = {}
    at = 12
    while at + 8 <= end:
        kind, size = struct.unpack_from("<4sI", content, at)
        chunks[kind] = slice(at + 8, at + 8 + size)
        at += 8 + size + size % 2
    canvas, profile, exif = (content[chunks.get(k, slice(0))] for k in (b"VP8X", b"ICCP", b"EXIF"))
    if canvas:  # A file without one cannot state a size over the limit.
        check_size(*(1 + int.from_bytes(canvas[at : at + 3], "little") for at in (7, 4)))
    return Stored(
        imagecodecs.webp_decode(content, index=0),
        profile=profile,
        orientation=exif_orientation(exif),
    )


def avif(file: BinaryIO) -> Stored:
    from PIL.AvifImagePlugin import AvifImageFile

    content = file.read()
    # Pillow refuses a huge image without saying why, and does not tell the depth.
    if extent := re.search(rb"\0\0\0\x14ispe\0{4}(.{8})", content, re.S):
        check_size(*struct.unpack(">II", extent[1])[::-1])
    with AvifImageFile(io.BytesIO(content)) as header:
        check_size(header.height, header.width)
        profile, exif = header.info.get("icc_profile"), header.info.get("exif", b"")
        # Asked for one frame of several, imagecodecs 2026.3 writes past the end of its array.
        still = header.n_frames == 1
        pixels = imagecodecs.avif_decode(content, numthreads=1) if still else np.array(header)
    if pixels.dtype == np.uint16:
        twelve_bits = content[content.index(b"av1C\x81") + 6] & 0x20
        pixels = to_full_range(pixels, 12 if twelve_bits else 10)
    codes = None if profile else re.search(rb"\0\0\0\x13colrnclx(.{4})", content, re.S)
    return Stored(
        pixels,
        profile=profile,
        code_points=struct.unpack(">HH", codes[1]) if codes else None,
        orientation=exif_orientation(exif),
    )


def gif(file: BinaryIO) -> Stored:
    from PIL.GifImagePlugin import GifImageFile

    width, height = struct.unpack("<6xHH", file.read(10))
    check_size(height, width)
    file.seek(0)
    with GifImageFile(file) as frame:
        indices = np.asarray(frame)
        listed, transparent = frame.getpalette(), frame.info.get("transparency")
    palette = np.arange(256, dtype=np.uint8)[:, None]  # Pillow lists no palette if it is this one.
    if listed:
        palette = np.array(listed, np.uint8).reshape(-1, 3)
    if transparent is not None:
        alpha = np.where(np.arange(len(palette)) == transparent, 0, 255).astype(np.uint8)
        palette = np.column_stack([palette, alpha])
    return Stored(from_palette(indices, palette))


def _inflated_profile(chunk: bytes) -> bytes | None:
    deflated = chunk.partition(b"\0")[2][1:]  # After the profile's name and the method.
    try:
        return zlib.decompressobj().decompress(deflated, _MAX_PROFILE_BYTES)
    except zlib.error:
        log.info("ignored a damaged colour profile")
        return None
