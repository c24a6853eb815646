"""A plan as bytes, and back. docs/txs-format.md is the specification."""

import io
import lzma
import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np

from texsight.coding.txs.plan import CELL_PX, FEATHER_PX, TILE_PX, Noise, Patchwork, Plan, blocks_of
from texsight.descriptors.portilla_groups import PortillaStatistics
from texsight.errors import FileError, ImageError, OptionError
from texsight.imaging.arrays import Image, check_size

MAGIC, VERSION = b"\x89TXS", 1
MAX_PATCHED_PIXELS = 2**26
MAX_PATCHWORKS, MAX_NOISES = 32, 4

_HEADER = struct.Struct("<4sBIIBBBffI")
_REGION = struct.Struct("<4B")
_CHECKSUM = struct.Struct("<I")
_LZMA = [{"id": lzma.FILTER_LZMA2, "dict_size": 2**20, "lc": 0, "lp": 0, "pb": 0}]
_MOST_WORK = 8  # The area of all patches, in pictures.
_MAX_BLOCK_PX, _GUIDE_UNIT_PX = 256, 8
_GROUPS = {
    "pixel_statistics": (1, 6),
    "auto_correlation_magnitude": (1, 7, 7, 4, 4),
    "skew_reconstructed": (1, 5),
    "kurtosis_reconstructed": (1, 5),
    "auto_correlation_reconstructed": (1, 7, 7, 5),
    "std_reconstructed": (1, 5),
    "cross_orientation_correlation_magnitude": (4, 4, 4),
    "magnitude_std": (1, 4, 4),
    "cross_scale_correlation_magnitude": (4, 4, 3),
    "cross_scale_correlation_real": (4, 8, 3),
    "var_highpass_residual": (1, 1),
    "magnitude_mean": (1, 4, 4),
}


def to_bytes(plan: Plan) -> bytes:
    works = plan.patchworks
    channels = works[0].guide.shape[2] if works else 0
    tqm = plan.tqm or (math.nan, math.nan)
    header = _HEADER.pack(
        MAGIC,
        VERSION,
        *plan.size,
        plan.is_data + 2 * plan.is_grey,
        len(works),
        channels,
        *tqm,
        len(plan.picture),
    )
    content = header + plan.picture + (side_information(works) if works else b"")
    return content + _CHECKSUM.pack(zlib.crc32(content))


def side_information(works: tuple[Patchwork, ...]) -> bytes:
    """All of a file but its header and its picture."""
    owners = np.zeros(works[0].cells.shape, np.uint8)
    for number, work in enumerate(works, 1):
        owners[work.cells] = number
    parts = [owners.tobytes(), *(part for work in works for part in _parts(work))]
    return lzma.compress(b"".join(parts), lzma.FORMAT_RAW, filters=_LZMA)


def _parts(work: Patchwork) -> Iterator[bytes]:
    yield _REGION.pack(
        work.block_px // CELL_PX,
        work.overlap_px,
        work.guide_px // _GUIDE_UNIT_PX,
        work.noise is not None,
    )
    planes = np.moveaxis(work.guide, 2, 0).reshape(work.guide.shape[2], -1).copy()
    planes[1:] -= planes[:-1].copy()
    yield np.diff(planes, prepend=np.uint8(0)).tobytes()
    origin = work.corners.min(axis=0)
    yield origin.astype("<u4").tobytes()
    yield _by_significance((work.corners - origin).T.astype("<u4"), 4)
    yield work.gains.tobytes()
    if work.noise:
        yield bytes(work.noise.tint)
        values = np.concatenate(
            [getattr(work.noise.statistics, name) for name in _GROUPS], axis=None
        )
        yield _by_significance(values.astype("<f4"), 3)


def _by_significance(words: Image, kept: int) -> bytes:
    """The upper `kept` bytes of each, with those of one rank together, which compresses better."""
    return np.ravel(words).view(np.uint8).reshape(-1, 4).T[4 - kept :].tobytes()


def from_bytes(data: bytes) -> Plan:
    """Raises `FileError` with the cause alone. No size is trusted before it is checked."""
    if not data.startswith(MAGIC):
        raise FileError("it is not a .txs file; pass one that `pack` wrote")
    if data[4:5] > bytes([VERSION]):
        raise FileError(f"it is of version {data[4]}, from a later texsight; upgrade texsight")
    content = memoryview(data)[: -_CHECKSUM.size]
    if len(content) < _HEADER.size or _CHECKSUM.pack(zlib.crc32(content)) != data[len(content) :]:
        raise FileError("it is truncated or damaged: its checksum is wrong")
    try:
        return _plan(content)
    except ImageError as error:
        raise FileError(str(error)) from None
    except (EOFError, OptionError, ValueError, lzma.LZMAError) as error:
        raise FileError(f"it is damaged ({error})") from None


def _plan(content: memoryview) -> Plan:
    _, version, height, width, flags, count, channels, *tqm, length = _HEADER.unpack_from(content)
    check_size(height, width)
    picture, rest = content[_HEADER.size :][:length], content[_HEADER.size + length :]
    _require(version == VERSION and len(picture) == length, "its header is wrong")
    works: tuple[Patchwork, ...] = ()
    if count:
        fits = height * width <= MAX_PATCHED_PIXELS and count <= MAX_PATCHWORKS
        _require(fits and channels in (1, 3), "it has too much to synthesize")
        works = _patchworks(_Stream(rest), (height, width), count, channels)
    else:
        _require(not rest, "it goes on past its end")
    numbers = tuple(tqm) if all(map(math.isfinite, tqm)) else ()
    return Plan(
        size=(height, width),
        picture=bytes(picture),
        is_data=bool(flags & 1),
        is_grey=bool(flags & 2),
        tqm=numbers,
        patchworks=works,
    )


class _Stream:
    """The side information, inflated only as far as it is asked for."""

    def __init__(self, deflated: memoryview) -> None:
        self._file = lzma.LZMAFile(io.BytesIO(deflated), format=lzma.FORMAT_RAW, filters=_LZMA)  # noqa: SIM115

    def bytes(self, *shape: int) -> Image:
        content = self._file.read(math.prod(shape))
        _require(len(content) == math.prod(shape), "it ends too soon")
        return np.frombuffer(content, np.uint8).reshape(shape)

    def words(self, count: int, kept: int, dtype: str) -> Image:
        ranks = np.pad(self.bytes(kept, count), ((4 - kept, 0), (0, 0)))
        return np.ascontiguousarray(ranks.T).view(dtype)[:, 0]

    def is_over(self) -> bool:
        return not self._file.read(1)


def _patchworks(
    stream: _Stream, size: tuple[int, int], count: int, channels: int
) -> tuple[Patchwork, ...]:
    owners = stream.bytes(*(-(-length // CELL_PX) for length in size))
    _require(owners.max() == count, "its map of regions is wrong")
    works, area = [], 0
    for number in range(1, count + 1):
        works.append(work := _patchwork(stream, owners == number, size, channels))
        area += len(work.gains) * work.patch_px**2
        noises = sum(each.noise is not None for each in works)
        most = _MOST_WORK * (math.prod(size) + _MAX_BLOCK_PX**2)
        _require(area <= most and noises <= MAX_NOISES, "it has too much to synthesize")
    _require(stream.is_over(), "it goes on past its end")
    return tuple(works)


def _patchwork(stream: _Stream, cells: Image, size: tuple[int, int], channels: int) -> Patchwork:
    block, overlap, guide, has_noise = stream.bytes(_REGION.size).tolist()
    block, guide = block * CELL_PX, guide * _GUIDE_UNIT_PX
    is_sound = 0 < block <= _MAX_BLOCK_PX and 0 < guide <= _MAX_BLOCK_PX and has_noise <= 1
    _require(is_sound and FEATHER_PX <= overlap <= block // 2 and cells.any(), "a region is wrong")
    rows, columns = (-(-length // guide) for length in size)
    steps = stream.bytes(channels, rows * columns)
    planes = steps.cumsum(axis=1, dtype=np.uint8).cumsum(axis=0, dtype=np.uint8)
    count = len(blocks_of(cells, block))
    origin = stream.bytes(8).view("<u4").astype(np.int64)
    corners = origin + stream.words(2 * count, 4, "<u4").reshape(2, count).T
    room = np.subtract((TILE_PX, TILE_PX) if has_noise else size, block + 2 * overlap)
    _require((corners <= room).all(), "a patch lies outside its source")
    return Patchwork(
        cells=cells,
        block_px=block,
        overlap_px=overlap,
        guide_px=guide,
        guide=np.ascontiguousarray(planes.T).reshape(rows, columns, channels),
        corners=corners,
        gains=stream.bytes(count),
        noise=_noise(stream, channels) if has_noise else None,
    )


def _noise(stream: _Stream, channels: int) -> Noise:
    tint, sizes = stream.bytes(channels).tolist(), [math.prod(each) for each in _GROUPS.values()]
    values = stream.words(sum(sizes), 3, "<f4")
    _require(np.isfinite(values).all(), "its statistics are not numbers")
    parts = np.split(values.astype(np.float64), np.cumsum(sizes)[:-1])
    groups = {name: part.reshape(_GROUPS[name]) for name, part in zip(_GROUPS, parts, strict=True)}
    statistics = PortillaStatistics(**groups)
    statistics.check()
    return Noise(statistics, tuple(tint))


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise ValueError(cause)
