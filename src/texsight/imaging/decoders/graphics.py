"""The formats of games and renderers, and BMP, decoded by OpenImageIO.

Sizes are taken from the headers first, because opening such a file may already decode it.
"""

import re
import shutil
import struct
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

import numpy as np
import OpenImageIO as oiio

from texsight.imaging.arrays import Image, check_size
from texsight.imaging.decoders.stored import ENDS_EARLY, Stored, log
from texsight.imaging.formats import FORMATS
from texsight.imaging.profiles import linear_profile

_HEADER_BYTES = 2**16
_BAND_ROWS = 256  # A multiple of the height of every block that EXR compresses.
_TGA_PREMULTIPLIED = 4

# Uncompressed DDS layouts, as (type, channels), that OpenImageIO reduces to 8 bits or misreads.
_DDS_LUMINANCE = {(0x20000, 8): ("u1", 1), (0x20000, 16): ("<u2", 1), (0x20001, 16): ("u1", 2)}
_DDS_DXGI = {
    2: ("<f4", 4),
    10: ("<f2", 4),
    11: ("<u2", 4),
    35: ("<u2", 2),
    41: ("<f4", 1),
    54: ("<f2", 1),
    56: ("<u2", 1),
}
# The typeless and signed block formats, which OpenImageIO lacks.
_DDS_BY_PILLOW = frozenset({70, 73, 76, 79, 82, 84, 97})

_EXR_CHROMA = re.compile(rb"BY\0.{8}\x02\0\0\0", re.S)  # The channel BY, at half the width.
_EXR_READER_LOCK = threading.Lock()
_EXR_COLOURS = ("RGB", "XYZ", "RG", "Y")  # Channel names, in order of preference.


def bmp(file: BinaryIO) -> Stored:
    header = file.read(34)
    oldest = header[14] == 12
    width, height = struct.unpack_from("<HH" if oldest else "<ii", header, 18)
    check_size(abs(height), width)
    with opened(file, "bmp") as source:
        pixels = read_pixels(source)
    masks_given = not oldest and header[30] in (3, 6)
    return Stored(pixels if masks_given else _without_padding(pixels))


def tga(file: BinaryIO) -> Stored:
    width, height, descriptor = struct.unpack("<12xHHxB", file.read(18))
    check_size(height, width)
    with opened(file, "tga") as source:
        pixels = read_pixels(source)
        alpha_type = source.spec().get_int_attribute("targa:alpha_type")
    alpha_bits = descriptor & 0x0F
    return Stored(
        pixels if alpha_bits else _without_padding(pixels),
        premultiplied=alpha_type == _TGA_PREMULTIPLIED,
    )


def hdr(file: BinaryIO) -> Stored:
    if size := re.search(rb"\n[-+][XY] (\d+) [-+][XY] (\d+)", file.read(_HEADER_BYTES)):
        check_size(int(size[1]), int(size[2]))
    with opened(file, "hdr") as source:
        orientation = source.spec().get_int_attribute("Orientation", 1)
        return Stored(read_pixels(source), orientation=orientation, linear=True)


def dds(file: BinaryIO) -> Stored:
    height, width, flags, code, bits = struct.unpack("<12xII60xI4sI36x", file.read(128))
    check_size(height, width)
    dxgi = struct.unpack("<I16x", file.read(20))[0] if code == b"DX10" else 0
    if dxgi in _DDS_BY_PILLOW or code == b"BC5S":
        from PIL.DdsImagePlugin import DdsImageFile

        file.seek(0)
        return Stored(np.array(DdsImageFile(file)))
    plain = _DDS_DXGI.get(dxgi) or _DDS_LUMINANCE.get((flags, bits))
    if plain:
        pixels = np.empty((height, width, plain[1]), plain[0])
        if file.readinto(pixels.data) < pixels.nbytes:  # type: ignore[attr-defined]
            raise EOFError(ENDS_EARLY)
    else:
        with opened(file, "dds") as source:
            pixels = read_pixels(source)
    if pixels.shape[2] == 2 and flags & 0x04:  # Named by a code: red and green, without alpha.
        pixels = _with_blue(pixels)
    return Stored(pixels, linear=pixels.dtype.kind == "f")


def exr(file: BinaryIO) -> Stored:
    header = file.read(_HEADER_BYTES)
    windows = re.findall(rb"Window\0box2i\0\x10\0\0\0(.{16})", header, re.S)
    for left, top, right, bottom in struct.iter_unpack("<4i", b"".join(windows)):
        check_size(bottom - top + 1, right - left + 1)
    reader = _older_exr_reader() if _EXR_CHROMA.search(header) else nullcontext()
    with reader, opened(file, "exr") as source:
        spec = source.spec()
        check_size(spec.full_height, spec.full_width)
        if spec.deep:
            raise NotImplementedError("it is a deep image; flatten it")
        names = spec.channelnames
        colours, alpha = _exr_channels(names)
        chosen = colours + alpha
        if skipped := [name for index, name in enumerate(names) if index not in chosen]:
            log.info("%s: skipped the channels %s", file.name, ", ".join(skipped))
        halves = all(spec.channelformat(index) == oiio.TypeHalf for index in chosen)
        first, last = min(chosen), max(chosen)
        pixels = read_pixels(source, range(first, last + 1), "half" if halves else "float")
    if chosen != list(range(first, last + 1)):
        pixels = pixels.take([index - first for index in chosen], axis=2)
    if len(colours) == 2:
        pixels = _with_blue(pixels)
    primaries = spec.getattribute("chromaticities") if len(colours) > 1 else None
    return Stored(
        _in_display_window(pixels, spec),
        profile=primaries and linear_profile(primaries),
        linear=True,
        premultiplied=True,
    )


@contextmanager
def _older_exr_reader() -> Iterator[None]:
    """Only that reader knows luminance and chroma, and only a global switch selects it."""
    with _EXR_READER_LOCK:
        before = oiio.get_int_attribute("openexr:core")
        oiio.attribute("openexr:core", 0)
        try:
            yield
        finally:
            oiio.attribute("openexr:core", before)


def _exr_channels(names: Sequence[str]) -> tuple[list[int], list[int]]:
    """The indices of the picture's colour channels, and of its alpha if it has one."""
    layers: dict[str, dict[str, int]] = {}
    for index, name in enumerate(names):
        layer, _, channel = name.rpartition(".")
        layers.setdefault(layer, {})[channel.upper()] = index
    # The unnamed layer, else one with alpha, as a render's final picture has.
    for layer in sorted(layers, key=lambda layer: (layer != "", "A" not in layers[layer])):
        found = layers[layer]
        for wanted in _EXR_COLOURS:
            if found.keys() >= set(wanted):
                return [found[channel] for channel in wanted], [found["A"]] if "A" in found else []
    if len(names) == 1:
        return [0], []
    raise NotImplementedError(f"none of its channels ({', '.join(names)}) is R, G, B or Y")


def _in_display_window(pixels: Image, spec: oiio.ImageSpec) -> Image:
    """Cropped to the window that is shown, and padded with zeros where that holds no data."""
    if spec.roi == spec.roi_full:
        return pixels
    shown = np.zeros((spec.full_height, spec.full_width, pixels.shape[2]), pixels.dtype)
    down, across = spec.y - spec.full_y, spec.x - spec.full_x
    into, part = shown[max(down, 0) :, max(across, 0) :], pixels[max(-down, 0) :, max(-across, 0) :]
    height, width = np.minimum(into.shape[:2], part.shape[:2])
    into[:height, :width] = part[:height, :width]
    return shown


def _with_blue(pixels: Image) -> Image:
    return np.insert(pixels, 2, 0, axis=2)


def _without_padding(pixels: Image) -> Image:
    """An undeclared fourth byte that is always 0 is padding, not an invisible image."""
    return pixels[..., :3] if pixels.shape[2] == 4 and not pixels[..., 3].any() else pixels


@contextmanager
def opened(file: BinaryIO, name: str) -> Iterator[oiio.ImageInput]:
    """The file as OpenImageIO sees it, given the name of its format."""
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    with _plainly_named(file, FORMATS[name].suffixes[0]) as path:
        source = oiio.ImageInput.open(str(path), config)
        if source is None:
            cause = oiio.geterror()
            raise (NotImplementedError if cause.startswith("Unsupported") else ValueError)(cause)
        try:
            spec = source.spec()
            if spec.depth > 1:
                raise NotImplementedError("it is a volume")
            check_size(spec.height, spec.width)
            yield source
        finally:
            source.close()
            source.geterror()  # A message that nobody collects is printed at exit.


@contextmanager
def _plainly_named(file: BinaryIO, suffix: str) -> Iterator[Path]:
    """The file, or else a copy: OpenImageIO goes by the suffix, and takes only Unicode names."""
    path = Path(getattr(file, "name", ""))
    if path.suffix.lower() == suffix and str(path).isprintable():
        yield path
    else:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"image{suffix}")
            file.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            yield path


def read_pixels(
    source: oiio.ImageInput, channels: range = range(4), kind: str = "unknown"
) -> Image:
    """By bands of rows: asked for all at once, OpenImageIO holds a second copy."""

    def checked(pixels: Image | None) -> Image:
        if pixels is None or source.has_error:
            raise ValueError(source.geterror() or ENDS_EARLY)
        return pixels

    spec, wanted = source.spec(), (channels.start, channels.stop, kind)
    if spec.tile_width:
        return checked(source.read_image(0, 0, *wanted))
    for top in range(0, spec.height, _BAND_ROWS):
        bottom = min(top + _BAND_ROWS, spec.height)
        band = checked(source.read_scanlines(0, 0, spec.y + top, spec.y + bottom, 0, *wanted))
        if top == 0:
            pixels = np.empty((spec.height, *band.shape[1:]), band.dtype)
        pixels[top:bottom] = band
    return pixels
