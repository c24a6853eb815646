"""The decoder."""

import math
import os
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from texsight.coding.txs.container import MAGIC, from_bytes
from texsight.coding.txs.painting import coverage, paint
from texsight.coding.txs.plan import CELL_PX, FEATHER_PX, Plan
from texsight.errors import FileError, ImageError
from texsight.imaging.arrays import Image, has_alpha
from texsight.imaging.drawing import Picture, preview
from texsight.imaging.entry import MIN_SIDE_PX
from texsight.imaging.formats import SIGNATURE_BYTES, identify
from texsight.imaging.masks import Mask
from texsight.imaging.outputs import FilePath
from texsight.imaging.reading import decode_image, open_image
from texsight.imaging.results import Pictured

Packed = bytes | bytearray | memoryview | FilePath

_EMBEDDED = "avif", "webp", "jpeg", "png"


@dataclass(frozen=True, eq=False)
class Unpacked(Pictured):
    """A decoded file. Where `mask` is true it looks like the original, but has other pixels."""

    image: Image = field(repr=False)
    _plan: Plan = field(repr=False)

    @cached_property
    def mask(self) -> Mask:
        """(H, W): the pixels that are synthesized, wholly or in part."""
        return coverage(_cells(self._plan), self._plan.size) > 0

    @property
    def synthesized(self) -> float:
        """The mask's share of the picture."""
        return synthesized_share(self._plan)

    @property
    def methods(self) -> list[str]:
        """For each synthesized region, "exemplar" or "statistics"."""
        return ["statistics" if work.noise else "exemplar" for work in self._plan.patchworks]

    @cached_property
    def tqm(self) -> float | None:
        """The thesis's quality metric, from two numbers of the original; None under 32 px."""
        from texsight.quality.signatures import reduction_of

        if not self._plan.tqm or min(self._plan.size) < MIN_SIDE_PX:
            return None
        return float(reduction_of("tqm").measure(self._plan.tqm, self.image).score)

    def picture(self) -> Picture:
        """The decoded image."""
        return preview(self.image)


def unpack(data: Packed) -> Image:
    """The picture in a packed file. Its synthesized regions are not the original's pixels.

    Takes the bytes that `pack` returns, or a file's path. `open_packed` also says which pixels
    those are.
    """
    return open_packed(data).image


def open_packed(data: Packed) -> Unpacked:
    """Decode a packed file, given as bytes or a path."""
    name = "the packed data"
    if isinstance(data, str | os.PathLike):
        with open_image(name := os.fspath(data)) as file:
            start = file.read(len(MAGIC))
            data = start + file.read() if start == MAGIC else start
    if not isinstance(data, bytes | bytearray | memoryview):
        raise FileError(f"cannot unpack a {type(data).__name__}; pass bytes or a path")
    try:
        plan = from_bytes(bytes(data))
        return Unpacked(decoded(plan), plan)
    except FileError as error:
        raise FileError(f"cannot read {name}: {error}") from None


def synthesized_share(plan: Plan) -> float:
    """Counted in squares as wide as a region's blended edge."""
    step = CELL_PX // FEATHER_PX
    squares = _cells(plan).repeat(step, axis=0).repeat(step, axis=1).view(np.uint8)
    covered = cv2.dilate(squares, np.ones((3, 3), np.uint8))
    heights, widths = (
        (length - FEATHER_PX * np.arange(count)).clip(0, FEATHER_PX)
        for length, count in zip(plan.size, covered.shape, strict=True)
    )
    return float(np.einsum("y,yx,x->", heights, covered, widths) / math.prod(plan.size))


def _cells(plan: Plan) -> Mask:
    none = np.zeros([-(-length // CELL_PX) for length in plan.size], bool)
    return np.asarray(np.logical_or.reduce([none, *(work.cells for work in plan.patchworks)]))


def decoded(plan: Plan) -> Image:
    picture = _picture(plan)
    if not plan.patchworks:
        return picture
    source = np.atleast_3d(picture)
    channels = plan.patchworks[0].guide.shape[2]
    if source.dtype != np.uint8 or source.shape[2] != channels:
        raise FileError("it is damaged (its picture does not suit its regions)")
    canvas = source.copy()
    for work in plan.patchworks:
        tile = None
        if work.noise:
            from texsight.coding.txs.noise import noise_tile  # Patches need no compiler.

            tile = noise_tile(work.noise)
        paint(canvas, source, work, tile)
    return canvas if channels == 3 else canvas[..., 0]


def _picture(plan: Plan) -> Image:
    if identify(plan.picture[:SIGNATURE_BYTES]) not in _EMBEDDED:
        raise FileError("it is damaged (its picture is in an unknown format)")
    try:
        picture = decode_image(plan.picture, data=plan.is_data)
    except (FileError, ImageError) as error:
        raise FileError(f"its picture is damaged ({str(error).partition(': ')[2]})") from None
    if picture.shape[:2] != plan.size:
        raise FileError("it is damaged (its picture has another size than it states)")
    if plan.is_grey and np.atleast_3d(picture).shape[2] > 2:
        return picture.take([1, 3] if has_alpha(picture) else 1, axis=2)
    return picture
