"""Bonn's UBO2014 `.btf` files: a truncated factorisation of reflectance."""

import math
import os
import struct
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from texsight.btf.base import MAX_DIRECTIONS, check_extent
from texsight.btf.directions import Directions, Indices, vectors_of
from texsight.btf.factors import Factors, Part
from texsight.errors import FileError, ImageError
from texsight.imaging.arrays import Doubles, Floats, Image

SIGNATURES = b"!DFMF08FC", b"!FMF12FCE", b"!FMF06FC"

_COMMON = struct.Struct("<II80s80s80s4f")
_TEXSIGHT_FORMAT = b"texsight 1"  # In the field that names the measurement's setup.
_LOG_YUV = 11
_FROM_YUV = np.array([[1, 0, 1.13983], [1, -0.39465, -0.5806], [1, 2.03211, 0]], np.float32)
_EPSILON = np.float32(1e-5)
_MOST_LOG = 20
_SAME_LIGHT = 0.02  # About a degree.


class _Fields:
    """A file's fields in turn. Each size is checked against the file's before it is believed."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._content, self.place = path, np.memmap(file, mode="r"), 0

    def array(self, field: str, dtype: str, *shape: int) -> Image:
        length, left = np.dtype(dtype).itemsize * math.prod(shape), self.left
        if length > left:
            raise self.refusal(
                f"it is truncated: {field} needs {length:,} bytes, and {left:,} are left"
            )
        self.place += length
        return np.ndarray(shape, dtype, self._content[self.place - length : self.place])

    def number(self, field: str, dtype: str = "<u4") -> int:
        return int(self.array(field, dtype))

    def expect(self, field: str, *allowed: int, dtype: str = "<u4") -> int:
        value = self.number(field, dtype)
        if value not in allowed:
            raise self.refusal(f"{field} is {value:,}, not {' or '.join(map(str, allowed))}")
        return value

    def takes(self, text: bytes) -> bool:
        is_next = self._content[self.place : self.place + len(text)].tobytes() == text
        self.place += len(text) * is_next
        return is_next

    @property
    def left(self) -> int:
        return len(self._content) - self.place

    def refusal(self, cause: str) -> FileError:
        return FileError(f"cannot read {self._path}: {cause}")


def read_factors(path: Path, file: BinaryIO) -> Factors:
    """The headers are read and checked now, and the matrices when they are first needed."""
    fields = _Fields(path, file)
    signature = next(filter(fields.takes, SIGNATURES))
    has_rotations = fields.takes(b"R")
    _skip_header(fields)
    views, lights = _directions(fields)
    width, height = fields.number("the width"), fields.number("the height")
    try:
        check_extent(len(views), len(lights), (height, width))
    except ImageError as error:
        raise ImageError(f"cannot read {path}: {error}") from None
    if has_rotations:
        fields.array("the rotations", "<f4", fields.number("the number of rotations"), 9)
    read_part = partial(_part, fields, len(views) * len(lights), height * width)
    if signature == SIGNATURES[0]:
        fields.number("the number of components")
        decode = _from_log_yuv if fields.expect("the colour model", 0, _LOG_YUV) else None
        fields.array("the colour mean and transform", "<f4", 12)
        parts = [read_part(1, None) for _ in range(3)]
    else:
        decode = _from_log if signature == SIGNATURES[1] and _is_logarithmic(fields) else None
        parts = [read_part(3, fields.number("the number of components"))]
    if fields.left:
        raise fields.refusal(f"{fields.left:,} bytes follow its last matrix, where it should end")

    (view_set, own_views), (light_set, own_lights) = _distinct(views), _distinct(lights)
    rows = np.add.outer(own_views * len(lights), own_lights).ravel()

    def floats(field: str, values: Image) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            result = values.astype(np.float32, order="C")
        if not -1e12 < result.min() <= result.max() < 1e12:
            raise fields.refusal(f"it is damaged: {field} holds NaN, infinite or huge values")
        return result

    def load() -> list[Part]:
        return [
            Part(
                floats("the matrix U", part.angular[rows]),
                floats("the matrix SxV", _flipped(part.spatial, height)).reshape(
                    height * width, -1
                ),
            )
            for part in parts
        ]

    return Factors(view_set, light_set, (height, width), os.fspath(path), load, decode)


def file_bytes(btf: Factors) -> int:
    """The size of what `write_factors` writes."""
    side, rank = max(len(btf.view_set), len(btf.light_set)), btf.rank
    headers = len(SIGNATURES[2]) + _COMMON.size + 4 + side * (12 + 8 * side) + 8 + 17
    return headers + 2 * rank * (1 + 3 * side**2 + math.prod(btf.size))


def write_factors(file: BinaryIO, btf: Factors) -> None:
    """One factorisation of linear reflectance, in half floats.

    Other readers need as many views as lights, so the smaller set is written with repeats.
    """
    (part,), (height, width) = btf.parts, btf.size
    views, lights = _slots(btf.view_set, btf.light_set), _slots(btf.light_set, btf.view_set)
    rank = btf.rank
    file.write(
        SIGNATURES[2] + _COMMON.pack(_COMMON.size, 1, _TEXSIGHT_FORMAT, b"", b"", 1, 1, 1, 1)
    )
    file.write(struct.pack("<I", len(views)))
    under = np.radians(btf.light_set.angles[lights]).astype("<f4").tobytes()
    for angles in np.radians(btf.view_set.angles[views]):
        file.write(struct.pack("<2fI", *angles, len(lights)) + under)
    rows = 3 * len(views) * len(lights)
    file.write(struct.pack("<3IB3I", width, height, rank, 2, rank, rows, width * height))
    spatial = part.spatial[:, :rank]
    strengths = np.sqrt(np.einsum("tk,tk->k", spatial, spatial)).clip(max=np.finfo(np.float16).max)
    for matrix in strengths, part.angular[btf.pairs_of(views, lights)], _flipped(spatial, height):
        file.write(matrix.astype("<f2", order="C").data)


def _skip_header(fields: _Fields) -> None:
    start = fields.place
    size, version, *_ = _COMMON.unpack(fields.array("the header", "u1", _COMMON.size).data)
    if version > 1:
        fields.expect("the cosine flag", 0)
    if version > 2:
        fields.array("the XML text", "u1", fields.number("the XML text's length"))
    if version > 3:
        for _ in range(fields.expect("the number of channels", 3)):
            fields.array("a channel's name", "u1", fields.number("a channel's name's length"))
    if fields.place - start != size:
        raise fields.refusal(
            f"it is damaged: the header's size is {size:,}, not {fields.place - start:,}"
        )


def _directions(fields: _Fields) -> tuple[Doubles, Doubles]:
    """The views and the lights, in degrees."""

    def count(field: str) -> int:
        value = fields.number(field)
        if not 1 <= value <= MAX_DIRECTIONS:
            raise fields.refusal(f"{field} is {value:,}, but a BTF has from 1 to {MAX_DIRECTIONS}")
        return value

    def angles(field: str, number: int) -> Doubles:
        values = fields.array(field, "<f4", number, 2)
        if not ((np.abs(values) < (np.pi / 2 + 1e-4, 100)).all() and (values[:, 0] >= 0).all()):
            raise fields.refusal(f"it is damaged: the angles of {field} are not above the surface")
        return np.asarray(np.degrees(values, dtype=np.float64).round(4) % 360)

    views, lights = [], list[Doubles]()
    for number in range(1, count("the number of views") + 1):
        views.append(angles(f"view {number}", 1)[0])
        field = f"view {number}'s lights"
        lights.append(angles(field, count(f"the number of {field}")))
        if lights[-1].shape != lights[0].shape:
            raise fields.refusal(
                f"view {number} has {len(lights[-1])} lights and view 1 has {len(lights[0])}, "
                "but all need the same"
            )
        if np.abs(vectors_of(lights[-1]) - vectors_of(lights[0])).max() > _SAME_LIGHT:
            raise fields.refusal(f"{field} are not those of view 1, but all need the same")
    return np.array(views), lights[0]


def _is_logarithmic(fields: _Fields) -> bool:
    version = fields.expect("the extension's version", 0, 1, 2, dtype="u1")
    flag = version >= 1 and fields.number("the dynamic-range flag")
    if version == 2:
        sides = (fields.number(f"the height map's {side}") for side in ("width", "height"))
        fields.array("the height map", "<u2", math.prod(sides))
    return bool(flag)


def _part(fields: _Fields, pairs: int, texels: int, channels: int, most: int | None) -> Part:
    dtype = f"<f{fields.expect('the size of a scalar', 2, 4, 8, dtype='u1')}"
    rank = fields.number("the rank")
    rank = rank if most is None else max(1, min(rank, most))
    if not rank:
        raise fields.refusal("the rank is 0, but a channel needs at least 1")
    fields.expect("the number of rows", pairs * channels)
    fields.expect("the number of columns", texels)
    fields.array("the singular values", dtype, rank)
    angular = fields.array("the matrix U", dtype, pairs, channels, rank)
    return Part(angular, fields.array("the matrix SxV", dtype, texels, rank))


def _flipped(spatial: Image, height: int) -> Image:
    """A file's first row of texels is the lowest."""
    return spatial.reshape(height, -1, spatial.shape[1])[::-1]


def _distinct(angles: Doubles) -> tuple[Directions, Indices]:
    every = Directions(angles)
    firsts = np.sort(np.unique(every.vectors.round(5) + 0.0, axis=0, return_index=True)[1])
    return every.taken(firsts), firsts


def _slots(own: Directions, other: Directions) -> Indices:
    """As many members as the larger set has: each of `own`, and then the nearest to the rest."""
    if len(own) >= len(other):
        return np.arange(len(own))
    from scipy.optimize import linear_sum_assignment

    nearness = own.vectors @ other.vectors.T
    slots: Indices = nearness.argmax(axis=0)
    members, places = linear_sum_assignment(nearness, maximize=True)
    slots[places] = members
    return slots


def _from_log(values: Floats) -> Floats:
    return np.exp(np.minimum(values, _MOST_LOG)) - _EPSILON


def _from_log_yuv(values: Floats) -> Floats:
    luma = _from_log(values[:, :1])
    yuv = np.concatenate([luma, values[:, 1:] * luma + _EPSILON], axis=1)
    return np.asarray(np.clip(_FROM_YUV @ yuv, 0, 1))
