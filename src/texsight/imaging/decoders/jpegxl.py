"""JPEG XL, decoded by OpenImageIO, which alone gives its profile.

Opening a file decodes it, so the size is first taken from the header (ISO/IEC 18181-1, D.2).
"""

import io
import struct
from fractions import Fraction
from typing import BinaryIO

import imagecodecs

from texsight.imaging.arrays import check_size
from texsight.imaging.decoders.graphics import opened, read_pixels
from texsight.imaging.decoders.stored import Stored

_PROBED_BYTES = 128  # OpenImageIO takes a shorter file, such as a flat colour, for a damaged one.
_RATIOS = [Fraction(ratio) for ratio in ("1", "6/5", "4/3", "3/2", "16/9", "5/4", "2")]


def jpegxl(file: BinaryIO) -> Stored:
    check_size(*_size(_start_of_codestream(file)))
    file.seek(0)
    if len(start := file.read(_PROBED_BYTES)) < _PROBED_BYTES:  # Too short for an ICC profile, too.
        return Stored(imagecodecs.jpegxl_decode(start, numthreads=1))
    with opened(file, "jpegxl") as source:
        profile = source.spec().getattribute("ICCProfile")
        return Stored(read_pixels(source), profile=None if profile is None else bytes(profile))


def _start_of_codestream(file: BinaryIO) -> bytes:
    while not (start := file.read(16)).startswith(b"\xff\x0a"):
        size, kind, long_size = struct.unpack(">I4sQ", start)
        size, header = (long_size, 16) if size == 1 else (size, 8)
        skip = {b"jxlc": header, b"jxlp": header + 4}.get(kind, size)
        if skip < header:
            raise ValueError("it has no codestream")
        file.seek(skip - len(start), io.SEEK_CUR)
    return start


def _size(start: bytes) -> tuple[int, int]:
    rest = int.from_bytes(start[2:], "little")

    def take(bits: int) -> int:
        nonlocal rest
        rest, value = divmod(rest, 2**bits)
        return int(value)

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, ratio = side(), take(3)
    return height, int(height * _RATIOS[ratio - 1]) if ratio else side()
